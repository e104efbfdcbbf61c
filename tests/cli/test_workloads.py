"""The benchmark's kernels at a small scale: every target must give the answers that PoCL gives."""

import sys

from support import ROOT, TARGETS, CliTest, main

sys.path.insert(0, str(ROOT / "tools" / "benchmark"))

from launch import compile_for, run_simulated
from native import run_native
from suite import further_launches, launches


class Workloads(CliTest):
    def test_answers(self):
        cases = [(launch, TARGETS) for launch in launches(scale=512)]
        cases += [(launch, ("gfx803", "gfx942")) for launch in further_launches(scale=512)]
        for launch, targets in cases:
            want, _ = run_native(launch)
            for target in targets:
                with self.subTest(kernel=launch.name, target=target):
                    got, _ = run_simulated(
                        launch, compile_for(target, launch.name, self.folder), self.folder, "--no-check"
                    )
                    self.assertTrue(launch.agree(got, want))


if __name__ == "__main__":
    main()
