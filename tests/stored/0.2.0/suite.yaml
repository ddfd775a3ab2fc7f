format: 1
id: 1b86aafad84d
suite: Stored
bot:
  name: Bot
  kind: http
  url: http://127.0.0.1:38915/chat
providers:
  - name: Stand-in
    kind: openai
    url: http://127.0.0.1:35923/v1
    model: stand-in
judges:
  - name: Manners
    variables:
      tone: calm
    instructions: Is the tone {{ tone }}?
scripts:
  - name: Is short
    code: return len(bot_utterances[0]) < 50
simulators:
  - name: Hurried
    variables:
      style: fragments
    persona: Types in {{ style }}.
tests:
  - id: 8fea3629b842
    name: Plain
    tags:
      - smoke
    turns:
      - id: 276e2f8cce7d
        user: Grüße 🙂 00731
        conditions:
          - id: f2bc9cc79018
            contains: Grüße 🙂
          - id: 57be2c587a6b
            regex: ^You
            ignore_case: true
          - id: 3cae83e49715
            slot: word
            value: "00731"
          - id: 63dfcf6e75a1
            tool: note
            arguments:
              word: "00731"
          - id: 92fedb44e10b
            event: chat
          - id: 399f61d081d3
            button: More
          - id: 4a9ac965db63
            max_seconds: 20.0
      - id: 4d5a9cede0c2
        user: Again
        conditions:
          - id: 3f8a2422f5af
            script: Is short
  - id: 68da498ee050
    name: Judged
    turns:
      - id: fb654df2b0c2
        user: rude
        conditions:
          - id: fd7af20cff0d
            judge: Manners
            variables:
              tone: warm
          - id: 7b9ae689ded8
            semantic: Is it kind?
  - id: 912b17f26853
    name: Wrong
    retries: 1
    turns:
      - id: 1f579ab0dd33
        user: Hi
        conditions:
          - id: 8d997c8d6abe
            exact: Bye
      - id: 8b5676249965
        user: Never sent
        conditions:
          - id: 9c1b51aedbc9
            contains: sent
  - id: f8e3da3b291e
    name: Repeated
    repeat: 2
    slots:
      bags: 0
    turns:
      - id: f0cdb3790fa4
        user: Hi
        conditions:
          - id: cff4355f4ddf
            contains: Bye
            negate: true
  - id: cdcba4e3ad25
    name: Unchecked
    turns:
      - id: caf5c8d00967
        user: Hi
      - id: ce1b5cceebef
        user: An edit, for the history
  - id: 88c805c842b8
    name: Rows
    rows:
      - id: e7f1fc05b393
        city: Oslo
      - id: d9982dac60ef
        city: "007"
    turns:
      - id: 605e5fab8f98
        user: To {{ city }}
        conditions:
          - id: 52242eba8b3f
            slot: word
            value: Oslo
  - id: 09e420860f34
    name: Simulated
    turns:
      - id: 5e9998bfe4c1
        simulate: Hurried
        goal: I want to order a cake
        conditions:
          - id: 45f238d47adc
            contains: said
            when: every
          - id: 990e75d93e03
            judge: Manners
