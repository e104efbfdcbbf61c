"""--kernarg, and the key of the same name in test files."""

import json
import struct

import numpy as np
from support import CliTest, main

# It takes struct {u32 scale; u32 bias; u32 *out}, and stores out[i] = i * scale + bias.
BARE = """
.globl k
.p2align 8
k:  s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mul_lo_u32 v1, v0, s0
    v_add_u32 v1, s1, v1
    v_lshlrev_b32 v0, 2, v0
    global_store_dword v0, v1, s[2:3]
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_next_free_sgpr 4
    .amdhsa_next_free_vgpr 2
.end_amdhsa_kernel
"""
BODY = "{ out[get_global_id(0)] = get_global_id(0) * scale + bias; }"
SEPARATE = "kernel void k(uint scale, uint bias, global uint *out)" + BODY
PACKED = """typedef struct { uint scale, bias; ulong out; } Arguments;
kernel void k(Arguments a) { ((global uint *)a.out)[get_global_id(0)] = get_global_id(0) * a.scale + a.bias; }"""
SEGMENT = struct.pack("<IIQ", 3, 10, 0)
OUT = "out@8=zeros:u32:4"


class KernargTest(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.write("bare.s", BARE)
        cls.write("args.bin", SEGMENT)
        cls.compile("separate.cl", SEPARATE, "-cl-kernel-arg-info", out="separate.hsaco")
        cls.compile("packed.cl", PACKED, "-cl-kernel-arg-info", out="packed.hsaco")

    @staticmethod
    def command(code, segment, *arguments):
        return [code, "--grid", "4", "--kernarg", segment, *(f"--arg={argument}" for argument in arguments)]

    def result(self, *launch):
        self.gcnsim(*self.command(*launch), "--save", "out=out.npy")
        return np.load(self.folder / "out.npy").tolist()

    def test_an_address_is_placed_with_and_without_metadata(self):
        for code in ("bare.s", "separate.hsaco", "packed.hsaco"):
            with self.subTest(code):
                self.assertEqual(self.result(code, "@args.bin", OUT), [10, 13, 16, 19])

    def test_other_forms_of_the_segment(self):
        np.save(self.folder / "args.npy", np.array([3, 10, 0, 0], np.uint32))
        for segment in ("@args.npy", f"bytes:{SEGMENT.hex()}"):
            self.assertEqual(self.result("bare.s", segment, OUT), [10, 13, 16, 19])
        self.assertEqual(self.result("bare.s", "zeros", OUT, "bias@0x4=u32:7"), [7] * 4)

    def test_a_struct_may_end_in_padding(self):
        self.write("odd.s", BARE.replace("kernarg_size 16", "kernarg_size 20"))
        for size in (20, 24):
            self.assertEqual(
                self.result("odd.s", f"bytes:{SEGMENT.ljust(size, bytes(1)).hex()}", OUT), [10, 13, 16, 19]
            )
        self.assert_refused(self.command("odd.s", f"bytes:{bytes(32).hex()}", OUT), "it has 32 bytes")

    def test_a_named_argument_replaces_its_bytes(self):
        self.assertEqual(self.result("separate.hsaco", "@args.bin", "out=zeros:u32:4", "bias=1"), [1, 4, 7, 10])

    def test_an_overrun_names_the_placed_buffer(self):
        self.assertIn("'out'", self.gcnsim(*self.command("bare.s", "@args.bin", "out@8=zeros:u32:3"), code=1).stderr)

    def test_refusals(self):
        self.write("short.bin", SEGMENT[:12])
        self.write("captured.bin", struct.pack("<IIQ", 3, 10, 0x7F0012340000))
        for launch, phrase in {
            ("bare.s", "@short.bin", OUT): "it has 12 bytes, but the arguments of 'k' take 16",
            ("bare.s", f"@{self.write('args.txt', '3 10 0 0'.ljust(16))}", OUT): "numbers as text",
            ("bare.s", "args.bin"): "expected @FILE",
            ("bare.s", "@args.bin", "zeros:u32:4"): "needs a name and an offset",
            ("bare.s", "@args.bin", "out@12=zeros:u32:4"): "end past the kernarg segment's 16",
            ("bare.s", "@args.bin", "out@x=zeros:u32:4"): "expected an offset",
            ("bare.s", "@args.bin", OUT, "n@12=u32:1"): "overlap",
            ("bare.s", "@args.bin", OUT, "out@0=u32:1"): "already an argument 'out'",
            ("bare.s", "@args.bin", "n@0=1"): "needs its type",
            ("separate.hsaco", "@captured.bin"): "holds the address 0x7f0012340000, where no buffer is",
        }.items():
            with self.subTest(phrase):
                self.assert_refused(self.command(*launch), phrase)
        self.assert_refused(["bare.s", "--arg", OUT], "an offset needs a raw kernarg segment")

    def test_in_a_test_file(self):
        (self.folder / "suite").mkdir()
        self.write("suite/beside.bin", SEGMENT)
        expect = {"out": [10, 13, 16, 19]}
        cases = [
            {"args": [OUT], "expect": expect},
            {"args": {"out@8": "zeros:u32:4"}, "expect": expect},
            {"memory": {"table": "zeros:u32:4"}, "args": {"p@8": "table"}, "expect": {"table": expect["out"]}},
        ]
        suite = {"file": "../bare.s", "grid": 4, "kernarg": "@beside.bin", "cases": cases}
        self.gcnsim("test", self.write("suite/k.test.yaml", json.dumps(suite)))
        expect["out"][3] = 0
        self.gcnsim("test", self.write("suite/k.test.yaml", json.dumps(suite)), code=1)


if __name__ == "__main__":
    main()
