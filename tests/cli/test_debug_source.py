"""Variables, expressions, call stacks and conditions in `gcnsim debug`. Expected values follow from the sources."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from source_support import HIP, OPENCL, record, with_lines
from support import ROOT, CliTest, main


class SourceTest(CliTest):
    source = "variables.cl"

    def debug(self, trace, *commands, lane=5, code=0):
        """Returns what each command printed, errors included."""
        script = "".join(f"echo @@\n{with_lines(command, self.source)}\n" for command in commands)
        done = self.gcnsim("debug", trace, "--lane", str(lane), input=script, code=code, stderr=subprocess.STDOUT)
        return [part.strip() for part in done.stdout.split("@@\n")[1:]]

    def assert_values(self, trace, moves, values, **options):
        answers = self.debug(trace, *moves, *(f"print {expression}" for expression in values), **options)
        got = {key: text.removeprefix(f"{key} = ") for key, text in zip(values, answers[len(moves) :], strict=True)}
        self.assertEqual(got, values)

    def assert_lines(self, answers, marks):
        lines = [re.findall(rf"(?m)^{self.source}:(\d+):", answer)[-1:] for answer in answers]
        self.assertEqual(lines, [[with_lines(mark, self.source)] for mark in marks], answers)


class OpenCL(SourceTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.plain = record(cls.folder, "O0.trace", OPENCL, "-O0")
        cls.flat = record(cls.folder, "flat.trace", OPENCL, "-O0", "--target", "gfx942")
        cls.optimised = record(cls.folder, "O2.trace", OPENCL)

    def test_each_type_is_shown_as_itself(self):
        values = {
            "me": "5",
            "table": "{5, 1, 2, 3}",
            "item": "{id = 5, weights = {1.5, 5}, tag = 120}",
            "shade": "LIGHT",
            "odd": "true",
            "small": "2.5",
            "big": "-50000000000",
            "real": "1.25",
            "quad": "{5, 10, 15, 20}",
            "*mine": "26",
            "zebra[7]": "50",
            "apple[2][3]": "-35",
            "flags[16]": "116",
            "offsets": "{10, 20, 30}",
            "total": "77",
        }
        for trace in (self.plain, self.flat):
            self.assert_values(trace, ["until {after}"], values)
        self.assert_values(self.plain, ["goto end"], {"shade": "DARK", "odd": "false", "total": "126"}, lane=4)

    def test_expressions_follow_c(self):
        values = {
            "1 + 2 * 3 - 8 / 3": "5",
            "-7 / 2 * 10 + -7 % 2": "-31",
            "-1 < 1u": "false",
            "0xffffffff + 1": "0",
            "4294967295 + 1": "4294967296",
            "1 << 31 >> 31": "-1",
            "me > 4 && !odd || ~me == -6": "true",
            "me & 1 ? real : 7": "1.25",
            "me / 2.0f": "2.5",
            "(uchar)(me - 6)": "255",
            "(int)-real": "-1",
            "as_uint(quad.x)": str(0x40A00000),
            "quad.s3 + quad[1]": "30",
            "isnan(real * 0 / 0)": "true",
            "item.tag == 'x' && shade == LIGHT": "true",
            "sizeof(Item) + sizeof apple": "272",
            "mine - zebra": "5",
            "mine[1] + *(mine - 1)": "54",
            "*mine@3": "{26, 37, 50}",
            "(&item)->weights[1]": "5",
            "*(local char *)mine": "26",
            "lds[mine + 4]": "37",
            "get_global_id(0) + threadIdx.x + lane + wave + workgroup": "15",
            "n@entry": "3",
            "$exec[5] + $exec_lo": "0",
            "1 / (me - 5)": "<division by zero>",
            "0 && 1 / 0": "false",
            "table[me]": "<out of bounds>",
            "*(int *)0": "<bad address>",
            "out[1]": "0",
        }
        self.assert_values(self.plain, ["until {last}"], values)
        pointer, hexadecimal = self.debug(self.plain, "until {last}", "print mine", "print/x item")[1:]
        self.assertRegex(pointer, r"^mine = 0x\w+ <&zebra\[5\]>$")
        self.assertEqual(hexadecimal, "item = {id = 0x5, weights = {0x3fc00000, 0x40a00000}, tag = 0x78}")

    def test_mistakes_are_named(self):
        mistakes = {
            "print totl": "did you mean 'total'",
            "print item.weight": "did you mean 'weights'",
            "print me = 3": "cannot be changed",
            "print me +": "ends where a value",
            "print real % 2": "takes integers",
            "print me[3]": "has no elements",
            "print square(2)": "cannot be called",
            "print " + "(" * 400: "nested too deeply",
            "break {add} if totl": "did you mean 'total'",
            "why me + 1": "no register or memory holds it",
            "finish": "outermost",
        }
        answers = self.debug(self.plain, "until {last}", *mistakes, code=2)[1:]
        for answer, phrase in zip(answers, mistakes.values(), strict=True):
            self.assertIn(phrase, answer)

    def test_what_is_not_available_says_so(self):
        values = {"me": "<not set>", "zebra[3]": "<not set>", "offsets[0] + me": "<not set>"}
        self.assert_values(self.plain, ["until {first}"], values)
        # The second call finds the first one's variable still on the stack.
        self.assert_values(self.plain, ["break triple", "continue 2"], {"value": "1", "tripled": "<not set>"})
        total, count = self.debug(self.optimised, "goto end", "print me", "print n")[1:]
        self.assertRegex(total, r"^me = <optimized out> \(was 5 at step \d+\)$")
        self.assertEqual(count, "n = 3 (as launched)")
        off = self.debug(self.optimised, "break triple", "continue", "lane 4", "print value")[-1]
        self.assertEqual(off, "value = <lane is off>")

    def test_optimised_code_keeps_its_arrays_apart(self):
        values = {"zebra[7]": "50", "apple[2][3]": "-35", "flags[16]": "116", "table": "{5, 1, 2, 3}"}
        self.assert_values(self.optimised, ["goto end"], values)

    def test_arrays_in_lds_are_found_or_not_shown(self):
        """Array N holds only N. Without the unused one the size fits, but with an unused twin it is ambiguous."""
        arrays = ["char odd[33]", "short even[51]", "int b[100]", "int aa[100]", "double big[70]", "long16 wide[17]"]
        for level, unused in [("-O0", "int spare[100]"), ("-O2", "int spare[333]"), ("-O2", "int spare[100]")]:
            names = [re.search(r" (\w+)\[(\d+)", array).groups() for array in [*arrays, unused]]
            source = "kernel void k(global long *io, int k) {\n" + "".join(f"local {a};\n" for a in [*arrays, unused])
            for number, (name, count) in enumerate(names, 1):
                source += f"for (int i = 0; i < {count}; i++) {name}[i] = {number} + io[i & 1];\n"
            source += "barrier(CLK_LOCAL_MEM_FENCE);\nio[0] = odd[k] + even[k] + b[k] + aa[k] + big[k] + wide[k].s3;\n}"
            self.write("lds.cl", source)
            launch = ["lds.cl", level, "--grid", "1", "--arg", "zeros:i64:2", "--arg", "1", "--no-check"]
            self.gcnsim(*launch, "--trace", "lds.trace")
            shown = ["odd[32]", "even[50]", "b[99]", "aa[99]", "big[69]", "wide[16].sf"]
            is_ambiguous = (level, unused) == ("-O2", "int spare[100]")
            values = {name: "<optimized out>" if is_ambiguous else str(n) for n, name in enumerate(shown, 1)}
            self.assert_values("lds.trace", ["goto end"], values, lane=0)

    def test_a_name_means_the_innermost_variable(self):
        answers = self.debug(self.plain, "break {add} if i == 2", "continue", "print me", "info locals", "lanes total")
        self.assertEqual(answers[2], "me = 2")
        self.assertRegex(answers[3], r"(?ms)^me = 5 \(hidden; from line \d+\)$.*^i = 2\nme = 2$")
        self.assertRegex(answers[4], r"\[0\] +~0 +35 +~0 +37 ")

    def test_a_variable_whose_block_is_optimised_away_still_hides_the_outer_one(self):
        inner, outer = self.debug(self.optimised, "break triple", "continue 2", "up", "print me", "info locals")[3:]
        self.assertRegex(inner, r"^me = (1|<optimized out>)")
        self.assertRegex(outer, r"(?m)^me = 5 \(hidden")

    def test_frames_have_their_own_variables(self):
        commands = ["break {return} if value == 1", "continue", "backtrace", "print total", "up", "print total", "down"]
        answers = self.debug(self.plain, *commands, "finish", "reverse-next", code=2)
        stack = (
            r"#0  triple \(value=1, table=0x\w+ <&table\[0\]>\) at \S+:{return}\n#1  k \(out=.*, n=3\) at \S+:{add}$"
        )
        self.assertRegex(answers[2], with_lines(stack, self.source))
        self.assertIn("k has one, 1 up", answers[3])
        self.assertEqual(answers[5], "total = 15")
        self.assertIn("triple returned 4", answers[7])

    def test_inlined_calls_are_frames(self):
        answers = self.debug(self.optimised, "break square", "continue", "backtrace", "finish", "backtrace")
        stack = r"#0  square \(.*\) at \S+:{square}, inlined\n#1  k \(.*n@entry=3\) at \S+:{call}$"
        self.assertRegex(answers[2], with_lines(stack, self.source))
        self.assertRegex(answers[4], r"^#0  k [^\n]*$")

    def test_lines_are_stepped_over_and_into_both_ways(self):
        self.assert_lines(self.debug(self.plain, "next"), ["{first}"])
        answers = self.debug(self.plain, "until {call}", "into", "reverse-finish", "next", "reverse-next")
        self.assert_lines([answers[0], answers[1], answers[2], answers[4]], ["{call}", "{square}", "{call}", "{call}"])
        self.assertNotIn("square", answers[3])
        steps = [re.search(r"step (\d+)", answer)[1] for answer in answers]
        self.assertEqual(steps[4], steps[0])

    def test_a_condition_chooses_the_lane_in_both_directions(self):
        commands = ["break {add} if total == 21 && i == 1", "continue", "goto end", "lane 0", "reverse-continue"]
        answers = self.debug(self.plain, *commands, "reverse-continue", "condition 1 lane == 2", "continue")
        for stop in (answers[1], answers[4]):
            self.assertRegex(stop, r"^Breakpoint 1, in lane 11\nworkgroup \(0,0,0\), wave 0, lane 11,")
        self.assertIn("The wave starts here", answers[5])
        self.assertIn("The wave has ended", answers[7])  # no even lane takes the branch

    def test_a_condition_sees_the_lanes_that_a_line_turns_back_on(self):
        for line in ("{after}", "{before}"):
            stop = self.debug(self.plain, f"break {line} if lane == 20", "continue")[1]
            self.assertIn("Breakpoint 1, in lane 20", stop)

    def test_a_watched_variable_is_followed_both_ways(self):
        for trace in (self.plain, self.optimised):
            start = ["break triple", "continue", "delete", "up", "watch total"]
            answers = self.debug(trace, *start, "continue", "continue", "continue", "reverse-continue 2")[len(start) :]
            changes = [answer.splitlines()[0].removeprefix("Watchpoint 2: total ") for answer in answers]
            self.assertEqual(changes, ["0 -> 15", "15 -> 39", "39 -> 77", "15 -> 39"], trace)
        answers = self.debug(self.plain, "until {first}", "watch zebra[9]", "continue", "until write total")
        self.assertIn("zebra[9] 0 -> 82, by lane 9", answers[2])
        self.assertIn("Write: total <not set> -> 0", answers[3])

    def test_why_takes_and_gives_names(self):
        tree = self.debug(self.plain, "until {after}", "why total 8")[1]
        self.assertRegex(tree, r"(?s)^#1 +total = 77  <- .* tripled = 8 .* offsets\[2\] = 30")
        tree = self.debug(self.optimised, "goto end", "why out[5] 200")[1]
        self.assertRegex(tree, r"(?s) zebra\[4\] = 17  <- ds_write")

    def test_a_trace_of_version_1_has_lines_and_no_variables(self):
        trace = str(ROOT / "tests/trace/version1.trace")
        stack, variables = self.debug(trace, "backtrace", "info locals", code=2)
        self.assertRegex(stack, r"^#0  \S+")
        self.assertIn("no debug information on variables", variables)


@unittest.skipUnless(Path("/usr/include/hip/hip_runtime.h").exists() or shutil.which("hipcc"), "HIP is not installed")
class Hip(SourceTest):
    source = "variables.hip"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.plain = record(cls.folder, "O0.trace", HIP, "-O0", "--target", "gfx90a")

    def test_classes_references_and_templates(self):
        values = {
            "point": "{id = 9, x = 5, y = 2, low = 5, high = -3}",
            "corner": "{x = 5, y = 1, z = 2}",
            "small": "1.25",
            "mode == Mode::FANCY": "true",
            "alias": "174",
            "*mine + tile[4] + spare[4]": "250",
            "SIZE + tuning::WIDTH + gain[1]": "131",
            "blockDim.x": "64",
        }
        self.assert_values(self.plain, ["break {last}", "continue"], values)
        self.assert_values(self.plain, ["break norm", "continue"], {"x + this->id": "14"})
        self.assert_values(self.plain, ["break twice", "continue"], {"reference": "87"})
        self.assert_values(self.plain, ["break {lambda}", "continue"], {"sum + j": "181"})

    def test_recursion_has_a_frame_for_each_call(self):
        commands = ["break {bottom} if lane == 4", "continue", "backtrace", "up 2", "print n", "finish", "print n"]
        answers = self.debug(self.plain, *commands)
        self.assertEqual(
            re.findall(r"#(\d)  factorial \(n=(\d)\)", answers[2]), [(str(i), str(i + 1)) for i in range(4)]
        )
        self.assertEqual((answers[4], answers[6]), ("n = 3", "n = 4"))
        self.assertIn("factorial returned 6", answers[5])

    def test_library_code_is_passed_over(self):
        answers = self.debug(self.plain, "break {sync}", "continue", "into", "into", "into")
        self.assert_lines(answers[3:], ["{atomic}", "{last}"])
        answers = self.debug(self.plain, "break atomicAdd", "continue", "print i", "backtrace")
        self.assertEqual(answers[2], "i = 5")
        self.assertRegex(answers[3], r"^#0  atomicAdd .*\n#1  k<64> ")


if __name__ == "__main__":
    main()
