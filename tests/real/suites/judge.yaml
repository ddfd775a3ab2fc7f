# This checks the way to the model and back. The model is a poor judge, so these are criteria that it gets right.
suite: A real model as the judge
bot: {name: Demo, kind: demo}
providers:
  - {name: Local, kind: openai, url: "ADDRESS/v1", model: local, api_key_env: REAL_KEY, concurrency: 1, timeout: 300}
tests:
  - name: "passed: a semantic condition that holds"
    turns: [{user: My flight to Lisbon was cancelled., conditions: [{semantic: "Does the bot ask for a booking code?"}]}]
  - name: "failed: a semantic condition that does not hold"
    turns: [{user: My flight to Lisbon was cancelled., conditions: [{semantic: "Does the bot answer in German?"}]}]
