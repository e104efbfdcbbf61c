// Memory for a workgroup's waves, and their starting state.
#include "sim/exec/schedule/lds_loads.h"
#include "sim/exec/schedule/shared_code.h"
#include "sim/exec/schedule/waiting.h"
#include "sim/exec/stage.h"
#include "sim/exec/worker.h"
#include "sim/memory/address_map.h"
#include "sim/support/pages.h"

enum { PACKED_ID_BITS = 10, HEADER_SIZE = 256, STACK_LIKELY_TOUCHED = 16 << 10 };

void fill_work_item_ids(const struct dispatch *dispatch, const uint32_t size[3],
                        uint32_t ids[MAX_GROUP_WAVES][3][WAVE_LANES]) {
    bool packed = isa_has(dispatch->target, FEATURE_PACKED_WORK_ITEM_IDS);
    uint32_t count = size[0] * size[1] * size[2];
    memset(ids, 0, round_up(count, WAVE_LANES) * 3 * sizeof(uint32_t));
    for (uint32_t item = 0; item < count; item++) {
        uint32_t id[3] = {item % size[0], item / size[0] % size[1], item / size[0] / size[1]};
        for (unsigned axis = 0; axis < 3 && axis < dispatch->start.work_item_ids; axis++)
            ids[item / WAVE_LANES][packed ? 0 : axis][item % WAVE_LANES] |=
                id[axis] << (packed ? axis * PACKED_ID_BITS : 0);
    }
}

static size_t lds_loads_size(const struct dispatch *dispatch) {
    return delays_lds_loads(dispatch) ? sizeof(struct lds_loads) : 0;
}

static size_t mapping_size(const struct shared_state *shared) {
    const struct dispatch *dispatch = shared->dispatch;
    return HEADER_SIZE + dispatch->lds_size +
           shared->waves_per_group *
               (sizeof(struct wave) + lds_loads_size(dispatch) + reachable_scratch(dispatch));
}

size_t workgroup_footprint(const struct shared_state *shared) {
    const struct dispatch *dispatch = shared->dispatch;
    size_t rows = dispatch->start.vgpr_count + dispatch->start.agpr_count;
    size_t scratch = dispatch->wave_scratch_size;
    if (dispatch->has_dynamic_stack)
        scratch = min_u64(scratch, STACK_LIKELY_TOUCHED);
    size_t wave = offsetof(struct wave, registers[SLOT_FIRST_VGPR]) + rows * WAVE_LANES * sizeof(uint32_t);
    return dispatch->lds_size + shared->waves_per_group * (round_up(wave, 4096) + 4096 + scratch);
}

struct workgroup *workgroup_create(struct worker *worker) {
    _Static_assert(sizeof(struct workgroup) <= HEADER_SIZE, "the waves follow the workgroup");
    const struct dispatch *dispatch = worker->dispatch;
    unsigned wave_count = worker->shared->waves_per_group;
    struct workgroup *group = pages_allocate(mapping_size(worker->shared), PAGES_SPARSE);
    if (!group)
        return NULL;
    group->waves = (struct wave *)((uint8_t *)group + HEADER_SIZE);
    struct lds_loads *lds_loads = (struct lds_loads *)(group->waves + wave_count);
    group->lds = (uint8_t *)lds_loads + wave_count * lds_loads_size(dispatch);
    group->scratch = group->lds + dispatch->lds_size;
    for (unsigned index = 0; index < wave_count; index++) {
        struct wave *wave = &group->waves[index];
        wave->index = index;
        wave->group = group;
        wave->worker = worker;
        wave->lds = group->lds;
        wave->lds_size = dispatch->lds_size;
        wave->lds_loads = delays_lds_loads(dispatch) ? &lds_loads[index] : NULL;
        wave->scratch = group->scratch + index * reachable_scratch(dispatch);
        wave->scratch_address = ADDRESS_SCRATCH + (uint64_t)index * dispatch->wave_scratch_size;
        write_pair(wave, SLOT_ALL_LANES, ALL_LANES);
    }
    return group;
}

void workgroup_destroy(const struct shared_state *shared, struct workgroup *group) {
    pages_free(group, mapping_size(shared));
}

static void set_if_enabled(struct wave *wave, int sgpr, uint32_t value) {
    if (sgpr != NO_SGPR)
        wave->registers[sgpr] = value;
}

// Drivers leave ordered append off, so its field holds the wave's index in the workgroup. CDNA 3 adds a
// separate field for that index.
static uint32_t workgroup_info(const struct wave *wave) {
    enum { ORDERED_APPEND_SHIFT = 6, WAVE_ID_SHIFT = 20, FIRST_WAVE_BIT = 31 };
    uint32_t wave_id = isa_has(dispatch_of(wave)->target, FEATURE_CDNA3) ? wave->index : 0;
    return (uint32_t)(wave->index == 0) << FIRST_WAVE_BIT | wave_id << WAVE_ID_SHIFT |
           wave->index << ORDERED_APPEND_SHIFT | wave->group->wave_count;
}

static void start_sgprs(struct wave *wave, uint64_t exec) {
    const struct dispatch *dispatch = dispatch_of(wave);
    const struct wave_template *start = &dispatch->start;
    size_t size = sizeof start->sgprs;
    __asm__(""
            : "+r"(size)); // compilers expand a copy of known size to a string instruction, which is slower
    memcpy(wave->registers, start->sgprs, size);
    wave->registers[SLOT_SCC] = 0;
    write_pair(wave, REG_EXEC, exec);
    for (unsigned axis = 0; axis < 3; axis++)
        set_if_enabled(wave, start->workgroup_id_sgprs[axis],
                       start->first_workgroup[axis] + wave->group->id[axis]);
    if (start->workgroup_info_sgpr != NO_SGPR)
        wave->registers[start->workgroup_info_sgpr] = workgroup_info(wave);
    set_if_enabled(wave, start->scratch_offset_sgpr, (uint32_t)(wave->scratch_address - ADDRESS_SCRATCH));
    if (isa_has(dispatch->target, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        write_pair(wave, isa_flat_scratch_register(dispatch->target), wave->scratch_address);
}

// With AVX-512, an empty memset is a masked store, which takes hundreds of cycles on an untouched page.
static void clear(void *bytes, size_t size) {
    if (size)
        memset(bytes, 0, size);
}

// Hardware leaves registers and scratch as the last wave left them. gcnsim clears them, so that runs repeat.
static void start_wave(struct wave *wave, uint64_t exec, uint32_t ids[3][WAVE_LANES]) {
    const struct worker *worker = wave->worker;
    const size_t row_size = sizeof ids[0];
    wave->pc = worker->dispatch->start.pc;
    wave->mode = worker->dispatch->start.mode;
    wave->steps = 0;
    wave->event = EVENT_NONE;
    wave->has_warned_of_exceptions = false;
    wave->next_block = worker->first_block;
    wave->gws_ticket = 0;
    wave->call_stack.depth = 0;
    wave->call_stack.last_return_step = 0;
    wait_state_reset(&wave->wait);
    if (wave->lds_loads)
        wave->lds_loads->first = wave->lds_loads->count = 0;
    wave->clock = (struct wave_clock){0};
    start_sgprs(wave, exec);
    unsigned id_rows = worker->dispatch->start.work_item_ids;
    memcpy(&wave->registers[SLOT_FIRST_VGPR], ids, id_rows * row_size);
    clear(&wave->registers[vgpr_slot(id_rows)], (worker->vgprs_used - id_rows) * row_size);
    clear(&wave->registers[SLOT_FIRST_AGPR], worker->agprs_used * row_size);
    clear(wave->scratch, wave->scratch_written);
    wave->scratch_written = 0;
    wave->scratch_size = worker->dispatch->wave_scratch_size;
    const struct stage *stage = worker->dispatch->stage;
    if (stage && stage->fill_wave)
        stage->fill_wave(stage, wave);
    wave->launched_lanes = read_pair(wave, REG_EXEC);
}

// Returns whether the workgroup has the full size.
static bool place_in_grid(const gcnsim_geometry *geometry, struct workgroup *group, uint32_t size[3]) {
    uint64_t rest = group->index;
    bool is_full = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        group->id[axis] = 0;
        if (rest) {
            uint32_t count = groups_along(geometry, axis);
            group->id[axis] = (uint32_t)(rest % count);
            rest /= count;
        }
        uint32_t block = geometry->block[axis];
        size[axis] = (uint32_t)min_u64(block, geometry->grid[axis] - group->id[axis] * block);
        is_full &= size[axis] == block;
    }
    return is_full;
}

void workgroup_start(struct worker *worker, struct workgroup *group, uint64_t index) {
    uint32_t size[3];
    uint32_t partial_ids[MAX_GROUP_WAVES][3][WAVE_LANES];
    group->index = index;
    learn_used_registers(worker);
    bool is_full = place_in_grid(&worker->dispatch->geometry, group, size);
    if (!is_full)
        fill_work_item_ids(worker->dispatch, size, partial_ids);
    uint32_t items = size[0] * size[1] * size[2];
    group->wave_count = group->waves_alive = (items + WAVE_LANES - 1) / WAVE_LANES;
    group->waves_at_barrier = 0;
    clear(group->lds, worker->dispatch->lds_size);
    for (unsigned i = 0; i < group->wave_count; i++)
        start_wave(&group->waves[i], low_bits(items - i * WAVE_LANES),
                   is_full ? worker->shared->work_item_ids[i] : partial_ids[i]);
}
