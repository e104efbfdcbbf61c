#include "test/expect/compare.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/array_file.h"
#include "host/data/values.h"
#include "sim/support/bits.h"
#include "test/expect/mismatch.h"

#include <gcnsim/marks.h>
#include <math.h>
#include <string.h>

static gcnsim_status read_bound(const struct node *node, double *bound, gcnsim_error *error) {
    TRY(read_real(node, bound, error));
    return isfinite(*bound) && *bound >= 0
               ? GCNSIM_OK
               : refuse_at(node, error, "a tolerance must be a finite number, 0 or more");
}

// Leaves the tolerance as it is if the mapping has none of its keys.
static gcnsim_status read_tolerance(const struct node *mapping, struct tolerance *tolerance,
                                    gcnsim_error *error) {
    double bounds[3] = {0};
    bool is_set = false;
    for (int i = 0; tolerance_keys[i]; i++) {
        const struct node *node = lookup(mapping, tolerance_keys[i]);
        TRY(read_bound(node, &bounds[i], error));
        is_set |= node != NULL;
    }
    if (is_set)
        *tolerance = (struct tolerance){true, bounds[0], bounds[1], bounds[2]};
    return GCNSIM_OK;
}

gcnsim_status read_case_tolerance(const struct test_case *test, struct tolerance *tolerance,
                                  gcnsim_error *error) {
    const struct node *node = setting(test, "tolerance");
    *tolerance = (struct tolerance){0};
    if (!node)
        return GCNSIM_OK;
    if (node->kind == NODE_LIST)
        return refuse_at(node, error, "say which tolerance, as in {abs: 1e-6}, {rel: 1e-5} or {ulp: 2}");
    if (node->kind == NODE_SCALAR) {
        tolerance->is_set = true;
        return read_bound(node, &tolerance->absolute, error);
    }
    TRY(CHECK_KEYS(node, "'tolerance'", error, tolerance_keys));
    return read_tolerance(node, tolerance, error);
}

gcnsim_status refuse_idle_tolerance(const struct node *node, gcnsim_error *error) {
    return refuse_at(node, error,
                     "a tolerance is for floats, but only integers and raw bits are expected here");
}

// A byte that was never written matches only the poison, whatever it holds.
static void judge_undefined(const gcnsim_simulator *simulator, const struct shape *shape,
                            struct mismatch *pair) {
    for (unsigned byte = 0; byte < type_size(pair->piece->type); byte++) {
        uint64_t address = shape->site.address + pair->offset + byte;
        if (gcnsim_find_undefined(simulator, address, 1).begin != 0)
            continue;
        if (bit_field(pair->expected, 8 * byte, 8) == bit_field(GCNSIM_POISON, address % 4 * 8, 8))
            pair->actual ^= (pair->actual ^ pair->expected) & UINT64_C(0xff) << 8 * byte;
        else
            pair->is_undefined = true;
    }
}

static void compare_piece(const gcnsim_simulator *simulator, const struct piece *piece, const char *actual,
                          const struct tolerance *tolerance, struct mismatches *mismatches) {
    const struct shape *shape = mismatches->shape;
    size_t span = (piece->count - 1) * piece->stride + type_size(piece->type);
    bool has_undefined =
        shape->site.kind == SITE_MEMORY && piece->count &&
        gcnsim_find_undefined(simulator, shape->site.address + piece->offset, span).begin < span;
    size_t size = type_size(piece->type);
    mismatches->compared += piece->count;
    if (!has_undefined && piece->data && piece->stride == size &&
        !memcmp(piece->data, actual + piece->offset, piece->count * size))
        return;
    for (size_t i = 0; i < piece->count; i++) {
        struct mismatch pair = {piece, piece->offset + i * piece->stride, 1, piece_value(piece, i), 0, false};
        memcpy(&pair.actual, actual + pair.offset, size);
        if (has_undefined)
            judge_undefined(simulator, shape, &pair);
        if (pair.is_undefined ||
            (pair.expected != pair.actual &&
             !(holds_floats(piece) && is_close(piece->type, pair.expected, pair.actual, tolerance))))
            add_mismatch(mismatches, &pair);
    }
}

// A reader cannot see how long an expected file is, so the file must cover everything that the code wrote.
static gcnsim_status check_file_is_whole(const struct pattern *pattern, const struct node *node,
                                         gcnsim_error *error) {
    const struct node *value = pattern->details ? lookup(pattern->details, "value") : node;
    const struct shape *shape = &pattern->shape;
    size_t size = pattern->items->count * pattern->items->stride;
    if (!file_of_spec(value->text) || size >= shape->written_size)
        return GCNSIM_OK;
    return refuse_at(value, error,
                     "%s covers %zu %s%s of %s, but the code wrote up to %s %zu; to check only the start, "
                     "write {0: \"%s\"}",
                     file_of_spec(value->text), size / shape->width, unit_of(shape),
                     plural(size / shape->width), shape->name, unit_of(shape),
                     (shape->written_size - 1) / shape->width, value->text);
}

static gcnsim_status compare_pattern(struct test_run *run, const struct pattern *pattern, const void *actual,
                                     gcnsim_error *error) {
    struct tolerance tolerance = {0};
    TRY(read_tolerance(pattern->details, &tolerance, error));
    bool has_floats = false;
    for (size_t i = 0; i < pattern->count; i++)
        has_floats |= holds_floats(&pattern->items[i]);
    if (tolerance.is_set && !has_floats)
        return refuse_idle_tolerance(pattern->details, error);
    if (!tolerance.is_set)
        TRY(read_case_tolerance(run->test, &tolerance, error));
    run->has_compared_floats |= has_floats;
    struct mismatches mismatches = {.shape = &pattern->shape, .target = run->result.target};
    for (size_t i = 0; i < pattern->count; i++)
        compare_piece(run->request.simulator, &pattern->items[i], actual, &tolerance, &mismatches);
    if (mismatches.wrong)
        report_mismatches(&run->result, &mismatches);
    return GCNSIM_OK;
}

gcnsim_status expect_values(struct test_run *run, const struct node *node, const struct shape *shape,
                            const void *actual, gcnsim_error *error) {
    struct pattern pattern;
    gcnsim_status status = read_pattern(&run->memory, node, shape, &pattern, error);
    if (status == GCNSIM_OK)
        status = check_file_is_whole(&pattern, node, error);
    if (status == GCNSIM_OK)
        status = compare_pattern(run, &pattern, actual, error);
    free_pattern(&pattern);
    return status;
}
