// The pixel stage: 16 quads a wave, with their inputs in VGPRs and their primitives' parameters in LDS.
#include "sim/exec/exports.h"
#include "sim/exec/ops/interpolate.h"
#include "sim/exec/worker.h"
#include "sim/format/scalar_float.h"
#include "sim/graphics/inputs.h"
#include "sim/graphics/primitive.h"
#include "sim/graphics/shader_run.h"
#include "sim/support/error.h"

#include <stdio.h>

enum {
    WAVE_QUADS = WAVE_LANES / QUAD_LANES,
    NEW_PRIMITIVE_SHIFT = 15, // bit 15 + N of the primitive mask says that quad N starts a primitive
    CONSTANT_SHIFT = 8,       // in SPI_PS_INPUT_CNTL
    PERSPECTIVE_INPUTS = 0xf,
    BARYCENTRIC_INPUTS = 0x7f,
};

struct pixel_run {
    struct shader_run run;
    const gcnsim_draw *draw;
    uint32_t attribute_count;
    uint32_t parameter_offset; // in LDS
    int primitive_mask_sgpr;
};

struct wave_quads {
    const gcnsim_quad *quads;
    unsigned count;
};

static struct wave_quads quads_of(const gcnsim_draw *draw, uint64_t wave) {
    return (struct wave_quads){&draw->quads[wave * WAVE_QUADS],
                               (unsigned)min_u64(draw->quad_count - wave * WAVE_QUADS, WAVE_QUADS)};
}

static uint32_t new_primitive_bits(struct wave_quads wave) {
    uint32_t bits = 0;
    for (unsigned i = 1; i < wave.count; i++)
        bits |= (uint32_t)(wave.quads[i].primitive != wave.quads[i - 1].primitive)
                << (NEW_PRIMITIVE_SHIFT + i);
    return bits;
}

static uint32_t primitive_mask(const struct pixel_run *run, const struct wave *wave) {
    return run->parameter_offset | new_primitive_bits(quads_of(run->draw, wave->group->index));
}

static uint32_t vertex_value(const gcnsim_draw *draw, size_t vertex, uint32_t control, unsigned channel) {
    uint32_t parameter = control & GCNSIM_ATTRIBUTE_PARAMETER;
    // A constant has two bits. The upper sets x, y and z to 1, and the lower sets w to 1.
    if (parameter >= GCNSIM_MAX_ATTRIBUTES)
        return bits_from_float((float)(control >> (CONSTANT_SHIFT + (channel < 3)) & 1));
    if (parameter >= draw->parameter_count)
        return 0;
    return (uint32_t)load_bytes(&draw->parameters[4 * (vertex * draw->parameter_count + parameter) + channel],
                                4);
}

static uint32_t difference(uint32_t to, uint32_t from, uint32_t control) {
    if (control & GCNSIM_ATTRIBUTE_FLAT)
        return 0;
    if (!(control & GCNSIM_ATTRIBUTE_F16))
        return bits_from_float(float_from_bits(to) - float_from_bits(from));
    uint32_t halves = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        double value =
            float_value(bit_field(to, shift, 16), 16) - float_value(bit_field(from, shift, 16), 16);
        halves |= (uint32_t)float_rounded(value, 16) << shift;
    }
    return halves;
}

// Stores a primitive's parameters in LDS. `lane` is any lane that belongs to the primitive.
static void store_parameters(const struct pixel_run *run, struct wave *wave, size_t primitive,
                             unsigned lane) {
    uint32_t mask = wave->registers[run->primitive_mask_sgpr];
    for (uint32_t attribute = 0; attribute < run->attribute_count; attribute++) {
        uint32_t control = run->run.shader->attributes[attribute];
        for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
            uint32_t at[PRIMITIVE_VERTICES];
            for (unsigned i = 0; i < PRIMITIVE_VERTICES; i++)
                at[i] = vertex_value(run->draw, PRIMITIVE_VERTICES * primitive + i, control, channel);
            const uint32_t values[] = {[PARAMETER_P0] = at[0],
                                       [PARAMETER_P10] = difference(at[1], at[0], control),
                                       [PARAMETER_P20] = difference(at[2], at[0], control)};
            for (enum parameter parameter = 0; parameter < COUNT_OF(values); parameter++)
                store_bytes(wave->lds + parameter_address(mask, attribute, channel, parameter, lane),
                            values[parameter], 4);
        }
    }
}

struct pixel {
    uint32_t x, y;
    bool is_covered;
    uint32_t face; // as the input front_face gives it
    struct point point;
};

// With one sample a pixel, the sample, the centre and the centroid are one point.
static uint32_t input_value(const struct pixel *pixel, uint32_t input, unsigned index) {
    const struct point *point = &pixel->point;
    switch (input) {
    case GCNSIM_INPUT_PERSP_SAMPLE:
    case GCNSIM_INPUT_PERSP_CENTER:
    case GCNSIM_INPUT_PERSP_CENTROID: return bits_from_float(point->perspective[index]);
    case GCNSIM_INPUT_PERSP_PULL_MODEL: return bits_from_float(point->pull_model[index]);
    case GCNSIM_INPUT_LINEAR_SAMPLE:
    case GCNSIM_INPUT_LINEAR_CENTER:
    case GCNSIM_INPUT_LINEAR_CENTROID: return bits_from_float(point->linear[index]);
    case GCNSIM_INPUT_POS_X: return bits_from_float((float)pixel->x + 0.5F);
    case GCNSIM_INPUT_POS_Y: return bits_from_float((float)pixel->y + 0.5F);
    case GCNSIM_INPUT_POS_Z: return bits_from_float(point->z);
    case GCNSIM_INPUT_POS_W: return bits_from_float(point->w);
    case GCNSIM_INPUT_FRONT_FACE: return pixel->face;
    case GCNSIM_INPUT_SAMPLE_COVERAGE: return pixel->is_covered;
    case GCNSIM_INPUT_POS_FIXED: return pixel->y << 16 | pixel->x;
    default: return 0;
    }
}

// SPI_PS_INPUT_ADDR gives each input its VGPRs, and SPI_PS_INPUT_ENA says which are loaded.
static void load_inputs(const gcnsim_shader *shader, struct wave *wave, const struct pixel pixels[WAVE_LANES],
                        unsigned lane_count) {
    unsigned vgpr = 0;
    FOR_EACH_LANE (bit, input_addr_of(shader)) {
        for (unsigned index = 0; index < pixel_input_vgprs(bit); index++, vgpr++) {
            uint32_t *row = &wave->registers[vgpr_slot(vgpr)];
            for (unsigned lane = 0; shader->input_ena >> bit & 1 && lane < lane_count; lane++)
                row[lane] = input_value(&pixels[lane], 1U << bit, index);
        }
    }
}

static uint32_t encode_face(gcnsim_face_encoding encoding, bool is_front) {
    if (encoding == GCNSIM_FACE_INTEGER)
        return is_front;
    return bits_from_float(is_front ? 1.0F : encoding == GCNSIM_FACE_SIGN ? -1.0F : 0.0F);
}

static struct pixel pixel_of(const struct pixel_run *run, const struct primitive *primitive, size_t item) {
    const gcnsim_draw *draw = run->draw;
    const gcnsim_quad *quad = &draw->quads[item / QUAD_LANES];
    unsigned corner = item % QUAD_LANES;
    struct pixel pixel = {.x = quad->x + corner % 2,
                          .y = quad->y + corner / 2,
                          .is_covered = quad->coverage >> corner & 1,
                          .face = encode_face(run->run.shader->face_encoding, primitive->is_front_facing)};
    struct point *point = &pixel.point;
    *point = point_in(primitive, pixel.x + 0.5, pixel.y + 0.5);
    for (unsigned i = 0; draw->barycentrics && i < 2; i++) {
        point->perspective[i] = point->linear[i] = draw->barycentrics[2 * item + i];
        point->pull_model[i] = point->perspective[i] * point->pull_model[2];
    }
    return pixel;
}

static void fill_wave(const struct stage *stage, struct wave *wave) {
    const struct pixel_run *run = (const struct pixel_run *)stage;
    struct wave_quads own = quads_of(run->draw, wave->group->index);
    wave->registers[run->primitive_mask_sgpr] = primitive_mask(run, wave);
    struct pixel pixels[WAVE_LANES];
    struct primitive primitive;
    uint64_t covered = 0;
    for (unsigned i = 0; i < own.count; i++) {
        if (i == 0 || own.quads[i].primitive != own.quads[i - 1].primitive) {
            primitive = set_up_primitive(run->draw, own.quads[i].primitive);
            store_parameters(run, wave, own.quads[i].primitive, i * QUAD_LANES);
        }
        for (unsigned lane = i * QUAD_LANES; lane < (i + 1) * QUAD_LANES; lane++) {
            pixels[lane] = pixel_of(run, &primitive, wave->group->index * WAVE_LANES + lane);
            covered |= (uint64_t)pixels[lane].is_covered << lane;
        }
    }
    load_inputs(run->run.shader, wave, pixels, own.count * QUAD_LANES);
    cover_lanes(stage, wave, covered);
}

static bool has_value(const struct pixel_run *run, unsigned attribute, unsigned channel) {
    if (attribute >= run->attribute_count)
        return false;
    uint32_t parameter = run->run.shader->attributes[attribute] & GCNSIM_ATTRIBUTE_PARAMETER;
    return parameter >= GCNSIM_MAX_ATTRIBUTES || (parameter < run->draw->parameter_count &&
                                                  !(run->draw->missing_channels[parameter] >> channel & 1));
}

static void find_missing_channels(struct pixel_run *run) {
    for (unsigned attribute = 0; attribute < MAX_ENCODED_ATTRIBUTES; attribute++)
        for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
            run->run.stage.missing_channels[attribute] |= !has_value(run, attribute, channel) << channel;
}

static void check_parameter(const struct stage *stage, const struct wave *wave, const struct op *op) {
    const struct pixel_run *run = (const struct pixel_run *)stage;
    uint32_t mask = primitive_mask(run, wave);
    if (wave->registers[REG_M0] == mask)
        return;
    struct finding_site site = stage_error(wave, op, "primitive-mask");
    site.cause = CAUSE_IS_RULE;
    note_finding(site, "M0 is 0x%x, not the primitive mask, 0x%x, which came in s%d after the user SGPRs",
                 wave->registers[REG_M0], mask, run->primitive_mask_sgpr);
}

static void name_lane(const struct stage *stage, const struct wave *wave, unsigned lane, char *text,
                      size_t size) {
    struct wave_quads own = quads_of(((const struct pixel_run *)stage)->draw, wave->group->index);
    if (lane / QUAD_LANES >= own.count) {
        snprintf(text, size, "a lane with no pixel");
        return;
    }
    const gcnsim_quad *quad = &own.quads[lane / QUAD_LANES];
    unsigned corner = lane % QUAD_LANES;
    snprintf(text, size, "%spixel %u,%u", quad->coverage >> corner & 1 ? "" : "helper ", quad->x + corner % 2,
             quad->y + corner / 2);
}

static gcnsim_status check_settings(const struct pixel_run *run, gcnsim_error *error) {
    const gcnsim_shader *shader = run->run.shader;
    uint32_t enabled = shader->input_ena, addressed = input_addr_of(shader);
    if (enabled & ~addressed || addressed >> GCNSIM_INPUT_COUNT)
        return fail(error, GCNSIM_ERROR,
                    "SPI_PS_INPUT_ADDR is 0x%x; it has 16 bits, and needs those of SPI_PS_INPUT_ENA, 0x%x",
                    addressed, enabled);
    for (unsigned mrt = 0; mrt < COLOR_TARGET_COUNT; mrt++)
        if ((unsigned)shader->color_formats[mrt] > GCNSIM_COLOR_32_ABGR)
            return fail(error, GCNSIM_ERROR, "mrt%u has an unknown colour format", mrt);
    if (run->run.dispatch.checks_stage &&
        !(enabled & (enabled & GCNSIM_INPUT_POS_W ? PERSPECTIVE_INPUTS : BARYCENTRIC_INPUTS)))
        note_run_finding(&run->run.dispatch, ERROR_RULE("stage", "barycentrics"),
                         "SPI_PS_INPUT_ENA is 0x%x; hardware hangs unless it enables barycentrics, and "
                         "perspective ones for pos_w",
                         enabled);
    return GCNSIM_OK;
}

static gcnsim_status check_quads(const gcnsim_draw *draw, gcnsim_error *error) {
    if (draw->quad_count && !draw->quads)
        return fail(error, GCNSIM_ERROR, "the draw lacks its quads");
    for (size_t i = 0; i < draw->quad_count; i++)
        if (draw->quads[i].primitive >= draw->primitive_count)
            return fail(error, GCNSIM_ERROR, "quad %zu belongs to primitive %u, but there are only %zu", i,
                        draw->quads[i].primitive, draw->primitive_count);
    return GCNSIM_OK;
}

static void make_room_for_parameters(struct pixel_run *run) {
    struct dispatch *dispatch = &run->run.dispatch;
    uint64_t most_primitives = 0;
    for (size_t wave = 0; run->draw->quads && wave * WAVE_QUADS < run->draw->quad_count; wave++)
        most_primitives =
            max_u64(most_primitives,
                    1U + (unsigned)__builtin_popcount(new_primitive_bits(quads_of(run->draw, wave))));
    run->attribute_count = (uint32_t)min_u64(
        max_u64(run->run.shader->attribute_count, run->draw->parameter_count), GCNSIM_MAX_ATTRIBUTES);
    run->parameter_offset = dispatch->lds_size;
    dispatch->lds_size += (uint32_t)round_up(most_primitives * run->attribute_count * PARAMETER_RECORD_SIZE,
                                             dispatch->target->lds_granule);
}

static gcnsim_status prepare(struct shader_run *base, gcnsim_error *error) {
    struct pixel_run *run = (struct pixel_run *)base;
    TRY(check_settings(run, error));
    TRY(check_draw(run->draw, error));
    TRY(plan_waves(base, min_u64(run->draw->quad_count, UINT64_MAX / QUAD_LANES) * QUAD_LANES, error));
    TRY(check_quads(run->draw, error));
    make_room_for_parameters(run);
    find_missing_channels(run);
    run->primitive_mask_sgpr = system_sgprs_of(base->shader).primitive_mask;
    memcpy(base->stage.exports->color_formats, base->shader->color_formats,
           sizeof base->shader->color_formats);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_run_pixels(gcnsim_simulator *simulator, const gcnsim_shader *shader,
                                const gcnsim_draw *draw, const gcnsim_launch_options *options,
                                gcnsim_exports **exports, const gcnsim_report **report, gcnsim_error *error) {
    struct pixel_run run = {.run = {.stage = {.kind = GCNSIM_STAGE_PIXEL,
                                              .draw = draw,
                                              .fill_wave = fill_wave,
                                              .check_parameter = check_parameter,
                                              .name_lane = name_lane},
                                    .simulator = simulator,
                                    .shader = shader,
                                    .options = options,
                                    .prepare = prepare},
                            .draw = draw};
    gcnsim_status status = run_shader(&run.run, report, error);
    *exports = run.run.stage.exports;
    return status;
}
