"""The race check: kernels with the bug, and their mended twins."""

from checked import TARGETS, CheckTest, assembly
from support import main

# Lane 0 of each wave, with the wave's number in s8, the buffer's address in v[2:3] and a value of its own in v5.
START = """s_mov_b32 m0, -1; s_load_dwordx2 s[4:5], s[0:1], 0; v_lshrrev_b32 v5, 6, v0; v_readfirstlane_b32 s8, v5
    s_mov_b64 exec, 1; s_lshl_b32 s9, s2, 4; s_add_u32 s9, s9, s8; s_add_u32 s9, s9, 1; s_waitcnt lgkmcnt(0)
    v_mov_b32 v5, s9; v_mov_b32 v2, s4; v_mov_b32 v3, s5; v_mov_b32 v4, 0; v_mov_b32 v6, 1;"""

LDS_KERNELS = """
#define SYNC if (MENDED) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ME int me = get_local_id(0), id = get_global_id(0)
kernel void NAME(reverse)(global int *out) {
    local int t[256]; ME;
    t[me] = me;
    SYNC;
    out[id] = t[255 - me];
}
kernel void NAME(reuse)(global int *out, int n) {
    local int t[256]; ME;
    for (int i = 0; i < 3; i++) {
        t[me] = out[id] + i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = t[(me + 64) % 256];
        SYNC;
    }
}
kernel void NAME(cleared_counter)(global int *out) {
    local int count; ME;
    if (me == 0) count = 0;
    SYNC;
    out[id] = atomic_add(&count, me + 1);
}
kernel void NAME(histogram)(global int *out) {
    local int bins[256]; ME;
    bins[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[me * 7 % 50]);
    SYNC;
    out[id] = bins[me];
}
kernel void NAME(within_a_wave)(global int *out) {
    volatile local char t[256]; ME;
    t[me % 64 * 4 + me / 64] = me;
    out[id] = t[(me + 1) % 64 * 4 + me / 64];
}
kernel void NAME(flag)(global int *out) {
    local int data[64]; local atomic_int ready; ME;
    if (me == 0) __opencl_atomic_init(&ready, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me / 64 == 1 + get_group_id(0) % 3) {
        data[me % 64] = id;
        __opencl_atomic_store(&ready, 1, memory_order_release, memory_scope_work_group);
    } else {
        while (MENDED && !__opencl_atomic_load(&ready, memory_order_acquire, memory_scope_work_group)) {}
        out[id] = data[me % 64];
    }
}
kernel void NAME(compare_and_swap)(global int *out) {
    local int product; ME;
    if (me == 0) product = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int old = product, seen; (seen = atomic_cmpxchg(&product, old, old * 3)) != old;) old = seen;
}
"""

GLOBAL_KERNELS = """
#define ME int me = get_local_id(0), id = get_global_id(0), group = get_group_id(0)
#define AT(p) ((global atomic_int *)(p))
#define DEVICE(order) memory_order_##order, memory_scope_device
kernel void NAME(sum)(global int *out) {
    ME;
    if (me == 0) { if (MENDED) atomic_add(out, id + 1); else *out += id + 1; }
}
kernel void NAME(neighbour)(global int *out) {
    ME;
    out[id] = id + 1;
    if (MENDED) barrier(CLK_GLOBAL_MEM_FENCE);
    out[20000 + id] = out[id ^ 64];
}
kernel void NAME(last_group)(global int *out, global int *done) {
    ME;
    if (me) return;
    out[group + 1] = group + 1;
    if (MENDED ? __opencl_atomic_fetch_add(AT(done), 1, DEVICE(acq_rel)) == get_num_groups(0) - 1 : group == 3)
        for (int i = 0; i < get_num_groups(0); i++) { out[0] += out[i + 1]; *done = 0; }
}
kernel void NAME(look_back)(global int *out, global int *ready) {
    ME;
    if (group && me == 0)
        while (!__opencl_atomic_load(AT(ready + group - 1), DEVICE(acquire))) {}
    barrier(CLK_GLOBAL_MEM_FENCE);
    int sum = 1 + (group ? out[id - 256] : 0) + (group > 1 ? out[id - 512] : 0);
    if (MENDED) out[id] = sum;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (me == 0) __opencl_atomic_store(AT(ready + group), 1, DEVICE(release));
    if (!MENDED) out[id] = sum;
}
kernel void NAME(lock)(global int *out, global int *locks) {
    ME;
    if (me % 64) return;
    global atomic_int *lock = AT(locks + (MENDED ? 0 : group % 2));
    for (int free = 0; !__opencl_atomic_compare_exchange_strong(lock, &free, 1, memory_order_acquire, DEVICE(relaxed));)
        free = 0;
    *out += 1;
    __opencl_atomic_store(lock, 0, DEVICE(release));
}
kernel void NAME(found)(global int *out) { ME; if (id % 5 == 0) *out = MENDED ? 1 : id; }
"""

RULE_MACROS = """
#define ME int me = get_local_id(0), id = get_global_id(0)
#define AT(p) ((global atomic_int *)(p))
#define LOAD(p, scope) __opencl_atomic_load(AT(p), memory_order_relaxed, memory_scope_##scope)
#define STORE(p, value, scope) __opencl_atomic_store(AT(p), value, memory_order_relaxed, memory_scope_##scope)
"""

TICKET_LOCK = """if (me) return;
    for (int ticket = atomic_inc(p + 1); LOAD(p, device) != ticket;) {}
    *(volatile global int *)q += 1;
    STORE(p, LOAD(p, device) + 1, device)"""


def in_waves(*parts):
    """Wave i runs parts[i]."""
    return START + "".join(
        f"s_cmp_lg_u32 s8, {i}; s_cbranch_scc1 skip{i}; {part}; skip{i}:;" for i, part in enumerate(parts)
    )


class Race(CheckTest):
    check = "race"

    def test_lds_kernels(self):
        cases = {
            "reverse": ("error", "races with .* no barrier"),
            "reuse": ("error", "store at LDS address .* the load of wave"),
            "cleared_counter": ("error", "atomic at LDS address 0 races with the store of wave 0, lane 0"),
            "histogram": ("error", "atomic at .* the load of wave 0"),
            "flag": ("error", "races with"),
            "within_a_wave": None,
            "compare_and_swap": None,
        }
        self.assert_caught_and_mended(LDS_KERNELS, cases, "--groups", "3", "--block", "256")

    def test_global_kernels(self):
        between_groups = ("error", r"buffer 'arg0' races with the \w+ of workgroup \(\d+,0,0\)")
        cases = dict.fromkeys(["sum", "last_group", "look_back", "lock"], between_groups)
        flags = ("--groups", "40", "--block", "256", "--threads", "4")
        for targets, severity in ((("gfx803", "gfx900"), "warning"), (("gfx942",), "error")):
            cases["found"] = (severity, "store at byte 0 of .* races with the store of")
            cases["neighbour"] = (severity, "of wave ., lane .*no barrier")
            self.assert_caught_and_mended(GLOBAL_KERNELS, cases, *flags, targets=targets)

    def assert_rules(self, cases, *flags):
        """Each case is a kernel's body, its rules before gfx942, and its rules from gfx942 on."""
        source = RULE_MACROS + "".join(
            f"kernel void k{i}(global int *p, global int *q) {{ ME; {case[0]}; }}\n" for i, case in enumerate(cases)
        )
        for target in TARGETS:
            code = self.compile("rules.cl", source, "-cl-std=CL2.0", "-g", target=target)
            for i, (body, before, after) in enumerate(cases):
                with self.subTest(target=target, body=body):
                    found = self.findings(code, "--kernel", f"k{i}", *["--arg=zeros:i32:4096"] * 2, *flags)
                    self.assertEqual([f["rule"] for f in found], (after if target == "gfx942" else before).split())

    def test_rules_between_workgroups(self):
        cases = [
            ("*p += 1", "lost-update", "lost-update"),
            ("((global uchar *)p)[me % 7] += 1", "lost-update", "lost-update"),
            ("*(volatile global int *)p += 1", "lost-update", "lost-update"),
            ("STORE(p + me, LOAD(p + me, device) + 1, device)", "lost-update", "lost-update"),
            ("p += 2 * id; STORE(p + 1, LOAD(p, device) + 1, device); atomic_inc(p + (id & 64 ? -128 : 128))", "", ""),
            (TICKET_LOCK, "", ""),
            ("p[me] = max(p[me], id + 1)", "lost-update", "lost-update"),
            ("p[id] = id + 1; q[id] = p[id ^ 64]", "unordered-load", "unordered-load"),
            ("*p = id + 1", "lanes maybe-atomic", "unordered-stores"),
            ("if (id == 64) *p = 0; atomic_inc(p)", "maybe-atomic", "unordered-stores"),
            ("if (!p[me]) p[me] = 1", "maybe-harmless", "maybe-harmless"),
            ("if (id + 1 > p[me]) atomic_add(p + me, id + 1)", "maybe-harmless", "maybe-harmless"),
            ("p[id] = 0; q[id] = p[id ^ 64]", "maybe-harmless", "maybe-harmless"),
            ("STORE(p, id + 1, device); q[id] = LOAD(p, device)", "lanes maybe-atomic", ""),
            ("p[me] = me + 1", "", ""),
        ]
        self.assert_rules(cases, "--groups=8", "--block=64", "--threads=1")

    def test_rules_within_a_workgroup(self):
        cases = [
            ("p[me % 64] += 1", "lost-update", "lost-update"),
            ("STORE(p + me, me + 1, work_group); q[me] = LOAD(p + (me ^ 64), work_group)", "maybe-atomic", ""),
            ("if (LOAD(p + me % 64, work_group) <= me) STORE(p + me % 64, me + 1, work_group)", "maybe-atomic", ""),
        ]  # fmt: skip
        self.assert_rules(cases, "--groups=1", "--block=256")

    def test_a_lost_update_whose_load_is_only_compared_or_far_back(self):
        cases = [
            ("if (id >= *p) *p = id + 1", "--groups=8", "--block=1"),
            (f"int x = p[me % 64]; {'x = x * x + id;' * 80} p[me % 64] = x", "--groups=1", "--block=256"),
        ]
        for body, *flags in cases:
            source = self.write("k.cl", f"{RULE_MACROS} kernel void k(global int *p) {{ ME; {body}; }}")
            found = self.findings(source, *flags, "--threads=1")
            self.assertEqual([f["rule"] for f in found if f["severity"] == "error"], ["lost-update"], body)

    def test_an_atomic_may_acquire_from_a_plain_store(self):
        body = """if (me) return;
            if (id == 0) { q[1] = 5; __opencl_atomic_store(AT(p), 100, memory_order_release, memory_scope_device); }
            else if (__opencl_atomic_fetch_add(AT(p), 1, memory_order_acquire, memory_scope_device) >= 100)
                q[id] = q[1]"""
        self.assert_rules([(body, "maybe-atomic", "")], "--groups=2", "--block=64", "--threads=1")

    def test_one_missing_barrier_is_one_finding(self):
        source = """kernel void k(global int *out) {
            local int t[1024]; int me = get_local_id(0), sum = 0;
            for (int i = 0; i < 8; i++) t[me + 128 * i] = out[me] + i;
            for (int i = 0; i < 8; i++) sum += t[127 - me + 128 * i] * i;
            out[me] = sum; }"""
        found = self.findings(self.write("k.cl", source), "--groups=1", "--block=128")
        self.assert_one(found, "error", rule="lds")
        self.assertGreater(len(found[0]["places"]), 2)

    def test_pairs_in_either_order(self):
        read, write, add = "ds_read_b32 v1, v4", "ds_write_b32 v4, v5", "ds_add_u32 v4, v5"
        pairs = [
            (read, write, True), (write, write, True), (add, write, True), (add, read, True),
            (read, read, False), (add, add, False), ("ds_write_b32 v4, v6", "ds_write_b32 v4, v6", False),
            (f"ds_write_b32 v4, v6; {read}", f"ds_write_b32 v4, v6; {read}", False),
            (read, "ds_write_b32 v4, v4", True),
            ("ds_write_b8 v4, v5 offset:1", "ds_write_b16 v4, v5 offset:2", False),
            ("ds_write_b8 v4, v5 offset:3", "ds_read_u16 v1, v4 offset:2", True),
            ("ds_read2_b32 v[8:9], v4 offset1:33", "ds_write_b32 v4, v5 offset:132", True),
        ]  # fmt: skip
        for target in TARGETS:
            for *pair, races in pairs:
                for first, second in (pair, pair[::-1]):
                    with self.subTest(target=target, first=first, second=second):
                        found = self.run_assembly(in_waves(first, second), target=target, items=128, lds=256)
                        if not races:
                            self.assertEqual(found, [])
                            continue
                        self.assert_one(found, "error", "wave 0, lane 0", first.split()[0], wave=1, lanes=1)
                        mended = in_waves(f"{first}; s_barrier", f"s_barrier; {second}")
                        self.assertEqual(self.run_assembly(mended, target=target, items=128, lds=256), [])

    def test_the_first_round_of_a_polling_loop(self):
        waits = """s_waitcnt 0; v_cmp_ne_u32 vcc, 0, v1; s_cbranch_vccnz ready
            again: ds_read_b32 v1, v4; s_waitcnt 0; v_cmp_eq_u32 vcc, 0, v1; s_cbranch_vccnz again; ready:"""
        firsts = {
            "ds_read_b32 v1, v4": False,
            "ds_read_b32 v1, v4 offset:4": True,
            "v_mov_b32 v4, 4; ds_read_b32 v1, v4; v_mov_b32 v4, 0": True,
        }
        sets = "v_mov_b32 v8, 1; ds_or_b32 v4, v8; ds_or_b32 v4, v8 offset:4"
        for first, races in firsts.items():
            for parts in ((sets, f"{first}; {waits}"), (f"{first}; {waits}", sets)):
                with self.subTest(parts=parts):
                    self.assertEqual(bool(self.run_assembly(in_waves(*parts), items=128, lds=64)), races)

    def test_names_the_lanes_of_both_sides(self):
        body = in_waves(
            "s_mov_b64 exec, -1; v_lshlrev_b32 v4, 3, v0; ds_read_b64 v[8:9], v4",
            "s_mov_b64 exec, 12; v_mul_u32_u24 v4, 3, v0; ds_write_b8 v4, v0",
        )
        found = self.run_assembly(body, items=128, lds=512)
        self.assert_one(
            found, "error", "LDS address 198", "wave 0, lane 24", "'ds_read_b64 v[8:9], v4' at k+0x", lanes=12
        )

    def test_a_lane_that_walks_through_memory(self):
        walk = """s_mov_b64 exec, 6; v_mul_u32_u24 v4, 20, v0; s_mov_b32 s10, 0
            next: ds_read_b32 v1, v4; v_add_u32 v4, 4, v4
            s_add_u32 s10, s10, 1; s_cmp_lt_u32 s10, 4; s_cbranch_scc1 next"""
        for offset, lane in ((20, 1), (32, 1), (36, None), (52, 2)):
            found = self.run_assembly(in_waves(walk, f"ds_write_b32 v4, v5 offset:{offset}"), items=128, lds=64)
            self.assertEqual([f"wave 0, lane {lane}," in finding["message"] for finding in found], [True] * bool(lane))

    def test_a_dword_across_two_lines(self):
        for offset, races in ((61, False), (62, True), (65, True), (66, False)):
            body = in_waves("ds_read_b32 v1, v4 offset:62", f"ds_write_b8 v4, v5 offset:{offset}")
            self.assertEqual(len(self.run_assembly(body, items=128, lds=128)), races, offset)

    def test_a_writer_among_many_readers(self):
        read = "ds_read_b32 v1, v4"
        for writer in range(5):
            parts = [read + "; ds_write_b32 v4, v5" * (wave == writer) for wave in range(5)]
            self.assertTrue(self.run_assembly(in_waves(*parts), items=320, lds=4), writer)

    def test_a_writer_among_many_reading_workgroups(self):
        for writer in (0, 3, 63):
            for threads in ("1", "3"):
                body = f"""{START} flat_load_dword v1, v[2:3]; s_waitcnt 0; s_barrier
                    s_cmp_lg_u32 s9, {16 * writer + 1}; s_cbranch_scc1 end; flat_store_dword v[2:3], v5; end:"""
                found = self.run_assembly(body, "--groups", "64", "--threads", threads, items=256)
                self.assertIn("unordered-load", {finding["rule"] for finding in found})

    def test_an_atomic_orders_only_those_that_share_its_word(self):
        for offset, races in ((8, False), (12, True)):
            body = in_waves(
                "ds_write_b32 v4, v5; ds_add_u32 v4, v6 offset:8",
                f"ds_add_rtn_u32 v1, v4, v6 offset:{offset}; ds_read_b32 v1, v4",
            )
            self.assertEqual(len(self.run_assembly(body, items=128, lds=16)), races)

    def test_a_grid_wide_barrier(self):
        for barrier, races in (("v_mov_b32 v1, 3; s_mov_b32 m0, 0; ds_gws_barrier v1 gds", False), ("s_barrier", True)):
            body = f"""{START} s_lshl_b32 s10, s2, 2; v_mov_b32 v4, s10; global_store_dword v4, v5, s[4:5]
                s_waitcnt 0; buffer_wbinvl1_vol; {barrier}
                v_xor_b32 v4, 4, v4; global_load_dword v1, v4, s[4:5]"""
            source = self.write("k.s", assembly("gfx900", body))
            found = self.findings(source, "--groups", "4", "--block", "64", "--cooperative", "--threads", "2")
            self.assertEqual(bool(found), races)


if __name__ == "__main__":
    main()
