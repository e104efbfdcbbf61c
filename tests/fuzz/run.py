"""Runs the fuzzers one after another. `tools/dev fuzz` builds them and calls this."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import seeds

BUILD = seeds.ROOT / "build-fuzz"
# What makes the seeds of each fuzzer, and the size of its largest input.
FUZZERS = {
    "loader": (seeds.loader, 32768),
    "decoder": (seeds.decoder, 24),
    "engine": (seeds.engine, 256),
    "assembler": (seeds.assembler, 4096),
    "arguments": (seeds.arguments, 2048),
    "text_data": (seeds.text_data, 2048),
    "expressions": (seeds.expressions, 256),
    "pm4": (seeds.pm4, 1024),
    "suppressions": (seeds.suppressions, 512),
    "test_files": (seeds.test_files, 4096),
    "traces": (seeds.traces, 32768),
}
# A large allocation fails, as it would under a memory cap, and gcnsim must say so.
SANITIZERS = {
    "ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=64",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def run_fuzzer(name: str, words: list[str], log: Path) -> bool:
    make_seeds, largest = FUZZERS[name]
    with tempfile.TemporaryDirectory() as temporary, log.open("w") as output:
        folder = Path(temporary)
        (folder / "seeds").mkdir()
        for number, seed in enumerate(make_seeds(folder)):
            (folder / "seeds" / str(number)).write_bytes(seed)
        command = [str(BUILD / "tests" / "fuzz" / f"fuzz_{name}"), f"-max_len={largest}", "-timeout=20"]
        command += ["-malloc_limit_mb=1000000", "-close_fd_mask=1", f"-artifact_prefix={log.parent}/", *words]
        done = subprocess.run(command, cwd=folder, env=os.environ | SANITIZERS, stderr=output, check=False)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=int, nargs="?", default=600, help="for each fuzzer")
    parser.add_argument("names", nargs="*", default=list(FUZZERS), help=", ".join(FUZZERS))
    parser.add_argument("--replay", type=Path, help="run only this input, which a fuzzer saved")
    options = parser.parse_args()
    if unknown := set(options.names) - set(FUZZERS):
        parser.error(f"there is no fuzzer called {min(unknown)}")
    failures = 0
    for name in [options.replay.resolve().parent.name] if options.replay else options.names:
        corpus = BUILD / "results" / name / "corpus"
        corpus.mkdir(parents=True, exist_ok=True)
        log = corpus.with_name("log")
        words = [f"-max_total_time={options.seconds}", str(corpus), "seeds"]
        is_clean = run_fuzzer(name, [str(options.replay.resolve())] if options.replay else words, log)
        text = log.read_text(errors="replace")
        if is_clean and (summary := re.search(r"^#(\d+)\s+DONE\s+cov: (\d+)", text, re.M)):
            print(f"{name}: clean after {summary[1]} inputs, which reached {summary[2]} edges", flush=True)
        else:
            print(
                *text.splitlines()[-80:],
                f"{name}: {'clean' if is_clean else 'FAILED'}; see {log}",
                sep="\n",
                flush=True,
            )
        failures += not is_clean
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
