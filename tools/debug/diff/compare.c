// Pairs the results of two runs, and compares them element by element.
#include "debug/diff/internal.h"
#include "host/base/text.h"
#include "host/data/values.h"

#include <math.h>
#include <string.h>

struct comparison {
    struct diff *diff;
    struct element element; // the current one
    struct tally tally;
    struct element first, first_input; // that differ
    uint64_t different_inputs;
};

static const struct result *either(const struct element *element) {
    return element->results[0] ? element->results[0] : element->results[1];
}

// A 32-bit export may hold an integer, so of its NaNs only those that arithmetic makes count as equal.
static bool is_arithmetic_nan(uint64_t bits) {
    enum { QUIET_NAN = 0x7fc00000 };
    return (bits & INT32_MAX) == QUIET_NAN;
}

static bool floats_agree(const struct element *element, const struct tolerance *tolerance) {
    const struct result *a = element->results[0], *b = element->results[1];
    uint64_t one = element->values[0], other = element->values[1];
    if (either(element)->kind != RESULT_EXPORT)
        return is_close(element->type, one, other, tolerance);
    if (guess_format((uint32_t)one) == FORMAT_I32 && guess_format((uint32_t)other) == FORMAT_I32)
        return false; // two integers, which would be denormals within any tolerance
    if (a->has_wide_channels || b->has_wide_channels)
        return is_close(GCNSIM_TYPE_F32, one, other, tolerance) &&
               (!isnan(load_real(GCNSIM_TYPE_F32, &one)) ||
                (is_arithmetic_nan(one) && is_arithmetic_nan(other)));
    uint64_t halves[SIDES] = {0};
    for (unsigned i = 0; i < SIDES; i++)
        store_real(GCNSIM_TYPE_F16, load_real(GCNSIM_TYPE_F32, &element->values[i]), &halves[i]);
    return is_close(GCNSIM_TYPE_F16, halves[0], halves[1], tolerance);
}

static void judge_element(struct comparison *comparison) {
    const struct element *element = &comparison->element;
    struct tally *tally = &comparison->tally;
    bool is_one_sided =
        either(element)->kind == RESULT_EXPORT && element->is_written[0] != element->is_written[1];
    bool differs = element->values[0] != element->values[1] || is_one_sided;
    if (!element->is_written[0] && !element->is_written[1]) {
        if (differs && !comparison->different_inputs++)
            comparison->first_input = *element;
        return;
    }
    tally->compared++;
    if (differs && !is_one_sided && type_is_float(element->type)) {
        double distance = fabs(load_real(element->type, &element->values[0]) -
                               load_real(element->type, &element->values[1]));
        tally->largest = isfinite(distance) ? fmax(tally->largest, distance) : tally->largest;
        differs = !floats_agree(element, &comparison->diff->options->tolerance);
        tally->within_tolerance += !differs && !isnan(distance);
    }
    if (differs && !tally->different++)
        comparison->first = *element;
}

// A byte that one run never touched is taken to hold what the other run found there.
static void compare_page(struct comparison *comparison, uint64_t start) {
    static const struct page untouched;
    struct element *element = &comparison->element;
    const struct page *pages[SIDES];
    for (unsigned i = 0; i < SIDES; i++)
        pages[i] = page_at(element->results[i], start) ? page_at(element->results[i], start) : &untouched;
    size_t size = element_size(element->type);
    for (size_t at = 0; at < PAGE_BYTES; at += size) {
        element->offset = start + at;
        for (unsigned i = 0; i < SIDES; i++) {
            element->values[i] = 0;
            element->is_written[i] = false;
            for (size_t byte = at + size; byte-- > at;) {
                uint8_t value = pages[i]->states[byte] ? pages[i]->final[byte] : pages[!i]->initial[byte];
                element->values[i] = element->values[i] << 8 | value;
                element->is_written[i] |= pages[i]->states[byte] == BYTE_WRITTEN;
            }
        }
        judge_element(comparison);
    }
}

static void compare_pages(struct comparison *comparison) {
    LIST(uint64_t) numbers = {0};
    for (unsigned i = 0; i < SIDES; i++) {
        const struct result *result = comparison->element.results[i];
        for (size_t entry = 0; result && entry < result->pages.capacity; entry++)
            if (result->pages.entries[entry].item)
                LIST_PUSH(numbers, result->pages.entries[entry].hash);
    }
    LIST_SORT(numbers, compare_by_address);
    for (size_t i = 0; i < numbers.count; i++)
        if (!i || numbers.items[i] != numbers.items[i - 1])
            compare_page(comparison, numbers.items[i] * PAGE_BYTES);
    free(numbers.items);
}

// A type that the user gives by name comes first, then the trace's own, and then one given for all buffers.
static gcnsim_status choose_type(struct diff *diff, struct element *element, gcnsim_error *error) {
    const struct result *result = either(element);
    const char *const *types = diff->options->types;
    gcnsim_type own = result->type || !element->results[1] ? result->type : element->results[1]->type;
    element->type = own;
    bool is_named = false;
    for (unsigned i = 0; types[i] && result->kind != RESULT_EXPORT; i++) {
        const char *equals = strrchr(types[i], '=');
        size_t length = equals ? (size_t)(equals - types[i]) : 0;
        if (equals ? strlen(result->name) != length || strncmp(types[i], result->name, length) != 0
                   : own || is_named)
            continue;
        is_named |= equals != NULL;
        diff->used_types |= UINT64_C(1) << i;
        TRY(parse_type(equals ? equals + 1 : types[i], diff->sides[0].run->target, &element->type, error));
    }
    if (result->kind == RESULT_REGISTERS && type_size(element->type) != DWORD)
        element->type = GCNSIM_TYPE_UNKNOWN;
    return GCNSIM_OK;
}

static void note_runtime_buffer(struct diff *diff, const struct result *result) {
    char *note = format_text("%s is the runtime's, and was not compared", result->label);
    size_t index = 0;
    while (index < diff->notes.count && strcmp(diff->notes.items[index], note) != 0)
        index++;
    if (index == diff->notes.count)
        add_word(&diff->notes, "%s", note);
    free(note);
}

// Returns false for memory that holds no results, or that the traces do not let us compare.
static bool can_compare(struct diff *diff, const struct element *element) {
    const struct result *result = either(element),
                        *other = element->results[1] ? element->results[1] : result;
    bool is_written = result->is_written || other->is_written;
    if (result->owner == GCNSIM_OWNED_BY_RUNTIME && is_written)
        note_runtime_buffer(diff, result);
    if (result->owner == GCNSIM_OWNED_BY_CODE && is_written && !diff->is_same_code)
        remark(diff, &diff->gaps,
               "the global variables in %s, since a trace does not name them and the code differs",
               result->label);
    if (result->owner == GCNSIM_OWNED_BY_USER && result->size != other->size)
        remark(diff, &diff->notes, "%s has %" PRIu64 " bytes in %s, and %" PRIu64 " in %s", result->name,
               result->size, diff->sides[0].path, other->size, diff->sides[1].path);
    return result->owner == GCNSIM_OWNED_BY_USER ||
           (result->owner == GCNSIM_OWNED_BY_CODE && diff->is_same_code);
}

static void note_inputs(const struct comparison *comparison) {
    char place[2 * NAME_SIZE];
    name_element(comparison->diff, &comparison->first_input, place);
    remark(comparison->diff, &comparison->diff->notes,
           "the runs read different values in %" PRIu64 " element%s of %s, first %s",
           comparison->different_inputs, plural(comparison->different_inputs),
           either(&comparison->first_input)->name, place);
}

static gcnsim_status compare_pair(struct diff *diff, const struct result *a, const struct result *b,
                                  bool *differs, gcnsim_error *error) {
    struct comparison comparison = {diff, .element.results = {a, b},
                                    .tally.launch = diff->sides[0].run->number};
    const struct result *result = either(&comparison.element);
    if (a && b && a->kind == RESULT_BUFFER && a->address != b->address && (a->pages.count || b->pages.count))
        diff->has_moved_buffers = true;
    if (!can_compare(diff, &comparison.element))
        return GCNSIM_OK;
    TRY(choose_type(diff, &comparison.element, error));
    compare_pages(&comparison);
    // Once a launch has left other values, later launches are bound to read them.
    if (comparison.different_inputs && !diff->has_diverged)
        note_inputs(&comparison);
    if (!comparison.tally.compared)
        return GCNSIM_OK;
    snprintf(comparison.tally.name, sizeof comparison.tally.name, "%s", result->name);
    comparison.tally.unit = result->kind == RESULT_EXPORT ? "channel"
                            : comparison.element.type     ? "element"
                                                          : "dword";
    LIST_PUSH(diff->tallies, comparison.tally);
    diff->has_floats |= type_is_float(comparison.element.type);
    *differs |= comparison.tally.different > 0;
    diff->has_inexact_results |= comparison.tally.different || comparison.tally.within_tolerance;
    if (comparison.tally.different && !diff->first_result.is_found)
        TRY(explain_element(diff, &comparison.first, &diff->first_result, error));
    return GCNSIM_OK;
}

static bool has_label(const void *result, const void *other) {
    const struct result *a = result, *b = other;
    return a->kind == b->kind && !strcmp(a->label, b->label);
}

static uint64_t hash_label(const struct result *result) {
    return hash_bytes(result->label, strlen(result->label));
}

static bool has_place(const void *result, const void *other) {
    return ((const struct result *)result)->kind == ((const struct result *)other)->kind;
}

static uint64_t hash_place(const struct result *result) {
    return result->address;
}

// Gives a partner to each result of the first side that has none yet. Those with one key pair up in order.
static void pair_by(struct diff *diff, struct result **partners, uint64_t (*hash)(const struct result *),
                    key_matcher *matches) {
    const struct side *a = &diff->sides[0], *b = &diff->sides[1];
    struct result **next = (struct result **)allocate(b->results.count, sizeof *next);
    struct hash_map firsts = {0};
    for (size_t i = b->results.count; i-- > 0;) {
        struct result *result = &b->results.items[i];
        next[i] = hash_map_find(&firsts, hash(result), matches, result);
        if (!hash_map_put(&firsts, hash(result), matches, result, result))
            exit_out_of_memory();
    }
    for (size_t i = 0; i < a->results.count; i++) {
        const struct result *result = &a->results.items[i];
        struct result *found = partners[i] ? NULL : hash_map_find(&firsts, hash(result), matches, result);
        while (found && found->is_paired)
            found = next[found - b->results.items];
        if (!found || found->owner != result->owner)
            continue;
        found->is_paired = true;
        partners[i] = found;
        if (!hash_map_put(&firsts, hash(found), matches, found, found))
            exit_out_of_memory();
    }
    free(firsts.entries);
    free((void *)next);
}

static bool has_exports(const struct side *side) {
    return side->results.count && side->results.items[side->results.count - 1].kind == RESULT_EXPORT;
}

static void note_missing_stage(struct diff *diff) {
    for (unsigned i = 0; i < SIDES; i++) {
        const struct side *side = &diff->sides[i];
        if (has_exports(side) && !side->stage->stage && side->run->geometry.grid[0] > GCNSIM_LANES)
            remark(diff, &diff->notes,
                   "%s does not say which pixel or vertex a lane has, so exports were compared lane by lane, "
                   "and "
                   "compressed ones as f16",
                   side->path);
    }
}

// Results are paired by their labels. Where those differ, as when one compiler keeps no names of arguments,
// the same address or export target serves.
gcnsim_status compare_results(struct diff *diff, bool *differs, gcnsim_error *error) {
    const struct side *a = &diff->sides[0], *b = &diff->sides[1];
    struct result **partners = (struct result **)allocate(a->results.count, sizeof *partners);
    gcnsim_status status = GCNSIM_OK;
    pair_by(diff, partners, hash_label, has_label);
    pair_by(diff, partners, hash_place, has_place);
    note_missing_stage(diff);
    diff->has_moved_buffers = false;
    diff->has_diverged = diff->has_inexact_results;
    for (size_t i = 0; i < a->results.count && status == GCNSIM_OK; i++)
        status = compare_pair(diff, &a->results.items[i], partners[i], differs, error);
    for (size_t i = 0; i < b->results.count && status == GCNSIM_OK; i++)
        if (!b->results.items[i].is_paired)
            status = compare_pair(diff, NULL, &b->results.items[i], differs, error);
    free((void *)partners);
    return status;
}
