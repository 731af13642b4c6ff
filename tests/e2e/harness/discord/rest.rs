//! Discord's REST API.

use std::{collections::HashMap, future::pending, sync::Arc, time::Instant};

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
    super::{Call, CallKind, Failure, items, platform_state::PlatformState},
    BOT, Bot, DIRECT, Discord, Records,
    guild::Guild,
    me, person, refusal,
};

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
    let body = serde_json::from_slice(&body).unwrap_or_else(|_| json!(query));
    let route: Vec<_> = std::iter::once(verb.as_str()).chain(path.split('/')).collect();
    let call = bot.read(&route, body);
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let outcome = match bot.state.change(|state| state.record(&call)) {
        _ if header("authorization") != format!("Bot {}", Discord::TOKEN) => {
            Err(refusal(401, 0, "401: Unauthorized"))
        }
        _ if !header("user-agent").starts_with("DiscordBot (") => {
            Err(refusal(403, 40333, "blocked"))
        }
        None => bot.perform(&route, &call),
        Some(Failure::Unanswered) => bot.perform(&route, &call).and(Err(Failure::Hang)),
        Some(failure) => Err(failure),
    };
    let (status, body) = match outcome {
        Ok(Value::Null) => return StatusCode::NO_CONTENT.into_response(),
        Ok(body) => (200, body),
        Err(Failure::Refuse(status, body)) => (status, body),
        Err(Failure::RateLimit(seconds)) => {
            (429, json!({"message": "Slow down.", "retry_after": seconds as f64}))
        }
        Err(Failure::Hang | Failure::Unanswered) => pending().await,
    };
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

impl Bot {
    fn read(&self, route: &[&str], body: Value) -> Call {
        let kind = match route {
            ["POST", "channels", _, "messages"] | ["PATCH", "webhooks", ..] => CallKind::Send,
            ["PATCH", "channels", ..] => CallKind::Edit,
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
                json!({"id": BOT.to_string(), "flags": flags})
            }
            ["GET", "gateway", "bot"] => json!({
                "url": self.socket_url("/gateway"), "shards": self.gateway.read(|gateway| gateway.shards),
                "session_start_limit": {"total": 1000, "remaining": 999, "reset_after": 0, "max_concurrency": 16},
            }),
            ["PUT", "applications", _, "commands"] => call.body.clone(),
            ["POST", "users", "@me", "channels"] => {
                json!({"id": (DIRECT + number(&call.body["recipient_id"])).to_string(), "type": 1})
            }
            ["POST", "channels", _, "typing"] | ["POST", "webhooks", ..] => Value::Null,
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
                    return Ok(json!({"id": earlier.to_string()}));
                }
                *records.nonces.entry(nonce).or_insert(self.id())
            }
            (["POST", "channels", _, "messages"], _) => self.id(),
            ([_, "channels", _, "messages", id], _) => {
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
            buttons(&call.body).map(|it| (text(&it["label"]), text(&it["custom_id"]))).collect(),
        );
        Ok(json!({"id": id.to_string(), "channel_id": call.chat, "content": call.text}))
    }
}

impl Records {
    /// The messages that follow `after`, newest first. Unlike events, they name no server.
    fn page(&self, call: &Call) -> Value {
        let all = self.history.get(&call.chat).into_iter().flatten();
        let later = all.filter(|message| number(&message["id"]) > number(&call.body["after"]));
        let mut page: Vec<_> = later.take(number(&call.body["limit"]) as usize).cloned().collect();
        page.iter_mut().for_each(|message| {
            json_patch::merge(message, &json!({"guild_id": null, "member": null}))
        });
        page.into_iter().rev().collect()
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

fn buttons(body: &Value) -> impl Iterator<Item = &Value> {
    items(&body["components"]).iter().flat_map(|row| items(&row["components"]))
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
    let ids: std::collections::HashSet<_> =
        buttons(body).map(|it| it["custom_id"].as_str()).collect();
    let rules = [
        (
            matches!(kind, CallKind::Send | CallKind::Edit) && text.trim().is_empty(),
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
            buttons(body).any(|it| !sized(&it["custom_id"], 100) || !sized(&it["label"], 80)),
            "a bad button",
        ),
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
