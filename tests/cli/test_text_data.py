"""Numbers as text, and files whose size or shape does not fit."""

import numpy as np
from support import DTYPES, CliTest, main

KERNELS = """
kernel void floats(global float *data) {}
kernel void bytes(global uchar *data) {}
kernel void twice(global const float *in, global float *out) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; }
kernel void picture(read_only image2d_t data) {}
"""
TABLE = [[1.5, -2.25], [300, 4.5]]
CLEAN = "1.5,-2.25\n300,4.5\n"


class TextTest(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("kernels.cl", KERNELS, "-cl-kernel-arg-info")

    def read(self, spec, kernel="floats"):
        self.gcnsim(self.code, f"--kernel={kernel}", "--grid=1", "--arg", spec, "--save=0=out.npy", "--strict")
        return np.load(self.folder / "out.npy")

    def refuse(self, spec, *phrases, kernel="floats"):
        self.assert_refused([self.code, f"--kernel={kernel}", "--grid=1", "--arg", spec], *phrases)


class Reading(TextTest):
    def test_the_form_changes_nothing(self):
        tabs = CLEAN.replace(",", "\t").replace("\n", "\r\n")
        for content in (
            CLEAN,
            CLEAN.strip(),
            CLEAN.replace("-", "\u2212"),
            "\ufeff" + CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r"),
            tabs.encode("utf-16"),
            ("\ufeffé\tß\r\n" + tabs).encode("utf-16-be"),
            ("Größe,Maß\n" + CLEAN).encode("cp1252"),
            "\n,\n" + CLEAN.replace("\n", "\n\n,\n"),
            "# 1,2\n1.5,-2.25 # 3\n// 4;5\n300,4.5\n",
            'Results of run 3\n\n"a, in m",x2\n' + CLEAN,
            " 1.5   -2.25\n 3e2\t+4.5 \n",
            '"1.5", "-2.25"\n"300", "4.5"\n',
            "1,5;-2,25\n300;4,5\n",
            '"1,5","-2,25"\n300,"4,5"\n',
            "sep=|\n" + CLEAN.replace(",", "|"),
            ",1.5,-2.25,\n,300,4.5,\n",
        ):
            with self.subTest(content):
                self.write("in.csv", content)
                self.assertEqual(self.read("@in.csv").tolist(), TABLE)
        for name in ("IN.CSV", "in.Tsv", "in.txt"):
            self.write(name, CLEAN)
            self.assertEqual(self.read(f"@{name}").tolist(), TABLE)

    def test_what_numpy_saves(self):
        for name, dtype in DTYPES.items():
            array = np.array([[7, 0, 100], [3, 127, 1]], dtype)
            np.savetxt(self.folder / "in.txt", array, header="a b c")
            got = self.read(f"{name}:@in.txt", "bytes")
            self.assertEqual((got.dtype, got.tolist()), (array.dtype, array.tolist()))
        self.write("in.txt", "1.8446744073709551615e19\n")
        self.assertEqual(self.read("u64:@in.txt", "bytes").tolist(), [2**64 - 1])

    def test_faulty_and_ambiguous_files_name_the_line(self):
        for content, *phrases in (
            ("1,5\n2,5\n", "line 1", "decimal comma"),
            ("x\n1,5\n2\n", "line 3", "decimal comma"),
            ('7\n"1,234"\n', "line 2", "thousands"),
            ("7;8\n1.234;5\n", "line 2", "thousands"),
            ('1.5\n"1,234.5"\n', "line 2", "thousands"),
            ("1,5;2.5\n", "line 1", "one decimal mark"),
            (",x\n0,1.5\n1,2.5\n", "line 1", "index"),
            ("\n0,1.5\n1,2.5\n", "line 2", "index"),
            ("n,x\n1,1.5\n2,2.5\n3,0.5\n", "line 2", "index"),
            ("0 1.5\n1 2.5\n2 0.5\n", "line 1", "index"),
            ("id,x\n17,1.5\n4,2.5\n", "line 2", "index"),
            ("0,1\n" + CLEAN, "line 1", "pandas"),
            ("0\n1.5\n2.5\n", "line 1", "pandas"),
            ("l.5,2.5\n" + CLEAN, "line 1", "'l.5' is not a number"),
            (CLEAN + "Total,301.5\n", "line 3", "'Total' is not a number"),
            ("#N/A\n1.5\n", "line 1", "'#N/A' is not a number"),
            ("about 1.5\n2.5\n", "line 1", "'about' is not a number"),
            ("x\n\uff11\n2.5\n", "line 2", "is not a number"),
            ("a,b,c\n1.5,2.5,\n", "line 2", "column 3 is empty"),
            ("1.5,,3\n", "line 1", "column 2 is empty"),
            (CLEAN + "1.5\n", "line 3 has 1 value"),
            (CLEAN + '"1.5,2\n', "line 3", "never closed"),
            ("1.5\r\n1e39\r\n", "line 2", "does not fit f32"),
            ("", "no numbers"),
            (b"\0\0\xc0\x3f", "not text"),
        ):
            with self.subTest(content):
                self.write("in.csv", content)
                self.refuse("@in.csv", "in.csv", *phrases)
        self.write("in.csv", "1\n2.5\n")
        self.refuse("@in.csv", "line 2", "not an integer", kernel="bytes")

    def test_the_remedies_work(self):
        for content, want in (
            ("sep=,\n1,5\n2,5\n", [[1, 5], [2, 5]]),
            ("a,b\n1,5\n2,5\n", [[1, 5], [2, 5]]),
            ("sep=;\n1,5\n2,5\n", [1.5, 2.5]),
            ("Sensor 2\n1.5\n2.5\n", [1.5, 2.5]),
            ("+0,1.5\n1,2.5\n", [[0, 1.5], [1, 2.5]]),
            ("+0,1\n" + CLEAN, [[0, 1], *TABLE]),
            ("0,1,2\n3,4,5\n", [[0, 1, 2], [3, 4, 5]]),
            ("1,2,3\n2,4,6\n3,6,9\n", [[1, 2, 3], [2, 4, 6], [3, 6, 9]]),
        ):
            self.write("in.csv", content)
            self.assertEqual(self.read("@in.csv").tolist(), want)

    def test_a_column_of_integers_that_starts_with_zero_gets_a_warning(self):
        self.write("in.csv", "0\n5\n")
        self.assertRegex(self.gcnsim(self.code, "--kernel=bytes", "--arg=@in.csv").stderr, "warning: .*line 1.*pandas")

    def test_raw_files_hold_whole_elements(self):
        self.write("in.bin", bytes(6))
        self.refuse("@in.bin", "6 bytes are no whole number of f32")
        self.assertEqual(self.read("u16:@in.bin", "bytes").tolist(), [0, 0, 0])


class Writing(TextTest):
    def save(self, array, name):
        np.save(self.folder / "in.npy", array)
        self.gcnsim(self.code, "--kernel=bytes", "--grid=1", "--arg=@in.npy", f"--save=0={name}")
        return (self.folder / name).read_text()

    def test_the_ending_gives_the_separator(self):
        for name, separator in (("o.CSV", ","), ("o.tsv", "\t"), ("o.txt", " ")):
            self.assertEqual(self.save(np.float32(TABLE), name), "1.5,-2.25\n300.0,4.5\n".replace(",", separator))

    def test_any_bits_read_back(self):
        random = np.random.default_rng(1)
        for name, dtype in DTYPES.items():
            array = np.frombuffer(random.bytes(24000), dtype).reshape(-1, 3)
            self.save(array, "o.csv")
            got = self.read(f"{name}:@o.csv", "bytes")
            self.assertEqual((got.shape, got.tobytes()), (array.shape, array.tobytes()), name)

    def test_integers_that_look_ambiguous_read_back(self):
        for values in ([0, 5], [[0, 1], [7, 7]], [[0, 9], [1, 9], [2, 9]], [[-1, 234], [12, 345]]):
            self.save(np.int32(values), "o.csv")
            self.assertEqual(self.read("i32:@o.csv", "bytes").tolist(), values)
            self.assertEqual(np.loadtxt(self.folder / "o.csv", int, delimiter=",").tolist(), values)


class Images(TextTest):
    def test_text_gives_rows_of_texels(self):
        self.write("in.csv", "1.5,2,3,4\n5,6,7,8\n")
        self.assertEqual(self.read("image:r32f:@in.csv", "picture").squeeze().tolist(), [[1.5, 2, 3, 4], [5, 6, 7, 8]])
        self.assertEqual(self.read("image:rg32f:@in.csv", "picture").shape, (2, 2, 2))
        self.gcnsim(self.code, "--kernel=picture", "--arg=image:rg32f:@in.csv", "--save=0=o.csv")
        self.assertEqual((self.folder / "o.csv").read_text(), "1.5,2.0,3.0,4.0\n5.0,6.0,7.0,8.0\n")
        self.refuse("image:r32f:2,4:@in.csv", "shape (2, 4)", kernel="picture")

    def test_a_size_must_agree_with_the_shape(self):
        for shape in ((2, 4), (8,), (2, 4, 1)):
            np.save(self.folder / "in.npy", np.arange(8, dtype="f4").reshape(shape))
            self.assertEqual(self.read("image:r32f:4,2:@in.npy", "picture").ravel().tolist(), list(range(8)))
        self.refuse("image:r32f:2,4:@in.npy", "shape (2, 4, 1)", "4 rows of 2 texels", kernel="picture")
        np.save(self.folder / "in.npy", np.zeros((4, 2, 3), "f4"))
        self.refuse("image:rgba32f:3,2:@in.npy", "shape (4, 2, 3)", kernel="picture")


class TestFiles(TextTest):
    def run_case(self, case, code=0):
        self.write("t.test.yaml", case)
        done = self.gcnsim("test", "t.test.yaml", code=code)
        return done.stdout + done.stderr

    def test_arguments_memory_and_expectations(self):
        self.write("in.csv", CLEAN)
        self.write("want.txt", "3 -4.5 600 9\n")
        self.write("short.bin", bytes(15))
        case = f"""
file: {self.code.name}
kernel: twice
grid: 4
memory: {{m: {{type: f32, value: "@in.csv"}}}}
cases: [{{args: ["%s", "zeros:f32:4"], expect: {{out: "@%s"}}}}]
"""
        self.run_case(case % ("@in.csv", "want.txt"))
        self.run_case(case % ("m", "want.txt"))
        self.assertRegex(self.run_case(case % ("m", "in.csv"), code=1), r"300\.0 .* 600\.0")
        self.assertIn("no whole number of f32", self.run_case(case % ("m", "short.bin"), code=2))

    def test_registers_need_a_type(self):
        self.write("in.txt", "0\n4\n")
        self.write("want.csv", "0\n8\n")
        case = 'asm: v_add_u32 v1, v0, v0\ncases: [{given: {v0: "%s"}, expect: {v1: "u32:@want.csv"}}]'
        self.run_case(case % "u32:@in.txt")
        self.assertIn("f32:@in.txt", self.run_case(case % "@in.txt", code=2))
        self.assertIn("pandas", self.run_case(case % "u32:@want.csv", code=2))


if __name__ == "__main__":
    main()
