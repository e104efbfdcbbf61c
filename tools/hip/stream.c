// Streams and events. Work runs as it is submitted, which is one of the orders that a device may choose, so a
// stream is always idle and a recorded event always complete.
#include "hip/stream.h"

#include "hip/copy.h"
#include "hip/handles.h"
#include "sim/support/clock.h"

#include <errno.h>
#include <gcnsim/marks.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LOWEST_PRIORITY = 1, HIGHEST_PRIORITY = -1, CALLBACK_WARNING_SECONDS = 5 };

struct stream {
    unsigned flags;
    int priority;
};

struct event {
    unsigned flags;
    bool is_recorded;
    double seconds;
};

static hipError_t create(enum handle_kind kind, const void *content, size_t size, void **handle) {
    REQUIRE_VALID(handle);
    void *object = calloc(1, size);
    if (!object || !add_handle(kind, object, object)) {
        free(object);
        return failure(hipErrorOutOfMemory);
    }
    *handle = memcpy(object, content, size);
    return hipSuccess;
}

static hipError_t destroy(enum handle_kind kind, void *handle) {
    REQUIRE(find_handle(kind, handle), hipErrorInvalidHandle);
    remove_handle(kind, handle);
    free(handle);
    return hipSuccess;
}

static const struct stream *find_stream(const void *handle) {
    static const struct stream default_stream;
    return (uintptr_t)handle <= STREAM_PER_THREAD ? &default_stream : find_handle(HANDLE_STREAM, handle);
}

hipError_t check_stream(const void *stream) {
    return find_stream(stream)
               ? hipSuccess
               : explain(hipErrorContextIsDestroyed, "stream %p was destroyed, or never created", stream);
}

hipError_t hipStreamCreateWithPriority(void **stream, unsigned flags, int priority) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= STREAM_NON_BLOCKING, flags);
    struct stream content = {flags, priority > 0 ? LOWEST_PRIORITY : priority < 0 ? HIGHEST_PRIORITY : 0};
    return create(HANDLE_STREAM, &content, sizeof content, stream);
}

hipError_t hipStreamCreateWithFlags(void **stream, unsigned flags) {
    return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreate(void **stream) {
    return hipStreamCreateWithFlags(stream, 0);
}

hipError_t hipStreamDestroy(void *stream) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return destroy(HANDLE_STREAM, stream);
}

hipError_t hipDeviceGetStreamPriorityRange(int *lowest, int *highest) {
    if (lowest)
        *lowest = LOWEST_PRIORITY;
    if (highest)
        *highest = HIGHEST_PRIORITY;
    return hipSuccess;
}

hipError_t hipStreamGetFlags(void *stream, unsigned *flags) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return GIVE(flags, find_stream(stream)->flags);
}

hipError_t hipStreamGetPriority(void *stream, int *priority) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return GIVE(priority, find_stream(stream)->priority);
}

hipError_t hipStreamGetDevice(void *stream, int *device) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return GIVE(device, 0);
}

int hipGetStreamDeviceId(void *stream) {
    int device = -1;
    hipStreamGetDevice(stream, &device);
    return device;
}

hipError_t hipStreamSynchronize(void *stream) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return synchronise();
}

// No capture can begin, so none is under way.
hipError_t hipStreamIsCapturing(void *stream, int *status) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return GIVE(status, 0);
}

hipError_t hipThreadExchangeStreamCaptureMode(int *mode) {
    static _Thread_local int current;
    REQUIRE_VALID(mode);
    int previous = current;
    current = *mode;
    return GIVE(mode, previous);
}

struct callback {
    void (*with_status)(void *stream, hipError_t status, void *data);
    void (*plain)(void *data);
    void *stream, *data;
    hipError_t status;
};

static void *call_back(void *context) {
    const struct callback *callback = context;
    if (callback->plain)
        callback->plain(callback->data);
    else
        callback->with_status(callback->stream, callback->status, callback->data);
    return NULL;
}

static hipError_t prepare_callback(struct callback *callback) {
    BEGIN_CALL;
    REQUIRE_VALID(callback->plain || callback->with_status);
    callback->status = runtime.kernel_error;
    return check_stream(callback->stream);
}

// A callback runs on its own thread, as in HIP, and without the lock. The caller waits, to keep stream order.
static hipError_t run_callback(struct callback *callback) {
    HIP_TRY(prepare_callback(callback));
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, call_back, callback), hipErrorOutOfMemory);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += CALLBACK_WARNING_SECONDS;
    if (pthread_timedjoin_np(thread, NULL, &deadline) == ETIMEDOUT) {
        fprintf(
            stderr,
            "gcnsim: warning: a stream's callback has run for %d seconds. The call that added it waits for "
            "it here, so if it waits for what follows that call, it will never end\n",
            CALLBACK_WARNING_SECONDS);
        pthread_join(thread, NULL);
    }
    return hipSuccess;
}

hipError_t hipStreamAddCallback(void *stream, void (*function)(void *, hipError_t, void *), void *data,
                                unsigned flags) {
    REQUIRE_VALID(!flags);
    return run_callback(&(struct callback){.with_status = function, .stream = stream, .data = data});
}

hipError_t hipLaunchHostFunc(void *stream, void (*function)(void *), void *data) {
    return run_callback(&(struct callback){.plain = function, .stream = stream, .data = data});
}

static hipError_t write_value(void *stream, void *pointer, uint64_t value, size_t size) {
    uint8_t *data;
    HIP_TRY(check_stream(stream));
    HIP_TRY(translate_pointer(pointer, size, &data));
    HIP_TRY(check_known_to_device(pointer));
    memcpy(data, &value, size);
    gcnsim_mark_defined(runtime.simulator, (uintptr_t)pointer, size);
    return hipSuccess;
}

hipError_t hipStreamWriteValue32(void *stream, void *pointer, uint32_t value, unsigned flags) {
    BEGIN_CALL;
    (void)flags;
    return write_value(stream, pointer, value, sizeof value);
}

hipError_t hipStreamWriteValue64(void *stream, void *pointer, uint64_t value, unsigned flags) {
    BEGIN_CALL;
    (void)flags;
    return write_value(stream, pointer, value, sizeof value);
}

hipError_t hipEventCreateWithFlags(void **event, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(!(flags & ~EVENT_FLAGS) && (flags & BOTH_RELEASE_SCOPES) != BOTH_RELEASE_SCOPES, flags);
    struct event content = {.flags = flags};
    return create(HANDLE_EVENT, &content, sizeof content, event);
}

hipError_t hipEventCreate(void **event) {
    return hipEventCreateWithFlags(event, 0);
}

hipError_t hipEventDestroy(void *event) {
    BEGIN_CALL;
    return destroy(HANDLE_EVENT, event);
}

hipError_t hipEventRecord(void *event, void *stream) {
    BEGIN_CALL;
    struct event *found = find_handle(HANDLE_EVENT, event);
    REQUIRE(found, hipErrorInvalidHandle);
    HIP_TRY(check_stream(stream));
    found->is_recorded = true;
    found->seconds = clock_seconds();
    return hipSuccess;
}

hipError_t hipEventRecordWithFlags(void *event, void *stream, unsigned flags) {
    (void)flags; // they matter only to a capture
    return hipEventRecord(event, stream);
}

hipError_t hipEventSynchronize(void *event) {
    BEGIN_CALL;
    REQUIRE(find_handle(HANDLE_EVENT, event), hipErrorInvalidHandle);
    return synchronise();
}

hipError_t hipStreamWaitEvent(void *stream, void *event, unsigned flags) {
    BEGIN_CALL;
    REQUIRE(find_handle(HANDLE_EVENT, event), hipErrorInvalidHandle);
    REQUIRE_VALID(!flags);
    return check_stream(stream);
}

// The time is the simulation's, and says nothing of a real device.
hipError_t hipEventElapsedTime(float *milliseconds, void *start_event, void *stop_event) {
    BEGIN_CALL;
    REQUIRE_VALID(milliseconds);
    const struct event *start = find_handle(HANDLE_EVENT, start_event),
                       *stop = find_handle(HANDLE_EVENT, stop_event);
    REQUIRE(start && stop && start->is_recorded && stop->is_recorded &&
                !((start->flags | stop->flags) & EVENT_WITHOUT_TIMING),
            hipErrorInvalidHandle);
    *milliseconds = (float)((stop->seconds - start->seconds) * 1e3);
    return hipSuccess;
}
