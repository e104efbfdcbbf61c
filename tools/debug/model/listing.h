// A run's code with its source and its profile.
#ifndef DEBUG_MODEL_LISTING_H
#define DEBUG_MODEL_LISTING_H

#include "debug/model/debugger.h"

#include <gcnsim/dataflow.h>

enum row_kind { ROW_FUNCTION, ROW_LABEL, ROW_SOURCE, ROW_INSTRUCTION, ROW_DATA };

// A source row comes before each instruction whose line is not that of the one before.
struct listing_row {
    enum row_kind kind;
    uint64_t address; // a row that is not an instruction has that of the next one
    const char *text; // a name, an instruction, or a line of source, which is empty if the trace lacks it
    const gcnsim_trace_line *line; // the function and the source position
    // Of an instruction, over the run's recorded waves. `lanes` adds up the bits of EXEC.
    uint64_t executions, lanes;
    double bank_conflicts, cache_lines; // of one access, on average
};

struct listing {
    const char *target;
    const struct listing_row *rows; // by address
    size_t row_count;
    uint64_t most_executions;
};

static inline bool has_source(const gcnsim_trace_line *line) {
    return line && line->source && line->source_line;
}

// The text of the source line without its indentation. It is empty if the trace lacks the text.
static inline const char *source_text(const gcnsim_trace_line *line) {
    bool has_text = has_source(line) && line->source_line <= line->source->line_count;
    const char *text = has_text ? line->source->lines[line->source_line - 1] : "";
    return text + strspn(text, " \t");
}

static inline bool is_same_source_line(const gcnsim_trace_line *a, const gcnsim_trace_line *b) {
    return has_source(a) && has_source(b) && a->source == b->source && a->source_line == b->source_line;
}

// The listing of the cursor's run. It is valid until the cursor leaves that run.
const struct listing *debugger_listing(const struct debugger *debugger);

// The instruction or the data that starts at the address, or NULL.
const struct listing_row *find_row(const struct listing *listing, uint64_t address);

// The registers, the branch target and the like. False for a row that is no valid instruction.
bool describe_row(const struct listing *listing, const struct listing_row *row,
                  gcnsim_instruction_info *info);

// What the source calls the attribute or the export of an instruction, such as "uv.x"; or NULL.
const char *io_name_of(const struct listing *listing, const struct listing_row *row);

enum { COST_TEXT_SIZE = 40 };

// "4 bank conflicts" or "2.5 cache lines", for one access on average. Empty without conflicts, and for one
// line.
const char *describe_cost(const struct listing_row *row, char text[COST_TEXT_SIZE]);

enum { MAX_CODE_ADDRESSES = 64, CODE_NAME_SIZE = 160 };

struct code_addresses {
    size_t count;
    uint64_t items[MAX_CODE_ADDRESSES];
};

// Parses 0x1a04 or *0x1a04, a label or a function with or without +OFFSET, LINE, or FILE:LINE. A line gives
// the start of each run of its instructions. A line without code stands for the next line that has some.
gcnsim_status parse_code_location(const struct debugger *debugger, const char *text,
                                  struct code_addresses *addresses, gcnsim_error *error);

// The same for FILE:LINE.
gcnsim_status find_source_line(const struct debugger *debugger, const char *path, uint32_t line,
                               struct code_addresses *addresses, gcnsim_error *error);

// "saxpy+0x90", or the plain address outside any function.
void name_address(const struct listing *listing, uint64_t address, char text[CODE_NAME_SIZE]);

#endif
