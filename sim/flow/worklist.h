// The items that an analysis has yet to visit. Taking the lowest address first lets all paths into a join
// arrive before the code after it is visited.
#ifndef SIM_FLOW_WORKLIST_H
#define SIM_FLOW_WORKLIST_H

#include "sim/support/list.h"

struct work_item {
    uint64_t rank;
    void *item;
};

// A binary heap. It starts as zeros, and its owner frees `heap.items`.
struct worklist {
    LIST(struct work_item) heap;
};

// Returns false if memory runs out.
bool worklist_add(struct worklist *list, uint64_t rank, void *item);
// Removes and returns an item of the lowest rank, or NULL if there is none.
void *worklist_take(struct worklist *list);

#endif
