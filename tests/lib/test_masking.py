import json
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from studio.lib.masking import MASK, Masker

secrets = st.text('xyz019/+="ü', min_size=8, max_size=30)


@given(secrets, st.sampled_from([str, quote, lambda secret: json.dumps(secret)[1:-1]]))
def test_a_secret_is_masked_however_it_is_echoed(secret, echoed):
    assert Masker([f"Bearer {secret}"]).value({"a": [f"<{echoed(secret)}>"]}) == {"a": [f"<{MASK}>"]}


def test_a_short_secret_does_not_eat_into_words():
    assert Masker(["dev"]).text("dev: a device") == f"{MASK}: a device"
