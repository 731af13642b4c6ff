//! Request bodies. Each that holds text forbids every ping, since Discord's default allows them.

use serenity::{
    builder::{
        AutocompleteChoice, CreateActionRow, CreateAllowedMentions, CreateAutocompleteResponse,
        CreateButton, CreateInteractionResponse, CreateInteractionResponseFollowup,
        CreateInteractionResponseMessage, CreateMessage, CreateSelectMenu, CreateSelectMenuKind,
        CreateSelectMenuOption, EditMessage,
    },
    model::{
        application::ButtonStyle,
        channel::{MessageFlags, MessageReference, MessageReferenceKind, Nonce},
        id::{ChannelId, MessageId},
    },
};
use thinkd_channel::{Button, ButtonKind, Choice, Outbound};

use crate::event;

const BUTTONS_PER_ROW: usize = 5;
const MAX_LABEL: usize = 80;
const MAX_CHOICES: usize = 25;
const MAX_CHOICE: usize = 100;
const MAX_NOTICE: usize = 1000;

/// Embeds are off, because Discord would fetch any URL that a model writes. The nonce has at most
/// 25 characters. In a reply to a slash command, it starts with the end of that command's id.
pub(crate) fn create(
    message: &Outbound,
    channel: ChannelId,
    reply_to: Option<MessageId>,
) -> CreateMessage {
    let mut flags = MessageFlags::SUPPRESS_EMBEDS;
    flags.set(MessageFlags::SUPPRESS_NOTIFICATIONS, message.silent);
    let mut create = CreateMessage::new()
        .content(&message.part.text)
        .allowed_mentions(CreateAllowedMentions::new())
        .flags(flags)
        .components(rows(&message.buttons));
    let mark = message.answers.as_ref().and_then(event::slash_nonce_prefix);
    if message.nonce != 0 || mark.is_some() {
        let nonce = format!("{}-{:x}", mark.unwrap_or_default(), message.nonce);
        create = create.nonce(Nonce::String(nonce)).enforce_nonce(message.nonce != 0);
    }
    if let Some(id) = reply_to {
        let reference = MessageReference::new(MessageReferenceKind::Default, channel);
        create = create.reference_message(reference.message_id(id).fail_if_not_exists(false));
    }
    create
}

pub(crate) fn edit(message: &Outbound) -> EditMessage {
    EditMessage::new()
        .content(&message.part.text)
        .allowed_mentions(CreateAllowedMentions::new())
        .suppress_embeds(true)
        .components(rows(&message.buttons))
}

pub(crate) fn follow_up(message: &Outbound, is_private: bool) -> CreateInteractionResponseFollowup {
    CreateInteractionResponseFollowup::new()
        .content(&message.part.text)
        .allowed_mentions(CreateAllowedMentions::new())
        .flags(MessageFlags::SUPPRESS_EMBEDS)
        .ephemeral(is_private)
        .components(rows(&message.buttons))
}

/// A sentence that only the person who acted sees.
pub(crate) fn notice(text: &str) -> CreateInteractionResponseMessage {
    CreateInteractionResponseMessage::new()
        .content(truncate(text, MAX_NOTICE))
        .allowed_mentions(CreateAllowedMentions::new())
        .ephemeral(true)
}

/// The choices that contain the `typed` text.
pub(crate) fn autocomplete(choices: &[Choice], typed: &str) -> CreateInteractionResponse {
    let typed = typed.trim().to_lowercase();
    let fitting = choices
        .iter()
        .filter(|choice| choice.value.chars().count() <= MAX_CHOICE)
        .filter(|choice| {
            [&choice.value, &choice.label].iter().any(|text| text.to_lowercase().contains(&typed))
        })
        .map(|choice| {
            AutocompleteChoice::new(truncate(&choice.label, MAX_CHOICE), choice.value.as_str())
        });
    let response =
        CreateAutocompleteResponse::new().set_choices(fitting.take(MAX_CHOICES).collect());
    CreateInteractionResponse::Autocomplete(response)
}

fn rows(buttons: &[Button]) -> Vec<CreateActionRow> {
    if buttons.iter().any(|button| button.kind == ButtonKind::ListItem) {
        let option = |item: &Button| {
            CreateSelectMenuOption::new(truncate(&item.label, MAX_CHOICE), &item.data)
        };
        let options = buttons.iter().map(option).collect();
        let menu = CreateSelectMenu::new("list", CreateSelectMenuKind::String { options });
        return vec![CreateActionRow::SelectMenu(menu)];
    }
    let button = |button: &Button| {
        let is_stop = button.kind == ButtonKind::Stop;
        CreateButton::new(&button.data)
            .label(truncate(&button.label, MAX_LABEL))
            .style(if is_stop { ButtonStyle::Danger } else { ButtonStyle::Secondary })
    };
    buttons
        .chunks(BUTTONS_PER_ROW)
        .map(|row| CreateActionRow::Buttons(row.iter().map(button).collect()))
        .collect()
}

fn truncate(text: &str, max_length: usize) -> String {
    text.chars().take(max_length).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use thinkd_channel::MessagePart;

    use super::*;

    #[test]
    fn neither_a_message_nor_an_edit_pings() {
        let message = Outbound {
            part: MessagePart::plain("@everyone"),
            nonce: u64::MAX,
            silent: false,
            ..Outbound::default()
        };
        let (create, edit) = (
            json!(create(&message, ChannelId::new(1), Some(MessageId::new(9)))),
            json!(edit(&message)),
        );
        for body in
            [&create, &edit, &json!(follow_up(&message, false)), &json!(notice("@everyone"))]
        {
            assert_eq!(body["allowed_mentions"], json!({"parse": [], "users": [], "roles": []}));
        }
        assert_eq!(
            json!([create["nonce"], create["enforce_nonce"]]),
            json!(["-ffffffffffffffff", true])
        );
        assert_eq!(create["message_reference"]["fail_if_not_exists"], false);
        assert_eq!(edit["components"], json!([]));
    }

    #[test]
    fn autocomplete_narrows_to_what_was_typed() {
        let choices: Vec<_> = (0..40)
            .map(|n| Choice { label: format!("Model {n}"), value: format!("m{n}") })
            .collect();
        let count = |typed| {
            json!(autocomplete(&choices, typed))["data"]["choices"].as_array().unwrap().len()
        };
        assert_eq!([count(""), count("M3"), count("x")], [25, 11, 0]);
    }
}
