// How often instructions ran, added up by address.
#ifndef SIM_TRACE_COUNTS_H
#define SIM_TRACE_COUNTS_H

#include "sim/trace/coding.h"

#include <gcnsim/trace.h>

struct count_table {
    LIST(gcnsim_trace_count) list;
    size_t merged; // the first `merged` items are sorted, with no address twice
};

// These return false if memory runs out.
bool add_count(struct count_table *table, gcnsim_trace_count count);
bool get_counts(struct decoder *in, struct count_table *table);

// An instruction's address and counts, as directories and counts chunks hold them.
void put_count(struct byte_buffer *out, const gcnsim_trace_count *count);
gcnsim_trace_count get_count(struct decoder *in);

void merge_counts(struct count_table *table);
void put_counts(struct byte_buffer *out, struct count_table *table);

#endif
