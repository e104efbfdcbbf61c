"""Includes between folders point one way, as docs/architecture.md lists them."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each folder may include only itself and those before it.
LIBRARY = ["isa", "decoder", "sim/support", "sim/target", "sim/effects", "sim/memory", "sim/flow", "sim/format"]
LIBRARY += ["sim/loader", "sim/assembler", "sim/exec", "sim/services", "sim/report", "sim/device", "sim/launch"]
LIBRARY += ["sim/graphics", "sim/wave", "sim/check", "sim/profile", "sim/trace", "sim/dataflow", "sim"]
HOST = [
    f"tools/host/{name}"
    for name in (
        "base",
        "data",
        "compile",
        "spirv",
        "image",
        "arguments",
        "report",
        "settings",
        "session",
        "shader",
        "options",
    )
]

# Beside the host layer, a front end may use only these.
FRONT_ENDS = {
    "tools/test": [],
    "tools/debug": [],
    "tools/hip": [],
    "tools/python": [],
    "tools/vulkan": [],
    "tools/benchmark": [],
    "tools/view": ["tools/debug/model", "tools/debug/open"],
    "tools/cli": ["tools/test", "tools/debug/diff/diff.h", "tools/debug/model/verdict.h"],
}
FOLDERS = sorted([*LIBRARY, *HOST, *FRONT_ENDS], key=len, reverse=True)


def folder_of(path):
    return next(folder for folder in FOLDERS if path.is_relative_to(folder))


def includes():
    for top in ("isa", "decoder", "sim", "tools"):
        for source in sorted((ROOT / top).rglob("*.[ch]")):
            for name in re.findall(r'(?m)^#include "(.*)"', source.read_text()):
                yield source.relative_to(ROOT), Path(name) if (ROOT / name).exists() else Path("tools", name)


def may_include(source, header):
    own, other = folder_of(source), folder_of(header)
    if header.is_relative_to("sim/exec/translate") and header.name != "translate.h":
        return source.is_relative_to("sim/exec/translate")
    if own in LIBRARY:
        return other in LIBRARY[: LIBRARY.index(own) + 1]
    if own in HOST:
        return other in ["sim/support", *HOST[: HOST.index(own) + 1]]
    return other in ["sim/support", *HOST, own] or any(map(header.is_relative_to, FRONT_ENDS[own]))


class Includes(unittest.TestCase):
    def test_they_point_one_way(self):
        pairs = list(includes())
        self.assertGreater(len(pairs), 500)
        wrong = [f"{source} includes {header}" for source, header in pairs if not may_include(source, header)]
        self.assertEqual(len(wrong), 0, "\n" + "\n".join(wrong))


if __name__ == "__main__":
    unittest.main()
