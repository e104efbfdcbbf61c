// What the files of the comparison share.
#ifndef DEBUG_DIFF_INTERNAL_H
#define DEBUG_DIFF_INTERNAL_H

#include "debug/diff/diff.h"
#include "debug/model/shader/pixels.h"
#include "debug/model/why_text.h"
#include "sim/support/hash_map.h"

#include <inttypes.h>

enum { DWORD = 4, CHANNEL_COUNT = 4, EXPORT_SIZE = CHANNEL_COUNT * DWORD, ROW_SIZE = GCNSIM_LANES * DWORD };
enum { PAGE_BYTES = 256, NAME_SIZE = 160 };

// For a shader that exports no values, this stands for its valid mask.
enum { TARGET_VALID = GCNSIM_TARGET_MRTZ + 1 };

enum byte_state { BYTE_UNTOUCHED, BYTE_READ, BYTE_WRITTEN };

struct page {
    uint64_t last_write; // the order of the last step that wrote to it
    uint8_t initial[PAGE_BYTES], final[PAGE_BYTES], states[PAGE_BYTES];
};

// What one run left in one place. Exports and registers are laid out as if they were buffers: four channels
// for each pixel or item, and a row of lanes for each register.
struct result {
    enum { RESULT_BUFFER, RESULT_EXPORT, RESULT_REGISTERS } kind;
    char label[NAME_SIZE]; // identifies it in both traces
    char name[NAME_SIZE];  // for the user
    uint64_t address;      // of a buffer; otherwise the export's target or the register file
    uint64_t size;         // of a buffer
    gcnsim_buffer_owner owner;
    gcnsim_type type;
    bool is_written, is_paired;
    bool has_wide_channels; // an export that is not all f16
    struct hash_map pages;  // by offset / PAGE_BYTES
};

// One run of one trace.
struct side {
    const char *path;
    gcnsim_trace *trace;
    struct debugger *debugger; // NULL if the trace has no waves
    uint64_t index;
    const gcnsim_trace_run *run;
    const gcnsim_trace_stage *stage;
    bool *is_counted; // for each wave of the run: both traces have all of its workgroup
    LIST(struct result) results;
};

// What one side has at a difference, and where that came from.
struct evidence {
    char value[FORMATTED_SIZE];
    const char *absence; // why there is no value of its own, or NULL
    bool has_step;       // whether the rest is set
    gcnsim_trace_wave wave;
    uint64_t launch, step;
    uint32_t lane;
    const gcnsim_trace_line *line;
    char instruction[256];
    struct why why;
};

_Static_assert(2 * NAME_SIZE >= WHY_NAME_SIZE, "a place has room for any name");

struct difference {
    bool is_found;
    uint64_t launch;        // of the first trace
    char result[NAME_SIZE]; // empty for a step
    char place[2 * NAME_SIZE];
    uint64_t element;
    struct evidence sides[SIDES];
};

// How one result compares.
struct tally {
    uint64_t launch;
    char name[NAME_SIZE];
    const char *unit;
    uint64_t compared, different, within_tolerance;
    double largest; // the greatest distance between two finite floats that differ, or 0
};

// Two launches of which one was stopped, or which were stopped in different ways.
struct ending {
    uint64_t launch;
    const gcnsim_trace_run *runs[SIDES];
};

struct diff {
    const struct diff_options *options;
    struct side sides[SIDES];
    // For the current pair of runs.
    bool is_same_code, is_by_pixel, knows_formats, has_moved_buffers;
    gcnsim_trace_exports *exports;

    uint64_t launch_count, different_launches;
    uint64_t used_types; // a bit for each of the options' types that named a buffer
    bool has_floats;
    bool has_inexact_results, has_diverged; // so far, and before the current launch
    LIST(struct tally) tallies;
    LIST(struct ending) endings;
    struct difference first_result, first_step;
    struct words gaps;  // what could not be compared, so the results cannot be said to agree
    struct words notes; // anything else that the user should know
};

// pairing.c

struct run_pair {
    uint64_t runs[SIDES];
};

struct run_pairs {
    LIST(struct run_pair);
};

gcnsim_status pair_runs(struct diff *diff, struct run_pairs *pairs, gcnsim_error *error);
// Sets `is_counted` on both sides.
gcnsim_status choose_waves(struct diff *diff, gcnsim_error *error);
// Adds a sentence about the current launch, unless the list is long already.
__attribute__((format(printf, 3, 4))) void remark(const struct diff *diff, struct words *list,
                                                  const char *format, ...);

// results.c

// Calls `visit` for each step of the counted waves, in the order in which they ran, until it sets `is_done`.
typedef gcnsim_status step_visitor(void *context, const gcnsim_trace_step *step, bool *is_done,
                                   gcnsim_error *error);
gcnsim_status visit_steps(const struct side *side, step_visitor *visit, void *context, gcnsim_error *error);

gcnsim_status collect_results(struct diff *diff, gcnsim_error *error);
void free_results(struct side *side);

static inline const struct page *page_at(const struct result *result, uint64_t offset) {
    return result ? hash_map_find(&result->pages, offset / PAGE_BYTES, NULL, NULL) : NULL;
}

static inline bool counts_wave(const struct side *side, uint64_t wave) {
    return wave - side->run->first_wave < side->run->wave_count &&
           side->is_counted[wave - side->run->first_wave];
}

// compare.c

// One element of a result on both sides.
struct element {
    const struct result *results[SIDES]; // one may be NULL
    gcnsim_type type;                    // unknown for a dword of no type
    uint64_t offset;
    uint64_t values[SIDES];
    bool is_written[SIDES];
};

// Adds the tallies of the current runs. Returns whether they differ through `differs`.
gcnsim_status compare_results(struct diff *diff, bool *differs, gcnsim_error *error);

// evidence.c

void name_element(const struct diff *diff, const struct element *element, char text[2 * NAME_SIZE]);
gcnsim_status explain_element(struct diff *diff, const struct element *element, struct difference *difference,
                              gcnsim_error *error);
// Fills in the step, and asks why `location` has its value at step `seen_at` of the same wave.
gcnsim_status gather_evidence(const struct diff *diff, const struct side *side,
                              gcnsim_trace_position position, uint32_t lane, const struct location *location,
                              uint64_t seen_at, struct evidence *evidence, gcnsim_error *error);
void free_difference(struct difference *difference);

// steps.c

gcnsim_status has_same_code(const struct diff *diff, bool *is_same, gcnsim_error *error);
gcnsim_status find_first_step(struct diff *diff, struct difference *difference, gcnsim_error *error);

// report.c

static inline bool results_differ(const struct diff *diff) {
    return diff->different_launches > 0;
}

gcnsim_status print_report(const struct diff *diff, gcnsim_error *error);
gcnsim_status add_report_to_json(const struct diff *diff, json_t *json, gcnsim_error *error);

#endif
