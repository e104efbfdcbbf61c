// The commands through which a stream and the host signal each other: callbacks, and writing and awaiting
// values.
#include "hip/copy.h"
#include "hip/queue/stream.h"

hipError_t hipStreamAddCallback(void *handle, void (*function)(void *, hipError_t, void *), void *data,
                                unsigned flags) {
    BEGIN_STREAM_CALL(handle);
    REQUIRE_VALID(function && !flags);
    struct work work = new_work(WORK_CALLBACK);
    work.callback = (struct callback_work){.with_status = function, .stream = handle, .data = data};
    // HIP does not capture this kind.
    append_to_stream(stream, work, NULL);
    run_queue(stream->last);
    return hipSuccess;
}

hipError_t hipLaunchHostFunc(void *handle, void (*function)(void *), void *data) {
    BEGIN_STREAM_CALL(handle);
    REQUIRE_VALID(function);
    struct work work = new_work(WORK_CALLBACK);
    work.callback = (struct callback_work){.plain = function, .data = data};
    return submit(stream, work);
}

static hipError_t write_value(void *handle, void *pointer, uint64_t value, size_t size) {
    struct stream *stream;
    struct work work;
    HIP_TRY(find_stream(handle, &stream));
    HIP_TRY(prepare_fill(&work, (struct box){pointer, size, 0}, (struct hip_extent){1, 1, 1}, value, size));
    work.fill.is_signal = true;
    return submit(stream, work);
}

hipError_t hipStreamWriteValue32(void *stream, void *pointer, uint32_t value) {
    BEGIN_CALL;
    return write_value(stream, pointer, value, sizeof value);
}

hipError_t hipStreamWriteValue64(void *stream, void *pointer, uint64_t value) {
    BEGIN_CALL;
    return write_value(stream, pointer, value, sizeof value);
}

static hipError_t wait_for_value(void *handle, struct value_wait wait) {
    struct stream *stream;
    HIP_TRY(find_stream(handle, &stream));
    HIP_TRY(check_device_range(wait.pointer, wait.size));
    REQUIRE_FLAGS(wait.comparison <= WAIT_NOR, wait.comparison);
    struct work work = new_work(WORK_WAIT_FOR_VALUE);
    work.wait = wait;
    return submit(stream, work);
}

hipError_t hipStreamWaitValue32(void *stream, void *pointer, uint32_t value, unsigned comparison,
                                uint32_t mask) {
    BEGIN_CALL;
    return wait_for_value(stream, (struct value_wait){pointer, sizeof value, value, mask, comparison});
}

hipError_t hipStreamWaitValue64(void *stream, void *pointer, uint64_t value, unsigned comparison,
                                uint64_t mask) {
    BEGIN_CALL;
    return wait_for_value(stream, (struct value_wait){pointer, sizeof value, value, mask, comparison});
}
