"""The benchmark's kernels at a small scale: every target must give the answers that PoCL gives."""

import sys

from support import ROOT, TARGETS, CliTest, main

sys.path.insert(0, str(ROOT / "tools" / "benchmark"))

from launch import compile_for, run_native, run_simulated
from suite import launches


class Workloads(CliTest):
    def test_answers(self):
        for launch in launches(scale=512):
            want, _ = run_native(launch)
            for target in TARGETS:
                with self.subTest(kernel=launch.name, target=target):
                    got, _ = run_simulated(launch, compile_for(target, launch.name, self.folder), self.folder)
                    self.assertTrue(launch.agree(got, want))


if __name__ == "__main__":
    main()
