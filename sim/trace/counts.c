#include "sim/trace/counts.h"

enum { FEWEST_TO_MERGE = 1024 };

void merge_counts(struct count_table *table) {
    gcnsim_trace_count *items = table->list.items;
    size_t kept = 0;
    LIST_SORT(table->list, compare_by_address);
    for (size_t i = 0; i < table->list.count; i++) {
        if (kept && items[kept - 1].pc == items[i].pc) {
            items[kept - 1].executions += items[i].executions;
            items[kept - 1].lanes += items[i].lanes;
        } else {
            items[kept++] = items[i];
        }
    }
    table->merged = table->list.count = kept;
}

bool add_count(struct count_table *table, gcnsim_trace_count count) {
    if (table->list.count > 2 * table->merged + FEWEST_TO_MERGE)
        merge_counts(table);
    return !count.executions || LIST_ADD(table->list, count);
}

void put_counts(struct encoder *out, struct count_table *table) {
    merge_counts(table);
    for (size_t i = 0; i < table->list.count; i++) {
        put_number(out, table->list.items[i].pc);
        put_number(out, table->list.items[i].executions);
        put_number(out, table->list.items[i].lanes);
    }
}

bool get_counts(struct decoder *in, struct count_table *table) {
    while (bytes_left(in)) {
        gcnsim_trace_count count = {.pc = get_number(in)};
        count.executions = get_at_most(in, UINT64_MAX / GCNSIM_LANES);
        count.lanes = get_at_most(in, count.executions * GCNSIM_LANES);
        if (!add_count(table, count))
            return false;
    }
    return true;
}
