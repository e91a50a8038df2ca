version: "3.1"

nlu:
  - regex: order_number
    examples: |
      - \d{5,8}

  - intent: greet
    examples: |
      - hi
      - hello
      - hey
      - hi there
      - hello there
      - good morning
      - good afternoon
      - good evening
      - hey, anyone here?
      - hiya

  - intent: goodbye
    examples: |
      - bye
      - goodbye
      - see you
      - that's all, bye
      - bye for now
      - have a nice day
      - good night
      - I'm off
      - talk later

  - intent: thank
    examples: |
      - thanks
      - thank you
      - thanks a lot
      - thank you so much
      - great, thanks
      - perfect, thank you
      - cheers
      - that helps, thanks
      - brilliant
      - wonderful, many thanks

  - intent: affirm
    examples: |
      - yes
      - yes please
      - yeah
      - yep
      - sure
      - ok
      - okay
      - go ahead
      - please do
      - correct
      - fine

  - intent: deny
    examples: |
      - no
      - no thanks
      - nope
      - not now
      - never mind
      - stop
      - forget it
      - no, leave it
      - don't
      - cancel that

  - intent: track_order
    examples: |
      - where is my order
      - where is my parcel?
      - track my order
      - I want to track my parcel
      - has my package shipped?
      - when will my order arrive
      - my order hasn't arrived
      - what's the status of order [55120](order_number)
      - track [8841203](order_number)
      - I'm still waiting for my package
      - can you check on my delivery
      - where's my stuff
      - any news on my order?
      - my parcel is late

  - intent: give_order_number
    examples: |
      - [12345](order_number)
      - [907311](order_number)
      - [66402](order_number)
      - it's [30017](order_number)
      - it is [7720145](order_number)
      - order [45821](order_number)
      - the number is [58830](order_number)
      - my order number is [10293847](order_number)
      - I said [71504](order_number)

  - intent: request_refund
    examples: |
      - I want a refund
      - refund please
      - can I get my money back?
      - give me my money back
      - I'd like a refund for order [23981](order_number)
      - refund my order
      - the item arrived broken, I want a refund
      - cancel my order
      - please cancel the order and refund me
      - I received the wrong item
      - how do I get refunded
      - I was charged twice

  - intent: complain
    examples: |
      - this is ridiculous
      - this is useless
      - you're no help at all
      - I'm really annoyed
      - terrible service
      - that's not good enough
      - I've been waiting for weeks
      - this is the third time I'm asking
      - I am not happy with this
      - what a joke
      - you said that last week
      - I'm so disappointed
      - that is far too slow

  - intent: ask_for_person
    examples: |
      - I want to talk to a person
      - let me speak to someone
      - human please
      - get me an agent
      - can I talk to a real person?
      - I need a manager
      - connect me to customer service
      - operator
      - how can I contact you
      - is there a human I can talk to

  - intent: ask_shipping
    examples: |
      - how long does delivery take?
      - how much is shipping
      - is delivery free?
      - what are the shipping costs
      - how fast do you ship
      - what delivery options are there
      - do you charge for postage
      - shipping times

  - intent: ask_returns
    examples: |
      - what is your return policy?
      - can I return an item
      - how long do I have to return something
      - how do returns work
      - can I send it back
      - can I exchange it
      - do you accept returns
      - return rules

  - intent: ask_payment
    examples: |
      - how can I pay?
      - which payment methods do you take
      - do you accept cards
      - can I pay by bank transfer
      - can I use a voucher
      - payment options
      - do you take credit cards
      - can I pay with paypal

  - intent: ask_hours
    examples: |
      - when are you open?
      - what are your opening hours
      - are you open on Sunday
      - what time do you close
      - opening times
      - are you open at weekends
      - what hours does your team work

  - intent: ask_if_bot
    examples: |
      - are you a bot?
      - are you human?
      - am I talking to a machine
      - is this a robot
      - who are you
      - are you real
      - what are you

  - intent: out_of_scope
    examples: |
      - what's the weather like
      - tell me a joke
      - order me a pizza
      - who won the match
      - what is the capital of Peru
      - play some music
      - asdf qwer
      - do you like cats
      - write me a poem
      - banana
