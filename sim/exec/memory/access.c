// Loads, stores and atomics, lane by lane and dword by dword.
#include "sim/exec/memory/access.h"

#include "sim/exec/memory/overhang.h"

// A wave can reach only its own scratch.
static uint8_t *reach_scratch(struct wave *wave, uint64_t address, unsigned size, bool is_write) {
    uint32_t room = (uint32_t)reachable_scratch(dispatch_of(wave));
    uint64_t offset = address - wave->scratch_address;
    if (offset >= room || size > room - offset)
        return NULL;
    if (offset + size > wave->scratch_size)
        wave->scratch_size = room;
    if (is_write)
        wave->scratch_written = (uint32_t)max_u64(wave->scratch_written, offset + size);
    return wave->scratch + offset;
}

static uint8_t *reach_global(struct wave *wave, struct op *op, uint64_t address, unsigned size,
                             bool is_write) {
    const struct region *region = region_for(wave, op, address);
    if (!region)
        return reach_scratch(wave, address, size, is_write);
    if (!region_holds(region, address, size) || (is_write && !region->writable))
        return NULL;
    size_t offset = address - region->base;
    if (is_write)
        note_written(wave, region, offset, offset + size);
    return region->host + offset;
}

static uint8_t *find_host(struct wave *wave, struct op *op, unsigned lane, struct place place, unsigned size,
                          bool is_write) {
    if (place.is_dropped)
        return NULL;
    if (place.is_rounded)
        warn_of_rounded_address(wave, op, lane);
    switch (place.space) {
    case GCNSIM_SPACE_LDS: return wave->lds + place.address;
    case GCNSIM_SPACE_GDS: return wave->worker->shared->gds.bytes + place.address;
    default: return reach_global(wave, op, place.address, size, is_write);
    }
}

uint8_t *reach(struct wave *wave, struct op *op, unsigned lane, struct place place, unsigned size,
               bool is_write) {
    uint8_t *host = find_host(wave, op, lane, place, size, is_write);
    if (wave->group->is_observed)
        log_lane_access(&wave->worker->log,
                        (gcnsim_access){place.address, place.space, (uint8_t)lane, (uint8_t)size, is_write,
                                        place.is_dropped, 0, 0},
                        host);
    return host;
}

uint8_t *reach_for_access(struct wave *wave, struct op *op, unsigned lane, struct place place, unsigned size,
                          bool is_write) {
    if (place.is_dropped && (op->access->family == FAMILY_BUFFER || op->access->family == FAMILY_SMEM))
        memcpy(wave->worker->log.exceeded, resource_of(wave, op), sizeof wave->worker->log.exceeded);
    return reach(wave, op, lane, place, size, is_write);
}

void note_fault(struct fault *fault, unsigned lane, struct place place, unsigned size) {
    if (!fault->lanes)
        *fault = (struct fault){0, place, size};
    fault->lanes |= lane_bit(lane);
}

// Returns how many bytes can move together. Where lanes are interleaved, the bytes of a misaligned dword may
// not be contiguous.
static unsigned piece_size(const struct wave *wave, const struct op *op, unsigned lane, unsigned byte,
                           unsigned size, struct place place) {
    unsigned piece = (unsigned)min_u64(4 - byte % 4, size - byte);
    bool may_interleave = place.space == GCNSIM_SPACE_SCRATCH || op->access->family == FAMILY_BUFFER;
    if (piece > 1 && may_interleave &&
        place_of(wave, op, lane, byte + piece - 1, size).address != place.address + piece - 1)
        return 1;
    return piece;
}

bool move_lane(struct wave *wave, struct op *op, unsigned lane, uint8_t *bytes, unsigned size,
               struct fault *fault) {
    bool is_write = op->access->kind == ACCESS_STORE;
    bool is_complete = true;
    for (unsigned byte = 0, piece; byte < size; byte += piece) {
        // A formatted element passes a range check as a whole, and anything else dword by dword.
        unsigned end = op->access->is_formatted ? size : (unsigned)min_u64(round_up(byte + 1, 4), size);
        struct place place = place_of(wave, op, lane, byte, end);
        piece = piece_size(wave, op, lane, byte, size, place);
        if (!is_write && overhangs(wave, op, place, piece) &&
            finish_widened_load(wave, op, lane, place.address - byte, bytes, byte))
            return false;
        uint8_t *host = reach_for_access(wave, op, lane, place, piece, is_write);
        if (host) {
            memcpy(is_write ? host : bytes + byte, is_write ? bytes + byte : host, piece);
        } else if (place.is_dropped) {
            is_complete = false;
        } else {
            bool is_linear = place.space == GCNSIM_SPACE_GLOBAL;
            struct place start = is_linear ? place_of(wave, op, lane, 0, size) : place;
            note_fault(fault, lane, start, is_linear ? size : piece);
            return false;
        }
    }
    return is_complete;
}

static void write_lane(struct wave *wave, const struct op *op, unsigned lane, const uint32_t *dwords,
                       unsigned size) {
    for (unsigned i = 0; 4 * i < size; i++)
        wave->registers[op->dst + i * WAVE_LANES + lane] = dwords[i];
}

static void load_lane(struct wave *wave, struct op *op, unsigned lane, struct fault *fault) {
    const struct access *access = op->access;
    uint32_t dwords[4] = {0};
    move_lane(wave, op, lane, (uint8_t *)dwords, access->size, fault);
    if (access->is_signed)
        dwords[0] = (uint32_t)sign_extend(dwords[0], 8 * access->size);
    write_lane(wave, op, lane, dwords, access->size);
}

static void store_lane(struct wave *wave, struct op *op, unsigned lane, struct fault *fault) {
    uint32_t dwords[4];
    for (unsigned i = 0; 4 * i < op->access->size; i++)
        dwords[i] = wave->registers[op->sources[DATA_SOURCE].slot + i * WAVE_LANES + lane];
    move_lane(wave, op, lane, (uint8_t *)dwords, op->access->size, fault);
}

static void update_lane(struct wave *wave, struct op *op, unsigned lane, struct fault *fault) {
    const struct access *access = op->access;
    struct place place = place_of(wave, op, lane, 0, access->size);
    bool is_aligned = place.address % access->size == 0;
    uint64_t data = read_lane64(wave, &op->sources[DATA_SOURCE], lane);
    uint64_t second_data = read_lane64(wave, &access->second_data, lane), old = 0;
    if (!overhangs(wave, op, place, access->size) ||
        !apply_widened_atomic(wave, op, lane, place.address, data, second_data, &old)) {
        uint8_t *host = is_aligned || place.is_dropped
                            ? reach_for_access(wave, op, lane, place, access->size, true)
                            : NULL;
        if (host)
            old = apply_atomic(wave, access, host,
                               place.space == GCNSIM_SPACE_GLOBAL || place.space == GCNSIM_SPACE_GDS, data,
                               second_data);
        else if (!place.is_dropped)
            note_fault(fault, lane, place, access->size);
    }
    if (access->returns)
        write_lane(wave, op, lane, (uint32_t[]){(uint32_t)old, (uint32_t)(old >> 32)}, access->size);
}

struct op *access_by_lane(struct wave *wave, struct op *op) {
    struct fault fault = {0};
    FOR_EACH_LANE (lane, read_pair(wave, op->lanes)) {
        if (op->access->kind == ACCESS_LOAD)
            load_lane(wave, op, lane, &fault);
        else if (op->access->kind == ACCESS_STORE)
            store_lane(wave, op, lane, &fault);
        else
            update_lane(wave, op, lane, &fault);
    }
    return fault.lanes ? stop_at_fault(wave, op, &fault) : run_next(wave, op);
}
