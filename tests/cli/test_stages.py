"""Stage cases in test files, gcnsim draw, and gcnsim run --stage."""

import json
import re
import shutil
import struct
import subprocess
import sys
import zlib

import numpy as np
from support import ROOT, CliTest, main

# isort: split
# Importing support has put this on the path.
from rendering import from_pixels, render, write_png

KERNELS = ROOT / "kernels"
RED = """s_mov_b32 m0, s0
s_nop 0
v_interp_p1_f32 v2, v0, attr0.x
v_interp_p2_f32 v2, v1, attr0.x
exp mrt0 v2, off, off, off done vm
"""
EXPORT = "exp mrt0 v2, off, off, off done vm"
PARTIAL = """
define amdgpu_ps void @pixel(i32 inreg %unused, i32 inreg %mask, float %i, float %j) {
  %rg = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %i, float %j)
  %b = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %j, float poison)
  call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 15, <2 x half> %rg, <2 x half> %b, i1 true, i1 true)
  ret void
}
define amdgpu_cs void @compute(<4 x i32> inreg %buffer, float inreg %x, float inreg %y, i32 %id) {
  %one = insertelement <4 x float> poison, float %x, i32 0
  %two = insertelement <4 x float> %one, float %y, i32 1
  %offset = shl i32 %id, 4
  call void @llvm.amdgcn.raw.buffer.store.v4f32(<4 x float> %two, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret void
}
"""
STORE = """v_lshlrev_b32 v1, 2, v0
v_add_u32 v2, s4, v0
buffer_store_dword v2, v1, s[0:3], 0 offen
"""


def read_png(path, row_count=None):
    """For the 8-bit RGBA files that gcnsim and rendering.py write."""
    data, packed, at = path.read_bytes(), b"", 8
    width, height = struct.unpack(">II", data[16:24])
    while at < len(data):
        (size,) = struct.unpack(">I", data[at : at + 4])
        packed += data[at + 8 : at + 8 + size] if data[at + 4 : at + 8] == b"IDAT" else b""
        at += size + 12
    rows, above = [], [0] * (4 * width + 4)
    for kind, *filtered in np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)[:row_count].tolist():
        row = [0] * 4
        for i, value in enumerate(filtered):
            a, b, c = row[i], above[i + 4], above[i]
            nearest = min((a, b, c), key=(lambda guess: lambda x: abs(guess - x))(a + b - c)) if kind == 4 else 0
            row.append((value + (0, a, b, (a + b) // 2, nearest)[kind]) % 256)
        rows.append(row[4:])
        above = row
    return np.array(rows).reshape(-1, width, 4)


class Cases(CliTest):
    def case(self, code=0, **keys):
        """Returns all that the runner prints."""
        case = {"stage": "pixel", "asm": RED, "attributes": {"attr0.x": [1.0, 3.0, 5.0]}} | keys
        self.write("a.test.yaml", json.dumps({"cases": [{k: v for k, v in case.items() if v is not None}]}))
        done = self.gcnsim("test", "a.test.yaml", code=code)
        return done.stdout + done.stderr

    def test_exports_by_lane_and_by_pixel(self):
        self.assertNotIn("warning", self.case(barycentrics=[0.5, 0.25], expect={"mrt0.x": 3.0}, check=True))
        self.case(barycentrics=[[0, 1], 0], expect={"mrt0.x": [1.0, 3.0, 1.0], "lane 1": {"mrt0": [3.0]}})
        self.case(expect={"pixel 7,1": {"mrt0.x": 1 + 2 * 7.5 / 8 + 4 * 1.5 / 8, "valid": True}})
        self.case(size=[4, 2], expect={"pixel 3,1": {"mrt0.x": 1 + 2 * 3.5 / 4 + 4 * 1.5 / 2}, "valid": True})
        self.case(flat="attr0", expect={"mrt0.x": 1.0})
        self.case(flat="attr0", coverage=2, expect={"mrt0.x": {"0-3": 1.0, "all": 7.0}, "mrt0": [[7.0, 1.0]]})
        self.case(attributes={"attr0": [[2.0]], "attr0.y": 3.0}, expect={"mrt0.x": 2.0})
        self.case(
            stage=None, attributes=None, asm="exp param3 off, v1, off, off", given={"v1": 5}, expect={"param3.y": 5}
        )

    def test_failures_say_what_is_wrong(self):
        discard = "s_mov_b64 exec, 1\n" + RED
        for keys, phrase in (
            ({"barycentrics": [0.5, 0.25], "expect": {"mrt0.x": 2.0}}, "mrt0.x is wrong in lanes 0-63"),
            ({"barycentrics": [0.5, 0.25], "expect": {"mrt0.x": {9: 2.0}}}, "--step 5 --lane 9"),
            ({"expect": {"mrt0.y": 0.0}}, "the shader exported none"),
            ({"asm": discard, "flat": "attr0", "expect": {"mrt0.x": 1.0}}, "first in lane 1: it was discarded"),
            ({"asm": discard, "expect": {"valid": 3}}, "the valid mask is 0x1, not 0x3"),
            ({"asm": discard, "expect": {"valid": True}}, "lane 1 was discarded"),
            ({"coverage": 1, "expect": {"mrt0.x": {1: 0.0}}}, "only where there is no valid pixel"),
            ({"coverage": 1, "flat": "attr0", "expect": {"mrt0.x": {0: 1.0, 9: 7.0}}}, "in lane 9, which is no valid"),
            ({"coverage": 0xF0, "primitives": [0], "expect": {"valid": True}}, "cover no pixel"),
            ({"size": [4, 4], "rectangle": [9, 9, 1, 1], "expect": {"mrt0.x": 0.0}}, "cover no pixel"),
            ({"size": [4, 4], "rectangle": [0, 0, 1, 1], "expect": {"pixel 1,1": {"mrt0.x": 0.0}}}, "no primitive"),
            ({"asm": "exp null off, off, off, off\nexp pos0 v0, v0, v0, v0", "expect": "ok"}, "only to mrt"),
        ):
            with self.subTest(phrase):
                self.assertIn(phrase, self.case(code=1, **keys))

    def test_what_hardware_would_not_do_is_an_error(self):
        for keys, phrase in (
            ({"asm": RED.replace(" done", "")}, "hardware would hang"),
            ({"asm": RED.replace(" vm", "")}, "no export had vm"),
            ({"asm": RED + "exp mrt1 v0, off, off, off"}, "after one with done"),
            ({"asm": RED.replace("m0, s0", "m0, 4")}, "not the primitive mask, 0x0, which came in s0"),
            ({"color_formats": "fp16"}, "lacks compr"),
            ({"input_ena": ["pos_x", "pos_y"]}, "hardware hangs"),
            ({"asm": RED.replace("s0", "s17"), "user_sgprs": 17, "target": "gfx803"}, "loads only 16"),
        ):
            with self.subTest(phrase):
                self.assertIn(phrase, self.case(code=1, expect="ok", **keys))
                self.assertNotIn(phrase, self.case(expect="ok", check=["all", "-stage"], **keys))
        self.assertIn("write 1.0", self.case(expect="ok", attributes={"attr0.x": [0, 1, 0]}))

    def test_the_use_of_an_input_that_nobody_gave_is_an_error(self):
        compute = {"stage": "compute", "attributes": None, "given": {"s0": "buffer:zeros:u32:64"}}
        vertex = {"stage": "vertex", "attributes": None}
        table = {"given": {"s[0:1]+0": 1.0, "s[0:1]+8": 2.0}}
        load = "s_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, {}\n" + EXPORT
        packed = "v_cvt_pkrtz_f16_f32 v2, v0, v3\nexp mrt0 v2, v2, v2, v2 done compr vm"
        for keys, *phrases in (
            ({"asm": RED.replace("attr0.x", "attr0.y")}, "attr0.y, which was given no value", "pixel 0,0 and 63"),
            ({"asm": RED.replace("attr0.x", "attr7.x")}, "attr7.x", "'attributes'"),
            ({"asm": RED.replace("v2, v1,", "v2, v3,")}, "v3", "SPI_PS_INPUT_ENA 0x2 does not load it", "'input_ena'"),
            ({"asm": EXPORT, "input_addr": 0x102, "input_ena": 2}, "v2", "'input_ena'"),
            ({"asm": packed}, "v3", "'input_ena'"),
            ({"asm": "v_mov_b32 v2, s0\n" + EXPORT, "given": {"s1": 1}}, "add s0 to 'given'"),
            ({"asm": "s_buffer_load_dword s0, s[4:7], 0\n" + RED}, "address depends on s4", "now in s0"),
            ({"asm": load.format("s5"), **table}, "byte 4 of the table behind s0", "add s[0:1]+4 to 'given'"),
            ({"asm": load.format("s7"), **table}, "add s[0:1]+12 to 'given'"),
            ({"asm": "v_mov_b32 v3, 4\nglobal_load_dword v2, v3, s[0:1]\ns_waitcnt 0\n" + EXPORT, **table}, "s[0:1]+4"),
            ({"asm": STORE.replace("s4", "s9"), **compute}, "s9", "'user_sgprs'", "the first is now in s4"),
            ({"asm": STORE.replace("v_add_u32 v2, s4, v0", "v_mov_b32 v2, s9"), **compute}, "s9"),
            ({"asm": "exp pos0 v4, v0, v0, v0 done", **vertex}, "v4", "must load the rest"),
        ):
            for start in ("", "s_branch late\ns_endpgm\nlate: "):
                with self.subTest(phrases, start=start):
                    text = self.case(code=1, expect="ok", **(keys | {"asm": start + keys["asm"]}))
                    for phrase in (*phrases, "which was given no value"):
                        self.assertIn(phrase, text)
        for keys in (
            {"asm": load.format("s6"), **table},
            {"asm": RED.replace("s_nop 0", "s_nop 0\nv_interp_mov_f32 v5, p0, attr3.z\nv_add_f32 v6, s9, v9")},
            {"asm": "exp mrt0 v0, v9, v9, v9 done vm", "color_formats": "32_r"},
            {"asm": "v_mov_b32 v2, 0\ns_wqm_b64 exec, exec\n" + EXPORT, "coverage": 1},
        ):
            with self.subTest(keys):
                self.assertNotIn("warning", self.case(expect="ok", **keys))

    def test_channels_that_a_compiler_leaves_undefined_are_no_error(self):
        self.write("partial.ll", PARTIAL)
        self.case(asm=None, file="partial.ll", attributes=None, user_sgprs=1, expect="ok")
        given = {"s0": "buffer:zeros:f32:256", "s4": 1.0, "s5": 2.0}
        self.case(
            stage="compute", asm=None, file="partial.ll", attributes=None, given=given, workgroup_ids=[], expect="ok"
        )

    def test_a_compute_shader_must_write_its_lds(self):
        code = STORE.replace("v_add_u32 v2, s4, v0", "ds_read_b32 v2, v1\ns_waitcnt 0\nv_add_u32 v2, 1, v2")
        keys = {"stage": "compute", "attributes": None, "given": {"s0": "buffer:zeros:u32:64"}, "lds": 256}
        self.assertIn("LDS byte 0", self.case(code=1, asm=code, expect="ok", **keys))

    def test_a_sample_needs_its_helpers_awake(self):
        code = "v_mul_f32 v2, 2.0, v0\nv_mov_b32 v3, v1\nimage_sample v2, v[2:3], s[0:7], s[8:11] dmask:1\n"
        code += "s_waitcnt vmcnt(0)\n" + EXPORT
        in_place = "v_mul_f32 v0, 2.0, v0\n" + code.replace("v[2:3]", "v[0:1]")
        given = {"s0": "image:r8:8,8:mips", "s8": "sampler:linear"}
        keys = {"given": given, "coverage": 0xF7E, "expect": "ok"}
        for wrong in (code, in_place, "s_branch late\nlate: " + code):
            self.assertRegex(self.case(code=1, asm=wrong, **keys), r"(?s)s_wqm_b64.*lanes 1-3,")
        for change in (
            {"asm": "s_wqm_b64 exec, exec\n" + code},
            {
                "asm": "s_mov_b64 s[20:21], exec\ns_wqm_b64 exec, exec\n"
                + in_place.replace("image", "s_mov_b64 exec, s[20:21]\nimage")
            },
            {"asm": code.replace("v[2:3]", "v[0:1]")},
            {"asm": code.replace("image_sample", "image_sample_lz")},
            {"asm": code.replace("mrt0 v2", "mrt0 v0")},
            {"given": given | {"s0": "image:r8:8,8"}},
            {"coverage": 0xF7},
        ):
            with self.subTest(change):
                self.assertNotIn("warning", self.case(**({"asm": code} | keys | change)))

    def test_mistakes_are_refused(self):
        for keys, phrase in (
            ({"attributes": {"attr0.x": [1.0, 2.0]}}, "has 2 values"),
            ({"attributes": {"attr32.x": 1.0}}, "is no attribute"),
            ({"attributes": {"attr0": [1.0, 2.0, 3.0]}}, "list of channels for each vertex"),
            ({"attributes": {"attr0": [[1.0], [2.0, 3.0], [1.0]]}}, "the same 1 to 4 channels"),
            ({"attributes": {"attr0.y": 1.0, "attr0": [[2.0, 3.0]]}}, "attr0.y is given two values"),
            ({"tolerance": {"abs": 2}, "expect": {"picture": f"{KERNELS}/tiles.png"}}, "any picture would pass"),
            ({"barycentrics": [0.5, 0.5], "size": [8, 8]}, "draws a picture"),
            ({"primitives": [0, 1]}, "no values for primitive 1"),
            ({"vertices": 3}, "no meaning for a pixel shader"),
            ({"given": {"v0": 1}}, "is given user SGPRs"),
            ({"given": {"s[0:3]": "image:rgba8:1,1:zeros"}}, "needs 8"),
            ({"given": {"s[0:3]": f"@{KERNELS}/tiles.png"}}, "needs 8"),
            ({"given": {"s0": "buffer:rgb8:iota:u8:9"}}, "use one with alpha"),
            ({"given": {"s0+0": [1, 2], "s0+4": 3}}, "overlaps"),
            ({"given": {"s2": 1}, "user_sgprs": 2}, "'user_sgprs' is 2"),
            ({"given": {"s0": "buffer:nothing"}}, "neither the name"),
            ({"size": [16384, 16384]}, "limit of 67108864 pixels"),
            ({"triangles": [[0, 0], [1, 1]]}, "three vertices"),
            ({"target": "gfx942", "asm": "s_nop 0"}, "no graphics stages"),
            ({"expect": {"mrt8.x": 0}}, "cannot be expected"),
            ({"expect": {"pixel 8,0": {"valid": False}}}, "there is no pixel 8,0"),
        ):
            with self.subTest(phrase):
                self.assertIn(phrase, self.case(code=2, **({"expect": "ok"} | keys)))

    def test_a_wrong_picture_leaves_a_difference(self):
        want = np.full((2, 4, 4), [128, 0, 0, 255], np.uint8)
        want[1, 2, 0], want[0, 0, 0] = 131, 126
        write_png(self.folder / "want.png", want)
        half = {"attr0.x": 0.5}
        self.case(attributes=half, expect={"picture": {"file": "want.png", "within": 3}})
        self.case(attributes=half, tolerance={"abs": 0.012}, expect={"picture": "want.png"})
        text = self.case(code=1, attributes=half, expect={"picture": {"file": "want.png", "within": 2}})
        self.assertIn("more than 2/255 off in 1 pixel", text)
        self.assertIn("pixel 2,1: expected 131,0,0,255, actual 128,0,0,255", text)
        difference = read_png(self.folder / "a.1.gfx900.difference.png")
        self.assertEqual(np.argwhere(difference[..., 0] > 127).tolist(), [[1, 2]])
        self.assertTrue((read_png(self.folder / "a.1.gfx900.actual.png") == [128, 0, 0, 255]).all())

    def test_a_nan_is_no_black(self):
        write_png(self.folder / "black.png", np.full((2, 4, 4), [0, 0, 0, 255], np.uint8))
        nan = "v_mov_b32 v0, 0\nv_mov_b32 v1, 0\nv_writelane_b32 v1, s0, 5\nexp mrt0 v0, v1, off, off done vm"
        keys = {"attributes": None, "asm": nan, "expect": {"picture": "black.png"}}
        self.assertNotIn("NaN", self.case(given={"s0": "-inf"}, **keys))
        told = "channel y of this export is NaN, which the picture shows as 0 (pixel 3,0)"
        self.assertRegex(self.case(code=1, given={"s0": "nan"}, **keys), rf"(?s){re.escape(told)}.*--step 4 --lane 5")
        draw = ["draw", "a.test.yaml", "-o", "nan.png"]
        self.assertIn(f"error: {told}", self.gcnsim(*draw, code=1).stderr)
        [finding] = self.gcnsim_json(*draw, code=1)["findings"]
        self.assertEqual((finding["rule"], finding["line"]), ("nan-export", 4))
        self.case(given={"s0": "nan"}, suppress={"rule": "nan-export"}, **keys)
        self.case(given={"s0": "nan"}, **keys | {"expect": "ok"})

    def test_a_nan_position_is_pointed_out(self):
        vertices = {"asm": "v_mov_b32 v0, 0x7fc00000\nexp pos0 v0, v0, v0, v0 done"}
        pixels = "v_mov_b32 v0, 0\nexp mrt0 v0, off, off, off done vm"
        shown = self.case(attributes=None, asm=pixels, vertex_shader=vertices, size=[4, 4], expect="ok")
        self.assertIn("warning: channel x of this export is NaN, so the vertex's triangle is not drawn", shown)

    def test_a_compute_block_that_is_not_given_is_stated(self):
        keys = {"stage": "compute", "attributes": None, "asm": STORE, "given": {"s0": "buffer:zeros:u32:65"}}
        self.assertIn("assuming block = 64", self.case(groups=1, expect={"s0": {63: 63, 64: 0}}, **keys))
        self.assertNotIn("assuming", self.case(block=8, expect="ok", **keys))

    def test_wrong_pictures_keep_their_own_files(self):
        write_png(self.folder / "black.png", np.zeros((2, 2, 4), np.uint8))
        cases = [{"attributes": {"attr0.x": red}, "expect": {"picture": "../black.png"}} for red in (0.5, 1.0)]
        text = json.dumps({"stage": "pixel", "asm": RED, "target": ["gfx900", "gfx900:xnack-"], "cases": cases})
        for name in ("one/p.test.yaml", "one/p.q.test.yaml", "one/p.test.yml", "One/p.test.yaml"):
            (self.folder / name).parent.mkdir(exist_ok=True)
            self.write(name, text)
        shown = self.gcnsim("test", ".", "../One", code=1, cwd=self.folder / "one").stdout
        names = re.findall(r"actual: (.*)", shown)
        self.assertEqual(len(set(names)), 16, names)
        self.assertEqual([read_png(self.folder / "one" / name)[0, 0, 0] for name in names], [128, 128, 255, 255] * 4)

    def test_compute_writes_an_image(self):
        code = "v_cvt_f32_u32 v3, v0\nimage_store v3, v[0:1], s[0:7] dmask:1 unorm"
        keys = {"stage": "compute", "attributes": None, "asm": code, "given": {"s0": "image:r32f:3,2:zeros"}}
        self.case(block=[3, 2], expect={"s0": [[0, 1, 2], [0, 1, 2]]}, **keys)
        self.case(code=1, block=[3, 1], expect={"s0": [[0, 1, 2], [0, 1, 2]]}, **keys)

    def test_a_file_must_cover_what_was_written(self):
        np.save(self.folder / "four.npy", np.array([0, 1, 2, 0], "f4"))
        code = "v_cvt_f32_u32 v3, v0\nimage_store v3, v[0:1], s[0:7] dmask:1 unorm"
        image = {"stage": "compute", "attributes": None, "asm": code, "given": {"s0": "image:r32f:3,2:zeros"}}
        buffer = image | {"asm": STORE, "given": {"s0": "buffer:zeros:u32:8"}, "user_sgprs": 4}
        self.case(block=[3, 1], expect={"s0": "@four.npy"}, **image)
        for keys, last in (
            (image | {"block": [2, 2], "expect": {"s0": "@four.npy"}}, "element 4"),
            (buffer | {"block": 7, "expect": {"s0": "@four.npy"}}, "element 6"),
            ({"expect": {"mrt0.x": "@four.npy"}}, "lane 63"),
        ):
            self.assertIn(f"the code wrote up to {last};", self.case(code=2, **keys))

    def test_memory_is_not_misread(self):
        for keys, phrase in (
            ({"memory": {"m": [1, 2]}, "given": {"s0": "buffer:rg32f:m"}}, "rg32f reads f32"),
            ({"memory": {"valid": [1]}, "expect": {"valid": 1}}, "names both"),
            ({"memory": {"s0": [0]}, "given": {"s0": "buffer:zeros:u32:1"}, "expect": {"s0": 0}}, "names both"),
        ):
            self.assertIn(phrase, self.case(code=2, **({"asm": "s_nop 0", "expect": "ok"} | keys)))


class Commands(CliTest):
    def draw(self, *arguments):
        self.gcnsim("draw", *arguments, "-o", "out.png")
        return read_png(self.folder / "out.png")

    def test_options_give_triangles_in_perspective(self):
        points, w = [[1, 2], [30, 5], [9, 23], [31, 22], [3, 12], [20, 1]], np.array([1, 4, 2, 1, 1, 3])
        colors = np.random.default_rng(1).random((6, 3)).round(2)
        want = render(
            from_pixels(points, (32, 24)) * w[:, None], (32, 24), lambda at: at.smooth(np.insert(colors, 3, 1, 1)), 1
        )
        vertices = [f"{x},{y},0,{depth}" for (x, y), depth in zip(points, w, strict=True)]
        triangles = ["--triangle", " ".join(vertices[:3]), "--triangle", " ".join(vertices[3:])]
        attribute = "attr0=" + " ".join(",".join(map(str, color)) for color in colors)
        got = self.draw(
            KERNELS / "triangle.s", "--size=32,24", *triangles, "--attribute", attribute, "--background=1,1,1"
        )
        self.assertLessEqual(np.abs(got - want).max(), 1)

    def test_attributes_are_assumed(self):
        got = self.draw(KERNELS / "triangle.s", "--size=3x2", "--rectangle=1,0,2,2")
        self.assertEqual(got[1].tolist(), [[0, 0, 0, 0], [64, 191, 0, 255], [191, 191, 0, 255]])

    def test_a_case_and_options_draw_the_same(self):
        want = read_png(KERNELS / "textured.png")
        self.assertLessEqual(np.abs(self.draw(KERNELS / "textured.test.yaml", "--threads=2") - want).max(), 2)
        from_case = (self.folder / "out.png").read_bytes()
        corners = "list:f32:-3,1,1,0,0,3,1,1,4,0,-3,-7,8,0,12,3,-7,8,4,12"
        shutil.copy(KERNELS / "tiles.png", self.folder / "tïles, 2.png")
        options = ["--given=s0+0=image:mips:@tïles, 2.png", "--given=s0+32=sampler:linear,repeat", "--size=240,120"]
        options += [f"--memory=corners={corners}", "--vertex-given=s0=buffer:rgb32f:stride=20:corners", "--threads=1"]
        options += ["--vertices=0,1,2,2,1,3", "--background=0.6,0.8,1", "--target=gfx700", "-o", "out.png"]
        self.gcnsim("draw", KERNELS / "textured.ll", *options)
        self.assertEqual((self.folder / "out.png").read_bytes(), from_case)

    def test_options_change_a_case(self):
        words = [
            "draw",
            KERNELS / "discard.test.yaml",
            "--case=a disc",
            "--size=4,4",
            "--given=s0=0.2",
            "-o",
            "out.png",
        ]
        result = self.gcnsim_json(*words, "--profile")
        self.assertEqual((result["pixels"], result["discarded"], result["target"]), (16, 12, "gfx700"))

    def test_a_bad_value_names_the_option_or_the_line_that_gave_it(self):
        self.write("red.s", RED)
        case = "file: red.s\nstage: pixel\nfront: left\ncases:\n- expect: ok\n  size: 0\n"
        words = ["draw", self.write("bad.test.yaml", case), "-o", "out.png"]
        self.assert_refused(words, "bad.test.yaml:3: 'left'")
        self.assert_refused([*words, "--front=right"], "--front: 'right'")
        self.assert_refused([*words, "--front=clockwise"], "bad.test.yaml:6: 0")
        self.gcnsim(*words, "--front=clockwise", "--size=2,2")

    def test_a_fault_names_its_pixel_and_keeps_the_old_picture(self):
        code = "v_cmpx_eq_u32 vcc, 0x30021, v2\nglobal_load_dword v0, v[4:5], off\nexp null off, off, off, off done vm"
        self.write("fault.s", code)
        self.write("out.png", "old")
        words = ["draw", "fault.s", "-o", "out.png", "--size=64,4", "--input-ena=persp_center,pos_fixed"]
        finding = self.gcnsim_json(*words, "--trace=t", code=1)["findings"][-1]
        self.assertIn("(pixel 33,3)", finding["message"])
        self.assertEqual((finding["workgroup"], finding["lanes"]), ([3, 0, 0], "0x8"))
        self.assertEqual((self.folder / "out.png").read_text(), "old")
        self.assertIn("global_load_dword", self.gcnsim("trace", "t").stdout)

    def test_printed_exports_name_what_is_approximate(self):
        self.write("root.s", "v_sqrt_f32 v0, 2.0\nexp pos0 v0, v0, v0, v0 done\ns_endpgm\n")
        self.assertIn("may differ from hardware for v_sqrt_f32", self.gcnsim("root.s", "--stage=vertex").stderr)

    def test_a_picture_of_a_target_with_no_exports_says_so(self):
        self.write("depth.s", "exp mrtz v0, off, off, off done vm\ns_endpgm\n")
        words = ("draw", "depth.s", "-o", "depth.png", "--size=4,4")
        self.assertIn("'show' can choose mrtz", self.gcnsim(*words).stderr)
        self.assertNotIn("warning", self.gcnsim(*words, "--show=mrtz").stderr)

    def test_bad_usage(self):
        shader = KERNELS / "triangle.s"
        self.assert_refused(["draw", shader], "-o OUT.png")
        self.assert_refused(["draw", shader, "-o", "a.png", "--size=0,4"], "--size: ")
        self.assert_refused(["draw", shader, "-o", "a.png", "--given=s0"], "--given s0")
        self.assert_refused(["draw", shader, "-o", "a.png", "--show=pos0"], "mrt0 to mrt7")
        self.assert_refused(["draw", shader, "-o", "a.png", "--background=0,128,0"], "from 0 to 1", "128")
        self.assert_refused(["draw", KERNELS / "triangle.test.yaml", "-o", "a.png"], "--case")
        self.assert_refused(["draw", KERNELS / "squares.test.yaml", "-o", "a.png", "--case=x"], "no case 'x'")
        self.assert_refused([shader, "--given=s0=1"], "--stage")
        self.assertFalse((self.folder / "a.png").exists())

    def test_run_shows_exports_and_buffers(self):
        words = [
            self.write("red.s", RED),
            "--stage=pixel",
            "--attribute=attr0.x=1.0,3.0,5.0",
            "--barycentrics=0.5,0.25",
        ]
        self.assertEqual(self.gcnsim_json(*words)["exports"], {"mrt0.x": ["0x40400000"] * 64})
        self.assertRegex(self.gcnsim(*words).stdout, r"mrt0:\n  \[ 0\] +3 +- +- +-\n")
        words = ["--stage=compute", "--grid=3", "--given=s0=buffer:zeros:u32:4", "--given=s4=10", "--save=s0=out.npy"]
        self.assertIn("s0[0..2] (u32):\n  [0]  10  11  12\n", self.gcnsim(self.write("store.s", STORE), *words).stdout)
        self.assertEqual(np.load(self.folder / "out.npy").tolist(), [10, 11, 12, 0])

    def test_the_bundled_pictures_are_the_scripts(self):
        subprocess.run(
            [sys.executable, "-B", ROOT / "tests" / "graphics" / "make_pictures.py", self.folder], check=True
        )
        for name in ("tiles.png", "triangle.png", "discard.png", "textured.png"):
            self.assertLessEqual(np.abs(read_png(self.folder / name) - read_png(KERNELS / name)).max(), 1)


if __name__ == "__main__":
    main()
