//! Who administers a channel, and what its moderation refuses.

use super::start;
use crate::harness::{
    discord::{ADMINISTRATOR, GUILD, MANAGE_MESSAGES, MODERATORS, SERVER_OWNER, refusal},
    *,
};

fn is_admin(chat: Chat<'_>) -> bool {
    !chat.ask("/t low").contains("applies only to")
}

#[test]
fn manage_messages_follows_roles_overwrites_and_their_changes() {
    let (fixture, _daemon) = start();
    let discord = &fixture.discord;
    let (here, elsewhere) = (discord.group(100, 7), discord.group(101, 7));
    assert!(!is_admin(here) && is_admin(discord.group(100, SERVER_OWNER)));
    discord.make_admin(7);
    assert!(is_admin(here));
    assert_eq!(discord.calls("GET guilds").len(), 0);

    discord.overwrite(100, GUILD, 0, MANAGE_MESSAGES);
    assert_eq!([here, here.topic(200), elsewhere].map(is_admin), [false, false, true]);
    discord.set_permissions(MODERATORS, ADMINISTRATOR);
    assert!(is_admin(here));
    discord.set_roles(7, &[]);
    assert!(!is_admin(elsewhere));
    discord.overwrite(101, 7, MANAGE_MESSAGES, 0);
    assert!(is_admin(elsewhere));
}

#[test]
fn an_answer_that_automod_blocks_is_replaced_by_the_cause() {
    let (fixture, _daemon) = start();
    fixture.discord.fail_next(CallKind::Send, refusal(400, 200_000, "Message was blocked"));
    assert_has(
        fixture.discord.group(100, 7).ask_bot("hi"),
        "the server's AutoMod rules blocked it",
    );
}
