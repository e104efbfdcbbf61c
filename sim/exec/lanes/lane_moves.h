// Moves each lane's data between its registers and host memory, once its place there is known to be valid.
#ifndef SIM_EXEC_LANES_LANE_MOVES_H
#define SIM_EXEC_LANES_LANE_MOVES_H

#include "sim/exec/lanes/find_layout.h"
#include "sim/exec/memory/access.h"

// Each handler passes a constant shape, so the compiler specialises the inlined code for it.
struct shape_of_access {
    enum isa_access_kind kind;
    unsigned size;
    bool is_signed;
};

INLINE uint32_t extended(uint32_t value, struct shape_of_access shape) {
    return shape.is_signed ? (uint32_t)sign_extend(value, 8 * shape.size) : value;
}

INLINE unsigned piece_of(struct shape_of_access shape) {
    return shape.size < 4 ? shape.size : 4;
}

// Whether each lane's dwords can move in one piece, and be sorted into rows a vector at a time.
INLINE bool moves_by_vector(struct shape_of_access shape, size_t dword_stride) {
    return (shape.size == 8 || shape.size == 16) && dword_stride == 4;
}

INLINE vu32 sign_extended(vu32 value, struct shape_of_access shape) {
    unsigned spare = 32 - 8 * piece_of(shape);
    return shape.is_signed ? (vu32)((vi32)(value << spare) >> spare) : value;
}

INLINE vu32 load_neighbours(const uint8_t *from, struct shape_of_access shape) {
    return shape.size >= 4 ? load_unaligned(from) : sign_extended(load_narrow(from, shape.size), shape);
}

// With most lanes on, a loop over all lanes is faster than one that searches the mask.
INLINE bool has_most_lanes(uint64_t lanes) {
    return __builtin_popcountll(lanes) > WAVE_LANES / 2;
}

INLINE void move_whole_vector(vu32 *row, uint8_t *host, struct shape_of_access shape) {
    size_t dwords = shape.size / 4;
    if (shape.size <= 4) {
        if (shape.kind == ACCESS_LOAD)
            *row = load_neighbours(host, shape);
        else
            store_neighbours(host, *row, shape.size);
        return;
    }
    vu32 vectors[4] = {{0}};
    if (shape.kind == ACCESS_LOAD)
        load_interleaved(host, dwords, vectors);
    UNROLLED_FOR (size_t dword = 0; dword < dwords; dword++) {
        if (shape.kind == ACCESS_LOAD)
            row[dword * ROW_VECTORS] = vectors[dword];
        else
            vectors[dword] = row[dword * ROW_VECTORS];
    }
    if (shape.kind == ACCESS_STORE)
        store_interleaved(host, dwords, vectors);
}

INLINE void move_lane_at(uint32_t *value, uint8_t *host, struct shape_of_access shape, size_t dword_stride) {
    UNROLLED_FOR (size_t dword = 0; 4 * dword < shape.size; dword++) {
        if (shape.kind == ACCESS_LOAD)
            value[dword * WAVE_LANES] =
                extended((uint32_t)load_bytes(host + dword * dword_stride, piece_of(shape)), shape);
        else
            store_bytes(host + dword * dword_stride, value[dword * WAVE_LANES], piece_of(shape));
    }
}

// Moves the `active` lanes of one vector, which lie one after another from `host`.
INLINE void move_part_of_vector(vu32 *row, uintptr_t host, unsigned active, struct shape_of_access shape) {
#if HAS_MASKED_MOVES
    if (shape.size <= 4) {
        if (shape.kind == ACCESS_LOAD)
            *row = choose_lanes(active,
                                sign_extended(load_masked((uint8_t *)host, active, shape.size), shape), *row);
        else
            store_masked((uint8_t *)host, active, *row, shape.size);
        return;
    }
#endif
    if (active == low_bits(VECTOR_LANES)) {
        move_whole_vector(row, (uint8_t *)host, shape);
        return;
    }
    FOR_EACH_LANE (lane, active)
        move_lane_at((uint32_t *)row + lane, (uint8_t *)(host + lane * shape.size), shape, 4);
}

// Whether lanes that follow one another can move a vector at a time.
INLINE bool can_move_vectors(struct shape_of_access shape) {
    return shape.size != 12;
}

// Each vector's lanes follow one another from its start, which is outside the memory if its first lanes are
// off. Without `starts`, the vectors follow one another too.
INLINE void move_vectors(vu32 *row, uintptr_t host, const int64_t *starts, uint64_t lanes,
                         struct shape_of_access shape) {
    size_t vector_size = (size_t)VECTOR_LANES * shape.size;
    if (lanes == ALL_LANES) {
        UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
            move_whole_vector(row + i, (uint8_t *)(host + (starts ? (uintptr_t)starts[i] : i * vector_size)),
                              shape);
        return;
    }
    // Without masked moves, the body is too long to unroll.
#if HAS_MASKED_MOVES
#pragma GCC unroll 4
#else
#pragma GCC unroll 1
#endif
    for (size_t i = 0; i < ROW_VECTORS; i++) {
        unsigned active = (unsigned)bit_field(lanes, i * VECTOR_LANES, VECTOR_LANES);
        if (active)
            move_part_of_vector(row + i, host + (starts ? (uintptr_t)starts[i] : i * vector_size), active,
                                shape);
    }
}

// Moves lanes that lie one after another. `host` is where lane 0 would be, even if that is outside the
// memory.
INLINE void move_run(vu32 *row, uintptr_t host, uint64_t lanes, struct shape_of_access shape) {
    if (can_move_vectors(shape)) {
        move_vectors(row, host, NULL, lanes, shape);
        return;
    }
    FOR_EACH_LANE (lane, lanes)
        move_lane_at((uint32_t *)row + lane, (uint8_t *)(host + lane * shape.size), shape, 4);
}

INLINE void broadcast(vu32 *row, const uint8_t *host, const int64_t *starts, uint64_t lanes,
                      struct shape_of_access shape) {
    UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++) {
        UNROLLED_FOR (size_t dword = 0; 4 * dword < shape.size; dword++) {
            vu32 *to = &row[dword * ROW_VECTORS + i];
            const uint8_t *from = host + starts[i] + 4 * dword;
            vu32 value = splat(extended((uint32_t)load_bytes(from, piece_of(shape)), shape));
            *to = lanes == ALL_LANES ? value : choose_lanes(lanes >> i * VECTOR_LANES, value, *to);
        }
    }
}

// Inactive lanes read the lowest lane's address, which is known to be valid, and discard the value.
INLINE void gather(vu32 *row, const uint8_t *host, const struct lane_layout *layout, size_t dwords) {
    for (size_t i = 0; i < ROW_VECTORS; i++) {
        vu32 vectors[4];
        gather_dwords(host, &layout->offsets[i * VECTOR_LANES], dwords, vectors);
        UNROLLED_FOR (size_t dword = 0; dword < dwords; dword++) {
            vu32 *to = &row[dword * ROW_VECTORS + i];
            *to = choose_lanes(layout->lanes >> i * VECTOR_LANES, vectors[dword], *to);
        }
    }
}

INLINE void scatter(const vu32 *row, uint8_t *host, const struct lane_layout *layout, size_t dwords) {
    for (size_t i = 0; i < ROW_VECTORS; i++) {
        vu32 vectors[4] = {{0}};
        UNROLLED_FOR (size_t dword = 0; dword < dwords; dword++)
            vectors[dword] = row[dword * ROW_VECTORS + i];
        scatter_dwords(host, &layout->offsets[i * VECTOR_LANES], dwords, vectors);
    }
}

INLINE void move_scattered(vu32 *row, uint8_t *host, const struct lane_layout *layout,
                           struct shape_of_access shape, size_t dword_stride) {
    uint64_t lanes = layout->lanes;
    if (moves_by_vector(shape, dword_stride) && shape.kind == ACCESS_LOAD && has_most_lanes(lanes)) {
        gather(row, host, layout, shape.size / 4);
    } else if (moves_by_vector(shape, dword_stride) && lanes == ALL_LANES) {
        scatter(row, host, layout, shape.size / 4);
    } else if (shape.size <= 4 && lanes == ALL_LANES) {
        UNROLLED_FOR (size_t lane = 0; lane < WAVE_LANES; lane++)
            move_lane_at((uint32_t *)row + lane, host + layout->offsets[lane], shape, dword_stride);
    } else {
        FOR_EACH_LANE (lane, lanes)
            move_lane_at((uint32_t *)row + lane, host + layout->offsets[lane], shape, dword_stride);
    }
}

// Loads or stores lanes that lie in a layout from `host`. Where a lane's dwords are apart, each is a chunk.
INLINE void move_lanes(vu32 *row, uint8_t *host, const struct lane_layout *layout,
                       struct shape_of_access shape, size_t dword_stride) {
    struct shape_of_access chunk = {shape.kind, dword_stride == 4 ? shape.size : piece_of(shape),
                                    shape.is_signed};
    if (layout->order == LANES_FOLLOWING && can_move_vectors(chunk)) {
        for (size_t i = 0; i < shape.size / chunk.size; i++)
            move_vectors(row + i * ROW_VECTORS, (uintptr_t)host + i * dword_stride, layout->vector_starts,
                         layout->lanes, chunk);
    } else if (layout->order == LANES_TOGETHER && shape.kind == ACCESS_LOAD && dword_stride == 4) {
        broadcast(row, host, layout->vector_starts, layout->lanes, shape);
    } else {
        move_scattered(row, host, layout, shape, dword_stride);
    }
}

INLINE void add_lanes(uint8_t *host, const struct lane_layout *layout, const uint32_t *row) {
    if (layout->lanes == ALL_LANES) {
        UNROLLED_FOR (size_t lane = 0; lane < WAVE_LANES; lane++)
            *(uint32_t *)(host + layout->offsets[lane]) += row[lane];
        return;
    }
    FOR_EACH_LANE (lane, layout->lanes)
        *(uint32_t *)(host + layout->offsets[lane]) += row[lane];
}

INLINE void update(struct wave *wave, const struct op *op, uint8_t *host, const struct lane_layout *layout,
                   unsigned size, bool is_shared) {
    const struct access *access = op->access;
    const struct source *data = &op->sources[DATA_SOURCE];
    if (size == 4 && access->atomic == ATOMIC_ADD && !access->returns && !is_shared && data->is_row) {
        add_lanes(host, layout, &wave->registers[data->slot]);
        return;
    }
    FOR_EACH_LANE (lane, layout->lanes) {
        uint64_t old =
            apply_atomic(wave, access, host + layout->offsets[lane], is_shared, read_lane64(wave, data, lane),
                         read_lane64(wave, &access->second_data, lane));
        for (unsigned dword = 0; access->returns && dword < size / 4; dword++)
            wave->registers[op->dst + dword * WAVE_LANES + lane] = (uint32_t)(old >> 32 * dword);
    }
}

#endif
