// C's operators on values. An absent operand makes the result absent.
#include "debug/model/source/expression.h"
#include "debug/model/source/value_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum { MAX_MEMBER_DEPTH = 8, MOST_MEMBERS_SEARCHED = 4096, MAX_REPEAT = 1 << 20 };

static const gcnsim_source_type *int_type(void) {
    return basic_type(GCNSIM_KIND_SIGNED, 4);
}

static bool is_pointer(const gcnsim_source_type *type) {
    return type->kind == GCNSIM_KIND_POINTER;
}

static gcnsim_status give(struct evaluator *evaluator, struct typed_value *value,
                          const gcnsim_source_type *type, enum absence absence, uint64_t bits) {
    *value = absence ? absent_value(evaluator, type, absence) : constant_value(evaluator, type, bits);
    return GCNSIM_OK;
}

static gcnsim_status take_address(struct evaluator *evaluator, struct typed_value *value,
                                  const gcnsim_source_type *pointee, gcnsim_error *error) {
    gcnsim_pointer_space space = GCNSIM_POINTER_GENERIC;
    uint64_t address = 0;
    bool is_absent = value->piece_count == 1 && value->pieces->kind == PIECE_ABSENT;
    if (!is_absent && !find_value_address(*value, &space, &address))
        return refuse(error, "the value is not in memory, so it has no address");
    return give(evaluator, value, pointer_to(evaluator, pointee, space),
                is_absent ? value->pieces->absence : PRESENT, address);
}

gcnsim_status make_scalar(struct evaluator *evaluator, struct typed_value *value, gcnsim_error *error) {
    if (value->stands_for_x)
        *value = element_of(*value, 0);
    if (value->type->kind == GCNSIM_KIND_ARRAY)
        TRY(take_address(evaluator, value, value->type->element, error));
    return is_scalar(value->type)
               ? GCNSIM_OK
               : refuse(error, "a value of type %s is no number", name_type(value->type).text);
}

enum absence read_truth(struct evaluator *evaluator, struct typed_value value, bool *is_true) {
    uint64_t bits;
    enum absence absence = read_scalar(evaluator, value, &bits);
    *is_true = is_real(value.type) ? real_of(value.type, bits) != 0 : bits != 0;
    return absence;
}

static const gcnsim_source_type *promoted(const gcnsim_source_type *type) {
    if (type->kind == GCNSIM_KIND_ENUM && type->element)
        type = type->element;
    if (is_real(type))
        return basic_type(GCNSIM_KIND_FLOAT, type->size > 4 ? 8 : 4);
    if (type->size < 4)
        return int_type();
    return basic_type(type->kind == GCNSIM_KIND_SIGNED ? GCNSIM_KIND_SIGNED : GCNSIM_KIND_UNSIGNED,
                      type->size > 4 ? 8 : 4);
}

// C's usual arithmetic conversions.
static const gcnsim_source_type *common_type(const gcnsim_source_type *a, const gcnsim_source_type *b) {
    a = promoted(a);
    b = promoted(b);
    if (is_real(a) != is_real(b))
        return is_real(a) ? a : b;
    if (a->size != b->size)
        return a->size > b->size ? a : b;
    return a->kind == GCNSIM_KIND_UNSIGNED ? a : b;
}

// A register has no type, so beside a float its bits are read as one.
static void read_as_real_if_untyped(struct typed_value *value) {
    const gcnsim_source_type *type = basic_type(GCNSIM_KIND_FLOAT, value->type->size);
    if (value->is_untyped && type)
        value->type = type;
}

// A GPU saturates, and gives 0 for a NaN.
static uint64_t integer_of_real(double number, const gcnsim_source_type *type) {
    bool is_signed = type->kind == GCNSIM_KIND_SIGNED;
    unsigned width = 8 * (unsigned)type->size - is_signed;
    double limit = ldexp(1, (int)width);
    if (isnan(number) || (number < 0 && !is_signed))
        return 0;
    if (number >= limit || number <= -limit)
        return number > 0 ? low_bits(width) : ~low_bits(width);
    return number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
}

gcnsim_status apply_cast(struct evaluator *evaluator, struct typed_value *value,
                         const gcnsim_source_type *type, gcnsim_error *error) {
    TRY(make_scalar(evaluator, value, error));
    if (!is_scalar(type))
        return refuse(error, "nothing can be cast to %s; cast its address to a pointer",
                      name_type(type).text);
    if (value->is_untyped && is_real(type) && type->size <= value->type->size)
        value->type = type;
    const gcnsim_source_type *from = value->type;
    uint64_t bits;
    enum absence absence = read_scalar(evaluator, *value, &bits);
    double number = is_real(from)                                ? real_of(from, bits)
                    : promoted(from)->kind == GCNSIM_KIND_SIGNED ? (double)(int64_t)bits
                                                                 : (double)bits;
    if (is_pointer(from) && is_pointer(type))
        type = pointer_to(evaluator, type->element, from->space);
    else if (type->kind == GCNSIM_KIND_BOOL)
        bits = number != 0;
    else if (is_real(type) && number_type_of(from) != number_type_of(type))
        bits = bits_of_real(type, number);
    else if (is_real(from) && !is_real(type))
        bits = integer_of_real(number, type);
    return give(evaluator, value, type, absence, bits);
}

static bool is_comparison(enum operator_kind kind) {
    return kind >= OPERATOR_EQUAL && kind <= OPERATOR_AT_LEAST;
}

// All three are false for a NaN.
static bool compare(enum operator_kind kind, bool is_less, bool is_equal, bool is_greater) {
    switch (kind) {
    case OPERATOR_EQUAL: return is_equal;
    case OPERATOR_UNEQUAL: return !is_equal;
    case OPERATOR_LESS: return is_less;
    case OPERATOR_GREATER: return is_greater;
    case OPERATOR_AT_MOST: return is_less || is_equal;
    default: return is_greater || is_equal;
    }
}

static uint64_t calculate_reals(enum operator_kind kind, const gcnsim_source_type *type, double a, double b) {
    if (is_comparison(kind))
        return compare(kind, a < b, a == b, b < a);
    return bits_of_real(type, kind == OPERATOR_ADD        ? a + b
                              : kind == OPERATOR_SUBTRACT ? a - b
                              : kind == OPERATOR_MULTIPLY ? a * b
                                                          : a / b);
}

// The operands are extended to 64 bits, and a divisor is not zero. A GPU takes a shift's count modulo the
// width.
static uint64_t calculate_integers(enum operator_kind kind, const gcnsim_source_type *type, uint64_t a,
                                   uint64_t b) {
    bool is_signed = type->kind == GCNSIM_KIND_SIGNED, is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    uint64_t count = b % (8 * type->size);
    switch (kind) {
    case OPERATOR_OR: return a | b;
    case OPERATOR_XOR: return a ^ b;
    case OPERATOR_AND: return a & b;
    case OPERATOR_SHIFT_LEFT: return a << count;
    case OPERATOR_SHIFT_RIGHT: return is_signed ? (uint64_t)((int64_t)a >> count) : a >> count;
    case OPERATOR_ADD: return a + b;
    case OPERATOR_SUBTRACT: return a - b;
    case OPERATOR_MULTIPLY: return a * b;
    case OPERATOR_DIVIDE:
        return !is_signed ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    case OPERATOR_REMAINDER:
        return !is_signed ? a % b : b == UINT64_MAX ? 0 : (uint64_t)((int64_t)a % (int64_t)b);
    default: return compare(kind, is_less, a == b, !is_less && a != b);
    }
}

static enum absence read_both(struct evaluator *evaluator, struct typed_value left, struct typed_value right,
                              uint64_t *a, uint64_t *b) {
    enum absence first = read_scalar(evaluator, left, a), second = read_scalar(evaluator, right, b);
    return first ? first : second;
}

static gcnsim_status apply_to_numbers(struct evaluator *evaluator, enum operator_kind kind,
                                      struct typed_value *value, struct typed_value right,
                                      gcnsim_error *error) {
    if (is_real(right.type) || is_real(value->type)) {
        if (!is_comparison(kind) && (kind < OPERATOR_ADD || kind == OPERATOR_REMAINDER))
            return refuse(error, "that operator takes integers; as_uint(X) gives the bits of a float");
        read_as_real_if_untyped(value);
        read_as_real_if_untyped(&right);
    }
    bool is_shift = kind == OPERATOR_SHIFT_LEFT || kind == OPERATOR_SHIFT_RIGHT;
    const gcnsim_source_type *type = is_shift ? promoted(value->type) : common_type(value->type, right.type);
    uint64_t a, b;
    TRY(apply_cast(evaluator, value, type, error));
    TRY(apply_cast(evaluator, &right, type, error));
    enum absence absence = read_both(evaluator, *value, right, &a, &b);
    if (!absence && !is_real(type) && kind >= OPERATOR_DIVIDE && !b)
        absence = ABSENT_DIVISION_BY_ZERO;
    uint64_t bits = absence         ? 0
                    : is_real(type) ? calculate_reals(kind, type, real_of(type, a), real_of(type, b))
                                    : calculate_integers(kind, type, a, b);
    return give(evaluator, value, is_comparison(kind) ? basic_type(GCNSIM_KIND_BOOL, 1) : type, absence,
                bits);
}

// Gives a pointer to LDS or private memory its generic form, so that any two can be compared.
static uint64_t generic_address(const struct evaluator *evaluator, const gcnsim_source_type *type,
                                uint64_t bits) {
    return bits + (type->space == GCNSIM_POINTER_LDS       ? evaluator->run->addresses.lds_aperture
                   : type->space == GCNSIM_POINTER_PRIVATE ? evaluator->run->addresses.private_aperture
                                                           : 0);
}

static gcnsim_status apply_to_pointer(struct evaluator *evaluator, enum operator_kind kind,
                                      struct typed_value *value, struct typed_value right,
                                      gcnsim_error *error) {
    const gcnsim_source_type *type = value->type, *wide = basic_type(GCNSIM_KIND_SIGNED, 8);
    uint64_t stride = type->element && type->element->size ? type->element->size : 1, a, b;
    enum absence absence = read_both(evaluator, *value, right, &a, &b);
    if (is_real(right.type) || (is_pointer(right.type) && kind == OPERATOR_ADD))
        return refuse(error, "a pointer can be moved only by an integer");
    if (!is_pointer(right.type))
        return give(evaluator, value, type, absence, kind == OPERATOR_ADD ? a + b * stride : a - b * stride);
    a = generic_address(evaluator, type, a);
    b = generic_address(evaluator, right.type, b);
    if (kind == OPERATOR_SUBTRACT)
        return give(evaluator, value, wide, absence,
                    calculate_integers(OPERATOR_DIVIDE, wide, a - b, stride));
    return give(evaluator, value, basic_type(GCNSIM_KIND_BOOL, 1), absence,
                compare(kind, a < b, a == b, b < a));
}

// Either side decides the result if it can, even where the other is absent.
static gcnsim_status apply_logic(struct evaluator *evaluator, bool deciding, struct typed_value *value,
                                 struct typed_value right) {
    bool a, b;
    enum absence first = read_truth(evaluator, *value, &a), second = read_truth(evaluator, right, &b);
    bool is_decided = (!first && a == deciding) || (!second && b == deciding);
    return give(evaluator, value, basic_type(GCNSIM_KIND_BOOL, 1),
                is_decided ? PRESENT
                : first    ? first
                           : second,
                is_decided == deciding);
}

static gcnsim_status apply_repeat(struct evaluator *evaluator, struct typed_value *value,
                                  struct typed_value count, gcnsim_error *error) {
    uint64_t number;
    if (is_real(count.type) || read_scalar(evaluator, count, &number) || !number || number > MAX_REPEAT)
        return refuse(error, "@ takes a count from 1 to %d", MAX_REPEAT);
    if (value->bit_size)
        return refuse(error, "@ cannot repeat a bit field");
    value->type = array_of(evaluator, value->type, number);
    value->is_untyped = value->stands_for_x = false;
    return GCNSIM_OK;
}

gcnsim_status apply_binary(struct evaluator *evaluator, enum operator_kind kind, struct typed_value *value,
                           struct typed_value right, gcnsim_error *error) {
    TRY(make_scalar(evaluator, &right, error));
    if (kind == OPERATOR_REPEAT)
        return apply_repeat(evaluator, value, right, error);
    TRY(make_scalar(evaluator, value, error));
    if (kind <= OPERATOR_AND_THEN)
        return apply_logic(evaluator, kind == OPERATOR_OR_ELSE, value, right);
    if (kind == OPERATOR_ADD && is_pointer(right.type) && !is_pointer(value->type)) {
        struct typed_value number = *value;
        *value = right;
        right = number;
    }
    if (is_pointer(value->type) && (kind == OPERATOR_ADD || kind == OPERATOR_SUBTRACT ||
                                    (is_comparison(kind) && is_pointer(right.type))))
        return apply_to_pointer(evaluator, kind, value, right, error);
    return apply_to_numbers(evaluator, kind, value, right, error);
}

// A plain number is the address of a dword, as in gdb.
static gcnsim_status dereference(struct evaluator *evaluator, struct typed_value *value,
                                 gcnsim_error *error) {
    bool is_number = !is_pointer(value->type);
    if (is_real(value->type) || (!is_number && !value->type->element))
        return refuse(error, "a value of type %s points to nothing that can be shown",
                      name_type(value->type).text);
    if (is_number)
        TRY(apply_cast(evaluator, value, pointer_to(evaluator, int_type(), GCNSIM_POINTER_GENERIC), error));
    *value = target_of(evaluator, *value);
    value->is_untyped = is_number;
    return GCNSIM_OK;
}

gcnsim_status apply_unary(struct evaluator *evaluator, char sign, struct typed_value *value,
                          gcnsim_error *error) {
    if (sign == '&')
        return take_address(evaluator, value, value->type, error);
    if (sign == '*' && value->type->kind == GCNSIM_KIND_ARRAY) {
        *value = element_of(*value, 0);
        return GCNSIM_OK;
    }
    TRY(make_scalar(evaluator, value, error));
    if (sign == '*')
        return dereference(evaluator, value, error);
    struct typed_value operand = constant_value(evaluator, int_type(),
                                                sign == '!'   ? 0
                                                : sign == '+' ? 1
                                                              : UINT64_MAX);
    return apply_to_numbers(evaluator,
                            sign == '!'   ? OPERATOR_EQUAL
                            : sign == '~' ? OPERATOR_XOR
                                          : OPERATOR_MULTIPLY,
                            value, operand, error);
}

gcnsim_status apply_index(struct evaluator *evaluator, struct typed_value *value, struct typed_value index,
                          gcnsim_error *error) {
    TRY(make_scalar(evaluator, &index, error));
    if (is_real(index.type) || is_pointer(index.type))
        return refuse(error, "an index must be an integer");
    if (is_pointer(value->type)) {
        TRY(apply_to_pointer(evaluator, OPERATOR_ADD, value, index, error));
        return dereference(evaluator, value, error);
    }
    if (!has_elements(value->type))
        return refuse(error, "a value of type %s has no elements; 'lanes' shows it in every lane",
                      name_type(value->type).text);
    uint64_t number;
    enum absence absence = read_scalar(evaluator, index, &number);
    if (!absence && value->type->count && number >= value->type->count)
        absence = ABSENT_OUT_OF_BOUNDS;
    *value = absence ? absent_value(evaluator, value->type->element, absence) : element_of(*value, number);
    return GCNSIM_OK;
}

static bool search_members(struct typed_value *value, const char *name, unsigned depth, size_t *budget,
                           struct gcnsim_suggestion *suggestion) {
    const gcnsim_source_type *type = value->type;
    // A class's own members hide those of its bases, which come first.
    for (size_t i = has_members(type) && depth < MAX_MEMBER_DEPTH ? type->member_count : 0;
         i-- > 0 && *budget;) {
        struct typed_value member = member_of(*value, &type->members[i]);
        --*budget;
        if (suggestion && *type->members[i].name)
            gcnsim_offer_suggestion(suggestion, type->members[i].name);
        if (*type->members[i].name ? !strcmp(type->members[i].name, name)
                                   : search_members(&member, name, depth + 1, budget, suggestion)) {
            *value = member;
            return true;
        }
    }
    return false;
}

bool find_member(struct typed_value *value, const char *name) {
    return search_members(value, name, 0, &(size_t){MOST_MEMBERS_SEARCHED}, NULL);
}

// OpenCL's x to w, and s0 to sf. UINT64_MAX for any other name.
static uint64_t component_index(const char *name) {
    static const char letters[] = "xyzw";
    if (!name[1] && strchr(letters, *name))
        return (uint64_t)(strchr(letters, *name) - letters);
    return tolower((unsigned char)*name) == 's' && isxdigit((unsigned char)name[1]) && !name[2]
               ? strtoull(name + 1, NULL, 16)
               : UINT64_MAX;
}

// As in gdb, a dot also looks through a pointer.
gcnsim_status apply_member(struct evaluator *evaluator, struct typed_value *value, const char *name,
                           gcnsim_error *error) {
    if (is_pointer(value->type) || value->type->kind == GCNSIM_KIND_ARRAY)
        TRY(apply_unary(evaluator, '*', value, error));
    if (value->type->kind == GCNSIM_KIND_VECTOR && component_index(name) < value->type->count) {
        *value = element_of(*value, component_index(name));
        return GCNSIM_OK;
    }
    struct gcnsim_suggestion suggestion = {.word = name};
    if (search_members(value, name, 0, &(size_t){MOST_MEMBERS_SEARCHED}, &suggestion)) {
        *value = follow_reference(evaluator, *value);
        return GCNSIM_OK;
    }
    refuse(error, "%s has no member '%.100s'", name_type(value->type).text, name);
    return suggestion.best ? refuse(error, "%s; did you mean '%.100s'?", error->message, suggestion.best)
                           : GCNSIM_ERROR;
}
