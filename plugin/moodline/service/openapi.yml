# The service is routed, guarded and validated from this file: an operationId is a module and a function.
openapi: 3.1.0
info:
  title: Moodline
  version: "1"
  description: >-
    Moods, decisions and handoffs for any bot. Times are seconds since 1970. A JSON body may have at most 1,000,000 bytes.
    Every request is safe to send again.
paths:
  /health:
    get:
      operationId: status.health
      summary: Whether the service is up. Moods are served even while the database is down.
      security: []
      x-work: health
      responses: {"200": &ok {description: Done., content: {application/json: {schema: {type: object}}}}, default: &error {$ref: "#/components/responses/Error"}}
  /metrics:
    get:
      operationId: status.metrics
      summary: Prometheus metrics.
      security: &anyone [{bot: []}, {operator: []}]
      responses: {"200": {description: Metrics., content: {text/plain: {}}}, default: *error}
  /v1/analyze:
    post:
      operationId: analysis.analyze
      summary: The mood of a text, or of a conversation's last turn. Nothing is stored.
      security: *anyone
      x-work: scoring
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                text: {$ref: "#/components/schemas/Text"}
                turns: {$ref: "#/components/schemas/Turns"}
                explain: {type: boolean, description: Name the words and turns that weighed most.}
              examples: [{text: "Where is my parcel?"}]
      responses:
        "200": {description: The mood., content: {application/json: {schema: {$ref: "#/components/schemas/Mood"}}}}
        default: *error
  /v1/feedback:
    post:
      operationId: analysis.feedback
      summary: Label the last of `turns`, a `text`, or the stored `turn` of a `conversation`.
      security: *anyone
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sentiment]
              properties:
                sentiment:
                  description: A level, or a list of the levels that all fit.
                  if: {type: array}
                  then: {minItems: 1, maxItems: 5, items: {$ref: "#/components/schemas/Level"}}
                  else: {$ref: "#/components/schemas/Level"}
                text: {$ref: "#/components/schemas/Text"}
                turns: {$ref: "#/components/schemas/Turns"}
                conversation: {$ref: "#/components/schemas/Id"}
                turn: {$ref: "#/components/schemas/Id"}
                id: {$ref: "#/components/schemas/Id"}
                operator: {$ref: "#/components/schemas/Id"}
              examples: [{text: "Fine, whatever.", sentiment: negative}]
      responses: &plain {"200": *ok, default: *error}
  /v1/turns:
    post:
      operationId: bots.add_turns
      summary: Add the new turns of a running conversation, and get the mood and the decision.
      security: &bot [{bot: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [conversation, turns]
              properties:
                conversation: {$ref: "#/components/schemas/Id"}
                new_session: {type: boolean, description: "Start anew, without the history."}
                turns:
                  type: array
                  minItems: 1
                  maxItems: 100
                  items:
                    type: object
                    additionalProperties: false
                    required: [id, speaker, text]
                    properties:
                      id: {$ref: "#/components/schemas/Id"}
                      speaker: {enum: [customer, agent]}
                      text: {$ref: "#/components/schemas/Text"}
                      intent: {$ref: "#/components/schemas/Id"}
                      response: {$ref: "#/components/schemas/Id"}
                      channel: {$ref: "#/components/schemas/Id"}
                      tone: {enum: [calm, discontent, anger], description: "How the customer sounded, if you know."}
                      fallback: {type: boolean, description: The bot did not understand.}
                      secret: {type: boolean, description: Mask the whole text.}
                      slots:
                        type: object
                        maxProperties: 200
                        additionalProperties:
                          type: [string, number, boolean, "null", array]
                          maxLength: 2000
                          maxItems: 100
                          items: {type: [string, number, boolean], maxLength: 2000}
              examples: [{conversation: c1, turns: [{id: m1, speaker: customer, text: "Still no parcel!"}]}]
      responses:
        "200":
          description: The mood and the decision are those of the last customer's turn in the request.
          content:
            application/json:
              schema:
                type: object
                required: [mood, decision, owner, answer, say, deliveries]
                properties:
                  mood: {anyOf: [{$ref: "#/components/schemas/Mood"}, {type: "null"}]}
                  decision: {type: [object, "null"]}
                  owner: {enum: [bot, waiting, operator]}
                  answer: {type: boolean, description: Whether the bot should answer that turn.}
                  say: {type: array, items: {type: object}, description: Lines to send before any answer.}
                  deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
        default: *error
  /v1/calls:
    post:
      operationId: calls.upload
      summary: Read a recorded call of at most 500 MB, and store it as a conversation. Answers when that is done.
      description: A call that is already stored is not read again. The answer then has only conversation, is_new and turns.
      security: *anyone
      x-work: voice
      parameters:
        - {name: conversation, in: query, schema: {$ref: "#/components/schemas/Id"}}
        - {name: customer, in: query, schema: {enum: [left, right, first, second]}}
        - {name: speakers, in: query, schema: {enum: ["1", "2"]}}
        - {name: language, in: query, schema: {type: string, pattern: "^[a-z]{2,3}$", examples: [en]}}
      requestBody:
        required: true
        description: WAV, FLAC, MP3 or Ogg.
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses: *plain
  /v1/deliveries:
    get:
      operationId: bots.list_deliveries
      summary: Messages to pass to customers, oldest first. Each is listed until it is confirmed.
      security: *bot
      parameters:
        - {name: conversation, in: query, schema: {$ref: "#/components/schemas/Id"}}
      responses:
        "200":
          description: The deliveries.
          content:
            application/json:
              schema:
                type: object
                properties: {deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}}
        default: *error
  /v1/deliveries/sent:
    post:
      operationId: bots.confirm_deliveries
      summary: Confirm that messages have reached their customer.
      security: *bot
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [conversation, ids]
              properties:
                conversation: {$ref: "#/components/schemas/Id"}
                ids: {type: array, maxItems: 500, items: {$ref: "#/components/schemas/Id"}}
      responses: *plain
  /v1/conversation:
    get:
      operationId: conversations.read
      summary: A conversation's latest 200 turns with their moods and corrections, and its last handoff.
      security: &operator [{operator: []}]
      parameters:
        - &conversation {name: conversation, in: query, required: true, schema: {$ref: "#/components/schemas/Id"}}
        - {name: before, in: query, description: A turn's id., schema: {$ref: "#/components/schemas/Id"}}
      responses: *plain
    delete:
      operationId: conversations.forget
      summary: Erase a conversation everywhere in Moodline.
      security: *anyone
      parameters: [*conversation]
      responses: *plain
  /v1/conversations:
    get:
      operationId: conversations.recent
      summary: The conversations in which customers wrote last.
      security: *operator
      responses: *plain
  /v1/explanation:
    get:
      operationId: conversations.explain
      summary: The words that weighed most in a stored turn.
      security: *operator
      x-work: scoring
      parameters:
        - *conversation
        - {name: turn, in: query, required: true, schema: {$ref: "#/components/schemas/Id"}}
      responses: *plain
  /v1/overview:
    get:
      operationId: conversations.overview
      summary: Mood over time, what it falls after, and what the rules did.
      security: *operator
      parameters:
        - {name: period, in: query, schema: {enum: [day, week, month]}}
      responses: *plain
  /v1/session:
    post:
      operationId: operators.sign_in
      summary: Sign in by name with the operators' key, and get a token for 12 hours.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, key]
              properties: {name: {type: string, minLength: 1, maxLength: 60}, key: {type: string, maxLength: 1000}}
      responses: *plain
  /v1/heartbeat:
    post:
      operationId: operators.heartbeat
      summary: Be present, for all queues or for those named.
      security: *operator
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {queues: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/Id"}}}
      responses: *plain
    delete:
      operationId: operators.leave
      summary: Stop being present.
      security: *operator
      responses: *plain
  /v1/handoffs:
    get:
      operationId: operators.queue
      summary: The open handoffs, most urgent first, with the last day's missed requests and alerts.
      security: *operator
      responses: *plain
  /v1/handoffs/take:
    post:
      operationId: operators.take
      summary: Take a conversation. Gives 409 if somebody else has it.
      security: *operator
      requestBody: &which
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [conversation]
              properties: {conversation: {$ref: "#/components/schemas/Id"}}
      responses: *plain
  /v1/handoffs/reply:
    post:
      operationId: operators.reply
      summary: Write to the customer. A second request with the same `id` sends nothing.
      security: *operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [conversation, id, text]
              properties:
                conversation: {$ref: "#/components/schemas/Id"}
                id: {$ref: "#/components/schemas/Id"}
                text: {type: string, minLength: 1, maxLength: 4000}
      responses: *plain
  /v1/handoffs/return:
    post:
      operationId: operators.give_back
      summary: Give the conversation back to the bot.
      security: *operator
      requestBody: *which
      responses: *plain
  /v1/handoffs/close:
    post:
      operationId: operators.close
      summary: End the conversation.
      security: *operator
      requestBody: *which
      responses: *plain
  /v1/review:
    get:
      operationId: learning.review
      summary: The turns whose labels would teach the most, each after the turns before it.
      security: *operator
      responses: *plain
  /v1/corrections:
    get:
      operationId: learning.pending
      summary: Up to 200 pending corrections, first those that the last retrain took for slips.
      security: *operator
      responses: *plain
  /v1/corrections/withdraw:
    post:
      operationId: learning.withdraw
      summary: Keep corrections out of every later retrain.
      security: *operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [numbers]
              properties:
                numbers: {type: array, maxItems: 1000, items: {type: integer, minimum: 1, maximum: 9007199254740991}}
      responses: *plain
  /v1/retrain:
    post:
      operationId: learning.retrain
      summary: Start a retrain, or get the one under way. Gives 409 if there are too few corrections.
      security: *anyone
      responses: {"202": {description: Under way., content: {application/json: {schema: {type: object}}}}, default: *error}
    get:
      operationId: learning.status
      summary: The last run, the active version and the number of corrections.
      security: *anyone
      responses: *plain
  /v1/versions:
    get:
      operationId: learning.versions
      summary: The model versions, newest first, with the gate's figures.
      security: *anyone
      responses: *plain
  /v1/versions/activate:
    post:
      operationId: learning.activate
      summary: Make a version active, by name or number.
      security: *operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [version]
              properties: {version: {$ref: "#/components/schemas/Id"}}
      responses: *plain
components:
  securitySchemes:
    bot: {type: http, scheme: bearer, description: "MOODLINE_TOKEN, or else the file .moodline/token."}
    operator: {type: http, scheme: bearer, description: A token from /v1/session.}
  responses:
    Error:
      description: >-
        400 not JSON, 401 no valid token, 403 not allowed, 404 not found, 409 somebody else has it, 413 too large,
        422 a bad field, 503 the database is not available (send it again later).
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties: {error: {type: string}, field: {type: string}}
  schemas:
    Id: {type: string, minLength: 1, maxLength: 255}
    Text: {type: string, maxLength: 20000}
    Level: {enum: [very_negative, negative, neutral, positive, very_positive]}
    Turns:
      type: array
      minItems: 1
      maxItems: 1000
      items:
        type: object
        required: [text]
        properties: {speaker: {type: string}, text: {type: string, maxLength: 20000}}
    Delivery:
      type: object
      required: [conversation, id, text]
      properties:
        conversation: {type: string}
        id: {type: string}
        text: {type: string}
        line: {type: [string, "null"], description: "The name of Moodline's line, or null for an operator's reply."}
    Mood:
      type: object
      required: [label, polarity, score, confidence, probabilities, language, language_supported, model]
      properties:
        label: {$ref: "#/components/schemas/Level"}
        polarity: {enum: [negative, neutral, positive]}
        score: {type: number, minimum: -1, maximum: 1}
        confidence: {type: number}
        probabilities: {type: object, additionalProperties: {type: number}}
        emotion: {type: string}
        valence: {type: number}
        activation: {type: number}
        dominance: {type: number}
        signals: {type: object, additionalProperties: {type: number}}
        forecast: {type: object, required: [customer, agent, trend, risk]}
        language: {type: string}
        language_supported: {type: boolean}
        model: {type: string}
        explanation: {type: object}
