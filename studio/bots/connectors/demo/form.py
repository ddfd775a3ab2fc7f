from studio.bots.connectors.demo import DemoBot
from studio.lib.endpoint_forms import EndpointForm


class DemoBotForm(EndpointForm[DemoBot]):
    spec_class = DemoBot
    manual = "bots#the-demo-bot"
    options = ("timeout", "concurrency")
