//! The table of settings. Each row is one directive.
//!
//! A row drives parsing, storage, config defaults, resolution, write permission, the menus, the
//! gateway protocol, the CLI, ACP and the page. To add a directive:
//!
//! 1. Add a row here. If its value has a new type, add that to `values.rs`.
//! 2. Add its wording to `locales/`.
//! 3. Read `Resolved::<field>` where the setting takes effect.
//! 4. Update the generated files with `THINKD_UPDATE=1 cargo test --test e2e reference`.

use serde::{Deserialize, Serialize};

use super::{
    AcpOption, Descriptor, SettingValue, Timing,
    declare::declare_settings,
    values::{Fast, ModelName, Reasoning, Switch, Thinking, TimeLimit, Verbose},
};
use crate::{keyword::keyword_enum, level::Level};

declare_settings! {
    /// Which model answers. It comes first because levels are checked against the model.
    Model = "model" {
        stored: model: ModelName,
        protocol: { patch: model, row: model_override },
        descriptor: Descriptor {
            acp: Some(AcpOption { id: "model", name: "Model" }),
            ..Descriptor::new("Model", "model")
        },
    }

    /// How hard the model thinks.
    Thinking = "think" | "t" | "thinking" {
        stored: thinking: Thinking,
        config: {
            doc: "The default thinking level, or `auto`.",
            agent: thinking_default,
            chat: thinking_default,
        },
        protocol: { patch: thinking_level, row: thinking_level },
        descriptor: Descriptor {
            two_word_values: true,
            everyday_words: &["on", "none", "think", "min", "mid", "med"],
            short_flag: Some('t'),
            acp: Some(AcpOption { id: "thought_level", name: "Thinking" }),
            ..Descriptor::new("Thinking", "level")
        },
    }

    /// How long the model may think before it must answer.
    Within = "within" {
        stored: within: TimeLimit,
        built_in: TimeLimit::OFF,
        config: {
            doc: "The default for `/within`: how long a model may think, such as `30s`, or `off`.",
            agent: within_default,
            chat: within_default,
        },
        protocol: { patch: within, row: within },
        descriptor: Descriptor { two_word_values: true, ..Descriptor::new("Time limit", "time") },
    }

    /// Whether the provider's fast tier is used.
    Fast = "fast" {
        stored: fast: Fast,
        built_in: Fast::Off,
        config: {
            doc: "The default for `/fast`.",
            agent: fast_mode_default,
            chat: fast_mode_default,
        },
        protocol: { patch: fast_mode, row: fast_mode },
        descriptor: Descriptor {
            acp: Some(AcpOption { id: "fast_mode", name: "Fast mode" }),
            ..Descriptor::new("Fast", "mode")
        },
    }

    /// How the model's reasoning is shown.
    Reasoning = "reasoning" | "reason" {
        stored: reasoning: Reasoning,
        built_in: Reasoning::Off,
        config: {
            doc: "The default for `/reasoning`.",
            agent: reasoning_default,
            chat: reasoning_default,
        },
        protocol: { patch: reasoning_level, row: reasoning_level },
        descriptor: Descriptor {
            admin_only: true,
            timing: Timing::Live,
            ..Descriptor::new("Reasoning", "mode")
        },
    }

    /// How tool use is shown.
    Verbose = "verbose" | "v" {
        stored: verbose: Verbose,
        built_in: Verbose::Off,
        config: {
            doc: "The default for `/verbose`.",
            agent: verbose_default,
            chat: verbose_default,
        },
        protocol: { patch: verbose_level, row: verbose_level },
        descriptor: Descriptor {
            admin_only: true,
            timing: Timing::Live,
            ..Descriptor::new("Verbose", "mode")
        },
    }

    /// Whether plugins' trace lines are shown.
    Trace = "trace" {
        stored: trace: Switch,
        built_in: Switch::Off,
        config: {
            doc: "The default for `/trace`.",
            agent: trace_default,
        },
        protocol: { patch: trace_level, row: trace_level },
        descriptor: Descriptor {
            admin_only: true,
            timing: Timing::Live,
            ..Descriptor::new("Trace", "mode")
        },
    }

    /// Whether replies get a footer with the model, level and token count.
    Usage = "usage" {
        stored: usage: Switch,
        built_in: Switch::Off,
        protocol: { patch: response_usage, row: response_usage },
        descriptor: Descriptor {
            inline: false,
            timing: Timing::Live,
            ..Descriptor::new("Usage", "mode")
        },
    }
}
