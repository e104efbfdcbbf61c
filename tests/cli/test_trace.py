"""--trace and its options, and `gcnsim trace`."""

import json
import resource
import signal
import subprocess
import time

from support import GCNSIM, ROOT, CliTest, main

SQUARES = ROOT / "kernels" / "squares.s"
STEPS = 7  # of a wave of it
SOME_BLOCKS = 3 << 20  # bytes that hold more than one
FIXTURE = ROOT / "tests" / "trace" / "version1.trace"

ENDLESS = SQUARES.read_text().replace("    s_endpgm", "again: v_mad_u32_u24 v1, v1, 3, v0\n s_branch again")

SUITE = """
target: [gfx803, gfx900]
asm: v_xor_b32 v2, v0, v1
cases:
  - {name: one, given: {v0: 1, v1: 3}, expect: {v2: 2}}
  - {name: two, given: {v0: 4, v1: 3}, expect: {v2: 7}}
"""


class Trace(CliTest):
    def lines(self, trace, *options):
        return [json.loads(line) for line in self.gcnsim("trace", trace, "--jsonl", *options).stdout.splitlines()]

    def steps(self, trace, *options):
        return [line for line in self.lines(trace, *options) if line["type"] == "step"]

    def test_the_steps_hold_the_kernels_work_without_its_files(self):
        source = self.write("gone é.s", SQUARES.read_text().replace("\n", "\r\n"))
        self.gcnsim(source, "--grid=128", "--trace=whole")
        source.unlink()
        steps = self.steps("whole")
        self.assertEqual([step["step"] for step in steps], 2 * list(range(1, STEPS + 1)))
        self.assertEqual(steps[STEPS + 2]["writes"], {"v1": [i * i for i in range(64, 128)]})
        stores = [access for step in steps for access in step["accesses"] if access["write"]]
        self.assertEqual([int(store["value"], 16) for store in stores], [i * i for i in range(128)])
        text = self.gcnsim("trace", "whole", "--workgroup=1", "--lane=3").stdout.splitlines()
        self.assertEqual(len(text), STEPS + 2)
        self.assertEqual(text[3], f"(1,0,0) wave 0 step 3 squares+0x10: v_mul_lo_u32 v1, v0, v0 | v1[3]={67 * 67:#x}")
        shown = self.gcnsim("debug", "whole", "--step=4").stdout
        self.assertIn("gone é.s:20: v_lshlrev_b32 v0, 2, v0             // the offset of out[i], in bytes\n", shown)

    def test_a_run_repeats_to_the_byte(self):
        for name in "ab":
            self.gcnsim(SQUARES, "--grid=4096", "--threads=2", "--trace", name)
        self.assertEqual((self.folder / "a").read_bytes(), (self.folder / "b").read_bytes())

    def test_the_version_1_fixture(self):
        # It is kernels/block_sum.cl on 0 to 511, with room for only the first of the two sums.
        launch, *steps, end = self.lines(FIXTURE)
        self.assertEqual((launch["kernel"], launch["grid"], launch["waves"]), ("block_sum", [512, 1, 1], 8))
        stores = [a for step in steps for a in step["accesses"] if a["write"] and a["space"] == "global"]
        self.assertEqual([int(store["value"], 16) for store in stores], [sum(range(256))])
        self.assertEqual((end["status"], end["findings"][0]["workgroup"]), ("fault", [1, 0, 0]))
        shown = self.gcnsim("debug", FIXTURE, input="continue\nprint/u lds[0]\n").stdout
        self.assertIn("sums[get_group_id(0)] = partial[0];", shown)
        self.assertIn(f"lds[0x0] = {sum(range(256, 512))}\n", shown)

    def test_chosen_workgroups_and_steps(self):
        self.gcnsim(SQUARES, "--groups=9", "--trace=t", "--trace-group=2-3", "--trace-group=(8,0,0)", "--trace-from=6")
        found = [(step["workgroup"][0], step["step"]) for step in self.steps("t")]
        self.assertEqual(found, [(group, step) for group in (2, 3, 8) for step in (6, 7)])
        warned = self.gcnsim(SQUARES, "--groups=9", "--trace=t", "--trace-group=2,3").stderr
        self.assertIn("no workgroup that ran fits --trace-group 2,3", warned)

    def test_all_cases_of_a_test_run_go_in_one_file(self):
        self.gcnsim("test", self.write("a.test.yaml", SUITE), "--jobs=4", "--trace=t")
        launches = self.gcnsim_json("trace", "t")["launches"]
        names = [(launch["title"], launch["target"]) for launch in launches]
        self.assertEqual(names, [(name, target) for name in ("one", "two") for target in ("gfx803", "gfx900")])
        self.assertEqual([step["writes"] for step in self.steps("t", "--launch=4", "--lane=0")], [{"v2": 7}])

    def test_a_file_is_replaced_only_by_a_run(self):
        kept = self.write("kept", "precious")
        self.assert_refused([SQUARES, "--trace=kept", "--arg=nonsense"], "nonsense")
        self.assert_refused([SQUARES, "--trace=kept", "--arg=@kept"], "a file that the command reads")
        self.assert_refused([SQUARES, "--trace=kept", "--trace-limit=1K"], "at least")
        self.assert_refused([SQUARES, "--trace=kept", "--trace-group=3-1"], "--trace-group 3-1")
        self.assert_refused([SQUARES, "--trace-group=1"], "needs --trace FILE")
        self.assert_refused([SQUARES, "--trace=no/folder"], "no/folder")
        self.assert_refused(["test", "--trace", self.write("b.test.yaml", SUITE), "."], "would replace")
        self.assertIn("kept was not written", self.gcnsim(SQUARES, "--trace=kept", "--trace-kernel=other").stderr)
        self.assertEqual(kept.read_text(), "precious")
        self.assert_refused(["trace", "kept"], "not a gcnsim trace")

    def assert_starts_well(self, trace, extent):
        summary = self.gcnsim_json("trace", trace)
        self.assertEqual(summary["extent"], extent)
        done = self.gcnsim("debug", trace, "--step=end", input="print/u v1[3]\n")
        self.assertIn("warning", done.stderr)
        value = 3 * 3
        for _ in range((summary["steps"] - STEPS + 2) // 2):
            value = value % (1 << 24) * 3 + 4 * 3
        self.assertIn(f"v1[3] = {value}\n", done.stdout)

    def test_the_size_limit(self):
        done = self.gcnsim(self.write("e.s", ENDLESS), "--max-steps=100K", "--trace=t", "--trace-limit=20K", code=1)
        self.assertIn("reached its size limit", done.stderr)
        self.assertLessEqual((self.folder / "t").stat().st_size, 20 << 10)
        self.assert_starts_well("t", "size limit")

    def test_a_full_disk(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (SOME_BLOCKS, SOME_BLOCKS))

        finite = ENDLESS.replace("s_branch again", "s_add_u32 s3, s3, 0x8000\n s_cbranch_scc0 again\n s_endpgm")
        done = self.gcnsim(self.write("f.s", finite), "--trace=t", code=2, preexec_fn=limit)
        self.assertIn("cannot write the trace t: File too large", done.stderr)
        self.assertIn("out[0..63]", done.stdout)
        self.assertGreater(self.gcnsim_json("trace", "t")["steps"], 1000)

    def test_a_killed_run(self):
        for ending in (signal.SIGINT, signal.SIGKILL):
            trace = self.folder / ending.name
            command = [GCNSIM, self.write("e.s", ENDLESS), "--max-steps=0", "--trace", trace]
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None and (not trace.exists() or trace.stat().st_size < SOME_BLOCKS):
                    time.sleep(0.005)
                process.send_signal(ending)
            self.assertGreater(self.gcnsim_json("trace", trace)["steps"], 1000)
        self.assert_starts_well(trace, "cut short")


if __name__ == "__main__":
    main()
