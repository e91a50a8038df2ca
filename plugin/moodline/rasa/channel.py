"""The channel that carries operators' work into Rasa."""

import asyncio
import logging
from collections import defaultdict
from typing import Any

from cachetools import LRUCache, TTLCache
from rasa.core.channels.channel import InputChannel, OutputChannel
from rasa.core.channels.socketio import SocketIOOutput
from rasa.shared.core.events import UserUttered
from sanic import Blueprint, response

from moodline.errors import without_text
from moodline.handoff.records import Delivery
from moodline.periodic import Trouble
from moodline.rasa.chat import Chat
from moodline.rasa.events import SOURCE
from moodline.rasa.holding import Holding
from moodline.rasa.plugin import Plugin
from moodline.rasa.processor import plugin_of

log = logging.getLogger(__name__)

PAUSE = 0.2
RETRY_AFTER = 3


class MoodChannel(InputChannel):  # type: ignore[misc]
    """Takes no messages over HTTP. It reads operators' commands from the database, in each Rasa server."""

    @classmethod
    def name(cls) -> str:
        return "moodline"

    def blueprint(self, on_new_message: Any) -> Blueprint:
        routes, tasks = Blueprint("moodline"), []

        async def health(_: Any) -> Any:
            return response.json({"status": "ok"})

        async def start(app: Any, _: Any) -> None:
            tasks.append(asyncio.create_task(Courier(app.ctx).run()))

        async def stop(*_: Any) -> None:
            for task in tasks:
                task.cancel()

        routes.add_route(health, "/")
        routes.listener("after_server_start")(start)
        routes.listener("before_server_stop")(stop)
        return routes


class Courier:
    """`server` has Rasa's `agent`, which a new model replaces, and its `input_channels`."""

    def __init__(self, server: Any) -> None:
        self._server = server
        self._under_way: dict[str, asyncio.Task[None]] = {}
        self._logged: LRUCache[tuple[str, str], bool] = LRUCache(100_000)
        # Not for ever: the callback channel's output keeps every message that it has sent.
        self._outputs: TTLCache[str | None, OutputChannel | None] = TTLCache(100, 300)

    async def run(self) -> None:
        trouble = Trouble("Moodline cannot read operators' messages.")
        while True:
            await asyncio.sleep(PAUSE)
            try:
                await self._round()
                trouble.clear()
            except Exception as error:
                trouble.report(error)

    async def _round(self) -> None:
        processor = self._server.agent.processor
        if not (plugin := processor and plugin_of(processor)) or not plugin.settings.has_operators:
            return
        waiting = defaultdict(list)
        for delivery in await asyncio.to_thread(plugin.desk.fresh_unsent, SOURCE):
            if delivery not in plugin.receipts:
                waiting[delivery.conversation].append(delivery)
        for sender in waiting.keys() - self._under_way.keys():
            self._under_way[sender] = asyncio.create_task(self._carry(plugin, sender, waiting[sender]))

    async def _carry(self, plugin: Plugin, sender: str, deliveries: list[Delivery]) -> None:
        try:
            output = await self._output(plugin, sender, deliveries[-1].channel)
            if output or not all((sender, delivery.id) in self._logged for delivery in deliveries):
                await self._catch_up(plugin, sender, output)
        except Exception as error:
            log.error("Moodline could not pass on an operator's message, and will retry. %s", without_text(error))
            await asyncio.sleep(RETRY_AFTER)
        finally:
            del self._under_way[sender]

    async def _catch_up(self, plugin: Plugin, sender: str, output: OutputChannel | None) -> None:
        agent = self._server.agent
        async with agent.lock_store.lock(sender):
            chat = Chat(plugin, agent.processor, await agent.processor.get_tracker(sender), output)
            holding = Holding(chat)
            await holding.look_up()
            try:
                with chat.signing_off():
                    await holding.catch_up()
            finally:
                if chat.fresh_events():
                    chat.annotate()
                    await agent.processor.save_tracker(chat.tracker)
            self._logged.update({(sender, delivery.id): True for delivery in holding.unsent})

    async def _output(self, plugin: Plugin, sender: str, name: str | None) -> OutputChannel | None:
        """How this server can reach the customer now, if it can."""
        output = plugin.routes.get(sender) or await self._new_output(sender, name)
        if isinstance(output, SocketIOOutput) and not output.sio.manager.rooms.get("/", {}).get(sender):
            return None  # their socket is on another server, or closed for now
        return output

    async def _new_output(self, sender: str, name: str | None) -> OutputChannel | None:
        channel = next((channel for channel in self._server.input_channels if channel.name() == name), None)
        if channel and name == "slack":  # its default is a room that others read
            events = (await self._server.agent.processor.get_tracker(sender)).events
            where: dict[str, Any] = next(
                (event.metadata for event in reversed(events) if isinstance(event, UserUttered)), {}
            )
            thread = where.get("thread_id") if channel.use_threads else None
            return channel.get_output_channel(where.get("out_channel") or sender, thread)
        if channel and name not in self._outputs:
            self._outputs[name] = await asyncio.to_thread(channel.get_output_channel)  # Telegram's runs its own loop
        return self._outputs.get(name)
