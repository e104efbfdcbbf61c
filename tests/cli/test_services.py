"""What a HIP kernel asks of its runtime: printf, assert, malloc and a grid-wide sync."""

import ctypes
import subprocess

import numpy as np
from support import CliTest, main
from toolchain import device_library_folder

# The device library alone serves these, so HIP's headers, which are slow to compile, are left out.
SOURCE = r"""
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE extern "C" __attribute__((device))
DEVICE int printf(const char *, ...);
DEVICE unsigned long __ockl_get_global_id(unsigned), __ockl_get_global_size(unsigned);
DEVICE unsigned long __ockl_dm_alloc(unsigned long), __ockl_fprintf_stderr_begin();
DEVICE unsigned long __ockl_fprintf_append_string_n(unsigned long, const char *, unsigned long, unsigned);
DEVICE void __ockl_dm_dealloc(unsigned long), __ockl_grid_sync();
#define ID __ockl_get_global_id(0)

KERNEL formats(int *out) {
    out[0] = printf("%d|%5u|%-6x|%lld|%hhd|%c|%8.3f|%g|%%|%s|%.3s|%*d|%.*f|%s\n", -7, 8u, 255, -(1LL << 40), 0x1ff, 'z',
                    2.5f, 1e100, "12345678", "abcdef", -4, 5, 2, 3.14159, "a text of more than seven words, "
                    "which takes more than one packet");
}
KERNEL everyone() { printf("item %lu of %s\n", ID, ID % 2 ? "odd" : "even"); }
KERNEL fails() {
    __ockl_fprintf_append_string_n(__ockl_fprintf_stderr_begin(), "failed\n", 8, 1);
    __builtin_trap();
}
KERNEL allocates(unsigned long size, unsigned long *out) {
    volatile unsigned long *block = (unsigned long *)__ockl_dm_alloc(size);
    if (!block)
        return;
    block[0] = block[size / 8 - 1] = ID + 1;
    out[ID] = (unsigned long)block;
    __builtin_amdgcn_s_barrier();
    if (block[0] != ID + 1 || block[size / 8 - 1] != ID + 1)
        __builtin_trap();
}
KERNEL reuses(unsigned long size, unsigned long *out) {
    for (int i = 0; i < 8; i++)
        __ockl_dm_dealloc(out[i] = __ockl_dm_alloc(size));
}
KERNEL reverses(unsigned *out, unsigned absent) {
    if (ID / 64 == absent)
        return;
    out[ID] = ID;
    __ockl_grid_sync();
    unsigned other = out[__ockl_get_global_size(0) - 1 - ID];
    __ockl_grid_sync();
    out[ID] = other;
}
"""
LIBRARIES = ["ockl", "oclc_isa_version_900", "oclc_wavefrontsize64_on", "oclc_abi_version_500"]
NOBODY = "--arg=u32:0xffffffff"


class Services(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.code = cls.folder / "services.hsaco"
        flags = "-x hip -nogpuinc -O2 -w --offload-arch=gfx900 --offload-device-only -mcode-object-version=5"
        libraries = [f"--rocm-device-lib-path={device_library_folder()}"]
        libraries += [f"--hip-device-lib={name}.bc" for name in LIBRARIES]
        source = cls.write("services.hip", SOURCE)
        subprocess.run(["clang-22", *flags.split(), *libraries, source, "-o", cls.code], check=True)

    def launch(self, kernel, *options, code=0):
        return self.gcnsim_json(self.code, f"--kernel={kernel}", *options, code=code)

    def saved(self, kernel, index, *options):
        self.launch(kernel, *options, f"--save={index}=out.npy")
        return np.load(self.folder / "out.npy")

    def test_printf_agrees_with_the_c_library(self):
        text = b"a text of more than seven words, which takes more than one packet"
        want = ctypes.create_string_buffer(200)
        size = ctypes.CDLL(None).snprintf(
            *(want, 200, b"%d|%5u|%-6x|%lld|%hhd|%c|%8.3f|%g|%%|%s|%.3s|%*d|%.*f|%s\n", -7, 8, 255),
            *(ctypes.c_longlong(-(1 << 40)), 0x1FF, ord("z"), ctypes.c_double(2.5), ctypes.c_double(1e100)),
            *(b"12345678", b"abcdef", -4, 5, 2, ctypes.c_double(3.14159), text),
        )
        self.assertEqual(self.launch("formats", "--grid=1")["printed"], want.value.decode())
        self.assertEqual(self.saved("formats", 0, "--grid=1", "--arg=zeros:i32:1")[0], size)

    def test_every_work_item_prints_a_whole_line(self):
        want = sorted(f"item {i} of {'odd' if i % 2 else 'even'}" for i in range(4096))
        for threads in (1, 3):
            printed = self.launch("everyone", "--grid=4096", "--block=256", f"--threads={threads}")["printed"]
            self.assertEqual(sorted(printed.splitlines()), want)

    def test_an_assertion_speaks_before_it_traps(self):
        report = self.launch("fails", "--grid=1", code=1)
        self.assertEqual((report["status"], report["printed"], report["printed_errors"]), ("trap", "", "failed\n"))
        self.assertIn("failed\n", self.gcnsim(self.code, "--kernel=fails", "--grid=1", code=1).stderr)

    def test_malloc_gives_blocks_that_do_not_overlap(self):
        for size in (24, 5000):
            options = ("--grid=256", "--block=128", f"--arg=u64:{size}", "--arg=zeros:u64:256")
            blocks = np.sort(self.saved("allocates", 1, *options))
            self.assertGreater(blocks[0], 0)
            self.assertGreaterEqual(np.diff(blocks).min(), size)

    def test_freed_memory_comes_back_and_a_full_heap_is_named(self):
        self.assertTrue(self.saved("reuses", 1, "--grid=1", "--arg=u64:200000000", "--arg=zeros:u64:8").all())
        report = self.launch("allocates", "--grid=2", "--arg=u64:200000000", "--arg=zeros:u64:2")
        self.assertIn("malloc gave null", report["findings"][0]["message"])

    def test_a_grid_sync_holds_the_largest_cooperative_launch(self):
        for items, threads in ((1024, 1), (1024, 3), (8192 * 64, 2)):
            options = (f"--grid={items}", "--block=256", "--cooperative", f"--threads={threads}")
            got = self.saved("reverses", 0, *options, f"--arg=zeros:u32:{items}", NOBODY)
            np.testing.assert_array_equal(got, np.arange(items)[::-1])
        options = ["--kernel=reverses", "--groups=8193", "--block=64", "--cooperative"]
        self.assert_refused([self.code, *options], "too many for a cooperative launch")

    def test_a_grid_sync_needs_a_cooperative_launch(self):
        report = self.launch("reverses", "--grid=256", "--block=64", "--arg=zeros:u32:256", NOBODY, code=1)
        self.assertIn("needs a cooperative launch", report["findings"][-1]["message"])

    def test_a_workgroup_that_skips_the_sync_is_a_deadlock(self):
        for threads in (1, 3):
            options = ("--grid=512", "--block=64", "--cooperative", f"--threads={threads}", "--max-steps=0")
            report = self.launch("reverses", *options, "--arg=zeros:u32:512", "--arg=u32:5", code=1)
            self.assertIn("would wait here for ever", report["findings"][-1]["message"])


if __name__ == "__main__":
    main()
