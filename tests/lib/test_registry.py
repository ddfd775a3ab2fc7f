import pytest

from conditions.kinds import KINDS
from studio.lib.registry import Registry


def test_two_kinds_cannot_share_a_key():
    with pytest.raises(ValueError, match="has the key “slot”, which Slot has too"):
        dict(Registry("conditions.kinds", ["slot:Slot", "tool:Tool", "slot:Slot"]))


def test_a_conditions_key_is_its_own_setting_and_no_other_kinds():
    """A file's condition is told by the one key that it has."""
    assert {key: KINDS.keys() & kind.model_fields.keys() for key, kind in KINDS.items()} == {
        key: {key} for key in KINDS
    }
