// A simulator as Python holds it, and the steps that kernels, waves and shaders share when they run on it.
#ifndef PYTHON_NATIVE_SIMULATOR_H
#define PYTHON_NATIVE_SIMULATOR_H

#include "python/native/array.h"

#include "host/arguments/argument.h"
#include "host/session/session.h"

#include <pthread.h>

// Python holds each of these structures in a capsule of that name.
#define SIMULATOR_CAPSULE "gcnsim.simulator"
#define SETTINGS_CAPSULE "gcnsim.settings"

// The user's options. They do not change once they are read, so any number of runs can share them.
struct settings {
    struct option_values values;      // own the texts
    struct session session;           // has the checks, and records nothing
    struct session_options recording; // has the trace and the profile, which each run starts anew
    gcnsim_launch_options launch;
};

struct simulator {
    gcnsim_simulator *simulator;
    pthread_mutex_t lock;     // held for a whole run, during which other threads have the GIL
    PyObject *settings;       // the capsule of those that are in force
    bool is_broken;           // memory ran out in the middle of a run
    LIST(uint64_t) addresses; // that the buffers of each run get in turn, so that runs repeat exactly
    gcnsim_wave *wave;        // if it runs a bare wave
};

// An array that is mapped for one run.
struct mapping {
    struct array array;
    struct label name;
    uint64_t address;   // of its first byte
    bool starts_buffer; // arrays that overlap share one buffer
};

// It starts as zeros.
struct run {
    struct call call;
    PyObject *simulator_capsule, *settings_capsule; // the caller sets these; the settings may be NULL
    struct simulator *simulator;
    struct settings *settings;
    bool is_locked;
    struct session *recording; // NULL without a trace or a profile
    LIST(struct mapping *) mappings;
    struct run_request request;

    // What came of it, over all stages.
    gcnsim_status status;
    gcnsim_error cause;
    uint64_t wave_instructions;
    double seconds;
    json_t *details; // NULL unless there is more to tell
};

// Takes the simulator, runs the step, and gives all back. Returns the call's result.
PyObject *run_on_simulator(struct run *run, call_step *step);

// Adds an array to those that map_arrays will map. `mapping` lasts until the run ends.
gcnsim_status add_array(struct run *run, const char *name, PyObject *object, struct mapping **mapping);

// The same for each entry of a dictionary. `what` tells in a message what they are.
gcnsim_status add_named_arrays(struct run *run, PyObject *arrays, const char *what);

gcnsim_status map_arrays(struct run *run, bool at_host_addresses);
void release_arrays(struct run *run);

// Starts the trace and the profile, and releases the GIL.
gcnsim_status begin_running(struct run *run);

// Closes the trace, and adds the profile to `json`.
gcnsim_status end_recording(struct run *run, json_t *json, gcnsim_error *error);

// Adds a stage's report. `name` stands for the file in findings that have no source line. The call's error
// has the library's message.
gcnsim_status add_result(struct run *run, const struct run_result *result, const char *name, uint64_t launch);

// Adds a line for Python to show as a warning.
void add_warning(struct run *run, const char *text);

// Takes the GIL back, ends the recording, and makes the call's result: the arguments of a Report.
gcnsim_status end_running(struct run *run);

#endif
