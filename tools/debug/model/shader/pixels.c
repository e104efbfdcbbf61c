#include "debug/model/shader/pixels.h"

#include "debug/model/internal.h"
#include "host/base/number.h"
#include "host/session/trace_sections.h"

#include <string.h>

const gcnsim_trace_stage *stage_of(gcnsim_trace *trace, uint64_t run) {
    const gcnsim_trace_stage *stage;
    gcnsim_error ignored;
    gcnsim_trace_read_stage(trace, run, &stage, &ignored);
    return stage;
}

bool find_pixel_of(const gcnsim_trace_stage *stage, size_t item, struct pixel *pixel) {
    if (item / QUAD_LANES >= stage->quad_count)
        return false;
    const gcnsim_quad *quad = &stage->quads[item / QUAD_LANES];
    *pixel = (struct pixel){quad->x + item % 2, quad->y + item % QUAD_LANES / 2};
    return true;
}

bool is_helper(const gcnsim_trace_stage *stage, size_t item) {
    return !(stage->quads[item / QUAD_LANES].coverage >> item % QUAD_LANES & 1);
}

bool is_discarded(const gcnsim_trace_stage *stage, size_t item) {
    return stage->discarded && stage->discarded[item / GCNSIM_LANES] >> item % GCNSIM_LANES & 1;
}

size_t next_fragment(const gcnsim_trace_stage *stage, struct pixel pixel, size_t first) {
    for (size_t i = first / QUAD_LANES; i < stage->quad_count; i++) {
        uint32_t across = pixel.x - stage->quads[i].x, down = pixel.y - stage->quads[i].y;
        size_t item = i * QUAD_LANES + across + 2 * (size_t)down;
        if (across < 2 && down < 2 && item >= first && !is_helper(stage, item))
            return item;
    }
    return NO_ITEM;
}

size_t visible_fragment(const gcnsim_trace_stage *stage, struct pixel pixel) {
    size_t found = NO_ITEM;
    for (size_t item = 0; (item = next_fragment(stage, pixel, item)) != NO_ITEM; item++)
        if (found == NO_ITEM || !is_discarded(stage, item) || is_discarded(stage, found))
            found = item;
    return found;
}

static void name_vertex(const gcnsim_vertices *vertices, size_t item, char text[LANE_TEXT_SIZE]) {
    size_t index = item % vertices->count, instance = item / vertices->count;
    size_t id = vertices->ids ? vertices->ids[index] : index;
    if (instance >= max_u64(vertices->instance_count, 1))
        snprintf(text, LANE_TEXT_SIZE, "no vertex");
    else if (vertices->instance_count > 1)
        snprintf(text, LANE_TEXT_SIZE, "vertex %zu of instance %zu", id, instance);
    else
        snprintf(text, LANE_TEXT_SIZE, "vertex %zu", id);
}

const char *name_item(const gcnsim_trace_stage *stage, size_t item, char text[LANE_TEXT_SIZE]) {
    struct pixel pixel;
    *text = '\0';
    if (find_pixel_of(stage, item, &pixel))
        snprintf(text, LANE_TEXT_SIZE, "%spixel %u,%u", is_helper(stage, item) ? "helper " : "", pixel.x,
                 pixel.y);
    else if (stage->quad_count)
        snprintf(text, LANE_TEXT_SIZE, "no pixel");
    else if (stage->vertices.count)
        name_vertex(&stage->vertices, item, text);
    return text;
}

const char *describe_fragment(const gcnsim_trace_stage *stage, size_t item, char text[LANE_TEXT_SIZE]) {
    static const char *const corners[] = {"top left", "top right", "bottom left", "bottom right"};
    *text = '\0';
    if (item / QUAD_LANES < stage->quad_count)
        snprintf(text, LANE_TEXT_SIZE, "quad %zu, %s, primitive %u%s", item % GCNSIM_LANES / QUAD_LANES,
                 corners[item % QUAD_LANES], stage->quads[item / QUAD_LANES].primitive,
                 is_discarded(stage, item) ? ", discarded" : "");
    return text;
}

unsigned main_target(const gcnsim_trace_stage *stage) {
    uint32_t shown = stage->shown_targets & (uint32_t)low_bits(GCNSIM_TARGET_MRTZ + 1);
    uint32_t targets = shown ? shown : stage->exported_targets;
    return targets ? (unsigned)__builtin_ctz(targets) : GCNSIM_TARGET_MRT0;
}

gcnsim_status parse_pixel(const char *text, struct pixel *pixel, gcnsim_error *error) {
    uint64_t x = 0, y = 0;
    bool overflows = false, also_overflows = false;
    const char *rest = parse_digits(text + strspn(text, "( "), &x, &overflows);
    rest = rest && strspn(rest, ", ") ? parse_digits(rest + strspn(rest, ", "), &y, &also_overflows) : NULL;
    if (!rest || rest[strspn(rest, ") ")] || overflows || also_overflows || x > UINT32_MAX || y > UINT32_MAX)
        return refuse(error, "'%.40s' is no pixel; give X,Y, counting from 0,0 at the top left", text);
    *pixel = (struct pixel){(uint32_t)x, (uint32_t)y};
    return GCNSIM_OK;
}

static gcnsim_status paint_background(gcnsim_trace *trace, uint64_t run, struct picture *picture,
                                      gcnsim_error *error) {
    const void *color;
    size_t size;
    TRY(gcnsim_trace_read_section(trace, run, BACKGROUND_SECTION, &color, &size, error));
    for (uint32_t y = 0; size == PIXEL_SIZE && y < picture->height; y++)
        for (uint32_t x = 0; x < picture->width; x++)
            memcpy(color_at(picture, x, y), color, PIXEL_SIZE);
    return GCNSIM_OK;
}

gcnsim_status paint_target(gcnsim_trace *trace, uint64_t run, unsigned target, struct picture *picture,
                           gcnsim_error *error) {
    const gcnsim_trace_stage *stage = stage_of(trace, run);
    const gcnsim_trace_colors *parts;
    *picture = (struct picture){0};
    TRY(gcnsim_trace_read_colors(trace, run, target, &parts, error));
    // A target that nothing was exported to shows only its background.
    if (!parts && (!stage->discarded || stage->exported_targets >> target & 1))
        return refuse(error, "the trace ends before the draw does, or had no room for its picture");
    TRY(create_picture(stage->width, stage->height, false, picture, error));
    if (target == main_target(stage))
        TRY(paint_background(trace, run, picture, error));
    struct pixel pixel;
    for (size_t item = 0; parts && find_pixel_of(stage, item, &pixel); item++) {
        const gcnsim_trace_colors *part = &parts[item / GCNSIM_LANES];
        if (part->painted >> item % GCNSIM_LANES & 1 && pixel.x < stage->width && pixel.y < stage->height)
            memcpy(color_at(picture, pixel.x, pixel.y), part->colors[item % GCNSIM_LANES], PIXEL_SIZE);
    }
    return GCNSIM_OK;
}

const struct expected_picture *debugger_expected_picture(struct debugger *debugger) {
    const struct cursor *cursor = &debugger->cursor;
    if (debugger->expecting_run == cursor->run)
        return &debugger->expected;
    const gcnsim_trace_stage *stage = stage_of(debugger->trace, cursor->wave.run);
    const void *bytes;
    size_t size, pixels_size = (size_t)stage->width * stage->height * PIXEL_SIZE;
    gcnsim_error ignored;
    debugger->expecting_run = cursor->run;
    debugger->expected = (struct expected_picture){0};
    if (pixels_size &&
        !gcnsim_trace_read_section(debugger->trace, cursor->wave.run, EXPECTED_SECTION, &bytes, &size,
                                   &ignored) &&
        size == pixels_size + 1)
        debugger->expected = (struct expected_picture){{stage->width, stage->height, false, (uint8_t *)bytes},
                                                       ((const uint8_t *)bytes)[pixels_size]};
    return &debugger->expected;
}
