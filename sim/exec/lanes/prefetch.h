// Prefetches global memory that later accesses are likely to need.
#ifndef SIM_EXEC_LANES_PREFETCH_H
#define SIM_EXEC_LANES_PREFETCH_H

#include "sim/exec/lanes/lane_moves.h"

enum { CACHE_LINE = 64 };

INLINE struct stream *stream_of(const struct wave *wave, const struct op *op) {
    return &wave->worker->streams[op->pc / 8 % TRACKED_STREAMS];
}

// Prefetches for an access to a few short rows, such as a tile of a matrix. If the op keeps moving by one
// stride, as in a loop down the columns, this fetches along that stride. Otherwise it fetches the rest of the
// rows, which the next workgroups will probably read.
INLINE void prefetch_tile(struct stream *stream, uintptr_t host, const struct lane_layout *layout,
                          uint32_t last, size_t size) {
    enum { STRIDES_AHEAD = 2, BYTES_AHEAD = 128 };
    int32_t stride = (int32_t)(last - stream->previous);
    stream->repeats = stride == stream->stride ? stream->repeats + 1 : 0;
    intptr_t ahead = stream->repeats > STRIDES_AHEAD ? (intptr_t)stride * STRIDES_AHEAD : BYTES_AHEAD;
    stream->previous = last;
    stream->stride = stride;
    UNROLLED_FOR (size_t lane = 0; lane < WAVE_LANES; lane += size > 4 ? 8 : 16)
        __builtin_prefetch((const void *)(host + layout->offsets[lane] + (uintptr_t)ahead));
}

// Prefetches what the next waves will read. Their accesses are too far apart in time for the host's own
// prefetcher.
INLINE void prefetch_stream(uintptr_t start, size_t size) {
    enum { WAVES_AHEAD = 2 };
    UNROLLED_FOR (size_t line = 0; line < size * WAVE_LANES; line += CACHE_LINE)
        __builtin_prefetch((const void *)(start + WAVES_AHEAD * size * WAVE_LANES + line));
}

// It takes the first and the last lane for the ends of the access.
INLINE void prefetch_for_later_waves(struct stream *stream, uintptr_t host, const struct lane_layout *layout,
                                     size_t size) {
    enum { WIDEST_STREAM = 64 << 10, LINES_AT_ONCE = 12 };
    size_t span = size * WAVE_LANES;
    uintptr_t first = host + layout->offsets[first_lane(layout->lanes)];
    uintptr_t last = host + layout->offsets[last_lane(layout->lanes)], width = last - first;
    if (width == span - size) {
        prefetch_stream(first, size);
        return;
    }
    if (layout->offsets[9] - layout->offsets[8] == size) {
        prefetch_tile(stream, host, layout, (uint32_t)last, size);
        return;
    }
    // If each lane loops over a chunk of its own, the next wave will probably use an equally wide range just
    // after this one. Each access prefetches a few lines of that.
    if (width <= span || width > WIDEST_STREAM || !has_most_lanes(layout->lanes))
        return;
    uintptr_t next = stream->prefetched - last <= 2 * width ? stream->prefetched : last;
    if (next - last > width)
        return;
    UNROLLED_FOR (size_t line = 0; line < LINES_AT_ONCE; line++)
        __builtin_prefetch((const void *)(next + line * CACHE_LINE), 0, 2);
    stream->prefetched = next + (size_t)LINES_AT_ONCE * CACHE_LINE;
}

#endif
