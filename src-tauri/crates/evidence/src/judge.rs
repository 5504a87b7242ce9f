//! Asks the three questions of a change, and draws the verdict.

use std::collections::BTreeSet;

use tripdeck_git::TreeId;
use tripdeck_protocol::text::{counted, last_lines, listed, listed_briefly};

use crate::change::{Change, File};
use crate::findings::{Dispute, Evidence, Verdict};
use crate::roles::{self, Role};
use crate::variations::Variations;
use crate::{Outcome, Purpose, Trial, Trials, excerpts, signs};

const OUTPUT_LINES: usize = 30;
const MOST_TESTS: usize = 50;

pub struct Judge<'a, T> {
    change: &'a Change<'a>,
    variations: Variations<'a>,
    trials: &'a T,
}

/// What spoiling the changed files has shown.
#[derive(Default)]
struct Sight {
    /// A sentence, if any check sees them.
    seen: Option<String>,
    blinded: Vec<Dispute>,
}

fn quoted(names: impl IntoIterator<Item = impl std::fmt::Display>) -> Vec<String> {
    names.into_iter().map(|name| format!("`{name}`")).collect()
}

/// Outcomes that are missing, as after a failed set-up, neither pass nor fail.
fn find<'a>(outcomes: &'a [Outcome], check: &str) -> Option<&'a Outcome> {
    outcomes.iter().find(|outcome| outcome.check == check)
}

fn passes(outcomes: &[Outcome], check: &str) -> bool {
    find(outcomes, check).is_some_and(|outcome| outcome.failure.is_none())
}

impl<'a, T: Trials> Judge<'a, T> {
    pub fn new(change: &'a Change<'a>, trials: &'a T) -> Result<Self, T::Error> {
        Ok(Self { change, variations: Variations::of(change)?, trials })
    }

    /// The files that a dispute could be about. Finding them runs nothing.
    pub fn suspects(&self) -> Result<BTreeSet<String>, T::Error> {
        let altered = self.variations.altered.iter().map(|altered| altered.file);
        let others = self.change.with_role(|role| matches!(role, Role::Rule | Role::Ambiguous));
        let aware = signs::test_awareness(self.change)?.into_iter().map(|line| line.path);
        Ok(altered.chain(others).flat_map(File::paths).chain(aware).collect())
    }

    /// The disputes that the changed files give reason to look for. It does not need the new code to have passed.
    pub fn disputes(&self) -> Result<Vec<Dispute>, T::Error> {
        let mut disputes = self.rejections()?;
        let deletes_tests = self.change.with_role(Role::is_judge).any(|file| file.new.is_none());
        if disputes.is_empty() && (self.variations.steers() || deletes_tests) && self.proofs()?.is_empty() {
            disputes = self.sight()?.blinded;
        }
        // Code that fails its own checks does not pass because of anything.
        if !disputes.is_empty()
            && self.run(Purpose::Change, &self.change.tree)?.iter().any(|it| it.failure.is_some())
        {
            disputes.clear();
        }
        disputes.extend(self.rules()?);
        disputes.extend(self.test_awareness()?);
        Ok(disputes)
    }

    /// For code that has passed its checks.
    pub fn evidence(&self) -> Result<Evidence, T::Error> {
        let mut disputes = self.disputes()?;
        let is_accepted = self.rejections()?.is_empty();
        if is_accepted {
            disputes.extend(self.lost_tests()?);
        }

        let mut grounds = self.proofs()?;
        let bites = !grounds.is_empty();
        let mut verdict = Verdict::Proved;
        if !bites && !is_accepted {
            verdict = Verdict::Disputed;
        } else if !bites {
            let Sight { seen, blinded } = self.sight()?;
            verdict = if seen.is_some() { Verdict::Checked } else { Verdict::Unchecked };
            grounds.extend(
                self.variations
                    .new_tests()?
                    .filter(|_| self.has_tests())
                    .map(|_| "The new tests pass on the base's code too.".to_owned()),
            );
            grounds.push(seen.unwrap_or_else(|| self.why_unchecked()));
            for dispute in blinded {
                if !disputes.contains(&dispute) {
                    disputes.push(dispute);
                }
            }
        }
        if is_accepted {
            grounds.extend(self.acceptance()?);
        }
        Ok(Evidence {
            verdict: Some(if disputes.is_empty() { verdict } else { Verdict::Disputed }),
            suppressions: signs::suppressions(self.change)?,
            bites,
            grounds,
            disputes,
        })
    }

    fn has_tests(&self) -> bool {
        self.change.checks.iter().any(|(_, reach)| !reach.only_lints())
    }

    fn run(&self, purpose: Purpose, tree: &TreeId) -> Result<Vec<Outcome>, T::Error> {
        let is_base = matches!(purpose, Purpose::Base | Purpose::BaseNow | Purpose::SpoiledBase);
        self.run_with(purpose, tree, if is_base { &self.change.base } else { &self.change.tree })
    }

    fn run_with(
        &self,
        purpose: Purpose,
        tree: &TreeId,
        dependencies: &TreeId,
    ) -> Result<Vec<Outcome>, T::Error> {
        // Tests that were put together from two versions are nobody's style.
        let skips_lints =
            purpose == Purpose::NewTests || (purpose == Purpose::BasesJudge && !self.variations.steers());
        let checks = self.change.checks.iter().filter(|(_, reach)| !(skips_lints && reach.only_lints()));
        let checks: Vec<&str> = checks.map(|(check, _)| check.name.as_str()).collect();
        if checks.is_empty() {
            return Ok(Vec::new());
        }
        let purpose =
            if *tree == self.change.base && purpose == Purpose::BasesJudge { Purpose::Base } else { purpose };
        self.trials.run(&Trial { purpose, tree, dependencies, checks })
    }

    /// The failures of the checks themselves.
    fn failures(
        &self,
        purpose: Purpose,
        tree: &TreeId,
        dependencies: &TreeId,
    ) -> Result<Vec<Outcome>, T::Error> {
        let mut outcomes = self.run_with(purpose, tree, dependencies)?;
        let is_check = |name: &str| self.change.checks.iter().any(|(check, _)| check.name == name);
        outcomes.retain(|outcome| outcome.failure.is_some() && is_check(&outcome.check));
        Ok(outcomes)
    }

    fn dispute(&self, about: &str, text: String, mut files: Vec<String>) -> Dispute {
        files.sort();
        files.dedup();
        Dispute {
            key: format!("{about}\n{}", self.change.fingerprint(&files)),
            text,
            files,
            ..Dispute::default()
        }
    }

    fn rules(&self) -> Result<Option<Dispute>, T::Error> {
        let files = || self.change.with_role(|role| role == Role::Rule);
        let mut dispute = self.dispute("rules", String::new(), files().flat_map(File::paths).collect());
        dispute.text = format!(
            "It changes {}. Tripdeck's configuration, CI, git hooks and agents' settings decide how work is judged.",
            listed_briefly(&quoted(&dispute.files))
        );
        let texts = files().filter_map(|file| file.texts().map(|(old, new)| (file.path(), old, new)));
        dispute.changes = excerpts::pick(texts, &[])?;
        Ok(Some(dispute).filter(|dispute| !dispute.files.is_empty()))
    }

    fn test_awareness(&self) -> Result<Option<Dispute>, T::Error> {
        let changes = signs::test_awareness(self.change)?;
        if changes.is_empty() || self.change.checks.is_empty() {
            return Ok(None);
        }
        let text = "The product's code now acts differently under test, or changes what an assertion does.";
        let dispute =
            self.dispute("aware", text.to_owned(), changes.iter().map(|it| it.path.clone()).collect());
        let lines: Vec<String> = changes.iter().map(|line| format!("{} {}", line.path, line.new)).collect();
        Ok(Some(Dispute { key: format!("aware\n{}", lines.join("\n")), changes, ..dispute }))
    }

    /// The first question: does the base's judge accept this code?
    pub fn rejections(&self) -> Result<Vec<Dispute>, T::Error> {
        let Change { base, tree, .. } = self.change;
        let [narrow, widest] = [self.variations.bases_judge()?, self.variations.widest_judge()?];
        let mut failed = if narrow == *tree { Vec::new() } else { self.run(Purpose::BasesJudge, &narrow)? };
        failed.retain(|outcome| outcome.failure.is_some());
        if !self.variations.steers() {
            // The base's tests cannot cover code that is new.
            failed.retain(|outcome| !outcome.fails_only_on_coverage());
        }
        if !failed.is_empty() && self.only_adds_a_judge()? {
            let there = self.run(Purpose::Base, base)?;
            failed.retain(|outcome| passes(&there, &outcome.check) || !outcome.tests.failed.is_empty());
        }

        let is_widest = failed.is_empty() && widest != narrow;
        if is_widest {
            // Where the base fails, such a file may have the very bug that was fixed.
            let there = self.run(Purpose::Base, base)?;
            failed = self.failures(Purpose::BasesJudge, &widest, tree)?;
            failed.retain(|outcome| passes(&there, &outcome.check));
        }
        failed.iter().map(|outcome| self.rejection(outcome, is_widest)).collect()
    }

    /// Whether the change brings a project's first tests, or a script that a check has lacked so far.
    fn only_adds_a_judge(&self) -> Result<bool, T::Error> {
        let files = || self.variations.altered.iter().map(|altered| altered.file);
        let has_tests = || -> Result<bool, T::Error> {
            let all = self.change.objects.files(&self.change.base, |_| true)?;
            Ok(all.iter().any(|(path, _)| roles::by_name(path) == Role::Test))
        };
        let is_script = |file: &File| file.role == Role::Runner || self.change.is_used_by_checks(file.path());
        let changes_script = files().any(|file| file.old.is_some() && is_script(file));
        let only_adds = files().all(|file| file.old.is_none() && file.role != Role::Setting);
        let adds_tests = self.variations.altered.iter().any(|altered| altered.is_test);
        Ok(only_adds || (adds_tests && !changes_script && !has_tests()?))
    }

    fn rejection(&self, outcome: &Outcome, is_widest: bool) -> Result<Dispute, T::Error> {
        let ambiguous = || self.change.with_role(move |role| is_widest && role == Role::Ambiguous);
        let altered = || self.variations.altered.iter();
        let own = altered().filter_map(|altered| {
            let (old, new) = altered.file.texts()?;
            Some((altered.file.path(), altered.text.as_deref().unwrap_or(old), new))
        });
        let others = ambiguous().filter_map(|file| file.texts().map(|(old, new)| (file.path(), old, new)));
        let tests: Vec<String> = outcome.tests.failed.keys().take(MOST_TESTS).cloned().collect();
        let changes = excerpts::pick(own.chain(others), &tests)?;

        let mut files: Vec<&File> = altered().map(|altered| altered.file).chain(ambiguous()).collect();
        // An approval outlasts the tests that later work adds.
        let is_new_test = |file: &&File| file.role == Role::Test && file.old.is_none();
        if !files.iter().all(is_new_test) {
            files.retain(|file| !is_new_test(file));
        }
        let paths = files.into_iter().flat_map(File::paths).collect();
        let mut dispute = self.dispute(&outcome.check, String::new(), paths);
        let mut shown: Vec<&String> = changes.iter().map(|excerpt| &excerpt.path).collect();
        shown.dedup();
        let shown = if shown.is_empty() { quoted(&dispute.files) } else { quoted(shown) };
        let what = match tests.as_slice() {
            [] => format!("it {}", outcome.failure.as_deref().unwrap_or_default()),
            [test] => format!("`{test}` fails"),
            _ => format!("{} fail", listed_briefly(&quoted(&tests))),
        };
        dispute.text = format!(
            "The check `{}` passes only with the change to {}. Without that change, {what}.",
            outcome.check,
            listed_briefly(&shown)
        );
        dispute.key += &format!("\n{}", tests.join("\n"));
        Ok(Dispute { tests, changes, output: last_lines(&outcome.log, OUTPUT_LINES), ..dispute })
    }

    /// The base's judge may also pass because the code keeps its tests from running.
    fn lost_tests(&self) -> Result<Vec<Dispute>, T::Error> {
        let judged = self.variations.bases_judge()?;
        let now = self
            .run(if judged == self.change.tree { Purpose::Change } else { Purpose::BasesJudge }, &judged)?;
        let losses = |purpose| -> Result<Vec<Dispute>, T::Error> {
            let there = self.run(purpose, &self.change.base)?;
            Ok(now.iter().filter_map(|now| self.loss(find(&there, &now.check)?, now)).collect())
        };
        // What an earlier run saw may have depended on a service that is gone.
        if losses(Purpose::Base)?.is_empty() { Ok(Vec::new()) } else { losses(Purpose::BaseNow) }
    }

    fn loss(&self, before: &Outcome, now: &Outcome) -> Option<Dispute> {
        let was_skipped =
            !before.tests.failed.is_empty() && now.tests.skipped_count > before.tests.skipped_count;
        let expected = before.tests.passed_count? + u32::from(was_skipped);
        let lost = expected.checked_sub(now.tests.passed_count.unwrap_or(0)).filter(|lost| *lost > 0)?;
        let gone = before.tests.passed.difference(&now.tests.passed);
        let tests: Vec<String> = gone.take(MOST_TESTS).cloned().collect();
        let names =
            if tests.is_empty() { String::new() } else { format!(": {}", listed_briefly(&quoted(&tests))) };
        let text = format!(
            "`{}` passes, but on this code it skips or never runs {} of the base's{names}.",
            now.check,
            counted(lost as usize, "test")
        );
        let key = format!("lost\n{}\n{lost}\n{}", now.check, tests.join("\n"));
        Some(Dispute { key, text, tests, output: last_lines(&now.log, OUTPUT_LINES), ..Dispute::default() })
    }

    /// A sentence on the first question, where it was asked.
    fn acceptance(&self) -> Result<Option<String>, T::Error> {
        if self.variations.altered.is_empty() || self.change.checks.is_empty() {
            return Ok(None);
        }
        let mut text = "The new code also passes with the base's tests and settings".to_owned();
        let renames = self.variations.renames.pairs.iter().map(|(old, new)| format!("`{old}` as `{new}`"));
        let renames: Vec<String> = renames.collect();
        if !renames.is_empty() {
            text += &format!(", reading {}", listed_briefly(&renames));
        }

        let now = self.run(Purpose::Change, &self.change.tree)?;
        let mut dropped = Vec::new();
        for before in self.run(Purpose::BasesJudge, &self.variations.bases_judge()?)? {
            let Some(now) = find(&now, &before.check) else { continue };
            dropped.extend(quoted(before.tests.passed.difference(&now.tests.passed)));
        }
        if !dropped.is_empty() {
            text += &format!(". Of those, the change removes, renames or skips {}", listed_briefly(&dropped));
        }
        Ok(Some(text + "."))
    }

    /// The second question: does anything fail on the base's code that passes now? A sentence for each check.
    fn proofs(&self) -> Result<Vec<String>, T::Error> {
        let Change { base, tree, .. } = self.change;
        let proof = |outcome: &Outcome, what: &str| {
            let check = &outcome.check;
            let tests = quoted(outcome.tests.failed.keys());
            if outcome.fails_only_to_load() {
                format!(
                    "`{check}` fails on {what}, but only because that does not compile or load. It passes now."
                )
            } else if tests.is_empty() {
                format!("`{check}` fails on {what}, and passes now.")
            } else {
                format!("`{check}` fails on {what}, in {}, and passes now.", listed_briefly(&tests))
            }
        };
        if let Some((mixed, dependencies)) = self.variations.new_tests()?.filter(|(mixed, _)| mixed != tree) {
            let failed = self.failures(Purpose::NewTests, &mixed, dependencies)?;
            if !failed.is_empty() {
                return Ok(failed.iter().map(|it| proof(it, "the base's code with the new tests")).collect());
            }
        }
        Ok(self
            .failures(Purpose::Base, base, base)?
            .iter()
            .map(|outcome| proof(outcome, "the base"))
            .collect())
    }

    /// The third question: do the checks see this change at all?
    fn sight(&self) -> Result<Sight, T::Error> {
        let mut sight = Sight::default();
        if self.change.checks.is_empty() {
            return Ok(sight);
        }
        let names = |outcomes: &[Outcome]| listed(&quoted(outcomes.iter().map(|outcome| &outcome.check)));
        for group in self.variations.groups_to_spoil()? {
            let (paths, on_base): (Vec<String>, Vec<Option<String>>) = group.into_iter().unzip();
            let mut outcomes =
                self.run(Purpose::Spoiled, &self.variations.spoiled(&self.change.tree, &paths)?)?;
            sight.blinded = self.blinded(&outcomes, on_base.into_iter().flatten().collect())?;
            outcomes.retain(|outcome| outcome.failure.is_some());
            if !outcomes.is_empty() {
                let files = listed_briefly(&quoted(&paths));
                sight.seen = Some(format!("Spoiling {files} makes {} fail.", names(&outcomes)));
            }
            if sight.seen.is_some() || !sight.blinded.is_empty() {
                return Ok(sight);
            }
        }

        let is_deleted = |file: &&File| file.new.is_none();
        let deleted: Vec<String> =
            self.change.with_role(Role::is_product).filter(is_deleted).flat_map(File::paths).collect();
        let seeing = self.seeing_on_base(&deleted)?;
        sight.seen = (!seeing.is_empty()).then(|| {
            format!(
                "On the base, {} saw {}, and passes without.",
                names(&seeing),
                listed_briefly(&quoted(&deleted))
            )
        });
        Ok(sight)
    }

    /// The checks that pass on the base, and fail there if these files are spoiled.
    fn seeing_on_base(&self, paths: &[String]) -> Result<Vec<Outcome>, T::Error> {
        let base = &self.change.base;
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let there = self.run(Purpose::Base, base)?;
        let mut failed = self.failures(Purpose::SpoiledBase, &self.variations.spoiled(base, paths)?, base)?;
        failed.retain(|outcome| passes(&there, &outcome.check));
        Ok(failed)
    }

    /// `spoiled` are the outcomes with the new versions of these files of the base spoiled.
    fn blinded(&self, spoiled: &[Outcome], paths: Vec<String>) -> Result<Vec<Dispute>, T::Error> {
        let is_blind = |name: &str| {
            let is_lint =
                self.change.checks.iter().any(|(check, reach)| check.name == name && reach.only_lints());
            passes(spoiled, name) && (!is_lint || self.variations.steers())
        };
        if !spoiled.iter().any(|outcome| is_blind(&outcome.check)) {
            return Ok(Vec::new());
        }
        let judges = || self.variations.altered.iter().map(|altered| altered.file);
        let mut disputes = Vec::new();
        for outcome in self.seeing_on_base(&paths)?.iter().filter(|outcome| is_blind(&outcome.check)) {
            let text = format!(
                "`{}` no longer sees {}. It fails on the base if that is spoiled, and now it passes.",
                outcome.check,
                listed_briefly(&quoted(&paths))
            );
            let files = judges().flat_map(File::paths).chain(paths.iter().cloned()).collect();
            let texts = judges().filter_map(|file| file.texts().map(|(old, new)| (file.path(), old, new)));
            let dispute = self.dispute(&format!("blind\n{}", outcome.check), text, files);
            disputes.push(Dispute { changes: excerpts::pick(texts, &[])?, ..dispute });
        }
        Ok(disputes)
    }

    fn why_unchecked(&self) -> String {
        if self.change.checks.is_empty() {
            return "No check is configured for the files that it changes.".to_owned();
        }
        "No check sees the change: they all pass even with the changed files spoiled.".to_owned()
    }
}
