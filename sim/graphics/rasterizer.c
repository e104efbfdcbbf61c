// From primitives to quads. A pixel is covered if its centre is inside, or on a top or left edge.
#include "sim/graphics/primitive.h"
#include "sim/graphics/shader_run.h"
#include "sim/support/error.h"

#include <math.h>
#include <stdlib.h>

enum {
    SUBPIXELS = 256,  // vertices snap to this grid
    GUARD_BAND = 64,  // in clip space; it keeps the products below within 64 bits
    MAX_CORNERS = 64, // a rectangle's four, if rounding let each of the four clips double them
};

struct corner {
    double x, y, w;
};

struct polygon {
    unsigned count;
    struct corner corners[MAX_CORNERS];
};

struct outline {
    unsigned count;
    int64_t x[MAX_CORNERS], y[MAX_CORNERS]; // in subpixels
};

// Pixels from `begin` up to `end`.
struct run {
    int64_t begin, end;
};

struct quad_list {
    gcnsim_quad *items; // NULL while they are only counted
    size_t count;
};

static struct polygon polygon_of(const gcnsim_draw *draw, size_t primitive) {
    struct corner v[PRIMITIVE_VERTICES];
    for (unsigned i = 0; i < PRIMITIVE_VERTICES; i++) {
        const float *position = position_of(draw, primitive, i);
        v[i] = (struct corner){position[0], position[1], position[3]};
    }
    if (!draw->are_rectangles)
        return (struct polygon){3, {v[0], v[1], v[2]}};
    struct corner opposite = {v[1].x + v[2].x - v[0].x, v[1].y + v[2].y - v[0].y, v[1].w + v[2].w - v[0].w};
    return (struct polygon){4, {v[0], v[1], opposite, v[2]}};
}

static double distance_inside(struct corner corner, unsigned side) {
    double coordinate = side < 2 ? corner.x : corner.y;
    return GUARD_BAND * corner.w + (side % 2 ? coordinate : -coordinate);
}

// Interpolates from the inner corner, so that two primitives cut a shared edge at exactly the same point.
static struct corner crossing(struct corner inner, struct corner outer, unsigned side) {
    double t = distance_inside(inner, side) / (distance_inside(inner, side) - distance_inside(outer, side));
    return (struct corner){inner.x + t * (outer.x - inner.x), inner.y + t * (outer.y - inner.y),
                           inner.w + t * (outer.w - inner.w)};
}

static struct polygon cut(const struct polygon *polygon, unsigned side) {
    struct polygon kept = {0};
    for (unsigned i = 0; i < polygon->count; i++) {
        struct corner from = polygon->corners[i], to = polygon->corners[(i + 1) % polygon->count];
        bool starts_inside = distance_inside(from, side) >= 0;
        if (starts_inside)
            kept.corners[kept.count++] = from;
        if (starts_inside != (distance_inside(to, side) >= 0))
            kept.corners[kept.count++] = starts_inside ? crossing(from, to, side) : crossing(to, from, side);
    }
    return kept;
}

static int64_t snap(double coordinate, uint32_t size) {
    return llround((fmin(fmax(coordinate, -GUARD_BAND), GUARD_BAND) + 1) * size / 2 * SUBPIXELS);
}

// The four sides of the guard band also cut off whatever is behind the eye.
static struct outline outline_of(const gcnsim_draw *draw, size_t primitive) {
    struct polygon polygon = polygon_of(draw, primitive);
    for (unsigned side = 0; side < 4; side++)
        polygon = cut(&polygon, side);
    struct outline outline = {.count = polygon.count};
    for (unsigned i = 0; i < polygon.count; i++) {
        outline.x[i] = snap(polygon.corners[i].x / polygon.corners[i].w, draw->width);
        outline.y[i] = snap(polygon.corners[i].y / polygon.corners[i].w, draw->height);
    }
    return outline;
}

// The first pixel whose centre is at or beyond numerator / denominator subpixels, kept within 0 to `size`.
static int64_t first_pixel_from(int64_t numerator, int64_t denominator, uint32_t size) {
    int64_t past_centre = numerator - denominator * (SUBPIXELS / 2), pixel = denominator * SUBPIXELS;
    return past_centre <= 0 ? 0 : (int64_t)min_u64((uint64_t)((past_centre + pixel - 1) / pixel), size);
}

static void include(struct run *run, int64_t pixel) {
    run->begin = pixel < run->begin ? pixel : run->begin;
    run->end = pixel > run->end ? pixel : run->end;
}

static struct run run_in_row(const gcnsim_draw *draw, const struct outline *outline, int64_t row) {
    struct run run = {INT64_MAX, 0};
    int64_t y = row * SUBPIXELS + SUBPIXELS / 2;
    for (unsigned i = 0; row < draw->height && i < outline->count; i++) {
        unsigned next = (i + 1) % outline->count;
        unsigned top = outline->y[i] < outline->y[next] ? i : next, bottom = i + next - top;
        if (y < outline->y[top] || y >= outline->y[bottom])
            continue;
        int64_t height = outline->y[bottom] - outline->y[top];
        int64_t x = outline->x[top] * height + (outline->x[bottom] - outline->x[top]) * (y - outline->y[top]);
        include(&run, first_pixel_from(x, height, draw->width));
    }
    return run;
}

static gcnsim_status add_two_rows(struct quad_list *quads, gcnsim_quad quad, const struct run rows[2],
                                  gcnsim_error *error) {
    struct run both = {INT64_MAX, 0};
    for (unsigned row = 0; row < 2; row++) {
        if (rows[row].begin < rows[row].end) {
            include(&both, rows[row].begin);
            include(&both, rows[row].end);
        }
    }
    for (int64_t x = both.begin & ~1; x < both.end; x += 2) {
        quad.x = (uint16_t)x;
        quad.coverage = 0;
        for (unsigned corner = 0; corner < 4; corner++)
            if (x + corner % 2 >= rows[corner / 2].begin && x + corner % 2 < rows[corner / 2].end)
                quad.coverage |= 1 << corner;
        if (quad.coverage && quads->count == MAX_ITEMS / 4)
            return fail(error, GCNSIM_ERROR, "the primitives cover more than the limit of %d pixels",
                        MAX_ITEMS);
        if (quad.coverage && quads->items)
            quads->items[quads->count] = quad;
        quads->count += quad.coverage != 0;
    }
    return GCNSIM_OK;
}

static gcnsim_status add_primitive(struct quad_list *quads, const gcnsim_draw *draw, size_t primitive,
                                   gcnsim_error *error) {
    // This also drops a primitive with an infinite or NaN coordinate.
    if (!set_up_primitive(draw, primitive).has_area)
        return GCNSIM_OK;
    struct outline outline = outline_of(draw, primitive);
    struct run rows = {INT64_MAX, 0};
    for (unsigned i = 0; i < outline.count; i++)
        include(&rows, first_pixel_from(outline.y[i], 1, draw->height));
    for (int64_t y = rows.begin & ~1; y < rows.end; y += 2) {
        const struct run runs[2] = {run_in_row(draw, &outline, y), run_in_row(draw, &outline, y + 1)};
        TRY(add_two_rows(quads, (gcnsim_quad){.primitive = (uint32_t)primitive, .y = (uint16_t)y}, runs,
                         error));
    }
    return GCNSIM_OK;
}

static gcnsim_status add_primitives(struct quad_list *quads, const gcnsim_draw *draw, gcnsim_error *error) {
    for (size_t i = 0; i < draw->primitive_count; i++)
        TRY(add_primitive(quads, draw, i, error));
    return GCNSIM_OK;
}

// Counting comes first, so that a draw past the limit is refused before it takes memory.
gcnsim_status gcnsim_rasterize(const gcnsim_draw *draw, gcnsim_quad **quads, size_t *count,
                               gcnsim_error *error) {
    struct quad_list counted = {0};
    *quads = NULL;
    *count = 0;
    TRY(check_draw(draw, error));
    TRY(add_primitives(&counted, draw, error));
    *quads = calloc(counted.count + 1, sizeof **quads);
    if (!*quads)
        return fail_no_memory(error);
    *count = counted.count;
    return add_primitives(&(struct quad_list){*quads, 0}, draw, error);
}
