format: 1
id: 8929b2097b2c
suite: Stored
bot:
  name: Bot
  kind: http
  url: http://127.0.0.1:45693/chat
providers:
  - name: Stand-in
    kind: openai
    url: http://127.0.0.1:34519/v1
    model: stand-in
judges:
  - name: Manners
    variables:
      tone: calm
    instructions: Is the tone {{ tone }}?
scripts:
  - name: Is short
    code: return len(bot_utterances[0]) < 50
tests:
  - id: 162071d44a23
    name: Plain
    tags:
      - smoke
    turns:
      - id: e05fb76d7734
        user: Grüße 🙂 00731
        conditions:
          - id: 5cda975460d0
            contains: Grüße 🙂
          - id: 4251a56c00b1
            regex: ^You
            ignore_case: true
          - id: f601138ab897
            slot: word
            value: '00731'
          - id: c92791c74607
            tool: note
            arguments:
              word: '00731'
          - id: b379d680e2ff
            event: chat
          - id: 0a30248a71dd
            button: More
          - id: 1b4405b27259
            max_seconds: 20.0
      - id: 56a686051b61
        user: Again
        conditions:
          - id: 930b71de33a7
            script: Is short
  - id: 744fb48793dd
    name: Judged
    turns:
      - id: b0bafc86c955
        user: rude
        conditions:
          - id: 8473d0528579
            judge: Manners
            variables:
              tone: warm
          - id: 0ab0a1290802
            semantic: Is it kind?
  - id: e1f48ee4e0f0
    name: Wrong
    retries: 1
    turns:
      - id: 85b38e32d28d
        user: Hi
        conditions:
          - id: 73e5782636b5
            exact: Bye
      - id: 2a46972a9c57
        user: Never sent
        conditions:
          - id: c18e13b61a9f
            contains: sent
  - id: a88fcbaedc4d
    name: Repeated
    repeat: 2
    slots:
      bags: 0
    turns:
      - id: 5403799a5a38
        user: Hi
        conditions:
          - id: cf67838c3098
            contains: Bye
            negate: true
  - id: fc138bbd8e5a
    name: Unchecked
    turns:
      - id: ebe9c6595b3a
        user: Hi
