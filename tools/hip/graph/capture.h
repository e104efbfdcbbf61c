// Stream capture, which turns a stream's work into the nodes of a graph.
#ifndef HIP_GRAPH_CAPTURE_H
#define HIP_GRAPH_CAPTURE_H

#include "hip/graph/graph.h"

// These are for a stream that is capturing. The first two take ownership of their last argument.
hipError_t capture_content(struct stream *stream, struct node_content content);
hipError_t capture_work(struct stream *stream, struct work work);
hipError_t capture_event_record(struct event *event, struct stream *stream);
hipError_t capture_event_node(struct stream *stream, int type, const struct event *event);

bool is_event_captured(const struct event *event);
// Makes any stream wait for a captured event, and so join the capture.
hipError_t capture_event_wait(struct stream *stream, const struct event *event);

bool is_graph_being_captured(const struct graph *graph);

// For a stream that is being destroyed.
void leave_capture(struct stream *stream);

// Each of these refuses a call that a capture forbids, and spoils that capture, by HIP's rules.

// For a call such as hipMalloc, which the mode of the capture and of the thread may allow.
hipError_t check_unsafe_call(void);
// For a call that any capture forbids.
hipError_t forbid_during_capture(hipError_t error);
hipError_t check_wait_during_capture(const struct stream *stream);
hipError_t refuse_captured_event(const struct event *event);

#endif
