//! A model-based test. Several people take random actions on two bots, while the model and the
//! platform fail and the daemon is killed. `expected` keeps what should follow from those actions.
//!
//! `THINKD_TEST_STEPS` sets the length of the run, and `THINKD_TEST_SEED` its seed.

mod actions;
mod expected;
mod ledger;

use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use self::{actions::Driver, expected::Seat};
use crate::harness::*;

const PEOPLE: [u64; 3] = [OWNER, 7, 8];
const GROUP: u64 = 100;

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn random_actions_and_failures_lose_nothing_and_leak_nothing() {
    let seed = number("THINKD_TEST_SEED", 1);
    eprintln!("seed {seed}");
    let mut random = StdRng::seed_from_u64(seed);
    let second = Telegram::new(4343);
    let account = json!({"botToken": second.token(), "apiRoot": second.url()});
    let telegram = json!({"streaming": "off", "accounts": {"second": account}});
    let (fixture, daemon) = start(json!({"channels": {"telegram": telegram}}));
    let mut driver = Driver::new(&fixture, &second, daemon);
    for _ in 0..number("THINKD_TEST_STEPS", 120) {
        let person = *PEOPLE.choose(&mut random).unwrap();
        let seat = match random.random_range(0..4) {
            0 => Seat::Direct { person, second_bot: false },
            1 => Seat::Direct { person, second_bot: true },
            _ => Seat::Group { person },
        };
        driver.act(seat, &mut random);
    }
    driver.check_chats();
    driver.check_ledger();
}
