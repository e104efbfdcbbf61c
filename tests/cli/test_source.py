"""Source files as input: compiling, its options, and its failures."""

import os
import shutil

from support import ROOT, CliTest, main

FILL = "kernel void fill(global int *out) {\n    out[get_global_id(0)] = 42;\n}\n"
IR = """define amdgpu_kernel void @fill(ptr addrspace(1) %out) #0 {
  store i32 42, ptr addrspace(1) %out
  ret void
}
attributes #0 = { nounwind }
"""
ASSEMBLY = (ROOT / "kernels/squares.s").read_text()
PROCESSORS = "600 601 602 700 701 702 703 704 705 801 802 803 805 810 900 902 904 906 908 909 90a 90c 942 950"


class Source(CliTest):
    def first_value(self, *words, **options):
        return self.gcnsim(*words, "--grid=1", "--arg=zeros:i32:1", **options).stdout.split()[-1]

    def test_every_target(self):
        self.write("fill.cl", FILL)
        for target in [*PROCESSORS.split(), "9-generic", "9-4-generic", "906:xnack-", "90a:sramecc+:xnack-"]:
            with self.subTest(target):
                text = self.gcnsim("info", "fill.cl", "--target", f"gfx{target}").stdout
                self.assertIn(f"gfx{target}".split(":")[0], text)
        self.assertEqual(self.gcnsim_json("fill.cl")["target"], "gfx900")
        self.assert_refused(["fill.cl", "--target=gfx1030"], "gfx1030", code=3)
        self.assert_refused(["fill.cl", "--target=gfx123"], "gfx123")

    def test_the_code_is_that_of_a_plain_compile(self):
        text = "kernel void k(global float *x) { x[get_global_id(0)] = sin(x[0]) / pow(x[1], x[2]); }"
        reports = [self.gcnsim_json(name) for name in (self.compile("math.cl", text), "math.cl")]
        self.assertEqual(reports[0]["wave_instructions"], reports[1]["wave_instructions"])

    def test_files_as_editors_save_them(self):
        for name, text in (("FILL.CL", FILL), ("FILL.LL", IR), ("a.s", ASSEMBLY), ("A.S", ASSEMBLY)):
            with self.subTest(name):
                clean = self.gcnsim(self.write(f"clean{name[name.index('.') :].lower()}", text)).stdout
                self.write(name, "\ufeff" + text.replace("\n", "\r\n").rstrip())
                self.assertEqual(self.gcnsim(name).stdout, clean)
        self.assert_refused([self.write("wide.cl", FILL.encode("utf-16"))], "UTF-8")

    def test_any_name_reaches_findings(self):
        self.write("options.cl", "--version")
        for name in ("-o.cl", "@options.cl", "a b;$(touch x) 'é\".cl", '@"\\é.cl'):
            with self.subTest(name):
                self.write(name, FILL)
                self.assertEqual(self.first_value(name), "42")
                self.assertTrue(self.gcnsim(name, "--grid=1", "--arg=null", code=1).stderr.startswith(f"{name}:2: "))
        self.write("@a.s", ASSEMBLY)
        line = 1 + ASSEMBLY[: ASSEMBLY.index("global_store")].count("\n")
        self.assertIn(f"\n@a.s:{line}: error", self.gcnsim("@a.s", "--arg=null", code=1).stderr)

    def test_macros_and_includes(self):
        for folder in ("src", "@more"):
            (self.folder / folder).mkdir()
        self.write("beside.h", "#error wrong folder")
        self.write("src/beside.h", "#define A 1")
        self.write("@more/far.h", "#define B 20")
        self.write("src/sum.cl", '#include "beside.h"\n#include <far.h>\n' + FILL.replace("42", "A + B + C + D"))
        self.assertEqual(self.first_value("src/sum.cl", "-I", "@more", "-DC=300", "-D", "D=(2000 * 2)"), "4321")

    def test_level_and_standard(self):
        self.write("version.cl", FILL.replace("42", "__OPENCL_C_VERSION__"))
        self.assertEqual(self.first_value("version.cl"), "120")
        self.assertEqual(self.first_value("version.cl", "-cl-std=CL2.0"), "200")
        plain, unoptimised = (self.gcnsim_json("version.cl", *flags)["wave_instructions"] for flags in ([], ["-O0"]))
        self.assertGreater(unoptimised, plain)

    def test_generic_built_ins_name_the_clang_that_links_them(self):
        self.write("generic.cl", "kernel void k(global int *out) { atomic_store((atomic_int *)out, 7); }")
        self.assertIn("--clang (clang-15", self.gcnsim("generic.cl", "-cl-std=CL2.0", code=2).stderr)
        self.assertEqual(self.first_value("generic.cl", "-cl-std=CL2.0", "--clang=clang-15"), "7")
        self.write("absent.cl", "void absent(int *); kernel void k(global int *out) { absent(out); }")
        self.assertNotIn("--clang", self.gcnsim("absent.cl", "-cl-std=CL2.0", code=2).stderr)

    def test_printf_prints(self):
        self.write("hello.cl", 'kernel void hello() { printf("item %d\\t%.1f\\n", (int)get_global_id(0), 2.5f); }')
        want = "item 0\t2.5\nitem 1\t2.5\n"
        for level in ("-O0", "-O2"):
            self.assertEqual(self.gcnsim("hello.cl", "--grid=2", level).stdout, want)
        self.assertEqual(self.gcnsim_json("hello.cl", "--grid=2")["printed"], want)

    def test_ir_links_the_libraries(self):
        ir = self.compile("fill.cl", FILL, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", out="linked.ll")
        self.assertEqual(self.first_value(ir), "42")
        call = "%id = call i64 @_Z15get_global_sizej(i32 0)\n  %size = trunc i64 %id to i32\n  store i32 %size"
        self.write("calls.ll", IR.replace("store i32 42", call) + "declare i64 @_Z15get_global_sizej(i32)\n")
        self.assertEqual(self.first_value("calls.ll"), "1")

    def test_a_target_stated_in_the_file(self):
        self.write("stated.ll", IR.replace("nounwind", '"target-cpu"="gfx803"'))
        self.write("stated.s", ASSEMBLY.replace("--gfx900", "--gfx906:xnack-"))
        self.assertEqual(self.gcnsim_json("stated.ll")["target"], "gfx803")
        self.assertTrue(self.gcnsim_json("stated.s", "--target=gfx906")["target"].startswith("gfx906"))
        self.write("comment.s", ASSEMBLY.replace("--gfx900", "--gfx906").replace(".amdgcn_", "// .amdgcn_"))
        self.assertEqual(self.gcnsim_json("comment.s")["target"], "gfx900")
        self.assert_refused(["stated.ll", "--target=gfx900"], "written for gfx803")

    def test_errors_name_the_file_and_leave_nothing_behind(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        environment = os.environ | {"TMPDIR": str(scratch)}
        for name, text, phrase in [
            ("bad.cl", FILL.replace("42", "nonsense"), "bad.cl:2:"),
            ("bad.ll", IR.replace("store", "stow"), "bad.ll:2:"),
            ("bad.s", "s_nop 0\ns_nonsense\n", "bad.s:2:"),
            ("unlinked.cl", "int absent(void);\n" + FILL.replace("42", "absent()"), "absent"),
        ]:
            with self.subTest(name):
                self.write(name, text)
                self.assertIn(phrase, self.gcnsim_json(name, code=2, env=environment)["message"])
        self.gcnsim(self.write("good.cl", FILL), env=environment)
        self.assertEqual(list(scratch.iterdir()), [])

    def test_missing_tools(self):
        self.write("fill.cl", FILL)
        self.assert_refused(["fill.cl"], "install clang-22", env=os.environ | {"PATH": str(self.folder)})
        self.assert_refused(["fill.cl", "--clang", "no-such-clang"], "cannot run 'no-such-clang'")
        self.assert_refused(["fill.cl", "--clang", "clang-14"], "too old")
        self.assert_refused(["fill.cl"], "device libraries", env=os.environ | {"HIP_DEVICE_LIB_PATH": "/"})

    def test_the_newest_clang_is_chosen(self):
        programs = self.folder / "bin"
        programs.mkdir()
        (programs / "clang").symlink_to(shutil.which("clang-14"))
        (programs / "clang-22").symlink_to(shutil.which("clang-22"))
        for name in ("clang-9", "clang-99-tidy"):
            (programs / name).symlink_to(shutil.which("false"))
        self.assertEqual(self.first_value(self.write("fill.cl", FILL), env=os.environ | {"PATH": str(programs)}), "42")


if __name__ == "__main__":
    main()
