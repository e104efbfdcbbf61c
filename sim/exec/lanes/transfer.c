// Fast paths for memory ops. Each finds one window of host memory that holds every lane's access, and
// checks all lanes against it at once. Whatever does not fit goes to `access_by_lane`.
#include "isa/buffer_resource.h"
#include "sim/exec/jit/specialise.h"
#include "sim/exec/lanes/prefetch.h"
#include "sim/memory/address_map.h"

enum { SCRATCH_DWORD_STRIDE = 4 * WAVE_LANES, PRIVATE_ADDRESS_LIMIT = 1 << 24 };

// The memory of an access, which is known to hold all of it.
struct window {
    gcnsim_space space;
    uint8_t *host;
    uint64_t address;            // of `host`
    const struct region *region; // only for global memory
    uint32_t smallest;           // where the lowest lane is, from `host`
};

INLINE struct window lds_window(const struct wave *wave, uint32_t smallest) {
    return (struct window){GCNSIM_SPACE_LDS, wave->lds, .smallest = smallest};
}

// Notes that the access may write `size` bytes there.
INLINE struct window global_window(struct wave *wave, const struct region *region, uint64_t address,
                                   uint64_t size, struct shape_of_access shape) {
    size_t offset = address - region->base;
    if (shape.kind != ACCESS_LOAD)
        note_written(wave, region, offset, offset + size);
    return (struct window){GCNSIM_SPACE_GLOBAL, region->host + offset, address, .region = region};
}

INLINE unsigned dword_stride_in(gcnsim_space space) {
    return space == GCNSIM_SPACE_SCRATCH ? SCRATCH_DWORD_STRIDE : 4;
}

// The arguments after `shape` are as in a lane_layout.
INLINE void log_access(struct wave *wave, struct window window, struct shape_of_access shape,
                       const vu32 offsets[ROW_VECTORS], uint32_t largest, uint64_t lanes, uint64_t following,
                       uint64_t repeating) {
    struct wave_access *summary = log_wave_access(&wave->worker->log);
    UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
        store_neighbours((uint8_t *)&summary->offsets[i * VECTOR_LANES], offsets[i] + window.smallest, 4);
    summary->kind = shape.kind;
    summary->space = window.space;
    summary->size = shape.size;
    summary->dword_stride = dword_stride_in(window.space);
    summary->smallest = window.smallest;
    summary->largest = window.smallest + largest;
    summary->address = window.address;
    summary->host = window.host;
    summary->region = window.region;
    summary->lanes = lanes;
    summary->following = following;
    summary->repeating = repeating;
    if (shape.kind == ACCESS_STORE)
        save_overwritten_bytes(&wave->worker->log, summary);
}

INLINE vu32 *data_rows(struct wave *wave, const struct op *op, struct shape_of_access shape) {
    return row_at(wave, shape.kind == ACCESS_LOAD ? op->dst : op->sources[DATA_SOURCE].slot);
}

INLINE struct op *transfer(struct wave *wave, struct op *op, struct shape_of_access shape,
                           struct window window, const struct lane_layout *layout) {
    if (wave->group->is_observed) {
        // Only access_by_lane logs the value that each lane's atomic found.
        if (shape.kind == ACCESS_ATOMIC &&
            (op->access->returns || !dispatch_of(wave)->observers.takes_wave_accesses))
            return access_by_lane(wave, op);
        log_access(wave, window, shape, (const vu32 *)layout->offsets, layout->largest, layout->lanes,
                   layout->following, layout->repeating);
    }
    uint8_t *host = window.host + window.smallest;
    if (shape.kind == ACCESS_ATOMIC)
        update(wave, op, host, layout, shape.size, window.space == GCNSIM_SPACE_GLOBAL);
    else
        move_lanes(data_rows(wave, op, shape), host, layout, shape, dword_stride_in(window.space));
    return run_next(wave, op);
}

INLINE struct lane_layout *cached_layout(const struct wave *wave, const struct op *op) {
    return &wave->worker->layouts[op->sources[ADDRESS_SOURCE].slot / WAVE_LANES % CACHED_LAYOUTS];
}

// Each lane's place is its first address row plus `bias`. Gives their layout, and returns the lowest.
INLINE uint32_t lay_out(struct wave *wave, const struct op *op, struct shape_of_access shape, uint64_t lanes,
                        uint32_t bias, const struct lane_layout **found) {
    const vu32 *address = open_source(wave, op, ADDRESS_SOURCE, 0);
    struct lane_layout *layout = cached_layout(wave, op);
    *found = layout;
    return find_layout(layout, address, bias, ((const uint32_t *)address)[first_lane(lanes)], lanes,
                       shape.size);
}

INLINE uint32_t odd_bits_for(const struct op *op, struct shape_of_access shape) {
    return shape.kind == ACCESS_ATOMIC ? shape.size - 1 : op->access->ignored_bits;
}

// The commonest access needs no offsets: each lane starts where the one before it ends, or would end.
INLINE bool is_one_run(struct wave *wave, const struct op *op, struct shape_of_access shape, uint64_t lanes) {
    const struct source *source = &op->sources[ADDRESS_SOURCE];
    const uint32_t *address = &wave->registers[source->slot];
    unsigned first = first_lane(lanes), last = last_lane(lanes);
    if (shape.kind == ACCESS_ATOMIC || !source->is_row ||
        address[last] - address[first] != (last - first) * shape.size ||
        op->access->ignored_bits & shape.size)
        return false;
    vu32 run[ROW_VECTORS];
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        run[i] = (lane_numbers() + i * VECTOR_LANES) * shape.size;
    return !strays_from(lanes, row_at(wave, source->slot), run, address[first] - first * shape.size);
}

INLINE uint32_t size_of_run(uint64_t lanes, struct shape_of_access shape) {
    return (last_lane(lanes) - first_lane(lanes) + 1) * shape.size;
}

INLINE struct op *transfer_run(struct wave *wave, struct op *op, struct shape_of_access shape,
                               struct window window, uint64_t lanes) {
    uintptr_t host = (uintptr_t)window.host + window.smallest;
    if (window.space == GCNSIM_SPACE_GLOBAL)
        prefetch_stream(host, shape.size);
    if (wave->group->is_observed) {
        vu32 offsets[ROW_VECTORS];
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            offsets[i] = (lane_numbers() + i * VECTOR_LANES) * shape.size - first_lane(lanes) * shape.size;
        log_access(wave, window, shape, offsets, size_of_run(lanes, shape) - shape.size, lanes,
                   lanes & lanes << 1, 0);
    }
    move_run(data_rows(wave, op, shape), host - (size_t)first_lane(lanes) * shape.size, lanes, shape);
    return run_next(wave, op);
}

INLINE bool fits_in_lds(const struct wave *wave, const struct op *op, uint32_t first, uint64_t size) {
    return first + size <= lds_limit(wave, op->access) && !(first & op->access->ignored_bits);
}

// Returns the region that lets the access use all these bytes, or NULL.
INLINE const struct region *region_with(const struct wave *wave, struct op *op, struct shape_of_access shape,
                                        uint64_t address, uint64_t size) {
    const struct region *region = region_for(wave, op, address);
    return region && region_holds(region, address, size) && (shape.kind == ACCESS_LOAD || region->writable)
               ? region
               : NULL;
}

INLINE struct op *lds_range(struct wave *wave, struct op *op, struct shape_of_access shape) {
    uint32_t first = read_scalar32(wave, &op->sources[ADDRESS_SOURCE]) + op->immediate;
    return fits_in_lds(wave, op, first, WAVE_LANES * shape.size)
               ? transfer_run(wave, op, shape, lds_window(wave, first), ALL_LANES)
               : take_fallback(wave, op);
}

// The part of a global address that all lanes share.
INLINE uint64_t common_address(const struct wave *wave, const struct op *op, uint64_t high) {
    return high + read_scalar64(wave, &op->sources[BASE_SOURCE]) + (uint64_t)(int32_t)op->immediate;
}

INLINE struct op *global_range(struct wave *wave, struct op *op, struct shape_of_access shape) {
    uint64_t high = (uint64_t)read_scalar32(wave, &op->sources[HIGH_ADDRESS_SOURCE]) << 32;
    uint64_t address = common_address(wave, op, high) + read_scalar32(wave, &op->sources[ADDRESS_SOURCE]);
    uint64_t size = (uint64_t)WAVE_LANES * shape.size;
    const struct region *region = region_with(wave, op, shape, address, size);
    return region
               ? transfer_run(wave, op, shape, global_window(wave, region, address, size, shape), ALL_LANES)
               : take_fallback(wave, op);
}

INLINE uint32_t first_address(const struct wave *wave, const struct op *op, uint64_t lanes) {
    return read_lane32(wave, &op->sources[ADDRESS_SOURCE], first_lane(lanes));
}

// Unless it is observed, a scattered access needs no description of its layout, which takes long to make.
INLINE bool needs_only_offsets(const struct wave *wave, const struct op *op, struct shape_of_access shape,
                               uint64_t lanes) {
    const struct source *source = &op->sources[ADDRESS_SOURCE];
    return !wave->group->is_observed && source->is_row &&
           is_surely_scattered(&wave->registers[source->slot], lanes, shape.size);
}

// Each lane's place from `host` is its first address row plus `bias`. Returns false, having done nothing, if
// any lies outside `size` bytes or is misaligned.
INLINE bool try_scattered(struct wave *wave, const struct op *op, struct shape_of_access shape, uint8_t *host,
                          uint64_t size, uint32_t bias, struct stream *stream) {
    struct lane_layout layout;
    if (size < shape.size ||
        !list_offsets(&layout, row_at(wave, op->sources[ADDRESS_SOURCE].slot), bias,
                      read_pair(wave, op->lanes), (uint32_t)(size - shape.size), odd_bits_for(op, shape)))
        return false;
    if (stream)
        prefetch_for_later_waves(stream, (uintptr_t)host, &layout, shape.size);
    if (shape.kind == ACCESS_ATOMIC)
        update(wave, op, host, &layout, shape.size, false);
    else
        move_scattered(data_rows(wave, op, shape), host, &layout, shape, 4);
    return true;
}

INLINE bool layout_fits_in_lds(const struct wave *wave, const struct op *op, struct shape_of_access shape,
                               const struct lane_layout *layout, uint32_t lowest) {
    return fits_in_lds(wave, op, lowest, (uint64_t)layout->largest + shape.size) &&
           !((lowest | layout->any_bits) & odd_bits_for(op, shape));
}

INLINE struct op *in_lds(struct wave *wave, struct op *op, struct shape_of_access shape) {
    uint64_t lanes = read_pair(wave, op->lanes);
    if (!lanes)
        return run_next(wave, op);
    if (is_one_run(wave, op, shape, lanes)) {
        uint32_t first = first_address(wave, op, lanes) + op->immediate;
        if (fits_in_lds(wave, op, first, size_of_run(lanes, shape)))
            return transfer_run(wave, op, shape, lds_window(wave, first), lanes);
    }
    if (needs_only_offsets(wave, op, shape, lanes) &&
        try_scattered(wave, op, shape, wave->lds, lds_limit(wave, op->access), op->immediate, NULL))
        return run_next(wave, op);
    const struct lane_layout *layout;
    uint32_t lowest = lay_out(wave, op, shape, lanes, op->immediate, &layout);
    if (!layout_fits_in_lds(wave, op, shape, layout, lowest))
        return access_by_lane(wave, op);
    return transfer(wave, op, shape, lds_window(wave, lowest), layout);
}

// A loop over a tile loads all lanes in the orderly layout that they had before. Kept apart from the
// `general` path, this case needs no stack frame and takes half the time.
INLINE struct op *in_lds_again(struct wave *wave, struct op *op, struct shape_of_access shape,
                               op_handler *general) {
    const struct source *source = &op->sources[ADDRESS_SOURCE];
    const struct lane_layout *layout = cached_layout(wave, op);
    if (shape.kind != ACCESS_LOAD || !can_move_vectors(shape) || layout->order == LANES_SCATTERED ||
        (layout->lanes & read_pair(wave, op->lanes)) != ALL_LANES || layout->chunk != shape.size ||
        !source->is_row)
        return general(wave, op);
    uint32_t distance = wave->registers[source->slot] - layout->offsets[0], lowest = distance + op->immediate;
    if (strays_from(ALL_LANES, row_at(wave, source->slot), (const vu32 *)layout->offsets, distance) ||
        !layout_fits_in_lds(wave, op, shape, layout, lowest))
        return general(wave, op);
    if (wave->group->is_observed)
        log_access(wave, lds_window(wave, lowest), shape, (const vu32 *)layout->offsets, layout->largest,
                   ALL_LANES, layout->following, layout->repeating);
    vu32 *rows = data_rows(wave, op, shape);
    if (layout->order == LANES_FOLLOWING)
        move_vectors(rows, (uintptr_t)wave->lds + lowest, layout->vector_starts, ALL_LANES, shape);
    else
        broadcast(rows, wave->lds + lowest, layout->vector_starts, ALL_LANES, shape);
    return run_next(wave, op);
}

// Where a lane's private address is in its wave's scratch.
#define INTERLEAVED(address, lane) (((address) & ~3U) * WAVE_LANES + (lane) * 4 + ((address) & 3))

// Each lane's private address is its first address row plus `bias`.
INLINE struct op *in_scratch(struct wave *wave, struct op *op, struct shape_of_access shape, uint64_t base,
                             uint32_t bias) {
    uint64_t start = base - wave->scratch_address, lanes = read_pair(wave, op->lanes);
    const vu32 *address = open_source(wave, op, ADDRESS_SOURCE, 0);
    vu32 places[ROW_VECTORS], odd_bits[ROW_VECTORS];
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++) {
        places[i] = address[i] + bias;
        odd_bits[i] = places[i] & (-(uint32_t)PRIVATE_ADDRESS_LIMIT | (piece_of(shape) - 1));
    }
    if (shape.kind == ACCESS_ATOMIC || !lanes || start >= wave->scratch_size || start % 4 ||
        differs_from(lanes, odd_bits, 0))
        return access_by_lane(wave, op);
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        places[i] = INTERLEAVED(places[i], lane_numbers() + i * VECTOR_LANES);
    struct lane_layout *layout = &wave->worker->layouts[CACHED_LAYOUTS];
    uint32_t lowest =
        find_layout(layout, places, 0, INTERLEAVED(first_address(wave, op, lanes) + bias, first_lane(lanes)),
                    lanes, piece_of(shape));
    uint64_t rows = (lowest + layout->largest) / SCRATCH_DWORD_STRIDE + (shape.size + 3) / 4;
    uint64_t end = start + rows * SCRATCH_DWORD_STRIDE;
    if (end > wave->scratch_size)
        return access_by_lane(wave, op);
    if (shape.kind == ACCESS_STORE)
        wave->scratch_written = (uint32_t)max_u64(wave->scratch_written, end);
    return transfer(wave, op, shape,
                    (struct window){GCNSIM_SPACE_SCRATCH, wave->scratch + start, base, NULL, lowest}, layout);
}

// The arguments are those of in_region. A store must note the range that it writes, so it cannot go this way.
INLINE bool try_gather(struct wave *wave, struct op *op, struct shape_of_access shape, uint64_t base,
                       uint32_t bias, uint32_t highest) {
    uint32_t first = first_address(wave, op, read_pair(wave, op->lanes)) + bias;
    const struct region *region = region_with(wave, op, shape, base + first, shape.size);
    if (!region || first > highest)
        return false;
    uint64_t start = max_u64(base, region->base);
    uint64_t end = min_u64(base + highest + shape.size, region->base + region->size);
    return start <= base + first && start < end && !(start & odd_bits_for(op, shape)) &&
           try_scattered(wave, op, shape, region->host + (start - region->base), end - start,
                         bias - (uint32_t)(start - base), stream_of(wave, op));
}

// Each lane's address is `base` plus a 32-bit offset of at most `highest`: its first address row plus `bias`.
INLINE struct op *in_region(struct wave *wave, struct op *op, struct shape_of_access shape, uint64_t base,
                            uint32_t bias, uint32_t highest) {
    uint64_t lanes = read_pair(wave, op->lanes);
    if (shape.kind == ACCESS_LOAD && needs_only_offsets(wave, op, shape, lanes) &&
        try_gather(wave, op, shape, base, bias, highest))
        return run_next(wave, op);
    const struct lane_layout *layout = NULL;
    bool is_run = is_one_run(wave, op, shape, lanes);
    uint32_t lowest =
        is_run ? first_address(wave, op, lanes) + bias : lay_out(wave, op, shape, lanes, bias, &layout);
    uint64_t address = base + lowest,
             size = is_run ? size_of_run(lanes, shape) : (uint64_t)layout->largest + shape.size;
    const struct region *region = region_with(wave, op, shape, address, size);
    if (!region || lowest + size - shape.size > highest ||
        (address | (is_run ? 0 : layout->any_bits)) & odd_bits_for(op, shape))
        return access_by_lane(wave, op);
    struct window window = global_window(wave, region, address, size, shape);
    if (is_run)
        return transfer_run(wave, op, shape, window, lanes);
    prefetch_for_later_waves(stream_of(wave, op), (uintptr_t)window.host, layout, shape.size);
    return transfer(wave, op, shape, window, layout);
}

// Whether the lanes' 64-bit addresses agree in their upper halves, which then go into `high`.
INLINE bool find_common_high(struct wave *wave, const struct op *op, uint64_t *high) {
    uint64_t lanes = read_pair(wave, op->lanes);
    unsigned slot = op->sources[ADDRESS_SOURCE].slot + WAVE_LANES;
    uint32_t first = wave->registers[slot + first_lane(lanes)];
    *high = (uint64_t)first << 32;
    return !differs_from(lanes, row_at(wave, slot), first);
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
    return paths.region(wave, op, common_address(wave, op, high), 0, UINT32_MAX);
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
    PATH lds_path_##name(struct wave *wave, struct op *op) {                                              \
        return in_lds(wave, op, (struct shape_of_access){kind, size, is_signed});                         \
    }                                                                                                     \
    PATH scratch_path_##name(struct wave *wave, struct op *op, uint64_t base, uint32_t bias) {            \
        return in_scratch(wave, op, (struct shape_of_access){kind, size, is_signed}, base, bias);         \
    }                                                                                                     \
    PATH region_path_##name(struct wave *wave, struct op *op, uint64_t base, uint32_t bias,               \
                            uint32_t highest) {                                                           \
        return in_region(wave, op, (struct shape_of_access){kind, size, is_signed}, base, bias, highest); \
    }                                                                                                     \
    PATH lds_##name(struct wave *wave, struct op *op) {                                                   \
        return in_lds_again(wave, op, (struct shape_of_access){kind, size, is_signed}, lds_path_##name);  \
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

#define X(name, kind, size, is_signed)                                                  \
    static struct op *lds_range_##name(struct wave *wave, struct op *op) {              \
        return lds_range(wave, op, (struct shape_of_access){kind, size, is_signed});    \
    }                                                                                   \
    static struct op *global_range_##name(struct wave *wave, struct op *op) {           \
        return global_range(wave, op, (struct shape_of_access){kind, size, is_signed}); \
    }
PLAIN_TRANSFERS(X)
#undef X

#define ROW(first, name, handler) \
    SEMANTICS((first) + TRANSFER_##name, (const struct op_info){handler, .kind = KIND_ACCESS}),
#define TRANSFER_ROWS(name, ...)                    \
    ROW(MICRO_GLOBAL_TRANSFER, name, global_##name) \
    ROW(MICRO_LDS_TRANSFER, name, lds_##name)       \
    ROW(MICRO_BUFFER_TRANSFER, name, buffer_##name) ROW(MICRO_SCRATCH_TRANSFER, name, scratch_##name)
#define RANGE_ROWS(name, ...) \
    ROW(MICRO_GLOBAL_RANGE, name, global_range_##name) ROW(MICRO_LDS_RANGE, name, lds_range_##name)
static const struct semantics rows[] = {TRANSFERS(TRANSFER_ROWS) PLAIN_TRANSFERS(RANGE_ROWS)};

DEFINE_LANE_TABLE(transfer, rows);
