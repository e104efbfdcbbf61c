"""gcnsim exec and its HIP runtime. tests/oracles/run_hip.py runs the larger programs."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import zlib
from pathlib import Path
from xml.etree import ElementTree

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from hip_programs import GCNSIM, ROOT, build, line_of
from support import CliTest, main

DEBIAN_LIBRARY = next(Path("/usr/lib").glob("*/libamdhip64.so.5"))
STAND_IN = Path(GCNSIM).parent / "hip" / "libamdhip64.so.5"
OVERRUN = line_of("runtime", "// the overrun")


class Programs(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # The old kind of search path comes before LD_LIBRARY_PATH, and leads to Debian's library.
        rpath = f"-Wl,--disable-new-dtags,-rpath,{DEBIAN_LIBRARY.parent}"
        cls.program = build("runtime", "hipcc", ("gfx803", "gfx90a"), rpath)

    def run_program(self, *options, mistake=None, code=0):
        return self.gcnsim("exec", *options, "--", self.program, *filter(None, [mistake]), code=code)

    def test_answers_match_the_host(self):
        self.assertIn(b"(RPATH)", subprocess.check_output(["readelf", "-d", self.program]))
        for target, options in (("gfx803", ["--threads", "1"]), ("gfx90a", ["--target", "gfx90a", "--check"])):
            done = self.run_program(*options)
            self.assertEqual(done.stdout, f"on {target}\nkernel says 42 and 2.5\npassed\n")

    def test_a_refused_call_is_told_with_its_line(self):
        told = self.run_program().stderr
        made = "was made by hipMalloc3D at " + line_of("runtime", "hipMalloc3D")
        self.assertRegex(
            told, rf": 1537 bytes .* past the end of device allocation (#\d+) \(1536 bytes\)\n  \1 {made}\n"
        )
        line = line_of("runtime", "// past the variable")
        self.assertRegex(told, f"hipMemset at {line}: 17 bytes .* past the end of variable 'weights'")
        self.assertIn(f"hipLaunchKernel at {line_of('runtime', '// too large a block')}: add: a block has", told)

    def test_findings_name_the_line_and_the_allocation(self):
        made = "was made by hipMalloc at " + line_of("runtime", "// the allocation")
        done = self.run_program(mistake="overrun", code=1)
        self.assertRegex(done.stderr, OVERRUN + r": error: load ends \d+ bytes past device allocation #3 \(1000 bytes")
        self.assertIn(f"in launch 1, of add\n  #3 {made}\n", done.stderr)
        self.assertEqual(done.stdout, "hipErrorIllegalAddress\n")
        freed = f"{made}, and freed by hipFree at {line_of('runtime', '// the release')}"
        self.assertIn(freed, self.run_program(mistake="freed", code=1).stderr)
        done = self.run_program(mistake="freed managed", code=1)
        self.assertRegex(done.stderr, r"managed allocation #4 \(1000 bytes\), which has been freed")
        self.assertEqual(done.stdout, "hipErrorIllegalAddress\n")
        self.assertNotIn("points to host memory", done.stderr)
        self.assertIn("points to host memory", self.run_program(mistake="host", code=1).stderr)

    def test_freed_memory_is_known_where_address_space_is_short(self):
        if b"libasan" in subprocess.check_output(["ldd", GCNSIM]):
            self.skipTest("the sanitizer needs more address space")
        script = f"ulimit -v 4000000; exec {shlex.quote(str(self.program))} freed"
        self.assertIn("which has been freed", self.gcnsim("exec", "--", "sh", "-c", script, code=1).stderr)

    def test_exit_status(self):
        done = self.run_program(mistake="assert", code=1)
        self.assertIn("assertion `number > 0' failed", done.stderr)
        self.assertEqual(done.stdout, "hipErrorAssert\n")
        self.assertIn("s_rfe_b64", self.run_program(mistake="unsupported", code=3).stderr)
        self.run_program("--no-check", mistake="lds")
        self.assertIn("[bounds]", self.run_program(mistake="lds", code=1).stderr)
        self.assertIn("only for gfx803, gfx90a", self.run_program("--target=gfx906", mistake="lds", code=2).stderr)

    def test_suppressions_serve_every_process(self):
        self.run_program("--write-suppressions=known.yaml", mistake="lds", code=1)
        with (self.folder / "known.yaml").open("a") as file:
            file.write("- check: race\n")
        script = f"cd / && {shlex.quote(str(self.program))} lds"
        options = ["--suppress=known.yaml", "--save-test=known.test.yaml"]
        done = self.gcnsim("exec", *options, "--", "sh", "-c", f"{script} && {script}")
        self.assertIn("gcnsim: 4 findings suppressed", done.stderr)  # a store and a load in each process
        self.assertEqual(done.stderr.count("suppression is unused"), 1)
        self.assertIn("findings suppressed", self.gcnsim("test", "known.test.yaml").stdout)

    def test_no_ending_hides_a_fault(self):
        self.run_program(mistake="crash", code=1)
        self.run_program(mistake="_exit", code=1)
        child = shlex.join([str(self.program), "overrun"])
        done = self.gcnsim("exec", "--", "sh", "-c", f"cd / && {child}; {child}; true", code=1)
        self.assertIn("2 of 2 launches failed", done.stderr)

    def test_a_test_runner_cannot_hide_a_finding(self):
        program = shlex.quote(str(self.program))
        script = f"for case in lds 'unsupported' fork; do {program} $case >/dev/null 2>&1; echo $?; done"
        done = self.gcnsim("exec", "--json", "all.json", "--junit=all.xml", "--", "sh", "-c", script, code=1)
        self.assertEqual(done.stdout, "1\n3\n0\n")
        place = line_of("runtime", "tile[threadIdx.x] = values")
        self.assertRegex(
            done.stderr, rf"findings of {re.escape(program)} lds:\n  {place}: in reverse.*error: .*\[bounds\]\n"
        )
        report = json.loads((self.folder / "all.json").read_text())
        self.assertEqual((report["status"], report["exit_code"], report["failed_launches"]), ("findings", 0, 1))
        outcomes = [(process["command"][1], process["status"]) for process in report["processes"]]
        self.assertEqual(outcomes, [("lds", "findings"), ("unsupported", "unsupported"), *[("fork", "ok")] * 2])
        finding = report["processes"][0]["findings"][0]
        self.assertEqual((f"{finding['file']}:{finding['line']}", finding["launch"]), (place, 1))
        suite = ElementTree.parse(self.folder / "all.xml").getroot()
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], ["4", "1", "1"])
        self.assertIn(place, suite.find(".//failure").text)

    def test_a_trap_on_purpose_can_be_accepted(self):
        self.write("kernel.yaml", "- kernel: speak\n")
        self.run_program("--suppress=kernel.yaml", "--write-suppressions=trap.yaml", mistake="assert", code=1)
        done = self.run_program("--suppress=trap.yaml", mistake="assert")
        self.assertEqual(done.stdout, "hipErrorAssert\n")
        self.assertIn("1 finding suppressed", done.stderr)
        self.assertNotIn("[trap]", done.stderr)

    def test_an_interrupted_launch_says_where_it_was(self):
        done = self.interrupt(
            "exec", "--max-steps=0", "--trace=cut.trace", "--", self.program, "endless", after="cut.trace"
        )
        # The signal may come at any instruction, and the compiler gives some of them no line.
        self.assertRegex(done.stderr, r": warning: a wave was running here.*\n  wait_for_change\+")
        self.assertRegex(done.stderr, r"runtime.hip:\d+: error: the run was interrupted")
        self.assertIn("interrupted", self.gcnsim("trace", "cut.trace", "--summary").stdout)

    def test_traces_and_profiles(self):
        options = ["--trace", "one.trace", "--trace-kernel", "add", "--trace-launch", "2", "--lcov", "lines.info"]
        script = "cd / && " + shlex.quote(str(self.program))
        done = self.gcnsim("exec", *options, "--profile", "--", "sh", "-c", f"{script} && {script}")
        self.assertIn("rotate_blocks", done.stderr)
        for suffix in ("", ".2"):
            self.assertRegex((self.folder / f"lines.info{suffix}").read_text(), f"DA:{OVERRUN.split(':')[1]},[1-9]")
            self.assertEqual(
                re.findall(r"^launch \d+: (\w+) \[", self.gcnsim("trace", f"one.trace{suffix}").stdout, re.M), ["add"]
            )
        done = self.run_program(mistake="overrun", code=1)
        self.assertRegex(done.stderr, r"gcnsim view exec --launch 1 --workgroup 3 --wave 0 .* -- .*overrun\n")
        cursor = shlex.split(re.search("view (exec .*)", done.stderr)[1])
        self.assertIn("flat_load_dword", self.gcnsim("debug", *cursor).stdout)

    def test_a_template_is_traced_by_its_bare_name(self):
        self.run_program("--trace", "template.trace", "--trace-kernel", "reverse")
        launches = self.gcnsim_json("trace", "template.trace")["launches"]
        self.assertEqual({launch["kernel"].split("<")[0] for launch in launches}, {"reverse"})

    def test_a_full_device_can_wait_on_itself(self):
        self.assertEqual(self.run_program("--threads", "1", mistake="fill").stdout, "passed\n")

    def test_a_forked_child_has_its_own_profile(self):
        done = self.run_program("--profile", "--check", mistake="fork")
        self.assertEqual(done.stdout, "passed\n" * 2)
        child, parent = map(int, re.findall(r"Profile of (\d+)", done.stderr))
        self.assertEqual(parent, 2 * child)

    def test_files_go_to_the_first_process_that_has_the_kernel(self):
        program = shlex.quote(str(self.program))
        options = ["--trace", "a.trace", "--trace-kernel", "add", "--save-test", "a.test.yaml", "--save-kernel", "add"]
        done = self.gcnsim("exec", "--no-check", *options, "--", "sh", "-c", f"{program} lds && {program}")
        self.assertNotIn("trace", done.stderr)
        self.assertEqual(
            {path.name for path in self.folder.glob("a.*")}, {"a.trace", "a.test.yaml", "a.test.yaml.data"}
        )
        done = self.run_program("--no-check", "--trace", "b.trace", "--trace-kernel", "add", mistake="lds")
        self.assertIn("no trace was written", done.stderr)

    def test_managed_variables_need_no_program(self):
        self.write("count.hip", "__managed__ int count = 5;\n__global__ void get(int *out) { *out = count + 1; }\n")
        self.assertIn("[0]  6\n", self.gcnsim("count.hip", "--grid", "1", "--arg", "zeros:i32:1").stdout)

    def test_saved_launches_run_alone(self):
        for kernel in ("use_variables", "rotate_blocks", "reverse"):
            self.run_program("--save-test", f"{kernel}.test.yaml", "--save-kernel", kernel)
            self.assertIn("1 passed", self.gcnsim("test", f"{kernel}.test.yaml").stdout)
        # The kernel copies the weights that the host gave it, through a pointer in memory.
        results = [path.read_bytes() for path in self.folder.glob("use_variables.test.yaml.data/*-after.bin")]
        self.assertIn(b"".join(weight.to_bytes(4, "little") for weight in (1, 20, 300, 4000)), results)

        self.run_program("--schedule=random:7", "--save-test=shuffled.test.yaml", "--save-kernel=reverse")
        self.assertIn("schedule: random:7\n", (self.folder / "shuffled.test.yaml").read_text())
        self.assertIn("1 passed", self.gcnsim("test", "shuffled.test.yaml").stdout)
        self.assertRegex((self.folder / "use_variables.test.yaml").read_text(), r"(?s)expect:.*variable\d+_total: ")

        self.run_program("--save-test", "fault: é.test.yaml", mistake="crash", code=1)
        self.assertIn(OVERRUN, self.gcnsim("test", "fault: é.test.yaml", code=1).stdout)
        done = self.run_program(
            "--no-check", "--save-test", "none.test.yaml", "--save-launch", "2", mistake="lds", code=2
        )
        self.assertIn("no test was saved", done.stderr)
        self.assertIn("cannot write", self.run_program("--save-test", "no/folder", mistake="lds", code=2).stderr)

    def test_the_approximation_reaches_traces_and_saved_launches(self):
        options = ["--no-check", "--approximate=low", "--trace=low.trace", "--save-test=low.test.yaml"]
        self.run_program(*options, mistake="lds")
        self.assertIn(", approximate low", self.gcnsim("trace", "low.trace", "--summary").stdout)
        self.assertIn("approximate: low\n", (self.folder / "low.test.yaml").read_text())

    def test_a_save_that_fails_leaves_the_earlier_one_whole(self):
        self.run_program("--no-check", "--save-test=kept.test.yaml", mistake="lds")
        files = [self.folder / "kept.test.yaml", *self.folder.glob("kept.test.yaml.data/*")]
        for path in files:
            path.write_text("earlier")
        script = f"trap '' XFSZ; ulimit -f 1; exec {shlex.quote(str(self.program))} lds"
        done = self.gcnsim("exec", "--no-check", "--save-test=kept.test.yaml", "--", "sh", "-c", script, code=2)
        self.assertIn("File too large", done.stderr)
        # This one is written after the code.
        later = next(path for path in files if path.name.endswith("-before.bin"))
        later.unlink()
        later.mkdir()
        done = self.run_program("--no-check", "--save-test=kept.test.yaml", mistake="lds", code=2)
        self.assertIn("Is a directory", done.stderr)
        left = [files[0], *self.folder.glob("kept.test.yaml.data/*")]
        self.assertEqual({path.read_text() for path in left if path != later}, {"earlier"})


class Command(CliTest):
    def test_arguments_and_status_pass_through(self):
        words = ["--help", "--json", "--check", "", "a b", "--"]
        done = self.gcnsim(
            "exec", "--", "sh", "-c", 'printf "<%s>" "$@"; cat; exit 77', "sh", *words, input="in", code=77
        )
        self.assertEqual(done.stdout, "".join(f"<{word}>" for word in words) + "in")
        self.assertIn("'sh' never loaded libamdhip64", done.stderr)

    def test_signals_pass_through(self):
        self.gcnsim("exec", "--", "sh", "-c", "kill -PIPE $$", code=-signal.SIGPIPE)
        script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.01; done"
        with subprocess.Popen([GCNSIM, "exec", "--", "sh", "-c", script], stdout=-1, stderr=-1) as running:
            running.stdout.readline()
            running.terminate()
            self.assertEqual(running.wait(60), 9)

    def test_a_failed_program_is_no_pass_in_the_reports(self):
        self.gcnsim("exec", "--json=run.json", "--junit=run.xml", "--", "sh", "-c", "exit 5", code=5)
        self.assertEqual(json.loads((self.folder / "run.json").read_text())["exit_code"], 5)
        self.assertEqual(ElementTree.parse(self.folder / "run.xml").getroot().get("errors"), "1")

    def test_programs_with_thread_sanitizer_start(self):
        if b"libasan" in subprocess.check_output(["ldd", GCNSIM]):
            self.skipTest("a program cannot have both sanitizers")
        self.write("main.c", "int main(int count, char **words) { return 40 + count; }\n")
        subprocess.run(["gcc", "-fsanitize=thread", "main.c", "-o", "main"], cwd=self.folder, check=True)
        self.gcnsim("exec", "--", "setarch", "-R", "./main", "word", code=42)

    def test_bad_usage_runs_nothing(self):
        self.assert_refused(["exec", "--junit", "no/folder", "--", "echo"], "cannot write")
        self.assert_refused(["exec"], "no program")
        self.assert_refused(["exec", "--", "./missing"], "cannot run './missing'")
        for option in ("--check=racy", "--target=gfx9000", "--threads=0", "--save-launch=1"):
            self.assert_refused(["exec", option, "--", "echo"])
        self.assert_refused(["exec", "--target=gfx1030", "--", "echo"], "gfx1030", code=3)


class Library(CliTest):
    def python(self, script, release=5, code=0):
        """Runs a script in which `hip` is the library, as a program that opens it by name gets it."""
        start = f"from ctypes import *\nhip = CDLL('libamdhip64.so{f'.{release}' if release else ''}')\n"
        command = [sys.executable, "-S", "-c", start + script]
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}  # Python's own
        return self.gcnsim("exec", "--", *command, code=code, env=environment)

    def test_has_all_of_debians_symbols(self):
        def symbols(path):
            return set(re.findall(r"\S+@@\S+", subprocess.check_output(["nm", "-D", path], text=True)))

        self.assertGreater(len(symbols(DEBIAN_LIBRARY)), 300)
        self.assertEqual(symbols(DEBIAN_LIBRARY) - symbols(STAND_IN), set())

    def test_the_redirection_loads_no_second_libc(self):
        self.assertNotIn(b"NEEDED", subprocess.check_output(["readelf", "-d", STAND_IN.with_name("redirect.so")]))

    def test_the_rest_refuse_by_name(self):
        listing = subprocess.check_output(["nm", "-D", "--without-symbol-versions", STAND_IN], text=True)
        names = [name for name in re.findall(r" W (\S+)", listing) if not name.endswith("_spt")]
        self.assertIn("hipMemAddressReserve", names)
        script = f"print(all(hip[name]() == hip.hipGetLastError() == 801 for name in {names}))"
        done = self.python(script, code=3)
        self.assertEqual(done.stdout, "True\n")
        self.assertEqual(re.findall(r"gcnsim: warning: (\S+) is not implemented", done.stderr), names)
        self.python("hip.hipIpcGetMemHandle(); raise SystemExit(7)", code=7)
        self.python("import os; hip.hipIpcGetMemHandle(); os._exit(0)", code=3)

    def test_error_names_are_debians(self):
        script = "hip.hipGetErrorName.restype = c_char_p\nprint([hip.hipGetErrorName(i) for i in range(1054)])"
        real = f"from ctypes import *\nhip = CDLL('{DEBIAN_LIBRARY}')\n{script}"
        self.assertEqual(self.python(script).stdout, subprocess.check_output([sys.executable, "-c", real], text=True))

    def test_the_name_chooses_the_release(self):
        script = """
version, pointer, attributes = c_int(), c_void_p(), (c_int * 8)()
assert not hip.hipRuntimeGetVersion(byref(version)) and not hip.hipMalloc(byref(pointer), c_size_t(4))
assert not hip.hipPointerGetAttributes(attributes, pointer)
print(version.value // 10**7, attributes[0], hip.hipPointerGetAttributes(attributes, attributes))
"""
        for release, expected in ((5, "5 1 1\n"), (6, "6 2 0\n"), (7, "7 2 0\n"), (None, "7 2 0\n")):
            self.assertEqual(self.python(script, release).stdout, expected)

    def test_many_allocations_keep_their_content(self):
        script = """
import random
random.seed(1)
live, four = {}, c_size_t(4)
for number in range(20000):
    pointer, value = c_void_p(), c_int()
    if random.random() < 0.6 or not live:
        assert not random.choice([hip.hipMalloc, hip.hipMallocHost])(byref(pointer), four)
        assert pointer.value not in live and not hip.hipMemsetD32(pointer, number, c_size_t(1))
        live[pointer.value] = number
    else:
        pointer.value = next(random.choice([iter, reversed])(live))
        assert not hip.hipMemcpyDtoH(byref(value), pointer, four) and not hip.hipFree(pointer)
        assert value.value == live.pop(pointer.value)
assert not hip.hipDeviceReset() and hip.hipFree(c_void_p(max(live))) == 1
"""
        self.python(script)

    def test_modules_of_unstated_size(self):
        """Each image ends where memory does, so a read past it would crash."""
        self.gcnsim("asm", ROOT / "kernels" / "squares.s", "-o", "bare")
        code, name = (self.folder / "bare").read_bytes(), b"hipv4-amdgcn-amd-amdhsa--gfx900"
        numbers = b"".join(number.to_bytes(8, "little") for number in (1, 128, len(code), len(name)))
        bundle = (b"__CLANG_OFFLOAD_BUNDLE__" + numbers + name).ljust(128, b"\0") + code
        self.write("bundle", bundle)
        self.write("packed", b"CCOB\1\0\0\0" + len(bundle).to_bytes(4, "little") + bytes(8) + zlib.compress(bundle))
        script = """
import mmap
memory, module, function = mmap.mmap(-1, 1 << 17), c_void_p(), c_void_p()
end = addressof(c_char.from_buffer(memory, 1 << 16))
assert not CDLL(None).mprotect(c_void_p(end), c_size_t(1 << 16), 0)
for name in "bare", "bundle", "packed":
    image = open(name, "rb").read()
    memmove(end - len(image), image, len(image))
    assert not hip.hipModuleLoadData(byref(module), c_void_p(end - len(image))), name
    assert not hip.hipModuleGetFunction(byref(function), module, b"squares") and not hip.hipModuleUnload(module)
print(hip.hipModuleLoadData(byref(module), b"no code" * 20), hip.hipModuleLoad(byref(module), b"missing"))
"""
        self.assertEqual(self.python(script).stdout, "200 301\n")


if __name__ == "__main__":
    main()
