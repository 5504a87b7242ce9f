//! The time, in the forms that are stored.

/// Local time to the second, with its offset, as the protocols' documents write it.
pub fn now() -> String {
    jiff::ZonedDateTime::now().strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

/// UTC to the millisecond, so that these sort as text.
pub fn instant() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
