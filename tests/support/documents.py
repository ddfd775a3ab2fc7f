"""Whole suite documents, drawn from the registries, so that a new kind or setting is covered without a word here."""

from hypothesis import strategies as st
from pydantic import ValidationError

from agents.providers import PROVIDERS
from agents.spec import AGENT_KINDS
from conditions.kinds import KINDS
from studio.bots.connectors import CONNECTORS
from studio.exchange.document import CaseDocument, SuiteDocument, TurnDocument

AWKWARD = [
    *["no", "Yes", "0471", "12:30", "1e3", "1.50", "null", "~", "<<", "true", "2031-02-03", "0x1F", "1_000", ".5", "-"],
    *[" a\n", "a\n\n b \n", "a\n\n", "a\n#b\n---", "{{ a }}", "- a", "#", "a: b", "a #b", "'", '"\\', "\u2028", "🙂"],
]
texts = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x00\r"))
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
# Tried in turn for a required setting.
PLAIN = ["a", "http://127.0.0.1:1/v1", 1]
WORDS = ["every", "some", "regex", "contains", "greater", "GET", "$.a", "https://127.0.0.1:2/"]


def _faults(model, data):
    try:
        model.model_validate(data)
    except ValidationError as error:
        return [detail["loc"][:1] for detail in error.errors()]
    return []


def _least(model, data):
    for name, field in model.model_fields.items():
        if field.is_required() and name not in data and (name,) in _faults(model, data):
            data[name] = next(value for value in PLAIN if (name,) not in _faults(model, data | {name: value}))
    return data


def _settings(random, pool, model, fixed=(), **given):
    """Gives about half of the model's settings the first value from the pool that it takes."""
    data = _least(model, given)
    for name in model.model_fields:
        if name not in ("kind", *fixed, *given.keys() & {"conditions", "turns"}) and random.random() < 0.5:
            tried = (data | {name: value} for value in random.sample(pool, len(pool)))
            data = next((changed for changed in tried if not _faults(model, changed)), data)
    return data


@st.composite
def documents(draw):
    random, text, value = draw(st.randoms(use_true_random=True)), draw(texts), draw(values)
    pool = [text, draw(texts), value, [text], {text: value}, {"a": value}, [{"a": value, "b": text}], True, 2, 0.5]
    pool += [*random.sample(AWKWARD + WORDS, 6), [{"file": text, "line": 3, "reason": text}], ["slots"]]

    def settings(model, fixed=(), **given):
        return _settings(random, pool, model, fixed, **given)

    def turn(**given):
        conditions = [settings(kind, ["id", "when"]) for kind in KINDS.values() if random.random() < 0.4]
        conditions = [condition | {"when": "some"} if given else condition for condition in conditions]
        return settings(TurnDocument, ["greeting"], conditions=conditions, **given)

    turns = [{"greeting": True}, turn() | {"id": "1"}, turn(simulate="a", goal="a") | {"id": "b"}]
    bot = random.choice(list(CONNECTORS))
    return SuiteDocument.model_validate(
        {
            "suite": "0471",
            "bot": settings(CONNECTORS[bot], kind=bot),
            "providers": [settings(model, kind=kind) | {"name": kind} for kind, model in PROVIDERS.items()],
            **{f"{kind}s": [settings(model)] for kind, model in AGENT_KINDS.items()},
            "tests": [settings(CaseDocument, turns=turns[random.randrange(2) :])],
        }
    )
