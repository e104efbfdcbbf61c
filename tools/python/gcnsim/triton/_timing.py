"""What stands in for a GPU's clock: the number of instructions that waves have run. It repeats, but it is no time."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import triton.runtime.autotuner
import triton.testing

from .. import configured

runs_benchmarks = False

_instructions = 0


def add_instructions(count: int) -> None:
    global _instructions  # noqa: PLW0603
    _instructions += count


@functools.cache
def _note(text: str) -> None:
    """Prints each text once."""
    print(f"gcnsim: note: {text}", file=sys.stderr)


def clock() -> float:
    _note(
        "autotuning and benchmarks count wave instructions. The count is no time, and a GPU may favour another choice"
    )
    return _instructions


def count_instructions(
    function: Callable[[], object],
    warmup: object = None,
    rep: object = None,
    grad_to_none: Sequence[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    """Takes the place of `triton.testing.do_bench`. A function that launches nothing gives NaN."""
    for tensor in grad_to_none or ():
        tensor.grad = None
    start = clock()
    with configured(threads=1):  # With more, waves that wait for each other would vary the count.
        function()
    count = float(clock() - start) or float("nan")
    if quantiles is not None:
        return [count] * len(quantiles) if len(quantiles) > 1 else count
    return [count] if return_mode == "all" else count


def install() -> None:
    def do_bench(fn: Callable[[], object], *args: Any, **keywords: Any) -> float | list[float]:
        return count_instructions(fn, *args, **keywords)

    def do_bench_cudagraph(fn: Callable[[], object], *args: Any, **keywords: Any) -> float | list[float]:
        return count_instructions(fn, None, *args, **keywords)

    real_run = triton.testing.Mark.run

    def run(*args: Any, **keywords: Any) -> Any:
        if runs_benchmarks:
            return real_run(*args, **keywords)
        return _note("perf_report's benchmarks are skipped, since the simulator measures no time")

    def tune_afresh(self: object, key: object, configs: object, benchmark: Callable[[], None]) -> bool:
        """A real GPU that shares Triton's cache must not inherit the simulator's choice, nor the reverse."""
        benchmark()
        return False

    triton.testing.do_bench, triton.testing.do_bench_cudagraph = do_bench, do_bench_cudagraph
    triton.testing.Mark.run = run
    triton.runtime.autotuner.Autotuner.check_disk_cache = tune_afresh
