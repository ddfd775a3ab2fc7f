"""The kinds of bot, in the order in which they are offered. docs/contributing.md shows how to add one."""

from collections.abc import Mapping

from studio.bots.spec import BotSpec
from studio.lib.registry import Registry

_LISTED = [
    "http:HttpBot",
    "rasa:RasaBot",
    "openai:OpenAIBot",
    "anthropic:AnthropicBot",
    "agui:AgUiBot",
    "langgraph:LangGraphBot",
    "demo:DemoBot",
]
CONNECTORS: Mapping[str, type[BotSpec]] = Registry(__name__, _LISTED)
