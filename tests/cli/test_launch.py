"""What compiled kernels learn about their launch, and how their waves and workgroups are scheduled."""

import itertools
import subprocess

import numpy as np
from support import CliTest, main

WHERE = """
kernel void where(global uint8 *out) {
    size_t at = ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) -
                 get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0);
    for (int d = 0; d < 3; d++)
        out[3 * at + d] = (uint8)(get_global_id(d), get_local_id(d), get_group_id(d), get_local_size(d),
                                  get_num_groups(d), get_global_size(d), get_enqueued_local_size(d), get_work_dim());
}
"""

SPACES = """
__attribute__((noinline)) int through(int *p, int n) { return n * p[0] + n * p[1]; }
global int counter = 5;
kernel void spaces(global int *out, local int *dynamic) {
    local int fixed[2 * 96];
    int own[2], t = get_local_id(0);
    int *p = t % 4 == 0 ? own : t % 4 == 1 ? (int *)&fixed[2 * t] : t % 4 == 2 ? (int *)&dynamic[2 * t]
                                                                                 : (int *)&out[2 * get_global_id(0)];
    p[0] = t;
    p[1] = counter;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = through(p, 2);
    out[2 * get_global_id(0)] = sum;
    out[2 * get_global_id(0) + 1] = (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0);
}
"""

RECURSIVE = """
uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
kernel void k(global uint *out) { out[get_global_id(0)] = fibonacci(get_global_id(0) % 8); }
"""

WAITING = """
kernel void grid_barrier(volatile global uint *arrived, global uint *out) {
    for (uint phase = 1; phase <= 3; phase++) {
        if (get_local_id(0) == 0) {
            atomic_inc(arrived);
            while (*arrived < phase * get_num_groups(0));
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    out[get_global_id(0)] = *arrived;
}
kernel void last_wave_first(global uint *out) {
    volatile local uint turn;
    uint wave = get_local_id(0) / 64;
    turn = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (turn != wave);
    out[wave] = atomic_inc(&out[4]) / 64;
    turn = wave - 1;
}
kernel void early_exit(global uint *out) {
    local uint shared;
    if (get_local_id(0) < 64) return;
    for (uint round = 1; round < 4; round++) {
        if (get_local_id(0) == 255) shared = round;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_local_id(0)] += shared;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
kernel void count(global uint *out) { atomic_inc(out); }
kernel void some_fault(global uint *out, uint from) {
    volatile uint spin = 0;
    while (get_group_id(0) == from && spin < 100000) spin++;
    out[get_group_id(0) >= from ? 1 << 20 : 0] = 1;
}
kernel void wait_for_fault(volatile global uint *out) {
    if (get_group_id(0) == 1) out[1 << 20] = 1;
    while (!out[0]);
}
kernel void endless(volatile global uint *out) { for (int tries = 0; !out[0]; tries++) __asm__("" :: "v"(tries)); }
"""

# Wave 0 of workgroup 0 sets the barrier up for all 16 waves, and the others wait for its word.
GWS_BARRIER = """
kernel void k(volatile global uint *out) {
    if (get_global_id(0) == 0) {
        __builtin_amdgcn_ds_gws_init(15, 0);
        out[0] = 1;
    }
    while (!out[0]);
    for (uint phase = 1; phase <= 2; phase++) {
        atomic_inc(&out[phase]);
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
        __builtin_amdgcn_ds_gws_barrier(15, 0);
        out[3 + get_global_id(0)] += out[phase];
    }
}
"""


class LaunchTest(CliTest):
    def run_and_load(self, code, *arguments, save=0):
        self.gcnsim(code, *arguments, "--save", f"{save}=out.npy")
        return np.load(self.folder / "out.npy")


# Mesa computes gl_SubgroupID and gl_NumSubgroups from the workgroup-info SGPR. Bit 31 marks the first wave.
WORKGROUP_INFO = """
stage: compute
block: 256
workgroup_ids: [info]
asm: |
  v_mov_b32 v1, s4
  v_lshlrev_b32 v0, 2, v0
  buffer_store_dword v1, v0, s[0:3], 0 offen
  s_endpgm
cases:
  - given: {s0: "buffer:zeros:u32:256"}
    expect: {s0: {0: 0x80000004, 64: 0x44, 128: 0x84, 192: 0xc4}}
"""


class Geometry(LaunchTest):
    def test_a_compute_shader_learns_the_index_of_its_wave(self):
        self.assertIn("1 passed", self.gcnsim("test", self.write("info.test.yaml", WORKGROUP_INFO)).stdout)

    def check(self, code, grid, block, offset):
        sizes = [
            (f"--{name}", ",".join(map(str, value)))
            for name, value in [("grid", grid), ("block", block), ("offset", offset)]
        ]
        got = self.run_and_load(code, *itertools.chain(*sizes), "--arg", f"zeros:u32:{24 * np.prod(grid)}")
        pad = 3 - len(grid)
        size, side, start = np.array(grid + (1,) * pad), np.array(block + (1,) * pad), np.array(offset + (0,) * pad)
        item = np.array(list(np.ndindex(*size[::-1])))[:, ::-1]
        own_size = np.minimum(side, size - item // side * side)
        want = [item + start, item % side, item // side, own_size, -(-size // side), size, side, len(grid)]
        np.testing.assert_array_equal(got.reshape(-1, 3, 8), np.stack(np.broadcast_arrays(*want), axis=-1))

    def test_partial_workgroups_and_offsets(self):
        for target, version in [("gfx803", 4), ("gfx803", 5), ("gfx900", 6), ("gfx942", 5)]:
            flags = ["-cl-std=CL2.0", f"-mcode-object-version={version}"]
            code = self.compile("where.cl", WHERE, *flags, target=target, abi=400 if version == 4 else 500)
            with self.subTest(target=target, version=version):
                self.check(code, (200,), (96,), (7,))
                self.check(code, (3,), (64,), (0,))
                self.check(code, (13, 9), (8, 4), (1, 2))
                self.check(code, (7, 5, 9), (5, 4, 4), (1, 2, 3))

    def test_hidden_arguments_without_metadata(self):
        code = self.compile("where.cl", WHERE, "-cl-std=CL2.0", "-c")
        subprocess.run(["llvm-objcopy-22", "--remove-section=.note", code], check=True)
        self.check(code, (13, 9), (8, 4), (1, 2))

    def test_generic_pointers_calls_and_globals(self):
        t = np.arange(192) % 96
        want = np.stack([2 * t + 10, np.array([1, 2, 2, 4])[t % 4]], axis=-1).ravel()
        for target, level, version in [
            ("gfx700", 2, 4),
            ("gfx803", 0, 4),
            ("gfx803", 3, 5),
            ("gfx900", 0, 4),
            ("gfx906", 2, 6),
            ("gfx942", 0, 5),
        ]:
            flags = ["-cl-std=CL2.0", f"-O{level}", f"-mcode-object-version={version}"]
            code = self.compile("spaces.cl", SPACES, *flags, target=target, abi=400 if version == 4 else 500)
            with self.subTest(target=target, level=level):
                got = self.run_and_load(code, "--grid=192", "--block=96", "--arg=zeros:i32:384", "--arg=local:768")
                np.testing.assert_array_equal(got, want)

    def test_recursion_past_the_allocation_is_an_error(self):
        code = self.compile("recursive.cl", RECURSIVE)
        report = self.gcnsim_json(code, "--grid=256", "--arg=zeros:u32:256", "--save=0=out.npy", code=1)
        self.assertEqual({(found["rule"], found["severity"]) for found in report["findings"]}, {("scratch", "error")})
        np.testing.assert_array_equal(np.load(self.folder / "out.npy"), np.resize([0, 1, 1, 2, 3, 5, 8, 13], 256))
        self.gcnsim(code, "--grid=256", "--arg=zeros:u32:256", "--stack=1K")

    def test_generic_pointers_in_unoptimised_source_for_gfx8(self):
        source = self.write("generic.cl", "kernel void k(global int *out) { int x = 7, *p = &x; *out = *p; }")
        got = self.run_and_load(source, "--target=gfx803", "-cl-std=CL2.0", "-O0", "--grid=1", "--arg=zeros:i32:1")
        self.assertEqual(got[0], 7)


class Warnings(CliTest):
    def warnings(self, code, *arguments, start="", directives="", status=0):
        text = f"{start}\nk:\n{code}\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n{directives}\n"
        text += ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 16\n"
        report = self.gcnsim_json(
            self.write("k.s", text + ".end_amdhsa_kernel\n"), "--target=gfx803", *arguments, code=status
        )
        return " ".join(found["message"] for found in report["findings"])

    def test_lds_that_is_missing_or_shut_out(self):
        self.assertIn("has no LDS", self.warnings("s_mov_b32 m0, -1\nds_write_b32 v0, v0", status=1))
        self.assertIn("limit in M0", self.warnings("s_mov_b32 m0, 0\nds_write_b8 v0, v0", "--lds=64", status=1))
        self.assertEqual(self.warnings("s_mov_b32 m0, -1\nds_write_b8 v0, v0", "--lds=64"), "")

    def test_a_scalar_load_that_is_mostly_outside(self):
        code = "s_load_dwordx2 s[0:1], s[0:1], 0\ns_waitcnt 0\ns_load_dwordx8 s[8:15], s[0:1], 0"
        self.assertEqual(self.warnings(code, "--arg=zeros:u32:4"), "")
        code += "\ns_waitcnt 0\ns_load_dword s8, s[0:1], s12"
        self.assertIn("past the end of buffer", self.warnings(code, "--arg=zeros:u32:4", status=1))
        self.assertEqual(self.warnings(code, "--arg=zeros:u32:5"), "")

    def test_a_misaligned_entry(self):
        self.assertIn(".p2align 8", self.warnings("", start="s_nop 0", status=1))

    def test_too_few_arguments_without_metadata(self):
        size = ".amdhsa_kernarg_size 12"
        self.assertIn("the last 4 of", self.warnings("", "--arg=null", directives=size))
        self.assertEqual(self.warnings("", "--arg=null", "--arg=u32:1", directives=size), "")


class Scheduling(LaunchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("waiting.cl", WAITING)

    def stop(self, kernel, *arguments):
        report = self.gcnsim_json(self.code, "--kernel", kernel, "--arg=zeros:u32:1", *arguments, code=1)
        return report["status"], report["findings"][-1]

    def test_workgroups_that_wait_for_each_other(self):
        for threads in (1, 3):
            arguments = ["--groups=100", "--block=128", "--arg=zeros:u32:1", "--arg=zeros:u32:12800"]
            got = self.run_and_load(self.code, "--kernel=grid_barrier", f"--threads={threads}", *arguments, save=1)
            np.testing.assert_array_equal(got, 300)

    def test_waves_that_wait_for_each_other(self):
        got = self.run_and_load(self.code, "--kernel=last_wave_first", "--grid=256", "--arg=zeros:u32:5")
        np.testing.assert_array_equal(got[:4], [3, 2, 1, 0])

    def test_a_barrier_does_not_wait_for_ended_waves(self):
        got = self.run_and_load(self.code, "--kernel=early_exit", "--grid=256", "--arg=zeros:u32:256")
        np.testing.assert_array_equal(got, [0] * 64 + [6] * 192)

    def test_a_gws_barrier(self):
        code = self.compile("gws.cl", GWS_BARRIER)
        for threads in (1, 2):
            got = self.run_and_load(code, "--grid=1024", "--block=128", f"--threads={threads}", "--arg=zeros:u32:1027")
            np.testing.assert_array_equal(got[3:], 2048)

    def test_atomics_across_threads(self):
        got = self.run_and_load(self.code, "--kernel=count", "--grid=4194304", "--threads=4", "--arg=zeros:u32:1")
        self.assertEqual(got[0], 4194304)

    def test_the_lowest_fault_is_reported_whatever_the_threads(self):
        stops = [self.stop("some_fault", "--groups=50", "--arg=u32:7", f"--threads={threads}") for threads in (1, 2, 8)]
        self.assertEqual(stops[0][1]["workgroup"], [7, 0, 0])
        self.assertEqual(stops, stops[:1] * 3)

    def test_a_fault_outranks_the_wait_that_it_causes(self):
        status, finding = self.stop("wait_for_fault", "--groups=2", "--max-steps=1000000", "--threads=1")
        self.assertEqual((status, finding["workgroup"]), ("fault", [1, 0, 0]))

    def test_an_endless_grid_stops_at_its_first_wave(self):
        for threads in (1, 2):
            options = ("--groups=100000", "--max-steps=3000001", f"--threads={threads}", "--no-check")
            status, finding = self.stop("endless", *options)
            self.assertEqual(
                (status, finding["workgroup"], finding["wave"], finding["step"]), ("limit", [0, 0, 0], 0, 3000001)
            )


if __name__ == "__main__":
    main()
