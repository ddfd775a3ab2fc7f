from studio.bots.connectors.common.forms import ModelBotForm
from studio.bots.connectors.openai import OpenAIBot


class OpenAIBotForm(ModelBotForm[OpenAIBot]):
    spec_class = OpenAIBot
    manual = "connectors#openai-and-anthropic"
