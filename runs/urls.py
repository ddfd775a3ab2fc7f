from django.urls import include, path

from runs.comparison import views as comparison
from runs.errands import agent_views, asking
from runs.errands import views as errands
from runs.errands.mapping import map_answer, map_stored_answer
from runs.errands.simulator_views import try_simulator
from runs.noise import views as noise
from runs.pages import actions, editor, evidence, keeping, listing, run
from runs.suggesting.views import suggest

urlpatterns = [
    path("runs/", listing.runs, name="runs"),
    path("runs/<int:pk>/", run.run_page, name="run"),
    path("runs/<int:pk>/results/<int:result_id>/", run.run_page, name="result"),
    path("runs/<int:pk>/again/", actions.run_again, name="run-again"),
    path("runs/<int:pk>/regrade/", actions.regrade, name="regrade"),
    path("runs/<int:pk>/baseline/", comparison.baseline, name="baseline"),
    path("runs/<int:pk>/others/", comparison.others, name="other-runs"),
    path("runs/<int:pk>/spending/", comparison.spending, name="run-spending"),
    path("runs/<int:pk>/cancel/", actions.cancel, name="cancel-run"),
    path("runs/<int:pk>/download/<slug:kind>/", evidence.download, name="download-run"),
    path("results/<int:pk>/keep/", keeping.keep, name="keep-result"),
    path("replies/<int:pk>/wire/", evidence.wire, name="wire"),
    path("replies/<int:pk>/models/<int:index>/", evidence.model_evidence, name="model-evidence"),
    path("replies/<int:pk>/simulator/", evidence.simulator_evidence, name="simulator-evidence"),
    path("talks/<int:pk>/simulator/<int:position>/", evidence.talk_simulator, name="talk-simulator"),
    path("talks/<int:pk>/wire/<int:position>/", evidence.talk_wire, name="talk-wire"),
    path("suites/<int:pk>/run/", actions.run_suite, name="run-suite"),
    path("suites/<int:pk>/flakiest/", noise.flakiest_of_suite, name="flakiest"),
    path("tests/<int:pk>/flaky-on/<int:bot_id>/", noise.why_flaky, name="why-flaky"),
    path("tests/<int:pk>/run/", editor.run_case, name="run-case"),
    path("tests/<int:pk>/say/", editor.add_and_send, name="add-and-send"),
    path("tests/<int:pk>/greeting/", editor.add_greeting, name="add-greeting"),
    path("tests/<int:pk>/poll/", editor.poll, name="poll-editor"),
    path("turns/<int:pk>/send/", editor.send_turn, name="send-turn"),
    path("turns/<int:pk>/preview/", editor.preview_condition, name="preview-condition"),
    path("", include("runs.rows.urls")),
    path("turns/<int:pk>/suggest/", suggest, name="suggest-conditions"),
    path("errands/<int:pk>/", asking.errand, name="errand"),
    path("errands/<int:pk>/stop/", asking.stop_errand, name="stop-errand"),
    path("agents/<slug:kind>/<int:pk>/", include("runs.calibration.urls")),
    path("agents/<slug:kind>/<int:pk>/turns/", agent_views.stored_turns, name="stored-turns"),
    path("agents/<slug:kind>/<int:pk>/try/", agent_views.try_agent, name="try-agent"),
    path("agents/judge/<int:pk>/specific/", agent_views.make_specific, name="make-specific"),
    path("agents/simulator/<int:pk>/talk/", try_simulator, name="try-simulator"),
    path("errands/<int:pk>/mapping/", map_answer, name="map-answer"),
    path("bots/new/try/", errands.try_bot, name="try-new-bot"),
    path("bots/<int:pk>/try/", errands.try_bot, name="try-bot"),
    path("bots/<int:pk>/answer/", map_stored_answer, name="map-stored-answer"),
    path("models/new/try/", errands.try_provider, name="try-new-provider"),
    path("models/<int:pk>/try/", errands.try_provider, name="try-provider"),
]
