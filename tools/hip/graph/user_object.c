// Objects of the program's that last as long as it, or any graph, has a reference to them.
#include "hip/graph/graph.h"

#include <limits.h>

struct user_object {
    void (*destroy)(void *data);
    void *data;
    unsigned long long references;
    unsigned long long graph_references; // the part of them that graphs hold
};

// As in HIP, releasing more references than there are does nothing.
static void release(struct user_object *object, unsigned count) {
    if (count > object->references)
        return;
    object->references -= count;
    if (object->references)
        return;
    remove_handle(HANDLE_USER_OBJECT, object);
    object->destroy(object->data);
    if (!object->graph_references)
        free(object);
}

// The program may have released the graph's references too, and so have destroyed the object.
static void release_for_graph(struct user_object *object, unsigned count) {
    object->graph_references -= count;
    if (object->references)
        release(object, count < object->references ? count : (unsigned)object->references);
    else if (!object->graph_references)
        free(object);
}

static void add_reference(struct graph *graph, struct user_object *object, unsigned count, bool is_moved) {
    object->references += is_moved ? 0 : count;
    object->graph_references += count;
    for (size_t i = 0; i < graph->objects.count; i++) {
        if (graph->objects.items[i].object == object) {
            graph->objects.items[i].count += count;
            return;
        }
    }
    LIST_PUSH(graph->objects, ((struct user_reference){object, count}));
}

void share_user_objects(struct graph *clone, const struct graph *graph) {
    for (size_t i = 0; i < graph->objects.count; i++)
        if (graph->objects.items[i].object->references)
            add_reference(clone, graph->objects.items[i].object, graph->objects.items[i].count, false);
}

void release_user_objects(struct graph *graph) {
    for (size_t i = 0; i < graph->objects.count; i++)
        release_for_graph(graph->objects.items[i].object, graph->objects.items[i].count);
    free(graph->objects.items);
}

static bool is_count(unsigned count) {
    return count && count <= INT_MAX;
}

hipError_t hipUserObjectCreate(struct user_object **handle, void *data, void (*destroy)(void *),
                               unsigned count, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(handle && destroy && is_count(count) && flags == USER_OBJECT_NO_SYNC);
    struct user_object *object = *handle = allocate(1, sizeof *object);
    *object = (struct user_object){destroy, data, count, 0};
    if (!add_handle(HANDLE_USER_OBJECT, object, object))
        exit_out_of_memory();
    return hipSuccess;
}

hipError_t hipUserObjectRetain(struct user_object *object, unsigned count) {
    BEGIN_CALL;
    REQUIRE_VALID(object && is_count(count));
    if (find_handle(HANDLE_USER_OBJECT, object))
        object->references += count;
    return hipSuccess;
}

hipError_t hipUserObjectRelease(struct user_object *object, unsigned count) {
    BEGIN_CALL;
    REQUIRE_VALID(object && is_count(count));
    if (find_handle(HANDLE_USER_OBJECT, object))
        release(object, count);
    return hipSuccess;
}

hipError_t hipGraphRetainUserObject(struct graph *graph, struct user_object *object, unsigned count,
                                    unsigned flags) {
    BEGIN_CALL;
    HIP_TRY(check_graph(graph));
    REQUIRE_VALID(object && is_count(count) && flags <= USER_OBJECT_MOVE);
    if (find_handle(HANDLE_USER_OBJECT, object))
        add_reference(graph, object, count, flags == USER_OBJECT_MOVE);
    return hipSuccess;
}

hipError_t hipGraphReleaseUserObject(struct graph *graph, struct user_object *object, unsigned count) {
    BEGIN_CALL;
    HIP_TRY(check_graph(graph));
    REQUIRE_VALID(object && is_count(count));
    for (size_t i = 0; i < graph->objects.count; i++) {
        struct user_reference *reference = &graph->objects.items[i];
        if (reference->object != object || count > reference->count)
            continue;
        reference->count -= count;
        if (!reference->count)
            *reference = graph->objects.items[--graph->objects.count];
        release_for_graph(object, count);
        break;
    }
    return hipSuccess;
}
