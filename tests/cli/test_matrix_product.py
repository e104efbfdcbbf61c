"""Whole matrix products, compiled by clang from MFMA builtins, against NumPy."""

from pathlib import Path

import numpy as np
from support import CliTest, compile_source, main

HEIGHT, WIDTH, DEPTH = 64, 96, 256
CDNA = ("gfx908", "gfx90a", "gfx942", "gfx950")


class MatrixProduct(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        source = Path(__file__).with_name("matrix_product.cl")
        for target in CDNA:
            compile_source(source, cls.folder / target, target, f"-DWIDTH={WIDTH}", f"-DDEPTH={DEPTH}")

    def setUp(self):
        self.random = np.random.default_rng(1)

    def normal(self, dtype):
        return (self.random.standard_normal(shape).astype(dtype) for shape in ((HEIGHT, DEPTH), (DEPTH, WIDTH)))

    def check(self, kernel, targets, a, b, *, stored=None, extra=(0,), result=np.float32, exact=False, cut=0):
        """`stored` is what the kernel gets in place of A's rows and B's columns. `cut` is a further relative error."""
        c = self.random.integers(-99, 99, (HEIGHT, WIDTH)).astype(result)
        for index, array in enumerate([*(stored or (a, b.T)), c, np.asarray(extra, np.uint8)]):
            self.write(f"{index}.bin", array.tobytes())
        size = int(kernel.split("_")[1])
        a, b = a.astype(np.longdouble), b.astype(np.longdouble)
        # Rounding errors of a sum grow with the root of its length. A factor rounded to f16 would be far outside.
        tolerance = 0 if exact else (np.finfo(result).eps * DEPTH**0.5 + cut) * (abs(a) @ abs(b) + abs(c))
        for target in targets:
            with self.subTest(kernel=kernel, target=target):
                launch = f"--kernel {kernel} --groups {WIDTH // size},{HEIGHT // size} --block 64,1 --lds 512"
                self.gcnsim(target, *launch.split(), *(f"--arg=@{i}.bin" for i in range(4)), "--save", "2=d.bin")
                d = np.fromfile(self.folder / "d.bin", result).reshape(HEIGHT, WIDTH)
                self.assertTrue((abs(d - (a @ b + c)) <= tolerance).all())

    def test_f32(self):
        self.check("f32_32", CDNA, *self.normal(np.float32))
        self.check("f32_16", CDNA, *self.normal(np.float32))

    def test_f16(self):
        # gfx90a takes denormals as zero.
        a, b = (np.where(abs(x) < 2**-14, 0, x) for x in self.normal(np.float16))
        self.check("f16_32", CDNA, a, b)
        self.check("f16_16", CDNA, a, b)
        self.check("transposed_16", ["gfx950"], a, b, stored=(a, b))

    def test_bf16(self):
        codes = [(x.view(np.uint32) >> 16).astype(np.uint16) for x in self.normal(np.float32)]
        a, b = ((x.astype(np.uint32) << 16).view(np.float32) for x in codes)
        self.check("bf16_32", CDNA, a, b, stored=(codes[0], codes[1].T))

    def test_f64(self):
        self.check("f64_16", CDNA[1:], *self.normal(np.float64), result=np.float64)

    def test_i8(self):
        a, b = (self.random.integers(-128, 128, x.shape, np.int8) for x in self.normal(np.float32))
        self.check("i8_16", CDNA, a, b, result=np.int32, exact=True)

    def test_fp8_from_conversions(self):
        def rounded(x, bits):
            fraction, exponent = np.frexp(x)
            return np.ldexp(np.rint(fraction * 2**bits), exponent - bits)

        a, b = (x + np.copysign(np.float32(0.125), x) for x in self.normal(np.float32))
        self.check("fp8_32", ["gfx942"], rounded(a, 4), rounded(b, 3), stored=(a, b.T))
        # gfx950 cuts each product 13 bits below the largest one near it.
        self.check("fp8_32", ["gfx950"], rounded(a, 4), rounded(b, 3), stored=(a, b.T), cut=2**-13)

    def test_sparse(self):
        a, b = self.normal(np.float16)
        groups = a.reshape(-1, 4)
        kept = np.sort(self.random.random(groups.shape).argsort()[:, :2])
        stored = np.take_along_axis(groups, kept, 1)
        groups[:] = 0
        np.put_along_axis(groups, kept, stored, 1)
        indices = kept.reshape(-1, 4) @ [1, 4, 16, 64]
        self.check("sparse_16", CDNA[2:], a, b, stored=(stored, b.T), extra=indices)

    def test_scaled_fp8_times_fp4(self):
        a = self.random.integers(-15, 16, (HEIGHT, DEPTH)).astype(np.float32)
        b = self.random.choice(np.float32([0, 2, -4, 6, 8, -12, 16, -24]), (DEPTH, WIDTH))
        scales = self.random.integers(-2, 3, (HEIGHT, DEPTH // 32))
        scaled = np.ldexp(a, scales.repeat(32, axis=1))
        self.check("scaled_16", ["gfx950"], scaled, b, stored=(a, b.T), extra=scales + 127, exact=True)


if __name__ == "__main__":
    main()
