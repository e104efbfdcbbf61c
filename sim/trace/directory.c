// A block's directory, and the questions that need no steps: waves, workgroups, barriers and counts.
#include "sim/trace/reader.h"

#include <inttypes.h>

enum { DIRECTORY_MEMORY = 64 << 20, MAX_DIRECTORY_SIZE = 16 << 20, MEMORY_PER_BYTE = 8 };

static bool read_workgroup(const gcnsim_trace *trace, struct directory *directory, struct decoder *in,
                           uint64_t *next_wave) {
    struct workgroup_entry group = {.first_wave = *next_wave, .run = get_below(in, trace->runs.count)};
    for (unsigned axis = 0; axis < 3; axis++)
        group.id[axis] = (uint32_t)get_at_most(in, UINT32_MAX);
    group.size = (uint32_t)get_at_most(in, MAX_TRACE_GROUP_WAVES);
    const gcnsim_trace_run *run = &trace->runs.items[group.run].info;
    require(in, group.size && range_fits(group.first_wave - run->first_wave, group.size, run->wave_count));
    *next_wave += group.size;
    return LIST_ADD(directory->workgroups, group);
}

static bool read_registers(struct directory *directory, struct decoder *in, size_t *count) {
    *count = get_at_most(in, MAX_LISTED_REGISTERS);
    for (size_t i = 0; i < *count; i++) {
        unsigned number = (unsigned)get_below(in, NUMBER_COUNT);
        gcnsim_register reg = register_numbered(number);
        reg.count = (uint16_t)get_at_most(in, end_of_file(number) - number);
        if (!LIST_ADD(directory->registers, reg))
            return false;
    }
    return true;
}

static bool read_instruction(const gcnsim_trace *trace, struct directory *directory, struct decoder *in) {
    struct instruction_entry instruction = {.run = get_below(in, trace->runs.count),
                                            .first_register = directory->registers.count};
    instruction.count = get_count(in);
    instruction.text = get_text(in);
    instruction.is_barrier = get_at_most(in, 1);
    return read_registers(directory, in, &instruction.read_count) &&
           read_registers(directory, in, &instruction.write_count) &&
           LIST_ADD(directory->instructions, instruction);
}

static bool read_piece(const struct trace_block *block, struct directory *directory, struct decoder *in) {
    size_t count = directory->pieces.count;
    struct piece piece = {.wave = get_signed(in) + (count ? directory->pieces.items[count - 1].wave : 0)};
    piece.first_step = get_at_most(in, INT64_MAX);
    piece.step_count = get_at_most(in, block->step_count);
    piece.has_ended = get_at_most(in, 1);
    piece.barriers = get_bytes(in, get_number(in));
    require(in, piece.first_step && piece.wave < block->first_wave + block->wave_count);
    return LIST_ADD(directory->pieces, piece) &&
           LIST_ADD(directory->keys, ((struct piece_key){piece.wave, count}));
}

static gcnsim_status parse_directory(const gcnsim_trace *trace, const struct trace_block *block,
                                     struct directory *directory, gcnsim_error *error) {
    struct decoder in = decoder_of((struct span){directory->bytes, directory->size});
    uint64_t next_wave = block->first_wave, step_count = 0;
    // The list is never NULL, so that any instruction can point into it.
    if (!LIST_ADD(directory->registers, (gcnsim_register){0}))
        return fail_no_memory(error);
    require(&in, directory->size <= MAX_DIRECTORY_SIZE);
    while (bytes_left(&in)) {
        uint64_t kind;
        struct decoder body = get_record(&in, &kind);
        if ((kind == RECORD_WORKGROUP && !read_workgroup(trace, directory, &body, &next_wave)) ||
            (kind == RECORD_INSTRUCTION && !read_instruction(trace, directory, &body)) ||
            (kind == RECORD_PIECE && !read_piece(block, directory, &body)))
            return fail_no_memory(error);
        require(&in, !body.is_bad);
    }
    LIST_SORT(directory->keys, compare_by_address);
    for (size_t i = 0; i < directory->pieces.count; i++) {
        step_count += directory->pieces.items[i].step_count;
        require(&in, !i || directory->keys.items[i].wave != directory->keys.items[i - 1].wave);
    }
    if (!require(&in, next_wave == block->first_wave + block->wave_count && step_count == block->step_count))
        return fail_damaged(trace, block->directory_offset, error);
    return GCNSIM_OK;
}

static void free_directory(struct directory *directory) {
    if (!directory)
        return;
    free(directory->bytes);
    free(directory->workgroups.items);
    free(directory->instructions.items);
    free(directory->registers.items);
    free(directory->pieces.items);
    free(directory->keys.items);
    free(directory);
}

void forget_directories(gcnsim_trace *trace) {
    for (size_t i = 0; i < trace->blocks.count; i++) {
        free_directory(trace->blocks.items[i].directory);
        trace->blocks.items[i].directory = NULL;
    }
    trace->directory_memory = 0;
}

gcnsim_status read_block_directory(gcnsim_trace *trace, size_t index, const struct directory **found,
                                   gcnsim_error *error) {
    struct trace_block *block = &trace->blocks.items[index];
    *found = block->directory;
    if (*found)
        return GCNSIM_OK;
    if (trace->directory_memory > DIRECTORY_MEMORY)
        forget_directories(trace);
    struct directory *directory = calloc(1, sizeof *directory);
    if (!directory)
        return fail_no_memory(error);
    if (read_chunk(trace, block->directory_offset, CHUNK_DIRECTORY, &directory->bytes, &directory->size,
                   error) ||
        parse_directory(trace, block, directory, error)) {
        free_directory(directory);
        return GCNSIM_ERROR;
    }
    trace->directory_memory += sizeof *directory + MEMORY_PER_BYTE * directory->size;
    *found = block->directory = directory;
    return GCNSIM_OK;
}

static int compare_first_wave(const void *block, const void *wave) {
    return ((const struct trace_block *)block)->first_wave <= *(const uint64_t *)wave ? -1 : 1;
}

// Returns the block in which a wave starts. The first block starts with wave 0.
static size_t first_block_of(const gcnsim_trace *trace, uint64_t wave) {
    return LIST_LOWER_BOUND(trace->blocks, &wave, compare_first_wave) - 1;
}

static int compare_to_position(const void *item, const void *key) {
    const struct continuation *a = item;
    const gcnsim_trace_position *b = key;
    return a->wave < b->wave || (a->wave == b->wave && a->first_step <= b->step) ? -1 : 1;
}

// Returns the index of the first continuation that starts after the position, or of a later wave's.
static size_t continuation_after(const gcnsim_trace *trace, gcnsim_trace_position position) {
    return LIST_LOWER_BOUND(trace->continuations, &position, compare_to_position);
}

static gcnsim_status find_piece_in(gcnsim_trace *trace, size_t block, uint64_t wave,
                                   struct trace_place *place, gcnsim_error *error) {
    place->block = block;
    TRY(read_block_directory(trace, block, &place->directory, error));
    size_t key = LIST_COUNT_BELOW(place->directory->keys, wave);
    if (key == place->directory->keys.count || place->directory->keys.items[key].wave != wave)
        return fail_damaged(trace, trace->blocks.items[block].directory_offset, error);
    place->piece = place->directory->keys.items[key].piece;
    return GCNSIM_OK;
}

static gcnsim_status check_wave(const gcnsim_trace *trace, uint64_t wave, gcnsim_error *error) {
    if (wave >= trace->summary.wave_count)
        return fail(error, GCNSIM_ERROR, "the trace has %" PRIu64 " waves, so none has the number %" PRIu64,
                    trace->summary.wave_count, wave);
    return GCNSIM_OK;
}

gcnsim_status find_piece(gcnsim_trace *trace, gcnsim_trace_position position, struct trace_place *place,
                         gcnsim_error *error) {
    TRY(check_wave(trace, position.wave, error));
    size_t next = continuation_after(trace, position);
    bool is_continued = next && trace->continuations.items[next - 1].wave == position.wave;
    size_t block =
        is_continued ? trace->continuations.items[next - 1].block : first_block_of(trace, position.wave);
    return find_piece_in(trace, block, position.wave, place, error);
}

gcnsim_status gcnsim_trace_read_wave(gcnsim_trace *trace, uint64_t wave, gcnsim_trace_wave *info,
                                     gcnsim_error *error) {
    struct trace_place place = {0};
    TRY(check_wave(trace, wave, error));
    TRY(find_piece_in(trace, first_block_of(trace, wave), wave, &place, error));
    const struct directory *home = place.directory;
    const struct workgroup_entry *group =
        &home->workgroups.items[LIST_COUNT_BELOW(home->workgroups, wave + 1) - 1];
    *info = (gcnsim_trace_wave){.run = group->run,
                                .workgroup = {group->id[0], group->id[1], group->id[2]},
                                .index = (uint32_t)(wave - group->first_wave),
                                .group_size = group->size,
                                .first_step = home->pieces.items[place.piece].first_step};
    TRY(find_piece(trace, (gcnsim_trace_position){wave, UINT64_MAX}, &place, error));
    const struct piece *last = &place.directory->pieces.items[place.piece];
    info->end_step = last->first_step + last->step_count;
    info->has_ended = last->has_ended;
    if (info->end_step < info->first_step || info->end_step - info->first_step > trace->summary.step_count)
        return fail_damaged(trace, trace->blocks.items[place.block].directory_offset, error);
    return GCNSIM_OK;
}

struct trace_run *find_trace_run(gcnsim_trace *trace, uint64_t index, gcnsim_error *error) {
    if (index < trace->runs.count)
        return &trace->runs.items[index];
    fail(error, GCNSIM_ERROR, "the trace has %zu runs, so none has the number %" PRIu64, trace->runs.count,
         index);
    return NULL;
}

gcnsim_status gcnsim_trace_find_workgroup(gcnsim_trace *trace, uint64_t run_index,
                                          const uint32_t workgroup[3], uint64_t *wave, gcnsim_error *error) {
    struct trace_run *run = find_trace_run(trace, run_index, error);
    if (!run)
        return GCNSIM_ERROR;
    uint64_t order = 0;
    for (unsigned axis = 3; axis--;)
        order = order * ((run->info.geometry.grid[axis] - 1) / run->info.geometry.block[axis] + 1) +
                workgroup[axis];
    for (size_t index = run->first_block; index < run->end_block; index++) {
        const struct trace_block *block = &trace->blocks.items[index];
        const struct directory *directory;
        if (!block->wave_count || order < block->lowest_group || order > block->highest_group)
            continue;
        TRY(read_block_directory(trace, index, &directory, error));
        for (size_t i = 0; i < directory->workgroups.count; i++) {
            const struct workgroup_entry *group = &directory->workgroups.items[i];
            if (group->run == run_index && !memcmp(group->id, workgroup, sizeof group->id)) {
                *wave = group->first_wave;
                return GCNSIM_OK;
            }
        }
    }
    return fail(error, GCNSIM_ERROR, "the trace does not have workgroup (%u,%u,%u)", workgroup[0],
                workgroup[1], workgroup[2]);
}

gcnsim_status gcnsim_trace_read_barriers(gcnsim_trace *trace, gcnsim_trace_position position, uint64_t *steps,
                                         size_t capacity, size_t *count, gcnsim_error *error) {
    struct trace_place place = {0};
    *count = 0;
    TRY(find_piece(trace, position, &place, error));
    for (size_t next = continuation_after(trace, position);; next++) {
        const struct piece *piece = &place.directory->pieces.items[place.piece];
        struct decoder in = decoder_of(piece->barriers);
        while (bytes_left(&in) && *count < capacity) {
            uint64_t step = piece->first_step + get_below(&in, piece->step_count);
            if (in.is_bad)
                return fail_damaged(trace, trace->blocks.items[place.block].directory_offset, error);
            if (step >= position.step && (!*count || step > steps[*count - 1]))
                steps[(*count)++] = step;
        }
        if (*count == capacity || next == trace->continuations.count ||
            trace->continuations.items[next].wave != position.wave)
            return GCNSIM_OK;
        TRY(find_piece_in(trace, trace->continuations.items[next].block, position.wave, &place, error));
    }
}

static gcnsim_status add_up_counts(gcnsim_trace *trace, struct trace_run *run, gcnsim_error *error) {
    for (size_t block = run->first_block; block < run->end_block; block++) {
        const struct directory *directory;
        TRY(read_block_directory(trace, block, &directory, error));
        for (size_t i = 0; i < directory->instructions.count; i++) {
            const struct instruction_entry *entry = &directory->instructions.items[i];
            if (&trace->runs.items[entry->run] == run && !add_count(&run->counts, entry->count))
                return fail_no_memory(error);
        }
    }
    return GCNSIM_OK;
}

static gcnsim_status read_counts_chunk(gcnsim_trace *trace, struct trace_run *run, gcnsim_error *error) {
    uint8_t *bytes;
    size_t size;
    TRY(read_chunk(trace, run->counts_offset, CHUNK_COUNTS, &bytes, &size, error));
    struct decoder in = decoder_of((struct span){bytes, size});
    bool has_memory = get_counts(&in, &run->counts);
    free(bytes);
    if (!has_memory)
        return fail_no_memory(error);
    return in.is_bad ? fail_damaged(trace, run->counts_offset, error) : GCNSIM_OK;
}

gcnsim_status gcnsim_trace_read_counts(gcnsim_trace *trace, uint64_t run_index,
                                       const gcnsim_trace_count **counts, size_t *count,
                                       gcnsim_error *error) {
    struct trace_run *run = find_trace_run(trace, run_index, error);
    if (!run)
        return GCNSIM_ERROR;
    if (!run->has_counts) {
        run->counts.list.count = run->counts.merged = 0;
        TRY(run->counts_offset ? read_counts_chunk(trace, run, error) : add_up_counts(trace, run, error));
        merge_counts(&run->counts);
        run->has_counts = true;
    }
    *counts = run->counts.list.items;
    *count = run->counts.list.count;
    return GCNSIM_OK;
}
