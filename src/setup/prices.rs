//! Finds the models on which the public can spend without any limit.

use std::collections::BTreeMap;

use thinkd_channel::{Address, ChatKind, Origin, Sender};

use crate::{
    access::{AccessDecision, SenderStatus, admit},
    config::{Agent, Bot, Config, RoomConfig},
};

/// An id that no platform gives to anybody, so that only a wildcard matches it.
const UNLISTED: &str = "unlisted";

/// Each model that the public can reach and whose price is unknown, as (model, warning). Only a
/// budget in tokens limits such a model.
pub(super) fn price_warnings(config: &Config) -> Vec<(String, String)> {
    let limits_tokens = |agent: &Agent| {
        let budgets = [agent.own_budget.daily_tokens, agent.global_budget.daily_tokens];
        budgets.iter().any(|tokens| tokens.total.or(tokens.per_sender).is_some())
    };
    let open_bot = config.bots.iter().find(|bot| admits_the_public(bot));
    let Some(bot) = open_bot.filter(|_| !config.agents.iter().all(limits_tokens)) else {
        return Vec::new();
    };
    let unpriced = config.models.offered().iter().filter(|model| !model.has_price());
    let warnings = unpriced.map(|model| {
        let text = format!(
            "The public can use this model through {}, and its price is unknown, so no budget in \
             dollars limits it. Give it a `cost` in models.providers.{}.models, or set \
             agents.defaults.budget.dailyTokens.",
            bot.account, model.id.provider
        );
        (model.id.to_string(), text)
    });
    warnings.collect()
}

/// Whether somebody whom the config does not name is admitted anywhere.
fn admits_the_public(bot: &Bot) -> bool {
    let mut rooms = vec![vec![UNLISTED.to_owned()]];
    collect_rooms(&bot.config.groups, &[], &mut rooms);
    collect_rooms(&bot.config.guilds, &[], &mut rooms);
    let groups = rooms.into_iter().map(|rooms| ChatKind::Group { rooms });
    groups.chain([ChatKind::Direct]).any(|place| {
        let address = Address { account: bot.account.clone(), chat: UNLISTED.into(), topic: None };
        let sender = Sender { id: Some(UNLISTED.into()), ..Sender::default() };
        let decision =
            admit(bot, &Origin { address, place, title: None, sender }, SenderStatus::default());
        matches!(decision, AccessDecision::Admitted { .. })
    })
}

fn collect_rooms(
    list: &BTreeMap<String, RoomConfig>,
    outer: &[String],
    all: &mut Vec<Vec<String>>,
) {
    for (id, room) in list {
        let path = [outer, std::slice::from_ref(id)].concat();
        collect_rooms(&room.topics, &path, all);
        collect_rooms(&room.channels, &path, all);
        all.push(path);
    }
}
