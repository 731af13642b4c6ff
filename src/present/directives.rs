//! Replies to directives: confirmations, menus and refusals.
//!
//! Titles and confirmations are selected by the setting's word in the locale files.

use thinkd_channel::{Button, Choice};

use super::{ButtonAction, Notice};
use crate::{
    catalog::{Caveat, Models, Origin},
    conversation::Usage,
    level::Thinking,
    session::Expiry,
    settings::{Fast, Refusal, RefusalReason, Resolved, Setting, Source},
    text::{self, Text, single_line},
};

/// How many options a reply lists before it only counts the rest.
const MAX_LISTED_OPTIONS: usize = 50;

/// The setting's name at the start of a sentence.
pub fn title(setting: Setting) -> Text {
    text::setting_title(setting.word())
}

/// The value in force, and where it comes from.
fn in_force(setting: Setting, now: &Resolved) -> (Text, Source) {
    match setting {
        Setting::Model => (model_name(now), now.model.source),
        Setting::Thinking if now.effort.asked.value == Thinking::Auto => {
            (Thinking::Auto.word().into(), now.effort.asked.source)
        }
        Setting::Thinking => (now.offer().label().into(), now.effort.asked.source),
        _ => {
            let effective = now.get(setting);
            (Text::verbatim(effective.value), effective.source)
        }
    }
}

fn model_name(now: &Resolved) -> Text {
    now.model.value.as_ref().map_or_else(text::model_none, |model| Text::verbatim(&model.id))
}

pub(super) fn source_name(source: Source) -> Text {
    match source {
        Source::Member => text::source_member(),
        Source::Session => text::source_session(),
        Source::Chat => text::source_chat(),
        Source::Agent => text::source_agent(),
        Source::Model => text::source_model(),
        Source::Global => text::source_global(),
        Source::BuiltIn => text::source_built_in(),
    }
}

/// A line such as `Thinking level: high (set for this session)`.
pub fn line(setting: Setting, now: &Resolved) -> Text {
    let (value, source) = in_force(setting, now);
    text::setting_line(title(setting), value, source_name(source))
}

/// Confirms that `setting` was set or cleared in the source `written_to`. `now` holds the values
/// after the change.
pub fn confirmation(setting: Setting, now: &Resolved, written_to: Source) -> Text {
    let (label, source) = in_force(setting, now);
    if source != written_to {
        return text::setting_cleared(title(setting), label, source_name(source));
    }
    // A model may have its own label for a level, or use another level than was asked for.
    let value = if setting == Setting::Thinking {
        now.effort.asked.value.word().into()
    } else {
        label.clone()
    };
    text::setting_confirmed(setting.word(), title(setting), value, label)
}

/// Warns if the model cannot do what the value of `setting` asks for.
pub fn caveat(setting: Setting, now: &Resolved) -> Option<Text> {
    let model = now.model.value.as_ref()?;
    match setting {
        Setting::Thinking => match now.offer().caveat? {
            Caveat::StillReasons | Caveat::RunsAs(_)
                if now.effort.asked.value == Thinking::Auto =>
            {
                None
            }
            Caveat::RunsAs(other) => {
                Some(text::level_runs_as(now.offer().label(), model.profile.remap(other).label()))
            }
            Caveat::StillReasons => Some(text::still_reasons(model_name(now))),
            Caveat::NotSent => Some(text::level_not_sent(model_name(now))),
        },
        Setting::Within
            if now.within.value.duration().is_some()
                && now.effort.asked.value != Thinking::Auto
                && !model.can_hurry(now.effort.level) =>
        {
            Some(text::time_limit_has_no_effect(model_name(now), now.offer().label()))
        }
        Setting::Fast if now.fast.value != Fast::Off && !model.has_fast_tier() => {
            Some(text::no_fast_tier(model_name(now)))
        }
        _ => None,
    }
}

/// Warns if nothing shows that the model in force exists. An owner may name any model of a provider,
/// so this is all that a typing error gets.
pub fn unlisted_model(now: &Resolved, models: &Models) -> Option<Text> {
    let model = now.model.value.as_ref()?;
    let is_known = match model.origin {
        Origin::Provider | Origin::Plugin => true,
        // A row of the catalog also fits unknown members of its family, which have no price.
        Origin::Catalog | Origin::Config => model.cost(Usage::default(), None).is_some(),
        Origin::Unknown => false,
    };
    let is_offered = models.offered().iter().any(|offered| offered.id == model.id);
    (!is_known && !is_offered).then(|| text::model_not_listed(model_name(now)))
}

/// Explains why the level in use is not the one that was asked for, if they differ, or why it is
/// above the cap.
pub fn replaced_level(now: &Resolved) -> Option<Text> {
    if let Some(cap) = now.exceeded_cap() {
        return Some(text::lowest_level_above_cap(
            cap.word(),
            model_name(now),
            now.offer().label(),
        ));
    }
    let (asked, used) = (now.replaced_level()?.word(), now.offer().label());
    Some(match now.effort.ceiling.filter(|_| now.effort.capped) {
        Some(cap) => text::level_lowered_to_cap(cap.word(), used, asked),
        None => text::level_replaced(model_name(now), asked, used),
    })
}

/// Names the new level if a change of model changed it, unless [`replaced_level`] already does.
pub fn moved_level(before: &Resolved, now: &Resolved) -> Option<Text> {
    let moved = before.effort.level != now.effort.level && now.effort.asked.value != Thinking::Auto;
    (moved && now.replaced_level().is_none())
        .then(|| text::setting_sentence(line(Setting::Thinking, now)))
}

/// Shows the current value and the `choices`, with a button for each.
pub fn menu(setting: Setting, now: &Resolved, choices: &[Choice]) -> Notice {
    let labels: Vec<_> = choices.iter().map(|choice| choice.label.clone()).collect();
    let lines = [
        Some(text::setting_sentence(line(setting, now))),
        replaced_level(now).filter(|_| setting == Setting::Thinking),
        caveat(setting, now),
        Some(options(&labels)),
    ];
    let button = |label, value: &str| ButtonAction::Set(setting, value.into()).button(label);
    let buttons = choices
        .iter()
        .filter_map(|choice| button(text::value_name(&choice.label), &choice.value))
        .take(Button::MAX_COUNT - 1)
        .chain(button(text::button_default(), "default"));
    Notice { text: Text::lines(lines.into_iter().flatten()), buttons: buttons.collect() }
}

fn options(labels: &[String]) -> Text {
    match labels.len() {
        0 => text::no_options(),
        1..=MAX_LISTED_OPTIONS => text::options(names(labels)),
        all => text::options_and_more(
            names(&labels[..MAX_LISTED_OPTIONS]),
            (all - MAX_LISTED_OPTIONS) as u64,
        ),
    }
}

fn names(labels: &[String]) -> Text {
    labels.iter().map(text::value_name).reduce(text::list_items).unwrap_or_else(text::model_none)
}

/// Refuses an argument of `/retry` that is no model, and that was refused as a level too.
pub fn unknown_level_or_model(refusal: &Refusal) -> Text {
    text::unknown_level_or_model(single_line(&refusal.value, 60), names(&refusal.options))
}

/// Says what is wrong with a value, and lists the valid ones.
pub fn refusal(refusal: &Refusal) -> Text {
    let value = single_line(&refusal.value, 60);
    let reason = match &refusal.reason {
        RefusalReason::Unknown if refusal.setting == Setting::Model => text::unknown_model(value),
        RefusalReason::Unknown => text::unknown_value(value, refusal.setting.word()),
        RefusalReason::Ambiguous => text::ambiguous_model(value),
        RefusalReason::Lacking(Some(model)) => text::model_lacks_level(model.to_string(), value),
        RefusalReason::Lacking(None) => text::level_needs_model(value),
        RefusalReason::Capped(cap) => text::level_capped(cap.word()),
        RefusalReason::ModelAboveCap(cap) => text::model_above_cap(cap.word(), value),
    };
    Text::join([reason, options(&refusal.options)], " ")
}

/// Says when a temporary level gives way to the earlier one. `now` is the time.
pub fn expiry(until: Expiry, now: u64) -> Text {
    match until {
        Expiry::Messages(left) => text::level_expires_after(left),
        Expiry::At(time) => text::level_expires_in(match time.saturating_sub(now).div_ceil(1000) {
            seconds @ ..120 => text::seconds(seconds),
            seconds @ ..7200 => text::minutes(seconds.div_ceil(60)),
            seconds => {
                text::hours_and_minutes(seconds.div_ceil(60) / 60, seconds.div_ceil(60) % 60)
            }
        }),
    }
}
