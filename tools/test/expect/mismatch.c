#include "test/expect/mismatch.h"

#include "host/base/text.h"
#include "host/data/tolerance.h"
#include "host/data/values.h"
#include "host/report/findings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DWORD = 4 };

static bool continues(const struct mismatch *row, const struct mismatch *next, const struct shape *shape) {
    return shape->layout != LAYOUT_BYTES && next->offset == row->offset + row->count * shape->width &&
           next->piece->type == row->piece->type && next->expected == row->expected &&
           next->actual == row->actual && next->is_undefined == row->is_undefined;
}

void add_mismatch(struct mismatches *mismatches, const struct mismatch *mismatch) {
    const struct shape *shape = mismatches->shape;
    size_t rows = mismatches->row_count;
    mismatches->wrong++;
    if (shape->layout == LAYOUT_LANES && shape->count <= GCNSIM_LANES)
        mismatches->wrong_lanes |= UINT64_C(1) << mismatch->offset / shape->width;
    if (rows && continues(&mismatches->rows[rows - 1], mismatch, shape))
        mismatches->rows[rows - 1].count++;
    else if (rows < MOST_MISMATCH_ROWS)
        mismatches->rows[mismatches->row_count++] = *mismatch;
    else
        return;
    mismatches->shown++;
}

// In a value of two registers, the site is the first that is wrong.
static struct site site_of(const struct shape *shape, const struct mismatch *mismatch) {
    struct site site = shape->site;
    uint64_t differences = mismatch->expected ^ mismatch->actual;
    size_t offset = mismatch->offset + (differences ? (size_t)__builtin_ctzll(differences) / 8 : 0);
    site.address += offset;
    site.lane = (uint32_t)(offset / shape->width);
    site.reg.first += offset % shape->width / DWORD;
    site.reg.count = 1;
    return site;
}

struct cell_text {
    char text[128];
};

// Such as "lane 3", "lanes 3-7, v5" or "offset 0x40".
static struct cell_text name_cell(const struct mismatches *mismatches, const struct mismatch *mismatch) {
    const struct shape *shape = mismatches->shape;
    size_t size = type_size(mismatch->piece->type), within = mismatch->offset % shape->width;
    size_t cell = mismatch->offset / shape->width;
    char part[48] = "";
    gcnsim_register reg = {shape->site.reg.file, (uint16_t)(shape->site.reg.first + within / DWORD),
                           (uint16_t)(size / DWORD)};
    if (shape->site.kind == SITE_REGISTER && size < shape->width && size >= DWORD)
        snprintf(part, sizeof part, "%s", gcnsim_name_register(mismatches->target, reg).text);
    else if (size < shape->width)
        snprintf(part, sizeof part, "bits %zu-%zu", 8 * within, 8 * (within + size) - 1);
    struct cell_text name;
    if (shape->layout == LAYOUT_SCALAR)
        snprintf(name.text, sizeof name.text, "%s", *part ? part : shape->name);
    else if (shape->layout == LAYOUT_BYTES)
        snprintf(name.text, sizeof name.text, "%s 0x%zx", unit_of(shape), mismatch->offset);
    else if (mismatch->count > 1)
        snprintf(name.text, sizeof name.text, "%ss %zu-%zu%s%s", unit_of(shape), cell,
                 cell + mismatch->count - 1, *part ? ", " : "", part);
    else
        snprintf(name.text, sizeof name.text, "%s %zu%s%s", unit_of(shape), cell, *part ? ", " : "", part);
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
    if (mismatch->is_undefined) {
        snprintf(remark.text, sizeof remark.text, "  (never initialised)");
    } else if (holds_floats(mismatch->piece)) {
        uint64_t ulps = ulps_between(type, mismatch->expected, mismatch->actual);
        if (!isfinite(load_real(type, &mismatch->expected)) || !isfinite(load_real(type, &mismatch->actual)))
            return remark;
        if (!ulps)
            snprintf(remark.text, sizeof remark.text,
                     "  (the sign of zero counts, unless there is a tolerance)");
        else if (ulps < FEW_ULPS)
            snprintf(remark.text, sizeof remark.text, "  (%" PRIu64 " ulp%s off)", ulps, plural(ulps));
    } else if (mismatch->piece->is_bits && as_float && !type_is_float(type)) {
        char integer[VALUE_TEXT_SIZE], real[VALUE_TEXT_SIZE];
        format_value(type, &mismatch->expected, integer);
        format_value(as_float, &mismatch->actual, real);
        if (!strcmp(integer, real))
            snprintf(remark.text, sizeof remark.text, "  (an integer is raw bits; for the float write %s.0)",
                     real);
    }
    return remark;
}

static int wider(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void print_table(FILE *stream, const struct mismatches *mismatches) {
    int name_width = 0, type_width = (int)strlen("type"), value_width = (int)strlen("expected");
    for (const struct mismatch *row = mismatches->rows; row < mismatches->rows + mismatches->row_count;
         row++) {
        name_width = wider(name_width, name_cell(mismatches, row).text);
        type_width = wider(type_width, type_name(row->piece->type));
        value_width = wider(value_width, show_value(row->piece->type, row->expected).text);
    }
    fprintf(stream, "%*s  %-*s  %-*s  actual\n", name_width, "", type_width, "type", value_width, "expected");
    for (const struct mismatch *row = mismatches->rows; row < mismatches->rows + mismatches->row_count; row++)
        print_safely(stream, "%-*s  %-*s  %-*s  %s%s\n", name_width, name_cell(mismatches, row).text,
                     type_width, type_name(row->piece->type), value_width,
                     show_value(row->piece->type, row->expected).text,
                     show_value(row->piece->type, row->actual).text, remark_on(row).text);
    if (mismatches->wrong > mismatches->shown)
        fprintf(stream, "and %zu more\n", mismatches->wrong - mismatches->shown);
}

static json_t *mismatches_as_json(const struct mismatches *mismatches) {
    json_t *values = json_array();
    for (const struct mismatch *row = mismatches->rows; row < mismatches->rows + mismatches->row_count; row++)
        json_array_append_new(values, json_pack("{s:o, s:s, s:o, s:o}", "at",
                                                json_text(name_cell(mismatches, row).text), "type",
                                                type_name(row->piece->type), "expected",
                                                json_hex(row->expected), "actual", json_hex(row->actual)));
    return values;
}

static void add_place(json_t *json, const struct shape *shape, const struct mismatch *mismatch) {
    struct site site = site_of(shape, mismatch);
    size_t size = type_size(mismatch->piece->type), within = mismatch->offset % shape->width;
    uint64_t bits = mismatch->actual, address = shape->site.address + mismatch->offset;
    if (site.kind == SITE_REGISTER) {
        bits >>= 8 * DWORD * (site.reg.first - shape->site.reg.first - within / DWORD);
        json_object_update_new(
            json, json_pack("{s:i, s:i}", "file", (int)site.reg.file, "register", (int)site.reg.first));
    } else if (site.kind != SITE_NONE) {
        json_object_update_new(json, json_pack("{s:i, s:I, s:i}", "space",
                                               site.kind == SITE_LDS ? GCNSIM_SPACE_LDS : GCNSIM_SPACE_GLOBAL,
                                               "address", (json_int_t)address, "size", (int)size));
    }
    json_object_update_new(json,
                           json_pack("{s:I, s:I}", "lane", (json_int_t)site.lane, "bits", (json_int_t)bits));
}

static json_t *value_as_json(gcnsim_type type, uint64_t bits) {
    char text[VALUE_TEXT_SIZE];
    format_value(type, &bits, text);
    return json_string(text);
}

// Each cell gets an entry of its own, even in a row of cells that are wrong in the same way.
static json_t *wrong_values_as_json(const struct mismatches *mismatches) {
    json_t *values = json_array();
    for (size_t i = 0; i < mismatches->row_count; i++) {
        struct mismatch cell = mismatches->rows[i];
        cell.count = 1;
        for (size_t n = 0; n < mismatches->rows[i].count && n < GCNSIM_LANES;
             n++, cell.offset += mismatches->shape->width) {
            json_t *json = json_pack("{s:o, s:o, s:o}", "at", json_text(name_cell(mismatches, &cell).text),
                                     "expected", value_as_json(cell.piece->type, cell.expected), "actual",
                                     value_as_json(cell.piece->type, cell.actual));
            add_place(json, mismatches->shape, &cell);
            json_array_append_new(values, json);
        }
    }
    return values;
}

void report_mismatches(struct test_result *result, const struct mismatches *mismatches) {
    const struct shape *shape = mismatches->shape;
    const struct node *node = mismatches->rows->piece->node;
    struct failure *failure;
    if (mismatches->wrong_lanes)
        failure = add_failure(result, node, "%s is wrong in %s%s %s", shape->name, unit_of(shape),
                              plural((uint64_t)__builtin_popcountll(mismatches->wrong_lanes)),
                              lane_ranges(mismatches->wrong_lanes).text);
    else if (shape->layout == LAYOUT_SCALAR)
        failure = add_failure(result, node, "%s is wrong", shape->name);
    else
        failure = add_failure(result, node, "%s is wrong in %zu of %zu value%s", shape->name,
                              mismatches->wrong, mismatches->compared, plural(mismatches->compared));
    failure->site = site_of(shape, mismatches->rows);
    struct mismatch first = mismatches->rows[0];
    first.count = 1;
    failure->site_name = copy_text(name_cell(mismatches, &first).text);
    failure->values = mismatches_as_json(mismatches);
    failure->wrong_values = wrong_values_as_json(mismatches);
    FILE *text = open_text_stream(&failure->detail, NULL);
    print_table(text, mismatches);
    fclose(text);
}
