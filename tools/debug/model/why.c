#include "debug/model/why.h"

#include "debug/model/internal.h"
#include "debug/model/packed.h"
#include "debug/model/shader/lane_io.h"
#include "host/data/values.h"

#include <string.h>

enum { MAX_ROOTS = 32, DWORD = sizeof(uint32_t) };

static bool is_same_location(const struct location *a, const struct location *b) {
    if (a->is_memory || b->is_memory)
        return a->is_memory == b->is_memory && a->span.space == b->span.space &&
               a->span.address == b->span.address && a->span.size == b->span.size;
    return registers_overlap(a->reg, b->reg) && a->lane == b->lane;
}

// Returns the step from which to search backward. If another node already covers this location at this time,
// the search can start just after that node's writer. This avoids a long search on each pass of a loop.
static uint64_t skip_known_steps(const struct why *why, const struct why_node *node, uint64_t first_step) {
    for (const struct why_node *other = why->items; other < why->items + why->count; other++) {
        uint64_t since = has_writer(other) ? other->writer.step + 1 : first_step;
        if (other->origin != ORIGIN_UNEXPLORED && other->seen_at.wave == node->seen_at.wave &&
            is_same_location(&other->location, &node->location) && since <= node->seen_at.step &&
            node->seen_at.step <= other->seen_at.step)
            return since;
    }
    return node->seen_at.step;
}

// The kernel's descriptor says which numbered registers the launch sets. EXEC and the other named registers
// are always set.
static void explain_launch_value(const gcnsim_trace_run *run, const gcnsim_trace_stage *stage,
                                 struct why_node *node) {
    const gcnsim_register_use *inputs = run->input_count ? run->inputs : stage->inputs;
    for (size_t i = 0; i < (run->input_count ? run->input_count : stage->input_count); i++) {
        const gcnsim_register_use *use = &inputs[i];
        gcnsim_register reg = {use->is_vgpr ? GCNSIM_FILE_VECTOR : GCNSIM_FILE_SCALAR, (uint16_t)use->first,
                               (uint16_t)use->count};
        if (registers_overlap(reg, node->location.reg))
            node->content = use->content;
    }
    char kind = gcnsim_name_register(run->target, node->location.reg).text[0];
    bool is_numbered = gcnsim_has_lanes(node->location.reg) ||
                       (node->location.reg.file == GCNSIM_FILE_SCALAR && kind == 's');
    if (run->input_count && is_numbered && !node->content && !node->value)
        node->origin = ORIGIN_UNWRITTEN;
}

static gcnsim_status find_register_writer(struct debugger *debugger, struct why *why, struct why_node *node,
                                          gcnsim_inputs *inputs, gcnsim_error *error) {
    gcnsim_trace_wave wave;
    TRY(gcnsim_trace_read_wave(debugger->trace, node->seen_at.wave, &wave, error));
    gcnsim_trace_position at = {node->seen_at.wave, skip_known_steps(why, node, wave.first_step)};
    while (at.step-- > wave.first_step) {
        gcnsim_trace_step step;
        why->was_interrupted = poll_interrupt(debugger);
        if (why->was_interrupted)
            return GCNSIM_OK;
        TRY(gcnsim_trace_read_step(debugger->trace, at, &step, error));
        if (!may_write_lane(&step, node->location.reg, node->location.lane))
            continue;
        TRY(find_step_inputs(debugger, at, &node->location, inputs, error));
        if (inputs->is_written) {
            node->origin = ORIGIN_INSTRUCTION;
            return GCNSIM_OK;
        }
    }
    node->origin = wave.first_step > 1 ? ORIGIN_UNRECORDED : ORIGIN_LAUNCH;
    if (node->origin == ORIGIN_LAUNCH)
        explain_launch_value(gcnsim_trace_run_at(debugger->trace, wave.run),
                             stage_of(debugger->trace, wave.run), node);
    return GCNSIM_OK;
}

// Workgroups at the grid's far edges may be smaller, so there are up to eight sizes.
static uint64_t launched_waves(const gcnsim_geometry *geometry) {
    uint64_t waves = 0;
    for (unsigned edges = 0; edges < 8; edges++) {
        uint64_t groups = 1, items = 1;
        for (unsigned axis = 0; axis < 3; axis++) {
            uint32_t block = geometry->block[axis] ? geometry->block[axis] : 1;
            groups *= edges >> axis & 1 ? 1 : geometry->grid[axis] / block;
            items *= edges >> axis & 1 ? geometry->grid[axis] % block : block;
        }
        waves += groups * ((items + GCNSIM_LANES - 1) / GCNSIM_LANES);
    }
    return waves;
}

static enum origin origin_without_writer(const gcnsim_trace_run *run, const gcnsim_trace_wave *wave,
                                         const struct why_node *node) {
    bool is_whole = wave->first_step == 1;
    if (node->location.span.space == GCNSIM_SPACE_GLOBAL)
        return is_whole && run->wave_count >= launched_waves(&run->geometry) ? ORIGIN_INPUT : ORIGIN_OUTSIDE;
    // Code that is not a kernel may start with values in LDS, such as a shader's attributes, and those may be
    // zero.
    return !is_whole                          ? ORIGIN_UNRECORDED
           : node->value || !run->input_count ? ORIGIN_LAUNCH
                                              : ORIGIN_UNWRITTEN;
}

static const gcnsim_access *last_store(const gcnsim_trace_step *step, gcnsim_trace_span span) {
    for (size_t i = step->access_count; i-- > 0;)
        if (step->accesses[i].is_write && touches(&step->accesses[i], span))
            return &step->accesses[i];
    return NULL;
}

static bool stored_the_value(const gcnsim_access *store, const struct why_node *node) {
    for (size_t i = 0; node->is_known && i < node->location.span.size; i++) {
        uint64_t offset = node->location.span.address + i - store->address;
        if (offset < store->size &&
            (uint8_t)(store->value_after >> 8 * offset) != (uint8_t)(node->value >> 8 * i))
            return false;
    }
    return true;
}

static gcnsim_status find_memory_writer(struct debugger *debugger, struct why_node *node,
                                        gcnsim_inputs *inputs, gcnsim_error *error) {
    gcnsim_trace_wave wave;
    gcnsim_trace_position writer;
    bool found;
    TRY(gcnsim_trace_read_wave(debugger->trace, node->seen_at.wave, &wave, error));
    const gcnsim_trace_run *run = gcnsim_trace_run_at(debugger->trace, wave.run);
    TRY(gcnsim_trace_find_write(debugger->trace, node->seen_at, GCNSIM_TRACE_BACKWARD, node->location.span,
                                &found, &writer, error));
    if (found)
        TRY(find_step_inputs(debugger, writer, &node->location, inputs, error));
    const gcnsim_access *store = found ? last_store(&debugger->examined.step, node->location.span) : NULL;
    // If the store left a different value, the host or an unrecorded workgroup wrote after it.
    if (store && stored_the_value(store, node))
        node->origin = ORIGIN_INSTRUCTION;
    else if (store && writer.wave >= run->first_wave)
        node->origin = ORIGIN_UNRECORDED;
    else
        node->origin = origin_without_writer(run, &wave, node);
    return GCNSIM_OK;
}

static struct why_node input_node(const struct debugger *debugger, const gcnsim_input *input) {
    const gcnsim_trace_step *step = &debugger->examined.step;
    const gcnsim_place *from = &input->place;
    struct why_node node = {
        .location = {from->is_memory, from->reg, from->lane, {from->space, from->address, from->size}},
        .role = input->role,
        .seen_at = step->position,
        .is_known = true,
    };
    if (!from->is_memory)
        node.value = gcnsim_trace_register(&debugger->examined_state,
                                           from->reg)[gcnsim_has_lanes(from->reg) ? from->lane : 0];
    for (size_t i = step->access_count; from->is_memory && i-- > 0;)
        if (step->accesses[i].space == from->space && step->accesses[i].address == from->address)
            node.value = step->accesses[i].value_before;
    return node;
}

// Adds a node for the bytes from `begin` to `end` of a value in memory, which a narrower store left
// unchanged.
static void add_other_bytes(struct why *why, const struct why_node *whole, uint64_t begin, uint64_t end) {
    if (begin >= end)
        return;
    struct why_node part = {.location = whole->location,
                            .role = GCNSIM_INPUT_KEPT,
                            .seen_at = whole->seen_at,
                            .is_known = whole->is_known};
    part.location.span.address = begin;
    part.location.span.size = end - begin;
    memcpy(&part.value, (const char *)&whole->value + (begin - whole->location.span.address), end - begin);
    LIST_PUSH(*why, part);
}

// A dword of these types is never shown as an f32, even if its bits look like one.
static bool is_non_f32_type(gcnsim_type type) {
    return type == GCNSIM_TYPE_U32 || type == GCNSIM_TYPE_I32 || type == GCNSIM_TYPE_U64 ||
           type == GCNSIM_TYPE_I64 || type == GCNSIM_TYPE_F64;
}

// In compiled code, the scalar parts of a private address only say where the stack is.
static bool locates_stack(const struct debugger *debugger, const gcnsim_input *input) {
    const gcnsim_trace_step *step = &debugger->examined.step;
    return input->role == GCNSIM_INPUT_ADDRESS && !input->place.is_memory &&
           !gcnsim_has_lanes(input->place.reg) && step->access_count &&
           step->accesses->space == GCNSIM_SPACE_SCRATCH &&
           debug_info_of(debugger, debugger->cursor.wave.run).range_count;
}

static void add_inputs(struct debugger *debugger, struct why *why, size_t index,
                       const gcnsim_inputs *inputs) {
    const struct why_node node = why->items[index];
    size_t first = why->count;
    for (size_t i = 0; i < inputs->count; i++)
        if (!locates_stack(debugger, &inputs->items[i]))
            LIST_PUSH(*why, input_node(debugger, &inputs->items[i]));
    if (node.location.is_memory) {
        gcnsim_trace_span span = node.location.span;
        const gcnsim_access *store = last_store(&debugger->examined.step, span);
        add_other_bytes(why, &node, span.address, store->address);
        add_other_bytes(why, &node, store->address + store->size, span.address + span.size);
    }
    for (size_t i = first; i < why->count; i++) {
        why->items[i].parent = index;
        why->items[i].depth = node.depth + 1;
        if (is_non_f32_type(node.type) && node.source_type != GCNSIM_TYPE_F32)
            why->items[i].type = GCNSIM_TYPE_U32;
    }
    adjust_shader_inputs(debugger, why, index, first);
    why->items[index].first_input = first;
    why->items[index].input_count = why->count - first;
}

// No guess from the bits finds a narrow float, so its buffer gives the type.
static gcnsim_status take_buffer_type(struct debugger *debugger, struct why_node *node, gcnsim_error *error) {
    gcnsim_trace_wave wave;
    TRY(gcnsim_trace_read_wave(debugger->trace, node->seen_at.wave, &wave, error));
    gcnsim_type type = element_type_at(gcnsim_trace_run_at(debugger->trace, wave.run), node->location.span);
    if (type_is_float(type) && type_size(type) < DWORD)
        node->type = type;
    return GCNSIM_OK;
}

static gcnsim_status explain(struct debugger *debugger, struct why *why, size_t index, bool is_requested,
                             gcnsim_error *error) {
    struct why_node *node = &why->items[index];
    gcnsim_inputs inputs = {0};
    if (node->location.is_memory)
        TRY(take_buffer_type(debugger, node, error));
    if (node->location.is_memory)
        TRY(find_memory_writer(debugger, node, &inputs, error));
    else
        TRY(find_register_writer(debugger, why, node, &inputs, error));
    if (node->origin != ORIGIN_INSTRUCTION)
        return GCNSIM_OK;
    gcnsim_instruction_info info;
    node->writer = debugger->examined.step.position;
    node->pc = debugger->examined.step.pc;
    node->line = debugger->examined_line;
    snprintf(node->instruction, sizeof node->instruction, "%s", debugger->examined.step.text);
    uint32_t accum_offset = debugger->cursor.run->accum_offset;
    bool is_described = describe_line(debugger->examined_target, node->line, &info);
    node->source_type = is_described ? info.source_type : GCNSIM_TYPE_UNKNOWN;
    node->is_comparison |= is_described && info.is_vector && !info.result.count;
    if (!node->location.is_memory && is_described &&
        registers_overlap(gcnsim_canonical_register(info.result, accum_offset), node->location.reg) &&
        info.result_type && (type_is_float(info.result_type) || !type_is_float(node->type)))
        node->type = info.result_type;
    // An attribute is where a shader's data starts, so its interpolation is shown only on request.
    if (is_described && name_interpolated(&info, node) && node->depth && !is_requested) {
        node->origin = ORIGIN_UNEXPLORED;
        return GCNSIM_OK;
    }
    for (const struct why_node *other = why->items; other < why->items + why->count; other++)
        if (other != node && other->origin == ORIGIN_INSTRUCTION && other->input_count &&
            is_same_position(other->writer, node->writer) &&
            is_same_location(&other->location, &node->location))
            node->origin = ORIGIN_REPEAT;
    if (node->origin != ORIGIN_REPEAT)
        add_inputs(debugger, why, index, &inputs);
    return GCNSIM_OK;
}

// Moves, selects, loads and stores have no type, so a float's type is propagated through them, both ways.
static void propagate_float_types(struct why *why) {
    for (size_t i = 0; i < 2 * why->count; i++) {
        struct why_node *node = &why->items[i < why->count ? why->count - 1 - i : i - why->count];
        struct why_node *user = node->parent == SIZE_MAX ? node : &why->items[node->parent];
        if (node->role == GCNSIM_INPUT_DATA && node->value == user->value &&
            type_is_float(node->type) != type_is_float(user->type))
            node->type = user->type = type_is_float(node->type) ? node->type : user->type;
    }
}

// A register may become a variable only as it is written, or only some time later. Global memory that has a
// buffer's name keeps it.
static void name_nodes(struct debugger *debugger, struct why *why, size_t first) {
    for (struct why_node *node = why->items + first; node < why->items + why->count; node++) {
        gcnsim_trace_wave wave;
        if (*node->variable || gcnsim_trace_read_wave(debugger->trace, node->seen_at.wave, &wave, NULL) ||
            (node->location.is_memory &&
             has_buffer_name(gcnsim_trace_run_at(debugger->trace, wave.run), node->location.span)))
            continue;
        struct source_name name = name_in_source(debugger, node->seen_at, &node->location);
        if (!*name.text && has_writer(node) && node->writer.wave == node->seen_at.wave)
            name = name_in_source(debugger, (gcnsim_trace_position){node->writer.wave, node->writer.step + 1},
                                  &node->location);
        memcpy(node->variable, name.text, sizeof node->variable);
        node->variable_type = name.type;
        if (name.type && is_real(name.type))
            node->type = number_type_of(name.type);
    }
}

// Explains the nodes from `first` on, including the inputs that this appends. `start` is the node that the
// user asked about, or SIZE_MAX for the roots.
static gcnsim_status follow(struct debugger *debugger, struct why *why, size_t first, size_t start,
                            size_t limit, gcnsim_error *error) {
    for (size_t i = first; i < why->count && limit && !why->was_interrupted; i++) {
        const struct why_node *node = &why->items[i];
        bool is_in_condition =
            node->parent != start && why->items[node->parent].role == GCNSIM_INPUT_CONDITION;
        if (node->role == GCNSIM_INPUT_ADDRESS || is_in_condition)
            continue;
        TRY(explain(debugger, why, i, false, error));
        limit -= why->items[i].origin == ORIGIN_INSTRUCTION;
    }
    name_nodes(debugger, why, start == SIZE_MAX ? 0 : first);
    propagate_float_types(why);
    return GCNSIM_OK;
}

gcnsim_status explore_why(struct debugger *debugger, struct why *why, size_t node, size_t limit,
                          gcnsim_error *error) {
    size_t first = why->count;
    why->was_interrupted = false;
    if (why->items[node].origin != ORIGIN_UNEXPLORED || !limit)
        return GCNSIM_OK;
    TRY(explain(debugger, why, node, true, error));
    return follow(debugger, why, first, node, limit - 1, error);
}

// What takes a register may say more of its type than what wrote it.
static void choose_root_type(struct debugger *debugger, const struct location *asked, struct why_node *root) {
    enum value_format packed = packed_format_of(debugger, root->location.reg);
    const struct io_vector *output = output_at_cursor(debugger);
    for (size_t i = 0; output && packed == FORMAT_COUNT && i < output->count; i++)
        if (output->channels[i].step && registers_overlap(output->channels[i].reg, root->location.reg) &&
            guess_format((uint32_t)root->value) == FORMAT_F32)
            root->type = GCNSIM_TYPE_F32;
    root->type = packed == FORMAT_F16_PAIR ? GCNSIM_TYPE_F16 : root->type;
    root->is_raw = packed == FORMAT_HEX;
    // One lane of EXEC is shown as its bit.
    root->is_comparison = gcnsim_is_exec(asked->reg) && asked->lane != GCNSIM_EVERY_LANE;
}

static gcnsim_status add_roots(struct debugger *debugger, gcnsim_trace_position position,
                               const struct location *location, struct why *why, gcnsim_error *error) {
    size_t size = location_size(location);
    for (size_t offset = 0; offset < size && why->count < MAX_ROOTS; offset += DWORD) {
        struct why_node root = {.location = *location, .seen_at = position, .parent = SIZE_MAX};
        if (location->lane == GCNSIM_EVERY_LANE)
            root.location.lane = debugger->cursor.lane;
        if (location->is_memory) {
            root.location.span.address += offset;
            root.location.span.size = min_u64(size - offset, DWORD);
        } else {
            bool is_mask_lane = size < DWORD * (size_t)location->reg.count;
            root.location.reg.first += is_mask_lane ? location->lane / 32 : offset / DWORD;
            root.location.reg.count = 1;
            root.location.reg =
                gcnsim_canonical_register(root.location.reg, debugger->cursor.run->accum_offset);
        }
        TRY(read_location_at(debugger, position, &root.location, &root.value, &root.is_known, error));
        if (!location->is_memory && is_same_position(position, debugger->cursor.position))
            choose_root_type(debugger, location, &root);
        LIST_PUSH(*why, root);
        why->root_count++;
    }
    return GCNSIM_OK;
}

gcnsim_status ask_why(struct debugger *debugger, const struct location *location, size_t limit,
                      struct why *why, gcnsim_error *error) {
    why->count = why->root_count = 0;
    why->was_interrupted = why->is_written_later = false;
    TRY(add_roots(debugger, debugger->cursor.position, location, why, error));
    TRY(follow(debugger, why, 0, SIZE_MAX, limit, error));
    if (!location->is_memory || why->was_interrupted || !why->count || has_writer(&why->items[0]))
        return GCNSIM_OK;
    gcnsim_trace_position writer;
    return gcnsim_trace_find_write(debugger->trace, debugger->cursor.position, GCNSIM_TRACE_FORWARD,
                                   location->span, &why->is_written_later, &writer, error);
}

gcnsim_status ask_why_of_answer(struct debugger *debugger, const struct answer *answer, size_t limit,
                                struct why *why, gcnsim_error *error) {
    why->count = why->root_count = 0;
    why->was_interrupted = why->is_written_later = false;
    if (!answer->part_count && answer->value.absence && !answer->earlier)
        return refuse(error, "the value is %s, so there is nothing to follow",
                      absence_text(answer->value.absence));
    if (!answer->part_count)
        return refuse(error, "the value is a constant or is calculated, so no register or memory holds it");
    if (answer->part_count == 1 && is_same_position(answer->position, debugger->cursor.position))
        return ask_why(debugger, answer->parts, limit, why, error);
    for (size_t i = 0; i < answer->part_count; i++)
        TRY(add_roots(debugger, answer->position, &answer->parts[i], why, error));
    return follow(debugger, why, 0, SIZE_MAX, limit, error);
}

void name_why_node(const gcnsim_trace_run *run, const struct why_node *node, char text[WHY_NAME_SIZE]) {
    char place[LOCATION_TEXT_SIZE];
    uint64_t value;
    struct location location = shown_location_of_why_node(node, &value);
    name_location(run, &location, place);
    if (*node->name || !*node->variable)
        snprintf(text, WHY_NAME_SIZE, "%s", *node->name ? node->name : place);
    else if (location.is_memory && node->variable_type)
        snprintf(text, WHY_NAME_SIZE, "%s", node->variable);
    else
        snprintf(text, WHY_NAME_SIZE, "%s (%s)", node->variable, place);
}

size_t next_why_node(const struct why *why, size_t node, bool skip_inputs) {
    if (!skip_inputs && why->items[node].input_count)
        return why->items[node].first_input;
    for (; why->items[node].parent != SIZE_MAX; node = why->items[node].parent) {
        const struct why_node *parent = &why->items[why->items[node].parent];
        if (node + 1 < parent->first_input + parent->input_count)
            return node + 1;
    }
    return node + 1 < why->root_count ? node + 1 : SIZE_MAX;
}

struct location shown_location_of_why_node(const struct why_node *node, uint64_t *value) {
    struct location location = node->location;
    bool is_mask = !location.is_memory && location.reg.file == GCNSIM_FILE_SCALAR &&
                   location.reg.first % 2 == location.lane / 32 &&
                   (node->role == GCNSIM_INPUT_CONDITION || node->is_comparison);
    *value = is_mask ? node->value >> location.lane % 32 & 1 : node->value;
    if (is_mask)
        location.reg = (gcnsim_register){location.reg.file, location.reg.first & ~1, 2};
    return location;
}

enum value_format format_of_why_node(const struct why_node *node) {
    if (location_size(&node->location) > DWORD)
        return FORMAT_HEX64;
    if (node->is_raw)
        return FORMAT_HEX;
    enum value_format guess = guess_format((uint32_t)node->value);
    if (type_is_float(node->type))
        return node->type == GCNSIM_TYPE_F64 ? FORMAT_HEX : format_of_type(node->type);
    return guess == FORMAT_F32 && is_non_f32_type(node->type) ? FORMAT_HEX : guess;
}

void format_why_value(const struct why_node *node, enum value_format format, char text[FORMATTED_SIZE]) {
    uint64_t value;
    struct location location = shown_location_of_why_node(node, &value);
    if (!node->is_known)
        snprintf(text, FORMATTED_SIZE, "?");
    else if (location.reg.count > 1)
        format_bits(FORMAT_U32, value, text);
    else if (node->variable_type && format == format_of_why_node(node))
        format_scalar(node->variable_type, value, text);
    else if (packed_count(format) && type_is_float(node->type) && location_size(&location) < DWORD &&
             location_size(&location) == type_size(node->type))
        format_value(node->type, &value, text);
    else
        format_bits(format, value, text);
}

bool find_stored_register(struct debugger *debugger, gcnsim_register *reg) {
    const struct cursor *cursor = debugger_cursor(debugger);
    const gcnsim_access *store = NULL;
    for (size_t i = 0; cursor->next && !store && i < cursor->next->access_count; i++)
        if (cursor->next->accesses[i].is_write && cursor->next->accesses[i].lane == cursor->lane)
            store = &cursor->next->accesses[i];
    if (!store)
        return false;
    struct location location = {
        .is_memory = true, .lane = GCNSIM_EVERY_LANE, .span = {store->space, store->address, store->size}};
    gcnsim_inputs inputs;
    gcnsim_error error;
    if (find_step_inputs(debugger, cursor->position, &location, &inputs, &error))
        return false;
    for (const gcnsim_input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        if (input->role == GCNSIM_INPUT_DATA && !input->place.is_memory &&
            gcnsim_has_lanes(input->place.reg)) {
            *reg = input->place.reg;
            return true;
        }
    }
    return false;
}

const char *role_name(gcnsim_input_role role) {
    switch (role) {
    case GCNSIM_INPUT_KEPT: return "kept";
    case GCNSIM_INPUT_SPREAD: return "across lanes";
    case GCNSIM_INPUT_CONDITION: return "condition";
    case GCNSIM_INPUT_ADDRESS: return "address";
    default: return "";
    }
}

const char *origin_text(enum origin origin) {
    switch (origin) {
    case ORIGIN_LAUNCH: return "from the launch";
    case ORIGIN_INPUT: return "input memory";
    case ORIGIN_UNWRITTEN: return "never written";
    case ORIGIN_UNRECORDED: return "from a step that was not recorded";
    case ORIGIN_OUTSIDE: return "input memory, or from a step that was not recorded";
    default: return "";
    }
}
