"""The options that every way of running code takes, and their defaults for the whole process."""

import contextlib
import difflib
import os
import shlex
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from . import _core

INPUT_OPTIONS = frozenset({"target", "clang", "flags"})
RUN_OPTIONS = frozenset(
    {"check", "strict", "suppress", "threads", "max_steps", "stack", "simd", "jit", "approximate", "schedule"}
    | {"profile", "trace", "trace_group", "trace_from", "trace_limit"}
)

# It is replaced and never changed, so that its identity tells whether what was made from it is current.
defaults: Mapping[str, Any] = {}


def check_names(options: Mapping[str, object], known: Collection[str] = INPUT_OPTIONS | RUN_OPTIONS) -> None:
    for name in options:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            advice = f"did you mean '{near[0]}'?" if near else f"choose from {', '.join(sorted(known))}"
            raise TypeError(f"unknown option '{name}'; {advice}")


def merge(*levels: Mapping[str, Any]) -> dict[str, Any]:
    """Later levels win, except that suppression files add up. None leaves an option as it was."""
    merged: dict[str, Any] = {}
    for level in levels:
        files = [*_as_list(merged.get("suppress")), *_as_list(level.get("suppress"))]
        merged |= {name: value for name, value in level.items() if value is not None}
        if files:
            merged["suppress"] = list(dict.fromkeys(files))
    return merged


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _joined(value: Any) -> str:
    return ",".join(map(str, _as_list(value)))


def for_input(options: Mapping[str, Any]) -> dict[str, object]:
    chosen = {name: value for name, value in merge(defaults, options).items() if name in INPUT_OPTIONS}
    if isinstance(chosen.get("flags"), str):
        chosen["flags"] = shlex.split(chosen["flags"])
    return chosen


class Settings:
    """Options as the library has read them."""

    def __init__(self, *levels: Mapping[str, Any]) -> None:
        self.defaults = defaults
        options = {name: value for name, value in merge(defaults, *levels).items() if name in RUN_OPTIONS}
        check = options.get("check", True)
        options["check"] = "all" if check is True else "" if check is False else _joined(check)
        if "trace_group" in options:
            options["trace_group"] = _joined(options["trace_group"])
        self.handle = _core.create_settings(options)
        self.trace: str | None = os.fsdecode(options["trace"]) if "trace" in options else None


def configure(**options: Any) -> None:
    """Sets defaults for the whole process. None takes a default away."""
    global defaults  # noqa: PLW0603
    check_names(options)
    earlier = defaults
    defaults = {name: value for name, value in {**defaults, **options}.items() if value is not None}
    try:
        Settings()
        if "target" in defaults:
            _core.describe_target(defaults["target"])
    except BaseException:
        defaults = earlier
        raise


@contextlib.contextmanager
def configured(**options: Any) -> Iterator[None]:
    """As `configure`, for the length of a `with` block."""
    global defaults  # noqa: PLW0603
    earlier = defaults
    configure(**options)
    try:
        yield
    finally:
        defaults = earlier
