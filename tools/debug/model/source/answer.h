// What a front end shows for a variable or an expression.
#ifndef DEBUG_MODEL_SOURCE_ANSWER_H
#define DEBUG_MODEL_SOURCE_ANSWER_H

#include "debug/model/source/expression.h"
#include "debug/model/source/value_text.h"

// An expression, or one variable even where another of its name hides it.
struct question {
    const char *text;
    const gcnsim_variable *variable; // or NULL
    enum value_format format;        // FORMAT_COUNT for the value's own type
    size_t most_scalars;
};

enum { MOST_SCALARS_PRINTED = 200, MAX_ANSWER_PARTS = 32 };

struct answer {
    struct value_text value;
    // A value that is optimised out or whose lane is off may have been known earlier in this frame. It may
    // have changed since.
    char *earlier;                  // or NULL
    gcnsim_trace_position position; // where `earlier`, or else the value, was read
    struct type_text type;
    const char *launched; // a parameter that is optimised out, for which the launch's argument stood in
    bool uses_every_lane;
    // The registers and memory that hold its first bytes, or those of `earlier`.
    struct location parts[MAX_ANSWER_PARTS];
    size_t part_count;
    bool is_in_memory; // as a whole, at `span`, and not private to the lane
    gcnsim_trace_span span;
};

// Answers in the selected frame. After a success the caller frees the answer.
gcnsim_status ask(struct debugger *debugger, struct question question, uint32_t lane, struct answer *answer,
                  gcnsim_error *error);
// The same in any frame, with memory as it is at `position`.
gcnsim_status ask_in_frame(struct debugger *debugger, gcnsim_trace_position position,
                           const struct frame *frame, struct question question, uint32_t lane,
                           struct answer *answer, gcnsim_error *error);
void free_answer(struct answer *answer);

// What follows the value of `name`, such as " (was 23 at step 40)" or " (as launched)". The caller frees it.
char *describe_remark(const struct answer *answer, const char *name);

// "triple returned 6", just after a frame has finished. The caller frees it. NULL if the result is not known.
char *describe_result(struct debugger *debugger, const struct frame *finished);

// Reads the memory that an expression names or points to. Private memory is refused, since scratch
// interleaves it.
gcnsim_status find_examined_memory(struct debugger *debugger, const char *text, gcnsim_trace_span *span,
                                   gcnsim_error *error);

#endif
