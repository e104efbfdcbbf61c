"""Vulkan programs under `gcnsim exec`. The program is commands.c, which checks its own results."""

import json
import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from support import GCNSIM, CliTest, main

PROGRAM = str(Path(GCNSIM).parent / "tests/vulkan/vulkan_commands")
PARTS = ["dispatches", "secondary", "copies", "images", "semaphores", "events", "queries"]
ADD = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };
layout(push_constant) uniform Push { uint amount; };
void main() { values[gl_GlobalInvocationID.x] += amount + gl_NumWorkGroups.x; }
"""


class Exec(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        source = cls.write("add.comp", ADD)
        subprocess.run(["glslangValidator", "-V", "--quiet", source, "-o", cls.folder / "add.spv"], check=True)

    def execute(self, options, *parts, code=0, **variables):
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"} | variables  # the program frees nothing
        return self.gcnsim("exec", *options, "--", PROGRAM, *parts, code=code, env=environment)

    def test_every_kind_of_command_gives_its_result_and_no_finding(self):
        for target in ("gfx600", "gfx700", "gfx803", "gfx900"):
            with self.subTest(target):
                done = self.execute(["--strict", "--target", target], *PARTS)
                self.assertEqual(done.stdout.split(), PARTS)
                self.assertNotRegex(done.stderr, "(?i)warning|error")

    def test_a_submission_that_waits_outlasts_its_freed_buffer(self):
        self.execute(["--target", "gfx600"], "events")

    def test_an_overrun_names_its_binding_unless_access_is_robust(self):
        messages = self.execute([], "overrun", code=1).stderr
        self.assertIn("store at byte 256 is outside the 256 bytes that are bound of allocation 1", messages)
        self.assertIn("in launch 1, of pipeline1\n  the buffer is binding 0 of set 0, 'values'\n", messages)
        self.assertEqual(self.execute([], "robust", "overrun").stderr, "")

    def test_new_memory_is_never_written_until_the_host_or_the_device_writes_it(self):
        self.assertEqual(self.execute(["--strict"], "written").stderr, "")
        messages = self.execute([], "unwritten", code=1).stderr
        self.assertRegex(messages, r"error: .* from byte 512 of allocation 2, which was never initialised.*\[uninit\]")
        messages = self.execute([], "read-back").stderr
        self.assertIn("warning: a copy to host-visible memory takes bytes 512-767 of allocation 2", messages)
        self.assertEqual(self.execute(["--no-check"], "unwritten", "read-back").stderr, "")

    def test_a_draw_is_named_and_the_program_hears_of_it(self):
        done = self.execute([], "blit", code=3)
        self.assertRegex(done.stderr, "the packet DRAW_.*blits")
        self.assertEqual(done.stdout, "")

    def test_launches_are_traced_and_profiled(self):
        messages = self.execute(["--trace", "add.trace", "--profile"], "dispatches").stderr
        self.assertIn("pipeline1", messages)
        self.assertEqual(json.dumps(self.gcnsim_json("trace", "add.trace")).count('"pipeline1"'), 3)

    def test_the_simulator_is_the_only_device_whatever_the_environment_says(self):
        others = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("*.json")))
        variables = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES"], others)
        self.execute([], "overrun", code=1, RADV_FORCE_FAMILY="navi21", **variables)

    def test_what_is_missing_is_named(self):
        self.assertIn("install mesa-vulkan-drivers", self.execute([], code=2, GCNSIM_RADV="./none.so").stderr)
        self.assertIn("is not a Vulkan driver", self.execute([], code=2, GCNSIM_RADV="libm.so.6").stderr)
        self.assertIn("does not compile for gfx942", self.execute(["--target", "gfx942"], code=3).stderr)


if __name__ == "__main__":
    main()
