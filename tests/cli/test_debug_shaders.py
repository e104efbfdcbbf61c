"""Pixels, textures and failed tests in `gcnsim debug` and in screenshots of `gcnsim view`."""

import json
import re
import unittest
from pathlib import Path

import numpy as np
from shader_support import RAMP, expected_ramp, picture_of, ramp, write_examples
from support import GCNSIM, ROOT, CliTest, main
from test_stages import read_png
from view_support import LAUNCH, ViewTest

from rendering import write_png  # isort: skip

OLD_DRAW = ROOT / "tests" / "trace" / "version1_draw.trace"
ATTRIBUTES = ("--attribute=attr0.x=0.0,1.0,0.0", "--attribute=attr0.y=0.0,0.0,1.0")

# Texel 2,1 of a texture of 4 by 2 covers the whole picture.
SAMPLE = """\
    v_mov_b32 v2, 0x3f200000
    v_mov_b32 v3, 0x3f400000
    image_sample_lz v[4:7], v[2:3], s[0:7], s[8:11] dmask:0xf
    s_waitcnt vmcnt(0)
    exp mrt0 v4, v5, v6, v7 done vm
    s_endpgm
"""
TEXTURE = np.arange(32, dtype=np.uint8).reshape(2, 4, 4) * 8
SAMPLED = ("draw", "sample.s", "-o", "out.png", "--size=4,4", "--given=s0=image:@texture.png")
SAMPLED += ("--given=s8=sampler:nearest,u=mirror,v=clamp,w=repeat,bias=-1.5",)

# Two triangles cover the top left corner, and a third covers one pixel.
OVERDRAW = (
    "draw",
    "flat.s",
    "-o",
    "out.png",
    "--size=8,8",
    "--flat=attr0",
    "--attribute=attr0.x=.2,.2,.2,.4,.4,.4,1.,1.,1.",
)
OVERDRAW += ("--triangle=0,0 4,0 0,4", "--triangle=0,0 3,0 0,3", "--triangle=7,7 8.5,7 7,8.5")
FLAT = "s_mov_b32 m0, s0\n s_nop 0\n v_interp_mov_f32 v0, p0, attr0.x\n exp mrt0 v0, off, off, off done vm\n s_endpgm"


NAMED = """\
#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int kind;
layout(location = 0) out vec4 color;
layout(location = 1) out int label;
layout(binding = 0) uniform sampler2D wall;
void main() {
    color = texelFetch(wall, ivec2(uv * vec2(4, 2)), 0) + vec4(0, 0, uv.x, 0);
    label = kind + 1;
}
"""

# std140 puts each element 16 bytes after the one before.
PADDED = """\
#version 450
layout(local_size_x = 4) in;
layout(std140, binding = 0) buffer Values { uint values[4]; };
void main() { values[gl_LocalInvocationIndex] = gl_LocalInvocationIndex + 1; }
"""


def write_shaders(test):
    write_examples(test)
    test.write("sample.s", SAMPLE)
    test.write("flat.s", FLAT)
    write_png(test.folder / "texture.png", TEXTURE)


class Terminal(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        write_shaders(cls)

    def debug(self, commands, *words, code=0):
        done = self.gcnsim("debug", *words, input=commands.replace("; ", "\n"), code=code)
        return done.stderr if code else done.stdout

    def record_ramp(self, *options):
        self.gcnsim("test", "ramp.test.yaml", "--trace=ramp.trace", *options, code=1)
        return "ramp.trace"

    def test_a_pixel_leads_to_its_lane_and_export(self):
        shown = self.debug(
            "info pixel; print attr0.y; why mrt0.g; why #3; print v5[19]; print v4[19]",
            self.record_ramp(),
            "--pixel=9,5",
        )
        for line in (
            "workgroup (1,0,0), wave 0, lane 19, step 10; pixel 9,5",
            "lane 19: pixel 9,5, quad 4, bottom right, primitive 0\nin  attr0 = (0.59375, 0.34375)\n",
            "out mrt0 = (0.5938, 0.3438, 0, 1), colour 151,88,0,255\nThe test expects the colour 151,200,0,255",
            "attr0.y = 0.34375\n",
            "#3     attr0.y (v3[19]) = 0.34375  ...\n",
            "attr0.y.p20 = 1  from the launch: vertex 2 minus vertex 0",
            "v5[19] = 0x3c000000 (0, 1)",
            "v4[19] = 0x358038c0 (0.5938, 0.3438)",
        ):
            self.assertIn(line, shown)
        self.assertNotIn("lds[", shown)
        self.assertIn("lane 19, step 2; pixel 9,5", self.debug("", "ramp.trace", "--pixel=9,5", "--step=2"))
        self.assertIn(
            "colour 151,88,0,255, later at step 10", self.debug("goto 1; print mrt0", "ramp.trace", "--pixel=9,5")
        )

    def test_a_discarded_pixel_leads_to_the_condition(self):
        shown = self.debug("pixel 15,2; why exec[61]; info lanes", self.record_ramp())
        self.assertIn("This export discards the lane's pixel", shown)
        self.assertRegex(shown, r"exec\[61\] = 0  <- v_cmpx_neq_f32")
        self.assertIn("quad 15, primitive 0:  [60] 14,2  ~[61] 15,2 discarded  [62] 14,3  ~[63] 15,3 discarded", shown)

    def test_the_pictures_are_whole_even_if_the_steps_are_not(self):
        trace = self.record_ramp("--trace-group=2")
        shown = self.debug("picture drawn.png; picture expected e.png; picture difference", trace)
        np.testing.assert_array_equal(read_png(self.folder / "drawn.png"), picture_of(ramp))
        np.testing.assert_array_equal(read_png(self.folder / "e.png"), picture_of(expected_ramp))
        self.assertIn("1 pixel is more than 0/255 off; the worst is 9,5", shown)
        self.assertIn("    4 .........X......\n", shown)
        self.assertIn("workgroup (1,0,0)", self.debug("pixel 9,5", trace, code=2))

    def test_a_pixel_beyond_the_size_limit_is_recorded_when_it_is_asked_for(self):
        words = (
            "draw",
            "ramp.s",
            "-o",
            "big.png",
            "--size=256,128",
            *ATTRIBUTES,
            "--background=0,0,1",
            "--trace-limit=128K",
        )
        done = self.gcnsim("debug", *words, input="picture seen.png\npixel 254,127\n")
        self.assertIn("recording workgroup (511,0,0)", done.stderr)
        self.assertIn("workgroup (511,0,0), wave 0, lane 62, step 10; pixel 254,127", done.stdout)
        np.testing.assert_array_equal(read_png(self.folder / "seen.png"), read_png(self.folder / "big.png"))

    def test_a_picture_that_did_not_fit_is_not_shown_as_blank(self):
        write_png(self.folder / "noise.png", np.random.default_rng(1).integers(0, 256, (96, 96, 4), np.uint8))
        floor = (
            "draw",
            ROOT / "kernels" / "textured.ll",
            "-o",
            "o.png",
            "--size=96,96",
            "--given=s0+0=image:@noise.png",
        )
        self.gcnsim(*floor, "--given=s0+32=sampler:nearest", "--trace=small", "--trace-limit=32K", "--trace-group=0")
        self.assertIn("had no room for its picture", self.debug("picture", "small", code=2))
        self.assertIn("The trace has no copy of the image", self.debug("texture t.png", "small"))

    def test_fragments_and_helper_lanes(self):
        shown = self.debug("pixel 0,0; pixel; pixel 0,0 #1; pixel 7,7; info lanes; lane 20; pixel", *OVERDRAW)
        self.assertIn("  fragment 1: primitive 0, workgroup 0, lane 0, colour 51,0,0,255\n", shown)
        self.assertRegex(shown, r"\* fragment 2: primitive 1, workgroup 0, lane \d+, colour 102,0,0,255, visible\n")
        self.assertRegex(shown, r"lane 0, step 4; pixel 0,0.*\n.*\n   mrt0 = 0.2, colour 51")
        self.assertRegex(
            shown, r"primitive 2:  ~\[\d+\] 6,6 helper  ~\[\d+\] 7,6 helper  ~\[\d+\] 6,7 helper  \[\d+\] 7,7\n"
        )

    def test_other_colour_formats(self):
        self.write("unorm.s", RAMP.replace("0x3c000000", "0x33330000"))
        shown = self.debug(
            "print v5[0]", "draw", "unorm.s", "-o", "o.png", *ATTRIBUTES, "--color-formats=unorm16", "--pixel=0,0"
        )
        self.assertRegex(shown, r"mrt0 = \(.*, 0, 0\.2\), colour \d+,\d+,0,51\nv5\[0\] = 0x33330000\n")

    def test_descriptors_and_the_whole_texture(self):
        shown = self.debug("info descriptors; print s[8:11]; why mrt0.x; texture t.png", *SAMPLED, "--pixel=1,1")
        self.assertIn("1: s[0:7] at step 3, image: 2D, 4x2, rgba8, 1 level, at 0x", shown)
        self.assertEqual(
            shown.count("sampler: mag=nearest,min=nearest,mip=nearest,u=mirror,v=clamp,w=repeat,bias=-1.5"), 2
        )
        self.assertIn("texel[2,1] = 0xd8d0c8c0  input memory: level 0, (0.753, 0.784, 0.816, 0.847)", shown)
        self.assertRegex(shown, r"v2\[3\] = 0.625  <- v_mov_b32")
        np.testing.assert_array_equal(read_png(self.folder / "t.png"), TEXTURE)

    def test_a_vertex_shader(self):
        words = (ROOT / "kernels" / "textured.test.yaml", "--target=gfx900", "--trace-group=0", "--lane=5")
        shown = self.debug("info vertex; info descriptors; pixel 120,110", *words)
        self.assertIn("lane 5: vertex 3\nout pos0 = (3, -7, 0, 8), later at step 5\nout param0 = (4, 12)", shown)
        self.assertRegex(shown, r"buffer: 4 elements, stride 20, rgb32f, at 0x\w+ \(corners\)")
        self.assertRegex(shown, r"launch 2: .*\n.*; pixel 120,110")

    def test_format_1_has_attributes_and_exports_but_no_pixels(self):
        shown = self.debug("workgroup 1; lane 48; goto end; info pixel; why attr0.x", OLD_DRAW)
        self.assertIn("in  attr0 = (0.0625, -0.1875)\nout mrt0 = (0.03906, 0.625, 1, 1), colour 10,159,255,255", shown)
        self.assertIn("attr0.x.p10 = 2", shown)
        self.assert_refused(["debug", OLD_DRAW, "--pixel=1,1"], "the trace has no pixels")

    def test_the_printed_trace_says_which_tests_failed(self):
        self.gcnsim("test", "values.test.yaml", "--trace=values.trace", code=1)
        for options in ([], ["--summary"]):
            endings = re.findall(r"(?m)^launch \d: ([^[\n]*)$", self.gcnsim("trace", "values.trace", *options).stdout)
            self.assertEqual(endings[:3], ["ok; test passed", "test failed", "test failed"])
        launches = self.gcnsim_json("trace", "values.trace")["launches"]
        self.assertEqual([launch["test"] for launch in launches[:3]], ["passed", "failed", "failed"])
        end = json.loads(self.gcnsim("trace", "values.trace", "--launch=2", "--jsonl").stdout.splitlines()[-1])
        self.assertEqual((end["type"], end["status"], end["test"]), ("end", "ok", "failed"))

    def test_a_failed_test_shows_what_it_expected(self):
        self.gcnsim("test", "values.test.yaml", "--trace=values.trace", code=1)
        commands = (
            "info launches; launch 2; info test; failure; print v1[40]; print v1[6]; launch 3; failure; print out[70]"
        )
        shown = self.debug(commands, "values.trace")
        self.assertRegex(shown, r"passes .*: ok; test passed\n.*register .*\d: test failed\n")
        self.assertIn("The test FAILED: v1 is wrong in lanes 5,40; lane 5: expected 9, actual 2", shown)
        self.assertRegex(
            shown, r"failure 1: values.test.yaml:10: v1 is wrong.*\n.*\n  lane 5 +u32 +0x00000009  9 +0x00000002  2"
        )
        self.assertIn("v1[40] = 0x00000002 (2); the test expects 8\nv1[6] = 0x00000002 (2)\n", shown)
        self.assertIn("workgroup (1,0,0), wave 0, lane 6, step 7", shown)
        self.assertIn("out[70] = 0x00001324 (4900); the test expects 4901", shown)

    def test_a_wrong_export_in_a_recording_of_another_launch(self):
        text = (ROOT / "kernels" / "textured.test.yaml").read_text().replace("[4.0, 12.0]}", "[4.0, 13.0]}")
        for name in ("textured.ll", "textured.png", "tiles.png"):
            self.write(name, (ROOT / "kernels" / name).read_bytes())
        self.write("t.test.yaml", text)
        shown = self.debug(
            "failure; print param0.y", "t.test.yaml", "--target=gfx900", "--trace-launch=2", "--trace-group=0"
        )
        self.assertIn("vertex 5: expected 13, actual 12", shown)
        self.assertIn("param0.y = 12; the test expects 13", shown)

    @unittest.skipUnless(Path(GCNSIM).with_name("vulkan").exists(), "the Vulkan driver was not built")
    def test_glsl_goes_by_its_own_names(self):
        self.write("named.frag", NAMED)
        words = ("draw", "named.frag", "-o", "o.png", "--size=4,4", "--arg=wall=image:@texture.png", "--arg=kind=-3")
        shown = self.debug("info pixel; info descriptors; why color.b; list; texture wall w.png", *words, "--pixel=2,3")
        for line in (
            "in  uv (attr0) = (0.625, 0.875)",
            "in  kind (attr1) = -3",
            "out color (mrt0) = ({!s}, {!s}, {!s}, {!s})".format(
                *TEXTURE[1, 2] / np.float32(255) + np.float32([0, 0, 0.625, 0])
            ),
            "out label (mrt1) = -2",
            "(wall)",
            "wall[2,1] = 0xd8d0c8c0",
        ):
            self.assertIn(line, shown)
        self.assertRegex(shown, r"uv\.x \(v\d+\[\d+\]\) = 0\.625  \.\.\.")
        self.assertRegex(shown, r"exp mrt\d .*  ; (color|label)")
        np.testing.assert_array_equal(read_png(self.folder / "w.png"), TEXTURE)

    def test_a_wrong_value_in_a_padded_field(self):
        self.write("padded.comp", PADDED)
        self.write("p.test.yaml", "file: padded.comp\ncases: [{name: p, groups: 1, expect: {values: [1, 2, 9, 4]}}]")
        shown = self.debug("failure; print mem[values+32]", "p.test.yaml")
        self.assertRegex(shown, r"(?s)lane 2, .*\(3\); the test expects 9")

    def test_mistakes(self):
        trace = self.record_ramp()
        for words, cause in (
            ([trace, "--pixel=16,0"], "there is no pixel 16,0; the last is 15,15"),
            ([trace, "--pixel=3"], "give X,Y"),
            ([trace, "--pixel=-1,0"], "give X,Y"),
            ([trace, "--pixel=1,1", "--lane=2"], "leave out --lane"),
            ([*OVERDRAW, "--pixel=5,5"], "no primitive covers pixel 5,5"),
        ):
            self.assert_refused(["debug", *words], cause)
        errors = self.debug("picture mrt3; picture sky; texture; why mrt0; failure 2; pixel 1,1 #2", trace, code=2)
        for cause in (
            "no picture of mrt3",
            "usage: picture",
            "uses no image",
            "such as mrt0.x",
            "no failure 2",
            "has 1 fragment",
        ):
            self.assertIn(cause, errors)


class Viewer(ViewTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        write_shaders(cls)

    def shoot(self, *words):
        self.gcnsim("view", *words, "--screenshot=shot.png", env=self.environment)
        return self.last_frame()

    def colors_at(self, frame, x, y, size=(16, 16)):
        """How the screenshot shows this pixel in each picture."""
        points = [
            (top + int((y + 0.5) * height / size[1]), left + int((x + 0.5) * width / size[0]))
            for left, top, width, height in frame.pictures
        ]
        shot = read_png(self.folder / "shot.png", row_count=points[0][0] + 1)
        return [tuple(shot[point][:3]) for point in points]

    def test_panels_appear_only_where_they_apply(self):
        self.assertFalse({"Picture", "Shader", "Test"} & set(self.shoot(*LAUNCH, "--keys=mhd\\t\\t").panels))

    def test_three_pictures_at_each_size(self):
        for size in ("640x400", "1280x720", "1920x1080"):
            with self.subTest(size):
                frame = self.shoot("ramp.test.yaml", "--pixel=2,14", "--window", size)
                self.assert_tidy(frame)
                self.assertIn("test failed", frame.rows()[0])
                self.assertNotIn(" ok ", frame.rows()[0])
        self.assertIn("out mrt0 0.1562 0.9062 0 1", frame.rows("Shader"))
        self.assertIn("lane 36 → mrt0 (0.1562, 0.9062, 0, 1)", frame.rows("Listing"))
        self.assertIn("v4[36] = (0.1562, 0.9062)", frame.rows("Lanes")[0])
        self.assertIn("pixel 9,5 expected 151,200,0,255 actual 151,88,0,255", frame.rows("Test"))

    def test_the_pictures_have_the_right_colours(self):
        frame = self.shoot("ramp.test.yaml", "--window=640x400", "--keys=mz")
        self.assertEqual(self.colors_at(frame, 9, 5), [(151, 88, 0), (151, 200, 0), (184, 0, 0)])

    def test_a_texture_and_a_single_channel(self):
        frame = self.shoot(*SAMPLED, "--pixel=1,1", "--window=640x400", "--keys=maaaz")
        self.assert_tidy(frame)
        self.assertIn("2D, 4x2, rgba8, 1 level lane 3 uses 1 texel here", frame.rows("Picture"))
        self.assertEqual(self.colors_at(frame, 1, 0, size=(4, 2)), [(TEXTURE[0, 1, 1],) * 3])

    def test_helper_lanes_and_fragments(self):
        frame = self.shoot(*OVERDRAW, "--keys=/pixel 0,0\\n")
        self.assert_tidy(frame)
        self.assertIn("frag primitive 0 51,0,0,255 drawn over", frame.rows("Shader"))
        self.assertIn(" h ", " ".join(frame.rows("Lanes")))
        self.assertIn("lane 0,", self.shoot(*OVERDRAW, "--pixel=0,0", "--keys=h\\d\\d\\d\\n").position)

    def test_it_opens_on_the_failed_case_and_visits_each_wrong_value(self):
        self.gcnsim("test", "values.test.yaml", "--trace=values.trace", code=1)
        frame = self.shoot("values.trace", "--keys=dd")
        self.assert_tidy(frame)
        self.assertIn("register gfx900 test failed", frame.rows()[0])
        self.assertEqual(frame.rows("Test")[2:], ["lane 5 expected 9 actual 2", "lane 40 expected 8 actual 2"])
        self.assertIn("v1[40] = 2 expected 8", frame.rows("Lanes")[0])
        frame = self.shoot("values.trace", "--launch=3", "--keys=D")
        self.assertTrue(frame.position.endswith("workgroup 1,0,0 wave 0 step 7 lane 36, out[100]"), frame.position)
        self.assertIn("expected 7", frame.rows("Why")[0])
        frame = self.shoot("values.trace", "--launch=1")
        self.assertIn("test passed", frame.rows()[0])
        self.assertNotIn("Test", frame.panels)


if __name__ == "__main__":
    main()
