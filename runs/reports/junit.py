import io
from collections import Counter

from runs.models import Run
from runs.reports.data import test_reports, troubles
from runs.reports.turns import messages_in
from runs.reports.wording import legible, named
from studio.lib.conversation import Outcome


def as_junit(run: Run) -> bytes:
    import junitparser

    cases = []
    namesakes: Counter[str] = Counter()
    for test in test_reports(run, run.results.all(), brief=True):
        seconds = sum(turn.get("seconds", 0) for turn in test["turns"])
        # Of tests with one name and class, GitLab shows only one, which may be the one that passed.
        namesakes[test["name"]] += 1
        group = run.suite_name + (f" ({number})" if (number := namesakes[test["name"]]) > 1 else "")
        case = junitparser.TestCase(legible(test["name"]), legible(group), round(seconds, 3))
        if test["outcome"] != Outcome.PASSED:
            kind = junitparser.Failure if test["outcome"] == Outcome.FAILED else junitparser.Error
            entry = kind(legible(test["message"]))
            entry.text = legible("\n".join(troubles(test)))
            case.result = [entry]
        said = ["Passed after a retry (flaky)."] if test["flaky"] else []
        said += [f"Row value {line}" for line in named(test.get("row", {}))]
        if "overrulings" in test:
            said.append(f"Outcome before overruling: {test['original_outcome']}. Now: {test['outcome']}.")
            said += [overruling["message"] for overruling in test["overrulings"]]
            properties = junitparser.Properties()  # type: ignore[no-untyped-call]
            properties.add_property(junitparser.Property("original_outcome", test["original_outcome"]))
            for overruling in test["overrulings"]:
                properties.add_property(junitparser.Property("overruling", legible(overruling["message"])))
            case.append(properties)  # type: ignore[no-untyped-call]
        for turn in test["turns"]:
            if turn["outcome"] != Outcome.SKIPPED:
                for message in messages_in(turn):
                    said += [f"User: {message['user']}", *(f"Bot: {text}" for text in message["replies"])]
        case.system_out = legible("\n".join(said))
        cases.append(case)
    suite = junitparser.TestSuite(legible(run.suite_name))
    suite.add_property("extent", legible(run.extent))
    suite.add_property("bot", legible(run.bot_name))
    if run.stop_reason:
        suite.add_property("stop_reason", legible(run.stop_reason))
    for name, value in run.labels.items():
        suite.add_property(f"label.{name}", legible(value))
    suite.add_testcases(cases)
    document = junitparser.JUnitXml()
    document.add_testsuite(suite)
    document.update_statistics()  # type: ignore[no-untyped-call]
    output = io.BytesIO()
    document.write(output)
    return output.getvalue()
