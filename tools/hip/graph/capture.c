#include "hip/graph/capture.h"

struct capture {
    struct capture *next;
    unsigned long long id;
    struct graph *graph;
    bool owns_graph, is_spoilt;
    int mode;
    pthread_t thread;
    struct stream *origin;
};

static struct capture *captures;
static _Thread_local int thread_mode;

static struct capture *capture_of_event(const struct event *event) {
    struct capture *capture = captures;
    while (capture && capture->id != event->capture_id)
        capture = capture->next;
    return capture;
}

bool is_event_captured(const struct event *event) {
    return capture_of_event(event) != NULL;
}

bool is_graph_being_captured(const struct graph *graph) {
    for (const struct capture *capture = captures; capture; capture = capture->next)
        if (capture->graph == graph)
            return true;
    return false;
}

static hipError_t spoil(struct capture *capture, hipError_t error) {
    capture->is_spoilt = true;
    return explain(
        error, "it is not allowed while stream %llu is being captured, and ends that capture with an error",
        capture->origin->number);
}

hipError_t check_unsafe_call(void) {
    hipError_t result = hipSuccess;
    for (struct capture *capture = captures; capture && thread_mode != CAPTURE_RELAXED;
         capture = capture->next) {
        bool is_own = pthread_equal(capture->thread, pthread_self());
        if (is_own ? capture->mode != CAPTURE_RELAXED
                   : capture->mode == CAPTURE_GLOBAL && thread_mode == CAPTURE_GLOBAL)
            result = spoil(capture, hipErrorStreamCaptureUnsupported);
    }
    return result;
}

hipError_t forbid_during_capture(hipError_t error) {
    for (struct capture *capture = captures; capture; capture = capture->next)
        spoil(capture, error);
    return captures ? error : hipSuccess;
}

hipError_t check_wait_during_capture(const struct stream *stream) {
    if (stream->capture)
        return spoil(stream->capture, hipErrorStreamCaptureUnsupported);
    return stream->number ? check_unsafe_call() : hipSuccess;
}

hipError_t refuse_captured_event(const struct event *event) {
    struct capture *capture = capture_of_event(event);
    return capture ? spoil(capture, hipErrorCapturedEvent) : hipSuccess;
}

hipError_t capture_content(struct stream *stream, struct node_content content) {
    if (stream->capture->is_spoilt) {
        free_content(&content);
        return failure(hipErrorStreamCaptureInvalidated);
    }
    struct graph_node *node =
        add_node(stream->capture->graph, stream->frontier.items, stream->frontier.count, content);
    stream->frontier.count = 0;
    LIST_PUSH(stream->frontier, node);
    return hipSuccess;
}

hipError_t capture_work(struct stream *stream, struct work work) {
    static const int types[] = {
        [WORK_NONE] = NODE_EMPTY,        [WORK_LAUNCH] = NODE_KERNEL,
        [WORK_COPY] = NODE_COPY,         [WORK_FILL] = NODE_FILL,
        [WORK_CALLBACK] = NODE_HOST,     [WORK_WAIT_FOR_VALUE] = NODE_MEMORY_OPERATION,
        [WORK_ALLOCATE] = NODE_ALLOCATE, [WORK_FREE] = NODE_FREE};
    return capture_content(stream, (struct node_content){types[work.kind], .work = work});
}

hipError_t capture_event_node(struct stream *stream, int type, const struct event *event) {
    return capture_content(stream, (struct node_content){type, .event = event});
}

static void extend(struct nodes *frontier, const struct graph *graph, struct graph_node *const *nodes,
                   size_t count) {
    for (size_t i = 0; i < count; i++)
        if (find_handle(HANDLE_NODE, nodes[i]) && nodes[i]->graph == graph && !has_node(frontier, nodes[i]))
            LIST_PUSH(*frontier, nodes[i]);
}

hipError_t capture_event_record(struct event *event, struct stream *stream) {
    event->capture_id = stream->capture->id;
    event->frontier.count = 0;
    extend(&event->frontier, stream->capture->graph, stream->frontier.items, stream->frontier.count);
    return hipSuccess;
}

hipError_t capture_event_wait(struct stream *stream, const struct event *event) {
    struct capture *capture = capture_of_event(event);
    REQUIRE(stream->number, hipErrorInvalidHandle);
    if (stream->capture && stream->capture != capture)
        return spoil(stream->capture, hipErrorStreamCaptureMerge);
    stream->capture = capture;
    extend(&stream->frontier, capture->graph, event->frontier.items, event->frontier.count);
    return hipSuccess;
}

// Frees the capture, and its graph unless that is kept.
static void end_capture(struct capture *capture, bool keeps_graph) {
    for (struct stream *stream = NULL; (stream = next_stream(stream));) {
        if (stream->capture == capture) {
            stream->capture = NULL;
            stream->frontier.count = 0;
        }
    }
    struct capture **link = &captures;
    while (*link != capture)
        link = &(*link)->next;
    *link = capture->next;
    if (!keeps_graph && capture->owns_graph)
        destroy_graph(capture->graph);
    free(capture);
}

void leave_capture(struct stream *stream) {
    if (stream->capture && stream->capture->origin == stream)
        end_capture(stream->capture, false);
    stream->capture = NULL;
}

// `graph` is NULL for a new one.
static hipError_t begin_capture(struct stream *stream, struct graph *graph, int mode) {
    static unsigned long long count;
    REQUIRE(stream->number, hipErrorStreamCaptureUnsupported);
    REQUIRE_VALID(mode >= CAPTURE_GLOBAL && mode <= CAPTURE_RELAXED);
    REQUIRE(!stream->capture, hipErrorIllegalState);
    struct capture *capture = allocate(1, sizeof *capture);
    *capture = (struct capture){captures,       ++count, graph ? graph : create_graph(), !graph, false, mode,
                                pthread_self(), stream};
    captures = stream->capture = capture;
    return hipSuccess;
}

hipError_t hipStreamBeginCapture(void *handle, int mode) {
    BEGIN_STREAM_CALL(handle);
    return begin_capture(stream, NULL, mode);
}

hipError_t hipStreamBeginCaptureToGraph(void *handle, struct graph *graph,
                                        struct graph_node *const *dependencies, const void *edge_data,
                                        size_t count, int mode) {
    BEGIN_STREAM_CALL(handle);
    REQUIRE(!edge_data, hipErrorNotSupported);
    REQUIRE_VALID(!dependencies == !count);
    HIP_TRY(check_new_node(&(struct graph_node *){0}, graph, dependencies, count));
    HIP_TRY(begin_capture(stream, graph, mode));
    extend(&stream->frontier, graph, dependencies, count);
    return hipSuccess;
}

// As in HIP, a stream has rejoined if something depends on its last nodes.
static const struct stream *find_unjoined_stream(const struct capture *capture) {
    for (const struct stream *stream = NULL; (stream = next_stream(stream));) {
        for (size_t i = 0; stream->capture == capture && i < stream->frontier.count; i++) {
            const struct graph_node *node = stream->frontier.items[i];
            if (!node->dependents.count && !has_node(&capture->origin->frontier, node))
                return stream;
        }
    }
    return NULL;
}

hipError_t hipStreamEndCapture(void *handle, struct graph **graph) {
    BEGIN_STREAM_CALL(handle);
    HIP_TRY(GIVE(graph, NULL));
    struct capture *capture = stream->capture;
    REQUIRE(capture, hipErrorIllegalState);
    REQUIRE(capture->origin == stream, hipErrorStreamCaptureUnmatched);
    REQUIRE(capture->mode == CAPTURE_RELAXED || pthread_equal(capture->thread, pthread_self()),
            hipErrorStreamCaptureWrongThread);
    const struct stream *unjoined = find_unjoined_stream(capture);
    hipError_t result =
        capture->is_spoilt ? failure(hipErrorStreamCaptureInvalidated)
        : unjoined ? explain(hipErrorStreamCaptureUnjoined,
                             "the capture has not waited for the work of stream %llu", unjoined->number)
                   : hipSuccess;
    if (!result)
        *graph = capture->graph;
    end_capture(capture, !result);
    return result;
}

static bool is_blocking_stream_capturing(void) {
    for (const struct stream *stream = NULL; (stream = next_stream(stream));)
        if (stream->capture && !(stream->flags & STREAM_NON_BLOCKING))
            return true;
    return false;
}

hipError_t hipStreamGetCaptureInfo_v2(void *handle, int *status, unsigned long long *id, struct graph **graph,
                                      struct graph_node *const **dependencies, size_t *count) {
    BEGIN_STREAM_CALL(handle);
    REQUIRE_VALID(status);
    REQUIRE(stream->number || !is_blocking_stream_capturing(), hipErrorStreamCaptureImplicit);
    const struct capture *capture = stream->capture;
    *status = !capture ? CAPTURE_NONE : capture->is_spoilt ? CAPTURE_SPOILT : CAPTURE_ACTIVE;
    if (!capture || capture->is_spoilt)
        return hipSuccess;
    if (id)
        *id = capture->id;
    if (graph)
        *graph = capture->graph;
    if (dependencies)
        *dependencies = stream->frontier.count ? stream->frontier.items : NULL;
    if (count)
        *count = stream->frontier.count;
    return hipSuccess;
}

hipError_t hipStreamGetCaptureInfo(void *handle, int *status, unsigned long long *id) {
    BEGIN_CALL;
    return hipStreamGetCaptureInfo_v2(handle, status, id, NULL, NULL, NULL);
}

hipError_t hipStreamIsCapturing(void *handle, int *status) {
    BEGIN_CALL;
    return hipStreamGetCaptureInfo(handle, status, NULL);
}

hipError_t hipStreamUpdateCaptureDependencies(void *handle, struct graph_node *const *nodes, size_t count,
                                              unsigned flags) {
    BEGIN_STREAM_CALL(handle);
    REQUIRE(stream->capture, hipErrorIllegalState);
    const struct graph *graph = stream->capture->graph;
    REQUIRE_VALID((nodes || !count) && count <= graph->nodes.count && flags <= REPLACE_DEPENDENCIES);
    for (size_t i = 0; i < count; i++)
        REQUIRE_VALID(find_handle(HANDLE_NODE, nodes[i]) && nodes[i]->graph == graph);
    // `nodes` may be the stream's own list.
    struct nodes frontier = {0};
    extend(&frontier, graph, stream->frontier.items,
           flags == REPLACE_DEPENDENCIES ? 0 : stream->frontier.count);
    extend(&frontier, graph, nodes, count);
    free((void *)stream->frontier.items);
    stream->frontier = frontier;
    return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(int *mode) {
    BEGIN_CALL;
    REQUIRE_VALID(mode && *mode >= CAPTURE_GLOBAL && *mode <= CAPTURE_RELAXED);
    int previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return hipSuccess;
}
