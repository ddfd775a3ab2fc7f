# Run once for each kind, with and without streaming.
suite: A real model as the bot
bot:
  name: Local model
  kind: KIND
  stream: STREAM
  url: ADDRESS/v1
  model: local
  api_key_env: REAL_KEY
  temperature: 0
  max_tokens: 80
  concurrency: 1
  timeout: 300
  system: You are a weather assistant. Call get_weather once, then tell the user its result in one sentence.
  tools:
    - name: get_weather
      description: The weather in a city.
      parameters: {type: object, properties: {city: {type: string}}, required: [city]}
      result: It is sunny and 21 degrees. Tell the user.
tests:
  - name: "passed: a tool call, its stub result, and text"
    turns:
      - user: What is the weather in Paris?
        conditions: [{tool: get_weather, arguments: {city: Paris}}, {contains: "21"}]
  - name: "failed “21”: wrong text, after the turn's own result"
    turns:
      - user: What is the weather in Paris?
        tool_results: {get_weather: It is raining and 7 degrees. Tell the user.}
        conditions: [{contains: "7"}, {contains: "21"}]
  - name: "failed “Paris”: wrong arguments"
    turns: [{user: What is the weather in Paris?, conditions: [{tool: get_weather, arguments: {city: Oslo}}]}]
  - name: "error “did not report slots”: a model has no slots"
    turns: [{user: What is the weather in Paris?, conditions: [{slot: city, negate: true}]}]
