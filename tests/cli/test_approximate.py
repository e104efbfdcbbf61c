"""--approximate, and the test-file key of that name."""

import json

from support import CliTest, main

SOURCE = """
kernel void invert(global float *x) { x[get_global_id(0)] = __builtin_amdgcn_rcpf(x[get_global_id(0)]); }
"""
# The reciprocals of 3, 25 and 4. The first rounds up, the second down, and the third is exact.
RECIPROCALS = {
    "nearest": [0x3EAAAAAB, 0x3D23D70A, 0x3E800000],
    "low": [0x3EAAAAAA, 0x3D23D70A, 0x3E800000],
    "high": [0x3EAAAAAB, 0x3D23D70B, 0x3E800000],
}


class Approximate(CliTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.launch = [cls.compile("invert.cl", SOURCE), "--grid", "3", "--arg", "list:f32:3,25,4"]

    def reciprocals(self, *options):
        self.gcnsim(*self.launch, "--save", "0=x.bin", *options)
        return memoryview((self.folder / "x.bin").read_bytes()).cast("I").tolist()

    def write_test(self, side, *, key=""):
        case = "{name: one, asm: 'v_rcp_f32 v0, v0', given: {v0: [3.0, 25.0, 4.0], exec: 7}, expect: {v0: %s}}"
        return self.write("one.test.yaml", f"target: gfx900\n{key}\ncases: [{case % RECIPROCALS[side]}]\n")

    def test_a_run_takes_each_side(self):
        self.assertEqual(self.reciprocals(), RECIPROCALS["nearest"])
        for side, expected in RECIPROCALS.items():
            self.assertEqual(self.reciprocals("--approximate", side), expected)

    def test_the_option_is_the_default_for_test_files(self):
        self.gcnsim("test", self.write_test("low"), code=1)
        self.gcnsim("test", self.write_test("low"), "--approximate=low")
        self.gcnsim("test", self.write_test("high", key="approximate: high"))
        self.gcnsim("test", self.write_test("nearest", key="approximate: nearest"), "--approximate=low")

    def test_a_trace_records_the_side(self):
        self.gcnsim(*self.launch, "--approximate=high", "--trace=high.trace")
        self.assertIn(", approximate high", self.gcnsim("trace", "high.trace").stdout)
        launch = json.loads(self.gcnsim("trace", "high.trace", "--jsonl").stdout.splitlines()[0])
        self.assertEqual(launch["approximate"], "high")

    def test_an_unknown_side_is_refused(self):
        self.assert_refused([*self.launch, "--approximate=up"], "--approximate", "nearest")
        done = self.gcnsim("test", self.write_test("low", key="approximate: up"), code=2)
        self.assertRegex(done.stdout + done.stderr, "one.test.yaml:2:.*nearest")


if __name__ == "__main__":
    main()
