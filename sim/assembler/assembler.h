// The state of assembling one text. The text is read once, and forward references are filled in at the end.
//
// A function that returns false or NULL has reported an error. Those marked "no error" only test what comes
// next.
#ifndef SIM_ASSEMBLER_ASSEMBLER_H
#define SIM_ASSEMBLER_ASSEMBLER_H

#include "isa/descriptor.h"
#include "isa/group.h"
#include "sim/support/arena.h"
#include "sim/support/byte_buffer.h"
#include "sim/support/hash_map.h"
#include "sim/support/list.h"
#include "sim/support/span.h"
#include "sim/target/target_id.h"

#include <gcnsim/assembler.h>

enum {
    MAX_TEXT_SIZE = 256 << 20,
    MAX_OUTPUT_SIZE = 64 << 20, // of all sections together
    MAX_POOL_SIZE = 256 << 20,
    MAX_ALIGNMENT_LOG2 = 16,
    MAX_SECTIONS = 1024,
    MAX_NESTING = 256, // of an expression, of symbols that are defined by one another, and of sources
    MAX_ERRORS = 20,
    MAX_WARNINGS = 100,
};

#define NUL_BYTES_MESSAGE "holds NUL bytes, so it is binary or UTF-16; save source as UTF-8"

// A slice of the text. QUOTE gives the arguments for "%.*s".
struct word {
    const char *start;
    size_t length;
};
#define QUOTE(word) (int)((word).length < 80 ? (word).length : 80), (word).start

// A relocation against `symbol` if there is one, and otherwise against the start of `section`.
struct object_relocation {
    uint64_t offset;
    unsigned type;
    const struct symbol *symbol;
    const struct section *section;
    int64_t addend;
};

struct line_row {
    uint32_t offset, file, line;
};

struct section {
    const char *name;
    uint32_t type, flags, alignment;
    uint32_t index; // in the object
    struct byte_buffer content;
    LIST(struct object_relocation) relocations;
    LIST(struct line_row) lines;
};

// A number, an offset in a section, or an expression that waits for a symbol.
struct value {
    int64_t number;
    struct section *section;
    struct pending *pending;
    uint8_t relocation; // the type that a suffix such as @rel32@lo asks for, or 0
    bool has_label;     // then it is always a literal, so that code has the same size as LLVM's
};

struct symbol {
    struct word name; // first, as the key of the table
    struct value value, size;
    const char *at; // where it was defined, or else first named
    bool is_defined, is_label, is_being_resolved;
    bool is_listed;    // in the object's symbol table
    bool is_temporary; // never listed
    bool is_register;  // an operand has used the name as one, so it can no longer be defined
    bool is_awaited;   // a pending value refers to it, so a new assignment needs a new symbol
    bool is_unread;    // the options define it, and the text has not looked at it yet
    uint8_t binding, type, visibility;
    uint32_t index;
};

enum fixup_kind { FIXUP_DATA, FIXUP_BRANCH };

// Bytes whose value is not known yet. A branch's are its 16 bits of offset.
struct fixup {
    enum fixup_kind kind;
    unsigned size;
    struct section *section;
    size_t offset;
    struct value value;
    const char *at;
    const char *listed_at; // of the encoding in a listing, which the bytes hold until they are filled in
};

struct diagnostic {
    const char *at;
    bool is_warning;
    char message[480];
    const char *root; // the place in the main text that led to `at`
    unsigned number;
};

// The number of diagnostics so far. Restoring it discards those of a failed attempt.
struct diagnostic_counts {
    unsigned errors, warnings;
};

struct condition {
    const char *at;
    bool is_active, has_else;
    bool is_settled; // no later branch can be taken
};

struct listing {
    bool is_recognised; // the text is surely a listing
    bool is_in_shader;  // between SP3's `shader` and `end`
    bool has_asic, has_disagreement;
    bool must_agree; // an encoding that differs from its text is an error
    size_t shader_start, data_size;
    const struct section *last_section; // these three describe the last instruction
    size_t last_size, last_end;
};

// The numbers in a processor's name, as version 2's note holds them.
struct machine_version {
    uint32_t major, minor, stepping;
};

struct assembler {
    const gcnsim_assembly_options *options;
    const char *text;               // the main one
    const char *cursor, *statement; // in the source that is being read
    uint64_t statement_count;

    struct frame *frames;
    unsigned depth; // the index of the frame that is being read
    const struct source *newest_source, *next_source;
    struct loop *next_loop;
    struct hash_map file_table, macro_table;
    LIST(const char *) files; // their names, in the order of their numbers
    LIST(struct condition) conditions;
    struct byte_buffer scratch;
    uint64_t expansion_count, expanded_size;
    bool has_alternate_macros;
    struct listing listing;

    struct target_id target_id;
    struct isa_set set;
    bool target_is_fixed;        // the target was asked for or stated, and so is no guess
    bool may_restart;            // with another target, if the text states one
    struct target_id restart_id; // that target; its processor is empty until then
    unsigned version;            // of the code object
    bool version_is_fixed;       // at 3 or later

    struct diagnostic *diagnostics;
    struct diagnostic_counts reported;
    unsigned error_limit;
    uint64_t first_error_statement;
    gcnsim_assembler_need need;
    gcnsim_status stop; // once this is not GCNSIM_OK, the last diagnostic is the only one

    struct arena arena;
    size_t pool_size;
    struct hash_map symbol_table, mnemonic_table;
    LIST(struct symbol *) symbols;
    LIST(struct section *) sections;
    LIST(struct fixup) fixups;
    LIST(struct kernel_block *) kernels;
    struct section *section;
    size_t output_size;
    unsigned nesting;
    bool has_seen_offset_pair; // an old spelling, which gets one warning
    struct symbol *next_free_vgpr, *next_free_sgpr;
    struct symbol *kernel_vgpr_count, *kernel_sgpr_count; // version 2's; NULL until they are defined
};

static inline bool goes_on(const struct assembler *assembler) {
    return !assembler->stop && assembler->reported.errors < assembler->error_limit;
}

#define PRINTF_LIKE __attribute__((format(printf, 3, 4)))

// diagnostics.c. Those that return a bool return false.
PRINTF_LIKE bool error_at(struct assembler *assembler, const char *at, const char *format, ...);
PRINTF_LIKE void warn_at(struct assembler *assembler, const char *at, const char *format, ...);
PRINTF_LIKE bool needs_llvm(struct assembler *assembler, const char *at, const char *subject, ...);
bool stop_at(struct assembler *assembler, const char *at, gcnsim_status status, const char *message);
bool out_of_memory(struct assembler *assembler);
void take_back_diagnostics(struct assembler *assembler, struct diagnostic_counts kept);
bool expected(struct assembler *assembler, const char *what); // at the cursor
bool unknown_word(struct assembler *assembler, struct word word, const char *kind, const char *suggestion);
// `advice` is added to the first error.
gcnsim_status deliver_diagnostics(struct assembler *assembler, const char *advice, gcnsim_error *error);

// source.c. find_statement goes on from the start of a line to one that is to be assembled. It returns false
// when there is none left.
bool find_statement(struct assembler *assembler);
bool end_text(struct assembler *assembler, int unused);

// macros.c
bool is_macro(const struct assembler *assembler, struct word name); // no error
bool expand_macro(struct assembler *assembler, struct word name);

// listing.c. The first cuts a compiler's dump down to its code, and returns where that starts.
const char *trim_dump(struct assembler *assembler, char *text);
bool take_listing_line(struct assembler *assembler, bool *is_valid); // no error

// scanner.c. All skip blanks and comments first, and none goes past the end of the line.
// Letter case counts only in the names of symbols and sections.
const char *here(struct assembler *assembler);
bool at_line_end(struct assembler *assembler);
void skip_to_line_end(struct assembler *assembler);
void skip_line(struct assembler *assembler);         // also skips the line feed
bool take_hash_comment(struct assembler *assembler); // no error; valid only where a statement could start
bool is_word_character(char character);
bool word_is(struct word word, const char *text);
bool word_starts_with(struct word word, const char *prefix);
bool words_are_equal(struct word a, struct word b); // in letter case too
struct word peek_word(struct assembler *assembler); // empty if none comes
struct word take_word(struct assembler *assembler);
bool take(struct assembler *assembler, char character);           // no error
bool take_keyword(struct assembler *assembler, const char *text); // no error
bool take_call(struct assembler *assembler, const char *name);    // no error; takes the name and "("
bool expect(struct assembler *assembler, char character);
bool expect_line_end(struct assembler *assembler);
bool parse_name(struct assembler *assembler, struct word *name);     // bare or in quotes
bool parse_string(struct assembler *assembler, struct word *string); // with escapes replaced, and a NUL after
bool take_float(struct assembler *assembler, double *number);        // no error
bool take_any_float(struct assembler *assembler, bool is_single,
                    double *number); // no error; also 1, inf and nan
bool parse_integer(struct assembler *assembler, int64_t *number);
bool take_quoted(struct assembler *assembler, struct word *content); // with its escapes as they are
struct word take_text_before(struct assembler *assembler, char end); // or before the end of the line

// expression.c
bool parse_expression(struct assembler *assembler, struct value *value);
bool parse_term(struct assembler *assembler, struct value *value); // with no binary operator at its top
// An expression whose value is known here, and lies in the range. `what` names it in an error.
bool parse_number(struct assembler *assembler, const char *what, int64_t least, int64_t most,
                  int64_t *number);
bool check_range(struct assembler *assembler, const char *at, const char *what, int64_t least, int64_t most,
                 int64_t number);

// symbols.c
// These two serve the hash maps whose items start with their word.
void *find_by_word(const struct hash_map *map, struct word word);
bool put_by_word(struct assembler *assembler, struct hash_map *map, struct word *item);
struct symbol *find_symbol(struct assembler *assembler, struct word name); // no error
struct symbol *symbol_named(struct assembler *assembler, struct word name);
struct symbol *numbered_label(struct assembler *assembler, struct word number, bool is_ahead);
bool define_label(struct assembler *assembler, struct word name);
bool assign_symbol(struct assembler *assembler, struct word name, struct value value);
bool predefine_symbols(struct assembler *assembler);
bool predefine_version_2_symbols(struct assembler *assembler);
bool finish_symbols(struct assembler *assembler);

// sections.c
void *assembler_allocate(struct assembler *assembler, size_t size);
bool keep_word(struct assembler *assembler, struct word *word); // copies it to the pool, with a NUL after
// Appends zeros if `bytes` is NULL. Returns where the bytes now are.
uint8_t *append(struct assembler *assembler, struct byte_buffer *buffer, const void *bytes, size_t size);
// A new section gets the type and flags that are usual for its name.
struct section *section_named(struct assembler *assembler, const char *name);
bool enter_section(struct assembler *assembler, const char *name);
bool emit_note(struct assembler *assembler, const char *owner, uint32_t type, const void *bytes, size_t size);
struct value current_address(const struct assembler *assembler);
uint8_t *emit_zeros(struct assembler *assembler, const char *at, uint64_t size);
bool check_storable(struct assembler *assembler, const char *at, const struct section *section,
                    const uint8_t *bytes, size_t size);
bool emit_bytes(struct assembler *assembler, const char *at, const void *bytes, size_t size);
bool add_fixup(struct assembler *assembler, struct fixup fixup); // in the current section
bool add_relocation(struct assembler *assembler, struct section *section,
                    struct object_relocation relocation);
void apply_fixups(struct assembler *assembler);

// Each of these reads what follows its first word, as far as the end of the line.
struct directive {
    const char *name;
    bool (*parse)(struct assembler *assembler, int argument);
    int argument;
};
extern const struct directive data_directives[]; // ends with a NULL name
extern const struct directive version_2_directives[];
const struct directive *find_directive(const struct directive *table, struct word name); // no error
// Gives `parse` each line up to `closer`. Conditionals, loops and macros work as they do outside.
bool parse_block(struct assembler *assembler, const char *opener, const char *closer,
                 bool (*parse)(struct assembler *assembler, void *context), void *context);
bool parse_directive(struct assembler *assembler, struct word name);
bool parse_instruction(struct assembler *assembler, struct word mnemonic);
bool parse_kernel_block(struct assembler *assembler, int unused);
bool parse_metadata_block(struct assembler *assembler, int unused);

bool parse_version_2_metadata(struct assembler *assembler);
bool repair_yaml(struct assembler *assembler, struct word *yaml);
bool enter_later_version(struct assembler *assembler);
enum isa_opcode opcode_named(const struct assembler *assembler, struct word mnemonic); // or OP_COUNT

// target_choice.c
void choose_target(struct assembler *assembler, const struct target_id *id);
bool state_target(struct assembler *assembler, const char *at, const char *text);
bool state_generation(struct assembler *assembler, const char *at, const char *usual_processor);
struct machine_version machine_version(const struct isa_target *target);
// As in "gfx600 to gfx705, gfx90a". Bit N of `chosen` stands for isa_target_at(N).
void list_targets(uint64_t chosen, char *list, size_t size);

unsigned extra_sgprs(const struct assembler *assembler, bool vcc, bool flat_scratch, bool xnack_mask);
void finish_kernels(struct assembler *assembler);
bool add_line_table(struct assembler *assembler);
bool write_object(struct assembler *assembler, struct byte_buffer *object);

#endif
