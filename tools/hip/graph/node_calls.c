// The functions that add each kind of node, and set its parameters in a graph or in an executable graph.
#include "hip/allocation.h"
#include "hip/copy.h"
#include "hip/graph/graph.h"
#include "hip/launch.h"
#include "hip/pool.h"

// Each of these fills in a node's content from the program's parameters. It leaves nothing to free if it
// fails.

static hipError_t make_kernel(struct node_content *made, const struct hip_kernel_node *node) {
    REQUIRE_VALID(node && node->func);
    made->type = NODE_KERNEL;
    struct launch launch = {node->gridDim, node->blockDim, .dynamic_lds_size = node->sharedMemBytes,
                            .arguments = node->kernelParams, .extra = node->extra};
    return prepare_launch(&made->work,
                          find_handle(HANDLE_FUNCTION, node->func) ? HANDLE_FUNCTION : HANDLE_HOST_FUNCTION,
                          node->func, &launch);
}

static hipError_t make_copy(struct node_content *made, const struct hip_copy_3d *copy) {
    HIP_TRY(prepare_3d_copy(&made->work, copy));
    made->type = NODE_COPY;
    made->given = GIVEN_COPY;
    made->copy = *copy;
    return hipSuccess;
}

static hipError_t make_driver_copy(struct node_content *made, const struct hip_driver_copy_3d *copy) {
    HIP_TRY(prepare_driver_copy(&made->work, copy));
    made->type = NODE_COPY;
    made->given = GIVEN_DRIVER_COPY;
    made->driver_copy = *copy;
    return hipSuccess;
}

// Unlike a stream, a graph refuses a direction that contradicts the pointers.
static bool fits_pointers(int direction, const void *to, const void *from) {
    bool is_to_known = is_known_to_device(to), is_from_known = is_known_to_device(from);
    return is_to_known == is_from_known || direction == COPY_DEFAULT ||
           direction == (is_to_known ? COPY_TO_DEVICE : COPY_TO_HOST);
}

static hipError_t make_linear_copy(struct node_content *made, void *to, const void *from, size_t size,
                                   int direction) {
    REQUIRE_VALID(size);
    made->type = NODE_COPY;
    HIP_TRY(prepare_linear_copy(&made->work, to, from, size, direction));
    REQUIRE_VALID(fits_pointers(direction, to, from));
    return hipSuccess;
}

static hipError_t remake_linear_copy(struct node_content *made, void *to, const void *from, size_t size,
                                     int direction) {
    REQUIRE_VALID(to != from);
    return make_linear_copy(made, to, from, size, direction);
}

static hipError_t make_copy_to_symbol(struct node_content *made, const void *symbol, const void *from,
                                      size_t size, size_t offset, int direction) {
    void *to;
    REQUIRE(symbol, hipErrorInvalidSymbol);
    REQUIRE_VALID(from && size && !find_handle(HANDLE_HOST_VARIABLE, from));
    HIP_TRY(locate_in_variable(symbol, size, offset, &to));
    made->type = NODE_COPY;
    return prepare_linear_copy(&made->work, to, from, size, direction);
}

static hipError_t make_copy_from_symbol(struct node_content *made, void *to, const void *symbol, size_t size,
                                        size_t offset, int direction) {
    void *from;
    REQUIRE(symbol, hipErrorInvalidSymbol);
    REQUIRE_VALID(to && size && !find_handle(HANDLE_HOST_VARIABLE, to));
    HIP_TRY(locate_in_variable(symbol, size, offset, &from));
    made->type = NODE_COPY;
    return prepare_linear_copy(&made->work, to, from, size, direction);
}

// HIP looks at the direction of a symbol's copy only when a node is changed.
static bool fits_symbol(int direction, const void *other, int across) {
    const struct allocation *allocation = find_allocation(other, 1);
    if (direction == COPY_ON_DEVICE || direction == COPY_WITHOUT_CU)
        return allocation != NULL;
    return direction == COPY_DEFAULT || (direction == across && (!allocation || is_host_visible(allocation)));
}

static hipError_t remake_copy_to_symbol(struct node_content *made, const void *symbol, const void *from,
                                        size_t size, size_t offset, int direction) {
    HIP_TRY(make_copy_to_symbol(made, symbol, from, size, offset, COPY_DEFAULT));
    REQUIRE_VALID(fits_symbol(direction, from, COPY_TO_DEVICE));
    made->work.copy.direction = direction;
    return hipSuccess;
}

static hipError_t remake_copy_from_symbol(struct node_content *made, void *to, const void *symbol,
                                          size_t size, size_t offset, int direction) {
    HIP_TRY(make_copy_from_symbol(made, to, symbol, size, offset, COPY_DEFAULT));
    REQUIRE(fits_symbol(direction, to, COPY_TO_HOST), hipErrorInvalidMemcpyDirection);
    made->work.copy.direction = direction;
    return hipSuccess;
}

static hipError_t make_fill(struct node_content *made, const struct hip_fill_node *fill) {
    REQUIRE_VALID(fill && fill->width && fill->height &&
                  (fill->elementSize == 1 || fill->elementSize == 2 || fill->elementSize == 4));
    const struct allocation *allocation = find_allocation(fill->dst, 1);
    REQUIRE_VALID(!allocation || fill->pitch <= allocation->buffer.size / fill->height);
    made->type = NODE_FILL;
    made->given = GIVEN_FILL;
    made->fill = *fill;
    return prepare_fill(&made->work, (struct box){fill->dst, fill->height > 1 ? fill->pitch : SIZE_MAX, 0},
                        (struct hip_extent){fill->width, fill->height, 1}, fill->value, fill->elementSize);
}

static hipError_t make_driver_fill(struct node_content *made, const struct hip_driver_fill_node *fill) {
    REQUIRE_VALID(fill);
    return make_fill(made, &(struct hip_fill_node){fill->dst, fill->elementSize, fill->height, fill->pitch,
                                                   fill->value, fill->width});
}

static hipError_t make_host(struct node_content *made, const struct hip_host_node *host) {
    REQUIRE_VALID(host && host->fn);
    made->type = NODE_HOST;
    made->work = new_work(WORK_CALLBACK);
    made->work.callback = (struct callback_work){.plain = host->fn, .data = host->userData};
    return hipSuccess;
}

static hipError_t make_child(struct node_content *made, struct graph *child) {
    HIP_TRY(check_graph(child));
    *made = copy_content(&(struct node_content){NODE_GRAPH, .child = child});
    return hipSuccess;
}

static hipError_t make_event(struct node_content *made, int type, const void *event) {
    REQUIRE_VALID(find_handle(HANDLE_EVENT, event));
    *made = (struct node_content){type, .event = event};
    return hipSuccess;
}

static hipError_t make_allocation(struct node_content *made, struct hip_allocation_node *node) {
    REQUIRE_VALID(node);
    node->dptr = NULL;
    REQUIRE_VALID(node->bytesize && is_pool_on_device(&node->poolProps));
    HIP_TRY(prepare_graph_allocation(&made->work, node->bytesize));
    node->dptr = (void *)made->work.pointer;
    made->type = NODE_ALLOCATE;
    made->given = GIVEN_ALLOCATION;
    made->allocation = *node;
    return hipSuccess;
}

static hipError_t make_free(struct node_content *made, const void *pointer) {
    struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(allocation && allocation->buffer.address == (uintptr_t)pointer &&
                  allocation->graph_references && !allocation->has_free_node);
    allocation->has_free_node = true;
    made->type = NODE_FREE;
    made->work = new_work(WORK_FREE);
    made->work.pointer = pointer;
    return hipSuccess;
}

static hipError_t make_any(struct node_content *made, struct hip_node *node, bool is_new) {
    REQUIRE_VALID(node);
    REQUIRE(is_new || (node->type != NODE_ALLOCATE && node->type != NODE_FREE), hipErrorNotSupported);
    switch (node->type) {
    case NODE_KERNEL: return make_kernel(made, &node->kernel);
    case NODE_COPY: return make_copy(made, &node->memcpy.copyParams);
    case NODE_FILL: return make_fill(made, &node->memset);
    case NODE_HOST: return make_host(made, &node->host);
    case NODE_GRAPH: return make_child(made, node->handle);
    case NODE_EMPTY: made->type = NODE_EMPTY; return hipSuccess;
    case NODE_EVENT_WAIT:
    case NODE_EVENT_RECORD: return make_event(made, node->type, node->handle);
    case NODE_SEMAPHORE_SIGNAL:
    case NODE_SEMAPHORE_WAIT: return failure(hipErrorNotSupported);
    case NODE_ALLOCATE: return make_allocation(made, &node->alloc);
    case NODE_FREE: return make_free(made, node->handle);
    default: return failure(hipErrorInvalidValue);
    }
}

// This and the next swap the node's old content into `content`, which the caller frees.
static hipError_t set_node(struct graph_node *node, struct node_content *content) {
    HIP_TRY(check_node(node));
    REQUIRE_VALID(node->content.type == content->type);
    struct node_content old = node->content;
    node->content = *content;
    node->content.is_disabled = old.is_disabled;
    *content = old;
    return hipSuccess;
}

static hipError_t set_executable_node(const struct executable *executable, const struct graph_node *node,
                                      struct node_content *content) {
    struct graph_node *clone, *culprit;
    HIP_TRY(find_executable_node(executable, node, &clone));
    const struct work *old = &clone->content.work, *new = &content->work;
    REQUIRE_VALID(clone->content.type == content->type);
    REQUIRE_VALID(content->type != NODE_COPY || old->copy.direction == new->copy.direction);
    REQUIRE_VALID(content->type != NODE_FILL || new->fill.extent.height == 1 ||
                  (old->fill.extent.width == new->fill.extent.width &&
                   old->fill.extent.height == new->fill.extent.height));
    if (!content->child)
        return set_node(clone, content);
    REQUIRE(update_graph(clone->content.child, content->child, &culprit) == UPDATE_DONE, hipErrorUnknown);
    return hipSuccess;
}

// `make` is a call that fills in `made`. The further arguments are the function's last parameters.
#define ADD_NODE(name, make, ...)                                                                           \
    hipError_t name(struct graph_node **added, struct graph *graph, struct graph_node *const *dependencies, \
                    size_t count, __VA_ARGS__) {                                                            \
        BEGIN_CALL;                                                                                         \
        struct node_content made = {0};                                                                     \
        HIP_TRY(check_new_node(added, graph, dependencies, count));                                         \
        HIP_TRY(make);                                                                                      \
        *added = add_node(graph, dependencies, count, made);                                                \
        return hipSuccess;                                                                                  \
    }

#define SET_WITH(make, set)         \
    BEGIN_CALL;                     \
    struct node_content made = {0}; \
    HIP_TRY(make);                  \
    hipError_t result = set;        \
    free_content(&made);            \
    return result

#define SET_NODE(name, make, ...)                           \
    hipError_t name(struct graph_node *node, __VA_ARGS__) { \
        SET_WITH(make, set_node(node, &made));              \
    }

#define SET_EXECUTABLE_NODE(name, make, ...)                                                           \
    hipError_t name(const struct executable *executable, const struct graph_node *node, __VA_ARGS__) { \
        SET_WITH(make, set_executable_node(executable, node, &made));                                  \
    }

#define SET_NODES(name, make, ...)              \
    SET_NODE(hipGraph##name, make, __VA_ARGS__) \
    SET_EXECUTABLE_NODE(hipGraphExec##name, make, __VA_ARGS__)

// clang-format off
ADD_NODE(hipGraphAddNode, make_any(&made, given, true), struct hip_node *given)
SET_NODES(NodeSetParams, make_any(&made, given, false), struct hip_node *given)

ADD_NODE(hipGraphAddKernelNode, make_kernel(&made, kernel), const struct hip_kernel_node *kernel)
SET_NODES(KernelNodeSetParams, make_kernel(&made, kernel), const struct hip_kernel_node *kernel)

ADD_NODE(hipGraphAddMemcpyNode, make_copy(&made, copy), const struct hip_copy_3d *copy)
SET_NODE(hipGraphMemcpyNodeSetParams, make_copy(&made, copy), const struct hip_copy_3d *copy)
SET_EXECUTABLE_NODE(hipGraphExecMemcpyNodeSetParams, make_copy(&made, copy) ? failure(hipErrorInvalidValue) : 0,
                    const struct hip_copy_3d *copy)

ADD_NODE(hipDrvGraphAddMemcpyNode, context ? make_driver_copy(&made, copy) : failure(hipErrorInvalidValue),
         const struct hip_driver_copy_3d *copy, const void *context)
SET_NODE(hipDrvGraphMemcpyNodeSetParams, make_driver_copy(&made, copy), const struct hip_driver_copy_3d *copy)
SET_EXECUTABLE_NODE(hipDrvGraphExecMemcpyNodeSetParams, make_driver_copy(&made, copy),
                    const struct hip_driver_copy_3d *copy)

ADD_NODE(hipGraphAddMemcpyNode1D, make_linear_copy(&made, to, from, size, direction),
         void *to, const void *from, size_t size, int direction)
SET_NODES(MemcpyNodeSetParams1D, remake_linear_copy(&made, to, from, size, direction),
          void *to, const void *from, size_t size, int direction)

ADD_NODE(hipGraphAddMemcpyNodeToSymbol, make_copy_to_symbol(&made, symbol, from, size, offset, direction),
         const void *symbol, const void *from, size_t size, size_t offset, int direction)
SET_NODES(MemcpyNodeSetParamsToSymbol, remake_copy_to_symbol(&made, symbol, from, size, offset, direction),
          const void *symbol, const void *from, size_t size, size_t offset, int direction)

ADD_NODE(hipGraphAddMemcpyNodeFromSymbol, make_copy_from_symbol(&made, to, symbol, size, offset, direction),
         void *to, const void *symbol, size_t size, size_t offset, int direction)
SET_NODES(MemcpyNodeSetParamsFromSymbol, remake_copy_from_symbol(&made, to, symbol, size, offset, direction),
          void *to, const void *symbol, size_t size, size_t offset, int direction)

ADD_NODE(hipGraphAddMemsetNode, make_fill(&made, fill), const struct hip_fill_node *fill)
SET_NODES(MemsetNodeSetParams, make_fill(&made, fill), const struct hip_fill_node *fill)
ADD_NODE(hipDrvGraphAddMemsetNode, make_driver_fill(&made, fill), const struct hip_driver_fill_node *fill)
SET_EXECUTABLE_NODE(hipDrvGraphExecMemsetNodeSetParams, make_driver_fill(&made, fill),
                    const struct hip_driver_fill_node *fill)

ADD_NODE(hipGraphAddHostNode, make_host(&made, host), const struct hip_host_node *host)
SET_NODES(HostNodeSetParams, make_host(&made, host), const struct hip_host_node *host)

ADD_NODE(hipGraphAddChildGraphNode, make_child(&made, child), struct graph *child)
SET_EXECUTABLE_NODE(hipGraphExecChildGraphNodeSetParams, make_child(&made, child), struct graph *child)

ADD_NODE(hipGraphAddEventRecordNode, make_event(&made, NODE_EVENT_RECORD, event), const void *event)
SET_NODES(EventRecordNodeSetEvent, make_event(&made, NODE_EVENT_RECORD, event), const void *event)
ADD_NODE(hipGraphAddEventWaitNode, make_event(&made, NODE_EVENT_WAIT, event), const void *event)
SET_NODES(EventWaitNodeSetEvent, make_event(&made, NODE_EVENT_WAIT, event), const void *event)

ADD_NODE(hipGraphAddMemAllocNode, make_allocation(&made, allocation), struct hip_allocation_node *allocation)
ADD_NODE(hipGraphAddMemFreeNode,
         !dependencies || count ? make_free(&made, pointer) : failure(hipErrorInvalidValue), const void *pointer)
// clang-format on

hipError_t hipGraphAddEmptyNode(struct graph_node **added, struct graph *graph,
                                struct graph_node *const *dependencies, size_t count) {
    BEGIN_CALL;
    return hipGraphAddNode(added, graph, dependencies, count, &(struct hip_node){.type = NODE_EMPTY});
}
