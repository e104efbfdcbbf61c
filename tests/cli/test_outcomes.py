"""How a run ends, for people and in JSON."""

import os
import pty
import select
import subprocess

from support import GCNSIM, ROOT, CliTest, main

KERNELS = """kernel void saxpy(global const float *x, global float *y, float a) {
    uint i = get_global_id(0);
    y[i] = a * x[i];
}
kernel void scatter(global int *out, ulong wild) { out[wild >> get_global_id(0) & 1 ? 1000 : 0] = get_global_id(0); }
kernel void spin(global volatile int *flag) { for (int tries = 0; !*flag; tries++) __asm__("" :: "v"(tries)); }
kernel void give_up() { __builtin_trap(); }
kernel void root(global float *x) { x[0] = native_rsqrt(x[1]); }
"""
# OpenCL C forbids recursion, so clang gives it no dynamic stack. This adds up 1 to 100, in 256-byte frames.
RECURSION = """
define i32 @sum(i32 %n) noinline optnone {
  %frame = alloca [64 x i32], addrspace(5)
  store volatile i32 %n, ptr addrspace(5) %frame
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i32 0
more:
  %next = sub i32 %n, 1
  %rest = call i32 @sum(i32 %next)
  %total = add i32 %rest, %n
  ret i32 %total
}
define amdgpu_kernel void @recurse(ptr addrspace(1) %out) {
  %total = call i32 @sum(i32 100)
  store i32 %total, ptr addrspace(1) %out
  ret void
}
"""
OVERRUN = ["--kernel=saxpy", "--grid=1024", "--block=256", "--arg=iota:f32:1024", "--arg=zeros:f32:1000", "--arg=2"]
ASSEMBLY = (ROOT / "kernels/squares.s").read_text()


class Outcomes(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("kernels.cl", KERNELS, "-g", "-cl-kernel-arg-info")

    def test_json_of_a_clean_run(self):
        report = self.gcnsim_json(self.write("squares.s", ASSEMBLY), "--grid=128")
        self.assertGreater(report.pop("seconds"), 0)
        want = {"status": "ok", "kernel": "squares", "target": "gfx900", "wave_instructions": 2 * 7}
        want |= {"suppressed": 0, "unused_suppressions": []}
        self.assertEqual(report, want | {"approximate": [], "findings": [], "printed": "", "printed_errors": ""})

    def test_approximate_opcodes_are_named(self):
        self.assertEqual(self.gcnsim_json(self.code, "--kernel=root")["approximate"], ["v_rsq_f32"])
        self.assertIn("v_rsq_f32", self.gcnsim(self.code, "--kernel=root").stderr)

    def test_a_finding_for_people(self):
        done = self.gcnsim("kernels.cl", *OVERRUN, code=1)
        self.assertEqual(done.stdout, "")
        self.assertRegex(
            done.stderr,
            r"\Akernels\.cl:3: error: store ends \d+ bytes past buffer 'y' \(4000 bytes\) \[bounds\]\n"
            r"  saxpy\+0x[0-9a-f]+  global_store_dword v.*\n"
            r"  workgroup \(3,0,0\), wave 3, lanes 40-63, step (\d+)\n"
            r"  \S*gcnsim view kernels\.cl .* --workgroup 3 --wave 3 --step \1 --lane 40\n\Z",
        )

    def test_a_finding_in_json(self):
        report = self.gcnsim_json(self.code, *OVERRUN, code=1)
        (finding,) = report["findings"]
        want = {"check": "bounds", "severity": "error", "workgroup": [3, 0, 0], "wave": 3}
        want |= {"lanes": "0xffffff0000000000", "file": "kernels.cl", "line": 3}
        self.assertEqual((report["status"], {key: finding[key] for key in want}), ("fault", want))
        self.assertRegex(finding["pc"], "^0x[0-9a-f]+$")
        self.assertIn("global_store_dword", finding["instruction"])

    def test_lane_ranges(self):
        for mask, text in [(1 << 63, "lane 63"), (2**64 - 1, "lanes 0-63"), (0b1110_1101, "lanes 0,2-3,5-7")]:
            words = ["--kernel=scatter", "--arg=zeros:i32:1", f"--arg={mask}"]
            self.assert_refused([self.code, *words], f"wave 0, {text}, step", code=1)

    def test_without_debug_information_the_file_is_named(self):
        self.compile("plain.cl", KERNELS, out="plain.hsaco")
        self.assertRegex(self.gcnsim("plain.hsaco", *OVERRUN, code=1).stderr, r"\Aplain\.hsaco: error: .*'arg1'")

    def test_the_step_limit(self):
        self.assert_refused([self.code, "--kernel=spin", "--max-steps=1000"], "--max-steps", "[limit]", code=1)
        self.assertEqual(self.gcnsim_json(self.code, "--kernel=spin", "--max-steps=1K", code=1)["status"], "limit")
        self.gcnsim(self.code, "--kernel=saxpy", "--max-steps=0")

    def test_a_trap(self):
        self.assertEqual(self.gcnsim_json(self.code, "--kernel=give_up", code=1)["status"], "trap")

    def test_a_stack_that_is_too_small(self):
        code = self.compile("recursion.ll", RECURSION)
        self.assert_refused([code], "--stack", code=1)
        self.assertIn(f"{5050:#010x}", self.gcnsim(code, "--stack=64K").stdout)

    def test_an_illegal_instruction(self):
        self.write("illegal.s", ASSEMBLY.replace("s_endpgm", ".long 0xffffffff"))
        self.assertEqual(self.gcnsim_json("illegal.s", code=1)["status"], "fault")

    def test_unsupported_code_is_named(self):
        self.write("handler.s", ASSEMBLY.replace("s_endpgm", "s_rfe_b64 s[0:1]\ns_endpgm"))
        self.assert_refused(["handler.s"], "s_rfe_b64", code=3)
        report = self.gcnsim_json("handler.s", code=3)
        self.assertEqual(report["status"], "unsupported")
        self.assertIn("s_rfe_b64", report["message"])
        self.assert_refused([self.compile("rdna.cl", "kernel void k() {}", target="gfx1030")], "gfx1030", code=3)

    def test_a_warning_does_not_fail_the_run(self):
        self.compile(
            "warn.s",
            ASSEMBLY.replace(".end_amdhsa_kernel", ".amdhsa_exception_int_div_zero 1\n.end_amdhsa_kernel", 1),
            out="warn.hsaco",
        )
        self.assertRegex(self.gcnsim("warn.hsaco").stderr, r"warning: .* \[descriptor\]\n")
        self.assertEqual(self.gcnsim_json("warn.hsaco")["findings"][0]["severity"], "warning")

    def test_progress_shows_only_on_a_terminal(self):
        command = [GCNSIM, self.code, "--kernel=spin", "--arg=zeros:i32:1", "--grid=1", "--max-steps=0"]
        screen, terminal = pty.openpty()
        with subprocess.Popen(command, stderr=subprocess.PIPE) as piped:
            self.addCleanup(piped.kill)
            with subprocess.Popen(command, stderr=terminal) as watched:
                shown = os.read(screen, 100) if select.select([screen], [], [], 60)[0] else b""
                watched.kill()
            piped.kill()
            self.assertEqual(piped.stderr.read(), b"")
        self.assertIn(b"0 of 1 workgroups", shown)
        os.close(screen)
        os.close(terminal)


if __name__ == "__main__":
    main()
