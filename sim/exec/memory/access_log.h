// Collects the accesses of the instruction that an observed wave is running.
#ifndef SIM_EXEC_MEMORY_ACCESS_LOG_H
#define SIM_EXEC_MEMORY_ACCESS_LOG_H

#include "sim/exec/memory/wave_access.h"

// Enough for every lane to filter 16 texels of 4 dwords.
enum { MAX_LISTED_ACCESSES = 64 * WAVE_LANES };

// The entries of `list` happened before those of `waves`.
struct access_log {
    size_t wave_count, list_count;
    bool used_derivatives; // the last image instruction's result depended on the other lanes of each quad
    uint32_t exceeded[4];  // the buffer resource of the last access that was dropped
    struct wave_access waves[MAX_WAVE_ACCESSES];
    uint8_t replaced[MAX_WAVE_ACCESSES][WAVE_LANES * MAX_TRANSFER_SIZE];
    gcnsim_access list[MAX_LISTED_ACCESSES];
    const uint8_t *hosts[MAX_LISTED_ACCESSES]; // for each entry of `list`; NULL if it was dropped or faulted
};

// Each of these is called just before the access is made.

// The log fills in the values of `access`.
void log_lane_access(struct access_log *log, gcnsim_access access, const uint8_t *host);

// The caller fills in the record, and for a store it then calls save_overwritten_bytes.
static inline struct wave_access *log_wave_access(struct access_log *log) {
    return &log->waves[log->wave_count++];
}

void save_overwritten_bytes(struct access_log *log, struct wave_access *access);

void close_listed_accesses(struct access_log *log, struct instruction_event *event);

// Once the instruction has run, gives its event the accesses and empties the log.
static inline void close_access_log(struct access_log *log, struct instruction_event *event,
                                    bool needs_list) {
    event->access_count = 0;
    event->wave_access_count = log->list_count ? 0 : log->wave_count;
    if (needs_list || log->list_count)
        close_listed_accesses(log, event);
    log->wave_count = 0;
}

#endif
