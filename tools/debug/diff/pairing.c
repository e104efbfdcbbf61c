// Decides which launches, and which of their workgroups, can be compared.
#include "debug/diff/internal.h"
#include "host/base/text.h"

#include <string.h>

enum { MOST_REMARKS = 20 };

void remark(const struct diff *diff, struct words *list, const char *format, ...) {
    if (list->count >= MOST_REMARKS) {
        if (list->count == MOST_REMARKS)
            add_word(list, "there is more of this kind; --launch compares one launch");
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    if (gcnsim_trace_describe(diff->sides[0].trace)->run_count > 1)
        add_word(list, "launch %" PRIu64 ": %s", diff->sides[0].run->number, text);
    else
        add_word(list, "%s", text);
    free(text);
}

static gcnsim_status find_launch(const struct side *side, uint64_t number, uint64_t *index,
                                 gcnsim_error *error) {
    const gcnsim_trace_run *run;
    for (*index = 0; (run = gcnsim_trace_run_at(side->trace, *index)); ++*index)
        if (run->number == number)
            return GCNSIM_OK;
    return refuse(error, "%s does not have launch %" PRIu64, side->path, number);
}

static void note_extent(struct diff *diff, const struct side *side) {
    const gcnsim_trace_summary *summary = gcnsim_trace_describe(side->trace);
    if (summary->extent != GCNSIM_TRACE_WHOLE)
        add_word(&diff->gaps, "what came after the first %" PRIu64 " steps of %s, which %s",
                 summary->step_count, side->path,
                 summary->extent == GCNSIM_TRACE_SIZE_LIMIT ? "reached its size limit; raise --trace-limit"
                                                            : "was interrupted, or is truncated or damaged");
}

// Launches are paired in their order. A trace of one later launch, as --trace-launch records, goes by number.
gcnsim_status pair_runs(struct diff *diff, struct run_pairs *pairs, gcnsim_error *error) {
    struct side *sides = diff->sides;
    struct run_pair pair = {{0}};
    uint64_t counts[SIDES];
    for (unsigned i = 0; i < SIDES; i++) {
        counts[i] = gcnsim_trace_describe(sides[i].trace)->run_count;
        if (diff->options->launches[i])
            TRY(find_launch(&sides[i], diff->options->launches[i], &pair.runs[i], error));
    }
    if (diff->options->launches[0]) {
        LIST_PUSH(*pairs, pair);
        return GCNSIM_OK;
    }
    unsigned longer = counts[1] > counts[0], shorter = !longer;
    uint64_t first_number = gcnsim_trace_run_at(sides[shorter].trace, 0)->number;
    if (counts[longer] > 1 && first_number > 1)
        TRY(find_launch(&sides[longer], first_number, &pair.runs[longer], error));
    for (; pair.runs[0] < counts[0] && pair.runs[1] < counts[1]; pair.runs[0]++, pair.runs[1]++)
        LIST_PUSH(*pairs, pair);
    note_extent(diff, &sides[0]);
    note_extent(diff, &sides[1]);
    uint64_t unpaired = counts[longer] - pairs->count;
    if (unpaired)
        add_word(&diff->gaps, "%" PRIu64 " launch%s that only %s has; --launch chooses one to compare",
                 unpaired, unpaired == 1 ? "" : "es", sides[longer].path);
    return GCNSIM_OK;
}

struct group {
    uint64_t place; // in launch order
    uint64_t first_wave, size;
};

struct groups {
    LIST(struct group);
};

static uint64_t count_along(const gcnsim_geometry *geometry, unsigned axis) {
    return (geometry->grid[axis] - 1) / geometry->block[axis] + 1;
}

static uint64_t launched_groups(const gcnsim_trace_run *run) {
    return count_along(&run->geometry, 0) * count_along(&run->geometry, 1) * count_along(&run->geometry, 2);
}

// Lists the workgroups of which the trace has every step that ran.
static gcnsim_status list_whole_groups(const struct side *side, struct groups *groups, gcnsim_error *error) {
    const gcnsim_trace_run *run = side->run;
    bool is_trace_whole =
        gcnsim_trace_describe(side->trace)->extent == GCNSIM_TRACE_WHOLE && run->status != GCNSIM_INTERRUPTED;
    bool is_whole = true;
    for (uint64_t number = run->first_wave; number < run->first_wave + run->wave_count; number++) {
        gcnsim_trace_wave wave;
        TRY(gcnsim_trace_read_wave(side->trace, number, &wave, error));
        is_whole = (is_whole || !wave.index) && wave.first_step == 1 && (wave.has_ended || is_trace_whole);
        const uint32_t *id = wave.workgroup;
        uint64_t place =
            (id[2] * count_along(&run->geometry, 1) + id[1]) * count_along(&run->geometry, 0) + id[0];
        if (is_whole && wave.index + 1 == wave.group_size && number - run->first_wave >= wave.index)
            LIST_PUSH(*groups, ((struct group){place, number - wave.index, wave.group_size}));
    }
    LIST_SORT(*groups, compare_by_address);
    return GCNSIM_OK;
}

// Counts the side's groups that are among `others`, or all if that is NULL. Returns their number.
static uint64_t count_groups(struct side *side, const struct groups *own, const struct groups *others) {
    uint64_t count = 0;
    side->is_counted = allocate(side->run->wave_count, sizeof *side->is_counted);
    for (size_t i = 0; i < own->count; i++) {
        const struct group *group = &own->items[i];
        size_t other = others ? LIST_COUNT_BELOW(*others, group->place) : 0;
        if (others && (other == others->count || others->items[other].place != group->place))
            continue;
        memset(&side->is_counted[group->first_wave - side->run->first_wave], true, group->size);
        count++;
    }
    return count;
}

// A workgroup of a draw is the same in both traces only if it has the same quads.
static bool has_same_groups(const struct side *a, const struct side *b) {
    if (memcmp(&a->run->geometry, &b->run->geometry, sizeof a->run->geometry) != 0)
        return false;
    for (size_t i = 0; i < a->stage->quad_count && i < b->stage->quad_count; i++)
        if (a->stage->quads[i].x != b->stage->quads[i].x || a->stage->quads[i].y != b->stage->quads[i].y)
            return false;
    return true;
}

static void count_common_groups(struct diff *diff, const struct groups groups[SIDES]) {
    static const struct groups none;
    struct side *a = &diff->sides[0], *b = &diff->sides[1];
    bool is_complete =
        groups[0].count == launched_groups(a->run) && groups[1].count == launched_groups(b->run);
    bool is_alike = has_same_groups(a, b);
    uint64_t count = count_groups(a, &groups[0], is_complete ? NULL : is_alike ? &groups[1] : &none);
    count_groups(b, &groups[1], is_complete ? NULL : is_alike ? &groups[0] : &none);
    if (is_complete)
        return;
    // Two traces that chose the same workgroups are compared as far as the user wants.
    bool is_chosen = count && count == groups[0].count && count == groups[1].count;
    for (unsigned i = 0; i < SIDES; i++)
        is_chosen &= gcnsim_trace_describe(diff->sides[i].trace)->extent == GCNSIM_TRACE_WHOLE &&
                     diff->sides[i].run->status != GCNSIM_INTERRUPTED;
    if (is_chosen)
        remark(diff, &diff->notes, "the traces have only %" PRIu64 " of the %" PRIu64 " workgroups", count,
               launched_groups(a->run));
    else if (is_alike)
        remark(diff, &diff->gaps,
               "%" PRIu64 " of the %" PRIu64 " workgroups: %s has %zu from start to end, and %s has %zu",
               launched_groups(a->run) - count, launched_groups(a->run), a->path, groups[0].count, b->path,
               groups[1].count);
    else
        remark(diff, &diff->gaps,
               "any result, since the traces lack some workgroups, and divide the work differently");
}

gcnsim_status choose_waves(struct diff *diff, gcnsim_error *error) {
    struct groups groups[SIDES] = {0};
    gcnsim_status status = GCNSIM_OK;
    for (unsigned i = 0; i < SIDES && status == GCNSIM_OK; i++)
        status = list_whole_groups(&diff->sides[i], &groups[i], error);
    if (status == GCNSIM_OK)
        count_common_groups(diff, groups);
    free(groups[0].items);
    free(groups[1].items);
    return status;
}
