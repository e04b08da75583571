"""The services' `$SRV.STATS` as Prometheus metrics. They count calls, and name no user or record."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from muster.kit.schema import PREFIX

# By name: what it counts, its field in the stats, and that field's unit.
_COUNTERS = {
    "muster_requests": ("Requests answered.", "num_requests", 1),
    "muster_request_errors": ("Requests answered with an error.", "num_errors", 1),
    "muster_request_seconds": ("Time spent on requests.", "processing_time", 1e-9),
}
# By name in the stats' metadata: the metric, its meaning, its further label, and the unit there.
_GAUGES = {
    "revision": ("muster_store_revision", "The newest saved revision.", (), 1),
    "store_bytes": ("muster_store_bytes", "The size of the store's files.", (), 1),
    "disk_free_bytes": ("muster_store_disk_free_bytes", "What is free on the store's disk.", (), 1),
    "records": ("muster_store_records", "Records held.", ("table",), 1),
    "watch_lag_revisions": (
        "muster_watch_lag_revisions",
        "How far behind a watcher was, at most, in the last minute.",
        (),
        1,
    ),
    "mirror_lag_ms": (
        "muster_mirror_lag_seconds",
        "For how long its copy of another service's records has been behind.",
        ("collection",),
        1e-3,
    ),
}


@dataclass(eq=False)
class Scrape(Collector):
    # By service; None for one that did not answer.
    stats: Mapping[str, dict[str, Any] | None]

    def collect(self) -> Iterator[Metric]:
        up = GaugeMetricFamily("muster_service_up", "Whether the service answers.", labels=["service"])
        for service, stats in self.stats.items():
            up.add_metric([service], stats is not None)
        yield up

        answered = {service: stats for service, stats in self.stats.items() if stats}
        started = GaugeMetricFamily("muster_service_start_time_seconds", "When it last started.", labels=["service"])
        for service, stats in answered.items():
            started.add_metric([service], datetime.fromisoformat(stats["started"]).timestamp())
        yield started

        for name, (meaning, field, unit) in _COUNTERS.items():
            counter = CounterMetricFamily(name, meaning, labels=["service", "endpoint"])
            for service, stats in answered.items():
                for endpoint in stats["endpoints"]:
                    counter.add_metric([service, endpoint["subject"].removeprefix(PREFIX)], endpoint[field] * unit)
            yield counter

        for key, (name, meaning, labels, unit) in _GAUGES.items():
            gauge = GaugeMetricFamily(name, meaning, labels=["service", *labels])
            for service, stats in answered.items():
                for labelled, value in stats["metadata"].items():
                    found, *label = labelled.split(".")
                    if found == key:
                        gauge.add_metric([service, *label], int(value) * unit)
            yield gauge
