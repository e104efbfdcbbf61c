// The library's part of the stream check: it notes which bytes of each buffer a launch uses. A runtime
// compares those with what other commands use.
#include "sim/check/checks.h"
#include "sim/exec/worker.h"
#include "sim/memory/address_map.h"
#include "sim/support/error.h"
#include "sim/support/list.h"

enum { USE_COUNT = GCNSIM_USE_ATOMIC + 1, WORD_BITS = 64, CHUNK_BYTES = 1 << 15 };

// A bit for each byte of one chunk of a region. The threads share it.
struct chunk {
    atomic_uint_fast64_t words[CHUNK_BYTES / WORD_BITS];
};

struct byte_set {
    size_t region;
    gcnsim_use use;
    struct byte_set *next;
    atomic_bool has_changed;
    _Atomic(struct chunk *) chunks[]; // NULL until used
};

struct footprints {
    const struct dispatch *dispatch;
    _Atomic(struct byte_set *) newest;
    _Atomic(struct byte_set *) sets[][USE_COUNT]; // by index in the address space; NULL until used
};

static size_t count_chunks(const struct region *region) {
    return region->size / CHUNK_BYTES + 1;
}

// If memory runs out, this and the next give NULL, and the footprint is smaller than it should be.
static struct byte_set *set_for(struct footprints *run, const struct region *region, gcnsim_use use) {
    size_t index = (size_t)(region - run->dispatch->memory->regions);
    struct byte_set *set = run->sets[index][use], *other = NULL;
    if (set)
        return set;
    set = calloc(1, sizeof *set + count_chunks(region) * sizeof *set->chunks);
    if (!set)
        return NULL;
    set->region = index;
    set->use = use;
    if (!atomic_compare_exchange_strong(&run->sets[index][use], &other, set)) {
        free(set);
        return other;
    }
    set->next = atomic_exchange(&run->newest, set);
    return set;
}

static struct chunk *chunk_at(struct byte_set *set, uint64_t offset) {
    _Atomic(struct chunk *) *place = &set->chunks[offset / CHUNK_BYTES];
    struct chunk *chunk = *place, *other = NULL;
    if (chunk)
        return chunk;
    chunk = calloc(1, sizeof *chunk);
    if (!chunk || atomic_compare_exchange_strong(place, &other, chunk))
        return chunk;
    free(chunk);
    return other;
}

static void add_bytes(struct byte_set *set, uint64_t begin, uint64_t end) {
    for (uint64_t count; begin < end; begin += count) {
        struct chunk *chunk = chunk_at(set, begin);
        if (!chunk)
            return;
        count = min_u64(end - begin, WORD_BITS - begin % WORD_BITS);
        uint64_t bits = UINT64_MAX >> (WORD_BITS - count) << begin % WORD_BITS;
        atomic_uint_fast64_t *word = &chunk->words[begin % CHUNK_BYTES / WORD_BITS];
        if (bits & ~atomic_load_explicit(word, memory_order_relaxed))
            atomic_fetch_or_explicit(word, bits, memory_order_relaxed);
    }
}

// What a launch maps for itself, and the heap of a kernel's malloc, are not the caller's to share.
static bool is_shared(const struct region *region) {
    return region && (region->base < ADDRESS_SPACING || region->base >= ADDRESS_FIRST_ALLOCATION);
}

static gcnsim_use use_of(enum isa_access_kind kind) {
    return kind == ACCESS_ATOMIC  ? GCNSIM_USE_ATOMIC
           : kind == ACCESS_STORE ? GCNSIM_USE_WRITE
                                  : GCNSIM_USE_READ;
}

static void note_wave_access(struct footprints *run, const struct wave_access *access) {
    const struct region *region = access->space == GCNSIM_SPACE_GLOBAL ? access->region : NULL;
    struct byte_set *set = is_shared(region) ? set_for(run, region, use_of(access->kind)) : NULL;
    if (!set)
        return;
    FOR_EACH_LANE (lane, span_starts(access)) {
        struct lane_span span = span_at(access, lane);
        uint64_t begin = access->address + span.offset - region->base;
        add_bytes(set, begin, min_u64(begin + span.size, region->size));
        if (set->use == GCNSIM_USE_WRITE && !set->has_changed &&
            memcmp(access->host + span.offset, access->replaced + replaced_at(access, lane, 0), span.size) !=
                0)
            set->has_changed = true;
    }
}

static void note_lane_accesses(struct footprints *run, const struct instruction_event *event) {
    bool is_atomic = isa_operation(event->instruction->opcode)->access.kind == ACCESS_ATOMIC;
    const struct region *region = NULL;
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++) {
        if (access->space != GCNSIM_SPACE_GLOBAL || access->is_dropped)
            continue;
        if (!region || !region_holds(region, access->address, 1))
            region = address_space_find(run->dispatch->memory, access->address);
        gcnsim_use use = is_atomic          ? GCNSIM_USE_ATOMIC
                         : access->is_write ? GCNSIM_USE_WRITE
                                            : GCNSIM_USE_READ;
        struct byte_set *set = is_shared(region) ? set_for(run, region, use) : NULL;
        if (!set)
            continue;
        uint64_t begin = access->address - region->base;
        add_bytes(set, begin, min_u64(begin + access->size, region->size));
        if (access->value_before != access->value_after && !set->has_changed)
            set->has_changed = true;
    }
}

static void note_accesses(void *run, const struct instruction_event *event) {
    for (size_t i = 0; i < event->wave_access_count; i++)
        note_wave_access(run, &event->wave_accesses[i]);
    if (!event->wave_access_count)
        note_lane_accesses(run, event);
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    (void)run, (void)note;
    enum isa_family family = isa_operation(event->instruction->opcode)->family;
    bool may_be_global = family == FAMILY_SMEM || family == FAMILY_BUFFER || family == FAMILY_FLAT ||
                         family == FAMILY_GLOBAL || family == FAMILY_IMAGE;
    return (struct instruction_hooks){.after = may_be_global ? note_accesses : NULL};
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    (void)context;
    *state = NULL;
    if (!dispatch->on_footprint)
        return GCNSIM_OK;
    struct footprints *run = calloc(1, sizeof *run + dispatch->memory->count * sizeof *run->sets);
    if (!run)
        return fail_no_memory(error);
    run->dispatch = dispatch;
    *state = run;
    return GCNSIM_OK;
}

struct ranges {
    LIST(gcnsim_range);
};

static void append_word(struct ranges *ranges, uint64_t offset, uint64_t bits) {
    while (bits) {
        uint64_t above_run = bits & (bits + (bits & -bits));
        size_t begin = offset + first_lane(bits),
               end = begin + (size_t)__builtin_popcountll(bits ^ above_run);
        if (ranges->count && ranges->items[ranges->count - 1].end == begin)
            ranges->items[ranges->count - 1].end = end;
        else if (ranges->count == GCNSIM_MAX_FOOTPRINT_RANGES ||
                 !LIST_ADD(*ranges, ((gcnsim_range){begin, end})))
            return;
        bits = above_run;
    }
}

// Also frees the set.
static void report_set(const struct dispatch *dispatch, struct byte_set *set) {
    const struct region *region = &dispatch->memory->regions[set->region];
    struct ranges ranges = {0};
    for (size_t i = 0; i < count_chunks(region); i++) {
        struct chunk *chunk = set->chunks[i];
        for (size_t at = 0; chunk && at < min_u64(CHUNK_BYTES, region->size); at += WORD_BITS)
            append_word(&ranges, i * CHUNK_BYTES + at, chunk->words[at / WORD_BITS]);
        free(chunk);
    }
    bool has_changed = set->has_changed || set->use == GCNSIM_USE_ATOMIC;
    if (ranges.count)
        dispatch->on_footprint(dispatch->context, &(gcnsim_footprint){region->base, set->use, has_changed,
                                                                      ranges.items, ranges.count});
    free(ranges.items);
    free(set);
}

static int compare_sets(const void *left, const void *right) {
    const struct byte_set *a = *(struct byte_set *const *)left, *b = *(struct byte_set *const *)right;
    return a->region == b->region ? (int)a->use - (int)b->use : compare_numbers(a->region, b->region);
}

// The sets are sorted, so that their order does not depend on the threads.
static void end_run(void *state, gcnsim_status status, const gcnsim_report *report) {
    (void)status, (void)report;
    struct footprints *run = state;
    LIST(struct byte_set *) sets = {0};
    for (struct byte_set *set = run->newest, *next; set; set = next) {
        next = set->next;
        if (!LIST_ADD(sets, set))
            report_set(run->dispatch, set);
    }
    LIST_SORT(sets, compare_sets);
    for (size_t i = 0; i < sets.count; i++)
        report_set(run->dispatch, sets.items[i]);
    free((void *)sets.items);
    free(run);
}

const struct observer stream_check = {
    .start_run = start_run, .describe = describe, .end_run = end_run, .takes_wave_accesses = true};
