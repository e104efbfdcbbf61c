"""Counts what the checks find in a sweep."""

from collections import Counter
from typing import Any

Finding = dict[str, Any]


def describe(finding: Finding) -> str:
    return f"{finding['severity']}: {finding['message']} [{finding['check']}] at {finding['pc']}"


def errors_in(report: dict[str, Any]) -> list[str]:
    return [describe(finding) for finding in report["findings"] if finding["severity"] == "error"]


class FindingTally:
    """The number of launches with each kind of finding."""

    def __init__(self) -> None:
        self.launches = 0
        self.kinds: Counter[str] = Counter()

    def add(self, title: str, report: dict[str, Any]) -> None:
        """Prints the first finding of each kind."""
        first = {f"{finding['check']} {finding['severity']}s": finding for finding in reversed(report["findings"])}
        self.launches += 1
        self.kinds.update(list(first))
        for finding in first.values():
            print(f"NOTE {title}: {describe(finding)}", flush=True)

    def __str__(self) -> str:
        kinds = ", ".join(f"{count} with {kind}" for kind, count in sorted(self.kinds.items()))
        return f"{self.launches} launches checked: {kinds or 'no findings'}"
