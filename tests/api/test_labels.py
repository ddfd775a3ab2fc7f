import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.labels import read_labels
from runs.models import Run
from runs.starting import start_regrade
from tests.api.conftest import mixed
from tests.support.suites import echo


def test_labels_are_in_the_reports_and_on_the_pages_as_text(run, bot, admin):
    done = run(mixed(bot), "--label", "commit=abc123", "--label", "title=<b>a=b")
    assert done.report["labels"] == {"commit": "abc123", "title": "<b>a=b"}
    properties = {entry.get("name"): entry.get("value") for entry in done.junit.iter("property")}
    assert (properties["label.commit"], properties["label.title"]) == ("abc123", "<b>a=b")
    for page in ("/runs/", Run.objects.get().get_absolute_url()):
        assert "title: <bdi>&lt;b&gt;a=b</bdi>" in admin.get(page).text


def test_the_list_of_runs_is_searched_by_any_part_of_a_label(run, bot, admin):
    first, second = (run(mixed(bot), "--label", f"commit={c}").report["run"] for c in ("abc123", "Über456"))
    for words, found in (("ABC", [first]), ("commit=über", [second]), ("commit 3", [first]), ("%", [])):
        assert [each.pk for each in admin.get("/runs/", {"q": words}).context["page"]] == found


def test_a_regrade_keeps_the_labels_of_its_replies(run, saved, admin):
    run(None, "--label", "commit=abc", saved="Suite")
    assert start_regrade(Run.objects.get(), admin.user).labels == {"commit": "abc"}


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["abc123"], "NAME=VALUE"),
        (["commit="], "The value of the label “commit” cannot be used. It cannot be empty."),
        (["my commit=a"], "The name of the label “my commit” cannot be used."),
        (["a=1", "a=2"], "given twice"),
        ([f"a{n}=1" for n in range(21)], "at most 20"),
    ],
)
def test_a_faulty_label_is_refused_before_anything_runs(run, bot, labels, cause):
    done = run(mixed(bot), *(f"--label={label}" for label in labels))
    assert (done.code, bot.received) == (2, [])
    assert cause in done.output


@given(st.dictionaries(st.text("ab\n.", min_size=1, max_size=2), st.text("a= \n\r\0\u2028", min_size=1), max_size=2))
def test_labels_are_refused_or_kept_exactly(labels):
    try:
        read = read_labels(f"{name}={value}" for name, value in labels.items())
    except ValueError:
        assert any(
            set(name + value) & set("\n\r\0") or name[0] == "." or value.isspace() for name, value in labels.items()
        )
    else:
        assert Run(labels=read).labels == labels


def test_a_credential_in_a_label_is_masked(run, bot, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "the-bots-own-key")
    document = mixed(bot)
    document["bot"]["headers_env"] = {"X-Key": "BOT_KEY"}
    preview = "preview=https://ci:pass%40word9@pr-1.example.com/chat?token=abcd1234&lang=en"
    assert run(document, "--label", preview, "--label", "job=with the-bots-own-key").report["labels"] == {
        "preview": "https://ci:[secret]@pr-1.example.com/chat?token=[secret]&lang=en",
        "job": "with [secret]",
    }


def test_a_run_at_another_address_does_not_go_by_the_saved_bots_name_alone(run, saved, serve, admin):
    preview = serve(echo)
    done = run(None, "--bot-url", preview.url.replace("//", "//ci:password9@") + "/chat", saved="Suite")
    name = f"{saved.bot.name} at {preview.url.removeprefix('http://')}"
    assert done.report["bot"] == name
    assert "/again/" not in admin.get(Run.objects.get().get_absolute_url()).text
    assert start_regrade(Run.objects.get(), admin.user).bot_name == name


def test_an_empty_variable_does_not_choose_the_suites_own_bot(run, saved, bot):
    for option in ("--bot", "--bot-url"):
        assert (run(None, option, "", saved="Suite").code, bot.received) == (2, [])
