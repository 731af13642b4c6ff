//! Finds the caps on the thinking level that an agent's own model cannot keep.

use std::collections::BTreeSet;

use crate::config::{Bot, Config, Defaults};

/// Each cap that is below the lowest level of an agent's model, as (key, warning). A chat's cap is
/// checked against every agent that may answer on its platform.
pub fn cap_warnings(config: &Config) -> BTreeSet<(String, String)> {
    let mut warnings = BTreeSet::new();
    for agent in &config.agents {
        let Some(model) = &agent.model.value else { continue };
        let mut caps = vec![match agent.own.max {
            Some(cap) => (format!("thinkingMax of the agent {}", agent.id), Some(cap)),
            None => ("agents.defaults.thinkingMax".into(), agent.global.max),
        }];
        let answers_on = |bot: &&Bot| {
            agent.id == config.default_agent().id
                || config.bindings.iter().any(|binding| {
                    let channel = binding.matches.channel.as_ref();
                    binding.agent_id.eq_ignore_ascii_case(&agent.id)
                        && channel
                            .is_none_or(|name| name.eq_ignore_ascii_case(&bot.account.channel))
                })
        };
        let chats = config.bots.iter().filter(answers_on).flat_map(chat_defaults);
        caps.extend(chats.map(|(path, defaults)| (path + ".thinkingMax", defaults.max)));
        let (id, lowest) = (&model.id, model.profile.lowest().label());
        for (key, cap) in caps {
            if let Some(cap) = cap.filter(|cap| !model.profile.fits(Some(*cap))) {
                let text = format!(
                    "{id} has no level at or below {cap}, so it runs at {lowest}, above the cap. \
                     Choose another model, or raise the cap."
                );
                warnings.insert((key, text));
            }
        }
    }
    warnings
}

/// The defaults that a bot's table and each of its rooms set, with the path of each table.
pub(super) fn chat_defaults(bot: &Bot) -> Vec<(String, Defaults)> {
    let rooms = bot.rooms().into_iter().map(|(path, room)| (path, room.defaults()));
    [(bot.path.clone(), bot.config.defaults())].into_iter().chain(rooms).collect()
}
