version: "3.1"
intents: [greet, book, inform, menu, silent, crash, whoami, where, reset]
entities: [city, guests]
slots:
  city: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: city}]}
  guests: {type: float, influence_conversation: false, mappings: [{type: from_entity, entity: guests}]}
  booking: {type: any, mappings: [{type: custom}]}
  name: {type: text, influence_conversation: false, mappings: [{type: custom}]}
forms:
  booking_form: {required_slots: [city, guests]}
actions: [action_book_table, action_crash, action_silent, action_where]
responses:
  utter_greet: [{text: "Hello!\n\nI can book a table."}]
  utter_options:
  - text: What would you like?
    buttons: [{title: Book, payload: /book}, {title: Menu, payload: /menu}]
  utter_menu: [{text: Here is the menu., image: "menu.png"}]
  utter_card: [{custom: {type: card, items: [soup, pasta]}}]
  utter_ask_city: [{text: "Which city?"}]
  utter_ask_guests: [{text: "How many guests?"}]
  utter_whoami: [{text: "You are {name}."}]
  utter_default: [{text: "Sorry, I did not get that."}]
session_config: {session_expiration_time: 60, carry_over_slots_to_new_session: true}
