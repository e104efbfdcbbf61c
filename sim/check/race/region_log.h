// One thread's plain loads and stores of one region, in order, with all that is needed to record them later.
//
// Fresh memory is slow, so the log is compressed. A kernel's accesses mostly differ from the one before in a
// few recurring ways, and an instruction mostly keeps the layout of its lanes. The log remembers recent
// differences and layouts, so a typical load takes one byte. A store adds a hash for each line.
#ifndef SIM_CHECK_RACE_REGION_LOG_H
#define SIM_CHECK_RACE_REGION_LOG_H

#include "sim/check/race/history.h"
#include "sim/check/race/log_space.h"
#include "sim/exec/memory/wave_access.h"

// Who made an access, in one word: these are the positions of its fields above the pc.
typedef uint64_t log_origin;

enum {
    ORIGIN_WAVE = 32,
    ORIGIN_PATH = 36,
    ORIGIN_IS_WRITE = 38,
    ORIGIN_LANE_SIZE = 40,
    ORIGIN_IN_FLIGHT = 48
};

static inline log_origin origin_of_instruction(uint32_t pc, enum cache_path path, bool is_write) {
    return pc | (uint64_t)path << ORIGIN_PATH | (uint64_t)is_write << ORIGIN_IS_WRITE;
}

static inline log_origin origin_in_wave(log_origin instruction, unsigned wave, uint16_t in_flight) {
    return instruction | (uint64_t)wave << ORIGIN_WAVE | (uint64_t)in_flight << ORIGIN_IN_FLIGHT;
}

static inline unsigned wave_of_origin(log_origin origin) {
    return (unsigned)bit_field(origin, ORIGIN_WAVE, ORIGIN_PATH - ORIGIN_WAVE);
}

// An entry, as a replay gives it back.
struct logged_access {
    struct touch touch;
    uint32_t barrier_time, released_until, fenced_until; // as the wave's order had them
    // A wave access has only its lanes, and the offsets where spans start. Without one, `touch` is complete
    // and belongs to the line of `address`.
    const struct wave_access *access;
    uint64_t address;
    const uint8_t *values; // of a wave's store; see take_logged_values
};

struct region_log;

// Returns NULL if memory runs out. Free the log with free().
struct region_log *region_log_create(const struct region *region, struct log_space *space);

// These log an access at the order's present time. They return false if the log has no room.

// Logs the access of these lanes, which must be whole spans.
bool log_wave(struct region_log *log, const struct wave_access *access, uint64_t lanes,
              const struct group_order *order, log_origin origin);
bool log_touch(struct region_log *log, uint64_t address, const struct touch *touch,
               const struct group_order *order);

// How many offsets the log holds because they followed no pattern.
size_t count_irregular_spans(const struct region_log *log);

typedef void log_handler(void *context, const struct logged_access *logged);

// Calls `handler` for each entry, oldest first.
void replay_log(const struct region_log *log, log_handler *handler, void *context);

// Fills in the values of the touch for the next part of a logged store.
void take_logged_values(const uint8_t **values, struct touch *touch);

#endif
