// Sets of scalar slots, to tell whether two ops may change places.
#ifndef SIM_EXEC_JIT_SLOT_SET_H
#define SIM_EXEC_JIT_SLOT_SET_H

#include "sim/exec/op.h"

struct slot_set {
    uint64_t words[SCALAR_SLOT_COUNT / 64];
};

// What one op or several do with scalars.
struct scalar_uses {
    struct slot_set reads, writes;
};

// Rows are left out, and so are the slots whose values never change or never matter.
static inline void add_slots(struct slot_set *set, unsigned first, unsigned count) {
    if (first >= SCALAR_SLOT_COUNT || (first >= SLOT_ZERO && first < SLOT_FIRST_TEMPORARY))
        return;
    for (unsigned slot = first; slot < first + count; slot++)
        set->words[slot / 64] |= lane_bit(slot % 64);
}

static inline bool has_slot(const struct slot_set *set, unsigned slot) {
    return slot < SCALAR_SLOT_COUNT && set->words[slot / 64] >> slot % 64 & 1;
}

static inline bool overlap(const struct slot_set *a, const struct slot_set *b) {
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common;
}

static inline bool depend(const struct scalar_uses *a, const struct scalar_uses *b) {
    return overlap(&a->writes, &b->reads) || overlap(&a->reads, &b->writes) ||
           overlap(&a->writes, &b->writes);
}

static inline bool is_temporary_row(unsigned slot) {
    return slot >= SLOT_FIRST_TEMPORARY_ROW && slot < SLOT_FIRST_VGPR;
}

// Adds the uses of an op of KIND_SCALAR or KIND_LANEWISE. Compiled code may fill a temporary only for EXEC.
static inline void add_scalar_uses(struct scalar_uses *uses, const struct op *op) {
    const struct op_info *info = op->info;
    for (unsigned i = 0; i < info->source_count; i++)
        add_slots(&uses->reads, op->sources[i].slot, op->sources[i].is_narrow ? 1 : info->source_dwords);
    if (info->kind == KIND_SCALAR) {
        add_slots(&uses->writes, op->dst, result_dwords(info));
        add_slots(&uses->writes, SLOT_SCC, op->replaces_scc);
        add_slots(&uses->writes, REG_EXEC, info->shape & WRITES_EXEC ? 2 : 0);
        return;
    }
    add_slots(&uses->reads, op->lanes, 2);
    add_slots(&uses->reads, REG_EXEC, is_temporary_row(op->dst) ? 2 : 0);
    add_slots(&uses->reads, op->sources[FLAG_SOURCE].slot, info->shape & TAKES_FLAG ? 2 : 0);
    add_slots(&uses->writes, op->mask_dst, info->shape & MASK ? 2 : 0);
}

#endif
