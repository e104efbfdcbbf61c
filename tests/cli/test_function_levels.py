"""The reciprocals, roots and transcendentals are worked out differently at each SIMD level, but give the same bits.

That holds by trial and not by construction. GCNSIM_ALL_INPUTS=1 tries every f32, which takes about half an hour.
"""

import os
from pathlib import Path

import numpy as np
from support import CliTest, main

FUNCTIONS = ("rcpf", "rsqf", "sqrtf", "exp2f", "logf", "sinf", "cosf", "rsq in f64")

# Each wave takes runs of 64 neighbouring inputs, since one special value sends its neighbours down the slow path too.
SOURCE = """
kernel void digest(global const uint *starts, global uint8 *digests, uint runs) {
    uint8 digest = 0;
    for (uint run = 0; run < runs; run++) {
        uint bits = starts[get_group_id(0)] + 64 * run + get_local_id(0);
        float x = as_float(bits);
        uint2 wide = as_uint2(__builtin_amdgcn_rsq(as_double((uint2)(bits * 2654435761u, bits))));
        float8 results = (float8)(__builtin_amdgcn_rcpf(x), __builtin_amdgcn_rsqf(x), __builtin_amdgcn_sqrtf(x),
                                  __builtin_amdgcn_exp2f(x), __builtin_amdgcn_logf(x), __builtin_amdgcn_sinf(x),
                                  __builtin_amdgcn_cosf(x), as_float(wide.x ^ wide.y));
        digest = (rotate(digest, (uint8)13) ^ as_uint8(results)) * 2654435761u;
    }
    digests[get_global_id(0)] = digest;
}
"""

# Zeros, infinities and the edges of the denormals; then the closest calls of rsq, log and cos.
HARD_INPUTS = [sign | size for sign in (0, 1 << 31) for size in (0, 0x00800000, 0x7F800000)]
HARD_INPUTS += [0x3F09F038, 0x3F7FFFFE, 0x3F838C5F, 0x3F83E6B3, 0x3F83EA09, 0x3F83F9FE, 0x3BBA80F1]


def wider_levels():
    flags = Path("/proc/cpuinfo").read_text().split()
    return [level for level, flag in (("avx2", "avx2"), ("avx512", "avx512vl")) if flag in flags]


class FunctionLevels(CliTest):
    def digests(self, code, starts, runs, *flags):
        np.save(self.folder / "starts.npy", starts.astype(np.uint32))
        items = 64 * len(starts)
        launch = f"--grid {items} --block 64 --arg @starts.npy --arg zeros:u32:{8 * items} --arg u32:{runs}".split()
        self.gcnsim("run", code, *launch, "--no-check", "--save", "1=digests.npy", *flags, timeout=None)
        return np.load(self.folder / "digests.npy").reshape(len(starts), 64, len(FUNCTIONS))

    def test_levels_agree(self):
        if not wider_levels():
            self.skipTest("this host has only the baseline level")
        code = self.compile("digest.cl", SOURCE)
        if os.environ.get("GCNSIM_ALL_INPUTS"):
            starts, runs = np.arange(0, 1 << 32, 1 << 18), 1 << 12
        else:
            sample = np.random.default_rng(1).integers(0, 1 << 32, 2048)
            starts, runs = np.concatenate([np.array(HARD_INPUTS) - 32, sample]), 1
        for side in ("nearest", "low", "high"):
            want = self.digests(code, starts, runs, "--approximate", side, "--simd", "baseline")
            for level in wider_levels():
                got = self.digests(code, starts, runs, "--approximate", side, "--simd", level)
                with self.subTest(side=side, level=level):
                    wrong = [(FUNCTIONS[which], hex(starts[wave])) for wave, _, which in np.argwhere(got != want)[:8]]
                    self.assertEqual(wrong, [])

    def test_the_closest_cosine_has_the_right_neighbours(self):
        """By long double, the cosine of this many turns lies 6.7e-17 above the f32 0x3f7fd619."""
        source = "kernel void cosine(global float *x) { *x = __builtin_amdgcn_cosf(*x); }"
        launch = [self.compile("cosine.cl", source), "--grid", "1", "--arg", "@turns.npy", "--save", "0=cosine.npy"]
        np.save(self.folder / "turns.npy", np.array([0x3BBA80F1], np.uint32).view(np.float32))
        for side, want in (("low", 0x3F7FD619), ("high", 0x3F7FD61A)):
            self.gcnsim("run", *launch, "--approximate", side)
            self.assertEqual(np.load(self.folder / "cosine.npy").view(np.uint32)[0], want)


if __name__ == "__main__":
    main()
