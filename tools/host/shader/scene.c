// What a pixel shader works on: one wave that the settings describe, or the primitives of a picture.
#include "host/base/failure.h"
#include "host/settings/pattern.h"
#include "host/shader/exports.h"
#include "host/shader/setup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WAVE_SIDE = 8, WAVE_QUADS = GCNSIM_LANES / QUAD_PIXELS, DEFAULT_SIDE = 256 };

// The value of the first of three settings that has one, or NULL.
static const struct node *any_value(struct setting first, struct setting second, struct setting third) {
    return value_of(first) ? value_of(first) : value_of(second) ? value_of(second) : value_of(third);
}

static const struct node *any_wave_value(const struct stage_settings *settings) {
    return any_value(settings->barycentrics, settings->coverage, settings->primitives);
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

// Converts x and y in pixels, depth and w to clip space.
static void place_vertex(const gcnsim_draw *draw, const double at[CHANNELS], float position[CHANNELS]) {
    position[0] = (float)((2 * at[0] / draw->width - 1) * at[3]);
    position[1] = (float)((2 * at[1] / draw->height - 1) * at[3]);
    position[2] = (float)(at[2] * at[3]);
    position[3] = (float)at[3];
}

// Every primitive gets the same rectangle.
static gcnsim_status place_rectangles(const struct stage_setup *setup, const struct node *node,
                                      gcnsim_error *error) {
    gcnsim_draw *draw = &setup->stage->draw;
    double box[CHANNELS] = {0, 0, draw->width, draw->height};
    if (node)
        TRY(read_reals(node, CHANNELS, box, "a rectangle as x, y, width and height", error));
    float *positions;
    TRY(allocate_floats(setup->request->memory, draw->primitive_count * PRIMITIVE_VERTICES * CHANNELS,
                        &positions, error));
    for (size_t i = 0; i < draw->primitive_count * PRIMITIVE_VERTICES; i++) {
        size_t corner = i % PRIMITIVE_VERTICES;
        const double at[] = {box[0] + (corner == 1 ? box[2] : 0), box[1] + (corner == 2 ? box[3] : 0), 0, 1};
        place_vertex(draw, at, &positions[i * CHANNELS]);
    }
    draw->positions = positions;
    draw->are_rectangles = true;
    return GCNSIM_OK;
}

static gcnsim_status place_triangles(const struct stage_setup *setup, const struct node *node,
                                     gcnsim_error *error) {
    gcnsim_draw *draw = &setup->stage->draw;
    if (node->kind != NODE_LIST || !node->count || node->count % PRIMITIVE_VERTICES)
        return refuse_at(node, error,
                         "give three vertices for each triangle, as in [[0, 0], [8, 0], [0, 8]]");
    float *positions;
    TRY(allocate_floats(setup->request->memory, node->count * CHANNELS, &positions, error));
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

// Rewrites 640x480 as 640,480. A hex number such as 0x40 stays as it is.
static struct node replace_cross(const struct node *node, char *text, size_t size) {
    struct node changed = *node;
    const char *cross = strchr(node->text, 'x');
    if (cross && *node->text != '0' && !strchr(node->text, ',') && strlen(node->text) < size) {
        snprintf(text, size, "%.*s,%s", (int)(cross - node->text), node->text, cross + 1);
        changed.text = text;
    }
    return changed;
}

gcnsim_status read_picture_size(const struct stage_setup *setup, const uint32_t default_size[2],
                                uint32_t size[2], gcnsim_error *error) {
    const struct node *node = value_of(setup->settings->size);
    uint64_t sizes[3] = {DEFAULT_SIDE, DEFAULT_SIDE};
    if (node) {
        unsigned count;
        char text[32];
        struct node with_comma = replace_cross(node, text, sizeof text);
        TRY(read_sizes(&with_comma, 1, MAX_PICTURE_SIDE, sizes, &count, error));
        if (count != 2)
            return refuse_at(node, error, "give a width and a height");
    } else if (default_size[0]) {
        sizes[0] = default_size[0];
        sizes[1] = default_size[1];
    }
    size[0] = (uint32_t)sizes[0];
    size[1] = (uint32_t)sizes[1];
    return GCNSIM_OK;
}

static gcnsim_status read_primitives(const struct stage_setup *setup, gcnsim_error *error) {
    const struct node *triangles = value_of(setup->settings->triangles);
    const struct node *rectangle = value_of(setup->settings->rectangle);
    if (triangles && rectangle)
        return refuse_at(rectangle, error, "give 'triangles' or 'rectangle', but not both");
    if (triangles)
        TRY(place_triangles(setup, triangles, error));
    else if (!any_wave_value(setup->settings))
        setup->stage->draw.primitive_count = 1;
    TRY(read_attributes(setup, error));
    return triangles ? GCNSIM_OK : place_rectangles(setup, rectangle, error);
}

static gcnsim_status read_barycentrics(const struct stage_setup *setup, const struct node *node,
                                       gcnsim_error *error) {
    if (node->kind != NODE_LIST || node->count != 2)
        return refuse_at(node, error, "give I and J, each as one value or as a list of lanes");
    float *barycentrics;
    TRY(allocate_floats(setup->request->memory, (size_t)2 * GCNSIM_LANES, &barycentrics, error));
    for (unsigned i = 0; i < 2; i++) {
        const struct shape shape = {i ? "J" : "I",           LAYOUT_LANES,
                                    .count = GCNSIM_LANES,   .width = sizeof(float),
                                    .type = GCNSIM_TYPE_F32, .seed = i};
        float lanes[GCNSIM_LANES] = {0};
        TRY(write_given_values(setup->request->memory, node->items[i], &shape, lanes, error));
        for (unsigned lane = 0; lane < GCNSIM_LANES; lane++)
            barycentrics[2 * lane + i] = lanes[lane];
    }
    setup->stage->draw.barycentrics = barycentrics;
    return GCNSIM_OK;
}

// The wave is a square of pixels. By default its primitives share the quads evenly.
static gcnsim_status read_wave(const struct stage_setup *setup, gcnsim_error *error) {
    gcnsim_draw *draw = &setup->stage->draw;
    const struct node *owners = value_of(setup->settings->primitives);
    const struct node *barycentrics = value_of(setup->settings->barycentrics);
    draw->width = draw->height = WAVE_SIDE;
    TRY(read_attributes(setup, error));
    TRY(place_rectangles(setup, NULL, error));
    draw->quad_count = owners ? item_count(owners) : WAVE_QUADS;
    if (!draw->quad_count || draw->quad_count > WAVE_QUADS || draw->primitive_count > WAVE_QUADS)
        return refuse_at(owners ? owners : setup->stage->place, error,
                         "a wave has 1 to %d quads, and at most a primitive for each", WAVE_QUADS);
    uint64_t coverage = UINT64_MAX;
    TRY(read_count(value_of(setup->settings->coverage), 1, UINT64_MAX, &coverage, error));
    gcnsim_quad *quads = allocate(WAVE_QUADS, sizeof *quads);
    draw->quads = quads;
    for (size_t i = 0; i < draw->quad_count; i++) {
        uint64_t owner = i * draw->primitive_count / WAVE_QUADS;
        TRY(read_count(owners ? item_at(owners, i) : NULL, 0, UINT32_MAX, &owner, error));
        if (owner >= draw->primitive_count)
            return refuse_at(owners, error,
                             "the attributes have no values for primitive %u; each needs three more",
                             (unsigned)owner);
        quads[i] = (gcnsim_quad){(uint32_t)owner, (uint16_t)(2 * i % WAVE_SIDE),
                                 (uint16_t)(2 * i / WAVE_SIDE * 2), coverage >> QUAD_PIXELS * i & 0xf};
    }
    return barycentrics ? read_barycentrics(setup, barycentrics, error) : GCNSIM_OK;
}

static gcnsim_status read_picture_scene(const struct stage_setup *setup, const uint32_t default_size[2],
                                        gcnsim_error *error) {
    const struct stage_settings *settings = setup->settings;
    if (any_wave_value(settings) && !setup->is_for_picture)
        return refuse_at(any_wave_value(settings), error,
                         "this describes one wave, but the case draws a picture");
    uint32_t size[2];
    TRY(read_picture_size(setup, default_size, size, error));
    setup->stage->draw.width = size[0];
    setup->stage->draw.height = size[1];
    if (!value_of(settings->vertex_shader))
        return read_primitives(setup, error);
    const struct node *stray = any_value(settings->attributes, settings->triangles, settings->rectangle);
    if (stray)
        return refuse_at(stray, error,
                         "the vertex shader gives the positions and the attributes, so leave this out");
    return GCNSIM_OK;
}

static gcnsim_status read_shown_target(const struct stage_setup *setup, gcnsim_error *error) {
    const struct node *node = value_of(setup->settings->show);
    struct export_name name = {GCNSIM_TARGET_MRT0, .channel = -1};
    struct shader_output output;
    if (node && find_named_output(setup->stage->module, node->text, &output))
        name.target = output.target;
    else if (node &&
             (!parse_export_name(node->text, &name) || name.channel >= 0 || name.target > GCNSIM_TARGET_MRTZ))
        return refuse_at(node, error, "a picture shows one of mrt0 to mrt7, or mrtz%s",
                         setup->stage->module ? ", or an output by its name" : "");
    setup->request->shown_target = name.target;
    setup->stage->shader.shown_targets = 1U << name.target;
    return GCNSIM_OK;
}

static gcnsim_status read_background(const struct node *node, uint8_t color[CHANNELS], gcnsim_error *error) {
    if (!node)
        return GCNSIM_OK;
    if (item_count(node) != 3 && item_count(node) != CHANNELS)
        return refuse_at(node, error, "give red, green, blue and maybe alpha, each from 0 to 1");
    color[3] = UINT8_MAX;
    for (size_t i = 0; i < node->count; i++) {
        double value;
        TRY(read_real(node->items[i], &value, error));
        if (!(value >= 0 && value <= 1))
            return refuse_at(node->items[i], error, "a channel runs from 0 to 1, so it cannot be %.40s",
                             node->items[i]->text);
        color[i] = gcnsim_channel_to_byte(value);
    }
    return GCNSIM_OK;
}

gcnsim_status read_front(const struct stage_setup *setup, bool *is_counterclockwise, gcnsim_error *error) {
    static const char *const windings[] = {"clockwise", "counterclockwise", NULL};
    unsigned winding = 0;
    TRY(read_choice(value_of(setup->settings->front), windings, &winding, error));
    *is_counterclockwise = winding;
    return GCNSIM_OK;
}

gcnsim_status read_scene(const struct stage_setup *setup, const struct shader_settings *all,
                         gcnsim_error *error) {
    const struct stage_settings *settings = setup->settings;
    TRY(read_front(setup, &setup->stage->draw.is_front_counterclockwise, error));
    bool is_painted = all->is_for_picture || all->expects_picture;
    setup->stage->has_picture = is_painted || value_of(settings->vertex_shader) ||
                                any_value(settings->size, settings->triangles, settings->rectangle);
    TRY(setup->stage->has_picture ? read_picture_scene(setup, all->default_size, error)
                                  : read_wave(setup, error));
    if (!is_painted)
        return GCNSIM_OK;
    TRY(read_shown_target(setup, error));
    return read_background(value_of(settings->background), setup->request->background, error);
}
