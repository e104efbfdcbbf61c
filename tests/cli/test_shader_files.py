"""Shaders in each form that a compiler or a driver leaves them in."""

import json
import subprocess

from support import ROOT, CliTest, main

SOURCE = (ROOT / "tests" / "graphics" / "stages.ll").read_text()
LEGACY = "!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 41413, i32 1}\n"  # SPI_SHADER_COL_FORMAT
VERSION_3 = """!amdgpu.pal.metadata.msgpack = !{!0}
!0 = !{!"\\81\\AEamdpal.version\\92\\03\\00"}
"""


def cases(first):
    """`first` is the SGPR where the shaders' own arguments start."""
    pixel = {
        "stage": "pixel",
        "given": {f"s{first}+0": 7.0},
        "attributes": {"attr0.x": [1.0, 3.0, 5.0, 10.0, 30.0, 50.0]},
        "primitives": [0, 1, 1, 1, 1],
        "barycentrics": [0.5, 0.25],
        "expect": {"valid": 0xFFFF, "mrt0": [{"0-3": 3.0, "4-15": 30.0}, [0.5, 0.5, 1.5, 1.5], 7.0]},
    }
    vertex = {
        "stage": "vertex",
        "given": {f"s{first}": "buffer:rg8snorm:list:i8:0,127,-127,0"},
        "vertices": 2,
        "instances": 2,
        "expect": {"pos0": [[0.0, -1.0, 0.0, -1.0], [1.0, 0.0, 1.0, 0.0], [0.0, 0.0, 1.0, 1.0], 1.0]},
    }
    compute = {
        "stage": "compute",
        "given": {f"s{first}": "buffer:zeros:u32:256"},
        "groups": 2,
        "block": 128,
        "expect": {f"s{first}": [*range(127, -1, -1), *range(255, 127, -1)]},
    }
    return [pixel, vertex, compute]


class ShaderFiles(CliTest):
    def llc(self, out, triple, target, extra="", filetype="obj"):
        text = SOURCE.replace("RESERVED", "i32 inreg %reserved," if "pal" in triple else "") + extra
        command = ["llc-22", f"-mtriple={triple}", f"-mcpu={target}", f"-filetype={filetype}", "-o", self.folder / out]
        subprocess.run(command, input=text, text=True, check=True)

    def passes(self, file, cases, **settings):
        self.write("a.test.yaml", json.dumps({"file": file, "check": True, "cases": cases} | settings))
        done = self.gcnsim("test", "a.test.yaml")
        self.assertIn(f"{len(cases)} passed", done.stdout)
        self.assertNotIn("warning", done.stdout)

    def test_each_convention(self):
        for triple, first in (("amdgcn--amdpal", 1), ("amdgcn-mesa-mesa3d", 2), ("amdgcn--", 0)):
            for target in ("gfx600", "gfx803", "gfx900"):
                with self.subTest(triple=triple, target=target):
                    self.llc("a.o", triple, target)
                    self.passes("a.o", cases(first))

    def test_other_versions_of_pal_notes(self):
        self.llc("new.o", "amdgcn--amdpal", "gfx900", VERSION_3)
        self.assertIn(b".graphics_registers", (self.folder / "new.o").read_bytes())
        self.passes("new.o", cases(1))
        self.llc("old.o", "amdgcn--amdpal", "gfx700", LEGACY)
        self.assertNotIn(b"amdpal.pipelines", (self.folder / "old.o").read_bytes())
        self.passes("old.o", cases(1)[1:])
        self.passes("old.o", [cases(1)[0] | {"color_formats": "32_abgr"}])
        exports = self.gcnsim_json("old.o", "--stage=pixel", "--given=s1+0=0", "--attribute=attr0.x=1.0")["exports"]
        self.assertEqual(list(exports), ["mrt0.x"])  # the note's format has only red

    def test_source_and_the_compilers_assembly(self):
        self.write("pal.ll", SOURCE.replace("RESERVED", "i32 inreg %reserved,"))
        self.passes("pal.ll", cases(1), target="gfx700")
        self.write("mesa.ll", 'target triple = "amdgcn-mesa-mesa3d"\r\n' + SOURCE.replace("RESERVED", ""))
        self.passes("mesa.ll", cases(2))
        for triple, first in (("amdgcn--amdpal", 1), ("amdgcn-mesa-mesa3d", 2)):
            self.llc("a.s", triple, "gfx803", filetype="asm")
            self.passes("a.s", cases(first))

    def test_raw_code_needs_its_settings(self):
        self.llc("a.o", "amdgcn-mesa-mesa3d", "gfx803")
        subprocess.run(["llvm-objcopy-22", "--dump-section=.text=dump", "a.o", "copy.o"], cwd=self.folder, check=True)
        inputs = {"input_ena": ["linear_center", "pos_y"], "input_addr": 0x221}
        self.passes("dump", [cases(2)[0] | inputs | {"driver": "mesa", "scratch": 256}], target="gfx803")
        self.assertIn("exp mrt0", self.gcnsim("disasm", "dump", "--target=gfx803").stdout)
        self.assert_refused(["draw", "dump", "-o", "out.png"], "raw code needs a target")

    def test_info(self):
        self.llc("a.o", "amdgcn--amdpal", "gfx900")
        shaders = self.gcnsim_json("info", "a.o")["shaders"]
        self.assertEqual([shader["stage"] for shader in shaders], ["pixel", "vertex", "compute"])
        self.assertEqual((shaders[0]["input_ena"], shaders[0]["input_addr"]), ("0x220", "0x221"))
        layout = {use["content"]: use["registers"] for use in shaders[0]["layout"]}
        self.assertEqual((layout["primitive mask"], layout["linear_center"], layout["pos_y"]), ("s3", "v[2:3]", "v4"))
        self.assertIn("compute shader cs\n", self.gcnsim("info", "a.o").stdout)
        self.assert_refused(["a.o"], "--stage", code=3)

    def test_mesa_has_settings_for_each_of_many_functions(self):
        stages = ["ps", "vs", "cs"] * 4
        text = "".join(f"define amdgpu_{stage} void @f{i}() {{ ret void }}\n" for i, stage in enumerate(stages))
        self.write("many.ll", 'target triple = "amdgcn-mesa-mesa3d"\n' + text)
        found = [shader["stage"] for shader in self.gcnsim_json("info", "many.ll")["shaders"]]
        self.assertEqual(found, ["pixel", "vertex", "compute"] * 4)

    def test_pal_merges_the_settings_of_many_functions(self):
        def shader(name, inputs):
            export = (
                "call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %x, float 0.0, float 0.0, float 0.0, i1 1, i1 1)"
            )
            return f"define amdgpu_ps void @{name}({'<2 x i32>, ' * 7}float, {inputs}) {{\n{export}\nret void\n}}\n"

        case = {"stage": "pixel", "function": "down", "expect": {"pixel 2,5": {"mrt0.x": 5.5}}}
        self.write("a.ll", shader("down", "float, float %x") + shader("across", "float %x"))
        self.passes("a.ll", [case | {"input_addr": ["persp_sample", "pos_y"]}])
        self.assertIn("merges those of its 2 pixel", self.gcnsim("a.ll", "--stage=pixel", "--kernel=down").stderr)

    def test_a_shader_that_returns_stops_before_the_next(self):
        self.write("a.ll", "define amdgpu_vs float @first() {\nret float 1.0\n}\n" + SOURCE.replace("RESERVED", ""))
        done = self.gcnsim("a.ll", "--stage=vertex", "--kernel=first", "--check=all,-stage")
        self.assertIn("exported and wrote nothing", done.stderr)

    def test_choosing_a_shader(self):
        self.write("two.ll", "define amdgpu_gs void @gs() { ret void }\ndefine amdgpu_es void @es() { ret void }\n")
        self.assert_refused(["draw", "two.ll", "-o", "out.png"], "no pixel shader, only: gs, es")
        self.assert_refused(["draw", "two.ll", "-o", "out.png", "--function=gs"], "geometry", code=3)
        self.assert_refused(["draw", ROOT / "kernels" / "squares.s", "-o", "out.png"], "kernels, not shaders")
        self.assert_refused([ROOT / "kernels" / "triangle.s", "--stage=vertex"], "a pixel shader, not a vertex")


if __name__ == "__main__":
    main()
