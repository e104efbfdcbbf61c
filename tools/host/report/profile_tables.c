// Sums a profile's rows by class, line or function.
#include "host/report/profile.h"

#include <stdlib.h>
#include <string.h>

static int compare_texts(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static const char *folder_of(const gcnsim_location *location) {
    return location->file[0] == '/' ? NULL : location->directory;
}

int compare_source_files(const gcnsim_location *a, const gcnsim_location *b) {
    int order = compare_texts(a->file, b->file);
    return order ? order : compare_texts(folder_of(a), folder_of(b));
}

static int compare_keys(const struct profile_entry *left, const struct profile_entry *right,
                        enum profile_key key) {
    const gcnsim_location *a = &left->row->location, *b = &right->row->location;
    if (key == BY_CLASS)
        return strcmp(left->row->instruction_class, right->row->instruction_class);
    int order = compare_source_files(a, b);
    if (order)
        return order;
    return key == BY_FUNCTION ? compare_texts(a->function, b->function) : compare_numbers(a->line, b->line);
}

// Of entries with one key, that of the lowest line comes first, and the rest stand in a fixed order.
static int compare_entries(const void *first, const void *second, void *key) {
    const struct profile_entry *a = first, *b = second;
    int order = compare_keys(a, b, *(const enum profile_key *)key);
    if (order || *(const enum profile_key *)key == BY_CLASS)
        return order;
    order = compare_keys(a, b, BY_LINE);
    if (!order)
        order = strcmp(a->target, b->target);
    if (!order)
        order = compare_numbers(a->code, b->code);
    return order ? order : compare_numbers(a->row->address, b->row->address);
}

static bool belongs(const gcnsim_profile_row *row, enum profile_key key) {
    bool has_line = row->location.file && row->location.line;
    switch (key) {
    case BY_LINE: return has_line;
    case BY_FUNCTION: return has_line && row->location.function;
    case BY_BRANCH: return has_line && row->is_conditional_branch;
    default: return true;
    }
}

// clang keeps a callable copy of each OpenCL kernel. One that never ran would spoil the coverage.
static bool is_unused_kernel_copy(const gcnsim_profile_row *first, const gcnsim_profile_row *end) {
    static const char prefix[] = "__clang_ocl_kern_imp_";
    bool is_idle = first->location.function && !strncmp(first->location.function, prefix, sizeof prefix - 1);
    for (; is_idle && first < end; first++)
        is_idle = !first->counts.instructions;
    return is_idle;
}

static void list_code(const gcnsim_profile_code *code, size_t index, enum profile_key key,
                      struct profile_table *table) {
    const gcnsim_profile_row *last = code->rows + code->row_count;
    for (const gcnsim_profile_row *row = code->rows, *end = row; row < last; row = end) {
        while (end < last && !compare_texts(end->location.function, row->location.function))
            end++;
        if (is_unused_kernel_copy(row, end))
            continue;
        for (; row < end; row++)
            if (belongs(row, key))
                LIST_PUSH(*table, ((struct profile_entry){row, code->target, index, row->counts, 0}));
    }
}

// Within one code object, a line has run as often as its most executed instruction. `counted` is that maximum
// so far. Returns how many runs this entry adds.
static uint64_t added_runs(const struct profile_entry *entry, enum profile_key key, uint64_t *counted) {
    uint64_t count = entry->counts.instructions;
    if (key == BY_FUNCTION)
        return entry->row->location.function_offset ? 0 : count;
    uint64_t further = count > *counted ? count - *counted : 0;
    *counted += further;
    return further;
}

static void merge_equal_keys(struct profile_table *table, enum profile_key key) {
    size_t kept = 0, last_code = 0;
    uint64_t counted = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct profile_entry entry = table->items[i];
        bool is_new = !kept || compare_keys(&table->items[kept - 1], &entry, key) != 0;
        if (is_new)
            table->items[kept++] = entry;
        else
            gcnsim_add_counts(&table->items[kept - 1].counts, &entry.counts);
        if (is_new || entry.code != last_code)
            counted = 0;
        last_code = entry.code;
        table->items[kept - 1].runs += added_runs(&entry, key, &counted);
    }
    table->count = kept;
}

struct profile_table tabulate_profile(const gcnsim_profile *profile, enum profile_key key) {
    struct profile_table table = {0};
    const gcnsim_profile_code *code;
    for (size_t i = 0; (code = gcnsim_profile_code_at(profile, i)); i++)
        list_code(code, i, key, &table);
    if (table.count && key != BY_INSTRUCTION)
        qsort_r(table.items, table.count, sizeof *table.items, compare_entries, &key);
    if (key != BY_INSTRUCTION && key != BY_BRANCH)
        merge_equal_keys(&table, key);
    return table;
}
