//! What the fuzzer does with an input: it splices it into one document or one output of a run that is under
//! way, and has the protocol read that in every way. Any panic is a finding.
// The tables are those of the protocols' own tests, which use more of them.
#![allow(dead_code)]

#[path = "../loops/table.rs"]
mod loop_table;
#[path = "../ticket/table.rs"]
mod ticket_table;
#[path = "../trip/table.rs"]
mod trip_table;

use std::sync::LazyLock;

use tripdeck_protocol::{
    Documents, Facts, Next, Protocol, Submission, Turn, loops, system, text, ticket, trip,
};

/// A run just before a turn, and the least that passes for the turn.
struct Scene {
    protocol: &'static (dyn Protocol + Sync),
    documents: Documents,
    facts: Facts,
    turn: Turn,
    work: Submission,
}

static SCENES: LazyLock<Vec<Scene>> = LazyLock::new(|| {
    let mut scenes = Vec::new();
    let mut add = |protocol, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission| {
        let (documents, facts, turn, work) = (documents.clone(), facts.clone(), turn.clone(), work.clone());
        scenes.push(Scene { protocol, documents, facts, turn, work });
    };
    let mut table = trip_table::Table::new();
    while let Next::Turns(turns) = table.next() {
        let work = trip_table::least(&turns[0]);
        add(&trip::Trip as &(dyn Protocol + Sync), &table.documents, &table.facts, &turns[0], &work);
        table.publish(&turns[0], &work);
    }
    for kind in [ticket::TicketKind::Feature, ticket::TicketKind::Bug] {
        let mut table = ticket_table::Table::new(kind);
        while let Next::Turns(turns) = table.next() {
            let work = ticket_table::least(&turns[0]);
            add(&ticket::Ticket, &table.documents, &table.facts, &turns[0], &work);
            table.publish(&turns[0], &work);
        }
    }
    let mut table = loop_table::Table::new();
    for verdict in
        [&loop_table::failing(&["limits"]), "VERDICT: ITERATE scope=local:src/a.rs", "VERDICT: SHIP"]
    {
        for work in [loop_table::built(), loop_table::work(&[("verdict", verdict)], &[])] {
            let turn = table.turn();
            add(&loops::Loop, &table.documents, &table.facts, &turn, &work);
            table.hand_in(&work);
        }
    }
    scenes
});

/// The first five bytes choose the scene, the file, the place and how much is cut there. The rest goes in.
pub fn exercise(input: &[u8]) {
    let [scene, file, high, low, cut, rest @ ..] = input else { return };
    let Some(new) = text::decode(rest) else { return };
    let Scene { protocol, documents, facts, turn, work } = &SCENES[usize::from(*scene) % SCENES.len()];
    let (mut documents, mut work) = (documents.clone(), work.clone());
    let mut texts: Vec<&mut String> = work.files.values_mut().chain(documents.values_mut()).collect();
    let index = usize::from(*file) % texts.len();
    let old = &mut *texts[index];
    let start = old.floor_char_boundary(usize::from(u16::from_be_bytes([*high, *low])) % (old.len() + 1));
    let end = old.floor_char_boundary(start + usize::from(*cut).pow(2) / 16);
    old.replace_range(start..end, &new);

    text::nesting(&new);
    text::commit_sentence(&new);
    system::changes_system(&new);
    let is_due = matches!(protocol.next(&documents, facts), Next::Turns(turns) if turns.iter().any(|due| due.id == turn.id));
    if is_due && protocol.validate(&documents, facts, turn, &work).is_empty() {
        documents.extend(protocol.publish(&documents, facts, turn, &work).writes);
        protocol.next(&documents, facts);
    }
    protocol.audit(&documents, Some(facts));
    protocol.describe(&documents, facts);
    protocol.events(&documents);
    match protocol.name() {
        "trip" => drop(trip::view(&documents, Some(facts))),
        "loop" => drop(loops::view(&documents, Some(facts))),
        _ => drop(ticket::view(&documents, facts)),
    }
}
