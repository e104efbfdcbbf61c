// A wave's recent instructions, and whether the next comes too soon after one of them. Watching a run and
// proving it both go by this.
#ifndef SIM_CHECK_HAZARD_WINDOW_H
#define SIM_CHECK_HAZARD_WINDOW_H

#include "sim/check/group_pool.h"
#include "sim/check/hazard/hazard.h"

// More than any rule's wait states.
enum { WINDOW = 32 };

// What the check has worked out about one instruction. Each mask has a bit for each rule of the target.
struct entry {
    uint64_t as_first, as_second;
    uint8_t wait_states; // that it provides
    uint8_t reach;       // the most wait states that a rule needs after it
    bool replaces_exec;  // SALU writes both halves
    struct hazard_facts facts;
};

struct recent {
    uint64_t as_first;
    uint64_t end, expiry; // on the wave's clock
    uint64_t pc;
    struct hazard_facts facts;
};

struct wave_window {
    uint64_t clock;            // in wait states
    unsigned oldest, next;     // these only grow, and are taken modulo the ring's size
    uint64_t open_rules;       // at least the rules that start with an instruction in the ring
    uint64_t exec_replaced_at; // when SALU last wrote both halves of EXEC
    uint32_t last_traits;
    uint32_t vskip; // before the s_setreg that is running
    struct clause clause;
    struct recent ring[WINDOW];
};

struct run {
    struct group_pool pool;
    const struct isa_target *target;
    const struct hazard_rule *rules[MAX_RULES];
    unsigned rule_count;
    unsigned longest_nop;
    bool replays_clauses;
};

struct shortfall {
    const struct hazard_rule *rule;
    uint64_t pc;
    unsigned needed, missing;
    bool is_exec_replaced; // so the second does not depend on the first, as the manuals' rules assume
};

static inline bool is_warning(const struct shortfall *shortfall) {
    return shortfall->rule->is_warning || shortfall->is_exec_replaced;
}

struct entry describe_for_hazards(const struct run *run, const struct instruction *instruction,
                                  const struct register_uses *uses);
// Adds the rules that the entry's facts fit.
void match_rules(const struct run *run, struct entry *entry);

// Replaces `worst` if the pair falls further short. The second comes at `clock`, after an instruction with
// `last_traits`.
void find_shortfall(const struct run *run, const struct recent *first, const struct entry *second,
                    uint64_t clock, uint32_t last_traits, uint64_t exec_replaced_at, struct shortfall *worst);
// Its rule is NULL if the instruction may come now.
struct shortfall worst_shortfall(const struct run *run, struct wave_window *wave, const struct entry *entry);

// MFMAs finish in order, so only the last to use some registers counts.
void supersede_matrices(struct wave_window *wave, const struct hazard_facts *facts);

// Entries that the ring has overwritten have expired, since it is longer than any rule's wait.
static inline void drop_expired(struct wave_window *wave) {
    if (wave->next - wave->oldest > WINDOW)
        wave->oldest = wave->next - WINDOW;
    while (wave->oldest != wave->next && wave->ring[wave->oldest % WINDOW].expiry <= wave->clock)
        wave->oldest++;
}

static inline struct recent as_recent(const struct entry *entry, uint64_t pc, uint64_t end) {
    return (struct recent){entry->as_first, end, end + entry->reach, pc, entry->facts};
}

static inline void add_recent(struct wave_window *wave, const struct entry *entry, uint64_t pc,
                              uint64_t end) {
    wave->open_rules |= entry->as_first;
    wave->ring[wave->next++ % WINDOW] = as_recent(entry, pc, end);
}

static inline void advance_window(struct wave_window *wave, const struct entry *entry, uint64_t pc) {
    wave->clock += entry->wait_states;
    wave->last_traits = entry->facts.traits;
    if (entry->replaces_exec)
        wave->exec_replaced_at = wave->clock;
    if (entry->as_first && entry->facts.traits & IS_MFMA)
        supersede_matrices(wave, &entry->facts);
    if (entry->as_first)
        add_recent(wave, entry, pc, wave->clock);
}

// proof.c
observer_proof prove_wait_states;

#endif
