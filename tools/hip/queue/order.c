#include "hip/queue/order.h"

#include "hip/allocation.h"
#include "sim/support/bits.h"
#include "sim/support/hash_map.h"

#include <string.h>

enum { MOST_USES_KEPT = 128 }; // of one allocation

struct use {
    unsigned track;
    uint32_t tick;
    unsigned long long stream_number;
    struct caller caller;
    char *kernel; // or NULL
    gcnsim_use kind;
    bool changes_lifetime;
    LIST(gcnsim_range) ranges; // of the allocation, in ascending order
};

struct history {
    LIST(struct use);
};

static void free_use(struct use *use) {
    free(use->kernel);
    free(use->ranges.items);
}

void free_history(struct history *history) {
    if (!history)
        return;
    for (size_t i = 0; i < history->count; i++)
        free_use(&history->items[i]);
    free(history->items);
    free(history);
}

// A kernel's atomic load is a read here, so it must not conflict with another kernel's atomics.
static bool conflict(const struct use *a, const struct use *b) {
    if (a->kind == GCNSIM_USE_WRITE || b->kind == GCNSIM_USE_WRITE)
        return true;
    return a->kind != b->kind && (!a->kernel || !b->kernel);
}

// Returns the first bytes that both use, or an empty range.
static gcnsim_range find_overlap(const struct use *a, const struct use *b) {
    for (size_t i = 0, j = 0; i < a->ranges.count && j < b->ranges.count;) {
        gcnsim_range x = a->ranges.items[i], y = b->ranges.items[j];
        if (x.end <= y.begin)
            i++;
        else if (y.end <= x.begin)
            j++;
        else
            return (gcnsim_range){max_u64(x.begin, y.begin), min_u64(x.end, y.end)};
    }
    return (gcnsim_range){0, 0};
}

// Whether whatever conflicts with the earlier use also conflicts with the later.
static bool supersedes(const struct use *later, const struct use *earlier) {
    if (later->kind != GCNSIM_USE_WRITE &&
        (later->kind != earlier->kind || (later->kernel && !earlier->kernel)))
        return false;
    size_t j = 0;
    for (size_t i = 0; i < earlier->ranges.count; i++) {
        gcnsim_range range = earlier->ranges.items[i];
        while (j < later->ranges.count && later->ranges.items[j].end < range.end)
            j++;
        if (j == later->ranges.count || later->ranges.items[j].begin > range.begin)
            return false;
    }
    return true;
}

// Such as "the launch of add by hipLaunchKernel at main.hip:9 (stream 2)". The caller frees it.
static char *describe_use(const struct use *use, const struct call_place *place) {
    char stream[40] = "the null stream";
    if (use->stream_number)
        snprintf(stream, sizeof stream, "stream %llu", use->stream_number);
    return format_text("%s%s%s%s (%s%s)", use->kernel ? "kernel " : "", use->kernel ? use->kernel : "",
                       use->kernel ? " from " : "", place->text,
                       use->track >= STREAM_TRACKS ? "in a graph on " : "", stream);
}

static const char *verb_of(const struct use *use) {
    static const char *const verbs[] = {
        [GCNSIM_USE_READ] = "reads", [GCNSIM_USE_WRITE] = "writes", [GCNSIM_USE_ATOMIC] = "updates"};
    return use->changes_lifetime ? "allocates or frees" : verbs[use->kind];
}

// Looking up source lines is slow, so each pair of calls is reported once.
static void report_conflict(const struct allocation *allocation, const struct use *earlier,
                            const struct use *later, gcnsim_range bytes, bool is_harmless) {
    uint64_t key =
        add_to_hash(add_to_hash(hash_caller(&earlier->caller), hash_caller(&later->caller)), is_harmless);
    if (count_occurrence((const void *)(uintptr_t)key) > 1)
        return;
    struct call_place first = locate_caller(&earlier->caller), second = locate_caller(&later->caller);
    char *one = describe_use(earlier, &first), *other = describe_use(later, &second);
    char *message = format_text("%s %s bytes %zu-%zu of %s, which %s %s%s, and nothing orders the two; use "
                                "one stream, an event or a sync",
                                other, verb_of(later), bytes.begin, bytes.end - 1, allocation->label, one,
                                verb_of(earlier), is_harmless ? " with the same values" : "");
    const char *kernel = later->kernel ? later->kernel : earlier->kernel;
    if (report_finding_at(&second, "stream", is_harmless ? "same-values" : "unordered", kernel,
                          is_harmless ? GCNSIM_SEVERITY_WARNING : GCNSIM_SEVERITY_ERROR, message))
        print_allocation_history(allocation->buffer.address);
    free(message);
    free(one);
    free(other);
}

// Returns whether the earlier use is still worth keeping.
static bool compare_uses(const struct actor *actor, const struct allocation *allocation,
                         const struct use *earlier, const struct use *later, bool has_changed) {
    if (earlier->tick <= actor->position->clock.ticks[earlier->track])
        return !(actor->settled && earlier->tick <= actor->settled->ticks[earlier->track]) &&
               !supersedes(later, earlier);
    gcnsim_range bytes = conflict(earlier, later) ? find_overlap(earlier, later) : (gcnsim_range){0, 0};
    bool is_harmless = !has_changed && later->kind == GCNSIM_USE_WRITE && earlier->kind == GCNSIM_USE_WRITE &&
                       !earlier->changes_lifetime;
    if (bytes.begin < bytes.end)
        report_conflict(allocation, earlier, later, bytes, is_harmless);
    return true;
}

// Takes ownership of the use.
static void add_use(const struct actor *actor, struct allocation *allocation, struct use use,
                    bool has_changed) {
    if (!allocation->history)
        allocation->history = allocate(1, sizeof *allocation->history);
    struct history *history = allocation->history;
    size_t kept = 0, count = history->count;
    for (size_t i = 0; i < count; i++) {
        struct use *earlier = &history->items[i];
        if (compare_uses(actor, allocation, earlier, &use, has_changed) && count - i < MOST_USES_KEPT)
            history->items[kept++] = *earlier;
        else
            free_use(earlier);
    }
    history->count = kept;
    LIST_PUSH(*history, use);
}

static struct use use_by(const struct actor *actor, gcnsim_use kind) {
    const struct position *position = actor->position;
    return (struct use){position->track,
                        position->tick,
                        position->stream_number,
                        *actor->caller,
                        actor->kernel ? copy_text(actor->kernel) : NULL,
                        .kind = kind};
}

static struct allocation *first_allocation_in(uint64_t begin, uint64_t end) {
    struct allocation *first = NULL;
    for (struct allocation *found; begin < end && (found = find_allocation((void *)begin, end - begin));) {
        first = found;
        end = found->buffer.address;
    }
    return first;
}

void check_use(const struct actor *actor, const gcnsim_footprint *footprint) {
    const gcnsim_range *range = footprint->ranges, *last = range + footprint->range_count - 1;
    uint64_t base = footprint->address, next = base + range->begin;
    for (struct allocation *allocation; (allocation = first_allocation_in(next, base + last->end));) {
        uint64_t start = allocation->buffer.address, end = start + allocation->buffer.size;
        struct use use = use_by(actor, footprint->use);
        while (range <= last && base + range->end <= start)
            range++;
        for (const gcnsim_range *at = range; at <= last && base + at->begin < end; at++)
            LIST_PUSH(use.ranges, ((gcnsim_range){max_u64(base + at->begin, start) - start,
                                                  min_u64(base + at->end, end) - start}));
        if (use.ranges.count)
            add_use(actor, allocation, use, footprint->has_changed);
        else
            free_use(&use);
        next = end;
    }
}

void check_box_use(const struct actor *actor, gcnsim_use use, bool has_changed, struct box box,
                   struct hip_extent extent) {
    if (!runtime.checks_streams || !find_allocation(box.start, 1))
        return;
    LIST(gcnsim_range) rows = {0};
    for (size_t i = 0; i < extent.height * extent.depth && rows.count < GCNSIM_MAX_FOOTPRINT_RANGES; i++) {
        size_t begin = i / extent.height * box.slice_pitch + i % extent.height * box.pitch;
        if (rows.count && rows.items[rows.count - 1].end >= begin)
            rows.items[rows.count - 1].end = max_u64(rows.items[rows.count - 1].end, begin + extent.width);
        else
            LIST_PUSH(rows, ((gcnsim_range){begin, begin + extent.width}));
    }
    if (rows.count)
        check_use(actor, &(gcnsim_footprint){(uintptr_t)box.start, use, has_changed, rows.items, rows.count});
    free(rows.items);
}

void check_lifetime_change(const struct actor *actor, const void *pointer) {
    struct allocation *allocation = find_allocation(pointer, 1);
    if (!runtime.checks_streams || !allocation)
        return;
    struct use use = use_by(actor, GCNSIM_USE_WRITE);
    use.changes_lifetime = true;
    LIST_PUSH(use.ranges, ((gcnsim_range){0, allocation->buffer.size}));
    add_use(actor, allocation, use, true);
}

void report_stale_command(const struct actor *actor, const char *what) {
    if (!runtime.kernel_error)
        runtime.kernel_error = hipErrorIllegalAddress;
    if (count_occurrence((const void *)(uintptr_t)add_to_hash(hash_caller(actor->caller), 1)) > 1)
        return;
    struct call_place place = locate_caller(actor->caller);
    char *message = format_text("by the time that %s runs, %s", place.text, what);
    report_finding_at(&place, "stream", "gone", NULL, GCNSIM_SEVERITY_ERROR, message);
    free(message);
}
