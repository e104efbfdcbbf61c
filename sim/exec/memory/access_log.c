#include "sim/exec/memory/access_log.h"

#include "sim/exec/worker.h"

#include <assert.h>

void save_overwritten_bytes(struct access_log *log, struct wave_access *access) {
    enum { FEW_SPANS = 8 };
    uint8_t *replaced = log->replaced[access - log->waves];
    access->replaced = replaced;
    size_t chunk = chunk_of(access);
    for (unsigned step = 0; step <= last_chunk_at(access); step += access->dword_stride) {
        const uint8_t *host = access->host + step;
        if (access->following == ALL_LANES << 1) {
            memcpy(replaced + step, host + access->smallest, WAVE_LANES * chunk);
        } else if (__builtin_popcountll(span_starts(access)) <= FEW_SPANS && !access->repeating) {
            FOR_EACH_LANE (lane, span_starts(access))
                memcpy(replaced + replaced_at(access, lane, step), host + access->offsets[lane],
                       span_at(access, lane).size);
        } else if (chunk == 4) {
            FOR_EACH_LANE (lane, access->lanes)
                memcpy(replaced + replaced_at(access, lane, step), host + access->offsets[lane], 4);
        } else {
            FOR_EACH_LANE (lane, access->lanes)
                memcpy(replaced + replaced_at(access, lane, step), host + access->offsets[lane], chunk);
        }
    }
}

// Expands a wave access into one entry for each lane and dword. For an atomic the old value is no longer
// known, so both values are the new one.
static size_t list_wave_access(struct access_log *log, size_t count, const struct wave_access *access) {
    unsigned piece = piece_size_of(access), end = access->size / piece * access->dword_stride;
    assert(count + (size_t)__builtin_popcountll(access->lanes) * access->size / piece <= MAX_LISTED_ACCESSES);
    gcnsim_access listed = {
        .space = access->space, .size = (uint8_t)piece, .is_write = access->kind != ACCESS_LOAD};
    FOR_EACH_LANE (lane, access->lanes) {
        listed.lane = (uint8_t)lane;
        for (unsigned step = 0; step < end; step += access->dword_stride) {
            size_t offset = (size_t)access->offsets[lane] + step;
            listed.address = access->address + offset;
            listed.value_before = listed.value_after = load_element(access->host + offset, piece);
            if (access->kind == ACCESS_STORE)
                listed.value_before = load_element(access->replaced + replaced_at(access, lane, step), piece);
            log->hosts[count] = access->host + offset;
            log->list[count++] = listed;
        }
    }
    return count;
}

static void move_to_list(struct access_log *log) {
    for (size_t i = 0; i < log->wave_count; i++)
        log->list_count = list_wave_access(log, log->list_count, &log->waves[i]);
    log->wave_count = 0;
}

void log_lane_access(struct access_log *log, gcnsim_access access, const uint8_t *host) {
    move_to_list(log);
    assert(log->list_count < MAX_LISTED_ACCESSES && access.size <= sizeof access.value_before);
    access.value_before = access.value_after = host ? load_element(host, access.size) : 0;
    log->hosts[log->list_count] = host;
    log->list[log->list_count++] = access;
}

void close_listed_accesses(struct access_log *log, struct instruction_event *event) {
    for (size_t i = 0; i < log->list_count; i++)
        if (log->list[i].is_write && log->hosts[i])
            log->list[i].value_after = load_element(log->hosts[i], log->list[i].size);
    move_to_list(log);
    event->access_count = log->list_count;
    log->list_count = 0;
}

struct instruction_event with_access_list(const struct instruction_event *event) {
    struct instruction_event listed = *event;
    for (size_t i = 0; !event->access_count && i < event->wave_access_count; i++)
        listed.access_count =
            list_wave_access(&event->wave->worker->log, listed.access_count, &event->wave_accesses[i]);
    return listed;
}
