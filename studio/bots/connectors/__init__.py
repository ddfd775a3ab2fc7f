"""The kinds of bot. To add one, make a folder with its spec and `form.py`, and list it here."""

from studio.bots.connectors.agui import AgUiBot
from studio.bots.connectors.anthropic import AnthropicBot
from studio.bots.connectors.demo import DemoBot
from studio.bots.connectors.http import HttpBot
from studio.bots.connectors.langgraph import LangGraphBot
from studio.bots.connectors.openai import OpenAIBot
from studio.bots.connectors.rasa import RasaBot
from studio.bots.spec import BotSpec

CONNECTORS: dict[str, type[BotSpec]] = {
    kind.key: kind for kind in (HttpBot, RasaBot, OpenAIBot, AnthropicBot, AgUiBot, LangGraphBot, DemoBot)
}
