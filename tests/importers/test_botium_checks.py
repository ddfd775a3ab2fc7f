"""An imported #bot section passes and fails where Botium's would."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.bots.connectors.http.contract import read_reply
from tests.importers.support import assert_lost, outcome, read

IMAGE = {"image": "map.png"}


def offering(*titles):
    return {"text": "Pick", "buttons": [{"title": title, "payload": f"/go_{n}"} for n, title in enumerate(titles)]}


def imported(script, **capabilities):
    """The script starts at line 3."""
    return read(
        {
            "a.convo.txt": f"#me\nhi\n{script}",
            "a.utterances.txt": "YES\nyes\nof course %s\n",
            "botium.json": json.dumps({"botium": {"Capabilities": capabilities}}),
        }
    )


def verdict(source, *messages, events=()):
    reply = read_reply({"replies": list(messages), "buttons": [], "events": list(events)})
    return outcome(source.document.tests[0].turns[0], reply)


@pytest.mark.parametrize(
    ("script", "right", "wrong"),
    [
        ("#bot\nparcel 52", ["Your <b>Parcel</b>\n52 is here"], ["Parcel 53"]),
        ("#bot\nParcel\n52 * tomorrow", ["parcel 52 comes tomorrow."], ["tomorrow: parcel 52"]),
        ("#bot\nParcel 52 *", ["Parcel 52 left"], ["Parcel 523"]),
        ("#bot\nFee $3.50 (net)*", ["Fee $3.50 (net)"], ["Fee $3x50 net"]),
        ("#bot\nWrite {{ x }}", ["Write {{ x }}"], ["Write x"]),
        ("#bot\none\n#bot\ntwo", ["one", "two", "more"], ["two", "one"]),
        ("#bot\n#bot\ntwo", [IMAGE, "two"], ["two"]),
        ("#bot", [IMAGE], []),
        ("#bot\n!sorry", ["fine", "sorry"], ["Sorry", "fine"]),
        ("#bot\none\n#bot\n!sorry", ["one", "two"], ["one"]),
        ("#bot\n!!Sale", ["!Sale"], ["Sale"]),
        ("#bot\nYES", ["Yes."], ["No."]),
        ("#bot\nYES dear", ["Of course dear"], ["of course"]),
        ("#bot\n!YES", ["No."], ["yes"]),
        ("#bot\n?wait\n#bot\ndone", ["wait", "done"], ["other", "done"]),
        ("#bot\n?wait\n#bot\ndone", ["done"], ["wait"]),
        ("#bot\n?wait\n#bot\n!error", ["wait", IMAGE], ["wait", "error"]),
        ("#bot\n?wait", [], ["other"]),
        ("#bot\n?wait\n#bot\n?more", ["wait"], ["wait", "other"]),
        ("#bot\n?wait\n#bot\n#end\nBOT_CONSUMED", ["wait", IMAGE], ["other", IMAGE]),
        ("#bot\none\nBOT_CONSUMED", ["one"], ["one", "two"]),
        ("#bot\nTEXT Hi|Hello", ["Hello"], ["Hello there"]),
        ("#bot\nTEXT", ["Hello"], [IMAGE]),
        ("#bot\nTEXT_CONTAINS_ALL_IC a|b", ["B A"], ["a"]),
        ("#bot\n!TEXT_CONTAINS_ALL a|b", ["a"], ["b a"]),
        ("#bot\nTEXT_WILDCARDEXACT_ANY H*o", ["Hello"], ["Hello!"]),
        ("#bot\nTEXT_REGEXP_ANY ^\\w+$", ["Gruesse"], ["Grüße"]),
        ("#bot\nCONVO_STEP_PARAMETERS matchingMode:equals\nHi", ["Hi"], ["Hi!"]),
        ("#bot\nRESPONSE_LENGTH 3", ["abc"], ["abcd"]),
        ("#bot\nBUTTONS track|go_1", [offering("Track it", "Help")], [offering("Track it")]),
        ("#bot\nBUTTONS a\\|b", [offering("a|b")], [offering("a", "b")]),
        ("#bot\n!BUTTONS Help\n#bot", ["First", offering("Help")], [offering("Help"), "Second"]),
        ("#bot\nBUTTONS", [offering("Help")], ["None"]),
        ("#bot\n!BUTTONS", ["None"], [offering("Help")]),
        ("#bot\nBUTTONS_COUNT 2", [offering("a", "b")], [offering("a", "b", "c")]),
        ("#bot\nBUTTONS_COUNT <2", [offering("a")], [offering("a", "b")]),
    ],
)
def test_a_script_is_carried_over_whole(script, right, wrong):
    source = imported(script)
    assert (verdict(source, *right), verdict(source, *wrong), source.losses) == ("passed", "failed", [])


@pytest.mark.parametrize(
    ("capabilities", "text", "right", "wrong"),
    [
        ({"SCRIPTING_MATCHING_MODE": "wildcard"}, "A*c", "xAbc", "abc"),
        ({"SCRIPTING_MATCHING_MODE": "includeLowerCase"}, "a*c", "A*C", "abc"),
        ({"SCRIPTING_MATCHING_MODE": "equalsIgnoreCase"}, "abc", "ABC", "abcd"),
        ({"SCRIPTING_MATCHING_MODE": "unheard of"}, "abc", "abc", "ABC"),
        ({"SCRIPTING_MATCHING_MODE": "regexp"}, r"\d+$", "No. 52", "52 left"),
        ({"SCRIPTING_MATCHING_MODE": "regexp", "SCRIPTING_NORMALIZE_TEXT": False}, r"(?<n>.)[^]\k<n>", "a\na", "abc"),
        ({"SCRIPTING_NORMALIZE_TEXT": "false"}, "<b>a</b>", "<b>a</b>", "a"),
        ({"SCRIPTING_ENABLE_MEMORY": True}, "Code $code costs $5", "Code X1 costs $5", "Code costs $5"),
        ({}, "Code $code", "Code $code", "Code X1"),
    ],
)
def test_botium_json_sets_how_text_is_matched(capabilities, text, right, wrong):
    source = imported(f"#bot\n{text}", **capabilities)
    assert (verdict(source, right), verdict(source, wrong), source.losses) == ("passed", "failed", [])


def test_leftover_messages_fail_only_where_botium_is_told_to_mind_them():
    assert verdict(imported("#bot\none", SCRIPTING_FORCE_BOT_CONSUMED=True), "one", "two") == "failed"
    cleared = imported("#bot\none\nSKIP_BOT_UNCONSUMED", SCRIPTING_FORCE_BOT_CONSUMED=True)
    assert verdict(cleared, "one", "two") == "passed"


@pytest.mark.parametrize(
    ("intent", "confidence", "entity", "expected"),
    [
        ("track", 0.8, "id", "passed"),
        ("pay", 0.8, "id", "failed"),
        ("track", 0.7, "id", "failed"),
        ("track", 1, "", "failed"),
    ],
)
def test_intents_and_entities_are_events(intent, confidence, entity, expected):
    source = imported("#bot\nINTENT track\nINTENT_CONFIDENCE 80\nENTITIES id|...")
    events = [{"type": "intent", "name": intent, "confidence": confidence}, {"type": "entity", "name": entity}]
    assert (verdict(source, "Hi", events=events), source.losses) == (expected, [])


@pytest.mark.parametrize(
    ("script", "line", "words"),
    [
        ("#bot\nMEDIA map.png", 4, "no check like this MEDIA"),
        ("#bot\nJSON_PATH $.a|1", 4, "JSON_PATH"),
        ('#bot\n{"a": 1}', 4, "raw answer"),
        ("#bot\nPAUSE 100", 4, "does not pause"),
        ("#bot\nown_check 1", 4, "own_check"),
        ("#bot\nok\nCONDITIONAL_STEP_TIME_BASED {}|g", 5, "not worked out"),
        ("#bot\n?BUTTONS Help\n#bot\nHi", 6, "any message may meet"),
        ("#bot\n?BUTTONS Help\n#bot\n!Hi", 6, "would be stricter"),
        ("#bot\n?BUTTONS Help", 4, "Only the text of an optional section"),
        ("#bot\n$env(HOME)", 4, "any text will do"),
        ("#bot\n!$year", 4, "left out"),
        ("#bot web\nHi", 3, "channel"),
        ("#end\nINTENT x", 4, "under #end"),
    ],
)
def test_what_is_not_carried_over_is_listed_and_fails_no_bot(script, line, words):
    source = imported(script, SCRIPTING_ENABLE_MEMORY=True, ASSERTERS=[{"ref": "own_check", "src": "own.js"}])
    assert_lost(source, (line, words))
    assert verdict(source, "Hi") == "passed"


def queue_passes(sections, messages):
    """Botium's queue, as its manual describes it."""
    waiting = list(messages)
    for index, (optional, negate, word) in enumerate(sections):
        if not waiting:
            if not optional:
                return False
        elif (word in waiting[0]) != negate:
            waiting.pop(0)
        elif not optional or index == len(sections) - 1:
            return False
    return True


@settings(max_examples=120)
@given(
    st.lists(st.tuples(st.booleans(), st.booleans(), st.sampled_from("ab")), min_size=1, max_size=4),
    st.lists(st.sampled_from(["a", "b", "a\nb", ""]), max_size=4),
)
def test_any_mix_of_optional_and_negated_sections_follows_the_queue(sections, messages):
    source = imported("".join(f"#bot\n{'?' * optional}{'!' * negate}{word}\n" for optional, negate, word in sections))
    found = verdict(source, *(text or IMAGE for text in messages))
    assert (found, source.losses) == ("passed" if queue_passes(sections, messages) else "failed", [])


@pytest.mark.parametrize("ending", ["BOT_CONSUMED", "#end\nBOT_CONSUMED"])
def test_wanting_all_messages_read_covers_earlier_turns_until_the_queue_is_cleared(ending):
    script = f"#bot\none\n#me\nmore\n#bot\n{ending}"
    for text, expected in ((script, "failed"), (script.replace("more", "more\nSKIP_BOT_UNCONSUMED"), "passed")):
        first = imported(text).document.tests[0].turns[0]
        assert outcome(first, read_reply({"replies": ["one", "two"]})) == expected


def test_the_preview_says_once_that_unread_messages_are_not_handed_on():
    script = "#bot\none\n#me\nmore\n#bot\ntwo\n#me\nmore\n#bot\nthree"
    (note,) = imported(script).notes
    assert "line 7: Here and in any other convo, each #me starts afresh" in note
    assert imported(script, SCRIPTING_FORCE_BOT_CONSUMED=True).notes == []


@pytest.mark.parametrize(
    ("script", "kept"),
    [
        ("#bot\nMEDIA map.png\n#me\nmore\n#bot\nCARDS a", 0),
        ("#bot\n#me\nMEDIA map.png\n#bot\nThanks", 0),
        ("#bot\nMEDIA map.png\n#bot\nHello", 2),
        ("#bot\nPAUSE 5", 1),
    ],
)
def test_a_convo_that_lost_all_its_checks_cannot_pass_because_a_message_came(script, kept):
    assert len(list(imported(script).document.tests[0].conditions)) == kept
