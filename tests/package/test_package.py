"""Builds the examples of docs/library.md as a separate project.

`Installed` needs a complete build. `Fetched` builds the last commit all over again, so it is run by hand:
/usr/bin/python3 tests/package/test_package.py Fetched
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "docs"))

from run_examples import GCNSIM, ROOT, blocks, save_titled_blocks

BUILD = Path(GCNSIM).parent
PAGE = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")


class Project(unittest.TestCase):
    environment = os.environ

    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name)
        shutil.copytree(ROOT / "kernels", cls.folder / "kernels")
        save_titled_blocks(PAGE, cls.folder)
        cls.shell(f"'{GCNSIM}' asm kernels/squares.s -o squares.o")

    @classmethod
    def shell(cls, script, code=0):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        done = subprocess.run(["bash", "-ec", script], cwd=cls.folder, env=cls.environment, check=False, **options)
        assert done.returncode == code, f"{script}\nexited {done.returncode}:\n{done.stdout}"
        return done.stdout

    def assert_ctest_passes(self, options):
        self.shell(f"cmake -B build {options} && cmake --build build --parallel $(nproc)")
        printed = self.shell("ctest --test-dir build --output-on-failure")
        self.assertIn("0 tests failed out of 2", printed)
        self.assertIn("kernels/squares.test.yaml", printed)


class Installed(Project):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # It is moved once installed, since nothing in it may depend on the prefix.
        cls.shell(f"cmake --install '{BUILD}' --prefix first && mv first prefix")
        cls.prefix = cls.folder / "prefix"
        cls.libraries = next(cls.prefix.rglob("libgcnsim.a")).parent
        cls.environment = os.environ | {
            "PATH": f"{cls.prefix}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": f"{cls.libraries}/pkgconfig",
            "LD_LIBRARY_PATH": str(cls.libraries),
        }

    def test_find_package(self):
        self.assert_ctest_passes("-DCMAKE_PREFIX_PATH=$PWD/prefix")

    def test_a_folder_registers_the_files_that_the_program_finds(self):
        self.shell("mkdir -p .s/t/.git .s/t/deep; cd .s/t; touch a.test.yaml ._a.test.yaml {.git,deep}/b.test.yml")
        lines = "cmake_minimum_required(VERSION 3.21)", "project(s NONE)", "enable_testing()", "find_package(gcnsim)"
        (self.folder / ".s" / "CMakeLists.txt").write_text("\n".join((*lines, "gcnsim_add_tests(t)")))
        listed = self.shell("cmake -S .s -B .s/build -DCMAKE_PREFIX_PATH=$PWD/prefix; ctest --test-dir .s/build -N")
        self.assertEqual(re.findall(r"Test +#\d+: (.*)", listed), ["t/a.test.yaml", "t/deep/b.test.yml"])

    def test_pkg_config(self):
        script = next(content for _, content in blocks(PAGE) if "pkg-config --cflags" in content)
        self.assertIn("[  PASSED  ] 2 test(s)", self.shell(script))

    def test_the_static_library_beside_clashing_names(self):
        (self.folder / "clash.c").write_text("int fail, emit, decode_instruction, cplus_demangle;\n")
        flags = "$(pkg-config --cflags --static --libs gcnsim | sed s/-lgcnsim/-l:libgcnsim.a/)"
        printed = self.shell(f"cc step.c clash.c {flags} -o step && LD_LIBRARY_PATH= ./step")
        self.assertEqual(printed, (self.folder / "step.txt").read_text())

    def test_the_exported_symbols_are_those_of_the_headers(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/gcnsim/*.h") if path.stem != "cmocka")
        declared = set(re.findall(r"(?m)^(?!typedef|static|//| )[^(\n]*\b(gcnsim_\w+)\(", headers))
        for listing in ("-D libgcnsim.so", "-g libgcnsim.a"):
            symbols = self.shell(f"cd '{self.libraries}' && nm --defined-only --format=just-symbols {listing}")
            self.assertEqual(set(symbols.split()), declared)

    def test_each_header_stands_alone_in_strict_c(self):
        flags = "-std=c11 -pedantic -Wall -Wextra -Werror -fsyntax-only -Iprefix/include"
        self.shell(
            f'for header in prefix/include/gcnsim/*.h; do echo "#include <${{header#*/*/}}>" | cc {flags} -xc -; done'
        )

    def test_cplusplus(self):
        (self.folder / "test.cpp").write_text(
            "#include <gcnsim/cmocka.h>\n"
            'int main() { void *s; return gcnsim_test_setup(&s) || !gcnsim_test_wave(&s, 0, "s_nop 0"); }\n'
        )
        self.shell("clang++-22 -Wall -Werror test.cpp $(pkg-config --cflags --libs gcnsim cmocka) -o cpp && ./cpp")

    def test_every_assertion_can_fail(self):
        source = Path(__file__).with_name("failing_assertions.c")
        lines = enumerate(source.read_text().splitlines(), 1)
        wanted = [(number, line.split("; // ")[1]) for number, line in lines if "; // " in line]
        self.shell(f"cc '{source}' $(pkg-config --cflags --libs gcnsim cmocka) -o failing")
        reports = self.shell("./failing", code=len(wanted)).split("[ RUN      ]")[1:]
        for (number, message), report in zip(wanted, reports, strict=True):
            self.assertIn(message, report)
            self.assertIn(f"failing_assertions.c:{number}: error", report)

    def test_the_manual_page(self):
        page = self.shell("MANWIDTH=200 man --warnings -l prefix/share/man/man1/gcnsim.1 2>warnings")
        self.assertEqual((self.folder / "warnings").read_text(), "")
        for words in ("gcnsim test PATH", "--grid X[,Y[,Z]]"):
            self.assertIn(words, page)

    def complete(self, *words):
        script = "source prefix/share/bash-completion/completions/gcnsim; "
        script += f"COMP_WORDS=(gcnsim {' '.join(words)}); COMP_CWORD={len(words)}; "
        return self.shell(
            script + '_gcnsim gcnsim "${COMP_WORDS[@]: -1}" "${COMP_WORDS[@]: -2:1}"; echo ${COMPREPLY[*]}'
        )

    def test_completion(self):
        self.assertEqual(self.complete("dis"), "disasm\n")
        self.assertEqual(self.complete("k.cl", "--gr"), "--grid --groups\n")
        self.assertEqual(self.complete("test", "--sh"), "--shard\n")
        self.assertEqual(self.complete("k.cl", "--target", "gfx95"), "gfx950\n")

    def test_the_debian_package_runs_a_kernel(self):
        self.shell(f"cpack --config '{BUILD}/CPackConfig.cmake' -B packed && dpkg-deb -x packed/gcnsim_*.deb root")
        self.assertIn("libelf1", self.shell("dpkg-deb -f packed/gcnsim_*.deb Depends"))
        printed = self.shell("root/usr/bin/gcnsim root/usr/share/doc/gcnsim/kernels/squares.s --grid 4 2>&-")
        self.assertRegex(printed, r"0 +1 +4 +9")


class Fetched(Project):
    def test_fetch_content(self):
        lists = self.folder / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("find_package(gcnsim REQUIRED)", "include(fetch.cmake)"))
        commit = self.shell(f"git -C '{ROOT}' rev-parse HEAD").strip()
        self.assert_ctest_passes(f"-DGCNSIM_REPOSITORY='{ROOT.as_uri()}' -DGCNSIM_COMMIT={commit}")


if __name__ == "__main__":
    unittest.main()
