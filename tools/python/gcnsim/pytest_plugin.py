"""The pytest plugin: the fixture `simulator`, `--gcnsim=TARGET`, findings in failure reports, and test files."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import (
    Error,
    KernelWarning,
    Module,
    Picture,
    Report,
    ShaderReport,
    Wave,
    _options,
    _program,
    _report,
    configured,
    draw,
    load,
    on_report,
    shade,
    triton,
)
from . import compile as compile_text

_FINDINGS = pytest.StashKey[dict[object, str]]()
_CLEANUP = pytest.StashKey[contextlib.ExitStack]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("gcnsim").addoption
    add("--gcnsim", metavar="TARGET", help="the target for source, for test files, and for Triton if it is installed")
    add("--gcnsim-check", metavar="LIST", help="run only these checks; all,-hazard leaves one out, and none all")
    add("--gcnsim-strict", action="store_true", help="fail on warnings too")
    add("--gcnsim-suppress", metavar="FILE", action="append", default=[], help="accept the findings in this file")
    add("--gcnsim-accept-compiler-faults", action="store_true", help="accept the known faults of Triton's compiler")
    add("--gcnsim-schedule", metavar="ORDER", help="of waves: in-order, interleaved or random[:SEED]")
    add("--gcnsim-approximate", metavar="SIDE", help="what approximate opcodes give: nearest, low or high")
    add("--gcnsim-trace", metavar="FOLDER", help="keep a trace of the last run of each test that fails")
    add("--gcnsim-trace-group", metavar="X[,Y[,Z]]", help="record only this workgroup")


def _chosen_options(config: pytest.Config) -> dict[str, Any]:
    check = config.getoption("gcnsim_check")
    files = [config.invocation_params.dir / file for file in config.getoption("gcnsim_suppress")]
    if config.getoption("gcnsim_accept_compiler_faults"):
        files.append(triton.COMPILER_FAULTS)
    options = {
        "target": config.getoption("gcnsim"),
        "check": False if check == "none" else check,
        "strict": config.getoption("gcnsim_strict") or None,
        "suppress": files or None,
        "schedule": config.getoption("gcnsim_schedule"),
        "approximate": config.getoption("gcnsim_approximate"),
        # Each of pytest-xdist's workers has a core to itself.
        "threads": 1 if "PYTEST_XDIST_WORKER" in os.environ else None,
    }
    return {name: value for name, value in options.items() if value is not None}


def _activate_triton(target: str | None) -> None:
    if target in triton.TARGETS and importlib.util.find_spec("triton") and importlib.util.find_spec("torch"):
        triton.activate(target)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may ask about the GPU as it is imported."""
    with contextlib.suppress(Error):  # pytest_configure reports it
        _activate_triton(getattr(early_config.known_args_namespace, "gcnsim", None))


def _advise_tracing(workgroup: str) -> str:
    return f"run the test again with --gcnsim-trace=traces --gcnsim-trace-group={workgroup}"


def pytest_configure(config: pytest.Config) -> None:
    cleanup = config.stash[_CLEANUP] = contextlib.ExitStack()
    config.add_cleanup(cleanup.close)
    try:
        cleanup.enter_context(configured(**_chosen_options(config)))
        _activate_triton(config.getoption("gcnsim"))
    except Error as error:
        raise pytest.UsageError(f"gcnsim: {error}") from None
    cleanup.callback(setattr, _report, "advise_tracing", _report.advise_tracing)
    _report.advise_tracing = _advise_tracing


def pytest_report_header(config: pytest.Config) -> str | None:
    return f"gcnsim: {target}" if (target := config.getoption("gcnsim")) else None


def _trace_path(item: pytest.Item) -> Path | None:
    """Tests may run at once on several machines, so each has a file of its own."""
    folder: str | None = item.config.getoption("gcnsim_trace")
    if not folder:
        return None
    digest = hashlib.sha256(item.nodeid.encode(errors="replace")).hexdigest()[:8]
    name = re.sub(r"[^A-Za-z0-9_]+", "-", item.name)[:80].strip("-")
    return item.config.invocation_params.dir / folder / f"{name}-{digest}.trace"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, None]:
    findings: dict[object, str] = {}
    item.stash[_FINDINGS] = findings

    def note(report: Report) -> None:
        for finding in report.findings:
            findings.setdefault((finding.check, finding.rule, finding.file, finding.pc), report.describe(finding))
        findings.update({warning: warning for warning in report.warnings})
        if report.schedule != Report.schedule:
            findings[report.schedule] = f"The schedule was {report.schedule}"

    with contextlib.ExitStack() as stack:
        stack.enter_context(on_report(note))
        if trace := _trace_path(item):
            trace.parent.mkdir(parents=True, exist_ok=True)
            trace.unlink(missing_ok=True)
            stack.enter_context(configured(trace=trace, trace_group=item.config.getoption("gcnsim_trace_group")))
        yield
    findings.clear()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: "pytest.CallInfo[None]") -> Generator[None, Any, None]:
    """Adds the findings that the exception does not show. A warning often explains a wrong result."""
    report = (yield).get_result()
    trace = _trace_path(item)
    if not report.failed:
        if trace and call.when == "call":
            trace.unlink(missing_ok=True)
        return
    shown = str(call.excinfo.value) if call.excinfo and isinstance(call.excinfo.value, Error) else ""
    lines = [text for text in item.stash.get(_FINDINGS, {}).values() if text not in shown]
    if trace and trace.exists() and not shown:
        lines.append(f"To step through the last run: {_program.shell_command('view', str(trace))}")
    if lines:
        report.sections.append(("gcnsim", "\n".join(lines)))


class Simulator:
    """What the fixture `simulator` gives: gcnsim's functions, with paths that start from the test's folder."""

    def __init__(self, folder: Path, compiled: dict[str, Module]) -> None:
        self._folder, self._compiled = folder, compiled
        self.target: str | None = _options.defaults.get("target")
        self.reports: list[Report] = []  # of all runs in the test

    def _once(self, make: Any, options: dict[str, Any], *source: object) -> Module:
        """Compiles once for the whole session, but gives each test its own global variables."""
        _options.check_names(options)
        for_input = _options.for_input(options)
        key = repr((source, sorted(for_input.items())))
        if key not in self._compiled:
            self._compiled[key] = make(*source, **for_input)
        return self._compiled[key].copy(**{name: options[name] for name in options.keys() & _options.RUN_OPTIONS})

    def load(self, file: str | os.PathLike[str], **options: Any) -> Module:
        return self._once(load, options, self._folder / file)

    def compile(self, source: str, language: str, **options: Any) -> Module:
        return self._once(compile_text, options, source, language)

    def wave(self, code: str | Module, **options: Any) -> Wave:
        return Wave(code, **options)

    def _find(self, file: str | os.PathLike[str] | Module) -> Path | Module:
        return file if isinstance(file, Module) else self._folder / file

    def draw(self, file: str | os.PathLike[str] | Module, **keywords: Any) -> Picture:
        if isinstance(keywords.get("vertex_shader"), str | os.PathLike):
            keywords["vertex_shader"] = self._folder / keywords["vertex_shader"]
        return draw(self._find(file), **keywords)

    def shade(self, file: str | os.PathLike[str] | Module, **keywords: Any) -> ShaderReport:
        return shade(self._find(file), **keywords)


@pytest.fixture(scope="session")
def _gcnsim_compiled() -> dict[str, Module]:
    return {}


@pytest.fixture
def simulator(request: pytest.FixtureRequest, _gcnsim_compiled: dict[str, Module]) -> Iterator[Simulator]:
    """Loads and runs GPU code for the target of --gcnsim. `simulator.reports` has the report of each run."""
    fixture = Simulator(request.path.parent, _gcnsim_compiled)
    with on_report(fixture.reports.append):
        yield fixture


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "CaseFile | None":
    if not file_path.name.lower().endswith((".test.yaml", ".test.yml")):
        return None
    collector: CaseFile = CaseFile.from_parent(parent, path=file_path)
    return collector


def _option_words(config: pytest.Config) -> list[str]:
    options = _chosen_options(config)
    words = [f"--suppress={file}" for file in options.get("suppress", ())]
    words += [f"--{name}={options[name]}" for name in ("schedule", "approximate") if name in options]
    if "check" in options:
        words.append(f"--check={options['check']}" if options["check"] else "--no-check")
    return words + ["--strict"] * ("strict" in options)


class CaseFile(pytest.File):
    """A *.test.yaml file, which `gcnsim test` lists and runs."""

    def collect(self) -> Iterator["Case"]:
        self.words = ["test", str(self.path), *_option_words(self.config)]
        target = self.config.getoption("gcnsim")
        self.target_words = [f"--target={target}"] if target else []
        listing = _program.run_for_json(*self.words, *self.target_words, "--list")
        if listing["status"] != "ok":
            raise self.CollectError(listing["message"])
        self.count = len(listing["tests"])
        for index, test in enumerate(listing["tests"]):
            name = f"{test['name']}[{test['target']}]" if test["target"] else test["name"]
            yield Case.from_parent(self, name=name, test=test, index=index)

    @functools.cached_property
    def results(self) -> list[dict[str, Any]]:
        """If this process is to run every case, one command runs them all, and so compiles only once."""
        if sum(item.parent is self for item in self.session.items) < self.count or "PYTEST_XDIST_WORKER" in os.environ:
            return []
        return list(_program.run_for_json(*self.words, *self.target_words).get("tests", ()))

    def passes_cleanly(self, index: int) -> bool:
        result = self.results[index] if len(self.results) == self.count else None
        return bool(result and result["result"] == "passed" and not result["warnings"] and not result["findings"])


class CaseFailure(Exception):
    pass


class Case(pytest.Item):
    def __init__(self, *, test: dict[str, Any], index: int, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.test, self.index = test, index

    def runtest(self) -> None:
        assert isinstance(self.parent, CaseFile)
        if self.parent.passes_cleanly(self.index):
            return
        words = [f"--case={self.test['name']}", "--quiet"]
        words += [f"--target={self.test['target']}"] if self.test["target"] else []
        done = _program.run(*self.parent.words, *words)
        if done.returncode:
            raise CaseFailure(done.stdout + done.stderr)
        explanation = done.stdout.splitlines()[:-1]  # The last line counts the tests.
        if explanation:
            self.warn(KernelWarning("\n".join(explanation)))

    def repr_failure(self, excinfo: "pytest.ExceptionInfo[BaseException]", style: Any = None) -> Any:
        return str(excinfo.value) if isinstance(excinfo.value, CaseFailure) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.test["line"] - 1, self.name
