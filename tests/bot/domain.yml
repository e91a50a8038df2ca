# What the tests add to the example bot: a story, a custom action, and a form that takes any text.
version: "3.1"

intents: [order_cake, ask_stock, unlock, ask_mood, ping]

slots:
  pin:
    type: text
    influence_conversation: false
    mappings:
      - type: from_text
        conditions:
          - active_loop: unlock_form
            requested_slot: pin

forms:
  unlock_form:
    required_slots: [pin]

actions: [action_stock, action_transfer, validate_unlock_form]

responses:
  utter_ask_candles: [{text: "With candles?"}]
  utter_ask_wrap: [{text: "Gift-wrapped?"}]
  utter_cake_ordered: [{text: "The cake is ordered."}]
  utter_ask_pin: [{text: "What is your PIN?"}]
  utter_unlocked: [{text: "Unlocked with {pin}."}]
  utter_pong: [{text: "Pong."}]
  utter_own_sorry: [{text: "Our own apology."}]
  utter_moodline_closed: [{text: "Our own farewell."}]
  utter_mood:
    - text: "You seem unhappy."
      condition: [{type: slot, name: moodline_polarity, value: negative}]
    - text: "You seem fine."
