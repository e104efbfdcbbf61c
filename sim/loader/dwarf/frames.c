// Questions about debug information that has been read, whether from a code object or from a trace.
#include "sim/loader/object.h"

#include <gcnsim/debug_info.h>
#include <inttypes.h>
#include <stdio.h>

const gcnsim_code_range *gcnsim_find_code_range(const gcnsim_code_range *ranges, size_t count,
                                                uint64_t address) {
    size_t before = count_below(ranges, count, sizeof *ranges, address + 1);
    return before && address < ranges[before - 1].end ? &ranges[before - 1] : NULL;
}

static gcnsim_frame frame_in(const gcnsim_scope *scope, gcnsim_source_line line, uint64_t pc) {
    const gcnsim_scope *function = scope;
    while (function->kind == GCNSIM_SCOPE_BLOCK)
        function = function->parent;
    return (gcnsim_frame){*function->name ? function->name : NULL, pc, line, function, scope};
}

gcnsim_frame gcnsim_frame_at(const gcnsim_code_range *range, uint64_t pc) {
    return frame_in(range->scope, range->line, pc);
}

bool gcnsim_leave_inlined_frame(gcnsim_frame *frame) {
    if (!frame->function || frame->function->kind != GCNSIM_SCOPE_INLINED)
        return false;
    *frame = frame_in(frame->function->parent, frame->function->call, frame->pc);
    return true;
}

bool gcnsim_is_kernel_wrapper(const gcnsim_frame *inner, const gcnsim_frame *outer) {
    return inner->function && inner->function->is_kernel_body && outer->function &&
           !outer->function->is_kernel_body && !strcmp(inner->function->name, outer->function->name);
}

size_t gcnsim_list_frames(const gcnsim_code_object *object, const gcnsim_finding *finding,
                          gcnsim_frame *frames, size_t capacity) {
    size_t count = 0;
    for (size_t level = 0; level <= finding->caller_count; level++) {
        uint64_t pc = level ? finding->callers[level - 1] : finding->pc;
        const gcnsim_code_range *range = gcnsim_describe_address(object, pc);
        gcnsim_frame frame = range ? gcnsim_frame_at(range, pc)
                                   : (gcnsim_frame){.name = gcnsim_locate(object, pc).function, .pc = pc};
        do {
            if (count == capacity)
                return count;
            if (!count || !gcnsim_is_kernel_wrapper(&frames[count - 1], &frame))
                frames[count++] = frame;
        } while (gcnsim_leave_inlined_frame(&frame));
    }
    return count;
}

static const gcnsim_member *member_holding(const gcnsim_source_type *type, uint64_t offset, uint64_t size) {
    for (const gcnsim_member *member = type->members; member < type->members + type->member_count; member++)
        if (!member->bit_size && offset >= member->value / 8 &&
            range_fits(offset - member->value / 8, size, member->type->size))
            return member;
    return NULL;
}

const gcnsim_source_type *gcnsim_name_part(const gcnsim_variable *variable, uint64_t offset, uint64_t size,
                                           char name[GCNSIM_PART_NAME_SIZE]) {
    enum { MAX_DEPTH = 16 };
    const gcnsim_source_type *type = variable->type;
    snprintf(name, GCNSIM_PART_NAME_SIZE, "%s", variable->name);
    for (unsigned depth = 0; depth < MAX_DEPTH && type->kind >= GCNSIM_KIND_ARRAY; depth++) {
        char *end = name + strlen(name);
        size_t room = GCNSIM_PART_NAME_SIZE - strlen(name);
        if (type->kind <= GCNSIM_KIND_VECTOR) {
            uint64_t stride = type->element->size;
            if (!stride || !range_fits(offset % stride, size, stride))
                break;
            snprintf(end, room, "[%" PRIu64 "]", offset / stride);
            offset %= stride;
            type = type->element;
            continue;
        }
        // Any member of a union could be the one in use.
        const gcnsim_member *member =
            type->kind == GCNSIM_KIND_STRUCT ? member_holding(type, offset, size) : NULL;
        if (!member)
            break;
        snprintf(end, room, "%s%s", *member->name ? "." : "", member->name);
        offset -= member->value / 8;
        type = member->type;
    }
    return type;
}

const gcnsim_variable *gcnsim_find_lds_variable(const gcnsim_scope *launch, uint64_t address) {
    for (size_t i = 0; launch && i < launch->variable_count; i++) {
        const gcnsim_variable *variable = &launch->variables[i];
        if (variable->kind == GCNSIM_VARIABLE_STATIC && address - variable->offset < variable->type->size)
            return variable;
    }
    return NULL;
}
