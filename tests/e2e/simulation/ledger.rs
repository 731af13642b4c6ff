//! What the fake provider has reported, and the check of the ledger against that.

use std::collections::BTreeMap;

use super::expected::Seat;
use crate::harness::*;

#[derive(Default)]
pub(super) struct ExpectedLedger {
    /// The person, purpose, input, thinking and answer tokens of each call that is to complete.
    completed: Vec<(String, &'static str, [u64; 3])>,
    /// How many calls the provider refused.
    pub(super) refused: u64,
    /// How many calls broke off, were stopped or were cut off by a kill.
    pub(super) estimated: u64,
}

impl ExpectedLedger {
    /// Gives `script` a usage that no other call has, and expects that in the ledger.
    pub(super) fn completed(
        &mut self,
        seat: Seat,
        purpose: &'static str,
        script: Script,
    ) -> Script {
        let serial = self.completed.len() as u64;
        let tokens = [100 + serial, serial % 7, 1 + serial % 11];
        self.completed.push((format!("telegram:{}", seat.person()), purpose, tokens));
        script.usage(tokens[0], tokens[1], tokens[2])
    }

    /// `requests` is how many calls the provider has received.
    pub(super) fn check(&self, daemon: &Daemon, requests: usize) {
        let mut admin = daemon.socket();
        let mut report = |by| admin.call("usage.report", json!({"by": by}));
        let (people, purposes) = (report("person"), report("purpose"));
        assert_eq!(people["total"]["calls"], requests);
        assert_eq!(requests as u64, self.completed.len() as u64 + self.refused + self.estimated);
        assert_eq!(people["total"]["estimatedTokens"] != 0, self.estimated > 0);

        let mut expected = BTreeMap::<&str, u64>::new();
        for (person, purpose, tokens) in &self.completed {
            for key in [person.as_str(), purpose] {
                *expected.entry(key).or_default() += tokens.iter().sum::<u64>();
            }
        }
        let rows = items(&people["rows"]).iter().chain(items(&purposes["rows"]));
        let reported = rows.map(|row| {
            let count = |key: &str| row["used"][key].as_u64().unwrap();
            (row["key"].as_str().unwrap(), count("tokens") - count("estimatedTokens"))
        });
        assert_eq!(
            reported.filter(|(_, tokens)| *tokens > 0).collect::<BTreeMap<_, _>>(),
            expected
        );

        // A long run has rolled up its oldest calls.
        let listed = admin.call("usage.calls", json!({}));
        let completed = items(&listed["calls"]).iter().filter(|call| call["status"] == "completed");
        for (call, (person, purpose, tokens)) in completed.rev().zip(self.completed.iter().rev()) {
            let used = ["input", "thinking", "answer"].map(|key| &call["used"][key]);
            assert_eq!(
                json!([call["person"], call["purpose"], used]),
                json!([person, purpose, tokens])
            );
        }
    }
}
