// The structure of graphs: their nodes and edges, and the questions that a program can ask about those.
#include "hip/graph/graph.h"

#include "hip/allocation.h"
#include "hip/graph/capture.h"

#include <string.h>

hipError_t check_graph(const struct graph *graph) {
    REQUIRE_VALID(find_handle(HANDLE_GRAPH, graph));
    return hipSuccess;
}

hipError_t check_node(const struct graph_node *node) {
    REQUIRE_VALID(find_handle(HANDLE_NODE, node));
    return hipSuccess;
}

static bool is_node_of(const struct graph *graph, const struct graph_node *node) {
    return find_handle(HANDLE_NODE, node) && node->graph == graph;
}

bool has_node(const struct nodes *nodes, const struct graph_node *node) {
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->items[i] == node)
            return true;
    return false;
}

static void remove_from(struct nodes *nodes, const struct graph_node *node) {
    size_t kept = 0;
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->items[i] != node)
            nodes->items[kept++] = nodes->items[i];
    nodes->count = kept;
}

static void add_edge(struct graph_node *from, struct graph_node *to) {
    LIST_PUSH(from->dependents, to);
    LIST_PUSH(to->dependencies, from);
}

static void remove_edge(struct graph_node *from, struct graph_node *to) {
    remove_from(&from->dependents, to);
    remove_from(&to->dependencies, from);
}

static bool has_edge(const struct graph_node *from, const struct graph_node *to) {
    return from->dependents.count < to->dependencies.count ? has_node(&from->dependents, to)
                                                           : has_node(&to->dependencies, from);
}

struct node_content copy_content(const struct node_content *content) {
    struct node_content copy = *content;
    if (content->work.bytes)
        copy.work.bytes =
            memcpy(allocate(content->work.size + 1, 1), content->work.bytes, content->work.size);
    if (content->child) {
        copy.child = clone_graph(content->child);
        copy.child->is_child = true;
    }
    if (content->type == NODE_ALLOCATE)
        retain_graph_memory(content->work.pointer);
    return copy;
}

void free_content(struct node_content *content) {
    free(content->work.bytes);
    if (content->child)
        destroy_graph(content->child);
    if (content->type == NODE_ALLOCATE)
        release_graph_memory(content->work.pointer);
}

struct graph *create_graph(void) {
    struct graph *graph = allocate(1, sizeof *graph);
    return must_exist(add_handle(HANDLE_GRAPH, graph, graph) ? graph : NULL);
}

hipError_t check_new_node(struct graph_node **node, const struct graph *graph,
                          struct graph_node *const *dependencies, size_t count) {
    HIP_TRY(check_graph(graph));
    REQUIRE_VALID(node && (dependencies || !count) && count <= graph->nodes.count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE_VALID(is_node_of(graph, dependencies[i]));
        dependencies[i]->mark = 0;
    }
    for (size_t i = 0; i < count; i++)
        REQUIRE_VALID(!dependencies[i]->mark++);
    return hipSuccess;
}

struct graph_node *add_node(struct graph *graph, struct graph_node *const *dependencies, size_t count,
                            struct node_content content) {
    static unsigned long long node_count;
    struct graph_node *node = allocate(1, sizeof *node);
    node_count++;
    *node = (struct graph_node){graph, content, .number = node_count, .lineage = node_count};
    if (!add_handle(HANDLE_NODE, node, node))
        exit_out_of_memory();
    LIST_PUSH(graph->nodes, node);
    for (size_t i = 0; i < count; i++)
        add_edge(dependencies[i], node);
    return node;
}

static void free_node(struct graph_node *node) {
    remove_handle(HANDLE_NODE, node);
    free_content(&node->content);
    free((void *)node->dependencies.items);
    free((void *)node->dependents.items);
    free((void *)node->argument_pointers);
    free(node);
}

void destroy_graph(struct graph *graph) {
    remove_handle(HANDLE_GRAPH, graph);
    for (size_t i = 0; i < graph->nodes.count; i++)
        free_node(graph->nodes.items[i]);
    release_user_objects(graph);
    free((void *)graph->nodes.items);
    free(graph);
}

struct graph *clone_graph(const struct graph *graph) {
    struct graph *clone = create_graph();
    clone->is_clone = true;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct graph_node *node = graph->nodes.items[i];
        struct graph_node *copy = node->clone = add_node(clone, NULL, 0, copy_content(&node->content));
        copy->original_number = node->number;
        copy->lineage = node->lineage;
        copy->attribute = node->attribute;
        copy->attribute_value = node->attribute_value;
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = graph->nodes.items[i];
        for (size_t j = 0; j < node->dependents.count; j++)
            LIST_PUSH(node->clone->dependents, node->dependents.items[j]->clone);
        for (size_t j = 0; j < node->dependencies.count; j++)
            LIST_PUSH(node->clone->dependencies, node->dependencies.items[j]->clone);
    }
    share_user_objects(clone, graph);
    return clone;
}

static bool is_memory_node(const struct graph_node *node) {
    return node->content.type == NODE_ALLOCATE || node->content.type == NODE_FREE;
}

bool has_memory_nodes(const struct graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (is_memory_node(graph->nodes.items[i]))
            return true;
    return false;
}

static struct nodes list_roots(const struct graph *graph) {
    struct nodes roots = {0};
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.items[i]->dependencies.count)
            LIST_PUSH(roots, graph->nodes.items[i]);
    return roots;
}

// Breadth first, which is the order that HIP lists them in.
struct nodes sort_nodes(const struct graph *graph) {
    struct nodes sorted = list_roots(graph);
    for (size_t i = 0; i < graph->nodes.count; i++)
        graph->nodes.items[i]->mark = graph->nodes.items[i]->dependencies.count;
    for (size_t i = 0; i < sorted.count; i++) {
        const struct nodes *dependents = &sorted.items[i]->dependents;
        for (size_t j = 0; j < dependents->count; j++)
            if (!--dependents->items[j]->mark)
                LIST_PUSH(sorted, dependents->items[j]);
    }
    return sorted;
}

hipError_t hipGraphCreate(struct graph **graph, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(!flags, flags);
    return GIVE(graph, create_graph());
}

hipError_t hipGraphDestroy(struct graph *graph) {
    BEGIN_CALL;
    REQUIRE_VALID(graph);
    REQUIRE(find_handle(HANDLE_GRAPH, graph) && !is_graph_being_captured(graph), hipErrorIllegalState);
    // A child belongs to its node. HIP lets a program destroy it all the same.
    if (!graph->is_child)
        destroy_graph(graph);
    return hipSuccess;
}

hipError_t hipGraphClone(struct graph **clone, const struct graph *graph) {
    BEGIN_CALL;
    HIP_TRY(check_graph(graph));
    REQUIRE(!has_memory_nodes(graph), hipErrorNotSupported);
    return GIVE(clone, clone_graph(graph));
}

hipError_t hipGraphNodeFindInClone(struct graph_node **found, const struct graph_node *node,
                                   const struct graph *clone) {
    BEGIN_CALL;
    HIP_TRY(check_graph(clone));
    HIP_TRY(check_node(node));
    for (size_t i = 0; clone->is_clone && i < clone->nodes.count; i++)
        if (clone->nodes.items[i]->lineage == node->lineage)
            return GIVE(found, clone->nodes.items[i]);
    return failure(hipErrorInvalidValue);
}

hipError_t hipGraphDestroyNode(struct graph_node *node) {
    BEGIN_CALL;
    HIP_TRY(check_node(node));
    REQUIRE(!is_memory_node(node), hipErrorNotSupported);
    for (size_t i = 0; i < node->dependencies.count; i++)
        remove_from(&node->dependencies.items[i]->dependents, node);
    for (size_t i = 0; i < node->dependents.count; i++)
        remove_from(&node->dependents.items[i]->dependencies, node);
    for (struct stream *stream = NULL; (stream = next_stream(stream));)
        remove_from(&stream->frontier, node);
    remove_from(&node->graph->nodes, node);
    free_node(node);
    return hipSuccess;
}

static hipError_t change_edges(const struct graph *graph, struct graph_node *const *from,
                               struct graph_node *const *to, size_t count, bool adds) {
    HIP_TRY(check_graph(graph));
    REQUIRE_VALID(!count || (from && to));
    for (size_t i = 0; i < count; i++)
        REQUIRE_VALID(is_node_of(graph, from[i]) && is_node_of(graph, to[i]) && from[i] != to[i]);
    for (size_t i = 0; i < count; i++) {
        REQUIRE_VALID(has_edge(from[i], to[i]) != adds);
        (adds ? add_edge : remove_edge)(from[i], to[i]);
    }
    return hipSuccess;
}

hipError_t hipGraphAddDependencies(struct graph *graph, struct graph_node *const *from,
                                   struct graph_node *const *to, size_t count) {
    BEGIN_CALL;
    return change_edges(graph, from, to, count, true);
}

hipError_t hipGraphRemoveDependencies(struct graph *graph, struct graph_node *const *from,
                                      struct graph_node *const *to, size_t count) {
    BEGIN_CALL;
    return change_edges(graph, from, to, count, false);
}

// With NULL for `room` it only counts. Spare room is cleared.
static hipError_t give_nodes(const struct nodes *nodes, struct graph_node **room, size_t *count) {
    REQUIRE_VALID(count);
    for (size_t i = 0; room && i < *count; i++)
        room[i] = i < nodes->count ? nodes->items[i] : NULL;
    if (!room || *count > nodes->count)
        *count = nodes->count;
    return hipSuccess;
}

static hipError_t give_and_free(struct nodes nodes, struct graph_node **room, size_t *count) {
    hipError_t result = give_nodes(&nodes, room, count);
    free((void *)nodes.items);
    return result;
}

hipError_t hipGraphGetNodes(const struct graph *graph, struct graph_node **room, size_t *count) {
    BEGIN_CALL;
    HIP_TRY(check_graph(graph));
    struct nodes sorted = sort_nodes(graph);
    return give_and_free(sorted, room, sorted.count == graph->nodes.count ? count : NULL);
}

hipError_t hipGraphGetRootNodes(const struct graph *graph, struct graph_node **room, size_t *count) {
    BEGIN_CALL;
    HIP_TRY(check_graph(graph));
    return give_and_free(list_roots(graph), room, count);
}

hipError_t hipGraphGetEdges(const struct graph *graph, struct graph_node **from, struct graph_node **to,
                            size_t *count) {
    BEGIN_CALL;
    HIP_TRY(check_graph(graph));
    REQUIRE_VALID(count && !from == !to);
    struct nodes starts = {0}, ends = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct graph_node *node = graph->nodes.items[i];
        for (size_t j = 0; j < node->dependents.count; j++) {
            LIST_PUSH(starts, node);
            LIST_PUSH(ends, node->dependents.items[j]);
        }
    }
    give_and_free(starts, from, &(size_t){from ? *count : 0});
    return give_and_free(ends, to, count);
}

hipError_t hipGraphNodeGetDependencies(const struct graph_node *node, struct graph_node **room,
                                       size_t *count) {
    BEGIN_CALL;
    HIP_TRY(check_node(node));
    return give_nodes(&node->dependencies, room, count);
}

hipError_t hipGraphNodeGetDependentNodes(const struct graph_node *node, struct graph_node **room,
                                         size_t *count) {
    BEGIN_CALL;
    HIP_TRY(check_node(node));
    return give_nodes(&node->dependents, room, count);
}

hipError_t hipGraphNodeGetType(const struct graph_node *node, int *type) {
    BEGIN_CALL;
    HIP_TRY(check_node(node));
    return GIVE(type, node->content.type + (runtime.release < 6)); // HIP 5.2 counts from 1
}
