//! What a member of a group can do to the other members: nothing.

use super::*;

on_each_platform! {
    a_members_directive_holds_for_their_own_messages,
    an_administrator_sets_the_groups_value_and_may_clear_the_history,
    a_member_stops_only_their_own_questions,
    a_member_retries_their_own_question,
    a_group_is_told_of_a_failure_once_and_each_member_can_retry,
    a_hundred_questions_wait_and_one_notice_covers_the_rest,
}

impl Bot {
    fn make_admin(&self, chat: &Chat<'_>) {
        match self.on {
            On::Telegram => self.fixture.telegram.make_admin(chat),
            On::Discord => self.fixture.discord.make_admin(chat.participant.user),
        }
    }

    #[track_caller]
    fn await_reaction(&self, message: u64) {
        match self.on {
            On::Telegram => drop(self.fixture.telegram.reaction(message)),
            On::Discord => {
                drop(eventually("a reaction", || self.fixture.discord.reactions(message).pop()))
            }
        }
    }

    fn ask_in(&self, chat: &Chat<'_>, text: &str) -> u64 {
        chat.say(&format!("{} {text}", self.mention()))
    }
}

fn a_members_directive_holds_for_their_own_messages(on: On) {
    let mut bot = on.start();
    let confirmation =
        "Thinking level set to high.\nThis applies only to your own messages in this chat.";
    assert_eq!(bot.group(100, 7).ask("/t high"), confirmation);
    assert_has(bot.group(100, OWNER).ask("/t low"), "applies to everyone");
    bot.restart();
    let (member, other) = (bot.group(100, 7), bot.group(100, 8));
    assert_has(member.ask("/status"), "high (your own setting in this chat)");
    assert_has(other.ask("/status"), "low (set for this session)");
    member.ask_bot("hi");
    other.ask_bot("hi");
    bot.direct(7).ask("hi");
    assert_has(member.ask("/t default"), "cleared; now low");
    member.ask_bot("hi");
    assert_eq!(bot.model().efforts(), ["high", "low", "medium", "low"]);
}

fn an_administrator_sets_the_groups_value_and_may_clear_the_history(on: On) {
    let bot = on.start();
    let (admin, member) = (bot.group(100, 50), bot.group(100, 7));
    bot.make_admin(&admin);
    member.ask_bot("my word is maple");
    for command in ["/new", "/compact"] {
        assert_has(member.ask(command), "not allowed");
    }
    assert_has(admin.ask("/t low"), "applies to everyone");
    member.ask_bot("hi");
    assert_has(bot.model().last().text(), "maple");
    assert_has(admin.ask("/new"), "History cleared");
    member.ask_bot("hi");
    assert_lacks(bot.model().last().text(), "maple");
    assert_eq!(bot.model().efforts(), ["medium", "low", "low"]);
}

fn a_member_stops_only_their_own_questions(on: On) {
    let (bot, gate) = (on.start(), Gate::new());
    let [first, second, third] = [7, 8, 9].map(|user| bot.group(100, user));
    bot.model().next(think("Hm.").hold(&gate)).next(say("For the third."));
    bot.ask_in(&first, "take your time");
    gate.reached();
    assert_has(second.ask("/stop"), "somebody else's");
    assert_has(second.ask("/stop all"), "not allowed");
    bot.ask_in(&second, "never mind");
    bot.ask_in(&third, "and me?");
    assert_eq!(second.ask("/stop"), "Your waiting question will not be answered.");
    assert_eq!(first.ask("/stop"), "Stopped.");
    assert_eq!(third.next().text, "For the third.");
    assert_lacks(bot.model().last().text(), "never mind");
}

fn a_member_retries_their_own_question(on: On) {
    let bot = on.start();
    let [first, second, third] = [7, 8, 9].map(|user| bot.group(100, user));
    bot.model().next(say("Lyon.")).next(say("The Tiber.")).next(say("Paris."));
    first.ask_bot("The capital?");
    second.ask_bot("Rome's river?");
    assert_has(third.ask("/retry"), "no question");
    assert_eq!(first.ask("/retry"), "Paris.");
    assert_has(bot.model().last().last_line(), "The capital?");
    third.ask_bot("go on");
    let text = bot.model().last().text();
    let counts =
        ["The capital?", "Lyon.", "The Tiber.", "Paris."].map(|part| text.matches(part).count());
    assert_eq!(counts, [1, 0, 1, 1]);
}

fn a_group_is_told_of_a_failure_once_and_each_member_can_retry(on: On) {
    let bot = on.start();
    let (first, second) = (bot.group(100, 7), bot.group(100, 8));
    let broken = || refuse(404, json!({"error": {"message": "no such model"}}));
    bot.model().next(broken()).next(broken());
    assert_has(first.ask_bot("The capital?"), "no such model");
    bot.await_reaction(bot.ask_in(&second, "Rome's river?"));
    for (member, question) in [(first, "The capital?"), (second, "Rome's river?")] {
        assert_eq!(member.ask("/retry"), "ok");
        assert_has(bot.model().last().last_line(), question);
    }
    assert_eq!(first.texts().len(), 3);
}

fn a_hundred_questions_wait_and_one_notice_covers_the_rest(on: On) {
    let (bot, gate) = (on.start(), Gate::new());
    let chat = |user| bot.group(100, user);
    bot.model().next(think("Hm.").hold(&gate));
    bot.ask_in(&chat(6), "take your time");
    gate.reached();
    (0..20).for_each(|_| _ = bot.ask_in(&chat(7), "a question"));
    assert_has(chat(7).ask_bot("one too many"), "20 of your questions");
    (0..80).for_each(|user| _ = bot.ask_in(&chat(1000 + user), "a question"));
    bot.await_reaction(bot.ask_in(&chat(8), "one too many"));
    assert_has(chat(OWNER).ask("/status"), "100 waiting");
    assert_eq!(chat(7).texts().len(), 2);
}
