from datetime import timedelta

import pytest
from django.utils import timezone

from runs.ending import stop_run
from runs.models import AgentVerdict, Installation, KeptVerdict, Result, Review, Run, TurnResult
from runs.standing import standings
from runs.upkeep import pruning
from studio.accounts.models import AuditEntry
from tests.support.changing import Changing
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import case, echo, suite, turn


def prune():
    while pruning.prune_a_little():
        pass
    return set(Run.objects.values_list("pk", flat=True))


@pytest.fixture
def old_run(load, serve, run):
    bot, model = serve(echo), serve(model_handler(lambda *_: verdict(True)))

    def play(message="Hi", *options, days=40):
        tests = [case(n, turn(message, {"semantic": "Is it kind?"}, {"contains": "said"}), tags=["a"]) for n in "abc"]
        load(suite(bot, *tests, providers=[provider_data(model)]))
        pk = run(None, *options, saved="Suite").report["run"]
        Run.objects.filter(pk=pk).update(finished_at=timezone.now() - timedelta(days=days))
        return pk

    return play


def test_nothing_is_pruned_until_an_admin_confirms_a_rule(old_run, admin):
    runs = {old_run(), old_run()}
    assert prune() == runs
    assert "This removes 1 run" in admin.htmx("/system/pruning/", {"keep_days": 30}).text
    assert prune() == runs
    admin.htmx("/system/pruning/", {"keep_days": 30, "confirmed": 30})
    assert prune() == {max(runs)}
    admin.htmx("/system/pruning/", {"keep_days": ""})
    assert Installation.get().keep_days is None


def test_baselines_reviews_and_young_runs_are_kept(old_run, admin, monkeypatch):
    monkeypatch.setattr(pruning, "RESULTS_AT_A_TIME", 2)
    gone, pinned, reviewed, overruled, last = old_run("Gone"), *(old_run() for _ in range(4))
    old_run("Hi", "--tag", "a")
    young = old_run("Hi", "--tag", "a", days=29)
    admin.post(f"/runs/{pinned}/baseline/", {"pin": "on"})
    turns = {pk: TurnResult.objects.filter(result__run=pk).first().pk for pk in (reviewed, overruled)}
    admin.htmx(f"/replies/{turns[reviewed]}/verdicts/0/agree/")
    admin.htmx(f"/replies/{turns[overruled]}/verdicts/1/overrule/", {"reason": "It is wrong."})
    Installation.objects.create(pk=1, keep_days=30)

    assert prune() == {pinned, reviewed, overruled, last, young}
    assert (Result.objects.count(), AgentVerdict.objects.count(), Review.objects.count()) == (15, 15, 1)
    assert KeptVerdict.objects.count() == 1
    assert admin.get(f"/runs/{gone}/").status_code == 404
    for page in ("/runs/", "/review/", "/tests/1/", f"/runs/{pinned}/", f"/runs/{young}/"):
        page = page.replace("/tests/1/", Result.objects.first().case.get_absolute_url())
        assert admin.get(page).status_code == 200


def test_a_run_is_kept_while_it_is_being_graded_again(old_run, admin):
    source, last = old_run(), old_run()
    admin.post(f"/runs/{source}/regrade/")
    regrade = Run.objects.get(finished_at=None).pk
    Installation.objects.create(pk=1, keep_days=30)
    assert prune() == {source, last, regrade}
    stop_run(regrade, "Cancelled.")
    assert prune() == {last, regrade}
    assert AuditEntry.objects.first().who == "Turnproof"


def test_pruning_never_brings_back_a_pass_that_a_failure_has_replaced(load, serve, run):
    bot = Changing(serve, run)
    saved = load(suite(bot.server, case("a", turn("Hi", {"contains": "yes"}), tags=["a"])))

    def play(says, *options):
        bot.says = {"replies": [says]}
        pk = run(None, *options, saved="Suite").report["run"]
        Run.objects.update(finished_at=timezone.now() - timedelta(days=40))
        return pk

    whole, _, failed = play("yes"), play("no", "--tag", "a"), play("no", "--tag", "a")
    Installation.objects.create(pk=1, keep_days=30)
    kept = prune()
    [standing] = standings(saved.cases.all(), saved.bot).values()
    assert (standing.status, kept) == ("failed", {whole, failed})
    recovered = play("yes", "--tag", "a")
    assert prune() == {whole, recovered}
    newer = play("yes")
    assert prune() == {newer}
