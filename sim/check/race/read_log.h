// A shortcut for global memory. Most buffers that a launch reads are never written, so their reads cannot
// race. Reads are therefore only logged until a buffer's first write, which replays them into the history.
#ifndef SIM_CHECK_RACE_READ_LOG_H
#define SIM_CHECK_RACE_READ_LOG_H

#include "sim/check/race/history.h"
#include "sim/exec/memory/wave_access.h"

// The memory for all logs of a run.
struct log_space {
    uint8_t *bytes;
    size_t size;
    _Atomic size_t used;
};

// One thread's reads of one region.
struct read_log {
    alignas(64) atomic_bool is_locked;
    bool is_closed;
    size_t allowance; // the bytes that it may still take
    struct log_chunk *first, *last;
};

// The time of a read, and its wave's last barrier and release before it.
struct read_context {
    struct timestamp timestamp;
    uint32_t pc : 30, path : 2;
    uint32_t barrier_time, released_until;
};

// If memory runs out, the space is empty and no read gets logged.
void log_space_init(struct log_space *space);
void log_space_release(struct log_space *space);
void read_log_init(struct read_log *log, const struct region *region);

// Returns false if the log is closed or has no room. The caller holds its lock.
bool log_read(struct read_log *log, struct log_space *space, const struct read_context *context,
              const struct wave_access *access);

typedef void read_handler(void *handler_context, const struct read_context *context,
                          const struct wave_access *access);

// Closes the log, and calls `handler` for each read, oldest first. Offsets are valid only where a span
// starts.
void replay_reads(struct read_log *log, const struct region *region, read_handler *handler,
                  void *handler_context);

#endif
