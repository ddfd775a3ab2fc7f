from typing import Any

from studio.bots.connectors.agui import AgUiBot
from studio.bots.connectors.common.forms import USUAL_OPTIONS, ToolForm
from studio.lib.endpoint_forms import address_field
from studio.lib.forms import RowsField, checkbox, read_cells, write_cells


class AgUiBotForm(ToolForm[AgUiBot]):
    spec_class = AgUiBot
    manual = "connectors#ag-ui"
    field_order = ["name", "url", "api_key", "reports"]
    options = ("tools", "results", "max_tool_rounds", "forwarded_props", *USUAL_OPTIONS)

    url = address_field("The agent's own, with its path.", placeholder="http://127.0.0.1:8000/agent")
    reports = checkbox(
        "It shares its state", "Otherwise slots can be checked only once the agent has sent some in a conversation."
    )
    forwarded_props = RowsField(
        noun="property", label="Forwarded properties", help_text="Sent with every run, if the agent expects any."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["tools"].label = "Tools that the user's app would run"

    def fill(self, saved: AgUiBot) -> dict[str, Any]:
        props = write_cells(saved.forwarded_props)
        return super().fill(saved) | {"reports": bool(saved.reports), "forwarded_props": props}

    def collect(self) -> dict[str, Any]:
        reports = ["slots"] if self.cleaned_data["reports"] else []
        props = read_cells(self.cleaned_data["forwarded_props"])
        return super().collect() | {"reports": reports, "forwarded_props": props}
