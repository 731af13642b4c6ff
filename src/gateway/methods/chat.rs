//! Sending messages, stopping replies and subscribing to sessions.

use thinkd_channel::Message;

use super::{ClientState, files, random_id};
use crate::{
    directive::{self, MENU},
    engine::{self, RequestBody, RequestOutcome},
    gateway::events,
    protocol::{
        AbortChat, AbortResult, CommandList, GatewayError, MAX_PAYLOAD, SendChat, SendResult,
        SendStatus, SlashCommand, Subscribe,
    },
    session::SessionKey,
    settings::{Directive, Setting},
    text::{self, Language},
};

/// The size limit for an idempotency key.
const MAX_KEY: usize = 128;
/// How many sessions a socket may subscribe to.
const MAX_SUBSCRIBED: usize = 1000;

impl ClientState<'_> {
    pub(super) async fn send(&mut self, params: SendChat) -> Result<SendResult, GatewayError> {
        let (session, sent) = self.submit_message(params).await?;
        if let Some(text) = &sent.text {
            self.after_response.push(events::reply_as_final(&session, &sent.run_id, text));
        }
        Ok(sent)
    }

    /// Clients of `agent` stop listening at its final response, so the events must come first.
    pub(super) async fn run(
        &mut self,
        id: &str,
        params: SendChat,
    ) -> Result<SendResult, GatewayError> {
        let (session, sent) = self.submit_message(params).await?;
        if let Some(text) = &sent.text {
            let events = [events::reply_as_delta, events::reply_as_final];
            self.before_response.extend(events.map(|event| event(&session, &sent.run_id, text)));
        } else if sent.status == SendStatus::Accepted {
            self.runs.await_end(events::request_id(&session, &sent.run_id), id);
        }
        Ok(sent)
    }

    async fn submit_message(
        &mut self,
        params: SendChat,
    ) -> Result<(SessionKey, SendResult), GatewayError> {
        let name = params.session_key.as_deref().unwrap_or("main").trim();
        let session = match params.agent_id.filter(|_| !name.starts_with("agent:")) {
            Some(agent) => self.key(&format!("agent:{agent}:{name}"))?,
            None => self.key(name)?,
        };
        let run_id = params.idempotency_key.unwrap_or_else(random_id);
        if !(1..=MAX_KEY).contains(&run_id.len()) {
            return Err(GatewayError::invalid(format!(
                "an idempotencyKey has 1 to {MAX_KEY} bytes"
            )));
        }
        if params.message.len() > MAX_PAYLOAD {
            let limit = MAX_PAYLOAD >> 20;
            return Err(GatewayError::invalid(format!("the message is larger than {limit} MiB")));
        }
        let (attachments, uploads) = files::decode(params.attachments.unwrap_or_default())?;
        let model = params.model.map(|model| match params.provider {
            Some(provider) => format!("{provider}/{model}"),
            None => model,
        });
        let inline = [(Setting::Model, model), (Setting::Thinking, params.thinking)]
            .into_iter()
            .filter_map(|(setting, value)| Some(Directive::set(setting, value?)))
            .collect();
        let message =
            Message { text: params.message, addressed: true, attachments, ..Message::default() };
        let id = events::request_id(&session, &run_id);
        let body = RequestBody::Message { message, inline, steer: params.steer };
        let outcome = self.submit_with_uploads(id.clone(), &session, body, uploads).await?;
        let (status, text) = match outcome {
            RequestOutcome::Queued => {
                self.runs.track_if_remote(&self.gateway.engine, &session, &id).await;
                (SendStatus::Accepted, None)
            }
            RequestOutcome::Answered(text) => (SendStatus::Ok, Some(text.render(self.language))),
            RequestOutcome::Stopping => {
                (SendStatus::Ok, Some(text::stopped(0).render(self.language)))
            }
            RequestOutcome::Ignored => {
                return Err(GatewayError::invalid("that is for another bot"));
            }
            _ => (SendStatus::Repeat, None),
        };
        let sent = SendResult { run_id, session_key: session.to_string(), status, text };
        Ok((session, sent))
    }

    pub(super) async fn abort(&mut self, params: AbortChat) -> Result<AbortResult, GatewayError> {
        let (session, mut draft) = (self.key(&params.session_key)?, None);
        if let Some(run) = params.run_id {
            let now = self.gateway.engine.sessions.transcript(&session, None, 0).await?;
            if now.queue.first().is_none_or(|running| events::run_id(&running.run) != run) {
                return Ok(AbortResult { ok: true, aborted: false });
            }
            // The run may end before the stop is stored. Naming it keeps the next run from being
            // stopped.
            draft = Some(engine::draft_id(now.view.session.queue.start));
        }
        let outcome = self.submit(random_id(), &session, RequestBody::Stop { draft }).await?;
        Ok(AbortResult { ok: true, aborted: outcome == RequestOutcome::Stopping })
    }

    pub(super) fn subscribe(&mut self, keys: &[String]) -> Result<Subscribe, GatewayError> {
        if keys.len() > MAX_SUBSCRIBED {
            return Err(GatewayError::invalid(format!(
                "at most {MAX_SUBSCRIBED} sessions may be named"
            )));
        }
        let keys = keys.iter().map(|key| self.key(key)).collect::<Result<Vec<_>, _>>()?;
        let session_keys = keys.iter().map(SessionKey::to_string).collect();
        self.subscribed = Some(keys.into_iter().collect());
        Ok(Subscribe { session_keys })
    }

    /// Whether `event` should be sent to this client.
    pub(in crate::gateway) fn follows(&self, event: &engine::SessionEvent) -> bool {
        let wanted = self.subscribed.as_ref().is_none_or(|keys| keys.contains(&event.session));
        self.scope.is_some() && (wanted || event.run.is_none())
    }
}

pub(super) fn commands(language: Language) -> CommandList {
    let commands = MENU.iter().map(|entry| {
        let retry = directive::Command::parse(entry.name) == Some(directive::Command::Retry);
        let setting = retry.then_some(Setting::Thinking).or(Setting::parse(entry.name));
        SlashCommand {
            name: entry.name.into(),
            description: text::command_description(entry.name).render(language),
            value: entry.value.map(String::from),
            setting: setting.map(|setting| setting.to_string()),
        }
    });
    CommandList { commands: commands.collect() }
}
