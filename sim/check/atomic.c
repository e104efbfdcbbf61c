// The atomic check: float atomics on fine-grained memory, which CDNA 1 and 2 drop without a fault.
#include "sim/check/checks.h"
#include "sim/check/memory_checks.h"

#include <inttypes.h>

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **run,
                               gcnsim_error *error) {
    (void)context, (void)error;
    if (!isa_has(dispatch->target, FEATURE_CDNA1) || isa_has(dispatch->target, FEATURE_CDNA3))
        *run = NULL;
    return GCNSIM_OK;
}

static bool is_fine_grained(const struct region *region, uint64_t address) {
    return region && region->has_fine_grain &&
           address - region->base - region->coarse.begin >= region->coarse.end - region->coarse.begin;
}

static void check_atomic(void *state, const struct instruction_event *event) {
    (void)state;
    const struct wave_access *summary = event->wave_accesses;
    if (event->wave_access_count &&
        (summary->space != GCNSIM_SPACE_GLOBAL || !summary->region->has_fine_grain))
        return;
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct instruction_event listed = with_access_list(event);
    const struct region *region = NULL, *first = NULL;
    uint64_t lanes = 0, offset = 0;
    for (const gcnsim_access *access = listed.accesses; access < listed.accesses + listed.access_count;
         access++) {
        if (access->space != GCNSIM_SPACE_GLOBAL || access->is_dropped)
            continue;
        if (!region || !region_holds(region, access->address, 1))
            region = address_space_find(dispatch->memory, access->address);
        if (!is_fine_grained(region, access->address))
            continue;
        if (!first) {
            first = region;
            offset = access->address - region->base;
        }
        lanes |= lane_bit(access->lane);
    }
    if (!first)
        return;
    struct finding_site site = site_of(event, ERROR_RULE("atomic", "fine-grained"), lanes);
    site.buffer = first->base;
    note_finding(site,
                 "%s drops this float atomic, because byte %" PRIu64 " of %s is fine-grained; use hipMalloc, "
                 "hipMemAdviseSetCoarseGrain or hipHostMallocNonCoherent, or a safe atomic "
                 "(-mno-unsafe-fp-atomics)",
                 dispatch->target->name, offset, first->label);
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    (void)run, (void)note;
    const struct isa_operation *operation = isa_operation(event->instruction->opcode);
    bool applies = operation->access.kind == ACCESS_ATOMIC && operation->access.atomic >= ATOMIC_FCMPSWAP &&
                   operation->family != FAMILY_DS;
    return after_access_hook(applies ? check_atomic : NULL);
}

const struct observer atomic_check = {
    .start_run = start_run, .describe = describe, .takes_wave_accesses = true};
