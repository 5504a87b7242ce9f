//! Runs that other tools wrote, from the folder that `TRIPDECK_CORPUS` names.

mod adoption;
mod mailboxes;
mod trips;
