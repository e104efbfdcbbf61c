// The functions that read a node's parameters, and those for the attributes of a kernel node.
#include "hip/allocation.h"
#include "hip/graph/graph.h"
#include "hip/module.h"

#include <string.h>

// Begins a function that needs a node of one type, and declares `content` and `work`.
#define BEGIN_NODE_CALL(node, wanted)                                              \
    BEGIN_CALL;                                                                    \
    HIP_TRY(check_node(node));                                                     \
    REQUIRE_VALID((node)->content.type == (wanted));                               \
    __attribute__((unused)) const struct node_content *content = &(node)->content; \
    __attribute__((unused)) const struct work *work = &content->work

// The pointers lead to the node's own copy of the arguments.
hipError_t hipGraphKernelNodeGetParams(struct graph_node *node, struct hip_kernel_node *kernel) {
    BEGIN_NODE_CALL(node, NODE_KERNEL);
    REQUIRE_VALID(kernel);
    struct symbol *symbol;
    HIP_TRY(find_kernel(work->launch.kind, work->launch.handle, &symbol));
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(symbol->kernel);
    const gcnsim_launch_options *options = &work->launch.options;
    node->argument_pointers = (void **)must_exist(
        reallocarray((void *)node->argument_pointers, info->parameter_count + 1, sizeof(void *)));
    for (size_t i = 0; i < info->parameter_count; i++)
        node->argument_pointers[i] = (uint8_t *)work->bytes + info->parameters[i].offset;
    uint32_t groups[3];
    for (int axis = 0; axis < 3; axis++)
        groups[axis] = options->grid[axis] / (options->grid_counts_groups ? 1 : options->block[axis]);
    *kernel = (struct hip_kernel_node){.func = (void *)work->launch.handle,
                                       .kernelParams = info->parameter_count ? node->argument_pointers : NULL,
                                       .sharedMemBytes = options->dynamic_lds_size};
    memcpy(&kernel->gridDim, groups, sizeof groups);
    memcpy(&kernel->blockDim, options->block, sizeof options->block);
    return hipSuccess;
}

static struct hip_pitched_pointer pitched_pointer_of(struct box box, struct hip_extent extent) {
    size_t rows = box.pitch && box.slice_pitch ? box.slice_pitch / box.pitch : extent.height;
    return (struct hip_pitched_pointer){(void *)box.start, box.pitch, extent.width, rows};
}

hipError_t hipGraphMemcpyNodeGetParams(const struct graph_node *node, struct hip_copy_3d *copy) {
    BEGIN_NODE_CALL(node, NODE_COPY);
    struct hip_extent extent = work->copy.extent;
    struct hip_copy_3d derived = {.srcPtr = pitched_pointer_of(work->copy.from, extent),
                                  .dstPtr = pitched_pointer_of(work->copy.to, extent),
                                  .extent = extent,
                                  .kind = work->copy.direction};
    return GIVE(copy, content->given == GIVEN_COPY ? content->copy : derived);
}

hipError_t hipDrvGraphMemcpyNodeGetParams(const struct graph_node *node, struct hip_driver_copy_3d *copy) {
    BEGIN_NODE_CALL(node, NODE_COPY);
    REQUIRE_VALID(content->given == GIVEN_DRIVER_COPY);
    return GIVE(copy, content->driver_copy);
}

hipError_t hipGraphMemsetNodeGetParams(const struct graph_node *node, struct hip_fill_node *fill) {
    BEGIN_NODE_CALL(node, NODE_FILL);
    const struct fill_work *own = &work->fill;
    struct hip_fill_node derived = {(void *)own->to.start, (unsigned)own->element_size,
                                    own->extent.height,    own->extent.height > 1 ? own->to.pitch : 0,
                                    (unsigned)own->value,  own->extent.width / own->element_size};
    return GIVE(fill, content->given == GIVEN_FILL ? content->fill : derived);
}

hipError_t hipGraphHostNodeGetParams(const struct graph_node *node, struct hip_host_node *host) {
    BEGIN_NODE_CALL(node, NODE_HOST);
    return GIVE(host, ((struct hip_host_node){work->callback.plain, work->callback.data}));
}

hipError_t hipGraphChildGraphNodeGetGraph(const struct graph_node *node, struct graph **graph) {
    BEGIN_NODE_CALL(node, NODE_GRAPH);
    return GIVE(graph, content->child);
}

hipError_t hipGraphEventRecordNodeGetEvent(const struct graph_node *node, const void **event) {
    BEGIN_NODE_CALL(node, NODE_EVENT_RECORD);
    return GIVE(event, content->event);
}

hipError_t hipGraphEventWaitNodeGetEvent(const struct graph_node *node, const void **event) {
    BEGIN_NODE_CALL(node, NODE_EVENT_WAIT);
    return GIVE(event, content->event);
}

hipError_t hipGraphMemAllocNodeGetParams(const struct graph_node *node, struct hip_allocation_node *given) {
    BEGIN_NODE_CALL(node, NODE_ALLOCATE);
    const struct allocation *allocation = find_allocation(work->pointer, 1);
    struct hip_allocation_node derived = {
        .poolProps = {.allocType = POOL_PINNED, .location = {LOCATION_DEVICE, 0}},
        .bytesize = allocation ? allocation->buffer.size : 0,
        .dptr = (void *)work->pointer};
    return GIVE(given, content->given == GIVEN_ALLOCATION ? content->allocation : derived);
}

hipError_t hipGraphMemFreeNodeGetParams(const struct graph_node *node, const void **pointer) {
    BEGIN_NODE_CALL(node, NODE_FREE);
    return GIVE(pointer, work->pointer);
}

static size_t size_of_attribute(int attribute) {
    return attribute == ATTRIBUTE_ACCESS_WINDOW ? sizeof(union hip_launch_attribute)
           : attribute == ATTRIBUTE_COOPERATIVE || attribute == ATTRIBUTE_PRIORITY ? sizeof(int)
                                                                                   : 0;
}

// As in HIP, a node holds one attribute. The device's largest access window is 0 bytes.
hipError_t hipGraphKernelNodeSetAttribute(struct graph_node *node, int attribute,
                                          const union hip_launch_attribute *value) {
    BEGIN_NODE_CALL(node, NODE_KERNEL);
    REQUIRE_VALID(value && size_of_attribute(attribute));
    if (attribute == ATTRIBUTE_ACCESS_WINDOW)
        REQUIRE_VALID(!value->window.num_bytes && value->window.hitRatio >= 0 &&
                      value->window.hitRatio <= 1 && value->window.missProp != ACCESS_PERSISTING);
    if (attribute == ATTRIBUTE_PRIORITY)
        REQUIRE_VALID(value->number >= -1 && value->number <= 1);
    if (attribute == ATTRIBUTE_COOPERATIVE)
        node->content.work.launch.options.cooperative = value->number;
    node->attribute = attribute;
    memcpy(&node->attribute_value, value, size_of_attribute(attribute));
    return hipSuccess;
}

hipError_t hipGraphKernelNodeGetAttribute(const struct graph_node *node, int attribute,
                                          union hip_launch_attribute *value) {
    BEGIN_NODE_CALL(node, NODE_KERNEL);
    REQUIRE_VALID(value && size_of_attribute(attribute) &&
                  (!node->attribute || node->attribute == attribute));
    memcpy(value, &node->attribute_value, size_of_attribute(attribute));
    return hipSuccess;
}

hipError_t hipGraphKernelNodeCopyAttributes(const struct graph_node *from, struct graph_node *to) {
    BEGIN_NODE_CALL(to, NODE_KERNEL);
    HIP_TRY(check_node(from));
    REQUIRE(!to->attribute || to->attribute == from->attribute, hipErrorInvalidContext);
    return from->attribute ? hipGraphKernelNodeSetAttribute(to, from->attribute, &from->attribute_value)
                           : hipSuccess;
}
