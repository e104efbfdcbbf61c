#include "sim/exec/schedule/lds_loads.h"

#include "sim/effects/waits.h"
#include "sim/exec/schedule/policy.h"

static void write_pieces(const struct lds_load *load, uint8_t *lds) {
    for (const struct lds_piece *piece = load->pieces; piece < load->pieces + load->piece_count; piece++)
        store_bytes(lds + piece->address, piece->value, piece->size);
}

static void land_oldest(struct wave *wave) {
    struct lds_loads *queue = wave->lds_loads;
    write_pieces(&queue->loads[queue->first], wave->lds);
    // An empty ring starts over, so that few of its pages are ever touched.
    queue->first = --queue->count ? (queue->first + 1) % MAX_LDS_LOADS : 0;
}

static void hold_back(struct wave *wave, const struct instruction_event *event) {
    struct lds_loads *queue = wave->lds_loads;
    struct lds_load *load = &queue->loads[(queue->first + queue->count++) % MAX_LDS_LOADS];
    uint64_t latency = lds_load_latency(wave->worker);
    load->number = queue->issued;
    load->due_step = wave->steps + min_u64(latency, UINT64_MAX - wave->steps);
    load->piece_count = 0;
    for (size_t i = event->access_count; i--;) {
        const gcnsim_access *access = &event->accesses[i];
        // A misaligned load can have more pieces than there is room for. The rest land at once.
        if (access->space != GCNSIM_SPACE_LDS || !access->is_write || access->is_dropped ||
            load->piece_count == COUNT_OF(load->pieces))
            continue;
        load->pieces[load->piece_count++] =
            (struct lds_piece){(uint32_t)access->address, access->size, (uint32_t)access->value_after};
        store_bytes(wave->lds + access->address, access->value_before, access->size);
    }
}

void follow_lds_loads(struct wave *wave, const struct instruction_event *event) {
    struct lds_loads *queue = wave->lds_loads;
    const struct isa_target *target = dispatch_of(wave)->target;
    queue->issued += counts_on_vmcnt(isa_operation(event->instruction->opcode));
    if (is_load_into_lds(event->instruction))
        hold_back(wave, event);
    // A full counter holds the wave up, as a wait does.
    unsigned left;
    if (!waits_for_vector_memory(target, event->instruction, &left))
        left = wait_count(target, UINT16_MAX, COUNTER_VM);
    while (queue->count && (queue->issued - queue->loads[queue->first].number >= left ||
                            wave->steps >= queue->loads[queue->first].due_step))
        land_oldest(wave);
}

void land_lds_loads(struct wave *wave) {
    while (wave->lds_loads && wave->lds_loads->count)
        land_oldest(wave);
}

void add_lds_loads(const struct workgroup *group, uint8_t *lds) {
    for (const struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        const struct lds_loads *queue = wave->lds_loads;
        for (unsigned i = 0; queue && i < queue->count; i++)
            write_pieces(&queue->loads[(queue->first + i) % MAX_LDS_LOADS], lds);
    }
}
