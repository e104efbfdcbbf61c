"""The kinds of file that gcnsim loads: code-object versions, offload bundles and host binaries."""

import struct
import subprocess
import zlib

from support import CliTest, main

OPENCL = """
constant int table[4] = {10, 20, 30, 40};
__attribute__((noinline)) int look_up(int i) { return table[i & 3]; }
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void k(char c, global int *out, short s, long l) {
    out[get_global_id(0)] = look_up(get_global_id(0)) + c + s + l;
}
"""

HIP = """
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct ihipStream_t *);
static __device__ int variable = VALUE;
static __device__ int *volatile pointer = &variable;
__global__ void NAME(int *out) { *out = *pointer; }
static __global__ void same(int *out) { *out = -VALUE; }
static const void *volatile keep __attribute__((used)) = (const void *)same;
"""

BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
HOST = "host-x86_64-unknown-linux-gnu-"
DEVICE = "hipv4-amdgcn-amd-amdhsa--"


def bundle(entries):
    """Lays out {id: content} as clang's documentation of the offload bundler describes."""
    offset = len(BUNDLE_MAGIC) + 8 + sum(24 + len(name) for name in entries)
    table = BUNDLE_MAGIC + struct.pack("<Q", len(entries))
    for name, content in entries.items():
        table += struct.pack("<QQQ", offset, len(content), len(name)) + name.encode()
        offset += len(content)
    return table + b"".join(entries.values())


def zstd_frame(content):
    """One frame of raw blocks, by RFC 8878."""
    starts = range(0, len(content), 1024)
    blocks = [(content[at : at + 1024], at == starts[-1]) for at in starts]
    body = b"".join((len(block) << 3 | is_last).to_bytes(3, "little") + block for block, is_last in blocks)
    return struct.pack("<IBB", 0xFD2FB528, 0, 0) + body


def compressed(content, version, method, unpacked_size=None):
    data = zstd_frame(content) if method else zlib.compress(content)
    size = unpacked_size or len(content)
    sizes = {1: ("<I", size), 2: ("<II", 24 + len(data), size), 3: ("<QQ", 32 + len(data), size)}[version]
    return b"CCOB" + struct.pack("<HH", version, method) + struct.pack(*sizes) + bytes(8) + data


class Formats(CliTest):
    def result(self, path, *options, count=1):
        """Runs a kernel whose buffer argument is called `out`, or is the first."""
        arguments = [] if "--arg" in options else ["--arg", f"zeros:i32:{count}", "--save", "0=out.bin"]
        self.gcnsim(path, "--grid", str(count), *arguments, *options)
        return list(struct.unpack(f"<{count}i", (self.folder / "out.bin").read_bytes()))

    def check_opencl(self, path, version):
        found = self.gcnsim_json("info", path)
        (kernel,) = found["kernels"]
        self.assertEqual(found["version"], version)
        self.assertEqual([(a["offset"], a["size"]) for a in kernel["arguments"]], [(0, 1), (8, 8), (16, 2), (24, 8)])
        self.assertEqual(kernel["required_block"], [4, 1, 1])
        arguments = [word for spec in ("1", "zeros:i32:4", "2", "3") for word in ("--arg", spec)]
        self.assertEqual(self.result(path, *arguments, "--save", "1=out.bin", count=4), [16, 26, 36, 46])

    def old_opencl(self, version, *flags, target="gfx803"):
        # clang 14 cannot read the device libraries.
        text = "#define get_global_id(d) __builtin_amdgcn_workitem_id_x()\n" + OPENCL
        out = self.folder / "old.hsaco"
        command = f"clang-14 -target amdgcn-amd-amdhsa -mcpu={target} -nogpulib -O2 -mcode-object-version={version}"
        subprocess.run([*command.split(), *flags, self.write("old.cl", text), "-o", out], check=True)
        return out

    def hip(self, out, *flags, name="first", value=1, targets=("gfx900",)):
        command = [
            "clang-22",
            "-x",
            "hip",
            "-nogpuinc",
            "-nogpulib",
            "-O2",
            "-fPIC",
            f"-DNAME={name}",
            f"-DVALUE={value}",
        ]
        command += [f"--offload-arch={target}" for target in targets]
        subprocess.run([*command, *flags, self.write(f"{name}.hip", HIP), "-o", self.folder / out], check=True)
        return self.folder / out

    def empty_object(self, target):
        return self.compile("end.s", "s_endpgm\n", "-c", target=target).read_bytes()

    def bundle_of(self, *targets):
        return bundle({HOST: b""} | {DEVICE + target: self.empty_object(target) for target in targets})

    def chosen(self, content, *options):
        return self.gcnsim_json("info", self.write("file", content), *options)["target_id"]

    def test_versions_linked_and_relocatable(self):
        for version in range(2, 7):
            for flags in ([], ["-c"]):
                with self.subTest(version=version, flags=flags):
                    if version < 4:
                        path = self.old_opencl(version, *flags)
                    else:
                        abi = 400 if version == 4 else 500
                        path = self.compile("k.cl", OPENCL, f"-mcode-object-version={version}", *flags, abi=abi)
                    self.check_opencl(path, version)

    def test_version_2_without_a_machine(self):
        for target in ("gfx700", "gfx803", "gfx900"):
            content = bytearray(self.old_opencl(2, target=target).read_bytes())
            content[48:52] = bytes(4)
            self.assertEqual(self.chosen(content), target)

    def test_stripped_and_separately_linked(self):
        other = self.compile("other.cl", "kernel void other(global float *x) { *x = 1; }", "-c")
        first = self.compile("k.cl", OPENCL, "-c")
        subprocess.run(["ld.lld-22", "-shared", "-s", first, other, "-o", self.folder / "both"], check=True)
        kernels = self.gcnsim_json("info", "both")["kernels"]
        self.assertEqual([(k["name"], len(k["arguments"])) for k in kernels], [("k", 4), ("other", 1)])

    def test_an_undefined_symbol_stops_only_a_run(self):
        text = "int missing(int); kernel void k(global int *x) { *x = missing(*x); }"
        path = self.compile("undefined.cl", text, "-c")
        self.assertEqual(self.gcnsim_json("info", path)["undefined_symbols"], ["missing"])
        self.assertIn("missing", self.gcnsim("disasm", path).stdout)
        self.assertIn("undefined symbol 'missing'", self.gcnsim(path, "--grid", "1", code=2).stderr)

    def test_foreign_files_are_named(self):
        self.assert_refused(["info", self.write("rdna", self.empty_object("gfx1030"))], "gfx1030", code=3)
        self.assert_refused(
            ["info", self.write("rdna", self.bundle_of("gfx1100", "gfx1201"))], "gfx1100, gfx1201", code=3
        )
        self.assert_refused([self.write("bare", self.empty_object("gfx900")), "--grid", "1"], "descriptor", code=3)
        newer = bytearray(self.empty_object("gfx900"))
        newer[8] = 5
        self.assert_refused(["info", self.write("newer", newer)], "version 7", code=3)
        self.assert_refused(["info", "/bin/true"], "no AMD GPU code")

    def test_choice_of_target(self):
        self.assertEqual(self.chosen(self.bundle_of("gfx803", "gfx900", "gfx906")), "gfx900")
        self.assertEqual(self.chosen(self.bundle_of("gfx1030", "gfx942", "gfx803")), "gfx942")
        many = self.bundle_of("gfx9-generic", "gfx906", "gfx90a:xnack+", "gfx90a:xnack-", "gfx9-4-generic")
        choices = {"gfx906": "gfx906", "GFX90A": "gfx90a:xnack-", "gfx90a:sramecc+:xnack+": "gfx90a:xnack+"}
        choices |= {"gfx90c": "gfx9-generic", "gfx950": "gfx9-4-generic"}
        for asked, expected in choices.items():
            self.assertEqual(self.chosen(many, "--target", asked), expected)
        self.assert_refused(["info", "file", "--target", "gfx908"], "no code for gfx908", "gfx906, gfx90a:xnack+")
        self.assert_refused(["info", "file", "--target", "gfx90a:fast+"], "unknown feature")
        single = self.write("single", self.empty_object("gfx90a:xnack-"))
        self.assert_refused(["info", single, "--target", "gfx90a:xnack+"], "gfx90a:xnack-", "gfx90a:xnack+")

    def test_every_kind_of_compression(self):
        first, second = self.bundle_of("gfx803"), self.bundle_of("gfx700", "gfx906")
        for version in (1, 2, 3):
            for method in (0, 1):
                with self.subTest(version=version, method=method):
                    content = compressed(first, version, method) + bytes(5) + compressed(second, version, method)
                    found = self.gcnsim_json("info", self.write("file", content), "--target", "gfx906")
                    self.assertEqual(found["bundled_targets"], ["gfx803", "gfx700", "gfx906"])
                    self.assertEqual(found["target_id"], "gfx906")

    def test_bundles_from_clang(self):
        for flags in ([], ["--offload-compress"]):
            path = self.hip(
                "k.hipfb", "--offload-device-only", *flags, value=5, targets=("gfx803", "gfx1030", "gfx90a")
            )
            self.assertEqual(self.result(path, "--kernel", "first", "--target", "gfx803"), [5])

    def test_every_unit_of_a_host_binary(self):
        first = self.hip("first.o", "-c", "-g", name="first", value=11)
        second = self.hip("second.o", "-c", "-g", "--offload-compress", name="second", value=22)
        subprocess.run(["ld.lld-22", "-shared", first, second, "-o", self.folder / "library.so"], check=True)
        subprocess.run(["llvm-ar-22", "rc", self.folder / "library.a", first, second], check=True)
        self.assertEqual(self.result(first, "--kernel", "first"), [11])
        for path in ("library.so", "library.a"):
            for kernel, value in {"first": 11, "second": 22, "same": -11, "same#2": -22}.items():
                self.assertEqual(self.result(path, "--kernel", kernel), [value])
            self.assertIn("second.hip:8\n", self.gcnsim("info", path, "--kernel", "second").stdout)

    def test_a_code_object_embedded_as_data(self):
        code = self.compile("k.cl", OPENCL)
        source = self.write("host.s", f'.data\n.asciz "{BUNDLE_MAGIC.decode()}"\n.incbin "{code}"\n')
        subprocess.run(["clang-22", "-c", source, "-o", self.folder / "host.o"], check=True)
        self.check_opencl("host.o", 6)

    def test_damage_is_named(self):
        code = self.compile("k.cl", OPENCL).read_bytes()
        plain = bundle({DEVICE + "gfx900": code})
        metadata = code.index(b"\xaeamdhsa.kernels") + 15
        huge_entry = BUNDLE_MAGIC + struct.pack("<QQQQ", 1, 0, 1 << 29, 10) + b"hip-gfx900" + bytes(1 << 16)
        cases = {
            "truncated": code[: len(code) // 2],
            "ELF header": code[:30],
            "damaged host binary": self.hip("host.o", "-c").read_bytes()[:-100],
            "MessagePack": code[:metadata] + b"\xdd\xff\xff\xff\xff" + code[metadata + 5 :],
            "runs past its end": plain[:-1],
            "corrupt or cut short": compressed(huge_entry, 3, 0, unpacked_size=1 << 30),
            "limit of 16 GiB": compressed(plain, 3, 1, unpacked_size=1 << 60),
            "bitcode": bundle({DEVICE + "gfx900": b"BC\xc0\xde"}),
            "not for gfx906": bundle({DEVICE + "gfx906": code}),
        }
        for phrase, content in cases.items():
            with self.subTest(phrase):
                self.assert_refused(["info", self.write("damaged", content)], phrase)


if __name__ == "__main__":
    main()
