//! Asks the owners to allow a command, a fetch or a change to an instruction file, and waits for their decision.

use std::time::Duration;

use super::{TurnServices, context::TurnContext, runner::Interruption};
use crate::{
    agent::{Abandoned, ApprovalDecision, ApprovalRequest},
    present,
    session::{Chat, Name},
};

/// If the store fails, the request counts as expired.
pub(super) async fn request(
    turn: &TurnContext<'_>,
    request: ApprovalRequest<'_>,
) -> Result<ApprovalDecision, Abandoned> {
    match ask_and_wait(turn, request).await {
        Ok(decision) => Ok(decision),
        Err(Interruption::Abandoned | Interruption::Restart(_)) => Err(Abandoned),
        Err(Interruption::Store(error)) => {
            tracing::error!("no owner could be asked for an approval: {error}");
            Ok(ApprovalDecision::Expired)
        }
    }
}

/// The buttons go to the turn's chat if an owner can be there, and otherwise to the owners' own
/// chats. Admin clients see every approval in any case. A change to instructions quotes the file,
/// so only owners see it.
async fn ask_and_wait(
    turn: &TurnContext<'_>,
    request: ApprovalRequest<'_>,
) -> Result<ApprovalDecision, Interruption> {
    let (services, person) = (turn.services, &turn.queued.requester.person);
    let timeout = Duration::from_secs(turn.snapshot.config.tools.exec.ask_timeout_sec.get().into());
    let offers_always = !request.asks_each_time;
    if offers_always && services.approvals.is_always_allowed(request.text, request.host).await? {
        return Ok(ApprovalDecision::Allowed);
    }
    let approval =
        services.approvals.open(&turn.session.key, person, request, offers_always, timeout).await?;
    let _close_on_drop = CloseOnDrop { services, id: &approval.id };
    let notice = present::access::approval_request(
        &approval.id,
        &Name::new(&turn.queued.requester.name, None).with_id(person),
        request.text,
        request.file,
        request.host,
        offers_always,
        timeout,
    );
    let target = turn.output.target;
    let asks_here =
        |chat: &Chat| if chat.is_direct() { turn.queued.owner } else { request.file.is_none() };
    match target.filter(|target| asks_here(target.chat)) {
        Some(_) if turn.queued.owner => turn.output.send_notice(notice).await?,
        Some(group) => {
            let language = services.owner_notices.language_in_group(&group.bot.account).await?;
            turn.output.send_notice(notice.fixed_in(language)).await?;
        }
        None => {
            let preferred = target.map(|target| &target.bot.account);
            services.owner_notices.send_through(preferred, notice).await?;
        }
    }
    Ok(services.approvals.wait_for_decision(&approval, timeout).await)
}

/// Closes an approval however the wait for it ends, which includes a stop of the turn.
struct CloseOnDrop<'a> {
    services: &'a TurnServices,
    id: &'a str,
}

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        let (approvals, id) = (self.services.approvals.clone(), self.id.to_owned());
        self.services.shutdown.tasks.spawn(async move { approvals.close(&id).await });
    }
}
