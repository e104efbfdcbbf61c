// The uninit check: what a wave starts with, which part follows each instruction, and the findings.
#include "sim/check/uninit.h"

#include "sim/check/citation.h"
#include "sim/check/group_pool.h"
#include "sim/check/memory_checks.h"
#include "sim/error.h"
#include "sim/exec/finding_list.h"
#include "sim/launch/layout.h"

#include <stdio.h>
#include <stdlib.h>

struct uninit_run {
    const struct dispatch *dispatch;
    struct group_pool groups;
    uint32_t first_scalars[SLOT_SCC + 2];
    unsigned defined_rows;
};

// The shadows of LDS and scratch follow the waves'.
struct uninit_group {
    struct uninit_run *run;
    struct memory_shadow lds;
    bool follows_lds;
    struct wave_shadow waves[];
};

// A dword can be read at the last byte.
static size_t defined_size(size_t size) {
    return round_up(size + sizeof(uint32_t), sizeof(struct origin));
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
    memset(room, 0, memory->written_end);
    if (memory->has_origins)
        memset(origins, 0, round_up(memory->written_end, 4) / 4 * sizeof *origins);
    *memory = (struct memory_shadow){.defined = room, .origins = origins};
    return room + shadow_size(size);
}

static void start_registers(struct wave_shadow *wave, const struct uninit_run *run) {
    memcpy(wave->scalars, run->first_scalars, sizeof wave->scalars);
    memset(wave->scalar_origins, 0, sizeof wave->scalar_origins);
    memset(wave->undefined_lanes, 0xff, sizeof wave->undefined_lanes);
    memset(wave->undefined_lanes, 0, run->defined_rows * sizeof *wave->undefined_lanes);
    memset(wave->described_lanes, 0, sizeof wave->described_lanes);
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
        start_registers(&group->waves[i], run);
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
    start_registers(&group->waves[wave->index], group->run);
}

static gcnsim_register register_at(struct origin origin) {
    uint16_t number = (uint16_t)origin.number;
    if (origin.kind == ORIGIN_SCALAR)
        return (gcnsim_register){number == SLOT_SCC ? GCNSIM_FILE_SCC : GCNSIM_FILE_SCALAR, number % SLOT_SCC,
                                 1};
    return (gcnsim_register){number < VGPR_COUNT ? GCNSIM_FILE_VECTOR : GCNSIM_FILE_ACCUMULATOR,
                             number % VGPR_COUNT, 1};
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
    struct finding_site site =
        site_of(event, "uninit", use >= USE_STORE ? GCNSIM_SEVERITY_WARNING : GCNSIM_SEVERITY_ERROR, lanes);
    if (count_known_finding(site))
        return;
    char source[48];
    if (origin.kind == ORIGIN_LDS || origin.kind == ORIGIN_SCRATCH)
        snprintf(source, sizeof source, "%s byte %u", origin.kind == ORIGIN_LDS ? "LDS" : "scratch",
                 origin.number);
    else
        snprintf(source, sizeof source, "%s",
                 gcnsim_name_register(dispatch->target->name, register_at(origin)).text);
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

// Each lane's bit is that lane's branch. Once said, it counts as decided.
static void check_exec(const struct tracker *tracker) {
    if (!load_bytes(&tracker->wave->scalars[REG_EXEC], 8))
        return;
    const struct register_list *reads = &tracker->event->uses->reads;
    for (unsigned i = 0; i < reads->count; i++) {
        if (reads->roles[i] == ROLE_IMPLIED && reads->registers[i].first == REG_EXEC) {
            struct tracked exec = read_scalars(tracker, REG_EXEC, 2);
            report_use(tracker, USE_EXEC, exec.bits.undefined, exec.origin);
            write_scalars(tracker->wave, REG_EXEC, 2, 0, exec.origin);
            return;
        }
    }
}

static bool is_scalar(const struct instruction *instruction) {
    return instruction->encoding <= ENCODING_SMEM;
}

// VSKIP skips vector instructions, and so does an index that takes the destination past the last VGPR.
static bool is_skipped(const struct instruction_event *event) {
    const struct operand *dst = &event->instruction->operands[ROLE_DST];
    if (!(event->wave->mode & (MODE_VSKIP | MODE_GPR_INDEX)) || is_scalar(event->instruction))
        return false;
    return event->wave->mode & MODE_VSKIP ||
           (dst->kind == OPERAND_VGPR && dst->index + dst->dwords > VGPR_COUNT);
}

static struct tracker tracker_for(struct uninit_group *group, const struct instruction_event *event) {
    return (struct tracker){event, event->instruction, &group->waves[event->wave->index],
                            group->follows_lds ? &group->lds : NULL};
}

static void track_alu(const struct tracker *tracker) {
    if (is_scalar(tracker->instruction))
        track_scalar(tracker);
    else
        track_vector(tracker);
}

static void place_operands(struct instruction *instruction, const struct register_list *list) {
    for (unsigned i = 0; i < list->count; i++)
        if (list->roles[i] != ROLE_IMPLIED && instruction->operands[list->roles[i]].kind != OPERAND_SPECIAL)
            instruction->operands[list->roles[i]].index = list->registers[i].first;
}

static void track_movrel(struct tracker tracker) {
    const struct register_uses *uses = tracker.event->uses;
    struct instruction moved = *tracker.instruction;
    place_operands(&moved, &uses->reads);
    place_operands(&moved, &uses->writes);
    tracker.instruction = &moved;
    require_defined(&tracker, (gcnsim_register){GCNSIM_FILE_SCALAR, REG_M0, 1},
                    is_scalar(&moved) ? ALL_LANES : tracker.event->exec, USE_INDEX);
    if (uses->writes.count)
        track_alu(&tracker);
}

static bool is_memory(const struct instruction *instruction) {
    return instruction->encoding == ENCODING_SMEM || instruction->encoding >= ENCODING_DS;
}

static bool is_movrel(enum isa_opcode opcode) {
    return (opcode >= OP_S_MOVRELS_B32 && opcode <= OP_S_MOVRELD_B64) || opcode == OP_V_MOVRELS_B32 ||
           opcode == OP_V_MOVRELD_B32 || opcode == OP_V_MOVRELSD_B32;
}

static void before(void *state, const struct instruction_event *event) {
    const struct instruction *instruction = event->instruction;
    struct tracker tracker = tracker_for(state, event);
    if (is_skipped(event))
        return;
    if (!is_scalar(instruction))
        check_exec(&tracker);
    if (is_memory(instruction))
        check_memory_sources(&tracker);
    else if (is_movrel(instruction->opcode))
        track_movrel(tracker);
    else
        track_alu(&tracker);
}

static void after(void *state, const struct instruction_event *event) {
    if (!is_memory(event->instruction) || is_skipped(event))
        return;
    struct tracker tracker = tracker_for(state, event);
    track_accesses(&tracker);
}

const struct observer uninit_check = {.start_run = start_run,
                                      .start_group = start_group,
                                      .before = before,
                                      .after = after,
                                      .wave_changed = wave_changed,
                                      .end_group = end_group,
                                      .end_run = end_run};
