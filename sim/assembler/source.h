// The texts that the assembler reads: the file, what it includes, and each expansion of a macro or a loop.
// All of them stay in memory to the end, so a pointer into one is enough to name a place.
#ifndef SIM_ASSEMBLER_SOURCE_H
#define SIM_ASSEMBLER_SOURCE_H

#include "sim/assembler/assembler.h"

struct source_file {
    struct word name; // first, as the key of the table; a NUL follows it
    uint32_t number;  // in the line table, where the main file is 1
};

struct place {
    const struct source_file *file;
    uint32_t line;
};

enum source_kind { SOURCE_FILE, SOURCE_MACRO, SOURCE_LOOP };

struct source {
    const char *text, *end; // a NUL is at the end, and nowhere else
    enum source_kind kind;
    struct place start;
    struct word macro_name;
    const struct source *parent; // NULL for the main text
    const char *entered_at;      // the statement of the parent that led here
    struct place entry;          // the place of that statement
    const struct source *older;  // the one that was made before this
};

// The lines between an opening directive and its end, which are read later.
struct body {
    struct word text;
    struct place start;
};

struct parameter {
    struct word name, value; // in a macro's definition, the value is the default
    bool is_required, takes_rest;
    bool is_escaped; // the body writes it with a backslash
};

struct loop {
    struct body body;
    const char *at;
    struct place place; // of `at`
    uint64_t count, done;
    struct word parameter; // empty for .rept
    const struct word *values;
    bool is_plain;               // every pass has the same text
    const struct source *source; // of the latest pass
};

// A source that is being read.
struct frame {
    const struct source *source;
    const char *resume, *counted_to; // the cursor is kept here while an inner frame is read
    uint32_t line;                   // of `counted_to`
    size_t condition_count;          // how many conditionals were open at its start
    struct loop *loop;               // or NULL
};

// source.c
bool open_main_text(struct assembler *assembler, const char *text, size_t size);
// Copies the text. It is read once the current line has ended.
bool enter_source(struct assembler *assembler, struct source source, struct word text, struct loop *loop);
void pass_line(struct assembler *assembler); // goes to the next line of the same source
bool leave_expansion(struct assembler *assembler, int unused);
bool parse_include(struct assembler *assembler, int unused);
struct place current_place(struct assembler *assembler);
struct place instruction_place(struct assembler *assembler);
const struct source *source_holding(const struct assembler *assembler, const char *at);

static inline struct frame *current_frame(const struct assembler *assembler) {
    return &assembler->frames[assembler->depth];
}

// line_table.c. Gives the place to the code that is emitted next.
bool add_line_row(struct assembler *assembler, struct place place);

// macros.c
extern const struct directive macro_directives[];
bool start_iteration(struct assembler *assembler, struct loop *loop);

// macro_arguments.c
bool parse_macro_argument(struct assembler *assembler, bool takes_rest, struct word *value);
// `count` replaces \+. The result lasts until the next call of either function.
struct word substitute(struct assembler *assembler, struct word body, struct parameter *parameters,
                       size_t parameter_count, uint64_t count);

// conditionals.c
extern const struct directive conditional_directives[];
bool is_skipping(const struct assembler *assembler);
void skip_statement(struct assembler *assembler); // carries out only conditionals
void close_conditionals(struct assembler *assembler, size_t kept);

#endif
