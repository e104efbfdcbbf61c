#include "debug/model/packed.h"

#include "debug/model/shader/wave_io.h"

// The viewer asks after each move, so the search for writers is kept short.
enum { MOST_STEPS_BACK = 512 };

static enum value_format format_written_by(const struct debugger *debugger, const gcnsim_trace_step *step) {
    gcnsim_instruction_info info;
    if (!describe_row(&debugger->listing, find_row(&debugger->listing, step->pc), &info))
        return FORMAT_COUNT;
    bool is_packed = info.result_type == GCNSIM_TYPE_F16 || info.result_type == GCNSIM_TYPE_BF16;
    return is_packed ? format_of_type(info.result_type) : FORMAT_COUNT;
}

static void find_written_formats(struct debugger *debugger, struct packed_formats *found) {
    const struct cursor *cursor = &debugger->cursor;
    bool has_writer[GCNSIM_TRACE_VECTORS] = {0};
    gcnsim_trace_position at = found->position = cursor->position;
    gcnsim_trace_step step;
    gcnsim_error ignored;
    for (size_t i = 0; i < GCNSIM_TRACE_VECTORS; i++)
        found->formats[i] = FORMAT_COUNT;
    for (uint64_t left = min_u64(at.step - cursor->wave.first_step, MOST_STEPS_BACK); left; left--) {
        at.step--;
        if (gcnsim_trace_read_step(debugger->trace, at, &step, &ignored))
            return;
        for (const gcnsim_trace_change *change = step.changes; change < step.changes + step.change_count;
             change++) {
            if (change->reg.file != GCNSIM_FILE_VECTOR || has_writer[change->reg.first] || !step.exec)
                continue;
            has_writer[change->reg.first] = true;
            found->formats[change->reg.first] = format_written_by(debugger, &step);
        }
    }
}

// Whether all lanes that export the pair of channels from this register have that value in it now.
static bool holds_exported_pair(const struct cursor *cursor, const gcnsim_trace_output *outputs,
                                unsigned channel, gcnsim_register reg) {
    bool holds = false;
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        const gcnsim_export *value = &outputs[lane].value;
        if (!(value->compressed >> channel & 1) || !registers_overlap(outputs[lane].sources[channel], reg))
            continue;
        uint32_t bits = gcnsim_trace_register(cursor->state, reg)[lane];
        if (bits != (value->bits[channel] | value->bits[channel + 1] << 16))
            return false;
        holds |= bits != 0;
    }
    return holds;
}

static enum value_format exported_format(struct debugger *debugger, gcnsim_register reg) {
    const struct cursor *cursor = &debugger->cursor;
    if (cursor->run->input_count) // a kernel exports nothing
        return FORMAT_COUNT;
    const gcnsim_trace_exports *exports = &read_wave_io(debugger)->exports;
    const gcnsim_trace_stage *stage = stage_of(debugger->trace, cursor->wave.run);
    for (uint64_t targets = exports->targets; targets; targets &= targets - 1) {
        unsigned target = (unsigned)__builtin_ctzll(targets);
        bool is_f16 = target >= GCNSIM_TARGET_MRTZ || stage->color_formats[target] <= GCNSIM_COLOR_FP16;
        for (unsigned channel = 0; channel < VECTOR_SIZE; channel += 2)
            if (holds_exported_pair(cursor, exports->outputs[target], channel, reg))
                return is_f16 ? FORMAT_F16_PAIR : FORMAT_HEX;
    }
    return FORMAT_COUNT;
}

enum value_format packed_format_of(struct debugger *debugger, gcnsim_register reg) {
    if (reg.file != GCNSIM_FILE_VECTOR || reg.count != 1)
        return FORMAT_COUNT;
    if (!is_same_position(debugger->packed.position, debugger->cursor.position))
        find_written_formats(debugger, &debugger->packed);
    enum value_format format = debugger->packed.formats[reg.first];
    return format == FORMAT_COUNT ? exported_format(debugger, reg) : format;
}
