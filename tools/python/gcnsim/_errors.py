"""What the package raises and warns of."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._report import Finding, Report


class Error(Exception):
    """The base of gcnsim's exceptions."""


class InputError(Error, ValueError):
    """A file, a source text or an option cannot be used."""


class ArgumentError(InputError, TypeError):
    """A kernel's argument is missing, or does not fit its parameter."""


class UnsupportedError(Error):
    """The code is valid, but gcnsim cannot execute it."""


class KernelError(Error):
    """The code faulted, trapped, reached the step limit or failed a check."""

    def __init__(self, message: str, report: "Report") -> None:
        super().__init__(message, report)
        self.report = report

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def findings(self) -> "tuple[Finding, ...]":
        return self.report.findings

    def view(self, *options: str) -> None:
        """Opens the viewer at the first error. The run must have been traced."""
        errors = [finding for finding in self.findings if finding.severity == "error"]
        self.report.view(next(iter(errors or self.findings), None), *options)


class KernelWarning(UserWarning):
    """A finding that does not fail the run."""


for _class in (Error, InputError, ArgumentError, UnsupportedError, KernelError, KernelWarning):
    _class.__module__ = "gcnsim"  # as tracebacks should name them
