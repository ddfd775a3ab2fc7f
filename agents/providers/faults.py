"""Why a call gave no whole answer, and what to do about it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from agents.providers.spec import ProviderSpec
from agents.providers.wire import Body, Completion
from studio.lib.http import HttpError, Response, retry_after
from studio.lib.model_apis import Ending, complaint

_SPENT = re.compile(r"insufficient_quota|billing_(error|hard_limit|not_active)|credit balance|api usage limits")
_TOO_LONG = re.compile(r"context.(length|size|window|limit)|(prompt|input) is too long|request.too.large")
_UNKNOWN_MODEL = re.compile(r"model_not_found|deploymentnotfound|(invalid|unknown) model|not a valid model")
_FILTERED = re.compile(r"content_filter|content_policy")
_WORD = re.compile(r"[^\W_]{1,16}")
_CUT_OFF = "was cut off before the end of its answer"
_SHORTEN = "Give the judge less history, lower the provider's max_tokens, or use a model with a larger context."


class Remedy(Enum):
    NONE = auto()
    STOP = auto()
    RETRY = auto()
    RETRY_ONCE = auto()
    WAIT = auto()


@dataclass
class Fault:
    # Reads on from the provider's name, and has no full stop.
    cause: str
    advice: str = ""
    remedy: Remedy = Remedy.NONE
    # The server's own words. Neither they nor `raw` are masked yet.
    said: str = ""
    raw: str = ""
    retry_after: float = 0
    input_tokens: int = 0
    output_tokens: int = 0


def network_fault(error: HttpError) -> Fault:
    cause = str(error).removesuffix(".")
    if error.timed_out:
        return Fault(cause, "Raise its timeout, or lower its concurrency.", Remedy.RETRY_ONCE)
    if error.passing:
        return Fault(cause, "Check its url, and that it is running.", Remedy.RETRY)
    return Fault(cause, "Check its url.", Remedy.STOP if error.never_sent else Remedy.NONE)


def response_fault(response: Response, body: Body, spec: ProviderSpec) -> Fault:
    status, said = complaint(response)
    wait = retry_after(response.headers)
    cause, advice, remedy = _diagnose(status, response.text.lower(), said.lower(), body, spec)
    if remedy is Remedy.RETRY and wait:
        remedy = Remedy.WAIT
    return Fault(f"{cause} (HTTP {status})", advice, remedy, said, response.text, wait or 0)


def _diagnose(status: int, text: str, said: str, body: Body, spec: ProviderSpec) -> tuple[str, str, Remedy]:
    model = body["model"]
    # A model that one judge chose for itself says nothing about the other calls.
    for_this_model = Remedy.STOP if model == spec.model else Remedy.NONE
    if status < 300:
        return "did not answer as a model does", "Check its url and kind.", Remedy.NONE
    if status < 400:
        return "answered with a redirect, which is not followed", "Set its url to the final address.", Remedy.STOP
    if status == 402 or _SPENT.search(text):
        return "has no quota or credit left", "Check the account's billing, or change the API key.", Remedy.STOP
    if status == 401:
        return "did not accept the credentials", "Check its API key.", Remedy.STOP
    if status == 403:
        return f"refused access to the model “{model}”", "Check its API key and the model.", for_this_model
    if status >= 500 or status in (408, 409):
        return "could not answer", "Try again later, or check its server.", Remedy.RETRY
    if status == 413 or _TOO_LONG.search(text):
        return "found the input too long for the model", _SHORTEN, Remedy.NONE
    if status == 429:
        return "is over its rate limit", "Lower its concurrency, or try again later.", Remedy.WAIT
    if status in (404, 405) or _UNKNOWN_MODEL.search(text):
        return f"has no model “{model}” at this address", "Check the model and the url.", for_this_model
    if _FILTERED.search(text):
        return "refused the input with its content filter", "Use another model, or relax the filter.", Remedy.NONE
    if "temperature" in body and "temperature" in said:
        return f"refused the temperature {body['temperature']:g}", "Clear or change the temperature.", Remedy.NONE
    if "max_tokens" in said or "max_completion_tokens" in said:
        return f"refused a limit of {spec.max_tokens:,} tokens", "Change its max_tokens.", Remedy.NONE
    return "refused the request", "Check its url, kind and model.", Remedy.NONE


def completion_fault(completion: Completion, asked: str, spec: ProviderSpec) -> Fault | None:
    """Text that was cut short may read well and still not be what the model meant to say."""
    if _was_trimmed(asked, completion.input_tokens):
        cause = f"read only {completion.input_tokens:,} tokens of an input that is too long for the model"
        fault = Fault(cause, "Raise the context length on its server, or give the judge less history.")
    elif completion.ending is Ending.TOKEN_LIMIT and 0 < completion.output_tokens < spec.max_tokens:
        advice = f"Its max_tokens is {spec.max_tokens:,}, so check the context length on its server too."
        fault = Fault(_CUT_OFF, f"It met a token limit after {completion.output_tokens:,} tokens. {advice}")
    elif completion.ending is Ending.TOKEN_LIMIT:
        fault = Fault(_CUT_OFF, f"It met its token limit of {spec.max_tokens:,}. Raise its max_tokens.")
    elif completion.ending is Ending.CONTEXT_FULL:
        fault = Fault("was cut off because the input is too long for the model", _SHORTEN)
    elif completion.ending is Ending.REFUSED:
        fault = Fault("refused to answer", "Reword the instructions, or use another model.", said=completion.reason)
    elif completion.ending is Ending.OTHER:
        fault = Fault("stopped before it had finished", "Try again, or use another model.", said=completion.reason)
    else:
        return None
    fault.raw = completion.text
    fault.input_tokens, fault.output_tokens = completion.input_tokens, completion.output_tokens
    return fault


def _was_trimmed(asked: str, tokens_read: int) -> bool:
    """Ollama drops what does not fit and answers 200. The one sign is fewer tokens than there were words."""
    # No context is smaller than this, so a lower count is only a server that counts badly.
    return tokens_read >= 500 and len(asked) > 2 * tokens_read and tokens_read < 0.8 * len(_WORD.findall(asked))
