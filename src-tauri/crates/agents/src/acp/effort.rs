//! Sets how hard a client thinks, through the option that it offers for that.

use agent_client_protocol::v1::schema::{
    SessionConfigId, SessionConfigKind, SessionConfigOption, SessionConfigOptionCategory,
    SessionConfigSelectOptions,
};

pub(super) enum Choice {
    Set(SessionConfigId, String),
    /// With the levels that it has.
    Unknown(Vec<String>),
    NotOffered,
}

pub(super) fn choose(options: &[SessionConfigOption], effort: &str) -> Choice {
    let is_effort =
        |option: &&SessionConfigOption| option.category == Some(SessionConfigOptionCategory::ThoughtLevel);
    let Some(SessionConfigOption { id, kind: SessionConfigKind::Select(select), .. }) =
        options.iter().find(is_effort)
    else {
        return Choice::NotOffered;
    };
    let levels: Vec<String> = match &select.options {
        SessionConfigSelectOptions::Ungrouped(levels) => {
            levels.iter().map(|level| level.value.to_string()).collect()
        }
        SessionConfigSelectOptions::Grouped(groups) => {
            groups.iter().flat_map(|group| &group.options).map(|level| level.value.to_string()).collect()
        }
        _ => return Choice::NotOffered,
    };
    match levels.iter().find(|level| level.eq_ignore_ascii_case(effort.trim())) {
        Some(level) => Choice::Set(id.clone(), level.clone()),
        None => Choice::Unknown(levels),
    }
}
