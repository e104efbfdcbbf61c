#include "sim/flow/worklist.h"

bool worklist_add(struct worklist *list, uint64_t rank, void *item) {
    struct work_item added = {rank, item};
    if (!LIST_ADD(list->heap, added))
        return false;
    struct work_item *heap = list->heap.items;
    size_t hole = list->heap.count - 1;
    for (; hole && heap[(hole - 1) / 2].rank > rank; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = added;
    return true;
}

void *worklist_take(struct worklist *list) {
    if (!list->heap.count)
        return NULL;
    struct work_item *heap = list->heap.items;
    void *taken = heap[0].item;
    size_t last = --list->heap.count, hole = 0;
    for (size_t child; (child = 2 * hole + 1) < last; hole = child) {
        child += child + 1 < last && heap[child + 1].rank < heap[child].rank;
        if (heap[child].rank >= heap[last].rank)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[last];
    return taken;
}
