// Takes the observers out of a run that can prove that they would find nothing in it.
#ifndef SIM_EXEC_OBSERVE_PROOFS_H
#define SIM_EXEC_OBSERVE_PROOFS_H

#include "sim/exec/dispatch.h"
#include "sim/flow/graph.h"
#include "sim/support/hash_map.h"

// The verdicts on the kernels and shaders of one loaded code object. It starts as zeros.
struct proofs {
    struct hash_map entries;
};

struct flow_source flow_source_of(const struct dispatch *dispatch);

// Call this after observers_start_run. A proof is tried only if the dispatch, and earlier ones with the same
// entry, do enough work to pay for it. If memory runs out, the observers just stay.
void drop_proved_observers(struct proofs *proofs, struct dispatch *dispatch);
// Counts the work of a finished dispatch towards the proofs of later ones.
void count_work_for_proofs(struct proofs *proofs, const struct dispatch *dispatch,
                           const struct outcome *outcome);
void proofs_release(struct proofs *proofs);

#endif
