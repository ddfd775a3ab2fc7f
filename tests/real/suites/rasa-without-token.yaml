suite: Real Rasa without its token
bot: {name: Rasa, kind: rasa, url: "ADDRESS/webhooks/rest/webhook"}
tests:
  - name: "error “--auth-token”: the webhook answers and the tracker does not"
    turns: [{user: hello, conditions: [{contains: Hello}]}]
