// Proves that waves hang, so that a deadlock or an endless loop need not run to the step limit.
//
// A workgroup is single-stepped until each wave is back in the state that it started from. If memory has not
// changed on the way, it will repeat that for ever, unless another workgroup changes what it reads. The
// launch hangs once every thread has found this of all its workgroups.
#ifndef SIM_EXEC_SCHEDULE_HANG_H
#define SIM_EXEC_SCHEDULE_HANG_H

#include "sim/exec/worker.h"

// One pass of the loop that a wave repeats.
struct repeated_loop {
    struct wave *wave; // NULL if there is none
    uint64_t lowest_pc, highest_pc;
    // Its first read of memory that another wave could change, or else its lowest instruction.
    uint64_t pc, step, lanes;
    bool has_read;
    gcnsim_access read;
};

// One thread's search for a hang.
struct hang_watch {
    uint64_t next_look, interval; // in the thread's count of instructions
    bool is_stuck;                // all its workgroups repeat, so it runs none of them
    uint64_t changes, last_stuck; // of the stall detector, when that was last proved
    struct repeated_loop loop;    // the one to report
};

// Steps the oldest workgroup, which must not be done before `next_look`. It is stopped if it hangs whatever
// the others do. `is_full` says that the thread can start no more workgroups, and so may become stuck.
void look_for_hang(struct worker *worker, struct hang_watch *watch, bool is_full);

// A thread that is stuck calls this in place of running its waves. `others_ran` says that another thread has
// made progress. Returns true, having noted the finding, if the launch hangs.
bool keep_watch(struct worker *worker, struct hang_watch *watch, bool others_ran);

#endif
