//! Which limits on spending apply to a person.

use crate::{
    config::{Agent, Allowance},
    keyword::keyword_enum,
    money::{Dollars, Usd},
    session::Requester,
};

/// What each member of the public may spend in a day if no budget is configured.
const PUBLIC_EACH: Usd = Usd::whole(1);
/// The same for all of them together.
const PUBLIC_TOGETHER: Usd = Usd::whole(10);

/// Whom a model call is charged to.
#[derive(Clone, Debug)]
pub struct Payer {
    pub agent: String,
    pub person: String,
    pub owner: bool,
    /// See [`Requester::public`].
    pub public: bool,
}

impl Payer {
    pub fn new(agent: &Agent, requester: &Requester, owner: bool) -> Self {
        let (agent, person) = (agent.id.clone(), requester.person.clone());
        Self { agent, person, owner, public: requester.public && !owner }
    }
}

keyword_enum! {
    /// What a limit counts.
    pub enum Unit {
        /// Input and output tokens.
        Tokens = "tokens",
        /// The units of [`Usd`].
        Usd = "usd",
    }
}

keyword_enum! {
    /// After how long a limit resets. Periods begin at 00:00 UTC.
    pub enum Period {
        /// Every day.
        Day = "day",
        /// On the first of each month.
        Month = "month",
    }
}

keyword_enum! {
    /// Whose calls a limit counts.
    pub enum Spenders {
        /// One person's, on all agents.
        Person = "person",
        /// One person's, on one agent.
        PersonOnAgent = "person_on_agent",
        /// Everyone's, on one agent.
        Agent = "agent",
        /// The public's, on all agents.
        Public = "public",
    }
}

impl Spenders {
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Agent | Self::Public)
    }

    /// Whose calls such a limit of `payer` counts. An empty name stands for all.
    pub fn agent_and_person(self, payer: &Payer) -> (&str, &str) {
        match self {
            Self::Person => ("", &payer.person),
            Self::PersonOnAgent => (&payer.agent, &payer.person),
            Self::Agent => (&payer.agent, ""),
            Self::Public => ("", ""),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub unit: Unit,
    pub period: Period,
    pub spenders: Spenders,
    pub amount: u64,
    /// The amount without the tenth of a total that only owners may spend.
    pub usable: u64,
}

/// A limit, and how much of it is spent.
#[derive(Clone, Copy, Debug)]
pub struct Balance {
    pub limit: Limit,
    pub spent: u64,
}

/// The limits of `payer` on `agent`. Those that reset last come first.
pub fn limits(agent: &Agent, payer: &Payer) -> Vec<Limit> {
    let (own, global) = (&agent.own_budget, &agent.global_budget);
    let usd = |allowance: Allowance<Dollars>| allowance.map(|dollars| dollars.0.0);
    let mut limits = Vec::new();
    for (unit, period, own, global) in [
        (Unit::Usd, Period::Month, usd(own.monthly_usd), usd(global.monthly_usd)),
        (Unit::Usd, Period::Day, usd(own.daily_usd), usd(global.daily_usd)),
        (Unit::Tokens, Period::Day, own.daily_tokens, global.daily_tokens),
    ] {
        let personal = own.per_sender.map(|amount| (Spenders::PersonOnAgent, amount));
        let personal = personal.or(global.per_sender.map(|amount| (Spenders::Person, amount)));
        let total = own.total.or(global.total).map(|amount| (Spenders::Agent, amount));
        limits.extend(personal.into_iter().chain(total).map(|(spenders, amount)| {
            let reserve = if spenders == Spenders::Agent && !payer.owner { amount / 10 } else { 0 };
            Limit { unit, period, spenders, amount, usable: amount - reserve }
        }));
    }
    if limits.is_empty() && payer.public {
        let defaults = [(Spenders::Person, PUBLIC_EACH), (Spenders::Public, PUBLIC_TOGETHER)];
        limits.extend(defaults.map(|(spenders, Usd(amount))| Limit {
            unit: Unit::Usd,
            period: Period::Day,
            spenders,
            amount,
            usable: amount,
        }));
    }
    limits
}
