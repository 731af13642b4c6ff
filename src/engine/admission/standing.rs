//! `/approvals`, with which an owner lists and revokes what is always allowed.

use super::{pending::PendingRequest, personal};
use crate::{
    approvals::StandingApproval,
    engine::RequestOutcome,
    present::{self, standing::ListedApproval},
    text,
};

/// Lists `approvals` or, with the argument `revoke ID`, removes one. A command can hold a secret, so
/// nothing is shown where others read along.
pub(super) fn run(
    pending: &mut PendingRequest<'_>,
    argument: &str,
    approvals: &[StandingApproval],
) -> RequestOutcome {
    if !pending.request.rights.owner {
        return pending.forbid(text::owners_only());
    }
    if !personal::is_private(pending.request) {
        return pending.refuse(text::approvals_are_private());
    }
    if argument.is_empty() || argument.eq_ignore_ascii_case("list") {
        let listed = approvals
            .iter()
            .map(|StandingApproval { id, tool, subject, .. }| ListedApproval { id, tool, subject });
        return RequestOutcome::Answered(pending.reply(present::standing::list(listed), None));
    }
    let is_removal =
        |verb: &str| ["revoke", "remove"].iter().any(|it| it.eq_ignore_ascii_case(verb));
    let id = argument.split_once(' ').filter(|(verb, _)| is_removal(verb));
    let id = id.map(|(_, id)| id.trim_matches(['[', ']']));
    match id.and_then(|id| approvals.iter().find(|it| it.id.eq_ignore_ascii_case(id))) {
        Some(approval) => {
            pending.update.values.push(pending.services.approvals.revocation(&approval.id));
            pending.answer(present::standing::revoked(&approval.subject))
        }
        None => pending.refuse(text::which_approval()),
    }
}
