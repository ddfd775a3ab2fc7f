import pytest

from runs.models import Result, Run
from studio.lib.bulk import ROWS_AT_ONCE, insert, update
from studio.lib.encoded import Encoded

pytestmark = pytest.mark.django_db
MANY = 2 * ROWS_AT_ONCE + 1


@pytest.fixture
def ids():
    run = Run.objects.create(plan={})
    rows = ({"run_id": run.pk, "position": n, "name": f"t{n}", "test": Encoded.of({"n": n})} for n in range(MANY))
    return insert(Result, rows)


def test_inserted_rows_get_their_keys_in_order_and_json_is_encoded_once(ids):
    assert list(Result.objects.values_list("pk", "test")) == [(pk, {"n": n}) for n, pk in enumerate(ids)]


def test_each_updated_row_gets_its_own_values_and_keeps_the_rest(ids):
    Result.objects.update(deciding_turn=7)
    changed = ids[1:]
    update(Result, ({"id": pk, "message": f"%s {pk}", "flaky": True, "deciding_turn": None} for pk in changed))
    assert list(Result.objects.values_list("name", "message", "flaky", "deciding_turn")) == [
        ("t0", "", False, 7),
        *((f"t{n}", f"%s {pk}", True, None) for n, pk in enumerate(changed, 1)),
    ]


def test_a_column_that_the_model_lacks_is_refused(ids):
    with pytest.raises(TypeError, match="Result has no colour"):
        update(Result, [{"id": ids[0], "colour": "red"}])
