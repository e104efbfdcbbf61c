#include "test/compare.h"

#include "common/failure.h"
#include "common/findings.h"
#include "common/text.h"
#include "common/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_SHOWN = 8, DWORD = 4 };

const char *const tolerance_keys[] = {"abs", "rel", "ulp", NULL};

struct mismatch {
    const struct piece *piece;
    size_t offset;
    uint64_t expected, actual;
};

struct comparison {
    const struct test_run *run;
    const struct shape *shape;
    struct tolerance tolerance;
    size_t compared, wrong;
    uint64_t wrong_lanes;
    struct mismatch shown[MOST_SHOWN];
};

// Leaves the tolerance as it is if the mapping has none of its keys.
static gcnsim_status read_tolerance(const struct node *mapping, struct tolerance *tolerance,
                                    gcnsim_error *error) {
    double bounds[3] = {0};
    bool is_set = false;
    for (int i = 0; tolerance_keys[i]; i++) {
        const struct node *node = lookup(mapping, tolerance_keys[i]);
        TRY(read_real(node, &bounds[i], error));
        if (!isfinite(bounds[i]) || bounds[i] < 0)
            return refuse_at(node, error, "a tolerance must be a finite number, 0 or more");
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
    if (node->kind != NODE_MAPPING)
        return refuse_at(node, error, "say which tolerance, as in {abs: 1e-6}, {rel: 1e-5} or {ulp: 2}");
    TRY(CHECK_KEYS(node, "'tolerance'", error, tolerance_keys));
    return read_tolerance(node, tolerance, error);
}

gcnsim_status refuse_idle_tolerance(const struct node *node, gcnsim_error *error) {
    return refuse_at(node, error,
                     "a tolerance is for floats, but only integers and raw bits are expected here");
}

static bool is_real(const struct piece *piece) {
    return type_is_float(piece->type) && !piece->is_bits;
}

// How many floats apart two are. The zeros count as one.
static uint64_t ulps_between(gcnsim_type type, uint64_t one, uint64_t other) {
    uint64_t sign = UINT64_C(1) << (8 * type_size(type) - 1), a = one & ~sign, b = other & ~sign;
    return (one ^ other) & sign ? a + b : a > b ? a - b : b - a;
}

static bool is_close(gcnsim_type type, uint64_t expected, uint64_t actual, const struct tolerance *tolerance) {
    double want = load_real(type, &expected), got = load_real(type, &actual), distance = fabs(want - got);
    if (!isfinite(want) || !isfinite(got))
        return isnan(want) && isnan(got);
    return tolerance->is_set && (distance <= tolerance->absolute || distance <= tolerance->relative * fabs(want) ||
                                 (double)ulps_between(type, expected, actual) <= tolerance->ulps);
}

static void compare_piece(struct comparison *comparison, const struct piece *piece, const char *actual) {
    size_t size = type_size(piece->type);
    comparison->compared += piece->count;
    if (piece->data && piece->stride == size && !memcmp(piece->data, actual + piece->offset, piece->count * size))
        return;
    for (size_t i = 0; i < piece->count; i++) {
        struct mismatch pair = {piece, piece->offset + i * piece->stride, piece_value(piece, i), 0};
        memcpy(&pair.actual, actual + pair.offset, size);
        if (pair.expected == pair.actual ||
            (is_real(piece) && is_close(piece->type, pair.expected, pair.actual, &comparison->tolerance)))
            continue;
        if (comparison->wrong < MOST_SHOWN)
            comparison->shown[comparison->wrong] = pair;
        comparison->wrong++;
        if (comparison->shape->layout == LAYOUT_LANES && comparison->shape->count <= GCNSIM_LANES)
            comparison->wrong_lanes |= UINT64_C(1) << pair.offset / comparison->shape->width;
    }
}

// In a value of two registers, the site is the first that is wrong.
static struct site site_of(const struct shape *shape, const struct mismatch *mismatch) {
    struct site site = shape->site;
    size_t offset = mismatch->offset + (size_t)__builtin_ctzll(mismatch->expected ^ mismatch->actual) / 8;
    site.address += offset;
    site.lane = (uint32_t)(offset / shape->width);
    site.reg.first += offset % shape->width / DWORD;
    site.reg.count = 1;
    return site;
}

struct cell_text {
    char text[96];
};

// Such as "lane 3", "v5, lane 3" or "offset 0x40".
static struct cell_text name_cell(const struct comparison *comparison, const struct mismatch *mismatch) {
    const struct shape *shape = comparison->shape;
    size_t size = type_size(mismatch->piece->type), within = mismatch->offset % shape->width;
    char part[48] = "";
    gcnsim_register reg = {shape->site.reg.file, (uint16_t)(shape->site.reg.first + within / DWORD),
                           (uint16_t)(size / DWORD)};
    if (shape->site.kind == SITE_REGISTER && size < shape->width && size >= DWORD)
        snprintf(part, sizeof part, "%s", gcnsim_name_register(comparison->run->result.target, reg).text);
    else if (size < shape->width)
        snprintf(part, sizeof part, "bits %zu-%zu", 8 * within, 8 * (within + size) - 1);
    struct cell_text name;
    if (shape->layout == LAYOUT_SCALAR)
        snprintf(name.text, sizeof name.text, "%s", *part ? part : shape->name);
    else if (shape->layout == LAYOUT_BYTES)
        snprintf(name.text, sizeof name.text, "%s 0x%zx", unit_of(shape), mismatch->offset);
    else
        snprintf(name.text, sizeof name.text, "%s %zu%s%s", unit_of(shape), mismatch->offset / shape->width,
                 *part ? ", " : "", part);
    return name;
}

static struct cell_text show_value(gcnsim_type type, uint64_t bits) {
    char number[VALUE_TEXT_SIZE];
    format_value(type, &bits, number);
    bool looks_whole = type_is_float(type) && !number[strspn(number, "-0123456789")];
    struct cell_text shown;
    snprintf(shown.text, sizeof shown.text, "0x%0*" PRIx64 "  %s%s", 2 * (int)type_size(type), bits, number,
             looks_whole ? ".0" : "");
    return shown;
}

static struct cell_text remark_on(const struct mismatch *mismatch) {
    enum { FEW_ULPS = 1000 };
    gcnsim_type type = mismatch->piece->type, as_float = find_type('f', type_size(type));
    struct cell_text remark = {""};
    if (is_real(mismatch->piece)) {
        uint64_t ulps = ulps_between(type, mismatch->expected, mismatch->actual);
        if (!ulps)
            snprintf(remark.text, sizeof remark.text, "  (the sign of zero counts, unless there is a tolerance)");
        else if (ulps < FEW_ULPS && isfinite(load_real(type, &mismatch->actual)))
            snprintf(remark.text, sizeof remark.text, "  (%" PRIu64 " ulp%s off)", ulps, plural(ulps));
    } else if (mismatch->piece->is_bits && as_float && !type_is_float(type)) {
        char integer[VALUE_TEXT_SIZE], real[VALUE_TEXT_SIZE];
        format_value(type, &mismatch->expected, integer);
        format_value(as_float, &mismatch->actual, real);
        if (!strcmp(integer, real))
            snprintf(remark.text, sizeof remark.text, "  (an integer is raw bits; for the float write %s.0)", real);
    }
    return remark;
}

static int wider(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void print_table(FILE *stream, const struct comparison *comparison, size_t rows) {
    int name_width = 0, value_width = (int)strlen("expected");
    for (const struct mismatch *row = comparison->shown; row < comparison->shown + rows; row++) {
        name_width = wider(name_width, name_cell(comparison, row).text);
        value_width = wider(value_width, show_value(row->piece->type, row->expected).text);
    }
    fprintf(stream, "%*s  type  %-*s  actual\n", name_width, "", value_width, "expected");
    for (const struct mismatch *row = comparison->shown; row < comparison->shown + rows; row++)
        print_safely(stream, "%-*s  %-4s  %-*s  %s%s\n", name_width, name_cell(comparison, row).text,
                     type_name(row->piece->type), value_width, show_value(row->piece->type, row->expected).text,
                     show_value(row->piece->type, row->actual).text, remark_on(row).text);
    if (comparison->wrong > rows)
        fprintf(stream, "and %zu more\n", comparison->wrong - rows);
}

static json_t *mismatches_as_json(const struct comparison *comparison, size_t rows) {
    json_t *values = json_array();
    for (const struct mismatch *row = comparison->shown; row < comparison->shown + rows; row++)
        json_array_append_new(values, json_pack("{s:o, s:s, s:o, s:o}", "at", json_text(name_cell(comparison, row).text),
                                                "type", type_name(row->piece->type), "expected",
                                                json_hex(row->expected), "actual", json_hex(row->actual)));
    return values;
}

static gcnsim_status report(struct test_run *run, const struct comparison *comparison, gcnsim_error *error) {
    const struct shape *shape = comparison->shape;
    const struct node *node = comparison->shown->piece->node;
    struct failure *failure;
    if (comparison->wrong_lanes)
        failure = add_failure(&run->result, node, "%s is wrong in %s%s %s", shape->name, unit_of(shape),
                              plural((uint64_t)__builtin_popcountll(comparison->wrong_lanes)),
                              lane_ranges(comparison->wrong_lanes).text);
    else if (shape->layout == LAYOUT_SCALAR)
        failure = add_failure(&run->result, node, "%s is wrong", shape->name);
    else
        failure = add_failure(&run->result, node, "%s is wrong in %zu of %zu value%s", shape->name,
                              comparison->wrong, comparison->compared, plural(comparison->compared));
    if (!failure)
        return refuse_no_memory(error);
    size_t rows = comparison->wrong < MOST_SHOWN ? comparison->wrong : MOST_SHOWN;
    failure->site = site_of(shape, comparison->shown);
    failure->values = mismatches_as_json(comparison, rows);
    struct text_stream text;
    TRY(open_text(&text, error));
    print_table(text.stream, comparison, rows);
    close_text(&text, &failure->detail);
    return GCNSIM_OK;
}

static gcnsim_status compare_pattern(struct test_run *run, const struct pattern *pattern, const void *actual,
                                     gcnsim_error *error) {
    struct comparison comparison = {.run = run, .shape = &pattern->shape};
    TRY(read_tolerance(pattern->details, &comparison.tolerance, error));
    bool has_floats = false;
    for (size_t i = 0; i < pattern->count; i++)
        has_floats |= is_real(&pattern->pieces[i]);
    if (comparison.tolerance.is_set && !has_floats)
        return refuse_idle_tolerance(pattern->details, error);
    if (!comparison.tolerance.is_set)
        TRY(read_case_tolerance(run->test, &comparison.tolerance, error));
    run->has_compared_floats |= has_floats;
    for (size_t i = 0; i < pattern->count; i++)
        compare_piece(&comparison, &pattern->pieces[i], actual);
    return comparison.wrong ? report(run, &comparison, error) : GCNSIM_OK;
}

gcnsim_status expect_values(struct test_run *run, const struct node *node, const struct shape *shape,
                            const void *actual, gcnsim_error *error) {
    struct pattern pattern;
    gcnsim_status status = read_pattern(run, node, shape, &pattern, error);
    if (status == GCNSIM_OK)
        status = compare_pattern(run, &pattern, actual, error);
    free_pattern(&pattern);
    return status;
}
