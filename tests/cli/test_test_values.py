"""What test files can give and expect. Each form has a twin that must fail, so none can pass by checking nothing."""

import json

import numpy as np
from support import ROOT, CliTest, main

KERNELS = """
global uint counter = 5;
kernel void scale(global const float *x, global float *y, float a) { y[get_global_id(0)] = a * x[get_global_id(0)]; }
kernel void where(global uint *status) {
    status[get_global_linear_id()] = get_global_id(0) + 100 * get_global_id(1) + 10000 * get_local_size(0);
}
kernel void count(uint4 by) { atomic_add(&counter, by.y); }
kernel void say(uint n) { printf("n is %u\\n", n); }
__attribute__((noinline)) double twice(double x) { return x + x; }
kernel void doubles(global double *x) { x[0] = twice(x[0]); }
"""


class Cases(CliTest):
    head = "asm: s_nop 0"

    def results(self, cases, head=None):
        lines = "".join(f"- {{{case}}}\n" for case in cases)
        self.write("t.test.yaml", f"{head or self.head}\ncases:\n{lines}")
        done = self.gcnsim("test", "t.test.yaml", "--json", code=self.code)
        tests = json.loads(done.stdout)["tests"]
        self.assertEqual(len(tests), len(cases), tests)
        return tests

    def check(self, *rows, head=None):
        """A row is a case with @@ in it, what makes it pass there, and what makes it fail."""
        self.code = 1
        cases = [case.replace("@@", value) for case, *values in rows for value in values]
        wanted = [result for _, *values in rows for result in ["passed"] + ["failed"] * (len(values) - 1)]
        for case, test, want in zip(cases, self.results(cases, head), wanted, strict=True):
            self.assertEqual(test["result"], want, (case, test))

    def check_refused(self, *rows, head=None):
        self.code = 2
        for (case, phrase), test in zip(rows, self.results([row[0] for row in rows], head), strict=True):
            self.assertEqual(test["result"], "error", case)
            self.assertIn(phrase, test["message"])
            self.assertTrue(test["message"].startswith(f"t.test.yaml:{test['line']}: "), test)


class Waves(Cases):
    def test_the_starting_state(self):
        self.check(
            ("expect: {m0: @@}", "-1", "0"),
            ("expect: {exec: @@}", "0xffffffffffffffff", "0xffffffff"),
            ("expect: {v255: 0, s0: 0, vcc: 0, scc: 0, lds: {65532: @@}}", "0", "1"),
        )

    def test_numbers_against_their_bits(self):
        bits = {
            "2.5": 0x40200000,
            "1e-3": 0x3A83126F,
            "1e3": 0x447A0000,
            "-inf": 0xFF800000,
            ".inf": 0x7F800000,
            "-0.0": 0x80000000,
            "-2": 0xFFFFFFFE,
            "010": 10,
            "0b101": 5,
            "0x1_0000": 0x10000,
            "f32:1": 0x3F800000,
            "f16:-1.5": 0xBE00,
            "i16:-1": 0xFFFF,
        }
        self.check(*((f"given: {{v0: {text}}}, expect: {{v0: @@}}", str(b), str(b ^ 1)) for text, b in bits.items()))

    def test_wide_values_and_ranges(self):
        self.check(
            ("given: {'v[0:1]': 1.5}, expect: {v0: 0, v1: @@}", "0x3ff80000", "1.5"),
            ("given: {'s[2:3]': 0x100000002}, expect: {s2: 2, s3: @@}", "1", "2"),
            ("given: {vcc: -2}, expect: {vcc_lo: -2, VCC_HI: @@}", "-1", "0"),
            ("given: {s4: 1, s5: 2, s7: 4}, expect: {'s[4:7]': @@}", "[1, 2, 0, 4]", "[1, 2, 0, 5]", "1"),
            ("given: {'v[0:3]': 2.0}, expect: {v3: @@}", "2.0", "0"),
            ("given: {'v[0:3]': f64:2}, expect: {v2: 0, v3: @@}", "0x40000000", "0"),
            ("given: {'v[0:2]': [[1, 2, 3], [4, 5, 6]]}, expect: {v1: @@}", "[2, 5, 0]", "[2, 5, 5]"),
            ("given: {v0: 0x40003c00}, expect: {v0: @@}", "{all: [f16:1, f16:2]}", "{all: [f16:1, f16:1]}"),
            ("given: {v0: 0x40003c00}, expect: {v0: @@}", "f16:1", "f16:2"),
            ("given: {'v[0:1]': 'iota:u32:128'}, expect: {v1: @@}", "[1, 3, 5]", "[64, 65]"),
        )

    def test_lanes(self):
        given = "given: {v0: {all: 9, 1: 1, 60-62: 2}}, expect: {v0: @@}"
        self.check(
            (given, "[9, 1, 9]", "[9, 1, 1]", "9"),
            (given, "{0: 9, 59: 9, 60-62: 2, 63: 9}", "{60-63: 2}"),
            (given, "{60-62: 2, all: 9, 1: 1}", "{all: 9, 1: 1}", "{all: 9, 1: 1, 60-62: 2, 63: 8}"),
            ("given: {v0: 'iota:f32:64'}, expect: {v0: @@}", "{value: 0.0, step: 1}", "{value: 0, step: 1}"),
            ("given: {v0: {value: 1, step: -2}}, expect: {v0: {63: @@}}", "-125", "-127"),
            ("given: {v0: {type: f16, value: [1, 2]}}, expect: {v0: @@}", "[0x3c00, 0x4000, 0]", "[1, 2]"),
        )

    def test_tolerances(self):
        one_ulp_up = "given: {v0: 0x3f800001}, expect: {v0: {value: 1.0, @@}}"
        self.check(
            (one_ulp_up, "ulp: 1", "ulp: 0", "type: f32"),
            (one_ulp_up, "abs: 1.2e-7", "abs: 1.1e-7"),
            (one_ulp_up, "abs: 0, ulp: 1", "abs: 0, ulp: 0"),
            ("given: {v0: 101.0}, expect: {v0: 100.0}, tolerance: @@", "{rel: 0.0101}", "{rel: 0.00995}"),
            ("given: {v0: 0x80000001}, expect: {v0: 1e-45}, tolerance: {ulp: @@}", "2", "1"),
            ("given: {v0: 0x3c02}, expect: {v0: f16:1}, tolerance: {ulp: @@}", "2", "1"),
            ("given: {'s[0:1]': 0x3ff0000000000003}, expect: {'s[0:1]': 1.0}, tolerance: {ulp: @@}", "3", "2"),
            ("given: {v0: -0.0}, expect: {v0: @@}", "{value: 0.0, abs: 0}", "0.0"),
            ("given: {v0: 0x7f7fffff}, expect: {v0: @@}, tolerance: {ulp: 9}", "3.4028234e38", "inf"),
            ("given: {v0: 0xffc00123}, expect: {v0: @@}", "nan", "0x7fc00000", "{value: 1.0, abs: 1e300}"),
            ("given: {v0: @@}, expect: {v0: nan}", ".NaN", "inf"),
            ("given: {v0: 1, v1: 1.5}, expect: {v0: @@, v1: 1.0}, tolerance: {abs: 5}", "1", "2"),
        )

    def test_modes(self):
        add = "asm: 'v_add_f32 v2, v0, v1', "
        tie, denormal = add + "given: {v0: 1.0, v1: 0x33800000}, ", add + "given: {v0: 1}, "
        self.check(
            (tie + "expect: {v2: 0x3f800001}, mode: {@@}", "rounding: up", "rounding: down", "rounding_f64: up"),
            (denormal + "expect: {v2: 0}, mode: {@@}", "denormals_f32: flush", "denormals_f64: flush"),
            ("expect: {mode: 0xf0}, mode: {ieee: false, @@}", "dx10_clamp: off", "dx10_clamp: on"),
        )

    def test_lds_and_memory(self):
        copy = r'asm: "ds_read_b32 v2, v3\ns_waitcnt 0\nflat_store_dword v[0:1], v2", '
        copy += "given: {lds: {8: [1.5, u16:2, u16:3]}, v3: [8, 12], exec: 3, 'v[0:1]': {value: out + 4, step: 4}}, "
        self.check(
            (copy + "memory: {out: 'zeros:u32:3'}, expect: {out: @@}", "[0, 0x3fc00000, 0x30002]", "[0, 0, 0]"),
            ("given: {lds: 'iota:u16:8'}, expect: {lds: {4: @@}}", "[0x30002, u8:4]", "[0x30002, u8:5]"),
            ("memory: {a: {address: 0x1000, value: [1]}, b: [a+8]}, expect: {b: @@}", "[0x1008]", "[0x1000]"),
            ("memory: {a: 'bytes:010203'}, expect: {a: @@}", "[1, 2, 3]", "[1, 2, 4]"),
            ("memory: {a: [1, 2]}, expect: {a: {type: u64, value: @@}}", "0x200000001", "1"),
        )

    def test_a_file_must_cover_what_was_written(self):
        np.save(self.folder / "two.npy", np.zeros(2, "u4"))
        store = "asm: 'flat_store_dword v[0:1], v2', given: {exec: 7, 'v[0:1]': {value: m, step: 4}}, "
        self.check_refused((store + "memory: {m: 'zeros:u32:8'}, expect: {m: '@two.npy'}", "up to element 2"))

    def test_endings_and_findings(self):
        wild = "asm: 'flat_load_dword v2, v[0:1]', given: {exec: 6}, expect: @@"
        hasty = r'asm: "ds_read_b32 v1, v0\nv_mov_b32 v2, v1", '
        self.check(
            (wild, "fault", "ok", "trap", "{v2: 0}", "{status: fault, v2: 1}"),
            (wild, "{finding: {check: bounds, lanes: 1-2, severity: error}}", "{finding: {check: bounds, lanes: 1}}"),
            (wild, "{finding: bounds}", "{finding: {check: bounds, message: nonsense}}", "{finding: [bounds, race]}"),
            ("asm: 's_trap 2', expect: {status: @@}", "trap", "ok"),
            (r'asm: "s_nop 0\ns_nop 0", max_steps: @@, expect: limit', "1", "3"),
            (hasty + "expect: {v2: 0}, check: @@", "[hazard]", "true", "[race, waitcnt]"),
            (hasty + "expect: {finding: waitcnt}, check: @@", "waitcnt", "false"),
        )

    def test_expectations_that_would_check_nothing_or_the_wrong_thing(self):
        self.check_refused(
            ("expect: {v0: []}", "no values"),
            ("expect: {v0: {}}", "no values"),
            ("expect: {v0: }", "no values"),
            ("expect: {v0: 'zeros:u32:0'}", "no values"),
            ("expect: {v0: {abs: 1}}", "needs a 'value'"),
            ("expect: {v0: {64: 0}}", "no lane 64"),
            ("expect: {v0: {5-3: 0}}", "no lane or range"),
            ("expect: {v0: {0-7: 0, 7: 1}}", "lane 7 of v0 has two values"),
            (f"expect: {{v0: {[0] * 65}}}", "v0 has 64 lanes"),
            ("expect: {s0: [0, 0]}", "32 bits, but this has 64"),
            ("expect: {'s[0:3]': [0, 0]}", "128 bits, but this has 64"),
            ("expect: {vcc: u32:0}", "64 bits, but this has 32"),
            ("expect: {v0: f64:0}", "32 bits, but this has 64"),
            ("expect: {v0: 0x100000000}", "does not fit"),
            ("expect: {v0: 1e39}", "does not fit"),
            ("expect: {a0: 0}", "gfx900 has no register a0"),
            ("expect: {lds: {65534: 0}}", "lds has 65536 bytes"),
            ("expect: {lds: [[]]}", "empty"),
            ("expect: {v0: {value: 0, ulp: 1}}", "tolerance is for floats"),
            ("expect: {v0: 0}, tolerance: {abs: 1}", "tolerance is for floats"),
            ("expect: {v0: 0.0}, tolerance: {abs: inf}", "finite"),
            ("expect: {v0: 0.0}, tolerance: {ulps: 1}", "did you mean 'ulp'"),
            ("expect: {v0: 0}, given: {v0: {value: 0.0, ulp: 1}}", "belongs under 'expect'"),
            ("expect: ok, given: {'v[0:1]': 0x100000000, v1: 5}", "v1 overlaps v[0:1]"),
            ("expect: ok, given: {vcc_hi: 1, VCC: 2}", "VCC overlaps vcc_hi"),
            ("expect: {status: falt}", "did you mean 'fault'"),
            ("expect: {fault: true}", "status: fault"),
            ("expect: {finding: {message: x}}", "needs its 'check'"),
            ("expect: ok, check: [rase]", "did you mean 'race'"),
            ("expect: ok, mode: {rounding: sideways}", "toward_zero"),
            ("expect: ok, memory: {v1: [0]}", "is a register"),
            ("expect: {mrt0: [0]}, memory: {mrt0: [0]}", "names both"),
            ("expect: ok, memory: {table: [0]}, given: {vcc: tabel}", "did you mean 'table'"),
            ("expect: ok, memory: {a: list:u32:1,2}", "in quotes"),
            ("expect: ok, memory: {a: {address: 8, value: [0, 0]}, b: {address: 12, value: [0]}}", "overlaps"),
            ("expect: ok, flags: -fplugin=x.so", "cannot give the compiler"),
            ("expect: ok, flags: [-o, out]", "cannot give the compiler"),
        )


class Kernels(Cases):
    head = "file: k.hsaco"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.compile("k.cl", KERNELS, "-cl-std=CL2.0", "-cl-kernel-arg-info", out="k.hsaco")
        np.save(cls.folder / "want.npy", np.arange(4) * 0.5)
        np.save(cls.folder / "wrong.npy", np.array([0, 0.5, 1, 1.25]))
        (np.arange(4, dtype="f4") / 2).tofile(cls.folder / "want.bin")

    def test_buffers(self):
        scale = "kernel: scale, grid: 4, args: ['iota:f32:4', 'zeros:f32:6', 0.5], expect: @@"
        self.check(
            (scale, "{1: [0, 0.5, 1]}", "{1: [0, 0.5, 2]}", "{0: [0, 0.5]}"),
            (scale, "{y: {2: [1, 1.5], 4-5: 0}}", "{y: {3-5: 0}}", "{y: 0}"),
            (scale, "{y: [0, 0x3f000000]}", "{y: [0, 0x1]}"),
            (scale, "{y: '@want.npy'}", "{y: '@wrong.npy'}", "{x: '@want.npy'}"),
            (scale, "{y: '@want.bin', x: 'iota:u32:4'}", "{x: '@want.bin'}", "{y: 'iota:u32:4'}"),
        )

    def test_geometry_and_an_argument_called_status(self):
        where = "kernel: where, args: ['zeros:u32:8'], expect: {status: [20003, 20004, 20103]}, "
        self.check(
            (where + "offset: 3, @@", "grid: [2, 2], block: [2, 1]", "grid: [2, 2], block: [1, 1]"),
            (where + "block: '2,1', groups: [1, 2], offset: @@", "[3, 0]", "[3, 1]"),
        )

    def test_a_case_changes_some_of_the_files_arguments(self):
        head = "file: k.hsaco\nkernel: scale\ngrid: 2\nargs: {x: 'list:f32:3,4', a: 2}"
        self.check(
            ("args: {@@}, expect: {y: [30, 40]}", "2: 10", ""),
            ("launches: [{args: {@@}}], args: {a: 3}, expect: {y: [3, 3]}", "x: 'fill:f32:2:1'", "a: 1"),
            ("kernel: where, args: {status: 'zeros:u32:2'}, expect: {0: @@}", "[20000]", "[0]"),
            head=head,
        )

    def test_launches_share_memory(self):
        twice = "kernel: scale, grid: 2, memory: {m: [1.0, 2.0, 0.0, 0.0], n: 'zeros:f32:2'}, launches: "
        twice += "[{args: [m, m+8, 3], expect: {y: [3, @1]}}, {args: {a: 2, y: n, x: m + 8}}], expect: {n: [6, @2]}"
        self.check(
            (twice.replace("@1", "@@").replace("@2", "12"), "6", "7"),
            (twice.replace("@1", "6").replace("@2", "@@"), "12", "13"),
        )

    def test_variables_functions_and_printf(self):
        count = "kernel: count, grid: 3, args: ['bytes:00000000020000000000000000000000'], "
        self.check(
            (count + "memory: {c: {symbol: counter}}, expect: {c: @@}", "11", "5"),
            (count + "memory: {c: {symbol: counter, value: [100]}}, expect: {c: @@}", "106", "11"),
            ("function: twice, given: {'v[0:1]': [1.5, 0.1]}, expect: {'v[0:1]': @@}", "[3.0, 0.2]", "[3.0, 0.1]"),
        )
        say = 'kernel: say, grid: 1, args: [7], expect: {printed: "@@"}'
        self.check((say, r"n is 7\n", "n is 7", r"n is 7\n\n", ""), head="file: k.cl\nflags: -cl-std=CL2.0")

    def test_mistakes(self):
        scale = "kernel: scale, grid: 4, args: ['iota:f32:4', 'zeros:f32:4', 1], "
        self.check_refused(
            (scale + "expect: {y: [0, 1, 2, 3, 4]}", "y has 4 elements, but this needs 5"),
            (scale + "expect: {y: 'iota:f32:5'}", "y has 4 elements"),
            (scale + "expect: {y: {0-2: [0, 1]}}", "this gives 2"),
            (scale + "expect: {3: [0]}", "no argument '3'"),
            (scale + "expect: {a: 1}", "is no buffer"),
            (scale + "expect: {y: '@none.npy'}", "cannot open 'none.npy'"),
            (scale + "expect: {y: 0}, memory: {y: 'zeros:f32:4'}", "names both"),
            (scale + "expect: ok, groups: 1", "not both"),
            (scale + "expect: ok, block: [2, 2]", "more dimensions"),
            (scale + "expect: ok, launches: []", "is empty"),
            (scale + "expect: ok, launches: [{expect: ok}]", "join the two"),
            (scale + "expect: ok, launches: [{gird: 4}]", "did you mean 'grid'"),
            ("kernel: where, grid: 1, args: ['zeros:u32:1'], expect: {0: [0.5]}", "not an integer"),
            ("grid: 1, expect: ok", "scale"),
            ("function: thrice, expect: ok", "twice"),
        )

    def test_memory_must_hold_what_the_kernel_reads(self):
        scale = "kernel: scale, grid: 2, args: [m, 'zeros:f32:2', 2], expect: {y: [2, 0]}, memory: {m: @@}"
        self.check_refused(
            (scale.replace("@@", "[1, 0]"), "its integers are 32 raw bits each, but argument 0 (float* x) reads f32"),
            (scale.replace("@@", "[1.0, -2]"), "{type: f32, value: [...]}"),
            (scale.replace("@@", "'@want.npy'"), "m holds f64, but argument 0 (float* x) reads f32"),
            (scale.replace("@@", "{type: i32, value: '@want.bin'}"), "m holds i32"),
            (scale.replace("m, ", "'@want.npy', ").replace("@@", "[0]"), "holds f64, but the kernel reads f32"),
            ("kernel: doubles, grid: 1, args: [m], memory: {m: [0, 1.5]}, expect: ok", "its floats are f32"),
        )
        for right in ("[1.0, 0]", "{type: f32, value: [1, 0]}", "[0x3f800000, 0]", "'list:u32:0x3f800000,0'"):
            self.check((scale, right, "'@want.bin'"))
        reuse = "{kernel: where, args: [m]}, {kernel: scale, args: [m, 'zeros:f32:1', 1]}"
        self.check((f"grid: 1, memory: {{m: [7]}}, launches: [{reuse}], expect: {{m: @@}}", "10000", "7"))

    def test_a_file_must_cover_what_was_written(self):
        own = "kernel: scale, args: ['iota:f32:8', 'zeros:f32:8', 0.5], "
        named = "kernel: scale, memory: {m: 'zeros:f32:16'}, args: ['iota:f32:8', m, 0.5], "
        self.check_refused(
            (own + "grid: 5, expect: {y: '@want.npy'}", "covers 4 elements of y, but the code wrote up to element 4"),
            (own + "grid: 8, expect: {y: {value: '@want.bin', ulp: 1}}", "want.bin covers 4"),
            (named + "grid: 5, expect: {y: '@want.npy'}", "covers 4"),
            (named + "launches: [{grid: 8}, {grid: 4}], expect: {m: '@want.npy'}", "up to element 7"),
        )
        shared = "kernel: scale, grid: 4, memory: {m: [0, 0.5, 1.0, 1.5, 0, 0, 0, 0]}, args: [m, m+16, 1], "
        self.check(
            (own + "grid: 8, expect: {y: {0: @@}}", "'@want.npy'", "'@wrong.npy'"),
            (named + "grid: 4, expect: {m: @@}", "'@want.npy'", "'@wrong.npy'"),
            (shared + "expect: {x: @@, y: '@want.npy'}", "'@want.npy'", "'@wrong.npy'"),
        )

    def test_a_name_has_one_meaning(self):
        scale = "kernel: scale, grid: 2, memory: {x: [1.0, 1.0], y: [5.0, 5.0]}, "
        self.check_refused(
            (scale + "args: {x: y, y: x}, expect: {y: 5}", "rename the memory"),
            (scale + "args: {x: 'null', y: y}, expect: {x: 1}", "names both"),
            (scale + "args: {y: y}, expect: ok", "pass it in 'args'"),
        )
        self.check((scale + "args: {x: y, y: x, a: 2}, expect: {1: @@}", "10", "5"))

    def test_flags_and_paths_start_at_the_test_file(self):
        (self.folder / "sub/inc").mkdir(parents=True)
        self.write("sub/inc/h.h", "#define A 3\n")
        self.write("sub/k.cl", "#include <h.h>\nkernel void k(global int *p) { p[0] += A * (B); }")
        np.save(self.folder / "sub/in.npy", np.array([100], "i4"))
        case = "cases: [{args: ['@in.npy'], grid: 1, expect: {p: 106}}]"
        self.write("sub/t.test.yaml", f"file: k.cl\nflags: [-I inc, -D, B=1 + 1]\n{case}")
        self.assertIn("1 passed", self.gcnsim("test", "sub").stdout)


class Documents(CliTest):
    def test_the_reference_names_every_option(self):
        reference = (ROOT / "docs/test-files.md").read_text()
        for option in ("filter", "case", "shard", "jobs", "junit", "quiet", "max-steps", "threads", "target"):
            self.assertIn(f"--{option}", self.gcnsim("test", "--help").stdout)
            self.assertIn(f"`--{option}", reference)


if __name__ == "__main__":
    main()
