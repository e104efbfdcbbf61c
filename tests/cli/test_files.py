"""Buffers from files, and --save."""

import os
import resource
import struct
import subprocess

import numpy as np
from support import DTYPES, GCNSIM, CliTest, main

KERNELS = """
kernel void keep(global uchar *data) {}
kernel void twice(global const float *in, global float *out, int n) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
kernel void spin(global volatile int *flag) { while (!*flag); }
"""
TWICE = ["--kernel=twice", "--grid=4", "--arg=iota:f32:4", "--arg=zeros:f32:4"]
TWICE_RESULT = struct.pack("<4f", 0, 2, 4, 6)


class FileTest(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.compile("kernels.cl", KERNELS, "-cl-kernel-arg-info")


class Reading(FileTest):
    def assert_round_trip(self, array, version=None, name="in.npy"):
        with open(self.folder / name, "wb") as file:
            np.lib.format.write_array(file, array, version)
        self.gcnsim(self.code, "--kernel=keep", "--arg", f"@{name}", "--save=0=out.NPY", "--save=data=out.raw")
        want = array.astype(array.dtype.newbyteorder("<"))
        got = np.load(self.folder / "out.NPY")
        self.assertEqual((got.dtype, got.shape, got.tobytes()), (want.dtype, want.shape, want.tobytes()))
        self.assertEqual((self.folder / "out.raw").read_bytes(), want.tobytes())

    def test_types_and_orders(self):
        for dtype in [*DTYPES.values(), bool]:
            array = (np.arange(24).reshape(2, 3, 4) % 23).astype(dtype)
            with self.subTest(dtype):
                self.assert_round_trip(array)
                self.assert_round_trip(array.astype(array.dtype.newbyteorder(">")))
                self.assert_round_trip(np.asfortranarray(array))
        self.assert_round_trip(np.arange(70000.0).reshape(700, 100).T)

    def test_versions_shapes_and_names(self):
        for version in (1, 2, 3):
            self.assert_round_trip(np.arange(5.0), (version, 0))
        for shape in ((), (0,), (3, 0), (1,) * 32):
            self.assert_round_trip(np.ones(shape, np.int16))
        self.assert_round_trip(np.arange(5.0), name="a=b:c é.dat")

    def test_raw_bytes_take_the_kernels_type(self):
        self.write("in.bin", struct.pack("<2f", 1.5, -4))
        self.gcnsim(self.code, "--kernel=twice", "--grid=2", "--arg=@in.bin", "--arg=@in.bin", "--save=out=out.npy")
        got = np.load(self.folder / "out.npy")
        self.assertEqual((got.dtype, list(got)), (np.float32, [3, -8]))

    def test_a_pipe(self):
        self.gcnsim(self.code, "--kernel=keep", "--arg=@/dev/stdin", "--save=0=out.raw", input="abc" * 50000)
        self.assertEqual((self.folder / "out.raw").read_text(), "abc" * 50000)

    def test_refusals(self):
        def saved(array):
            np.save(self.folder / "in.npy", array)
            return (self.folder / "in.npy").read_bytes()

        good = saved(np.arange(4, dtype=np.int32))
        for content, phrase in [
            (good[:-1], "cut short"),
            (good[:20], "cut short"),
            (good + b"\0", "too long"),
            (good.replace(b"\x01", b"\x04", 1), "version 4"),
            (good.replace(b"shape", b"sheep"), "damaged"),
            (good.replace(b"(4,), }" + b" " * 20, b"(" + b"9" * 21 + b",), }"), "damaged"),
            (b"1,2,3\n", "not a .npy file"),
            (saved(np.array(["text"])), "'<U4'"),
            (saved(np.array([None])), "'|O'"),
            (saved(np.zeros(2, np.complex64)), "'<c8'"),
            (saved(np.zeros(2, "i4,f4")), "structured"),
        ]:
            with self.subTest(phrase):
                self.write("bad.npy", content)
                self.assert_refused([self.code, "--kernel=keep", "--arg=@bad.npy"], "bad.npy", phrase)


class Saving(FileTest):
    def snapshot(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def assert_changes_nothing(self, *words, **options):
        self.write("old.bin", "precious")
        before = self.snapshot()
        done = self.gcnsim(self.code, *words, **options)
        self.assertEqual(self.snapshot(), before)
        return done

    def test_a_failed_run(self):
        self.assert_changes_nothing(*TWICE, "--grid=64", "--save=1=old.bin", "--save=0=new.npy", code=1)

    def test_a_failed_write_among_several(self):
        def limit_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        words = ["--kernel=twice", "--arg=iota:f32:64", "--save=0=old.bin", "--save=1=new.bin"]
        self.assertIn("new.bin", self.assert_changes_nothing(*words, preexec_fn=limit_size, code=2).stderr)
        self.assertIn("No space", self.assert_changes_nothing(*words, "--save=0=/dev/full", code=2).stderr)

    def test_saves_are_checked_before_the_run(self):
        for saves, phrase in [
            (["0=nowhere/out.npy"], "No such file"),
            (["0=."], "Is a directory"),
            (["0=old.bin", "flag=./old.bin"], "the same file"),
            ([f"0={self.code.name}"], "would replace"),
            (["1=out.npy"], "no argument '1'"),
            (["out.npy"], "ARG=FILE"),
        ]:
            with self.subTest(saves):
                words = ["--kernel=spin", "--max-steps=0", *(f"--save={save}" for save in saves)]
                self.assertIn(phrase, self.assert_changes_nothing(*words, code=2, timeout=30).stderr)
        self.assert_refused([self.code, *TWICE, "--save=n=n.npy"], "argument 2 (int n) is not a buffer")

    def test_links_and_modes_are_kept(self):
        real = self.write("real.bin", "old")
        real.chmod(0o640)
        os.symlink("real.bin", self.folder / "link.bin")
        self.gcnsim(self.code, *TWICE, "--save=out=link.bin", "--save=out=fresh.bin", umask=0o022)
        self.assertTrue((self.folder / "link.bin").is_symlink())
        self.assertEqual((real.read_bytes(), real.stat().st_mode & 0o777), (TWICE_RESULT, 0o640))
        self.assertEqual((self.folder / "fresh.bin").stat().st_mode & 0o777, 0o644)

    def test_a_file_can_be_updated_in_place(self):
        np.save(self.folder / "both.npy", np.float32([1, 2]))
        self.gcnsim(self.code, "--kernel=twice", "--grid=2", "--arg=@both.npy", "--arg=@both.npy", "--save=1=both.npy")
        self.assertEqual(list(np.load(self.folder / "both.npy")), [2, 4])

    def test_standard_output(self):
        done = subprocess.run([GCNSIM, self.code, *TWICE, "--save=1=/dev/stdout"], capture_output=True, check=True)
        self.assertEqual(done.stdout, TWICE_RESULT)
        self.assertEqual(self.gcnsim_json(self.code, *TWICE, "--save=1=/dev/stdout", code=2)["status"], "error")


if __name__ == "__main__":
    main()
