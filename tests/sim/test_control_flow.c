// Branches, calls, the branch stack, hardware registers, and the instructions that stop a wave or do nothing.
#include "tests/sim/machine.h"

static void conditional_branches_test_scc_vcc_and_exec(void **state) {
    (void)state;
    machine_reset("gfx900");
    for (unsigned i = 0; i < 8; i++) {
        m.scc = i & 1;
        m.vcc = (uint64_t)(i & 2) << 60;
        m.exec = (uint64_t)(i & 4) << 40;
        run(".set n, 0\n .irp condition, scc0, scc1, vccz, vccnz, execz, execnz, cdbgsys, cdbguser, "
            "cdbgsys_or_user, cdbgsys_and_user\n"
            "s_mov_b32 s[n], 1\n s_cbranch_\\condition 1f\n s_mov_b32 s[n], 0\n 1: .set n, n + 1\n .endr");
        const uint32_t taken[10] = {!(i & 1), i & 1, !(i & 2), i >> 1 & 1, !(i & 4), i >> 2};
        assert_memory_equal(m.s, taken, sizeof taken);
    }
}

static void branch_offsets_extend_by_their_sign_before_they_are_scaled(void **state) {
    (void)state;
    machine_reset("gfx600");
    run("s_branch 2f\n 1: s_mov_b32 s1, s0\n s_cbranch_scc0 3f\n .fill 30000, 4, 0xbf920002\n"
        "2: s_mov_b32 s0, 7\n s_branch 1b\n 3:");
    assert_int_equal(m.s[1], 7);
}

static void calls_save_the_address_of_the_next_instruction(void **state) {
    (void)state;
    machine_reset("gfx900");
    run("s_getpc_b64 s[0:1]\n s_call_b64 s[2:3], 1f\n s_mov_b64 s[6:7], s[2:3]\n s_swappc_b64 s[4:5], "
        "s[4:5]\n s_branch 2f\n"
        "1: s_getpc_b64 s[4:5]\n s_add_u32 s8, s8, 1\n s_cmp_eq_u32 s8, 1\n s_cselect_b64 s[2:3], s[2:3], "
        "s[4:5]\n"
        "s_setpc_b64 s[2:3]\n 2:");
    assert_int_equal(sgpr_pair(6), sgpr_pair(0) + 4);
    assert_int_equal(sgpr_pair(4), sgpr_pair(0) + 12);
    assert_int_equal(m.s[8], 2);
    assert_int_equal(try_run("s_setpc_b64 s[20:21]"), GCNSIM_FAULT);
}

// Each side notes in v1 when it ran, and in v0 which side it is.
static void fork_runs_the_side_with_fewer_lanes_first(void **state) {
    (void)state;
    static const char *const forks[] = {
        "s_cbranch_i_fork s[20:21], 1f",
        "s_getpc_b64 s[24:25]\n 3: s_add_u32 s24, s24, 1f - 3b\n s_cbranch_g_fork s[20:21], s[24:25]"};
    static const unsigned counts[] = {0, 8, 24, 40, 48};
    for (size_t fork = 0; fork < COUNT_OF(forks); fork++) {
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            machine_reset("gfx803");
            m.exec = low_bits(48);
            set_sgpr_pair(20, low_bits(counts[i]) | lane_bit(60));
            run("s_getreg_b32 s22, hwreg(HW_REG_MODE, 29, 3)\n %s\n v_mov_b32 v0, 1\n s_branch 2f\n"
                "1: v_mov_b32 v0, 2\n 2: s_add_u32 s23, s23, 1\n v_mov_b32 v1, s23\n s_cbranch_join s22",
                forks[fork]);
            bool diverges = counts[i] % 48 != 0;
            assert_lanes(m.v[0], lane >= 48 ? 0 : lane < counts[i] ? 2 : 1);
            assert_lanes(m.v[1], lane >= 48 ? 0 : 1 + (diverges && (lane < counts[i]) == (counts[i] > 24)));
            assert_int_equal(m.mode >> MODE_BRANCH_STACK_SHIFT, 0);
        }
    }
}

static void getreg_moves_the_field_down_and_setreg_changes_only_the_field(void **state) {
    (void)state;
    machine_reset("gfx900");
    m.s[0] = 0xfd;
    fill(m.v[1], F32(0x1p-30F));
    run("v_add_f32 v2, 1.0, v1\n s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0\n v_add_f32 v3, 1.0, v1\n"
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 5, 2), 0\n s_getreg_b32 s1, hwreg(HW_REG_MODE, 4, 5)\n"
        "s_getreg_b32 s2, hwreg(HW_REG_MODE)");
    assert_lanes(m.v[2], F32(1));
    assert_lanes(m.v[3], F32(1) + 1);
    assert_int_equal(m.s[1], 0x19);
    assert_int_equal(m.s[2], 0x391);
}

static void enabled_exceptions_give_one_warning_for_a_wave(void **state) {
    (void)state;
    machine_reset("gfx900");
    run("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 12, 7), 4\n"
        "1: s_add_u32 s0, s0, 1\n s_cmp_lt_u32 s0, 5\n s_cbranch_scc1 1b");
    const struct finding_record *warning = machine_findings.newest;
    assert_non_null(warning);
    assert_null(warning->next);
    assert_non_null(strstr(warning->message, "exceptions"));
    assert_int_equal(warning->count, 1);
}

static void memory_bases_hold_the_top_16_bits_of_each_aperture(void **state) {
    (void)state;
    machine_reset("gfx900");
    run("s_getreg_b32 s0, hwreg(HW_REG_SH_MEM_BASES, 16, 16)\n s_getreg_b32 s1, hwreg(HW_REG_SH_MEM_BASES, "
        "0, 16)\n"
        "s_mov_b64 s[2:3], src_shared_base\n s_mov_b64 s[4:5], src_private_base");
    assert_true(m.s[0] && m.s[1] && m.s[0] != m.s[1]);
    assert_int_equal(sgpr_pair(2), (uint64_t)m.s[0] << 48);
    assert_int_equal(sgpr_pair(4), (uint64_t)m.s[1] << 48);
}

static void status_shows_the_condition_bits_and_trap_state_is_refused(void **state) {
    (void)state;
    machine_reset("gfx900");
    m.scc = 1;
    run("s_getreg_b32 s0, hwreg(HW_REG_STATUS, 0, 1)\n s_getreg_b32 s1, hwreg(HW_REG_STATUS, 9, 2)");
    assert_int_equal(m.s[0], 1);
    assert_int_equal(m.s[1], 2); // VCC is zero and EXEC is not
    assert_true(machine_outcome.approximate[OP_S_GETREG_B32]);
    assert_int_equal(try_run("s_getreg_b32 s0, hwreg(HW_REG_TRAPSTS)"), GCNSIM_UNSUPPORTED);
    assert_int_equal(try_run("s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0"), GCNSIM_UNSUPPORTED);
}

static void vskip_skips_vector_and_memory_instructions_but_not_scalar_ones(void **state) {
    (void)state;
    machine_reset("gfx803");
    m.vcc = 5;
    m.scc = 1;
    run("s_setvskip 4, 34\n v_mov_b32 v1, 1\n v_cmp_eq_u32 vcc, 0, v0\n v_readlane_b32 vcc_lo, v0, 0\n"
        "flat_load_dword v1, v[2:3]\n s_mov_b32 s0, 2\n s_setvskip 4, 1\n v_mov_b32 v2, 3");
    assert_lanes(m.v[1], 0);
    assert_lanes(m.v[2], 3);
    assert_int_equal(m.vcc, 5);
    assert_int_equal(m.s[0], 2);
    assert_int_equal(m.scc, 1);
}

static void timing_and_profiling_instructions_change_nothing(void **state) {
    (void)state;
    static struct machine_state before;
    machine_reset("gfx900");
    run("s_mov_b32 s0, 1");
    memcpy(&before, &m, sizeof m);
    run("s_nop 3\n v_nop\n v_clrexcp\n s_waitcnt 0\n s_sleep 1\n s_wakeup\n s_setprio 2\n s_icache_inv\n"
        "s_incperflevel 1\n s_decperflevel 1\n s_ttracedata\n s_sethalt 0\n s_setkill 0\n s_barrier\n"
        "s_sendmsg sendmsg(MSG_INTERRUPT)");
    assert_memory_equal(&m, &before, offsetof(struct machine_state, memory));
}

static void waves_end_trap_or_name_what_is_unsupported(void **state) {
    (void)state;
    static const struct {
        const char *text;
        gcnsim_status status;
    } cases[] = {
        {"s_endpgm", GCNSIM_OK},
        {"s_endpgm_saved", GCNSIM_OK},
        {"s_endpgm_ordered_ps_done", GCNSIM_OK},
        {"s_setkill 1", GCNSIM_OK},
        {"s_trap 2", GCNSIM_TRAP},
        {"s_sethalt 1", GCNSIM_TRAP},
        {"s_sendmsghalt sendmsg(MSG_INTERRUPT)", GCNSIM_TRAP},
        {"s_sendmsg sendmsg(MSG_SAVEWAVE)", GCNSIM_UNSUPPORTED},
        {"s_rfe_b64 s[0:1]", GCNSIM_UNSUPPORTED},
        {"s_rfe_restore_b64 s[0:1], s2", GCNSIM_UNSUPPORTED},
        {"v_screen_partition_4se_b32 v0, v1", GCNSIM_UNSUPPORTED},
        {"v_alignbit_b32 v0, v1, v2, v3 op_sel:[0,0,1,0]", GCNSIM_UNSUPPORTED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        machine_reset("gfx900");
        assert_int_equal(try_run("%s\n s_setpc_b64 s[0:1]", cases[i].text), cases[i].status);
    }
}

static void the_clock_advances(void **state) {
    (void)state;
    machine_reset("gfx900");
    run("s_memtime s[0:1]\n s_memrealtime s[2:3]\n s_memtime s[4:5]\n s_memrealtime s[6:7]");
    assert_true(sgpr_pair(4) > sgpr_pair(0) && sgpr_pair(6) > sgpr_pair(2));
}

static void a_long_wait_for_the_clock_ends_near_its_deadline(void **state) {
    (void)state;
    enum { TICKS = 2000000000 }; // far beyond the step limit
    machine_reset("gfx900");
    run("1: s_memtime s[0:1]\n s_waitcnt 0\n s_cmp_lt_u32 s0, %d\n s_cbranch_scc1 1b", TICKS);
    assert_in_range(sgpr_pair(0), TICKS, TICKS + TICKS / 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditional_branches_test_scc_vcc_and_exec),
        cmocka_unit_test(branch_offsets_extend_by_their_sign_before_they_are_scaled),
        cmocka_unit_test(calls_save_the_address_of_the_next_instruction),
        cmocka_unit_test(fork_runs_the_side_with_fewer_lanes_first),
        cmocka_unit_test(getreg_moves_the_field_down_and_setreg_changes_only_the_field),
        cmocka_unit_test(enabled_exceptions_give_one_warning_for_a_wave),
        cmocka_unit_test(memory_bases_hold_the_top_16_bits_of_each_aperture),
        cmocka_unit_test(status_shows_the_condition_bits_and_trap_state_is_refused),
        cmocka_unit_test(vskip_skips_vector_and_memory_instructions_but_not_scalar_ones),
        cmocka_unit_test(timing_and_profiling_instructions_change_nothing),
        cmocka_unit_test(waves_end_trap_or_name_what_is_unsupported),
        cmocka_unit_test(the_clock_advances),
        cmocka_unit_test(a_long_wait_for_the_clock_ends_near_its_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
