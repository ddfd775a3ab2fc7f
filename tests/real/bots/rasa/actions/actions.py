from rasa_sdk import Action
from rasa_sdk.events import SlotSet


class Book(Action):
    def name(self):
        return "action_book_table"

    def run(self, dispatcher, tracker, domain):
        city, guests = tracker.get_slot("city"), tracker.get_slot("guests")
        dispatcher.utter_message(text=f"Booked for {guests} in {city}.")
        dispatcher.utter_message(json_message={"booking_id": "B-1"})
        return [SlotSet("booking", {"id": "B-1", "city": city})]


class Crash(Action):
    def name(self):
        return "action_crash"

    def run(self, dispatcher, tracker, domain):
        raise RuntimeError("boom")


class Silent(Action):
    def name(self):
        return "action_silent"

    def run(self, dispatcher, tracker, domain):
        return []


class Where(Action):
    def name(self):
        return "action_where"

    def run(self, dispatcher, tracker, domain):
        sent = tracker.latest_message["metadata"]
        dispatcher.utter_message(text=f"You are on {sent.get('channel', 'nowhere')}, in {sent.get('language')}.")
        return []
