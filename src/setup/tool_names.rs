//! Finds misspelt tool names. Start-up accepts them, since a plugin may add a tool of any name.

use crate::{
    agent::{BUILT_IN, names_a_tool},
    config::{Bot, Config, unknown},
};

/// Each item of a `tools.allow` or `tools.deny` that names no tool, as (key, warning).
pub fn tool_warnings(config: &Config) -> impl Iterator<Item = (String, String)> {
    let rooms = config.bots.iter().flat_map(Bot::rooms).map(|(path, room)| (path, &room.tools));
    let additions = config.agent_tool_lists().into_iter().chain(rooms);
    let additions = additions.map(|(path, lists)| (path + ".tools", &lists.allow, &lists.deny));
    let tables = [("tools".into(), &config.tools.allow, &config.tools.deny)].into_iter();
    let lists = tables.chain(additions).flat_map(|(path, allow, deny)| {
        [(format!("{path}.allow"), allow), (format!("{path}.deny"), deny)]
    });
    lists.flat_map(|(key, list)| {
        let misspelt = list.iter().enumerate().filter(|(_, name)| !names_a_tool(name));
        misspelt
            .map(move |(index, name)| (format!("{key}[{index}]"), unknown("tool", name, &BUILT_IN)))
    })
}
