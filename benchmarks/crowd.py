"""The customers, the operator and the helpdesk of faults.py. They note all that they send and are told."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import aiohttp
from aiohttp import web

from fleet import BOTS, SERVICES, Fleet
from services import KEY, TOKEN

ANSWER = "Noted."
ENDINGS = ("returned", "closed", "timeout", "vanished", "cancelled")
LENGTH = 10
OPERATOR = "first"
POLL = "/moodline_poll"
PERSON = "I want to talk to a real person about order {}"
TEXTS = (
    "Where is order {}?",
    "Can I change the address on order {}?",
    "Please send the invoice for order {}",
    "Does order {} come in one box?",
    "Thanks, that helps with order {}",
    "Is there a tracking link for order {}",
    "I would like to add a lamp to order {}",
    "This is ridiculous, order {} is late again!",
)


@dataclass
class Message:
    """`fate` is answered, held, cut off, refused or silent."""

    conversation: str
    text: str
    door: str
    began: float
    fate: str = "silent"
    seconds: float = 0

    def overlaps(self, began: float, ended: float | None) -> bool:
        return began <= self.began + self.seconds and (ended is None or self.began <= ended)


@dataclass
class Notes:
    """`heard` counts what each customer was told. The other three hold only what Moodline acknowledged."""

    messages: list[Message] = field(default_factory=list)
    heard: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    handoffs: Counter[str] = field(default_factory=Counter)
    replies: list[tuple[str, str]] = field(default_factory=list)
    corrections: list[tuple[str, str]] = field(default_factory=list)


class Helpdesk:
    """Takes webhooks. While `awake` is clear it reads each request and never answers."""

    def __init__(self) -> None:
        self.got: Counter[str] = Counter()
        self.awake, self.hung = asyncio.Event(), 0
        self.awake.set()

    async def listen(self, port: int) -> web.AppRunner:
        app = web.Application()
        app.router.add_post("/", self._take)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", port).start()
        return runner

    async def _take(self, request: web.Request) -> web.Response:
        await request.read()
        if self.awake.is_set():
            self.got[request.headers["webhook-id"]] += 1
            return web.Response()
        self.hung += 1
        await self.awake.wait()
        return web.Response(status=503)


class Crowd:
    """Each request goes to either replica, by chance, as from a load balancer that knows which are up."""

    def __init__(self, fleet: Fleet, http: aiohttp.ClientSession, customers: int, turns: int, seconds: float) -> None:
        self._fleet, self._http, self._customers, self._turns = fleet, http, customers, turns
        self._numbers, self._chance, self._holding = count(100_000), random.Random(1), set[str]()
        self._began, self._seconds = time.monotonic(), seconds
        self.notes = Notes()

    @property
    def progress(self) -> float:
        """The share of the turns that is sent, or of the time that is up."""
        return max(len(self.notes.messages) / self._turns, (time.monotonic() - self._began) / self._seconds)

    async def talk(self) -> None:
        """Half of the customers have a bot that uses the service's API, and the others Rasa."""
        await asyncio.gather(*(self._customer(seat, "rasa" if seat % 2 else "api") for seat in range(self._customers)))

    async def collect(self) -> None:
        """Every customer who has been promised something looks once more."""
        doors = {message.conversation: message.door for message in self.notes.messages}
        for name in {name for name, text in self.notes.replies if not self.notes.heard[name][text]}:
            await self._poll(name, doors[name])

    async def operate(self) -> None:
        """Take each waiting conversation, write twice, and give it back."""
        _, session = await self._call(SERVICES, "/v1/session", {"name": OPERATOR, "key": KEY})
        serving: dict[str, asyncio.Task[None]] = {}
        while True:
            await self._call(SERVICES, "/v1/heartbeat", {}, session["token"])
            status, queue = await self._call(SERVICES, "/v1/handoffs", None, session["token"])
            for handoff in queue["handoffs"] if status == 200 else ():
                if handoff["id"] not in serving:
                    serving[handoff["id"]] = asyncio.create_task(self._serve(handoff, session["token"]))
            await asyncio.sleep(2)

    async def _serve(self, handoff: dict[str, Any], token: str) -> None:
        name = handoff["conversation"]
        replies = [("reply", {"id": f"{handoff['id']}{n}", "text": f"Reply {next(self._numbers)}"}) for n in range(2)]
        for step, fields in ("take", {}), *replies, ("return", {}):
            path, body = f"/v1/handoffs/{step}", {"conversation": name, **fields}
            while (status := (await self._call(SERVICES, path, body, token))[0]) in (0, 503):
                await asyncio.sleep(2)
            if status == 200 and step == "reply":
                self.notes.replies.append((name, fields["text"]))
            await asyncio.sleep(1)

    async def _customer(self, seat: int, door: str) -> None:
        for turn in count():
            # The API is the quicker door, and must not take all the turns.
            while door == "api" and turn * self._customers > len(self.notes.messages) and self.progress < 1:
                await asyncio.sleep(0.2 + self._chance.random())
            if self.progress >= 1:
                return
            visit, place = divmod(turn + seat // 2, LENGTH)
            name, asks = f"{door}-{seat}-{visit}", place == 4 and self._chance.random() < 0.1
            text = (PERSON if asks else self._chance.choice(TEXTS)).format(next(self._numbers))
            was_held, message = name in self._holding, Message(name, text, door, time.time())
            self.notes.messages.append(message)
            message.fate = await (self._to_api if door == "api" else self._to_rasa)(name, text)
            if message.fate == "silent" and (was_held or name in self._holding):
                message.fate = "held"
            message.seconds = time.time() - message.began
            if message.fate == "answered" and self._chance.random() < 0.02:
                await self._correct(message)
            while was_held and name in self._holding and time.time() - message.began < 120:
                await asyncio.sleep(3)
                await self._poll(name, door)

    async def _to_rasa(self, name: str, text: str) -> str:
        status, replies = await self._call(BOTS, "/webhooks/rest/webhook", {"sender": name, "message": text})
        if not status:
            return "cut off"
        texts = [reply["text"] for reply in replies] if status == 200 else []
        self._hear(name, texts)
        return "answered" if ANSWER in texts else "silent"

    async def _to_api(self, name: str, text: str) -> str:
        body = {"conversation": name, "turns": [{"id": text, "speaker": "customer", "text": text}]}
        while not (result := await self._call(SERVICES, "/v1/turns", body))[0]:
            await asyncio.sleep(0.1)
        status, told = result
        if status != 200:
            return "refused" if status == 503 else "silent"
        await self._pass_on(name, told["deliveries"])
        self._hear(name, [line["line"].split("_")[0] for line in told["say"]])
        return "answered" if told["answer"] else "silent"

    async def _poll(self, name: str, door: str) -> None:
        if door == "rasa":
            await self._to_rasa(name, POLL)
        elif (result := await self._call(SERVICES, f"/v1/deliveries?conversation={name}"))[0] == 200:
            await self._pass_on(name, result[1]["deliveries"])

    async def _pass_on(self, name: str, deliveries: list[dict[str, Any]]) -> None:
        """A delivery is listed until it is confirmed, so the bot confirms until that works."""
        self._hear(name, [one["line"] or one["text"] for one in deliveries])
        body = {"conversation": name, "ids": [one["id"] for one in deliveries]}
        while deliveries and (await self._call(SERVICES, "/v1/deliveries/sent", body))[0] != 200:
            await asyncio.sleep(2)

    def _hear(self, name: str, texts: list[str]) -> None:
        self.notes.heard[name].update(texts)
        for text in texts:
            self.notes.handoffs[name] += text == "handoff"
            if text in ("handoff", "taken"):
                self._holding.add(name)
            elif text in ENDINGS:
                self._holding.discard(name)

    async def _correct(self, message: Message) -> None:
        name, label = message.conversation, {"sentiment": "negative", "operator": f"label-{next(self._numbers)}"}
        if message.door == "api":
            request = SERVICES, "/v1/feedback", {"conversation": name, "turn": message.text, **label}
        else:
            event = {"event": "agent", "text": "", "data": label}
            request = BOTS, f"/conversations/{name}/tracker/events?include_events=NONE", event
        if (await self._call(*request))[0] == 200:
            self.notes.corrections.append((name, label["operator"]))

    async def _call(
        self, replicas: tuple[str, ...], path: str, body: Any = None, token: str = TOKEN
    ) -> tuple[int, Any]:
        """The status, which is 0 if the connection broke, and the answer."""
        url = self._fleet.urls[self._chance.choice([name for name in replicas if name in self._fleet.processes])]
        method, headers = "GET" if body is None else "POST", {"authorization": f"Bearer {token}"}
        try:
            async with self._http.request(method, url + path, json=body, headers=headers) as response:
                return response.status, await response.json(content_type=None) if response.ok else None
        except aiohttp.ClientError:
            return 0, None
