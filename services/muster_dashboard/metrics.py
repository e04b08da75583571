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
