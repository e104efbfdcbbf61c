// Reads what a shader's lanes stand for, and the pictures that it drew.
#include "sim/exec/ops/interpolate.h"
#include "sim/support/bits.h"
#include "sim/trace/reader.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_INPUTS = 64, MAX_SIDE = 1 << 14, QUAD_BYTES = 4 };

static void read_inputs(gcnsim_trace *trace, struct decoder *in, gcnsim_trace_stage *stage) {
    gcnsim_register_use *inputs = arena_allocate(&trace->arena, MAX_INPUTS, sizeof *inputs);
    stage->inputs = inputs;
    for (uint32_t count; inputs && (count = (uint32_t)get_at_most(in, GCNSIM_TRACE_SCALARS));) {
        gcnsim_register_use use = {.count = count};
        use.first = (uint32_t)get_at_most(in, GCNSIM_TRACE_SCALARS - count);
        use.is_vgpr = get_at_most(in, 1);
        use.content = get_text(in);
        if (require(in, stage->input_count < MAX_INPUTS))
            inputs[stage->input_count++] = use;
    }
}

static void read_vertices(gcnsim_trace *trace, struct decoder *in, gcnsim_vertices *vertices) {
    vertices->count = (uint32_t)get_at_most(in, UINT32_MAX);
    vertices->instance_count = (uint32_t)get_at_most(in, UINT32_MAX);
    if (!get_at_most(in, 1) || !require(in, vertices->count <= bytes_left(in)))
        return;
    uint32_t *ids = arena_allocate(&trace->arena, vertices->count, sizeof *ids);
    for (uint32_t i = 0; ids && i < vertices->count; i++)
        ids[i] = (uint32_t)get_at_most(in, UINT32_MAX);
    vertices->ids = ids;
}

static void read_draw(gcnsim_trace *trace, struct decoder *in, gcnsim_trace_stage *stage) {
    for (size_t i = 0; i < COUNT_OF(stage->color_formats); i++)
        stage->color_formats[i] = (gcnsim_color_format)get_at_most(in, GCNSIM_COLOR_32_ABGR);
    stage->shown_targets = (uint32_t)get_at_most(in, UINT32_MAX);
    stage->width = (uint32_t)get_at_most(in, MAX_SIDE);
    stage->height = (uint32_t)get_at_most(in, MAX_SIDE);
    require(in, stage->width && stage->height);
    stage->quad_count = get_at_most(in, bytes_left(in) / QUAD_BYTES);
    gcnsim_quad *quads = arena_allocate(&trace->arena, stage->quad_count, sizeof *quads), quad = {0};
    for (size_t i = 0; quads && i < stage->quad_count; i++) {
        quad.primitive += (uint32_t)get_signed(in);
        quad.x = (uint16_t)(quad.x + get_signed(in));
        quad.y = (uint16_t)(quad.y + get_signed(in));
        quad.coverage = (uint8_t)get_at_most(in, 0xf);
        quads[i] = quad;
    }
    stage->quads = quads;
}

static gcnsim_status fail_section(const gcnsim_trace *trace, uint64_t run, const char *name,
                                  gcnsim_error *error) {
    return fail(error, GCNSIM_ERROR, "%s: the trace is damaged in the section '%s' of launch %" PRIu64,
                trace->path, name, trace->runs.items[run].info.number);
}

static size_t count_waves(const gcnsim_trace_stage *stage) {
    return round_up(stage->quad_count * QUAD_LANES, GCNSIM_LANES) / GCNSIM_LANES;
}

// `*bytes` is NULL if there is no such section.
static gcnsim_status read_sized_section(gcnsim_trace *trace, uint64_t run, const char *name,
                                        size_t expected_size, const void **bytes, gcnsim_error *error) {
    size_t size;
    TRY(gcnsim_trace_read_section(trace, run, name, bytes, &size, error));
    return !*bytes || size == expected_size ? GCNSIM_OK : fail_section(trace, run, name, error);
}

struct section_name {
    char text[32];
};

static struct section_name name_colors(unsigned target) {
    struct section_name name;
    snprintf(name.text, sizeof name.text, COLORS_SECTION, target);
    return name;
}

static gcnsim_status read_outcome(gcnsim_trace *trace, uint64_t run, gcnsim_trace_stage *stage,
                                  gcnsim_error *error) {
    const void *discarded;
    TRY(read_sized_section(trace, run, DISCARDS_SECTION, (count_waves(stage) + 1) * sizeof(uint64_t),
                           &discarded, error));
    stage->discarded = discarded;
    if (discarded)
        stage->exported_targets =
            (uint32_t)(stage->discarded[count_waves(stage)] & low_bits(GCNSIM_TARGET_MRTZ + 1));
    for (unsigned target = 0; target <= GCNSIM_TARGET_MRTZ; target++) {
        struct section_name name = name_colors(target);
        for (size_t i = 0; i < trace->sections.count; i++)
            stage->painted_targets |=
                (uint32_t)is_section(&trace->sections.items[i], name.text, OWNER_RUN, run) << target;
    }
    return GCNSIM_OK;
}

static gcnsim_status read_stage(gcnsim_trace *trace, uint64_t run, struct span content,
                                gcnsim_trace_stage *stage, gcnsim_error *error) {
    struct decoder in = decoder_of(content);
    stage->stage = (gcnsim_stage)get_at_most(&in, GCNSIM_STAGE_COMPUTE);
    read_inputs(trace, &in, stage);
    if (stage->stage == GCNSIM_STAGE_VERTEX)
        read_vertices(trace, &in, &stage->vertices);
    if (stage->stage == GCNSIM_STAGE_PIXEL)
        read_draw(trace, &in, stage);
    if (trace->arena.has_failed)
        return fail_no_memory(error);
    if (in.is_bad)
        return fail_section(trace, run, STAGE_SECTION, error);
    return stage->quad_count ? read_outcome(trace, run, stage, error) : GCNSIM_OK;
}

gcnsim_status gcnsim_trace_read_stage(gcnsim_trace *trace, uint64_t run, const gcnsim_trace_stage **stage,
                                      gcnsim_error *error) {
    static const gcnsim_trace_stage none;
    struct trace_run *found = find_trace_run(trace, run, error);
    *stage = &none;
    if (!found)
        return GCNSIM_ERROR;
    if (found->stage) {
        *stage = found->stage;
        return GCNSIM_OK;
    }
    const void *bytes;
    size_t size;
    // A damaged section is reported once, and then counts as absent.
    found->stage = &none;
    TRY(gcnsim_trace_read_section(trace, run, STAGE_SECTION, &bytes, &size, error));
    if (!bytes)
        return GCNSIM_OK;
    gcnsim_trace_stage *read = arena_allocate(&trace->arena, 1, sizeof *read);
    if (!read)
        return fail_no_memory(error);
    TRY(read_stage(trace, run, (struct span){bytes, size}, read, error));
    *stage = found->stage = read;
    return GCNSIM_OK;
}

static void add_up_colors(gcnsim_trace_colors *parts, size_t count) {
    for (gcnsim_trace_colors *part = parts; count; count--, part++)
        for (unsigned lane = QUAD_LANES; lane < GCNSIM_LANES; lane++)
            for (unsigned channel = 0; channel < sizeof *part->colors; channel++)
                part->colors[lane][channel] += part->colors[lane - QUAD_LANES][channel];
}

gcnsim_status gcnsim_trace_read_colors(gcnsim_trace *trace, uint64_t run, unsigned target,
                                       const gcnsim_trace_colors **colors, gcnsim_error *error) {
    const gcnsim_trace_stage *stage;
    *colors = NULL;
    TRY(gcnsim_trace_read_stage(trace, run, &stage, error));
    if (target > GCNSIM_TARGET_MRTZ || !(stage->painted_targets >> target & 1))
        return GCNSIM_OK;
    const gcnsim_trace_colors **kept = &trace->runs.items[run].colors[target];
    if (!*kept) {
        const void *bytes;
        TRY(read_sized_section(trace, run, name_colors(target).text, count_waves(stage) * sizeof **colors,
                               &bytes, error));
        add_up_colors((gcnsim_trace_colors *)bytes, bytes ? count_waves(stage) : 0);
        *kept = bytes;
    }
    *colors = *kept;
    return GCNSIM_OK;
}
