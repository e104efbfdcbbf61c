"""The barrier check: kernels with the bug, and their mended twins."""

from checked import TARGETS, CheckTest
from support import main

KERNELS = """
kernel void NAME(two_ways)(global int *out) {
    int me = get_local_id(0);
    if (me < 64 || MENDED) {
        out[me] = 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
    } else {
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[me] += 2;
    }
}
kernel void NAME(uneven_loop)(global int *out, global const int *in) {
    int me = get_local_id(0);
    for (int i = 0; i <= in[MENDED ? 1 : me / 64]; i++) barrier(CLK_GLOBAL_MEM_FENCE);
    out[me] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
}
kernel void NAME(early_return)(global int *out) {
    if (get_local_id(0) >= 128) return;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_local_id(0)] = 1;
}
"""


class Barrier(CheckTest):
    check = "barrier"

    def test_compiled(self):
        caught = ("warning", "wave . waits at this barrier while wave 0 waits at another")
        cases = {"two_ways": caught, "uneven_loop": caught, "early_return": None}
        flags = ["--grid", "192", "--block", "192"]
        self.assert_caught_and_mended(KERNELS, cases, *flags)
        # Here every barrier is a call of one function.
        self.assert_caught_and_mended(KERNELS, cases, *flags, targets=["gfx900"], compiler_flags=["-O0"])

    def test_names_both_barriers(self):
        body = """v_readfirstlane_b32 s8, v0; s_cmp_eq_u32 s8, {}; s_cbranch_scc1 other
            s_barrier; s_endpgm; other: s_barrier"""
        for target in TARGETS:
            found = self.run_assembly(body.format(64), target=target, items=192)
            self.assert_one(found, "warning", "'s_barrier' at k+0xc", wave=1, step=4, count=1, instruction="s_barrier")
            self.assertEqual(self.run_assembly(body.format(1), target=target, items=192), [])

    def test_waves_that_stay_apart_are_one_finding(self):
        apart = """s_cmp_eq_u32 s8, 64; s_cbranch_scc1 other{0}; s_barrier; s_barrier; s_branch joined{0}
            other{0}: s_barrier; s_barrier; joined{0}: s_barrier;"""
        found = self.run_assembly("v_readfirstlane_b32 s8, v0;" + apart.format(1) + apart.format(2), items=128)
        self.assertEqual([len(finding["places"]) for finding in found], [2, 2])


if __name__ == "__main__":
    main()
