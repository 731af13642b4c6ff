// Generated from src/overrides/table.rs: THINKD_UPDATE=1 cargo test --test e2e reference

export const SETTINGS = /** @type {const} */ ({
  model: { title: "Model", field: "model", scope: "operator.write" },
  think: { title: "Thinking", field: "thinkingLevel", scope: "operator.write" },
  within: { title: "Time limit", field: "within", scope: "operator.write" },
  fast: { title: "Fast", field: "fastMode", scope: "operator.write" },
  reasoning: { title: "Reasoning", field: "reasoningLevel", scope: "operator.admin" },
  verbose: { title: "Verbose", field: "verboseLevel", scope: "operator.admin" },
  trace: { title: "Trace", field: "traceLevel", scope: "operator.admin" },
  usage: { title: "Usage", field: "responseUsage", scope: "operator.write" },
});
