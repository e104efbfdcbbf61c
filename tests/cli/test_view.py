"""gcnsim view without a display."""

import shutil
import struct

from support import GCNSIM, ROOT, main
from view_support import EXCHANGE, LAUNCH, ViewTest


class Screenshots(ViewTest):
    def shoot(self, *options, words=LAUNCH):
        self.gcnsim("view", *words, "--screenshot", "out.png", *options, env=self.environment)
        return self.last_frame()

    def test_each_size_is_tidy_and_has_every_lane(self):
        for size in ((640, 400), (1280, 720), (1920, 1080), (2560, 1440)):
            with self.subTest(size):
                frame = self.shoot("--window", "{}x{}".format(*size), "--step", "8", "--lane", "37", "--keys", "x")
                self.assertEqual(struct.unpack(">II", (self.folder / "out.png").read_bytes()[16:24]), size)
                self.assert_tidy(frame)
                lanes = [f"{(lane + 64) ** 2:08x}" for lane in range(64)]
                rows = [" ".join([str(first), *lanes[first : first + 8]]) for first in range(0, 64, 8)]
                self.assertEqual([row.replace("0x", "") for row in frame.rows("Lanes")[1:]], rows)
                self.assertFalse(any(text["cut"] for text in frame.within("Lanes")))

    def test_each_panel_and_wide_format_is_tidy(self):
        for size, keys in (("1280x720", "xxxxxx"), ("1280x720", "X"), ("800x500", "XXX5"), ("640x400", "8+++z")):
            with self.subTest(keys):
                self.assert_tidy(self.shoot("--window", size, "--step", "end", "--keys", keys))

    def test_why_crosses_into_the_other_wave(self):
        frame = self.shoot("--workgroup", "1", "--step", "end", "--select", "v4[37]")
        self.assertEqual(frame.position, "exchange: workgroup 1,0,0 wave 0 step 15 lane 37, v4")
        chain = [row[2:] for row in frame.rows("Why")[1:6]]
        self.assertEqual(
            chain,
            [
                "v4[37] = 10202 v_add_u32_e32 v4, 1, v3 12 8",
                "v3[37] = 10201 ds_read_b32 v3, v1 11 7",
                "lds[0x194] = 10201 ds_write_b32 v1, v2 7 w1 3",
                "v2[37] = 10201 v_mul_lo_u32 v2, v0, v0 6 w1 2",
                "v0[37] = 101 work-item id x",
            ],
        )

    def test_it_opens_on_what_a_store_stores(self):
        self.assertTrue(self.shoot("--step", "3", "--lane", "5").position.endswith("step 3 lane 5, v2"))

    def test_the_listing_has_the_profile_and_the_findings_are_listed(self):
        self.write("strided.s", EXCHANGE.replace("v1, 2, v0", "v1, 3, v0"))
        frame = self.shoot("--window", "1920x1080", words=("strided.s", "--grid=192", "--block=64", "--check=waitcnt"))
        self.assertIn("7 ds_write_b32 v1, v2 2 bank conflicts 3 64", frame.rows("Listing"))
        self.assertIn("17 v_sqrt_f32_e32 v5, v5 3 40", frame.rows("Listing"))
        self.assertRegex(frame.rows("Findings")[1], "waitcnt .* line 12")

    def test_a_value_that_is_yet_to_come_is_pointed_out(self):
        self.assertEqual(self.shoot("--select", "lds[0x194]").rows("Why")[-1], "It is written later; w goes there.")

    def test_large_numbers_are_not_cut(self):
        words = (ROOT / "kernels" / "squares.s", "--groups=1001", "--arg=out=zeros:u32:16M", "--trace-group=1000")
        frame = self.shoot("--select", "out[12345678]", words=words)
        self.assertTrue(frame.rows("Timeline")[1].startswith("wg 1000 w0"))
        self.assertFalse(any(text["cut"] for text in frame.within("Memory")))

    def test_guessed_hex_is_not_taken_for_decimal(self):
        self.write(
            "t.test.yaml", "asm: s_add_u32 s2, s0, s1\ncases: [{given: {s0: 0x10000000, s1: 10000000}, expect: ok}]"
        )
        self.assertIn("s0 0x10000000 s1 10000000", self.shoot(words=["t.test.yaml"]).rows("Scalars")[1])

    def test_a_buffer_is_shown_in_its_type(self):
        self.write(
            "t.test.yaml",
            "asm: 'global_load_dwordx2 v[2:3], v[0:1], off'\nmemory: {y: 'iota:f64:64'}\n"
            "cases: [{given: {'v[0:1]': {value: y, step: 8}}, expect: ok}]",
        )
        self.assertIn("[4] 4 5 6 7", self.shoot("--select", "y[5]", words=["t.test.yaml"]).rows("Memory"))

    def test_the_prompt_goes_places(self):
        for keys, position in (
            (r"/line 11\n/wave 1\n/lane 5\n", "0,0,0 wave 1 step 7 lane 5"),
            (r"/done\n/workgroup 1\n", "1,0,0 wave 0 step 14 lane 0"),
            (r"/9\n/v2[3]\nW", "0,0,0 wave 0 step 2 lane 3"),
        ):
            self.assertIn(position, self.shoot("--keys", keys).position)
        self.assertIn("no lane 64", self.shoot("--keys", r"/v2[64]\n").message)

    def test_a_workgroup_that_was_left_out_is_recorded_on_the_way(self):
        frame = self.shoot("--trace-group", "0", "--step", "3", "--keys", "g")
        self.assertIn("workgroup 1,0,0 wave 0 step 3", frame.position)

    def test_hostile_source_stays_text(self):
        comment = " // \x1b[2J %s%n \u202e\u00e9 ".encode() + b"\xff" + b"long " * 1000
        self.write("%s.s", EXCHANGE.encode().replace(b"v1, 2, v0", b"v1, 2, v0" + comment))
        frame = self.shoot("--keys", "z", words=("%s.s",))
        self.assert_tidy(frame)
        self.assertTrue(any("\\x1b[2J %s%n \u202e\u00e9 \\xfflong" in row for row in frame.rows("Listing")))
        self.assertIn("%s.s:5", frame.rows("Listing")[0])

    def test_bad_options_and_a_missing_display_are_named(self):
        for options, phrase in (
            ((), "there is no display"),
            (("--window", "10x10"), "from 640x400"),
            (("--scale", "nan"), "from 0.5 to 4"),
            (("--select", "v999"), "no register v999"),
            (("--screenshot", "./exchange.s"), "would replace"),
            (("--arg=@" + self.write("data", "old").name, "--screenshot", "data"), "would replace"),
            (("--screenshot", "nowhere/out.png"), "nowhere/out.png"),
        ):
            self.assertIn(phrase, self.gcnsim("view", "exchange.s", *options, code=2, env=self.environment).stderr)

    def test_without_the_viewer_it_says_what_to_install(self):
        alone = shutil.copy(GCNSIM, self.folder)
        self.assertIn("libsdl2-dev", self.gcnsim("view", "exchange.s", code=2, executable=alone).stderr)


if __name__ == "__main__":
    main()
