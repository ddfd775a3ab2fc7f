"""The kinds of bot. To add one, make a folder with its spec and `form.py`, and list it here."""

from studio.bots.connectors.demo import DemoBot
from studio.bots.connectors.http import HttpBot
from studio.bots.spec import BotSpec

CONNECTORS: dict[str, type[BotSpec]] = {kind.key: kind for kind in (HttpBot, DemoBot)}
