// A chain is written as `place=value@wave.step(inputs)`, with a role's first letters before what is not data.
#include "debug/model/why.h"
#include "recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define LOAD_Y "s_load_dwordx2 s[4:5], s[0:1], 0\n s_waitcnt lgkmcnt(0)\n"

static void write_node(FILE *stream, const struct why *why, size_t index) {
    const struct why_node *node = &why->items[index];
    char name[LOCATION_TEXT_SIZE];
    uint64_t value;
    struct location location = shown_location_of_why_node(node, &value);
    name_location(cursor->run, &location, name);
    if (node->role != GCNSIM_INPUT_DATA)
        fprintf(stream, "%.4s:", role_name(node->role));
    fputs(name, stream);
    if (node->role == GCNSIM_INPUT_ADDRESS)
        return;
    fprintf(stream, "=%" PRIu64, value);
    if (has_writer(node))
        fprintf(stream, "@%" PRIu64 ".%" PRIu64 "%s", node->writer.wave, node->writer.step,
                node->origin == ORIGIN_REPEAT ? "^" : "");
    else if (node->origin != ORIGIN_UNEXPLORED)
        fprintf(stream, "<%s>", node->content ? "set up" : origin_text(node->origin));
    for (size_t i = 0; i < node->input_count; i++) {
        fputs(i ? " " : "(", stream);
        write_node(stream, why, node->first_input + i);
    }
    fputs(node->input_count ? ")" : "", stream);
}

// At the end of the wave.
static void assert_why(uint64_t wave, const char *text, const char *expected) {
    struct why why = {0};
    char chain[1024];
    go_to(wave, UINT64_MAX);
    struct location location = location_named(text);
    assert_ok(ask_why(debugger, &location, 20, &why, &error));
    FILE *stream = fmemopen(chain, sizeof chain, "w");
    assert_non_null(stream);
    write_node(stream, &why, 0);
    fclose(stream);
    free(why.items);
    assert_string_equal(chain, expected);
}

static void skips_lanes_that_were_off(void **state) {
    (void)state;
    record("v_add_u32 v1, 1, v0\n s_mov_b64 exec, 15\n v_add_u32 v1, v1, v9", (struct scene){0});
    assert_why(0, "v1[37]", "v1[37]=38@0.1(v0[37]=37<set up>)");
    assert_why(0, "v1[2]", "v1[2]=3@0.3(v1[2]=3@0.1(v0[2]=2<set up>) v9[2]=0<never written>)");
}

static void follows_the_side_that_was_taken(void **state) {
    (void)state;
    record("v_mov_b32 v1, 10\n v_mov_b32 v2, 20\n v_cmp_gt_u32 vcc, 33, v0\n v_cndmask_b32 v3, v1, v2, vcc",
           (struct scene){0});
    assert_why(0, "v3[32]", "v3[32]=20@0.4(v2[32]=20@0.2 cond:vcc[32]=1@0.3(v0[32]=32))");
    assert_why(0, "v3[37]", "v3[37]=10@0.4(v1[37]=10@0.1 cond:vcc[37]=0@0.3(v0[37]=37))");
    assert_why(0, "vcc[37]", "vcc[37]=0@0.3(v0[37]=37<set up>)");
}

static void crosses_lanes(void **state) {
    (void)state;
    record("v_mov_b32_dpp v1, v0 row_shr:3 row_mask:15 bank_mask:15\n"
           "v_readlane_b32 s8, v1, 37\n"
           "v_writelane_b32 v2, s8, 9\n"
           "v_mov_b32 v3, 36\n"
           "ds_bpermute_b32 v4, v3, v2",
           (struct scene){0});
    assert_why(0, "v4[0]",
               "v4[0]=34@0.5(v2[9]=34@0.3(s8=34@0.2(v1[37]=34@0.1(v0[34]=34<set up>))) addr:v3[0])");
    assert_why(0, "v1[33]", "v1[33]=0<never written>");
}

static void goes_through_lds_into_another_wave_and_on_to_the_input(void **state) {
    (void)state;
    record(LOAD_Y "v_lshlrev_b32 v1, 2, v0\n"
                  "global_load_dword v2, v1, s[4:5]\n"
                  "s_waitcnt vmcnt(0)\n"
                  "ds_write_b32 v1, v2\n"
                  "s_waitcnt lgkmcnt(0)\n"
                  "s_barrier\n"
                  "v_xor_b32 v1, 256, v1\n"
                  "ds_read_b32 v3, v1",
           (struct scene){.groups = 2, .waves = 2});
    assert_why(
        2, "v3[5]",
        "v3[5]=1069@2.10(lds[0x114]=1069@3.6(v2[5]=1069@3.4(y[69]=1069<input memory> addr:v1[5] addr:s4 "
        "addr:s5) addr:v1[5]) addr:v1[5])");
    assert_why(0, "lds[600]", "lds[0x258]=0<never written>");
}

static void tells_the_dwords_and_bytes_of_memory_apart(void **state) {
    (void)state;
    record("s_mov_b64 exec, 1\n v_mov_b32 v2, 0x111\n v_mov_b32 v3, 0x222\n"
           "ds_write2_b32 v0, v2, v3 offset0:5 offset1:4\n"
           "ds_write_b8 v0, v3 offset:21\n"
           "ds_read_b64 v[4:5], v0 offset:16",
           (struct scene){0});
    assert_why(0, "v4", "v4[0]=546@0.6(lds[0x10]=546@0.4(v3[0]=546@0.3 addr:v0[0]) addr:v0[0])");
    assert_why(
        0, "lds[20]",
        "lds[0x14]=8721@0.5(v3[0]=546@0.3 addr:v0[0] kept:lds[0x14,1]=17@0.4(v2[0]=273@0.2 addr:v0[0]) "
        "kept:lds[0x16,2]=0@0.4(v2[0]=273@0.2 addr:v0[0]))");
}

static void goes_into_an_earlier_launch(void **state) {
    (void)state;
    record(LOAD_Y "s_mov_b64 exec, 1\n v_mov_b32 v1, 5\n global_atomic_add v0, v1, s[4:5]",
           (struct scene){.launches = 2});
    assert_why(1, "y[0]",
               "y[0]=1010@1.5(v1[0]=5@1.4 y[0]=1005@0.5(v1[0]=5@0.4 y[0]=1000<input memory> addr:v0[0] "
               "addr:s4 addr:s5) "
               "addr:v0[0] addr:s4 addr:s5)");
}

static void does_not_blame_the_input_for_what_was_not_recorded(void **state) {
    (void)state;
    const gcnsim_group_range second = {{1, 0, 0}, {1, 0, 0}};
    record(LOAD_Y "s_mov_b64 exec, 1\n global_atomic_add v2, v0, v0, s[4:5] glc",
           (struct scene){.groups = 2, .recording = {.groups = &second, .group_count = 1}});
    assert_why(0, "v2",
               "v2[0]=1000@0.4(y[0]=1000<input memory, or from a step that was not recorded> addr:v0[0] "
               "addr:s4 addr:s5)");
}

static void tells_of_a_value_once_and_goes_on_when_asked(void **state) {
    (void)state;
    record("v_add_u32 v1, 1, v0\n v_add_u32 v2, 1, v1\n v_add_u32 v3, v1, v2", (struct scene){0});
    assert_why(0, "v3", "v3[0]=3@0.3(v1[0]=1@0.1(v0[0]=0<set up>) v2[0]=2@0.2(v1[0]=1@0.1^))");

    struct why why = {0};
    struct location location = location_named("v3");
    assert_ok(ask_why(debugger, &location, 1, &why, &error));
    assert_int_equal(why.count, 3);
    assert_int_equal(why.items[1].origin, ORIGIN_UNEXPLORED);
    assert_ok(explore_why(debugger, &why, 1, 1, &error));
    assert_string_equal(why.items[1].instruction, "v_add_u32_e32 v1, 1, v0");
    const size_t order[] = {0, 1, 3, 2, SIZE_MAX};
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(next_why_node(&why, order[i], false), order[i + 1]);
    assert_int_equal(next_why_node(&why, 1, true), 2);
    free(why.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDED_TEST(skips_lanes_that_were_off),
        RECORDED_TEST(follows_the_side_that_was_taken),
        RECORDED_TEST(crosses_lanes),
        RECORDED_TEST(goes_through_lds_into_another_wave_and_on_to_the_input),
        RECORDED_TEST(tells_the_dwords_and_bytes_of_memory_apart),
        RECORDED_TEST(goes_into_an_earlier_launch),
        RECORDED_TEST(does_not_blame_the_input_for_what_was_not_recorded),
        RECORDED_TEST(tells_of_a_value_once_and_goes_on_when_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
