"""The viewer's Source and Variables panels."""

from source_support import OPENCL, line_of, record, with_lines
from support import main
from view_support import LAUNCH, ViewTest

IN_TRIPLE = r"/break {return} if value == 1\nc"


class Source(ViewTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.trace = record(cls.folder, "O0.trace", OPENCL, "-O0")

    def show(self, keys, *options, window="1280x720", subject=None):
        arguments = [*(subject or [self.trace]), "--lane", "5", "--window", window, "--screenshot", "shot.png"]
        arguments += ["--keys", with_lines(keys, "variables.cl")] if keys else []
        self.gcnsim("view", *arguments, *options, env=self.environment)
        self.assert_tidy(frame := self.last_frame())
        return frame

    def assert_at(self, frame, mark):
        current = [row.split()[0] for row in frame.rows("Source") if "▶" in row]
        self.assertEqual(current, [str(line_of(mark))])

    def test_the_panels_appear_only_for_source(self):
        self.assertLessEqual({"Source", "Variables", "Listing", "Why"}, set(self.show("").panels))
        self.assertFalse({"Source", "Variables"} & set(self.show("", subject=LAUNCH).panels))
        for window in ("640x400", "1920x1080"):
            self.assertIn("Variables", self.show(IN_TRIPLE + "0", window=window).panels)

    def test_source_keeps_its_order_and_its_indentation(self):
        frame = self.show(r"/line {add}\n")
        numbers = [int(row.split()[0]) for row in frame.rows("Source")[1:]]
        self.assertEqual(numbers, list(range(numbers[0], numbers[0] + len(numbers))))
        self.assert_at(frame, "add")
        lefts = [text["area"][0] for text in frame.within("Source") if text["text"] == "total"]
        self.assertLess(lefts[-2], lefts[-3])  # the line after the loop starts left of the one in it

    def test_a_condition_stops_with_the_stack_and_the_variables(self):
        frame = self.show(IN_TRIPLE)
        self.assert_at(frame, "return")
        rows = frame.rows("Variables")
        self.assertEqual(rows[1:3], [f"#0 triple variables.cl:{line_of('return')}", "value 1 int"])
        self.assertEqual(rows[4:], ["tripled 4 int", f"#1 k variables.cl:{line_of('add')}"])
        frame = self.show(IN_TRIPLE + "]0z")
        self.assertIn("total 15 int", frame.rows("Variables"))
        self.assert_at(self.show(IN_TRIPLE + "]"), "add")

    def test_keys_step_over_into_and_out(self):
        for keys, mark in [("l", "first"), (r"/line {call}\ni", "square"), (r"/line {call}\niO", "call")]:
            self.assert_at(self.show(keys), mark)

    def test_a_selected_variable_fills_the_lanes_and_why(self):
        frame = self.show(r"/line {after}\n/total\n")
        self.assertEqual(frame.rows("Lanes")[:2], ["4 Lanes total int", "0 0 73 0 75 0 77 0 79"])
        self.assertRegex(frame.rows("Why")[1], r"total = 77 buffer_store_dword")
        self.assertEqual(self.show(r"/line {after}\n/total\nW").message, "Write: total 39 -> 77")
        self.assertEqual(
            self.show(r"/line {loop}\n/watch total > 20\nc").message, "Watchpoint 1: total > 20 false -> true"
        )
        frame = self.show("", "--step", "end", "--select", "item.weights[1] * 2")
        self.assertIn("item.weights[1] * 2 10 float", frame.rows("Variables"))

    def test_a_picked_line_picks_its_code(self):
        frame = self.show(r"/line {call}\n9\d\dp")
        self.assertIn(f"{line_of('call') + 2} if (me < 17)", frame.rows("Listing"))
        self.assertRegex(frame.message, "^Breakpoint 1 at ")


if __name__ == "__main__":
    main()
