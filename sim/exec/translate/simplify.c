// Replaces the ops of a vector instruction by cheaper ones that give the same bits. Most of it serves the
// 64-bit arithmetic that compilers emit for addresses.
#include "sim/exec/translate/translator.h"

static void replace(struct translator *translator, struct op *op, unsigned operation) {
    change_op(op, semantics_of(translator, operation)->info);
}

static bool runs(const struct translator *translator, const struct op *op, unsigned operation) {
    return op->info == semantics_of(translator, operation)->info;
}

// Many hosts shift all elements by one count faster than each by its own.
static void fix_shift_count(struct translator *translator, struct op *op) {
    static const struct {
        unsigned general, near;
        unsigned count_source, width;
    } forms[] = {
        {OP_V_LSHL_B32, MICRO_LSHL_NEAR, 1, 32},         {OP_V_LSHR_B32, MICRO_LSHR_NEAR, 1, 32},
        {OP_V_ASHR_I32, MICRO_ASHR_NEAR, 1, 32},         {OP_V_LSHL_ADD_U32, MICRO_LSHL_ADD_NEAR, 1, 32},
        {OP_V_ALIGNBIT_B32, MICRO_ALIGNBIT_NEAR, 2, 32}, {OP_V_LSHL_B64, MICRO_LSHL_64_NEAR, 1, 64},
        {OP_V_LSHR_B64, MICRO_LSHR_64_NEAR, 1, 64},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const struct source *source = &op->sources[forms[i].count_source];
        uint32_t count = source->constant % forms[i].width;
        if (source->slot == SLOT_ZERO && count >= 1 && count <= 31 &&
            runs(translator, op, forms[i].general)) {
            op->immediate = count;
            replace(translator, op, forms[i].near);
            return;
        }
    }
}

static bool reads_pair(const struct op *op, unsigned slot) {
    return op->sources[0].slot - slot < 2 || op->sources[1].slot - slot < 2;
}

// An add and the add with carry after it become one op, if nothing reads the second carry.
static void join_halves(struct translator *translator, struct op *high, unsigned low_half, unsigned joined) {
    struct op *low = high - 1;
    unsigned carry = high->mask_dst;
    if (high == translator->ops || !runs(translator, low, low_half) || low->mask_dst != carry ||
        high->sources[FLAG_SOURCE].slot != carry || low->lanes != high->lanes || reads_pair(high, carry) ||
        !low->sources[1].is_row || !high->sources[1].is_row)
        return;
    replace(translator, low, joined);
}

static void drop_unused_carry(struct translator *translator, struct op *op) {
    static const struct {
        unsigned with_carry, without;
        unsigned low_half, joined; // 0 unless it is the high half of a pair
    } forms[] = {
        {OP_V_ADD_CO_U32, OP_V_ADD_U32, 0, 0},
        {OP_V_SUB_CO_U32, OP_V_SUB_U32, 0, 0},
        {OP_V_ADDC_CO_U32, MICRO_ADD_FLAG, OP_V_ADD_CO_U32, MICRO_ADD_HALVES},
        {OP_V_SUBB_CO_U32, MICRO_SUBTRACT_FLAG, OP_V_SUB_CO_U32, MICRO_SUBTRACT_HALVES},
        {OP_V_MAD_U64_U32, MICRO_MAD_U64, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!runs(translator, op, forms[i].with_carry))
            continue;
        if (!mask_is_unused(translator, op->mask_dst))
            return;
        if (forms[i].joined)
            join_halves(translator, op, forms[i].low_half, forms[i].joined);
        replace(translator, op, forms[i].without);
        op->mask_dst = SLOT_DISCARD;
        return;
    }
}

void simplify_last_op(struct translator *translator) {
    struct op *op = &translator->ops[translator->op_count - 1];
    if (op->mask_dst != SLOT_DISCARD && op->dst != SLOT_DISCARD)
        drop_unused_carry(translator, op);
    else if (operand_in(translator, ROLE_DST)->dwords == 2 && runs(translator, op, OP_V_LSHL_ADD_U64) &&
             op->sources[1].slot == SLOT_ZERO && !op->sources[1].constant)
        replace(translator, op, MICRO_ADD_64);
    else
        fix_shift_count(translator, op);
}
