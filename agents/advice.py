"""Advice on a judge's instructions. It goes by English wording and can be wrong, so it never blocks anything."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Advice(NamedTuple):
    title: str
    text: str


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


# Examples in quotation marks and Jinja2's own syntax are not the author's question.
_NOT_PROSE = re.compile(r'"[^"\n]{0,300}"|“[^“”\n]{0,300}”|\{[{%#][^{}]{0,300}\}\}?')
_VAGUE = _words(
    r"good|bad|nice|great|fine|ok(?:ay)?|appropriate(?:ly)?|helpful|useful|acceptable|adequate(?:ly)?|reasonable"
    r"|satisfactory|proper(?:ly)?|high.quality|makes? sense|(?<!as )well"
)
_SPELT_OUT = _words(r"means?|meaning|that is,|such as|for example|at least|at most|counts? as|defined as")
_JOINED_QUESTION = _words(r"(?:and|also),? (?:did|does|was|is|has) (?:it|the (?:bot|reply|response|answer))")
_NOT_YES_OR_NO = re.compile(
    r"(?:^|[.?!]\s)(how (?:well|good|much|many|\w+ (?:is|was))|rate|score)\b|\b(on a scale|out of (?:5|10|100))\b",
    re.IGNORECASE | re.MULTILINE,
)
_EARLIER = _words(r"earlier|previous(?:ly)?|before this turn|so far|first message|repeats? itself")
_UNSEEN = {
    _words(r"(?:respon[ds]\w*|repl\w+|answer\w*) (?:time|quickly|fast|promptly|within \d+ seconds?)|latency"): (
        "The judge is not told how long a reply took. Use a Reply time condition."
    ),
    _words(r"database|crm|back.?end|knowledge base|our (?:polic\w+|website|guidelines|records)|system prompt"): (
        "The judge sees only the conversation and what the bot reports. Put the facts in the instructions or in a "
        "variable, or look them up with a script."
    ),
    _words(r"factually|up.to.date|today's date"): (
        "The judge cannot look anything up. Say what the right answer is, for example in a variable."
    ),
    _words(r"next turn|later turns?|eventually|rest of the conversation"): (
        "The judge sees nothing after the turn that it judges. Put the condition on the later turn."
    ),
}


def advise(instructions: str, *, sees_earlier_turns: bool = True, unused_variables: Iterable[str] = ()) -> list[Advice]:
    prose = _NOT_PROSE.sub(" ", instructions)
    advice = []
    if (vague := _VAGUE.search(prose)) and not _SPELT_OUT.search(prose):
        example = "Did the bot acknowledge the complaint and offer at least one specific next step?"
        advice.append(Advice(f"“{vague[0]}” is vague", f"Say what the reply must do, as in “{example}”"))
    if len(re.findall(r"\?+", prose)) > 1 or _JOINED_QUESTION.search(prose):
        text = "A failure will not say which one failed. Give each question a judge of its own."
        advice.append(Advice("This asks several questions", text))
    if graded := _NOT_YES_OR_NO.search(prose):
        text = "A judge answers yes or no. Say where the line between pass and fail is."
        advice.append(Advice(f"“{graded[1] or graded[2]}” asks for a grade", text))
    unseen = _UNSEEN if sees_earlier_turns else _UNSEEN | {_EARLIER: "It sees only one turn. Let it see more, below."}
    for pattern, text in unseen.items():
        if found := pattern.search(prose):
            advice.append(Advice(f"The judge cannot see “{found[0]}”", text))
    for name in unused_variables:
        text = f"It changes nothing until the instructions say {{{{ {name} }}}}, unless a test's own do."
        advice.append(Advice(f"The variable {name} is not used", text))
    return advice
