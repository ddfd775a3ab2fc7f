import pytest

from studio.exchange.bundle import MOST_BYTES, Bundle
from studio.exchange.intake import import_bundle
from studio.exchange.source import FileError
from studio.lib.archives import MOST_ENTRIES, MOST_UNPACKED_BYTES
from studio.suites.models import Case, Suite
from tests.support.files import as_zip

FILES = {
    "a.csv": "User\nHi",
    "chats/b.txt": "User: Ho",
    "c.yaml": "suite: C\ntests: [{name: c}]",
    "domain.yml": "slots: {}",
    "prices.csv": "Item,Price\nBag,35",
    ".git/d.csv": "User\nHidden",
    "__MACOSX/._a.csv": "\0",
}


@pytest.mark.parametrize("form", ["all", "all.zip"])
def test_a_folder_or_zip_gives_its_tests_and_lists_its_other_files(command, tmp_path, form):
    for name, text in FILES.items():
        (tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "all" / name).write_text(text)
    (tmp_path / "all.zip").write_bytes(as_zip(FILES))
    output = command("import", tmp_path / form).output
    assert sorted(Case.objects.values_list("suite__name", "name")) == [("C", "c"), ("a", "Hi"), ("all", "b")]
    assert Suite.objects.count() == 3
    assert f"{form}/domain.yml: It is in no format" in output
    assert f"{form}/prices.csv: No column holds" in output


def test_one_bad_file_in_a_zip_stops_them_all(bring):
    done = bring(as_zip(FILES | {"z.csv": "User,Judge\nHi,Missing"}), name="all.zip")
    assert (done.code, "all.zip/z.csv, line 2" in done.output, Suite.everything.count()) == (2, True, 0)


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.zip", lambda: as_zip({"a.csv": bytes(MOST_UNPACKED_BYTES + 1)}), "unpacks to more than 100 MB"),
        ("a.zip", lambda: as_zip({str(n): "" for n in range(MOST_ENTRIES + 1)}), "more than 20,000 files"),
        ("a.zip", lambda: as_zip({"inner.zip": as_zip(FILES)}), "No file is in one of the formats"),
        ("a.zip", lambda: as_zip(FILES)[:99], "damaged"),
        ("a.csv", lambda: bytes(MOST_BYTES + 1), "larger than 20 MB"),
        ("a.pdf", lambda: b"%PDF", "a.pdf: It is in none of the formats"),
    ],
)
def test_what_is_past_a_limit_or_of_no_format_is_refused(name, make, message):
    with pytest.raises(FileError, match=message):
        import_bundle(Bundle.of_bytes([(name, make())]))


def test_progress_counts_the_turns_that_are_saved(database):
    told = []
    text = "Test,User\n" + "".join(f"{n // 10},Hi\n" for n in range(2500))
    import_bundle(Bundle.of_bytes([("a.csv", text.encode())]), progress=lambda *state: told.append(state))
    assert [state[1:] for state in told if state[0] == "Saving"] == [(0, 2500), (1000, 2500), (2000, 2500)]
