//! The methods of the Bot API.

use std::{
    fs::File,
    future::pending,
    io::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{
    super::{Call, CallKind, Failure, items, multipart, platform_state::PlatformState},
    Bot, DATE, Inbox, chat_id, person, refusal, rules,
};

pub(super) fn router(bot: Arc<Bot>) -> Router {
    let router = Router::new().route("/{token}/{method}", post(answer));
    router.route("/file/{token}/files/{id}", get(download)).with_state(bot)
}

async fn download(
    State(bot): State<Arc<Bot>>,
    Path((token, id)): Path<(String, String)>,
) -> Result<Vec<u8>, StatusCode> {
    let file = bot.inbox.read(|inbox| inbox.files.get(&id).cloned());
    file.filter(|_| token == format!("bot{}", bot.token())).ok_or(StatusCode::NOT_FOUND)
}

async fn answer(
    State(bot): State<Arc<Bot>>,
    Path((token, method)): Path<(String, String)>,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, Json<Value>) {
    let body = multipart::fields(&headers, &body)
        .unwrap_or_else(|| serde_json::from_slice(&body).unwrap());
    let call = bot.read(method.to_lowercase(), body);
    save_for_validation(&call);
    let outcome = match bot.state.change(|state| state.record(&call)) {
        _ if token != format!("bot{}", bot.token()) => Err(refusal(401, "Unauthorized")),
        None => bot.perform(&call).await,
        Some(Failure::Unanswered) => bot.perform(&call).await.and(Err(Failure::Hang)),
        Some(failure) => Err(failure),
    };
    let (status, body) = match outcome {
        Ok(result) => (200, json!({"ok": true, "result": result})),
        Err(Failure::Refuse(status, body)) => (status, body),
        Err(Failure::RateLimit(seconds)) => (
            429,
            json!({
                "ok": false, "error_code": 429, "parameters": {"retry_after": seconds},
                "description": format!("Too Many Requests: retry after {seconds}"),
            }),
        ),
        Err(Failure::Hang | Failure::Unanswered) => pending().await,
    };
    (StatusCode::from_u16(status).unwrap(), Json(body))
}

/// Appends `call` to the file that `.ci/telegram_calls.py` reads, if one is named.
fn save_for_validation(call: &Call) {
    if let Some(path) = std::env::var_os("THINKD_TELEGRAM_CALLS") {
        let mut body = call.body.clone();
        body.as_object_mut().map(|fields| fields.remove("upload"));
        let line = format!("{}\n", json!({"method": call.method, "body": body}));
        let mut file = File::options().create(true).append(true).open(path).unwrap();
        file.write_all(line.as_bytes()).unwrap();
    }
}

impl Bot {
    fn read(&self, method: String, body: Value) -> Call {
        let kind = match method.as_str() {
            "sendmessage" | "sendrichmessage" | "sendphoto" | "senddocument" => CallKind::Send,
            "editmessagetext" => CallKind::Edit,
            "deletemessage" => CallKind::Delete,
            "sendmessagedraft" => CallKind::Draft,
            "sendchataction" => CallKind::Typing,
            "answercallbackquery" => CallKind::Respond,
            _ => CallKind::Other,
        };
        let mut chat = chat_id(&body["chat_id"], body["message_thread_id"].as_u64());
        // A call about a message does not name its topic.
        if let Some(id) = body["message_id"].as_u64() {
            self.state.read(|state| {
                let topics = format!("{chat}:");
                let mut topics = state.chats.iter().filter(|(key, _)| key.starts_with(&topics));
                if let Some((key, _)) = topics.find(|(_, all)| all.iter().any(|it| it.id == id)) {
                    chat.clone_from(key);
                }
            });
        }
        let text = match body.get("rich_message") {
            Some(rich) => rich.to_string(),
            None => {
                body["text"].as_str().or(body["caption"].as_str()).unwrap_or_default().to_owned()
            }
        };
        Call { kind, method, chat, text, body, at: Instant::now() }
    }

    async fn perform(&self, call: &Call) -> Result<Value, Failure> {
        if let Err(broken) = rules::check(call) {
            self.state.change(|state| state.violations.push(format!("{}: {broken}", call.method)));
            return Err(refusal(400, &format!("Bad Request: {broken}")));
        }
        let set_webhook =
            |url: Option<&str>| self.inbox.change(|it| it.webhook = url.map(Into::into));
        match call.method.as_str() {
            "getupdates" => return self.poll(&call.body).await,
            "sendmessage" | "sendrichmessage" | "sendphoto" | "senddocument"
            | "editmessagetext" | "deletemessage" => {
                return self.state.change(|state| self.write(state, call));
            }
            "getme" => {
                let mut me = self.user();
                me["can_read_all_group_messages"] = true.into();
                return Ok(me);
            }
            "getfile" => {
                let id = call.body["file_id"].as_str().unwrap_or_default();
                return Ok(
                    json!({"file_id": id, "file_unique_id": id, "file_path": format!("files/{id}")}),
                );
            }
            "getwebhookinfo" => {
                return Ok(
                    json!({"url": self.inbox.read(|it| it.webhook.clone().unwrap_or_default())}),
                );
            }
            "getchatadministrators" => return Ok(self.admins(&call.body["chat_id"])),
            "setmessagereaction" => {
                let id = call.body["message_id"].as_u64().unwrap();
                let emoji = call.body["reaction"][0]["emoji"].as_str().unwrap().to_owned();
                self.inbox.change(|inbox| inbox.reactions.insert(id, emoji));
            }
            "setwebhook" => set_webhook(call.body["url"].as_str()),
            "deletewebhook" => set_webhook(None),
            "sendmessagedraft" | "sendchataction" | "answercallbackquery" | "setmycommands" => {}
            _ => return Err(refusal(404, "Not Found: method not found")),
        }
        Ok(true.into())
    }

    fn admins(&self, chat: &Value) -> Value {
        let member =
            |user| json!({"status": "creator", "is_anonymous": false, "user": person(user)});
        self.inbox.read(|inbox| {
            inbox
                .admins
                .iter()
                .filter(|(id, _)| id == chat)
                .map(|(_, user)| member(*user))
                .collect()
        })
    }

    fn write(&self, state: &mut PlatformState, call: &Call) -> Result<Value, Failure> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let rows = items(&call.body["reply_markup"]["inline_keyboard"]);
        let buttons: Vec<_> = rows
            .iter()
            .flat_map(items)
            .map(|it| (text(&it["text"]), text(&it["callback_data"])))
            .collect();
        let id = call.body["message_id"].as_u64().unwrap_or_else(|| self.message_id());
        let refused = |why| Err(refusal(400, &format!("Bad Request: {why}")));
        match (call.kind, state.find(&call.chat, id)) {
            (CallKind::Delete, None) => return refused("message to delete not found"),
            (CallKind::Delete, Some(_)) => return Ok(state.remove(&call.chat, id).into()),
            (CallKind::Edit, None) => return refused("message to edit not found"),
            (CallKind::Edit, Some(old))
                if (&old.text, &old.buttons, &old.body["entities"])
                    == (&call.text, &buttons, &call.body["entities"]) =>
            {
                return refused("message is not modified");
            }
            _ => state.show(call, id, buttons),
        }
        Ok(
            json!({"message_id": id, "date": DATE, "chat": {"id": call.body["chat_id"]}, "text": call.text}),
        )
    }

    async fn poll(&self, body: &Value) -> Result<Value, Failure> {
        let own = self.inbox.change(|inbox| {
            // An offset far past the queue's end is ignored.
            let offset = body["offset"].as_u64().filter(|offset| *offset <= inbox.count + 11);
            while inbox.pending.pop_front_if(|it| it["update_id"].as_u64() < offset).is_some() {}
            inbox.polls += 1;
            inbox.polls
        });
        let has_news = |inbox: &Inbox| {
            let disturbed = inbox.polls != own || inbox.webhook.is_some();
            (disturbed || inbox.repeat || !inbox.pending.is_empty()).then_some(())
        };
        let timeout = Duration::from_secs(body["timeout"].as_u64().unwrap_or_default());
        tokio::time::timeout(timeout, self.inbox.until(has_news)).await.ok();
        self.inbox.change(|inbox| {
            if inbox.webhook.is_some() {
                return Err(refusal(
                    409,
                    "Conflict: can't use getUpdates method while webhook is active",
                ));
            }
            if inbox.polls != own {
                return Err(refusal(409, "Conflict: terminated by other getUpdates request"));
            }
            if std::mem::take(&mut inbox.repeat) {
                inbox.pending.push_back(inbox.latest.clone());
            }
            Ok(inbox.pending.iter().take(100).cloned().collect())
        })
    }
}
