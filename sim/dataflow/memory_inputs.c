// The inputs of loads, stores and atomics. A lane's accesses come in the order of its data's bytes.
#include "sim/dataflow/query.h"

#include <string.h>

static void add_address(struct query *query, unsigned lane) {
    static const enum operand_role roles[] = {ROLE_ADDRESS, ROLE_BASE, ROLE_OFFSET, ROLE_SAMPLER};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        add_operand(query, roles[i], lane, GCNSIM_INPUT_ADDRESS);
}

static void add_all_data(struct query *query, unsigned lane) {
    add_operand(query, ROLE_DATA0, lane, GCNSIM_INPUT_DATA);
    add_operand(query, ROLE_DATA1, lane, GCNSIM_INPUT_DATA);
    add_lane_reads(query, lane, GCNSIM_INPUT_DATA);
}

// Whether bytes in memory are bytes of a register, with no conversion between them.
static bool is_plain_transfer(const struct query *query) {
    const struct isa_access *access = &query->operation->access;
    return (access->kind == ACCESS_LOAD || access->kind == ACCESS_STORE) &&
           !(access->flags & ACCESS_FORMAT) && query->operation->family != FAMILY_IMAGE;
}

static bool overlaps(const gcnsim_access *access, gcnsim_space space, uint64_t address, uint64_t size) {
    return !access->is_dropped && access->space == space && access->address < address + size &&
           address < access->address + access->size;
}

// Lanes take turns at an address, so an atomic finds what the lanes before it sent.
static void add_earlier_lanes(struct query *query, const gcnsim_access *atomic) {
    for (const gcnsim_access *other = query->execution->accesses; other < atomic; other++)
        if (other->is_write && overlaps(other, atomic->space, atomic->address, atomic->size))
            add_all_data(query, other->lane);
}

bool find_loaded_inputs(struct query *query) {
    bool is_scalar = query->operation->family == FAMILY_SMEM;
    if (!is_scalar && !is_lane_on(query, query->output.lane))
        return false;
    // ds_append and ds_consume make one access for the whole wave, as a scalar instruction does.
    unsigned lane = is_scalar || query->operation->op_class == CLASS_COUNTER ? 0 : query->output.lane;
    bool is_transposed = query->operation->transposed_bits;
    unsigned position = 0;
    for (size_t i = 0; i < query->execution->access_count; i++) {
        const gcnsim_access *access = &query->execution->accesses[i];
        if (access->lane != lane)
            continue;
        if (is_transposed || !is_plain_transfer(query) || position / 4 == query->dword)
            add_access(query, access, is_transposed ? GCNSIM_INPUT_SPREAD : GCNSIM_INPUT_DATA);
        if (access->is_write)
            add_earlier_lanes(query, access);
        position += access->size;
    }
    if (loads_half(query->target, &query->instruction, query->dword))
        add_dword(query, query->output.reg, 0, lane, GCNSIM_INPUT_KEPT);
    add_address(query, query->output.lane);
    return true;
}

// Where in its lane's data an access lies, among those of its direction.
static unsigned position_of(const struct query *query, const gcnsim_access *access) {
    unsigned position = 0;
    for (const gcnsim_access *other = query->execution->accesses; other < access; other++)
        position += other->lane == access->lane && other->is_write == access->is_write ? other->size : 0;
    return position;
}

static void add_stored_dword(struct query *query, const gcnsim_access *store) {
    gcnsim_register first = source_register(query, ROLE_DATA0);
    unsigned dword = position_of(query, store) / 4;
    if (dword < first.count)
        add_dword(query, first, dword, store->lane, GCNSIM_INPUT_DATA);
    else
        add_dword(query, source_register(query, ROLE_DATA1), dword - first.count, store->lane,
                  GCNSIM_INPUT_DATA);
    // A transfer between memory and LDS has its data in a read.
    for (size_t i = 0; i < query->execution->access_count; i++) {
        const gcnsim_access *read = &query->execution->accesses[i];
        if (read->lane == store->lane && !read->is_write && position_of(query, read) / 4 == dword)
            add_access(query, read, GCNSIM_INPUT_DATA);
    }
}

bool find_stored_inputs(struct query *query) {
    const gcnsim_place *output = &query->output;
    const gcnsim_access *last = NULL;
    for (size_t i = 0; i < query->execution->access_count; i++) {
        const gcnsim_access *access = &query->execution->accesses[i];
        if (access->is_write && overlaps(access, output->space, output->address, output->size))
            last = access;
    }
    if (!last)
        return false;
    const struct isa_operation *operation = query->operation;
    if (is_plain_transfer(query)) {
        add_stored_dword(query, last);
    } else {
        add_all_data(query, last->lane);
        bool replaces = operation->access.kind == ACCESS_ATOMIC ? operation->access.atomic == ATOMIC_SWAP
                                                                : operation->access.kind == ACCESS_STORE;
        if (!replaces) {
            add_access(query, last, GCNSIM_INPUT_DATA);
            add_earlier_lanes(query, last);
        }
    }
    for (unsigned lane = 0; operation->op_class == CLASS_COUNTER && lane < WAVE_LANES; lane += 32)
        add_exec(query, lane);
    add_address(query, last->lane);
    return true;
}
