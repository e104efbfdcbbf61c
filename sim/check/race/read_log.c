#include "sim/check/race/read_log.h"

#include "sim/support/pages.h"

// A region's log is bounded. Once a buffer has been read many times, further reads are redundant and so cheap
// to record directly.
enum { SPACE_SIZE = 256 << 20, CHUNK_SIZE = 4096, LOG_BYTES_PER_BYTE = 32 };

struct log_chunk {
    struct log_chunk *next;
    size_t used;
    alignas(uint64_t) uint8_t bytes[];
};

struct logged_read {
    struct read_context context;
    uint16_t lane_size, size; // the bytes that a lane read, and the size of this record
    uint64_t address, lanes, following, repeating;
    uint32_t offsets[]; // of each span
};

enum { LARGEST_RECORD = sizeof(struct logged_read) + sizeof(uint32_t) * WAVE_LANES };

void log_space_init(struct log_space *space) {
    space->bytes = pages_allocate(SPACE_SIZE, PAGES_SPARSE);
    space->size = space->bytes ? SPACE_SIZE : 0;
}

void log_space_release(struct log_space *space) {
    pages_free(space->bytes, space->size);
}

void read_log_init(struct read_log *log, const struct region *region) {
    *log = (struct read_log){.allowance = region->size * LOG_BYTES_PER_BYTE};
}

static bool add_chunk(struct read_log *log, struct log_space *space) {
    if (log->allowance < CHUNK_SIZE)
        return false;
    size_t start = atomic_fetch_add_explicit(&space->used, CHUNK_SIZE, memory_order_relaxed);
    log->allowance = start < space->size ? log->allowance - CHUNK_SIZE : 0;
    if (start >= space->size)
        return false;
    struct log_chunk *chunk = (struct log_chunk *)(space->bytes + start);
    *(log->last ? &log->last->next : &log->first) = chunk;
    log->last = chunk;
    return true;
}

bool log_read(struct read_log *log, struct log_space *space, const struct read_context *context,
              const struct wave_access *access) {
    if (log->is_closed)
        return false;
    bool has_room = log->last && sizeof *log->last + log->last->used + LARGEST_RECORD <= CHUNK_SIZE;
    if (!has_room && !add_chunk(log, space))
        return false;
    struct logged_read *read = (struct logged_read *)(log->last->bytes + log->last->used);
    size_t count = 0;
    FOR_EACH_LANE (lane, span_starts(access))
        read->offsets[count++] = access->offsets[lane];
    size_t size = round_up(sizeof *read + count * sizeof *read->offsets, alignof(struct logged_read));
    *read = (struct logged_read){*context,      (uint16_t)access->size, (uint16_t)size,   access->address,
                                 access->lanes, access->following,      access->repeating};
    log->last->used += size;
    return true;
}

void replay_reads(struct read_log *log, const struct region *region, read_handler *handler,
                  void *handler_context) {
    struct wave_access access = {
        .kind = ACCESS_LOAD, .space = GCNSIM_SPACE_GLOBAL, .dword_stride = 4, .region = region};
    log->is_closed = true;
    for (const struct log_chunk *chunk = log->first; chunk; chunk = chunk->next) {
        for (size_t at = 0; at < chunk->used;) {
            const struct logged_read *read = (const struct logged_read *)(chunk->bytes + at);
            const uint32_t *offset = read->offsets;
            access.size = read->lane_size;
            access.address = read->address;
            access.lanes = read->lanes;
            access.following = read->following;
            access.repeating = read->repeating;
            FOR_EACH_LANE (lane, span_starts(&access))
                access.offsets[lane] = *offset++;
            handler(handler_context, &read->context, &access);
            at += read->size;
        }
    }
}
