version: "3.1"

intents:
  - greet
  - goodbye
  - thank
  - affirm
  - deny
  - track_order
  - give_order_number
  - request_refund
  - complain
  - ask_for_person
  - ask_shipping
  - ask_returns
  - ask_payment
  - ask_hours
  - ask_if_bot
  - out_of_scope

entities:
  - order_number:
      influence_conversation: false

slots:
  order_number:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: order_number
  moodline_polarity:
    type: categorical
    values:
      - negative
      - neutral
      - positive
    influence_conversation: false
    mappings:
      - type: custom
  moodline_emotion:
    type: categorical
    values:
      - happy
      - excited
      - sad
      - neutral
      - angry
      - frustrated
    influence_conversation: false
    mappings:
      - type: custom
  moodline_trend:
    type: categorical
    values:
      - improving
      - steady
      - worsening
    influence_conversation: false
    mappings:
      - type: custom
  moodline_rule:
    type: text
    influence_conversation: false
    mappings:
      - type: custom

forms:
  tracking_form:
    required_slots:
      - order_number
  refund_form:
    required_slots:
      - order_number

responses:
  utter_greet:
    - text: Hello! I can track an order, start a refund, or answer questions about the shop.
  utter_goodbye:
    - text: Goodbye!
  utter_welcome:
    - text: You're welcome.
  utter_anything_else:
    - text: All right. Is there anything else?
  utter_ask_order_number:
    - text: What is your order number? It has five to eight digits.
  utter_order_status:
    - text: Order {order_number} is with the courier and should arrive within five working days.
  utter_confirm_refund:
    - text: Shall I request a refund for order {order_number}?
      buttons:
        - title: "Yes"
          payload: /affirm
        - title: "No"
          payload: /deny
  utter_refund_requested:
    - text: Done. The full amount will be back on your card within three days.
  utter_offer_help:
    - text: Let me try to put it right. I can track your order or start a refund.
  utter_contact:
    - text: Our team answers at help@example.com, Monday to Friday from 9 to 5.
  utter_shipping:
    - text: Delivery takes three to five working days, and is free on orders over 50 euros.
  utter_returns:
    - text: You can return any unused item within 30 days.
  utter_payment:
    - text: We take cards, bank transfers and gift vouchers.
  utter_hours:
    - text: The online shop is always open. Our team works Monday to Friday from 9 to 5.
  utter_bot:
    - text: I'm the shop's bot.
  utter_default:
    - text: Sorry, I didn't get that. Could you put it another way?

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
