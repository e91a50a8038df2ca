"""Moodline's wrappers around Rasa's handling of a message. A bot without MoodPolicy passes straight through.

A policy alone cannot do this work: it is not asked while a conversation is paused, cannot wait for a database without
stalling the event loop, and its slots reach the other policies one action too late.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rasa.core.channels.channel import CollectingOutputChannel, OutputChannel, UserMessage
from rasa.core.processor import MessageProcessor
from rasa.core.tracker_store import TrackerStore
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.data import TrainingType

from moodline.errors import without_text
from moodline.rasa.acting import Acting
from moodline.rasa.chat import Chat
from moodline.rasa.component import MoodScorer
from moodline.rasa.holding import POLL, Holding
from moodline.rasa.listener import MoodListener
from moodline.rasa.plugin import Plugin

log = logging.getLogger(__name__)

_rasa_handle_message = MessageProcessor.handle_message
_rasa_trigger = MessageProcessor.trigger_external_user_uttered
_rasa_stream_events = TrackerStore.stream_events


def install() -> None:
    MessageProcessor.handle_message = _handle_message
    MessageProcessor.trigger_external_user_uttered = _trigger
    TrackerStore.stream_events = _stream_events


def plugin_of(processor: MessageProcessor) -> Plugin | None:
    """The plugin that the model's MoodPolicy started, if it has one."""
    if not hasattr(processor, "moodline"):
        parts = [node._component for node in processor.graph_runner._instantiated_nodes.values()]
        plugin = next((part.plugin for part in parts if isinstance(getattr(part, "plugin", None), Plugin)), None)
        if plugin:
            plugin.settings = plugin.settings.speaking(processor.model_metadata.language)
            plugin.scorer = next((part for part in parts if isinstance(part, MoodScorer)), None)
        processor.moodline = None if processor.model_metadata.training_type == TrainingType.NLU else plugin
    known: Plugin | None = processor.moodline
    return known


@contextmanager
def guarded(step: str) -> Iterator[None]:
    """Whatever goes wrong in Moodline, the bot goes on."""
    try:
        yield
    except Exception as error:
        log.error("Moodline could not %s. %s", step, without_text(error))


async def _handle_message(processor: MessageProcessor, message: UserMessage) -> Any:
    if not (plugin := plugin_of(processor)):
        return await _rasa_handle_message(processor, message)
    output = message.output_channel
    chat = Chat(plugin, processor, await processor.get_tracker(message.sender_id), output)
    if plugin.settings.has_operators and not isinstance(output, CollectingOutputChannel):
        plugin.routes[chat.sender] = output
    with chat.signing_off():
        if not await _is_kept_from_bot(chat, message):
            await _answer(chat, message)
        if chat.fresh_events():
            with guarded("note what happened"):
                chat.fill_slots()
                chat.annotate()
            await processor.run_anonymization_pipeline(chat.tracker)
            chat.tracker.moodline_fresh = chat.fresh_events()
            await processor.save_tracker(chat.tracker)
    return output.messages if isinstance(output, CollectingOutputChannel) else None


async def _stream_events(store: TrackerStore, tracker: DialogueStateTracker) -> None:
    """With a broker, Rasa reads the whole tracker a second time, only to learn which events are new."""
    fresh = vars(tracker).pop("moodline_fresh", None)
    if fresh is None and isinstance(store.event_broker, MoodListener):
        with guarded("keep the turns that a correction is about"):
            store.event_broker.keep_corrected_turns(tracker)
    if fresh is None or store.event_broker is None:
        await _rasa_stream_events(store, tracker)
    else:
        await store._stream_new_events(store.event_broker, fresh, tracker.sender_id)


async def _is_kept_from_bot(chat: Chat, message: UserMessage) -> bool:
    holding = Holding(chat)
    with guarded("find who has the conversation"):
        await holding.look_up(message.text or "")
    kept = bool(holding.handoff or holding.cancelled)
    if kept and message.text != POLL:
        await _begin_scoring(chat, message)
        with guarded("keep a message for the operator"):
            await holding.keep(message)
    with guarded("pass on an operator's messages"):
        await holding.catch_up()
    return kept or message.text == POLL


async def _begin_scoring(chat: Chat, message: UserMessage) -> None:
    with guarded("start scoring"):
        if chat.plugin.scorer:
            await chat.plugin.scorer.begin(message.text, chat.tracker)


async def _answer(chat: Chat, message: UserMessage) -> None:
    """Rasa's own steps, with Moodline's between them."""
    processor, tracker, output, acting = chat.processor, chat.tracker, chat.output, None
    await processor._update_tracker_session(tracker, output, message.metadata)
    await _begin_scoring(chat, message)
    await processor._handle_message_with_tracker(message, tracker)
    with guarded("fill its slots"):
        acting = Acting(chat)
    await processor.run_action_extract_slots(output, tracker)
    with guarded("act on the mood"):
        if acting and await acting.act():
            return
    await processor._run_prediction_loop(output, tracker)


async def _trigger(
    processor: MessageProcessor,
    intent_name: str,
    entities: Any,
    tracker: DialogueStateTracker,
    output_channel: OutputChannel,
) -> None:
    """A reminder or an external event must not make the bot speak over an operator."""
    if plugin := plugin_of(processor):
        holding = Holding(Chat(plugin, processor, tracker, None))
        with guarded("find who has the conversation"):
            await holding.look_up()
            await holding.catch_up()
        if holding.handoff:
            await processor.save_tracker(tracker)
            return
    await _rasa_trigger(processor, intent_name, entities, tracker, output_channel)
