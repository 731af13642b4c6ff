//! Takes a blocked or forgotten person out of the sessions.

use super::{
    EventBus, EventKind, SessionReader, background::BackgroundMessages, session::SessionUpdate,
    workers::Workers,
};
use crate::{
    access,
    config::PeopleConfig,
    session::{Session, SessionKey},
    store::{MAX_PAGE, SessionQuery, StoreError},
};

#[derive(Clone)]
pub struct Removal {
    pub(super) sessions: SessionReader,
    pub(super) workers: Workers,
    pub(super) events: EventBus,
    pub(super) background: BackgroundMessages,
}

impl Removal {
    /// Stops the running turns of `identity` on this replica, and withdraws their waiting ones.
    pub async fn stop_turns(&self, identity: &str) -> Result<(), StoreError> {
        for key in self.sessions.0.keys() {
            self.change(&key, |update| update.cancel_turns_of(identity)).await?;
        }
        Ok(())
    }

    /// Deletes the direct sessions of `identity`, and the sessions `also`. In shared sessions, it
    /// removes all of theirs that is not in the history. Returns the number of direct sessions,
    /// once no turn of theirs is running.
    pub async fn erase(
        &self,
        people: &PeopleConfig,
        identity: &str,
        also: &[SessionKey],
    ) -> Result<usize, StoreError> {
        let (ids, aliases) = (&people.ids_of(identity), people.aliases_of(identity));
        let (mut own, mut shared) = (Vec::new(), Vec::new());
        let peers = ids.iter().flat_map(|id| [id.id.clone(), id.to_string()]);
        for peer in peers.chain([identity.into()]) {
            for key in self.keys(&format!(":direct:{peer}"), |_| true).await? {
                if access::is_direct_session_of(&key, identity, ids) && !own.contains(&key) {
                    own.push(key);
                }
            }
        }
        // Under `dmScope: main`, direct chats share the session `main`.
        for search in [":group:", ":main"] {
            let knows_them = |session: &Session| aliases.iter().any(|it| session.knows_member(it));
            shared.extend(self.keys(search, knows_them).await?);
        }
        for key in own.iter().chain(also) {
            self.change(key, |update| {
                update.delete();
                Vec::new()
            })
            .await?;
        }
        for key in &shared {
            self.change(key, |update| {
                aliases.iter().flat_map(|it| update.cancel_turns_of(it)).collect()
            })
            .await?;
        }
        let has_ended = |session: &Session| {
            !session.deleted && !aliases.iter().any(|it| session.is_answering(it))
        };
        // A session that an earlier attempt deleted is not listed, but may still be at work.
        let mut active = self.sessions.0.keys();
        active.retain(|key| access::is_direct_session_of(key, identity, ids));
        for key in own.iter().chain(also).chain(&shared).chain(&active) {
            if !self.sessions.wait_until(key, has_ended).await? {
                let reason = "a reply to that person has not ended yet; try again";
                return Err(StoreError::Unavailable(reason.into()));
            }
        }
        for key in &shared {
            self.change(key, |update| {
                aliases.iter().for_each(|alias| update.forget_member(alias));
                Vec::new()
            })
            .await?;
        }
        self.background.remove_where(|message| aliases.contains(&message.person)).await?;
        Ok(own.len())
    }

    async fn keys(
        &self,
        search: &str,
        wanted: impl Fn(&Session) -> bool,
    ) -> Result<Vec<SessionKey>, StoreError> {
        let mut query = SessionQuery { search: search.into(), cursor: None, limit: MAX_PAGE };
        let mut keys = Vec::new();
        loop {
            let page = self.sessions.list(&query).await?;
            let views = page.views.into_iter().filter(|view| wanted(&view.session));
            keys.extend(views.map(|view| view.key));
            query.cursor = page.cursor;
            if query.cursor.is_none() {
                return Ok(keys);
            }
        }
    }

    /// Commits `transition`, which returns the runs that it has taken out of the queue.
    async fn change(
        &self,
        key: &SessionKey,
        transition: impl Fn(&mut SessionUpdate) -> Vec<String>,
    ) -> Result<(), StoreError> {
        let session = self.sessions.0.open(key);
        let committed =
            session.update_with_turns(None, |record| record.queue.clone(), transition).await;
        self.workers.start(&session);
        for run in committed?.unwrap_or_default() {
            self.events.emit(key, Some(&run), || EventKind::Stopped);
        }
        self.events.emit_changed(key);
        Ok(())
    }
}
