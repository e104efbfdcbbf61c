// Names the attributes and texels in a why tree, which would otherwise be addresses in LDS and memory.
#include "debug/model/shader/texture.h"
#include "debug/model/shader/wave_io.h"

#include <inttypes.h>

// An instruction, and the registers that it found.
struct accessor {
    const gcnsim_trace_run *run;
    const gcnsim_trace_line *line;
    const gcnsim_trace_state *state;
    gcnsim_instruction_info info;
};

static const char *name_attribute(const gcnsim_trace_line *line, const gcnsim_instruction_info *info,
                                  char text[IO_NAME_SIZE]) {
    if (line->listing.remark)
        snprintf(text, IO_NAME_SIZE, "%s", line->listing.remark);
    else
        snprintf(text, IO_NAME_SIZE, "attr%u.%c", info->attribute, "xyzw"[info->channel % VECTOR_SIZE]);
    return text;
}

bool name_interpolated(const gcnsim_instruction_info *info, struct why_node *node) {
    char name[IO_NAME_SIZE];
    if (!info->is_interpolation || info->is_partial || node->location.is_memory)
        return false;
    snprintf(node->name, sizeof node->name, "%s (v%u[%u])", name_attribute(node->line, info, name),
             node->location.reg.first, node->location.lane);
    return true;
}

static void name_parameter(const struct accessor *accessor, struct why_node *node) {
    const gcnsim_instruction_info *info = &accessor->info;
    enum { M0_OPERAND = 124 };
    static const char *const endings[] = {[GCNSIM_P0] = "p0", [GCNSIM_P10] = "p10", [GCNSIM_P20] = "p20"};
    static const char *const meanings[] = {[GCNSIM_P0] = "at vertex 0",
                                           [GCNSIM_P10] = "vertex 1 minus vertex 0",
                                           [GCNSIM_P20] = "vertex 2 minus vertex 0"};
    gcnsim_interpolant kind =
        gcnsim_interpolant_at(accessor->state->scalars[M0_OPERAND], node->location.span.address);
    char name[IO_NAME_SIZE];
    snprintf(node->name, sizeof node->name, "%s.%s", name_attribute(accessor->line, info, name),
             endings[kind]);
    snprintf(node->detail, sizeof node->detail, "%s", meanings[kind]);
    node->type = info->has_half_attribute ? GCNSIM_TYPE_F16 : GCNSIM_TYPE_F32;
}

static void name_texel(const struct accessor *accessor, struct why_node *node) {
    struct used_descriptor image;
    struct texel texel;
    read_descriptor(accessor->run, accessor->state, GCNSIM_DESCRIBES_IMAGE,
                    accessor->info.descriptors[GCNSIM_DESCRIBES_IMAGE], &image);
    if (!find_texel(&image.info, node->location.span.address, &texel))
        return;
    int length = snprintf(node->name, sizeof node->name, "%.40s[%u,%u",
                          *image.name && !strchr(image.name, ' ') ? image.name : "texel", texel.x, texel.y);
    if (image.info.layout.levels[texel.level].slices > 1)
        length += snprintf(node->name + length, sizeof node->name - (size_t)length, ",%u", texel.slice);
    snprintf(node->name + length, sizeof node->name - (size_t)length, texel.offset ? "]+%u" : "]",
             texel.offset);
    length = snprintf(node->detail, sizeof node->detail, "level %u", texel.level);
    if (!node->is_known || node->location.span.size != image.info.texel_size)
        return;
    double color[4];
    gcnsim_decode_described_texel(&image.info, &node->value, color);
    snprintf(node->detail + length, sizeof node->detail - (size_t)length, ", (%.3g, %.3g, %.3g, %.3g)",
             color[0], color[1], color[2], color[3]);
    node->is_raw = true;
}

static void name_memory(const struct accessor *accessor, struct why_node *node) {
    if (accessor->info.is_interpolation)
        name_parameter(accessor, node);
    else if (accessor->info.descriptors[GCNSIM_DESCRIBES_IMAGE].count)
        name_texel(accessor, node);
}

// A sample's coordinates decide its result as much as its texels do, so they are followed like data. Of a
// descriptor only the first dword stays, since all twelve would crowd out the rest. Returns whether to keep
// it.
static bool adjust_image_operand(const struct accessor *accessor, struct why_node *node) {
    gcnsim_register reg = node->location.reg;
    if (gcnsim_has_lanes(reg) && node->role == GCNSIM_INPUT_ADDRESS &&
        accessor->info.descriptors[GCNSIM_DESCRIBES_SAMPLER].count) {
        node->role = GCNSIM_INPUT_DATA;
        node->type =
            guess_format((uint32_t)node->value) == FORMAT_F32 ? GCNSIM_TYPE_F32 : GCNSIM_TYPE_UNKNOWN;
    }
    for (gcnsim_descriptor_kind kind = 0; kind < GCNSIM_DESCRIPTOR_KINDS; kind++) {
        if (!registers_overlap(accessor->info.descriptors[kind], reg))
            continue;
        snprintf(node->name, sizeof node->name, "%s (%s)",
                 gcnsim_name_register(accessor->run->target, reg).text, descriptor_kind_name(kind));
        node->is_raw = true;
        return reg.first == accessor->info.descriptors[kind].first;
    }
    return true;
}

void adjust_shader_inputs(const struct debugger *debugger, struct why *why, size_t output, size_t first) {
    struct accessor accessor = {.line = debugger->examined_line, .state = &debugger->examined_state};
    gcnsim_trace_wave wave;
    gcnsim_error ignored;
    if (!describe_line(debugger->examined_target, accessor.line, &accessor.info) ||
        (!accessor.info.is_interpolation && !accessor.info.descriptors[GCNSIM_DESCRIBES_IMAGE].count) ||
        gcnsim_trace_read_wave(debugger->trace, debugger->examined.step.position.wave, &wave, &ignored))
        return;
    accessor.run = gcnsim_trace_run_at(debugger->trace, wave.run);
    if (why->items[output].location.is_memory)
        name_memory(&accessor, &why->items[output]);
    size_t kept = first;
    for (size_t i = first; i < why->count; i++) {
        struct why_node *node = &why->items[i];
        if (node->location.is_memory)
            name_memory(&accessor, node);
        // M0 only says where the parameters are, which their names have said.
        else if (accessor.info.is_interpolation ? node->role == GCNSIM_INPUT_ADDRESS
                                                : !adjust_image_operand(&accessor, node))
            continue;
        why->items[kept++] = *node;
    }
    why->count = kept;
}

bool find_named_read(struct debugger *debugger, struct why_node *node) {
    const struct cursor *cursor = &debugger->cursor;
    const struct listing_row *row = find_row(&debugger->listing, cursor->state->pc);
    struct accessor accessor = {.run = cursor->run, .line = row ? row->line : NULL, .state = cursor->state};
    if (!cursor->next || !describe_row(&debugger->listing, row, &accessor.info))
        return false;
    for (const gcnsim_access *access = cursor->next->accesses;
         access < cursor->next->accesses + cursor->next->access_count; access++) {
        if (access->lane != cursor->lane || access->is_write || access->is_dropped)
            continue;
        *node = (struct why_node){.location = {true, .lane = GCNSIM_EVERY_LANE,
                                               .span = {access->space, access->address, access->size}},
                                  .value = access->value_before,
                                  .is_known = true};
        name_memory(&accessor, node);
        return *node->name;
    }
    return false;
}
