suite: A real model at its token limit
bot: {name: Local model, kind: KIND, stream: STREAM, url: "ADDRESS/v1", model: local, api_key_env: REAL_KEY, max_tokens: 3, temperature: 0}
tests:
  - name: "error “max_tokens”: an answer that is cut off"
    turns: [{user: Tell me a long story., conditions: [{contains: dragon, negate: true}]}]
