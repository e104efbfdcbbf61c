// Buffer instructions: addressing, range checks and formats.
#include "tests/sim/machine.h"

// Bits of a resource's dwords 1 and 3, from the manual's table.
#define SWIZZLED (1U << 31)
#define STRIDE(bytes) ((bytes) << 16)
#define FORMAT(data, number) ((data) << 15 | (number) << 12)
#define ADD_TID (1U << 23)
#define INDEX_STRIDE_8 0U
#define ELEMENT_SIZE_8 (2U << 19)
#define SELECTS(x, y, z, w) ((x) | (y) << 3 | (z) << 6 | (w) << 9)
enum { ZERO, ONE, R = 4, G, B, A, IDENTITY = SELECTS(R, G, B, A) };
enum { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7 };
enum {
    D8 = 1,
    D16,
    D8_8,
    D32,
    D16_16,
    D10_11_11,
    D11_11_10,
    D10_10_10_2,
    D2_10_10_10,
    D8_8_8_8,
    D32_32,
    D16_16_16_16
};
enum { RAW = FORMAT(D32, UINT) | IDENTITY };

// s[0:3] describes the memory, whose dword N holds 1000 + N.
static void prepare(const char *target, uint32_t dword1, uint32_t records, uint32_t dword3) {
    machine_reset(target);
    for (uint32_t i = 0; i < COUNT_OF(m.memory); i++)
        m.memory[i] = 1000 + i;
    set_sgpr_pair(0, MEMORY_ADDRESS | (uint64_t)dword1 << 32);
    m.s[2] = records;
    m.s[3] = dword3;
}

static void soffset_counts_in_the_range_check(void **state) {
    (void)state;
    prepare("gfx942", 0, 128, RAW);
    fill_steps(m.v[0], 0, 4);
    fill(m.v[1], 7);
    run("buffer_load_dword v1, v0, s[0:3], 16 offen offset:8\n buffer_store_dword v0, v0, s[0:3], 16 offen");
    assert_lanes(m.v[1], lane < 26 ? 1006 + lane : 0);
    assert_lanes(m.memory, lane >= 4 && lane < 32 ? 4 * (lane - 4) : 1000 + lane);
}

static void the_vgpr_and_immediate_offsets_wrap(void **state) {
    (void)state;
    prepare("gfx942", 0, 4096, RAW);
    fill_steps(m.v[0], (uint32_t)-8, 4);
    run("buffer_load_dword v1, v0, s[0:3], 0 offen offset:8\n buffer_load_dword v2, v0, s[0:3], 8 offen");
    assert_lanes(m.v[1], 1000 + lane);
    assert_lanes(m.v[2], lane < 2 ? 0 : 1000 + lane);
}

static void wide_accesses_are_checked_by_dword_and_formats_whole(void **state) {
    (void)state;
    prepare("gfx900", 0, 22, FORMAT(D32_32, UINT) | IDENTITY);
    fill(m.v[0], 16);
    fill(m.v[7], 1);
    run("buffer_load_dwordx2 v[2:3], v0, s[0:3], 0 offen\n buffer_load_format_xy v[4:5], v0, s[0:3], 0 "
        "offen\n"
        "buffer_atomic_add_x2 v[6:7], v0, s[0:3], 0 offen glc");
    assert_int_equal(lane_pair(2, 0), 1004);
    assert_int_equal(lane_pair(4, 0), 0);
    assert_int_equal(lane_pair(6, 0), 0);
    assert_int_equal(m.memory[5], 1005);
}

static void empty_and_unbound_buffers_hold_nothing(void **state) {
    (void)state;
    for (unsigned is_unbound = 0; is_unbound < 2; is_unbound++) {
        prepare("gfx900", 0, is_unbound ? 4096 : 0, is_unbound ? 0 : RAW);
        fill(m.v[1], 7);
        m.m0 = 0;
        m.lds[0] = 7;
        run("buffer_store_dword v1, off, s[0:3], 0\n buffer_load_dword v1, off, s[0:3], 0\n "
            "buffer_load_dword off, s[0:3], 0 lds");
        assert_lanes(m.v[1], 0);
        assert_int_equal(m.memory[0], 1000);
        assert_int_equal(m.lds[0], 0);
    }
}

// gfx8 counts an unswizzled buffer's size in bytes.
static void a_strided_buffer_checks_the_index(void **state) {
    (void)state;
    const char *const targets[] = {"gfx700", "gfx803", "gfx900"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        prepare(targets[i], STRIDE(12), i == 1 ? 120 : 10, RAW);
        fill_steps(m.v[0], 0, 1);
        fill(m.v[1], 4);
        run("buffer_load_dword v2, v[0:1], s[0:3], 0 idxen offen offset:4");
        assert_lanes(m.v[2], lane < 10 ? 1002 + 3 * lane : 0);
    }
}

static void add_tid_is_not_range_checked(void **state) {
    (void)state;
    prepare("gfx900", STRIDE(8), 1, ADD_TID);
    run("buffer_load_dword v1, off, s[0:3], 0 offset:4");
    assert_lanes(m.v[1], 1001 + 2 * lane);
}

// (index_msb * stride + offset_msb * element) * 8 + index_lsb * element + offset_lsb, and then soffset.
static void swizzling_applies_to_each_dword(void **state) {
    (void)state;
    for (unsigned element = 4; element <= 8; element += 4) {
        prepare(element == 8 ? "gfx803" : "gfx900", SWIZZLED | STRIDE(32), 64,
                RAW | INDEX_STRIDE_8 | ELEMENT_SIZE_8);
        fill_steps(m.v[0], 0, 1);
        run("buffer_load_dwordx2 v[2:3], v0, s[0:3], 4 idxen offset:12");
        for (unsigned offset = 12; offset <= 16; offset += 4)
            assert_lanes(m.v[offset / 4 - 1], 1001 + ((lane / 8 * 32 + offset / element * element) * 8 +
                                                      lane % 8 * element + offset % element) /
                                                         4);
    }
}

static void addr64_has_no_range_check_and_gfx6_aligns(void **state) {
    (void)state;
    prepare("gfx600", 0, 0, 0xf000);
    set_sgpr_pair(0, 8);
    fill_pair(0, MEMORY_ADDRESS + 1, 4);
    run("buffer_load_dword v2, v[0:1], s[0:3], 4 addr64 offset:16");
    assert_lanes(m.v[2], 1007 + lane);
    set_sgpr_pair(0, (uint64_t)-8);
    run("buffer_load_dword v2, v[0:1], s[0:3], 4 addr64 offset:16");
    assert_lanes(m.v[2], 1003 + lane);
}

static void scalar_buffer_loads_are_range_checked(void **state) {
    (void)state;
    prepare("gfx900", STRIDE(8), 3, RAW);
    run("s_buffer_load_dwordx4 s[4:7], s[0:3], 16");
    assert_memory_equal(&m.s[4], ((uint32_t[]){1004, 1005, 0, 0}), 16);
}

static const struct {
    uint32_t format, memory[2];
    float components[4];
} conversions[] = {
    {FORMAT(D8_8_8_8, UNORM), {0x33ff0080}, {128 / 255.0F, 0, 1, 0.2F}},
    {FORMAT(D8_8, SNORM), {0x7f81}, {-1, 1, 0, 1}},
    {FORMAT(D16, USCALED), {0xfffe}, {65534, 0, 0, 1}},
    {FORMAT(D16_16, SSCALED), {0x0003fffe}, {-2, 3, 0, 1}},
    {FORMAT(D16_16_16_16, FLOAT), {0xc0003c00, 0x7bff0001}, {1, -2, 0x1p-24F, 65504}},
    {FORMAT(D32_32, FLOAT), {0x3fc00000, 0xc0400000}, {1.5F, -3, 0, 1}},
    {FORMAT(D2_10_10_10, USCALED), {3U << 30 | 1023 << 20 | 2 << 10 | 1}, {1, 2, 1023, 3}},
    {FORMAT(D10_10_10_2, USCALED), {1023U << 22 | 5 << 12 | 4 << 2 | 3}, {3, 4, 5, 1023}},
    {FORMAT(D10_11_11, FLOAT), {14U << 27 | (16 << 6 | 32) << 11 | 15 << 6}, {1, 3, 0.5F, 1}},
};

static void formats_convert_both_ways(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        prepare("gfx900", 0, 64, conversions[i].format | IDENTITY);
        memset(m.memory, 0, 64);
        memcpy(m.memory, conversions[i].memory, 8);
        run("buffer_load_format_xyzw v[0:3], off, s[0:3], 0\n buffer_store_format_xyzw v[0:3], off, s[0:3], "
            "0 offset:16");
        for (unsigned component = 0; component < 4; component++)
            assert_lanes(m.v[component], F32(conversions[i].components[component]));
        assert_memory_equal(&m.memory[4], conversions[i].memory, 8);
    }
}

// The values are those that Mesa's fix for vertex fetches expects.
static void two_bits_of_alpha_have_no_sign_before_gfx810(void **state) {
    (void)state;
    static const char *const targets[] = {"gfx600", "gfx803", "gfx810", "gfx900"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        prepare(targets[i], 0, 64, FORMAT(D2_10_10_10, SNORM) | IDENTITY);
        m.memory[0] = 2U << 30 | 0x201;
        run("buffer_load_format_xyzw v[0:3], off, s[0:3], 0\n"
            "tbuffer_load_format_xyzw v[4:7], off, s[0:3], 0 "
            "format:[BUF_DATA_FORMAT_2_10_10_10,BUF_NUM_FORMAT_SINT]");
        assert_lanes(m.v[0], F32(-1));
        assert_lanes(m.v[3], i < 2 ? F32(2 / 3.0F) : F32(-1));
        assert_lanes(m.v[7], i < 2 ? 2 : (uint32_t)-2);
    }
}

static void gfx6_aligns_an_element_to_its_size(void **state) {
    (void)state;
    prepare("gfx600", 0, 64, FORMAT(D8, UINT) | IDENTITY);
    m.memory[0] = 0x04030201;
    run("buffer_load_format_xyzw v[0:3], off, s[0:3], 0 offset:3\n"
        "tbuffer_load_format_xyz v[4:6], off, s[0:3], 0 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_UINT] "
        "offset:2\n"
        "tbuffer_load_format_x v7, off, s[0:3], 0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT] offset:2");
    assert_lanes(m.v[0], 4);
    assert_lanes(m.v[4], 3);
    assert_lanes(m.v[7], 0x04030201);
}

static void stores_round_and_saturate(void **state) {
    (void)state;
    prepare("gfx900", 0, 64, 0);
    const float values[] = {0.5F, -2, 7, __builtin_nanf("")};
    for (unsigned i = 0; i < 4; i++)
        fill(m.v[i], F32(values[i]));
    run("tbuffer_store_format_xyzw v[0:3], off, s[0:3], 0 "
        "format:[BUF_DATA_FORMAT_8_8_8_8,BUF_NUM_FORMAT_UNORM]\n"
        "tbuffer_store_format_xyzw v[0:3], off, s[0:3], 0 "
        "format:[BUF_DATA_FORMAT_8_8_8_8,BUF_NUM_FORMAT_SNORM] offset:4\n"
        "tbuffer_load_format_xy v[4:5], off, s[0:3], 0 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_SINT] "
        "offset:4");
    assert_int_equal(m.memory[0], 0x00ff0080);
    assert_int_equal(m.memory[1], 0x007f8140);
    assert_int_equal(lane_pair(4, 0), (uint64_t)-127 << 32 | 64);
}

static void selects_pick_components_even_out_of_range(void **state) {
    (void)state;
    prepare("gfx900", 0, 4, FORMAT(D8_8_8_8, UINT) | SELECTS(B, ZERO, R, ONE));
    m.memory[0] = 0x04030201;
    fill_steps(m.v[4], 0, 4);
    run("buffer_load_format_xyzw v[0:3], v4, s[0:3], 0 offen");
    assert_lanes(m.v[0], lane ? 0 : 3);
    assert_lanes(m.v[1], 0);
    assert_lanes(m.v[2], lane ? 0 : 1);
    assert_lanes(m.v[3], 1);
}

static void d16_formats_are_packed_after_gfx803(void **state) {
    (void)state;
    prepare("gfx900", 0, 64, FORMAT(D8_8, USCALED) | IDENTITY);
    m.memory[0] = 0x0201;
    fill(m.v[1], 0x1234);
    run("buffer_load_format_d16_xy v0, off, s[0:3], 0\n buffer_load_format_d16_hi_x v1, off, s[0:3], 0");
    assert_int_equal(lane_pair(0, 0), 0x3c00123440003c00);
    prepare("gfx803", 0, 64, FORMAT(D8_8, USCALED) | IDENTITY);
    m.memory[0] = 0x0201;
    run("buffer_load_format_d16_xy v[0:1], off, s[0:3], 0");
    assert_int_equal(lane_pair(0, 0), 0x400000003c00);
}

static void an_undefined_format_is_a_fault(void **state) {
    (void)state;
    prepare("gfx900", 0, 64, FORMAT(D8, FLOAT) | IDENTITY);
    assert_int_equal(try_run("buffer_load_format_x v0, off, s[0:3], 0"), GCNSIM_FAULT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(soffset_counts_in_the_range_check),
        cmocka_unit_test(the_vgpr_and_immediate_offsets_wrap),
        cmocka_unit_test(wide_accesses_are_checked_by_dword_and_formats_whole),
        cmocka_unit_test(empty_and_unbound_buffers_hold_nothing),
        cmocka_unit_test(a_strided_buffer_checks_the_index),
        cmocka_unit_test(add_tid_is_not_range_checked),
        cmocka_unit_test(swizzling_applies_to_each_dword),
        cmocka_unit_test(addr64_has_no_range_check_and_gfx6_aligns),
        cmocka_unit_test(scalar_buffer_loads_are_range_checked),
        cmocka_unit_test(formats_convert_both_ways),
        cmocka_unit_test(two_bits_of_alpha_have_no_sign_before_gfx810),
        cmocka_unit_test(gfx6_aligns_an_element_to_its_size),
        cmocka_unit_test(stores_round_and_saturate),
        cmocka_unit_test(selects_pick_components_even_out_of_range),
        cmocka_unit_test(d16_formats_are_packed_after_gfx803),
        cmocka_unit_test(an_undefined_format_is_a_fault),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
