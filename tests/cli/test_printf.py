"""OpenCL's printf. Expected text follows C's rules and the OpenCL C specification's vector conversions."""

import subprocess

from support import CliTest, main

# Each call with what it prints, given i = -42, f = 1.5 and d = 0.1.
CALLS = {
    r'"plain: 100%%\t\"quoted\"\n"': 'plain: 100%\t"quoted"\n',
    r'"%d %i %u %x %X %o\n", i, i, i, i, 255, 8': "-42 -42 4294967254 ffffffd6 FF 10\n",
    r'"[%5d] [%-5d] [%05d] [%+d] [% d] [%#x] [%.4d]\n", i, i, i, -i, -i, -i, -i': (
        "[  -42] [-42  ] [-0042] [+42] [ 42] [0x2a] [0042]\n"
    ),
    r'"%hhd %hhu %hd %hx %ld %lx\n", (char)i, (uchar)i, (short)i, (short)i, i * 10000000000L, (long)i': (
        "-42 214 -42 ffd6 -420000000000 ffffffffffffffd6\n"
    ),
    r'"%f %.2e %g %a %8.3F %.17g\n", f, f, f, f, -f, d': (
        "1.500000 1.50e+00 1.5 0x1.8p+0   -1.500 0.10000000000000001\n"
    ),
    r'"%f %F %E\n", f / 0.0f, -f / 0.0f, 2.5': "inf -INF 2.500000E+00\n",
    r'"%c%3c [%s] [%-6s] [%.2s] [%s] %s\n", 65, -i, "four", "ab", "long string", "", "%d"': (
        "A  * [four] [ab    ] [lo] [] %d\n"
    ),
    r'"%2.2v4hlf %v2lf %.1v4hf\n", (float4)(1, 2, 3, f), (double2)(d, 2), (half4)(1, -2, 0, f)': (
        "1.00,2.00,3.00,1.50 0.100000,2.000000 1.0,-2.0,0.0,1.5\n"
    ),
    r'"%#v4hhx %v2hhd %v3hd %v3hld %v2lu %d\n", (uchar4)(250, 251, 252, i), (char2)(i, 1), (short3)(1, i, 3), '
    r"(int3)(i, 5, 6), (ulong2)(7, 8), 9": "0xfa,0xfb,0xfc,0xd6 -42,1 1,-42,3 -42,5,6 7,8 9\n",
    r'"%s %d %s %d\n", "four", 65, "fourA", 0': "four 65 fourA 0\n",
    r'"%s %s %v3ld\n", "hello", "eight ch", (long3)(1, 2, i)': "hello eight ch 1,2,-42\n",
    r'"%s %v3hld\n", "hello", (int3)(1, 2, i)': "hello 1,2,-42\n",
    r'"%d %s\n", i, "last"': "-42 last\n",
    r'"%p\n", (global int *)(0x1200000000 - i)': "0x120000002a\n",
}
SOURCE = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(int i, float f, double d) {\n"
SOURCE += "".join(f"    printf({call});\n" for call in CALLS) + "}\n"
ARGUMENTS = ("--grid", "1", "--arg", "-42", "--arg", "1.5", "--arg", "0.1")


class Printf(CliTest):
    def test_conversions(self):
        path = self.write("conversions.cl", SOURCE)
        for options in (["--target", "gfx600"], ["--target", "gfx803"], ["--target", "gfx900"], ["-O0"]):
            with self.subTest(options):
                self.assertIn("".join(CALLS.values()), self.gcnsim(path, *ARGUMENTS, *options).stdout)

    def test_every_work_item_prints(self):
        path = self.write("items.cl", r'kernel void k() { printf("item %u\n", (uint)get_global_id(0)); }')
        lines = [line for line in self.gcnsim(path, "--grid", "1000").stdout.splitlines() if line.startswith("item")]
        self.assertCountEqual(lines, [f"item {i}" for i in range(1000)])

    def test_lost_calls_are_reported(self):
        text = r'kernel void k() { printf("%.0s\n", "' + "x" * 1000 + '"); }'
        done = self.gcnsim(self.write("flood.cl", text), "--grid", "20000", stdout=subprocess.DEVNULL)
        self.assertIn("printf", done.stderr)


if __name__ == "__main__":
    main()
