#include "sim/check/neighbours/arrays.h"

#include "sim/exec/observe/finding_list.h"
#include "sim/loader/code_object.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>

static uint64_t frame_base(const struct wave *wave, unsigned frame_register) {
    return frame_register ? wave->registers[frame_register] / stack_scale(dispatch_of(wave)) : 0;
}

// An address in LDS, or in the work-item's private memory.
static uint64_t address_at(const struct wave *wave, const struct wave_access *access, uint32_t offset) {
    if (access->space == GCNSIM_SPACE_LDS)
        return offset;
    return private_address_at(access->address - wave->scratch_address + offset);
}

// The optimiser may give one slot to several variables, and then none is certain.
static struct served_array find_in_frame(const gcnsim_scope *scope, uint64_t pc, uint64_t offset) {
    struct served_array found = {.space = GCNSIM_SPACE_SCRATCH, .frame_register = scope->frame_register};
    unsigned count = 0;
    for (; scope && scope->kind != GCNSIM_SCOPE_UNIT; scope = scope->parent) {
        for (const gcnsim_variable *one = scope->variables; one < scope->variables + scope->variable_count;
             one++) {
            for (const gcnsim_variable_location *at = one->locations;
                 at < one->locations + one->location_count; at++) {
                if (pc < at->start || pc >= at->end || at->step_count != 1 ||
                    at->steps->code != DW_OP_fbreg || offset - at->steps->operands[0] >= one->type->size)
                    continue;
                found.variable = count++ ? NULL : one;
                found.start = at->steps->operands[0];
                found.size = one->type->size;
            }
        }
    }
    return found;
}

// `variable` is NULL if none is known to hold the address.
static struct served_array find_variable(const struct instruction_event *event, gcnsim_space space,
                                         uint64_t address) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    if (space == GCNSIM_SPACE_LDS) {
        const gcnsim_variable *variable =
            dispatch->kernel ? gcnsim_find_lds_variable(kernel_launch_scope(dispatch->kernel), address)
                             : NULL;
        return variable
                   ? (struct served_array){variable->offset, variable->type->size, variable, space, 0, false}
                   : (struct served_array){0};
    }
    uint64_t pc = event->pc - dispatch->code_base;
    const gcnsim_code_range *range = gcnsim_describe_address(dispatch->object, pc);
    if (!range || range->is_prologue || range->scope->frame_register >= SCALAR_REGISTER_COUNT)
        return (struct served_array){0};
    return find_in_frame(range->scope, pc, address - frame_base(event->wave, range->scope->frame_register));
}

static void give_up(struct served_array *served) {
    *served = (struct served_array){.size = UINT64_MAX};
}

// An overrun at either end leaves the middle lane inside.
static void learn_array(const struct instruction_event *event, const struct wave_access *access,
                        struct served_array *served) {
    uint64_t lanes = access->lanes;
    for (int skipped = (__builtin_popcountll(lanes) - 1) / 2; skipped; skipped--)
        lanes &= lanes - 1;
    *served = find_variable(event, access->space,
                            address_at(event->wave, access, access->offsets[first_lane(lanes)]));
    if (!served->variable || served->variable->type->kind != GCNSIM_KIND_ARRAY)
        give_up(served);
}

static void report(const struct instruction_event *event, const struct wave_access *access,
                   const struct served_array *served, uint64_t offset, const gcnsim_variable *other,
                   uint64_t lanes) {
    const char *verb = access->kind == ACCESS_LOAD    ? "load"
                       : access->kind == ACCESS_STORE ? "store"
                                                      : "atomic";
    bool is_before = (int64_t)offset < 0;
    uint64_t distance = is_before ? -offset : offset + access->size - served->size;
    char neighbour[80] = "";
    if (other)
        snprintf(neighbour, sizeof neighbour, ", in '%.60s'", other->name);
    note_finding(site_of(event, ERROR_RULE("bounds", "array"), lanes),
                 "%s %s %" PRIu64 " byte%s %s %s array '%.60s' (%" PRIu64 " bytes)%s", verb,
                 is_before ? "starts" : "ends", distance, distance == 1 ? "" : "s",
                 is_before ? "before" : "past", access->space == GCNSIM_SPACE_LDS ? "LDS" : "private",
                 served->variable->name, served->size, neighbour);
}

void check_array(const struct instruction_event *event, const struct wave_access *access,
                 struct served_array *served, uint64_t limit) {
    const struct wave *wave = event->wave;
    if (!served->size)
        learn_array(event, access, served);
    else if (served->space != access->space)
        give_up(served);
    uint64_t start = frame_base(wave, served->frame_register) + served->start, lanes = 0;
    if (!served->variable || (address_at(wave, access, access->smallest) >= start &&
                              (address_at(wave, access, access->largest) | 3) - start < served->size))
        return;
    // What lies past the limit is reported as outside the allocation.
    FOR_EACH_LANE (lane, access->lanes) {
        uint64_t address = address_at(wave, access, access->offsets[lane]);
        lanes |= (uint64_t)(address - start >= served->size && address < limit) << lane;
    }
    if (!lanes)
        return;
    uint64_t address = address_at(wave, access, access->offsets[first_lane(lanes)]);
    struct served_array other = find_variable(event, access->space, address);
    uint64_t distance = other.variable ? min_u64(served->size, other.size) : served->size;
    served->is_settled = served->is_settled || !may_choose_array(dispatch_of(wave), event->pc, distance);
    if (served->is_settled)
        report(event, access, served, address - start, other.variable, lanes);
    else
        give_up(served);
}
