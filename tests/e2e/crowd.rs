//! A seeded load of directives and questions, and the check that each got its right reply.

use std::{collections::HashSet, time::Instant};

use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::harness::*;

const LEVELS: [&str; 4] = ["minimal", "low", "medium", "high"];
/// How many replies a person waits for at most before they write more.
const MAX_OPEN: usize = 4;

/// People who each write in a direct chat of their own.
pub(crate) struct Crowd<'a> {
    fixture: &'a Fixture,
    people: Vec<Person<'a>>,
    pub(crate) random: StdRng,
    pub(crate) written: usize,
}

struct Person<'a> {
    chat: Chat<'a>,
    level: &'static str,
    /// The confirmations that they must get, and the answers, each in order.
    due: [Vec<String>; 2],
}

/// How a chat compares with what is due.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) missing: usize,
    /// When each message was sent that came again straight after itself.
    pub(crate) repeats: Vec<Instant>,
    /// Messages that came again after others.
    pub(crate) late_repeats: usize,
}

impl<'a> Crowd<'a> {
    /// Makes the model name each question and its level, cut some streams, and Telegram answer some
    /// calls with a 429. Each chat gets one reply first, so that the bot knows it.
    pub(crate) fn gather(fixture: &'a Fixture, chats: impl IntoIterator<Item = Chat<'a>>) -> Self {
        let seed = std::env::var("THINKD_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
        let (mut random, mut cut) = (StdRng::seed_from_u64(seed), HashSet::new());
        let (mut for_model, mut for_telegram) =
            (StdRng::from_rng(&mut random), StdRng::from_rng(&mut random));
        fixture.model.always(move |request| {
            let question = request.last_line();
            let begun = think("Hm.").pause(for_model.random_range(0..40)).say(&question);
            match for_model.random_bool(0.1) && cut.insert(question) {
                true => begun.say(" never").cut(),
                false => begun
                    .pause(for_model.random_range(0..40))
                    .say(&format!(" {}", request.effort())),
            }
        });
        fixture.telegram.inject(Box::new(move |call| {
            (matches!(call.kind, CallKind::Send | CallKind::Draft)
                && for_telegram.random_bool(0.02))
            .then_some(Failure::RateLimit(1))
        }));
        let people = chats.into_iter().map(|chat| {
            chat.say("/t medium");
            Person { chat, level: "medium", due: [vec![confirmation("medium")], Vec::new()] }
        });
        let crowd = Self { fixture, people: people.collect(), random, written: 0 };
        crowd.served();
        crowd
    }

    /// Somebody writes, if they are not waiting for too much. Now and then it arrives twice.
    pub(crate) fn write(&mut self) {
        let index = self.random.random_range(0..self.people.len());
        let person = &mut self.people[index];
        if person.tally().missing >= MAX_OPEN {
            return;
        }
        self.written += 1;
        self.fixture.model.forget();
        let others: Vec<_> = LEVELS.into_iter().filter(|level| *level != person.level).collect();
        let (other, question) =
            (*others.choose(&mut self.random).unwrap(), format!("q{}", self.written));
        let (text, kind, reply) = match self.random.random_range(0..10) {
            0..3 => {
                person.level = other;
                (format!("/t {other}"), 0, confirmation(other))
            }
            3 => (format!("/t {other} {question}"), 1, format!("{question} {other}")),
            _ => (question.clone(), 1, format!("{question} {}", person.level)),
        };
        person.due[kind].push(reply);
        if person.chat.platform.name() == "discord" {
            self.fixture.discord.say_at_once(&person.chat, &text);
        } else {
            person.chat.say(&text);
            if self.random.random_bool(0.1) {
                self.fixture.telegram.redeliver();
            }
        }
    }

    /// How many messages stand in all chats.
    pub(crate) fn sends(&self) -> usize {
        let screens = [self.fixture.telegram.state(), self.fixture.discord.state()];
        screens.iter().map(|it| it.read(|it| it.chats.values().map(Vec::len).sum::<usize>())).sum()
    }

    /// Waits until nothing is missing, and returns each chat's tally.
    #[track_caller]
    pub(crate) fn served(&self) -> Vec<Tally> {
        let served = |person: &Person<'_>| {
            let what = format!("the replies in chat {}", person.chat.id());
            eventually(&what, || Some(person.tally()).filter(|tally| tally.missing == 0))
        };
        self.people.iter().map(served).collect()
    }
}

impl Person<'_> {
    /// Fails at a message that is neither due next nor a repeat.
    fn tally(&self) -> Tally {
        let compare =
            |shown: Option<&Vec<BotMessage>>| self.compare(shown.map_or(&[], Vec::as_slice));
        self.chat.platform.state().read(|state| compare(state.chats.get(&self.chat.id())))
    }

    fn compare(&self, shown: &[BotMessage]) -> Tally {
        let mut tally = Tally::default();
        let mut due = self.due.each_ref().map(|replies| replies.iter().peekable());
        for (index, BotMessage { text, .. }) in shown.iter().enumerate() {
            if due.iter_mut().any(|replies| replies.next_if_eq(&text).is_some()) {
                continue;
            }
            match shown[..index].iter().rposition(|earlier| earlier.text == *text) {
                Some(earlier) if earlier + 1 == index => tally.repeats.push(shown[earlier].at),
                Some(_) => tally.late_repeats += 1,
                None => panic!(
                    "chat {} got {text:?} for {:?}",
                    self.chat.id(),
                    due.map(|mut it| it.next())
                ),
            }
        }
        Tally { missing: due.into_iter().flatten().count(), ..tally }
    }
}

fn confirmation(level: &str) -> String {
    format!("Thinking level set to {level}.")
}
