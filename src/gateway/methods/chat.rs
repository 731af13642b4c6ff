//! Sending messages, and following their runs.

use thinkd_channel::Message;

use super::{Client, fresh_id};
use crate::{
    directive::{self, MENU},
    engine::{self, Body, Happening, Outcome},
    frames::{Aborted, Code, Command, Commands, Fault, SendChat, SendStatus, Sent, Subscribe},
    gateway::relay,
    present,
    session::SessionKey,
    settings::{Directive, Setting},
};

/// The most bytes in an idempotency key.
const MAX_KEY: usize = 128;
/// How many sessions a socket may subscribe to.
const MAX_SUBSCRIBED: usize = 1000;

impl Client<'_> {
    pub(super) async fn send(&mut self, params: SendChat) -> Result<Sent, Fault> {
        let (session, sent) = self.submit_message(params).await?;
        if let Some(text) = &sent.text {
            self.after_answer.push(relay::reply_as_final(&session, &sent.run_id, text));
        }
        Ok(sent)
    }

    /// Clients of `agent` stop listening at its last answer, so that comes after the events.
    pub(super) async fn run(&mut self, id: &str, params: SendChat) -> Result<Sent, Fault> {
        let (session, sent) = self.submit_message(params).await?;
        if let Some(text) = &sent.text {
            let events = [relay::reply_as_delta, relay::reply_as_final];
            self.before_answer.extend(events.map(|event| event(&session, &sent.run_id, text)));
        } else if sent.status == SendStatus::Accepted {
            self.awaited.insert(relay::request_id(&session, &sent.run_id), id.into());
        }
        Ok(sent)
    }

    async fn submit_message(&self, params: SendChat) -> Result<(SessionKey, Sent), Fault> {
        let name = params.session_key.as_deref().unwrap_or("main").trim();
        let session = match params.agent_id.filter(|_| !name.starts_with("agent:")) {
            Some(agent) => self.key(&format!("agent:{agent}:{name}"))?,
            None => self.key(name)?,
        };
        let run_id = params.idempotency_key.unwrap_or_else(fresh_id);
        if !(1..=MAX_KEY).contains(&run_id.len()) {
            return Err(Fault::invalid(format!("an idempotencyKey has 1 to {MAX_KEY} bytes")));
        }
        let inline = [(Setting::Model, params.model), (Setting::Thinking, params.thinking)]
            .into_iter()
            .filter_map(|(setting, value)| Some(Directive::set(setting, value?)))
            .collect();
        let message = Message { text: params.message, addressed: true, ..Message::default() };
        let id = relay::request_id(&session, &run_id);
        let outcome = self.submit(id, &session, Body::Message { message, inline }).await?;
        let (status, text) = match outcome {
            Outcome::Queued => (SendStatus::Accepted, None),
            Outcome::Answered(text) => (SendStatus::Ok, Some(text)),
            Outcome::Stopping => (SendStatus::Ok, Some(present::commands::stopped(0))),
            _ => (SendStatus::Repeat, None),
        };
        let sent = Sent { run_id, session_key: session.to_string(), status, text };
        Ok((session, sent))
    }

    pub(super) async fn abort(&self, key: &str) -> Result<Aborted, Fault> {
        let outcome = self.submit(fresh_id(), &self.key(key)?, Body::Stop { draft: None }).await?;
        Ok(Aborted { ok: true, aborted: outcome == Outcome::Stopping })
    }

    pub(super) fn subscribe(&mut self, keys: &[String]) -> Result<Subscribe, Fault> {
        if keys.len() > MAX_SUBSCRIBED {
            return Err(Fault::invalid(format!("at most {MAX_SUBSCRIBED} sessions may be named")));
        }
        let keys = keys.iter().map(|key| self.key(key)).collect::<Result<Vec<_>, _>>()?;
        let session_keys = keys.iter().map(SessionKey::to_string).collect();
        self.subscribed = Some(keys.into_iter().collect());
        Ok(Subscribe { session_keys })
    }

    /// Whether the client is told of `event`.
    pub(in crate::gateway) fn follows(&self, event: &engine::Event) -> bool {
        let wanted = self.subscribed.as_ref().is_none_or(|keys| keys.contains(&event.session));
        self.scope.is_some() && (wanted || event.run.is_none())
    }

    /// The second answer to an `agent` request, after its id, if `event` ends that run.
    pub(in crate::gateway) fn ending(
        &mut self,
        event: &engine::Event,
    ) -> Option<(String, Result<Sent, Fault>)> {
        let run = event.run.as_deref().filter(|run| self.awaited.contains_key(*run))?;
        let sent = |status, text| Sent {
            run_id: relay::run_id(run).into(),
            session_key: event.session.to_string(),
            status,
            text,
        };
        let result = match &event.what {
            Happening::Answered { text, .. } => Ok(sent(SendStatus::Ok, Some(text.clone()))),
            Happening::Stopped => Ok(sent(SendStatus::Aborted, None)),
            Happening::Failed(why) => Err(Fault::new(Code::Unavailable, why)),
            _ => return None,
        };
        Some((self.awaited.remove(run)?, result))
    }
}

pub(super) fn commands() -> Commands {
    let commands = MENU.iter().map(|entry| {
        let retry = directive::Command::parse(entry.name) == Some(directive::Command::Retry);
        let setting = retry.then_some(Setting::Thinking).or(Setting::parse(entry.name));
        Command {
            name: entry.name.into(),
            description: entry.description.into(),
            value: entry.value.map(String::from),
            setting: setting.map(|setting| setting.to_string()),
        }
    });
    Commands { commands: commands.collect() }
}
