// The uninit check: what a wave starts with.
#include "sim/check/uninit/uninit.h"

#include "sim/check/checks.h"
#include "sim/check/group_pool.h"
#include "sim/check/memory_checks.h"
#include "sim/launch/layout.h"
#include "sim/support/error.h"

#include <stdlib.h>

struct uninit_run {
    const struct dispatch *dispatch;
    struct group_pool groups;
    struct scalar_set first_undefined;
    uint64_t defined_rows; // a bit for each of the first VGPRs
    bool is_shader, is_bare_wave;
};

// The size has some slack, since up to two dwords are read starting at the last byte.
static size_t defined_size(size_t size) {
    return round_up(size + sizeof(uint64_t), sizeof(struct origin));
}

static size_t shadow_size(size_t size) {
    return defined_size(size) + defined_size(size) / 4 * sizeof(struct origin);
}

static void define_first_scalars(struct uninit_run *run, unsigned first, unsigned count) {
    for (unsigned slot = first; slot < first + count; slot++)
        put_scalar(&run->first_undefined, slot, false);
}

static void describe_kernel_start(struct uninit_run *run) {
    const struct isa_target *target = run->dispatch->target;
    struct launch_layout layout = launch_layout_of(run->dispatch->kernel);
    for (enum sgpr_content content = 0; content < SGPR_CONTENT_COUNT; content++)
        define_first_scalars(run, layout.sgprs[content].first, layout.sgprs[content].count);
    if (isa_has(target, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        define_first_scalars(run, isa_flat_scratch_register(target), 2);
    run->defined_rows = low_bits(isa_has(target, FEATURE_PACKED_WORK_ITEM_IDS) ? 1 : layout.work_item_ids);
}

static void describe_shader_start(struct uninit_run *run) {
    const struct isa_target *target = run->dispatch->target;
    const struct stage *stage = run->dispatch->stage;
    for (unsigned sgpr = 0; sgpr < COUNT_OF(stage->given_sgprs); sgpr++)
        define_first_scalars(run, sgpr, stage->given_sgprs[sgpr]);
    if (target->generation > ISA_GFX6)
        define_first_scalars(run, isa_flat_scratch_register(target), 2);
    run->defined_rows = stage->given_vgprs;
}

// A wave gets what its descriptor enables, or its stage gives. The trap handler's registers are left out.
static void describe_start(struct uninit_run *run) {
    for (unsigned slot = 0; slot <= SLOT_SCC; slot++)
        put_scalar(&run->first_undefined, slot, slot < REG_VCC + 2 || slot == REG_M0 || slot == SLOT_SCC);
    if (run->dispatch->target->generation >= ISA_GFX8)
        define_first_scalars(run, REG_XNACK_MASK, 2);
    (run->is_shader ? describe_shader_start : describe_kernel_start)(run);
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
    run->is_shader = dispatch->stage && dispatch->stage->kind != GCNSIM_STAGE_UNKNOWN;
    run->is_bare_wave = !dispatch->kernel && !run->is_shader;
    if (!run->is_bare_wave)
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

// Returns the end of the storage that the shadow takes.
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
    for (unsigned row = first; row < first + count; row++) {
        wave->undefined_lanes[row] = ALL_LANES;
        wave->rows[row].described_lanes = 0;
    }
}

// Only the rows that this thread has seen in use need a reset, since the previous wave changed no others.
static void start_registers(struct wave_shadow *wave, const struct uninit_run *run,
                            const struct worker *worker) {
    wave->undefined_scalars = run->first_undefined;
    wave->described_scalars = (struct scalar_set){0};
    start_rows(wave, 0, wave->has_started ? worker->vgprs_used : VGPR_COUNT);
    start_rows(wave, VGPR_COUNT, wave->has_started ? worker->agprs_used : VGPR_COUNT);
    if (run->is_bare_wave)
        memset(wave->undefined_lanes, 0, sizeof wave->undefined_lanes);
    FOR_EACH_LANE (row, run->defined_rows)
        wave->undefined_lanes[row] = 0;
    wave->covered_lanes = ALL_LANES;
    wave->has_started = true;
}

static void start_pixels(struct wave_shadow *shadow, const struct uninit_run *run, const struct wave *wave) {
    shadow->covered_lanes = read_pair(wave, REG_EXEC);
    shadow->has_woken_helpers = false;
    FOR_EACH_LANE (row, run->defined_rows)
        memcpy(shadow->pixel_inputs[row], &wave->registers[vgpr_slot(row)], sizeof shadow->pixel_inputs[row]);
}

static bool start_group(void *run_state, const struct workgroup *workgroup, void **state) {
    struct uninit_run *run = run_state;
    const struct dispatch *dispatch = run->dispatch;
    struct uninit_group *group = *state = group_pool_take(&run->groups, workgroup);
    if (!group)
        return false;
    group->run = run;
    group->is_shader = run->is_shader;
    group->follows_lds = dispatch->kernel || (run->is_shader && dispatch->stage->kind != GCNSIM_STAGE_PIXEL);
    uint8_t *room = (uint8_t *)(group->waves + count_group_waves(&dispatch->geometry));
    room = start_memory(&group->lds, room, dispatch->lds_size);
    for (unsigned i = 0; i < workgroup->wave_count; i++) {
        start_registers(&group->waves[i], run, workgroup->waves->worker);
        room = start_memory(&group->waves[i].scratch, room, reachable_scratch(dispatch));
    }
    if (run->is_shader && dispatch->stage->kind == GCNSIM_STAGE_PIXEL)
        start_pixels(group->waves, run, workgroup->waves);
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

const struct observer uninit_check = {.start_run = start_run,
                                      .start_group = start_group,
                                      .describe = describe_for_uninit,
                                      .note_size = sizeof(struct uninit_note),
                                      .summarize = summarise_for_uninit,
                                      .pass_batch = pass_defined_batch,
                                      .summary_size = sizeof(struct uninit_summary),
                                      .stays_passed = true,
                                      .wave_changed = wave_changed,
                                      .end_group = end_group,
                                      .end_run = end_run,
                                      .takes_wave_accesses = true};
