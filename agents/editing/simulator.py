from agents.editing.form import text_field
from agents.editing.prose import ProseForm
from agents.spec import SimulatorSpec
from studio.accounts.models import Role


class SimulatorForm(ProseForm[SimulatorSpec]):
    spec_class = SimulatorSpec
    manual = "simulated-users"
    title = "Simulated Users"
    summary = (
        "A simulator is a person whom a model plays. A test gives it a goal, and it talks to the bot until it is there."
    )
    # It sends messages to bots, as a test does.
    role = Role.AUTHOR

    persona = text_field("Persona")
