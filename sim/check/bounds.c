// The bounds check: accesses that miss their allocation, and that hardware would let pass without a fault.
#include "isa/buffer_resource.h"
#include "sim/check/checks.h"
#include "sim/check/memory_checks.h"
#include "sim/check/neighbours/arrays.h"
#include "sim/exec/exports.h"
#include "sim/exec/memory/overhang.h"
#include "sim/exec/stage.h"
#include "sim/launch/segments.h"
#include "sim/memory/address_map.h"
#include "sim/support/error.h"

#include <inttypes.h>
#include <stdlib.h>

// The sizes that the launch asked for. Hardware rounds both up, but differently on each processor.
struct allocations {
    uint32_t lds_size, private_size;
};

// Each thread has its own notes, which its hooks may change.
struct bounds_note {
    struct served_array arrays[MAX_WAVE_ACCESSES];
};

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **run,
                               gcnsim_error *error) {
    (void)context;
    struct allocations *sizes = *run = malloc(sizeof *sizes);
    if (!sizes)
        return fail_no_memory(error);
    *sizes = (struct allocations){dispatch->lds_size, dispatch->wave_scratch_size / WAVE_LANES};
    if (dispatch->kernel) {
        const uint8_t *packet = address_space_find(dispatch->memory, ADDRESS_DISPATCH_PACKET)->host;
        sizes->lds_size = (uint32_t)load_bytes(packet + PACKET_LDS_SIZE, 4);
        sizes->private_size = (uint32_t)load_bytes(packet + PACKET_SCRATCH_SIZE, 4);
    }
    return GCNSIM_OK;
}

static const struct isa_access *kind_of(const struct instruction_event *event) {
    return &isa_operation(event->instruction->opcode)->access;
}

static const char *verb_for(const struct instruction_event *event, const gcnsim_access *access) {
    return !access->is_write ? "load" : kind_of(event)->kind == ACCESS_ATOMIC ? "atomic" : "store";
}

// An atomic on 8 or 16 bits is widened to its aligned dword, and so is the load before a compare-and-swap
// loop.
static bool is_widened_atomic(const struct instruction_event *event, const gcnsim_access *access,
                              uint32_t limit) {
    if (kind_of(event)->size != 4 || access->address % 4 || access->address >= limit)
        return false;
    enum isa_atomic atomic = kind_of(event)->atomic;
    bool spares_bytes = atomic == ATOMIC_CMPSWAP || atomic == ATOMIC_AND || atomic == ATOMIC_OR ||
                        atomic == ATOMIC_XOR || atomic == ATOMIC_MSKOR || atomic == ATOMIC_PK_ADD_F16 ||
                        atomic == ATOMIC_PK_ADD_BF16;
    if (kind_of(event)->kind == ACCESS_ATOMIC) // the bytes outside start as zero
        return spares_bytes && !(access->value_after >> 8 * (limit - access->address));
    return serves_compare_swap(dispatch_of(event->wave), event->instruction, event->pc);
}

static bool misses(const struct allocations *sizes, const struct instruction_event *event,
                   const gcnsim_access *access) {
    if (access->space == GCNSIM_SPACE_GDS)
        return access->is_dropped;
    if (access->space == GCNSIM_SPACE_LDS)
        return access->is_dropped || (access->address + access->size > sizes->lds_size &&
                                      !may_be_widened(event, access->address, sizes->lds_size) &&
                                      !is_widened_atomic(event, access, sizes->lds_size));
    if (access->is_dropped || !is_in_scratch(event->wave, access))
        return false;
    uint64_t address = private_address_at(access->address - event->wave->scratch_address);
    return address >= sizes->private_size && !may_be_widened(event, address, sizes->private_size);
}

static void report_lds(const struct allocations *sizes, const struct instruction_event *event,
                       const gcnsim_access *access, struct finding_site site) {
    const char *verb = verb_for(event, access);
    if (!sizes->lds_size)
        note_finding(site,
                     "%s at LDS address %" PRIu64
                     ", but the workgroup has no LDS: is dynamic LDS, or the descriptor's size, missing?",
                     verb, access->address);
    else if (access->address + access->size <= sizes->lds_size)
        note_finding(site, "%s at LDS address %" PRIu64 " is past the limit in M0 (%u bytes), so %s drops it",
                     verb, access->address, event->wave->registers[REG_M0],
                     dispatch_of(event->wave)->target->name);
    else if (access->address > INT32_MAX)
        note_finding(site, "%s at LDS address %d is before the workgroup's LDS (%u bytes)", verb,
                     (int32_t)access->address, sizes->lds_size);
    else
        note_finding(site, "%s at LDS address %" PRIu64 " ends past the workgroup's LDS (%u bytes)", verb,
                     access->address, sizes->lds_size);
}

static void check_each_access(const struct allocations *sizes, const struct instruction_event *event) {
    const gcnsim_access *first = NULL;
    uint64_t lanes = 0;
    for (size_t i = 0; i < event->access_count; i++) {
        if (misses(sizes, event, &event->accesses[i])) {
            first = first ? first : &event->accesses[i];
            lanes |= lane_bit(event->accesses[i].lane);
        }
    }
    if (!first)
        return;
    const char *rule = first->space == GCNSIM_SPACE_LDS              ? "lds"
                       : first->space == GCNSIM_SPACE_GDS            ? "gds"
                       : dispatch_of(event->wave)->has_dynamic_stack ? "stack"
                                                                     : "scratch";
    struct finding_site site = site_of(event, ERROR_RULE("bounds", rule), lanes);
    if (first->space == GCNSIM_SPACE_LDS)
        report_lds(sizes, event, first, site);
    else if (first->space == GCNSIM_SPACE_GDS)
        note_finding(site, "%s at GDS address %" PRIu64 " is outside the part that M0 (0x%x) gives the wave",
                     verb_for(event, first), first->address, event->wave->registers[REG_M0]);
    else
        note_finding(site,
                     "%s at private address %" PRIu64 " is past the scratch allocation (%u bytes per "
                     "work-item): a wrong index, or recursion that the compiler did not expect?",
                     verb_for(event, first),
                     private_address_at(first->address - event->wave->scratch_address), sizes->private_size);
}

static bool is_surely_inside(const struct allocations *sizes, const struct wave *wave,
                             const struct wave_access *access) {
    uint64_t end = access->address + end_offset_of(access);
    if (access->space == GCNSIM_SPACE_LDS)
        return end <= sizes->lds_size;
    return (private_address_at(end - 1 - wave->scratch_address) | 3) < sizes->private_size;
}

static __attribute__((noinline)) void check_closely(void *state, const struct instruction_event *event) {
    const struct allocations *sizes = state;
    struct served_array *arrays = ((struct bounds_note *)event->note)->arrays;
    bool is_inside = event->wave_access_count;
    for (size_t i = 0; i < event->wave_access_count; i++) {
        const struct wave_access *access = &event->wave_accesses[i];
        if (access->space == GCNSIM_SPACE_GLOBAL)
            continue;
        is_inside &= is_surely_inside(sizes, event->wave, access);
        if (!stays_in_array(access, &arrays[i]))
            check_array(event, access, &arrays[i],
                        access->space == GCNSIM_SPACE_LDS ? sizes->lds_size : sizes->private_size);
    }
    if (is_inside)
        return;
    struct instruction_event listed = with_access_list(event);
    check_each_access(state, &listed);
}

static inline bool is_plainly_inside(const struct allocations *sizes, const struct instruction_event *event,
                                     size_t index) {
    const struct wave_access *access = &event->wave_accesses[index];
    const struct bounds_note *note = event->note;
    return access->space == GCNSIM_SPACE_GLOBAL ||
           (access->space == GCNSIM_SPACE_LDS && access->largest + access->size <= sizes->lds_size &&
            stays_in_array(access, &note->arrays[index]));
}

static void check_allocations(void *state, const struct instruction_event *event) {
    size_t count = event->wave_access_count;
    if (!count || !is_plainly_inside(state, event, 0) || (count > 1 && !is_plainly_inside(state, event, 1)))
        check_closely(state, event);
}

// Where a pixel shader's helper lanes read does not matter, since nothing keeps their results.
static uint64_t lanes_that_count(const struct wave *wave) {
    const struct stage *stage = dispatch_of(wave)->stage;
    return stage && stage->kind == GCNSIM_STAGE_PIXEL ? stage->exports->waves[wave->group->index].covered
                                                      : ALL_LANES;
}

static void report_buffer_range(const struct instruction_event *event, const gcnsim_access *access,
                                uint64_t lanes) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    const uint32_t *resource = event->wave->worker->log.exceeded;
    uint64_t base = buffer_base(resource), size = buffer_get(resource, BUFFER_RECORDS);
    const struct region *region = address_space_find(dispatch->memory, base);
    struct finding_site site = site_of(event, ERROR_RULE("bounds", "buffer-range"), lanes);
    const char *verb = verb_for(event, access), *effect = access->is_write ? "is dropped" : "gives zero";
    if (!region || !dispatch->must_stay_in_range) {
        note_finding(site,
                     "%s at address 0x%" PRIx64 " is outside the range of its buffer resource, so it %s",
                     verb, access->address, effect);
        return;
    }
    if (dispatch->target->generation != ISA_GFX8)
        size *= max_u64(buffer_get(resource, BUFFER_STRIDE), 1);
    site.buffer = base;
    note_finding(site, "%s at byte %d is outside the %" PRIu64 " bytes that are bound of %s, so it %s", verb,
                 (int32_t)(access->address - base), size, region->label, effect);
}

// A wave access never has dropped lanes, so only the list of accesses matters here.
static void check_buffer_range(void *state, const struct instruction_event *event) {
    (void)state;
    enum isa_family family = isa_operation(event->instruction->opcode)->family;
    if (family != FAMILY_BUFFER && family != FAMILY_SMEM)
        return;
    const gcnsim_access *first = NULL;
    uint64_t lanes = 0;
    size_t count = 0;
    for (size_t i = 0; i < event->access_count; i++) {
        const gcnsim_access *access = &event->accesses[i];
        if (access->is_dropped && access->space != GCNSIM_SPACE_LDS &&
            (family == FAMILY_SMEM || lanes_that_count(event->wave) >> access->lane & 1)) {
            first = first ? first : access;
            lanes |= lane_bit(access->lane);
            count++;
        }
    }
    // Compilers round the dwords of a scalar load up to a power of two.
    if (!first || (family == FAMILY_SMEM && !first->is_write && 2 * count < event->access_count))
        return;
    report_buffer_range(event, first, family == FAMILY_SMEM ? event->exec : lanes);
}

static void check_allocations_and_range(void *state, const struct instruction_event *event) {
    check_allocations(state, event);
    check_buffer_range(state, event);
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    (void)run, (void)note;
    if (!may_access_memory(event->instruction))
        return (struct instruction_hooks){0};
    bool checks_range = dispatch_of(event->wave)->must_stay_in_range;
    // A scalar load of global memory faults if it misses, so there is nothing left to find.
    const struct isa_operation *operation = isa_operation(event->instruction->opcode);
    if (operation->family == FAMILY_SMEM && !operation->access.flags && !checks_range)
        return (struct instruction_hooks){0};
    return after_access_hook(checks_range ? check_allocations_and_range : check_allocations);
}

const struct observer bounds_check = {.start_run = start_run,
                                      .describe = describe,
                                      .note_size = sizeof(struct bounds_note),
                                      .end_run = free_run_state,
                                      .takes_wave_accesses = true};
const struct observer buffer_range_check = {.after = check_buffer_range, .takes_wave_accesses = true};
