//! What the user chose for one run, over the settings.

use serde::{Deserialize, Serialize};

use crate::sys::{Problem, RequestOption, Result, Suggestion};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    /// One agent for every role.
    pub agent: Option<String>,
    /// Agents for single roles; these win over `agent`.
    pub roles: Vec<RoleChoice>,
    pub budget_usd: Option<f64>,
    pub ask_plan: Option<bool>,
    pub ask_rollback: Option<bool>,
    pub ask_release: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RoleChoice {
    pub role: String,
    pub agent: String,
    pub model: Option<String>,
}

impl Choices {
    pub fn check(&self) -> Result<()> {
        match self.budget_usd {
            Some(usd) if !usd.is_finite() || usd < 0.0 => {
                Err(Problem::refused(format!("A budget of {usd} is not an amount of money."))
                    .hint("Give 0 or more US dollars, or no budget.")
                    .suggest(Suggestion::retry(RequestOption::Budget)))
            }
            _ => Ok(()),
        }
    }
}
