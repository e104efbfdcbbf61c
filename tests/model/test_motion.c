// Steps are counted by hand: in code without a loop, step N is line N.
#include "recording.h"

static struct stop stop;

#define assert_stop(why, at_wave, at_step)                  \
    do {                                                    \
        assert_int_equal(stop.reason, why);                 \
        assert_int_equal(cursor->position.wave, (at_wave)); \
        assert_int_equal(cursor->position.step, (at_step)); \
    } while (0)

// Round R, from 0, is steps 2 + 4R to 5 + 4R. s_endpgm is step 22.
static const char loop[] = "s_mov_b32 s8, 0\n"
                           "again: v_add_u32 v1, v0, v1\n"
                           "s_add_u32 s8, s8, 1\n"
                           "s_cmp_lt_u32 s8, 5\n"
                           "s_cbranch_scc1 again";

static const char exchange[] = "v_lshlrev_b32 v1, 2, v0\n"
                               "v_add_u32 v2, 7, v0\n"
                               "ds_write_b32 v1, v2\n"
                               "s_waitcnt lgkmcnt(0)\n"
                               "s_barrier\n"
                               "ds_write_b32 v1, v2\n"
                               "s_barrier\n"
                               "ds_write_b32 v1, v1";

static void step(gcnsim_trace_direction direction, uint64_t count) {
    assert_ok(debugger_step(debugger, direction, count, &stop, &error));
}

static void resume(gcnsim_trace_direction direction) {
    assert_ok(debugger_continue(debugger, direction, &stop, &error));
}

static void run_to(gcnsim_trace_direction direction, struct goal goal) {
    assert_ok(debugger_run_to(debugger, direction, &goal, &stop, &error));
}

static void run_to_write(gcnsim_trace_direction direction, const char *location) {
    run_to(direction, (struct goal){.kind = GOAL_WRITE, .location = location_named(location)});
}

static struct breakpoint *break_at(const char *location) {
    struct code_addresses addresses;
    assert_ok(parse_code_location(debugger, location, &addresses, &error));
    return add_breakpoint(debugger, &addresses);
}

static void watch(const char *text) {
    struct location location = location_named(text);
    add_watchpoint(debugger, &location);
}

static void assert_told(const char *expected) {
    char text[STOP_TEXT_SIZE];
    describe_stop(debugger, &stop, text);
    assert_string_equal(text, expected);
}

static void steps_go_both_ways_and_end_at_the_edges(void **state) {
    (void)state;
    record(loop, (struct scene){0});
    assert_null(cursor->previous);
    step(FORWARD, 7);
    assert_stop(STOP_ARRIVED, 0, 8);
    assert_int_equal(cursor->state->scalars[8], 2);
    assert_int_equal(cursor->state->vgprs[1][37], 2 * 37);
    assert_string_equal(cursor->next->text, "s_cmp_lt_u32 s8, 5");
    assert_string_equal(cursor->previous->text, "s_add_u32 s8, s8, 1");
    step(BACKWARD, 2);
    assert_stop(STOP_ARRIVED, 0, 6);
    assert_int_equal(cursor->state->vgprs[1][37], 37);
    step(FORWARD, UINT64_MAX - 1);
    assert_stop(STOP_END, 0, 23);
    assert_null(cursor->next);
    assert_told("The wave has ended");
    step(BACKWARD, 100);
    assert_stop(STOP_START, 0, 1);
    assert_int_equal(debugger_go_to(debugger, (gcnsim_trace_position){1, 5}, &error), GCNSIM_ERROR);
    assert_int_equal(cursor->position.step, 1);
}

static void breakpoints_stop_each_round_and_then_in_the_next_wave(void **state) {
    (void)state;
    record(loop, (struct scene){.waves = 2});
    struct breakpoint *point = break_at("again");
    for (uint64_t hit = 0; hit < 10; hit++) {
        resume(FORWARD);
        assert_stop(STOP_BREAKPOINT, hit / 5, 2 + 4 * (hit % 5));
        assert_int_equal(stop.changed_wave, hit == 5);
    }
    resume(FORWARD);
    assert_stop(STOP_END, 1, 23);
    for (uint64_t hit = 10; hit-- > 0;) {
        resume(BACKWARD);
        assert_stop(STOP_BREAKPOINT, hit / 5, 2 + 4 * (hit % 5));
    }
    assert_int_equal(point->hits, 20);
    step(FORWARD, 10);
    assert_stop(STOP_BREAKPOINT, 0, 6);
    step(FORWARD, 4);
    assert_stop(STOP_BREAKPOINT, 0, 10);
    point->is_enabled = false;
    resume(BACKWARD);
    assert_stop(STOP_START, 0, 1);
    assert_true(delete_breakpoint(debugger, 1));
    assert_false(delete_breakpoint(debugger, 1));
}

static void a_watchpoint_stops_after_a_change_and_backward_before_it(void **state) {
    (void)state;
    record(loop, (struct scene){.waves = 2});
    watch("v1[0]"); // adds 0
    watch("v1[37]");
    resume(FORWARD);
    resume(FORWARD);
    assert_stop(STOP_WATCHPOINT, 0, 7);
    assert_told("Watchpoint 2: v1[37] 0x00000025 -> 0x0000004a (37 -> 74)");
    resume(BACKWARD);
    assert_stop(STOP_WATCHPOINT, 0, 6);
    go_to(0, 20);
    resume(FORWARD);
    assert_stop(STOP_END, 0, 23);
}

static void a_watchpoint_on_a_mask_sees_one_lane(void **state) {
    (void)state;
    record("v_cmp_gt_u32 vcc, 36, v0\n v_cmp_gt_u32 vcc, 37, v0\n v_cmp_gt_u32 vcc, 38, v0",
           (struct scene){0});
    watch("vcc[37]");
    resume(FORWARD);
    assert_stop(STOP_WATCHPOINT, 0, 4);
    assert_int_equal(stop.after, (UINT64_C(1) << 38) - 1);
}

static void a_watchpoint_on_lds_sees_the_other_waves_of_its_workgroup(void **state) {
    (void)state;
    record(exchange, (struct scene){.groups = 2, .waves = 2});
    watch("lds[280]"); // work-item 70
    resume(FORWARD);
    assert_stop(STOP_WATCHPOINT, 1, 4);
    assert_told("Watchpoint 1: lds[0x118] 0x00000000 -> 0x0000004d (0 -> 77), by lane 6");
    assert_int_equal(cursor->lane, 6);
    resume(FORWARD);
    assert_stop(STOP_WATCHPOINT, 1, 9);
    resume(FORWARD);
    assert_stop(STOP_END, 1, 10);

    // Wave 0 gets to line 4 before wave 1 writes, and to line 6 after.
    go_to(0, 1);
    break_at("4");
    break_at("6");
    resume(FORWARD);
    assert_stop(STOP_BREAKPOINT, 0, 4);
    resume(FORWARD);
    assert_stop(STOP_WATCHPOINT, 1, 4);
}

static void a_write_counts_even_if_it_changes_nothing(void **state) {
    (void)state;
    record(exchange, (struct scene){.waves = 2});
    go_to(0, 7);
    run_to_write(BACKWARD, "lds[20]");
    assert_stop(STOP_WRITE, 0, 6);
    run_to_write(BACKWARD, "lds[20]");
    assert_stop(STOP_WRITE, 0, 3);
    run_to_write(BACKWARD, "lds[20]");
    assert_stop(STOP_NOT_FOUND, 0, 3);

    record("v_mov_b32 v1, 5\n"
           "v_mov_b32 v1, 5\n"
           "v_mov_b32_dpp v1, v1 row_shr:1 row_mask:1 bank_mask:15\n"
           "s_mov_b64 exec, 1\n"
           "v_mov_b32 v1, 6",
           (struct scene){0});
    go_to(0, 6);
    run_to_write(BACKWARD, "v1[37]");
    assert_stop(STOP_WRITE, 0, 2);
    run_to_write(FORWARD, "v1[37]");
    assert_stop(STOP_WRITE, 0, 3);
    run_to_write(FORWARD, "v1[37]");
    assert_stop(STOP_NOT_FOUND, 0, 3);
}

static void runs_to_barriers_and_changes_of_exec(void **state) {
    (void)state;
    record("s_barrier\n s_mov_b64 exec, -1\n s_mov_b32 exec_hi, 3\n s_barrier\n s_mov_b64 exec, -1",
           (struct scene){0});
    run_to(FORWARD, (struct goal){.kind = GOAL_EXEC});
    assert_stop(STOP_EXEC, 0, 4);
    assert_told("EXEC changes; lanes on here: 0-33");
    run_to(BACKWARD, (struct goal){.kind = GOAL_EXEC});
    assert_stop(STOP_EXEC, 0, 3);
    run_to(FORWARD, (struct goal){.kind = GOAL_BARRIER});
    assert_stop(STOP_BARRIER, 0, 4);
    run_to(FORWARD, (struct goal){.kind = GOAL_BARRIER});
    assert_stop(STOP_NOT_FOUND, 0, 4);
    run_to(BACKWARD, (struct goal){.kind = GOAL_BARRIER});
    assert_stop(STOP_BARRIER, 0, 1);
}

static void a_nan_is_one_that_a_float_instruction_gives(void **state) {
    (void)state;
    record("v_mov_b32 v5, -1\n" // the bits of a NaN, as an integer
           "v_sub_u32 v1, 100, v0\n"
           "v_cvt_f32_i32 v1, v1\n"
           "v_sqrt_f32 v2, v1\n"
           "v_add_f32 v2, v2, v2\n"
           "v_cvt_f64_f32 v[6:7], v2",
           (struct scene){.waves = 2});
    run_to(FORWARD, (struct goal){.kind = GOAL_NAN});
    assert_stop(STOP_NAN, 1, 5);
    assert_int_equal(cursor->lane, 101 - 64);
    assert_int_equal(stop.lanes, UINT64_MAX << 37);
    run_to(FORWARD, (struct goal){.kind = GOAL_NAN});
    assert_stop(STOP_NAN, 1, 7);
    assert_int_equal(stop.location.reg.count, 2);
}

static void findings_stop_the_cursor_at_their_lanes(void **state) {
    (void)state;
    record("s_load_dwordx2 s[4:5], s[0:1], 0\n"
           "v_mul_u32_u24 v1, 40, v0\n" // work-item 103 is the first past the end
           "s_waitcnt lgkmcnt(0)\n"
           "global_store_dword v1, v0, s[4:5]",
           (struct scene){.waves = 2});
    resume(FORWARD);
    assert_stop(STOP_FINDING, 1, 4);
    assert_int_equal(cursor->lane, 103 - 64);
    assert_string_equal(stop.finding->check, "bounds");
    resume(FORWARD);
    assert_stop(STOP_END, 1, 5);
    assert_told("The wave was stopped here");
    run_to(BACKWARD, (struct goal){.kind = GOAL_FINDING});
    assert_stop(STOP_FINDING, 1, 4);
    go_to(0, 1);
    assert_ok(debugger_go_to_finding(debugger, 0, &cursor->run->findings[0], &error));
    assert_stop(STOP_FINDING, 1, 4);
}

static void a_line_step_goes_to_the_start_of_a_line(void **state) {
    (void)state;
    record("s_nop 0\n s_nop 0\n s_nop 0", (struct scene){0});
    assert_ok(debugger_step_line(debugger, FORWARD, LINE_OVER, &stop, &error));
    assert_ok(debugger_step_line(debugger, FORWARD, LINE_OVER, &stop, &error));
    assert_stop(STOP_ARRIVED, 0, 3);
    assert_ok(debugger_step_line(debugger, BACKWARD, LINE_OVER, &stop, &error));
    assert_stop(STOP_ARRIVED, 0, 2);
}

static bool always(void *calls) {
    ++*(int *)calls;
    return true;
}

static void a_long_search_can_be_interrupted(void **state) {
    (void)state;
    int calls = 0;
    record("again: s_add_u32 s8, s8, 1\n s_cmpk_lt_u32 s8, 3000\n s_cbranch_scc1 again", (struct scene){0});
    debugger_on_interrupt(debugger, always, &calls);
    run_to(FORWARD, (struct goal){.kind = GOAL_BARRIER});
    assert_stop(STOP_INTERRUPTED, 0, 1);
    assert_int_equal(calls, 1);
    // With nothing to look for, no step is read.
    resume(FORWARD);
    assert_stop(STOP_END, 0, 3 * 3000 + 2);
    assert_int_equal(calls, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDED_TEST(steps_go_both_ways_and_end_at_the_edges),
        RECORDED_TEST(breakpoints_stop_each_round_and_then_in_the_next_wave),
        RECORDED_TEST(a_watchpoint_stops_after_a_change_and_backward_before_it),
        RECORDED_TEST(a_watchpoint_on_a_mask_sees_one_lane),
        RECORDED_TEST(a_watchpoint_on_lds_sees_the_other_waves_of_its_workgroup),
        RECORDED_TEST(a_write_counts_even_if_it_changes_nothing),
        RECORDED_TEST(runs_to_barriers_and_changes_of_exec),
        RECORDED_TEST(a_nan_is_one_that_a_float_instruction_gives),
        RECORDED_TEST(findings_stop_the_cursor_at_their_lanes),
        RECORDED_TEST(a_line_step_goes_to_the_start_of_a_line),
        RECORDED_TEST(a_long_search_can_be_interrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
