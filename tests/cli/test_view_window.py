"""Drives the real window on an X server of its own. Each step waits for the frame that it should lead to."""

import os
import shutil
import subprocess
import time
import unittest

from shader_support import write_examples
from source_support import OPENCL, line_of, record
from support import GCNSIM, main
from view_support import LAUNCH, ViewTest

PATIENCE = 120  # seconds; only a failure waits so long


@unittest.skipUnless(shutil.which("Xvfb") and shutil.which("xdotool"), "needs Xvfb and xdotool")
class WindowTest(ViewTest):
    words = LAUNCH

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        reader, writer = os.pipe()
        command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x720x24", "-dpi", "96", "-noreset"]
        command += ["-nolisten", "tcp", "-extension", "GLX", "-r"]
        server = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
        cls.addClassCleanup(server.wait)
        cls.addClassCleanup(server.terminate)
        os.close(writer)
        with os.fdopen(reader) as answer:
            cls.display = f":{int(answer.readline())}"

    def setUp(self):
        super().setUp()
        self.environment["DISPLAY"] = self.display
        # SDL looks for the desktop's message bus, and that library keeps some memory to the end.
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"
        self.environment["LSAN_OPTIONS"] = f"suppressions={self.write('leaks', 'leak:libdbus-1.so')}"
        self.start(*self.words)

    def start(self, *arguments):
        self.log.write_text("")
        self.viewer = subprocess.Popen(
            [GCNSIM, "view", *arguments], cwd=self.folder, env=self.environment, stderr=subprocess.PIPE, text=True
        )
        self.addCleanup(self.viewer.communicate)
        self.addCleanup(self.viewer.kill)
        self.expect("workgroup 0,0,0 wave 0 step 1 lane 0")
        self.window = self.xdotool("search", "--sync", "--name", "gcnsim").split()[0]
        self.xdotool("windowfocus", "--sync", self.window)

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self.environment, text=True, timeout=PATIENCE)

    def wait_until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not ((frame := self.last_frame()) and holds(frame)):
            if self.viewer.poll() is not None:
                self.fail(self.viewer.stderr.read())
            self.assertLess(time.monotonic(), deadline, frame and (frame.position, frame.rows()))
            time.sleep(0.01)
        self.frame = frame

    def expect(self, position, message=""):
        self.wait_until(lambda frame: position in frame.position and message in frame.message)

    def press(self, keys, position, message=""):
        self.xdotool("key", *keys.split())
        self.expect(position, message)

    def click(self, x, y, *options, button=1):
        self.xdotool("mousemove", "--window", self.window, x, y, "click", *options, button)

    def quit(self):
        self.xdotool("key", "q")
        self.assertEqual(self.viewer.wait(PATIENCE), 0, self.viewer.stderr.read())


class Window(WindowTest):
    def test_keys(self):
        self.press("s s s Right Right Left", "step 4 lane 1, v2")
        self.assertIn("step 4 lane 1", self.xdotool("getwindowname", self.window))
        self.assertEqual(self.frame.rows("Lanes")[1], "0 0 1 4 9 16 25 36 49")
        self.assertEqual(self.frame.rows("Memory")[1], "0x0 0 1 4 9 16 25 36 49")
        self.press("shift+s", "step 3 ")
        self.press("b", "step 5 ", "Barrier")
        self.press("f", "step 8 ", "[waitcnt]")
        self.press("e", "step 10 ", "lanes on here: 0-39")
        self.press("n", "step 14 lane 37, v5", "NaN")
        self.press("shift+w", "step 13 lane 37", "Write")
        self.press("u", "step 14 lane 37")
        self.press("Home Down Down p", "step 1 ", "Breakpoint 1 at exchange+0xc")
        self.press("c", "wave 0 step 3 ", "Breakpoint 1")
        self.press("c c", "wave 1 step 3 ", "Breakpoint 1")
        self.press("g shift+v", "workgroup 1,0,0 wave 0 step 3 ")
        self.xdotool("type", "/lds[0x194]")
        self.press("Return w", "workgroup 1,0,0 wave 1 step 4 lane 37, lds[0x194]", "(0 -> 10201)")
        self.xdotool("key", "question")
        self.wait_until(lambda frame: any("Move; with Shift, backward" in row for row in frame.rows()))
        self.xdotool("key", "Escape")
        self.quit()

    def test_mouse_in_source(self):
        self.quit()
        self.start(record(self.folder, "O0.trace", OPENCL, "-O0"))
        self.xdotool("type", f"/line {line_of('before')}")
        self.xdotool("key", "Return")
        self.wait_until(lambda frame: f"{line_of('before')} ▶ int total = 0; // before" in frame.rows("Source"))
        _, y = self.frame.middle_of("Source", str(line_of("loop")))
        self.click(self.frame.panels["Source"][0] + 14, y)
        self.expect("", "Breakpoint 1 at")
        self.xdotool("key", "c")
        self.wait_until(lambda frame: frame.message == "Breakpoint 1")
        self.click(*self.frame.middle_of("Source", "total"))
        self.wait_until(lambda frame: frame.position.endswith("lane 0, total"))
        self.click(*self.frame.middle_of("Source", "total"))
        self.expect("total", "Write: total <not set> -> 0")
        self.quit()

    def test_mouse(self):
        self.click(*self.frame.middle_of("Findings", "◆ waitcnt"))
        self.expect("wave 0 step 8 lane 0, v3", "[waitcnt]")
        value = self.frame.middle_of("Lanes", str(101**2))
        self.click(*value)
        self.expect("step 8 lane 37, v3")
        self.click(*self.frame.middle_of("Why", "ds_write_b32 v1, v2"))
        self.expect("wave 1 step 3 lane 37, lds[0x194]")
        self.click(*self.frame.middle_of("Why", "ds_read_b32 v3, v1"))
        self.expect("wave 0 step 7 lane 37, v3")
        self.click(*self.frame.middle_of("Vectors", "v2"))
        self.expect("step 7 lane 37, v2")
        self.click(*value)
        self.expect("step 2 lane 37, v2", "(0 -> 1369)")
        self.click(*self.frame.middle_of("Listing", "s_barrier"), "--repeat", 2, "--delay", 1)
        self.expect("wave 0 step 5 ")

        tick, _ = self.frame.middle_of("Timeline", "10")
        _, row = self.frame.middle_of("Timeline", "w1")
        self.click(tick, row)
        self.expect("wave 1 step 10 ")
        self.click(tick, row, "--repeat", 2, button=4)
        self.wait_until(lambda frame: " 4 " not in frame.rows("Timeline")[0] and " 9 " in frame.rows("Timeline")[0])

        self.xdotool("windowsize", self.window, 800, 600)
        self.wait_until(lambda frame: frame.size == [800, 600])
        self.assert_tidy(self.frame)
        self.quit()


class Pixels(WindowTest):
    words = ("ramp.test.yaml",)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        write_examples(cls)

    def point_of(self, x, y, picture=0):
        left, top, width, height = self.frame.pictures[picture]
        return left + (2 * x + 1) * width // 32, top + (2 * y + 1) * height // 32

    def test_a_click_on_a_pixel_reaches_its_lane(self):
        self.wait_until(lambda frame: len(frame.pictures) == 3)
        # A wave has two rows of eight quads. Pixel 9,5 is the last corner of quad 4 in the third row.
        self.click(*self.point_of(9, 5, picture=2))
        self.expect("workgroup 1,0,0 wave 0 step 10 lane 19, v4")
        self.assertIn("pixel 9,5 quad 4, bottom right", self.frame.rows("Shader")[0])
        self.assertIn("drawn 151,88,0,255 expected 151,200,0,255 1 pixel is wrong", self.frame.rows("Picture"))
        self.click(*self.point_of(2, 14))
        self.expect("workgroup 3,0,0 wave 0 step 10 lane 36, v4")
        self.press("Right Up", "workgroup 3,0,0 wave 0 step 10 lane 7, v4")
        self.click(*self.frame.middle_of("Shader", "0.21875"))
        self.expect("step 5 lane 7, v2")
        self.click(*self.point_of(15, 0))
        self.expect("workgroup 0,0,0 wave 0 step 10 lane 29, exec")

        # The wheel zooms about the mouse, so the same point stays on its pixel, and its neighbours move away.
        here, neighbour, before = self.point_of(4, 4), self.point_of(5, 4), self.frame.pictures
        self.click(*here, "--repeat", 4, "--delay", 1, button=4)
        self.wait_until(lambda frame: frame.pictures != before)
        self.click(*neighbour)
        self.expect("workgroup 1,0,0 wave 0 step 10 lane 8, v4")
        self.quit()


if __name__ == "__main__":
    main()
