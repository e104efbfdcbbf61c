"""The program's frame: commands, options, help, and output that cannot be written."""

import os
import re
import shlex
import shutil
import subprocess

from support import GCNSIM, ROOT, CliTest, main


class Usage(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("saxpy.cl", (ROOT / "kernels/saxpy.cl").read_text(), "-cl-kernel-arg-info")

    def test_version(self):
        self.assertRegex(self.gcnsim("--version").stdout, r"^gcnsim \d+\.\d+\.\d+\n$")

    def test_no_arguments_show_the_usage(self):
        self.assert_refused([], "Usage: gcnsim FILE")

    def test_help_has_examples(self):
        for words in (["--help"], ["-h"], ["run", "--help"], ["help", "run"], ["x.cl", "--help"]):
            self.assertIn("gcnsim kernel.hsaco --grid 64", self.gcnsim(*words).stdout)

    def test_the_manual_lists_every_option(self):
        manual = (ROOT / "docs/command-line.md").read_text()
        options = re.findall(r"^  (--?[\w-]+?)(?:[ =]|(?<=-[A-Z]))", self.gcnsim("run", "--help").stdout, re.M)
        self.assertIn("--max-steps", options)
        self.assertEqual([option for option in options if f"`{option}" not in manual], [])

    def test_spellings_of_one_command(self):
        want = self.gcnsim("run", self.code, "--grid", "8").stdout
        for words in ([self.code, "--grid=8"], ["--grid", "0x8", self.code], ["--grid=9", "--grid=8", "--", self.code]):
            self.assertEqual(self.gcnsim(*words).stdout, want)

    def test_misspellings_get_suggestions(self):
        self.assert_refused([self.code, "--gird", "8"], "unknown option '--gird'", "'--grid'")
        self.assert_refused([self.code, "-grid=8"], "'--grid'")
        self.assert_refused([self.code, "--max_steps=8"], "'--max-steps'")
        self.assert_refused([self.code, "--frobnicate"], "gcnsim run --help")
        self.assert_refused(["exec", "true", "--frobnicate"], "if it is for true, put --")
        self.assert_refused(["disam", self.code], "'disasm'")

    def test_bad_options(self):
        for words, phrase in [
            (["--grid"], "--grid needs a value"),
            (["--grid", "--block", "4"], "--grid needs a value"),
            (["--grid", "0"], "the least is 1"),
            (["--grid", "-1"], "not a whole number"),
            (["--grid", "8x8"], "commas"),
            (["--grid", "8,"], "not a whole number"),
            (["--grid", "1,2,3,4"], "one to three"),
            (["--grid", "4G"], "the most is 4294967295"),
            (["--grid", "8", "--groups", "1"], "not both"),
            (["--grid", "8", "--block", "4,2"], "the grid has 1"),
            (["--grid", "8", "--offset", "0,1"], "the grid has 1"),
            (["--threads", "0"], "--threads"),
            (["--max-steps", "1e9"], "--max-steps"),
            (["--simd", "mmx"], "baseline, avx2 or avx512"),
            (["--json=yes"], "takes no value"),
            (["other.cl"], "one file"),
        ]:
            with self.subTest(words):
                self.assert_refused([self.code, *words], phrase)

    def test_bad_files(self):
        (self.folder / "folder.d").mkdir()
        self.assert_refused(["missing.hsaco"], "missing.hsaco", "No such file")
        self.assert_refused(["folder.d"], "Is a directory")
        self.assert_refused([self.write("empty.hsaco", "")], "empty")
        self.assert_refused([self.write("notes.txt", "hello")], "not a code object")
        self.assert_refused([self.write("cut.hsaco", self.code.read_bytes()[:300])], "cut.hsaco")
        self.assert_refused(["/dev/zero"], "256 MiB")

    def test_binaries_are_known_by_content(self):
        for name in ("looks-like.cl", "-dash", "no ending é"):
            shutil.copy(self.code, self.folder / name)
            self.assertEqual(self.gcnsim_json(name)["kernel"], "saxpy")
        piped = subprocess.run([GCNSIM, "/dev/stdin"], input=self.code.read_bytes(), capture_output=True, check=True)
        self.assertIn(b"y[0..63]", piped.stdout)

    def test_usage_errors_are_json_too(self):
        for words in (["--gird"], [], ["missing.hsaco"], [self.code, "--arg", "7"]):
            report = self.gcnsim_json(*words, code=2)
            self.assertEqual(report["status"], "error")
            self.assertTrue(report["message"])

    def test_users_text_stays_text(self):
        self.assert_refused([b"a\x1b[2J\n\xff\xc2\x9b\xc3\xa9"], r"'a\x1b[2J\x0a\xff\xc2\x9bé'")
        self.assertIn("'a\ufffd\"\n'", self.gcnsim_json(b'a\xff"\n', code=2)["message"])

    def test_a_long_name_leaves_room_for_the_cause(self):
        self.assert_refused(["no/" * 400 + "file"], "No such file")

    def test_output_that_cannot_be_written(self):
        with open("/dev/full", "w") as full:
            for words in ([self.code], [self.code, "--json"], ["--help"]):
                self.assertIn("No space left", self.gcnsim(*words, stdout=full, code=2).stderr)
        reader, writer = os.pipe()
        os.close(reader)
        self.assertIn("Broken pipe", self.gcnsim(self.code, stdout=writer, code=2).stderr)
        os.close(writer)

    def test_closed_output_does_not_reach_a_saved_file(self):
        self.gcnsim(self.code, "--arg=y=zeros:f32:64", "--save=y=y.bin", preexec_fn=lambda: os.close(1), code=2)
        self.assertEqual((self.folder / "y.bin").stat().st_size, 256)


class Examples(CliTest):
    def test_commands_in_the_example_kernels(self):
        squares = " ".join(str(i * i) for i in range(56, 64))
        expected = {
            "saxpy.cl": ["56 57 58 59 60 61 62 63", "100 102.5 105 107.5 110 112.5 115 117.5"],
            "block_sum.cl": [f"{sum(range(256))} {sum(range(256, 512))}"],
            "transpose.cl": ["1 9 17 25 33 41 49 57"],
            "overrun.cl": ["kernels/overrun.cl:7: error:"],
            "matmul.cl": ["2 3 6 11"],
            "squares.s": [squares, "kernarg"],
        }
        for source in (path for path in (ROOT / "kernels").iterdir() if path.suffix in (".cl", ".s")):
            self.assertTrue(source.with_suffix(".test.yaml").exists(), source)
            commands = re.findall(r"^//   gcnsim (?!test )(.*)", source.read_text(), re.M)
            for command, want in zip(commands, expected.get(source.name, []), strict=True):
                with self.subTest(command):
                    done = self.gcnsim(*shlex.split(command), cwd=ROOT, code=int(source.stem == "overrun"))
                    self.assertIn(want, " ".join((done.stdout + done.stderr).split()))


if __name__ == "__main__":
    main()
