// One instruction: as it is written, and as it is being encoded in one of the forms that its operation has.
#ifndef SIM_ASSEMBLER_STATEMENT_H
#define SIM_ASSEMBLER_STATEMENT_H

#include "isa/registers.h"
#include "isa/variant.h"
#include "sim/assembler/value.h"

enum { MAX_WRITTEN_MODIFIERS = 16 };

enum written_kind { WRITTEN_OFF, WRITTEN_SCALAR, WRITTEN_VGPR, WRITTEN_AGPR, WRITTEN_INTEGER, WRITTEN_FLOAT };

struct written_operand {
    enum written_kind kind;
    struct word text;
    unsigned index, dwords; // a scalar's index is its operand code
    const struct isa_register_range *range;
    struct value value;
    double real;
    bool abs, neg, sext;
    bool lit; // a literal is wanted, even where an inline constant would do
};

struct written_modifier {
    enum modifier modifier;
    struct word name;
    int64_t value; // a list of bits has its first in bit 0
};

// In the order in which they are tried.
enum form { FORM_OWN, FORM_VOP3, FORM_SDWA, FORM_DPP, FORM_COUNT };

struct statement {
    struct word mnemonic;
    enum isa_opcode opcode;
    const struct isa_operation *operation;
    unsigned forms; // a bit for each that the mnemonic's suffix allows
    struct written_operand operands[MAX_OPERANDS];
    struct written_modifier modifiers[MAX_WRITTEN_MODIFIERS];
    unsigned operand_count, modifier_count;
    const char *end;                      // of the operands
    const struct listed_encoding *listed; // or NULL
    bool is_sp3;                          // it may be in the syntax of AMD's own tools
};

struct encoder {
    struct assembler *assembler;
    const struct statement *statement;
    struct isa_variant variant;
    int32_t modifiers[MOD_COUNT];
    const struct written_operand *operands[ROLE_COUNT]; // NULL where the text has none
    uint32_t words[MAX_INSTRUCTION_DWORDS];
    const struct written_operand *first_data;     // of those that share the bit that chooses AGPRs
    const struct written_operand *late_immediate; // a branch's target, or 16 bits that are not known yet
    bool is_branch;
    const struct written_operand *literal_source;
    unsigned literal_roles; // a bit for each role that reads the literal
    struct value literal;
};

// mnemonic.c: sets the statement's operation and forms.
bool find_operation(struct assembler *assembler, struct statement *statement);

bool starts_register(struct assembler *assembler); // no error
bool parse_operand(struct assembler *assembler, struct written_operand *operand);
bool parse_immediate(struct assembler *assembler, const struct isa_operand *spec,
                     struct written_operand *operand);
bool parse_swizzle(struct assembler *assembler, int64_t *pattern); // after "swizzle("
bool parse_lane_list(struct assembler *assembler, int64_t *lanes); // four numbers from 0 to 3

// A word that `name_of` gives for a value below `count`, after `prefix`. `what` describes them in an error.
typedef const char *value_namer(const struct assembler *assembler, unsigned context, unsigned value);
#define NAMER(name, call)                                                                          \
    static const char *name(const struct assembler *assembler, unsigned context, unsigned value) { \
        (void)assembler, (void)context;                                                            \
        return call;                                                                               \
    }
struct names {
    const char *what, *prefix;
    value_namer *name_of;
    unsigned count, context;
};
bool parse_named(struct assembler *assembler, struct names names, int64_t *value);

// parse_modifier.c. The first tests what comes next, given whether there is room for another operand.
bool starts_modifier(struct assembler *assembler, const struct statement *statement, bool has_room,
                     bool is_after_comma);
bool parse_modifier(struct assembler *assembler, struct statement *statement);
bool parse_export_target(struct assembler *assembler, struct statement *statement);
bool parse_attribute(struct assembler *assembler, struct statement *statement);
const struct written_modifier *written_modifier(const struct statement *statement, enum modifier modifier);

// The steps of encoding, in their order.
bool choose_modifiers(struct encoder *encoder);
bool encode_operands(struct encoder *encoder);
void encode_modifiers(struct encoder *encoder);
bool check_restrictions(struct encoder *encoder);

// constant.c. `code` gets an inline constant's, or SRC_LITERAL.
bool encode_constant(struct encoder *encoder, const struct isa_operand *spec,
                     const struct written_operand *operand, unsigned *code);
bool use_literal(struct encoder *encoder, const struct isa_operand *spec,
                 const struct written_operand *operand, struct value literal);

// Does nothing if the form has no such field.
void set_field(struct encoder *encoder, unsigned field, uint32_t value);

// Whether abs and neg are applied to a constant's bits, because the form has no bits for them.
static inline bool folds_signs(const struct encoder *encoder) {
    return !isa_field_bits(&encoder->variant, MOD_NEG);
}

static inline bool is_constant(const struct written_operand *operand) {
    return operand->kind == WRITTEN_INTEGER || operand->kind == WRITTEN_FLOAT;
}

static inline const char *target_name(const struct assembler *assembler) {
    return assembler->set.target->name;
}

#endif
