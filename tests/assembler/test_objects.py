"""Whole files against llvm-mc: sections, symbols, descriptors and metadata."""

import itertools
import re
import struct
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from support import GCNSIM, ROOT, CliTest, main

USER_SGPRS = ["private_segment_buffer", "dispatch_ptr", "queue_ptr", "kernarg_segment_ptr", "dispatch_id"]
USER_SGPRS += ["flat_scratch_init", "private_segment_size"]
FLAGS = """uses_dynamic_stack system_sgpr_private_segment_wavefront_offset enable_private_segment
    system_sgpr_workgroup_id_x system_sgpr_workgroup_id_y system_sgpr_workgroup_id_z system_sgpr_workgroup_info
    reserve_vcc reserve_flat_scratch reserve_xnack_mask dx10_clamp ieee_mode fp16_overflow tg_split wavefront_size32
    exception_fp_ieee_invalid_op exception_fp_denorm_src exception_fp_ieee_div_zero exception_fp_ieee_overflow
    exception_fp_ieee_underflow exception_fp_ieee_inexact exception_int_div_zero
    user_sgpr_private_segment_buffer user_sgpr_flat_scratch_init"""
PAIRS = (
    "system_vgpr_workitem_id float_round_mode_32 float_round_mode_16_64 float_denorm_mode_32 float_denorm_mode_16_64"
)
SIZES = "group_segment_fixed_size private_segment_fixed_size kernarg_size"
SETTINGS = [{name: value} for name in FLAGS.split() for value in (0, 1)]
SETTINGS += [{name: value} for name in PAIRS.split() for value in (1, 2)]
SETTINGS += [{name: 0xFEDCBA98} for name in SIZES.split()]
SETTINGS += [{"next_free_vgpr": value} for value in (0, 4, 5, 9, 256, 257, 512, 513, None)]
SETTINGS += [{"next_free_sgpr": value} for value in (0, 2, 3, 4, 5, 7, 90, 91, 100, 101, 102, 103, None)]
SETTINGS += [{"next_free_sgpr": value, "reserve_vcc": 0, "reserve_flat_scratch": 0} for value in (4, 5, 8, 9)]
SETTINGS += [{"accum_offset": value, "next_free_vgpr": 9} for value in (0, 6, 12, 16, None)]
SETTINGS += [{"user_sgpr_count": value, "user_sgpr_queue_ptr": 1} for value in (1, 2, 16, 32)]
SETTINGS += [{"user_sgpr_kernarg_preload_length": value, "kernarg_size": 12} for value in (3, 4)]
SETTINGS += [{"user_sgpr_kernarg_preload_length": 17}, {"user_sgpr_kernarg_preload_offset": 511}]
SETTINGS += [{"user_sgpr_kernarg_preload_offset": 512}, {"user_sgpr_queue_ptr": 2}, {"kernarg_size": 1 << 32}]
SETTINGS += [{"user_sgpr_queue_ptr": -1}, {"memory_ordered": 1}]

# Of amd_kernel_code_t: names that clang takes but does not print, and fields that have one value up to gfx9.
RSRC1 = "vgprs sgprs priority float_mode priv dx10_clamp debug_mode ieee_mode"
RSRC2 = """scratch_en user_sgpr trap_handler tgid_x_en tgid_y_en tgid_z_en tg_size_en tidig_comp_cnt excp_en_msb
    lds_size excp_en"""
OTHER_FIELDS = [f"compute_pgm_rsrc{i}_{name}" for i, names in ((1, RSRC1), (2, RSRC2)) for name in names.split()]
FIXED_FIELDS = "enable_wgp_mode enable_mem_ordered enable_fwd_progress enable_wavefront_size32 wavefront_size"


def kernel(name, target, settings):
    needed = {"next_free_vgpr": 4, "next_free_sgpr": 8} | ({"accum_offset": 4} if target[3:6] in "90a 942 950" else {})
    lines = "".join(f".amdhsa_{key} {value}\n" for key, value in (needed | settings).items() if value is not None)
    return f".text\n.globl {name}\n{name}: s_endpgm\n.rodata\n.amdhsa_kernel {name}\n{lines}.end_amdhsa_kernel\n"


def contents(elf, with_notes=False):
    """What running depends on: the header's identity, the loaded sections, and the global symbols."""
    table, count, names = struct.unpack_from("<Q12xHH", elf, 40)
    headers = [struct.unpack_from("<IIQQQQIIQQ", elf, table + 64 * i) for i in range(count)]

    def text(section, offset):
        return elf[headers[section][4] + offset :].partition(b"\0")[0]

    found = {"identity": (elf[:20], elf[48:52])}
    for name, kind, flags, _, offset, size, link, _, _, _ in headers:
        if flags & 2 and (with_notes or text(names, name) != b".note"):
            found[text(names, name)] = kind, flags, size if kind == 8 else elf[offset : offset + size]
        for symbol, info, other, index, *place in struct.iter_unpack(
            "<IBBHQQ", elf[offset : offset + size * (kind == 2)]
        ):
            if info >> 4:
                found[text(link, symbol)] = info, other, text(names, headers[index][0]), place
    return found


class ObjectTest(CliTest):
    def both(self, target, text):
        """What llvm-mc and gcnsim make of the text, or None for each that refuses it."""
        processor, _, feature = target.partition(":")
        llvm = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=obj", f"-mcpu={processor}", "-o", "llvm.o"]
        llvm += [f"-mattr={feature[-1]}{feature[:-1]}"] if feature else []
        self.write("k.s", text)
        results = []
        for command in (llvm, [GCNSIM, "asm", "--clang", "none", "--target", target, "-o", "own.o"]):
            done = subprocess.run([*command, "k.s"], cwd=self.folder, capture_output=True, timeout=60, check=False)
            results.append(
                None if done.returncode else contents((self.folder / command[command.index("-o") + 1]).read_bytes())
            )
        return results

    def assert_same(self, target, text):
        llvm, own = self.both(target, text)
        self.assertIsNotNone(llvm)
        self.assertEqual(own, llvm)

    def notes(self, name):
        command = ["llvm-readelf-22", "--notes", name]
        output = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stdout
        return output[output.index("AMDGPU Metadata:") :]

    def test_syntax(self):
        self.assert_same("gfx900", (ROOT / "tests/assembler/sources/syntax.s").read_text())

    def test_macros(self):
        self.assert_same("gfx900", (ROOT / "tests/assembler/sources/macros.s").read_text())

    def assert_same_as_clang_14(self, target, text):
        """clang 22 no longer takes version 2. Its notes are compared too, since they name the target."""
        self.write("k.s", text)
        command = ["clang-14", "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-mcode-object-version=2", "-c"]
        subprocess.run([*command, "k.s", "-o", "llvm.o"], cwd=self.folder, check=True)
        self.gcnsim("asm", "--clang", "none", "--target", target, "k.s", "-o", "own.o")
        own, llvm = (contents((self.folder / name).read_bytes(), with_notes=True) for name in ("own.o", "llvm.o"))
        self.assertEqual(own, llvm)

    def test_version_2(self):
        for target in ("gfx700", "gfx803", "gfx900", "gfx906"):
            with self.subTest(target):
                self.assert_same_as_clang_14(target, (ROOT / "tests/assembler/sources/version2.s").read_text())

    def test_each_field_of_version_2(self):
        """The fields are those that clang prints, and their other names. Each gets a header of its own."""
        names = re.findall(r"^\t\t(\w+) = ", self.compile_to_version_2("kernel void k() {}"), re.MULTILINE)
        self.assertGreater(len(names), 60)
        settings = [f"{name} = 1" for name in [*names, *OTHER_FIELDS] if name not in FIXED_FIELDS.split()]
        headers = "".join(f".amd_kernel_code_t\n{setting}\n.end_amd_kernel_code_t\n" for setting in settings)
        self.assert_same_as_clang_14("gfx803", headers)

    def compile_to_version_2(self, source):
        command = ["clang-14", "-xcl", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx803", "-mcode-object-version=2"]
        command += ["-nogpulib", "-O2", "-cl-kernel-arg-info", "-S", "-o-", "-"]
        return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout

    def test_what_clang_14_writes_runs(self):
        source = "constant int t[] = {11, 3969, 5}; kernel void k(global int *y, int i) { *y = t[i]; }"
        self.write("old.s", self.compile_to_version_2(source))
        done = self.gcnsim("old.s", "--clang", "none", "--grid", "1", "--arg", "y=zeros:i32:1", "--arg", "i=1")
        self.assertIn("3969", done.stdout)

    def test_every_combination_of_user_sgprs(self):
        for target in ("gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"):
            names = [name for name in USER_SGPRS if target < "gfx942" or not name.endswith(("buffer", "init"))]
            text = "".join(
                kernel(f"k{i}", target, {f"user_sgpr_{name}": bit for name, bit in zip(names, bits, strict=True)})
                for i, bits in enumerate(itertools.product((0, 1), repeat=len(names)))
            )
            with self.subTest(target):
                self.assert_same(target, text)

    def test_all_seven_user_sgprs_make_15(self):
        _, own = self.both("gfx900", kernel("k", "gfx900", {f"user_sgpr_{name}": 1 for name in USER_SGPRS}))
        self.assertEqual(own[b".rodata"][2][52] >> 1 & 31, 15)

    def test_each_directive(self):
        for target in ("gfx600", "gfx802", "gfx900:xnack-", "gfx90a", "gfx942"):
            for settings in SETTINGS:
                with self.subTest(target=target, settings=settings):
                    llvm, own = self.both(target, kernel("k", target, settings))
                    self.assertEqual(own, llvm)

    def test_versions_and_features(self):
        for target, version in itertools.product(("gfx700", "gfx801", "gfx906:sramecc+", "gfx9-generic"), (4, 5, 6)):
            with self.subTest(target=target, version=version):
                text = f".amdhsa_code_object_version {version}\n" + kernel("k", target, {"uses_dynamic_stack": 1})
                llvm, own = self.both(target, text)
                self.assertEqual(own, llvm)

    def test_metadata(self):
        self.assert_same("gfx900", (ROOT / "kernels/squares.s").read_text())
        self.assertEqual(self.notes("own.o"), self.notes("llvm.o"))

    def test_what_clang_writes(self):
        opencl = "kernel void k(global int *y, int n) { for (int i = 0; i < n; i++) y[i * n] += i; }"
        hip = "__attribute__((global)) void k(int *y, int n) { for (int i = 0; i < n; i++) y[i * n] += i; }"
        for target in ("gfx600", "gfx803", "gfx90a", "gfx950"):
            languages = [
                (opencl, ["-xcl", "-cl-kernel-arg-info", "--target=amdgcn-amd-amdhsa", f"-mcpu={target}"]),
                (hip, ["-xhip", "--cuda-device-only", "-nogpuinc", f"--offload-arch={target}"]),
            ]
            for source, flags in languages:
                with self.subTest(target=target, language=flags[0]):
                    command = ["clang-22", *flags, "-nogpulib", "-O2", "-S", "-o-", "-"]
                    text = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
                    self.assert_same(target, text)
                    self.assertEqual(self.notes("own.o"), self.notes("llvm.o"))


if __name__ == "__main__":
    main()
