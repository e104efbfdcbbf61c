// What a pixel shader works on: one wave as the case spells it out, or the primitives of a picture.
#include "host/base/failure.h"
#include "test/pattern.h"
#include "test/shading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WAVE_SIDE = 8, WAVE_QUADS = GCNSIM_LANES / QUAD_PIXELS, DEFAULT_SIDE = 256 };

static const char *const wave_keys[] = {"barycentrics", "coverage", "primitives", NULL};
static const char *const picture_keys[] = {"size", "triangles", "rectangle", "vertex_shader", NULL};

static const struct node *any_setting(const struct test_case *test, const char *const *keys) {
    while (keys[1] && !setting(test, *keys))
        keys++;
    return setting(test, *keys);
}

static gcnsim_status allocate_floats(const struct shading *shading, size_t count, float **floats,
                                     gcnsim_error *error) {
    void *memory = NULL;
    TRY(allocate_for_run(shading->run, (count + 1) * sizeof **floats, &memory, error));
    *floats = memory;
    return GCNSIM_OK;
}

static gcnsim_status read_reals(const struct node *list, size_t least, double reals[CHANNELS],
                                const char *what, gcnsim_error *error) {
    if (list->kind != NODE_LIST || list->count < least || list->count > CHANNELS)
        return refuse_at(list, error, "give %s", what);
    for (size_t i = 0; i < list->count; i++) {
        TRY(read_real(list->items[i], &reals[i], error));
        if (!isfinite((float)reals[i]))
            return refuse_at(list->items[i], error, "a coordinate must be finite");
    }
    return GCNSIM_OK;
}

// From x and y in pixels, depth and w, to clip space.
static void place_vertex(const gcnsim_draw *draw, const double at[CHANNELS], float position[CHANNELS]) {
    position[0] = (float)((2 * at[0] / draw->width - 1) * at[3]);
    position[1] = (float)((2 * at[1] / draw->height - 1) * at[3]);
    position[2] = (float)(at[2] * at[3]);
    position[3] = (float)at[3];
}

// Every primitive gets the same rectangle.
static gcnsim_status place_rectangles(struct shading *shading, const struct node *node, gcnsim_error *error) {
    gcnsim_draw *draw = &shading->draw;
    double box[CHANNELS] = {0, 0, draw->width, draw->height};
    if (node)
        TRY(read_reals(node, CHANNELS, box, "a rectangle as x, y, width and height", error));
    float *positions;
    TRY(allocate_floats(shading, draw->primitive_count * PRIMITIVE_VERTICES * CHANNELS, &positions, error));
    for (size_t i = 0; i < draw->primitive_count * PRIMITIVE_VERTICES; i++) {
        size_t corner = i % PRIMITIVE_VERTICES;
        const double at[] = {box[0] + (corner == 1 ? box[2] : 0), box[1] + (corner == 2 ? box[3] : 0), 0, 1};
        place_vertex(draw, at, &positions[i * CHANNELS]);
    }
    draw->positions = positions;
    draw->are_rectangles = true;
    return GCNSIM_OK;
}

static gcnsim_status place_triangles(struct shading *shading, const struct node *node, gcnsim_error *error) {
    gcnsim_draw *draw = &shading->draw;
    if (node->kind != NODE_LIST || !node->count || node->count % PRIMITIVE_VERTICES)
        return refuse_at(node, error,
                         "give three vertices for each triangle, as in [[0, 0], [8, 0], [0, 8]]");
    float *positions;
    TRY(allocate_floats(shading, node->count * CHANNELS, &positions, error));
    for (size_t i = 0; i < node->count; i++) {
        double at[CHANNELS] = {0, 0, 0, 1};
        TRY(read_reals(node->items[i], 2, at,
                       "a vertex as x and y in pixels, then depth and w if it has them", error));
        if (at[3] <= 0)
            return refuse_at(node->items[i], error, "w must be more than 0");
        place_vertex(draw, at, &positions[i * CHANNELS]);
    }
    draw->positions = positions;
    draw->primitive_count = node->count / PRIMITIVE_VERTICES;
    return GCNSIM_OK;
}

static void find_parameters(gcnsim_draw *draw, const struct shading *vertices) {
    for (unsigned parameter = 0; parameter < GCNSIM_MAX_ATTRIBUTES; parameter++) {
        unsigned channels = exported_channels(vertices, GCNSIM_TARGET_PARAM0 + parameter);
        draw->missing_channels[parameter] = (uint8_t)(0xf & ~channels);
        draw->parameter_count = channels ? parameter + 1 : draw->parameter_count;
    }
}

static gcnsim_status take_vertices(struct shading *shading, const struct shading *vertices,
                                   gcnsim_error *error) {
    gcnsim_draw *draw = &shading->draw;
    const struct node *own =
        any_setting(&shading->test, (const char *const[]){"attributes", "triangles", "rectangle", NULL});
    if (own)
        return refuse_at(own, error,
                         "the vertex shader gives the positions and the attributes, so leave this out");
    find_parameters(draw, vertices);
    float *positions, *parameters;
    TRY(allocate_floats(shading, vertices->item_count * CHANNELS, &positions, error));
    TRY(allocate_floats(shading, vertices->item_count * draw->parameter_count * CHANNELS, &parameters,
                        error));
    draw->positions = positions;
    draw->parameters = parameters;
    draw->primitive_count = vertices->item_count / PRIMITIVE_VERTICES;
    for (size_t item = 0; item < vertices->item_count; item++, positions += CHANNELS) {
        gcnsim_export position = gcnsim_read_export(vertices->exports, item, GCNSIM_TARGET_POS0);
        if (!position.channels)
            return refuse_at(vertices->test.node, error, "vertex %zu exported nothing to pos0", item);
        memcpy(positions, position.values, sizeof position.values);
        positions[3] = position.channels >> 3 ? positions[3] : 1;
        for (unsigned i = 0; i < draw->parameter_count; i++, parameters += CHANNELS) {
            gcnsim_export parameter = gcnsim_read_export(vertices->exports, item, GCNSIM_TARGET_PARAM0 + i);
            memcpy(parameters, parameter.values, sizeof parameter.values);
        }
    }
    return GCNSIM_OK;
}

// 640x480 is 640,480, but 0x40 is a number.
static struct node replace_cross(const struct node *node, char *text, size_t size) {
    struct node changed = *node;
    const char *cross = strchr(node->text, 'x');
    if (cross && *node->text != '0' && !strchr(node->text, ',') && strlen(node->text) < size) {
        snprintf(text, size, "%.*s,%s", (int)(cross - node->text), node->text, cross + 1);
        changed.text = text;
    }
    return changed;
}

static gcnsim_status read_size(struct shading *shading, const struct node *expected, gcnsim_error *error) {
    const struct node *node = setting(&shading->test, "size");
    uint64_t sizes[3] = {DEFAULT_SIDE, DEFAULT_SIDE};
    if (node) {
        unsigned count;
        char text[32];
        struct node with_comma = replace_cross(node, text, sizeof text);
        TRY(read_sizes(&with_comma, 1, MAX_PICTURE_SIDE, sizes, &count, error));
        if (count != 2)
            return refuse_at(node, error, "give a width and a height");
    } else if (expected) {
        struct picture picture;
        TRY(read_expected_picture(expected, &picture, error));
        sizes[0] = picture.width;
        sizes[1] = picture.height;
        free_picture(&picture);
    }
    shading->draw.width = (uint32_t)sizes[0];
    shading->draw.height = (uint32_t)sizes[1];
    return GCNSIM_OK;
}

static gcnsim_status read_primitives(struct shading *shading, gcnsim_error *error) {
    const struct node *triangles = setting(&shading->test, "triangles");
    const struct node *rectangle = setting(&shading->test, "rectangle");
    if (triangles && rectangle)
        return refuse_at(rectangle, error, "give 'triangles' or 'rectangle', but not both");
    if (triangles)
        TRY(place_triangles(shading, triangles, error));
    else if (!any_setting(&shading->test, wave_keys))
        shading->draw.primitive_count = 1;
    TRY(read_attributes(shading, error));
    return triangles ? GCNSIM_OK : place_rectangles(shading, rectangle, error);
}

static gcnsim_status read_barycentrics(struct shading *shading, const struct node *node,
                                       gcnsim_error *error) {
    if (node->kind != NODE_LIST || node->count != 2)
        return refuse_at(node, error, "give I and J, each as one value or as a list of lanes");
    float *barycentrics;
    TRY(allocate_floats(shading, (size_t)2 * GCNSIM_LANES, &barycentrics, error));
    for (unsigned i = 0; i < 2; i++) {
        const struct shape shape = {i ? "J" : "I",           LAYOUT_LANES,
                                    .count = GCNSIM_LANES,   .width = sizeof(float),
                                    .type = GCNSIM_TYPE_F32, .seed = i};
        struct pattern pattern;
        float lanes[GCNSIM_LANES] = {0};
        gcnsim_status status = read_given_pattern(shading->run, node->items[i], &shape, &pattern, error);
        if (status == GCNSIM_OK)
            apply_pattern(&pattern, lanes);
        free_pattern(&pattern);
        TRY(status);
        for (unsigned lane = 0; lane < GCNSIM_LANES; lane++)
            barycentrics[2 * lane + i] = lanes[lane];
    }
    shading->draw.barycentrics = barycentrics;
    return GCNSIM_OK;
}

// The wave is a square of pixels. Unless the case says otherwise, its primitives share the quads evenly.
static gcnsim_status read_wave(struct shading *shading, gcnsim_error *error) {
    gcnsim_draw *draw = &shading->draw;
    const struct node *owners = setting(&shading->test, "primitives");
    const struct node *barycentrics = setting(&shading->test, "barycentrics");
    draw->width = draw->height = WAVE_SIDE;
    TRY(read_attributes(shading, error));
    TRY(place_rectangles(shading, NULL, error));
    draw->quad_count = owners ? item_count(owners) : WAVE_QUADS;
    if (!draw->quad_count || draw->quad_count > WAVE_QUADS || draw->primitive_count > WAVE_QUADS)
        return refuse_at(owners ? owners : shading->test.node, error,
                         "a wave has 1 to %d quads, and at most a primitive for each", WAVE_QUADS);
    uint64_t coverage = UINT64_MAX;
    TRY(read_count(setting(&shading->test, "coverage"), 1, UINT64_MAX, &coverage, error));
    shading->quads = calloc(WAVE_QUADS, sizeof *shading->quads);
    if (!shading->quads)
        return refuse_no_memory(error);
    for (size_t i = 0; i < draw->quad_count; i++) {
        uint64_t owner = i * draw->primitive_count / WAVE_QUADS;
        TRY(read_count(owners ? item_at(owners, i) : NULL, 0, UINT32_MAX, &owner, error));
        if (owner >= draw->primitive_count)
            return refuse_at(owners, error,
                             "the attributes have no values for primitive %u; each needs three more",
                             (unsigned)owner);
        shading->quads[i] =
            (gcnsim_quad){(uint32_t)owner, (uint16_t)(2 * i % WAVE_SIDE), (uint16_t)(2 * i / WAVE_SIDE * 2),
                          coverage >> QUAD_PIXELS * i & 0xf};
    }
    return barycentrics ? read_barycentrics(shading, barycentrics, error) : GCNSIM_OK;
}

static gcnsim_status read_picture_scene(struct shading *shading, const struct shading *vertices,
                                        const struct node *expected, gcnsim_error *error) {
    const struct node *stray = any_setting(&shading->test, wave_keys);
    if (stray && !shading->is_for_picture)
        return refuse_at(stray, error, "this describes one wave, but the case draws a picture");
    TRY(read_size(shading, expected, error));
    TRY(vertices ? take_vertices(shading, vertices, error) : read_primitives(shading, error));
    return blame(shading->test.node,
                 gcnsim_rasterize(&shading->draw, &shading->quads, &shading->draw.quad_count, error), error);
}

gcnsim_status read_scene(struct shading *shading, const struct shading *vertices, gcnsim_error *error) {
    static const char *const windings[] = {"clockwise", "counterclockwise", NULL};
    unsigned winding = 0;
    TRY(read_choice(setting(&shading->test, "front"), windings, &winding, error));
    shading->draw.is_front_counterclockwise = winding;
    const struct node *expected = lookup(lookup(shading->test.node, "expect"), "picture");
    shading->has_picture = shading->is_for_picture || expected || any_setting(&shading->test, picture_keys);
    TRY(shading->has_picture ? read_picture_scene(shading, vertices, expected, error)
                             : read_wave(shading, error));
    if (shading->is_for_picture || expected) {
        unsigned shown = 0;
        TRY(read_shown_target(shading, &shown, error));
        shading->shader.shown_targets = 1U << shown;
    }
    shading->draw.quads = shading->quads;
    shading->item_count = shading->draw.quad_count * QUAD_PIXELS;
    return GCNSIM_OK;
}
