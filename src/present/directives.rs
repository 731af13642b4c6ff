//! Replies to directives: confirmations, menus and hints.

use thinkd_channel::{Button, Choice};

use super::{ButtonAction, Notice, single_line};
use crate::{
    catalog::Caveat,
    level::{Level, Thinking},
    settings::{
        Fast, Reasoning, Refusal, RefusalReason, Resolved, Setting, Source, Switch, Verbose,
    },
};

/// Said under a confirmation in a session that several people share.
pub const SHARED: &str = "This applies to everyone in this chat.";
/// Said under `/reasoning stream` where previews are switched off.
pub const NO_PREVIEW: &str =
    "Previews are off in this chat, so it will not be seen; /reasoning on shows it.";

/// What a setting is called at the start of a sentence.
pub fn title(setting: Setting) -> &'static str {
    match setting {
        Setting::Model => "Model",
        Setting::Thinking => "Thinking level",
        Setting::Fast => "Fast mode",
        Setting::Reasoning => "Reasoning",
        Setting::Verbose => "Verbose logging",
        Setting::Trace => "Plugin trace",
        Setting::Usage => "Usage footer",
    }
}

/// The value in force, and where it comes from.
fn in_force(setting: Setting, now: &Resolved) -> (String, Source) {
    match setting {
        Setting::Model => (model_name(now), now.model.source),
        Setting::Thinking if now.effort.asked.value == Thinking::Auto => {
            (Thinking::Auto.to_string(), now.effort.asked.source)
        }
        Setting::Thinking => (now.offer().label().into(), now.effort.asked.source),
        Setting::Fast => (now.fast.value.to_string(), now.fast.source),
        Setting::Reasoning => (now.reasoning.value.to_string(), now.reasoning.source),
        Setting::Verbose => (now.verbose.value.to_string(), now.verbose.source),
        Setting::Trace => (now.trace.value.to_string(), now.trace.source),
        Setting::Usage => (now.usage.value.to_string(), now.usage.source),
    }
}

fn model_name(now: &Resolved) -> String {
    now.model.value.as_ref().map_or_else(|| "none".into(), |model| model.id.to_string())
}

/// Where a value comes from, in words.
pub(super) fn origin(source: Source) -> &'static str {
    match source {
        Source::Session => "set for this session",
        Source::Chat => "this chat's default",
        Source::Agent => "the agent's default",
        Source::Model => "this model's configured default",
        Source::Global => "the global default",
        Source::BuiltIn => "the built-in default",
    }
}

/// A line such as `Thinking level: high (set for this session)`.
pub(super) fn line(setting: Setting, now: &Resolved) -> String {
    let (value, source) = in_force(setting, now);
    format!("{}: {value} ({})", title(setting), origin(source))
}

/// Confirms that `setting` was set or cleared, leaving `now` in force.
pub fn confirmation(setting: Setting, now: &Resolved) -> String {
    let (value, source) = in_force(setting, now);
    let title = title(setting);
    if source != Source::Session {
        return format!("{title} override cleared; now {value} ({}).", origin(source));
    }
    let switched = |on: bool| format!("{title} {}.", if on { "enabled" } else { "disabled" });
    match setting {
        Setting::Thinking if now.effort.asked.value == Thinking::Level(Level::Off) => {
            "Thinking disabled.".into()
        }
        Setting::Fast if now.fast.value != Fast::Auto => switched(now.fast.value == Fast::On),
        Setting::Verbose if now.verbose.value == Verbose::Full => {
            "Verbose logging set to full: tool output is shown too.".into()
        }
        Setting::Verbose => switched(now.verbose.value == Verbose::On),
        Setting::Trace => switched(now.trace.value == Switch::On),
        Setting::Usage => switched(now.usage.value == Switch::On),
        Setting::Reasoning => match now.reasoning.value {
            Reasoning::On => {
                "Reasoning will be shown in its own message before each answer.".into()
            }
            Reasoning::Stream => {
                "Reasoning will stream live in the preview; only the answer stays.".into()
            }
            Reasoning::Off => "Reasoning will be hidden.".into(),
        },
        Setting::Model | Setting::Thinking | Setting::Fast => format!("{title} set to {value}."),
    }
}

/// Says where `setting` does not do what its value suggests.
pub fn caveat(setting: Setting, now: &Resolved) -> Option<String> {
    let model = now.model.value.as_ref()?;
    let name = &model.id;
    match setting {
        Setting::Thinking
            if now.effort.asked.value == Thinking::Auto
                && now.offer().caveat != Some(Caveat::NotSent) =>
        {
            None
        }
        Setting::Thinking => now.offer().caveat.map(|caveat| match caveat {
            Caveat::StillReasons => format!("{name} cannot stop thinking, so it still reasons."),
            Caveat::NotSent => format!("This has no effect on {name}, which is sent no level."),
        }),
        Setting::Fast if now.fast.value != Fast::Off && !model.has_fast_tier() => {
            Some(format!("This has no effect on {name}, which has no fast tier."))
        }
        _ => None,
    }
}

/// Says that another level is in force than was asked for, if that is so.
pub fn replaced_level(now: &Resolved) -> Option<String> {
    let (asked, used) = (now.replaced_level()?, now.offer().label());
    Some(match now.effort.ceiling.filter(|_| now.effort.capped) {
        Some(cap) => {
            format!("Thinking is capped at {cap} here, so {used} is used instead of {asked}.")
        }
        None => format!("{} has no thinking level {asked}, so {used} is used.", model_name(now)),
    })
}

/// Names the level where another model has brought another, and [`replaced_level`] does not.
pub fn moved_level(before: &Resolved, now: &Resolved) -> Option<String> {
    let moved = before.effort.level != now.effort.level && now.effort.asked.value != Thinking::Auto;
    (moved && now.replaced_level().is_none()).then(|| format!("{}.", line(Setting::Thinking, now)))
}

/// Shows the value in force and the `choices`, with a button for each.
pub fn menu(setting: Setting, now: &Resolved, choices: &[Choice]) -> Notice {
    let labels: Vec<_> = choices.iter().map(|choice| choice.label.clone()).collect();
    let replaced = replaced_level(now).filter(|_| setting == Setting::Thinking);
    let lines = [
        Some(format!("{}.", line(setting, now))),
        replaced,
        caveat(setting, now),
        Some(options(&labels)),
    ];
    let button = |label: &str, value: &str| ButtonAction::Set(setting, value.into()).button(label);
    let each = choices.iter().filter_map(|choice| button(&choice.label, &choice.value));
    let buttons = each.take(Button::MAX_COUNT - 1).chain(button("default", "default")).collect();
    Notice { text: lines.into_iter().flatten().collect::<Vec<_>>().join("\n"), buttons }
}

fn options(labels: &[String]) -> String {
    const MOST: usize = 50;
    match labels.len() {
        0 => "There is nothing to choose from.".into(),
        1..=MOST => format!("Options: {}.", labels.join(", ")),
        all => format!("Options: {} and {} more.", labels[..MOST].join(", "), all - MOST),
    }
}

/// Says what is wrong with a value, and which would do.
pub fn refusal(refusal: &Refusal) -> String {
    let value = single_line(&refusal.value, 60);
    let fault = match &refusal.reason {
        RefusalReason::Unknown if refusal.setting == Setting::Model => {
            format!("There is no model \"{value}\" here.")
        }
        RefusalReason::Unknown => format!("\"{value}\" is not a value of /{}.", refusal.setting),
        RefusalReason::Ambiguous => format!("Several models are called \"{value}\"."),
        RefusalReason::Lacking(Some(model)) => format!("{model} has no thinking level {value}."),
        RefusalReason::Lacking(None) => {
            format!("The thinking level {value} needs a model that offers it.")
        }
        RefusalReason::Capped(cap) => format!("Thinking is capped at {cap} here."),
    };
    format!("{fault} {}", options(&refusal.options))
}

/// Refuses directives that stood alone.
pub fn not_changed(why: &Refusal) -> String {
    format!("{} Nothing was changed.", refusal(why))
}

/// Refuses a message for its inline directives.
pub fn not_run(why: &Refusal) -> String {
    format!("{} Your message was not run.", refusal(why))
}
