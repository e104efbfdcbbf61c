// From a register or memory back to the variable that it holds.
#include "debug/model/internal.h"
#include "debug/model/source/variables.h"

enum { DWORD = 4, MOST_FRAMES_SEARCHED = 16 };

static struct source_name name_part(const gcnsim_variable *variable, uint64_t offset, uint64_t size) {
    struct source_name name;
    name.type = gcnsim_name_part(variable, offset, size, name.text);
    if (!is_scalar(name.type) || name.type->size != size)
        name.type = NULL;
    return name;
}

// `wanted` is a register, or `size` bytes of private memory.
static bool name_piece(struct evaluator *evaluator, const gcnsim_variable *variable,
                       const struct value_piece *wanted, uint64_t size, struct source_name *name) {
    struct typed_value value = locate_variable(evaluator, variable);
    uint32_t accum_offset = evaluator->run->accum_offset;
    for (const struct value_piece *piece = value.pieces; piece < value.pieces + value.piece_count; piece++) {
        uint64_t offset = wanted->address - piece->address,
                 room = min_u64(piece->size / 8, variable->type->size);
        if (piece->kind != wanted->kind)
            continue;
        if (piece->kind == PIECE_REGISTER &&
            registers_overlap(gcnsim_canonical_register(piece->reg, accum_offset), wanted->reg)) {
            *name = name_part(variable, piece->start / 8, room);
            name->type = room == DWORD ? name->type : NULL;
            return true;
        }
        if (piece->kind == PIECE_MEMORY && piece->space == GCNSIM_POINTER_PRIVATE && offset < room) {
            *name = name_part(variable, piece->start / 8 + offset, size);
            return true;
        }
    }
    return false;
}

// Where several variables share a register, the outermost and the earliest is the one to recognise.
static struct source_name name_in_frames(struct evaluator *evaluator, const struct value_piece *wanted,
                                         uint64_t size) {
    struct source_name name = {"", NULL};
    struct variable_list variables = {0};
    size_t activation = evaluator->frame.activation;
    for (unsigned level = 0; level < MOST_FRAMES_SEARCHED; level++) {
        list_variables(&evaluator->frame, &variables);
        for (size_t i = 0; i < variables.count && (evaluator->frame.is_own || wanted->kind == PIECE_MEMORY);
             i++)
            if (name_piece(evaluator, variables.items[i], wanted, size, &name))
                break;
        if (!move_to_caller(evaluator->debugger, &evaluator->frame) ||
            (wanted->kind == PIECE_REGISTER && evaluator->frame.activation != activation))
            break;
    }
    free((void *)variables.items);
    return name;
}

static struct source_name name_argument(struct evaluator *evaluator, const gcnsim_variable *parameter,
                                        gcnsim_trace_span span) {
    const gcnsim_trace_buffer *buffer = buffer_at(evaluator->run, span.address);
    const gcnsim_source_type *type = parameter->type;
    uint64_t offset = span.address - evaluator->run->addresses.kernarg - parameter->offset, base;
    struct typed_value pointer;
    if (offset < type->size)
        return name_part(parameter, offset, span.size);
    if (!buffer || type->kind != GCNSIM_KIND_POINTER || !type->element ||
        !find_launch_value(evaluator, parameter->name, &pointer) || read_scalar(evaluator, pointer, &base) ||
        base > span.address || buffer_at(evaluator->run, base) != buffer)
        return (struct source_name){"", NULL};
    gcnsim_variable array = {.name = parameter->name, .type = array_of(evaluator, type->element, 0)};
    struct source_name name = name_part(&array, span.address - base, span.size);
    return strchr(name.text, '[') ? name : (struct source_name){"", NULL};
}

// Global memory goes by the kernel's argument that points into its buffer, or by a global variable.
static struct source_name name_global(struct evaluator *evaluator, gcnsim_trace_span span) {
    const gcnsim_scope *launch = evaluator->info.launch, *unit = evaluator->frame.code.scope;
    struct source_name name = {"", NULL};
    for (size_t i = 0; launch && i < launch->variable_count && !*name.text; i++)
        if (launch->variables[i].kind == GCNSIM_VARIABLE_PARAMETER)
            name = name_argument(evaluator, &launch->variables[i], span);
    while (unit && unit->parent)
        unit = unit->parent;
    for (size_t i = 0; unit && i < unit->variable_count && !*name.text; i++) {
        gcnsim_pointer_space space;
        uint64_t address;
        if (find_value_address(locate_variable(evaluator, &unit->variables[i]), &space, &address) &&
            span.address - address < unit->variables[i].type->size)
            name = name_part(&unit->variables[i], span.address - address, span.size);
    }
    return name;
}

// Dynamic LDS goes by the kernel's local pointer that lies nearest below it.
static struct source_name name_lds(struct evaluator *evaluator, gcnsim_trace_span span) {
    const gcnsim_scope *launch = evaluator->info.launch;
    const gcnsim_variable *variable = gcnsim_find_lds_variable(launch, span.address);
    if (variable)
        return name_part(variable, span.address - variable->offset, span.size);
    gcnsim_variable array = {0};
    for (size_t i = 0; launch && i < launch->variable_count && span.address < evaluator->run->lds_size; i++) {
        const gcnsim_variable *parameter = &launch->variables[i];
        const gcnsim_source_type *type = parameter->type;
        struct typed_value pointer;
        uint64_t base;
        if (type->kind == GCNSIM_KIND_POINTER && type->space == GCNSIM_POINTER_LDS && type->element &&
            find_launch_value(evaluator, parameter->name, &pointer) &&
            !read_scalar(evaluator, pointer, &base) && base <= span.address && base >= array.offset)
            array = (gcnsim_variable){
                .name = parameter->name, .type = array_of(evaluator, type->element, 0), .offset = base};
    }
    return array.name ? name_part(&array, span.address - array.offset, span.size)
                      : (struct source_name){"", NULL};
}

static struct source_name name_location_in(struct evaluator *evaluator, const struct location *location) {
    gcnsim_trace_span span = location->span;
    struct value_piece wanted = {.kind = PIECE_MEMORY};
    if (!location->is_memory)
        return name_in_frames(evaluator, &(struct value_piece){.kind = PIECE_REGISTER, .reg = location->reg},
                              DWORD);
    if (span.space == GCNSIM_SPACE_GLOBAL)
        return name_global(evaluator, span);
    if (span.space == GCNSIM_SPACE_SCRATCH &&
        find_private_address(evaluator->run, evaluator->wave.index, span.address, &evaluator->lane,
                             &wanted.address))
        return name_in_frames(evaluator, &wanted, span.size);
    return span.space == GCNSIM_SPACE_LDS ? name_lds(evaluator, span) : (struct source_name){"", NULL};
}

struct source_name name_in_source(struct debugger *debugger, gcnsim_trace_position position,
                                  const struct location *location) {
    gcnsim_trace_wave wave;
    if (gcnsim_trace_read_wave(debugger->trace, position.wave, &wave, NULL) ||
        !debug_info_of(debugger, wave.run).range_count)
        return (struct source_name){"", NULL};
    struct frame frame = innermost_frame(debugger, position);
    uint32_t lane = location->lane < GCNSIM_LANES ? location->lane : debugger->cursor.lane;
    struct evaluator evaluator = open_evaluator(debugger, position, &frame, lane);
    struct source_name name = name_location_in(&evaluator, location);
    close_evaluator(&evaluator);
    return name;
}
