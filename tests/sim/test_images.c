// Image instructions on descriptors that are packed by hand, from the bit positions in AMD's manuals.
// tests/oracles/compare_sampling.py covers filters, address modes, cubes and formats.
#include "sim/exec/observe/observer.h"
#include "tests/sim/machine.h"

#include <math.h>

enum { TYPE_1D = 8, TYPE_2D, TYPE_3D, TYPE_CUBE, TYPE_1D_ARRAY, TYPE_2D_ARRAY, TYPE_MSAA };
// Data format, with the number format above it.
enum {
    R8 = 1,
    R16UI = 2 | 4 << 6,
    R32UI = 4 | 4 << 6,
    R32F = 4 | 7 << 6,
    RGBA8 = 10,
    RGBA8UI = 10 | 4 << 6,
    SRGBA8 = 10 | 9 << 6,
    RG32UI = 11 | 4 << 6,
    RGBA32F = 14 | 7 << 6,
    BC1 = 35,
};
enum { CLAMP = 0222, BORDER = 0666, LINEAR = 5 << 20, MIP_POINT = 1 << 26, MIP_LINEAR = 2 << 26 };
enum { PITCH = 64, ROW_DWORDS = 64 }; // 256 bytes of 32-bit texels suit every target

static const char *const targets[] = {"gfx600", "gfx700", "gfx803", "gfx900"};

static bool is_gfx9(void) {
    return machine_setup.target->generation == ISA_GFX9;
}

// The image is in s[0:7], and a sampler that clamps and takes the nearest texel in s[8:11].
static void start(const char *target, unsigned type, unsigned format, unsigned width, unsigned height,
                  unsigned slices) {
    machine_reset(target);
    m.s[1] = MEMORY_ADDRESS >> 40 | format << 20;
    m.s[2] = (width - 1) | (height - 1) << 14;
    m.s[3] = 07654 | (is_gfx9() ? 0 : 8) << 20 | type << 28;
    m.s[4] = (type == TYPE_CUBE && !is_gfx9() ? 0 : slices - 1) | (PITCH - 1) << 13;
    m.s[5] = is_gfx9() ? 0 : (slices - 1) << 13;
    m.s[8] = CLAMP;
    m.s[9] = 0xfff << 12;
}

static void count_dwords(void) {
    for (unsigned i = 0; i < COUNT_OF(m.memory); i++)
        m.memory[i] = i;
}

// 16 x 16 floats with five levels, each full of its number. gfx9 stacks them with one pitch. Before it, a
// level is padded to 16 texels a row and 64 in all.
static void start_with_levels(const char *target) {
    start(target, TYPE_2D, R32F, 16, 16, 1);
    m.s[3] |= 4 << 16 | (is_gfx9() ? 0 : 1 << 25);
    m.s[4] = (is_gfx9() ? 30 : 15) << 13;
    m.s[5] |= is_gfx9() ? 4U << 28 : 0;
    m.s[10] = MIP_LINEAR;
    static const unsigned starts[2][6] = {{0, 256, 384, 448, 512, 576}, {0, 1024, 1536, 1792, 1920, 1984}};
    for (unsigned level = 0; level < 5; level++)
        for (unsigned i = starts[is_gfx9()][level]; i < starts[is_gfx9()][level + 1]; i++)
            m.memory[i] = F32((float)level);
}

static void assert_near(uint32_t bits, double expected) {
    assert_float_equal(float_from_bits(bits), expected, 1e-5);
}

static void assert_stops(gcnsim_status status, const char *code, const char *phrase) {
    assert_int_equal(try_run("%s", code), status);
    if (!strstr(machine_outcome.stop.finding.message, phrase))
        fail_msg("'%s' lacks '%s'", machine_outcome.stop.finding.message, phrase);
}

static void loads_find_rows_and_layers_and_give_zero_outside(void **state) {
    (void)state;
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        start(targets[target], TYPE_2D_ARRAY, R32UI, 3, 2, 3);
        count_dwords();
        m.s[5] |= 1; // the view starts at layer 1
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            m.v[0][lane] = lane % 4;
            m.v[1][lane] = lane / 4 % 4 - 1;
            m.v[2][lane] = lane / 16;
        }
        run("image_load v4, v[0:2], s[0:7] dmask:1 unorm da\n image_load v5, v[0:2], s[0:7] dmask:1 unorm");
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            uint32_t x = m.v[0][lane], y = m.v[1][lane], layer = m.v[2][lane];
            assert_int_equal(m.v[4][lane],
                             x < 3 && y < 2 && layer < 2 ? x + (y + 2 * (layer + 1)) * ROW_DWORDS : 0);
            assert_int_equal(m.v[5][lane], x < 3 && y < 2 ? x + (y + 2) * ROW_DWORDS : 0);
        }
    }
}

static void levels_lie_where_the_address_library_puts_them(void **state) {
    (void)state;
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        start_with_levels(targets[target]);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            m.v[2][lane] = lane / 2;
            m.v[0][lane] = m.v[1][lane] = lane % 2 && lane < 10 ? (16 >> lane / 2) - 1 : 0;
        }
        run("image_load_mip v4, v[0:2], s[0:7] dmask:1 unorm\n image_get_resinfo v[8:11], v2, s[0:7] "
            "dmask:0xf");
        assert_lanes(m.v[4], lane < 10 ? F32((float)(lane >> 1)) : 0);
        assert_lanes(m.v[8], 16 >> lane / 2);
        assert_lanes(m.v[9], 16 >> lane / 2);
        assert_lanes(m.v[11], 5);

        m.s[3] |= 2 << 12; // the view starts at level 2
        fill(m.v[2], 1);
        fill(m.v[0], 1);
        run("v_mov_b32 v1, 1\n image_store_mip v2, v[0:2], s[0:7] dmask:1 unorm\n"
            "image_get_resinfo v[8:9], v2, s[0:7] dmask:0x9");
        assert_int_equal(m.memory[is_gfx9() ? 1792 + 64 + 1 : 448 + 32 + 1], 1);
        assert_lanes(m.v[8], 2);
        assert_lanes(m.v[9], 3);
    }
}

static void sizes_of_arrays_and_volumes(void **state) {
    (void)state;
    static const unsigned cases[][6] = {{TYPE_1D_ARRAY, 1, 7, /* y */ 7},
                                        {TYPE_2D_ARRAY, 3, 7, 3, /* z */ 7},
                                        {TYPE_3D, 3, 7, 3, 7},
                                        {TYPE_CUBE, 5, 6, 5, 6}};
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            start(targets[target], cases[i][0], R32F, 5, cases[i][1], cases[i][2]);
            run("image_get_resinfo v[4:6], v0, s[0:7] dmask:7 da");
            assert_lanes(m.v[4], 5);
            assert_lanes(m.v[5], cases[i][3]);
            if (cases[i][4])
                assert_lanes(m.v[6], cases[i][4]);
        }
    }
}

static void selects_and_dmask_pick_components(void **state) {
    (void)state;
    start("gfx900", TYPE_1D, RGBA8UI, 4, 1, 1);
    m.s[3] ^= 07654 ^ 01456; // blue, green, red, 1
    m.memory[0] = 0x44332211;
    fill(m.v[6], 99);
    fill(m.v[7], 99);
    run("image_load v[4:6], v0, s[0:7] dmask:0x9 unorm tfe");
    assert_lanes(m.v[4], 0x33);
    assert_lanes(m.v[5], 1);
    assert_lanes(m.v[6], 0);
    assert_lanes(m.v[7], 99);

    fill_steps(m.v[0], 0, 1);
    fill(m.v[4], 7);
    fill(m.v[5], 300);
    run("image_store v[4:5], v0, s[0:7] dmask:0x5 unorm");
    assert_int_equal(m.memory[3], 0x000700ff);
    assert_int_equal(m.memory[4], 0);
}

static void packed_forms_move_bits(void **state) {
    (void)state;
    start("gfx803", TYPE_1D, R16UI, 4, 1, 1);
    m.memory[0] = 0x12348765;
    run("image_load_pck v4, v0, s[0:7] dmask:1 unorm\n image_load_pck_sgn v5, v0, s[0:7] dmask:1 unorm");
    assert_lanes(m.v[4], 0x8765);
    assert_lanes(m.v[5], 0xffff8765);
    start("gfx803", TYPE_1D, SRGBA8, 4, 1, 1);
    fill(m.v[4], 0xc0ffee01);
    run("image_store_pck v4, v0, s[0:7] dmask:1 unorm");
    assert_int_equal(m.memory[0], 0xc0ffee01);
}

static void halves_are_packed_but_on_gfx803(void **state) {
    (void)state;
    const float texel[4] = {1, -2, 0.5F, 65504};
    start("gfx803", TYPE_2D, RGBA32F, 2, 2, 1);
    memcpy(m.memory, texel, sizeof texel);
    run("image_load v[4:6], v[0:1], s[0:7] dmask:0xb unorm d16");
    assert_lanes(m.v[4], 0x3c00);
    assert_lanes(m.v[5], 0xc000);
    assert_lanes(m.v[6], 0x7bff);

    start("gfx900", TYPE_2D, RGBA32F, 2, 2, 1);
    memcpy(m.memory, texel, sizeof texel);
    fill(m.v[2], 1 << 16);    // x = 0, y = 1
    fill(m.v[3], 0x3a003400); // 0.25, 0.75
    run("image_load v[4:5], v[0:1], s[0:7] dmask:0xf unorm d16\n"
        "image_store v[4:5], v2, s[0:7] dmask:0xf unorm a16 d16\n"
        "image_sample_lz v6, v3, s[0:7], s[8:11] dmask:2 a16");
    assert_lanes(m.v[4], 0xc0003c00);
    assert_lanes(m.v[5], 0x7bff3800);
    assert_memory_equal(&m.memory[(size_t)4 * PITCH], texel, sizeof texel);
    assert_lanes(m.v[6], F32(-2));
}

static void atomics_go_lane_by_lane(void **state) {
    (void)state;
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        start(targets[target], TYPE_2D, R32UI, 2, 2, 1);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            m.v[0][lane] = lane % 4; // half are outside
        fill(m.v[1], 1);
        fill(m.v[4], 3);
        fill_steps(m.v[6], 100, 1);
        fill(m.v[7], 48);
        run("image_atomic_add v4, v[0:1], s[0:7] dmask:1 unorm glc\n"
            "image_atomic_cmpswap v[6:7], v[0:1], s[0:7] dmask:3 unorm glc");
        assert_lanes(m.v[4], lane % 4 < 2 ? lane / 4 * 3 : 0);
        assert_lanes(m.v[6], lane % 4 > 1 ? 0 : lane < 4 ? 48 : 100 + lane % 4);
        assert_lanes(m.v[7], 48);
        assert_int_equal(m.memory[ROW_DWORDS + 1], 101);
        assert_int_equal(m.memory[ROW_DWORDS + 2], 0);
        assert_stops(GCNSIM_FAULT, "image_atomic_add v[4:5], v[0:1], s[0:7] dmask:3 unorm",
                     "atomic of 8 bytes");

        start(targets[target], TYPE_1D, RG32UI, 2, 1, 1);
        fill_pair(4, 0x80000000, 0);
        run("image_atomic_add v[4:5], v0, s[0:7] dmask:3 unorm");
        assert_int_equal(load_bytes(m.memory, 8), UINT64_C(64) << 31);
        assert_lanes(m.v[4], 0x80000000);
    }
}

// Quad q steps by (q + 1) texels across, and by half as much down.
static void spread_quads(unsigned vgpr) {
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        float step = (float)((lane >> 2) + 1) / 16;
        m.v[vgpr][lane] = F32((float)(lane & 1) * step);
        m.v[vgpr + 1][lane] = F32((float)(lane >> 1 & 1) * step / 2);
    }
}

static void quads_give_the_level_of_detail(void **state) {
    (void)state;
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        start_with_levels(targets[target]);
        m.exec = 0x8888888888888888; // the other lanes only lend their coordinates
        fill(m.v[0], F32(-1.5F));
        spread_quads(1);
        fill(m.v[3], F32(2));
        run("image_sample v4, v[1:2], s[0:7], s[8:11] dmask:1\n image_sample_b v5, v[0:2], s[0:7], s[8:11] "
            "dmask:1\n"
            "image_sample_cl v6, v[1:3], s[0:7], s[8:11] dmask:1\n s_xor_b32 s10, s10, 0xc000000\n"
            "image_get_lod v[8:9], v[1:2], s[0:7], s[8:11] dmask:3\n image_sample v1, v[1:2], s[0:7], "
            "s[8:11] dmask:1");
        for (unsigned quad = 0; quad < 16; quad++) {
            unsigned lane = 4 * quad + 3;
            double lod = log2(quad + 1);
            assert_near(m.v[4][lane], lod);
            assert_near(m.v[5][lane], fmax(lod - 1.5, 0));
            assert_near(m.v[6][lane], fmax(lod, 2));
            assert_near(m.v[8][lane], round(lod));
            assert_near(m.v[9][lane], lod);
            assert_near(m.v[1][lane], round(lod));
            assert_int_equal(m.v[4][lane - 1], 0);
        }
    }
}

static void derivatives_may_be_given(void **state) {
    (void)state;
    start_with_levels("gfx900");
    fill(m.v[0], F32(1.0F / 16));
    fill(m.v[2], F32(3.0F / 16));
    fill(m.v[3], F32(4.0F / 16));
    fill(m.v[10], 0x2c00);     // 1/16, 0
    fill(m.v[11], 0x34003200); // 3/16, 4/16
    run("image_sample_d v6, v[0:5], s[0:7], s[8:11] dmask:1\n image_sample_cd v7, v[0:5], s[0:7], s[8:11] "
        "dmask:1\n"
        "image_sample_d v8, v[10:12], s[0:7], s[8:11] dmask:1 a16");
    for (unsigned vgpr = 6; vgpr <= 8; vgpr++)
        assert_near(m.v[vgpr][0], log2(5));
}

// Two pixels on either side of the edge between +X and -Z are as near each other as they look.
static void a_quad_may_straddle_a_cubes_edge(void **state) {
    (void)state;
    start("gfx900", TYPE_CUBE, R32F, 8, 8, 6);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        m.v[0][lane] = F32(lane % 2 ? 1.1F : 1.875F);
        m.v[1][lane] = F32(1.5F);
        m.v[2][lane] = F32(lane % 2 ? 5 : 0);
    }
    run("image_get_lod v4, v[0:2], s[0:7], s[8:11] dmask:2 da");
    // The direction (0.8, 0, -1) meets the plane of +X at sc = 1.25, which is half a unit, or 2 texels, on.
    assert_near(m.v[4][0], 1);
}

// ROCm's library asks for texel i at i * rcp(width), which may fall just short of it.
static void the_nearest_texel_is_found_in_fixed_point(void **state) {
    (void)state;
    start("gfx900", TYPE_1D, R32UI, 8, 1, 1);
    count_dwords();
    fill(m.v[0], F32(2.999F / 8));
    run("image_sample_lz v4, v0, s[0:7], s[8:11] dmask:1\n s_bitset1_b32 s8, 27\n"
        "image_sample_lz v5, v0, s[0:7], s[8:11] dmask:1");
    assert_lanes(m.v[4], 3);
    assert_lanes(m.v[5], 2);
}

static void trunc_coord_cuts_the_layer_short(void **state) {
    (void)state;
    start("gfx900", TYPE_2D_ARRAY, R32UI, 1, 1, 3);
    count_dwords();
    fill(m.v[2], F32(1.75F));
    run("image_sample_lz v4, v[0:2], s[0:7], s[8:11] dmask:1 da\n s_bitset1_b32 s8, 27\n"
        "image_sample_lz v5, v[0:2], s[0:7], s[8:11] dmask:1 da");
    assert_lanes(m.v[4], 2 * ROW_DWORDS);
    assert_lanes(m.v[5], ROW_DWORDS);
}

static void half_borders_and_reductions(void **state) {
    (void)state;
    static const struct {
        uint32_t sampler;
        float at, expected;
    } cases[] = {
        {4, -3, 2},     {4, 9, 4},      {5, -1, 6},          {5, -9, 4},          {7, -0.25F, 4},
        {7, -2.25F, 2}, {6, -0.25F, 1}, {2 | 1 << 29, 1, 4}, {2 | 2 << 29, 1, 8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start("gfx700", TYPE_1D, R32F, 2, 1, 1);
        m.memory[0] = F32(4);
        m.memory[1] = F32(8);
        m.s[8] = cases[i].sampler;
        m.s[10] = LINEAR;
        fill(m.v[0], F32(cases[i].at));
        run("image_sample_lz v4, v0, s[0:7], s[8:11] dmask:1 unorm");
        assert_near(m.v[4][0], cases[i].expected);
    }
}

static void gathers_of_integers_start_late_before_gfx9(void **state) {
    (void)state;
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        start(targets[target], TYPE_2D, R32UI, 4, 4, 1);
        count_dwords();
        fill(m.v[0], F32(1.25F / 4));
        fill(m.v[1], F32(1.25F / 4));
        run("image_gather4_lz v[4:7], v[0:1], s[0:7], s[8:11] dmask:1");
        unsigned first = is_gfx9() ? 0 : ROW_DWORDS + 1;
        assert_lanes(m.v[4], first + ROW_DWORDS);
        assert_lanes(m.v[5], first + ROW_DWORDS + 1);
        assert_lanes(m.v[6], first + 1);
        assert_lanes(m.v[7], first);
    }
}

static void what_is_not_modelled_is_named(void **state) {
    (void)state;
    static const char load[] = "image_load v4, v[0:1], s[0:7] dmask:1 unorm";
    static const char sample[] = "image_sample v4, v[0:1], s[0:7], s[8:11] dmask:1";
    static const struct {
        unsigned type, format, sgpr;
        uint32_t flipped;
        const char *code, *phrase;
    } cases[] = {
        {TYPE_2D, RGBA8, 3, 2 << 20, load, "image_load: the image is tiled"},
        {TYPE_2D, BC1, 0, 0, sample, "block-compressed"},
        {TYPE_MSAA, RGBA8, 0, 0, load, "multisampled"},
        {TYPE_2D, RGBA8, 6, 1 << 21, load, "DCC"},
        {TYPE_2D, RGBA8, 10, 3 << 22, sample, "anisotropic"},
        {TYPE_2D, RGBA8, 11, 3U << 30, sample, "border colour"},
        {TYPE_2D, R32UI, 10, LINEAR, sample, "integers"},
        {TYPE_2D, SRGBA8, 0, 0, "image_store v4, v[0:1], s[0:7] dmask:1 unorm", "sRGB"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        start(i % 2 ? "gfx803" : "gfx900", cases[i / 2].type, cases[i / 2].format, 4, 4, 1);
        m.s[8] = BORDER | 2 << 9;
        m.s[cases[i / 2].sgpr] ^= cases[i / 2].flipped;
        assert_stops(GCNSIM_UNSUPPORTED, cases[i / 2].code, cases[i / 2].phrase);
    }
}

static void obscure_fields_are_named_where_they_matter(void **state) {
    (void)state;
    static const char sample[] = "image_sample_lz v4, v[0:2], s[0:7], s[8:11] dmask:1";
    start_with_levels("gfx900");
    m.s[10] = MIP_POINT | 1 << 28;
    run("%s", sample);
    m.s[9] |= 0x80;
    assert_stops(GCNSIM_UNSUPPORTED, sample, "MIP_POINT_PRECLAMP");

    start("gfx900", TYPE_3D, R32F, 4, 4, 2);
    m.s[9] |= 1 << 28;
    m.s[10] = LINEAR;
    run("%s", sample);
    m.s[2] |= 4 << 28;
    assert_stops(GCNSIM_UNSUPPORTED, sample, "PERF_Z");
    m.s[5] |= 1 << 13;
    assert_stops(GCNSIM_UNSUPPORTED, sample, "quilt");
}

static void wrong_descriptors_are_named(void **state) {
    (void)state;
    static const char load[] = "image_load v4, v[0:1], s[0:7] dmask:1 unorm";
    start("gfx900", TYPE_2D, R32UI, 4, 100, 1);
    fill_steps(m.v[1], 4, 1);
    assert_stops(GCNSIM_FAULT, load, "load ends 4 bytes past the memory");
    assert_int_equal(machine_outcome.stop.finding.lanes, 0xf000000000000000);
    start("gfx900", 0, R32UI, 4, 4, 1);
    assert_stops(GCNSIM_FAULT, load, "no image descriptor");
    start("gfx900", TYPE_2D, R32UI, 65, 4, 1);
    assert_stops(GCNSIM_FAULT, load, "pitch of 64");

    start("gfx900", TYPE_2D, R8, 4, 4, 1);
    run("%s", load);
    assert_non_null(strstr(machine_findings.newest->message, "not aligned to 256 bytes"));
    machine_reset("gfx900");
    fill(m.v[4], 7);
    run("%s", load);
    assert_lanes(m.v[4], 0);
    assert_non_null(strstr(machine_findings.newest->message, "is no image bound?"));
}

struct sighting {
    unsigned address_dwords;
    size_t accesses;
};

static void watch(void *state, const struct instruction_event *event) {
    for (unsigned i = 0; i < event->uses->reads.count; i++)
        if (event->uses->reads.roles[i] == ROLE_ADDRESS)
            *(struct sighting *)state =
                (struct sighting){event->uses->reads.registers[i].count, event->access_count};
}

static void observers_see_the_whole_address_and_every_texel(void **state) {
    (void)state;
    struct sighting seen = {0};
    struct observer observer = {.after = watch, .context = &seen};
    start("gfx900", TYPE_3D, RGBA32F, 4, 4, 4);
    m.s[3] |= 1 << 16;
    m.s[5] |= 1 << 28;
    m.s[10] = LINEAR | MIP_LINEAR;
    machine_setup.observer = &observer;
    for (unsigned vgpr = 0; vgpr < 4; vgpr++)
        fill(m.v[vgpr], F32(0.5F));
    run("image_sample_l v20, v[0:3], s[0:7], s[8:11] dmask:1");
    assert_int_equal(seen.address_dwords, 4);
    assert_int_equal(seen.accesses, WAVE_LANES * 16 * 4);
    run("image_sample_c_d_cl_o v20, v[0:11], s[0:7], s[8:11] dmask:1");
    assert_int_equal(seen.address_dwords, 12);
    run("image_sample_c_d_cl_o v20, v[0:7], s[0:7], s[8:11] dmask:1 a16");
    assert_int_equal(seen.address_dwords, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_find_rows_and_layers_and_give_zero_outside),
        cmocka_unit_test(levels_lie_where_the_address_library_puts_them),
        cmocka_unit_test(sizes_of_arrays_and_volumes),
        cmocka_unit_test(selects_and_dmask_pick_components),
        cmocka_unit_test(packed_forms_move_bits),
        cmocka_unit_test(halves_are_packed_but_on_gfx803),
        cmocka_unit_test(atomics_go_lane_by_lane),
        cmocka_unit_test(quads_give_the_level_of_detail),
        cmocka_unit_test(derivatives_may_be_given),
        cmocka_unit_test(a_quad_may_straddle_a_cubes_edge),
        cmocka_unit_test(the_nearest_texel_is_found_in_fixed_point),
        cmocka_unit_test(trunc_coord_cuts_the_layer_short),
        cmocka_unit_test(half_borders_and_reductions),
        cmocka_unit_test(gathers_of_integers_start_late_before_gfx9),
        cmocka_unit_test(what_is_not_modelled_is_named),
        cmocka_unit_test(obscure_fields_are_named_where_they_matter),
        cmocka_unit_test(wrong_descriptors_are_named),
        cmocka_unit_test(observers_see_the_whole_address_and_every_texel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
