// The picture that a pixel shader drew, and how it differs from the expected one.
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/report/findings.h"
#include "test/compare.h"
#include "test/shading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct difference {
    size_t wrong;   // pixels
    size_t worst;   // the index of the first pixel that is furthest off
    unsigned steps; // by how much
};

gcnsim_status read_shown_target(const struct shading *shading, unsigned *target, gcnsim_error *error) {
    const struct node *node = setting(&shading->test, "show");
    struct export_name name = {GCNSIM_TARGET_MRT0, -1};
    if (node &&
        (!parse_export_name(node->text, &name) || name.channel >= 0 || name.target > GCNSIM_TARGET_MRTZ))
        return refuse_at(node, error, "a picture shows one of mrt0 to mrt7, or mrtz");
    *target = name.target;
    return GCNSIM_OK;
}

// NaN gives 0.
static uint8_t to_byte(double value) {
    return (uint8_t)(value > 0 ? value < 1 ? value * UINT8_MAX + 0.5 : UINT8_MAX : 0);
}

static gcnsim_status clear(const struct shading *shading, struct picture *picture, gcnsim_error *error) {
    const struct node *node = setting(&shading->test, "background");
    if (!node)
        return GCNSIM_OK;
    if (item_count(node) != 3 && item_count(node) != CHANNELS)
        return refuse_at(node, error, "give red, green, blue and maybe alpha, each from 0 to 1");
    uint8_t color[CHANNELS] = {[3] = UINT8_MAX};
    for (size_t i = 0; i < node->count; i++) {
        double value;
        TRY(read_real(node->items[i], &value, error));
        if (!(value >= 0 && value <= 1))
            return refuse_at(node->items[i], error, "a channel runs from 0 to 1, so it cannot be %.40s",
                             node->items[i]->text);
        color[i] = to_byte(value);
    }
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        memcpy(&picture->pixels[i * CHANNELS], color, sizeof color);
    return GCNSIM_OK;
}

// Depth shows as grey, and an integer as that many steps.
static void paint_pixel(const gcnsim_shader *shader, unsigned target, gcnsim_export export, uint8_t *pixel) {
    bool is_depth = target == GCNSIM_TARGET_MRTZ;
    bool is_integer = !is_depth && (shader->color_formats[target] == GCNSIM_COLOR_UINT16 ||
                                    shader->color_formats[target] == GCNSIM_COLOR_SINT16);
    for (unsigned channel = 0; channel < CHANNELS; channel++)
        pixel[channel] = to_byte(export.values[is_depth ? 0 : channel] / (is_integer ? (float)UINT8_MAX : 1));
    if (is_depth || !(export.channels >> 3))
        pixel[3] = UINT8_MAX;
}

static size_t pixel_index(const gcnsim_draw *draw, size_t item) {
    const gcnsim_quad *quad = &draw->quads[item / QUAD_PIXELS];
    return (quad->y + item % QUAD_PIXELS / 2) * draw->width + quad->x + item % 2;
}

// The background alone would look like a shader that drew it.
static gcnsim_status warn_if_blank(const struct shading *shading, unsigned shown, gcnsim_error *error) {
    if (exported_channels(shading, shown))
        return GCNSIM_OK;
    for (unsigned target = GCNSIM_TARGET_MRT0; target <= GCNSIM_TARGET_MRTZ; target++) {
        if (!exported_channels(shading, target))
            continue;
        refuse(error,
               "gcnsim: warning: the picture shows %s, to which nothing was exported; 'show' can choose %s",
               name_export_target(shown).text, name_export_target(target).text);
        add_warning(&shading->run->result, error->message);
        break;
    }
    return GCNSIM_OK;
}

gcnsim_status paint(const struct shading *shading, struct picture *picture, gcnsim_error *error) {
    unsigned target = 0;
    TRY(create_picture(shading->draw.width, shading->draw.height, false, picture, error));
    TRY(read_shown_target(shading, &target, error));
    TRY(clear(shading, picture, error));
    TRY(warn_if_blank(shading, target, error));
    for (size_t item = 0; item < shading->item_count; item++) {
        if (!gcnsim_is_valid(shading->exports, item))
            continue;
        gcnsim_export export = gcnsim_read_export(shading->exports, item, target);
        if (export.channels)
            paint_pixel(&shading->shader, target, export,
                        &picture->pixels[pixel_index(&shading->draw, item) * CHANNELS]);
    }
    return GCNSIM_OK;
}

size_t item_at_pixel(const struct shading *shading, uint64_t x, uint64_t y) {
    size_t found = SIZE_MAX;
    for (size_t i = shading->draw.quad_count; i--;) {
        const gcnsim_quad *quad = &shading->draw.quads[i];
        uint64_t corner = x - quad->x + 2 * (y - quad->y);
        if (x - quad->x > 1 || y - quad->y > 1 || !(quad->coverage >> corner & 1))
            continue;
        if (gcnsim_is_valid(shading->exports, i * QUAD_PIXELS + corner))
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
    gcnsim_status status =
        path ? blame(file, read_picture(path, picture, error), error) : refuse_no_memory(error);
    free(path);
    return status;
}

// In steps of 1/255. Without 'within', the case's absolute tolerance serves.
static gcnsim_status read_within(const struct shading *shading, const struct node *node, uint64_t *steps,
                                 gcnsim_error *error) {
    struct tolerance tolerance;
    TRY(read_case_tolerance(shading->run->test, &tolerance, error));
    if (tolerance.absolute >= 1 && !lookup(node, "within"))
        return refuse_at(node, error,
                         "any picture would pass with an 'abs' of %g, since channels run from 0 to 1; "
                         "'within: 2' beside 'file' allows 2/255",
                         tolerance.absolute);
    *steps = (uint64_t)fmin(tolerance.absolute * UINT8_MAX, UINT8_MAX);
    shading->run->has_compared_floats |= tolerance.absolute > 0 && !lookup(node, "within");
    return read_count(lookup(node, "within"), 0, UINT8_MAX - 1, steps, error);
}

// Turns `expected` into the picture of the difference: wrong pixels are red, and the rest a dim grey.
static struct difference compare(struct picture *expected, const struct picture *actual, uint64_t within,
                                 uint8_t worst_expected[CHANNELS]) {
    struct difference difference = {0};
    for (size_t i = 0; i < (size_t)actual->width * actual->height; i++) {
        uint8_t *want = &expected->pixels[i * CHANNELS];
        unsigned steps = 0;
        for (unsigned channel = 0; channel < CHANNELS; channel++) {
            unsigned off = (unsigned)abs(want[channel] - actual->pixels[i * CHANNELS + channel]);
            steps = off > steps ? off : steps;
        }
        if (steps > difference.steps) {
            difference = (struct difference){difference.wrong, i, steps};
            memcpy(worst_expected, want, CHANNELS);
        }
        difference.wrong += steps > within;
        uint8_t grey = steps > within ? 0 : (uint8_t)((want[0] + want[1] + want[2]) / 9);
        memcpy(want, (uint8_t[]){steps > within ? (uint8_t)(128 + steps / 2) : grey, grey, grey, UINT8_MAX},
               CHANNELS);
    }
    return difference;
}

// Counts from 1 among the cases that start on its line.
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
        snprintf(hash, sizeof hash, ".%08x", hash_text(path, false));
    if (place_in_line(run->test) > 1)
        snprintf(place, sizeof place, "-%u", place_in_line(run->test));
    memcpy(target, run->result.target, sizeof target);
    for (char *colon; (colon = strchr(target, ':'));)
        *colon = '_';
    snprintf(name, size, "%.*s%s.%u%s.%s", stem, file, hash, run->test->node->line, place, target);
}

// Into the current folder, under a name that no other file, case or target has.
static void save(FILE *stream, const struct shading *shading, const char *what,
                 const struct picture *picture) {
    char name[232], path[256];
    name_pictures(shading->run, name, sizeof name);
    snprintf(path, sizeof path, "%s.%s.png", name, what);
    gcnsim_error error;
    bool is_saved = write_picture(path, picture, &error) == GCNSIM_OK;
    print_safely(stream, "%s: %s\n", what, is_saved ? path : error.message);
}

static gcnsim_status judge_pictures(const struct shading *shading, const struct node *node,
                                    struct picture *expected, const struct picture *actual,
                                    gcnsim_error *error) {
    struct test_result *result = &shading->run->result;
    uint64_t within = 0;
    TRY(read_within(shading, node, &within, error));
    if (expected->width != actual->width || expected->height != actual->height)
        return refuse_at(node, error, "%s is %u by %u pixels, but 'size' is %u by %u", file_of(node)->text,
                         expected->width, expected->height, actual->width, actual->height);
    uint8_t want[CHANNELS] = {0};
    struct difference difference = compare(expected, actual, within, want);
    if (!difference.wrong)
        return GCNSIM_OK;
    struct failure *failure = add_failure(result, node, "the picture is more than %u/255 off in %zu pixel%s",
                                          (unsigned)within, difference.wrong, plural(difference.wrong));
    if (!failure)
        return refuse_no_memory(error);
    size_t x = difference.worst % actual->width, y = difference.worst / actual->width;
    const uint8_t *got = &actual->pixels[difference.worst * CHANNELS];
    unsigned target = 0;
    TRY(read_shown_target(shading, &target, error));
    place_at_export(shading, item_at_pixel(shading, x, y), target, failure);
    FILE *text = open_text_stream(&failure->detail, NULL);
    fprintf(text, "worst is pixel %zu,%zu: expected %u,%u,%u,%u, actual %u,%u,%u,%u\n", x, y, want[0],
            want[1], want[2], want[3], got[0], got[1], got[2], got[3]);
    save(text, shading, "actual", actual);
    save(text, shading, "difference", expected);
    fclose(text);
    return GCNSIM_OK;
}

gcnsim_status expect_picture(const struct shading *shading, const struct node *node, gcnsim_error *error) {
    struct picture expected, actual = {0};
    gcnsim_status status = read_expected_picture(node, &expected, error);
    if (status == GCNSIM_OK)
        status = paint(shading, &actual, error);
    if (status == GCNSIM_OK)
        status = judge_pictures(shading, node, &expected, &actual, error);
    free_picture(&expected);
    free_picture(&actual);
    return status;
}
