"""gcnsim test as a whole: its files, its choice of tests and its reports."""

import os
import resource
import shutil
import subprocess
import xml.etree.ElementTree as ET

from support import GCNSIM, CliTest, main

CNDMASK = """\
target: [gfx803, gfx900]
asm: |
  v_cndmask_b32_e64 v2, |v0|, -v1, vcc
cases:
  - name: modifiers touch only the sign bit
    given: {v0: -2.5, v1: 1.0, vcc: 0x1}
    expect: {v2: [-1.0, 2.5, 2.5]}
"""

WRONG = """\
asm: |
  v_mov_b32 v1, 1.0
  s_mov_b64 exec, 0xff
  v_mov_b32 v1, 2.0
  v_mov_b32 v2, 0
cases:
  - name: NAME
    expect:
      v1: {0-9: 2.0}
"""


def cases(count):
    lines = (f"- {{name: n{i}, given: {{s1: {i}}}, expect: {{s0: {i}}}}}\n" for i in range(count))
    return "target: [gfx600, gfx942]\nasm: s_mov_b32 s0, s1\ncases:\n" + "".join(lines)


class Files(CliTest):
    def test_as_editors_save_them(self):
        text = CNDMASK.replace("modifiers", "Vorzeichen ändern 符号")
        windows = text.replace("\n", "\r\n")
        forms = [
            windows.encode("utf-8-sig"),
            windows.encode("utf-16"),
            ("\ufeff" + windows).encode("utf-16-be"),
            text.rstrip().encode(),
            f"{text}...\n".encode(),
            text.replace("expect", "Expect").replace("v2:", "V2:").replace("gfx", "GFX").encode(),
        ]
        for wrong, code in ((False, 0), (True, 1)):
            outputs = set()
            for form in [text.encode(), *forms]:
                self.write("prüfung 试.TEST.YAML", form.replace(b"5", b"6", 1) if wrong else form)
                outputs.add(self.gcnsim("test", "prüfung 试.TEST.YAML", code=code).stdout.replace("V2", "v2"))
            self.assertEqual(len(outputs), 1, outputs)
            self.assertIn("ändern 符号 touch only the sign bit [gfx803]", outputs.pop())

    def test_anchors_and_merges(self):
        text = "asm: s_nop 0\ncases:\n- &a {name: a, given: &g {v0: 1}, expect: *g}\n- {<<: *a, name: b, given: {}}"
        tests = self.gcnsim_json("test", self.write("a.yaml", text), code=1)["tests"]
        self.assertEqual([test["result"] for test in tests], ["passed", "failed"])

    def test_bad_files_name_the_line(self):
        head = "asm: s_nop 0\ncases:\n"
        laughs = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
        for text, line, phrase in [
            ("", 1, "empty"),
            ("- a\n", 1, "not a list"),
            ("asm: s_nop 0\n", 1, "no cases"),
            (head + "  []\n", 3, "no cases"),
            (head + "- name: a\n", 3, "expects nothing"),
            (head + "- name: a\n  expect: {}\n", 4, "expects nothing"),
            (head + "- expcet: ok\n", 3, "did you mean 'expect'"),
            (head + "- expect: {v0: 0,\n    v0: 1}\n", 4, "already on line 3"),
            (head + "- expect: ok\n  EXPECT: fault\n", 4, "already on line 3"),
            (head + "- {name: a, expect: ok}\n- {name: a, expect: ok}\n", 4, "called 'a' too"),
            (head + "- {grid: 1, given: {v0: 0}, expect: ok}\n", 3, "'given' has no meaning"),
            (head + "- expect: ok\nlds: 4\n", 4, "'lds' has no meaning"),
            (head + "- expect: ok\ntarget: []\n", 4, "empty"),
            (head + "- expect: ok\ntarget: gfx9000\n", 4, "gfx9000"),
            (head + "- expect: ok\n---\nasm: x\n", 4, "second"),
            (head + "- expect: {s[0:1]: 0}\n", 3, "needs quotes"),
            (head + "\t- expect: ok\n", 3, "not tabs"),
            (head + '- {name: "a\\0b", expect: ok}\n', 3, "NUL"),
            ("cases: [{expect: ok}]\n", 1, "no code"),
            ("asm: |\n  s_nop 0\n\n  v_mvo_b32 v0, 0\ncases: [{expect: ok}]\n", 4, "v_mvo_b32"),
            (b"asm: s_nop 0\n# caf\xe9\ncases: []", 2, "UTF-8"),
            ("cases: &a [*a]\n", 1, "its own anchor"),
            ("[" * 100000, 1, "nested"),
            (laughs, 19, "aliases"),
        ]:
            with self.subTest(text[:80]):
                self.write("bad.yaml", text)
                message = self.gcnsim("test", "bad.yaml", code=2).stderr
                self.assertIn(f"bad.yaml:{line}: ", message)
                self.assertIn(phrase, message)

    def test_assembly_whose_lines_yaml_joins_is_refused(self):
        cases = "\ncases: [{expect: {v0: 1}}]"
        for comment in ("; one", "// one", ""):
            lines = f"v_mov_b32 v0, 1 {comment}\n  v_mov_b32 v0, 2"
            for form in (lines, f"\n  {lines}", f">\n  {lines}", f"'{lines}'", f'"{lines}"'):
                with self.subTest(form):
                    self.write("joined.yaml", f"asm: {form}{cases}")
                    self.assertIn("'asm: |'", self.gcnsim("test", "joined.yaml", code=2).stderr)
        self.write("joined.yaml", f"asm: >\n  s_nop 0\n\n  v_mov_b32 v0, 1 ; one\n  v_mov_b32 v0, 2{cases}")
        self.assertIn("'asm: |'", self.gcnsim("test", "joined.yaml", code=2).stderr)

    def test_assembly_that_keeps_its_lines_runs(self):
        for form in (
            "|-\n  s_nop 0 ; first\n  v_mov_b32 v0, 1",
            "\n  v_mov_b32 v0, 1 ; alone",
            r'"s_nop 0 ; first\nv_mov_b32 v0, 1"',
            "'s_nop 0\n\n  v_mov_b32 v0, 1\n\n  '",  # as PyYAML writes it
        ):
            self.gcnsim("test", self.write("kept.yaml", f"asm: {form}\ncases: [{{expect: {{v0: 1}}}}]"))

    def test_a_link_takes_its_files_from_its_own_folder(self):
        source = self.write("shared.S", '#include "value.h"\nv_mov_b32 v0, VALUE\n')
        test = self.write("shared.yaml", "file: k.S\ncases: [{expect: {v0: 1}}]")
        for link in (os.symlink, os.link):
            top = self.folder / link.__name__
            for value in "12":
                (top / value).mkdir(parents=True)
                (top / value / "value.h").write_text(f"#define VALUE {value}\n")
                link(source, top / value / "k.S")
                link(test, top / value / "k.test.yaml")
            tests = self.gcnsim_json("test", top, top / "2/../1/k.test.yaml", code=1)["tests"]
            self.assertEqual([test["result"] for test in tests], ["passed", "failed"])

    def test_a_huge_file_is_refused(self):
        os.truncate(self.write("huge.yaml", ""), 1 << 36)
        self.assertIn("16 MiB", self.gcnsim("test", "huge.yaml", code=2).stderr)

    def test_folders(self):
        (self.folder / "tree/b").mkdir(parents=True)
        self.assert_refused(["test", "tree"], "no tests")
        self.assert_refused(["test", "nowhere"], "cannot open 'nowhere'")
        for name in ("tree/c.test.yaml", "tree/b/a.Test.yml", "tree/other.yaml", "tree/._c.test.yaml"):
            self.write(name, CNDMASK)
        (self.folder / "tree/b/up").symlink_to("..")
        (self.folder / "tree/self").symlink_to("self")
        os.mkfifo(self.folder / "tree/pipe.test.yaml")
        tests = self.gcnsim_json("test", "tree/", "tree/c.test.yaml", "--target=gfx900")["tests"]
        self.assertEqual([test["file"] for test in tests], ["tree/b/a.Test.yml", "tree/c.test.yaml"])


class Choosing(CliTest):
    def names(self, *options):
        tests = self.gcnsim_json("test", self.write("many.yaml", cases(12)), *options)["tests"]
        return [f"{test['name']} {test['target']}" for test in tests]

    def test_by_name_and_target(self):
        self.assertEqual(self.names("--filter=N1", "--target=gfx942"), ["n1 gfx942", "n10 gfx942", "n11 gfx942"])
        self.assertEqual(self.names("--case=n1"), ["n1 gfx600", "n1 gfx942"])
        for option in ("--filter=zzz", "--target=gfx900"):
            self.assert_refused(["test", "many.yaml", option], "no tests")
        self.assert_refused(["test", "many.yaml", "--case=n"], "no case 'n'", "'n0'")

    def test_a_target_includes_its_features(self):
        listed = ["gfx90a", "gfx90a:xnack-", "gfx90a:sramecc+:xnack+", "gfx908"]
        self.write("ids.yaml", f"target: {listed}\nasm: s_nop 0\ncases: [{{name: n, expect: ok}}]")
        for options, chosen in (
            (["--target=GFX90A"], [0, 1, 2]),
            (["--target=gfx90a:xnack-"], [0, 1]),
            (["--target=gfx90a:xnack+:sramecc+"], [0, 2]),
            (["--target=gfx90a:sramecc-", "--case=n"], [0, 1]),
            (["--target=gfx90a", "--case=n"], [0]),
        ):
            tests = self.gcnsim_json("test", "ids.yaml", *options)["tests"]
            self.assertEqual([test["target"] for test in tests], [listed[i] for i in chosen], options)

    def test_shards_cover_each_test_once(self):
        shards = [self.names(f"--shard={i}/5") for i in range(1, 6)]
        self.assertEqual([len(shard) for shard in shards], [5, 5, 5, 5, 4])
        self.assertCountEqual([name for shard in shards for name in shard], self.names())
        self.assertEqual(self.names("--shard=30/30"), [])
        for shard in ("0/2", "3/2", "1", "1/0", "a/b"):
            self.assert_refused(["test", "many.yaml", "--shard", shard], "I from 1 to N")

    def test_jobs_keep_the_order(self):
        slow = '- {asm: "a: s_branch a", max_steps: 1M, expect: ok}\n'
        self.write("order.yaml", cases(20).replace("cases:\n", "cases:\n" + slow))
        outputs = {self.gcnsim("test", "order.yaml", f"--jobs={jobs}", code=1).stdout for jobs in (1, 7)}
        self.assertEqual(len(outputs), 1)

    def test_source_is_compiled_once_for_each_target_and_flags(self):
        clang = shutil.which("clang-22") or self.skipTest("needs clang-22")
        self.write("clang", f'#!/bin/sh\necho "$*" >> calls\nexec {clang} "$@"\n').chmod(0o755)
        self.write("k.S", "#define V N\nv_mov_b32 v0, V\n")
        text = "file: k.S\nflags: -DN=1\ntarget: [gfx803, gfx900]\ncases:\n" + "- expect: {v0: 1}\n" * 3
        self.write("one.yaml", text)
        self.write("two.yaml", text + "- {flags: -DN=2, target: gfx900, expect: {v0: 2}}\n")
        self.gcnsim("test", "one.yaml", "two.yaml", "--clang=./clang", "--jobs=4")
        self.assertEqual((self.folder / "calls").read_text().count("-mcpu"), 3)


class ManyCases(CliTest):
    def test_each_case_gets_a_large_object_as_new(self):
        """Memory before the code moves it, so `pointer` needs relocating; the kernel and the case write variables."""
        source = """global int counter = 5, *global pointer = &counter;
        constant int table[64 << 10] = {1};
        kernel void count(global int *out, int i) { out[0] = ++*pointer + table[i]; out[1] = counter; }"""
        self.compile("large.cl", source, "-cl-std=CL2.0", out="large.o")
        lines = []
        for i in range(30):
            memory = [f"m{block}: [0]" for block in range(i % 4)] + ["t: {symbol: table, value: [9]}"] * (i % 3 == 0)
            expect = f"{{0: [{7 if i % 3 else 15}, 6]}}"
            lines.append(f"- {{memory: {{{', '.join(memory)}}}, expect: {expect}}}\n")
        self.write("large.yaml", "file: large.o\ngrid: 1\nargs: ['zeros:i32:2', 0]\ncases:\n" + "".join(lines))
        self.assertIn("30 passed", self.gcnsim("test", "large.yaml", "--jobs=3").stdout)

    def test_a_case_does_not_copy_all_kernels(self):
        def page_faults(count):
            code = "".join(f".p2align 8\nf{i}: v_mov_b32 v0, {i}\ns_endpgm\n" for i in range(count))
            self.write("many.s", code)
            lines = (f"- {{function: f{i}, expect: {{v0: {i}}}}}\n" for i in range(count))
            self.write("many.yaml", "file: many.s\ncases:\n" + "".join(lines))
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
            self.gcnsim("test", "many.yaml", "--jobs=1")
            return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before

        self.assertLess(page_faults(3000), 15 * page_faults(300))


class Reports(CliTest):
    def test_a_failure_leads_to_its_cause(self):
        self.write("w.yaml", WRONG)
        shown = self.gcnsim("test", "w.yaml", code=1).stdout
        self.assertIn("w.yaml:9: v1 is wrong in lanes 8-9\n", shown)
        self.assertIn("lanes 8-9  f32   0x40000000  2.0  0x3f800000  1.0\n", shown)
        self.assertRegex(shown, r"lane 8 was last written at w.yaml:2\n +v_mov_b32_e32 v1, 1.0\n +step 1\n")
        report = self.gcnsim_json("test", "w.yaml", code=1)
        self.assertEqual((report["status"], report["passed"], report["failed"]), ("findings", 0, 1))
        failure = report["tests"][0]["failures"][0]
        self.assertEqual((failure["line"], failure["step"], failure["values"][0]["actual"]), (9, 1, "0x3f800000"))

    def test_a_passing_test_shows_what_a_run_would(self):
        source = "kernel void k(global double *p, float a) { p[0] = __builtin_amdgcn_rcp(p[0]); }"
        self.compile("rcp.cl", source, "-cl-kernel-arg-info", out="rcp.o")
        text = """file: rcp.o\nargs: ['fill:f64:1:4', u32:2]\ncheck: false\ncases:
        - {groups: 1, launches: [{}, {}], expect: ok}
        - {grid: 1, args: [], expect: ok}
        - {asm: s_nop 0, given: {v0: 1}, expect: ok}"""
        self.write("rcp.yaml", text)
        warning = "rcp.yaml:5: warning: argument 1 (float a): given u32, whose bits the kernel will read as f32"
        remarks = f"  {warning}\n  assuming block = 64\n  note: last bits may differ from hardware for v_rcp_f64\n"
        shown = self.gcnsim("test", "rcp.yaml", "--junit=rcp.xml").stdout
        self.assertIn(f"case 1 [gfx900]\n{remarks}ok ", shown)
        tests = ET.parse(self.folder / "rcp.xml").findall(".//testcase")
        self.assertEqual([tests[0].findtext("system-out"), tests[2].findtext("system-out")], [remarks, None])
        first, second, third = self.gcnsim_json("test", "rcp.yaml")["tests"]
        keys = ("warnings", "assumed", "approximate")
        self.assertEqual([first[key] for key in keys], [[warning], ["block = 64"], ["v_rcp_f64"]])
        self.assertIn("a = f32:1", second["assumed"])
        self.assertEqual([third[key] for key in keys], [[], [], []])

    def test_any_name_stays_text(self):
        names = {
            '"-it\'s <a> & $(touch x) `b` ]]>"': "-it's <a> & $(touch x) `b` ]]>",
            r'"\e[2J\"\n\\ \uffff é"': '\x1b[2J"\n\\ \uffff é',
        }
        for spelling, name in names.items():
            self.write("-a b.yaml", WRONG.replace("NAME", spelling) + "  - expect: ok\n")
            shown = self.gcnsim("test", "--junit=out.xml", "--", "-a b.yaml", code=1).stdout
            self.assertNotIn("\x1b", shown)
            test = self.gcnsim_json("test", "./-a b.yaml", code=1)["tests"][0]
            self.assertEqual(test["name"], name)
            command = test["rerun"].replace("gcnsim", '"$0"', 1)
            again = subprocess.run(["bash", "-c", command, GCNSIM], cwd=self.folder, capture_output=True, check=False)
            self.assertTrue(again.stdout.endswith(b"0 passed, 1 failed\n"), again)
            in_xml = name.replace("\x1b", r"\x1b").replace("\uffff", "\ufffd")
            self.assertEqual(ET.parse(self.folder / "out.xml").find(".//testcase").get("name"), f"{in_xml} [gfx900]")
        self.assertFalse((self.folder / "x").exists())

    def test_exit_codes_and_junit(self):
        self.write("passes", CNDMASK)
        self.write("fails", WRONG)
        self.write("broken", "cases: 1")
        self.write("rdna", CNDMASK.replace("gfx803", "gfx1030"))
        self.gcnsim("test", "passes", "rdna", code=3)
        self.gcnsim("test", "rdna", "fails", code=1)
        shown = self.gcnsim("test", "passes", "rdna", "broken", "fails", "--junit=all.xml", "--quiet", code=2).stdout
        self.assertTrue(shown.endswith("3 passed, 1 failed, 1 error, 1 unsupported\n"))
        self.assertNotIn("passes", shown)
        root = ET.parse(self.folder / "all.xml").getroot()
        self.assertEqual([root.get(key) for key in ("tests", "failures", "errors")], ["6", "1", "2"])
        self.assertEqual([suite.get("name") for suite in root], ["passes", "rdna", "broken", "fails"])
        self.assertIn("0x40000000", root.find(".//failure").text)
        self.assert_refused(["test", "passes", "--junit=no/such.xml"], "no/such.xml")

    def test_code_is_not_taken_for_yaml(self):
        self.gcnsim("asm", self.write("code.s", "start: s_endpgm ; a: b\n"), "-o", "code.o")
        for name in ("code.s", "code.o"):
            self.assertIn(f"{name}: this is code", self.gcnsim("test", name, code=2).stderr)

    def test_check_reaches_every_case_that_does_not_refuse_it(self):
        hasty = "asm: |\n  ds_read_b32 v1, v0\n  v_mov_b32 v2, v1\ncases:\n- expect: {v2: 0}\n"
        self.write("hasty.yaml", hasty + "- {check: false, expect: {v2: 0}}\n")
        self.gcnsim("test", "hasty.yaml", "--no-check")
        shown = self.gcnsim("test", "hasty.yaml", "--check=waitcnt", code=1).stdout
        self.assertRegex(shown, r"(?s) hasty.yaml:3: error: .*rerun: [^\n]*--check=waitcnt\n.*1 passed, 1 failed")


if __name__ == "__main__":
    main()
