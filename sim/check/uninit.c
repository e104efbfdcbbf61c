// The uninit check: what a wave starts with, and the findings.
#include "sim/check/uninit.h"

#include "sim/check/citation.h"
#include "sim/check/group_pool.h"
#include "sim/check/memory_checks.h"
#include "sim/check/mention.h"
#include "sim/error.h"
#include "sim/exec/finding_list.h"
#include "sim/launch/layout.h"

#include <stdio.h>
#include <stdlib.h>

struct uninit_run {
    const struct dispatch *dispatch;
    struct group_pool groups;
    uint32_t first_scalars[SLOT_SCC + 2];
    struct scalar_set first_undefined;
    unsigned defined_rows;
};

// Two dwords can be read at the last byte.
static size_t defined_size(size_t size) {
    return round_up(size + sizeof(uint64_t), sizeof(struct origin));
}

static size_t shadow_size(size_t size) {
    return defined_size(size) + defined_size(size) / 4 * sizeof(struct origin);
}

// A kernel gets what its descriptor enables. The registers of the trap handler are not its business.
static void describe_start(struct uninit_run *run) {
    const struct isa_target *target = run->dispatch->target;
    struct launch_layout layout = launch_layout_of(run->dispatch->kernel);
    uint32_t *scalars = run->first_scalars;
    memset(scalars, 0xff, (REG_VCC + 2) * sizeof *scalars);
    scalars[REG_M0] = UINT32_MAX;
    scalars[SLOT_SCC] = 1;
    for (enum sgpr_content content = 0; content < SGPR_CONTENT_COUNT; content++)
        memset(&scalars[layout.sgprs[content].first], 0, layout.sgprs[content].count * sizeof *scalars);
    if (target->generation >= ISA_GFX8)
        scalars[REG_XNACK_MASK] = scalars[REG_XNACK_MASK + 1] = 0;
    if (isa_has(target, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        memset(&scalars[isa_flat_scratch_register(target)], 0, 2 * sizeof *scalars);
    for (unsigned slot = 0; slot <= SLOT_SCC; slot++)
        put_scalar(&run->first_undefined, slot, scalars[slot]);
    run->defined_rows = isa_has(target, FEATURE_PACKED_WORK_ITEM_IDS) ? 1 : layout.work_item_ids;
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    (void)context;
    struct uninit_run *run = *state = calloc(1, sizeof *run);
    size_t wave_size = sizeof(struct wave_shadow) + shadow_size(reachable_scratch(dispatch));
    size_t size = sizeof(struct uninit_group) + shadow_size(dispatch->lds_size) +
                  count_group_waves(&dispatch->geometry) * wave_size;
    if (!run || !group_pool_init(&run->groups, dispatch, size)) {
        free(run);
        return fail_no_memory(error);
    }
    run->dispatch = dispatch;
    run->defined_rows = SHADOW_ROWS;
    if (dispatch->kernel)
        describe_start(run);
    return GCNSIM_OK;
}

static void end_run(void *state, gcnsim_status status, const gcnsim_report *report) {
    (void)status;
    (void)report;
    struct uninit_run *run = state;
    group_pool_release(&run->groups);
    free(run);
}

// Returns the end of the room that it takes.
static uint8_t *start_memory(struct memory_shadow *memory, uint8_t *room, size_t size) {
    struct origin *origins = (struct origin *)(room + defined_size(size));
    if (memory->written_end) // even an empty memset is slow on a page that has never been touched
        memset(room, 0, memory->written_end);
    if (memory->has_origins)
        memset(origins, 0, round_up(memory->written_end, 4) / 4 * sizeof *origins);
    *memory = (struct memory_shadow){.defined = room, .origins = origins};
    return room + shadow_size(size);
}

static void start_rows(struct wave_shadow *wave, unsigned first, unsigned count) {
    memset(&wave->undefined_lanes[first], 0xff, count * sizeof *wave->undefined_lanes);
    memset(&wave->described_lanes[first], 0, count * sizeof *wave->described_lanes);
}

// The last wave in this room has changed only the rows that its thread has seen in use.
static void start_registers(struct wave_shadow *wave, const struct uninit_run *run,
                            const struct worker *worker) {
    memcpy(wave->scalars, run->first_scalars, sizeof wave->scalars);
    wave->undefined_scalars = run->first_undefined;
    memset(wave->scalar_origins, 0, sizeof wave->scalar_origins);
    start_rows(wave, 0, wave->has_started ? worker->vgprs_used : VGPR_COUNT);
    start_rows(wave, VGPR_COUNT, wave->has_started ? worker->agprs_used : VGPR_COUNT);
    memset(wave->undefined_lanes, 0, run->defined_rows * sizeof *wave->undefined_lanes);
    wave->has_started = true;
}

static bool start_group(void *run_state, const struct workgroup *workgroup, void **state) {
    struct uninit_run *run = run_state;
    const struct dispatch *dispatch = run->dispatch;
    struct uninit_group *group = *state = group_pool_take(&run->groups, workgroup);
    if (!group)
        return false;
    group->run = run;
    group->follows_lds = dispatch->kernel;
    uint8_t *room = (uint8_t *)(group->waves + count_group_waves(&dispatch->geometry));
    room = start_memory(&group->lds, room, dispatch->lds_size);
    for (unsigned i = 0; i < workgroup->wave_count; i++) {
        start_registers(&group->waves[i], run, workgroup->waves->worker);
        room = start_memory(&group->waves[i].scratch, room, reachable_scratch(dispatch));
    }
    return true;
}

static void end_group(void *state, const struct workgroup *workgroup) {
    struct uninit_group *group = state;
    group_pool_give_back(&group->run->groups, workgroup, group);
}

// The caller may have written any register.
static void wave_changed(void *state, const struct wave *wave) {
    struct uninit_group *group = state;
    start_registers(&group->waves[wave->index], group->run, wave->worker);
}

static gcnsim_register register_at(const struct dispatch *dispatch, struct origin origin) {
    uint16_t number = (uint16_t)origin.number;
    if (origin.kind == ORIGIN_SCALAR)
        return (gcnsim_register){number == SLOT_SCC ? GCNSIM_FILE_SCC : GCNSIM_FILE_SCALAR, number % SLOT_SCC,
                                 1};
    if (number < VGPR_COUNT || dispatch->start.accum_offset)
        return (gcnsim_register){GCNSIM_FILE_VECTOR, number, 1};
    return (gcnsim_register){GCNSIM_FILE_ACCUMULATOR, number - VGPR_COUNT, 1};
}

void report_use(const struct tracker *tracker, enum use use, uint64_t lanes, struct origin origin) {
    static const char *const subjects[] = {
        [USE_ADDRESS] = "the address",       [USE_INDEX] = "the register index",
        [USE_BRANCH] = "the branch",         [USE_EXEC] = "which lanes take this branch (EXEC)",
        [USE_JUMP] = "the jump's target",    [USE_STORE] = "the value stored to global memory",
        [USE_EXPORT] = "the exported value",
    };
    const struct instruction_event *event = tracker->event;
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct finding_site site = site_of(
        event, use >= USE_STORE ? WARNING_RULE("uninit", "store") : ERROR_RULE("uninit", "decision"), lanes);
    if (count_known_finding(site))
        return;
    char source[48];
    if (origin.kind == ORIGIN_LDS || origin.kind == ORIGIN_SCRATCH)
        snprintf(source, sizeof source, "%s byte %u", origin.kind == ORIGIN_LDS ? "LDS" : "scratch",
                 origin.number);
    else
        snprintf(source, sizeof source, "%s", mention_register(event, register_at(dispatch, origin)).text);
    uint64_t read_pc = dispatch->code_base + origin.read_pc;
    if (read_pc == event->pc)
        note_finding(site, "%s depends on %s, which was never written", subjects[use], source);
    else
        note_finding(site, "%s depends on %s, which had not been written when %s read it", subjects[use],
                     source, cite_instruction(dispatch, read_pc).text);
}

bool require_defined(const struct tracker *tracker, gcnsim_register reg, uint64_t lanes, enum use use) {
    uint64_t undefined = undefined_lanes_of(tracker->wave, reg) & lanes;
    for (unsigned i = 0; undefined && i < reg.count; i++) {
        struct shadow shadow;
        if (has_lanes(reg)) {
            shadow = lane_shadow(tracker, row_of(reg) + i, first_lane(undefined));
        } else {
            struct tracked scalar = read_scalars(tracker, reg.first + i, 1);
            shadow = (struct shadow){(uint32_t)scalar.bits.undefined, scalar.origin};
        }
        if (shadow.undefined) {
            report_use(tracker, use, undefined, shadow.origin);
            break;
        }
    }
    return undefined;
}

const struct observer uninit_check = {.start_run = start_run,
                                      .start_group = start_group,
                                      .describe = describe_for_uninit,
                                      .note_size = sizeof(struct uninit_note),
                                      .summarise = summarise_for_uninit,
                                      .pass_stretch = pass_defined_stretch,
                                      .summary_size = sizeof(struct uninit_summary),
                                      .wave_changed = wave_changed,
                                      .end_group = end_group,
                                      .end_run = end_run,
                                      .takes_wave_accesses = true};
