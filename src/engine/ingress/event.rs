//! Handles one event from a platform.

use std::time::Duration;

use thinkd_channel::{ChatKind, Inbound, InboundEvent, Message, Origin, Receipt};

use super::{owners, sender::ResolvedSender};
use crate::{
    access::AccessDecision,
    clock::now_ms,
    directive::ParsedMessage,
    engine::{
        BotHandle, ConfigSnapshot, Engine, Request, RequestBody, RequestOutcome,
        background::{BackgroundBatch, BackgroundOrigin},
        parse_message,
    },
    people::Grant,
    present::ButtonAction,
    session::IncomingPart,
    settings::{Directive, WritePermission},
    store::StoreError,
    text,
};

const ADMIN_CHECK_TIMEOUT: Duration = Duration::from_secs(2);

/// What the events of one chat share within a batch.
#[derive(Default)]
pub(super) struct ChatBatch {
    pub(super) background: BackgroundBatch,
    /// The platform is not asked again after that, since the next poll waits for the whole batch.
    admin_check_timed_out: bool,
}

pub(super) async fn handle(
    engine: &Engine,
    bot: &BotHandle,
    inbound: Inbound,
    ChatBatch { background, admin_check_timed_out }: &mut ChatBatch,
) -> Result<Receipt, StoreError> {
    let snapshot = engine.config.snapshot();
    let Some(mut sender) =
        ResolvedSender::resolve(engine, &snapshot.config, inbound.origin).await?
    else {
        return Ok(Receipt::Ignored);
    };
    let has_access = matches!(sender.access, AccessDecision::Admitted { .. });
    let body = match inbound.event {
        InboundEvent::Message(message) => {
            sender.chat.message = message.id.clone();
            if claim_ownership(engine, &snapshot, bot, &sender, &message.text).await? {
                return Ok(Receipt::Accepted);
            }
            if let Some(receipt) = check_access(engine, &snapshot, &sender, &message).await? {
                if has_access {
                    background.add(&background_origin(&snapshot, &sender), &message, false);
                }
                return Ok(receipt);
            }
            RequestBody::Message { message, inline: Vec::new(), steer: true }
        }
        InboundEvent::Edit(message) => {
            let AccessDecision::Admitted { needs_mention } = sender.access else {
                return Ok(Receipt::Ignored);
            };
            if needs_mention && !is_for_the_bot(&snapshot, &sender, &message) {
                background.add(&background_origin(&snapshot, &sender), &message, true);
                return Ok(Receipt::Ignored);
            }
            sender.chat.message = message.id.clone();
            edit_request(engine, &sender, message).await?
        }
        InboundEvent::BotAdded => {
            return owners::ask_about_group(engine, &snapshot.config, &sender).await;
        }
        _ if !has_access => return Ok(sender.refuse(&text::no_access())),
        InboundEvent::ButtonPress { data, menu } => match ButtonAction::parse(&data) {
            Some(ButtonAction::Set(setting, value)) => {
                RequestBody::Patch { directives: vec![Directive::set(setting, value)], menu }
            }
            Some(ButtonAction::Language(choice)) => RequestBody::Language { choice, menu },
            Some(ButtonAction::RemoveJob(id)) => as_typed(format!("/cron remove {id}")),
            Some(ButtonAction::RevokeApproval(id)) => as_typed(format!("/approvals revoke {id}")),
            Some(ButtonAction::Stop(draft)) => RequestBody::Stop { draft: Some(draft) },
            Some(ButtonAction::Steer(command, reply)) => {
                RequestBody::Steer { command, reply, message: menu }
            }
            action => return owners::press_button(engine, &sender, action, menu).await,
        },
        InboundEvent::StopDraft(draft) => RequestBody::Stop { draft: Some(draft) },
        InboundEvent::Moved { .. } => return Ok(Receipt::Ignored),
    };
    // A question takes the messages before it from the store, and `/new` removes them there.
    engine.background.store(background).await;
    let is_press = !matches!(body, RequestBody::Message { .. });
    sender.remember_language(engine, &snapshot.config).await?;
    let (origin, language) = (sender.origin.clone(), sender.language);
    let mut request = sender.into_request(&snapshot.config, &inbound.id, body);
    if request.is_from_member()
        && depends_on_rights(&snapshot, &request)
        && is_admin(bot, &origin, admin_check_timed_out).await
    {
        request.rights.write_permission = WritePermission::Everything;
    }
    Ok(match engine.admission.submit_in_this_task(request).await? {
        RequestOutcome::Repeat | RequestOutcome::Ignored => Receipt::Ignored,
        RequestOutcome::Forbidden(reason) if is_press => Receipt::Refused(reason.render(language)),
        _ => Receipt::Accepted,
    })
}

fn background_origin<'a>(
    snapshot: &ConfigSnapshot,
    sender: &'a ResolvedSender,
) -> BackgroundOrigin<'a> {
    BackgroundOrigin {
        session: &sender.route.session,
        limit: snapshot.rooms(&sender.chat).map_or(0, |rooms| rooms.history_limit()),
        person: &sender.route.person,
        name: &sender.origin.sender.name,
    }
}

/// The correction of a message that was refused counts as a new message.
async fn edit_request(
    engine: &Engine,
    sender: &ResolvedSender,
    message: Message,
) -> Result<RequestBody, StoreError> {
    let session = engine.sessions.view(&sender.route.session).await?.session;
    Ok(match session.refused.is_corrected(&sender.chat, &message.text) {
        true => RequestBody::Message { message, inline: Vec::new(), steer: true },
        false => RequestBody::Edit(message),
    })
}

/// The request of a button that stands for a command.
fn as_typed(text: String) -> RequestBody {
    let message = Message { text, ..Message::default() };
    RequestBody::Message { message, inline: Vec::new(), steer: false }
}

/// Whether a chat's administrator could do more with `request` than a member.
fn depends_on_rights(snapshot: &ConfigSnapshot, request: &Request) -> bool {
    let RequestBody::Message { message, .. } = &request.body else {
        return !matches!(request.body, RequestBody::Edit(_));
    };
    let scope = snapshot.scope(&request.session, request.chat.as_ref(), false);
    !matches!(parse_message(scope, message), ParsedMessage::Text { .. } | ParsedMessage::Foreign)
}

/// If the platform does not say in time, the sender counts as a member. The reply then says so.
async fn is_admin(bot: &BotHandle, origin: &Origin, timed_out: &mut bool) -> bool {
    if origin.place == ChatKind::Direct || *timed_out {
        return false;
    }
    let answer = tokio::time::timeout(ADMIN_CHECK_TIMEOUT, bot.channel.is_admin(origin)).await;
    *timed_out = answer.is_err();
    answer == Ok(Ok(true))
}

/// Makes the sender the first owner, if they sent the owner code in a direct chat.
async fn claim_ownership(
    engine: &Engine,
    snapshot: &ConfigSnapshot,
    bot: &BotHandle,
    sender: &ResolvedSender,
    text: &str,
) -> Result<bool, StoreError> {
    let grant = || Grant {
        person: sender.person(),
        name: sender.origin.sender.name.clone(),
        account: bot.account.clone(),
        owner: true,
    };
    let claimed = sender.chat.is_direct()
        && sender.origin.sender.id.is_some()
        && engine.people.owners.claim(&snapshot.config, text, grant).await?;
    if claimed {
        tracing::info!(person = %sender.person(), "is now the owner");
        sender.remember_language(engine, &snapshot.config).await?;
        engine
            .outbox
            .notify(&sender.chat, sender.language, text::now_owner(), None, Vec::new())
            .await?;
    }
    Ok(claimed)
}

/// Returns `None` if `message` may become a request, and otherwise its receipt.
async fn check_access(
    engine: &Engine,
    snapshot: &ConfigSnapshot,
    sender: &ResolvedSender,
    message: &Message,
) -> Result<Option<Receipt>, StoreError> {
    let chat = &sender.chat;
    Ok(match sender.access {
        AccessDecision::Admitted { needs_mention } => {
            let is_taken = !needs_mention
                || is_for_the_bot(snapshot, sender, message)
                || continues_question(engine, sender, message).await?;
            (!is_taken).then_some(Receipt::Ignored)
        }
        AccessDecision::Unpaired => {
            let got_code = engine
                .pairing
                .request(sender.person(), sender.name(), chat, sender.language)
                .await?;
            if !got_code {
                return Ok(Some(sender.refuse(&text::no_access())));
            }
            sender.remember_language(engine, &snapshot.config).await?;
            Some(Receipt::Accepted)
        }
        AccessDecision::Denied(key) if is_for_the_bot(snapshot, sender, message) => {
            let (bot, rooms) = (&chat.address.account, chat.rooms.join(" > "));
            tracing::info!(%bot, person = %sender.person(), rooms, "a message was turned away by {key}");
            Some(sender.refuse(&text::no_access()))
        }
        AccessDecision::Denied(_) => Some(Receipt::Ignored),
    })
}

fn is_for_the_bot(snapshot: &ConfigSnapshot, sender: &ResolvedSender, message: &Message) -> bool {
    let scope = snapshot.scope(&sender.route.session, Some(&sender.chat), sender.status.owner);
    sender.chat.is_direct() || message.addressed || parse_message(scope, message).addresses_bot()
}

/// Only the first part of a question needs to mention the bot.
async fn continues_question(
    engine: &Engine,
    sender: &ResolvedSender,
    message: &Message,
) -> Result<bool, StoreError> {
    let session = engine.sessions.view(&sender.route.session).await?.session;
    let (address, sender) = (&sender.chat.address, &sender.person().to_string());
    let part = IncomingPart { sender, address, message, received_at: now_ms() };
    Ok(session.latest_parts.continued_by(part).is_some())
}
