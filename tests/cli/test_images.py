"""Image and sampler arguments: SPECs, pictures, mip maps, saving, printing and test files."""

import struct
import zlib

import numpy as np
from support import CliTest, main

SOURCE = """
kernel void copy(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, sampler, at));
}
kernel void layers(read_only image2d_array_t from, global float *out) {
    out[get_global_id(0)] = read_imagef(from, (int4)(0, 0, get_global_id(0), 0)).x;
}
"""
# Loads the first row of a level.
LEVEL = """
define amdgpu_kernel void @level(<8 x i32> %image, i32 %level, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %red = call float @llvm.amdgcn.image.load.mip.2d(i32 1, i32 %x, i32 0, i32 %level, <8 x i32> %image, i32 0, i32 0)
  %place = getelementptr float, ptr addrspace(1) %out, i32 %x
  store float %red, ptr addrspace(1) %place
  ret void
}
"""
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6


def png(width, rows, color_type=RGBA, depth=8, height=None, interlace=0, **chunks):
    header = struct.pack(">IIBBBBB", width, height or len(rows), depth, color_type, 0, 0, interlace)
    data = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    parts = [name.encode() + body for name, body in {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in parts
    )


class Images(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("images.cl", SOURCE, "-cl-kernel-arg-info")
        cls.level_code = cls.compile("level.ll", LEVEL, target="gfx803")

    def copy(self, source, result="image:rgba8:2,1", save="out.npy", grid="2,1"):
        arguments = ["--arg", source, "--arg", f"to={result}", "--save", f"to={save}"]
        self.gcnsim(self.code, "--kernel", "copy", "--grid", grid, *arguments)
        return np.load(self.folder / save) if save.endswith(".npy") else (self.folder / save).read_bytes()

    def level(self, spec, level, width):
        arguments = ["--arg", spec, "--arg", f"u32:{level}", "--arg", f"zeros:f32:{width}", "--save", "2=out.npy"]
        self.gcnsim(self.level_code, "--grid", str(width), *arguments)
        return np.load(self.folder / "out.npy")

    def test_every_colour_type_is_read_as_stored(self):
        gamma = struct.pack(">I", 100000)
        for picture, want in [
            (png(2, [[1, 2, 3, 4, 5, 6, 7, 0]], gAMA=gamma), [1, 2, 3, 4, 5, 6, 7, 0]),
            (png(2, [[1, 2, 3, 5, 6, 7]], RGB, tRNS=bytes([0, 5, 0, 6, 0, 7])), [1, 2, 3, 255, 5, 6, 7, 0]),
            (png(2, [[0b01000000]], GREY, 1), [0, 0, 0, 255, 255, 255, 255, 255]),
            (png(2, [[9, 8, 7, 6]], GREY_ALPHA), [9, 9, 9, 8, 7, 7, 7, 6]),
            (png(2, [[0x10]], PALETTE, 4, PLTE=bytes(range(6)), tRNS=b"\x80"), [3, 4, 5, 255, 0, 1, 2, 128]),
            (png(2, [[10], [20]], GREY, height=1, interlace=1), [10, 10, 10, 255, 20, 20, 20, 255]),
        ]:
            self.write("any name", picture)
            self.assertEqual(list(self.copy("image:@any name").ravel()), want)

    def test_sixteen_bits_survive_reading_and_saving(self):
        self.write("deep.png", png(2, [[0x12, 0x34, 0xFE, 0xDC]], GREY, 16))
        self.copy("@deep.png", "image:rgba16:2,1", "saved.png")
        self.assertEqual(list(self.copy("@saved.png", "image:r16:2,1").ravel()), [0x1234, 0xFEDC])

    def test_an_srgb_picture_is_decoded(self):
        self.write("grey.png", png(2, [[188, 10]], GREY))
        got = self.copy("image:srgba8:@grey.png", "image:r32f:2,1").ravel()
        np.testing.assert_allclose(got, [((188 / 255 + 0.055) / 1.055) ** 2.4, 10 / 255 / 12.92], 1e-6)

    def test_saves_have_no_gaps(self):
        texels = np.arange(24, dtype="f4").reshape(2, 3, 4)
        np.save(self.folder / "texels.npy", texels)
        self.write("texels.bin", texels.tobytes())
        np.testing.assert_array_equal(self.copy("image:rgba32f:@texels.npy", "image:rgba32f:3x2", grid="3,2"), texels)
        raw = self.copy("image:rgba32f:3,2:@texels.bin", "image:rgba32f:3,2", "out.bin", "3,2")
        self.assertEqual(raw, texels.tobytes())

    def test_generated_texels(self):
        for source, want in [("iota", [0, 1, 2, 3]), ("fill:7", [7] * 4), ("fill:7,8", [7, 8, 7, 8]),
                             ("list:4,3,2,1", [4, 3, 2, 1]), ("zeros", [0] * 4)]:  # fmt: skip
            self.assertEqual(list(self.copy(f"IMAGE:RG8:2,1:{source}", "image:rg8:2,1").ravel()), want)

    def test_mip_maps_are_averaged_or_given(self):
        np.testing.assert_array_equal(self.level("image:r32f:4,2:mips:iota", 1, 2), [2.5, 4.5])
        np.testing.assert_allclose(self.level("image:r32f:5,1:mips:list:5,10,20,40,80", 1, 2), [10, 52])
        self.write("black and white.png", png(2, [[0, 255]], GREY))
        np.testing.assert_allclose(self.level("image:srgba8:mips:@black and white.png", 1, 1), 0.5, atol=0.004)
        self.write("small.png", png(1, [[51]], GREY))
        np.testing.assert_allclose(self.level("image:mips:@black and white.png,@small.png", 1, 1), 0.2)
        self.assertEqual(self.level("image:r32f:2,1:mips:list:1,2,9", 1, 1), 9)

    def test_pictures_as_layers(self):
        self.write("a.png", png(1, [[255]], GREY))
        self.write("b.png", png(1, [[0]], GREY))
        done = self.gcnsim(self.code, "--kernel", "layers", "--grid", "3", "--arg", "image:@a.png,@b.png,@a.png")
        self.assertEqual(done.stdout.split()[-3:], ["1", "0", "1"])

    def test_defaults_and_printing(self):
        done = self.gcnsim(self.code, "--kernel", "copy", "--grid", "2,2")
        self.assertIn("assuming from = image:rgba32f:2,2:iota", done.stderr)
        self.assertIn("image_sample_lz", done.stderr)
        rows = "  [0,0]  (0, 1, 2, 3)  (4, 5, 6, 7)\n  [0,1]  (8, 9, 10, 11)  (12, 13, 14, 15)\n"
        self.assertEqual(done.stdout, "to (rgba32f, 2 x 2):\n" + rows)

    def test_bad_specs(self):
        self.write("cut.png", png(2, [[1, 2]], GREY)[:45])
        self.write("huge.png", png(20000, [[1]], GREY))
        self.write("text.png", "not a picture")
        self.write("two.png", png(2, [[1, 2]], GREY))
        np.save(self.folder / "doubles.npy", np.zeros((2, 2, 4)))
        for spec, phrase in [
            ("image:@absent.png", "absent.png"),
            ("image:@cut.png", "cut short"),
            ("image:@huge.png", "20000 x 1"),
            ("image:@text.png", "not a PNG"),
            ("image:two.png", "needs an @"),
            ("image:rgba8:4,4:@two.png", "has 2 x 1 pixels"),
            ("image:@two.png,@two.png", "left over"),
            ("image:rgba32f:@doubles.npy", "holds f64"),
            ("image:rgba32:2,2", "did you mean"),
            ("image:rgba8", "a format and a size"),
            ("image:r8:2,2:list:1,2,3", "3 values given, but 2 x 2 x 1 texels of r8 take 4"),
            ("image:r8:2,2:fill:0.5", "as memory holds them"),
            ("image:r8:2,2:mips=3", "the most is 2"),
            ("image:r8:20000,1", "too large"),
            ("image:rgba32f:16384,16384", "the most is"),
            ("image:r8:2,2,2", "a 2D image cannot have 2 slices"),
            ("image:r8:3d:2,2,2", "another kind"),
            ("zeros:f32:4", "takes an image"),
            ("sampler=7", "takes a sampler"),
            ("sampler=sampler:liner", "did you mean 'linear'"),
            ("sampler=sampler:linear,nearest", "given twice"),
            ("sampler=sampler:border=red", "transparent, black, white"),
        ]:
            self.assert_refused([self.code, "--kernel", "copy", "--arg", spec], phrase)
        self.assert_refused([self.code, "--kernel", "copy", "--arg", "image:bc1:4,4"], "block-compressed", code=3)

    def test_in_a_test_file(self):
        (self.folder / "cases").mkdir()
        self.write("cases/in.png", png(2, [[1, 2], [3, 4]], GREY))
        self.write("cases/small.png", png(1, [[9]], GREY))
        self.write(
            "cases/copy.test.yaml",
            f"""
            file: {self.code}
            kernel: copy
            grid: [2, 2]
            cases:
              - name: picture
                args: {{from: "image:mips:@in.png,@small.png", to: "image:rgba8:2,2"}}
                expect: {{to: "@in.png"}}
              - name: spec
                args: {{from: "@in.png", to: "image:r8:2,2"}}
                expect: {{to: "image:r8:@in.png"}}
              - name: wrong
                args: {{from: "@in.png", to: "image:r8:2,2"}}
                expect: {{to: [1, 2, 3, 5]}}
            """,
        )
        for name in ("picture", "spec"):
            self.gcnsim("test", "cases", "--case", name)
        done = self.gcnsim("test", "cases", "--case", "wrong", code=1)
        self.assertIn("image_store", done.stdout)
        self.assertIn("lane 3", done.stdout)


if __name__ == "__main__":
    main()
