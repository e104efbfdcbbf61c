// Compares the picture that a pixel shader drew with the expected one.
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/report/findings.h"
#include "host/session/trace_sections.h"
#include "sim/support/hash_map.h"
#include "test/expect/compare.h"
#include "test/expect/shader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t item_at_pixel(const struct shader_stage *stage, uint64_t x, uint64_t y) {
    size_t found = SIZE_MAX;
    for (size_t i = stage->draw.quad_count; i--;) {
        const gcnsim_quad *quad = &stage->draw.quads[i];
        uint64_t corner = x - quad->x + 2 * (y - quad->y);
        if (x - quad->x > 1 || y - quad->y > 1 || !(quad->coverage >> corner & 1))
            continue;
        if (is_valid_item(stage, i * QUAD_PIXELS + corner))
            return i * QUAD_PIXELS + corner;
        found = found == SIZE_MAX ? i * QUAD_PIXELS + corner : found;
    }
    return found;
}

static const struct node *file_of(const struct node *node) {
    return node->kind == NODE_MAPPING ? lookup(node, "file") : node;
}

gcnsim_status read_expected_picture(const struct node *node, struct picture *picture, gcnsim_error *error) {
    static const char *const keys[] = {"file", "within", NULL};
    *picture = (struct picture){0};
    if (node->kind == NODE_MAPPING)
        TRY(CHECK_KEYS(node, "'picture'", error, keys));
    const struct node *file = file_of(node);
    if (!file)
        return refuse_at(node, error, "'picture' needs a 'file'");
    TRY(need_text(file, "the picture's file", error));
    char *path = path_beside(file, file->text + (*file->text == '@'));
    gcnsim_status status = blame(file, read_picture(path, picture, error), error);
    free(path);
    return status;
}

// In steps of 1/255. Without 'within', the case's absolute tolerance serves.
static gcnsim_status read_within(const struct shader_under_test *subject, const struct node *node,
                                 uint64_t *steps, gcnsim_error *error) {
    struct tolerance tolerance;
    TRY(read_case_tolerance(subject->run->test, &tolerance, error));
    if (tolerance.absolute >= 1 && !lookup(node, "within"))
        return refuse_at(node, error,
                         "any picture would pass with an 'abs' of %g, since channels run from 0 to 1; "
                         "'within: 2' beside 'file' allows 2/255",
                         tolerance.absolute);
    *steps = (uint64_t)fmin(tolerance.absolute * UINT8_MAX, UINT8_MAX);
    subject->run->has_compared_floats |= tolerance.absolute > 0 && !lookup(node, "within");
    return read_count(lookup(node, "within"), 0, UINT8_MAX - 1, steps, error);
}

// Returns the case's number, from 1, among the cases that start on the same line.
static unsigned place_in_line(const struct test_case *test) {
    const struct node *cases = lookup(test->defaults, "cases");
    unsigned place = 1;
    for (size_t i = 0; i < item_count(cases) && item_at(cases, i) != test->node; i++)
        place += item_at(cases, i)->line == test->node->line;
    return place;
}

// Such as "blur.12.gfx900". A hash stands for whatever else the test file's path holds. The name depends on
// no other test, so shards that share a folder do not clash either.
static void name_pictures(const struct test_run *run, char *name, size_t size) {
    enum { LONGEST_STEM = 160 };
    const char *path = as_user_named(run->test->node->path), *file = file_name(path);
    int stem = (int)fmin((double)strcspn(file, "."), LONGEST_STEM);
    char hash[16] = "", place[16] = "", target[sizeof run->result.target];
    if (file != path || strcmp(file + stem, ".test.yaml") != 0)
        snprintf(hash, sizeof hash, ".%08x", hash_bytes(path, strlen(path)));
    if (place_in_line(run->test) > 1)
        snprintf(place, sizeof place, "-%u", place_in_line(run->test));
    memcpy(target, run->result.target, sizeof target);
    for (char *colon; (colon = strchr(target, ':'));)
        *colon = '_';
    snprintf(name, size, "%.*s%s.%u%s.%s", stem, file, hash, run->test->node->line, place, target);
}

// Saves the picture in the current folder, under a name that no other file, case or target has.
static void save(FILE *stream, const struct shader_under_test *subject, const char *what,
                 const struct picture *picture) {
    char name[232], path[256];
    name_pictures(subject->run, name, sizeof name);
    snprintf(path, sizeof path, "%s.%s.png", name, what);
    gcnsim_error error;
    bool is_saved = write_picture(path, picture, &error) == GCNSIM_OK;
    print_safely(stream, "%s: %s\n", what, is_saved ? path : error.message);
}

static void trace_expected_picture(const struct test_run *run, const struct picture *expected,
                                   uint8_t within) {
    gcnsim_recorder *recorder = run->options->session->recorder;
    size_t size = (size_t)expected->width * expected->height * CHANNELS;
    if (!recorder || run->is_rerun || !expected->pixels)
        return;
    uint8_t *bytes = allocate(size + 1, 1);
    memcpy(bytes, expected->pixels, size);
    bytes[size] = within;
    gcnsim_recorder_add_section(recorder, EXPECTED_SECTION, bytes, size + 1);
    free(bytes);
}

static json_t *color_as_json(const uint8_t *color) {
    return json_sprintf("%u,%u,%u,%u", color[0], color[1], color[2], color[3]);
}

static gcnsim_status judge_pictures(const struct shader_under_test *subject, const struct node *node,
                                    struct picture *expected, const struct picture *actual,
                                    gcnsim_error *error) {
    struct test_result *result = &subject->run->result;
    uint64_t within = 0;
    TRY(read_within(subject, node, &within, error));
    if (expected->width != actual->width || expected->height != actual->height)
        return refuse_at(node, error, "%s is %u by %u pixels, but 'size' is %u by %u", file_of(node)->text,
                         expected->width, expected->height, actual->width, actual->height);
    trace_expected_picture(subject->run, expected, (uint8_t)within);
    struct picture_comparison difference = compare_pictures(expected, actual, (unsigned)within, expected);
    if (!difference.wrong)
        return GCNSIM_OK;
    struct failure *failure = add_failure(result, node, "the picture is more than %u/255 off in %zu pixel%s",
                                          (unsigned)within, difference.wrong, plural(difference.wrong));
    size_t x = difference.worst_x, y = difference.worst_y;
    const uint8_t *want = difference.expected, *got = difference.actual;
    place_at_export(subject, item_at_pixel(subject->stage, x, y), subject->request->shown_target, failure);
    failure->wrong_values =
        json_pack("[{s:o, s:o, s:o, s:i, s:i}]", "at", json_sprintf("pixel %zu,%zu", x, y), "expected",
                  color_as_json(want), "actual", color_as_json(got), "x", (int)x, "y", (int)y);
    FILE *text = open_text_stream(&failure->detail, NULL);
    fprintf(text, "worst is pixel %zu,%zu: expected %u,%u,%u,%u, actual %u,%u,%u,%u\n", x, y, want[0],
            want[1], want[2], want[3], got[0], got[1], got[2], got[3]);
    save(text, subject, "actual", actual);
    save(text, subject, "difference", expected);
    fclose(text);
    return GCNSIM_OK;
}

gcnsim_status expect_picture(const struct shader_under_test *subject, const struct node *node,
                             gcnsim_error *error) {
    struct picture expected, actual = {0};
    gcnsim_status status = read_expected_picture(node, &expected, error);
    if (status == GCNSIM_OK)
        status = paint(subject->request, &actual, error);
    if (status == GCNSIM_OK)
        status = judge_pictures(subject, node, &expected, &actual, error);
    free_picture(&expected);
    free_picture(&actual);
    return status;
}
