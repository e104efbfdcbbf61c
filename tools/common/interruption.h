// Ctrl-C and SIGTERM. While waves run, they stop the run, so that the program can say where the waves were
// and complete its trace. At any other time they end the program at once, as does a second one.
#ifndef COMMON_INTERRUPTION_H
#define COMMON_INTERRUPTION_H

#include <gcnsim/simulator.h>

// These enclose a run, on any thread. A signal that the program ignores or handles itself is left alone.
void begin_interruptible_run(gcnsim_simulator *simulator);
void end_interruptible_run(gcnsim_simulator *simulator);

bool was_interrupted(void);

// Ends the process by the signal that came, if one did, so that a shell's loop or make stops too.
void end_if_interrupted(void);

#endif
