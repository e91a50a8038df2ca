version: "3.1"

rules:
  - rule: Greet
    steps:
      - intent: greet
      - action: utter_greet

  - rule: Say goodbye
    steps:
      - intent: goodbye
      - action: utter_goodbye

  - rule: Accept thanks
    steps:
      - intent: thank
      - action: utter_welcome

  - rule: Offer help
    steps:
      - intent: complain
      - action: utter_offer_help

  - rule: Say how to reach the team
    steps:
      - intent: ask_for_person
      - action: utter_contact

  - rule: Explain shipping
    steps:
      - intent: ask_shipping
      - action: utter_shipping

  - rule: Explain returns
    steps:
      - intent: ask_returns
      - action: utter_returns

  - rule: Explain payment
    steps:
      - intent: ask_payment
      - action: utter_payment

  - rule: Give opening hours
    steps:
      - intent: ask_hours
      - action: utter_hours

  - rule: Own up to being a bot
    steps:
      - intent: ask_if_bot
      - action: utter_bot

  - rule: Decline other topics
    steps:
      - intent: out_of_scope
      - action: utter_default

  - rule: Fall back
    steps:
      - intent: nlu_fallback
      - action: action_default_fallback

  - rule: Start tracking
    steps:
      - or:
          - intent: track_order
          - intent: give_order_number
      - action: tracking_form
      - active_loop: tracking_form

  - rule: Start a refund
    steps:
      - intent: request_refund
      - action: refund_form
      - active_loop: refund_form

  - rule: Give the status
    condition:
      - active_loop: tracking_form
    steps:
      - action: tracking_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_order_status

  - rule: Leave tracking_form
    condition:
      - active_loop: tracking_form
    steps:
      - intent: deny
      - action: action_deactivate_loop
      - active_loop: null
      - action: utter_anything_else

  - rule: Confirm the refund
    condition:
      - active_loop: refund_form
    steps:
      - action: refund_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_confirm_refund

  - rule: Leave refund_form
    condition:
      - active_loop: refund_form
    steps:
      - intent: deny
      - action: action_deactivate_loop
      - active_loop: null
      - action: utter_anything_else

  - rule: Request the refund
    steps:
      - action: utter_confirm_refund
      - intent: affirm
      - action: utter_refund_requested

  - rule: Move on
    steps:
      - or:
          - intent: affirm
          - intent: deny
      - action: utter_anything_else
