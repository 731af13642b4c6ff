//! The parts that serenity's command and component interactions have in common.

use serde_json::Value;
use serenity::model::{
    application::{
        CommandInteraction, ComponentInteraction, ComponentInteractionDataKind, InteractionContext,
        InteractionType,
    },
    channel::PartialChannel,
    guild::Member,
    id::{ApplicationId, ChannelId, GuildId, InteractionId, MessageId},
    user::User,
};

use crate::decode::decode;

/// A slash command, a press of a button or a menu item, or an autocomplete request.
pub(crate) struct Invocation {
    pub(crate) id: InteractionId,
    pub(crate) application: ApplicationId,
    pub(crate) token: String,
    pub(crate) guild: Option<GuildId>,
    pub(crate) channel_id: ChannelId,
    pub(crate) channel: Option<PartialChannel>,
    pub(crate) context: Option<InteractionContext>,
    pub(crate) user: User,
    pub(crate) member: Option<Member>,
    /// The language of the person's client.
    pub(crate) locale: String,
    pub(crate) action: Action,
}

pub(crate) enum Action {
    /// `value` is that of the command's one option, and may be empty.
    Command {
        name: String,
        value: String,
    },
    Autocomplete {
        name: String,
        typed: String,
    },
    Press {
        data: String,
        message: MessageId,
    },
}

impl Invocation {
    /// Decodes the concrete type rather than `Interaction`, whose errors do not name the field.
    pub(crate) fn decode(json: Value) -> Option<Self> {
        let invocation = match decode(json["type"].clone())? {
            InteractionType::Command => Self::command(decode(json)?, false),
            InteractionType::Autocomplete => Self::command(decode(json)?, true),
            InteractionType::Component => Self::press(decode(json)?)?,
            _ => return None,
        };
        // serenity puts a nameless user in place of a missing one. The token becomes part of paths.
        let is_valid =
            !invocation.user.name.is_empty() && !invocation.token.contains(['/', '\\', '?', '#']);
        is_valid.then_some(invocation)
    }

    fn command(command: CommandInteraction, is_autocomplete: bool) -> Self {
        let value = command.data.options.first().and_then(|option| option.value.as_str());
        let (name, value) = (command.data.name.clone(), value.unwrap_or_default().to_owned());
        Self {
            id: command.id,
            application: command.application_id,
            token: command.token,
            guild: command.guild_id,
            channel_id: command.channel_id,
            channel: command.channel,
            context: command.context,
            user: command.user,
            locale: command.locale,
            member: command.member.map(|member| *member),
            action: match is_autocomplete {
                true => Action::Autocomplete { name, typed: value },
                false => Action::Command { name, value },
            },
        }
    }

    fn press(press: ComponentInteraction) -> Option<Self> {
        let data = match press.data.kind {
            ComponentInteractionDataKind::StringSelect { values } => values.into_iter().next()?,
            _ => press.data.custom_id,
        };
        Some(Self {
            id: press.id,
            application: press.application_id,
            token: press.token,
            guild: press.guild_id,
            channel_id: press.channel_id,
            channel: press.channel,
            context: press.context,
            user: press.user,
            locale: press.locale,
            member: press.member,
            action: Action::Press { data, message: press.message.id },
        })
    }
}
