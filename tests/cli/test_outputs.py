"""No option that writes a file may replace an input, or what another option writes."""

import shutil

from support import ROOT, CliTest, main

DRAW = ("draw", "triangle.s", "--size=4,4")
TEST = ("test", "squares.test.yaml")


class Outputs(CliTest):
    def setUp(self):
        for name in ("squares.s", "squares.test.yaml", "triangle.s", "tiles.png", "triangle.png"):
            shutil.copy(ROOT / "kernels" / name, self.folder)
        self.write("old", "precious")

    def assert_nothing_changes(self, commands, phrase):
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for words in commands:
            with self.subTest(words):
                self.assert_refused(words, phrase)
                self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_two_outputs_with_one_name(self):
        (self.folder / "link").symlink_to("old")
        commands = [
            ["squares.s", "--trace=new", "--save=0=new"],
            ["squares.s", "--save=0=link", "--lcov=old"],
            ["squares.s", "--trace=new", f"--callgrind={self.folder}/./new"],
            [*DRAW, "-o", "new", "--trace=./new"],
            [*TEST, "--junit=old", "--lcov=old"],
            ["exec", "--trace=new", "--save-test=new", "--", "true"],
        ]
        self.assert_nothing_changes(commands, "write the same file")

    def test_an_output_over_an_input(self):
        self.gcnsim("asm", "triangle.s", "-o", "shader.o")
        commands = [
            [*DRAW, "--given=s0=image:@tiles.png", "-o", "tiles.png"],
            [*DRAW, "--given=s0=image:array:@tiles.png,@triangle.png", "-o", "./tiles.png"],
            [*DRAW, "--given=s0=image:array:@tiles.png,@triangle.png", "--trace=triangle.png"],
            [*DRAW, "--vertex-shader=shader.o", "-o", "shader.o"],
            ["draw", "shader.o", "-o", "./shader.o"],
            ["debug", "squares.s", "-x", "old", "--trace=old"],
        ]
        self.assert_nothing_changes(commands, "would replace a file that the command reads")

    def test_an_output_over_source_or_a_test_file(self):
        commands = [
            [*TEST, "--junit", "squares.s"],
            ["test", "--junit", "squares.test.yaml", "."],
            [*DRAW, "-o", "squares.s"],
            ["asm", "triangle.s", "-o", "squares.s"],
            ["exec", "--save-test", "squares.s", "--", "true"],
        ]
        self.assert_nothing_changes(commands, "needs a file of its own")

    def test_json_has_standard_output_to_itself(self):
        for words in (["squares.s", "--lcov"], ["squares.s", "--trace"], [*DRAW, "-o"], [*TEST, "--junit"]):
            self.assertIn("cannot share", self.gcnsim_json(*words, "/dev/stdout", code=2)["message"])

    def test_what_loses_nothing_is_allowed(self):
        self.gcnsim("squares.s", "--trace=/dev/null", "--lcov=/dev/null", "--save=0=/dev/null")
        self.gcnsim("squares.s", "--kernel=squares", "--trace=old", "--trace=squares", "--save=0=old")
        self.gcnsim("debug", "squares.s", "--kernel", "squares", "--trace=squares", "--batch")
        self.assertEqual((self.folder / "old").read_bytes()[:12], bytes([0, 0, 0, 0, 1, 0, 0, 0, 4, 0, 0, 0]))


if __name__ == "__main__":
    main()
