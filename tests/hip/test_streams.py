"""The HIP runtime's streams and the stream check; graphs, pools, textures, hipRTC and buffered printf."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from hip_programs import build, line_of
from support import CliTest, main


class Streams(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = build("streams", "hipcc", ("gfx900",))

    def run_part(self, part, *options, code=0):
        done = self.gcnsim("exec", *options, "--", self.program, part, code=code, timeout=120)
        self.assertEqual(done.stdout, "passed\n")
        return done.stderr

    def test_a_held_stream_lets_the_host_and_other_streams_go_on(self):
        # It reads the values early, to see that the kernel has not run.
        self.run_part("callback", "--check=all,-stream")
        self.run_part("host", "--check=all,-stream", "--max-steps=1000000")
        self.run_part("fill")

    def test_a_wait_for_the_clock_takes_its_time(self):
        self.run_part("clock", "--strict")

    def test_a_missing_wait_is_a_finding_with_both_places(self):
        self.assertEqual(self.run_part("ordered", "--strict"), "")
        told = self.run_part("unordered", code=1)
        for text in ("[stream]", line_of("streams", "// the fill"), line_of("streams", "// the launch after")):
            self.assertIn(text, told)
        self.run_part("unordered", "--check=all,-stream")

    def test_graphs(self):
        self.run_part("graphs", "--strict")
        self.assertIn("[stream]", self.run_part("missing edge", code=1))

    def test_buffered_printf(self):
        # Debian has __printf_alloc only in its library for OpenCL.
        libraries = ("--hip-device-lib=opencl.bc", "--hip-device-lib=oclc_abi_version_500.bc")
        program = build("buffered", "clang", ("gfx942",), "-mprintf-kind=buffered", *libraries)
        self.assertEqual(self.gcnsim("exec", "--", program).stdout, "lane 0 of two: 0.50\nlane 1 of two: 1.50\n")

    def test_pools_textures_and_compiling(self):
        for part in ("pool", "texture", "mipmap", "rtc"):
            with self.subTest(part):
                self.run_part(part)


if __name__ == "__main__":
    main()
