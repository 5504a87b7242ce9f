//! Trips that other tools wrote read as they should.

use super::{corpus, expectations};
use crate::project::*;

#[test]
fn every_trip_in_the_corpus_reads_as_expected_even_outside_git() {
    let project = Project::bare();
    for (name, facts) in expectations("trip") {
        let folder = corpus("trips").join(&name).display().to_string();
        let shown = project.shown(&folder);
        for (key, expected) in facts.into_iter().filter(|(key, _)| key != "step_raw") {
            assert_eq!(shown["trip"][&key], expected, "{name} {key}");
        }
        project.run(&["show", &folder]).exits(0);
    }
}
