//! The events that ask an owner for a decision, or carry one.

use thinkd_channel::{MessageId, Receipt};

use super::sender::ResolvedSender;
use crate::{
    access::{self, AccessDecision, SenderStatus},
    config::Config,
    engine::Engine,
    people::GroupAccess,
    present::{self, ButtonAction},
    protocol::GroupState,
    store::StoreError,
    text,
};

/// Asks the owners to allow the group that the bot was added to, if that would change anything for
/// its members.
pub(super) async fn ask_about_group(
    engine: &Engine,
    config: &Config,
    sender: &ResolvedSender,
) -> Result<Receipt, StoreError> {
    let (origin, account) = (&sender.origin, &sender.origin.address.account);
    let (Some(bot), Some(id)) = (config.bot(account), sender.chat.rooms.first()) else {
        return Ok(Receipt::Ignored);
    };
    let mut member = origin.clone();
    member.sender.id = None;
    let is_shut_out = |in_allowed_group| {
        let status = SenderStatus { in_allowed_group, ..SenderStatus::default() };
        access::admit(bot, &member, status) == AccessDecision::Denied("groupPolicy")
    };
    if !is_shut_out(false) || is_shut_out(true) {
        return Ok(Receipt::Ignored);
    }
    let title = origin.title.as_deref().unwrap_or_default();
    let Some(group) = engine.people.groups.request(account, id, title).await? else {
        return Ok(Receipt::Ignored);
    };
    tracing::info!(group = group.key(), "the bot was added to a group; see `thinkd groups`");
    let added_by =
        origin.sender.id.as_ref().map(|_| sender.name().with_id(&sender.person().to_string()));
    let notice = present::access::group_request(&group.label(), added_by, &group.code);
    engine.group_notices.send(account, notice).await?;
    Ok(Receipt::Accepted)
}

/// Handles a button that decides on a pairing, a group or a command. The result replaces `menu`.
pub(super) async fn press_button(
    engine: &Engine,
    sender: &ResolvedSender,
    action: Option<ButtonAction>,
    menu: Option<MessageId>,
) -> Result<Receipt, StoreError> {
    let result = match action {
        Some(_) if !sender.status.owner => return Ok(sender.refuse(&text::owners_only())),
        Some(ButtonAction::Pair(code)) => {
            let request = engine.pairing.approve(&code).await?;
            request.map(|request| text::approved(request.label()))
        }
        Some(ButtonAction::DenyPairing(code)) => {
            engine.pairing.deny(&code).await?.map(|request| text::pairing_denied(request.label()))
        }
        Some(ButtonAction::GroupDecision(code, allow)) => {
            let is_asked =
                |group: &GroupAccess| group.code == code && group.state == GroupState::Waiting;
            let group = engine.people.groups.decide(is_asked, allow).await?;
            group.map(|group| match allow {
                true => text::group_allowed(group.label()),
                false => text::group_denied(group.label()),
            })
        }
        Some(ButtonAction::AllowAlways(id)) => {
            let approval = engine.approvals.allow_always(&id).await?;
            approval.map(|approval| {
                present::access::always_allowed(&approval.command, approval.host.as_deref())
            })
        }
        Some(ButtonAction::ApprovalDecision(id, allowed)) => {
            let approval = engine.approvals.decide(&id, allowed).await?;
            approval.map(|approval| present::access::decision(&approval.command, allowed))
        }
        Some(
            ButtonAction::Set(..)
            | ButtonAction::RemoveJob(_)
            | ButtonAction::Language(_)
            | ButtonAction::RevokeApproval(_)
            | ButtonAction::Stop(_)
            | ButtonAction::Steer(..),
        )
        | None => None,
    };
    let Some(result) = result else { return Ok(sender.refuse(&text::button_expired())) };
    engine.outbox.notify(&sender.chat, sender.language, result, menu, Vec::new()).await?;
    Ok(Receipt::Accepted)
}
