// Reads a region's log.
#include "sim/check/race/log_format.h"
#include "sim/check/race/parts.h"

static uint64_t take(const uint8_t **at, size_t size) {
    *at += size;
    return load_bytes(*at - size, size);
}

static void take_header(struct context *context, const uint8_t **at, unsigned index) {
    if (index == NEW_DIFFERENCE) {
        struct header difference = {{0}};
        FOR_EACH_LANE (i, take(at, sizeof(uint16_t)))
            difference.words[i / 2] |= take(at, sizeof(uint32_t)) << i % 2 * 32;
        index = remember_difference(context, &difference);
    }
    for (unsigned i = 0; i < WORD_COUNT; i++)
        context->last.words[i] += context->differences[index].words[i];
}

static struct logged_access unpack(const struct header *header) {
    const uint64_t *words = header->words;
    log_origin origin = words[WORD_ORIGIN];
    bool is_write = origin >> ORIGIN_IS_WRITE & 1;
    struct timestamp timestamp = {.group = (uint32_t)(words[WORD_GROUP] >> 32),
                                  .group_time = (uint32_t)words[WORD_GROUP],
                                  .launch_time = (uint32_t)(words[WORD_BARRIER] >> 32),
                                  .wave = (uint8_t)wave_of_origin(origin),
                                  .in_flight = (uint16_t)(origin >> ORIGIN_IN_FLIGHT)};
    return (struct logged_access){
        .touch = {.timestamp = timestamp,
                  .pc = (uint32_t)origin,
                  .kind = is_write ? TOUCH_WRITE : TOUCH_READ,
                  .is_store = is_write,
                  .path = bit_field(origin, ORIGIN_PATH, ORIGIN_IS_WRITE - ORIGIN_PATH)},
        .barrier_time = (uint32_t)words[WORD_BARRIER],
        .released_until = (uint32_t)words[WORD_RELEASE],
        .fenced_until = (uint32_t)(words[WORD_RELEASE] >> 32),
        .address = words[WORD_ADDRESS]};
}

static void take_lanes(struct layout *layout, const uint8_t **at, unsigned code, struct wave_access *access) {
    if (code & NEW_LANES)
        set_lanes(layout, take(at, sizeof(uint64_t)));
    if (code & NEW_SPANS) {
        uint64_t masks = take(at, 1);
        layout->following = masks & HAS_FOLLOWING ? take(at, sizeof(uint64_t)) : 0;
        layout->repeating = masks & HAS_REPEATING ? take(at, sizeof(uint64_t)) : 0;
    }
    access->lanes = layout->lanes;
    access->following = layout->following;
    access->repeating = layout->repeating;
    FOR_EACH_LANE (lane, span_starts(access)) {
        if (code & NEW_SPANS)
            layout->offsets[lane] = (uint32_t)take(at, sizeof(uint32_t));
        access->offsets[lane] = layout->offsets[lane];
    }
}

void take_logged_values(const uint8_t **values, struct touch *touch) {
    uint32_t hash = (uint32_t)take(values, sizeof hash);
    touch->value_hash = hash | 1;
    touch->changes_nothing = hash % 2 == 0;
}

// Returns the next entry.
static const uint8_t *replay_entry(struct context *context, const uint8_t *at, struct wave_access *access,
                                   log_handler *handler, void *handler_context) {
    unsigned code = *at++;
    take_header(context, &at, code & DIFFERENCE_MASK);
    struct logged_access logged = unpack(&context->last);
    access->size = (uint8_t)(context->last.words[WORD_ORIGIN] >> ORIGIN_LANE_SIZE);
    if (!access->size) {
        memcpy(&logged.touch, at, sizeof logged.touch);
        handler(handler_context, &logged);
        return at + sizeof logged.touch;
    }
    access->address = logged.address;
    take_lanes(&context->layouts[layout_index(logged.touch.pc)], &at, code, access);
    logged.access = access;
    if (logged.touch.kind == TOUCH_WRITE) {
        logged.values = at;
        FOR_EACH_PART (part, access)
            at += sizeof(uint32_t);
    }
    handler(handler_context, &logged);
    return at;
}

void replay_log(const struct region_log *log, log_handler *handler, void *context) {
    struct context reader = {0};
    struct wave_access access = {.space = GCNSIM_SPACE_GLOBAL, .dword_stride = 4};
    for (const struct chunk *chunk = log->first; chunk; chunk = chunk->next)
        for (const uint8_t *at = chunk->bytes; at < (chunk->next ? chunk->end : log->end);)
            at = replay_entry(&reader, at, &access, handler, context);
}
