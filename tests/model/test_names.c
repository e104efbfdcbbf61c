// Value locations, code locations and values, to and from text; and the listing.
#include "debug/model/format.h"
#include "host/report/findings.h"
#include "recording.h"

#include <string.h>

static const char code[] = "s_load_dwordx2 s[4:5], s[0:1], 0\n"
                           "v_lshlrev_b32 v1, 2, v0\n"
                           "\n"
                           "s_mov_b64 exec, 3\n"
                           "again: s_add_u32 s8, s8, 1\n"
                           "s_cmp_lt_u32 s8, 5\n"
                           "s_cbranch_scc1 again\n"
                           "global_load_dword v2, v1, s[4:5]";

static void assert_refused(gcnsim_status status, const char *phrase) {
    assert_int_equal(status, GCNSIM_ERROR);
    if (!strstr(error.message, phrase))
        fail_msg("'%s' lacks '%s'", error.message, phrase);
}

static void places_read_and_print_alike(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"$V3", "v3"},
        {"v[3]", "v3"},
        {" v3 [ 37 ] ", "v3[37]"},
        {"v[2:3][0x25]", "v[2:3][37]"},
        {"VCC[37]", "vcc[37]"},
        {"LDS[64]", "lds[0x40]"},
        {"lds:0x40,16", "lds[0x40,16]"},
        {"lds[v1[5]+8-4]", "lds[0x18]"},
        {"*s[4:5]+v1[2]", "y[2]"},
        {"y", "y[0]"},
        {"y+20", "y[5]"},
        {"y+1,2", "mem[y+1,2]"},
        {"0x10", "mem[0x10]"},
    };
    record(code, (struct scene){0});
    go_to(0, UINT64_MAX);
    for (size_t i = 0; i < 2 * sizeof pairs / sizeof *pairs; i++) {
        char name[LOCATION_TEXT_SIZE];
        struct location location = location_named(pairs[i / 2][i % 2]);
        name_location(cursor->run, &location, name);
        assert_string_equal(name, pairs[i / 2][1]);
    }
}

static void bad_places_say_why(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"", "is no register"},          {"]", "is no register"},
        {"v3[64]", "no lane 64"},        {"v3[", "is no register"},
        {"v999", "no register v999"},    {"s3[1]", "has no lanes"},
        {"lds[]", "address is missing"}, {"lds[4,0]", "too small"},
        {"lds[4,1M]", "too large"},      {"*s[4:7]", "too wide"},
        {"y[1024]", "only 1024 dwords"}, {"0xffffffffffffffff", "past the end"},
    };
    struct location location;
    record(code, (struct scene){0});
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        assert_refused(parse_location(debugger, pairs[i][0], &location, &error), pairs[i][1]);
}

static void places_have_values(void **state) {
    (void)state;
    static const struct {
        const char *name;
        uint64_t value;
    } cases[] = {{"v1", 4 * 9},   {"v[0:1][2]", UINT64_C(8) << 32 | 2},
                 {"exec", 3},     {"exec[1]", 1},
                 {"exec[33]", 0}, {"y[1]", 1001}};
    record(code, (struct scene){0});
    go_to(0, UINT64_MAX);
    assert_ok(debugger_set_lane(debugger, 9, &error));
    uint64_t value;
    bool is_known;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct location location = location_named(cases[i].name);
        value = 0;
        assert_ok(read_location(debugger, &location, &value, &is_known, &error));
        assert_true(is_known);
        assert_int_equal(value, cases[i].value);
    }
    struct location untouched = location_named("y[2]");
    assert_ok(read_location(debugger, &untouched, &value, &is_known, &error));
    assert_false(is_known);
}

static void code_is_found_by_label_offset_and_line(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"k", "k+0x0"}, {"again", "k+0x10"}, {"again + 4", "k+0x14"}, {"*k+0x8", "k+0x8"},
        {"2", "k+0x8"}, {"3", "k+0xc"},      {"k.s:6", "k+0x14"},
    };
    struct code_addresses addresses;
    record(code, (struct scene){0});
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        char name[CODE_NAME_SIZE];
        assert_ok(parse_code_location(debugger, pairs[i][0], &addresses, &error));
        name_address(debugger_listing(debugger), addresses.items[0], name);
        assert_string_equal(name, pairs[i][1]);
    }
    assert_refused(parse_code_location(debugger, "agian", &addresses, &error), "did you mean 'again'");
    assert_refused(parse_code_location(debugger, "k+4", &addresses, &error), "no instruction starts");
    assert_refused(parse_code_location(debugger, "99", &addresses, &error), "line 99 of k.s");
    assert_refused(parse_code_location(debugger, "x.s:1", &addresses, &error), "named 'x.s'");
}

static void the_listing_is_a_profile(void **state) {
    (void)state;
    record(code, (struct scene){.waves = 3});
    const struct listing *listing = debugger_listing(debugger);
    uint64_t entry = cursor->state->pc;
    assert_int_equal(listing->most_executions, 3 * 5);
    assert_int_equal(find_row(listing, entry + 8)->executions, 3);
    assert_int_equal(find_row(listing, entry + 8)->lanes, 3 * 64);
    const struct listing_row *branch = find_row(listing, entry + 0x18);
    assert_int_equal(branch->lanes, 3 * 5 * 2);
    assert_int_equal(branch[-1].kind, ROW_SOURCE);
    assert_int_equal(branch->line->source_line, 7);
    gcnsim_instruction_info info;
    assert_true(describe_row(listing, branch, &info) && info.is_branch);
    assert_int_equal(info.branch_target, entry + 0x10);
}

static void values_print_in_each_format(void **state) {
    (void)state;
    static const struct {
        const char *format;
        uint64_t bits;
        const char *exact, *brief;
    } cases[] = {
        {"x", 42, "0x0000002a", "0000002a"},
        {"u", 0xffffffff, "4294967295", "4294967295"},
        {"I32", 0xfffffff9, "-7", "-7"},
        {"f", 0x3eaaaaab, "0.33333334", "0.333333"},
        {"f32", 0xd01502f9, "-10000000000", "-1e10"},
        {"f32", 0x7fc00000, "nan", "nan"},
        {"f16", 0xb8003c00, "(1, -0.5)", "1 -0.5"},
        {"bf16", 0xbf003f80, "(1, -0.5)", "1 -0.5"},
        {"fp8", 0xc0004840, "(1, 2, 0, -1)", "1 2 0 -1"},
        {"fp8_ocp", 0xb8004038, "(1, 2, 0, -1)", "1 2 0 -1"},
        {"t", 5, "0b00000000000000000000000000000101", "00000000000000000000000000000101"},
        {"xg", UINT64_C(1) << 32, "0x0000000100000000", "0000000100000000"},
        {"i64", UINT64_MAX, "-1", "-1"},
        {"f64", UINT64_C(0x4004000000000000), "2.5", "2.5"},
    };
    char text[FORMATTED_SIZE];
    enum value_format format;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_ok(parse_format(cases[i].format, "gfx942", &format, &error));
        format_bits(format, cases[i].bits, text);
        assert_string_equal(text, cases[i].exact);
        format_bits_briefly(format, cases[i].bits, format == FORMAT_F16_PAIR ? 9 : 8, text);
        assert_string_equal(text, cases[i].brief);
    }
    assert_refused(parse_format("q", "gfx942", &format, &error), "is no format");
    assert_int_equal(guess_format(0x40200000), FORMAT_F32);
    assert_int_equal(guess_format(0xffffffff), FORMAT_I32);
    assert_int_equal(guess_format(0x0badf00d), FORMAT_HEX);
    const struct lane_ranges some = lane_ranges(UINT64_C(0xffffff0000000001)), none = lane_ranges(0);
    assert_string_equal(some.text, "0,40-63");
    assert_string_equal(none.text, "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDED_TEST(places_read_and_print_alike), RECORDED_TEST(bad_places_say_why),
        RECORDED_TEST(places_have_values),          RECORDED_TEST(code_is_found_by_label_offset_and_line),
        RECORDED_TEST(the_listing_is_a_profile),    RECORDED_TEST(values_print_in_each_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
