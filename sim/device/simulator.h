// The state behind a gcnsim_simulator.
#ifndef SIM_DEVICE_SIMULATOR_H
#define SIM_DEVICE_SIMULATOR_H

#include "sim/memory/address_space.h"
#include "sim/report/report.h"
#include "sim/services/hostcall.h"

// The checks that code outside them must know about. Its address is the context of every check.
struct enabled_checks {
    bool has_stage, has_descriptor, has_uninit, has_bounds;
    bool has_missed_heap_calls; // a kernel may have called malloc while the last two were off
};

struct gcnsim_simulator {
    struct address_space memory;
    struct loaded_code *code;
    struct thread_pool *thread_pool;
    struct hostcall hostcall;
    struct bare_wave *waves;
    uint64_t launch_count;
    struct observer observers[MAX_OBSERVERS];
    size_t observer_count;
    gcnsim_observer user_observer;
    struct enabled_checks checks;
    unsigned chosen_checks;   // a bit for each row of FOR_EACH_CHECK
    atomic_bool interruption; // set by gcnsim_interrupt, and cleared once a run has stopped for it
    gcnsim_approximation approximation;
    struct policy policy;
    struct report report;
};

// Loads the code object and notes that its constructors have run. `*is_first` says whether that is new.
gcnsim_status simulator_begin_construction(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                           bool *is_first, gcnsim_error *error);
// The code object must be loaded.
struct proofs *simulator_proofs(gcnsim_simulator *simulator, const gcnsim_code_object *object);
void simulator_unload_all(gcnsim_simulator *simulator);

// Destroys the bare waves that run this code object, or all if it is NULL.
void simulator_destroy_waves(gcnsim_simulator *simulator, const gcnsim_code_object *object);

// Adds a copy of the observer, which watches all later runs. Its context must not be NULL, and must stay
// valid until the observer is removed.
gcnsim_status simulator_add_observer(gcnsim_simulator *simulator, const struct observer *observer,
                                     gcnsim_error *error);
// Removes the observers that have this context, and calls their release hooks.
void simulator_remove_observers(gcnsim_simulator *simulator, const void *context);

#endif
