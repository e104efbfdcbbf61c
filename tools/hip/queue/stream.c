#include "hip/queue/stream.h"

#include "hip/graph/capture.h"
#include "hip/pool.h"

#include <string.h>

enum { LOWEST_PRIORITY = 1, HIGHEST_PRIORITY = -1 };

static struct stream null_stream = {.unit_mask = UINT64_MAX};
static unsigned track_users[STREAM_TRACKS] = {1};

_Thread_local bool is_default_stream_per_thread;
static _Thread_local unsigned long long own_stream_number;
static pthread_key_t own_stream_key;

struct stream *next_stream(const struct stream *stream) {
    return stream ? stream->next : &null_stream;
}

static struct stream *create_stream(unsigned flags, int priority) {
    static unsigned long long count;
    unsigned track = 0;
    for (unsigned i = 1; i < STREAM_TRACKS; i++)
        if (track_users[i] < track_users[track])
            track = i;
    track_users[track]++;
    struct stream *stream = allocate(1, sizeof *stream);
    *stream = (struct stream){null_stream.next, ++count, flags, track, priority, .unit_mask = UINT64_MAX};
    null_stream.next = stream;
    if (!add_handle(HANDLE_STREAM, stream, stream))
        exit_out_of_memory();
    return stream;
}

// As in HIP, it waits for the stream's work.
static void destroy_stream(struct stream *stream) {
    leave_capture(stream);
    remove_handle(HANDLE_STREAM, stream);
    wait_for_command(stream->last);
    struct stream *previous = &null_stream;
    while (previous->next != stream)
        previous = previous->next;
    previous->next = stream->next;
    track_users[stream->track]--;
    hold_command(&stream->last, NULL);
    free((void *)stream->frontier.items);
    free(stream);
}

void destroy_all_streams(void) {
    for (struct stream *stream = null_stream.next; stream;) {
        bool is_alive = find_handle(HANDLE_STREAM, stream);
        if (is_alive)
            destroy_stream(stream);
        stream = is_alive ? null_stream.next : stream->next;
    }
}

// hipDeviceReset may have destroyed it, and a later stream may have its address.
static struct stream *live_own_stream(const void *handle) {
    struct stream *stream = find_handle(HANDLE_STREAM, handle);
    return stream && stream->number == own_stream_number ? stream : NULL;
}

static void end_own_stream(void *handle) {
    LOCK;
    if (!runtime.is_unusable && live_own_stream(handle))
        destroy_stream(handle);
}

static struct stream *own_stream(void) {
    static bool has_key;
    if (!has_key && pthread_key_create(&own_stream_key, end_own_stream))
        exit_out_of_memory();
    has_key = true;
    struct stream *stream = live_own_stream(pthread_getspecific(own_stream_key));
    if (!stream) {
        stream = create_stream(0, 0);
        own_stream_number = stream->number;
        pthread_setspecific(own_stream_key, stream);
    }
    return stream;
}

hipError_t find_stream_or(const void *handle, struct stream **stream, hipError_t error) {
    if ((uintptr_t)handle > STREAM_PER_THREAD)
        *stream = find_handle(HANDLE_STREAM, handle);
    else
        *stream = (uintptr_t)handle == STREAM_PER_THREAD || is_default_stream_per_thread ? own_stream()
                                                                                         : &null_stream;
    if (*stream)
        return hipSuccess;
    explain(error, "stream %p was destroyed, or never created", handle);
    return error;
}

// The null stream and the blocking streams wait for each other.
void append_to_stream(struct stream *stream, struct work work, struct command *awaited) {
    struct command *command = create_command(work, stream->track, stream->number);
    add_dependency(command, awaited);
    add_dependency(command, stream->last);
    if (stream != &null_stream && !(stream->flags & STREAM_NON_BLOCKING))
        add_dependency(command, null_stream.last);
    for (const struct stream *other = null_stream.next; other && stream == &null_stream; other = other->next)
        if (!(other->flags & STREAM_NON_BLOCKING))
            add_dependency(command, other->last);
    hold_command(&stream->last, command);
    release_command(command);
    hold_command(&command, NULL);
}

hipError_t submit(struct stream *stream, struct work work) {
    if (stream->capture)
        return capture_work(stream, work);
    append_to_stream(stream, work, NULL);
    run_queue(stream->last);
    return hipSuccess;
}

// Only waiting on the null stream takes in other streams.
static struct command *end_of_stream(struct stream *stream) {
    if (stream == &null_stream && null_stream.next)
        append_to_stream(stream, (struct work){.kind = WORK_NONE}, NULL);
    return stream->last;
}

hipError_t synchronise_stream(struct stream *stream) {
    wait_for_command(end_of_stream(stream));
    release_cached_memory();
    return take_kernel_error();
}

hipError_t synchronise_device(void) {
    struct command *end =
        create_command((struct work){.kind = WORK_NONE}, null_stream.track, null_stream.number);
    for (const struct stream *stream = &null_stream; stream; stream = stream->next)
        add_dependency(end, stream->last);
    release_command(end);
    wait_for_command(end);
    hold_command(&end, NULL);
    release_cached_memory();
    return take_kernel_error();
}

hipError_t hipStreamCreateWithPriority(struct stream **stream, unsigned flags, int priority) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= STREAM_NON_BLOCKING, flags);
    return GIVE(stream, create_stream(flags, priority > 0   ? LOWEST_PRIORITY
                                             : priority < 0 ? HIGHEST_PRIORITY
                                                            : 0));
}

hipError_t hipStreamCreateWithFlags(struct stream **stream, unsigned flags) {
    BEGIN_CALL;
    return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreate(struct stream **stream) {
    BEGIN_CALL;
    return hipStreamCreateWithFlags(stream, 0);
}

// Compute units are not simulated, so the mask is only kept.
hipError_t hipExtStreamCreateWithCUMask(struct stream **stream, uint32_t word_count, const uint32_t *words) {
    BEGIN_CALL;
    REQUIRE(stream, hipErrorInvalidHandle);
    REQUIRE_VALID(word_count && words);
    uint64_t mask = words[0] | (word_count > 1 ? (uint64_t)words[1] << 32 : 0);
    *stream = create_stream(0, 0);
    (*stream)->unit_mask = mask ? mask : UINT64_MAX;
    return hipSuccess;
}

hipError_t hipExtStreamGetCUMask(void *handle, uint32_t word_count, uint32_t *words) {
    BEGIN_STREAM_CALL(handle);
    REQUIRE_VALID(words && word_count * sizeof *words >= sizeof stream->unit_mask);
    memcpy(words, &stream->unit_mask, sizeof stream->unit_mask);
    return hipSuccess;
}

hipError_t hipStreamDestroy(void *handle) {
    BEGIN_CALL;
    REQUIRE((uintptr_t)handle > STREAM_PER_THREAD, hipErrorInvalidHandle);
    struct stream *stream;
    HIP_TRY(find_stream(handle, &stream));
    destroy_stream(stream);
    return hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int *lowest, int *highest) {
    BEGIN_CALL;
    if (lowest)
        *lowest = LOWEST_PRIORITY;
    if (highest)
        *highest = HIGHEST_PRIORITY;
    return hipSuccess;
}

hipError_t hipStreamGetFlags(void *handle, unsigned *flags) {
    BEGIN_STREAM_CALL(handle);
    REQUIRE_VALID(stream != &null_stream || handle);
    return GIVE(flags, stream->flags);
}

hipError_t hipStreamGetPriority(void *handle, int *priority) {
    BEGIN_STREAM_CALL(handle);
    return GIVE(priority, stream->priority);
}

hipError_t hipStreamGetId(void *handle, unsigned long long *id) {
    BEGIN_STREAM_CALL(handle);
    return GIVE(id, stream->number);
}

hipError_t hipStreamGetDevice(void *handle, int *device) {
    BEGIN_STREAM_CALL(handle);
    return GIVE(device, 0);
}

int hipGetStreamDeviceId(void *handle) {
    int device = -1;
    hipStreamGetDevice(handle, &device);
    return device;
}

hipError_t hipStreamSynchronize(void *handle) {
    BEGIN_STREAM_CALL(handle);
    HIP_TRY(check_wait_during_capture(stream));
    return synchronise_stream(stream);
}

hipError_t hipStreamQuery(void *handle) {
    BEGIN_STREAM_CALL(handle);
    HIP_TRY(check_wait_during_capture(stream));
    bool is_done = query_command(stream->last);
    for (const struct stream *other = null_stream.next; other && stream == &null_stream; other = other->next)
        if (!(other->flags & STREAM_NON_BLOCKING))
            is_done &= query_command(other->last);
    return is_done ? take_kernel_error() : not_ready();
}
