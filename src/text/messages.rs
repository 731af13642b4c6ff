//! Declares the messages, except those about tools. The wording is in `locales/`.

use super::{Argument, Node, Text, declare::messages};

messages! {
    // Numbers
    digit_groups(high, low);
    decimal(whole, fraction);
    dollars(amount);
    list_items(earlier, last);
    weekday_and_time(weekday, time);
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
    pairing_denied(person);
    many_pairing_requests();
    group_request(group);
    group_added_by(person);
    group_allowed(group);
    group_denied(group);
    many_group_requests();
    approval_request(person, time, command);
    change_approval_request(file, person, time, diff);
    fetch_approval_request(host, person, time, url);
    command_allowed(command);
    always_allowed(subject);
    approvals_listed(count: number);
    approvals_cut(shown: number);
    approvals_are_private();
    approval_revoked(subject);
    which_approval();
    button_revoke(number: number);
    command_denied(command);
    button_approve();
    button_allow();
    button_always();
    button_deny();
    button_stop();
    button_default();
    button_expired();
    config_rejected(problem);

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
    nothing_to_undo();
    undone();
    undone_question(question);
    undone_unanswered();
    undo_keeps_effects();
    undo_is_summarised();
    nothing_to_compact();
    whoami(id);
    whoami_owner(id);
    whoami_linked(person);
    whoami_chat(chat);

    // Refused messages
    adapter_busy();
    adapter_ignored();
    empty_message();
    outbox_full();
    queue_full(waiting: number);
    takes_no_text(command);
    near_miss(meant);
    admins_only(command);
    not_your_reply();
    withdrawn(count: number);
    too_many_members(limit: number);
    shared_queue_full(waiting: number);
    own_queue_full(waiting: number);
    file_refused(name, cause);
    message_refused(cause);
    needs_admin(title);

    // Costs and budgets
    token_amount(count);
    cost_unknown();
    cost_partly_known(known);
    cost_and_tokens(cost, tokens);
    cost_own(today, month);
    cost_top_spenders();
    cost_spender(who, spent);
    name_with_id(name, id);
    costs_are_estimates();
    typical_answer(level: keyword, seconds: number, cost);
    budget_name(spenders, period, amount);
    budget_balance(spenders, period, spent, limit, left);
    budget_used(budget, resets);
    budget_reserved(budget, resets);
    budget_resets_tomorrow(hours: number, minutes: number);
    budget_resets_next_month();
    budget_warning(budget, percent: number, spent, agent);
    public_budget_warning(budget, percent: number, spent);

    // /language
    language_chosen(name);
    language_automatic();
    unknown_language(value);

    // Notes and time zones
    notes_are_private();
    notes_listed(count: number, limit: number);
    note_forgotten();
    which_note();
    time_zone_is(zone, time);
    unknown_time_zone();
    job_once(number: number, name, next, id);
    job_repeating(number: number, name, next, id);
    jobs_listed(count: number, limit: number);
    button_remove_job(number: number);
    job_removed(name);
    which_job();

    // Steering
    button_answer_now();
    button_apply_level();
    button_think_harder();
    still_thinking();
    answering_now();
    already_hurrying();
    answered_early();
    cannot_think_less();
    cannot_think_harder(level: keyword);
    harder_is_stale();
    no_reply_running();
    not_yours_to_steer();
    level_applied(level: keyword);
    too_many_restarts(limit: number);
    no_last_reasoning();
    time_limit_has_no_effect(model, level: keyword);
    level_expires_after(count: number);
    level_expires_in(time);
    hours_and_minutes(hours: number, minutes: number);
    lifetime_is_empty();

    // Settings
    setting_title(setting);
    value_name(value);
    setting_confirmed(setting, title, value, label: keyword);
    setting_cleared(title, value: keyword, source);
    setting_line(title, value: keyword, source);
    setting_sentence(line);
    agent_defaults(agent, lines);
    agent_defaults_changed(agent, lines);
    default_not_used_here(line);
    default_usage();
    setting_has_no_default(title);
    source_member();
    source_session();
    source_chat();
    source_agent();
    source_model();
    source_global();
    source_built_in();
    model_none();
    model_not_listed(model);
    applies_to_everyone();
    applies_to_you();
    applies_to_member(name);
    previews_off();
    still_reasons(model);
    level_not_sent(model);
    level_runs_as(level: keyword, other: keyword);
    no_fast_tier(model);
    level_lowered_to_cap(cap: keyword, used: keyword, asked: keyword);
    level_replaced(model, asked: keyword, used: keyword);
    level_capped(cap: keyword);
    model_above_cap(cap: keyword, model);
    lowest_level_above_cap(cap: keyword, model, level: keyword);
    no_options();
    options(options);
    options_and_more(options, more: number);
    unknown_model(value);
    unknown_value(value, setting);
    unknown_level_or_model(value, levels);
    ambiguous_model(value);
    model_lacks_level(model, level: keyword);
    level_needs_model(level: keyword);
    nothing_changed(reason);
    message_not_run(reason);

    // /status
    status_agent(agent);
    status_session(session);
    status_speed(mode, source);
    status_request_fields(fields);
    status_context(used, window, percent: number);
    status_context_unknown(window);
    status_replying(waiting: number);
    status_fallback(model, level: keyword);
    status_latest_pick(level: keyword);
    status_no_pick(level: keyword);

    // Around an answer
    reasoning_title();
    reply_cut();
    reply_interrupted();
    no_model();
    done_by_other_replica();
    failed_on_other_replica();
    fallback_used(cause, model, level: keyword);
    footer(model, level: keyword, input, output, seconds, cost);
    footer_input(tokens);
    footer_cached_input(tokens, percent: number);
    footer_cost(cost);
    footer_cost_unknown();
    tokens_split(thinking, answer);
    tokens_estimated(split, total);
    tool_line(emoji, title, explanation);
    tool_finished(title, explanation);
    tool_no_output(emoji, title);
    tool_output(emoji, title, output);
    tool_failed(title, reason);
    tool_failure_hidden();

    // Damaged data
    conversation_damaged();
    queued_message_damaged();
    unsent_message_damaged();
    history_entry_damaged();

    // Attachments
    cannot_read(name, reason);
    attachment_unsupported();
    attachment_needs_vision();
    attachment_too_large(size);
    attachment_empty();
    too_many_attachments(limit: number);
    attachment_download_failed(cause);
    attachment_not_stored();
    attachment_lost();
    attachment_saved(path);
    image_too_many_pixels();
    image_undecodable();
    document_has_no_text();
    document_encrypted();
    document_too_long(kilobytes);
    document_unreadable();
    transcript_title();
    transcription_off();
    no_speech_model();
    audio_unsupported();
    no_speech();
    transcription_failed(cause);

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
    reminder(words);
    reminder_was_due(time);
    superseded();
    delivery_refused(cause);
    job_failed(name, cause);

    // Errors of models and providers
    provider_needs_key(provider);
    model_declined(model, reason);
    reply_malformed(model, reason);
    provider_unreachable(provider, reason);
    model_silent(model, seconds: number);
    connection_interrupted(provider);
    invalid_stream(provider, api);
    reply_over_limit(model);
    key_missing(provider, variable);
    invalid_header(provider);
    key_rejected(provider, cause);
    authentication_error();
    quota_used(provider, cause);
    provider_redirects(provider, cause);
    model_access_denied(provider, model, cause);
    model_not_found(provider, model, cause);
    rate_limited(provider, cause);
    context_overflow(model, cause);
    reasoning_rejected(provider, cause);
    provider_failed(provider, cause);
    request_refused(provider, cause);
    workspace_needed(provider);
    history_withheld(provider, count: number);
    level_rejected(model, asked: keyword, used: keyword);
    level_field_rejected(model, asked: keyword);
    model_needs_runtime(model);
    no_fallback_answered(first, cause);
    token_limit_before_answer(model);
    empty_reply(model);
    nothing_after_tools();
    empty_summary(model);
    tool_step_limit(steps: number);

    // Errors of the claude and codex programs
    programs_busy(count: number);
    program_not_found(name);
    program_cannot_start(name, kind);
    program_failed(name, cause);
    program_not_signed_in(name);
    program_exited(name, code);
    program_killed(name);
    program_silent(seconds: number);
    program_call_limit(calls: number);
    program_turn_interrupted();
    history_not_written(kind);
    program_refused();
    program_reply_interrupted();
}
