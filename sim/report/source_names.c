#include "sim/report/source_names.h"

#include "sim/loader/object.h"

#include <dwarf.h>
#include <gcnsim/debug_info.h>

static bool has_own_frame(const gcnsim_code_object *object, uint64_t pc) {
    const gcnsim_code_range *range = gcnsim_describe_address(object, pc);
    if (!range)
        return false;
    gcnsim_frame frame = gcnsim_frame_at(range, pc);
    while (!gcnsim_is_own_frame(&frame))
        if (!gcnsim_leave_inlined_frame(&frame))
            return false;
    return true;
}

uint64_t own_address(const gcnsim_code_object *object, uint64_t pc, const uint64_t *callers, size_t count) {
    if (!count || has_own_frame(object, pc))
        return pc;
    for (size_t i = 0; i < count; i++)
        if (has_own_frame(object, callers[i]))
            return callers[i];
    return pc;
}

struct holder {
    unsigned count;
    const gcnsim_variable *variable;
    uint64_t offset;
};

// `offset` counts from the frame's base. The optimiser may give one slot to several variables.
static void match_in_frame(const gcnsim_scope *scope, uint64_t pc, uint64_t offset, struct holder *match) {
    for (; scope->kind != GCNSIM_SCOPE_UNIT; scope = scope->parent) {
        for (const gcnsim_variable *one = scope->variables; one < scope->variables + scope->variable_count;
             one++) {
            for (size_t i = 0; i < one->location_count; i++) {
                const gcnsim_variable_location *at = &one->locations[i];
                if (pc >= at->start && pc < at->end && at->step_count == 1 &&
                    at->steps->code == DW_OP_fbreg && offset - at->steps->operands[0] < one->type->size)
                    *match = (struct holder){match->count + 1, one, offset - at->steps->operands[0]};
            }
        }
    }
}

static uint64_t pc_at_level(const struct finding_record *record, size_t level) {
    return level ? record->callers->pcs[level - 1] : record->pc;
}

// Only the function that touched the memory, and those that called it, are sure to have had their frames at
// that time. If that function has returned since, that leaves the kernel.
static struct holder match_private(const struct dispatch *dispatch, const struct finding_record *record) {
    const gcnsim_code_object *object = dispatch->object;
    const struct label *toucher = function_at(object, record->subject.pc);
    struct holder match = {0};
    bool is_at_or_above = false;
    for (size_t level = 0; level <= record->callers->count; level++) {
        uint64_t pc = pc_at_level(record, level);
        if (!is_at_or_above && function_at(object, pc) == toucher) {
            is_at_or_above = true;
            pc = record->subject.pc;
        }
        const gcnsim_code_range *range = gcnsim_describe_address(object, pc);
        if (!range || !(is_at_or_above || level == record->callers->count ||
                        gcnsim_frame_at(range, pc).function->is_kernel_body))
            continue;
        unsigned index = range->scope->frame_register - STACK_POINTER_SGPR;
        uint64_t base =
            index < 2 ? record->callers->stack_registers[level][index] / stack_scale(dispatch) : 0;
        if (index < 2 || !range->scope->frame_register)
            match_in_frame(range->scope, pc, record->subject.address - base, &match);
    }
    return match;
}

void name_variable(const struct dispatch *dispatch, const struct finding_record *record,
                   char name[GCNSIM_PART_NAME_SIZE]) {
    struct holder match = {0};
    if (record->subject.space == GCNSIM_SPACE_SCRATCH) {
        match = match_private(dispatch, record);
    } else if (record->subject.space == GCNSIM_SPACE_LDS && dispatch->kernel) {
        match.variable =
            gcnsim_find_lds_variable(kernel_launch_scope(dispatch->kernel), record->subject.address);
        match.count = match.variable != NULL;
        match.offset = match.variable ? record->subject.address - match.variable->offset : 0;
    }
    if (match.count == 1)
        gcnsim_name_part(match.variable, match.offset, 1, name);
}
