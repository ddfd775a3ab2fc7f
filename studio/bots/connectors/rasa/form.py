from studio.bots.connectors.common.forms import USUAL_OPTIONS, ProtocolForm
from studio.bots.connectors.rasa import RasaBot
from studio.lib.endpoint_forms import address_field
from studio.lib.forms import checkbox
from studio.lib.key_forms import key_field


class RasaBotForm(ProtocolForm[RasaBot]):
    spec_class = RasaBot
    manual = "connectors#rasa"
    key_place = RasaBot.key_place
    field_order = ["name", "url", "api_key", "tracker", "pro"]
    options = USUAL_OPTIONS

    url = address_field("The Rasa server's, or its REST webhook's.", placeholder="http://127.0.0.1:5005")
    api_key = key_field("The one that Rasa was started with (--auth-token), if any.", label="Token")
    tracker = checkbox("Read the tracker", "For slots, actions and intents. Rasa must run with --enable-api.")
    pro = checkbox("This is Rasa Pro", "Its tools report their arguments, so the editor lets you check them.")
