from functools import cached_property
from typing import Any

from agents import shared
from agents.editing.form import A, AgentForm
from agents.spec import TextError, variables_in
from studio.lib.loop import wait_for
from studio.lib.words import split_after_sentence


class ProseForm(AgentForm[A]):
    """Its text is for a model, with {{ variables }} in it."""

    no_provider = "The default model"

    @cached_property
    def used_variables(self) -> list[str] | None:
        """None while the text cannot be read."""
        try:
            return wait_for(variables_in(self.text.data or "", shared.sandbox()))
        except TextError:
            return None

    @property
    def unknown_variables(self) -> list[str]:
        return [name for name in self.used_variables or () if name not in self.variable_names]

    @property
    def marks(self) -> dict[str, Any]:
        marks: dict[str, Any] = super().marks | {"unknown": self.unknown_variables}
        if "message" in marks:
            # What follows is for programmers, and is under the editor.
            marks["message"] = split_after_sentence(marks["message"])[0]
        return marks
