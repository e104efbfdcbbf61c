"""What the tests of the uninit, race, barrier and bounds checks share."""

import json
import subprocess

from support import GCNSIM, CliTest

TARGETS = ("gfx803", "gfx900", "gfx942")


def assembly(target: str, body: str, lds: int = 0, scratch: int = 0) -> str:
    """A kernel with the arguments' address in s[0:1], the workgroup's id in s2 and the work-item's in v0.

    `body` may part its instructions with semicolons.
    """
    accumulators = ".amdhsa_accum_offset 128" if target >= "gfx90a" else ""
    private = ".amdhsa_enable_private_segment 1" if scratch else ""
    lines = body.replace(";", "\n")
    return f""".amdgcn_target "amdgcn-amd-amdhsa--{target}"
.text
.globl k
.p2align 8
.type k, @function
k:
{lines}
s_endpgm
.size k, . - k
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_group_segment_fixed_size {lds}
.amdhsa_private_segment_fixed_size {scratch}
.amdhsa_next_free_sgpr 48
.amdhsa_next_free_vgpr 192
{accumulators}
{private}
.end_amdhsa_kernel
"""


class CheckTest(CliTest):
    check = "all"

    def findings(self, code, *flags, check=None):
        """Runs the check. The exit status must follow from the severities."""
        command = [GCNSIM, code, "--json", f"--check={check or self.check}", *flags]
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder, timeout=120, check=False)
        report = json.loads(done.stdout)
        self.assertIn(report["status"], ("ok", "findings"), report)
        has_errors = any(finding["severity"] == "error" for finding in report["findings"])
        self.assertEqual(done.returncode, int(has_errors))
        return report["findings"]

    def run_assembly(self, body, *flags, target="gfx900", items=64, check=None, **sizes):
        source = self.write("k.s", assembly(target, body, **sizes))
        return self.findings(source, "--groups", "1", "--block", str(items), *flags, check=check)

    def assert_one(self, findings, severity, *phrases, **keys):
        self.assertEqual([finding["severity"] for finding in findings], [severity], findings)
        for phrase in phrases:
            self.assertIn(phrase, findings[0]["message"])
        for key, value in keys.items():
            self.assertEqual(int(findings[0][key], 16) if key == "lanes" else findings[0][key], value, findings[0])

    def assert_caught_and_mended(self, source, cases, *flags, targets=TARGETS, compiler_flags=()):
        """Each kernel of `source` is there twice: `MENDED` is 0 in the first and 1 in the second.

        `cases` gives each kernel's severity and a part of its message, or None if both must pass.
        """
        twins = [
            f"#undef MENDED\n#undef NAME\n#define MENDED {mended}\n#define NAME(name) name##{mended}\n{source}"
            for mended in (0, 1)
        ]
        for target in targets:
            code = self.compile("twins.cl", "".join(twins), "-cl-std=CL2.0", *compiler_flags, target=target)
            for name, expected in cases.items():
                with self.subTest(target=target, kernel=name):
                    self.assertEqual(self.findings(code, "--kernel", f"{name}1", *flags, check="all"), [])
                    found = self.findings(code, "--kernel", f"{name}0", *flags)
                    self.assertEqual(
                        {(finding["check"], finding["severity"]) for finding in found},
                        {(self.check, expected[0])} if expected else set(),
                        found,
                    )
                    if expected:
                        self.assertRegex("\n".join(finding["message"] for finding in found), expected[1])
