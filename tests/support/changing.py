"""A bot whose answers a test changes between runs."""

from runs.models import Run


class Changing:
    """`says` is its whole answer, or a function of the message that gives one."""

    def __init__(self, serve, run):
        self.says, self._run = {}, run
        self.server = serve(self._answer)

    def _answer(self, received):
        return {"replies": ["Done."]} | (self.says(received.json["message"]) if callable(self.says) else self.says)

    def play(self, says=None, document=None):
        """Runs the saved suite, or a file. Returns the stored run."""
        self.says = self.says if says is None else says
        finished = self._run(document, saved=None if document else "Suite")
        assert finished.report, finished.output
        return Run.objects.first()


def calls(*made):
    """Each is a name, or a name and its arguments."""
    pairs = [(call, {}) if isinstance(call, str) else call for call in made]
    return {"tool_calls": [{"name": name, "arguments": arguments} for name, arguments in pairs]}


def in_turn(*answers):
    waiting = iter(answers)
    return lambda *_: next(waiting)
