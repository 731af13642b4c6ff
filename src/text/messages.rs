//! Declares every message with its arguments. The wording is in `locales/`.

use super::{Argument, Node, Text};

/// Makes a function for each message. An argument is anything that converts to [`Text`], or a
/// `u64` if it is marked as a `number`.
macro_rules! messages {
    (@type) => { impl Into<Text> };
    (@type number) => { u64 };
    (@value $name:ident) => { Argument::Text($name.into()) };
    (@value $name:ident number) => { Argument::Number($name) };
    ($($id:ident($($name:ident $(: $kind:ident)?),*);)*) => {
        $(pub fn $id($($name: messages!(@type $($kind)?)),*) -> Text {
            let arguments = vec![$((stringify!($name), messages!(@value $name $($kind)?))),*];
            Text(Node::Message { id: stringify!($id), arguments })
        })*

        #[cfg(test)]
        pub(super) const DECLARED: &[(&str, &[&str])] =
            &[$((stringify!($id), &[$(stringify!($name)),*])),*];
    };
}

messages! {
    // Numbers
    digit_groups(high, low);
    decimal(whole, fraction);
    minutes(count: number);
    seconds(count: number);

    // Access, pairing and approvals
    no_access();
    owners_only();
    paired();
    now_owner();
    pairing_code(person, code);
    pairing_request(person, name, code);
    approved(person);
    approval_request(person, time, command);
    command_allowed(command);
    command_denied(command);
    button_approve();
    button_allow();
    button_deny();
    button_default();
    button_expired();

    // Commands
    command_description(command);
    help_entry(command, description);
    help(entries);
    greeting();
    history_cleared();
    history_cleared_soon();
    compacted(count);
    stopped(waiting: number);
    nothing_to_stop();
    nothing_to_retry();
    nothing_to_compact();
    whoami(id);
    whoami_owner(id);
    whoami_linked(person);
    whoami_chat(chat);

    // Refused messages
    empty_message();
    outbox_full();
    queue_full(waiting: number);
    takes_no_text(command);
    change_not_allowed();
    needs_admin(title);
    own_budget_used(limit, hours: number, minutes: number);
    total_budget_used(limit, hours: number, minutes: number);

    // Settings
    setting_title(setting);
    setting_confirmed(setting, title, value, label);
    setting_cleared(title, value, source);
    setting_line(title, value, source);
    setting_sentence(line);
    source_session();
    source_chat();
    source_agent();
    source_model();
    source_global();
    source_built_in();
    model_none();
    applies_to_everyone();
    previews_off();
    still_reasons(model);
    level_not_sent(model);
    no_fast_tier(model);
    level_lowered_to_cap(cap, used, asked);
    level_replaced(model, asked, used);
    level_capped(cap);
    no_options();
    options(options);
    options_and_more(options, more: number);
    unknown_model(value);
    unknown_value(value, setting);
    ambiguous_model(value);
    model_lacks_level(model, level);
    level_needs_model(level);
    nothing_changed(reason);
    message_not_run(reason);

    // /status
    status_agent(agent);
    status_session(session);
    status_speed(mode, source);
    status_request_fields(fields);
    status_context(used, window, percent: number);
    status_own_budget(spent, limit);
    status_total_budget(spent, limit);
    status_replying(waiting: number);
    status_fallback(model, level);
    status_latest_pick(level);
    status_no_pick(level);

    // Around an answer
    reasoning_title();
    reply_cut();
    reply_interrupted();
    no_model();
    fallback_used(cause, model, level);
    footer(model, level, tokens, seconds);
    tokens_split(thinking, answer);
    tokens_estimated(split, total);
    tool_line(emoji, title, explanation);
    tool_no_output(emoji, title);
    tool_output(emoji, title, output);
    tool_failed(title, reason);

    // Attachments
    cannot_read(name, reason);
    attachment_unsupported();
    attachment_needs_vision();
    attachment_too_large(kilobytes);
    too_many_attachments(limit: number);
    attachment_download_failed(cause);

    // Heartbeats and scheduled jobs
    prompt_has_no_question();
    skipped_still_running();
    skipped_empty_checklist();
    skipped_outside_hours();
    skipped_idle();
    skipped_no_owner();
    skipped_no_bot();
    skipped_no_agent();
    skipped_no_access();
    missed_too_late();
    heartbeat_failing(cause);
    job_failed(name, cause);
}
