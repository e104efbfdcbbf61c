// The descriptors and layouts that the library builds, against values worked out from the manuals and from
// AMD's address library.
#include "tests/sim/machine.h"

#include <gcnsim/resource.h>

static gcnsim_error error;

static const gcnsim_format *format_named(const char *name) {
    const gcnsim_format *format;
    assert_int_equal(gcnsim_find_format(name, &format, &error), GCNSIM_OK);
    return format;
}

static void buffers_count_records_as_the_target_does(void **state) {
    (void)state;
    gcnsim_buffer_view view = {0x123456789a00, 52, 20, format_named("rgb32f")};
    uint32_t words[4];
    assert_int_equal(gcnsim_buffer_descriptor("gfx900", &view, words, &error), GCNSIM_OK);
    assert_memory_equal(words, ((uint32_t[]){0x56789a00, 0x00141234, 3, 0x0006f3ac}), sizeof words);
    assert_int_equal(gcnsim_buffer_descriptor("gfx803", &view, words, &error), GCNSIM_OK);
    assert_int_equal(words[2], 52);
    view.format = format_named("srgba8");
    assert_int_equal(gcnsim_buffer_descriptor("gfx900", &view, words, &error), GCNSIM_ERROR);
}

static void images_with_mip_maps(void **state) {
    (void)state;
    gcnsim_image image = {GCNSIM_IMAGE_2D_ARRAY, format_named("RGBA8_UNORM"), 100, 5, 3, .levels = 3};
    gcnsim_image_layout layout;
    uint32_t words[8];
    // Sizes are padded to 128 x 8 x 4, 64 x 2 x 4 and 64 x 1 x 4.
    assert_int_equal(gcnsim_lay_out_image("gfx803", &image, &layout, &error), GCNSIM_OK);
    assert_int_equal(layout.levels[1].offset, 16384);
    assert_int_equal(layout.levels[1].row_pitch, 256);
    assert_int_equal(layout.levels[2].offset, 18432);
    assert_int_equal(layout.size, 19456);
    assert_int_equal(gcnsim_image_descriptor("gfx803", &image, 0x12345678900, words, &error), GCNSIM_OK);
    assert_memory_equal(
        words, ((uint32_t[]){0x23456789, 0x00a00001, 0x00010063, 0xd2820fac, 0x000fe002, 0x4000, 0, 0}),
        sizeof words);
    // A layer has 5 + 3 + 2 rows of 512 bytes.
    assert_int_equal(gcnsim_lay_out_image("gfx900", &image, &layout, &error), GCNSIM_OK);
    assert_int_equal(layout.levels[2].offset, 4096);
    assert_int_equal(layout.levels[2].slice_pitch, 5120);
    assert_int_equal(layout.size, 15360);
    assert_int_equal(gcnsim_image_descriptor("gfx900", &image, 0x12345678900, words, &error), GCNSIM_OK);
    assert_memory_equal(
        words, ((uint32_t[]){0x23456789, 0x00a00001, 0x00010063, 0xd0020fac, 0x00012002, 0x20000000, 0, 0}),
        sizeof words);
    assert_int_equal(gcnsim_image_descriptor("gfx900", &image, 0x80, words, &error), GCNSIM_ERROR);
    assert_int_equal(gcnsim_image_descriptor("gfx942", &image, 0, words, &error), GCNSIM_ERROR);
}

// The expected words are those in the device library's table of constant samplers, but for the top of
// max_lod.
static void samplers_match_rocm(void **state) {
    (void)state;
    gcnsim_sampler sampler = {.mag_filter = GCNSIM_FILTER_LINEAR,
                              .min_filter = GCNSIM_FILTER_LINEAR,
                              .address = {GCNSIM_ADDRESS_CLAMP, GCNSIM_ADDRESS_CLAMP, GCNSIM_ADDRESS_CLAMP},
                              .is_unnormalized = true,
                              .has_cube_seams = true};
    uint32_t words[4];
    assert_int_equal(gcnsim_sampler_descriptor("gfx700", &sampler, words, &error), GCNSIM_OK);
    assert_memory_equal(words, ((uint32_t[]){0x10008092, 0x00f00000, 0x00500000, 0}), sizeof words);
    sampler.lod_bias = 17;
    assert_int_equal(gcnsim_sampler_descriptor("gfx700", &sampler, words, &error), GCNSIM_ERROR);
}

static void texels_convert_both_ways(void **state) {
    (void)state;
    static const struct {
        const char *name;
        uint32_t bits;
        double color[4];
    } cases[] = {
        {"srgba8", 0x33ff0abc, {0.502886, 0.003035, 1, 0.2}},
        {"bgra8", 0x0033ff00, {0.2, 1, 0, 0}},
        {"rgb565", 0xf801, {1, 0, 1.0 / 31, 1}},
        {"rgb9e5", 17U << 27 | 64U << 18 | 1U << 9 | 384, {3, 1.0 / 128, 0.5, 1}},
        {"rg16i", 0x8000fffe, {-2, -32768, 0, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double color[4];
        uint32_t bits = 0;
        gcnsim_decode_texel(format_named(cases[i].name), &cases[i].bits, color);
        for (unsigned channel = 0; channel < 4; channel++)
            assert_float_equal(color[channel], cases[i].color[channel], 1e-6);
        gcnsim_encode_texel(format_named(cases[i].name), cases[i].color, &bits);
        assert_int_equal(bits, cases[i].bits);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_count_records_as_the_target_does),
        cmocka_unit_test(images_with_mip_maps),
        cmocka_unit_test(samplers_match_rocm),
        cmocka_unit_test(texels_convert_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
