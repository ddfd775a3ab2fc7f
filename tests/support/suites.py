"""Short ways to write suite files, and a bot that says what a test wants it to."""


def turn(user="Hello", *conditions, **settings):
    return {"user": user, "conditions": list(conditions), **settings}


def case(name, *turns, **settings):
    return {"name": name, "turns": list(turns), **settings}


def suite(bot, *tests, name="Suite", **more):
    """`bot` is a loopback server, or a bot's settings."""
    settings = bot if isinstance(bot, dict) else bot_data(bot)
    return {"format": 1, "suite": name, "bot": settings, "tests": list(tests), **more}


def bot_data(server, **more):
    return {"name": "Bot", "kind": "http", "url": f"{server.url}/chat", **more}


def echo(received):
    """Repeats the message, and keeps its last word in a slot and a tool call."""
    message = received.json["message"]
    word = (message.split() or [""])[-1]
    return {
        "replies": [f"You said: {message}"],
        "slots": {"word": word},
        "tool_calls": [{"name": "note", "arguments": {"word": word}}],
        "events": [{"type": "intent", "name": "chat"}],
        "buttons": [{"title": "More", "payload": "/more"}],
    }


def messages_by_session(server):
    sessions = {}
    for received in server.received:
        sessions.setdefault(received.json["session"], []).append(received.json["message"])
    return list(sessions.values())
