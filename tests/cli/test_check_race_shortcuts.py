"""The race check's shortcuts: after many accesses that one of them has taken, a race is still found and named."""

from checked import CheckTest, assembly
from support import main

GROUPS = 200
# The buffer is at s[4:5]. v1 is the work-item's global id, v2 four times that, and v3 four times its local id.
START = """s_mov_b32 m0, -1; s_load_dwordx2 s[4:5], s[0:1], 0; v_lshl_add_u32 v1, s2, 7, v0; v_lshlrev_b32 v2, 2, v1
    v_lshlrev_b32 v3, 2, v0; v_mov_b32 v4, 0; s_waitcnt lgkmcnt(0);"""
UPDATE = """global_load_dword v5, v2, s[4:5]; s_waitcnt vmcnt(0); v_add3_u32 v5, v5, v1, 1
    global_store_dword v2, v5, s[4:5];"""


def at_last(code):
    """Only lane 0 of the last workgroup's second wave runs the code."""
    return f"v_cmpx_eq_u32 vcc, {GROUPS * 128 - 64}, v1; s_cbranch_execz rest; {code}; rest:;"


def load(address):
    return f"v_mov_b32 v6, {address}; global_load_ubyte v7, v6, s[4:5]"


def store(address, value, size="dword"):
    return f"v_mov_b32 v6, {address}; v_mov_b32 v7, {value}; global_store_{size} v6, v7, s[4:5]"


def repeat(times, code):
    """s8 counts the rounds."""
    return f"s_mov_b32 s8, 0; again:; {code}; s_add_u32 s8, s8, 1; s_cmp_lt_u32 s8, {times}; s_cbranch_scc1 again;"


class Shortcuts(CheckTest):
    check = "race"

    def launch(self, body, *flags, dwords=1 << 16, groups=GROUPS, threads=1):
        source = self.write("k.s", assembly("gfx942", START + body, lds=1024))
        sizes = ("--groups", str(groups), "--block", "128", "--arg", f"zeros:u32:{dwords}")
        return self.findings(source, *sizes, "--threads", str(threads), *flags)

    def test_an_update_in_place(self):
        for threads in (1, 4):
            self.assertEqual(self.launch(UPDATE, threads=threads), [])
            found = self.launch(UPDATE + at_last(load(4 * (77 * 128 + 64 + 9) + 1)), threads=threads)
            self.assertEqual([finding["rule"] for finding in found], ["unordered-load"])
        found = self.launch(UPDATE + at_last(load(4 * (77 * 128 + 64 + 9) + 1)))
        self.assert_one(found, "error", "byte 39717 of", "store of workgroup (77,0,0), wave 1, lane 9,")

    def test_the_log_keeps_what_a_store_changed(self):
        self.assertEqual(self.launch(UPDATE + at_last(store(4 * 1000, 1001))), [])
        self.assert_one(self.launch(UPDATE + at_last(store(4 * 1000, 1002))), "warning", "(7,0,0), wave 1, lane 40,")
        apart = "v_lshlrev_b32 v5, 3, v1; global_store_dword v5, v1, s[4:5];"
        self.assertEqual(self.launch(apart + at_last(store(8 * 1000, 1000))), [])
        self.assert_one(self.launch(apart + at_last(store(8 * 1000, 5))), "error", rule="unordered-stores")
        zeros = "global_store_dword v2, v4, s[4:5];"
        self.assert_one(self.launch(zeros + at_last(load(4000))), "warning", rule="maybe-harmless")

    def test_stores_of_waves_that_have_acquired(self):
        ticket = "v_mov_b32 v5, 1; ds_add_rtn_u32 v5, v4, v5; s_waitcnt lgkmcnt(0);"
        stores = "v_add_u32 v5, 1, v1; global_store_dword v2, v5, s[4:5];"
        neighbours = at_last(load(4 * (GROUPS * 128 - 70)))
        self.assertEqual(self.launch(ticket + stores + ticket + neighbours), [])
        self.assert_one(self.launch(ticket + stores + neighbours), "error", "store of wave 0, lane 58,")
        self.assert_one(self.launch(ticket + stores + at_last(load(4000))), "error", "(7,0,0), wave 1, lane 40,")

    def test_rows_of_bytes_that_share_lines(self):
        rows = """v_lshrrev_b32 v5, 4, v1; v_and_b32 v6, 15, v1; v_mad_u32_u24 v5, v5, 17, v6; v_or_b32 v7, 1, v1
            global_store_byte v5, v7, s[4:5];"""
        self.assertEqual(self.launch(rows + at_last(load(17 * 100 + 16))), [])
        self.assert_one(self.launch(rows + at_last(load(17 * 100 + 15))), "error", "(12,0,0), wave 1, lane 15,")

    def test_a_byte_of_a_page_that_was_claimed_by_lines(self):
        own, neighbours = 4 * (GROUPS * 128 - 60) + 1, 4 * (GROUPS * 128 - 70) + 1
        self.assertEqual(self.launch(UPDATE + at_last(store(own, 255, "byte"))), [])
        self.assert_one(self.launch(UPDATE + at_last(store(neighbours, 255, "byte"))), "error", "of wave 0, lane 58,")
        self.assertEqual(self.launch(UPDATE + "s_barrier;" + at_last(store(neighbours, 255, "byte"))), [])

    def test_pages_that_unaligned_stores_have_filled(self):
        stores = "v_add_u32 v5, 1, v1; global_store_dword v2, v5, s[4:5] offset:4;"
        self.assertEqual(self.launch(stores + "global_load_dword v6, v2, s[4:5] offset:4"), [])
        self.assert_one(self.launch(stores + at_last(load(8196))), "error", "(16,0,0), wave 0, lane 0,")
        lines = f"s_cmp_eq_u32 s2, {GROUPS - 1}; s_cbranch_scc0 done; v_add_u32 v5, 8192, v3"
        found = self.launch(f"{stores}{lines}; global_load_dword v6, v5, s[4:5]; done:")
        self.assert_one(found, "error", "load at byte 8192 of", "(15,0,0), wave 1, lane 63,")

    def test_stores_with_lanes_out_of_range(self):
        # Each workgroup's resource ends after 100 dwords.
        stores = """s_lshl_b32 s9, s2, 9; s_add_u32 s12, s4, s9; s_mov_b32 s13, s5; s_mov_b32 s14, 400
            s_mov_b32 s15, 0x27000; v_add_u32 v5, 1, v1; buffer_store_dword v5, v3, s[12:15], 0 offen;"""
        self.assertEqual(self.launch(stores + at_last(load(512 * 9 + 400))), [])
        self.assert_one(self.launch(stores + at_last(load(512 * 9 + 396))), "error", "(9,0,0), wave 1, lane 35,")

    def test_more_stores_than_the_log_holds(self):
        stores = "v_lshlrev_b32 v5, 3, v0;" + repeat(3000, "v_add_u32 v6, s8, v1; global_store_dword v5, v6, s[4:5]")
        self.assertEqual(self.launch(stores, dwords=256, groups=1), [])
        found = self.launch(stores + "v_cmpx_eq_u32 vcc, 64, v0;" + load(24), dwords=256, groups=1)
        self.assert_one(found, "error", "wave 0, lane 3,")

    def test_a_store_by_the_first_of_two_readers(self):
        # The first workgroup stores so late that the second has loaded too.
        wait = repeat(5000, "s_nop 0")
        body = f"{load(0)}; s_cmp_eq_u32 s2, 0; s_cbranch_scc0 done; {wait} v_cmpx_eq_u32 vcc, 0, v0; s_barrier;"
        found = self.launch(body + store(0, 1) + "; done:", "--schedule", "random:1", groups=2)
        self.assert_one(found, "error", "store at byte 0", "load of workgroup (1,0,0)")

    def test_a_first_store_after_many_loads(self):
        loads = repeat(8, "v_lshl_add_u32 v5, s8, 17, v2; global_load_dword v6, v5, s[4:5]")
        self.assertEqual(self.launch(loads + at_last(store((7 << 17) + 512 * GROUPS, 1)), dwords=1 << 18), [])
        found = self.launch(loads + at_last(store((7 << 17) + 512 * 190 + 12, 1)), dwords=1 << 18)
        self.assert_one(found, "error", "load of workgroup (190,0,0), wave 0, lane 3,")

    def test_a_table_that_every_workgroup_reads_through(self):
        loads = repeat(64, "s_lshl_b32 s9, s8, 2; s_load_dword s10, s[4:5], s9")
        self.assertEqual(self.launch(loads + at_last(store(256, 1))), [])
        self.assert_one(self.launch(loads + at_last(store(252, 1))), "error", "store at byte 252", "the load of")
        # The loads of later workgroups race too.
        halfway = f"v_cmpx_eq_u32 vcc, {100 * 128}, v1; {store(252, 1)}"
        found = self.launch(loads + halfway)
        self.assertGreater(sum(finding["count"] for finding in found), 2 * (GROUPS - 101))

    def test_a_table_from_which_workgroups_gather(self):
        # Only work-item 190 * 128 + 5 reads element 1000.
        gather = f"""v_mul_u32_u24 v5, v1, v1; v_bfe_u32 v5, v5, 3, 9; v_mov_b32 v6, 1000
            v_cmp_eq_u32 vcc, {190 * 128 + 5}, v1; s_nop 1; v_cndmask_b32 v5, v5, v6, vcc; v_lshlrev_b32 v5, 2, v5
            global_load_dword v6, v5, s[4:5];"""
        self.assertEqual(self.launch(gather + at_last(store(4004, 1)), dwords=1024), [])
        found = self.launch(gather + at_last(store(4000, 1)), dwords=1024)
        self.assert_one(found, "error", "load of workgroup (190,0,0), wave 0, lane 5,")
        self.assert_one(self.launch(gather + at_last(store(8, 1)), dwords=1024), "error", "store at byte 8 ")

    def test_a_table_that_has_been_gathered_from_in_full(self):
        gather = "v_mul_u32_u24 v5, 37, v1; v_and_b32 v5, 511, v5; v_lshlrev_b32 v5, 2, v5; v_xor_b32 v5, s9, v5"
        gathers = repeat(4, f"s_mul_i32 s9, s2, 28; s_and_b32 s9, s9, 2044; {gather}; global_load_dword v6, v5, s[4:5]")
        self.assertEqual(self.launch(gathers, dwords=512), [])
        # Many of the workgroups after the store load its element, and each of those loads races.
        found = self.launch(gathers + f"v_cmpx_eq_u32 vcc, {150 * 128}, v1; {store(2044, 1)}", dwords=512)
        self.assertGreater(sum(finding["count"] for finding in found), 8)

    def test_a_workgroup_that_returns_to_bytes_it_has_forgotten(self):
        stores = repeat(400, "v_lshl_add_u32 v5, s8, 9, v3; global_store_short v5, v1, s[4:5]")
        self.assertEqual(self.launch(stores + "global_store_short v3, v4, s[4:5]", groups=1), [])
        found = self.launch(stores + "v_cmpx_eq_u32 vcc, 64, v0;" + load(4), groups=1)
        self.assert_one(found, "error", "store of wave 0, lane 1,")

    def test_a_rare_branch_in_a_phase_that_otherwise_cannot_race(self):
        cases = [
            ("ds_read_b32 v5, v3", "ds_write_b32 v4, v1", "store at LDS address 0 races with the load of wave 0"),
            ("ds_read_b32 v5, v3", "ds_add_u32 v4, v1", "atomic at LDS address 0 races with the load of wave 0"),
            ("ds_add_u32 v3, v1", "ds_read_b32 v5, v4", "load at LDS address 0 races with the atomic of wave 0"),
        ]
        for common, rare, message in cases:
            with self.subTest(common=common, rare=rare):
                phase = "ds_write_b32 v3, v1; s_barrier;" + f"{common};" * 8
                self.assertEqual(self.launch(phase + "s_barrier;" + at_last(rare)), [])
                self.assert_one(self.launch(phase + at_last(rare)), "error", message)
                jump = "s_getpc_b64 s[10:11]; s_add_u32 s10, s10, 16; s_addc_u32 s11, s11, 0; s_setpc_b64 s[10:11]"
                self.assert_one(self.launch(f"{phase}{jump}; s_endpgm; {at_last(rare)}"), "error", message)

    def test_columns_of_a_tile(self):
        columns = (
            "v_and_b32 v5, 15, v0; v_lshrrev_b32 v6, 4, v0; v_lshl_add_u32 v5, v5, 3, v6; v_lshlrev_b32 v5, 2, v5;"
        )
        columns += "ds_write_b32 v5, v1; ds_read_b32 v6, v5;"
        self.assertEqual(self.launch(columns), [])
        found = self.launch(columns + at_last("ds_read_b32 v6, v4 offset:36"))
        self.assert_one(found, "error", "load at LDS address 36 races with the store of wave 0, lane 17,")


if __name__ == "__main__":
    main()
