//! Amounts of money.

use std::{fmt, ops::AddAssign};

use serde::{Deserialize, Serialize};

const NANOS_PER_DOLLAR: u64 = 1_000_000_000;

/// US dollars, as a whole number of billionths, so that sums are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Usd(pub u64);

impl Usd {
    pub const fn whole(dollars: u64) -> Self {
        Self(dollars * NANOS_PER_DOLLAR)
    }

    /// Returns `None` if `dollars` is negative or not a finite number.
    pub fn from_dollars(dollars: f64) -> Option<Self> {
        let is_valid = dollars.is_finite() && dollars >= 0.0;
        is_valid.then(|| Self((dollars * NANOS_PER_DOLLAR as f64).round() as u64))
    }

    pub fn dollars(self) -> f64 {
        self.0 as f64 / NANOS_PER_DOLLAR as f64
    }
}

/// Writes cents or, for less than ten cents, two significant digits: `$1.50`, `$0.014`, `$0.02`.
impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = 10_usize.saturating_sub(self.0.max(1).ilog10() as usize).max(2);
        let number = format!("{:.decimals$}", self.dollars());
        let (cents, rest) = number.split_at(number.len() - (decimals - 2));
        write!(f, "${cents}{}", rest.trim_end_matches('0'))
    }
}

/// An amount in the config, which is written in dollars.
#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(with = "f64", inline)]
pub struct Dollars(pub Usd);

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        Usd::from_dollars(dollars).map(Self).ok_or("must be an amount of dollars, 0 or more")
    }
}

/// What some calls cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// The sum for the calls whose price is known.
    pub known: Usd,
    /// The tokens of the other calls.
    pub unpriced_tokens: u64,
}

impl Cost {
    /// The cost of `tokens` tokens, which is `usd` if their price is known.
    pub fn new(usd: Option<Usd>, tokens: u64) -> Self {
        Self { known: usd.unwrap_or_default(), unpriced_tokens: usd.map_or(tokens, |_| 0) }
    }

    /// The known sum, or `None` if that would show an unknown cost as zero.
    pub fn amount(self) -> Option<Usd> {
        (self.known.0 > 0 || self.unpriced_tokens == 0).then_some(self.known)
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, more: Self) {
        self.known.0 = self.known.0.saturating_add(more.known.0);
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(more.unpriced_tokens);
    }
}

#[cfg(test)]
mod tests {
    use super::Usd;

    #[test]
    fn a_small_amount_is_never_rounded_to_zero() {
        let cases = [
            (0.0, "$0.00"),
            (0.000_004_2, "$0.0000042"),
            (0.0144, "$0.014"),
            (0.02, "$0.02"),
            (0.0999, "$0.10"),
            (0.126, "$0.13"),
            (1200.0, "$1200.00"),
        ];
        for (dollars, expected) in cases {
            assert_eq!(Usd::from_dollars(dollars).unwrap().to_string(), expected);
        }
    }
}
