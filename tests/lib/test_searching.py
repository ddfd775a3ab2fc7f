import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.lib.searching import holding
from studio.suites.models import Suite

TEXT = st.text("aAéÉжЖ中*?[]^-%_\\. ", max_size=5)


@pytest.mark.django_db
@given(TEXT, TEXT, TEXT, st.sampled_from([str.upper, str.lower]))
def test_text_is_found_as_typed_in_either_case(before, wanted, other, recase):
    Suite.everything.all().delete()
    names = [before + wanted + other, before + other]
    Suite.objects.bulk_create(Suite(name=name) for name in names)
    found = Suite.objects.filter(holding("name", recase(wanted))).values_list("name", flat=True)
    assert sorted(found) == sorted(name for name in names if wanted.lower() in name.lower())
