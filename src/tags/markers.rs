//! The markers that open models put around their reasoning, as they reach us from a server that
//! does not parse them. The parsers of llama.cpp, vLLM and SGLang are the reference.

/// The names of XML-style reasoning tags. Case and spaces do not matter, and any of the closing
/// tags closes any of the opening ones.
pub(super) const TAG_NAMES: [&str; 11] = [
    "think",            // DeepSeek, Qwen, GLM, Kimi K2, Nemotron, OLMo and most others
    "thinking",         // Models that are prompted to reason
    "thought",          // EXAONE Deep
    "seed:think",       // Seed-OSS
    "mm:think",         // MiniMax M3
    "ernie:think",      // ERNIE 5.5
    "think:opensource", // Hunyuan 3 and 4
    "longcat_think",    // LongCat
    "ifm|think",        // K2, at three efforts
    "ifm|think_fast",
    "ifm|think_faster",
];
/// The name of the XML-style tag around an answer.
pub(super) const FINAL: &str = "final";

/// The special tokens of one family of models. Only a token of the same family closes a block.
pub(super) struct Family {
    pub(super) open: &'static [&'static str],
    /// These end reasoning, even if the prompt opened it.
    pub(super) close: &'static [&'static str],
    /// These end reasoning if it is open, and are framing otherwise.
    pub(super) end: &'static [&'static str],
    /// These are removed from a reply that uses the family's format.
    pub(super) framing: &'static [&'static str],
}

const fn pair(open: &'static [&'static str], close: &'static [&'static str]) -> Family {
    Family { open, close, end: &[], framing: &[] }
}

pub(super) const FAMILIES: [Family; 13] = [
    // gpt-oss, Muse, Solar Open and Apriel, which share `<|end|>` or `<|message|>`
    Family {
        open: &[
            "<|channel|>analysis",
            "<|channel|>commentary to=",
            "<|start|>assistant to=self",
            "to=self<|message|>",
            "<|think|>",
        ],
        close: &["<|channel|>final", "<|content|>", "[BEGIN FINAL RESPONSE]"],
        end: &["<|end|>", "<|call|>", "<|eom|>", "<|start|>assistant to=user"],
        framing: &[
            "<|start|>assistant",
            "<|begin|>assistant",
            "<|channel|>commentary",
            "<|constrain|>json",
            "<|message|>",
            "to=user<|message|>",
            "<|return|>",
            "<|eot|>",
            "[END FINAL RESPONSE]",
        ],
    },
    // Gemma 4
    Family { framing: &["<turn|>"], ..pair(&["<|channel>thought"], &["<channel|>"]) },
    // Magistral, Ministral and Mistral
    pair(&["[THINK]"], &["[/THINK]"]),
    // Kimi VL
    pair(&["◁think▷"], &["◁/think▷"]),
    // Kimi K3
    Family {
        open: &["<|open|>think<|sep|>"],
        close: &["<|close|>think<|sep|>"],
        end: &["<|open|>response<|sep|>"],
        framing: &["<|close|>response<|sep|>", "<|close|>message<|sep|>", "<|end_of_msg|>"],
    },
    // Cohere's Command
    Family {
        open: &["<|START_THINKING|>"],
        close: &["<|END_THINKING|>"],
        end: &["<|START_RESPONSE|>", "<|START_TEXT|>"],
        framing: &["<|END_RESPONSE|>", "<|END_TEXT|>"],
    },
    // Inkling
    Family {
        open: &["<|content_thinking|>"],
        close: &[],
        end: &["<|end_message|>", "<|content_text|>"],
        framing: &["<|message_model|>", "<|content_model_end_sampling|>"],
    },
    // OpenThinker and Sky-T1
    Family {
        framing: &["<|begin_of_solution|>", "<|end_of_solution|>"],
        ..pair(&["<|begin_of_thought|>"], &["<|end_of_thought|>"])
    },
    // Apertus
    pair(&["<|inner_prefix|>"], &["<|inner_suffix|>"]),
    // Solar Open 2
    pair(&["<|think:start|>"], &["<|think:end|>"]),
    // PLaMo 3
    pair(&["<|plamo:begin_think:plamo|>"], &["<|plamo:end_think:plamo|>"]),
    // openPangu
    pair(&["[unused16]"], &["[unused17]"]),
    // Ergo
    pair(&["<ctrl1>"], &["<ctrl2>"]),
];

/// Ordinary words that open and close reasoning. They count only at the start of a reply.
pub(super) const PHRASES: [(&str, &[&str]); 3] = [
    ("Here is my thought process:", GRANITE_ANSWERS),
    ("Here's my thought process:", GRANITE_ANSWERS),
    // gpt-oss, on a server that removes special tokens
    ("analysis", &["assistantfinal"]),
];
const GRANITE_ANSWERS: &[&str] = &["Here is my response:", "Here's my response:"];

/// How a model goes from its reasoning to a wrapped answer, and the two tags of the wrapper. The
/// exact line breaks tell a wrapper from XML that a user asked for.
pub(super) const WRAPPERS: [(&str, &str, &str); 2] = [
    ("</think>\n<answer>\n", "<answer>", "</answer>"), // Hunyuan A13B
    ("</think>\n\n<response>\n", "<response>", "</response>"), // ERNIE 4.5
];
