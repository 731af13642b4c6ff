//! `/language`, and its buttons.

use thinkd_channel::MessageId;

use super::pending::PendingRequest;
use crate::{
    engine::RequestOutcome,
    people::LanguagePreference,
    present::language as present,
    settings::clears,
    text::{self, Language},
};

/// Shows the menu if `choice` is empty, and otherwise sets or clears the requester's language. The
/// confirmation is in the new language. It replaces `menu`, unless others may want that too.
pub(super) fn choose(
    pending: &mut PendingRequest<'_>,
    choice: &str,
    menu: Option<MessageId>,
    stored: LanguagePreference,
) -> RequestOutcome {
    let request = pending.request;
    let word = text::in_english(choice);
    let chosen = match Language::named(choice) {
        _ if choice.is_empty() => {
            return RequestOutcome::Answered(pending.reply(present::menu(stored.chosen), None));
        }
        _ if word.eq_ignore_ascii_case(present::AUTO) || clears(word) => None,
        None => return pending.refuse(present::unknown(choice)),
        found => found,
    };
    let preference = LanguagePreference { chosen, ..stored };
    let change = pending.services.languages.set(&request.requester.person, preference);
    pending.update.values.push(change);
    if let Some(target) = &mut pending.target {
        target.language = preference.resolve(pending.scope.config);
    }
    let menu = menu.filter(|_| request.chat.as_ref().is_some_and(|chat| chat.is_direct()));
    RequestOutcome::Answered(pending.reply(present::current(chosen), menu))
}
