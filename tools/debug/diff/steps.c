// For two runs of the same code: finds the first step whose effects differ.
#include "debug/diff/internal.h"

#include <string.h>

static bool is_same_line(const gcnsim_listing_line *a, const gcnsim_listing_line *b) {
    return a->address == b->address && a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

// The listing of a large code object has only the functions that were entered, so a line that one trace lacks
// does not count.
gcnsim_status has_same_code(const struct diff *diff, bool *is_same, gcnsim_error *error) {
    const gcnsim_trace_line *lines[SIDES];
    size_t counts[SIDES], at[SIDES] = {0}, common = 0;
    const struct side *sides = diff->sides;
    for (unsigned i = 0; i < SIDES; i++)
        TRY(gcnsim_trace_read_listing(sides[i].trace, sides[i].index, &lines[i], &counts[i], error));
    *is_same = !strcmp(sides[0].run->target, sides[1].run->target);
    while (*is_same && at[0] < counts[0] && at[1] < counts[1]) {
        gcnsim_listing_line a = lines[0][at[0]].listing, b = lines[1][at[1]].listing;
        // Debug information moves the code, so addresses count from the entry.
        b.address += sides[0].run->entry - sides[1].run->entry;
        bool is_a_first = (int64_t)(a.address - b.address) < 0;
        if (!a.size || !b.size) {
            at[a.size != 0]++;
        } else if (a.address != b.address) {
            at[!is_a_first]++;
        } else {
            *is_same = is_same_line(&a, &b);
            common += a.address == sides[0].run->entry;
            at[0]++, at[1]++;
        }
    }
    *is_same &= common > 0;
    return GCNSIM_OK;
}

// Where two steps differ.
struct mismatch {
    bool has_location;
    struct location locations[SIDES];
    uint64_t values[SIDES];
    uint32_t lane;
};

struct step_search {
    struct diff *diff;
    bool compares_registers;
    uint64_t wave, partner; // the last wave of the first side, and the same wave of the other or UINT64_MAX
    uint64_t partner_end;
    bool is_found;
    gcnsim_trace_position positions[SIDES];
    struct mismatch mismatch;
};

static bool registers_differ(const gcnsim_trace_step *a, const gcnsim_trace_step *b,
                             struct mismatch *mismatch) {
    for (size_t i = 0; i < a->change_count && i < b->change_count; i++) {
        const gcnsim_trace_change *one = &a->changes[i], *other = &b->changes[i];
        bool has_lanes = gcnsim_has_lanes(one->reg);
        if (!registers_overlap(one->reg, other->reg))
            return true;
        for (uint32_t lane = 0; lane < (has_lanes ? GCNSIM_LANES : 1); lane++) {
            // A lane that is off keeps a value that this step is not to blame for.
            bool is_kept = one->after[lane] == one->before[lane] &&
                           other->after[lane] == other->before[lane] && has_lanes && !(a->exec >> lane & 1);
            if (one->after[lane] == other->after[lane] || is_kept)
                continue;
            struct location location = {.reg = one->reg, .lane = has_lanes ? lane : GCNSIM_EVERY_LANE};
            // In a lane mask, the first bit that differs gives the lane.
            uint32_t bit =
                (uint32_t)__builtin_ctz(one->after[lane] ^ other->after[lane]) + 32 * (one->reg.first % 2);
            bool is_mask = !has_lanes && gcnsim_lists_exec(a->reads, a->read_count);
            *mismatch = (struct mismatch){
                true, {location, location}, {one->after[lane], other->after[lane]}, is_mask ? bit : lane};
            return true;
        }
    }
    return a->change_count != b->change_count;
}

static struct location location_of(const gcnsim_access *access) {
    return (struct location){
        .is_memory = true, .lane = GCNSIM_EVERY_LANE, .span = {access->space, access->address, access->size}};
}

static bool stores_differ(const struct step_search *search, const gcnsim_trace_step *a,
                          const gcnsim_trace_step *b, struct mismatch *mismatch) {
    for (size_t i = 0; i < a->access_count && i < b->access_count; i++) {
        const gcnsim_access *one = &a->accesses[i], *other = &b->accesses[i];
        bool counts = search->compares_registers || one->space != GCNSIM_SPACE_SCRATCH;
        bool has_moved = search->compares_registers && one->address != other->address;
        if (one->is_write && counts && (one->value_after != other->value_after || has_moved)) {
            *mismatch = (struct mismatch){true,
                                          {location_of(one), location_of(other)},
                                          {one->value_after, other->value_after},
                                          one->lane};
            return true;
        }
    }
    return false;
}

static gcnsim_status find_partner(struct step_search *search, uint64_t number, gcnsim_error *error) {
    const struct side *a = &search->diff->sides[0], *b = &search->diff->sides[1];
    gcnsim_trace_wave wave;
    gcnsim_error ignored;
    search->wave = number;
    search->partner_end = 0;
    TRY(gcnsim_trace_read_wave(a->trace, number, &wave, error));
    if (gcnsim_trace_find_workgroup(b->trace, b->index, wave.workgroup, &search->partner, &ignored))
        return GCNSIM_OK;
    search->partner += wave.index;
    if (!counts_wave(b, search->partner))
        return GCNSIM_OK;
    uint32_t index = wave.index;
    TRY(gcnsim_trace_read_wave(b->trace, search->partner, &wave, error));
    search->partner_end = wave.index == index ? wave.end_step : 0;
    return GCNSIM_OK;
}

static gcnsim_status compare_step(void *context, const gcnsim_trace_step *step, bool *is_done,
                                  gcnsim_error *error) {
    struct step_search *search = context;
    const struct side *sides = search->diff->sides;
    gcnsim_trace_step a = *step, b;
    if (a.position.wave != search->wave) {
        TRY(find_partner(search, a.position.wave, error));
        TRY(gcnsim_trace_read_step(sides[0].trace, a.position, &a, error));
    }
    if (a.position.step >= search->partner_end)
        return GCNSIM_OK;
    TRY(gcnsim_trace_read_step(sides[1].trace, (gcnsim_trace_position){search->partner, a.position.step}, &b,
                               error));
    *is_done = search->is_found =
        a.is_unfinished != b.is_unfinished ||
        (search->compares_registers && registers_differ(&a, &b, &search->mismatch)) ||
        stores_differ(search, &a, &b, &search->mismatch) || a.exec != b.exec ||
        a.next_pc - a.pc != b.next_pc - b.pc;
    search->positions[0] = a.position;
    search->positions[1] = b.position;
    return GCNSIM_OK;
}

static gcnsim_status explain_step(const struct step_search *search, unsigned index,
                                  struct difference *difference, gcnsim_error *error) {
    const struct side *side = &search->diff->sides[index];
    const struct mismatch *mismatch = &search->mismatch;
    struct evidence *evidence = &difference->sides[index];
    gcnsim_trace_position position = search->positions[index];
    const struct location *location = mismatch->has_location ? &mismatch->locations[index] : NULL;
    TRY(gather_evidence(search->diff, side, position, mismatch->lane, location, position.step + 1, evidence,
                        error));
    if (!location)
        return GCNSIM_OK;
    if (!index && evidence->why.root_count == 1 && *evidence->why.items->variable)
        name_why_node(side->run, evidence->why.items, difference->place);
    else if (!index)
        name_location(side->run, location, difference->place);
    enum value_format format = format_of_why_node(&difference->sides[0].why.items[0]);
    format_bits(location_size(location) > DWORD ? FORMAT_HEX64 : format, mismatch->values[index],
                evidence->value);
    return GCNSIM_OK;
}

gcnsim_status find_first_step(struct diff *diff, struct difference *difference, gcnsim_error *error) {
    struct step_search search = {
        .diff = diff, .compares_registers = !diff->has_moved_buffers, .wave = UINT64_MAX};
    TRY(visit_steps(&diff->sides[0], compare_step, &search, error));
    if (!search.is_found)
        return GCNSIM_OK;
    if (diff->has_moved_buffers)
        remark(diff, &diff->notes,
               "the buffers have other addresses, so steps were compared by their stores and branches");
    difference->is_found = true;
    difference->launch = diff->sides[0].run->number;
    difference->element = UINT64_MAX;
    TRY(explain_step(&search, 0, difference, error));
    return explain_step(&search, 1, difference, error);
}
