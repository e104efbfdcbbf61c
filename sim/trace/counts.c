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
            items[kept - 1].bank_conflicts += items[i].bank_conflicts;
            items[kept - 1].memory_accesses += items[i].memory_accesses;
            items[kept - 1].cache_lines += items[i].cache_lines;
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

void put_count(struct byte_buffer *out, const gcnsim_trace_count *count) {
    put_number(out, count->pc);
    put_number(out, count->executions);
    put_number(out, count->lanes);
    put_number(out, count->bank_conflicts);
    put_number(out, count->memory_accesses);
    put_number(out, count->cache_lines);
}

gcnsim_trace_count get_count(struct decoder *in) {
    gcnsim_trace_count count = {.pc = get_number(in)};
    count.executions = get_at_most(in, UINT64_MAX / GCNSIM_LANES);
    count.lanes = get_at_most(in, count.executions * GCNSIM_LANES);
    count.bank_conflicts = get_number(in);
    count.memory_accesses = get_at_most(in, count.executions);
    count.cache_lines = get_number(in);
    return count;
}

void put_counts(struct byte_buffer *out, struct count_table *table) {
    merge_counts(table);
    for (size_t i = 0; i < table->list.count; i++)
        put_count(out, &table->list.items[i]);
}

bool get_counts(struct decoder *in, struct count_table *table) {
    while (bytes_left(in))
        if (!add_count(table, get_count(in)))
            return false;
    return true;
}
