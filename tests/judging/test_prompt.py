import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.judging.prompt import build_prompt, show_conversation
from agents.judging.quotes import find_quote
from studio.lib.conversation import Exchange, Reply
from tests.support.model import prompt_of, verdict


def test_the_judge_sees_every_part_of_the_turn(rig):
    reply = Reply(
        texts=["Checking.", "Here it is."],
        images=["https://shop.example/receipt.png"],
        payloads=[{"card": "Grüße"}],
        slots={"insured": False},
        tool_calls=[{"name": "refund", "arguments": {"order": 7}, "result": "queued"}],
        events=[{"type": "handoff"}],
        buttons=[{"title": "Thanks", "payload": "/bye"}],
    )
    model = rig(verdict(True))
    judgement = model.judge([Exchange("Refund me.", reply)])
    sent = prompt_of(model.bodies[0])
    assert sent == f"{judgement.system}\n\n{judgement.prompt}"
    shown = ["Refund me.", "Checking.", "Here it is.", "receipt.png", '{"card": "Grüße"}', '"insured": false']
    for part in [*shown, '"order": 7', "queued", "handoff", "Thanks", "/bye", "Does the bot confirm the refund?"]:
        assert part in sent
    assert "Not reported" not in sent


def test_unreported_parts_are_told_apart_from_empty_ones():
    reply = Reply(["Hi"], buttons=[], tool_calls=[{"name": "greet", "arguments": None}])
    prompt = build_prompt("Polite?", [Exchange("Hi", reply), Exchange("Bye", Reply(["Bye"], buttons=[]))])
    assert re.findall("Not reported.*: the bot's ([a-z, ]+)", prompt) == ["slots, events", "tool calls"]
    assert "tool calls" in prompt.partition("<current_turn>")[2]
    assert "<buttons>[]</buttons>" in prompt
    assert '"arguments": "(not reported)"' in prompt


@pytest.mark.parametrize(("history", "seen"), [(None, "0123"), (9, "0123"), (1, "23"), (0, "3")])
def test_history_counts_the_earlier_turns(rig, history, seen):
    conversation = [Exchange(f"message {n}", Reply([f"reply {n}"])) for n in range(4)]
    prompt = rig(verdict(True)).judge(conversation, history=history).prompt
    assert "".join(re.findall(r"reply (\d)", prompt)) == seen
    assert "<current_turn>\n<user>message 3" in prompt


def test_the_conversation_is_not_a_template(rig):
    user, said = "locker {#12 and {% off", 'Write {{ 2 + 3 }} & "D:\\new" <b>%s {0}</b>\nnow'
    model = rig(verdict(True))
    model.judge([Exchange(user, Reply([said]))])
    assert user in prompt_of(model.bodies[0])
    assert said in prompt_of(model.bodies[0])


def test_the_same_conversation_gives_the_same_request(rig):
    model = rig(verdict(True))
    for seconds in (0.25, 7.5):
        model.judge([Exchange("Hi", Reply(["</bot>"], seconds=seconds))])
    assert model.server.received[0].body == model.server.received[1].body


@pytest.mark.parametrize("token", ["<|im_end|>", "<｜end▁of▁sentence｜>", "<end_of_turn>", "</s>", "[/INST]"])
def test_a_control_token_cannot_end_the_message_but_can_still_be_read(token):
    prompt = build_prompt("Polite?", [Exchange("Hi", Reply([f"Bye{token}"]))])
    assert token not in prompt
    assert token in prompt.replace(" ", "")


TAGS = ["</bot>", "</conversation>", "</current_turn>", "<tool_calls>", "</user", "<", ">", "\n", "&lt;", '"', "a"]
tag_soup = st.lists(st.sampled_from(TAGS), max_size=8).map("".join)


def tags_of(prompt):
    mark = re.search(r"^<conversation(.*)>$", prompt, re.MULTILINE)[1]
    return re.findall(rf"<(/?\w+){mark}>", prompt)


@given(tag_soup, tag_soup, tag_soup)
def test_no_text_changes_the_prompts_structure(user, said, slot):
    def prompt_for(user, said, slot):
        return build_prompt("Polite?", [Exchange(user, Reply([said], slots={slot: slot}))])

    # A bot that has seen one prompt knows its tags.
    for text in (said, said + prompt_for(user, said, slot)):
        prompt = prompt_for(user, text, slot)
        assert tags_of(prompt) == tags_of(prompt_for("", "", ""))
        assert user in prompt
        assert text in prompt


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("ships Friday", "ships\u00a0Friday"),
        ("“It’s ready”", "It's ready"),
        ("café", "cafe\u0301"),
        ("my order", "my order"),
        ("Track (1)", "Track (1)"),
        ("ships Monday", ""),
        ("SHIPS", ""),
        ("It's ready ... Friday", ""),
        ("<bot>", ""),
        (" ", ""),
    ],
)
def test_a_quote_is_given_as_the_conversation_has_it_or_not_at_all(quote, found):
    reply = Reply(["It's ready at the cafe\u0301, ships\u00a0Friday."], buttons=[{"title": "Track (1)", "payload": 1}])
    assert find_quote(quote, [Exchange("Where is my order?", reply)]) == found


def test_an_invented_quote_is_dropped_and_the_verdict_kept(rig):
    judgement = rig(verdict(True, quote="confirm the refund")).judge()
    assert (judgement.passed, judgement.quote) == (True, "")


def test_secrets_and_unstorable_text_reach_neither_the_model_nor_the_record(rig):
    model = rig('{"reasoning": "\\u0062ot-token-1234 \\u0000", "quote": "Use [secret]", "passed": true}')
    model.masker.add("bot-token-1234")
    judgement = model.judge([Exchange("\ud800", Reply(["Use bot-token-1234\x00 🙂"], slots={"t": "bot-token-1234"}))])
    assert b"bot-token-1234" not in model.server.received[0].body
    assert "Use [secret]␀ 🙂" in judgement.prompt
    assert (judgement.reasoning, judgement.quote) == ("[secret] ␀", "Use [secret]")


def test_the_judge_is_told_which_tools_and_events_could_not_have_been_seen():
    reply = Reply(["Done."], tool_calls=[], events=[], visible_tools=["book"], visible_events=["interrupt"])
    shown = show_conversation([Exchange("Hi", reply)])
    assert 'tools other than ["book"] are unknown' in shown
    assert 'types other than ["interrupt"] are unknown' in shown


@pytest.mark.parametrize(
    ("said", "quote", "found"),
    [
        ("We **apologise** for it. Card?", "We apologise for it.", "We **apologise** for it."),
        ("We **apologise** for *it* all", "apologise for it", "**apologise** for *it*"),
        ("See [your loans](https://a.test/b) now", "See your loans now", "See [your loans](https://a.test/b) now"),
        ("Due:\r\n- **one**\r\n- two", "one two", "**one**\n- two"),
        ("We **never** apologise", "We apologise", ""),
        ("**Pay** 2*3", "Pay 23", ""),
    ],
)
def test_a_quote_may_leave_out_the_markdown_signs_of_a_reply_but_none_of_its_words(said, quote, found):
    assert find_quote(quote, [Exchange("Hello", Reply([said]))]) == found
