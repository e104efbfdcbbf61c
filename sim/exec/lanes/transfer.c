// Fast paths for memory ops. Each finds one window of host memory that holds every lane's access, and
// checks all lanes against it at once. Whatever does not fit goes to `access_by_lane`.
#include "isa/buffer_resource.h"
#include "sim/exec/lanes/access_summary.h"
#include "sim/exec/lanes/lanewise.h"
#include "sim/exec/lanes/vector_memory.h"
#include "sim/exec/memory/access.h"
#include "sim/memory/address_map.h"

enum { CACHE_LINE = 64, SCRATCH_DWORD_STRIDE = 4 * WAVE_LANES, MAX_PRIVATE_ADDRESS = 1 << 24 };

// Each handler passes a constant shape, so the compiler specialises the inlined code for it.
struct shape_of_access {
    enum isa_access_kind kind;
    unsigned size;
    bool is_signed;
};

// Where each lane's access starts, from `host`.
struct positions {
    uint8_t *host;
    uint64_t address; // of `host`, for observers
    uint64_t lanes;
    uint32_t largest;
    union {
        vu32 vectors[ROW_VECTORS];
        uint32_t offsets[WAVE_LANES];
    };
};

INLINE uint32_t extended(uint32_t value, struct shape_of_access shape) {
    return shape.is_signed ? (uint32_t)sign_extend(value, 8 * shape.size) : value;
}

INLINE unsigned piece_of(struct shape_of_access shape) {
    return shape.size < 4 ? shape.size : 4;
}

// Returns the OR of the values of all active lanes, spread over one vector.
INLINE vu32 bits_in_any_lane(struct wave *wave, uint64_t lanes, const vu32 values[ROW_VECTORS]) {
    vu32 bits = {0};
    if (lanes == ALL_LANES) {
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            bits |= values[i];
    } else {
        const vi32 *enables = lane_enables(wave, lanes);
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            bits |= values[i] & (vu32)enables[i];
    }
    return bits;
}

// Returns the largest offset of an active lane, or the smallest if `flip` is all ones.
INLINE uint32_t largest_offset(struct wave *wave, const struct positions *at, uint32_t flip) {
    vu32 largest = {0};
    if (at->lanes == ALL_LANES) {
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            largest = max_unsigned(largest, at->vectors[i] ^ flip);
    } else {
        const vi32 *enables = lane_enables(wave, at->lanes);
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            largest = max_unsigned(largest, (at->vectors[i] ^ flip) & (vu32)enables[i]);
    }
    return largest_element(largest) ^ flip;
}

// Whether within each vector the lanes are `step` bytes apart.
INLINE bool vectors_step_by(const struct positions *at, unsigned step) {
    if (at->lanes != ALL_LANES || at->offsets[1] - at->offsets[0] != step)
        return false;
    vu32 differences = {0};
    UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
        differences |= (at->vectors[i] - lane_numbers() * step) ^ at->offsets[i * VECTOR_LANES];
    return !any_bit(differences);
}

// Whether each lane's dwords can move in one piece, and be sorted into rows a vector at a time.
INLINE bool moves_by_vector(struct shape_of_access shape, size_t dword_stride) {
    return (shape.size == 8 || shape.size == 16) && dword_stride == 4;
}

INLINE vu32 load_neighbours(const uint8_t *from, struct shape_of_access shape) {
    if (shape.size >= 4)
        return load_unaligned(from);
    vu32 value = load_narrow(from, shape.size);
    unsigned spare = 32 - 8 * shape.size;
    return shape.is_signed ? (vu32)((vi32)(value << spare) >> spare) : value;
}

// With most lanes on, a loop over all lanes is faster than one that searches the mask.
INLINE bool has_most_lanes(uint64_t lanes) {
    return __builtin_popcountll(lanes) > WAVE_LANES / 2;
}

// Inactive lanes read the first active lane's address, which is known to be valid, and discard the value.
INLINE void gather(struct wave *wave, uint32_t *row, struct positions *at, struct shape_of_access shape) {
    size_t dwords = (shape.size + 3) / 4;
    const vi32 *enables = lane_enables(wave, at->lanes);
    vu32 harmless = splat(at->offsets[first_lane(at->lanes)]);
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        at->vectors[i] = choose(enables[i], at->vectors[i], harmless);
    for (size_t i = 0; i < ROW_VECTORS; i++) {
        vu32 vectors[4];
        gather_dwords(at->host, &at->offsets[i * VECTOR_LANES], dwords, vectors);
        UNROLLED_FOR (size_t dword = 0; dword < dwords; dword++) {
            vu32 *to = (vu32 *)(row + dword * WAVE_LANES) + i;
            *to = choose(enables[i], vectors[dword], *to);
        }
    }
}

INLINE void load(struct wave *wave, uint32_t *row, struct positions *at, struct shape_of_access shape,
                 size_t dword_stride) {
    unsigned piece = piece_of(shape);
    size_t dwords = (shape.size + 3) / 4;
    bool are_neighbours = vectors_step_by(at, piece);
    if (are_neighbours || vectors_step_by(at, 0)) {
        for (size_t dword = 0; dword < dwords; dword++) {
            vu32 *vectors = (vu32 *)(row + dword * WAVE_LANES);
            const uint8_t *host = at->host + dword * dword_stride;
            if (are_neighbours) {
                UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
                    vectors[i] = load_neighbours(host + at->offsets[i * VECTOR_LANES], shape);
            } else {
                UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
                    vectors[i] = splat(
                        extended((uint32_t)load_bytes(host + at->offsets[i * VECTOR_LANES], piece), shape));
            }
        }
        return;
    }
    const uint8_t *host = at->host;
    if (moves_by_vector(shape, dword_stride) && has_most_lanes(at->lanes)) {
        gather(wave, row, at, shape);
        return;
    }
    if (shape.size <= 4 && at->lanes == ALL_LANES) {
        UNROLLED_FOR (size_t lane = 0; lane < WAVE_LANES; lane++)
            row[lane] = extended((uint32_t)load_bytes(host + at->offsets[lane], piece), shape);
        return;
    }
    FOR_EACH_LANE (lane, at->lanes) {
        const uint8_t *from = host + at->offsets[lane];
        UNROLLED_FOR (size_t dword = 0; dword < dwords; dword++)
            row[dword * WAVE_LANES + lane] =
                extended((uint32_t)load_bytes(from + dword * dword_stride, piece), shape);
    }
}

INLINE void store(const uint32_t *row, const struct positions *at, struct shape_of_access shape,
                  size_t dword_stride) {
    size_t dwords = (shape.size + 3) / 4;
    uint8_t *host = at->host;
    // Wider accesses that are 4 bytes apart overlap, unless they are interleaved.
    if ((shape.size == 4 || (shape.size > 4 && dword_stride != 4)) && vectors_step_by(at, 4)) {
        for (size_t dword = 0; dword < dwords; dword++) {
            UNROLLED_FOR (size_t i = 0; i < WAVE_LANES; i += VECTOR_LANES)
                memcpy(host + at->offsets[i] + dword * dword_stride, row + dword * WAVE_LANES + i,
                       VECTOR_BYTES);
        }
        return;
    }
    if (moves_by_vector(shape, dword_stride) && at->lanes == ALL_LANES) {
        for (size_t i = 0; i < WAVE_LANES; i += VECTOR_LANES) {
            vu32 vectors[4] = {{0}};
            UNROLLED_FOR (size_t dword = 0; dword < dwords; dword++)
                vectors[dword] = *(const vu32 *)(row + dword * WAVE_LANES + i);
            scatter_dwords(host, &at->offsets[i], dwords, vectors);
        }
        return;
    }
    if (shape.size <= 4 && at->lanes == ALL_LANES) {
        UNROLLED_FOR (size_t lane = 0; lane < WAVE_LANES; lane++)
            store_bytes(host + at->offsets[lane], row[lane], shape.size);
        return;
    }
    FOR_EACH_LANE (lane, at->lanes) {
        uint8_t *to = host + at->offsets[lane];
        UNROLLED_FOR (size_t dword = 0; dword < dwords; dword++)
            store_bytes(to + dword * dword_stride, row[dword * WAVE_LANES + lane], piece_of(shape));
    }
}

INLINE void update(struct wave *wave, const struct op *op, const struct positions *at, unsigned size,
                   bool is_shared) {
    const struct access *access = op->access;
    const struct source *data = &op->sources[DATA_SOURCE];
    uint8_t *host = at->host;
    if (size == 4 && access->atomic == ATOMIC_ADD && !access->returns && !is_shared && data->is_row) {
        const uint32_t *row = &wave->registers[data->slot];
        FOR_EACH_LANE (lane, at->lanes)
            *(uint32_t *)(host + at->offsets[lane]) += row[lane];
        return;
    }
    FOR_EACH_LANE (lane, at->lanes) {
        uint64_t old =
            apply_atomic(wave, access, host + at->offsets[lane], is_shared, read_lane64(wave, data, lane),
                         read_lane64(wave, &access->second_data, lane));
        for (unsigned dword = 0; access->returns && dword < size / 4; dword++)
            wave->registers[op->dst + dword * WAVE_LANES + lane] = (uint32_t)(old >> 32 * dword);
    }
}

// The log gets a copy of the offsets. A pointer into the handler's frame would prevent its tail call.
INLINE void log_positions(struct wave *wave, const struct op *op, const struct positions *at,
                          struct shape_of_access shape, gcnsim_space space, unsigned dword_stride) {
    struct wave_access *summary = log_wave_access(&wave->worker->log);
    UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
        memcpy(&summary->offsets[i * VECTOR_LANES], &at->vectors[i], VECTOR_BYTES);
    summary->kind = shape.kind;
    summary->space = space;
    summary->size = shape.size;
    summary->dword_stride = dword_stride;
    summary->address = at->address;
    summary->host = at->host;
    summary->region = op->region;
    summary->lanes = at->lanes;
    summarise_access(wave, summary);
}

INLINE struct op *transfer(struct wave *wave, struct op *op, struct positions *at,
                           struct shape_of_access shape, gcnsim_space space) {
    unsigned dword_stride = space == GCNSIM_SPACE_SCRATCH ? SCRATCH_DWORD_STRIDE : 4;
    if (__builtin_expect(wave->group->is_observed, false) && at->lanes) {
        // Only access_by_lane logs the value that each lane's atomic found.
        if (shape.kind == ACCESS_ATOMIC &&
            (op->access->returns || !dispatch_of(wave)->observers.takes_wave_accesses))
            return access_by_lane(wave, op);
        log_positions(wave, op, at, shape, space, dword_stride);
    }
    if (shape.kind == ACCESS_LOAD)
        load(wave, &wave->registers[op->dst], at, shape, dword_stride);
    else if (shape.kind == ACCESS_STORE)
        store(&wave->registers[op->sources[DATA_SOURCE].slot], at, shape, dword_stride);
    else
        update(wave, op, at, shape.size, space == GCNSIM_SPACE_GLOBAL);
    return run_next(wave, op);
}

// Takes the offsets from the address's first row plus `bias`, and returns whether all are at most `span`
// and have none of the `odd_bits`.
INLINE bool position_lanes(struct wave *wave, const struct op *op, struct positions *at, uint32_t bias,
                           uint32_t span, uint32_t odd_bits) {
    const vu32 *address = open_source(wave, op, ADDRESS_SOURCE, 0);
    at->lanes = read_pair(wave, op->lanes);
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        at->vectors[i] = address[i] + bias;
    at->largest = largest_offset(wave, at, 0);
    return at->largest <= span &&
           !(odd_bits && any_bit(bits_in_any_lane(wave, at->lanes, at->vectors) & odd_bits));
}

INLINE uint32_t odd_bits_for(const struct op *op, struct shape_of_access shape) {
    return shape.kind == ACCESS_ATOMIC ? shape.size - 1 : op->access->ignored_bits;
}

// The commonest access needs no offsets: every lane is on, and each starts where the one before ends.
INLINE bool is_one_run(struct wave *wave, const struct op *op, struct shape_of_access shape) {
    const struct source *source = &op->sources[ADDRESS_SOURCE];
    const uint32_t *address = &wave->registers[source->slot];
    if (!(shape.kind == ACCESS_LOAD ? shape.size <= 4 : shape.kind == ACCESS_STORE && shape.size == 4) ||
        !source->is_row || address[WAVE_LANES - 1] - address[0] != (WAVE_LANES - 1) * shape.size ||
        read_pair(wave, op->lanes) != ALL_LANES || wave->group->is_observed ||
        op->access->ignored_bits & shape.size)
        return false;
    vu32 expected = address[0] + lane_numbers() * shape.size, differences = {0};
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++, expected += VECTOR_LANES * shape.size)
        differences |= row_at(wave, source->slot)[i] ^ expected;
    return !any_bit(differences);
}

INLINE struct op *transfer_run(struct wave *wave, struct op *op, struct shape_of_access shape,
                               uint8_t *host) {
    vu32 *row = row_at(wave, shape.kind == ACCESS_LOAD ? op->dst : op->sources[DATA_SOURCE].slot);
    UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++) {
        if (shape.kind == ACCESS_LOAD)
            row[i] = load_neighbours(host + i * VECTOR_LANES * shape.size, shape);
        else
            memcpy(host + i * VECTOR_BYTES, &row[i], VECTOR_BYTES);
    }
    return run_next(wave, op);
}

INLINE struct op *in_lds(struct wave *wave, struct op *op, struct shape_of_access shape) {
    uint32_t limit = lds_limit(wave, op->access);
    if (is_one_run(wave, op, shape)) {
        uint32_t first = wave->registers[op->sources[ADDRESS_SOURCE].slot] + op->immediate;
        if ((uint64_t)first + WAVE_LANES * shape.size <= limit && !(first & op->access->ignored_bits))
            return transfer_run(wave, op, shape, wave->lds + first);
    }
    struct positions at;
    at.host = wave->lds;
    at.address = 0;
    if (limit < shape.size ||
        !position_lanes(wave, op, &at, op->immediate, limit - shape.size, odd_bits_for(op, shape)))
        return access_by_lane(wave, op);
    return transfer(wave, op, &at, shape, GCNSIM_SPACE_LDS);
}

// Each lane's private address is its first address row plus `bias`.
INLINE struct op *in_scratch(struct wave *wave, struct op *op, struct shape_of_access shape, uint64_t base,
                             uint32_t bias) {
    uint64_t start = base - wave->scratch_address;
    struct positions at;
    if (shape.kind == ACCESS_ATOMIC || start >= wave->scratch_size || start % 4 ||
        !position_lanes(wave, op, &at, bias, MAX_PRIVATE_ADDRESS, piece_of(shape) - 1))
        return access_by_lane(wave, op);
    uint64_t end = start + round_up(at.largest + shape.size, 4) * WAVE_LANES;
    if (end > wave->scratch_size)
        return access_by_lane(wave, op);
    if (shape.kind == ACCESS_STORE)
        wave->scratch_written = (uint32_t)max_u64(wave->scratch_written, end);
    at.host = wave->scratch + start;
    at.address = base;
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        at.vectors[i] = (at.vectors[i] & ~3U) * WAVE_LANES + (lane_numbers() + i * VECTOR_LANES) * 4 +
                        (at.vectors[i] & 3);
    return transfer(wave, op, &at, shape, GCNSIM_SPACE_SCRATCH);
}

// Prefetches for an access to a few short rows, such as a tile of a matrix. If the op keeps moving by one
// stride, as in a loop down the columns, this fetches along that stride. Otherwise it fetches the rest of the
// rows, which the next workgroups will probably read.
INLINE void prefetch_tile(struct op *op, const struct positions *at, size_t size) {
    enum { STRIDES_AHEAD = 2, BYTES_AHEAD = 128 };
    uint32_t last = (uint32_t)(uintptr_t)at->host + at->largest;
    int32_t stride = (int32_t)(last - op->previous);
    op->repeats = stride == op->stride ? op->repeats + 1 : 0;
    intptr_t ahead = op->repeats > STRIDES_AHEAD ? (intptr_t)stride * STRIDES_AHEAD : BYTES_AHEAD;
    op->previous = last;
    op->stride = stride;
    UNROLLED_FOR (size_t lane = 0; lane < WAVE_LANES; lane += size > 4 ? 8 : 16)
        __builtin_prefetch((const void *)((uintptr_t)at->host + at->offsets[lane] + (uintptr_t)ahead));
}

// Prefetches what the next waves will read. Their accesses are too far apart in time for the host's own
// prefetcher.
INLINE void prefetch_stream(uintptr_t start, size_t size) {
    enum { WAVES_AHEAD = 2 };
    UNROLLED_FOR (size_t line = 0; line < size * WAVE_LANES; line += CACHE_LINE)
        __builtin_prefetch((const void *)(start + WAVES_AHEAD * size * WAVE_LANES + line));
}

INLINE void prefetch_for_later_waves(struct op *op, const struct positions *at, size_t size) {
    enum { WIDEST_STREAM = 64 << 10, LINES_AT_ONCE = 12 };
    size_t span = size * WAVE_LANES;
    uint32_t lowest = at->offsets[first_lane(at->lanes)];
    uintptr_t last = (uintptr_t)at->host + at->largest;
    if (at->largest - lowest == span - size) {
        prefetch_stream((uintptr_t)at->host + lowest, size);
        return;
    }
    if (at->offsets[9] - at->offsets[8] == size) {
        prefetch_tile(op, at, size);
        return;
    }
    // If each lane loops over a chunk of its own, the next wave will probably use an equally wide range just
    // after this one. Each access prefetches a few lines of that.
    uint32_t width = at->largest - lowest;
    if (width <= span || width > WIDEST_STREAM || !has_most_lanes(at->lanes))
        return;
    uintptr_t next = op->prefetched - last <= 2 * (uintptr_t)width ? op->prefetched : last;
    if (next - last > width)
        return;
    UNROLLED_FOR (size_t line = 0; line < LINES_AT_ONCE; line++)
        __builtin_prefetch((const void *)(next + line * CACHE_LINE), 0, 2);
    op->prefetched = next + (size_t)LINES_AT_ONCE * CACHE_LINE;
}

// Each lane's address is `base` plus a 32-bit offset of at most `highest`: its first address row plus `bias`.
INLINE struct op *in_region(struct wave *wave, struct op *op, struct shape_of_access shape, uint64_t base,
                            uint32_t bias, uint32_t highest) {
    uint64_t lanes = read_pair(wave, op->lanes);
    uint32_t first = read_lane32(wave, &op->sources[ADDRESS_SOURCE], first_lane(lanes)) + bias;
    const struct region *region = region_for(wave, op, base + first);
    if (!region || first > highest || !region_holds(region, base + first, shape.size) ||
        (shape.kind != ACCESS_LOAD && !region->writable))
        return access_by_lane(wave, op);
    // The window reaches from the first lane's access as far down and up as the region and 32 bits allow.
    uint64_t into_region = base + first - region->base;
    uint32_t below = (uint32_t)min_u64(into_region, first);
    uint32_t above = (uint32_t)min_u64(region->size - shape.size - into_region, highest - first);
    size_t start = into_region - below;
    uint32_t odd_bits = odd_bits_for(op, shape);
    if (is_one_run(wave, op, shape) && above >= (WAVE_LANES - 1) * shape.size &&
        !((base + first) & odd_bits)) {
        if (shape.kind == ACCESS_STORE)
            note_written(wave, region, into_region, into_region + WAVE_LANES * shape.size);
        prefetch_stream((uintptr_t)region->host + into_region, shape.size);
        return transfer_run(wave, op, shape, region->host + into_region);
    }
    struct positions at;
    at.host = region->host + start;
    at.address = region->base + start;
    if ((region->base + start) & odd_bits ||
        !position_lanes(wave, op, &at, bias - first + below, below + above, odd_bits))
        return access_by_lane(wave, op);
    if (shape.kind != ACCESS_LOAD)
        note_written(wave, region, start + largest_offset(wave, &at, UINT32_MAX),
                     start + at.largest + shape.size);
    prefetch_for_later_waves(op, &at, shape.size);
    return transfer(wave, op, &at, shape, GCNSIM_SPACE_GLOBAL);
}

// Whether the lanes' 64-bit addresses agree in their upper halves, which then go into `high`.
INLINE bool find_common_high(struct wave *wave, const struct op *op, uint64_t *high) {
    uint64_t lanes = read_pair(wave, op->lanes);
    unsigned slot = op->sources[ADDRESS_SOURCE].slot + WAVE_LANES;
    uint32_t first = wave->registers[slot + first_lane(lanes)];
    vu32 differences[ROW_VECTORS];
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        differences[i] = row_at(wave, slot)[i] ^ first;
    *high = (uint64_t)first << 32;
    return !any_bit(bits_in_any_lane(wave, lanes, differences));
}

// The fast paths of one shape, for each kind of memory. Handlers reach them by tail calls, which keeps the
// code small.
struct paths {
    op_handler *lds;
    struct op *(*scratch)(struct wave *wave, struct op *op, uint64_t base, uint32_t bias);
    struct op *(*region)(struct wave *wave, struct op *op, uint64_t base, uint32_t bias, uint32_t highest);
};

INLINE struct op *by_address(struct wave *wave, struct op *op, struct paths paths) {
    if (!read_pair(wave, op->lanes))
        return run_next(wave, op);
    uint64_t high = 0;
    if (op->access->has_wide_address && !find_common_high(wave, op, &high))
        return access_by_lane(wave, op);
    if (high == APERTURE_SHARED && op->access->family == FAMILY_FLAT)
        return paths.lds(wave, op);
    if (high == APERTURE_PRIVATE && op->access->family == FAMILY_FLAT)
        return paths.scratch(wave, op, flat_scratch_base(wave), op->immediate);
    uint64_t base = high + read_scalar64(wave, &op->sources[BASE_SOURCE]) + (uint64_t)(int32_t)op->immediate;
    return paths.region(wave, op, base, 0, UINT32_MAX);
}

INLINE struct op *by_resource(struct wave *wave, struct op *op, struct paths paths, unsigned size) {
    const struct access *access = op->access;
    const uint32_t *resource = resource_of(wave, op);
    uint32_t soffset = read_scalar32(wave, &op->sources[SOFFSET_SOURCE]);
    uint64_t base = buffer_base(resource) + soffset;
    if (access->has_index || buffer_is_unbound(resource) || !read_pair(wave, op->lanes))
        return access_by_lane(wave, op);
    if (access->has_wide_address) {
        uint64_t high;
        if (!find_common_high(wave, op, &high))
            return access_by_lane(wave, op);
        return paths.region(wave, op, (base + high + op->immediate) & low_bits(BUFFER_ADDRESS_BITS), 0,
                            UINT32_MAX);
    }
    if (buffer_is_like_scratch(dispatch_of(wave)->target, resource))
        return paths.scratch(wave, op, base, op->immediate);
    uint32_t records = buffer_get(resource, BUFFER_RECORDS);
    if (buffer_get(resource, BUFFER_SWIZZLE) || buffer_get(resource, BUFFER_ADD_TID) ||
        buffer_get(resource, BUFFER_STRIDE) || (uint64_t)soffset + size > records)
        return access_by_lane(wave, op);
    return paths.region(wave, op, base, op->immediate, records - soffset - size);
}

#define PATH static __attribute__((noinline)) struct op *

#define X(name, kind, size, is_signed)                                                                    \
    PATH lds_##name(struct wave *wave, struct op *op) {                                                   \
        return in_lds(wave, op, (struct shape_of_access){kind, size, is_signed});                         \
    }                                                                                                     \
    PATH scratch_path_##name(struct wave *wave, struct op *op, uint64_t base, uint32_t bias) {            \
        return in_scratch(wave, op, (struct shape_of_access){kind, size, is_signed}, base, bias);         \
    }                                                                                                     \
    PATH region_path_##name(struct wave *wave, struct op *op, uint64_t base, uint32_t bias,               \
                            uint32_t highest) {                                                           \
        return in_region(wave, op, (struct shape_of_access){kind, size, is_signed}, base, bias, highest); \
    }                                                                                                     \
    static struct op *global_##name(struct wave *wave, struct op *op) {                                   \
        return by_address(wave, op, (struct paths){lds_##name, scratch_path_##name, region_path_##name}); \
    }                                                                                                     \
    static struct op *buffer_##name(struct wave *wave, struct op *op) {                                   \
        return by_resource(wave, op, (struct paths){lds_##name, scratch_path_##name, region_path_##name}, \
                           size);                                                                         \
    }                                                                                                     \
    static struct op *scratch_##name(struct wave *wave, struct op *op) {                                  \
        uint32_t bias = read_scalar32(wave, &op->sources[BASE_SOURCE]) + op->immediate;                   \
        return scratch_path_##name(wave, op, flat_scratch_base(wave), bias);                              \
    }
TRANSFERS(X)
#undef X

#define X(name, kind, size, is_signed)                                     \
    SEMANTICS(MICRO_GLOBAL_TRANSFER + TRANSFER_##name, global_##name),     \
        SEMANTICS(MICRO_LDS_TRANSFER + TRANSFER_##name, lds_##name),       \
        SEMANTICS(MICRO_BUFFER_TRANSFER + TRANSFER_##name, buffer_##name), \
        SEMANTICS(MICRO_SCRATCH_TRANSFER + TRANSFER_##name, scratch_##name),
static const struct semantics rows[] = {TRANSFERS(X)};
#undef X

DEFINE_LANE_TABLE(transfer, rows);
