import json
from itertools import pairwise
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.lib.masking import MASK, Masker

secrets = st.text('xyz019/+="ü', min_size=8, max_size=30)


@given(secrets, st.sampled_from([str, quote, lambda secret: json.dumps(secret)[1:-1]]))
def test_a_secret_is_masked_however_it_is_echoed(secret, echoed):
    assert Masker([f"Bearer {secret}"]).value({"a": [f"<{echoed(secret)}>"]}) == {"a": [f"<{MASK}>"]}


@pytest.mark.parametrize(
    "written",
    [r"ab\u0026c+d/ef==", r"ab\u0026c+d/ef\u003d\u003d", r"ab\u0026c\u002Bd/ef==", r"ab&c+d\/ef=="],
    ids=["Go", "Gson", ".NET", "PHP"],
)
@pytest.mark.parametrize("learn", [Masker.add, Masker.add_issued])
def test_a_secret_is_masked_as_other_languages_write_json_even_within_json(written, learn):
    masker, result = Masker(), f'{{"key": "{written}"}}'
    learn(masker, json.loads(result)["key"])
    assert json.loads(masker.value(result)) == {"key": MASK}
    assert json.loads(json.loads(masker.value(json.dumps([result])))[0]) == {"key": MASK}


def test_a_short_secret_does_not_eat_into_words():
    assert Masker(["dev"]).text("dev: a device") == f"{MASK}: a device"


FRAMES = {
    "nested": lambda text: f"data: {json.dumps({'id': 'c', 'choices': [{'delta': {'content': text}}]})}\r\n\r\n",
    "plain": lambda text: f"event: token\ndata: {text}\n\nevent: progress\ndata: busy\n\n",
    "quoted": lambda text: f"data: {json.dumps(text)}\n\n",
    "lines": lambda text: json.dumps({"response": text, "done": False}, ensure_ascii=False) + "\n",
    "numbered lines": lambda text: f"0:{json.dumps(text)}\n",
    "overlapping": lambda text: "".join(
        f"data: {json.dumps({'index': index, 'arguments': piece})}\n\n" for index, piece in enumerate([text, "other"])
    ),
}


@given(secrets, st.sampled_from(list(FRAMES)), st.integers(1, 7), st.booleans(), st.booleans())
def test_a_secret_that_a_stream_splits_is_masked_and_the_stream_keeps_its_shape(secret, frame, size, grows, is_issued):
    masker, said = Masker(), f"Use <{secret}> now"
    (masker.add_issued if is_issued else masker.add)(secret)
    starts, end = range(0, len(said), size), len("Use <") + len(secret)

    def masked(start, stop):
        touches = start < end and stop > len("Use <")
        return said[start : min(stop, 5)] + (MASK if touches else "") + said[max(start, end) : stop]

    pieces = [(0 if grows else start, start + size) for start in starts]
    stream = "".join(FRAMES[frame](said[start:stop]) for start, stop in pieces)
    wanted = [masked(*piece) if piece[0] <= 5 else masked(*piece).replace(MASK, "") for piece in pieces]
    assert masker.text(stream) == "".join(map(FRAMES[frame], wanted))


def test_a_secret_that_is_split_over_events_or_replies_is_masked():
    record = {
        "events": [{"n": 1, "text": "Use k3y-of-"}, {"n": 2, "text": "the-desk."}],
        "texts": ["k3y-of-", "the-desk"],
    }
    assert Masker(["k3y-of-the-desk"]).value(record) == {
        "events": [{"n": 1, "text": f"Use {MASK}"}, {"n": 2, "text": "."}],
        "texts": [MASK, ""],
    }


@given(
    st.text('abXY09-_/" é', min_size=1, max_size=14).filter(str.strip),
    st.lists(st.integers(0, 14), max_size=4),
    st.sampled_from(["items", "objects", "stream", "escaped stream", "absent"]),
    st.sampled_from(["", "\x00", "\ud83d", float("nan"), 12345678, None]),
)
def test_the_quick_look_lets_nothing_through_that_the_walk_would_change(secret, cuts, shape, beside):
    places = [0, *sorted(cuts), 99]
    pieces = [secret[start:end] for start, end in pairwise(places)]
    escaped = ("".join(f"\\u{ord(character):04x}" for character in piece) for piece in pieces)
    value = {
        "items": pieces,
        "objects": [{"delta": piece} for piece in pieces],
        "stream": "".join(f"data: {json.dumps({'delta': piece})}\n\n" for piece in pieces),
        "escaped stream": "".join(f'data: {{"delta": "{piece}"}}\n\n' for piece in escaped),
        "absent": ["?", "!"],
    }[shape]
    quick, walking = Masker([secret]), Masker([secret])
    walking.is_clean = lambda _: False
    assert quick.value([value, beside]) == walking.value([value, beside])


def test_a_value_with_no_trace_of_a_secret_is_not_copied():
    reply = {"texts": ["Your flight is booked.", "Anything else?"], "slots": {"bags": 0}}
    assert Masker(["sk-Zq81xWv7Kp02"]).value(reply) is reply
