// --profile, --callgrind and --lcov: one profile for a whole command, and its reports.
#ifndef HOST_SESSION_PROFILING_H
#define HOST_SESSION_PROFILING_H

#include "host/base/output.h"

#include <gcnsim/profile.h>
#include <jansson.h>
#include <stdio.h>

// As the user gave them; NULL for an option that was not given.
struct profile_options {
    const char *rows; // of each table that --profile prints; "" for the default
    const char *callgrind_path, *lcov_path;
    json_t *json; // the object that --json prints, or NULL
};

enum { PROFILE_FILE_COUNT = 2 };

// It starts as zeros.
struct profiling {
    gcnsim_profile *profile; // NULL until it starts, and without any of the options
    uint64_t row_limit;      // 0 without --profile
    struct output files[PROFILE_FILE_COUNT];
};

// Checks the options and that the files can be written. A second call does nothing.
gcnsim_status start_profiling(struct profiling *profiling, const struct profile_options *options,
                              gcnsim_error *error);

// Writes the files, and the report: into `json`, or on standard error if that is NULL. Frees everything.
gcnsim_status finish_profiling(struct profiling *profiling, json_t *json, gcnsim_error *error);

// profile_tables.c

// The counts of instructions that have something in common.
struct profile_entry {
    const gcnsim_profile_row *row; // the first of them
    const char *target;
    size_t code; // its index in the profile
    gcnsim_counts counts;
    uint64_t runs; // how often waves came through the line, or entered the function
};

struct profile_table {
    struct profile_entry *entries; // for the caller to free
    size_t count;
};

enum profile_key {
    BY_INSTRUCTION, // in the order of the profile
    BY_CLASS,
    BY_LINE,     // in the order of files and lines, and without code that has none
    BY_FUNCTION, // likewise
    BY_BRANCH,   // each conditional branch that has a line, in their order
};

// Returns false without memory.
bool tabulate_profile(const gcnsim_profile *profile, enum profile_key key, struct profile_table *table);

// Orders source files; 0 if they are the same.
int compare_source_files(const gcnsim_location *a, const gcnsim_location *b);

// profile_report.c and profile_files.c. Each returns false without memory.

bool print_profile(FILE *stream, const gcnsim_profile *profile, uint64_t row_limit);
bool add_profile_to_json(json_t *json, const gcnsim_profile *profile);
bool write_callgrind(FILE *stream, const gcnsim_profile *profile);
bool write_lcov(FILE *stream, const gcnsim_profile *profile);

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
