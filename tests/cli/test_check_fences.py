"""The race check's rules for fences and scopes: hand-overs that lack a half, and their mended twins."""

from checked import CheckTest, assembly
from support import main

ONE_L2, SEVERAL_L2 = ("gfx700", "gfx900", "gfx90a"), ("gfx942",)

MACROS = """
#define ME int me = get_local_id(0), id = get_global_id(0), group = get_group_id(0), last = get_num_groups(0) - 1
#define AT(p) ((global atomic_int *)(p))
#define LOAD(p, order, scope) __opencl_atomic_load(AT(p), memory_order_##order, memory_scope_##scope)
#define STORE(p, x, order, scope) __opencl_atomic_store(AT(p), x, memory_order_##order, memory_scope_##scope)
#define ADD(p, x) __opencl_atomic_fetch_add(AT(p), x, memory_order_relaxed, memory_scope_device)
#define FENCE __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
#define GROUP_FENCE __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup")
// Before gfx90a, the compiler would wait for all memory at a barrier of its own.
#define BARRIER __asm__ volatile("s_barrier" ::: "memory")
#define SYNC GROUP_FENCE; BARRIER; GROUP_FENCE
#define WAIT __builtin_amdgcn_s_waitcnt(0)
#define VOLATILE(p) (*(volatile global int *)(p))
// The last workgroup to finish reads what all have written.
#define LAST(write, read) local int done; write; if (!me) done = ADD(flag, 1); SYNC; if (done == last) { read; }
// Each workgroup reads what the one before it has written.
#define CHAIN(wait, read, write, signal) \\
    if (group) { if (!me) { wait; } SYNC; read; } write; SYNC; if (!me) { signal; }
#define POLL while (!LOAD(flag + group - 1, relaxed, device))
#define SET STORE(flag + group, 1, relaxed, device)
#define READ out[id] = p[(id - 128) ^ 64]
#define WRITE p[id] = id + 1
#define SWAP_ADD(p, n) for (int m = n, x = *(p), y; (y = atomic_cmpxchg(p, x, x + m)) != x;) x = y
#define LOCK if (me) return; while (atomic_cmpxchg(flag, 0, 1))
"""

RELEASE, ACQUIRE, SCOPE = "missing-release", "missing-acquire", "narrow-scope"

# Each is a kernel's body, its rules with one L2 cache, and its rules with several.
CASES = [
    ("LAST(WRITE; FENCE; SYNC, FENCE; out[me] = p[me])", "", ""),
    ("LAST(WRITE; FENCE; SYNC, out[me] = VOLATILE(p + me))", "", ""),
    ("LAST(WRITE; SYNC; if (!me) FENCE, FENCE; out[me] = p[me])", "", ""),
    ("LAST(WRITE; FENCE; SYNC, out[me] = p[me])", ACQUIRE, ACQUIRE),
    ("LAST(WRITE; FENCE; SYNC, out[me] = p[me] == 3)", ACQUIRE, ACQUIRE),
    ("LAST(WRITE; FENCE; SYNC, GROUP_FENCE; out[me] = p[me])", ACQUIRE, ACQUIRE),
    ("LAST(WRITE; FENCE; SYNC, out[me] = __builtin_nontemporal_load(p + me))", "", ACQUIRE),
    ("LAST(WRITE; SYNC, FENCE; out[me] = p[me])", RELEASE, RELEASE),
    ("LAST(WRITE; SYNC, out[me] = VOLATILE(p + me))", RELEASE, RELEASE),
    ("LAST(WRITE; SYNC, out[me] = p[me])", f"{ACQUIRE} {RELEASE}", f"{ACQUIRE} {RELEASE}"),
    ("LAST(WRITE; WAIT; SYNC, FENCE; out[me] = p[me])", "", RELEASE),
    ("LAST(VOLATILE(p + id) = id + 1; SYNC, out[me] = VOLATILE(p + me))", "", ""),
    ("LAST(STORE(p + id, id + 1, relaxed, device); WAIT; SYNC, FENCE; out[me] = p[me])", "", ""),
    ("LAST(STORE(p + id, id + 1, relaxed, device); SYNC, FENCE; out[me] = p[me])", RELEASE, RELEASE),
    ("LAST(ADD(p + me, 1); FENCE; SYNC, out[me] = LOAD(p + me, relaxed, device))", "", ""),
    ("LAST(ADD(p + me, 1); SYNC, out[me] = LOAD(p + me, relaxed, device))", RELEASE, RELEASE),
    ("LAST(WRITE; FENCE; SYNC, FENCE; out[me] = p[me] + *flag; SYNC; *flag = 0)", "", ""),
    # A ticket that is taken before the data is written acquires none of it.
    ("if (!me) out[id] = ADD(flag + 9, 1); FENCE; LAST(WRITE; FENCE; SYNC, out[999 + me] = p[me])", ACQUIRE, ACQUIRE),
    ("CHAIN(POLL; FENCE, READ, WRITE, FENCE; SET)", "", ""),
    ("CHAIN(POLL, FENCE; READ, WRITE; FENCE, SET)", "", ""),
    ("CHAIN(POLL; FENCE, READ, WRITE; FENCE; out[2048 + id] = 1, SET)", "", ""),
    ("CHAIN(FENCE; POLL, READ, WRITE, FENCE; SET)", ACQUIRE, ACQUIRE),
    ("CHAIN(POLL; FENCE, READ, WRITE, SET; FENCE)", RELEASE, RELEASE),
    ("CHAIN(POLL; FENCE, READ, WRITE, STORE(flag + group, 1, release, work_group))", RELEASE, f"{RELEASE} {SCOPE}"),
    ("CHAIN(while (!LOAD(flag + group - 1, acquire, work_group)); FENCE, READ, WRITE, FENCE; SET)", SCOPE, SCOPE),
    ("CHAIN(POLL; FENCE, READ, WRITE, FENCE; flag[group] = 1)", "", SCOPE),
    ("CHAIN(POLL; FENCE, READ, WRITE, FENCE; __builtin_nontemporal_store(1, flag + group); FENCE)", "", ""),
    # The first workgroup clears the sums that the others add to.
    ("if (!group) p[me] = 5; CHAIN(POLL, ADD(p + me, 1), , FENCE; SET)", "", ""),
    ("if (!group) p[me] = 5; CHAIN(POLL, ADD(p + me, 1), , SET)", RELEASE, RELEASE),
    ("if (!group) p[me] = 5; CHAIN(POLL, SWAP_ADD(p + me, 1), , FENCE; SET)", "", ""),
    ("if (!group) p[me] = 5; CHAIN(POLL, SWAP_ADD(p + me, 1), , SET)", RELEASE, RELEASE),
    ("if (!group) p[me] = 5; WAIT; CHAIN(POLL, , , SET); SYNC; ADD(p + me, 1)", "", RELEASE),
    ("LAST(WRITE; SYNC, SWAP_ADD(out, VOLATILE(p + me)))", RELEASE, RELEASE),
    ("LOCK; FENCE; *p += 1; FENCE; atomic_xchg(flag, 0)", "", ""),
    ("LOCK; *p += 1; FENCE; atomic_xchg(flag, 0)", ACQUIRE, ACQUIRE),
    ("LOCK; FENCE; *p += 1; atomic_xchg(flag, 0)", RELEASE, RELEASE),
    # Relaxed atomics that carry no message.
    ("for (int i; (i = ADD(flag, 1)) < 999;) ADD(p + i % 7, LOAD(p + i % 5, relaxed, device) & 1)", "", ""),
    ("ADD(p + me, 1); ADD(flag, 1); out[id] = ADD(p + me, 1) + ADD(flag, 1)", "", ""),
    ("out[id] = ADD(flag, 1); SWAP_ADD(p + me, 3)", "", ""),
]

# Workgroup 0 writes the dword at s[4:5] and sets the flag after it. The other waits for that flag.
HAND_OVER = """s_load_dwordx2 s[4:5], s[0:1], 0; v_mov_b32 v1, 0; v_mov_b32 v2, 1; s_waitcnt 0; {start}
    s_cmp_eq_u32 s2, {writer}; s_cbranch_scc0 reader
    {write}; global_store_dword v1, v2, s[4:5] offset:256 {bit}; s_endpgm
    reader: global_load_dword v3, v1, s[4:5] offset:256 {poll}; s_waitcnt 0; v_cmp_eq_u32 vcc, 0, v3
    s_cbranch_vccnz reader; {read}"""
STORE, LOAD = "global_store_dword v1, v2, s[4:5]", "global_load_dword v4, v1, s[4:5]"


class Fences(CheckTest):
    check = "race"

    def rules(self, findings):
        self.assertEqual({finding["severity"] for finding in findings} - {"error"}, set(), findings)
        return " ".join(sorted({finding["rule"] for finding in findings}))

    def compile_bodies(self, bodies, target, *flags):
        arguments = "global int *p, global int *flag, global int *out"
        kernels = "".join(f"kernel void k{i}({arguments}) {{ ME; {body}; }}\n" for i, body in enumerate(bodies))
        return self.compile("k.cl", MACROS + kernels, "-cl-std=CL2.0", "-g", *flags, target=target)

    def launch(self, code, index, *flags):
        return self.findings(code, f"--kernel=k{index}", "--block=128", *["--arg=zeros:i32:4096"] * 3, *flags)

    def test_idioms(self):
        for target in ONE_L2 + SEVERAL_L2:
            code = self.compile_bodies([case[0] for case in CASES], target)
            for i, (body, *expected) in enumerate(CASES):
                with self.subTest(target=target, body=body):
                    found = self.launch(code, i, "--groups=4", "--threads=1")
                    self.assertEqual(self.rules(found), expected[target in SEVERAL_L2], found)

    def test_correct_idioms_in_any_order_and_unoptimised(self):
        bodies = [body for body, *expected in CASES if not any(expected) and "SWAP_ADD" not in body]
        for target, flags in (("gfx900", "-O0"), ("gfx942", "-O0"), ("gfx90a", "-mtgsplit"), ("gfx942", "-mtgsplit")):
            # LLVM 22 does not wait for a write-back if nothing else is in flight, as after a barrier here.
            mended = [body.replace("FENCE", "FENCE; WAIT") for body in bodies]
            code = self.compile_bodies(mended if flags == "-mtgsplit" else bodies, target, flags)
            for i, body in enumerate(bodies):
                with self.subTest(target=target, flags=flags, body=body):
                    order = f"--schedule=random:{i}" if i % 2 else "--threads=3"
                    self.assertEqual(self.launch(code, i, "--groups=7", order), [])

    def test_a_split_workgroup_needs_fences_at_its_barrier(self):
        cases = {"SYNC": "", "GROUP_FENCE; BARRIER": ACQUIRE, "WAIT; BARRIER; GROUP_FENCE": ""}
        cases['BARRIER; __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")'] = RELEASE
        for target in ("gfx90a", "gfx942"):
            for flag in ("-mtgsplit", "-mno-tgsplit"):
                code = self.compile_bodies([f"WRITE; {sync}; out[id] = p[id ^ 64]" for sync in cases], target, flag)
                for i, rules in enumerate(cases.values()):
                    self.assertEqual(self.rules(self.launch(code, i, "--groups=1")), rules * (flag == "-mtgsplit"))

    def hand_over(self, target, write, read, start=""):
        """The findings, which must not depend on which workgroup runs first."""
        bit, poll = ("sc1", "sc1") if target in SEVERAL_L2 else ("", "glc")
        bodies = [HAND_OVER.format(start=start, writer=n, write=write, bit=bit, poll=poll, read=read) for n in (1, 0)]
        flags = ("--groups=2", "--threads=1", "--arg=zeros:u32:256")
        found = [self.run_assembly(body, *flags, target=target, items=1) for body in bodies]
        self.assertEqual(self.rules(found[0]), self.rules(found[1]))
        return found[0]

    def test_each_message_names_both_sides_and_the_mend(self):
        release, acquire = f"{STORE}; buffer_wbl2 sc1; s_waitcnt vmcnt(0)", f"buffer_inv sc1; {LOAD}"
        for write, read, *phrases in (
            (f"{STORE}; s_waitcnt 0", acquire, "no release", "not written back", "buffer_wbl2 sc1 and s_waitcnt"),
            (f"{STORE}; s_waitcnt 0; buffer_wbl2 sc1", acquire, "buffer_wbl2 that is not waited for"),
            (f"{STORE}; buffer_wbl2 sc0; s_waitcnt 0", acquire, "too narrow a scope; put buffer_wbl2 sc1"),
            (f"buffer_wbl2 sc1; {STORE}; s_waitcnt 0", acquire, "not written back"),
            (f"{STORE} sc1", acquire, "is not waited for; put __threadfence() or s_waitcnt vmcnt(0) before the flag"),
            (release, LOAD, "no acquire", "buffer_inv sc1 after the flag at k.s:"),
            (release, f"buffer_inv sc0; {LOAD}", "buffer_inv sc0 is too narrow"),
        ):
            both = "load at byte 0 of buffer 'arg0' needs the store of workgroup (1,0,0), wave 0 at k.s:"
            self.assert_one(self.hand_over("gfx942", write, read), "error", both, *phrases, lanes=1)
        self.assertEqual(self.hand_over("gfx942", release, acquire), [])

    def test_a_wait_covers_what_its_count_proves(self):
        later = f"{LOAD} offset:512"
        for count, rules in ((0, ""), (1, ""), (2, RELEASE)):
            found = self.hand_over("gfx900", f"{STORE}; {later}; s_waitcnt vmcnt({count})", f"{LOAD} glc; {STORE}")
            self.assertEqual(self.rules(found), rules)

    def test_the_last_store_of_a_loop(self):
        loop = f"v_mov_b32 v5, 0; next: {LOAD} offset:512; s_waitcnt 0; global_store_dword v5, v2, s[4:5]"
        loop += "; v_add_u32 v5, 4, v5; v_cmp_gt_u32 vcc, 16, v5; s_cbranch_vccnz next"
        for wait, rules in (("", RELEASE), ("s_waitcnt 0", "")):
            found = self.hand_over("gfx900", f"{loop}; {wait}", f"buffer_wbinvl1_vol; {LOAD} offset:12")
            self.assertEqual(self.rules(found), rules)

    def test_only_the_newest_value_has_to_arrive(self):
        release = f"{STORE}; buffer_wbl2 sc1; s_waitcnt 0"
        self.assertEqual(self.hand_over("gfx942", release, f"{STORE} sc1; {LOAD}"), [])

    def test_scalar_loads(self):
        load, acquire = "s_load_dword s8, s[4:5], 0", "buffer_wbinvl1_vol"
        neighbour = "s_load_dword s8, s[4:5], 4; s_waitcnt 0"
        for start, read, rules in (
            ("", load, ACQUIRE),
            ("", f"{acquire}; {load}", ""),
            (neighbour, f"{acquire}; {load}", ACQUIRE),
            (neighbour, f"s_dcache_inv; {load}", ""),
            (neighbour, f"{load} glc", ""),
        ):
            found = self.hand_over("gfx900", f"{STORE}; s_waitcnt 0", read, start)
            self.assertEqual(self.rules(found), rules, (start, read))

    def test_gfx6(self):
        buffer = "v2, off, s[4:7], 0"
        for wait, invalidation, rules in (("s_waitcnt 0", "buffer_wbinvl1", ""), ("", "", f"{ACQUIRE} {RELEASE}")):
            body = f"""s_load_dwordx2 s[4:5], s[0:1], 0; s_mov_b32 s6, 512; s_mov_b32 s7, 0xf000; v_mov_b32 v2, 1
                s_waitcnt 0; s_cmp_eq_u32 s2, 0; s_cbranch_scc0 reader
                buffer_store_dword {buffer}; {wait}; buffer_store_dword {buffer} offset:256; s_endpgm
                reader: buffer_load_dword {buffer} offset:256 glc; s_waitcnt 0; v_cmp_eq_u32 vcc, 0, v2
                s_cbranch_vccnz reader; {invalidation}; buffer_load_dword {buffer}"""
            self.assertEqual(
                self.rules(self.run_assembly(body, "--groups=2", "--arg=zeros:u32:128", target="gfx600", items=1)),
                rules,
            )

    def test_a_grid_wide_barrier_may_have_its_invalidation_first(self):
        barrier, invalidation = "v_mov_b32 v3, 3; s_mov_b32 m0, 0; ds_gws_barrier v3 gds", "buffer_wbinvl1_vol"
        for sync, rules in (
            (f"s_waitcnt 0; {invalidation}; {barrier}", ""),
            (f"s_waitcnt 0; {barrier}; {invalidation}", ""),
            (f"s_waitcnt 0; {barrier}", ACQUIRE),
            (f"{barrier}; {invalidation}", RELEASE),
        ):
            body = f"""s_load_dwordx2 s[4:5], s[0:1], 0; v_lshlrev_b32 v1, 2, s2; v_mov_b32 v2, 1; s_waitcnt 0
                {STORE}; {sync}; v_xor_b32 v1, 4, v1; {LOAD}"""
            source = self.write("k.s", assembly("gfx900", body))
            self.assertEqual(self.rules(self.findings(source, "--groups=4", "--block=1", "--cooperative")), rules)


if __name__ == "__main__":
    main()
