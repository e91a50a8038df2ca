"""A web chat for the shop, as a Rasa channel."""

import hashlib
from pathlib import Path

from rasa.core.channels.channel import CollectingOutputChannel, InputChannel, UserMessage
from sanic import Blueprint, response

PAGE = Path(__file__).with_name("webchat.html")


class WebChat(InputChannel):
    """The browser keeps a secret, and the conversation's id is its hash. Knowing an id therefore opens nothing."""

    @classmethod
    def name(cls) -> str:
        return "chat"

    def blueprint(self, on_new_message):
        routes = Blueprint("chat")

        @routes.get("/")
        async def page(_):
            return response.html(PAGE.read_text("utf-8"))

        @routes.post("/message")
        async def message(request):
            given = request.json if isinstance(request.json, dict) else {}
            secret, text = given.get("secret"), given.get("text")
            if not (isinstance(secret, str) and len(secret) >= 32 and isinstance(text, str)):
                return response.json({"error": 'Send a "text", and a "secret" of 32 characters or more.'}, 400)
            sender, output = f"web-{hashlib.sha256(secret.encode()).hexdigest()[:20]}", CollectingOutputChannel()
            await on_new_message(UserMessage(text, output, sender, input_channel=self.name()))
            return response.json({"conversation": sender, "messages": output.messages})

        return routes
