"""Model providers. A kind is one module and one line here."""

from agents.providers.anthropic import AnthropicProvider
from agents.providers.client import Model
from agents.providers.openai import OpenAIProvider
from agents.providers.questions import Answer, ModelError, Question
from agents.providers.spec import ProviderSpec
from agents.providers.spending import Spending

PROVIDERS: dict[str, type[ProviderSpec]] = {
    AnthropicProvider.key: AnthropicProvider,
    OpenAIProvider.key: OpenAIProvider,
}

__all__ = ["PROVIDERS", "Answer", "Model", "ModelError", "ProviderSpec", "Question", "Spending"]
