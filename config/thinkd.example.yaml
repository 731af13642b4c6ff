# yaml-language-server: $schema=thinkd.schema.json
# Copy this to ~/.config/thinkd/thinkd.yaml. It is equivalent to thinkd.example.toml, whose
# comments explain the keys.
agents:
  defaults:
    model: anthropic/claude-sonnet-5-6
    thinkingDefault: low
    reasoningDefault: stream
    thinkingMax: high
models:
  providers:
    local:
      baseUrl: http://127.0.0.1:8080/v1
      models:
        - id: qwen3
          reasoning: true
          compat:
            thinkingFormat: qwen-chat-template
channels:
  telegram:
    botToken: ${TELEGRAM_BOT_TOKEN}
    dmPolicy: pairing
