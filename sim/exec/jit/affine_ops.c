// Rewrites arithmetic on affine rows as scalar ops, and accesses through them as ranges.
#include "sim/exec/jit/specialiser.h"
#include "sim/exec/memory/access.h"

enum { TERMS = 3, SECOND = 1 << 1, THIRD = 1 << 2, LAST_LANE = WAVE_LANES - 1 };

// An op that multiplies its first source by a constant, and adds others and any carry that it takes.
static const struct rule_of_sum {
    unsigned operation;
    enum { BY_ONE, BY_SECOND, SHIFT_BY_IMMEDIATE, SHIFT_BY_SECOND } factor;
    unsigned addends; // a bit for each source
} rules[] = {
    {OP_V_MOV_B32, BY_ONE, 0},
    {OP_V_MOV_B64, BY_ONE, 0},
    {OP_V_ADD_U32, BY_ONE, SECOND},
    {OP_V_ADD3_U32, BY_ONE, SECOND | THIRD},
    {OP_V_ADD_CO_U32, BY_ONE, SECOND},
    {OP_V_ADDC_CO_U32, BY_ONE, SECOND},
    {MICRO_ADD_HALVES, BY_ONE, SECOND},
    {MICRO_ADD_FLAG, BY_ONE, SECOND},
    {MICRO_ADD_64, BY_ONE, THIRD},
    {OP_V_MUL_LO_U32, BY_SECOND, 0},
    {MICRO_MAD_U64, BY_SECOND, THIRD},
    {MICRO_LSHL_NEAR, SHIFT_BY_IMMEDIATE, 0},
    {MICRO_LSHL_64_NEAR, SHIFT_BY_IMMEDIATE, 0},
    {MICRO_LSHL_ADD_NEAR, SHIFT_BY_IMMEDIATE, THIRD},
    {OP_V_LSHL_ADD_U64, SHIFT_BY_SECOND, THIRD},
};

// One dword of a result: terms[0] * factor + terms[1] + terms[2]. Each comes from the source beside it.
struct sum {
    struct source sources[TERMS];
    struct affine terms[TERMS];
    uint32_t factor;
    uint64_t stride;
};

static void merge_ops(struct op_set *all, const struct op_set *more) {
    for (size_t i = 0; i < COUNT_OF(all->words); i++)
        all->words[i] |= more->words[i];
}

static const struct rule_of_sum *rule_for(const struct specialiser *specialiser, const struct op *op) {
    for (const struct rule_of_sum *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (op->info == info_of(specialiser, rule->operation))
            return rule;
    return NULL;
}

static bool find_factor(const struct rule_of_sum *rule, const struct op *op, uint32_t *factor) {
    uint32_t second = (uint32_t)op->sources[1].constant;
    *factor = rule->factor == BY_ONE               ? 1
              : rule->factor == BY_SECOND          ? second
              : rule->factor == SHIFT_BY_IMMEDIATE ? 1U << op->immediate
                                                   : 1U << (second & 7);
    return (rule->factor != BY_SECOND && rule->factor != SHIFT_BY_SECOND) || op->sources[1].slot == SLOT_ZERO;
}

// Describes dword `dword` of an op's result, without any carry into it. Returns false unless it is affine.
static bool find_sum(const struct specialiser *specialiser, const struct op *op, unsigned dword,
                     struct sum *sum) {
    const struct rule_of_sum *rule = rule_for(specialiser, op);
    *sum = (struct sum){.sources = {constant(0), constant(0), constant(0)}};
    if (!rule || !find_factor(rule, op, &sum->factor))
        return false;
    for (unsigned i = 0, count = 0; i < MAX_SOURCES; i++)
        if (!i || rule->addends >> i & 1)
            sum->sources[count++] =
                dword && op->sources[i].is_narrow ? constant(0) : dword_of(op->sources[i], dword);
    for (unsigned i = 0; i < TERMS; i++) {
        if (!find_affine(specialiser, sum->sources[i], &sum->terms[i]))
            return false;
        sum->stride += (uint64_t)sum->terms[i].stride * (i ? 1 : sum->factor);
    }
    return sum->stride <= INT32_MAX / LAST_LANE;
}

static void settle_sum(struct specialiser *specialiser, struct sum *sum) {
    for (unsigned i = 0; i < TERMS; i++)
        settle_affine(specialiser, sum->sources[i], &sum->terms[i]);
}

static bool is_constant(struct source source) {
    return source.slot == SLOT_ZERO;
}

// Returns the 64-bit sum for the first lane. A guard checks that no lane's low dword comes within `margin` of
// overflowing, so the high dword is the same for all.
static struct source calculate_base(struct specialiser *specialiser, const struct sum *sum, uint32_t margin) {
    uint64_t known = 0, span = sum->stride * LAST_LANE + margin;
    bool are_all_known = true;
    for (unsigned i = 0; i < TERMS; i++) {
        known += sum->terms[i].base.constant * (i ? 1 : sum->factor);
        are_all_known &= is_constant(sum->terms[i].base);
    }
    if (are_all_known && !span)
        return constant(known);
    struct op *op = add_new_op(specialiser, span ? &guarded_affine_sum : &affine_sum);
    for (unsigned i = 0; i < TERMS; i++)
        op->sources[i] = in_slot(sum->terms[i].base.slot);
    op->sources[1].constant = known;
    op->sources[FLAG_SOURCE].constant = span;
    op->immediate = sum->factor;
    op->dst = (uint16_t)new_affine_slot(specialiser);
    if (span)
        guard_affine_op(specialiser, op);
    return in_slot(op->dst);
}

static void add_origins(const struct specialiser *specialiser, const struct sum *sum,
                        struct op_set *origins) {
    origins->words[specialiser->index / 64] |= lane_bit(specialiser->index % 64);
    for (unsigned i = 0; i < TERMS; i++)
        merge_ops(origins, &sum->terms[i].origins);
}

// Gives the low dword of a sum, and what carries out of it.
static void calculate(struct specialiser *specialiser, const struct sum *sum, struct affine *low,
                      struct affine *carry) {
    struct source pair = calculate_base(specialiser, sum, 0);
    *low = (struct affine){.base = dword_of(pair, 0), .stride = (uint32_t)sum->stride};
    add_origins(specialiser, sum, &low->origins);
    *carry = (struct affine){dword_of(pair, 1), 0, low->origins};
}

// An op that takes a carry has two sources, so the carry is its last term.
static bool take_carry(const struct affine_state *state, const struct op *op, struct sum *sum) {
    if (!(op->info->shape & TAKES_FLAG))
        return true;
    sum->terms[TERMS - 1] = state->carry;
    return state->has_carry && state->carry_slot == op->sources[FLAG_SOURCE].slot;
}

static void write_carry(struct specialiser *specialiser, const struct op *op, struct affine carry) {
    struct op *write = add_new_op(specialiser, info_of(specialiser, MICRO_SCALAR_NEGATE));
    write->dst = op->mask_dst;
    write->sources[0] = carry.base;
    specialiser->affine.has_carry = true;
    specialiser->affine.carry_slot = op->mask_dst;
    specialiser->affine.carry = carry;
}

// The high half is that of a 64-bit result, or else the op that the low half carries on to. It must be
// uniform, so that no guard comes between the two.
static bool find_high_half(const struct specialiser *specialiser, const struct op *op, struct sum *high) {
    if (op->info->shape & QWORD)
        return find_sum(specialiser, op, 1, high) && !high->stride;
    return op[1].sources[0].slot != op->dst && op[1].sources[1].slot != op->dst &&
           find_sum(specialiser, op + 1, 0, high) && !high->stride;
}

static bool rewrite_sum(struct specialiser *specialiser, const struct op *op) {
    bool has_high = op->info->shape & (QWORD | CARRIES_ON), writes_mask = !has_high && op->info->shape & MASK;
    struct sum low, high;
    if (!find_sum(specialiser, op, 0, &low) || !take_carry(&specialiser->affine, op, &low) ||
        (has_high && !find_high_half(specialiser, op, &high)) || (writes_mask && op->mask_dst == REG_EXEC) ||
        !assume_all_lanes(specialiser))
        return false;
    settle_sum(specialiser, &low);
    if (has_high)
        settle_sum(specialiser, &high);
    struct affine result, carry, upper;
    calculate(specialiser, &low, &result, &carry);
    if (has_high) {
        high.terms[TERMS - 1] = carry;
        calculate(specialiser, &high, &upper, &carry);
    }
    set_affine(specialiser, op->dst, result);
    if (has_high)
        set_affine(specialiser, op->info->shape & QWORD ? op->dst + WAVE_LANES : op[1].dst, upper);
    if (writes_mask)
        write_carry(specialiser, op, carry);
    return true;
}

// Compilers extend an index with a mask of low bits, or by spreading its sign. If it is at most `largest`,
// the mask changes nothing and the sign is zero.
static bool rewrite_extension(struct specialiser *specialiser, const struct op *op, struct source index,
                              uint32_t largest, bool gives_zero) {
    struct sum sum = {.sources = {dword_of(index, 0), constant(0), constant(0)},
                      .terms = {{.stride = 0}, {.base = constant(0)}, {.base = constant(0)}},
                      .factor = 1};
    if (!find_affine(specialiser, sum.sources[0], sum.terms) ||
        (uint64_t)sum.terms->stride * LAST_LANE > largest || !assume_all_lanes(specialiser))
        return false;
    sum.stride = sum.terms->stride;
    settle_sum(specialiser, &sum);
    struct affine result = {.base = dword_of(calculate_base(specialiser, &sum, ~largest), 0),
                            .stride = sum.terms->stride};
    if (gives_zero)
        result = (struct affine){.base = constant(0)};
    add_origins(specialiser, &sum, &result.origins);
    set_affine(specialiser, op->dst, result);
    return true;
}

static bool may_rewrite(const struct specialiser *specialiser, const struct op *op) {
    return specialiser->index < specialiser->block->allowed.affine && has_affine_room(specialiser) &&
           (op->lanes == REG_EXEC || op->lanes == SLOT_ALL_LANES);
}

bool rewrite_arithmetic(struct specialiser *specialiser) {
    const struct op *op = original_op(specialiser);
    uint32_t mask = (uint32_t)op->sources[0].constant;
    if (!may_rewrite(specialiser, op) ||
        !(specialiser->affine.wanted.words[specialiser->index / 64] >> specialiser->index % 64 & 1))
        return false;
    if (op->info == info_of(specialiser, OP_V_AND_B32) && is_constant(op->sources[0]) && !(mask & (mask + 1)))
        return rewrite_extension(specialiser, op, op->sources[1], mask, false);
    if (op->info == info_of(specialiser, MICRO_ASHR_NEAR) && op->immediate == 31)
        return rewrite_extension(specialiser, op, op->sources[0], INT32_MAX, true);
    return rewrite_sum(specialiser, op);
}

static bool may_be_range(const struct access *access) {
    return access->kind != ACCESS_ATOMIC && !(access->ignored_bits & access->size) &&
           (access->family == FAMILY_DS || access->family == FAMILY_GLOBAL || access->family == FAMILY_FLAT);
}

bool rewrite_access(struct specialiser *specialiser) {
    const struct op *op = original_op(specialiser);
    const struct access *access = op->access;
    struct source address = op->sources[ADDRESS_SOURCE];
    struct source upper = access->has_wide_address ? dword_of(address, 1) : constant(0);
    struct affine low, high;
    if (!may_rewrite(specialiser, op) || !may_be_range(access) || !find_affine(specialiser, address, &low) ||
        low.stride != access->size || !find_affine(specialiser, upper, &high) || high.stride ||
        !assume_all_lanes(specialiser))
        return false;
    settle_affine(specialiser, address, &low);
    settle_affine(specialiser, upper, &high);
    merge_ops(&specialiser->affine.useful, &low.origins);
    merge_ops(&specialiser->affine.useful, &high.origins);
    if (access->kind == ACCESS_STORE)
        materialise(specialiser, op->sources[DATA_SOURCE].slot, dwords_of_access(access));
    struct op *range = add_copy(specialiser, op);
    unsigned first = access->family == FAMILY_DS ? MICRO_LDS_RANGE : MICRO_GLOBAL_RANGE;
    change_op(range, info_of(specialiser, first + transfer_for(access)));
    range->sources[ADDRESS_SOURCE] = low.base;
    range->sources[HIGH_ADDRESS_SOURCE] = high.base;
    guard_affine_op(specialiser, range);
    if (access->kind == ACCESS_LOAD)
        forget_rows(&specialiser->affine, op->dst, dwords_of_access(access));
    return true;
}
