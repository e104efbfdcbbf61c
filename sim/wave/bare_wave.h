// What is behind the public handle of a wave.
#ifndef SIM_WAVE_BARE_WAVE_H
#define SIM_WAVE_BARE_WAVE_H

#include "sim/exec/schedule/wave_stepper.h"
#include "sim/exec/stage.h"
#include "sim/report/report.h"

struct gcnsim_wave {
    struct wave *state;
    struct bare_wave *bare; // NULL in the view that an observer gets
};

struct bare_wave {
    gcnsim_wave handle;
    gcnsim_simulator *simulator;
    struct bare_wave *next;     // of the same simulator
    gcnsim_code_object *object; // which the wave keeps open
    struct dispatch dispatch;
    struct stage stage;
    struct wave_stepper *stepper;
    bool is_attached; // observers have been told of its run, and not yet of its end
    bool is_changed;  // by the caller, since it last ran
    bool is_finished;
    gcnsim_status status;
    double seconds;
    struct report report;
};

// Ends the run for its observers. If the wave goes on later, the simulator's observers see that as a new run.
void bare_wave_detach(struct bare_wave *bare);

#endif
