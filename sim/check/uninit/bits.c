// Each rule gives the result's undefined bits. Where SCC or a mask says whether the result is zero, it gives
// the value of the other bits too.
#include "sim/check/uninit/bits.h"

#include "sim/effects/parts.h"
#include "sim/exec/wave.h"

#include <assert.h>

enum { A = 0xf0, B = 0xcc, C = 0xaa };
enum direction { LEFT, RIGHT, SIGNED };
enum rule_flag {
    REVERSED = 1, // the rule takes the second source first, although the table has no EFFECT_REVERSED
    CANCELS = 2,  // if both sources are one register, its value does not matter
};

struct inputs {
    struct bits a, b, c;
    unsigned width, parameter, lane;
    const struct instruction *instruction;
    bool *is_carry_undefined;
};

typedef struct bits rule_function(const struct inputs *in);

static struct bits known(uint64_t value) {
    return (struct bits){value, 0};
}

static struct bits all_or_nothing(bool is_undefined) {
    return (struct bits){0, is_undefined ? UINT64_MAX : 0};
}

static struct bits field_of(struct bits bits, unsigned first, unsigned width) {
    return (struct bits){bit_field(bits.value, first, width), bit_field(bits.undefined, first, width)};
}

static struct bits signed_of(struct bits bits, unsigned width) {
    return (struct bits){(uint64_t)sign_extend(bits.value, width),
                         (uint64_t)sign_extend(bits.undefined, width)};
}

static uint64_t least(struct bits bits) {
    return bits.value & ~bits.undefined;
}

static uint64_t most(struct bits bits) {
    return bits.value | bits.undefined;
}

static bool is_signed_type(enum isa_type type) {
    return type == TYPE_I16 || type == TYPE_I32 || type == TYPE_I64 || type == TYPE_V2I16;
}

static struct bits by_table(struct bits a, struct bits b, struct bits c, unsigned table) {
    uint64_t possible[2] = {0, 0};
    for (unsigned row = 0; row < 8; row++)
        possible[table >> row & 1] |= (row & 4 ? most(a) : ~least(a)) & (row & 2 ? most(b) : ~least(b)) &
                                      (row & 1 ? most(c) : ~least(c));
    return (struct bits){possible[1], possible[0] & possible[1]};
}

static struct bits bitwise(const struct inputs *in) {
    return by_table(in->a, in->b, in->c, in->parameter);
}

static struct bits by_own_table(const struct inputs *in) {
    return by_table(in->a, in->b, in->c, (unsigned)in->instruction->modifiers[MOD_BITOP3]);
}

static struct bits choose(const struct inputs *in) {
    const int32_t *modifiers = in->instruction->modifiers;
    if (!in->c.undefined)
        return in->c.value ? in->b : in->a;
    uint64_t signs = modifiers[MOD_ABS] | modifiers[MOD_NEG] ? lane_bit(31) : 0;
    return (struct bits){in->a.value,
                         in->a.undefined | in->b.undefined | (in->a.value ^ in->b.value) | signs};
}

static struct bits shifted(struct bits bits, struct bits count, unsigned width, enum direction direction) {
    unsigned by = count.value % width;
    if (count.undefined % width)
        return all_or_nothing(most(bits));
    if (direction == LEFT)
        return (struct bits){bits.value << by, bits.undefined << by};
    bits = field_of(bits, by, width - by);
    return direction == SIGNED ? signed_of(bits, width - by) : bits;
}

static struct bits shift(const struct inputs *in) {
    return shifted(in->a, in->b, in->width, in->parameter);
}

static struct bits shift_or(const struct inputs *in) {
    return by_table(shifted(in->a, in->b, in->width, LEFT), in->c, known(0), A | B);
}

static struct bits joined(struct bits high, struct bits low) {
    return (struct bits){high.value << 32 | low.value, high.undefined << 32 | low.undefined};
}

// The parameter is the unit of the count, in bits.
static struct bits align(const struct inputs *in) {
    if (in->c.undefined * in->parameter % 32)
        return all_or_nothing(true);
    return field_of(joined(in->a, in->b), in->c.value * in->parameter % 32, 32);
}

static struct bits extracted(const struct inputs *in, struct bits first, struct bits width) {
    if (width.undefined || !width.value)
        return all_or_nothing(width.undefined);
    unsigned count = (unsigned)min_u64(width.value, 64);
    struct bits field = field_of(shifted(in->a, first, in->width, in->parameter), 0, count);
    return in->parameter == SIGNED ? signed_of(field, count) : field;
}

static struct bits extract(const struct inputs *in) {
    return extracted(in, in->b, field_of(in->c, 0, 5));
}

static struct bits extract_scalar(const struct inputs *in) {
    return extracted(in, in->b, field_of(in->b, 16, 7));
}

static struct bits extend(const struct inputs *in) {
    return signed_of(in->a, in->parameter);
}

// Selectors 8 to 11 spread the signs of bytes 1, 3, 5 and 7, and higher ones are constants.
static struct bits permute(const struct inputs *in) {
    uint64_t bytes = joined(in->a, in->b).undefined, undefined = 0;
    for (unsigned first = 0; first < 32; first += 8) {
        struct bits selector = field_of(in->c, first, 8);
        uint64_t byte = 0;
        if (selector.undefined)
            byte = 0xff;
        else if (selector.value < 8)
            byte = bit_field(bytes, 8 * (unsigned)selector.value, 8);
        else if (selector.value < 12)
            byte = bit_field(bytes, 16 * (unsigned)(selector.value - 8) + 15, 1) * 0xff;
        undefined |= byte << first;
    }
    return (struct bits){0, undefined};
}

static struct bits reverse(const struct inputs *in) {
    return (struct bits){0, reverse_bits(in->a.undefined) >> (64 - in->width)};
}

static struct bits replicate(const struct inputs *in) {
    uint64_t undefined = 0;
    FOR_EACH_LANE (bit, in->a.undefined)
        undefined |= UINT64_C(3) << 2 * bit;
    return (struct bits){0, undefined};
}

// The parameter is the number of result bits for each quad.
static struct bits by_quad(const struct inputs *in) {
    assert(in->parameter <= 4);
    struct bits result = {0};
    for (unsigned quad = 0; quad < in->width / 4; quad++) {
        struct bits four = field_of(in->a, 4 * quad, 4);
        uint64_t place = low_bits(in->parameter) << quad * in->parameter;
        result.value |= least(four) ? place : 0;
        result.undefined |= is_zero_undefined(four) ? place : 0;
    }
    return result;
}

// The second source is the destination.
static struct bits set_bit(const struct inputs *in) {
    if (in->a.undefined % in->width)
        return all_or_nothing(true);
    return (struct bits){0, in->b.undefined & ~lane_bit(in->a.value % in->width)};
}

static struct bits test_bit(const struct inputs *in) {
    return field_of(shifted(in->a, in->b, in->width, RIGHT), 0, 1);
}

// The search starts at the side that the parameter names.
static struct bits find_one(const struct inputs *in) {
    uint64_t ones = least(in->a), undefined = in->a.undefined;
    if (in->parameter == LEFT)
        return all_or_nothing(undefined > ones);
    return all_or_nothing(undefined & ~ones & (ones - 1));
}

static struct bits count_below(const struct inputs *in) {
    return all_or_nothing(in->a.undefined & low_bits(in->lane) >> in->parameter || in->b.undefined);
}

static struct bits pack(const struct inputs *in) {
    return (struct bits){0, bit_field(in->a.undefined, in->parameter & 1 ? 16 : 0, 16) |
                                bit_field(in->b.undefined, in->parameter & 2 ? 16 : 0, 16) << 16};
}

static struct bits convert_pair(const struct inputs *in) {
    assert(in->parameter <= 16);
    uint64_t element = low_bits(in->parameter);
    return (struct bits){0,
                         (in->a.undefined ? element : 0) | (in->b.undefined ? element << in->parameter : 0)};
}

static struct bits insert_byte(const struct inputs *in) {
    uint64_t byte = UINT64_C(0xff) << 8 * (in->b.value % 4);
    if (in->b.undefined % 4)
        return all_or_nothing(true);
    return (struct bits){0, (in->c.undefined & ~byte) | (in->a.undefined ? byte : 0)};
}

static struct bits convert_byte(const struct inputs *in) {
    return all_or_nothing(bit_field(in->a.undefined, 8 * in->parameter, 8));
}

// Whether every bit from the lowest undefined one upwards is undefined. A sum then has the same undefined
// bits.
static bool is_undefined_upwards(uint64_t undefined, unsigned width) {
    undefined &= low_bits(width);
    return undefined && undefined == ((undefined | -undefined) & low_bits(width));
}

// A carry is undefined where the least and the most that the sum can be differ.
static inline struct bits sum_of(const struct inputs *in, struct bits a, struct bits b, struct bits c) {
    uint64_t mask = low_bits(in->width);
    unsigned __int128 low = (unsigned __int128)(least(a) & mask) + (least(b) & mask) + (least(c) & mask);
    unsigned __int128 high = (unsigned __int128)(most(a) & mask) + (most(b) & mask) + (most(c) & mask);
    uint64_t undefined = a.undefined | b.undefined | c.undefined;
    *in->is_carry_undefined = (low ^ high) >> in->width || is_undefined_upwards(undefined, in->width);
    return (struct bits){(uint64_t)low, (uint64_t)(low ^ high) | undefined};
}

static inline struct bits add(const struct inputs *in) {
    if (in->instruction->opcode == OP_V_ADD3_U32)
        return sum_of(in, sum_of(in, in->a, in->b, known(0)), in->c, known(0));
    return sum_of(in, in->a, in->b, in->c);
}

static struct bits subtract(const struct inputs *in) {
    return sum_of(in, in->a, (struct bits){~in->b.value, in->b.undefined},
                  (struct bits){!in->c.value, in->c.undefined});
}

static struct bits shift_add(const struct inputs *in) {
    return sum_of(in, shifted(in->a, in->b, in->width, LEFT), in->c, known(0));
}

static struct bits add_shift(const struct inputs *in) {
    return shifted(sum_of(in, in->a, in->b, known(0)), in->c, in->width, LEFT);
}

static struct bits xor_add(const struct inputs *in) {
    return sum_of(in, by_table(in->a, in->b, known(0), A ^ B), in->c, known(0));
}

static struct bits scale_add(const struct inputs *in) {
    struct bits sum = sum_of(in, shifted(in->a, known(in->parameter), in->width, LEFT), in->b, known(0));
    *in->is_carry_undefined = in->a.undefined | in->b.undefined;
    return sum;
}

// An undefined factor leaves a product defined below the lowest bit that it can affect, and above the
// highest.
static struct bits product_of(const struct inputs *in) {
    struct bits a = field_of(in->a, 0, in->parameter), b = field_of(in->b, 0, in->parameter);
    if (is_signed_type(in->instruction->operands[ROLE_SRC0].type)) {
        a = signed_of(a, in->parameter);
        b = signed_of(b, in->parameter);
    }
    uint64_t lowest = (a.undefined & -a.undefined) * (most(b) & -most(b)) |
                      (b.undefined & -b.undefined) * (most(a) & -most(a));
    uint64_t largest, undefined = lowest | -lowest;
    if (lowest && !__builtin_mul_overflow(most(a), most(b), &largest))
        undefined &= low_bits(64 - (unsigned)__builtin_clzll(largest ^ least(a) * least(b)));
    return (struct bits){a.value * b.value, undefined};
}

static struct bits multiply_add(const struct inputs *in) {
    return sum_of(in, product_of(in), in->c, known(0));
}

static struct bits multiply_high(const struct inputs *in) {
    return field_of(product_of(in), 32, 32);
}

static struct bits dot_product(const struct inputs *in) {
    bool is_undefined = in->c.undefined;
    for (unsigned first = 0; first < 32; first += in->parameter) {
        struct bits a = field_of(in->a, first, in->parameter), b = field_of(in->b, first, in->parameter);
        is_undefined |= (a.undefined && most(b)) || (b.undefined && most(a));
    }
    return all_or_nothing(is_undefined);
}

static const struct bit_rule {
    rule_function *apply;
    uint8_t parameter, flags;
} rules[OP_COUNT] = {
#define RULE(opcode, function, parameter, flags) [OP_##opcode] = {function, (uint8_t)(parameter), flags},
#include "sim/check/uninit/rules.def"
#undef RULE
};

static bool reverses_sources(enum isa_opcode opcode) {
    return rules[opcode].flags & REVERSED || isa_operation(opcode)->effects & EFFECT_REVERSED;
}

static bool reads_one_register_twice(const struct instruction *instruction) {
    const struct operand *a = &instruction->operands[ROLE_SRC0], *b = &instruction->operands[ROLE_SRC1];
    const int32_t *modifiers = instruction->modifiers;
    int32_t selects = modifiers[MOD_OP_SEL] ^ modifiers[MOD_OP_SEL] >> 1;
    selects |= modifiers[MOD_OP_SEL_HI] ^ modifiers[MOD_OP_SEL_HI] >> 1;
    return a->kind == b->kind && a->kind != OPERAND_CONSTANT && a->index == b->index && !(selects & 1) &&
           instruction->extension == EXTENSION_NONE;
}

// The sign bit of what is compared, or 0 if it has none.
static uint64_t compared_sign(const struct calculation *calculation) {
    return is_signed_type(calculation->instruction->operands[ROLE_SRC0].type)
               ? lane_bit(calculation->width - 1)
               : 0;
}

static unsigned possible_outcomes(struct bits a, struct bits b, uint64_t sign) {
    a.value ^= sign;
    b.value ^= sign;
    return (least(a) < most(b) ? OUTCOME_LESS : 0) | (most(a) > least(b) ? OUTCOME_GREATER : 0) |
           ((a.value ^ b.value) & ~(a.undefined | b.undefined) ? 0 : OUTCOME_EQUAL);
}

static bool may_go_either_way(unsigned outcomes, unsigned possible) {
    return outcomes & possible && ~outcomes & possible;
}

// An integer comparison is defined if all the values that its sources could have give the same answer.
static bool is_comparison_undefined(const struct calculation *calculation) {
    const struct instruction *instruction = calculation->instruction;
    bool has_floats = is_float(instruction->operands[ROLE_SRC0].type);
    struct bits a = calculation->sources[0], b = calculation->sources[1];
    if (!(a.undefined | b.undefined) || (!has_floats && reads_one_register_twice(instruction)))
        return false;
    return may_go_either_way(isa_operation(instruction->opcode)->outcomes,
                             has_floats ? OUTCOME_LESS | OUTCOME_EQUAL | OUTCOME_GREATER | OUTCOME_UNORDERED
                                        : possible_outcomes(a, b, compared_sign(calculation)));
}

static unsigned truth_table_of(const struct bit_rule *rule, const struct instruction *instruction) {
    return rule->apply == by_own_table ? (unsigned)instruction->modifiers[MOD_BITOP3] : rule->parameter;
}

// Whether the operation can only pass or mask an undefined bit, and never invert it as not and xor do.
static bool only_masks(unsigned table, const struct bits *sources) {
    static const uint8_t ones[] = {A, B, C};
    for (unsigned i = 0; i < COUNT_OF(ones); i++)
        if (sources[i].undefined && (table & ~ones[i]) << (4 >> i) & ~table)
            return false;
    return true;
}

// Compilers flip a bit-field with an xor of its whole dword, which leaves the padding beside it alone.
static bool flips_only_defined_bits(unsigned table, const struct inputs *in) {
    return table == (A ^ B) && (in->a.undefined | in->b.undefined) != low_bits(in->width) &&
           !(in->a.undefined & most(in->b)) && !(in->b.undefined & most(in->a));
}

static bool is_whole_bytes(struct bits count) {
    return !count.undefined && count.value % 8 == 0;
}

// Compilers move padding by whole bytes. Any other shift is arithmetic, such as x * 2.
static bool only_copies(const struct bit_rule *rule, const struct inputs *in) {
    rule_function *apply = rule->apply;
    if (apply == bitwise || apply == by_own_table) {
        unsigned table = truth_table_of(rule, in->instruction);
        return only_masks(table, (struct bits[]){in->a, in->b, in->c}) || flips_only_defined_bits(table, in);
    }
    if (apply == shift || apply == shift_or)
        return !in->b.undefined && (!in->a.undefined || is_whole_bytes(in->b));
    if (apply == extract)
        return is_whole_bytes(in->b) && is_whole_bytes(in->c);
    if (apply == extract_scalar)
        return is_whole_bytes(in->b) && is_whole_bytes(field_of(in->b, 16, 7));
    if (apply == align)
        return !in->c.undefined && in->c.value * in->parameter % 8 == 0;
    if (apply == choose || apply == permute)
        return !in->c.undefined;
    return apply == pack || apply == extend || (apply == set_bit && !in->a.undefined);
}

static bool has_rule(const struct instruction *instruction) {
    return rules[instruction->opcode].apply && !instruction->modifiers[MOD_CLAMP];
}

static struct inputs inputs_of(const struct calculation *calculation, bool *is_carry_undefined) {
    const struct instruction *instruction = calculation->instruction;
    const struct bit_rule *rule = &rules[instruction->opcode];
    const struct bits *sources = calculation->sources;
    bool is_reversed = reverses_sources(calculation->instruction->opcode);
    return (struct inputs){sources[is_reversed], sources[!is_reversed], sources[2],  calculation->width,
                           rule->parameter,      calculation->lane,     instruction, is_carry_undefined};
}

static bool cancels(const struct instruction *instruction) {
    return rules[instruction->opcode].flags & CANCELS && reads_one_register_twice(instruction);
}

static inline __attribute__((always_inline)) struct verdict apply_rule(rule_function *apply,
                                                                       const struct inputs *in) {
    *in->is_carry_undefined = false;
    struct bits result = field_of(apply(in), 0, in->width);
    if (apply != add && apply != subtract && apply != scale_add && apply != multiply_add)
        return (struct verdict){result.undefined, is_zero_undefined(result), false};
    // A signed sum's flag is its overflow, which also depends on the signs.
    bool is_sign_undefined =
        is_signed_type(in->instruction->operands[ROLE_SRC0].type) && result.undefined >> (in->width - 1);
    return (struct verdict){result.undefined, *in->is_carry_undefined || is_sign_undefined, false};
}

struct verdict judge_calculation(const struct calculation *calculation) {
    const struct instruction *instruction = calculation->instruction;
    const struct bit_rule *rule = &rules[instruction->opcode];
    const struct bits *sources = calculation->sources;
    if (isa_operation(instruction->opcode)->is_comparison)
        return (struct verdict){.is_flag_undefined = is_comparison_undefined(calculation)};
    bool is_any_undefined = sources[0].undefined | sources[1].undefined | sources[2].undefined;
    if (!has_rule(instruction) || !is_any_undefined)
        return (struct verdict){is_any_undefined ? low_bits(calculation->width) : 0, is_any_undefined, false};
    bool is_carry_undefined;
    struct inputs in = inputs_of(calculation, &is_carry_undefined);
    if (cancels(instruction))
        in.a = in.b = known(0);
    struct verdict verdict = apply_rule(rule->apply, &in);
    verdict.is_copy = only_copies(rule, &in);
    return verdict;
}

bool is_integer_arithmetic(const struct instruction *instruction) {
    rule_function *apply = rules[instruction->opcode].apply;
    if (isa_operation(instruction->opcode)->is_comparison)
        return !is_float(instruction->operands[ROLE_SRC0].type) && !reads_one_register_twice(instruction);
    return has_rule(instruction) && !cancels(instruction) &&
           (apply == add || apply == subtract || apply == shift_add || apply == add_shift ||
            apply == xor_add || apply == multiply_add || apply == multiply_high || apply == dot_product);
}

static inline void take_value(struct bits *bits, const struct lane_values *values, size_t lane) {
    if (values->low)
        bits->value =
            (values->low[lane] | (values->high ? (uint64_t)values->high[lane] << 32 : 0)) >> values->shift &
            values->mask;
}

// The common rules each get a copy of this loop, with the rule inlined.
static inline __attribute__((always_inline)) void
apply_to_lanes(rule_function *apply, const struct calculation *calculation,
               const struct lane_values values[3], uint64_t lanes, struct lane_verdicts *verdicts) {
    bool is_carry_undefined, is_reversed = reverses_sources(calculation->instruction->opcode);
    struct inputs in = inputs_of(calculation, &is_carry_undefined);
    FOR_EACH_LANE (lane, lanes) {
        take_value(&in.a, &values[is_reversed], lane);
        take_value(&in.b, &values[!is_reversed], lane);
        take_value(&in.c, &values[2], lane);
        struct verdict verdict = apply_rule(apply, &in);
        verdicts->undefined[lane] = verdict.undefined;
        verdicts->any_undefined |= verdict.undefined;
        verdicts->flags |= (uint64_t)verdict.is_flag_undefined << lane;
    }
}

static uint64_t undefined_comparisons(const struct calculation *calculation,
                                      const struct lane_values values[3], uint64_t lanes) {
    struct bits a = calculation->sources[0], b = calculation->sources[1];
    unsigned outcomes = isa_operation(calculation->instruction->opcode)->outcomes;
    uint64_t sign = compared_sign(calculation), flags = 0;
    FOR_EACH_LANE (lane, lanes) {
        take_value(&a, &values[0], lane);
        take_value(&b, &values[1], lane);
        flags |= (uint64_t)may_go_either_way(outcomes, possible_outcomes(a, b, sign)) << lane;
    }
    return flags;
}

void judge_lanes(const struct calculation *calculation, const struct lane_values values[3], uint64_t lanes,
                 struct lane_verdicts *verdicts) {
    rule_function *apply = rules[calculation->instruction->opcode].apply;
    verdicts->any_undefined = verdicts->flags = 0;
    if (!apply)
        verdicts->flags = undefined_comparisons(calculation, values, lanes);
    else if (apply == add)
        apply_to_lanes(add, calculation, values, lanes, verdicts);
    else if (apply == multiply_add)
        apply_to_lanes(multiply_add, calculation, values, lanes, verdicts);
    else
        apply_to_lanes(apply, calculation, values, lanes, verdicts);
}

// The bits of each source whose values matter, in the order in which the rule takes its sources.
struct consulted {
    uint64_t a, b, c;
};

static const struct consulted all_values = {UINT64_MAX, UINT64_MAX, UINT64_MAX}, no_values = {0};

static struct consulted consulted_by_table(unsigned table, uint64_t undefined, unsigned width) {
    if (table == A || table == (uint8_t)~A || (table == (A ^ B) && undefined == low_bits(width)))
        return no_values;
    return (struct consulted){undefined, undefined, undefined};
}

// If one factor is wholly undefined, the lowest bit that can be set in the other says how much of the product
// is.
static struct consulted consulted_by_product(const struct inputs *in) {
    uint64_t all = low_bits(in->width);
    if (in->c.undefined == all)
        return no_values;
    struct bits other = in->a.undefined == all ? in->b : in->a;
    if (in->parameter < in->width || in->c.undefined || (in->a.undefined != all && in->b.undefined != all))
        return all_values;
    uint64_t up_to_lowest = most(other) ^ (most(other) - 1);
    return (struct consulted){up_to_lowest, up_to_lowest, 0};
}

static struct consulted consulted_by_rule(const struct bit_rule *rule, const struct inputs *in) {
    rule_function *apply = rule->apply;
    uint64_t undefined = in->a.undefined | in->b.undefined | in->c.undefined, all = low_bits(in->width);
    if (apply == bitwise || apply == by_own_table)
        return consulted_by_table(truth_table_of(rule, in->instruction), undefined, in->width);
    if (apply == pack || apply == convert_pair || apply == convert_byte || apply == reverse)
        return no_values;
    if ((apply == shift || apply == extract) && !in->b.undefined)
        return (struct consulted){0, UINT64_MAX, UINT64_MAX};
    if (apply == shift_or && !in->b.undefined) {
        unsigned by = in->b.value % in->width;
        return (struct consulted){in->c.undefined >> by, UINT64_MAX, in->a.undefined << by};
    }
    if (apply == align || apply == permute || (apply == choose && !in->c.undefined))
        return (struct consulted){0, 0, UINT64_MAX};
    if ((apply == add || apply == subtract) && is_undefined_upwards(undefined, in->width))
        return no_values;
    if ((apply == shift_add || apply == xor_add) && in->c.undefined == all)
        return no_values;
    return apply == multiply_add ? consulted_by_product(in) : all_values;
}

void find_consulted_bits(const struct calculation *calculation, uint64_t consulted[3]) {
    const struct instruction *instruction = calculation->instruction;
    const struct bit_rule *rule = &rules[instruction->opcode];
    const struct bits *sources = calculation->sources;
    bool is_reversed = reverses_sources(calculation->instruction->opcode);
    struct inputs in = inputs_of(calculation, NULL);
    struct consulted bits = no_values;
    bool is_any_undefined = sources[0].undefined | sources[1].undefined | sources[2].undefined;
    if (is_any_undefined && isa_operation(instruction->opcode)->is_comparison)
        bits = is_float(instruction->operands[ROLE_SRC0].type) ? no_values : all_values;
    else if (is_any_undefined && has_rule(instruction))
        bits = consulted_by_rule(rule, &in);
    consulted[is_reversed] = bits.a & ~sources[is_reversed].undefined;
    consulted[!is_reversed] = bits.b & ~sources[!is_reversed].undefined;
    consulted[2] = bits.c & ~sources[2].undefined;
}

bool depends_on_lane_number(enum isa_opcode opcode) {
    return rules[opcode].apply == count_below;
}
