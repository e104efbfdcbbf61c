#ifndef HIP_QUEUE_STREAM_H
#define HIP_QUEUE_STREAM_H

#include "hip/queue/queue.h"
#include "host/base/allocate.h"

struct nodes {
    LIST(struct graph_node *);
};

struct stream {
    struct stream *next;
    unsigned long long number; // 0 for the null stream, and otherwise counts from 1
    unsigned flags, track;
    int priority;
    uint64_t unit_mask;
    struct command *last;
    struct capture *capture; // or NULL
    struct nodes frontier;   // during a capture, what the next node will depend on
};

struct event {
    unsigned flags;
    struct command *recorded;      // or NULL
    unsigned long long capture_id; // of the capture in which it was last recorded, or 0
    struct nodes frontier;         // of the stream at that moment
};

// stream.c

// Iterates over all streams, starting from NULL.
struct stream *next_stream(const struct stream *stream);

// `error` is for a handle that is no stream, since HIP's functions differ in that.
hipError_t find_stream_or(const void *handle, struct stream **stream, hipError_t error);
#define find_stream(handle, stream) find_stream_or(handle, stream, hipErrorContextIsDestroyed)

// Begins a function that takes a stream's handle, and declares `stream`.
#define BEGIN_STREAM_CALL(handle) \
    BEGIN_CALL;                   \
    struct stream *stream;        \
    HIP_TRY(find_stream(handle, &stream))

// While this is set, the null handle means the thread's own stream, as in the functions that end in _spt.
extern _Thread_local bool is_default_stream_per_thread;

// Adds a command to the stream, after `awaited` too unless that is NULL. It does not yet run.
void append_to_stream(struct stream *stream, struct work work, struct command *awaited);

// Runs the work in the stream's order, or adds it to the stream's capture. Takes ownership of the work.
hipError_t submit(struct stream *stream, struct work work);

// These return the error of a kernel that has failed since the last such call.
hipError_t synchronise_stream(struct stream *stream);
hipError_t synchronise_device(void);

void destroy_all_streams(void);

// event.c

hipError_t find_event(const void *handle, struct event **event);
hipError_t record_event(struct event *event, struct stream *stream);

#endif
