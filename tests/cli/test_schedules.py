"""--schedule: what each order does, and that everything which repeats a run carries it."""

import json
import re
import shlex

import numpy as np
from checked import assembly
from support import CliTest, main

SOURCE = """
// Notes the order in which waves get here.
kernel void arrivals(global uint *order, global uint *count) {
    if (get_local_id(0) % 64 == 0) order[atomic_inc(count)] = get_global_id(0) / 64;
}
kernel void look_back(global uint *sums, global uint *count) {
    local uint parts[2];
    uint me = get_local_id(0), group = get_group_id(0), before = 0;
    parts[me / 64] = group + me / 64;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me) return;
    while (group && !(before = atomic_add(sums + group - 1, 0))) {}
    atomic_xchg(sums + group, before + parts[0] + parts[1]);
}
"""
START = "s_load_dwordx2 s[4:5], s[0:1], 0; v_lshlrev_b32 v1, 2, v0; s_waitcnt lgkmcnt(0);"
# Each wave writes its part of LDS and then reads the other wave's, with no barrier.
TIMED = (
    START
    + """ds_write_b32 v1, v0; v_xor_b32 v2, 256, v1; ds_read_b32 v2, v2; s_waitcnt 0
    global_store_dword v1, v2, s[4:5]"""
)
# Two loads into LDS, and what three reads of the first find there; then what one finds of the second.
LOADS = START + """s_mov_b32 m0, 0; v_mov_b32 v2, 7; ds_write_b32 v1, v2; ds_write_b32 v1, v2 offset:256; s_waitcnt 0
    global_load_lds_dword v1, s[4:5]; global_load_lds_dword v1, s[4:5] offset:256
    ds_read_b32 v3, v1; s_waitcnt vmcnt(2) lgkmcnt(0); ds_read_b32 v4, v1; s_waitcnt vmcnt(1) lgkmcnt(0)
    ds_read_b32 v5, v1; ds_read_b32 v6, v1 offset:256; s_waitcnt 0
    global_store_dword v1, v3, s[4:5]; global_store_dword v1, v4, s[4:5] offset:256
    global_store_dword v1, v5, s[4:5] offset:512; global_store_dword v1, v6, s[4:5] offset:768"""  # fmt: skip
ARRIVALS = ("--kernel=arrivals", "--groups=40", "--block=128", "--arg=zeros:u32:80", "--arg=zeros:u32:1")


class Schedules(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("order.cl", SOURCE)
        cls.timed = cls.write("timed.s", assembly("gfx942", TIMED, lds=512))

    def result(self, code, *options):
        self.gcnsim(code, *options, "--save=0=out.npy")
        return np.load(self.folder / "out.npy").tolist()

    def test_interleaved_keeps_waves_together(self):
        options = ("--grid=128", "--block=128", "--arg=zeros:u32:128", "--no-check")
        self.assertEqual(self.result(self.timed, *options)[:64], [0] * 64)
        self.assertEqual(self.result(self.timed, *options, "--schedule=interleaved"), [i ^ 64 for i in range(128)])

    def test_a_load_into_lds_lands_at_its_wait(self):
        code = self.write("loads.s", assembly("gfx942", LOADS, lds=512))
        first, second, old = list(range(64)), list(range(64, 128)), [7] * 64
        options = ("--grid=64", "--arg=iota:u32:256")
        self.assertEqual(self.result(code, *options, "--no-check"), first * 3 + second)
        for checks in ("--no-check", "--check=uninit,race"):
            self.assertEqual(self.result(code, *options, checks, "--schedule=interleaved"), old * 2 + first + old)
        results = [self.result(code, *options, "--no-check", f"--schedule=random:{seed}") for seed in range(16)]
        self.assertTrue(all(result[128:192] == first for result in results))
        self.assertEqual({result[64] for result in results}, {0, 7})

    def test_a_seed_repeats_whatever_watches_the_run(self):
        orders = [self.result(self.code, *ARRIVALS, f"--schedule=random:{seed}") for seed in range(4)]
        self.assertEqual(len(set(map(tuple, orders))), 4)
        for order in orders:
            self.assertEqual(sorted(order), list(range(80)))
            self.assertLess(order[0], 64)
        for option in ("--no-check", "--threads=3", "--trace=run.trace", "--profile"):
            self.assertEqual(self.result(self.code, *ARRIVALS, "--schedule=Random:2", option), orders[2])

    def test_correct_code_works_under_every_schedule(self):
        options = ("--kernel=look_back", "--groups=100", "--block=128", "--arg=zeros:u32:100", "--arg=zeros:u32:1")
        for schedule in ("in-order", "interleaved", "random:1", "random:2"):
            sums = self.result(self.code, *options, f"--schedule={schedule}", "--strict", "--max-steps=20000")
            self.assertEqual(sums, [(i + 1) ** 2 for i in range(100)])

    def test_a_picked_seed_is_printed_and_carried(self):
        done = self.gcnsim(self.timed, "--grid=128", "--block=128", "--arg=zeros:u32:128", "--schedule=random", code=1)
        schedule = re.search(r"assuming --schedule (random:\d+)", done.stderr)[1]
        self.assertRegex(done.stderr, f"gcnsim view .*--schedule {schedule} ")
        reports = [self.gcnsim_json(self.code, *ARRIVALS, "--schedule=random", "--trace=t.trace") for _ in range(3)]
        self.assertGreater(len({report["schedule"] for report in reports}), 1)
        launch = json.loads(self.gcnsim("trace", "t.trace", "--jsonl").stdout.splitlines()[0])
        self.assertEqual(launch["schedule"], reports[-1]["schedule"])
        self.assertIn(f"schedule {launch['schedule']}\n", self.gcnsim("trace", "t.trace").stdout)

    def test_a_test_file(self):
        case = f"grid: 128, block: 128, args: ['zeros:u32:128'], expect: {{0: {[i ^ 64 for i in range(128)]}}}"
        self.write("t.test.yaml", f"file: timed.s\ncheck: false\nschedule: interleaved\ncases: [{{name: a, {case}}}]\n")
        self.gcnsim("test", "t.test.yaml")
        self.assertIn(" --schedule in-order", self.gcnsim("test", "t.test.yaml", "--schedule=in-order", code=1).stdout)
        self.write("r.test.yaml", f"file: timed.s\ncases: [{{name: a, schedule: random, {case}}}]\n")
        rerun = re.search(
            r"rerun: gcnsim (.* --schedule random:\d+)", self.gcnsim("test", "r.test.yaml", code=1).stdout
        )
        self.gcnsim(*shlex.split(rerun[1]), code=1)
        self.write("bad.test.yaml", f"file: timed.s\nschedule: shuffled\ncases: [{{name: a, {case}}}]\n")
        self.assertIn("bad.test.yaml:2: a schedule is", self.gcnsim("test", "bad.test.yaml", code=2).stdout)

    def test_bad_schedules(self):
        for text, phrase in (
            ("fast", "in-order, interleaved, random or random:SEED, not 'fast'"),
            ("interleaved:3", "only 'random' takes a seed"),
            ("random:", "the seed must be"),
            ("random:-1", "the seed must be"),
            (f"random:{2**64}", "the seed must be"),
        ):
            self.assert_refused([self.code, *ARRIVALS, f"--schedule={text}"], phrase)


if __name__ == "__main__":
    main()
