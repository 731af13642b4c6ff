//! The actions of the simulation. Each waits for its outcome, and records it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use rand::{Rng, rngs::StdRng, seq::IndexedRandom};

use super::{
    GROUP,
    expected::{Expected, Seat, check_privacy},
    ledger::ExpectedLedger,
};
use crate::harness::*;

/// A group is told of at most one failure in this time.
const NOTICE_INTERVAL: Duration = Duration::from_secs(600);

/// What goes wrong while a question is answered.
#[derive(Clone, Copy, Debug)]
enum Mishap {
    None,
    /// The model calls a tool first.
    ToolCall,
    ModelFailsOnce,
    StreamBreaksOnce,
    ModelRefuses,
    SendFailsOnce,
    PlatformRefuses,
    Stopped,
    KilledWhileThinking,
    KilledWhileSending,
}

const MISHAPS: [Mishap; 10] = [
    Mishap::None,
    Mishap::ToolCall,
    Mishap::ModelFailsOnce,
    Mishap::StreamBreaksOnce,
    Mishap::ModelRefuses,
    Mishap::SendFailsOnce,
    Mishap::PlatformRefuses,
    Mishap::Stopped,
    Mishap::KilledWhileThinking,
    Mishap::KilledWhileSending,
];

pub(super) struct Driver<'a> {
    fixture: &'a Fixture,
    second: &'a Telegram,
    daemon: Daemon,
    expected: Expected,
    ledger: ExpectedLedger,
    /// A part of each message that each chat should show, in order.
    outcomes: HashMap<Seat, Vec<String>>,
    counter: u64,
    /// When the group was last seen to be told of a failure.
    last_group_notice: Option<Instant>,
}

impl<'a> Driver<'a> {
    pub(super) fn new(fixture: &'a Fixture, second: &'a Telegram, daemon: Daemon) -> Self {
        let (expected, outcomes) = Default::default();
        Self {
            fixture,
            second,
            daemon,
            expected,
            ledger: ExpectedLedger::default(),
            outcomes,
            counter: 0,
            last_group_notice: None,
        }
    }

    fn bot(&self, seat: Seat) -> &'a Telegram {
        match seat {
            Seat::Direct { second_bot: true, .. } => self.second,
            _ => &self.fixture.telegram,
        }
    }

    fn chat(&self, seat: Seat) -> Chat<'a> {
        match seat {
            Seat::Direct { person, .. } => self.bot(seat).direct(person),
            Seat::Group { person } => self.bot(seat).group(GROUP, person),
        }
    }

    fn unique(&mut self, kind: &str, seat: Seat) -> String {
        self.counter += 1;
        format!("{kind}{}{}", self.counter, seat.mark())
    }

    #[track_caller]
    fn expect(&mut self, seat: Seat, part: &str) {
        self.chat(seat).expect(part);
        let chat = if let Seat::Group { .. } = seat { Seat::Group { person: OWNER } } else { seat };
        self.outcomes.entry(chat).or_default().push(part.into());
    }

    #[track_caller]
    fn command(&mut self, seat: Seat, text: &str, reply: &str) {
        self.chat(seat).say(text);
        self.expect(seat, reply);
    }

    pub(super) fn act(&mut self, seat: Seat, random: &mut StdRng) {
        let mut mishap =
            if random.random_bool(0.4) { Mishap::None } else { *MISHAPS.choose(random).unwrap() };
        // Near the end of the interval, a notice and a reaction would both be right.
        let is_near_end =
            |notice: Instant| notice.elapsed().abs_diff(NOTICE_INTERVAL) < WAIT_TIMEOUT;
        if matches!(mishap, Mishap::ModelRefuses) && self.last_group_notice.is_some_and(is_near_end)
        {
            mishap = Mishap::None;
        }
        let action = random.random_range(0..20);
        eprintln!("{seat:?}: action {action}, {mishap:?}");
        match action {
            0..9 => {
                let question = self.unique("question", seat);
                self.turn(
                    seat,
                    &format!("{} {question}", self.bot(seat).mention()),
                    &question,
                    None,
                    mishap,
                );
            }
            9..13 => match self.expected.session(seat).last.get(&seat.person()).cloned() {
                Some((question, answer)) => self.turn(seat, "/retry", &question, answer, mishap),
                None => self.command(seat, "/retry", "no question"),
            },
            13..16 => {
                let level = *["minimal", "low", "medium", "high"].choose(random).unwrap();
                self.command(seat, &format!("/t {level}"), &format!("set to {level}"));
                self.expected.session(seat).set_level(seat, level);
            }
            16 | 17 if seat.is_member() => self.command(seat, "/new", "not allowed"),
            16 => self.clear(seat),
            17 => self.compact(seat),
            18 => self.command(seat, "/stop", "no reply to stop"),
            _ => self.job(seat),
        }
    }

    /// Sends `text`, which asks `question`. A new answer replaces `old_answer`.
    fn turn(
        &mut self,
        seat: Seat,
        text: &str,
        question: &str,
        old_answer: Option<String>,
        mishap: Mishap,
    ) {
        let level = self.expected.session(seat).level(seat);
        self.command(seat, "/status", &format!("reasoning_effort={level}"));
        let (model, answer, gate) = (&self.fixture.model, self.unique("answer", seat), Gate::new());
        let first_request = model.count();
        self.prepare(seat, mishap, &answer, &gate);
        let message = self.chat(seat).say(text);
        let is_answered = self.await_outcome(seat, mishap, &answer, &gate, message);
        let requests = &model.requests()[first_request..];
        assert_has(requests[0].question(), question);
        for request in requests {
            self.expected.check(seat, request, old_answer.as_deref());
        }
        let session = self.expected.session(seat);
        if is_answered {
            old_answer.iter().for_each(|old| session.remove(old));
            session.kept.push(answer.clone());
        }
        let in_history = if is_answered { Some(answer) } else { old_answer };
        session.last.insert(seat.person(), (question.into(), in_history));
    }

    fn prepare(&mut self, seat: Seat, mishap: Mishap, answer: &str, gate: &Gate) {
        let (model, bot, note) = (&self.fixture.model, self.bot(seat), self.unique("note", seat));
        let fail_send = |failure| bot.fail_next(CallKind::Send, failure);
        match mishap {
            Mishap::None => {}
            // A group has no notes.
            Mishap::ToolCall if matches!(seat, Seat::Group { .. }) => {}
            Mishap::ToolCall => {
                let call = tool("memory", json!({"action": "save", "text": note}));
                model.next(self.ledger.completed(seat, "answer", call));
            }
            Mishap::ModelFailsOnce => _ = model.next(refuse(503, json!({}))),
            Mishap::StreamBreaksOnce => _ = model.next(say("Half a").cut()),
            Mishap::ModelRefuses => {
                _ = model.next(refuse(404, json!({"error": {"message": "no can do"}})))
            }
            Mishap::Stopped | Mishap::KilledWhileThinking => {
                _ = model.next(think("Hm.").hold(gate))
            }
            Mishap::SendFailsOnce => fail_send(Failure::Refuse(502, "Bad Gateway".into())),
            Mishap::PlatformRefuses => {
                fail_send(telegram::refusal(400, "Bad Request: MESSAGE_BLOCKED"))
            }
            Mishap::KilledWhileSending => fail_send(Failure::Hang),
        }
        if !matches!(mishap, Mishap::ModelRefuses | Mishap::Stopped) {
            model.next(self.ledger.completed(seat, "answer", say(answer)));
        }
        match mishap {
            Mishap::ModelFailsOnce | Mishap::ModelRefuses => self.ledger.refused += 1,
            Mishap::StreamBreaksOnce | Mishap::Stopped | Mishap::KilledWhileThinking => {
                self.ledger.estimated += 1
            }
            _ => {}
        }
    }

    /// Returns whether the answer is now in the history.
    fn await_outcome(
        &mut self,
        seat: Seat,
        mishap: Mishap,
        answer: &str,
        gate: &Gate,
        message: u64,
    ) -> bool {
        match mishap {
            Mishap::ModelRefuses => {
                let is_group = matches!(seat, Seat::Group { .. });
                let is_recent = |notice: Instant| notice.elapsed() < NOTICE_INTERVAL;
                if is_group && self.last_group_notice.is_some_and(is_recent) {
                    self.bot(seat).reaction(message);
                    return false;
                }
                self.expect(seat, "no can do");
                if is_group {
                    self.last_group_notice = Some(Instant::now());
                }
                return false;
            }
            Mishap::Stopped => {
                gate.reached();
                self.command(seat, "/stop", "Stopped.");
                return false;
            }
            Mishap::PlatformRefuses => {
                self.expect(seat, "MESSAGE_BLOCKED");
                return true;
            }
            Mishap::KilledWhileThinking => {
                gate.reached();
                self.daemon.restart();
            }
            Mishap::KilledWhileSending => {
                self.chat(seat).saw(CallKind::Send, answer);
                self.daemon.restart();
            }
            _ => {}
        }
        self.expect(seat, answer);
        true
    }

    fn clear(&mut self, seat: Seat) {
        self.command(seat, "/new", "History cleared");
        let session = self.expected.session(seat);
        session.removed.append(&mut session.kept);
        session.last.clear();
    }

    fn compact(&mut self, seat: Seat) {
        if self.expected.session(seat).kept.is_empty() {
            return;
        }
        self.fixture.model.next(self.ledger.completed(seat, "summary", say("They talked.")));
        self.command(seat, "/compact", "summar");
        let (request, session) = (self.fixture.model.last(), self.expected.session(seat));
        check_privacy(seat, &request);
        session.kept.iter().for_each(|answer| assert_has(request.text(), answer));
        session.removed.append(&mut session.kept);
    }

    /// Runs an admin's job whose answer goes to a person's direct chat with the first bot.
    fn job(&mut self, seat: Seat) {
        let seat = Seat::Direct { person: seat.person(), second_bot: false };
        let (answer, mut admin) = (self.unique("answer", seat), self.daemon.socket());
        let (to, message) = (seat.person().to_string(), "Say something");
        let job = json!({"at": "1h", "message": message, "target": "telegram", "accountId": "default", "to": to});
        let id = json!({"id": admin.call("cron.add", job)["id"]});
        self.fixture.model.next(self.ledger.completed(seat, "job", say(&answer)));
        assert_eq!(admin.call("cron.run", id.clone())["status"], "sent");
        admin.call("cron.remove", id);
        self.expect(seat, &answer);
        check_privacy(seat, &self.fixture.model.last());
        self.expected.session(seat).kept.push(answer);
    }

    pub(super) fn check_ledger(&self) {
        self.ledger.check(&self.daemon, self.fixture.model.count());
    }

    /// Checks that each message got one outcome and no more. A kill may repeat the last message.
    pub(super) fn check_chats(&self) {
        for (seat, outcomes) in &self.outcomes {
            let mut shown = self.chat(*seat).texts().into_iter().peekable();
            for (index, outcome) in outcomes.iter().enumerate() {
                let text = shown.next().unwrap_or_default();
                assert_has(&text, outcome);
                if !outcomes.get(index + 1).is_some_and(|next| text.contains(next)) {
                    shown.next_if_eq(&text);
                }
            }
            assert_eq!(shown.next(), None, "an extra message for {seat:?}");
        }
    }
}
