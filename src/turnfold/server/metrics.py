"""Prometheus metrics. No label holds anything that a caller chose."""

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector

from turnfold.records import Report

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.3, 1, 3, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = self._counter("requests", "Requests that were answered.", "route", "status")
        self.outcomes = self._counter("outcomes", "What was done with each history.", "outcome")
        self._tokens = self._counter("tokens", "Tokens before and after compression.", "stage", "mode")
        self._folds = self._counter("folds", "Requests that began a new cache prefix.", "mode")
        self._step_downs = self._counter("step_downs", "Views that were made at a lower level of service.", "level")
        self.preparing = Histogram(
            "turnfold_prepare_seconds", "Time to mask and compress.", buckets=_SECONDS, registry=self.registry
        )

    def count_view(self, report: Report, *, shadow: bool = False) -> None:
        mode = "shadow" if shadow else "live"
        self._tokens.labels("before", mode).inc(report.tokens_before)
        self._tokens.labels("after", mode).inc(report.tokens_after)
        self._folds.labels(mode).inc(report.fresh_fold)
        if report.step_down:
            self._step_downs.labels(report.step_down).inc()

    def _counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"turnfold_{name}", description, labels, registry=self.registry)
