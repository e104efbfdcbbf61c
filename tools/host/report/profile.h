// A profile as tables, and the reports that are made from them.
#ifndef HOST_REPORT_PROFILE_H
#define HOST_REPORT_PROFILE_H

#include "host/base/allocate.h"

#include <gcnsim/profile.h>
#include <jansson.h>

// The counts of instructions that have something in common.
struct profile_entry {
    const gcnsim_profile_row *row; // the first of them
    const char *target;
    size_t code; // its index in the profile
    gcnsim_counts counts;
    uint64_t runs; // how often waves came through the line, or entered the function
};

struct profile_table {
    LIST(struct profile_entry); // the caller frees `items`
};

enum profile_key {
    BY_INSTRUCTION, // in the order of the profile
    BY_CLASS,
    BY_LINE,     // in the order of files and lines, and without code that has none
    BY_FUNCTION, // likewise
    BY_BRANCH,   // each conditional branch that has a line, in their order
};

struct profile_table tabulate_profile(const gcnsim_profile *profile, enum profile_key key);

// Orders source files; 0 if they are the same.
int compare_source_files(const gcnsim_location *a, const gcnsim_location *b);

// `row_limit` is the most rows that each table shows.
void print_profile(FILE *stream, const gcnsim_profile *profile, uint64_t row_limit);
void add_profile_to_json(json_t *json, const gcnsim_profile *profile);
void write_callgrind(FILE *stream, const gcnsim_profile *profile);
void write_lcov(FILE *stream, const gcnsim_profile *profile);

// The members of gcnsim_counts: name in C and in JSON, and event name for callgrind.
#define PROFILE_COUNTS(X)                        \
    X(instructions, "Instructions")              \
    X(vector_instructions, "VectorInstructions") \
    X(active_lanes, "ActiveLanes")               \
    X(branches_taken, "BranchesTaken")           \
    X(divergences, "Divergences")                \
    X(lds_accesses, "LdsAccesses")               \
    X(bank_conflicts, "BankConflicts")           \
    X(memory_accesses, "MemoryAccesses")         \
    X(cache_lines, "CacheLines")

#endif
