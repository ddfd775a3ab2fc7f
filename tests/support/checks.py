from agents.toolkit import Toolkit
from conditions.kinds import read_condition
from conditions.scene import Scene
from studio.lib.conversation import Exchange, Reply
from studio.lib.loop import wait_for


def verdict_on(condition, *replies, seeded=None):
    """The verdict on the last of the replies."""
    scene = Scene([Exchange("Hello", reply) for reply in replies], seeded or {}, Toolkit())
    return wait_for(read_condition(condition).evaluate(scene))


def outcomes(condition, *replies, **more):
    """The outcome as written, and negated."""
    return tuple(verdict_on(condition | {"negate": negate}, *replies, **more).outcome for negate in (False, True))


def says(*texts, **parts):
    return Reply(list(texts), **parts)


HOLDS = ("passed", "failed")
DOES_NOT_HOLD = ("failed", "passed")
CANNOT_TELL = ("error", "error")
