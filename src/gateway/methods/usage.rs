//! Reports on the ledger.

use crate::{
    catalog::prices_date,
    money::Usd,
    protocol::{
        CallInfo, CallList, GatewayError, GetUsageReport, UsageAmounts, UsageGrouping, UsageInfo,
        UsageList, UsageReport, UsageRow,
    },
    store::StoreError,
    usage::{Call, KEPT_DAYS, Ledger, Purpose, Totals, days_back},
};

const LISTED_DAYS: u16 = 90;
const DEFAULT_REPORT_DAYS: u16 = 30;

pub(super) async fn list(ledger: &Ledger) -> Result<UsageList, StoreError> {
    let sums = ledger.by_day_and_level(days_back(LISTED_DAYS)).await?.into_iter();
    let usage = sums.filter(|(_, sum)| sum.tokens > 0).map(|((day, level), sum)| UsageInfo {
        day: day.to_string(),
        level,
        tokens: sum.tokens,
        cost_usd: sum.cost.amount().map(Usd::dollars),
    });
    Ok(UsageList { usage: usage.collect() })
}

pub(super) async fn report(
    ledger: &Ledger,
    GetUsageReport { by, days }: GetUsageReport,
) -> Result<UsageReport, GatewayError> {
    let (by, days) = (by.unwrap_or(UsageGrouping::Day), days.unwrap_or(DEFAULT_REPORT_DAYS));
    if !(1..=KEPT_DAYS).contains(&days) {
        return Err(GatewayError::invalid(format!("days must be from 1 to {KEPT_DAYS}")));
    }
    let (since, mut total, mut rows) = (days_back(days), Totals::default(), Vec::new());
    for row in ledger.report(by, since, None).await? {
        total += row.totals;
        rows.push(UsageRow { key: row.key, name: row.name, used: amounts(row.totals) });
    }
    let (since, prices_date) = (since.to_string(), prices_date().into());
    Ok(UsageReport { by, since, prices_date, rows, total: amounts(total) })
}

pub(super) async fn calls(ledger: &Ledger) -> Result<CallList, StoreError> {
    let info = |call: Call| CallInfo {
        used: amounts(call.totals()),
        at: call.at,
        agent: call.group.agent,
        person: call.group.person,
        session: call.session,
        model: call.group.model,
        level: call.group.level,
        purpose: call.group.purpose.map_or("", Purpose::word).into(),
        status: call.status.word().into(),
    };
    Ok(CallList { calls: ledger.latest_calls().await?.into_iter().map(info).collect() })
}

pub(super) fn amounts(
    Totals { calls, usage, tokens, estimated_tokens, ms, cost }: Totals,
) -> UsageAmounts {
    UsageAmounts {
        calls,
        tokens,
        input: usage.input,
        cache_read: usage.cache_read,
        cache_write: usage.cache_write,
        thinking: usage.thinking,
        answer: usage.output.saturating_sub(usage.thinking),
        estimated_tokens,
        unpriced_tokens: cost.unpriced_tokens,
        seconds: ms as f64 / 1000.0,
        cost_usd: cost.amount().map(Usd::dollars),
    }
}
