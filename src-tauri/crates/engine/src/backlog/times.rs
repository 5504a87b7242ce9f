//! Times as users type them.

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use tripdeck_protocol::pattern;

use crate::config::Timeout;
use crate::sys::{Problem, Result};

/// The first time after `from` that the clock shows this, as in `22:30` or `7am`. Or so long after it, as in `8h`.
pub fn next(text: &str, from: &ZonedDateTime) -> Result<ZonedDateTime> {
    let typed = text.trim().to_lowercase();
    let read = || {
        let Some(clock) = pattern!(r"^(\d{1,2})(?:[:.](\d\d))?\s*(?:([ap])\.?m\.?)?$").captures(&typed)
        else {
            return from.checked_add(length(text)?).ok();
        };
        let hour: i8 = clock[1].parse().ok()?;
        let hour = match clock.get(3).map(|half| half.as_str()) {
            Some(half) if (1..=12).contains(&hour) => hour % 12 + if half == "p" { 12 } else { 0 },
            // A bare number could be an hour of either half of the day, or a length.
            None if clock.get(2).is_some() => hour % 24 + i8::from(hour > 24) * 24,
            _ => return None,
        };
        let minute = clock.get(2).map_or(Ok(0), |minute| minute.as_str().parse()).ok()?;
        let on = |day: &ZonedDateTime| {
            day.with().hour(hour).minute(minute).second(0).subsec_nanosecond(0).build().ok()
        };
        on(from).filter(|time| time > from).or_else(|| on(&from.tomorrow().ok()?))
    };
    read().ok_or_else(|| {
        Problem::refused(format!("{text:?} is not a time.")).hint("Write it as in 22:30, 7am or 8h.")
    })
}

/// So long before `now`, as in `7d`, or the start of a day, as in `2026-03-01`. `None` for `all`.
pub fn past(text: &str, now: &ZonedDateTime) -> Result<Option<Timestamp>> {
    if text.trim().eq_ignore_ascii_case("all") {
        return Ok(None);
    }
    let of_day =
        || text.trim().parse::<jiff::civil::Date>().ok()?.to_zoned_datetime(now.time_zone().clone()).ok();
    let time = of_day().or_else(|| now.checked_sub(length(text)?).ok()).ok_or_else(|| {
        Problem::refused(format!("{text:?} is not a span of time."))
            .hint("Write it as in 12h, 30d, 2026-03-01 or all.")
    })?;
    Ok(Some(time.timestamp()))
}

fn length(text: &str) -> Option<SignedDuration> {
    Timeout::try_from(text.to_owned()).ok()?.0.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The evening before the clocks go forward.
    fn evening() -> ZonedDateTime {
        let zone = jiff::tz::TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        "2026-03-28T20:15:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(zone)
    }

    #[test]
    fn a_time_is_the_next_one_on_the_local_clock() {
        for (text, expected) in [
            ("22:30", "2026-03-28T21:30:00Z"),
            ("10.30 PM", "2026-03-28T21:30:00Z"),
            ("7am", "2026-03-29T05:00:00Z"),
            (" 07:00", "2026-03-29T05:00:00Z"),
            ("12am", "2026-03-28T23:00:00Z"),
            ("24:00", "2026-03-28T23:00:00Z"),
            ("21:15", "2026-03-29T19:15:00Z"),
            ("8h", "2026-03-29T04:15:00Z"),
        ] {
            assert_eq!(next(text, &evening()).unwrap().timestamp().to_string(), expected, "{text}");
        }
        for text in ["7", "25:00", "7:60", "13pm", "soon", "", "1M"] {
            assert!(next(text, &evening()).is_err(), "{text}");
        }
    }

    #[test]
    fn a_span_is_a_length_a_day_or_all() {
        let since = |text| past(text, &evening()).map(|time| time.map(|time| time.to_string()));
        assert_eq!(since("7d"), Ok(Some("2026-03-21T20:15:00Z".to_owned())));
        assert_eq!(since("2026-03-01"), Ok(Some("2026-02-28T23:00:00Z".to_owned())));
        assert_eq!(since("All"), Ok(None));
        assert!(since("lately").is_err());
    }
}
