//! What the user chose for one run, over the settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Limits, suggest};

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
    /// Values for keys of `[limits]`.
    #[serde(default)]
    pub limits: BTreeMap<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RoleChoice {
    pub role: String,
    pub agent: String,
    pub model: Option<String>,
}

impl Choices {
    pub fn limits_over(&self, limits: &Limits) -> Result<Limits> {
        let mut limits = limits.clone();
        for (key, value) in &self.limits {
            let mut table = serde_json::json!(limits);
            if table.get(key).is_none() {
                let known: Vec<&str> =
                    table.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect();
                return Err(
                    Problem::refused(format!("There is no limit `{key}`.")).hint(suggest(key, &known))
                );
            }
            table[key] = value.clone();
            limits = serde_json::from_value(table).map_err(|_| {
                Problem::refused(format!("{value} is not a valid value for the limit `{key}`."))
                    .hint("Write it as under [limits], such as 40 or 2h.")
            })?;
        }
        Ok(limits)
    }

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
