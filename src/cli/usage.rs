//! `thinkd usage`.

use std::io;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::{Format, remark, say, table};
use crate::{
    config::LoadContext,
    money::{Cost, Usd},
    present::costs,
    protocol::{GetUsageReport, UsageAmounts, UsageGrouping, UsageReport, UsageRow},
    session::Name,
    setup::connect,
    text::Text,
};

#[derive(clap::Args)]
pub(super) struct UsageArgs {
    /// What each row stands for [default: day]
    #[arg(long, value_parser = groupings())]
    by: Option<UsageGrouping>,
    /// How many UTC days to cover, including today [default: 30]
    #[arg(long, value_name = "N")]
    days: Option<u16>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    format: Format,
}

fn groupings() -> impl TypedValueParser<Value = UsageGrouping> {
    PossibleValuesParser::new(UsageGrouping::ALL.iter().map(|by| by.word()))
        .try_map(|word| UsageGrouping::parse(&word).ok_or("it is not a grouping"))
}

pub(super) async fn run(
    UsageArgs { by, days, csv, format }: UsageArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let report = connect(load_context).await?.call(GetUsageReport { by, days }).await?;
    format.print(&report, if csv { print_csv } else { print_table })
}

fn print_table(
    UsageReport { by, since, prices_date, rows, total }: &UsageReport,
) -> io::Result<()> {
    if rows.is_empty() {
        return say(format_args!("No model has been called since {since}."));
    }
    let label = |row: &UsageRow| match (row.key.as_str(), row.name.as_str()) {
        ("", _) => "(not recorded)".into(),
        (key, name) => Name::new(name, None).with_id(key),
    };
    let rows = rows.iter().map(|row| cells(label(row), &row.used));
    let first = by.word().to_uppercase();
    table(
        [&first, "CALLS", "TOKENS", "INPUT", "CACHED", "THINKING", "ANSWER", "SECONDS", "COST"],
        rows.chain([cells("total".into(), total)]),
    )?;
    remark(format_args!("Costs are estimates. The built-in prices are those of {prices_date}."));
    if total.estimated_tokens > 0 {
        let count = Text::count(total.estimated_tokens);
        remark(format_args!("{count} tokens are estimated, since no provider reported them."));
    }
    Ok(())
}

pub(super) fn cost(used: &UsageAmounts) -> String {
    let known = used.cost_usd.and_then(Usd::from_dollars).unwrap_or_default();
    costs::cost(Cost { known, unpriced_tokens: used.unpriced_tokens }).to_string()
}

fn cells(label: String, used: &UsageAmounts) -> [String; 9] {
    let count = |number| Text::count(number).to_string();
    [
        label,
        count(used.calls),
        count(used.tokens),
        count(used.input),
        count(used.cache_read),
        count(used.thinking),
        count(used.answer),
        format!("{:.1}", used.seconds),
        cost(used),
    ]
}

fn print_csv(report: &UsageReport) -> io::Result<()> {
    let counts = "calls,tokens,input,cacheRead,cacheWrite,thinking,answer";
    say(format_args!(
        "{},name,{counts},estimatedTokens,unpricedTokens,seconds,costUsd",
        report.by
    ))?;
    report.rows.iter().try_for_each(|UsageRow { key, name, used }| {
        let counts = [
            used.calls,
            used.tokens,
            used.input,
            used.cache_read,
            used.cache_write,
            used.thinking,
            used.answer,
            used.estimated_tokens,
            used.unpriced_tokens,
        ];
        let (key, name) = (csv_text(key), csv_text(name));
        let counts = counts.map(|count| count.to_string()).join(",");
        let cost = used.cost_usd.map(|usd| usd.to_string()).unwrap_or_default();
        say(format_args!("{key},{name},{counts},{},{cost}", used.seconds))
    })
}

/// Quotes `text`. An apostrophe keeps a spreadsheet from reading it as a formula.
fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
