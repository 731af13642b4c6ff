//! Declares the messages about tools and their calls. The wording is in `locales/`.

use super::{Argument, Node, Text, declare::messages};

messages! {
    // Titles of tools
    title_unknown();
    title_exec();
    title_read();
    title_write();
    title_edit();
    title_send_file();
    title_llm_task();
    title_subagent();
    title_web_fetch();
    title_web_search();
    title_memory();
    title_skill();
    file_is_personal();
    file_is_empty();
    file_too_large_to_send();
    file_has_no_recipient();
    too_many_files_sent();
    title_cron();
    title_in_subagent(title, number: number);

    // Why a tool failed
    timed_out(seconds: number);
    exit_code(code);
    ended_by_signal();
    bad_arguments();
    store_failed();
    no_such_tool();
    owner_refused();
    approval_expired();
    fetch_failed();
    search_failed();
    address_not_public();
    url_not_given();
    outside_workspace();
    permission_denied();
    no_such_file();
    io_failed();
    file_not_editable();
    change_too_large();
    file_changed_meanwhile();
    edit_text_missing();
    edit_text_ambiguous();
    reply_not_json();
    too_many_subagents();
    no_such_model();
    level_not_available();
    model_did_not_answer();
    too_many_notes();
    no_such_note();
    notes_busy();
    server_no_result();
    server_refused();
    server_lost();
    server_unavailable();
    server_timed_out();
    tool_reported_error();
    too_many_jobs();

    // Lines of /trace
    memory_skipped();
    tools_withheld();
    memory_failed(error);
    memory_recalled(count: number, total: number, time);
    mcp_trace(server, outcome);
    mcp_tools(count: number);
    mcp_unavailable(cause);

    // What a shell command does
    shell_action(action);
    shell_action_on(action, operand);
    shell_run(program);
    shell_write_to(file);
    shell_unknown();
    shell_then(first, second);
    shell_and_more(actions);
}
