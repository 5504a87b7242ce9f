//! Tripdeck's protocols as pure functions from documents to what comes next.
//!
//! Nothing here reads a file, a clock or the environment, so every rule is a plain unit test.

mod concerns;
mod consultation;
mod criteria;
mod cycle;
mod document;
pub mod e2e;
mod events;
pub mod loops;
pub mod message;
mod race;
mod request;
mod results;
pub mod system;
pub mod task_list;
pub mod text;
pub mod ticket;
pub mod trip;
mod turn;
mod view;
pub mod workflow;

pub use concerns::OpenConcern;
pub use consultation::Consultation;
pub use criteria::{AcceptanceCriterion, CriterionState};
pub use cycle::*;
pub use race::{CrossTest, Entrant, Standing};
pub use request::{Comment, Request, dialogue};
pub use turn::{Access, Input, Output, Place, Submission, Turn};
pub use view::*;
