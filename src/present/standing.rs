//! The reply to `/approvals`.

use super::{ButtonAction, Notice};
use crate::text::{self, Text, single_line};

/// A message on Discord has room for 25 buttons.
const MAX_LISTED: usize = 20;

pub struct ListedApproval<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    /// The command or the host.
    pub subject: &'a str,
}

/// A numbered line for each standing approval, with a button that revokes it.
pub fn list<'a>(approvals: impl ExactSizeIterator<Item = ListedApproval<'a>>) -> Notice {
    let (count, mut lines, mut buttons) = (approvals.len(), Vec::new(), Vec::new());
    for (number, ListedApproval { id, tool, subject }) in (1..).zip(approvals.take(MAX_LISTED)) {
        lines.push(Text::verbatim(format!(
            "{number}. {tool}: {} [{id}]",
            single_line(subject, 200)
        )));
        buttons.extend(ButtonAction::RevokeApproval(id.into()).button(text::button_revoke(number)));
    }
    lines.push(text::approvals_listed(count as u64));
    lines.extend((count > MAX_LISTED).then(|| text::approvals_cut(MAX_LISTED as u64)));
    Notice { text: Text::lines(lines), buttons }
}

pub fn revoked(subject: &str) -> Text {
    text::approval_revoked(single_line(subject, 200))
}
