#include "sim/trace/stage_writer.h"

#include "sim/exec/exports.h"
#include "sim/exec/ops/interpolate.h"
#include "sim/exec/stage.h"

#include <stdio.h>

// The colours of this many pixels fit one section.
enum { MOST_WAVES = MAX_ATTACHMENT_SIZE / sizeof(gcnsim_trace_colors), MOST_VERTEX_IDS = 1 << 22 };

static void put_input(gcnsim_register reg, const char *content, void *context) {
    put_number(context, reg.count);
    put_number(context, reg.first);
    put_number(context, reg.file == GCNSIM_FILE_VECTOR);
    put_text(context, content);
}

static void put_vertices(struct byte_buffer *out, const gcnsim_vertices *vertices) {
    bool fits = !vertices->ids || vertices->count <= MOST_VERTEX_IDS;
    put_number(out, fits ? vertices->count : 0);
    put_number(out, vertices->instance_count);
    put_number(out, fits && vertices->ids);
    for (uint32_t i = 0; fits && vertices->ids && i < vertices->count; i++)
        put_number(out, vertices->ids[i]);
}

static void put_draw(struct byte_buffer *out, const struct stage *stage) {
    const gcnsim_draw *draw = stage->draw;
    size_t count = stage->exports->wave_count <= MOST_WAVES ? draw->quad_count : 0;
    for (unsigned i = 0; i < COLOR_TARGET_COUNT; i++)
        put_number(out, stage->shader->color_formats[i]);
    put_number(out, stage->shown_targets);
    put_number(out, draw->width);
    put_number(out, draw->height);
    put_number(out, count);
    gcnsim_quad last = {0};
    for (size_t i = 0; i < count; last = draw->quads[i++]) {
        const gcnsim_quad *quad = &draw->quads[i];
        put_signed(out, (uint64_t)quad->primitive - last.primitive);
        put_signed(out, (uint64_t)quad->x - last.x);
        put_signed(out, (uint64_t)quad->y - last.y);
        put_number(out, quad->coverage & 0xf);
    }
}

void record_stage(struct chunk_writer *file, uint64_t run, const struct dispatch *dispatch) {
    const struct stage *stage = dispatch->stage;
    struct byte_buffer out = {0};
    if (!stage || !stage->shader)
        return;
    put_number(&out, stage->kind);
    gcnsim_list_shader_inputs(stage->shader, put_input, &out);
    put_number(&out, 0);
    if (stage->vertices)
        put_vertices(&out, stage->vertices);
    if (stage->draw) {
        put_draw(&out, stage);
        // A user finds the pixels that are worth recording from the picture, so that outranks the steps.
        // The room is for two: what was drawn, and what a test expected.
        file->held_back =
            min_u64(2 * stage->exports->wave_count * sizeof(gcnsim_trace_colors), file->max_size / 2);
    }
    write_section(file, STAGE_SECTION, OWNER_RUN, run, &out);
    free(out.bytes);
}

static void record_colors(struct chunk_writer *file, uint64_t run, const gcnsim_exports *exports,
                          unsigned target) {
    struct byte_buffer out = {0};
    for (size_t wave = 0; wave < exports->wave_count; wave++) {
        gcnsim_trace_colors part = {0};
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            if (gcnsim_paint_export(exports, wave * WAVE_LANES + lane, target, part.colors[lane]))
                part.painted |= lane_bit(lane);
        // Neighbouring quads have similar colours, so their differences pack far better.
        for (unsigned lane = WAVE_LANES; lane-- > QUAD_LANES;)
            for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
                part.colors[lane][channel] -= part.colors[lane - QUAD_LANES][channel];
        buffer_append(&out, &part, sizeof part);
    }
    char name[32];
    snprintf(name, sizeof name, COLORS_SECTION, target);
    write_section(file, name, OWNER_RUN, run, &out);
    free(out.bytes);
}

void record_pictures(struct chunk_writer *file, uint64_t run, const struct dispatch *dispatch) {
    const struct stage *stage = dispatch->stage;
    file->held_back = 0;
    if (!stage || !stage->draw || stage->exports->wave_count > MOST_WAVES)
        return;
    struct byte_buffer discards = {0};
    uint64_t targets = 0;
    for (size_t i = 0; i < stage->exports->wave_count; i++) {
        const struct wave_exports *wave = &stage->exports->waves[i];
        uint64_t lanes = wave->covered & wave->dropped;
        buffer_append(&discards, &lanes, sizeof lanes);
        for (const struct target_rows *rows = wave->targets; rows; rows = rows->next)
            targets |= UINT64_C(1) << rows->target;
    }
    targets &= low_bits(GCNSIM_TARGET_MRTZ + 1);
    buffer_append(&discards, &targets, sizeof targets);
    write_section(file, DISCARDS_SECTION, OWNER_RUN, run, &discards);
    free(discards.bytes);
    // The targets that the picture shows come first, in case the room runs out.
    FOR_EACH_LANE (target, targets & stage->shown_targets)
        record_colors(file, run, stage->exports, target);
    FOR_EACH_LANE (target, targets & ~(uint64_t)stage->shown_targets)
        record_colors(file, run, stage->exports, target);
}
