version: "3.1"

stories:
  - story: Order a cake
    steps:
      - intent: order_cake
      - action: utter_ask_candles
      - intent: order_cake
      - action: utter_ask_wrap
      - intent: order_cake
      - action: utter_cake_ordered

rules:
  - rule: Look up the stock
    steps:
      - intent: ask_stock
      - action: action_stock

  - rule: Say the mood
    steps:
      - intent: ask_mood
      - action: utter_mood

  - rule: Answer a ping
    steps:
      - intent: ping
      - action: utter_pong

  - rule: Start unlocking
    steps:
      - intent: unlock
      - action: unlock_form
      - active_loop: unlock_form

  - rule: Unlock
    condition:
      - active_loop: unlock_form
    steps:
      - action: unlock_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_unlocked
