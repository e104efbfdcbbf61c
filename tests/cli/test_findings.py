"""Checks are on by default, findings are merged by cause, and users can accept them."""

import json

from support import CliTest, main

DESCRIPTOR = """.rodata
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_sgpr 6
    .amdhsa_next_free_vgpr 4
.end_amdhsa_kernel
"""

# Line 7 reads a register that is still being loaded, and line 8 comes too soon after line 7.
EARLY = f""".text
k:
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_load_dword v1, v0, s[4:5]
    v_add_u32 v1, 1, v1
    v_mov_b32_dpp v3, v1 row_shr:1
    s_endpgm
{DESCRIPTOR}"""

# Its two waves wait at different barriers, which is a warning.
SPLIT = f""".text
k:
    v_cmp_gt_u32 vcc, 64, v0
    s_cbranch_vccz other
    s_barrier
    s_endpgm
other:
    s_barrier
    s_endpgm
{DESCRIPTOR}"""

RUN = ("early.s", "--grid", "64", "--arg", "iota:u32:64")
CASE = "file: early.s\ngrid: 64\nargs: [iota:u32:64]\ncases:\n  - name: a\n"


def checks_of(report):
    return [finding["check"] for finding in report["findings"]]


class FindingsTest(CliTest):
    def setUp(self):
        self.write("early.s", EARLY)
        self.write("split.s", SPLIT)
        (self.folder / "s.yaml").unlink(missing_ok=True)

    def run_case(self, keys, *options, code=0, expect="ok"):
        self.write("t.test.yaml", f"{CASE}    expect: {expect}\n{keys}\n")
        return self.gcnsim("test", "t.test.yaml", *options, code=code)


class Defaults(FindingsTest):
    def test_options_choose_the_checks(self):
        for options, checks in [
            ((), ["waitcnt", "hazard"]),
            (("--check",), ["waitcnt", "hazard"]),
            (("--check=hazard",), ["hazard"]),
            (("--check=all,-hazard",), ["waitcnt"]),
            (("--check=-waitcnt",), ["hazard"]),
            (("--check=-waitcnt,all,-hazard",), []),
            (("--no-check",), []),
            (("--check", "--no-check"), []),
            (("--no-check", "--check=waitcnt"), ["waitcnt"]),
        ]:
            with self.subTest(options):
                self.assertEqual(checks_of(self.gcnsim_json(*RUN, *options, code=int(bool(checks)))), checks)

    def test_a_misspelt_exclusion_is_refused(self):
        self.assert_refused([*RUN, "--check=all,-hazzard"], "did you mean 'hazard'")

    def test_either_side_turns_checks_of_a_test_off(self):
        self.assertIn("[waitcnt]", self.run_case("", code=1).stdout)
        self.run_case("", "--no-check")
        self.run_case("check: false", "--check")
        self.run_case("check: true", "--no-check")
        self.run_case("check: [all, -waitcnt]", "--check=all,-hazard")
        self.run_case("check: [race]")

    def test_no_check_spares_a_case_that_asks_for_its_finding(self):
        self.run_case("check: [waitcnt]", "--no-check", expect="{finding: waitcnt}")
        self.assertIn("checks are off", self.run_case("", "--no-check", expect="{finding: waitcnt}", code=1).stdout)

    def test_a_case_can_expect_a_rule(self):
        self.run_case("check: waitcnt", expect="{finding: {check: waitcnt, rule: early-read}}")
        done = self.run_case("check: waitcnt", expect="{finding: {check: waitcnt, rule: overwrite}}", code=1)
        self.assertIn("not with the expected rule", done.stdout)

    def test_strict_fails_on_a_warning(self):
        self.assertIn("warning:", self.gcnsim("split.s", "--block", "128", "--grid", "128").stderr)
        report = self.gcnsim_json("split.s", "--block", "128", "--grid", "128", "--strict", code=1)
        self.assertEqual((report["status"], report["findings"][0]["severity"]), ("findings", "warning"))

    def test_a_strict_test_fails_on_a_warning_that_it_does_not_expect(self):
        head = "file: split.s\nblock: 128\ngrid: 128\ncases:\n  - name: a\n"
        for text, options, code in [
            ("    expect: ok\n", (), 0),
            ("    expect: ok\n", ("--strict",), 1),
            ("    expect: ok\nstrict: true\n", (), 1),
            ("    expect: ok\nstrict: false\n", ("--strict",), 0),
            ("    expect: {status: ok, finding: barrier}\n", ("--strict",), 0),
        ]:
            with self.subTest(text):
                self.write("w.test.yaml", head + text)
                self.gcnsim("test", "w.test.yaml", *options, code=code)


class Causes(FindingsTest):
    def test_one_cause_is_one_finding_with_its_places(self):
        moves = "".join(f"    v_mov_b32 v{number}, 0\n" for number in range(4, 14))
        self.write("stray.s", f".text\nk:\n{moves}    s_endpgm\n{DESCRIPTOR}")
        [finding] = self.gcnsim_json("stray.s", code=1)["findings"]
        self.assertEqual((finding["rule"], finding["line"], finding["count"]), ("vgpr-count", 3, 10))
        self.assertEqual([place["line"] for place in finding["places"]], list(range(3, 13)))
        shown = ", ".join(f"stray.s:{line}" for line in range(4, 10))
        self.assertIn(f"also at {shown} and 3 more instructions\n", self.gcnsim("stray.s", code=1).stderr)

    def test_no_rule_crowds_out_another(self):
        early = "    ds_read_b32 v1, v0\n    v_mov_b32 v2, v1\n" * 1000
        self.write("many.s", f".text\nk:\n    v_mov_b32 v0, 0\n{early}    v_mov_b32 v9, 0\n    s_endpgm\n{DESCRIPTOR}")
        findings = self.gcnsim_json("many.s", "--lds", "4", code=1)["findings"]
        waits = [finding for finding in findings if finding["check"] == "waitcnt"]
        self.assertEqual(len(waits), 25)
        self.assertEqual(sum(len(finding.get("places", [0])) for finding in waits), 1000)
        self.assertEqual(findings[-1]["rule"], "vgpr-count")


class Suppressions(FindingsTest):
    def assert_leaves(self, text, left):
        self.write("s.yaml", text)
        self.assertEqual(checks_of(self.gcnsim_json(*RUN, "--suppress", "s.yaml", code=int(bool(left)))), left)

    def test_each_key_narrows_what_is_accepted(self):
        both = ["waitcnt", "hazard"]
        for entry, left in [
            ("check: waitcnt", ["hazard"]),
            ("check: '*'", []),
            ("rule: early-*", ["hazard"]),
            ("{check: hazard, rule: early-read}", both),
            ("kernel: k", []),
            ("kernel: other", both),
            ("file: early.s", []),
            (f"file: {self.folder.name}/*.s", []),
            ("file: arly.s", both),
            ("{file: early.s, line: 8}", ["waitcnt"]),
            ("{file: early.s, line: [1-6, 8]}", ["waitcnt"]),
            ("{file: early.s, line: 7-8, reason: a test}", []),
        ]:
            with self.subTest(entry):
                self.assert_leaves(f"- {entry}\n", left)

    def test_files_as_people_save_them(self):
        self.assert_leaves("\ufeff# accepted\r\n\r\n- Check: waitcnt\r\n", ["hazard"])
        self.assert_leaves("# nothing yet\n", ["waitcnt", "hazard"])

    def test_mistakes_are_refused_with_their_line(self):
        for text, phrase in [
            ("check: race\n", "s.yaml:1: a suppression file is a list"),
            ("- check: race\n- chek: race\n", "s.yaml:2"),
            ("- reason: everything\n", "needs a 'check'"),
            ("- {check: race, line: 0}\n", "lines count from 1"),
        ]:
            with self.subTest(text):
                self.write("s.yaml", text)
                self.assert_refused([*RUN, "--suppress", "s.yaml"], phrase)

    def test_the_summary_counts_them_and_points_out_unused_ones(self):
        self.write("s.yaml", "- check: waitcnt\n- check: race\n- check: hazard\n")
        done = self.gcnsim(*RUN, "--suppress", "s.yaml", "--json")
        self.assertIn("2 findings suppressed", done.stderr)
        self.assertIn("s.yaml:2: note: this suppression is unused", done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual((report["suppressed"], report["unused_suppressions"]), (2, [{"file": "s.yaml", "line": 2}]))
        self.assertIn("1 passed; 2 findings suppressed", self.run_case("", "--suppress", "s.yaml").stdout)

    def test_a_fault_cannot_be_suppressed(self):
        self.write("s.yaml", "- check: '*'\n")
        report = self.gcnsim_json("early.s", "--grid", "64", "--arg", "iota:u32:8", "--suppress", "s.yaml", code=1)
        self.assertEqual(report["status"], "fault")

    def test_a_test_file_names_files_and_entries(self):
        self.write("s.yaml", "- check: waitcnt\n")
        self.run_case("suppress: s.yaml", code=1)
        self.run_case("suppress: [s.yaml, {check: hazard, reason: measured}]")
        self.run_case("    suppress: {check: hazard}", "--suppress", "s.yaml")
        self.assertIn("t.test.yaml:7: note:", self.run_case("suppress: [{check: '*'}, {check: race}]").stderr)

    def test_a_written_file_accepts_that_run_and_no_new_finding(self):
        self.gcnsim(*RUN, "--write-suppressions", "s.yaml", code=1)
        self.assertNotIn("unused", self.gcnsim(*RUN, "--suppress", "s.yaml").stderr)
        self.write("early.s", EARLY.replace("s_endpgm", "v_mov_b32_dpp v2, v3 row_shr:1\n    s_endpgm"))
        [finding] = self.gcnsim_json(*RUN, "--suppress", "s.yaml", code=1)["findings"]
        self.assertEqual(finding["line"], 9)

    def test_names_are_written_as_text(self):
        name = 'a*[b]: "é" #.s'
        self.write(name, EARLY)
        self.gcnsim(name, *RUN[1:], "--write-suppressions", "s.yaml", code=1)
        self.gcnsim(name, *RUN[1:], "--suppress", "s.yaml")
        self.gcnsim(*RUN, "--suppress", "s.yaml", code=1)

    def test_writing_keeps_what_the_file_has(self):
        mine = "# mine\n- check: wait*\n  reason: measured"
        path = self.write("s.yaml", mine)
        self.gcnsim(*RUN, "--suppress", "s.yaml", "--write-suppressions", "s.yaml", code=1)
        written = path.read_text()
        self.assertTrue(written.startswith(mine + "\n- check: hazard\n"), written)
        self.assertEqual(written.count("- check"), 2)
        self.gcnsim(*RUN, "--check=hazard", "--write-suppressions", "s.yaml", code=1)
        self.assertEqual(path.read_text(), written)

    def test_writing_adds_only_where_the_entries_would_join_the_list(self):
        for mine in ("---\n# none yet\n", "%YAML 1.1\n---\n- check: race\n", "- check: race\r"):
            self.write("s.yaml", mine)
            self.gcnsim(*RUN, "--write-suppressions", "s.yaml", code=1)
            self.gcnsim(*RUN, "--suppress", "s.yaml")
        path = self.folder / "s.yaml"
        for mine in (b"- check: race\n...\n", b"--- []\n", b" - check: race\n", "- check: race\n".encode("utf-16")):
            path.write_bytes(mine)
            self.assert_refused([*RUN, "--write-suppressions", "s.yaml"], "cannot add to 's.yaml'")
            self.assertEqual(path.read_bytes(), mine)

    def test_a_reason_is_copied_whatever_characters_it_has(self):
        self.write("old.yaml", r'- {check: "*", reason: "a\x7f\x85\u2028\uffff\n\"\\ é😀"}')
        self.gcnsim(*RUN, "--suppress", "old.yaml", "--write-suppressions", "s.yaml")
        self.assertIn(r'reason: "a\u007f\u0085\u2028\uffff\n\"\\ é😀"', (self.folder / "s.yaml").read_text())
        self.gcnsim(*RUN, "--suppress", "s.yaml")

    def test_writing_spares_other_files_and_expected_findings(self):
        other = self.write("other.test.yaml", CASE)
        self.assert_refused([*RUN, "--write-suppressions", other.name], "adds to a suppression file")
        self.assertEqual(other.read_text(), CASE)
        self.run_case("", "--write-suppressions", "s.yaml", expect="{finding: waitcnt}", code=1)
        self.run_case("", "--suppress", "s.yaml", expect="{finding: waitcnt}")


if __name__ == "__main__":
    main()
