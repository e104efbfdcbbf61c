"""Findings that Triton's compiler causes. It places every wait, so a kernel's author can do nothing about those."""

import os

from .. import _options
from .._errors import KernelError
from .._report import Report, warn
from . import COMPILER_FAULTS

_ACCEPTING = (
    "To accept it, give --accept-compiler-faults, in pytest --gcnsim-accept-compiler-faults, "
    "or configure(suppress=gcnsim.triton.COMPILER_FAULTS)."
)


def report_known(report: Report) -> None:
    """Warns of the findings that COMPILER_FAULTS accepted without the user asking for it. A strict run fails."""
    __tracebackhide__ = True
    own_file = os.fspath(COMPILER_FAULTS)
    if own_file in map(os.fspath, _options.merge(_options.defaults).get("suppress", ())):
        return
    known = tuple(finding for finding in report.suppressed if finding.suppressed_by == own_file)
    texts = [
        f"{report.describe(finding)}\nThis is a known fault of Triton's compiler, not of your kernel. "
        f"{finding.reason}\n{_ACCEPTING}"
        for finding in known
    ]
    if known and _options.defaults.get("strict"):
        report.status, report.findings = "findings", report.findings + known
        raise KernelError("\n".join(texts), report)
    for text in texts:
        warn(text)


def explain_unknown(error: KernelError) -> None:
    for check in sorted({finding.check for finding in error.findings} & {"waitcnt", "hazard"}):
        note = (
            f"The {check} finding is a fault of Triton's compiler, not of your kernel. Other block sizes, warps or "
            f"stages may avoid it, or a suppression file can accept it."
        )
        error.args = (f"{error}\n{note}", error.report)
