"""Prometheus metrics. None has a label that a caller can choose."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from moodline.errors import StoreError
from moodline.handoff import lifecycle, presence
from moodline.handoff.desk import Desk
from moodline.handoff.outbox import count_due
from moodline.handoff.records import TAKEN, WAITING
from moodline.store.losses import read_losses


class Meters(Collector):
    def __init__(self, desk: Desk) -> None:
        self._desk, self.registry = desk, CollectorRegistry()
        self._requests = Histogram(
            "moodline_request_seconds", "Time to answer.", ["operation", "status"], registry=self.registry
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def observe(self, operation: str, status: int, seconds: float) -> None:
        self._requests.labels(operation, status).observe(seconds)

    def collect(self) -> Iterator[Metric]:
        try:
            stored = list(self._from_store())
        except StoreError:
            stored = []
        yield GaugeMetricFamily("moodline_database_up", "Whether the database answers.", bool(stored))
        yield from stored

    def _from_store(self) -> Iterator[Metric]:
        handoffs = GaugeMetricFamily("moodline_handoffs_open", "Open handoffs.", labels=["state"])
        dropped = CounterMetricFamily("moodline_dropped", "What could not be stored or sent.", labels=["kind"])
        with self._desk.database.read() as connection:
            states = Counter(handoff.state for handoff in lifecycle.all_open(connection))
            for state in WAITING, TAKEN:
                handoffs.add_metric([state], states[state])
            for kind, count in read_losses(connection).items():
                dropped.add_metric([kind], count)
            operators = presence.present(connection, self._desk.settings.handoff.heartbeat)
            yield GaugeMetricFamily("moodline_operators_present", "Operators with a heartbeat.", len(operators))
            yield GaugeMetricFamily("moodline_webhooks_due", "Webhooks not yet accepted.", count_due(connection))
        yield from (handoffs, dropped)
