// The one interface through which checks, traces, profiles and callers watch a run. An observed workgroup
// runs in batches where all observers allow that, and otherwise one instruction at a time.
#ifndef SIM_EXEC_OBSERVE_OBSERVER_H
#define SIM_EXEC_OBSERVE_OBSERVER_H

#include "sim/effects/register_uses.h"
#include "sim/exec/observe/rule.h"
#include "sim/exec/wave.h"

#include <gcnsim/observer.h>

enum { MAX_OBSERVERS = 20, MAX_BATCH_LENGTH = 64 };

struct dispatch;
struct flow_graph;

// One instruction of one wave. The event and all that it points to are valid only during the hook.
struct instruction_event {
    const struct wave *wave;
    const struct instruction *instruction; // with M0's index applied, under s_set_gpr_idx_on
    const struct register_uses *uses;
    const char *text;
    uint64_t pc; // in guest memory
    uint64_t step;
    uint64_t exec; // as the instruction found it
    const gcnsim_access *accesses;
    size_t access_count;
    // Summaries of the same accesses, if fast paths made them all. Only `after` sees accesses of either form.
    const struct wave_access *wave_accesses;
    size_t wave_access_count;
    const void *note; // that the observer's `describe` has filled in
};

typedef void instruction_hook(void *state, const struct instruction_event *event);

typedef bool batch_hook(void *state, const struct wave *wave, const void *summary);

typedef bool observer_proof(void *run, const struct dispatch *dispatch, struct flow_graph *graph);

struct instruction_hooks {
    instruction_hook *before, *after;
    // These let an access or an s_waitcnt be in a batch, and are called there in place of the two above. Only
    // a store or an atomic to global memory can have the first. A wait's hook is put off until the next
    // access or the end of the batch. Neither is called for a scalar load from a constant region. A wave that
    // steps through such a batch gets the ordinary hooks, even if the observer's pass has succeeded.
    instruction_hook *before_in_batch, *after_in_batch;
};

// For an `after` hook, or NULL, that works the same in a batch.
static inline struct instruction_hooks after_access_hook(instruction_hook *hook) {
    return (struct instruction_hooks){.after = hook, .after_in_batch = hook};
}

// For a hook in a batch: the wave runs the rest of the batch step by step.
void doubt_batch(const struct instruction_event *event);

// A run is a launch, a draw or the life of a bare wave. Any hook may be NULL. Those of a workgroup are called
// on the thread that runs it, which may interleave it with others.
struct observer {
    // Called once before the run. `*run` starts as `context`; set it to the state for the run, or to NULL to
    // skip the run. `dispatch` is valid until end_run.
    gcnsim_status (*start_run)(void *context, const struct dispatch *dispatch, void **run,
                               gcnsim_error *error);
    // May be called after start_run. Returns true only if no path through the graph can give a finding. The
    // run then ends for this observer before any wave starts. The verdict also serves later runs, so it may
    // depend only on the code object and on what `struct premises` in proofs.c lists.
    observer_proof *prove;
    // Called once the waves have their registers. `*state` starts as `run`; set it to the state for the
    // workgroup, or to NULL to skip the workgroup. Returns false if memory runs out.
    bool (*start_group)(void *run, const struct workgroup *group, void **state);
    instruction_hook *before;
    // Not called for an instruction that stops the run, or that blocks and will be tried again.
    instruction_hook *after;
    // Chooses the hooks for one instruction, in place of `before` and `after`, and may fill in `note`, which
    // is `note_size` zeroed bytes that those hooks get as event->note. Each thread calls this when a run
    // first reaches the instruction, and again if MODE or the indexed registers differ. The result must not
    // depend on anything else in the wave. A hook must not keep a pointer to the note.
    struct instruction_hooks (*describe)(void *run, const struct instruction_event *event, void *note);
    size_t note_size;
    // Summarises a batch (see batch.h) in `summary`, which is `summary_size` zeroed bytes. Returns how many
    // of the first instructions the summary covers. The events are as for `describe`, and include an access
    // only if that has no hook or has one for batches. The summary may point to their notes only if
    // `summary_keeps_notes` is set, which costs memory.
    size_t (*summarize)(void *run, const struct instruction_event *events, size_t count, void *summary);
    // Called before a batch runs. It either has the effect of all hooks of the batch and returns true, or
    // returns false to have those hooks called. It must return false if they might find something.
    batch_hook *pass_batch;
    size_t summary_size;
    bool summary_keeps_notes;
    // Once a pass has succeeded for a wave, it would succeed again with no effect for those lanes or fewer,
    // until an ordinary hook is called or a batch is doubted. The engine then leaves it out.
    bool stays_passed;
    // Every wave that is alive has reached a barrier, and they are about to go on.
    void (*pass_barrier)(void *state, const struct workgroup *group);
    // The caller has written to a bare wave's registers or LDS between two steps.
    void (*wave_changed)(void *state, const struct wave *wave);
    // Also called for a workgroup that is abandoned because the run has stopped.
    void (*end_group)(void *state, const struct workgroup *group);
    // Called once the report is complete, for every run that was started and not skipped, however it ended.
    void (*end_run)(void *run, gcnsim_status status, const gcnsim_report *report);
    // Frees the context, when the observer leaves its simulator.
    void (*release)(void *context);
    bool needs_one_thread;
    bool takes_wave_accesses; // if an event has wave accesses, its list of accesses may be empty
    void *context;
};

// These serve as end_run and end_group where the state is one allocation.
void free_run_state(void *run, gcnsim_status status, const gcnsim_report *report);
void free_group_state(void *state, const struct workgroup *group);

// The observers that take part in a run.
struct observer_set {
    size_t count;
    struct {
        const struct observer *observer;
        void *run;
    } members[MAX_OBSERVERS];
    bool takes_wave_accesses; // every member does
    bool takes_batches;       // no member has hooks for every instruction
    uint64_t serial;          // differs from that of any earlier run that used the same translations
};

// A byte of LDS or of a work-item's private memory, by which a finding can name a variable.
struct finding_subject {
    gcnsim_space space; // GCNSIM_SPACE_GLOBAL if there is none
    uint64_t address;
    uint64_t pc; // for private memory: the instruction that touched it, from the code's base
};

// What a finding is about, and where. An error lets the run go on, and makes its status GCNSIM_FINDINGS.
struct finding_site {
    struct rule rule;
    const struct wave *wave;
    uint64_t pc, step, lanes;
    // Findings with the same rule and cause are merged into one. A cause is one of the constants below or any
    // other number, such as the address of the load that lacks a wait.
    uint64_t cause;
    uint64_t buffer; // the base of the region that the message names, or 0
    struct finding_subject subject;
};

enum {
    CAUSE_IS_SOURCE_LINE, // or the instruction, in code that has no line table
    CAUSE_IS_RULE,        // all findings of the rule merge, because one fix serves them all
};

// Reports a finding, from any thread. For each rule and instruction, the first occurrence in the lowest
// workgroup is kept, and the rest are counted.
__attribute__((format(printf, 2, 3))) void note_finding(struct finding_site site, const char *format, ...);

// A finding about the whole run, placed at its first instruction.
__attribute__((format(printf, 3, 4))) void note_run_finding(const struct dispatch *dispatch, struct rule rule,
                                                            const char *format, ...);

static inline struct finding_site site_of(const struct instruction_event *event, struct rule rule,
                                          uint64_t lanes) {
    return (struct finding_site){rule,        event->wave, event->pc,
                                 event->step, lanes,       .cause = CAUSE_IS_SOURCE_LINE};
}

#endif
