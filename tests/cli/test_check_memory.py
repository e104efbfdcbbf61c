"""The rules about never-written buffers, neighbours in LDS, lanes of one wave, and constructors of variables."""

from checked import CheckTest
from support import main

UNDEFINED = """
kernel void count_up(global uint *out, uint count) {
    if (get_global_id(0) < count)
        out[get_global_id(0)] = 0;
}
kernel void copy(global uint *out, global const uint *in) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void gather(global uint *out, global const uint *in, global const uint *indices) {
    out[get_global_id(0)] = in[indices[get_global_id(0)] & 63];
}
kernel void bytes(global uchar *out, uint count) {
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        out[i] = i;
}
kernel void last(global uint *out, global const uint *in, uint index) { out[0] = in[index] * 3; }
"""

LOCALS = """
kernel void k(global uint *out, local uint *front, local uint *back, uint shift) {
    uint me = get_local_id(0);
    front[me + shift] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    back[me] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = front[me | 1] + back[63 - me];
}
"""

# The sizes differ, because debug information does not give the order of equal arrays with every compiler.
ARRAYS = """
#define START local int front[128], back[96]; int me = get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define FILL if (me < 128) front[me] = me; if (me < 96) back[me] = 1; SYNC
#define FINISH SYNC; out[me] = front[me / 2] + back[me / 2]
kernel void NAME(waves)(global int *out, int n) { START; FILL; if (me < (MENDED ? 128 : 160)) front[me] = n; FINISH; }
kernel void NAME(halo)(global int *out, int n) { START; FILL; if (me < 96) out[me] = back[me - 1 + MENDED]; FINISH; }
kernel void NAME(loop)(global int *out, int n) {
    START; FILL;
    _Pragma("nounroll") for (int i = me; i < 16 * n + !MENDED && me < 16; i += 16)
        front[i] = i;
    FINISH;
}
kernel void NAME(stack)(global int *out, int n) {
    int first[80], second[70], me = get_local_id(0);
    _Pragma("nounroll") for (int i = 0; i < 10 * n; i++)
        first[i] = i;
    _Pragma("nounroll") for (int i = 0; i < 70; i++)
        second[i] = n;
    first[me % 64 + 17 - MENDED] = me;
    out[me] = first[(me + n) % 80] + second[me % 64];
}
kernel void NAME(by_lane)(global int *out, int n) {
    START; FILL;
    out[me] = me < 128 ? front[me] : back[me - 128];
    FINISH;
}
kernel void NAME(by_branch)(global int *out, int n) {
    START; FILL;
    local int *p = front;
    if (me >= 64) { p = back; out[me] = n; }
    out[256 + me] = p[me % 64];
    FINISH;
}
kernel void NAME(by_turns)(global int *out, int n) {
    START; FILL;
    _Pragma("nounroll") for (int i = 0; i < n; i++)
        out[me] += (i & 1 ? back : front)[me % 64];
    FINISH;
}
kernel void NAME(swapped)(global int *out, int n) {
    START; FILL;
    local int *from = front, *to = back, *other;
    _Pragma("nounroll") for (int i = 0; i < n; i++, other = from, from = to, to = other) {
        if (me < 64)
            to[me] = from[63 - me] + 1;
        SYNC;
    }
    FINISH;
}
__attribute__((noinline)) static int NAME(get)(local int *p, int i) { return p[i]; }
kernel void NAME(called)(global int *out, int n) {
    START; FILL;
    out[256 + me] = NAME(get)(front, n) + NAME(get)(back, n);
    FINISH;
}
"""

SHUFFLES = """
#define SHUFFLE(value, lane) __builtin_amdgcn_ds_bpermute(4 * (lane), value)
kernel void NAME(borrow)(global int *out) {
    int me = get_local_id(0);
    if (me & 1)
        out[me] = SHUFFLE(me + 10, me + 5 + MENDED);
}
kernel void NAME(index)(global int *out) {
    int me = get_local_id(0);
    if (me < 40)
        out[64 + me] = out[SHUFFLE(me, me + 1 - MENDED)];
}
// The upper lanes add what they get from idle ones, but only lane 0 is stored.
kernel void NAME(reduce)(global int *out) {
    int me = get_local_id(0), sum = out[me];
    if (me >= 32)
        return;
    for (int distance = MENDED ? 16 : 32; distance; distance /= 2)
        sum += SHUFFLE(sum, me + distance);
    if (me == 0)
        out[64] = sum;
}
"""

STORES = """
kernel void NAME(halve)(global int *out) { int me = get_local_id(0); out[me / 2] = MENDED ? me / 2 : me; }
kernel void NAME(scatter)(global int *out) { int me = get_local_id(0); out[me * 7 % (63 + MENDED)] = me; }
kernel void NAME(flag)(global char *out) { out[3] = MENDED ? get_local_id(0) * 256 + 1 : get_local_id(0); }
kernel void NAME(overlap)(global int *out) {
    int me = get_local_id(0);
    typedef int4 __attribute__((aligned(4))) loose4;
    *(global loose4 *)(out + me * (3 + MENDED)) = (int4)(me);
}
kernel void NAME(tile)(global int *out) {
    local int tile[64];
    int me = get_local_id(0);
    tile[me % 32] = MENDED ? me % 32 : me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = tile[me / 2];
}
"""

CONSTRUCTED = """
global int runs, seed;
__attribute__((constructor)) void start() { runs++; seed = 42; }
kernel void k(global int *out) { out[0] = runs; out[1] = seed; }
"""


class Undefined(CheckTest):
    check = "uninit"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("undefined.cl", UNDEFINED, "-cl-kernel-arg-info")

    def run_case(self, text, code):
        return self.gcnsim("test", self.write("u.test.yaml", f"file: {self.code}\ngrid: 64\ncases:\n{text}"), code=code)

    def test_a_use_names_the_byte(self):
        last = (self.code, "--kernel", "last", "--grid", "1", "--arg", "zeros:u32:1", "--arg", "undefined:u32:32M")
        self.assert_one(self.findings(*last, "--arg", "5"), "error", "from byte 20 of buffer 'in'")
        self.assert_one(self.findings(*last, "--arg", "16777217"), "error", "a byte near 67108864 of buffer 'in'")

    def test_a_copy_that_the_host_can_see_is_a_warning(self):
        copy = ("--kernel", "copy", "--grid", "64", "--arg", "zeros:u32:64", "--arg", "undefined:u32:64")
        self.assert_one(self.findings(self.code, *copy), "warning", "byte 0 of buffer 'in'", rule="stored-copy")

    def test_gaps_are_printed_and_saved_with_a_warning(self):
        run = (self.code, "--kernel", "count_up", "--grid", "64", "--arg", "undefined:u32:64", "--save", "0=out.bin")
        self.assertIn("gets bytes 240-255, which were never", self.gcnsim(*run, "--arg", "60").stderr)
        self.assertEqual((self.folder / "out.bin").read_bytes(), bytes(240) + bytes.fromhex("adfffbff") * 4)
        self.gcnsim(*run, "--arg", "60", "--strict", code=1)
        self.gcnsim(*run, "--arg", "64", "--strict")
        done = self.gcnsim(self.code, "--kernel", "copy", "--grid", "1", *["--arg", "undefined:u32:1"] * 2)
        self.assertIn("[0]  undefined", done.stdout)

    def test_threads_mark_neighbouring_bytes(self):
        run = (self.code, "--kernel", "bytes", "--grid", "300", "--block", "3", "--threads", "4", "--strict")
        self.gcnsim(*run, "--arg", "undefined:u8:30000", "--arg", "30000", "--save", "0=out.bin")

    def test_a_value_is_followed_from_launch_to_launch(self):
        case = """  - memory: {{indices: "undefined:u32:64", moved: "undefined:u32:64"}}
    launches:
      - {{kernel: count_up, args: [indices, {count}]}}
      - {{kernel: copy, args: [moved, indices]}}
      - {{kernel: gather, args: ["undefined:u32:64", "iota:u32:64", moved], expect: {{out: "zeros:u32:64"}}}}
"""
        self.assertIn("address depends on byte 252 of buffer 'moved'", self.run_case(case.format(count=63), 1).stdout)
        self.assertNotIn("warning", self.run_case(case.format(count=64), 0).stdout)

    def test_a_test_cannot_expect_a_value_there(self):
        case = '  - {{kernel: count_up, args: ["undefined:{0}:64", 63], expect: {{out: {1}}}}}\n'
        self.assertIn("(never initialised)", self.run_case(case.format("u32", '"zeros:u32:64"'), 1).stdout)
        self.assertIn(
            "(never initialised)", self.run_case(case.format("u32", "{type: f32, value: {63: nan}}"), 1).stdout
        )
        self.run_case(case.format("u32", '{0: "zeros:u32:63", 63: "undefined:u32:1"}'), 0)


class Neighbours(CheckTest):
    check = "bounds"

    def test_one_local_argument_runs_into_the_next(self):
        for target in ("gfx803", "gfx942"):
            run = (self.compile("locals.cl", LOCALS, target=target), "--grid", "64", "--arg", "zeros:u32:64")
            run += ("--arg", "local:256", "--arg", "local:256", "--arg")
            self.assertEqual(self.findings(*run, "0", check="all"), [])
            self.assert_one(self.findings(*run, "1"), "error", "4 bytes past the LDS of argument", lanes=1 << 63)

    def test_an_instruction_stays_in_its_array_unless_it_chooses(self):
        cases = {
            "waves": ("error", r"store ends 4 bytes past LDS array 'front' \(512 bytes\), in 'back'"),
            "halo": ("error", r"load starts 4 bytes before LDS array 'back' \(384 bytes\), in 'front'"),
            "loop": ("error", "store ends 4 bytes past LDS array 'front'"),
            "stack": ("error", r"store ends 4 bytes past private array 'first' \(320 bytes\)"),
        }
        cases |= dict.fromkeys(["by_lane", "by_branch", "by_turns", "swapped", "called"])
        run = ("--grid", "192", "--block", "192", "--arg", "zeros:i32:512", "--arg", "8")
        self.assert_caught_and_mended(ARRAYS, cases, *run, targets=("gfx803", "gfx942"), compiler_flags=["-g"])


class IdleLanes(CheckTest):
    check = "uninit"

    def test_a_shuffle_from_an_idle_lane_warns_where_it_is_used(self):
        cases = {
            "borrow": ("warning", "stored to global memory depends on a shuffle from lane 6, which was inactive"),
            "index": ("warning", "the address depends on a shuffle from lane 40"),
            "reduce": ("warning", "is calculated from a shuffle from lane"),
        }
        self.assert_caught_and_mended(SHUFFLES, cases, "--grid", "64", "--arg", "zeros:i32:128")


class Stores(CheckTest):
    check = "race"

    def test_lanes_of_one_store_must_agree(self):
        cases = {
            "halve": ("warning", "lanes 0 and 1 store different values at byte 0 of buffer"),
            "scatter": ("warning", "lanes 0 and 9 store different values at byte 0 of buffer"),
            "flag": ("warning", "lanes 0 and 1 store different values at byte 3 of buffer"),
            "overlap": ("warning", "lanes 0 and 1 store different values at byte 12 of buffer"),
            "tile": ("warning", "lanes 0 and 32 store different values at LDS address 0"),
        }
        self.assert_caught_and_mended(STORES, cases, "--grid", "64", "--arg", "zeros:u8:1024")

    def test_lanes_that_a_range_check_drops_do_not_count(self):
        body = """s_load_dwordx2 s[4:5], s[0:1], 0; s_mov_b32 s6, 4; s_mov_b32 s7, 0x27000; s_waitcnt lgkmcnt(0)
            v_min_u32 v1, 1, v0; {}; buffer_store_dword v0, v1, s[4:7], 0 offen"""
        self.assertEqual(self.run_assembly(body.format("v_lshlrev_b32 v1, 2, v1"), "--arg", "zeros:u32:2"), [])
        found = self.run_assembly(body.format("v_and_b32 v1, 60, v0"), "--arg", "zeros:u32:2")
        self.assert_one(found, "warning", "lanes 0 and 1", lanes=0xF)


class Constructors(CheckTest):
    def test_they_run_once_before_the_first_launch_or_use_of_a_variable(self):
        source = self.compile("constructed.cl", CONSTRUCTED, "-cl-std=CL2.0", "-cl-kernel-arg-info")
        self.assertRegex(self.gcnsim(source, "--grid", "1").stdout, r"\[0\] +1 +42\n")
        cases = f"""file: {source}
grid: 1
cases:
  - launches:
      - expect: {{out: [1, 42]}}
      - expect: {{out: [1, 42]}}
  - memory: {{mine: {{symbol: seed, value: 7}}}}
    expect: {{out: [1, 7]}}
"""
        self.gcnsim("test", self.write("constructed.test.yaml", cases))


if __name__ == "__main__":
    main()
