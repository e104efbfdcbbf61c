"""The piglit tests that a faithful simulator fails. README.md in this folder gives the evidence for each cause."""

import re
from dataclasses import dataclass

OVERRUN = r"exit 1: .* past (the end of )?buffer .*"


@dataclass(frozen=True)
class Known:
    cause: str
    tests: str  # matches the start of "file: test name"
    symptom: str  # matches the end of every complaint, so that no other fault can hide in the test
    # Where a change to the launch removes the cause, the test must pass with it.
    padding: int = 0  # bytes added to each buffer
    one_item_per_group: bool = False

    def explains(self, title: str, problems: list[str]) -> bool:
        return bool(re.match(self.tests, title)) and all(re.search(f"{self.symptom}$", p) for p in problems)


WRONG_ANSWER = "test: expects a wrong special value"
TOO_SHORT = "test: overruns its buffer"
FOUR_HALVES = "library: vstorea_half3 writes four halves"
KNOWN_FAILURES = [
    Known(WRONG_ANSWER, r"builtin-float-copysign", "got -?4.0, want nan"),
    Known(WRONG_ANSWER, r"builtin-float-fmod", "got 3.0, want nan"),
    Known(WRONG_ANSWER, r"builtin-float-[lt]gamma", "got inf, want nan"),
    Known(WRONG_ANSWER, r"builtin-float-pow-", "got 0.0, want inf"),
    Known(WRONG_ANSWER, r"fdiv-modifiers-f(32|64).cl: fdiv 4.0, y", "got inf, want nan"),
    Known(TOO_SHORT, r"vload.*-(local|private).cl: .* offset \w+3$", OVERRUN, padding=32),
    Known(TOO_SHORT, r"bswap.cl: v_bswap_v2u16|clz-optimizations.cl: v_(clz|firstbit)_u16", OVERRUN, padding=256),
    Known(TOO_SHORT, r"constant-load.cl: .* int$|pyrit-wpa-psk.cl: Full", OVERRUN, padding=8),
    Known("test: work-items race on one local variable", r"builtin-float-(remquo|sincos).*_local", "want .*",
          one_item_per_group=True),
    Known("test: expects a call to keep s40 or v32", r"call-clobbers.*: (callee saved sgpr|Conditional call)",
          r"\[0\]: got .*"),
    Known("library: abs_diff overflows", r"builtin-(int|long)-abs_diff",
          "got 1, want (4294967295|18446744073709551615)"),
    Known(FOUR_HALVES, r"vstorea_half-.*-(global|local).cl: .*3$", r"\[(3|7|11)\]: got .*"),
    Known(FOUR_HALVES, r"vstorea_half-.*-local.cl: .*3$", r"store at LDS address \d+ ends past .*"),
    # In a private array the fourth is out of bounds, and clang deletes the whole store.
    Known(FOUR_HALVES, r"vstorea_half-.*-private.cl: .*3$", r"(\[7\]: got .*|got 0.0, want (121|66|189).0)"),
]  # fmt: skip
