// Encodes debug information as a section of a trace.
#ifndef SIM_TRACE_DEBUG_WRITER_H
#define SIM_TRACE_DEBUG_WRITER_H

#include "sim/support/hash_map.h"
#include "sim/trace/chunk_writer.h"

#include <gcnsim/debug_info.h>

// Returns the number of a file's source in the trace, or 0 if the trace is not to have its text.
typedef size_t source_numberer(void *context, const gcnsim_source_file *file);

// One section under construction. It starts as zeros, but for the first two members.
struct debug_writer {
    source_numberer *number_source;
    void *context;
    struct byte_buffer records, body;
    struct hash_map numbers; // of the files, types and scopes so far, by address
    LIST(const gcnsim_source_type *) types;
    size_t file_count, scope_count;
    const gcnsim_code_range *last_range;
};

// `range` may be NULL, or the same as the last one.
void put_code_range(struct debug_writer *writer, const gcnsim_code_range *range);
void put_launch_scope(struct debug_writer *writer, const gcnsim_scope *launch, uint64_t entry);

// Writes the section unless it is empty, and leaves the writer ready for another.
void write_debug_section(struct debug_writer *writer, struct chunk_writer *file, uint64_t code);

#endif
