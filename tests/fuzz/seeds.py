"""The inputs that each fuzzer starts from, and the files that its harness needs. All are made afresh."""

import io
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from toolchain import CLANG, ROOT, compile_source

KERNELS = ROOT / "kernels"
SPECS = """any=zeros:f32:64 floats=iota:f32:1K halves=random:f16:8 longs=list:i64:3,-1,0x20 floats=fill:f32:4:1.5
    any=null u=u32:0xff u=7 c=i8:-1 f=f32:2.5 d=-inf d=f64:0x1p-3 v=f32:1,2,3,4 p=bytes:0a0b0c0d01020304
    flat=image:rgba32f:4,4:iota flat=image:srgba8:8,8:mips:random solid=image:r32ui:2,2,2 row=image:rg16snorm:9
    layers=image:rgba8:2,2,3:fill:1 out=image:r8:5:list:1,2,3,4,5 sampler=sampler:linear,clamp,normalized
    sampler=sampler:nearest,border,unnormalized shared=local:1024"""


def examples(language: str) -> Iterator[str]:
    """The blocks of the docs in one language."""
    for page in sorted(ROOT.glob("docs/*.md")):
        yield from re.findall(rf"^```{language}\b[^\n]*\n(.*?)^```", page.read_text(), re.M | re.S)


def compile_shader(source: Path, driver: str, out: Path) -> Path:
    command = [CLANG, "-target", f"amdgcn-amd-{driver}", "-mcpu=gfx900", "-nogpulib", "-w", "-O2", "-c"]
    subprocess.run([*command, str(source), "-o", str(out)], check=True)
    return out


def as_npy(array: np.ndarray, version: int = 1) -> bytes:
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, (version, 0))
    return stream.getvalue()


def arguments(folder: Path) -> Iterator[bytes]:
    compile_source(
        Path(__file__).with_name("arguments.cl"), folder / "arguments.hsaco", "gfx900", "-cl-kernel-arg-info"
    )
    yield from (spec.encode() for spec in SPECS.split())
    yield from (b"--kernarg zeros\n" + placed for placed in (b"p@0=zeros:f32:4", b"n@0x8=u16:7\nm@9=u8:1"))
    cube = np.arange(24).reshape(2, 3, 4)
    files = [as_npy(cube.astype(kind), 1 + i % 3) for i, kind in enumerate(["<f4", ">i8", "?", "<f2", "u1", "<c8"])]
    files += [as_npy(np.asfortranarray(cube)), (KERNELS / "tiles.png").read_bytes(), bytes(range(96))]
    for spec in (b"any=@input", b"floats=@input", b"flat=image:@input", b"flat=image:rgba32f:3,2:@input"):
        yield from (spec + b"\0" + content for content in files)


def assembler(_: Path) -> Iterator[bytes]:
    for source in [*KERNELS.glob("*.s"), *ROOT.glob("tests/*/sources/*.s")]:
        lines = source.read_bytes().splitlines(keepends=True)
        yield b"".join(lines)
        yield from (b"".join(lines[first : first + 3]) for first in range(0, len(lines), 3))
    yield b'.include "a.inc"\ntwice GIVEN\n\0.macro twice n\n.rept 2\ns_nop \\n\n.endr\n.endm\n'
    for suite in ROOT.glob("tests/sim/test_*.c"):
        yield from re.findall(rb'"([a-z]+_[a-z0-9_]+ [^"%\\]+)"', suite.read_bytes())


def decoder(_: Path) -> Iterator[bytes]:
    generator = random.Random(1)
    return (generator.randbytes(17) for _ in range(1000))


def engine(_: Path) -> Iterator[bytes]:
    """Each is a set-up with no code yet: the harness's own mutator adds instructions."""
    generator = random.Random(1)
    return (generator.randbytes(16) + bytes.fromhex("000080bf") for _ in range(200))


def expressions(folder: Path) -> Iterator[bytes]:
    """The harness runs these two code objects. The seeds are what the debugger's tests print."""
    for level in ("O0", "O2"):
        compile_source(ROOT / "tests/cli/sources/variables.cl", folder / f"{level}.hsaco", "gfx900", f"-{level}", "-g")
    tests = (ROOT / "tests/cli/test_debug_source.py").read_bytes()
    texts = [*re.findall(rb'^ +"([^"]+)": ', tests, re.M), b"v[2:3][lane] + s[4:5]", b"mem[out + 4, 16]", b"value"]
    return (bytes([position]) + text for text in texts for position in (200, 201, 255))


def loader(folder: Path) -> Iterator[bytes]:
    fixtures = folder / "fixtures"
    subprocess.run([sys.executable, "-B", str(ROOT / "tests/loader/make_fixtures.py"), str(fixtures)], check=True)
    compile_source(KERNELS / "squares.s", fixtures / "squares.o", "gfx900", "-c")
    for driver in ("amdpal", "mesa3d"):
        compile_shader(KERNELS / "textured.ll", driver, fixtures / driver)
    return (path.read_bytes() for path in fixtures.iterdir())


def pm4(_: Path) -> Iterator[bytes]:
    """Each opcode, after a dispatch's registers, with fields that are small or that point into the packets."""
    generator = random.Random(1)
    registers = [0xC0077600, 0x207, 64, 1, 1, 0, 0, 1, 0]
    for opcode in range(0x10, 0xA0):
        for count in range(2, 8):
            body = [generator.choice([0, 1, 0x100, 0x110, 0x500, 1 << 29, 1 << 30]) for _ in range(count)]
            dwords = [*registers, 3 << 30 | (count - 1) << 16 | opcode << 8, *body]
            yield bytes([opcode + count]) + np.array(dwords, "<u4").tobytes()


def suppressions(_: Path) -> Iterator[bytes]:
    """The first 16 bytes name a finding's kernel and file."""
    files = [
        "",
        "# Reviewed\n- check: race\n  rule: lost-update\n  kernel: sum\n  file: sum.cl\n  line: [1, 3-5]\n",
        '\ufeff---\r\n- {Check: "*", kernel: s?m, line: 4}\r\n- file: "src/[a-s]*.cl" # all of it\r\n',
        "- &first\n  rule: lost-*\n  reason: |\n    Two\n    lines\n- <<: *first\n  kernel: 'a::b<1>'",
        "%YAML 1.1\n---\n- check: hazard\n",
        "[{check: race}]\n",
    ]
    for names in (b"sum\0\0\0\0\0sum.cl\0\0", b"a::b<1>\0" + bytes(8), b"\xc3\xa9*[ #: x/y z.cl"):
        yield from (names + text.encode(coding) for text in files for coding in ("utf-8", "utf-16"))


def copy_examples(folder: Path, *flags: str) -> None:
    """Puts the bundled tests in the folder, with code objects in place of sources that would need a compiler."""
    shutil.copytree(KERNELS, folder, dirs_exist_ok=True)
    for source in folder.glob("*.cl"):
        compile_source(source, source.with_suffix(".o"), "gfx900", "-cl-kernel-arg-info", *flags)
    for source in folder.glob("*.ll"):
        compile_shader(source, "amdpal", source.with_suffix(".o"))
    for test in folder.glob("*.test.yaml"):
        text, count = re.subn(r"^(file: \w+)\.(cl|ll)$", r"\1.o", test.read_text(), flags=re.M)
        test.write_text(re.sub(r"^(target|flags):.*\n", "", text, flags=re.M) if count else text)


def test_files(folder: Path) -> Iterator[bytes]:
    copy_examples(folder)
    (folder / "want.npy").write_bytes(as_npy(np.arange(4, dtype="f4")))
    yield from (test.read_bytes() for test in folder.glob("*.test.yaml"))
    yield from (re.sub(r"\.(cl|ll)\b", ".o", text).replace("kernels/", "").encode() for text in examples("yaml"))


def text_data(_: Path) -> Iterator[bytes]:
    """The first byte chooses the type and the file's ending."""
    tables = [
        "1.5,2.5\n-3e2,nan(0x1)\n",
        '\ufeff"Run 3"\r\nx;y\r\n1,5;"2,5"\r\n;\r\n3;4\r\n',
        "# comment\n1.000e+01 0x10\n\n7 8 // more\n",
        "sep=|\n0|1\n1|5\n2|#N/A\n",
        ",a,b\n0,1,234\n1,12,005\n",
        "0\t1\n1.234\t1,234\n",
    ]
    for first in range(48):
        yield from (bytes([first]) + table.encode(coding) for table in tables for coding in ("utf-8", "utf-16"))


def traces(folder: Path) -> Iterator[bytes]:
    """The harness records its own seeds from these tests."""
    copy_examples(folder / "tests", "-g")
    return iter(())
