// Puts listings, source files and debug information in a trace, so that it can be read without them.
#ifndef SIM_TRACE_CODE_WRITER_H
#define SIM_TRACE_CODE_WRITER_H

#include "sim/trace/chunk_writer.h"

struct recorded_code {
    struct recorded_code *next;
    const gcnsim_code_object *object;
    uint64_t base; // part of the key, since a later object may reuse the pointer
    uint64_t id;
    bool is_whole;
    LIST(const void *) functions; // the functions that are listed so far, unless `is_whole`
    LIST(const void *) kernels;   // those whose launch scope is recorded
};

struct code_writer {
    struct chunk_writer *file;
    uint64_t code_count;
    LIST(char *) source_paths;
};

// Finds the object in the list, or adds it. Returns NULL if memory runs out.
struct recorded_code *find_recorded_code(struct code_writer *writer, struct recorded_code **list,
                                         const gcnsim_code_object *object, uint64_t base);
void free_codes(struct recorded_code *list);

// Adds the code at this address to the trace's listing, unless it is there already.
void record_code_at(struct code_writer *writer, struct recorded_code *code, uint64_t address);

void record_launch_scope(struct code_writer *writer, struct recorded_code *code, const gcnsim_kernel *kernel);

void code_writer_release(struct code_writer *writer);

#endif
