// Instantiating, updating and launching graphs.
#include "hip/allocation.h"
#include "hip/graph/capture.h"
#include "hip/pool.h"
#include "sim/support/hash_map.h"

#include <string.h>

struct executable {
    struct graph *graph;
    struct hash_map nodes; // by the number of the node that each was cloned from
    unsigned long long flags;
    struct command *last_launch; // its end
};

static hipError_t check_executable(const struct executable *executable) {
    REQUIRE_VALID(find_handle(HANDLE_EXECUTABLE, executable));
    return hipSuccess;
}

// Puts the nodes in an order in which they can be launched. Returns false if there is none.
static bool prepare_graph(struct executable *executable, struct graph *graph) {
    struct nodes sorted = sort_nodes(graph);
    if (sorted.count < graph->nodes.count) {
        free((void *)sorted.items);
        return false;
    }
    free((void *)graph->nodes.items);
    graph->nodes = sorted;
    for (size_t i = 0; i < sorted.count; i++) {
        struct graph_node *node = sorted.items[i];
        if (!hash_map_put(&executable->nodes, node->original_number, NULL, NULL, node))
            exit_out_of_memory();
        if (node->content.child && !prepare_graph(executable, node->content.child))
            return false;
    }
    return true;
}

static void destroy_executable(struct executable *executable) {
    remove_handle(HANDLE_EXECUTABLE, executable);
    // Commands have copies of all else that they need.
    if (executable->graph->objects.count || has_memory_nodes(executable->graph))
        wait_for_command(executable->last_launch);
    destroy_graph(executable->graph);
    hold_command(&executable->last_launch, NULL);
    free(executable->nodes.entries);
    free(executable);
}

static hipError_t instantiate(struct executable **handle, struct graph *graph, unsigned long long flags) {
    HIP_TRY(check_graph(graph));
    REQUIRE_VALID(handle);
    REQUIRE(!graph->has_executable || !has_memory_nodes(graph), hipErrorNotSupported);
    struct executable *executable = allocate(1, sizeof *executable);
    *executable = (struct executable){clone_graph(graph), .flags = flags};
    if (!prepare_graph(executable, executable->graph)) {
        destroy_executable(executable);
        return explain(hipErrorInvalidValue, "the graph has a cycle");
    }
    if (!add_handle(HANDLE_EXECUTABLE, executable, executable))
        exit_out_of_memory();
    graph->has_executable = true;
    *handle = executable;
    return hipSuccess;
}

// HIP leaves the further arguments, for a log, alone.
hipError_t hipGraphInstantiate(struct executable **handle, struct graph *graph) {
    BEGIN_CALL;
    return instantiate(handle, graph, 0);
}

hipError_t hipGraphInstantiateWithFlags(struct executable **handle, struct graph *graph,
                                        unsigned long long flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= INSTANTIATE_AUTO_FREE || flags == INSTANTIATE_PRIORITIES, (unsigned)flags);
    return instantiate(handle, graph, flags);
}

hipError_t hipGraphInstantiateWithParams(struct executable **handle, struct graph *graph,
                                         struct hip_instantiation *parameters) {
    BEGIN_CALL;
    REQUIRE_VALID(parameters);
    unsigned long long flags = parameters->flags;
    parameters->result_out = INSTANTIATE_FAILED;
    REQUIRE_FLAGS(flags <= INSTANTIATE_PRIORITIES && !(flags & (flags - 1)), (unsigned)flags);
    HIP_TRY(instantiate(handle, graph, flags));
    parameters->result_out = 0;
    parameters->errNode_out = NULL;
    return hipSuccess;
}

hipError_t hipGraphExecDestroy(struct executable *executable) {
    BEGIN_CALL;
    HIP_TRY(check_executable(executable));
    destroy_executable(executable);
    return hipSuccess;
}

hipError_t hipGraphExecGetFlags(const struct executable *executable, unsigned long long *flags) {
    BEGIN_CALL;
    HIP_TRY(check_executable(executable));
    return GIVE(flags, executable->flags);
}

hipError_t hipGraphUpload(const struct executable *executable, void *handle) {
    BEGIN_STREAM_CALL(handle);
    return check_executable(executable);
}

hipError_t find_executable_node(const struct executable *executable, const struct graph_node *node,
                                struct graph_node **clone) {
    HIP_TRY(check_executable(executable));
    HIP_TRY(check_node(node));
    *clone = hash_map_find(&executable->nodes, node->number, NULL, NULL);
    REQUIRE_VALID(*clone);
    return hipSuccess;
}

static hipError_t find_switchable_node(const struct executable *executable, const struct graph_node *node,
                                       struct graph_node **clone) {
    HIP_TRY(find_executable_node(executable, node, clone));
    int type = node->content.type;
    REQUIRE_VALID(type == NODE_KERNEL || type == NODE_COPY || type == NODE_FILL);
    return hipSuccess;
}

hipError_t hipGraphNodeSetEnabled(const struct executable *executable, const struct graph_node *node,
                                  unsigned is_enabled) {
    BEGIN_CALL;
    struct graph_node *clone;
    HIP_TRY(find_switchable_node(executable, node, &clone));
    clone->content.is_disabled = !is_enabled;
    return hipSuccess;
}

hipError_t hipGraphNodeGetEnabled(const struct executable *executable, const struct graph_node *node,
                                  unsigned *is_enabled) {
    BEGIN_CALL;
    struct graph_node *clone;
    HIP_TRY(find_switchable_node(executable, node, &clone));
    return GIVE(is_enabled, !clone->content.is_disabled);
}

// Updating.

// The `mark` of each of the source's dependencies is its place in the order.
static bool have_same_dependencies(const struct graph_node *node, const struct graph_node *source) {
    for (size_t i = 0; i < source->dependencies.count; i++) {
        const struct graph_node *counterpart = node->graph->nodes.items[source->dependencies.items[i]->mark];
        if (!has_node(&counterpart->dependents, node))
            return false;
    }
    return node->dependencies.count == source->dependencies.count;
}

static int update_nodes(struct graph *graph, const struct graph *source, struct graph_node **culprit,
                        bool only_compares);

static int update_node(struct graph_node *node, const struct graph_node *source, struct graph_node **culprit,
                       bool only_compares) {
    const struct node_content *old = &node->content, *new = &source->content;
    if (old->type != new->type)
        return UPDATE_TYPE_CHANGED;
    if (old->type == NODE_COPY && old->work.copy.direction != new->work.copy.direction)
        return UPDATE_PARAMETERS_CHANGED;
    if (!have_same_dependencies(node, source))
        return UPDATE_TOPOLOGY_CHANGED;
    if (old->child)
        return update_nodes(old->child, new->child, culprit, only_compares);
    if (!only_compares) {
        struct node_content content = copy_content(new);
        content.is_disabled = old->is_disabled;
        free_content(&node->content);
        node->content = content;
    }
    return UPDATE_DONE;
}

// As in HIP, nodes correspond by their place in the order.
static int update_nodes(struct graph *graph, const struct graph *source, struct graph_node **culprit,
                        bool only_compares) {
    struct nodes sorted = sort_nodes(source);
    int result = sorted.count == graph->nodes.count && sorted.count == source->nodes.count
                     ? UPDATE_DONE
                     : UPDATE_TOPOLOGY_CHANGED;
    for (size_t i = 0; result == UPDATE_DONE && i < sorted.count; i++) {
        sorted.items[i]->mark = i;
        result = update_node(graph->nodes.items[i], sorted.items[i], culprit, only_compares);
        if (result != UPDATE_DONE)
            *culprit = sorted.items[i];
    }
    free((void *)sorted.items);
    return result;
}

int update_graph(struct graph *graph, const struct graph *source, struct graph_node **culprit) {
    *culprit = NULL;
    int result = update_nodes(graph, source, culprit, true);
    return result == UPDATE_DONE ? update_nodes(graph, source, culprit, false) : result;
}

hipError_t hipGraphExecUpdate(struct executable *executable, const struct graph *graph,
                              struct graph_node **culprit, int *result) {
    BEGIN_CALL;
    HIP_TRY(check_executable(executable));
    HIP_TRY(check_graph(graph));
    REQUIRE_VALID(culprit && result);
    *result = update_graph(executable->graph, graph, culprit);
    REQUIRE(*result == UPDATE_DONE, hipErrorGraphExecUpdateFailure);
    return hipSuccess;
}

// Launching.

static unsigned next_graph_track(void) {
    static unsigned count;
    return STREAM_TRACKS + count++ % GRAPH_TRACKS;
}

// A node continues the track of a dependency, unless another node has done so. A node's `mark` is its track,
// or TRACK_COUNT once that is taken.
static unsigned choose_track(const struct graph_node *node) {
    for (size_t i = 0; i < node->dependencies.count; i++) {
        size_t track = node->dependencies.items[i]->mark;
        node->dependencies.items[i]->mark = TRACK_COUNT;
        if (track < TRACK_COUNT)
            return (unsigned)track;
    }
    return next_graph_track();
}

static struct work work_of(const struct node_content *content) {
    struct work work = content->is_disabled ? (struct work){.kind = WORK_NONE} : content->work;
    if (work.bytes)
        work.bytes = memcpy(allocate(work.size + 1, 1), work.bytes, work.size);
    struct allocation *allocation =
        work.kind == WORK_ALLOCATE || work.kind == WORK_FREE ? find_allocation(work.pointer, 1) : NULL;
    if (allocation)
        set_taken(allocation, work.kind == WORK_ALLOCATE);
    return work;
}

static struct command *queue_graph(const struct graph *graph, struct command *start,
                                   unsigned long long stream_number);

static struct command *queue_node(struct graph_node *node, struct command *start,
                                  unsigned long long stream_number) {
    const struct node_content *content = &node->content;
    struct event *event = find_handle(HANDLE_EVENT, content->event);
    node->mark = choose_track(node);
    struct command *command = create_command(work_of(content), (unsigned)node->mark, stream_number);
    if (!node->dependencies.count)
        add_dependency(command, start);
    for (size_t i = 0; i < node->dependencies.count; i++)
        add_dependency(command, node->dependencies.items[i]->command);
    if (event && content->type == NODE_EVENT_WAIT) {
        add_dependency(command, event->recorded);
    } else if (event) {
        event->capture_id = 0;
        hold_command(&event->recorded, command);
    }
    release_command(command);
    if (!content->child)
        return command;
    struct command *end = queue_graph(content->child, command, stream_number);
    hold_command(&command, NULL);
    return end;
}

// Returns a reference to a command that follows all of the graph's.
static struct command *queue_graph(const struct graph *graph, struct command *start,
                                   unsigned long long stream_number) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        graph->nodes.items[i]->command = queue_node(graph->nodes.items[i], start, stream_number);
    struct command *end = create_command((struct work){.kind = WORK_NONE}, next_graph_track(), stream_number);
    add_dependency(end, start);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct graph_node *node = graph->nodes.items[i];
        if (!node->dependents.count)
            add_dependency(end, node->command);
        hold_command(&node->command, NULL);
    }
    release_command(end);
    return end;
}

// Memory that the last launch allocated must have been freed, by the program or here.
static hipError_t free_earlier_memory(const struct executable *executable, struct stream *stream) {
    for (size_t i = 0; i < executable->graph->nodes.count; i++) {
        const struct node_content *content = &executable->graph->nodes.items[i]->content;
        struct allocation *allocation =
            content->type == NODE_ALLOCATE ? find_allocation(content->work.pointer, 1) : NULL;
        if (!allocation || !allocation->is_taken)
            continue;
        if (!(executable->flags & INSTANTIATE_AUTO_FREE))
            return explain_buffer(allocation->buffer.address, hipErrorInvalidValue,
                                  "the graph's %s has not been freed since its last launch",
                                  allocation->label);
        struct work work = new_work(WORK_FREE);
        work.pointer = content->work.pointer;
        set_taken(allocation, false);
        append_to_stream(stream, work, executable->last_launch);
    }
    return hipSuccess;
}

// Each launch of an executable graph follows its last, on whichever stream.
hipError_t hipGraphLaunch(struct executable *executable, void *handle) {
    BEGIN_CALL;
    struct stream *stream;
    let_callbacks_finish();
    HIP_TRY(check_executable(executable));
    HIP_TRY(find_stream(handle, &stream));
    if (stream->capture)
        return capture_content(stream,
                               copy_content(&(struct node_content){NODE_GRAPH, .child = executable->graph}));
    HIP_TRY(free_earlier_memory(executable, stream));
    append_to_stream(stream, (struct work){.kind = WORK_NONE}, executable->last_launch);
    struct command *end = queue_graph(executable->graph, stream->last, stream->number);
    hold_command(&executable->last_launch, end);
    append_to_stream(stream, (struct work){.kind = WORK_NONE}, end);
    hold_command(&end, NULL);
    run_queue(stream->last);
    return hipSuccess;
}
