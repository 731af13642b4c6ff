//! The administrators of groups, cached so that a run of commands costs one call.

use std::{collections::HashMap, time::Duration};

use serde::Deserialize;
use teloxide_core::{
    payloads::GetChatAdministrators,
    types::{ChatId, User, UserId},
};
use tokio::{sync::Mutex, time::Instant};

use crate::{api::Api, error::ApiError};

/// A promotion or a demotion takes effect after this long at the latest.
const MAX_AGE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Admins(Mutex<HashMap<ChatId, (Instant, Vec<UserId>)>>);

impl Admins {
    pub(crate) async fn includes(
        &self,
        api: &Api,
        chat: ChatId,
        user: UserId,
    ) -> Result<bool, ApiError> {
        /// teloxide's `ChatMember` also requires every right, and that list changes.
        #[derive(Deserialize)]
        struct Member {
            user: User,
        }
        let is_fresh = |fetched: &Instant| fetched.elapsed() < MAX_AGE;
        if let Some((_, admins)) = self.0.lock().await.get(&chat).filter(|(at, _)| is_fresh(at)) {
            return Ok(admins.contains(&user));
        }
        let members: Vec<Member> = api.call_quickly(GetChatAdministrators::new(chat)).await?;
        let admins: Vec<_> = members.iter().map(|member| member.user.id).collect();
        let included = admins.contains(&user);
        let mut cache = self.0.lock().await;
        cache.retain(|_, (at, _)| is_fresh(at));
        cache.insert(chat, (Instant::now(), admins));
        Ok(included)
    }
}
