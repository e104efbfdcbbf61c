// The one interface through which checks, traces, profiles and callers watch a run. An observed workgroup
// goes instruction by instruction, and any other pays nothing for it.
#ifndef SIM_EXEC_OBSERVE_OBSERVER_H
#define SIM_EXEC_OBSERVE_OBSERVER_H

#include "sim/effects/register_uses.h"
#include "sim/exec/observe/rule.h"
#include "sim/exec/wave.h"

#include <gcnsim/observer.h>

enum { MAX_OBSERVERS = 16, MAX_BATCH_LENGTH = 32 };

struct dispatch;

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
    // The same accesses in short, if fast paths made them all.
    const struct wave_access *wave_accesses;
    size_t wave_access_count;
    const void *note; // that the observer's `describe` has filled in
};

typedef void instruction_hook(void *state, const struct instruction_event *event);

typedef bool batch_hook(void *state, const struct wave *wave, const void *summary);

struct instruction_hooks {
    instruction_hook *before, *after;
};

// A run is a launch, a draw or the life of a bare wave. Any hook may be NULL. Those of a workgroup are called
// on the thread that runs it, which may interleave it with others.
struct observer {
    // `*run` starts as `context`. Setting it to NULL sits the run out. The dispatch lasts until end_run.
    gcnsim_status (*start_run)(void *context, const struct dispatch *dispatch, void **run,
                               gcnsim_error *error);
    // Called once the waves have their registers. `*state` starts as `run`, and setting it to NULL sits the
    // workgroup out. Returns false without memory.
    bool (*start_group)(void *run, const struct workgroup *group, void **state);
    instruction_hook *before;
    // Left out for an instruction that stops the run, or that blocks and will be tried again.
    instruction_hook *after;
    // Chooses the two hooks above for one instruction, and fills in its note of `note_size` zeros. Each
    // thread calls it when a run first comes to the instruction, and again for another MODE or other
    // registers. Nothing else about the wave may count. The note may be gone once a hook returns.
    struct instruction_hooks (*describe)(void *run, const struct instruction_event *event, void *note);
    size_t note_size;
    // Fills in a summary of `summary_size` zeros for a stretch (see stretch.h), and returns for how many of
    // its first instructions it can. The events are as for `describe`. Their notes last as long as the
    // summary only with `summary_keeps_notes`, which costs memory.
    size_t (*summarize)(void *run, const struct instruction_event *events, size_t count, void *summary);
    // Called before the stretch runs. Does what the hooks of its instructions would, or else returns false to
    // have them called, as it must wherever they might find something.
    batch_hook *pass_batch;
    size_t summary_size;
    bool summary_keeps_notes;
    // Every wave that is alive has reached a barrier, and they are about to go on.
    void (*pass_barrier)(void *state, const struct workgroup *group);
    // The caller has written to a bare wave's registers or LDS between two steps.
    void (*wave_changed)(void *state, const struct wave *wave);
    // Also for a workgroup that is given up.
    void (*end_group)(void *state, const struct workgroup *group);
    // The report is complete. Called for every run that was started and not sat out, however it ended.
    void (*end_run)(void *run, gcnsim_status status, const gcnsim_report *report);
    // Frees the context, when the observer leaves its simulator.
    void (*release)(void *context);
    bool needs_one_thread;
    bool takes_wave_accesses; // where an event has them, it need not have the list too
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
    bool takes_wave_accesses; // they all do
    bool takes_batches;       // none has hooks for every instruction
    uint64_t serial;          // differs from that of any earlier run that used the same translations
};

// What a finding is about, and where. An error lets the run go on, and makes its status GCNSIM_FINDINGS.
struct finding_site {
    struct rule rule;
    const struct wave *wave;
    uint64_t pc, step, lanes;
    // The instructions of one rule and cause are reported as one finding. Any number will do, such as the
    // address of the load that lacks a wait.
    uint64_t cause;
    uint64_t buffer; // the base of the region that the message names, or 0
};

enum {
    CAUSE_IS_SOURCE_LINE, // or the instruction, in code that has no line table
    CAUSE_IS_RULE,        // one mend serves all places
};

// Of each rule and instruction, the first occurrence in the lowest workgroup is kept. The rest are counted.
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
