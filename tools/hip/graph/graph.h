// Graphs of work. An executable graph is a private clone, which each launch turns into commands.
#ifndef HIP_GRAPH_GRAPH_H
#define HIP_GRAPH_GRAPH_H

#include "hip/graph/abi.h"
#include "hip/queue/stream.h"

// What a node does. It starts as zeros.
struct node_content {
    int type; // NODE_KERNEL and so on
    struct work work;
    struct graph *child; // owned
    const void *event;
    bool is_disabled;
    // The parameters as the program gave them, if `work` does not say it all.
    enum { GIVEN_NONE, GIVEN_COPY, GIVEN_DRIVER_COPY, GIVEN_FILL, GIVEN_ALLOCATION } given;
    union {
        struct hip_copy_3d copy;
        struct hip_driver_copy_3d driver_copy;
        struct hip_fill_node fill;
        struct hip_allocation_node allocation;
    };
};

struct graph_node {
    struct graph *graph;
    struct node_content content;
    struct nodes dependencies, dependents;
    // A clone has a new number, and keeps the lineage.
    unsigned long long number, original_number, lineage;
    int attribute; // which one of a kernel node's has been set, or 0
    union hip_launch_attribute attribute_value;
    void **argument_pointers; // that hipGraphKernelNodeGetParams has given out
    // For one pass over the graph.
    size_t mark;
    union {
        struct graph_node *clone;
        struct command *command;
    };
};

struct user_reference {
    struct user_object *object;
    unsigned count;
};

struct graph {
    struct nodes nodes;
    LIST(struct user_reference) objects;
    bool is_clone, is_child, has_executable;
};

// graph.c

struct graph *create_graph(void);
struct graph *clone_graph(const struct graph *graph);
void destroy_graph(struct graph *graph);
hipError_t check_graph(const struct graph *graph);
hipError_t check_node(const struct graph_node *node);
bool has_memory_nodes(const struct graph *graph);

bool has_node(const struct nodes *nodes, const struct graph_node *node);

// Whether a node can be added with these dependencies.
hipError_t check_new_node(struct graph_node **node, const struct graph *graph,
                          struct graph_node *const *dependencies, size_t count);
// Takes ownership of the content.
struct graph_node *add_node(struct graph *graph, struct graph_node *const *dependencies, size_t count,
                            struct node_content content);

struct node_content copy_content(const struct node_content *content);
void free_content(struct node_content *content);

// Lists the nodes so that each follows its dependencies. It lacks some if there is a cycle. The caller frees
// it.
struct nodes sort_nodes(const struct graph *graph);

// executable.c

struct executable;

// Finds the executable graph's own clone of a node.
hipError_t find_executable_node(const struct executable *executable, const struct graph_node *node,
                                struct graph_node **clone);

// Gives the nodes of `graph`, which is part of an executable one, the content of those of `source`.
// Returns one of the UPDATE_ results, and after a failure changes nothing and sets `culprit`.
int update_graph(struct graph *graph, const struct graph *source, struct graph_node **culprit);

// user_object.c

void share_user_objects(struct graph *clone, const struct graph *graph);
void release_user_objects(struct graph *graph);

#endif
