#include "debug/model/shader/wave_io.h"

#include <string.h>

enum { MOST_DESCRIPTORS = 64 };

void read_descriptor(const gcnsim_trace_run *run, const gcnsim_trace_state *state,
                     gcnsim_descriptor_kind kind, gcnsim_register reg, struct used_descriptor *descriptor) {
    gcnsim_error ignored;
    *descriptor = (struct used_descriptor){.kind = kind, .reg = reg};
    for (unsigned i = 0; i < reg.count && i < COUNT_OF(descriptor->dwords); i++)
        descriptor->dwords[i] = state->scalars[(reg.first + i) % GCNSIM_TRACE_SCALARS];
    gcnsim_describe_descriptor(run->target, kind, descriptor->dwords, &descriptor->info, &ignored);
    const gcnsim_trace_buffer *buffer =
        descriptor->info.address ? buffer_at(run, descriptor->info.address) : NULL;
    const char *name;
    size_t length = buffer ? buffer_name(buffer, &name) : 0;
    if (length)
        snprintf(descriptor->name, sizeof descriptor->name, "%.*s", (int)length, name);
    else if (buffer)
        snprintf(descriptor->name, sizeof descriptor->name, "%s", buffer->label);
}

static void note_descriptor(struct wave_io *io, const gcnsim_trace_run *run, gcnsim_descriptor_kind kind,
                            gcnsim_register reg, uint64_t step) {
    struct lane_io *list = &io->of_lane;
    size_t size = min_u64(reg.count, GCNSIM_IMAGE_DESCRIPTOR_DWORDS) * sizeof(uint32_t);
    if (reg.first + reg.count > GCNSIM_TRACE_SCALARS || list->descriptors.count == MOST_DESCRIPTORS)
        return;
    for (size_t i = 0; i < list->descriptors.count; i++)
        if (list->descriptors.items[i].kind == kind &&
            !memcmp(list->descriptors.items[i].dwords, &io->state.scalars[reg.first], size))
            return;
    struct used_descriptor descriptor;
    read_descriptor(run, &io->state, kind, reg, &descriptor);
    descriptor.step = step;
    LIST_PUSH(list->descriptors, descriptor);
}

static void note_attribute(struct wave_io *io, const gcnsim_trace_step *step, const gcnsim_trace_line *line,
                           const gcnsim_instruction_info *info) {
    uint64_t key = ((uint64_t)info->attribute * VECTOR_SIZE + info->channel) * 2 + info->is_high_half;
    size_t index = 0;
    while (index < io->attributes.count && io->attributes.items[index].key != key)
        index++;
    if (index == io->attributes.count)
        LIST_PUSH(io->attributes,
                  ((struct wave_attribute){.key = key, .info = *info, .name = line->listing.remark}));
    struct wave_attribute *attribute = &io->attributes.items[index];
    for (const gcnsim_trace_change *change = step->changes; change < step->changes + step->change_count;
         change++) {
        for (unsigned lane = 0; gcnsim_has_lanes(change->reg) && lane < GCNSIM_LANES; lane++) {
            if (attribute->steps[lane] || !(step->exec >> lane & 1))
                continue;
            attribute->steps[lane] = step->position.step + 1;
            attribute->regs[lane] = change->reg;
            attribute->bits[lane] = change->after[lane] >> (info->writes_high_half ? 16 : 0);
        }
    }
}

// Only the scalar registers are kept up to date, which is far cheaper than reading the state at each step.
static void apply_scalar_changes(const gcnsim_trace_step *step, gcnsim_trace_state *state) {
    for (size_t i = 0; i < step->change_count; i++)
        if (step->changes[i].reg.file == GCNSIM_FILE_SCALAR)
            state->scalars[step->changes[i].reg.first] = *step->changes[i].after;
}

static void scan_step(struct debugger *debugger, struct wave_io *io, const gcnsim_trace_step *step,
                      const bool *is_plain) {
    const struct listing_row *row = find_row(&debugger->listing, step->pc);
    gcnsim_instruction_info info;
    if (!row || is_plain[row - debugger->listing.rows] || !describe_row(&debugger->listing, row, &info))
        return;
    if (info.is_interpolation && !info.is_partial)
        note_attribute(io, step, row->line, &info);
    for (gcnsim_descriptor_kind kind = 0; kind < GCNSIM_DESCRIPTOR_KINDS; kind++)
        if (info.descriptors[kind].count)
            note_descriptor(io, debugger->cursor.run, kind, info.descriptors[kind], step->position.step);
}

static gcnsim_status scan_wave(struct debugger *debugger, struct wave_io *io, const bool *is_plain,
                               gcnsim_error *error) {
    const struct cursor *cursor = &debugger->cursor;
    gcnsim_trace_position at = {io->wave, cursor->wave.first_step};
    TRY(gcnsim_trace_read_exports(debugger->trace, io->wave, &io->exports, error));
    TRY(gcnsim_trace_read_state(debugger->trace, at, &io->state, error));
    for (; at.step < cursor->wave.end_step; at.step++) {
        gcnsim_trace_step step;
        TRY(gcnsim_trace_read_step(debugger->trace, at, &step, error));
        scan_step(debugger, io, &step, is_plain);
        apply_scalar_changes(&step, &io->state);
    }
    return GCNSIM_OK;
}

// Marks the rows that take no descriptor, attribute or export, and returns whether there are others. A
// kernel's wave may have millions of steps, which need not be read if there are none.
static bool has_io(const struct debugger *debugger, bool *is_plain) {
    bool has_any = false;
    for (size_t i = 0; i < debugger->listing.row_count; i++) {
        const struct listing_row *row = &debugger->listing.rows[i];
        gcnsim_instruction_info info;
        is_plain[i] =
            !row->executions || !describe_row(&debugger->listing, row, &info) ||
            !(info.is_export || info.is_interpolation || info.descriptors[GCNSIM_DESCRIBES_IMAGE].count ||
              info.descriptors[GCNSIM_DESCRIBES_BUFFER].count);
        has_any |= !is_plain[i];
    }
    return has_any;
}

struct wave_io *read_wave_io(struct debugger *debugger) {
    if (!debugger->wave_io) {
        debugger->wave_io = allocate(1, sizeof *debugger->wave_io);
        debugger->wave_io->wave = UINT64_MAX;
    }
    struct wave_io *io = debugger->wave_io;
    if (io->wave == debugger->cursor.position.wave)
        return io;
    io->wave = debugger->cursor.position.wave;
    io->lane = GCNSIM_EVERY_LANE;
    io->attributes.count = io->of_lane.descriptors.count = 0;
    memset(&io->exports, 0, offsetof(gcnsim_trace_exports, outputs));
    bool *is_plain = allocate(debugger->listing.row_count, sizeof *is_plain);
    gcnsim_error ignored;
    if (has_io(debugger, is_plain))
        scan_wave(debugger, io, is_plain, &ignored);
    free(is_plain);
    LIST_SORT(io->attributes, compare_by_address);
    return io;
}

void forget_wave_io(struct debugger *debugger) {
    struct wave_io *io = debugger->wave_io;
    if (!io)
        return;
    free(io->attributes.items);
    free(io->of_lane.vectors.items);
    free(io->of_lane.descriptors.items);
    free(io);
    debugger->wave_io = NULL;
}
