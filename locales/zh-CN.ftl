# What thinkd says in a chat, in Simplified Chinese. A language model made this translation of en.ftl.
# It says 你. A thinking level is 思考等级, reasoning is 推理过程, an owner is 所有者, a provider is
# 服务商, and the history is 对话记录.

## Words that people type

# Each term is one line, and lists the words that stand for the English one after "typed-".
# The traditional forms are accepted too.
-name = 简体中文
-typed-language = 中文, 汉语, 漢語, 簡體中文, Chinese, Simplified Chinese, Chinesisch
-typed-off = 关, 关闭, 關, 關閉
-typed-none = 无, 無
-typed-on = 开, 开启, 打开, 開, 開啟, 打開
-typed-minimal = 最低, 最小, 极低, 極低
-typed-low = 低
-typed-medium = 中, 中等
-typed-high = 高
-typed-xhigh = 超高, 很高
-typed-adaptive = 自适应, 自適應
-typed-max = 最高, 最大
-typed-ultra = 极致, 極致
-typed-auto = 自动, 自動
-typed-full = 完整
-typed-stream = 实时, 流式, 即時, 串流
-typed-default = 默认, 重置, 默認, 預設
-typed-stop = 停, 停止
-typed-for = 持续, 持續
-typed-messages = 条, 条消息, 條
-typed-hours = 小时, 小時
-typed-minutes = 分钟, 分鐘

# How a value is shown. People must be able to type each of these words.
value_name = { $value ->
    [off] 关闭
    [on] 开启
    [minimal] 最低
    [low] 低
    [medium] 中
    [high] 高
    [xhigh] 超高
    [adaptive] 自适应
    [max] 最高
    [ultra] 极致
    [auto] 自动
    [full] 完整
    [stream] 实时
   *[other] { $value }
    }

## Numbers

digit_groups = { $high },{ $low }
decimal = { $whole }.{ $fraction }
dollars = { $amount } 美元
list_items = { $earlier }、{ $last }
minutes = { $count } 分钟
seconds = { $count } 秒
weekday_and_time = { $time }（{ $weekday ->
    [Mon] 周一
    [Tue] 周二
    [Wed] 周三
    [Thu] 周四
    [Fri] 周五
    [Sat] 周六
   *[Sun] 周日
    }）

## Access, pairing and approvals

no_access = 你无权在这里使用此机器人。
owners_only = 只有所有者才能这样做。
paired = 你已获得批准。请重新发送消息，即可开始。
now_owner = 你现在是此机器人的所有者了。有问题尽管问，也可以查看 /help。
pairing_code =
    我还不认识你（{ $person }）。你的配对码是 { $code }，一小时内有效。所有者可以用下面的命令批准你：

    thinkd pairing approve { $code }
pairing_request = { $person }（自称“{ $name }”）申请使用此机器人。配对码：{ $code }
approved = 已批准 { $person }。
pairing_denied = 已拒绝 { $person }，对方一周内不能再次申请。
many_pairing_requests = 还有更多人在申请使用此机器人。接下来最多 15 分钟内我不再逐一通知。你可以在 People 页面查看，或运行：thinkd pairing list
group_request = 我被添加到了 { $group }。我可以回答那里的所有人吗？
group_added_by = 添加者：{ $person }
group_allowed = 我现在会在 { $group } 中回答。如需撤销，请运行 thinkd groups。
group_denied = 已拒绝 { $group }。
many_group_requests = 我还在被添加到更多群组。接下来最多 15 分钟内我不再逐一通知。你可以在 People 页面查看，或运行：thinkd groups
approval_request =
    要为 { $person } 运行这条命令吗？所有者可在 { $time }内决定。

    { $command }
change_approval_request =
    要为 { $person } 修改 { $file } 中的长期指示吗？所有者可在 { $time }内决定。

    { $diff }
fetch_approval_request =
    要为 { $person } 从 { $host } 获取这个网址吗？它是模型自己拼出来的，请检查其中是否含有隐私内容。所有者可在 { $time }内决定。

    { $url }
command_allowed = 已允许：{ $command }
always_allowed =
    已设为始终允许：{ $subject }

    如需撤销，请发送 /approvals。
approvals_listed = { $count ->
    [0] 没有始终允许的项目。
   *[other] 这些项目无需询问即可运行。用 /approvals revoke ID 可撤销一项。
    }
approvals_cut = 仅显示最近的 { $shown } 项。运行 thinkd approvals 可查看全部。
approvals_are_private = 请在与我的私聊中发送 /approvals。
approval_revoked = 已不再始终允许：{ $subject }
which_approval = 没有使用该 ID 的始终允许项目。用 /approvals 查看列表。
button_revoke = 撤销 { $number }
command_denied = 已拒绝：{ $command }
button_approve = 批准
button_allow = 允许
button_always = 始终允许
button_deny = 拒绝
button_stop = 停止
button_default = 默认
button_expired = 该按钮已失效。
config_rejected = 配置未重新加载，原配置继续生效。{ $problem }

## Commands

command_description = { $command ->
    [think] 设置模型思考的深度
    [t] /think 的简写
    [reasoning] 显示模型的推理过程：开启、关闭、实时，或用 last 查看上一个回答的推理
    [within] 限制模型的思考时间，例如 /within 30s
    [memory] 列出或删除我记下的关于你的笔记
    [tz] 设置你的时区，例如 /tz Asia/Shanghai
    [language] 选择我的提示消息所用的语言
    [now] 停止思考，立即作答
    [harder] 提高一个等级，重新回答上一个问题
    [apply] 把刚设置的等级用于正在生成的回复
    [model] 选择模型
    [fast] 使用服务商的快速模式：自动、开启或关闭
    [verbose] 显示工具调用：开启、完整或关闭
    [trace] 显示插件做了什么：开启或关闭
    [usage] 在每条回复后附上模型、等级和 token 数：开启或关闭
    [retry] 重新回答上一个问题，可指定其他模型或等级
    [stop] 停止当前回复；/stop all 还会丢弃排队中的消息
    [new] 清空对话记录，保留设置
    [compact] 总结对话记录，腾出上下文空间
    [status] 查看当前设置及其来源
    [cost] 查看你的花费和剩余预算
    [approvals] 查看或撤销始终允许的项目（所有者）
    [default] 查看或设置智能体的默认值，例如 /default /t 低（仅限所有者）
    [cron] 列出或删除你的提醒和定时任务
    [undo] 从对话记录中移除上一个问题及其回答
    [whoami] 查看你和本聊天的 ID
    [help] 列出指令和命令
    [start] 打个招呼
   *[other] 查看或更改 { $command }
    }
help_entry = /{ $command } – { $description }
help =
    { $entries }

    单独发送一条指令（如“/t 高”）会更改本聊天的设置；写在消息里则只对那条消息生效。不带值时会显示可选项，用“默认”可恢复默认值。“/t 高 持续 1 小时”和“/t 高 持续 3 条消息”会自动到期。

    我思考时，你再发来的消息会并入你的问题；发送“停止”可以让我停下。
greeting = 你好！有问题尽管问。发送 /t 高 我会想得更深入，发送 /t 关闭 回答最快，发送 /reasoning 实时 可以看着我思考。其余功能见 /help。
history_cleared = 对话记录已清空，你的设置保持不变。
history_cleared_soon = 对话记录将从你的下一条消息起清空，正在生成的回复会先完成。你的设置保持不变。
compacted = 对话记录已总结：{ $count } 条消息已合并为一段简短的摘要。
stopped = { $waiting ->
    [0] 已停止。
   *[other] 已停止。排队中的 { $waiting } 条消息仍会得到回答；/stop all 可以丢弃它们。
    }
nothing_to_stop = 没有可停止的回复。
nothing_to_retry = 没有可重新回答的问题。
nothing_to_undo = 没有你可以撤销的问答。
undone = 上一轮问答已从对话记录中移除。
undone_question = “{ $question }”和我的回答已从对话记录中移除。
undone_unanswered = 你上一个未得到回答的问题已移除。
undo_keeps_effects = 我的工具已执行的操作不会撤销。
undo_is_summarised = 那轮问答已并入摘要，我无法移除它。/new 可以清空全部对话记录。
nothing_to_compact = 没有可总结的对话记录。
whoami = 你是 { $id }。
whoami_owner = 你是 { $id }，身份为所有者。
whoami_linked = 关联身份：{ $person }
whoami_chat = 聊天：{ $chat }

## Refused messages

adapter_busy = 机器人正忙，请稍后再试。
adapter_ignored = 机器人在这里不响应此操作。
empty_message = 消息是空的。
outbox_full = 这里待发送的回复太多，所以我没有接收这条及其后的消息。请重新发送。
queue_full = 我正忙：已有 { $waiting } 条消息在排队，所以这条没有排上。请稍后重发，或使用 /stop all。
near_miss = 我不认识这个命令，所以什么也没做。你是想输入 { $meant } 吗？
takes_no_text = /{ $command } 后面不能带文字，所以什么也没做。请先单独发送它，再发送你的消息。
admins_only = 你不能在这里使用 /{ $command }，只有机器人的所有者和本聊天的管理员可以。
not_your_reply = 这是对别人问题的回复，你不能停止它。
withdrawn = 你排队中的 { $count } 个问题已撤回，不会再回答。
too_many_members = 这里已有 { $limit } 位成员保存了个人设置，达到了上限。写在消息里的指令仍对那条消息生效。
shared_queue_full = 我正忙：已有 { $waiting } 个问题在排队，所以这个没有排上。请稍后重发。接下来十分钟内，我只会用表情回应来标记这类消息。
own_queue_full = 我正忙：你已有 { $waiting } 个问题在排队，所以这个没有排上。请稍后重发。
file_refused = 我无法发送文件 { $name }：{ $cause }
message_refused = 有一条回复无法发送到本聊天：{ $cause }
needs_admin = 只有管理员才能保存“{ $title }”设置。

## Costs and budgets

token_amount = { $count } 个 token
cost_unknown = 未知
cost_partly_known = { $known } + 未知
cost_and_tokens = { $cost }（{ $tokens } 个 token）
cost_own =
    你今天的费用：{ $today }
    你本月的费用：{ $month }
cost_top_spenders = 本月花费最多的用户：
cost_spender = { $who }：{ $spent }
name_with_id = { $name }（{ $id }）
costs_are_estimates = 费用均为估算。每日和每月从 UTC 00:00 起算。
typical_answer = { $level }：约 { $seconds } 秒，费用：{ $cost }
budget_name = { $spenders ->
    [agent] 此机器人的
    [public] 此机器人面向公众的
   *[person] 你的
    }{ $period ->
    [month] 每月
   *[day] 每日
    }预算（{ $amount }）
budget_balance = { $spenders ->
    [agent] 所有人
    [public] 公众
   *[person] 你
    }{ $period ->
    [month] 本月
   *[day] 今天
    }的预算：共 { $limit }，已用 { $spent }，剩余 { $left }
budget_used = { $budget }已用完。{ $resets }
budget_reserved = { $budget }已用完，只剩留给所有者的部分。{ $resets }
budget_resets_tomorrow = 预算将在 UTC 00:00 重置，还有 { $hours } 小时 { $minutes } 分钟。
budget_resets_next_month = 预算将在下月 1 日 UTC 00:00 重置。
budget_warning = { $budget }已用掉 { $percent }%：智能体 { $agent } 已花费 { $spent }。发送 /cost 可查看谁花得最多。
public_budget_warning = { $budget }已用掉 { $percent }%：公众已花费 { $spent }。在你设置 agents.defaults.budget 之前，将一直使用这个默认预算。

## /language

language_chosen = 我会用{ $name }向你发送提示消息。发送 /language auto 可恢复为跟随你的应用语言。
language_automatic = 只要我支持你的应用所用的语言，提示消息就会跟随该语言。
unknown_language = 我不支持“{ $value }”这种语言。

## Notes and time zones

notes_are_private = 笔记属于隐私，所以 /memory 只能在你和我的私聊中使用。
notes_listed = { $count ->
    [0] 我没有关于你的笔记。
   *[other] 你共有 { $count } 条笔记，我最多列出最近的 { $limit } 条。要删除某条，请发送 /memory forget 加上它的编号。
    }
note_forgotten = 笔记已删除。如果本次对话用到过它，请再发送 /new。
which_note = 你没有这条笔记。/memory 会列出所有笔记，/memory forget 3 会删除编号为 3 的那条。
time_zone_is = 你的时区是 { $zone }，当地时间为 { $time }。
job_once = { $number }. { $name }：{ $next } [{ $id }]
job_repeating = { $number }. { $name }：重复执行，下次为 { $next } [{ $id }]
jobs_listed = { $count ->
    [0] 你在这里没有提醒或定时任务。
   *[other] 你共有 { $count } 项，我最多列出接下来的 { $limit } 项。要删除某项，请发送 /cron remove 加上方括号中的 ID。
    }
button_remove_job = 删除 { $number }
job_removed = 任务“{ $name }”已删除。
which_job = 你在这里没有这个任务。/cron 会列出所有任务，/cron remove 加上 ID 可删除一项。
unknown_time_zone = 我不认识这个时区。请用英文给出时区名或它的主要城市，例如 /tz Asia/Shanghai 或 /tz Tokyo。

## Steering

button_answer_now = 立即回答
button_apply_level = 用于本次回复
button_think_harder = 再深入想想
still_thinking = 仍在思考……
answering_now = 这就回答。
already_hurrying = 我已经在完成回答了。
answered_early = （思考尚未结束即作答。）
cannot_think_less = 此模型无法再减少思考，所以回复照常继续。
cannot_think_harder = 那个回答的等级已经是“{ $level }”，此模型没有你可用的更高等级。
harder_is_stale = 该按钮已失效：只能重新思考你最近得到的那个回答。
no_reply_running = 当前没有正在生成的回复。
not_yours_to_steer = 这是对别人问题的回复，你不能调整它。
level_applied = 如果尚未开始作答，本次回复将以“{ $level }”等级继续。
too_many_restarts = 本次回复已重新开始 { $limit } 次，所以将照常继续。
no_last_reasoning = 没有可显示的推理过程。模型没有思考，或者服务商不公开推理过程。
time_limit_has_no_effect = { $model } 在“{ $level }”等级下无法再减少思考，所以时间限制不起作用。
level_expires_after = 再发 { $count } 条消息后恢复原来的等级。
level_expires_in = { $time }后恢复原来的等级。
hours_and_minutes = { $hours } 小时 { $minutes } 分钟
lifetime_is_empty = 等级至少要持续一条消息或一秒钟。

## Settings

setting_title = { $setting ->
    [model] 模型
    [think] 思考等级
    [within] 思考时间限制
    [fast] 快速模式
    [reasoning] 推理过程
    [verbose] 详细日志
    [trace] 插件跟踪
    [usage] 用量显示
   *[other] /{ $setting }
    }
setting_confirmed = { $setting ->
    [think] { $value ->
        [off] 思考已关闭。
       *[other] { $title }已设为“{ $label }”。
        }
    [reasoning] { $value ->
        [on] 每次回答前，推理过程会作为单独的消息显示。
        [stream] 推理过程会在预览中实时显示，最后只保留回答。
       *[off] 推理过程将被隐藏。
        }
    [verbose] { $value ->
        [full] { $title }已设为“完整”：工具的输出也会显示。
        [on] { $title }已开启。
       *[off] { $title }已关闭。
        }
   *[other] { $value ->
        [on] { $title }已开启。
        [off] { $title }已关闭。
       *[other] { $title }已设为“{ $label }”。
        }
    }
setting_cleared = { $title }已重置，现为“{ $value }”（{ $source }）。
setting_line = { $title }：{ $value }（{ $source }）
setting_sentence = { $line }。
agent_defaults =
    智能体 { $agent } 的默认值：
    { $lines }
agent_defaults_changed =
    智能体 { $agent } 的默认值已更改。
    { $lines }
default_not_used_here = 本聊天仍使用自己的设置。{ $line }。
default_usage = 请在 /default 后面写上指令，例如“/default /t 低”，不要附带问题或期限。要恢复为配置文件中的值，请发送“/default /t 默认”。
setting_has_no_default = “{ $title }”没有可设置的默认值。
source_member = 你在本聊天中的个人设置
source_session = 本会话的设置
source_chat = 本聊天的默认值
source_agent = 智能体的默认值
source_model = 为此模型配置的默认值
source_global = 全局默认值
source_built_in = 内置默认值
model_none = 无
model_not_listed = 我在已知的模型中没有找到 { $model }。如果回复失败，请检查拼写。
applies_to_everyone = 此设置对本聊天中的所有人生效。
applies_to_you = 此设置只对你在本聊天中的消息生效。
applies_to_member = 此设置只对 { $name } 在本聊天中的消息生效。
previews_off = 本聊天已关闭预览，所以你看不到推理过程。请改用 /reasoning 开启。
still_reasons = { $model } 无法关闭思考，所以仍会进行推理。
level_not_sent = 这对 { $model } 不起作用，因为不会向它发送思考等级。
level_runs_as = 在此模型上，“{ $level }”等级按“{ $other }”运行。
no_fast_tier = { $model } 没有快速模式，所以这对它不起作用。
level_lowered_to_cap = 这里的思考等级上限是“{ $cap }”，所以用“{ $used }”代替“{ $asked }”。
level_replaced = { $model } 没有“{ $asked }”这个思考等级，所以改用“{ $used }”。
level_capped = 这里的思考等级上限是“{ $cap }”。
model_above_cap = 这里的思考等级上限是“{ $cap }”，而 { $model } 没有这么低的等级。
lowest_level_above_cap = 这里的思考等级上限是“{ $cap }”，但 { $model } 的最低等级“{ $level }”也高于上限，它将按该等级运行。
no_options = 没有可选项。
options = 可选项：{ $options }。
options_and_more = 可选项：{ $options }，另有 { $more } 项。
unknown_model = 这里没有名为“{ $value }”的模型。
unknown_value = “{ $value }”不是 /{ $setting } 的有效值。
unknown_level_or_model =
    “{ $value }”既不是思考等级，也不是这里的模型。
    等级：{ $levels }。
    /model 会列出模型。
ambiguous_model = 有多个模型都叫“{ $value }”。
model_lacks_level = { $model } 没有“{ $level }”这个思考等级。
level_needs_model = 思考等级“{ $level }”需要支持它的模型。
nothing_changed = { $reason }未作任何更改。
message_not_run = { $reason }你的消息未被处理。

## /status

status_agent = 智能体：{ $agent }
status_session = 会话：{ $session }
status_speed = { $mode ->
    [on] 速度：快速（{ $source }）
    [auto] 速度：自动（{ $source }）
   *[off] 速度：标准（{ $source }）
    }
status_request_fields = 发送给服务商的参数：{ $fields ->
    [nothing] 无
   *[other] { $fields }
    }
status_context = 上下文：{ $used } / { $window } 个 token（{ $percent }%）
status_context_unknown = 上下文：可容纳 { $window } 个 token；下一条回复后可知已用多少
status_replying = 正在回复，另有 { $waiting } 条在排队
status_fallback = 最近一条回复来自备用模型 { $model }，其等级为“{ $level }”。
status_latest_pick = 最近选用：{ $level }
status_no_pick = 尚未选定等级，暂用“{ $level }”

## Around an answer

reasoning_title = 推理过程
reply_cut = 回复因达到 token 上限而被截断。你可以让我继续，或降低思考等级。
reply_interrupted = 本次回复屡次被重启打断，已放弃。请重新提问。
done_by_other_replica = 另一个实例已处理完毕，结果见对话记录。
failed_on_other_replica = 另一个实例接手了，但没有留下回答。
no_model = 尚未设置模型。请设置某个服务商的密钥（如 ANTHROPIC_API_KEY、OPENAI_API_KEY 或 GEMINI_API_KEY），或启动装有模型的 Ollama，然后重启 thinkd。也可以运行“thinkd init”，或在配置的 agents.defaults.model 中指定模型。
fallback_used =
    { $cause }
    改由 { $model } 回答，思考等级为“{ $level }”。
footer = { $model } · { $level } · { $input } · { $output } token · { $seconds } 秒 · { $cost }
footer_input = 输入 { $tokens }
footer_cached_input = 输入 { $tokens }（{ $percent }% 来自缓存）
footer_cost = 约 { $cost }
footer_cost_unknown = 费用未知
tokens_split = 思考 { $thinking } + 回答 { $answer }
tokens_estimated = 约 { $split } = { $total }
tool_line = { $emoji } { $title }：{ $explanation }
tool_finished = ✅ { $title }已完成：{ $explanation }
tool_no_output = { $emoji } { $title }：没有输出。
tool_output =
    { $emoji } { $title }的输出：
    { $output }
tool_failed = ⚠️ { $title }失败：{ $reason }
tool_failure_hidden = 用 /verbose 完整 可查看原因

## Damaged data

conversation_damaged = 本次对话的存储数据已损坏，我无法读取。请发送 /new 开始新的对话。
queued_message_damaged = 一条等待回答的消息在我的存储中损坏了。请重新发送。
unsent_message_damaged = 我的一条消息在发出之前就在存储中损坏了。/retry 会重新回答你的上一个问题。
history_entry_damaged = 这部分对话已损坏。请发送 /new 开始新的对话。

## Attachments

cannot_read = 我无法读取这个文件（{ $name }）：{ $reason }。
attachment_unsupported = 我只能读取文本、照片、音频，以及 PDF、docx、xlsx 和 pptx 文件
attachment_needs_vision = 此模型不接受图片；/model 会列出其他模型
attachment_too_large = 文件超过了 { $size }
attachment_empty = 文件是空的
too_many_attachments = 每条消息我最多读取 { $limit } 个文件
attachment_lost = 我保存的副本已丢失或损坏，请重新发送
attachment_saved = 我已把它保存到工作区的 { $path }
attachment_not_stored = 我没能保存它，很可能是磁盘已满；请稍后重发
image_too_many_pixels = 图片像素过多，请发送小一些的
image_undecodable = 图片已损坏，或太大而无法解码
document_has_no_text = 其中没有可提取的文字；如果是扫描件，请把各页作为照片发送
document_encrypted = 文件需要密码，请发送没有密码的副本
document_too_long = 其中的文字超过了 { $kilobytes } KB，请只发送一部分
document_unreadable = 文件已损坏，或读取所需的内存或时间过多
transcript_title = 语音转写
transcription_off = 语音转写已关闭
no_speech_model = 我没有语音识别模型；所有者可以在 tools.media.audio.models 中指定一个，如果本聊天用的不是本地模型，也可以设置 OpenAI、Groq、Mistral 或 Gemini 的密钥
audio_unsupported = 我只能转写 Ogg、MP3、M4A、WAV、FLAC 和 WebM 音频
no_speech = 我没有听到有人说话
transcription_failed = 转写失败。{ $cause }
attachment_download_failed = 下载失败（{ $cause }）

## Heartbeats and scheduled jobs

prompt_has_no_question = 提示词里要有给模型的文字，不能只有指令或命令。
skipped_still_running = 上一次运行尚未结束。
skipped_empty_checklist = 检查清单是空的。请编辑工作区中的 HEARTBEAT.md，或使用 `thinkd heartbeat scratch`。
skipped_outside_hours = 当时不在活跃时段内。
skipped_idle = 接收者未发言的时间已超过 pauseAfterIdle。
skipped_no_owner = 还没有可通知的所有者。请使用 `thinkd open` 给出的所有者链接，或设置一个目标。
skipped_no_bot = 负责向该目标发送消息的机器人已不在配置中。
skipped_no_agent = 它的智能体已不在配置中。
skipped_no_access = 它的创建者已无权在该聊天中发言。
missed_too_late = 到期一个多小时后 thinkd 才恢复运行。
heartbeat_failing = 心跳检查屡次失败，恢复正常之前将降低运行频率。{ $cause }
reminder = 提醒：{ $words }
reminder_was_due = （原定时间：{ $time }。）
superseded = 它还在等待发送时，就被更新的结果取代了。
delivery_refused = 平台拒绝了这条消息：{ $cause }
job_failed = 定时任务“{ $name }”失败了。{ $cause }

## Errors of models and providers

provider_needs_key = 服务商 { $provider } 需要 API 密钥，请设置 models.providers.{ $provider }.apiKey。
model_declined = { $model } 拒绝回答（{ $reason }）。
reply_malformed = { $model } 没有完成回复（{ $reason }）。
provider_unreachable = 无法连接服务商 { $provider }（{ $reason }）。
model_silent = { $model } 已有 { $seconds } 秒没有发来任何内容。
connection_interrupted = 回复过程中，与 { $provider } 的连接中断了。
invalid_stream = 服务商 { $provider } 发来的内容不符合 { $api } 格式，请检查它的 baseUrl 和 api。
reply_over_limit = { $model } 超出了单次回复 8 MB 或一小时的上限。
key_missing = 缺少 { $provider } 的密钥，请设置 { $variable } 或 models.providers.{ $provider }.apiKey。
invalid_header = { $provider } 的密钥或某个请求头含有 HTTP 请求头不允许的字符。
key_rejected = 服务商 { $provider } 拒绝了 API 密钥（{ $cause }）。
authentication_error = 身份验证错误
quota_used = { $provider } 的配额或余额已用完（{ $cause }）。
provider_redirects = 服务商 { $provider } 重定向了请求（{ $cause }），请把它的 baseUrl 设为最终地址。
model_access_denied = 服务商 { $provider } 不允许访问 { $model }（{ $cause }）。
model_not_found = 服务商 { $provider } 的地址上没有模型 { $model }（{ $cause }）。
rate_limited = 服务商 { $provider } 正在限制请求频率（{ $cause }）。
context_overflow = 内容超出了 { $model } 的上下文容量（{ $cause }）。
reasoning_rejected = 服务商 { $provider } 拒绝了先前的推理过程（{ $cause }）。
provider_failed = 服务商 { $provider } 出现故障（{ $cause }）。
request_refused = 服务商 { $provider } 拒绝了请求（{ $cause }）。
workspace_needed = { $provider } 的密钥不属于某个特定的工作区，请在 models.providers.{ $provider }.headers 中设置 anthropic-workspace-id。
history_withheld = 服务商 { $provider } 拒绝接受本聊天中先前的 { $count } 条消息或工具输出，所以模型不会再看到这些内容。
level_rejected = { $model } 拒绝了思考等级“{ $asked }”，所以改用“{ $used }”。
level_field_rejected = { $model } 拒绝了思考等级“{ $asked }”，所以不再发送等级，由模型按自己的默认值运行。
model_needs_runtime = { $model } 需要通过它的命令行程序运行，不能直接调用。
no_fallback_answered = { $first }备用模型也都没有回答。{ $cause }
token_limit_before_answer = { $model } 还没作答就达到了 token 上限，请试试更低的思考等级。
empty_reply = { $model } 的回复是空的。
nothing_after_tools = 模型使用了工具，之后没有再说什么。
empty_summary = { $model } 给出的摘要是空的。
tool_step_limit = 每条消息最多调用 { $steps } 步工具，我已达到上限并停下。

## Errors of the claude and codex programs

programs_busy = 已有 { $count } 个模型程序在运行，请稍后再试。
program_not_found = 找不到 { $name } 程序：请安装它，或在服务商的“command”中给出它的路径。
program_cannot_start = 无法启动 { $name } 程序：{ $kind }。
program_failed = { $name } 程序运行失败：{ $cause }。
program_not_signed_in = { $name } 程序尚未登录，或它的密钥被拒绝了。
program_exited = { $name } 程序还没作答就退出了，退出码为 { $code }。
program_killed = { $name } 程序被强制终止了。
program_silent = 它已有 { $seconds } 秒没有输出
program_call_limit = 调用模型 { $calls } 次后仍没有回答
program_turn_interrupted = 本轮对话被中断
history_not_written = 无法把对话记录写入供 claude 使用的文件：{ $kind }。
program_refused = 模型拒绝回答
program_reply_interrupted = 回复中断了

## Titles of tools

title_unknown = 工具
title_exec = 执行命令
title_read = 读取
title_write = 写入
title_edit = 编辑
title_send_file = 发送文件
title_llm_task = LLM 任务
title_subagent = 子智能体
title_web_fetch = 获取网页
title_web_search = 网页搜索
title_memory = 记忆
title_skill = 技能
file_is_personal = 该文件是私人文件
file_is_empty = 文件是空的
file_too_large_to_send = 文件太大，无法在本聊天中发送
file_has_no_recipient = 没有可接收该文件的对象
too_many_files_sent = 文件过多
title_cron = 定时任务
title_in_subagent = { $title }（子智能体 { $number }）

## Why a tool failed

timed_out = { $seconds } 秒后超时
exit_code = 退出码 { $code }
ended_by_signal = 被信号终止
bad_arguments = 参数有误
store_failed = 存储出错
no_such_tool = 没有这个工具
owner_refused = 所有者已拒绝
approval_expired = 未及时获得批准
fetch_failed = 无法读取该页面
search_failed = 搜索出错
address_not_public = 该地址不是公网地址
url_not_given = 没有人提供过这个网址
outside_workspace = 该路径在工作区之外
permission_denied = 没有权限
no_such_file = 没有这个文件
io_failed = 读写出错
file_not_editable = 无法编辑该文件
change_too_large = 改动太大，无法展示给所有者
file_changed_meanwhile = 等待批准期间文件已被改动
edit_text_missing = 文件中没有这段文字
edit_text_ambiguous = 这段文字出现了不止一次
reply_not_json = 回复不是 JSON
too_many_subagents = 子智能体过多
no_such_model = 没有这个模型
level_not_available = 该思考等级不可用
model_did_not_answer = 模型没有回答
too_many_notes = 笔记过多
no_such_note = 没有这条笔记
notes_busy = 笔记正在被修改
server_no_result = 服务器没有返回结果
server_refused = 服务器拒绝了调用
server_lost = 与服务器的连接已断开
server_unavailable = 服务器不可用
server_timed_out = 服务器没有及时响应
tool_reported_error = 工具报告了错误
too_many_jobs = 定时任务过多

## Lines of /trace

memory_skipped = Active Memory：本聊天为多人共用，已跳过
tools_withheld = 有其他人在本会话中发过言，所以所有者专用的工具已停用；/new 可清空会话
memory_failed = Active Memory：失败（{ $error }）
memory_recalled = Active Memory：从 { $total } 条笔记中找到 { $count } 条，用时 { $time } 毫秒
mcp_trace = MCP { $server }：{ $outcome }
mcp_tools = { $count } 个工具
mcp_unavailable = 不可用：{ $cause }

## What a shell command does

shell_action = { $action ->
    [check_js_syntax] 检查 JS 语法
    [run_inline_javascript] 运行内联 JavaScript
    [run_node] 运行 node
    [run_inline_python] 运行内联 Python
    [run_python_module] 运行 Python 模块
    [run_python] 运行 Python
    [check_git_status] 查看 git 状态
    [show_git_changes] 查看 git 改动
    [show_git_history] 查看 git 历史
    [run_git] 运行 git
    [run_tests] 运行测试
    [run_cargo] 运行 cargo
    [run_npm] 运行 npm
    [run_make] 运行 make
    [list_files] 列出文件
    [find_files] 查找文件
    [search] 搜索
    [show] 查看
    [show_first_lines] 查看开头几行
    [show_last_lines] 查看末尾几行
    [count_text] 统计文本
    [create_folder] 创建文件夹
    [remove] 删除
    [copy] 复制
    [move] 移动
    [fetch_url] 获取网址内容
    [print_text] 输出文本
    [show_current_folder] 查看当前文件夹
    [show_date] 查看日期
    [check_disk_space] 检查磁盘空间
    [list_processes] 列出进程
    [wait] 等待
   *[other] 运行命令（{ $action }）
    }
shell_action_on = { $action ->
    [check_js_syntax] 检查 { $operand } 的 JS 语法
    [run_node] 用 node 运行 { $operand }
    [run_python_module] 运行 Python 模块 { $operand }
    [run_python] 用 Python 运行 { $operand }
    [run_git] 运行 git { $operand }
    [run_cargo] 运行 cargo { $operand }
    [run_npm] 运行 npm { $operand }
    [run_make] 运行 make { $operand }
    [list_files] 列出 { $operand } 中的文件
    [find_files] 在 { $operand } 中查找文件
    [search] 搜索 { $operand }
    [show] 查看 { $operand }
    [show_first_lines] 查看 { $operand } 的开头几行
    [show_last_lines] 查看 { $operand } 的末尾几行
    [count_text] 统计 { $operand } 中的文本
    [create_folder] 创建文件夹 { $operand }
    [remove] 删除 { $operand }
    [copy] 复制 { $operand }
    [move] 移动 { $operand }
   *[other] 对 { $operand } 运行命令（{ $action }）
    }
shell_run = 运行 { $program }
shell_write_to = 写入 { $file }
shell_unknown = 运行命令
shell_then = { $first }，然后{ $second }
shell_and_more = { $actions }等
