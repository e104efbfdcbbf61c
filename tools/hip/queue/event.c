#include "hip/graph/capture.h"
#include "hip/pool.h"
#include "hip/queue/stream.h"

hipError_t find_event(const void *handle, struct event **event) {
    *event = find_handle(HANDLE_EVENT, handle);
    REQUIRE(*event, hipErrorInvalidHandle);
    return hipSuccess;
}

hipError_t hipEventCreateWithFlags(struct event **handle, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(handle);
    bool times_across_processes = (flags & (EVENT_INTERPROCESS | EVENT_WITHOUT_TIMING)) == EVENT_INTERPROCESS;
    REQUIRE_FLAGS(!(flags & ~EVENT_FLAGS) && __builtin_popcount(flags & EVENT_RELEASE_FLAGS) <= 1 &&
                      !(times_across_processes && runtime.release > 5),
                  flags);
    struct event *event = *handle = allocate(1, sizeof *event);
    event->flags = flags;
    if (!add_handle(HANDLE_EVENT, event, event))
        exit_out_of_memory();
    return hipSuccess;
}

hipError_t hipEventCreate(struct event **handle) {
    BEGIN_CALL;
    return hipEventCreateWithFlags(handle, 0);
}

hipError_t hipEventDestroy(void *handle) {
    BEGIN_CALL;
    struct event *event = find_handle(HANDLE_EVENT, handle);
    REQUIRE(event, handle ? hipErrorContextIsDestroyed : hipErrorInvalidHandle);
    remove_handle(HANDLE_EVENT, event);
    hold_command(&event->recorded, NULL);
    free((void *)event->frontier.items);
    free(event);
    return hipSuccess;
}

hipError_t record_event(struct event *event, struct stream *stream) {
    if (stream->capture)
        return capture_event_record(event, stream);
    event->capture_id = 0;
    append_to_stream(stream, (struct work){.kind = WORK_NONE}, NULL);
    hold_command(&event->recorded, stream->last);
    run_queue(stream->last);
    return hipSuccess;
}

hipError_t hipEventRecordWithFlags(void *handle, void *stream_handle, unsigned flags) {
    BEGIN_CALL;
    struct event *event;
    struct stream *stream;
    HIP_TRY(find_event(handle, &event));
    HIP_TRY(find_stream(stream_handle, &stream));
    REQUIRE_FLAGS(flags <= EVENT_EXTERNAL, flags);
    return flags && stream->capture ? capture_event_node(stream, NODE_EVENT_RECORD, event)
                                    : record_event(event, stream);
}

hipError_t hipEventRecord(void *handle, void *stream) {
    BEGIN_CALL;
    return hipEventRecordWithFlags(handle, stream, 0);
}

hipError_t hipStreamWaitEvent(void *stream_handle, void *handle, unsigned flags) {
    BEGIN_CALL;
    struct event *event;
    struct stream *stream;
    HIP_TRY(find_event(handle, &event));
    HIP_TRY(find_stream_or(stream_handle, &stream, hipErrorInvalidHandle));
    if (flags == EVENT_EXTERNAL && stream->capture)
        return capture_event_node(stream, NODE_EVENT_WAIT, event);
    if (is_event_captured(event))
        return capture_event_wait(stream, event);
    REQUIRE_FLAGS(!flags, flags);
    // As in HIP, a capturing stream itself waits for an event from outside its capture, and the graph does
    // not.
    append_to_stream(stream, (struct work){.kind = WORK_NONE}, event->recorded);
    run_queue(stream->last);
    return hipSuccess;
}

hipError_t hipEventSynchronize(void *handle) {
    BEGIN_CALL;
    struct event *event;
    HIP_TRY(find_event(handle, &event));
    HIP_TRY(refuse_captured_event(event));
    wait_for_command(event->recorded);
    release_cached_memory();
    return take_kernel_error();
}

hipError_t hipEventQuery(void *handle) {
    BEGIN_CALL;
    struct event *event;
    HIP_TRY(find_event(handle, &event));
    HIP_TRY(refuse_captured_event(event));
    return query_command(event->recorded) ? take_kernel_error() : not_ready();
}

// The time is the simulation's, with any that kernels have waited by the clock. It says nothing of a real
// device.
hipError_t hipEventElapsedTime(float *milliseconds, void *start_handle, void *stop_handle) {
    BEGIN_CALL;
    REQUIRE_VALID(milliseconds);
    struct event *start, *stop;
    HIP_TRY(find_event(start_handle, &start));
    HIP_TRY(find_event(stop_handle, &stop));
    REQUIRE(start->recorded && stop->recorded && !((start->flags | stop->flags) & EVENT_WITHOUT_TIMING),
            hipErrorInvalidHandle);
    if (!is_complete(start->recorded) || !is_complete(stop->recorded))
        return not_ready();
    wait_for_command(start->recorded);
    wait_for_command(stop->recorded);
    *milliseconds = (float)((completion_seconds(stop->recorded) - completion_seconds(start->recorded)) * 1e3);
    return hipSuccess;
}
