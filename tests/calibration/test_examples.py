from django.urls import reverse

from runs.calibration.loading import MOST_EXAMPLES
from runs.models import Review
from studio.accounts.models import Role
from tests.calibration.conftest import criterion
from tests.support.pages import words

TWO = "user,reply,label\nHi,Stay calm,pass\nHi,Go away,fail\n"


def labels():
    return {review.conversation[0]["reply"]["texts"][0]: review.right_answer for review in Review.objects.all()}


def test_nothing_is_saved_until_the_person_has_seen_what_would_be(judge, upload):
    page = words(upload(judge, TWO + "Hi,Go away,fail\nHi,Unlabelled,\n", confirm=""))
    assert "2 new examples: 1 should pass and 1 should fail. 1 row is loaded already or repeated" in page
    assert "1 row will be left out" in page
    assert labels() == {}


def test_chosen_columns_and_labels_reach_the_judge(judge, upload, check, model):
    text = "Frage;Antwort;Quelle;Ton;Urteil\nWie viel?;{{ 2 + 3 }} kg;Es sind 23 kg.;warm;gut\nA;B;C;D;unklar\n"
    columns = {"use": ["user", "reply", "retrieved", "variable:tone", "label"], "uses-of": 1}
    upload(judge, text, **columns, label=["gut", "unklar"], meaning=["pass", "skip"])
    assert labels() == {"{{ 2 + 3 }} kg": True}
    check(judge)
    [prompt] = [received.json["messages"][-1]["content"] for received in model.received]
    assert "<user>Wie viel?</user>\n<bot>{{ 2 + 3 }} kg</bot>" in prompt
    assert '{"type": "retrieval", "chunks": ["Es sind 23 kg."]}' in prompt
    assert criterion(prompt) == "Is the tone warm?"


def test_loading_again_adds_nothing_and_takes_a_corrected_label(judge, upload):
    upload(judge, TWO)
    upload(judge, TWO.replace(",", ";"), name="copy.csv")
    assert Review.objects.count() == 2
    corrected = TWO.replace("fail", "pass")
    assert "1 that you loaded before will get the opposite label" in words(upload(judge, corrected, confirm=""))
    upload(judge, corrected)
    assert (labels(), Review.objects.count()) == ({"Stay calm": True, "Go away": True}, 2)


def test_a_file_that_is_unclear_or_past_the_limit_loads_nothing(judge, upload):
    many = "reply,label\n" + "".join(f"{n},pass\n" for n in range(MOST_EXAMPLES + 1))
    for text, message in ((TWO + "Hi,Well,maybe", "Line 4: Choose what"), (many, "a judge may have 2,000")):
        answer = upload(judge, text)
        assert (answer.status_code, message in answer.text, labels()) == (422, True, {})


def test_examples_are_listed_as_text_and_removed_singly_or_by_file(judge, upload, run, review):
    run(saved="Suite")
    review("Test 1", "agree")
    upload(judge, TWO)
    upload(judge, "reply,label\n<script>x</script>,fail", name="more.csv")
    page = judge.client.get(judge.url("calibration"))
    assert "&lt;script&gt;x" in page.text
    assert "labels.csv, line 3" in words(page)

    of_run, *_, last = Review.objects.order_by("pk")
    for chosen in ({"example": of_run.pk}, {"example": last.pk}):
        judge.client.post(judge.url("remove-examples"), chosen)
    assert list(labels()) == ["You said: Hello", "Stay calm", "Go away"]
    judge.client.post(judge.url("remove-examples"), {"file": "labels.csv"})
    assert list(labels()) == ["You said: Hello"]


def test_examples_go_with_their_agent(judge, upload, edit):
    script = edit("Limits")
    upload(judge, TWO)
    upload(script, TWO)
    script.client.post(script.url("delete-agent"))
    assert [review.agent for review in Review.objects.all()] == [judge.agent] * 2


def test_a_reviewer_measures_judges_but_not_scripts_and_a_viewer_only_reads(judge, upload, edit, sign_in):
    reviewer = sign_in(Role.REVIEWER)
    assert upload(edit("Empathy", reviewer), TWO).status_code == 302
    script = edit("Limits", reviewer)
    for url in (*map(script.url, ("load-examples", "remove-examples", "preview-edit")), script.url("check-version", 1)):
        assert reviewer.post(url).status_code == 403
    page = words(sign_in(Role.VIEWER).get(reverse("calibration", args=["judge", judge.agent.pk])))
    assert "Stay calm" in page
    assert not any(action in page for action in ("Remove", "Load examples", "Check this version"))


def test_a_guessed_encoding_is_shown_and_can_be_corrected(judge, upload):
    content = "reply;label\nGrüße aus Köln;pass".encode("cp1252")
    guessed = upload(judge, content, confirm="").text
    assert "labels.csv is not UTF-8" in guessed
    assert 'value="utf-8" selected' not in guessed
    upload(judge, content, encoding="cp1251")
    assert Review.objects.get().conversation[0]["reply"]["texts"] == ["GrьЯe aus Kцln"]
    assert "This is not UTF-8 text" in upload(judge, content, encoding="utf-8").text
