from rasa_sdk import Action, FormValidationAction
from rasa_sdk.events import ConversationPaused


class Stock(Action):
    def name(self):
        return "action_stock"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(f"Seven in stock, you asked with {tracker.latest_message['text']}")
        return []


class Transfer(Action):
    def name(self):
        return "action_transfer"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(f"Ticket opened for {tracker.get_slot('moodline_rule')}.")
        return [ConversationPaused()]


class ValidateUnlock(FormValidationAction):
    def name(self):
        return "validate_unlock_form"

    def validate_pin(self, value, dispatcher, tracker, domain):
        return {"pin": None if value == "0000" else value}
