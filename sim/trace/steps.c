// Steps and registers at a position.
#include "sim/support/bits.h"
#include "sim/trace/reader.h"

#include <inttypes.h>

gcnsim_status find_trace_place(gcnsim_trace *trace, gcnsim_trace_position position, struct trace_place *place,
                               gcnsim_error *error) {
    TRY(find_piece(trace, position, place, error));
    struct piece piece = place->directory->pieces.items[place->piece];
    if (position.step < piece.first_step || position.step - piece.first_step > piece.step_count)
        return fail(error, GCNSIM_ERROR, "the trace does not have step %" PRIu64 " of that wave",
                    position.step);
    TRY(read_decoded_block(trace, place->block, &place->directory, &place->decoded, error));
    const struct decoded_piece *decoded = &place->decoded->pieces[place->piece];
    const uint32_t *steps = place->decoded->steps_by_piece + decoded->first_step;
    place->steps_done = (uint32_t)(position.step - piece.first_step);
    place->block_steps = place->steps_done < piece.step_count ? steps[place->steps_done]
                         : piece.step_count                   ? steps[place->steps_done - 1] + 1
                                                              : decoded->start;
    return GCNSIM_OK;
}

static void describe_step(const gcnsim_trace *trace, const struct trace_place *place,
                          gcnsim_trace_step *step) {
    const struct decoded_step *decoded = &place->decoded->steps[place->block_steps];
    const struct piece *piece = &place->directory->pieces.items[decoded->piece];
    const struct instruction_entry *instruction = &place->directory->instructions.items[decoded->instruction];
    const gcnsim_register *registers = place->directory->registers.items + instruction->first_register;
    *step = (gcnsim_trace_step){
        .position = {piece->wave, piece->first_step + decoded->number_in_piece},
        .order = trace->blocks.items[place->block].first_order + place->block_steps,
        .pc = decoded->pc,
        .next_pc = decoded->next_pc,
        .exec = decoded->exec,
        .text = instruction->text,
        .is_barrier = instruction->is_barrier,
        .is_unfinished = decoded->is_unfinished,
        .reads = registers,
        .writes = registers + instruction->read_count,
        .read_count = instruction->read_count,
        .write_count = instruction->write_count,
        .changes = place->decoded->changes.items + decoded->first_change,
        .change_count = decoded->change_count,
        .accesses = place->decoded->accesses.items + decoded->first_access,
        .access_count = decoded->access_count,
    };
}

gcnsim_status gcnsim_trace_read_step(gcnsim_trace *trace, gcnsim_trace_position position,
                                     gcnsim_trace_step *step, gcnsim_error *error) {
    struct trace_place place;
    TRY(find_trace_place(trace, position, &place, error));
    if (place.steps_done == place.directory->pieces.items[place.piece].step_count)
        return fail(error, GCNSIM_ERROR, "the trace has no step of that wave after step %" PRIu64,
                    position.step - 1);
    describe_step(trace, &place, step);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_trace_read_step_in_order(gcnsim_trace *trace, uint64_t order, gcnsim_trace_step *step,
                                              gcnsim_error *error) {
    if (order >= trace->summary.step_count)
        return fail(error, GCNSIM_ERROR, "the trace has only %" PRIu64 " steps", trace->summary.step_count);
    struct trace_place place = {.block = LIST_COUNT_BELOW(trace->blocks, order + 1) - 1};
    TRY(read_decoded_block(trace, place.block, &place.directory, &place.decoded, error));
    place.block_steps = (uint32_t)(order - trace->blocks.items[place.block].first_order);
    describe_step(trace, &place, step);
    return GCNSIM_OK;
}

const uint32_t *gcnsim_trace_register(const gcnsim_trace_state *state, gcnsim_register reg) {
    switch (reg.file) {
    case GCNSIM_FILE_VECTOR: return (const uint32_t *)state->vgprs + (size_t)reg.first * GCNSIM_LANES;
    case GCNSIM_FILE_ACCUMULATOR: return (const uint32_t *)state->agprs + (size_t)reg.first * GCNSIM_LANES;
    case GCNSIM_FILE_SCC: return &state->scc;
    case GCNSIM_FILE_MODE: return &state->mode;
    default: return &state->scalars[reg.first];
    }
}

static void note_changes(const uint32_t *values[NUMBER_COUNT], const struct decoded_block *decoded,
                         uint32_t first, uint32_t count) {
    for (uint32_t i = first; i < first + count; i++)
        values[number_of_register(decoded->changes.items[i].reg)] = decoded->changes.items[i].after;
}

gcnsim_status gcnsim_trace_read_state(gcnsim_trace *trace, gcnsim_trace_position position,
                                      gcnsim_trace_state *state, gcnsim_error *error) {
    struct trace_place place;
    TRY(find_trace_place(trace, position, &place, error));
    const struct decoded_block *decoded = place.decoded;
    const struct decoded_piece *piece = &decoded->pieces[place.piece];
    const uint32_t *values[NUMBER_COUNT] = {0};
    memset(state, 0, sizeof *state);
    state->pc = piece->pc;
    note_changes(values, decoded, piece->first_change, piece->change_count);
    for (uint32_t i = 0; i < place.steps_done; i++) {
        const struct decoded_step *step = &decoded->steps[decoded->steps_by_piece[piece->first_step + i]];
        note_changes(values, decoded, step->first_change, step->change_count);
        state->pc = step->next_pc;
    }
    for (unsigned number = 0; number < NUMBER_COUNT; number++)
        if (values[number])
            memcpy((uint32_t *)gcnsim_trace_register(state, register_numbered(number)), values[number],
                   dwords_of_number(number) * sizeof(uint32_t));
    gcnsim_trace_wave wave;
    TRY(gcnsim_trace_read_wave(trace, position.wave, &wave, error));
    const gcnsim_trace_run *run = gcnsim_trace_run_at(trace, wave.run);
    size_t aliased =
        run->accum_offset ? min_u64(run->agpr_count, GCNSIM_TRACE_VECTORS - run->accum_offset) : 0;
    memcpy(state->vgprs + run->accum_offset, state->agprs, aliased * sizeof *state->agprs);
    return GCNSIM_OK;
}
