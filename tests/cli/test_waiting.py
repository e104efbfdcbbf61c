"""Waves that wait for each other stay below the step limit, and real deadlocks and endless loops reach it."""

import itertools

import numpy as np
from support import CliTest, main

SOURCE = """
uint work(uint x, uint rounds) {
    for (uint i = 0; i < rounds; i++) x = (x ^ i) + (x >> 3);
    return x;
}
// The ways to wait: 0 only loads, 1 sleeps between atomics, and 2 counts its tries.
uint wait_for(volatile global uint *flag, uint value, uint way) {
    uint tries = 0;
    if (way == 0) while (*flag < value);
    else if (way == 1) while (atomic_add(flag, 0) < value) __builtin_amdgcn_s_sleep(1);
    else while (*flag < value) tries++;
    return tries;
}
kernel void barriers(volatile global uint *count, global uint *out, uint phases, uint rounds, uint way) {
    uint x = get_global_id(0);
    for (uint phase = 1; phase <= phases; phase++) {
        x = work(x, rounds);
        if (!get_local_id(0)) {
            atomic_inc(count);
            x += wait_for(count, phase * get_num_groups(0), way);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    out[get_global_id(0)] = x;
}
kernel void chain(volatile global uint *place, global uint *out, int step, uint way) {
    uint me = get_group_id(0), neighbour = me + step;
    if (get_local_id(0)) return;
    if (neighbour < get_num_groups(0)) out[me] = wait_for(&place[neighbour], 1, way);
    atomic_xchg(&place[me], neighbour < get_num_groups(0) ? atomic_add(&place[neighbour], 0) + 1 : 1);
}
// The others work with volatile loads, which look like polling.
kernel void busy_readers(volatile global uint *count, global uint *out) {
    uint x = 0;
    for (uint i = 0; get_group_id(0) && i < 10000; i++) x += count[1] ^ i;
    out[get_global_id(0)] = x;
    if (!get_local_id(0)) atomic_inc(count);
    wait_for(count, get_num_groups(0), 0);
}
// One wave polls for its whole workgroup.
kernel void whole_group(volatile global uint *count, global uint *out) {
    volatile local uint seen;
    out[get_global_id(0)] = work(get_global_id(0), 10000);
    if (!get_local_id(0)) atomic_inc(count);
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!get_local_id(0)) seen = *count;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (seen < get_num_groups(0));
}
__attribute__((reqd_work_group_size(1024, 1, 1)))
kernel void in_turn(global uint *count, global uint *out) {
    volatile local uint turn;
    turn = 15;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (turn != get_local_id(0) / 64);
    out[get_local_id(0)] = work(get_local_id(0), 10000);
    ++*count;
    turn--;
}
kernel void never_set(volatile global uint *flag, uint waiters, uint way) {
    if (get_group_id(0) < waiters) flag[1] = wait_for(flag, 1, way);
}
kernel void waits_for_a_loop(volatile global uint *flag) {
    if (get_group_id(0) == 3) for (uint i = 0;; i++) flag[1] = i;
    wait_for(flag, 1, 0);
}
kernel void never_set_for_group(volatile global uint *flag) {
    while (!*flag) __builtin_amdgcn_s_barrier();
}
kernel void polls_and_writes(volatile global uint *flag) {
    for (uint i = 0; !*flag; i++) if (i % 16 == 0) flag[1] = i;
}
"""
WAYS_AND_THREADS = list(itertools.product(range(3), (1, 3)))


class Waiting(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("waiting.cl", SOURCE)

    def finish(self, kernel, groups, *numbers, block=64, threads=1, limit=200_000):
        """Returns the kernel's first buffer."""
        options = [f"--groups={groups}", f"--block={block}", f"--threads={threads}", f"--max-steps={limit}"]
        buffers = [f"--arg=zeros:u32:{groups + 1}", f"--arg=zeros:u32:{groups * block}"]
        numbers = [f"--arg={number}" for number in numbers]
        self.gcnsim(self.code, "--kernel", kernel, *options, *buffers, *numbers, "--save=0=out.npy")
        return np.load(self.folder / "out.npy")

    def stop(self, kernel, groups, *numbers, block=64, threads=1):
        options = [f"--groups={groups}", f"--block={block}", f"--threads={threads}", "--max-steps=1M", "--no-check"]
        arguments = [f"--arg={argument}" for argument in ("zeros:u32:2", *numbers)]
        report = self.gcnsim_json(self.code, "--kernel", kernel, *options, *arguments, code=1)
        self.assertEqual(report["status"], "limit")
        return report["findings"][-1], report["wave_instructions"]

    def test_a_barrier_over_busy_workgroups(self):
        for way, threads in WAYS_AND_THREADS:
            self.assertEqual(self.finish("barriers", 256, 1, 10000, way, threads=threads)[0], 256)

    def test_many_barriers(self):
        for way, threads in WAYS_AND_THREADS:
            self.assertEqual(self.finish("barriers", 32, 150, 10, way, block=128, threads=threads)[0], 32 * 150)

    def test_a_chain_in_launch_order(self):
        for way, threads in WAYS_AND_THREADS:
            places = self.finish("chain", 2500, -1, way, threads=threads, limit=20_000)
            np.testing.assert_array_equal(places[:-1], np.arange(1, 2501))

    def test_a_chain_against_launch_order(self):
        for way, threads in WAYS_AND_THREADS:
            places = self.finish("chain", 2500, 1, way, threads=threads, limit=20_000)
            np.testing.assert_array_equal(places[:-1], np.arange(2500, 0, -1))

    def test_work_that_looks_like_polling(self):
        self.assertEqual(self.finish("busy_readers", 128)[0], 128)

    def test_a_wait_with_barriers_in_it(self):
        self.assertEqual(self.finish("whole_group", 64, block=256)[0], 64)

    def test_waves_that_wait_in_lds(self):
        self.assertEqual(self.finish("in_turn", 1, block=1024)[0], 16)

    # With an equal share for each of the thousands of resident waves, these would take billions of instructions.
    def test_a_deadlock_of_a_huge_grid(self):
        for way, threads in WAYS_AND_THREADS:
            finding, instructions = self.stop("never_set", 10**7, 10**7, way, threads=threads)
            self.assertEqual(finding["workgroup"], [0, 0, 0])
            self.assertEqual("deadlock" in finding["message"], way < 2)
            self.assertLess(instructions, 10**8)

    def test_a_deadlock_with_barriers_in_it(self):
        self.assertLess(self.stop("never_set_for_group", 10**7, block=256)[1], 10**8)

    def test_one_wave_is_stuck_while_a_huge_grid_runs(self):
        finding, instructions = self.stop("never_set", 6 * 10**7, 1, 0)
        self.assertEqual(finding["workgroup"], [0, 0, 0])
        self.assertLess(instructions, 10**8)

    def test_an_endless_loop_that_polls_and_writes(self):
        self.assertLess(self.stop("polls_and_writes", 10**7)[1], 10**8)

    def test_the_loop_is_blamed_and_not_the_waves_that_wait_for_it(self):
        for threads in (1, 3):
            self.assertEqual(self.stop("waits_for_a_loop", 100, threads=threads)[0]["workgroup"], [3, 0, 0])


if __name__ == "__main__":
    main()
