"""What the viewer's tests share: a kernel whose steps can be counted by hand, and frames as the viewer logs them."""

import json
import os
import unittest
from pathlib import Path

from support import GCNSIM, CliTest

# Each work-item reads the square that its partner in the other wave put in LDS. Step N is instruction N.
EXCHANGE = """\
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.globl exchange
.type exchange, @function
exchange:
    v_lshlrev_b32 v1, 2, v0
    v_mul_lo_u32 v2, v0, v0
    ds_write_b32 v1, v2
    s_waitcnt lgkmcnt(0)
    s_barrier
    v_xor_b32 v1, 256, v1
    ds_read_b32 v3, v1
    v_add_u32 v4, 1, v3
    v_cmpx_gt_u32 vcc, 40, v0
    s_cbranch_execz done
    v_cvt_f32_i32 v5, v0
    v_sub_f32 v5, 0x42100000, v5
    v_sqrt_f32 v5, v5
done:
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel exchange
    .amdhsa_group_segment_fixed_size 512
    .amdhsa_next_free_sgpr 2
    .amdhsa_next_free_vgpr 6
.end_amdhsa_kernel
"""
LAUNCH = ("exchange.s", "--grid", "256", "--block", "128", "--check=waitcnt")


class Frame:
    def __init__(self, line):
        frame = json.loads(line)
        self.position, self.message, self.size = frame["position"], frame["message"], frame["size"]
        self.panels, self.texts, self.pictures = frame["panels"], frame["texts"], frame["pictures"]

    def within(self, panel):
        left, top, width, height = self.panels[panel]
        return [t for t in self.texts if 0 <= t["area"][0] - left < width and 0 <= t["area"][1] - top < height]

    def rows(self, panel=None):
        """The words of each row, with one blank between them."""
        rows = {}
        for text in sorted(self.within(panel) if panel else self.texts, key=lambda text: text["area"][1::-1]):
            x, y, width, _ = text["area"]
            words, end = rows.get(y, ("", x))
            rows[y] = (words + " " * (x > end) + text["text"], x + width)
        return [" ".join(words.split()) for words, _ in rows.values()]

    def middle_of(self, panel, words):
        x, y, width, height = next(t["area"] for t in self.within(panel) if t["text"].strip() == words)
        return x + width // 2, y + height // 2


@unittest.skipUnless(Path(GCNSIM).with_name("gcnsim-view").exists(), "the viewer was not built")
class ViewTest(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.write("exchange.s", EXCHANGE)

    def setUp(self):
        self.log = self.write("frames.jsonl", "")
        self.environment = {key: value for key, value in os.environ.items() if not key.endswith(("DISPLAY", "DRIVER"))}
        self.environment["GCNSIM_VIEW_LOG"] = str(self.log)

    def last_frame(self):
        lines = self.log.read_bytes().split(b"\n")[:-1]
        return Frame(lines[-1]) if lines else None

    def assert_tidy(self, frame):
        """No text may overlap another, or cross the edge of the frame or of a panel."""
        boxes = sorted((y, x, y + height, x + width) for x, y, width, height in (t["area"] for t in frame.texts))
        for index, (top, left, bottom, right) in enumerate(boxes):
            self.assertTrue(min(top, left) >= 0 and right <= frame.size[0] and bottom <= frame.size[1], boxes[index])
            for other in boxes[index + 1 :]:
                if other[0] >= bottom:
                    break
                self.assertTrue(other[1] >= right or other[3] <= left, f"{boxes[index]} overlaps {other}")
        for panel, (left, top, width, height) in frame.panels.items():
            for text in frame.within(panel):
                x, y, text_width, text_height = text["area"]
                self.assertTrue(x + text_width <= left + width and y + text_height <= top + height, text)
