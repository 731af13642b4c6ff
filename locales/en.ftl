# What thinkd says in a chat, in English. The syntax is Fluent: https://projectfluent.org
#
# To add a language:
#
# 1. Copy this file to locales/<tag>.ftl, where <tag> is a BCP 47 tag such as de or pt-BR.
# 2. Translate the text after each "=". Keep the message ids, the $variables, the [keys] of the
#    selectors, /commands and config keys.
# 3. Run `cargo test --lib text::`, which lists the messages that are missing or whose variables
#    differ.
#
# The build finds the new file by itself. de.ftl shows how to add words that people may type.
#
# To add a message, declare it in src/text/messages.rs and word it in every file of this folder.

## Words that people type

-name = English
-typed-language = Englisch, 英语, 英文

# How a setting's value, such as "high" or "off", is shown.
value_name = { $value }

## Numbers

# $low is the last three digits, and $high is all that comes before them.
digit_groups = { $high },{ $low }
decimal = { $whole }.{ $fraction }
dollars = { "$" }{ $amount }
# $earlier is all that comes before the last item of a list.
list_items = { $earlier }, { $last }
# $weekday is Mon, Tue and so on.
weekday_and_time = { $weekday } { $time }
minutes = { $count } minutes
seconds = { $count } s

## Access, pairing and approvals

no_access = You do not have access to this bot here.
owners_only = Only an owner can do that.
paired = You are approved. Send your message again to start.
now_owner = You are now this bot's owner. Ask me anything, or see /help.
pairing_code =
    I don't know you yet ({ $person }). Your pairing code is { $code }, good for one hour. The owner can let you in with:

    thinkd pairing approve { $code }
pairing_request = { $person }, who goes by "{ $name }", asks to use this bot. Code: { $code }
approved = { $person } is approved.
pairing_denied = { $person } is denied, and cannot ask again for a week.
many_pairing_requests = More people are asking to use this bot. I will announce no more of them for up to 15 minutes. They are on the People screen, and in: thinkd pairing list
group_request = I was added to { $group }. May I answer everyone there?
group_added_by = Added by: { $person }
group_allowed = I now answer in { $group }. To undo that, run thinkd groups.
group_denied = { $group } is not allowed.
many_group_requests = I am being added to more groups. I will announce no more of them for up to 15 minutes. They are on the People screen, and in: thinkd groups
approval_request =
    Run this command for { $person }? An owner can decide within { $time }.

    { $command }
change_approval_request =
    Change the standing instructions in { $file } for { $person }? An owner can decide within { $time }.

    { $diff }
fetch_approval_request =
    Fetch this URL from { $host } for { $person }? The model composed it, so check it for private text. An owner can decide within { $time }.

    { $url }
command_allowed = Allowed: { $command }
always_allowed =
    Always allowed: { $subject }

    To undo that, send /approvals.
approvals_listed = { $count ->
    [0] Nothing is always allowed.
   *[other] These run without asking. /approvals revoke ID removes one.
    }
approvals_cut = Only the latest { $shown } are shown. Run thinkd approvals to see them all.
approvals_are_private = Send /approvals in your direct chat with me.
approval_revoked = No longer always allowed: { $subject }
which_approval = Nothing with that id is always allowed. /approvals shows the list.
button_revoke = Revoke { $number }
command_denied = Denied: { $command }
button_approve = Approve
button_allow = Allow
button_always = Always
button_deny = Deny
button_stop = Stop
button_default = default
button_expired = That button has expired.
config_rejected = The config was not reloaded, and the old one stays in force. { $problem }

## Commands

# The command menu and /help. Platforms allow at most 100 characters.
command_description = { $command ->
    [think] Set how hard the model thinks
    [t] Short for /think
    [reasoning] Show the model's reasoning: on, off, stream, or last for the latest answer's
    [within] Limit the time that the model may think, as in /within 30s
    [memory] List my notes about you, or delete one
    [cron] List your reminders and jobs, or remove one
    [tz] Set your time zone, as in /tz Asia/Tokyo
    [language] Choose the language of my own messages
    [now] Stop thinking, and answer with what you have
    [harder] Answer the last question again at the next higher level
    [apply] Give the running reply the level that you have just set
    [model] Choose the model
    [fast] Use the provider's fast tier: auto, on or off
    [verbose] Show tool calls: on, full or off
    [trace] Show what plugins did: on or off
    [usage] Add model, level and tokens to each reply: on or off
    [retry] Answer the last question again, with another model or level if you name one
    [undo] Remove the last question and its answer from the history
    [stop] Stop the current reply; /stop all also drops waiting messages
    [new] Clear the history and keep the settings
    [compact] Summarise the history to free context
    [status] Show the settings in force and where they come from
    [default] Show or set the agent's defaults, as in /default /t low (owners only)
    [cost] Show what you have spent, and what is left of your budget
    [approvals] List or revoke what is always allowed (owners)
    [whoami] Show your id and this chat's
    [help] List directives and commands
    [start] Say hello
   *[other] Show or change { $command }
    }
help_entry = /{ $command } – { $description }
help =
    { $entries }

    Send a directive alone, as in "/t high", to change the setting for this chat. Inside a message, it applies to that message only. Without a value it shows the options, and "default" clears it. "/t high for 1h" and "/t high for 3 messages" expire by themselves.

    While I am thinking, a further message joins your question, and "stop" stops me.
greeting = Hello! Ask me anything. /t high makes me think harder and /t off answers quickest; /reasoning stream lets you watch. /help lists the rest.
history_cleared = History cleared. Your settings are kept.
history_cleared_soon = History cleared for your next message; replies already under way will finish first. Your settings are kept.
compacted = History summarised: { $count } messages are now one short summary.
stopped = { $waiting ->
    [0] Stopped.
   *[other] Stopped. The waiting messages ({ $waiting }) will still be answered; /stop all drops them.
    }
nothing_to_stop = There is no reply to stop.
nothing_to_retry = There is no question to answer again.
nothing_to_undo = There is no exchange that you can undo.
undone = The last exchange is removed from the history.
undone_question = "{ $question }" and my answer are removed from the history.
undone_unanswered = Your last question, which got no answer, is removed.
undo_keeps_effects = What my tools did is not undone.
undo_is_summarised = That exchange is already part of a summary, so I cannot remove it. /new clears the whole history.
nothing_to_compact = There is no history to summarise.
whoami = You are { $id }.
whoami_owner = You are { $id }, an owner.
whoami_linked = Linked as: { $person }
whoami_chat = Chat: { $chat }

## Refused messages

adapter_busy = The bot is too busy. Try again in a moment.
adapter_ignored = The bot does not respond to that here.
empty_message = The message is empty.
outbox_full = Too many replies were waiting to be sent here, so I did not accept this message or the ones after it. Please send them again.
queue_full = I am busy: { $waiting } messages are already waiting, so this one was not queued. Send it again later, or use /stop all.
near_miss = I do not know that command, so nothing was done. Did you mean { $meant }?
takes_no_text = /{ $command } takes no text, so nothing was done. Send it alone, then your message.
admins_only = You are not allowed to use /{ $command } here. Only the bot's owners and this chat's administrators are.
not_your_reply = That reply is to somebody else's question, so you cannot stop it.
withdrawn = { $count ->
    [1] Your waiting question will not be answered.
   *[other] Your { $count } waiting questions will not be answered.
    }
too_many_members = { $limit } members already have their own settings here, which is the limit. A directive inside a message still applies to that message.
shared_queue_full = I am busy: { $waiting } questions are already waiting, so this one was not queued. Send it again later. For the next ten minutes I will only mark such messages with a reaction.
own_queue_full = I am busy: { $waiting } of your questions are already waiting, so this one was not queued. Send it again later.
file_refused = I could not send the file { $name }: { $cause }
message_refused = A reply could not be sent to this chat: { $cause }
needs_admin = { $title } can be stored only by an admin.

## Costs and budgets

token_amount = { $count } tokens
cost_unknown = unknown
cost_partly_known = { $known } + unknown
cost_and_tokens = { $cost } ({ $tokens } tokens)
cost_own =
    Your cost today: { $today }
    Your cost this month: { $month }
cost_top_spenders = Top spenders this month:
cost_spender = { $who }: { $spent }
name_with_id = { $name } ({ $id })
costs_are_estimates = Costs are estimates. Days and months begin at 00:00 UTC.
typical_answer = { $level }: about { $seconds } s, { $cost ->
    [unknown] cost unknown
   *[other] { $cost }
    }
# It starts a sentence.
budget_name = { $spenders ->
    [agent] This bot's
    [public] This bot's public
   *[person] Your
    } { $period ->
    [month] monthly
   *[day] daily
    } budget of { $amount }
budget_balance = { $spenders ->
    [agent] Everyone's
    [public] The public's
   *[person] Your
    } budget { $period ->
    [month] this month
   *[day] today
    }: { $spent } of { $limit } used, { $left } left
budget_used = { $budget } is used up. { $resets }
budget_reserved = { $budget } is used up, apart from a reserve for its owners. { $resets }
budget_resets_tomorrow = It resets at 00:00 UTC, in { $hours } h { $minutes } min.
budget_resets_next_month = It resets at 00:00 UTC on the first of next month.
budget_warning = { $budget } has reached { $percent }%: the agent { $agent } has spent { $spent }. Send /cost to see who spends most.
public_budget_warning = { $budget } has reached { $percent }%: the public has spent { $spent }. This default applies until you set agents.defaults.budget.

## /language

language_chosen = My own messages to you are in { $name }. /language auto follows your app again.
language_automatic = My own messages to you follow the language of your app, if I know that language.
unknown_language = I do not have the language "{ $value }".

## Settings

notes_are_private = Notes are private, so /memory works only in your own direct chat with me.
notes_listed = { $count ->
    [0] I have no notes about you.
   *[other] You have { $count } in all, and I list at most the latest { $limit }. To delete one, send /memory forget and its number.
    }
note_forgotten = The note is deleted. If this conversation has seen it, send /new as well.
which_note = That names no note of yours. /memory lists them, and /memory forget 3 deletes the one with that number.
time_zone_is = Your time zone is { $zone }, where it is { $time }.
job_once = { $number }. { $name }: { $next } [{ $id }]
job_repeating = { $number }. { $name }: repeats, next on { $next } [{ $id }]
jobs_listed = { $count ->
    [0] You have no reminders or jobs here.
   *[other] You have { $count } in all, and I list at most the next { $limit }. To remove one, send /cron remove and the id in brackets.
    }
button_remove_job = Remove { $number }
job_removed = The job "{ $name }" is removed.
which_job = That names no job of yours here. /cron lists them, and /cron remove with an id removes one.
unknown_time_zone = I do not know that time zone. Give its name or its main city, as in /tz Europe/Lisbon or /tz Tokyo.

button_answer_now = Answer now
button_apply_level = Apply to this reply
button_think_harder = Think harder
still_thinking = Still thinking…
answering_now = Answering now.
already_hurrying = I am already finishing the answer.
answered_early = (Answered before the thinking was finished.)
cannot_think_less = This model cannot think less than it is doing, so the reply goes on as it is.
cannot_think_harder = That answer was already at { $level }, and there is no higher level for you on this model.
harder_is_stale = That button has expired: only your latest answer can be thought about again.
no_reply_running = No reply is being written.
not_yours_to_steer = That reply is to somebody else's question, so you cannot steer it.
level_applied = This reply goes on at { $level }, unless its answer has already begun.
too_many_restarts = This reply has already started again { $limit } times, so it goes on as it is.
no_last_reasoning = There is no reasoning to show. The model did not think, or its provider does not reveal it.
time_limit_has_no_effect = The time limit has no effect on { $model } at { $level }, because it cannot think less.
level_expires_after = { $count ->
    [1] The earlier level returns after 1 more message.
   *[other] The earlier level returns after { $count } more messages.
    }
level_expires_in = The earlier level returns in { $time }.
hours_and_minutes = { $hours } h { $minutes } min
lifetime_is_empty = A level must last for at least one message or one second.

# $setting is the directive's own word. A setting that is not listed gets the [other] wording.
setting_title = { $setting ->
    [model] Model
    [think] Thinking level
    [within] Time limit on thinking
    [fast] Fast mode
    [reasoning] Reasoning
    [verbose] Verbose logging
    [trace] Plugin trace
    [usage] Usage footer
   *[other] /{ $setting }
    }
# $value is the value that was asked for, and $label names the one that is now used.
setting_confirmed = { $setting ->
    [think] { $value ->
        [off] Thinking disabled.
       *[other] { $title } set to { $label }.
        }
    [reasoning] { $value ->
        [on] Reasoning will be shown in its own message before each answer.
        [stream] Reasoning will stream live in the preview; only the answer stays.
       *[off] Reasoning will be hidden.
        }
    [verbose] { $value ->
        [full] { $title } set to full: tool output is shown too.
        [on] { $title } enabled.
       *[off] { $title } disabled.
        }
   *[other] { $value ->
        [on] { $title } enabled.
        [off] { $title } disabled.
       *[other] { $title } set to { $label }.
        }
    }
setting_cleared = { $title } override cleared; now { $value } ({ $source }).
setting_line = { $title }: { $value } ({ $source })
setting_sentence = { $line }.
agent_defaults =
    The defaults of the agent { $agent }:
    { $lines }
agent_defaults_changed =
    The defaults of the agent { $agent } have been changed.
    { $lines }
default_not_used_here = This chat keeps its own value. { $line }.
default_usage = Write directives after /default, as in "/default /t low", with no question or expiry. To go back to the config file's value, send "/default /t default".
setting_has_no_default = { $title } has no default that can be set.
source_member = your own setting in this chat
source_session = set for this session
source_chat = this chat's default
source_agent = the agent's default
source_model = this model's configured default
source_global = the global default
source_built_in = the built-in default
model_none = none
model_not_listed = I do not find { $model } among the known models, so check its spelling if replies fail.
applies_to_everyone = This applies to everyone in this chat.
applies_to_you = This applies only to your own messages in this chat.
applies_to_member = This applies only to messages from { $name } in this chat.
previews_off = Previews are off in this chat, so you will not see the reasoning. Use /reasoning on instead.
still_reasons = { $model } cannot stop thinking, so it still reasons.
level_not_sent = This has no effect on { $model }, because no thinking level is sent to it.
level_runs_as = The level { $level } runs as { $other } on this model.
no_fast_tier = This has no effect on { $model }, which has no fast tier.
level_lowered_to_cap = Thinking is capped at { $cap } here, so { $used } is used instead of { $asked }.
level_replaced = { $model } has no thinking level { $asked }, so { $used } is used.
level_capped = Thinking is capped at { $cap } here.
model_above_cap = Thinking is capped at { $cap } here, and { $model } has no level that low.
lowest_level_above_cap = Thinking is capped at { $cap } here, but { $model } runs at its lowest level, { $level }, which is above the cap.
no_options = There is nothing to choose from.
options = Options: { $options }.
options_and_more = Options: { $options } and { $more } more.
unknown_model = There is no model "{ $value }" here.
unknown_value = "{ $value }" is not a value of /{ $setting }.
unknown_level_or_model =
    "{ $value }" is neither a thinking level nor a model here.
    Levels: { $levels }.
    /model lists the models.
ambiguous_model = Several models are called "{ $value }".
model_lacks_level = { $model } has no thinking level { $level }.
level_needs_model = The thinking level { $level } needs a model that offers it.
nothing_changed = { $reason } Nothing was changed.
message_not_run = { $reason } Your message was not run.

## /status

status_agent = Agent: { $agent }
status_session = Session: { $session }
status_speed = { $mode ->
    [on] Fast ({ $source })
    [auto] Fast:auto ({ $source })
   *[off] Speed: standard ({ $source })
    }
status_request_fields = Sent to the provider: { $fields }
status_context = Context: { $used } of { $window } tokens ({ $percent }%)
status_context_unknown = Context: room for { $window } tokens; the next reply shows how many are used
status_replying = Replying now, with { $waiting } waiting
status_fallback = The latest reply came from the fallback { $model }, where the level is { $level }.
status_latest_pick = Latest pick: { $level }
status_no_pick = No level picked yet; { $level } is used for now

## Around an answer

reasoning_title = Thinking
reply_cut = The reply was cut short by the token limit. Ask me to continue, or lower the thinking level.
reply_interrupted = Restarts interrupted this reply again and again, so it was given up. Please ask again.
done_by_other_replica = Another replica has handled that; the history shows the result.
failed_on_other_replica = Another replica took that, and left no answer.
no_model = No model is set up yet. Set a provider's key, such as ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, or start Ollama with a model, and restart thinkd. Or run "thinkd init", or name a model in the config as agents.defaults.model.
fallback_used =
    { $cause }
    Answering with { $model } instead, at thinking level { $level }.
footer = { $model } · { $level } · { $input } · { $output } tokens · { $seconds } s · { $cost }
footer_input = { $tokens } input
footer_cached_input = { $tokens } input ({ $percent }% cached)
footer_cost = about { $cost }
footer_cost_unknown = cost unknown
tokens_split = { $thinking } thinking + { $answer } answer
tokens_estimated = about { $split } = { $total }
tool_line = { $emoji } { $title }: { $explanation }
tool_finished = ✅ { $title } finished: { $explanation }
tool_no_output = { $emoji } { $title } gave no output.
tool_output =
    { $emoji } { $title } output:
    { $output }
tool_failed = ⚠️ { $title } failed: { $reason }
tool_failure_hidden = /verbose full shows why

## Damaged data

conversation_damaged = I cannot read what is stored for this conversation, because it is damaged. Send /new to start a new one.
queued_message_damaged = A message that waited for an answer was damaged in my store. Please send it again.
unsent_message_damaged = A message from me was damaged in my store before I could send it. /retry answers your last question again.
history_entry_damaged = This part of the conversation is damaged. Send /new to start a new one.

## Attachments

cannot_read = I cannot read that ({ $name }): { $reason }.
attachment_unsupported = I read only text, photos, audio, and PDF, docx, xlsx and pptx files
attachment_needs_vision = this model takes no images; /model lists the others
attachment_too_large = it is larger than { $size }
attachment_empty = it is empty
too_many_attachments = I read at most { $limit } files in one message
attachment_lost = my copy of it is missing or damaged; send it again
attachment_saved = I saved it in the workspace as { $path }
attachment_not_stored = I could not save it, most likely because my disk is full; send it again later
image_too_many_pixels = the image has too many pixels; send a smaller one
image_undecodable = the image is damaged, or too large to decode
document_has_no_text = it has no text that I can extract; if it is a scan, send its pages as photos
document_encrypted = it needs a password; send a copy without one
document_too_long = its text is longer than { $kilobytes } KB; send a part of it
document_unreadable = it is damaged, or takes too much memory or time to read
transcript_title = Transcript
transcription_off = transcription is turned off
no_speech_model = I have no speech model; my owner can name one in tools.media.audio.models, or set an OpenAI, Groq, Mistral or Gemini key if this chat's model is not a local one
audio_unsupported = I transcribe only Ogg, MP3, M4A, WAV, FLAC and WebM audio
no_speech = I heard no speech in it
transcription_failed = transcribing it failed. { $cause }
attachment_download_failed = fetching it failed ({ $cause })

## Heartbeats and scheduled jobs

prompt_has_no_question = The prompt needs words for the model, not only directives or a command.
skipped_still_running = The previous run had not finished.
skipped_empty_checklist = The checklist is empty. Write to HEARTBEAT.md in the workspace, or use `thinkd heartbeat scratch`.
skipped_outside_hours = It was outside the active hours.
skipped_idle = Its recipient has not written for longer than pauseAfterIdle.
skipped_no_owner = There is no owner to notify yet. Use the owner link from `thinkd open`, or set a target.
skipped_no_bot = The bot that delivers to its target is no longer configured.
skipped_no_agent = Its agent is no longer in the config.
skipped_no_access = Its creator may no longer write in its chat.
missed_too_late = thinkd was not running until more than an hour after it was due.
heartbeat_failing = The heartbeat keeps failing, so it will run less often until it works again. { $cause }
reminder = Reminder: { $words }
reminder_was_due = (This was due on { $time }.)
superseded = It was still waiting to be sent when a newer result replaced it.
delivery_refused = The platform refused the message: { $cause }
job_failed = The scheduled job "{ $name }" failed. { $cause }

## Errors of models and providers

provider_needs_key = The provider { $provider } needs an API key; set models.providers.{ $provider }.apiKey.
model_declined = { $model } declined to answer ({ $reason }).
reply_malformed = { $model } did not finish its reply ({ $reason }).
provider_unreachable = The provider { $provider } cannot be reached ({ $reason }).
model_silent = { $model } sent nothing for { $seconds } s.
connection_interrupted = The connection to { $provider } broke off during the reply.
invalid_stream = The provider { $provider } sent something that is not { $api }; check its baseUrl and api.
reply_over_limit = { $model } went past the limit of 8 MB or one hour for a reply.
key_missing = There is no key for { $provider }; set { $variable } or models.providers.{ $provider }.apiKey.
invalid_header = The key or a header of { $provider } has characters that are not valid in an HTTP header.
key_rejected = The provider { $provider } rejected the API key ({ $cause }).
authentication_error = authentication error
quota_used = The quota or credit at { $provider } is used up ({ $cause }).
provider_redirects = The provider { $provider } redirects requests ({ $cause }); set its baseUrl to the final address.
model_access_denied = The provider { $provider } denied access to { $model } ({ $cause }).
model_not_found = The provider { $provider } has no model { $model } at its address ({ $cause }).
rate_limited = The provider { $provider } is limiting the rate of requests ({ $cause }).
context_overflow = This is more than fits in the context of { $model } ({ $cause }).
reasoning_rejected = The provider { $provider } rejected the earlier reasoning ({ $cause }).
provider_failed = The provider { $provider } has a fault ({ $cause }).
request_refused = The provider { $provider } refused the request ({ $cause }).
workspace_needed = The key for { $provider } belongs to no single workspace; set anthropic-workspace-id in models.providers.{ $provider }.headers.
history_withheld =
    The provider { $provider } refuses { $count ->
        [one] one earlier message or tool output in this chat, so the model no longer sees it.
       *[other] { $count } earlier messages or tool outputs in this chat, so the model no longer sees them.
    }
level_rejected = { $model } rejected the thinking level { $asked }, so { $used } is used.
level_field_rejected = { $model } rejected the thinking level { $asked }, so no level is sent and its own default applies.
model_needs_runtime = { $model } needs its command-line runtime and cannot be called directly.
no_fallback_answered = { $first } No fallback answered either. { $cause }
token_limit_before_answer = { $model } reached its token limit before it answered; try a lower thinking level.
empty_reply = { $model } gave an empty reply.
nothing_after_tools = The model used its tools and said nothing more.
empty_summary = { $model } gave an empty summary.
tool_step_limit = I stopped at the limit of { $steps } tool steps for one message.

## Errors of the claude and codex programs

programs_busy = { $count } model programs are already running; try again soon.
program_not_found = The { $name } program was not found: install it, or give its path in the provider's "command".
program_cannot_start = The { $name } program cannot be started: { $kind }.
program_failed = The { $name } program failed: { $cause }.
program_not_signed_in = The { $name } program is not signed in, or its key was rejected.
program_exited = The { $name } program ended with exit code { $code } before it had answered.
program_killed = The { $name } program was killed.
program_silent = it sent nothing for { $seconds } s
program_call_limit = it had no answer after { $calls } model calls
program_turn_interrupted = the turn was interrupted
history_not_written = The history cannot be written to a file for claude: { $kind }.
program_refused = the model refused to answer
program_reply_interrupted = the reply broke off

## Titles of tools

title_unknown = Tool
title_exec = Exec
title_read = Read
title_write = Write
title_edit = Edit
title_send_file = Send file
title_llm_task = LLM task
title_subagent = Subagent
title_web_fetch = Web fetch
title_web_search = Web search
title_memory = Memory
title_skill = Skill
file_is_personal = that file is private
file_is_empty = the file is empty
file_too_large_to_send = the file is too large for this chat
file_has_no_recipient = there is nowhere to send the file
too_many_files_sent = there are too many files
title_cron = Cron
title_in_subagent = { $title } (sub-agent { $number })

## Why a tool failed

timed_out = timed out after { $seconds } s
exit_code = exit code { $code }
ended_by_signal = ended by a signal
bad_arguments = bad arguments
store_failed = the store failed
no_such_tool = no such tool
owner_refused = an owner refused
approval_expired = not approved in time
fetch_failed = the page could not be read
search_failed = the search failed
address_not_public = the address is not public
url_not_given = nobody gave that URL
outside_workspace = the path is outside the workspace
permission_denied = permission denied
no_such_file = no such file
io_failed = input or output failed
file_not_editable = the file cannot be edited
change_too_large = the change is too large to show to an owner
file_changed_meanwhile = the file changed while the approval was pending
edit_text_missing = the text is not in the file
edit_text_ambiguous = the text occurs more than once
reply_not_json = the reply is not JSON
too_many_subagents = too many sub-agents
no_such_model = no such model
level_not_available = that thinking level is not available
model_did_not_answer = the model did not answer
too_many_notes = too many notes
no_such_note = no such note
notes_busy = the notes are busy
server_no_result = the server gave no result
server_refused = the server refused the call
server_lost = the connection to the server was lost
server_unavailable = the server is not available
server_timed_out = the server did not answer in time
tool_reported_error = the tool reported an error
too_many_jobs = too many jobs

## Lines of /trace

memory_skipped = Active Memory: skipped, as this chat is shared
tools_withheld = An owner's tools are off, as somebody else has written in this session; /new clears it
memory_failed = Active Memory: failed ({ $error })
memory_recalled = Active Memory: recalled { $count } of { $total } notes in { $time } ms
mcp_trace = MCP { $server }: { $outcome }
mcp_tools = { $count } tools
mcp_unavailable = not available: { $cause }

## What a shell command does

shell_action = { $action ->
    [check_js_syntax] check JS syntax
    [run_inline_javascript] run inline JavaScript
    [run_node] run node
    [run_inline_python] run inline Python
    [run_python_module] run Python module
    [run_python] run Python
    [check_git_status] check git status
    [show_git_changes] show git changes
    [show_git_history] show git history
    [run_git] run git
    [run_tests] run tests
    [run_cargo] run cargo
    [run_npm] run npm
    [run_make] run make
    [list_files] list files
    [find_files] find files
    [search] search
    [show] show
    [show_first_lines] show the first lines
    [show_last_lines] show the last lines
    [count_text] count the text
    [create_folder] create folder
    [remove] remove
    [copy] copy
    [move] move
    [fetch_url] fetch a URL
    [print_text] print text
    [show_current_folder] show the current folder
    [show_date] show the date
    [check_disk_space] check disk space
    [list_processes] list processes
    [wait] wait
   *[other] run a command ({ $action })
    }
shell_action_on = { $action ->
    [check_js_syntax] check JS syntax for { $operand }
    [run_node] run node on { $operand }
    [run_python_module] run Python module { $operand }
    [run_python] run Python on { $operand }
    [run_git] run git { $operand }
    [run_cargo] run cargo { $operand }
    [run_npm] run npm { $operand }
    [run_make] run make { $operand }
    [list_files] list files in { $operand }
    [find_files] find files in { $operand }
    [search] search for { $operand }
    [show] show { $operand }
    [show_first_lines] show the first lines of { $operand }
    [show_last_lines] show the last lines of { $operand }
    [count_text] count the text in { $operand }
    [create_folder] create folder { $operand }
    [remove] remove { $operand }
    [copy] copy { $operand }
    [move] move { $operand }
   *[other] run a command ({ $action }) on { $operand }
    }
shell_run = run { $program }
shell_write_to = write to { $file }
shell_unknown = run a command
shell_then = { $first }, then { $second }
shell_and_more = { $actions }, and more
