"""Waves that repeat their state are reported at once, and waves that only look like that are not."""

import itertools

from support import CliTest, main

SOURCE = """
#define ME uint me = get_local_id(0), group = get_group_id(0)
#define LOCKED(lock, work) while (atomic_cmpxchg(lock, 0, 1)) {} work; atomic_xchg(lock, 0)
#define FENCE() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
kernel void spin_lock(volatile global uint *p, uint n) {
    LOCKED(p, FENCE(); p[1]++; FENCE());
}
kernel void lock_in_lds(volatile global uint *p, uint n) {
    volatile local uint lock;
    lock = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    LOCKED(&lock, p[1]++);
}
kernel void leader_waits(volatile global uint *p, uint n) {
    ME;
    if (!me) while (!p[1]) __builtin_amdgcn_s_sleep(1);
    barrier(CLK_GLOBAL_MEM_FENCE);
}
kernel void grid_barrier(volatile global uint *p, uint n) {
    ME;
    if (!me) for (atomic_inc(p); *p < get_num_groups(0);) {}
}
kernel void with_barriers(volatile global uint *p, uint n) {
    while (!*p) __builtin_amdgcn_s_barrier();
}
kernel void no_stride(volatile global uint *p, uint n) {
    for (uint i = 0; i < 2; i += n) p[i] = 7;
}
kernel void wraps(volatile global uint *p, uint n) {
    for (uint i = 0; i < n + 300; i = (i + 1) % 200) p[0] = i;
}
kernel void reads_and_rewrites(volatile global uint *p, uint n) {
    for (uint i = 0; i < 2; i += n) p[1] = p[0] + 1;
}
// These end, though their registers repeat for a long time.
kernel void counts_in_lds(volatile global uint *p, uint n) {
    local uint count;
    count = 0;
    while (true) {
        uint is_done;
        __asm__ volatile("v_mov_b32 %0, 1\\n ds_add_rtn_u32 %0, %1, %0\\n s_waitcnt 0\\n v_lshrrev_b32 %0, 15, %0"
                         : "=&v"(is_done) : "v"(&count) : "memory");
        if (__builtin_amdgcn_readfirstlane(is_done) > 15) break;
    }
}
kernel void times_out(volatile global uint *p, uint n) {
    for (uint is_late = 0; !is_late && !*p;)
        __asm__ volatile("s_memtime s[20:21]\\n s_waitcnt 0\\n s_lshr_b32 %0, s20, 19\\n s_mov_b64 s[20:21], 0"
                         : "=s"(is_late) :: "s20", "s21", "scc");
}
"""


class Hangs(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("hangs.cl", SOURCE, "-g")

    def launch(self, kernel, *options, code=1, file=None):
        arguments = ("--arg=zeros:u32:2", "--arg=0", "--max-steps=30M")
        return self.gcnsim_json(file or self.code, f"--kernel={kernel}", *arguments, *options, code=code)

    def hang(self, kernel, *options, most=10**6, file=None):
        report = self.launch(kernel, *options, file=file)
        finding = report["findings"][-1]
        self.assertEqual((report["status"], finding["check"], finding["rule"]), ("limit", "limit", "hang"))
        self.assertLess(report["wave_instructions"], most)
        return finding

    def test_a_spin_lock_names_the_loop_and_both_sets_of_lanes(self):
        for options in ([], ["--no-check"], ["--schedule=interleaved"], ["--schedule=random:1"]):
            finding = self.hang("spin_lock", "--grid=64", *options)
            self.assertRegex(finding["message"], r"lanes 1-63 spin in the loop .*hangs.cl:6 on byte 0 of buffer")
            self.assertIn("lane 0 waits", finding["message"])
            self.assertIn("cmpswap", finding["instruction"])
            self.assertEqual(int(finding["lanes"], 16), 2**64 - 2)

    def test_the_wave_that_holds_the_lock_is_blamed(self):
        for threads, seed in itertools.product((1, 3), range(3)):
            schedule = f"--schedule=random:{seed}" if threads == 1 else "--schedule=in-order"
            finding = self.hang("spin_lock", "--groups=6", "--block=128", f"--threads={threads}", schedule, most=10**7)
            self.assertIn("lane 0 waits", finding["message"])

    def test_unoptimised_code(self):
        code = self.compile("hangs.cl", SOURCE[: SOURCE.index("// These end")], "-O0", out="slow.hsaco")
        self.assertIn("lane 0 waits", self.hang("spin_lock", "--grid=64", "--no-check", file=code)["message"])

    def test_a_lock_in_lds(self):
        self.assertIn("on LDS address 0", self.hang("lock_in_lds", "--grid=128", "--no-check")["message"])

    def test_waves_behind_a_barrier(self):
        finding = self.hang("leader_waits", "--groups=3", "--block=256", "--threads=1")
        self.assertRegex(finding["message"], "lane 0 spins .* on byte 4 of .* lanes 1-63 wait")
        self.assertIn("lanes 0-63 spin", self.hang("with_barriers", "--groups=2", "--block=256")["message"])

    def test_a_grid_that_is_too_large_for_its_barrier(self):
        finding = self.hang(
            "grid_barrier", "--groups=1000000", "--block=64", "--no-check", "--threads=1", most=2 * 10**7
        )
        self.assertIn("later workgroups cannot start", finding["message"])

    def test_endless_loops(self):
        for kernel, kind in (("no_stride", "endless loop"), ("wraps", "endless loop"), ("reads_and_rewrites", "dead")):
            finding = self.hang(kernel, "--groups=1", "--block=1", "--no-check", most=10**7)
            self.assertIn(kind, finding["message"])

    def test_progress_that_the_registers_do_not_show(self):
        report = self.launch("counts_in_lds", "--grid=64", "--no-check", code=0)
        self.assertGreater(report["wave_instructions"], 50_000)
        self.launch("times_out", "--grid=64", "--no-check", code=0)


if __name__ == "__main__":
    main()
