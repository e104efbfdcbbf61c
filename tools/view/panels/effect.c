// The line below the listing: the inputs and results of the next instruction in the cursor's lane.
#include "debug/model/packed.h"
#include "view/widgets.h"

#include <inttypes.h>
#include <string.h>

enum { EXPORT_DIGITS = 4 };

// Such as "v1 4", for one operand in the cursor's lane. `step` gives the value after it instead.
static void draw_operand(struct view *view, struct pen *pen, const gcnsim_instruction_info *info,
                         gcnsim_register reg, const gcnsim_trace_step *step) {
    enum { MAX_DWORDS = 2 };
    const struct cursor *cursor = view->cursor;
    uint32_t lane = gcnsim_has_lanes(reg) ? cursor->lane : 0, dwords[MAX_DWORDS] = {0};
    gcnsim_register_name name = gcnsim_name_register(cursor->run->target, reg);
    if (reg.count > MAX_DWORDS || !name.text[0] || (!step && gcnsim_is_exec(reg) && info->is_vector))
        return;
    for (uint16_t i = 0; i < reg.count; i++) {
        gcnsim_register one = {reg.file, (uint16_t)(reg.first + i), 1};
        dwords[i] = gcnsim_trace_register(cursor->state, one)[lane];
        for (size_t j = 0; step && j < step->change_count; j++)
            if (registers_overlap(step->changes[j].reg, one))
                dwords[i] = step->changes[j].after[lane];
    }
    char text[FORMATTED_SIZE];
    uint64_t bits = dwords[0] | (uint64_t)dwords[1] << 32;
    enum value_format format = format_for(view, dwords, 1);
    enum value_format packed = !step ? packed_format_of(view->debugger, reg)
                               : info->result_type == GCNSIM_TYPE_F16 && gcnsim_has_lanes(reg)
                                   ? FORMAT_F16_PAIR
                                   : FORMAT_COUNT;
    format = packed == FORMAT_COUNT || view->format != FORMAT_COUNT ? format : packed;
    bool has_doubles = info->result_type == GCNSIM_TYPE_F64 || info->source_type == GCNSIM_TYPE_F64;
    if (reg.count == 1 ? format_size(format) == sizeof *dwords : has_doubles && gcnsim_has_lanes(reg))
        format_bits(reg.count == 1 ? format : FORMAT_F64, bits, text);
    else
        snprintf(text, sizeof text, "0x%" PRIx64, bits);
    struct rect area =
        print_left(pen, is_selected_register(view, reg) ? COLOR_SELECTED : COLOR_DIM, "%s ", name.text);
    area.width += print_left(pen, COLOR_TEXT, "%s", text).width;
    skip_cells(pen, 2);
    if (!step)
        add_value_hit_area(view, area, (struct location){.reg = reg, .lane = GCNSIM_EVERY_LANE}, bits);
}

// The lane's first access of one direction.
static void draw_access(struct view *view, struct pen *pen, bool is_write) {
    const gcnsim_trace_step *step = view->cursor->next;
    for (const gcnsim_access *access = step->accesses; access < step->accesses + step->access_count;
         access++) {
        if (access->lane != view->cursor->lane || access->is_write != is_write)
            continue;
        struct location location = {.is_memory = true,
                                    .lane = GCNSIM_EVERY_LANE,
                                    .span = {access->space, access->address, access->size}};
        char name[LOCATION_TEXT_SIZE], text[FORMATTED_SIZE];
        name_location(view->cursor->run, &location, name);
        format_bits(access->size > sizeof(uint32_t) ? FORMAT_HEX64
                                                    : guess_format((uint32_t)access->value_after),
                    access->value_after, text);
        struct rect area = print_left(pen, COLOR_DIM, "%s ", name);
        area.width += print_left(pen, access->is_dropped ? COLOR_WARNING : COLOR_TEXT, "%s",
                                 access->is_dropped ? "is out of range" : text)
                          .width;
        skip_cells(pen, 2);
        add_value_hit_area(view, area, location, access->value_before);
        return;
    }
}

// Returns false if the next instruction neither exports for the lane nor discards it.
static bool draw_export(struct view *view, struct pen *pen) {
    const struct io_vector *output = output_at_cursor(view->debugger);
    char text[IO_TEXT_SIZE];
    if (is_discarded_at_cursor(view->debugger))
        print_left(pen, COLOR_WARNING, "→  its pixel is discarded");
    if (!output)
        return is_discarded_at_cursor(view->debugger);
    print_left(pen, COLOR_CURSOR, "→  ");
    print_left(pen, COLOR_DIM, "%s ", output->name);
    print_left(pen, COLOR_TEXT, "%s ", format_io_vector(output, EXPORT_DIGITS, text));
    if (output->has_color)
        draw_swatch(pen, output->color);
    return true;
}

// An attribute or a texel goes by its name, as in Why.
static bool draw_shader_input(struct view *view, struct pen *pen, const gcnsim_instruction_info *info) {
    struct why_node node;
    char text[FORMATTED_SIZE];
    if ((!info->is_interpolation && !info->descriptors[GCNSIM_DESCRIBES_IMAGE].count) ||
        !find_named_read(view->debugger, &node))
        return false;
    format_why_value(&node, format_of_why_node(&node), text);
    struct rect area = print_left(pen, COLOR_DIM, "%s ", node.name);
    area.width += print_left(pen, COLOR_TEXT, "%s", text).width;
    skip_cells(pen, 2);
    add_value_hit_area(view, area, node.location, node.value);
    return true;
}

void draw_effect(struct view *view, struct rect area, const struct listing_row *current) {
    const struct cursor *cursor = view->cursor;
    const gcnsim_trace_step *step = cursor->next;
    struct pen pen = pen_in(&view->canvas, area);
    gcnsim_instruction_info info = {0};
    char text[STOP_TEXT_SIZE];
    fill(&view->canvas, (struct rect){area.x, area.y, area.width, scaled(&view->canvas, 1)}, COLOR_RAISED);
    pen.y = area.y + area.height - view->canvas.line;
    if (!step) {
        describe_stop(view->debugger, &(struct stop){.reason = STOP_END}, text);
        print_left(&pen, COLOR_DIM, "%s", text);
        return;
    }
    describe_row(&view->listing, current, &info);
    if (info.is_vector)
        print_left(&pen, COLOR_CURSOR, "lane %u%s  ", cursor->lane,
                   step->exec >> cursor->lane & 1 ? "" : " is off");
    if (draw_export(view, &pen))
        return;
    for (size_t i = 0; i < step->read_count; i++)
        if (!overlaps_any(step->reads[i], step->reads, i))
            draw_operand(view, &pen, &info, step->reads[i], NULL);
    if (!draw_shader_input(view, &pen, &info))
        draw_access(view, &pen, false);
    if (info.is_branch)
        print_left(&pen, COLOR_DIM, "→  %s  ", step->next_pc == info.branch_target ? "taken" : "not taken");
    else if (step->is_unfinished)
        print_left(&pen, COLOR_ERROR, "→  the run stops here");
    else if (step->write_count || step->access_count)
        print_left(&pen, COLOR_CURSOR, "→  ");
    for (size_t i = 0; !step->is_unfinished && i < step->write_count; i++)
        draw_operand(view, &pen, &info, step->writes[i], step);
    draw_access(view, &pen, true);
}
