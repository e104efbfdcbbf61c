"""Past each limit of docs/limits.md the refusal names it, and takes little memory and processor time."""

import os
import resource
import struct
import zlib

from support import IS_SANITIZED, ROOT, CliTest, capped, main

SQUARES = (ROOT / "kernels/squares.s").read_text()
PIXELS = f"draw {ROOT}/kernels/triangle.s -o out.png"
CASE = "asm: s_nop 0\ncases: [{expect: ok, %s}]\n"
KERNELS = """kernel void plain(global int *out) {}
kernel void look(image2d_t flat, image3d_t solid) {}
"""


def scarcity():
    capped(resource.RLIMIT_CPU, 60 if IS_SANITIZED else 5)()
    if not IS_SANITIZED:
        capped(resource.RLIMIT_AS, 100 << 20)()


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + chunk + struct.pack(">I", zlib.crc32(chunk)) + b"\0\0\0\x01IDAT"


def bundle(entries):
    """Each entry is an id and a size. They all claim the same bytes."""
    table = b"".join(struct.pack("<QQQ", 4096, size, len(name)) + name.encode() for name, size in entries)
    return b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries)) + table


class Limits(CliTest):
    def refuse(self, command, phrase, **options):
        with self.subTest(command):
            self.assertIn(phrase, self.gcnsim(*command.split(), code=2, **{"preexec_fn": scarcity} | options).stderr)

    def refuse_file(self, command, name, content, phrase, size=None, **options):
        path = self.write(name, content)
        if size:
            os.truncate(path, size)
        self.refuse(f"{command} {name}", phrase, **options)

    def refuse_large(self, command, name, content, phrase, size):
        """Under the cap, the file cannot even be mapped."""
        self.refuse_file(command, name, content, phrase, size, preexec_fn=None)
        self.refuse(f"{command} {name}", phrase if IS_SANITIZED else "Cannot allocate memory")

    def test_a_launch_frees_its_buffers(self):
        self.compile("kernels.cl", KERNELS, "-cl-kernel-arg-info", out="kernels.o")
        buffers = "{kernel: plain, args: ['iota:i32:2M'], expect: {out: 'iota:i32:2M'}}, "
        images = "{kernel: look, args: ['image:rgba8:2048,1024', 'image:r8:1,1,1']}, "
        self.write("many.yaml", f"file: kernels.o\ncases: [{{launches: [{(buffers + images) * 20}]}}]")
        self.assertIn("1 passed", self.gcnsim("test", "many.yaml", preexec_fn=scarcity).stdout)

    def test_launches(self):
        self.compile("kernels.cl", KERNELS, "-cl-kernel-arg-info", out="kernels.o")
        plain = "kernels.o --kernel plain"
        self.refuse(f"{plain} --grid 4294967296", "4294967295")
        self.refuse(f"{plain} --groups 67108864 --block 64", "4294967295")
        self.refuse(f"{plain} --grid 1M,1M,1M --block 1", "2^48")
        self.refuse(f"{plain} --grid 2048 --block 2048", "1 to 256")
        self.refuse(f"{plain} --lds 65537", "65536")
        self.refuse(f"{plain} --stack 131060", "131056")
        self.refuse(f"{plain} --cooperative --groups 8193 --block 64", "8192 waves")
        self.refuse(f"{plain} --threads 1025", "1024")
        self.refuse(f"{plain} --arg random:f32:1000G", "memory")
        self.refuse(f"{plain} --arg @/dev/zero", "256 MiB")
        self.refuse(f"{plain} --trace out --trace-limit 16383", "16384")
        look = "kernels.o --kernel look --arg"
        self.refuse(f"{look} flat=image:r8:16385,1", "16384")
        self.refuse(f"{look} solid=image:r8:1,1,8193", "8192")
        self.refuse(f"{look} flat=image:rgba32f:16384,16384:random", "1073741824")
        self.write("wide.png", png_header(16385, 16384))
        self.refuse(f"{look} flat=image:@wide.png", "16384")

    def test_shaders(self):
        self.refuse(f"{PIXELS} --size 16385,1", "16384")
        self.refuse(f"{PIXELS} --size 16384,16384", "67108864")
        self.refuse(f"{PIXELS} --given s64=1", "s63")
        self.refuse_file("test", "many.test.yaml", CASE % "stage: vertex, vertices: 4194305", "4194304")

    def test_code_objects(self):
        target = "hipv4-amdgcn-amd-amdhsa--gfx"
        self.refuse_file("info", "targets", bundle([(f"{target}{1000 + i}", 1) for i in range(257)]), "256", 1 << 16)
        self.refuse_file("info", "table", bundle([("host" + "x" * 200, 0)] * 300), "table", 1 << 17)
        packed = b"CCOB" + struct.pack("<HHQQQ", 3, 1, 64, (16 << 30) + 1, 0)
        self.refuse_file("info", "packed", packed, "16 GiB", 64)
        self.refuse_file("info", "name.s", SQUARES.replace("squares", "k" * 65537), "65536")
        kernarg = SQUARES.replace(".kernarg_segment_size: 8", ".kernarg_segment_size: 1048577")
        self.refuse_file("info", "kernarg.s", kernarg, "1 MiB")
        self.refuse_large("info", "large", bundle([(f"{target}900", (1 << 30) + 1)]), "1 GiB", 1100 << 20)

    def test_assembly(self):
        asm = "asm -o out.o"
        self.refuse_large(asm, "long.s", "s_nop 0\n", "256 MiB", (256 << 20) + 1)
        self.refuse_file(asm, "fill.s", ".fill 0x1000001, 4, 0", "64 MiB")
        self.refuse_file(asm, "sections.s", "".join(f".section .s{i}\n" for i in range(1025)), "1024 sections")
        self.refuse_file(asm, "aligned.s", ".p2align 17", "16")
        self.refuse_file(asm, "nested.s", ".long " + "(" * 100000, "256 deep")
        chain = "".join(f".set x{i}, x{i + 1} + 1\n" for i in range(300))
        self.refuse_file(asm, "chain.s", f".long x0\n{chain}x300:", "256 definitions")

    def test_test_files(self):
        self.refuse_file("test", "long.test.yaml", "#", "16 MiB", (16 << 20) + 1)
        self.refuse_file("test", "deep.test.yaml", "[" * 100000, "32 deep")
        doubling = "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(30))
        self.refuse_file("test", "aliases.test.yaml", f"a0: &a0 1\n{doubling}", "2000000 values")
        self.refuse_file("test", "targets.test.yaml", CASE % f"target: [{'gfx900, ' * 65}]", "64 targets")
        blocks = ", ".join(f"m{i}: zeros:u8:1" for i in range(4097))
        self.refuse_file("test", "memory.test.yaml", CASE % f"memory: {{{blocks}}}", "4096 entries")
        self.refuse("test . --jobs 1025", "1024")
        self.refuse("exec" + " --check" * 257 + " -- true", "256 options")


if __name__ == "__main__":
    main()
