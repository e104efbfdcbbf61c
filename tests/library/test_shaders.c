// Shader stages through the public API. Expected values are worked out by hand.
#include <gcnsim/gcnsim.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define SUCCEED(call) assert_string_equal((call) == GCNSIM_OK ? "" : t.error.message, "")

static struct {
    gcnsim_simulator *simulator;
    gcnsim_code_object *object;
    gcnsim_shader shader;
    gcnsim_exports *exports;
    gcnsim_quad *quads;
    const gcnsim_report *report;
    gcnsim_error error;
} t;

static const float whole_picture[] = {-1, -1, 0, 1, 1, -1, 0, 1, -1, 1, 0, 1};

static int clean_up(void **state) {
    (void)state;
    gcnsim_exports_destroy(t.exports);
    gcnsim_simulator_destroy(t.simulator);
    gcnsim_code_object_close(t.object);
    free(t.quads);
    memset(&t, 0, sizeof t);
    return 0;
}

static void load(gcnsim_stage stage, const char *text) {
    clean_up(NULL);
    SUCCEED(gcnsim_simulator_create(&t.simulator, &t.error));
    SUCCEED(gcnsim_code_object_assemble(text, "gfx900", &t.object, &t.error));
    SUCCEED(gcnsim_find_shader(t.object, NULL, stage, &t.shader, &t.error));
}

static void rasterize(gcnsim_draw *draw) {
    free(t.quads);
    SUCCEED(gcnsim_rasterize(draw, &t.quads, &draw->quad_count, &t.error));
    draw->quads = t.quads;
}

static gcnsim_status shade(const gcnsim_draw *draw, unsigned threads) {
    gcnsim_exports_destroy(t.exports);
    return gcnsim_run_pixels(t.simulator, &t.shader, draw, &(gcnsim_launch_options){.threads = threads},
                             &t.exports, &t.report, &t.error);
}

static gcnsim_export exported(size_t item, unsigned target) {
    return gcnsim_read_export(t.exports, item, target);
}

static void assert_near(const float *actual, const double expected[4]) {
    for (int i = 0; i < 4; i++)
        assert_float_equal(actual[i], expected[i], 1e-6);
}

static void every_input_has_its_vgprs(void **state) {
    (void)state;
    load(GCNSIM_STAGE_PIXEL, "exp mrt0 v0, v1, v2, v3\n exp mrt1 v4, v5, v6, v7\n exp mrt2 v8, v9, v10, v11\n"
                             "exp mrt3 v12, v13, v14, v15\n exp mrt4 v16, v17, v18, v19\n"
                             "exp mrt5 v20, v21, v22, v23 done vm");
    t.shader.input_ena = 0xffff;
    // On the screen the corners are (0,0), (4,0) and (0,4), with w of 1, 2 and 4, and depths of 0, 1 and 0.5.
    const float positions[] = {-1, -1, 0, 1, 2, -2, 2, 2, -4, 4, 2, 4};
    gcnsim_draw draw = {4, 4, 1, .positions = positions};
    rasterize(&draw);
    SUCCEED(shade(&draw, 1));
    // At the centre of pixel (1,0) the weights are 1/2, 3/8 and 1/8; over w they are 16, 6 and 1 in 32.
    const double i = 6.0 / 23, j = 1.0 / 23;
    assert_near(exported(1, 0).values, (double[]){i, j, i, j});
    assert_near(exported(1, 1).values, (double[]){i, j, 6.0 / 32, 1.0 / 32});
    assert_near(exported(1, 2).values, (double[]){23.0 / 32, 0.375, 0.125, 0.375});
    assert_near(exported(1, 3).values, (double[]){0.125, 0.375, 0.125, 0});
    assert_near(exported(1, 4).values, (double[]){1.5, 0.5, 0.4375, 32.0 / 23});
    assert_memory_equal(exported(3, 5).bits, ((uint32_t[]){0x3f800000, 0, 1, 0x10001}), 16);

    draw.is_front_counterclockwise = true;
    t.shader.input_addr = 0xffff;
    t.shader.input_ena = GCNSIM_INPUT_LINEAR_CENTER | GCNSIM_INPUT_POS_Y | GCNSIM_INPUT_FRONT_FACE;
    assert_int_equal(shade(&draw, 1), GCNSIM_FINDINGS);
    assert_string_equal(t.report->findings[0].rule, "missing-input");
    assert_near(exported(1, 2).values, (double[]){0, 0, 0, 0.375});
    assert_near(exported(1, 4).values, (double[]){0, 0.5, 0, 0});
    assert_int_equal(exported(1, 5).bits[0], 0);

    t.shader.input_addr = GCNSIM_INPUT_LINEAR_CENTER;
    assert_int_equal(shade(&draw, 1), GCNSIM_ERROR);
}

static void each_quad_of_a_wave_may_have_its_own_primitive(void **state) {
    (void)state;
    enum { COUNT = 20 };
    load(GCNSIM_STAGE_UNKNOWN,
         "s_mov_b32 s9, s3\n s_mov_b32 m0, s9\n s_nop 0\n v_interp_mov_f32 v0, p0, attr1.w\n"
         "v_interp_mov_f32 v1, p10, attr1.w\n v_interp_mov_f32 v2, p20, attr0.x\n"
         "v_mov_b32 v3, s3\n exp mrt0 v0, v1, v2, v3 done vm");
    assert_int_equal(t.shader.user_sgpr_count, 3);
    t.shader.attributes[0] = 1 | GCNSIM_ATTRIBUTE_FLAT;
    t.shader.lds_size = 100;
    float positions[COUNT][12], parameters[COUNT * 3][8] = {0};
    gcnsim_quad quads[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        memcpy(positions[i], whole_picture, sizeof whole_picture);
        quads[i] = (gcnsim_quad){i, 0, 0, 0xf};
    }
    for (int vertex = 0; vertex < COUNT * 3; vertex++)
        parameters[vertex][4] = parameters[vertex][7] = (float)(vertex * vertex);
    gcnsim_draw draw = {2,
                        2,
                        COUNT,
                        .positions = *positions,
                        .parameters = *parameters,
                        .parameter_count = 2,
                        .quads = quads,
                        .quad_count = COUNT};
    SUCCEED(shade(&draw, 2));
    assert_int_equal(t.report->finding_count, 0);
    for (size_t item = 0; item < (size_t)COUNT * 4; item++) {
        size_t first = item / 4 * 3;
        assert_near(exported(item, 0).values, (double[]){(double)(first * first), (double)(2 * first + 1), 0,
                                                         exported(item, 0).values[3]});
        assert_int_equal(exported(item, 0).bits[3], item < 64 ? 0x7fff0200 : 0x70200);
    }
    assert_false(gcnsim_is_valid(t.exports, (size_t)COUNT * 4));
}

static void count_coverage(const gcnsim_draw *draw, uint8_t *counts) {
    memset(counts, 0, (size_t)draw->width * draw->height);
    for (const gcnsim_quad *quad = draw->quads; quad < draw->quads + draw->quad_count; quad++)
        for (unsigned corner = 0; corner < 4; corner++)
            if (quad->coverage >> corner & 1)
                counts[(quad->y + corner / 2) * draw->width + quad->x + corner % 2]++;
}

static void top_and_left_edges_are_inside(void **state) {
    (void)state;
    // Corners at the centres of pixels (0,0), (3,0) and (0,3), then (3,3), (3,0) and (0,3).
    const float positions[] = {-0.75F, -0.75F, 0, 1, 0.75F, -0.75F, 0, 1, -0.75F, 0.75F, 0, 1,
                               0.75F,  0.75F,  0, 1, 0.75F, -0.75F, 0, 1, -0.75F, 0.75F, 0, 1};
    uint8_t counts[16];
    gcnsim_draw draw = {4, 4, 1, .positions = positions};
    rasterize(&draw);
    count_coverage(&draw, counts);
    assert_memory_equal(counts, ((uint8_t[]){1, 1, 1, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0}), 16);
    draw.positions = positions + 12;
    rasterize(&draw);
    count_coverage(&draw, counts);
    assert_memory_equal(counts, ((uint8_t[]){0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0}), 16);
}

// The fans reach far beyond the guard band, and every other one goes behind the eye.
static void a_fan_covers_each_pixel_once(void **state) {
    (void)state;
    enum { WIDTH = 37, HEIGHT = 21, BLADES = 7 };
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 200; round++) {
        float rim[BLADES][4], positions[BLADES][3][4];
        double x = 2 * erand48(seed) - 1, y = 2 * erand48(seed) - 1;
        for (int i = 0; i < BLADES; i++) {
            double angle = (i + erand48(seed)) * 2 * M_PI / BLADES, reach = 10 + 300 * erand48(seed);
            double w = round % 2 ? 2 * erand48(seed) - 1 : 1;
            memcpy(rim[i],
                   (float[]){(float)(x * w + reach * cos(angle)), (float)(y * w + reach * sin(angle)), 0,
                             (float)w},
                   sizeof rim[i]);
        }
        for (int i = 0; i < BLADES; i++) {
            memcpy(positions[i][0], (float[]){(float)x, (float)y, 0, 1}, sizeof *rim);
            memcpy(positions[i][1 + i % 2], rim[i], sizeof *rim);
            memcpy(positions[i][2 - i % 2], rim[(i + 1) % BLADES], sizeof *rim);
        }
        uint8_t counts[WIDTH * HEIGHT];
        gcnsim_draw draw = {WIDTH, HEIGHT, BLADES, .positions = **positions};
        rasterize(&draw);
        count_coverage(&draw, counts);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            assert_int_equal(counts[i], 1);
    }
}

static void primitives_without_area_draw_nothing(void **state) {
    (void)state;
    const float positions[][12] = {{0, 0, 0, 1, 1, 1, 0, 1, -1, -1, 0, 1},
                                   {NAN, 0, 0, 1, 1, 1, 0, 1, -1, 1, 0, 1},
                                   {INFINITY, 0, 0, 1, 1, 1, 0, 1, -1, 1, 0, 1},
                                   {-1, -1, 0, -1, 1, -1, 0, -1, -1, 1, 0, -1},
                                   {0}};
    load(GCNSIM_STAGE_PIXEL, "s_trap 1");
    gcnsim_draw draw = {16, 16, 5, .positions = *positions};
    rasterize(&draw);
    assert_int_equal(draw.quad_count, 0);
    SUCCEED(shade(&draw, 1));
}

static void a_table_is_found_under_each_upper_half(void **state) {
    (void)state;
    load(GCNSIM_STAGE_VERTEX,
         "s_getpc_b64 s[10:11]\n s_mov_b32 s10, s0\n s_load_dword s20, s[10:11], 8\n"
         "s_mov_b32 s11, 0\n s_load_dword s21, s[10:11], 8\n"
         "s_mov_b32 s11, 0xffff8000\n s_load_dword s22, s[10:11], 0\n"
         "s_mov_b32 s11, 0x1234\n s_load_dword s23, s[10:11], 0\n"
         "s_load_dword s24, s[2:3], 4\n s_waitcnt 0\n"
         "v_mov_b32 v4, s20\n v_mov_b32 v5, s21\n v_mov_b32 v6, s22\n v_mov_b32 v7, s23\n"
         "v_mov_b32 v2, s24\n exp param31 v4, v5, v6, v7\n exp pos0 v0, v1, v2, v3 done");
    gcnsim_binding bindings[] = {{GCNSIM_IN_TABLE_32, 0, 8, &(uint32_t){5}, 1},
                                 {GCNSIM_IN_TABLE_32, 0, 0, &(uint32_t){6}, 1},
                                 {GCNSIM_IN_TABLE_64, 2, 0, (uint32_t[]){7, 8}, 2},
                                 {GCNSIM_IN_SGPRS, 3, 0, &(uint32_t){9}, 1}};
    t.shader.bindings = bindings;
    t.shader.binding_count = 3;
    t.shader.address_high = 0x1234;
    const gcnsim_vertices vertices = {3, 30, (uint32_t[]){10, 40, 20}};
    SUCCEED(gcnsim_run_vertices(t.simulator, &t.shader, &vertices, NULL, &t.exports, &t.report, &t.error));
    assert_memory_equal(exported(0, GCNSIM_TARGET_PARAM0 + 31).bits, ((uint32_t[]){5, 5, 6, 6}), 16);
    assert_memory_equal(exported(88, GCNSIM_TARGET_POS0).bits, ((uint32_t[]){40, 29, 8, 29}), 16);
    assert_int_equal(exported(90, GCNSIM_TARGET_POS0).channels, 0);

    gcnsim_exports_destroy(t.exports);
    t.shader.binding_count = 4;
    assert_int_equal(
        gcnsim_run_vertices(t.simulator, &t.shader, &vertices, NULL, &t.exports, &t.report, &t.error),
        GCNSIM_ERROR);
    assert_string_equal(t.error.message, "s3 is given two values");
}

static void a_compressed_export_follows_its_format(void **state) {
    (void)state;
    static const struct {
        gcnsim_color_format format;
        double values[4];
    } cases[] = {{GCNSIM_COLOR_FP16, {1, -2, -0.0, 0}},
                 {GCNSIM_COLOR_UNORM16, {0x3c00 / 65535.0, 0xc000 / 65535.0, 0x8000 / 65535.0, 0}},
                 {GCNSIM_COLOR_SNORM16, {0x3c00 / 32767.0, -0x4000 / 32767.0, -1, 0}},
                 {GCNSIM_COLOR_UINT16, {0x3c00, 0xc000, 0x8000, 0}},
                 {GCNSIM_COLOR_SINT16, {0x3c00, -0x4000, -0x8000, 0}}};
    load(GCNSIM_STAGE_PIXEL,
         "v_mov_b32 v0, 0xc0003c00\n v_mov_b32 v1, 0x8000\n exp mrt0 v0, v0, v1, v1 compr\n"
         "exp mrt7 v0, v0, v1, v1 done vm");
    t.shader.color_formats[7] = GCNSIM_COLOR_32_AR;
    gcnsim_draw draw = {2, 2, 1, true, .positions = whole_picture};
    rasterize(&draw);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        t.shader.color_formats[0] = cases[i].format;
        SUCCEED(shade(&draw, 1));
        assert_near(exported(3, 0).values, cases[i].values);
        assert_int_equal(exported(3, 7).channels, 0x9);
    }
}

static void a_bare_wave_keeps_its_exports(void **state) {
    (void)state;
    // v_mov_b32 v0, 1.0; exp mrtz v0, off, off, off vm; s_waitcnt expcnt(0); s_mov_b64 exec, 6;
    // exp null off, off, off, off done vm
    const uint32_t code[] = {0x7e0002f2, 0xc4001081, 0, 0xbf8c0f0f, 0xbefe0186, 0xc4001890, 0};
    gcnsim_wave *wave;
    SUCCEED(gcnsim_simulator_create(&t.simulator, &t.error));
    assert_int_equal(gcnsim_code_object_from_code(code, 7, "gfx803", &t.object, &t.error), GCNSIM_ERROR);
    SUCCEED(gcnsim_code_object_from_code(code, sizeof code, "gfx803", &t.object, &t.error));
    SUCCEED(gcnsim_wave_create(t.simulator, t.object, NULL, &wave, &t.error));
    SUCCEED(gcnsim_wave_run(wave, 0, &t.error));
    gcnsim_export depth = gcnsim_read_export(gcnsim_wave_exports(wave), 63, GCNSIM_TARGET_MRTZ);
    assert_int_equal(depth.channels, 1);
    assert_int_equal(depth.bits[0], 0x3f800000);
    assert_int_equal(depth.step, 2);
    for (size_t lane = 0; lane < 64; lane++)
        assert_int_equal(gcnsim_is_valid(gcnsim_wave_exports(wave), lane), lane == 1 || lane == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_input_has_its_vgprs, clean_up),
        cmocka_unit_test_teardown(each_quad_of_a_wave_may_have_its_own_primitive, clean_up),
        cmocka_unit_test_teardown(top_and_left_edges_are_inside, clean_up),
        cmocka_unit_test_teardown(a_fan_covers_each_pixel_once, clean_up),
        cmocka_unit_test_teardown(primitives_without_area_draw_nothing, clean_up),
        cmocka_unit_test_teardown(a_table_is_found_under_each_upper_half, clean_up),
        cmocka_unit_test_teardown(a_compressed_export_follows_its_format, clean_up),
        cmocka_unit_test_teardown(a_bare_wave_keeps_its_exports, clean_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
