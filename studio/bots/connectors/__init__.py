"""The kinds of bot, in the order in which they are offered. docs/contributing.md shows how to add one."""

from studio.bots.spec import BotSpec
from studio.lib.registry import registry

_LISTED = [
    "http:HttpBot",
    "rasa:RasaBot",
    "openai:OpenAIBot",
    "anthropic:AnthropicBot",
    "agui:AgUiBot",
    "langgraph:LangGraphBot",
    "demo:DemoBot",
]
CONNECTORS: dict[str, type[BotSpec]] = registry(__name__, _LISTED)
