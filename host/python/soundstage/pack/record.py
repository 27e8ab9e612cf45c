"""What a trial writes down. Each entry is on disk at once, so a crash loses none."""

from __future__ import annotations

import math
import time

from ._types import to_json
from .errors import did_you_mean


class Recorder:
    def __init__(self, path: str, component: str) -> None:
        self._path, self._component = path, component
        self.tags: list[str] = []
        self.set_clock(0)

    def set_clock(self, seconds: float) -> None:
        self._began = time.perf_counter() - seconds

    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def write(self, kind: str, /, **fact: object) -> None:
        entry = {"seconds": self.seconds(), "component": self._component, "tags": self.tags}
        with open(self._path, "a", encoding="utf-8", errors="replace") as record:
            record.write(to_json({**entry, "kind": kind, **fact}) + "\n")


class Result:
    """The trial's result. With no verdict it is `undecided`; with several, the worst stands."""

    def __init__(self, recorder: Recorder) -> None:
        self._write = recorder.write

    def tag(self, **labels: object) -> Result:
        """Each becomes a column of the results."""
        for key, value in labels.items():
            self._write("tag", key=key, value=str(value))
        return self

    def set(self, **figures: object) -> Result:
        """Figures of the whole trial. Numbers are compared across trials."""
        for key, value in figures.items():
            self._write("metric", key=key, value=value)
        return self

    def mark_pass(self) -> Result:
        return self._mark("pass", "")

    def mark_fail(self, reason: str) -> Result:
        return self._mark("fail", reason)

    def mark_undecided(self, reason: str) -> Result:
        return self._mark("undecided", reason)

    def pass_if(self, passed: object, otherwise: str) -> Result:
        return self.mark_pass() if passed else self.mark_fail(otherwise)

    def summarize(self, text: str) -> Result:
        """A sentence for the top of the trial's report."""
        self._write("summary", text=text)
        return self

    def _mark(self, verdict: str, note: str) -> Result:
        self._write("verdict", verdict=verdict, note=note)
        return self


class Tracker:
    """Series of measurements. Each becomes a row of `metrics/NAME.csv`."""

    def __init__(self, name: str, recorder: Recorder) -> None:
        self._name, self._write = name, recorder.write
        self._series: dict[str, list[float]] = {}

    def add(self, item: object = None, /, **values: float) -> None:
        """The next value of each metric. Settings are compared pair by pair on a named item."""
        for metric, value in values.items():
            if not math.isfinite(value):
                self._write("warn", message=f"a value of `{metric}` was {value}, and is left out")
                continue
            self._series.setdefault(metric, []).append(value := float(value))
            name = None if item is None else str(item)
            self._write("measurement", tracker=self._name, metric=metric, item=name, value=value)

    def values(self, metric: str) -> list[float]:
        return list(self._series.get(metric, ()))

    def count(self, metric: str) -> int:
        return len(self._series.get(metric, ()))

    def average(self, metric: str) -> float:
        """It raises if there are none, so that a misspelt name is no score of 0."""
        if metric not in self._series:
            hint = did_you_mean(metric, self._series)
            raise LookupError(f"the tracker `{self._name}` has no value of `{metric}`{hint}")
        return math.fsum(self._series[metric]) / self.count(metric)
