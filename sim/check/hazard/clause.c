// With XNACK on, a page fault repeats a whole clause, so no instruction in it may overwrite a source.
#include "sim/check/hazard/hazard.h"
#include "sim/check/mention.h"

// Returns whether a register is now both read and written.
static bool add_to_clause(struct clause *clause, const struct hazard_facts *facts) {
    for (const struct hazard_operand *operand = facts->operands;
         operand < facts->operands + facts->operand_count; operand++) {
        bool is_result = operand->uses & (VECTOR_RESULT | SCALAR_RESULT);
        clause->has_results |= is_result;
        for (unsigned number = operand->first; number < operand->end; number++)
            (is_result ? clause->written : clause->read)[number / 64] |= UINT64_C(1) << number % 64;
    }
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(clause->read); i++)
        common |= clause->read[i] & clause->written[i];
    return common;
}

bool extend_clause(struct clause *clause, const struct hazard_facts *facts) {
    uint32_t kind = facts->traits & (IS_SMEM | IS_VMEM);
    if (kind != clause->kind)
        *clause = (struct clause){.kind = kind};
    bool follows_load = clause->has_results;
    return !kind || !add_to_clause(clause, facts) || !follows_load;
}

void follow_clause(struct clause *clause, const struct hazard_facts *facts,
                   const struct instruction_event *event) {
    if (!extend_clause(clause, facts)) {
        struct finding_site site = site_of(event, ERROR_RULE("hazard", "xnack-clause"), 0);
        site.cause = CAUSE_IS_RULE;
        note_finding(
            site,
            "1 wait state is missing after %s: an XNACK repeats these memory instructions together, but "
            "they overwrite their own sources; put s_nop 0 first",
            cite_instruction(dispatch_of(event->wave), clause->last_pc).text);
        *clause = (struct clause){.kind = clause->kind};
        add_to_clause(clause, facts);
    }
    clause->last_pc = event->pc;
}
