//! A request while it is applied to its session, with the steps that all kinds of request share.

use thinkd_channel::{MessageId, Reaction};

use super::{AdmissionServices, DroppedTurns, names, question::apply_inline};
use crate::{
    clock::now_ms,
    engine::{Request, RequestBody, RequestOutcome, outbox::ReplyTarget, session::SessionUpdate},
    present::Notice,
    session::{
        Chat, MAX_WAITING, MAX_WAITING_PER_PERSON, PreparedMessage, QueuedTurn, Recipient, Task,
    },
    settings::{Directive, Setting, SettingsScope},
    text::{self, Text},
};

pub(super) struct PendingRequest<'a> {
    pub(super) services: &'a AdmissionServices,
    pub(super) request: &'a Request,
    pub(super) scope: SettingsScope<'a>,
    pub(super) target: Option<ReplyTarget<'a>>,
    pub(super) update: &'a mut SessionUpdate,
    /// When the request came.
    pub(super) now: u64,
    /// See [`Admitted`](super::Admitted).
    pub(super) added_to_outbox: Option<PreparedMessage>,
    pub(super) dropped: DroppedTurns,
    pub(super) stores_name: bool,
}

impl<'a> PendingRequest<'a> {
    pub(super) fn new(
        services: &'a AdmissionServices,
        request: &'a Request,
        scope: SettingsScope<'a>,
        target: Option<ReplyTarget<'a>>,
        update: &'a mut SessionUpdate,
        now: u64,
    ) -> Self {
        Self {
            services,
            request,
            scope,
            target,
            update,
            now,
            added_to_outbox: None,
            dropped: DroppedTurns::None,
            stores_name: false,
        }
    }

    /// Queues a turn that a person asked for, if its `inline` directives are valid and there is room.
    pub(super) fn queue_question(&mut self, task: Task, inline: &[Directive]) -> RequestOutcome {
        let mut turn = self.new_turn(task);
        match apply_inline(self, &mut turn, inline) {
            Ok(()) => self.queue_if_room(turn),
            Err(reason) => self.refuse(reason),
        }
    }

    pub(super) fn queue_if_room(&mut self, mut turn: QueuedTurn) -> RequestOutcome {
        if let Some(reason) = self.why_queue_is_full() {
            if let Some(target) = self.target {
                let (notice, recent) =
                    (reason.clone().into(), &mut self.update.session.recent_notices);
                let entries = target.render_throttled(notice, Reaction::Busy, recent, None);
                self.update.push_outbox(entries);
            }
            return RequestOutcome::Refused(reason);
        }
        self.record_activity();
        names::offer_title(self, &turn.task);
        // A message keeps a temporary level as its own, since that may expire before a later one joins.
        if matches!(turn.task, Task::Ask { .. } | Task::Retry)
            && !turn.inline.contains(&Setting::Thinking)
            && self.update.session.use_temporary_level(&self.request.requester.person)
        {
            turn.inline.push(Setting::Thinking);
            self.update.session.expire_levels(self.now);
        }
        self.queue(&turn)
    }

    fn why_queue_is_full(&self) -> Option<Text> {
        let session = &self.update.session;
        let Some(person) = self.request.author() else {
            let authors = session.queue_authors.iter();
            let of_members = authors.filter(|author| author.index != session.queue.start).count();
            let is_full = session.waiting() - of_members as u64 >= MAX_WAITING_PER_PERSON;
            return is_full.then(|| text::queue_full(MAX_WAITING_PER_PERSON));
        };
        if session.waiting() >= MAX_WAITING {
            return Some(text::shared_queue_full(MAX_WAITING));
        }
        let is_full = session.waiting_of(person).count() as u64 >= MAX_WAITING_PER_PERSON;
        is_full.then(|| text::own_queue_full(MAX_WAITING_PER_PERSON))
    }

    /// One notice covers every request that is refused until that notice has been sent.
    pub(super) fn refuse_for_full_outbox(&mut self) -> RequestOutcome {
        let outbox = &mut self.update.session.outbox;
        if outbox.full_notice.is_none() {
            outbox.full_notice = Some(outbox.total_added());
            self.reply(text::outbox_full(), None);
        }
        RequestOutcome::Refused(text::outbox_full())
    }

    /// Remembers whether the request's message was refused, for an edit that corrects it.
    pub(super) fn note_refusal(&mut self, outcome: &RequestOutcome) {
        if let (RequestBody::Message { message, .. }, Some(chat)) =
            (&self.request.body, &self.request.chat)
        {
            let is_refused = matches!(outcome, RequestOutcome::Refused(_));
            self.update.session.refused.record(chat, &message.text, is_refused);
        }
    }

    /// A turn with the requester's stored settings.
    pub(super) fn new_turn(&self, task: Task) -> QueuedTurn {
        let Request { id, requester, rights, chat, .. } = self.request;
        let steerable = matches!(self.request.body, RequestBody::Message { steer: true, .. })
            && self.scope.config.messages.joins_messages();
        QueuedTurn {
            run: id.clone(),
            received_at: self.now,
            requester: requester.clone(),
            owner: rights.owner,
            all_tools: rights.all_tools,
            chat: chat.clone(),
            language: self.request.language,
            overrides: self.update.session.overrides_for(&requester.person),
            inline: Vec::new(),
            inline_values: None,
            task,
            not_before: None,
            steerable,
            joins: steerable,
            joined: Vec::new(),
            earlier_reasoning: String::new(),
        }
    }

    pub(super) fn queue(&mut self, turn: &QueuedTurn) -> RequestOutcome {
        // Turns from chats are spread over the replicas. A client's turn stays on this replica, since
        // that is where the client gets its events.
        if turn.chat.is_some() {
            let store = self.services.sessions.store();
            self.update.session.holder.get_or_insert_with(|| store.next_holder());
        }
        self.update.enqueue(turn);
        RequestOutcome::Queued
    }

    /// Marks the session as used just now, from the request's chat. A client's patch is no use of
    /// it, and neither is anything else that a client does in the session of a platform's chat.
    pub(super) fn record_activity(&mut self) {
        let Request { session: key, requester, rights, chat, body, .. } = self.request;
        let session = &mut self.update.session;
        if chat.is_none() && (session.chat.is_some() || matches!(body, RequestBody::Patch { .. })) {
            return session.ensure_listed(self.now);
        }
        session.deleted = false;
        // The time always changes, so that clients see the change. It follows a clock that was set back.
        let now = now_ms();
        let is_recent = (now..now + 1000).contains(&session.updated_at);
        session.updated_at = if is_recent { session.updated_at + 1 } else { now };
        let Some(chat) = chat.as_ref().map(Chat::without_message) else { return };
        if rights.owner && chat.is_direct() {
            let (session, requester) = (key.clone(), requester.clone());
            let owner = Recipient { session, chat: Some(chat.clone()), requester };
            self.update.values.push(self.services.owners.set_last_chat(&owner));
        }
        self.update.session.chat = Some(chat);
        self.update.session.language = self.request.language;
        names::record(self);
    }

    /// Sends `notice` to the request's chat, if it has one, and returns its text.
    pub(super) fn reply(&mut self, notice: impl Into<Notice>, replaces: Option<MessageId>) -> Text {
        let notice = notice.into();
        if let Some(target) = self.target {
            self.record_activity();
            self.update.push_outbox(target.render_notice(notice.clone(), replaces));
        }
        notice.text
    }

    pub(super) fn answer(&mut self, text: Text) -> RequestOutcome {
        RequestOutcome::Answered(self.reply(text, None))
    }

    pub(super) fn refuse(&mut self, reason: Text) -> RequestOutcome {
        RequestOutcome::Refused(self.reply(reason, None))
    }

    /// A forbidden button press gets no message. The adapter shows the reason to that person alone.
    pub(super) fn forbid(&mut self, reason: Text) -> RequestOutcome {
        match self.request.body {
            RequestBody::Patch { .. } | RequestBody::Stop { .. } | RequestBody::Steer { .. } => {
                RequestOutcome::Forbidden(reason)
            }
            _ => RequestOutcome::Forbidden(self.reply(reason, None)),
        }
    }
}
