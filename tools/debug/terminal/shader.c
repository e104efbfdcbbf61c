// The commands about a shader's pixels, attributes, exports and descriptors.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"
#include "host/report/findings.h"

#include <string.h>

enum { MOST_FRAGMENTS = 32 };

const gcnsim_trace_stage *stage_at_cursor(const struct terminal *terminal) {
    return stage_of(debugger_trace(terminal->debugger), terminal->cursor->wave.run);
}

static void print_color(const char *before, const uint8_t *color) {
    printf("%s%u,%u,%u,%u", before, color[0], color[1], color[2], color[3]);
}

static void print_expectations(struct terminal *terminal, const struct io_vector *vector,
                               const struct io_value *only) {
    for (unsigned i = 0; vector->is_output && i < vector->count; i++) {
        const struct wrong_value *wrong = wrong_export(terminal->debugger, vector->target, i);
        if (wrong && only == &vector->channels[i])
            print_safely(stdout, "; the test expects %s", wrong->expected);
        else if (wrong && !only)
            print_safely(stdout, "; the test expects %s in %c", wrong->expected, "xyzw"[i]);
    }
}

static uint64_t last_step_of(const struct io_vector *vector) {
    uint64_t step = 0;
    for (size_t i = 0; i < vector->count; i++)
        step = max_u64(step, vector->channels[i].step);
    return step;
}

void print_io(struct terminal *terminal, const struct io_vector *vector, const struct io_value *channel) {
    char text[IO_TEXT_SIZE];
    const char *name = channel ? channel->name : vector->name, *slot = channel ? channel->slot : vector->slot;
    uint64_t step = channel ? channel->step : last_step_of(vector);
    print_safely(stdout, "%s", name);
    if (strcmp(name, slot) != 0)
        printf(" (%s)", slot);
    printf(" = %s", channel ? format_io_value(channel, 0, text) : format_io_vector(vector, 0, text));
    if (vector->has_color && !channel)
        print_color(", colour ", vector->color);
    if (step > terminal->cursor->position.step)
        printf(", later at step %" PRIu64, step - !vector->is_output);
    print_expectations(terminal, vector, channel);
    putchar('\n');
}

void print_descriptor(const struct used_descriptor *descriptor) {
    print_safely(stdout, "%s: %s", descriptor_kind_name(descriptor->kind), descriptor->info.text);
    if (descriptor->info.address)
        printf(", at 0x%" PRIx64, descriptor->info.address);
    if (*descriptor->name)
        print_safely(stdout, " (%s)", descriptor->name);
    putchar('\n');
}

gcnsim_status info_descriptors(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const struct lane_io *io = debugger_lane_io(terminal->debugger);
    (void)request, (void)error;
    for (size_t i = 0; i < io->descriptors.count; i++) {
        const struct used_descriptor *descriptor = &io->descriptors.items[i];
        printf("%zu: %s at step %" PRIu64 ", ", i + 1,
               gcnsim_name_register(terminal->cursor->run->target, descriptor->reg).text, descriptor->step);
        print_descriptor(descriptor);
    }
    if (!io->descriptors.count)
        puts("This wave uses no descriptors.");
    return GCNSIM_OK;
}

// The history of a pixel: each fragment that covers it, in the order of drawing.
static gcnsim_status print_fragments(struct terminal *terminal, struct pixel pixel, gcnsim_error *error) {
    const struct cursor *cursor = terminal->cursor;
    const gcnsim_trace_stage *stage = stage_at_cursor(terminal);
    const gcnsim_trace_colors *parts;
    size_t count = 0, visible = visible_fragment(stage, pixel), own = item_of(&cursor->wave, cursor->lane);
    if (visible == own && next_fragment(stage, pixel, 0) == own &&
        next_fragment(stage, pixel, own + 1) == NO_ITEM)
        return GCNSIM_OK;
    TRY(gcnsim_trace_read_colors(debugger_trace(terminal->debugger), cursor->wave.run, main_target(stage),
                                 &parts, error));
    for (size_t item = 0; (item = next_fragment(stage, pixel, item)) != NO_ITEM; item++) {
        if (++count > MOST_FRAGMENTS && item != visible && item != own)
            continue;
        printf("%s fragment %zu: primitive %u, workgroup %zu, lane %zu", item == own ? "*" : " ", count,
               stage->quads[item / QUAD_LANES].primitive, item / GCNSIM_LANES, item % GCNSIM_LANES);
        if (parts && parts[item / GCNSIM_LANES].painted >> item % GCNSIM_LANES & 1)
            print_color(", colour ", parts[item / GCNSIM_LANES].colors[item % GCNSIM_LANES]);
        puts(is_discarded(stage, item) ? ", discarded" : item == visible ? ", visible" : "");
    }
    return GCNSIM_OK;
}

static void print_expected_color(struct terminal *terminal, struct pixel pixel) {
    const struct expected_picture *expected = debugger_expected_picture(terminal->debugger);
    if (pixel.x >= expected->picture.width || pixel.y >= expected->picture.height)
        return;
    print_color("The test expects the colour ", color_at(&expected->picture, pixel.x, pixel.y));
    printf(", within %u.\n", expected->within);
}

gcnsim_status info_pixel(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const gcnsim_trace_stage *stage = stage_at_cursor(terminal);
    const struct lane_io *io = debugger_lane_io(terminal->debugger);
    size_t item = item_of(&terminal->cursor->wave, terminal->cursor->lane);
    char name[LANE_TEXT_SIZE], details[LANE_TEXT_SIZE];
    struct pixel pixel;
    (void)request;
    if (!*name_item(stage, item, name) && !io->vectors.count && !io->is_discarded)
        return refuse(error,
                      "this lane has no pixel or vertex, and neither interpolates nor exports anything");
    describe_fragment(stage, item, details);
    printf("lane %u%s%s%s%s%s\n", terminal->cursor->lane, *name ? ": " : "", name, *details ? ", " : "",
           details, io->is_discarded && !*details ? ", discarded" : "");
    for (size_t i = 0; i < io->vectors.count; i++) {
        fputs(io->vectors.items[i].is_output ? "out " : "in  ", stdout);
        print_io(terminal, &io->vectors.items[i], NULL);
    }
    if (!find_pixel_of(stage, item, &pixel))
        return GCNSIM_OK;
    print_expected_color(terminal, pixel);
    return print_fragments(terminal, pixel, error);
}

static void print_quad(const struct terminal *terminal, const gcnsim_trace_stage *stage,
                       uint32_t first_lane) {
    size_t first = item_of(&terminal->cursor->wave, first_lane);
    printf("quad %2u, primitive %u:", first_lane / QUAD_LANES, stage->quads[first / QUAD_LANES].primitive);
    for (uint32_t lane = first_lane; lane < first_lane + QUAD_LANES; lane++) {
        size_t item = first + lane % QUAD_LANES;
        struct pixel pixel = {0};
        find_pixel_of(stage, item, &pixel);
        printf("  %s[%u] %u,%u%s", terminal->cursor->exec >> lane & 1 ? "" : "~", lane, pixel.x, pixel.y,
               is_helper(stage, item)      ? " helper"
               : is_discarded(stage, item) ? " discarded"
                                           : "");
    }
    putchar('\n');
}

gcnsim_status info_lanes(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const gcnsim_trace_stage *stage = stage_at_cursor(terminal);
    const struct cursor *cursor = terminal->cursor;
    char name[LANE_TEXT_SIZE];
    (void)request, (void)error;
    printf("lanes on: %s\n", lane_ranges(cursor->exec).text);
    for (uint32_t lane = 0; lane < GCNSIM_LANES; lane++) {
        size_t item = item_of(&cursor->wave, lane);
        if (item / QUAD_LANES < stage->quad_count && lane % QUAD_LANES == 0)
            print_quad(terminal, stage, lane);
        else if (item < (size_t)stage->vertices.count * max_u64(stage->vertices.instance_count, 1))
            printf("%s[%u] %s\n", cursor->exec >> lane & 1 ? "" : "~", lane, name_item(stage, item, name));
    }
    return GCNSIM_OK;
}

static gcnsim_status go_to_fragment(struct terminal *terminal, struct pixel pixel, const char *text,
                                    struct subject *subject, gcnsim_error *error) {
    const gcnsim_trace_stage *stage = stage_at_cursor(terminal);
    uint64_t number, count = 0;
    TRY(parse_count(text, 1, UINT64_MAX, &number, error));
    for (size_t item = 0; (item = next_fragment(stage, pixel, item)) != NO_ITEM; item++)
        if (++count == number)
            return go_to_item(terminal->session, terminal->cursor->run->number, item, main_target(stage),
                              subject, error);
    return refuse(error, "pixel %u,%u has %" PRIu64 " fragment%s in this launch", pixel.x, pixel.y, count,
                  plural(count));
}

gcnsim_status pixel_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    if (!*request.text)
        return info_pixel(terminal, request, error);
    char *number = strchr(request.text, '#');
    if (number)
        *number++ = '\0';
    struct pixel pixel;
    struct subject subject;
    uint64_t recordings = terminal->session->recording_count;
    uint64_t launch = stage_at_cursor(terminal)->quad_count ? terminal->cursor->run->number : 0;
    TRY(parse_pixel(request.text, &pixel, error));
    gcnsim_status status = number ? go_to_fragment(terminal, pixel, number, &subject, error)
                                  : go_to_pixel(terminal->session, launch, pixel, &subject, error);
    notice_recordings(terminal, recordings);
    TRY(status);
    show_position(terminal);
    return GCNSIM_OK;
}
