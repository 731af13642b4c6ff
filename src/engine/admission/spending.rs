//! Reads what the replies to `/cost`, `/status` and `/t` say about spending.

use crate::{
    budget::{self, Balance, Payer},
    directive::{Command, ParsedMessage},
    engine::{Request, RequestBody},
    present::costs::{CostSummary, Spent, TypicalAnswer},
    protocol::UsageGrouping,
    settings::{Directive, Setting, SettingsScope},
    store::StoreError,
    usage::{Accounting, Ledger, Totals, today},
};

const TOP_SPENDERS: usize = 5;

/// Only the parts that the request's reply shows are filled in.
#[derive(Default)]
pub(super) struct Spending {
    pub(super) balances: Vec<Balance>,
    pub(super) summary: CostSummary,
    pub(super) typical: Vec<TypicalAnswer>,
}

impl Spending {
    pub(super) async fn read(
        Accounting { ledger, counters, .. }: &Accounting,
        request: &Request,
        scope: SettingsScope<'_>,
        parsed: Option<&ParsedMessage>,
    ) -> Result<Self, StoreError> {
        let mut spending = Self::default();
        let opens_menu =
            |one: &Directive| one.setting == Setting::Thinking && one.new_value().is_none();
        match (parsed.and_then(ParsedMessage::command), parsed, &request.body) {
            (Some(command @ (Command::Status | Command::Cost)), ..) => {
                let payer = Payer::new(scope.agent, &request.requester, request.rights.owner);
                let limits = budget::limits(scope.agent, &payer);
                spending.balances = counters.balances(scope.config, &payer, &limits).await?;
                if command == Command::Cost {
                    spending.summary = summary(ledger, request).await?;
                }
            }
            (_, Some(ParsedMessage::Directives(directives)), _)
            | (.., RequestBody::Patch { directives, .. })
                if directives.iter().any(opens_menu) =>
            {
                spending.typical = ledger.typical_answers(&scope.agent.id).await?;
            }
            _ => {}
        }
        Ok(spending)
    }
}

/// Other people's spending is shown only where nobody but an owner reads it.
async fn summary(ledger: &Ledger, request: &Request) -> Result<CostSummary, StoreError> {
    let (today, person) = (today(), Some(request.requester.person.as_str()));
    let spent = |totals: Totals| Spent { tokens: totals.tokens, cost: totals.cost };
    let (mut summary, mut month) = (CostSummary::default(), Totals::default());
    for day in ledger.report(UsageGrouping::Day, today.first_of_month(), person).await? {
        month += day.totals;
        if day.key == today.to_string() {
            summary.today = spent(day.totals);
        }
    }
    summary.month = spent(month);
    if request.rights.owner && request.chat.as_ref().is_none_or(|chat| chat.is_direct()) {
        let people = ledger.report(UsageGrouping::Person, today.first_of_month(), None).await?;
        let top = people.into_iter().filter(|row| !row.key.is_empty()).take(TOP_SPENDERS);
        summary.top_spenders = top.map(|row| (row.key, row.name, spent(row.totals))).collect();
    }
    Ok(summary)
}
