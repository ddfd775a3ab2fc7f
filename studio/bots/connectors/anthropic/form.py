from studio.bots.connectors.anthropic import AnthropicBot
from studio.bots.connectors.common.forms import ModelBotForm


class AnthropicBotForm(ModelBotForm[AnthropicBot]):
    spec_class = AnthropicBot
    manual = "connectors#openai-and-anthropic"
