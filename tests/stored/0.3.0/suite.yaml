format: 1
id: 87818348c1f6
suite: Stored
bot:
  name: Bot
  kind: http
  url: http://127.0.0.1:33333/chat
providers:
  - name: Stand-in
    kind: openai
    url: http://127.0.0.1:34339/v1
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
  - id: d9bab37ff696
    name: Plain
    tags:
      - smoke
    turns:
      - id: 35a9742b19b8
        user: Grüße 🙂 00731
        conditions:
          - id: c5d76a3dec65
            contains: Grüße 🙂
          - id: 23971022cc6e
            regex: ^You
            ignore_case: true
          - id: ea8a29b762ed
            slot: word
            value: "00731"
          - id: b4a175c81134
            tool: note
            arguments:
              word: "00731"
          - id: 24d6b36d9b75
            event: chat
          - id: 329adb8b6b42
            button: More
          - id: 2865481bbd68
            max_seconds: 20.0
      - id: 08abf292ca00
        user: Again
        conditions:
          - id: 2b836b9da04a
            script: Is short
  - id: 54932398fc40
    name: Judged
    turns:
      - id: 41a1683ff5b8
        user: rude
        conditions:
          - id: dbb814adf9da
            judge: Manners
            variables:
              tone: warm
          - id: 9ace4a65af7e
            semantic: Is it kind?
  - id: 63ba75830f30
    name: Wrong
    retries: 1
    turns:
      - id: b476a1738aa5
        user: Hi
        conditions:
          - id: 9f4f4ed35805
            exact: Bye
      - id: 2dcff445f72e
        user: Never sent
        conditions:
          - id: dfa1cc9bc743
            contains: sent
  - id: db4527943c2f
    name: Repeated
    repeat: 2
    slots:
      bags: 0
    turns:
      - id: 844a18e7d632
        user: Hi
        conditions:
          - id: c37b65f6071e
            contains: Bye
            negate: true
  - id: d038c0c48174
    name: Unchecked
    turns:
      - id: 0382f3b49f80
        user: Hi
      - id: 904be6262f4d
        user: An edit, for the history
  - id: cd9714cc32fa
    name: Rows
    rows:
      - id: e7f1fc05b393
        city: Oslo
      - id: d9982dac60ef
        city: "007"
    turns:
      - id: 15e04c3bc7ac
        user: To {{ city }}
        conditions:
          - id: afc9841c6ef6
            slot: word
            value: Oslo
  - id: 7366de8248e3
    name: Simulated
    turns:
      - id: 0e7366e77598
        simulate: Hurried
        goal: I want to order a cake
        conditions:
          - id: cdf3f3448f5c
            contains: said
            when: every
          - id: 45e1d4f9c162
            judge: Manners
