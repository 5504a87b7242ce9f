//! `tripdeck summary`.

use clap::Args;
use tripdeck_engine::{Result, calls};

use crate::Exit;
use crate::context::Context;
use crate::render::morning;
use crate::render::output::{json, line};

#[derive(Args)]
pub struct Summary {
    /// Cover this span instead, as in 12h, 30d, 2026-03-01 or all, and add figures by kind of run and by agent
    #[arg(long, value_name = "SPAN")]
    since: Option<String>,
    /// Print Markdown
    #[arg(long)]
    markdown: bool,
    /// Print JSON; this does not mark the summary as seen
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
}

pub fn run(context: &Context, options: Summary) -> Result<Exit> {
    let with_figures = options.since.is_some();
    let report = context.call(calls::GetReport {
        folder: context.here(),
        since: options.since,
        is_look: !options.json,
    })?;
    if options.json {
        json(&report);
    } else if options.markdown {
        line(morning::markdown(&report, with_figures));
    } else {
        line(morning::text(&report, with_figures));
    }
    Ok(Exit::Success)
}
