//! What people are told about money and budgets.

use std::time::Duration;

use crate::{
    budget::{Balance, Limit, Period, Spenders, Unit},
    catalog::Offer,
    money::{Cost, Usd},
    settings::Resolved,
    text::{self, Text, single_line},
};

const MAX_NAME_CHARS: usize = 64;

/// What an answer usually takes on one model at one level.
#[derive(Clone, Debug)]
pub struct TypicalAnswer {
    pub model: String,
    pub level: String,
    pub ms: u64,
    pub cost: Cost,
}

/// What somebody has spent in a period.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub tokens: u64,
    pub cost: Cost,
}

/// The facts in a reply to `/cost`.
#[derive(Debug, Default)]
pub struct CostSummary {
    pub today: Spent,
    pub month: Spent,
    /// The id, name and spending of those who spent most this month.
    pub top_spenders: Vec<(String, String, Spent)>,
}

/// An unknown price is never shown as zero.
pub fn cost(cost: Cost) -> Text {
    match cost.amount() {
        None => text::cost_unknown(),
        Some(usd) if cost.unpriced_tokens > 0 => text::cost_partly_known(dollars(usd)),
        Some(usd) => dollars(usd),
    }
}

fn dollars(amount: Usd) -> Text {
    let written = amount.to_string();
    let (whole, fraction) = written.trim_start_matches('$').split_once('.').unwrap_or_default();
    text::dollars(text::decimal(whole, fraction))
}

/// The reply to `/cost`.
pub fn summary(summary: &CostSummary, balances: &[Balance]) -> Text {
    let spent = |spent: Spent| text::cost_and_tokens(cost(spent.cost), Text::count(spent.tokens));
    let mut lines = vec![text::cost_own(spent(summary.today), spent(summary.month))];
    lines.extend(balances.iter().map(balance));
    lines.extend((!summary.top_spenders.is_empty()).then(text::cost_top_spenders));
    lines.extend(summary.top_spenders.iter().map(|(person, name, amount)| match name.is_empty() {
        true => text::cost_spender(person, spent(*amount)),
        false => {
            let who = text::name_with_id(single_line(name, MAX_NAME_CHARS), person);
            text::cost_spender(who, spent(*amount))
        }
    }));
    lines.push(text::costs_are_estimates());
    Text::lines(lines)
}

/// A line for each offered level of which something is `typical` on the current model.
pub fn typical_levels(typical: &[TypicalAnswer], now: &Resolved) -> Vec<Text> {
    let model = now.model.value.as_ref().map(|model| model.id.to_string());
    let line = |offer: &Offer| {
        let is_it = |it: &&TypicalAnswer| {
            Some(&it.model) == model.as_ref() && it.level == offer.level.word()
        };
        let answer = typical.iter().find(is_it)?;
        let seconds = (answer.ms.saturating_add(500) / 1000).max(1);
        Some(text::typical_answer(offer.label(), seconds, cost(answer.cost)))
    };
    now.offers().into_iter().filter_map(line).collect()
}

pub(super) fn balance(&Balance { limit, spent }: &Balance) -> Text {
    let Limit { unit, period, spenders, amount: whole, usable } = limit;
    let (spent, left) = (number(unit, spent), number(unit, usable.saturating_sub(spent)));
    text::budget_balance(spenders.word(), period.word(), spent, amount(unit, whole), left)
}

/// Ends a turn because `balance` is used up.
pub fn over_budget(Balance { limit, spent }: Balance, resets_in: Duration) -> Text {
    let minutes = resets_in.as_secs().div_ceil(60);
    let resets = match limit.period {
        Period::Day => text::budget_resets_tomorrow(minutes / 60, minutes % 60),
        Period::Month => text::budget_resets_next_month(),
    };
    let name = budget_name(limit);
    match spent < limit.amount {
        true => text::budget_reserved(name, resets),
        false => text::budget_used(name, resets),
    }
}

/// Tells the owners that a shared budget has reached `percent`.
pub fn warning(agent: &str, Balance { limit, spent }: Balance, percent: u64) -> Text {
    let (name, spent) = (budget_name(limit), amount(limit.unit, spent));
    match limit.spenders {
        Spenders::Public => text::public_budget_warning(name, percent, spent),
        _ => text::budget_warning(name, percent, spent, agent),
    }
}

fn budget_name(limit: Limit) -> Text {
    text::budget_name(limit.spenders.word(), limit.period.word(), amount(limit.unit, limit.amount))
}

fn number(unit: Unit, number: u64) -> Text {
    match unit {
        Unit::Tokens => Text::count(number),
        Unit::Usd => dollars(Usd(number)),
    }
}

fn amount(unit: Unit, amount: u64) -> Text {
    match unit {
        Unit::Tokens => text::token_amount(number(unit, amount)),
        Unit::Usd => number(unit, amount),
    }
}
