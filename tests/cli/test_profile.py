"""--profile, --callgrind and --lcov. The counts are worked out by hand, and occupancy is LLVM's."""

import re
import subprocess

from support import CliTest, main

KERNEL = """
.p2align 8
k:
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_mov_b32 m0, -1
    s_waitcnt lgkmcnt(0)
{body}
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_group_segment_fixed_size 32768
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 8
    {more}
.end_amdhsa_kernel
"""

# Lane i makes i + 1 rounds, for i below 8.
LOOP = """
    v_cmpx_gt_u32 vcc, 8, v0
again:
    v_sub_u32 v0, v0, 1
    v_cmpx_le_i32 vcc, 0, v0
    s_cbranch_execnz again
"""

BRANCHES = """kernel void k(global int *out, int n) {
    int i = get_global_id(0);
    if (n == 1)
        out[i] = 7 * out[i + 64];
    if (n == 2)
        out[i + 128] = out[i] / 3;
    if (n == 3)
        out[i + 256] = out[i] * out[i];
}
kernel void unused(global int *out) {
    out[0] = 1;
}
"""

SUITE = """file: branches.cl
target: [gfx803, gfx900]
cases:
  - {name: one, kernel: k, grid: 64, args: ["zeros:i32:512", "i32:1"], expect: {0: [0]}}
  - {name: two, kernel: k, grid: 64, args: ["zeros:i32:512", "i32:2"], expect: {0: [0]}}
"""


class Profile(CliTest):
    def profile(self, body, *options, target="gfx900"):
        more = ".amdhsa_accum_offset 8" if target == "gfx950" else ""
        source = self.write("k.s", KERNEL.format(body=body, more=more))
        options = options or ("--grid=64",)
        return self.gcnsim_json(source, f"--target={target}", "--arg=zeros:u32:64K", "--profile", *options)["profile"]

    def counts(self, profile, mnemonic):
        return next(row for row in profile["by_instruction"] if row["instruction"].startswith(mnemonic))

    def test_a_divergent_loop_on_any_number_of_threads(self):
        for threads in (1, 3):
            profile = self.profile(LOOP, "--groups=100", "--block=64", f"--threads={threads}")
            classes = {row["class"]: row["instructions"] // 100 for row in profile["by_class"]}
            want = {"scalar memory": 1, "scalar ALU": 1, "wait and barrier": 1, "vector ALU": 17, "branch": 9}
            self.assertEqual(classes, want)
            subtraction = self.counts(profile, "v_sub")
            self.assertEqual((subtraction["instructions"], subtraction["active_lanes"]), (800, 100 * sum(range(9))))
            self.assertEqual(self.counts(profile, "s_cbranch")["branches_taken"], 700)
            self.assertEqual(profile["total"]["divergences"], 100 * (1 + 7))
            lines = {row["line"]: row["instructions"] for row in profile["by_line"]}
            self.assertEqual(lines[subtraction["line"]], 800)

    def test_if_and_else_are_one_divergence(self):
        body = """v_cmp_gt_u32 vcc, 5, v0\n s_and_saveexec_b64 s[2:3], vcc\n s_xor_b64 s[2:3], exec, s[2:3]
            s_or_saveexec_b64 s[2:3], s[2:3]\n s_xor_b64 exec, exec, s[2:3]\n s_or_b64 exec, exec, s[2:3]"""
        self.assertEqual(self.profile(body)["total"]["divergences"], 1)

    def test_bank_conflicts(self):
        # Each half of a wave takes as many passes as the fullest bank has dwords.
        cases = [
            ("gfx900", 4, "ds_read_b32 v2, v1", 0),
            ("gfx900", 0, "ds_read_b32 v2, v1", 0),
            ("gfx900", 8, "ds_write_b32 v1, v2", 2 * 1),
            ("gfx900", 128, "ds_read_b32 v2, v1", 2 * 31),
            ("gfx900", 132, "ds_read_b32 v2, v1", 0),
            ("gfx900", 1, "ds_read_u8 v2, v1", 0),
            ("gfx900", 8, "ds_read_b64 v[2:3], v1", 0),
            ("gfx900", 16, "ds_read_b128 v[2:5], v1", 0),
            ("gfx900", 4, "ds_read2_b32 v[2:3], v1 offset1:64", 0),
            ("gfx900", 0, "ds_add_u32 v1, v2", 2 * 31),
            ("gfx950", 128, "ds_read_b32 v2, v1", 31),
        ]
        for target, stride, instruction, conflicts in cases:
            total = self.profile(f"v_mul_u32_u24 v1, {stride}, v0\n{instruction}", target=target)["total"]
            self.assertEqual((total["lds_accesses"], total["bank_conflicts"]), (1, conflicts), (stride, instruction))

    def test_cache_lines(self):
        for stride, offset, lines in [(4, 0, 4), (4, 4, 5), (0, 0, 1), (0, 62, 2), (256, 0, 64), (-4, 252, 4)]:
            body = f"v_mul_i32_i24 v1, {stride}, v0\n v_add_u32 v1, {offset}, v1\n global_load_dword v2, v1, s[0:1]"
            self.assertEqual(self.counts(self.profile(body), "global")["cache_lines"], lines, (stride, offset))

    def test_occupancy_is_the_compilers(self):
        uses = ['__asm("" ::: "v20");', '__asm("" ::: "v70");', '__asm("" ::: "v200");', '__asm("" ::: "s88");']
        uses += ["local int l[5000]; l[*out] = 1; barrier(1); *out = l[1];"]
        text = "".join(
            f"kernel __attribute__((reqd_work_group_size(256, 1, 1))) void k{i}(global int *out) {{ {use} }}\n"
            for i, use in enumerate(uses)
        )
        for target in ("gfx700", "gfx900", "gfx942"):
            assembly = self.compile("busy.cl", text, "-S", target=target, out="busy.s")
            code = self.compile("busy.cl", text, target=target)
            kernels = [self.gcnsim_json(code, f"--kernel=k{i}", "--profile")["profile"]["kernels"] for i in range(5)]
            want = [int(number) for number in re.findall(r"; Occupancy: (\d+)", assembly.read_text())]
            self.assertEqual([kernel["waves_per_simd"] for (kernel,) in kernels], want, target)

    def test_callgrind_annotate_reads_the_file(self):
        source = self.write("branches.cl", BRANCHES)
        report = self.gcnsim_json(source, "--kernel=k", "--grid=256", "--arg=n=1", "--callgrind=k.out")
        printed = subprocess.check_output(["callgrind_annotate", "--auto=yes", "k.out"], cwd=self.folder, text=True)
        self.assertRegex(printed, rf"(?m)^ *{report['wave_instructions']} \(100.0%\).*PROGRAM TOTALS")
        self.assertRegex(printed, r"(?m)^ *[1-9].* out\[i\] = 7")

    def test_genhtml_reads_the_coverage_of_a_suite(self):
        self.write("branches.cl", BRANCHES)
        self.gcnsim("test", self.write("suite.test.yaml", SUITE), "--jobs=2", "--lcov=suite.info")
        coverage = (self.folder / "suite.info").read_text()
        for record in ("DA:4,2", "DA:6,2", "DA:8,0", "DA:11,0", "FNDA:4,k", "FNDA:0,unused"):
            self.assertIn(record, coverage.splitlines())
        command = ["genhtml", "--branch-coverage", "-o", "html", "suite.info"]
        done = subprocess.run(command, cwd=self.folder, text=True, capture_output=True, check=True)
        self.assertEqual(done.stderr, "")
        self.assertIn("(1 of 2 functions)", done.stdout)

    def test_a_run_that_faults_has_a_profile(self):
        source = self.write("k.s", KERNEL.format(body="s_trap 2", more=""))
        self.assertIn("Profile of 3 wave instructions", self.gcnsim(source, "--profile", code=1).stderr)

    def test_bad_options_are_refused_before_the_run(self):
        source = self.write("k.s", KERNEL.format(body="", more=""))
        self.assert_refused([source, "--profile=many"], "number of rows")
        self.assert_refused([source, "--lcov=absent/k.info"], "absent/k.info")
        self.assert_refused([source, "--lcov=same", "--callgrind=./same"], "the same file")
        self.assert_refused([source, "--lcov", source], "a file that the command reads")


if __name__ == "__main__":
    main()
