//! The footer of an answer.

use std::time::Duration;

use super::{ButtonAction, NoticeButton};
use crate::{
    catalog::{Caveat, Model, ModelId},
    code::code_ranges,
    conversation::Usage,
    directive::Command,
    level::Level,
    money::Cost,
    text::{self, Text},
};

/// The button under the preview with the id `draft`.
pub fn stop_button(draft: u64) -> Option<NoticeButton> {
    ButtonAction::Stop(draft).button(text::button_stop())
}

pub fn hurry_button(draft: u64) -> Option<NoticeButton> {
    ButtonAction::Steer(Command::Now, draft).button(text::button_answer_now())
}

pub fn apply_button(draft: u64) -> Option<NoticeButton> {
    ButtonAction::Steer(Command::Apply, draft).button(text::button_apply_level())
}

pub fn harder_button(run: &str) -> Option<NoticeButton> {
    ButtonAction::Steer(Command::Harder, run_checksum(run)).button(text::button_think_harder())
}

/// Stands for a run's id in a button, whose data is too short for the id itself.
pub fn run_checksum(run: &str) -> u64 {
    crc32fast::hash(run.as_bytes()).into()
}

/// Says that the provider rejected the level `asked`, and what happens instead. `model` is without
/// what was rejected.
pub fn rejected_level(model: &Model, asked: Level, used: Level) -> Text {
    let (id, offer) = (model.id.to_string(), model.profile.remap(used));
    match offer.caveat {
        Some(Caveat::NotSent) => text::level_field_rejected(id, asked.word()),
        _ => text::level_rejected(id, asked.word(), offer.label()),
    }
}

/// The footer of `/usage on`. `estimated_answer` is the answer's estimated tokens if the model has
/// reasoned. It is used when the provider does not count thinking tokens separately.
pub fn footer(
    model: &ModelId,
    level: &str,
    usage: Usage,
    cost: Cost,
    estimated_answer: Option<u64>,
    elapsed: Duration,
) -> Text {
    let Usage { output, thinking, .. } = usage;
    let split = |answer: u64| text::tokens_split(Text::count(output - answer), Text::count(answer));
    let tokens = match (thinking, estimated_answer) {
        (0, Some(answer)) if answer < output => {
            text::tokens_estimated(split(answer), Text::count(output))
        }
        (0, _) => Text::count(output),
        _ => split(output.saturating_sub(thinking)),
    };
    let tenths = (elapsed.as_millis() + 50) / 100;
    let seconds = text::decimal(Text::verbatim(tenths / 10), Text::verbatim(tenths % 10));
    let input = match (usage.cache_read.saturating_mul(100)).checked_div(usage.input) {
        None | Some(0) => text::footer_input(Text::count(usage.input)),
        Some(percent) => text::footer_cached_input(Text::count(usage.input), percent.min(100)),
    };
    let cost = match cost.amount() {
        Some(_) => text::footer_cost(super::costs::cost(cost)),
        None => text::footer_cost_unknown(),
    };
    text::footer(model.to_string(), level, input, tokens, seconds, cost)
}

/// Appends `footer` to an answer, and first closes a code block that the answer left open.
pub fn followed_by(answer: &str, footer: &str) -> String {
    let joined = format!("{answer}\n\n{footer}");
    let Some(open) = code_ranges(&joined).pop().filter(|code| code.end == joined.len()) else {
        return joined;
    };
    let code = &joined[open];
    let fence = &code[..code.len() - code.trim_start_matches(['`', '~']).len()];
    format!("{answer}\n{fence}\n\n{footer}")
}

#[cfg(test)]
mod tests {
    use super::followed_by;

    #[test]
    fn a_footer_is_never_part_of_the_code() {
        assert_eq!(followed_by("```\na\n```", "end"), "```\na\n```\n\nend");
        assert_eq!(followed_by("So:\n````py\na", "end"), "So:\n````py\na\n````\n\nend");
    }
}
