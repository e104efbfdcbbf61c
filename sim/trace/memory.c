// Memory at a position, pieced together from the accesses before and after it.
#include "sim/trace/reader.h"

// A walk over the accesses to a span, away from a position.
struct search {
    gcnsim_trace *trace;
    gcnsim_trace_span span;
    uint64_t first_wave, wave_count; // the waves whose accesses count, unless `simulator` is set
    const uint64_t *simulator;       // or NULL
    size_t first_block, end_block;
    bool is_backward, wants_writes;
    // Returns true to end the walk.
    bool (*visit)(struct search *search, const gcnsim_access *access, gcnsim_trace_position position);

    uint8_t *bytes;
    bool *known;
    size_t unknown_count;
    bool is_done;
    gcnsim_trace_position found;
};

static bool overlaps(gcnsim_trace_span span, uint64_t first, uint64_t size) {
    return first - span.address < span.size || span.address - first < size;
}

static bool may_touch(const struct search *search, const struct trace_block *block) {
    if (search->span.space == GCNSIM_SPACE_LDS)
        return true;
    for (size_t i = 0; i < block->range_count; i++) {
        const struct touched_range *range = &search->trace->ranges.items[block->first_range + i];
        if ((range->is_written || !search->wants_writes) &&
            (overlaps(search->span, range->first, range->last - range->first) ||
             overlaps(search->span, range->last, 1)))
            return true;
    }
    return false;
}

static bool has_waves(const struct search *search, const struct directory *directory) {
    size_t key = LIST_COUNT_BELOW(directory->keys, search->first_wave);
    return key < directory->keys.count &&
           directory->keys.items[key].wave - search->first_wave < search->wave_count;
}

static void search_step(struct search *search, const struct directory *directory,
                        const struct decoded_block *decoded, const struct decoded_step *step) {
    const struct piece *piece = &directory->pieces.items[step->piece];
    uint64_t run = directory->instructions.items[step->instruction].run;
    if (search->simulator ? search->trace->runs.items[run].info.simulator != *search->simulator
                          : piece->wave - search->first_wave >= search->wave_count)
        return;
    for (uint32_t i = 0; i < step->access_count && !search->is_done; i++) {
        const gcnsim_access *access =
            &decoded->accesses
                 .items[step->first_access + (search->is_backward ? step->access_count - 1 - i : i)];
        if (access->space == search->span.space && !access->is_dropped &&
            (access->is_write || !search->wants_writes) &&
            overlaps(search->span, access->address, access->size))
            search->is_done = search->visit(
                search, access,
                (gcnsim_trace_position){piece->wave, piece->first_step + step->number_in_piece});
    }
}

// Searches the block's steps from `first` up to `end`.
static gcnsim_status search_block(struct search *search, size_t block, uint64_t first, uint64_t end,
                                  gcnsim_error *error) {
    const struct directory *directory;
    const struct decoded_block *decoded;
    if (!may_touch(search, &search->trace->blocks.items[block]))
        return GCNSIM_OK;
    TRY(read_block_directory(search->trace, block, &directory, error));
    if (!search->simulator && !has_waves(search, directory))
        return GCNSIM_OK;
    TRY(read_decoded_block(search->trace, block, &directory, &decoded, error));
    for (uint64_t i = 0; i < end - first && !search->is_done; i++)
        search_step(search, directory, decoded,
                    &decoded->steps[search->is_backward ? end - 1 - i : first + i]);
    return GCNSIM_OK;
}

static gcnsim_status walk(struct search *search, const struct trace_place *from, gcnsim_error *error) {
    for (size_t block = from->block;
         block >= search->first_block && block < search->end_block && !search->is_done;
         block += search->is_backward ? SIZE_MAX : 1) {
        uint64_t first = 0, end = search->trace->blocks.items[block].step_count;
        if (block == from->block)
            *(search->is_backward ? &end : &first) = from->block_steps;
        TRY(search_block(search, block, first, end, error));
    }
    return GCNSIM_OK;
}

// Limits a search to the blocks that have steps of the workgroup.
static gcnsim_status narrow_to_group(struct search *search, gcnsim_error *error) {
    struct trace_place place;
    TRY(find_piece(search->trace, (gcnsim_trace_position){search->first_wave, 0}, &place, error));
    search->first_block = place.block;
    search->end_block = 0;
    for (uint64_t wave = search->first_wave; wave < search->first_wave + search->wave_count; wave++) {
        TRY(find_piece(search->trace, (gcnsim_trace_position){wave, UINT64_MAX}, &place, error));
        if (place.block >= search->end_block)
            search->end_block = place.block + 1;
    }
    return GCNSIM_OK;
}

static gcnsim_status start_search(struct search *search, gcnsim_trace_position position,
                                  const struct trace_run **run, gcnsim_error *error) {
    gcnsim_trace_wave wave;
    gcnsim_space space = search->span.space;
    TRY(gcnsim_trace_read_wave(search->trace, position.wave, &wave, error));
    *run = &search->trace->runs.items[wave.run];
    if (space == GCNSIM_SPACE_LDS || space == GCNSIM_SPACE_SCRATCH) {
        search->first_wave = position.wave - wave.index;
        search->wave_count = wave.group_size;
        return narrow_to_group(search, error);
    }
    search->first_wave = (*run)->info.first_wave;
    search->wave_count = (*run)->info.wave_count;
    search->first_block = (*run)->first_block;
    search->end_block = (*run)->end_block;
    return GCNSIM_OK;
}

static bool learn_bytes(struct search *search, const gcnsim_access *access, gcnsim_trace_position position) {
    uint64_t value = search->is_backward ? access->value_after : access->value_before;
    (void)position;
    for (unsigned byte = 0; byte < access->size; byte++) {
        uint64_t at = access->address + byte - search->span.address;
        if (at < search->span.size && !search->known[at]) {
            search->bytes[at] = (uint8_t)(value >> 8 * byte);
            search->known[at] = true;
            search->unknown_count--;
        }
    }
    return !search->unknown_count;
}

// Bytes that no step of the block has written yet come from the block's keyframe.
static gcnsim_status read_lds(struct search *search, const struct trace_place *place, uint32_t lds_size,
                              gcnsim_error *error) {
    gcnsim_trace_span span = search->span;
    struct span kept = {0};
    for (size_t i = 0; i < place->decoded->lds.count; i++)
        if (place->decoded->lds.items[i].first_wave == search->first_wave)
            kept = place->decoded->lds.items[i].bytes;
    search->wants_writes = true;
    TRY(search_block(search, place->block, 0, place->block_steps, error));
    for (size_t at = 0; at < span.size && range_fits(span.address, at + 1, lds_size); at++) {
        if (!search->known[at] && span.address + at < kept.size)
            search->bytes[at] = kept.bytes[span.address + at];
        search->known[at] = true;
    }
    return GCNSIM_OK;
}

gcnsim_status gcnsim_trace_read_memory(gcnsim_trace *trace, gcnsim_trace_position position,
                                       gcnsim_trace_span span, uint8_t *bytes, bool *known,
                                       gcnsim_error *error) {
    struct search search = {.trace = trace,
                            .span = span,
                            .is_backward = true,
                            .visit = learn_bytes,
                            .bytes = bytes,
                            .known = known,
                            .unknown_count = span.size};
    const struct trace_run *run;
    struct trace_place place;
    TRY(start_search(&search, position, &run, error));
    TRY(find_trace_place(trace, position, &place, error));
    if (!span.size)
        return GCNSIM_OK;
    memset(bytes, 0, span.size);
    memset(known, 0, span.size * sizeof *known);
    if (span.space == GCNSIM_SPACE_LDS)
        return read_lds(&search, &place, run->info.lds_size, error);
    TRY(walk(&search, &place, error));
    search.is_backward = false;
    return walk(&search, &place, error);
}

static bool keep_position(struct search *search, const gcnsim_access *access,
                          gcnsim_trace_position position) {
    (void)access;
    search->found = position;
    return true;
}

gcnsim_status gcnsim_trace_find_write(gcnsim_trace *trace, gcnsim_trace_position position,
                                      gcnsim_trace_direction direction, gcnsim_trace_span span, bool *found,
                                      gcnsim_trace_position *writer, gcnsim_error *error) {
    struct search search = {.trace = trace,
                            .span = span,
                            .is_backward = direction == GCNSIM_TRACE_BACKWARD,
                            .wants_writes = true,
                            .visit = keep_position};
    const struct trace_run *run;
    struct trace_place place;
    *found = false;
    TRY(start_search(&search, position, &run, error));
    if (span.space == GCNSIM_SPACE_GLOBAL) {
        search.simulator = &run->info.simulator;
        search.first_block = 0;
        search.end_block = trace->blocks.count;
    }
    TRY(find_trace_place(trace, position, &place, error));
    if (span.size)
        TRY(walk(&search, &place, error));
    *found = search.is_done;
    if (*found)
        *writer = search.found;
    return GCNSIM_OK;
}

// Fills in the bytes that are still unknown.
static gcnsim_status apply_image_copy(gcnsim_trace *trace, const struct image_copy *copy, size_t size,
                                      uint8_t *bytes, bool *known, gcnsim_error *error) {
    uint8_t *content;
    size_t content_size;
    TRY(read_chunk(trace, copy->offset, CHUNK_IMAGE, &content, &content_size, error));
    for (size_t at = 0; at < size && at < content_size; at++) {
        bytes[at] = known[at] ? bytes[at] : content[at];
        known[at] = true;
    }
    free(content);
    return GCNSIM_OK;
}

static bool may_be_written(gcnsim_trace *trace, const struct trace_run *run, gcnsim_trace_span span) {
    struct search search = {.trace = trace, .span = span, .wants_writes = true};
    for (size_t block = run->first_block; block < run->end_block; block++)
        if (may_touch(&search, &trace->blocks.items[block]))
            return true;
    return false;
}

gcnsim_status gcnsim_trace_read_image(gcnsim_trace *trace, gcnsim_trace_position position,
                                      gcnsim_trace_span span, uint8_t *bytes, bool *known,
                                      gcnsim_error *error) {
    gcnsim_trace_wave wave;
    TRY(gcnsim_trace_read_wave(trace, position.wave, &wave, error));
    const struct trace_run *run = &trace->runs.items[wave.run];
    bool has_copy = false;
    for (size_t i = 0; i < run->images.count; i++)
        has_copy |= run->images.items[i].address == span.address;
    // Going through all accesses of a large draw is slow, and adds nothing to the copy of a constant image.
    if (has_copy && !may_be_written(trace, run, span)) {
        memset(bytes, 0, span.size);
        memset(known, 0, span.size * sizeof *known);
    } else {
        TRY(gcnsim_trace_read_memory(trace, position, span, bytes, known, error));
    }
    for (size_t i = 0; i < run->images.count; i++)
        if (run->images.items[i].address == span.address)
            TRY(apply_image_copy(trace, &run->images.items[i], span.size, bytes, known, error));
    return GCNSIM_OK;
}
