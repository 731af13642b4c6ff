//! Discord's REST API.

use std::{
    collections::HashMap,
    future::pending,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Path, State},
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Response},
    routing::{any, get},
};
use serde_json::{Value, json};

use super::{
    super::{Call, CallKind, Failure, items, multipart, platform_state::PlatformState},
    Bot, DIRECT, Discord, Records,
    guild::Guild,
    payloads::{self, me, person},
    refusal,
};

const EPHEMERAL: u64 = 64;

/// A rate limit that is refilled when its window ends.
pub(super) struct Bucket {
    size: u32,
    window: Duration,
    remaining: u32,
    resets_at: Instant,
}

impl Bucket {
    pub(super) fn new(size: u32, window: Duration) -> Self {
        Self { size, window, remaining: size, resets_at: Instant::now() }
    }

    /// Counts a call. Returns whether it is allowed, and its headers.
    fn take(&mut self, now: Instant) -> (bool, [(&'static str, String); 3]) {
        if now >= self.resets_at {
            (self.remaining, self.resets_at) = (self.size, now + self.window);
        }
        let is_allowed = self.remaining > 0;
        self.remaining = self.remaining.saturating_sub(1);
        let headers = [
            ("x-ratelimit-bucket", "messages".to_owned()),
            ("x-ratelimit-remaining", self.remaining.to_string()),
            ("x-ratelimit-reset-after", (self.resets_at - now).as_secs_f64().to_string()),
        ];
        (is_allowed, headers)
    }
}

pub(super) fn router() -> Router<Arc<Bot>> {
    Router::new().route("/api/v10/{*path}", any(answer)).route("/files/{id}", get(download))
}

async fn download(
    State(bot): State<Arc<Bot>>,
    Path(id): Path<String>,
) -> Result<Vec<u8>, StatusCode> {
    bot.records.read(|records| records.files.get(&id).cloned()).ok_or(StatusCode::NOT_FOUND)
}

async fn answer(
    State(bot): State<Arc<Bot>>,
    verb: Method,
    Path(path): Path<String>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let query: HashMap<_, _> =
        url::form_urlencoded::parse(uri.query().unwrap_or("").as_bytes()).collect();
    let fields = multipart::fields(&headers, &body).or_else(|| serde_json::from_slice(&body).ok());
    let body = fields.unwrap_or_else(|| json!(query));
    let route: Vec<_> = std::iter::once(verb.as_str()).chain(path.split('/')).collect();
    let call = bot.read(&route, body);
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (is_allowed, limit_headers) = match route[..] {
        ["POST", "channels", _, "messages"] => {
            bot.records.change(|it| Some(it.message_limit.as_mut()?.take(call.at))).unzip()
        }
        _ => (None, None),
    };
    let outcome = match bot.state.change(|state| state.record(&call)) {
        _ if header("authorization") != format!("Bot {}", Discord::TOKEN) => {
            Err(refusal(401, 0, "401: Unauthorized"))
        }
        _ if !header("user-agent").starts_with("DiscordBot (https://") => {
            Err(refusal(403, 40333, "blocked"))
        }
        _ if is_allowed == Some(false) => Err(Failure::RateLimit(1)),
        None => bot.perform(&route, &call),
        Some(Failure::Unanswered) => bot.perform(&route, &call).and(Err(Failure::Hang)),
        Some(failure) => Err(failure),
    };
    let (status, body) = match outcome {
        Ok(Value::Null) => return StatusCode::NO_CONTENT.into_response(),
        Ok(body) => {
            bot.records.change(|it| {
                it.responses
                    .iter_mut()
                    .for_each(|all| all.push((call.method.clone(), body.clone())))
            });
            (200, body)
        }
        Err(Failure::Refuse(status, body)) => (status, body),
        Err(Failure::RateLimit(seconds)) => {
            (429, json!({"message": "Slow down.", "retry_after": seconds as f64}))
        }
        Err(Failure::Hang | Failure::Unanswered) => pending().await,
    };
    (StatusCode::from_u16(status).unwrap(), limit_headers, Json(body)).into_response()
}

impl Bot {
    fn read(&self, route: &[&str], body: Value) -> Call {
        let original = self.records.read(|it| it.interactions.get(&interaction(route)?)?.original);
        let is_public = body["flags"].as_u64().unwrap_or_default() & EPHEMERAL == 0;
        let kind = match route {
            ["POST", "channels", _, "messages"] => CallKind::Send,
            ["POST", "webhooks", ..] if is_public => CallKind::Send,
            ["PATCH", .., "@original"] if original.is_none() => CallKind::Send,
            ["PATCH", ..] => CallKind::Edit,
            ["DELETE", ..] => CallKind::Delete,
            [.., "typing"] => CallKind::Typing,
            ["POST", "interactions" | "webhooks", ..] => CallKind::Respond,
            _ => CallKind::Other,
        };
        let chat = match route {
            [_, "channels", channel, ..] => Some((*channel).to_owned()),
            _ => self
                .records
                .read(|it| Some(it.interactions.get(&interaction(route)?)?.chat.clone())),
        };
        let text = message(&body)["content"].as_str().unwrap_or_default().to_owned();
        let method = format!("{} {}", route[0], route[1..].join("/"));
        Call { kind, method, chat: chat.unwrap_or_default(), text, body, at: Instant::now() }
    }

    fn perform(&self, route: &[&str], call: &Call) -> Result<Value, Failure> {
        if let Err(broken) = check(call) {
            self.state.change(|state| state.violations.push(format!("{}: {broken}", call.method)));
            return Err(refusal(400, 50035, "Invalid Form Body"));
        }
        Ok(match route {
            ["GET", "users", "@me"] => me(),
            ["GET", "applications", "@me"] => {
                let flags = u64::from(self.gateway.read(|gateway| gateway.grants_content)) << 19;
                payloads::application(flags)
            }
            ["GET", "gateway", "bot"] => json!({
                "url": self.socket_url("/gateway"), "shards": self.gateway.read(|gateway| gateway.shards),
                "session_start_limit": {"total": 1000, "remaining": 999, "reset_after": 0, "max_concurrency": 16},
            }),
            ["PUT", "applications", _, "commands"] => {
                items(&call.body).iter().map(payloads::registered_command).collect()
            }
            ["POST", "users", "@me", "channels"] => {
                payloads::direct_channel(&(DIRECT + number(&call.body["recipient_id"])).to_string())
            }
            ["POST", "channels", _, "typing"] => Value::Null,
            ["POST", "webhooks", ..] if call.kind == CallKind::Respond => {
                payloads::message(self.id(), &call.chat, me(), &call.text)
            }
            ["GET", "channels", _, "messages", id] => self
                .records
                .read(|records| records.fetched(&call.chat).find(|message| message["id"] == *id))
                .ok_or(refusal(404, 10008, "Unknown Message"))?,
            ["GET", "channels", id] => {
                let parent = self.records.read(|records| records.threads.get(*id).cloned());
                self.guild.read(|guild| guild.channel(id, parent))
            }
            ["GET", "guilds", _] => self.guild.read(Guild::describe),
            ["GET", "guilds", _, "members", user] => {
                let user = user.parse().unwrap();
                let mut member = self.guild.read(|guild| guild.member(user));
                member["user"] = person(user);
                member
            }
            ["PUT", "channels", _, "messages", id, "reactions", emoji, "@me"] => {
                self.records.change(|records| {
                    records.reactions.entry(id.parse().unwrap()).or_default().push((*emoji).into())
                });
                Value::Null
            }
            ["GET", "channels", _, "messages"] => self.records.read(|records| records.page(call)),
            _ => self.records.change(|records| {
                self.state.change(|state| self.write(records, state, route, call))
            })?,
        })
    }

    fn write(
        &self,
        records: &mut Records,
        state: &mut PlatformState,
        route: &[&str],
        call: &Call,
    ) -> Result<Value, Failure> {
        let interaction = interaction(route).and_then(|id| records.interactions.get_mut(&id));
        let id = match (route, interaction) {
            (["POST", "channels", _, "messages"], _) if call.body["enforce_nonce"] == true => {
                let nonce = format!("{} {}", call.chat, call.body["nonce"]);
                if let Some(earlier) = records.nonces.get(&nonce) {
                    return Ok(payloads::message(*earlier, &call.chat, me(), &call.text));
                }
                *records.nonces.entry(nonce).or_insert(self.id())
            }
            (["POST", "channels", _, "messages"], _) => self.id(),
            (["POST", "webhooks", _, _], Some(interaction)) if interaction.acknowledged => {
                self.id()
            }
            ([_, "channels", _, "messages", id] | [_, "webhooks", _, _, "messages", id], _)
                if *id != "@original" =>
            {
                let shown = state.find(&call.chat, id.parse().unwrap());
                shown.ok_or(refusal(404, 10008, "Unknown Message"))?.id
            }
            ([.., "callback"], Some(interaction)) => {
                if std::mem::replace(&mut interaction.acknowledged, true) {
                    state.violations.push(format!("{}: acknowledged twice", call.method));
                }
                return Ok(Value::Null);
            }
            ([.., "@original"], Some(interaction)) if interaction.acknowledged => {
                *interaction.original.get_or_insert(self.id())
            }
            _ => return Err(refusal(404, 10015, "Unknown Webhook")),
        };
        if call.kind == CallKind::Delete {
            state.remove(&call.chat, id);
            return Ok(Value::Null);
        }
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        state.show(
            call,
            id,
            buttons(&call.body).map(|it| (text(&it["label"]), text(data(it)))).collect(),
        );
        Ok(payloads::message(id, &call.chat, me(), &call.text))
    }
}

impl Records {
    /// The messages that follow `after`, newest first.
    fn page(&self, call: &Call) -> Value {
        let all = self.fetched(&call.chat);
        let later = all.filter(|message| number(&message["id"]) > number(&call.body["after"]));
        let page: Vec<_> = later.take(number(&call.body["limit"]) as usize).collect();
        page.into_iter().rev().collect()
    }

    /// A channel's messages as REST gives them. Unlike events, they name no server and no member.
    fn fetched(&self, channel: &str) -> impl Iterator<Item = Value> {
        self.history.get(channel).into_iter().flatten().cloned().map(|mut message| {
            json_patch::merge(&mut message, &json!({"guild_id": null, "member": null}));
            message
        })
    }
}

fn interaction(route: &[&str]) -> Option<u64> {
    route.iter().find_map(|part| part.strip_prefix("canary")?.parse().ok())
}

fn number(text: &Value) -> u64 {
    text.as_str().unwrap().parse().unwrap()
}

/// The message in a body, which a response to an interaction wraps.
fn message(body: &Value) -> &Value {
    body.get("data").unwrap_or(body)
}

/// Each button, and each option of a select menu.
fn buttons(body: &Value) -> impl Iterator<Item = &Value> {
    let components = items(&body["components"]).iter().flat_map(|row| items(&row["components"]));
    components.flat_map(|it| {
        if it["type"] == 3 { items(&it["options"]) } else { std::slice::from_ref(it) }
    })
}

/// What a press of a button or an option sends back.
fn data(button: &Value) -> &Value {
    button.get("value").unwrap_or(&button["custom_id"])
}

fn check(Call { kind, text, body, .. }: &Call) -> Result<(), &'static str> {
    let sized = |value: &Value, most| {
        value.as_str().is_some_and(|it| (1..=most).contains(&it.chars().count()))
    };
    let is_named = |it: &Value| {
        let is_lower = it["name"].as_str().is_some_and(|name| !name.contains(char::is_uppercase));
        is_lower && sized(&it["name"], 32) && sized(&it["description"], 100)
    };
    let (message, rows) = (message(body), items(&body["components"]));
    let ids: std::collections::HashSet<_> = buttons(body).map(|it| data(it).as_str()).collect();
    let rules = [
        (
            matches!(kind, CallKind::Send | CallKind::Edit)
                && text.trim().is_empty()
                && body["upload"].is_null(),
            "the message is empty",
        ),
        (text.chars().count() > 2000, "the message is too long"),
        (!text.is_empty() && message["allowed_mentions"]["parse"] != json!([]), "it may ping"),
        (body["nonce"].is_string() && !sized(&body["nonce"], 25), "the nonce is too long"),
        (
            rows.len() > 5 || rows.iter().any(|row| items(&row["components"]).len() > 5),
            "too many buttons",
        ),
        (
            buttons(body).any(|it| {
                !sized(data(it), 100)
                    || !sized(&it["label"], if it["value"].is_null() { 80 } else { 100 })
            }),
            "a bad button",
        ),
        (buttons(body).count() > 25, "too many options"),
        (ids.len() < buttons(body).count(), "two buttons share an id"),
        (items(&message["choices"]).len() > 25, "too many choices"),
        (
            !items(body)
                .iter()
                .all(|it| is_named(it) && items(&it["options"]).iter().all(is_named)),
            "a bad command",
        ),
    ];
    rules.into_iter().find(|(broken, _)| *broken).map_or(Ok(()), |(_, rule)| Err(rule))
}
