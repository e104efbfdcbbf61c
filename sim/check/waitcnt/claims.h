// The registers that a wave's unfinished operations have yet to write or read, and the rules for using them.
// Watching a run and proving it both go by these.
#ifndef SIM_CHECK_WAITCNT_CLAIMS_H
#define SIM_CHECK_WAITCNT_CLAIMS_H

#include "sim/check/waitcnt/masks.h"
#include "sim/check/waitcnt/waitcnt.h"

// More than the counters can count. If a wave has more claims, the oldest is forgotten.
enum { MAX_CLAIMS = 192 };

// A quick test for overlap: two words for scalar registers, and two that vector registers share.
struct register_filter {
    uint64_t words[4];
};

// Registers that an operation has yet to write, or to read.
struct claim {
    struct footprint footprint;
    struct register_filter filter;
    struct ticket ticket;  // the end of the operation
    struct ticket reading; // for registers that it reads: the end of that. Otherwise the same.
    uint64_t pc;
    bool is_source;
    uint64_t cause;          // that of an earlier finding whose fix would settle this claim too, or 0
    struct lane_masks masks; // only in a proof
};

struct wave_claims {
    struct register_filter results, sources;
    unsigned count;
    struct claim claims[MAX_CLAIMS];
};

// What the check has worked out about one instruction.
struct entry {
    struct register_filter used, written;
    struct wait wait;
    bool waits;
    bool is_operation;           // one that a counter counts
    uint8_t queue, source_queue; // either may be QUEUE_NONE
    bool is_flat, uses_lds;
    bool may_go_to_lds; // it is flat, and there is LDS; without any, such an address is the bounds check's
                        // matter
    struct footprint result; // an operation has at most one; the count is 0 without it
};

// The uses of one instruction that come too early. The claim is the one that needs the strictest wait.
struct conflict {
    const struct claim *claim;
    gcnsim_register reg;
    uint64_t lanes;
    bool is_write;
    struct wait wait;
};

static inline uint64_t in_both(const struct register_filter *a, const struct register_filter *b) {
    uint64_t common = 0;
    for (unsigned i = 0; i < COUNT_OF(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common;
}

static inline void merge_filter(struct register_filter *all, const struct register_filter *more) {
    for (unsigned i = 0; i < COUNT_OF(all->words); i++)
        all->words[i] |= more->words[i];
}

static inline void add_to_filters(struct wave_claims *wave, const struct claim *claim) {
    merge_filter(claim->is_source ? &wave->sources : &wave->results, &claim->filter);
}

static inline bool may_conflict(const struct wave_claims *wave, const struct register_filter *used,
                                const struct register_filter *written) {
    return wave->count && in_both(used, &wave->results) | in_both(written, &wave->sources);
}

static inline void add_claim(struct wave_claims *wave, struct claim claim) {
    if (wave->count == MAX_CLAIMS)
        memmove(wave->claims, wave->claims + 1, --wave->count * sizeof *wave->claims);
    wave->claims[wave->count++] = claim;
    add_to_filters(wave, &claim);
}

void add_to_filter(struct register_filter *filter, gcnsim_register reg);
void drop_settled_claims(struct wave_claims *wave, const struct progress *progress);

// `entry` starts as zeros. The functions after this one take it as the event's note.
void describe_for_waits(const struct dispatch *dispatch, const struct instruction_event *event,
                        struct entry *entry);

// Its claim is NULL if all is well. `reaches_lds` is for a flat instruction.
struct conflict find_conflict(const struct dispatch *dispatch, const struct wave_claims *wave,
                              const struct progress *progress, const struct instruction_event *event,
                              bool reaches_lds);

// Counts an operation, and claims its registers. Its accesses to LDS go into `history`, unless that is NULL.
void issue_and_claim(struct wave_claims *wave, struct progress *progress, struct wait limits,
                     const struct instruction_event *event, uint64_t flat_lds_lanes,
                     struct lds_history *history);

// proof.c
observer_proof prove_waits;

#endif
