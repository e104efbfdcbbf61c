"""What came of a run, and how that reaches the user."""

import contextlib
import dataclasses
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from . import _program
from ._errors import InputError, KernelError, KernelWarning, UnsupportedError
from ._trace import Trace

if TYPE_CHECKING:
    from ._core import Outcome


@dataclasses.dataclass(frozen=True)
class Finding:
    """Something that a check or the simulator found. `str()` gives the command line's text."""

    check: str
    rule: str
    severity: str
    message: str
    count: int
    pc: int
    instruction: str | None
    file: str | None
    line: int | None
    variable: str | None
    workgroup: tuple[int, ...] | None
    wave: int | None
    lanes: tuple[int, ...]
    step: int | None
    suppressed_by: str | None  # the file of the suppression that accepts it
    reason: str | None  # as that gives it
    stack: tuple[Mapping[str, Any], ...] = dataclasses.field(compare=False)
    places: tuple[Mapping[str, Any], ...] = dataclasses.field(compare=False)
    text: str = dataclasses.field(repr=False)
    cursor: tuple[str, ...] = dataclasses.field(repr=False)  # the viewer's options for this place

    def __str__(self) -> str:
        return self.text


def _finding(keys: Mapping[str, Any]) -> Finding:
    mask = int(keys.get("lanes", "0"), 16)
    plain: dict[str, Any] = {field.name: keys.get(field.name) for field in dataclasses.fields(Finding)}
    converted: dict[str, Any] = {
        "pc": int(keys["pc"], 16),
        "workgroup": tuple(keys["workgroup"]) if "workgroup" in keys else None,
        "lanes": tuple(lane for lane in range(64) if mask >> lane & 1),
        "stack": tuple(keys.get("stack", ())),
        "places": tuple(keys.get("places", ())),
        "text": keys["text"].rstrip("\n"),
        "cursor": tuple(keys["cursor"].split()),
    }
    return Finding(**plain | converted)


class Report:
    """What came of a launch, a draw or a wave's run."""

    # Most launches have nothing to tell, and are quicker for leaving these to the class.
    findings: tuple[Finding, ...] = ()
    suppressed: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()  # about the arguments and settings
    approximate: tuple[str, ...] = ()  # opcodes whose last bits may differ from hardware
    schedule = "in-order"  # a random one has its seed
    printed = ""
    printed_errors = ""
    profile: Mapping[str, Any] | None = None
    trace: Trace | None = None

    def __init__(self, status: str, wave_instructions: int, seconds: float) -> None:
        self.status = status
        self.wave_instructions = wave_instructions
        self.seconds = seconds

    def __repr__(self) -> str:
        return f"<Report {self.status}: {self.wave_instructions} wave instructions, {len(self.findings)} findings>"

    def __str__(self) -> str:
        return "\n".join([*self.warnings, *map(self.describe, self.findings)]) or repr(self)

    def describe(self, finding: Finding) -> str:
        """The finding's text, and if the run was traced, the command that opens the viewer there."""
        if not self.trace or not finding.cursor:
            return finding.text
        return f"{finding.text}\n  {_program.shell_command('view', _program.file_word(self.trace), *finding.cursor)}"

    def view(self, finding: Finding | None = None, *options: str) -> None:
        """Opens the run's trace in the viewer, and waits for it. `options` are those of `gcnsim view`."""
        if not self.trace:
            raise InputError('the run was not recorded; repeat it with trace="run.trace"')
        words = ["view", _program.file_word(self.trace), *(finding.cursor if finding else ()), *options]
        done = subprocess.run([_program.PROGRAM, *words], stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise InputError(done.stderr.strip())


_listeners: list[Callable[[Report], object]] = []


@contextlib.contextmanager
def on_report(listener: Callable[[Report], object]) -> Iterator[None]:
    """Calls `listener` with the report of each run in the `with` block, on any thread, even if the run fails."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def _advise_keywords(workgroup: str) -> str:
    return f'repeat the call with trace="run.trace", trace_group="{workgroup}"'


# Says how to record a workgroup. Whatever launches on the user's behalf puts its own way here.
advise_tracing: Callable[[str], str] = _advise_keywords


def _explain(report: Report, message: str) -> str:
    lines = [str(report) if report.findings or report.warnings else message]
    if report.schedule != Report.schedule:
        lines.append(f"The schedule was {report.schedule}")
    places = [finding for finding in report.findings if finding.workgroup]
    place = next((finding for finding in places if finding.severity == "error"), places[0] if places else None)
    if place and place.workgroup and not report.trace:
        lines.append(f"To open the viewer there, {advise_tracing(','.join(map(str, place.workgroup)))}")
    return "\n".join([*report.printed_errors.splitlines(), *lines])


def _fill(report: Report, details: Mapping[str, Any], trace: str | None) -> None:
    report.findings = tuple(map(_finding, details.get("findings", ())))
    report.suppressed = tuple(map(_finding, details.get("suppressed", ())))
    report.warnings = tuple(details.get("warnings", ()))
    report.approximate = tuple(dict.fromkeys(details.get("approximate", ())))
    report.schedule = details.get("schedule", Report.schedule)
    report.profile = details.get("profile")
    report.trace = Trace(trace) if trace else None
    for key, stream in (("printed", sys.stdout), ("printed_errors", sys.stderr)):
        setattr(report, key, "".join(part["text"] for part in details.get(key, ())))
        for part in details.get(key, ()):
            print(part["shown"], end="", file=stream)


def warn(text: str) -> None:
    """The warning names the nearest caller that is neither gcnsim nor Triton."""
    frame, level = sys._getframe(), 1
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in ("gcnsim", "triton"):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, KernelWarning, stacklevel=level)


R = TypeVar("R", bound=Report)


def conclude(kind: type[R], outcome: "Outcome", trace: str | None) -> R:
    """Makes the report, prints what the kernel printed, and raises or warns as its findings demand."""
    __tracebackhide__ = True
    status, instructions, seconds, details = outcome
    report = kind(status, instructions, seconds)
    if details is not None:
        _fill(report, details, trace)
    if _listeners:
        for listener in tuple(_listeners):
            listener(report)
    if details is None:
        return report
    if status == "unsupported":
        raise UnsupportedError(str(report))
    if status != "ok":
        raise KernelError(_explain(report, details["message"]), report)
    for text in (*report.warnings, *map(report.describe, report.findings)):
        warn(text)
    return report
