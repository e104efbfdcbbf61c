// Tests whether one step changed or wrote a location.
#include "debug/model/internal.h"

#include <string.h>

static const gcnsim_trace_change *change_of(const gcnsim_trace_step *step, gcnsim_register reg,
                                            unsigned dword) {
    for (size_t i = 0; i < step->change_count; i++)
        if (step->changes[i].reg.file == reg.file && step->changes[i].reg.first == reg.first + dword)
            return &step->changes[i];
    return NULL;
}

static uint64_t wanted_lanes(const struct location *location) {
    return location->lane == GCNSIM_EVERY_LANE ? UINT64_MAX : UINT64_C(1) << location->lane;
}

static bool record_change(const gcnsim_trace_step *step, const gcnsim_trace_change *change, uint64_t lanes,
                          struct stop *stop) {
    uint32_t lane = gcnsim_has_lanes(change->reg) ? (uint32_t)__builtin_ctzll(lanes) : 0;
    stop->pc = step->pc;
    stop->location = (struct location){.reg = change->reg,
                                       .lane = gcnsim_has_lanes(change->reg) ? lane : GCNSIM_EVERY_LANE};
    stop->before = change->before[lane];
    stop->after = change->after[lane];
    stop->lanes = gcnsim_has_lanes(change->reg) ? lanes : 0;
    return true;
}

// Extends the stop's description to both dwords of the pair, if the step wrote both.
static void widen_to_pair(const gcnsim_trace_step *step, gcnsim_register pair, struct stop *stop) {
    const gcnsim_trace_change *low = change_of(step, pair, 0), *high = change_of(step, pair, 1);
    uint32_t lane = gcnsim_has_lanes(pair) ? stop->location.lane : 0;
    if (!low || !high)
        return;
    stop->location.reg = (gcnsim_register){pair.file, pair.first, 2};
    stop->before = low->before[lane] | (uint64_t)high->before[lane] << 32;
    stop->after = low->after[lane] | (uint64_t)high->after[lane] << 32;
}

static uint64_t changed_lanes_of(const gcnsim_trace_change *change, const struct location *location) {
    if (gcnsim_has_lanes(change->reg))
        return changed_lanes(change) & wanted_lanes(location);
    uint64_t bits = change->before[0] ^ change->after[0];
    return (bits << (change->reg.first - location->reg.first) % 2 * 32) & wanted_lanes(location);
}

static bool stores_to(const gcnsim_trace_step *step, gcnsim_trace_span span, bool must_change,
                      struct stop *stop) {
    for (const gcnsim_access *access = step->accesses; access < step->accesses + step->access_count;
         access++) {
        if (!access->is_write || !touches(access, span))
            continue;
        uint64_t skipped = span.address > access->address ? span.address - access->address : 0;
        uint64_t size = span.address + span.size - access->address - skipped;
        size = min_u64(size, access->size - skipped);
        uint64_t mask = low_bits(8 * (unsigned)size);
        uint64_t before = access->value_before >> 8 * skipped & mask;
        uint64_t after = access->value_after >> 8 * skipped & mask;
        if (must_change && before == after)
            continue;
        stop->pc = step->pc;
        stop->location = (struct location){
            .is_memory = true, .lane = access->lane, .span = {span.space, access->address + skipped, size}};
        stop->before = before;
        stop->after = after;
        stop->lanes = UINT64_C(1) << access->lane;
        return true;
    }
    return false;
}

bool changes_location(const gcnsim_trace_step *step, const struct location *location, struct stop *stop) {
    if (location->is_memory)
        return stores_to(step, location->span, true, stop);
    for (const gcnsim_trace_change *change = step->changes; change < step->changes + step->change_count;
         change++) {
        uint64_t lanes =
            registers_overlap(change->reg, location->reg) ? changed_lanes_of(change, location) : 0;
        if (!lanes)
            continue;
        record_change(step, change, lanes, stop);
        if (location->reg.count == 2)
            widen_to_pair(step, location->reg, stop);
        return true;
    }
    return false;
}

static bool is_nan(gcnsim_type type, uint32_t bits, uint32_t low_bits) {
    switch (type) {
    case GCNSIM_TYPE_F16: return (bits & 0x7fff) > 0x7c00 || (bits >> 16 & 0x7fff) > 0x7c00;
    case GCNSIM_TYPE_BF16: return (bits & 0x7fff) > 0x7f80 || (bits >> 16 & 0x7fff) > 0x7f80;
    case GCNSIM_TYPE_F32: return (bits & 0x7fffffff) > 0x7f800000;
    case GCNSIM_TYPE_F64: return ((bits & 0x7fffffff) | (low_bits != 0)) > 0x7ff00000;
    default: return false;
    }
}

// A lane that already held the same NaN, as in a running sum, does not count.
bool makes_nan(const gcnsim_trace_step *step, gcnsim_register result, gcnsim_type type, struct stop *stop) {
    unsigned width = type == GCNSIM_TYPE_F64 ? 2 : 1;
    for (unsigned dword = 0; gcnsim_has_lanes(result) && dword + width <= result.count; dword += width) {
        const gcnsim_trace_change *low = change_of(step, result, dword);
        const gcnsim_trace_change *top = change_of(step, result, dword + width - 1);
        uint64_t lanes = 0;
        for (unsigned lane = 0; low && top && lane < GCNSIM_LANES; lane++) {
            bool is_new = top->before[lane] != top->after[lane];
            lanes |= (uint64_t)(is_new && is_nan(type, top->after[lane], low->after[lane])) << lane;
        }
        if (!lanes)
            continue;
        record_change(step, low, lanes, stop);
        if (width == 2)
            widen_to_pair(step, low->reg, stop);
        return true;
    }
    return false;
}

bool may_write_lane(const gcnsim_trace_step *step, gcnsim_register reg, uint32_t lane) {
    const gcnsim_trace_change *change = change_of(step, reg, 0);
    return change &&
           (!gcnsim_has_lanes(reg) || step->exec >> lane & 1 || change->before[lane] != change->after[lane] ||
            !gcnsim_lists_exec(step->reads, step->read_count));
}

static uint32_t read_examined(gcnsim_register reg, uint32_t lane, void *state) {
    return gcnsim_trace_register(state, reg)[gcnsim_has_lanes(reg) ? lane : 0];
}

gcnsim_status find_step_inputs(struct debugger *debugger, gcnsim_trace_position position,
                               const struct location *output, gcnsim_inputs *inputs, gcnsim_error *error) {
    const gcnsim_trace_step *step = &debugger->examined.step;
    gcnsim_trace_wave wave;
    TRY(gcnsim_trace_read_wave(debugger->trace, position.wave, &wave, error));
    TRY(copy_step(debugger->trace, position, &debugger->examined, error));
    TRY(gcnsim_trace_read_state(debugger->trace, position, &debugger->examined_state, error));
    TRY(find_line(debugger->trace, wave.run, step->pc, &debugger->examined_line, error));
    debugger->examined_target = gcnsim_trace_run_at(debugger->trace, wave.run)->target;
    if (!debugger->examined_line)
        return refuse(error, "the trace lacks the code of '%s'", step->text);
    gcnsim_execution execution = {
        .target = debugger->examined_target,
        .bytes = debugger->examined_line->listing.bytes,
        .size = debugger->examined_line->listing.size,
        .accesses = step->accesses,
        .access_count = step->access_count,
        .read = read_examined,
        .context = &debugger->examined_state,
        .accum_offset = gcnsim_trace_run_at(debugger->trace, wave.run)->accum_offset,
        .vgpr_count = gcnsim_trace_run_at(debugger->trace, wave.run)->allocated_vgprs,
        .agpr_count = gcnsim_trace_run_at(debugger->trace, wave.run)->allocated_agprs,
    };
    gcnsim_place location = {output->is_memory,  output->reg,          output->lane % GCNSIM_LANES,
                             output->span.space, output->span.address, (uint32_t)output->span.size};
    return gcnsim_find_inputs(&execution, location, inputs, error);
}

gcnsim_status writes_location(struct debugger *debugger, const gcnsim_trace_step *step,
                              const struct location *location, bool *writes, struct stop *stop,
                              gcnsim_error *error) {
    *writes = location->is_memory ? stores_to(step, location->span, false, stop)
                                  : changes_location(step, location, stop);
    // The step may still have written the value that was already there. Only its dataflow can tell.
    for (unsigned dword = 0; !*writes && !location->is_memory && dword < location->reg.count; dword++) {
        struct location one = {.reg = {location->reg.file, (uint16_t)(location->reg.first + dword), 1},
                               .lane = location->lane};
        if (one.lane == GCNSIM_EVERY_LANE)
            one.lane = step->exec ? (uint32_t)__builtin_ctzll(step->exec) : 0;
        if (!may_write_lane(step, one.reg, one.lane))
            continue;
        gcnsim_inputs inputs;
        inputs.is_written = false;
        TRY(find_step_inputs(debugger, step->position, &one, &inputs, error));
        step = &debugger->examined.step;
        if (inputs.is_written)
            *writes = record_change(step, change_of(step, one.reg, 0), UINT64_C(1) << one.lane, stop);
    }
    return GCNSIM_OK;
}
