"""Findings in the user's terms: their own line, the call stack and the variable."""

from support import CliTest, main

LIBRARY = """\
inline void put(global int *to, int value) {
    *to = value;
}
"""

CALLER = """\
#include "library.h"
extern void put(global int *to, int value);
__attribute__((noinline)) void deliver(global int *out, int i) {
    put(out + i, i);
}
kernel void k(global int *out) {
    put(out, 1);
    deliver(out, 4);
}
"""

TWO_CALLS = """\
#include "library.h"
extern void put(global int *to, int value);
kernel void k(global int *out) {
    int a, b;
    put(out, a * 3);
    put(out + 1, b * 5);
}
"""

# The arrays have one size, so only their names decide their order in LDS.
MEMORY = """\
typedef struct { int count; float sums[3]; } Bin;
kernel void k(global float *out, int n) {
    local Bin zebra[4], apple[4];
    float mine[5][3];
    for (int i = 0; i < 4; i++) apple[i].sums[n] = mine[i][n] = i;
    zebra[n].sums[n] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = zebra[n + 1].sums[n] + apple[n].sums[n];
    out[1] = mine[n + 3][n] + 1;
}
"""


class FindingStacks(CliTest):
    def run_in_project(self, source, *flags, code=1):
        """The header lies outside the project's folder, as a library's does."""
        (self.folder / "include").mkdir(exist_ok=True)
        (self.folder / "project").mkdir(exist_ok=True)
        self.write("include/library.h", LIBRARY)
        self.write("project/k.cl", source)
        arguments = ["k.cl", "--grid", "1", "--arg", "zeros:i32:4", f"-I{self.folder}/include", *flags]
        return arguments, {"code": code, "cwd": self.folder / "project"}

    def test_a_fault_in_a_header_is_placed_at_the_call(self):
        for level in ("-O0", "-O2"):
            arguments, options = self.run_in_project(CALLER, level)
            self.assertRegex(
                self.gcnsim(*arguments, **options).stderr,
                r"(?s)^k.cl:4: error: .*\n  in put at /\S+/library.h:2\n"
                r"  called from deliver at k.cl:4\n  called from k at k.cl:8\n",
            )
            (finding,) = self.gcnsim_json(*arguments, **options)["findings"]
            self.assertEqual((finding["file"], finding["line"]), ("k.cl", 4))
            frames = [(frame["function"], frame["line"]) for frame in finding["stack"]]
            self.assertEqual(frames, [("put", 2), ("deliver", 4), ("k", 8)])

    def test_each_call_of_one_function_has_its_own_finding(self):
        arguments, options = self.run_in_project(TWO_CALLS, "-O0")
        findings = self.gcnsim_json(*arguments, **options)["findings"]
        self.assertEqual([(finding["line"], finding["variable"]) for finding in findings], [(5, "a"), (6, "b")])

    def test_a_suppression_matches_the_own_line(self):
        self.write("known.yaml", "- {file: k.cl, line: 5}\n")
        arguments, options = self.run_in_project(TWO_CALLS, "-O0", "--suppress", "../known.yaml")
        self.assertEqual([finding["line"] for finding in self.gcnsim_json(*arguments, **options)["findings"]], [6])

    def test_memory_is_named_by_its_variable(self):
        self.write("memory.cl", MEMORY)
        for target in ("gfx803", "gfx942"):
            arguments = ["memory.cl", "--grid", "1", "--arg", "zeros:f32:2", "--arg", "1", "--target", target, "-O0"]
            findings = self.gcnsim_json(*arguments, code=1)["findings"]
            self.assertEqual([finding["variable"] for finding in findings], ["zebra[2].sums[1]", "mine[4][1]"])


if __name__ == "__main__":
    main()
