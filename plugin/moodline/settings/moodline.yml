# yaml-language-server: $schema=.moodline/moodline.schema.json
# Restart Rasa after a change. `moodline doctor` checks this file, and `moodline replay` tries it on past conversations.

# With true, Moodline records everything, and says and sends nothing.
shadow: false

# The languages that the bot speaks, the main one first. There is no empathy in any other.
languages: [en, it, zh, de, es, fr, pt]

handoff:
  # Until you name at least one of these three destinations, handoff decisions are only recorded.
  console: false  # true: operators take handoffs in `moodline serve` or with `moodline handoff`
  webhook:        # your helpdesk's URL
  action:         # a Rasa action of your own
  # The bot takes the conversation back when...
  wait: 3m        # ...no operator has come in this time,
  heartbeat: 90s  # ...the operator has given no sign of life for this long,
  idle: 10m       # ...or they have left the customer unanswered for this long.
  cancel_words: []

store:
  url:            # empty for SQLite in .moodline/, or postgresql://user@host/database
  keep: 90d       # then conversations are erased; corrections stay
  secret_slots: []

learning:
  every:          # such as 1d: retrain this often by itself, when enough corrections are pending
  ratio: 3        # old samples rehearsed for each new correction
  base:           # a folder from `moodline train`, in place of the shipped model

calls:            # recordings that are uploaded to `moodline serve`
  tone: false     # true infers emotion from the customer's voice; in the EU you must tell them
  whisper: openai/whisper-base
  head:           # a tone head from `moodline train-tone`, in place of the shipped one

# The first rule that holds decides the turn.
rules:
  - name: asks_for_a_person
    when:
      wants_human: {at_least: 0.7}
    action: handoff

  - name: lasting_anger
    when:
      streak:
        turns: 3
        of: {score: {at_most: -0.4}, emotion: [angry, frustrated]}
    action: handoff
    priority: high

  - name: going_in_circles
    when:
      any:
        - window: {turns: 3, times: 2, of: {repeating: true}}
        - fallbacks: {at_least: 3}
      polarity: negative
      trend: worsening
    action: handoff

  - name: upset
    when:
      score: {at_most: -0.35}
    action: empathize
    cooldown: 2
    cap: 3

  - name: bad_forecast
    when:
      trend: worsening
      risk: {at_least: 0.5}
    action: alert
    cap: 1
