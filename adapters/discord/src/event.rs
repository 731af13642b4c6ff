//! Turns serenity's messages and interactions into the host's events.

#[cfg(test)]
mod tests;

use serenity::model::{
    Permissions,
    application::InteractionContext,
    channel::{self, MessageType},
    id::{ApplicationId, ChannelId, GuildId, InteractionId, RoleId, UserId},
    user::User,
};
use thinkd_channel::{
    Account, Address, ChatKind, Extra, Fragment, Identity, Inbound, InboundEvent, Message,
    MessageId, Origin, Sender,
};

use crate::{
    cache::{Cache, DIRECT_PREFIX},
    content,
    invocation::{Action, Invocation},
};

/// The most characters that a person can send in one message, without and with Nitro.
const LENGTH_LIMITS: [usize; 2] = [2000, 4000];
/// How far before the limit a client may cut, so as not to split a word.
const CUT_MARGIN: usize = 100;
/// The Unix time in milliseconds from which Discord's ids count.
const DISCORD_EPOCH: u64 = 1_420_070_400_000;

/// The bot's own user and application.
#[derive(Clone, Debug)]
pub(crate) struct BotUser {
    pub(crate) id: UserId,
    pub(crate) application: ApplicationId,
    name: String,
}

impl BotUser {
    pub(crate) fn new(user: &User, application: ApplicationId) -> Self {
        Self { id: user.id, application, name: user.name.clone() }
    }

    pub(crate) fn identity(&self) -> Identity {
        let permissions = Permissions::VIEW_CHANNEL
            | Permissions::SEND_MESSAGES
            | Permissions::SEND_MESSAGES_IN_THREADS
            | Permissions::ADD_REACTIONS
            | Permissions::ATTACH_FILES
            | Permissions::READ_MESSAGE_HISTORY;
        let (application, permissions) = (self.application, permissions.bits());
        let invite = format!(
            "https://discord.com/oauth2/authorize?client_id={application}&scope=bot+applications.commands&permissions={permissions}"
        );
        Identity { name: self.name.clone(), start_link: None, invite_link: Some(invite) }
    }
}

/// Whether a person wrote `message`, not a bot, a webhook or Discord.
pub(crate) fn is_from_person(message: &channel::Message) -> bool {
    matches!(message.kind, MessageType::Regular | MessageType::InlineReply)
        && !message.author.bot
        && !message.author.system
        && message.webhook_id.is_none()
}

/// The message id of a slash command. Its reply carries it in `Outbound::answers`.
pub(crate) fn slash_id(interaction: InteractionId) -> MessageId {
    MessageId(format!("slash:{interaction}"))
}

/// The inverse of [`slash_id`].
pub(crate) fn slash_interaction(id: &MessageId) -> Option<InteractionId> {
    id.0.strip_prefix("slash:")?.parse().ok()
}

/// The last digits of a [`slash_id`], which are short enough for a nonce.
pub(crate) fn slash_nonce_prefix(id: &MessageId) -> Option<&str> {
    let digits = id.0.strip_prefix("slash:")?;
    digits.get(digits.len().saturating_sub(8)..)
}

/// Parses the events of one bot.
pub(crate) struct EventParser<'a> {
    pub(crate) account: &'a Account,
    pub(crate) me: &'a BotUser,
    pub(crate) cache: &'a Cache,
}

/// The nickname and the roles of an event's sender, if the event has them.
type Membership<'a> = Option<(Option<&'a str>, &'a [RoleId])>;

impl EventParser<'_> {
    /// Returns `None` for a message that no person wrote, or that is empty, as most are without the
    /// Message Content intent.
    pub(crate) fn message(&self, source: &channel::Message) -> Option<Inbound> {
        let event = InboundEvent::Message(self.body(source)?);
        Some(Inbound { id: source.id.to_string(), origin: self.author(source), event })
    }

    /// Also returns `None` if the author has not edited the message. Discord updates a message when
    /// it adds a link's preview, too.
    pub(crate) fn edit(&self, source: &channel::Message) -> Option<Inbound> {
        let id = format!("{} edited {}", source.id, source.edited_timestamp?);
        let event = InboundEvent::Edit(self.body(source)?);
        Some(Inbound { id, origin: self.author(source), event })
    }

    /// A slash command or a press.
    pub(crate) fn interaction(&self, invocation: &Invocation) -> Option<Inbound> {
        let event = match &invocation.action {
            Action::Press { data, message } => InboundEvent::ButtonPress {
                data: data.clone(),
                menu: Some(MessageId(message.to_string())),
            },
            Action::Command { name, value } => InboundEvent::Message(Message {
                id: Some(slash_id(invocation.id)),
                sent_at: Some(created_at(invocation.id.get())),
                text: format!("/{name} {value}").trim_end().to_owned(),
                handles: self.handles(None),
                addressed: true,
                ..Message::default()
            }),
            Action::Autocomplete { .. } => return None,
        };
        Some(Inbound { id: invocation.id.to_string(), origin: self.invoker(invocation)?, event })
    }

    /// Returns `None` for a command that was run in a private chat between other people, where the
    /// bot cannot write.
    pub(crate) fn invoker(&self, invocation: &Invocation) -> Option<Origin> {
        if invocation.context == Some(InteractionContext::PrivateChannel) {
            return None;
        }
        let Invocation { guild, channel_id, user, member, .. } = invocation;
        let membership = member.as_ref().map(|member| (member.nick.as_deref(), &member.roles[..]));
        let mut origin = self.origin(*guild, *channel_id, user, membership);
        let permissions = member.as_ref().and_then(|member| member.permissions).unwrap_or_default();
        origin.sender.known_admin = permissions.contains(Permissions::MANAGE_MESSAGES);
        origin.sender.language = Some(invocation.locale.clone()).filter(|tag| !tag.is_empty());
        Some(origin)
    }

    fn body(&self, source: &channel::Message) -> Option<Message> {
        let mut message = content::read(source);
        if !is_from_person(source) || is_empty(&message) {
            return None;
        }
        let role = source.guild_id.and_then(|guild| self.cache.bot_role(guild));
        let replied = source.referenced_message.as_deref();
        let mut addressees = source.mentions.iter().chain(replied.map(|replied| &replied.author));
        message.addressed = addressees.any(|user| user.id == self.me.id)
            || role.is_some_and(|role| source.mention_roles.contains(&role));
        message.handles = self.handles(role);
        message.sent_at = Some(created_at(source.id.get()));
        message.literal.extend(long_quote(&source.content).map(|at| at..source.content.len()));
        message.fragment = message.fragment.take().or_else(|| cut_fragment(&source.content));
        message.extras.extend(self.mentioned_names(source));
        message.quotes_person = replied.is_some_and(|replied| !replied.author.bot);
        if let Some(replied) = replied.map(content::read) {
            message.quoted =
                Some(replied.with_extras(&replied.text)).filter(|text| !text.is_empty());
            message.quoted_files = replied.attachments;
        }
        Some(message)
    }

    /// The text has `<@id>` where people see a name.
    fn mentioned_names(&self, source: &channel::Message) -> Option<Extra> {
        let others = source.mentions.iter().filter(|user| user.id != self.me.id);
        let names =
            others.filter(|user| source.content.contains(&format!("{}>", user.id))).map(|user| {
                let nick = user.member.as_ref().and_then(|member| member.nick.as_deref());
                format!("<@{}> is {}", user.id, display_name(user, nick))
            });
        let names = names.collect::<Vec<_>>().join("\n");
        (!names.is_empty()).then(|| Extra::new("Mentions", names))
    }

    fn author(&self, source: &channel::Message) -> Origin {
        let membership =
            source.member.as_ref().map(|member| (member.nick.as_deref(), &member.roles[..]));
        self.origin(source.guild_id, source.channel_id, &source.author, membership)
    }

    /// Also caches the sender's roles or direct channel.
    fn origin(
        &self,
        guild: Option<GuildId>,
        channel: ChannelId,
        user: &User,
        membership: Membership<'_>,
    ) -> Origin {
        let (nick, roles) = membership.unzip();
        let (chat, place) = if let Some(guild) = guild {
            self.cache.update_member(guild, user.id, roles);
            let channels = self.cache.parent(channel).into_iter().chain([channel]);
            let rooms = [guild.to_string()].into_iter().chain(channels.map(|id| id.to_string()));
            (channel.to_string(), ChatKind::Group { rooms: rooms.collect() })
        } else {
            self.cache.set_direct_channel(user.id, channel);
            (format!("{DIRECT_PREFIX}{}", user.id), ChatKind::Direct)
        };
        let name = display_name(user, nick.flatten()).to_owned();
        let username = Some(user.name.clone());
        Origin {
            address: Address { account: self.account.clone(), chat, topic: None },
            place,
            title: guild.and_then(|guild| self.cache.title(guild, channel)),
            sender: Sender { id: Some(user.id.to_string()), name, username, ..Sender::default() },
        }
    }

    fn handles(&self, role: Option<RoleId>) -> Vec<String> {
        let BotUser { id, name, .. } = self.me;
        let user = [format!("<@{id}>"), format!("<@!{id}>"), format!("@{name}")];
        user.into_iter().chain(role.map(|role| format!("<@&{role}>"))).collect()
    }
}

pub(crate) fn is_empty(message: &Message) -> bool {
    message.text.is_empty() && message.attachments.is_empty() && message.extras.is_empty()
}

fn display_name<'a>(user: &'a User, nick: Option<&'a str>) -> &'a str {
    nick.or(user.global_name.as_deref()).unwrap_or(&user.name)
}

fn created_at(id: u64) -> u64 {
    (id >> 22) + DISCORD_EPOCH
}

/// Whether `text` is so long that it is probably the start of a longer paste.
fn cut_fragment(text: &str) -> Option<Fragment> {
    let length = text.chars().count();
    match LENGTH_LIMITS.into_iter().find_map(|limit| limit.checked_sub(length))? {
        0 => Some(Fragment::AtLimit),
        1..=CUT_MARGIN => Some(Fragment::NearLimit),
        _ => None,
    }
}

/// Where `>>> ` begins a quotation that, unlike in other Markdown, lasts to the end of the message.
fn long_quote(text: &str) -> Option<usize> {
    let mut read = 0;
    let mut in_code = false;
    for line in text.split_inclusive('\n') {
        if !in_code && line.starts_with(">>> ") {
            return Some(read);
        }
        in_code ^= line.matches("```").count() % 2 == 1;
        read += line.len();
    }
    None
}
