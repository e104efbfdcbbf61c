// One run of code, as a front end asks for it and as it ended.
#ifndef HOST_SESSION_REQUEST_H
#define HOST_SESSION_REQUEST_H

#include <gcnsim/shader.h>

struct run_request {
    enum { RUN_KERNEL, RUN_PIXELS, RUN_VERTICES, RUN_COMPUTE, RUN_WAVE } kind;
    gcnsim_simulator *simulator;
    const gcnsim_code_object *object; // holds the code below
    gcnsim_launch_options options;    // a bare wave takes only `max_steps`

    const gcnsim_kernel *kernel;     // for RUN_KERNEL
    gcnsim_wave *wave;               // for RUN_WAVE
    const gcnsim_shader *shader;     // for the other kinds
    const gcnsim_draw *draw;         // for RUN_PIXELS
    const gcnsim_vertices *vertices; // for RUN_VERTICES

    const struct suppressions *suppressions; // the simulator's, or NULL if it has only the session's
    bool leaves_signals_alone;               // the caller handles Ctrl-C itself, as an interpreter does
    bool is_tallied_by_caller;               // as by a test, which leaves out the findings that it expects
};

struct run_result {
    gcnsim_status status;
    const gcnsim_report *report; // valid until the simulator's next run
    gcnsim_exports *exports;     // of a pixel or vertex shader; the caller destroys them
    const gcnsim_code_object *object;
    const struct suppressions *suppressions;
};

#endif
