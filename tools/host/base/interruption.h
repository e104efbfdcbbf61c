// Handling of Ctrl-C and SIGTERM. While waves run, a signal stops the run, so that the program can report
// where the waves were and complete its trace. At any other time it ends the program at once, unless
// defer_interruption was called. A second signal always ends the program.
#ifndef HOST_BASE_INTERRUPTION_H
#define HOST_BASE_INTERRUPTION_H

#include <gcnsim/simulator.h>
#include <sys/types.h>

// These enclose a run, on any thread. A signal that the program ignores or handles itself is left alone.
void begin_interruptible_run(gcnsim_simulator *simulator);
void end_interruptible_run(gcnsim_simulator *simulator);

// From now on a signal lets the program go on between runs too, so that it can write its report.
void defer_interruption(void);

// These enclose the wait for a child process, which a deferred signal ends. Reap the child only afterwards.
void begin_interruptible_wait(pid_t child);
void end_interruptible_wait(pid_t child);

bool was_interrupted(void);

// Ends the process by the signal that came, if one did, so that a shell's loop or make stops too.
void end_if_interrupted(void);

#endif
