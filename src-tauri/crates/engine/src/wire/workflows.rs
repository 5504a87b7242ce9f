//! Workflows, and what the user chooses to start one.

use serde::{Deserialize, Serialize};
use specta::Type;
use tripdeck_protocol::workflow::WorkflowNode;

use super::{Choices, Material, RoleChoice};
use crate::sys::Problem;

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct WorkflowInfo {
    pub name: String,
    pub description: Option<String>,
    /// `None` if it comes with Tripdeck.
    pub file: Option<String>,
    /// Its TOML.
    pub text: String,
    pub nodes: Vec<WorkflowNode>,
    /// Who would take each role.
    pub roles: Vec<RoleChoice>,
    /// Why it cannot be started, if it cannot. It then has no nodes and no roles.
    pub problem: Option<Problem>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct NewWorkflowRun {
    pub workflow: String,
    pub name: String,
    pub instruction: String,
    /// The commit to start from; `HEAD` if absent.
    pub base: Option<String>,
    pub material: Material,
    pub choices: Choices,
}
