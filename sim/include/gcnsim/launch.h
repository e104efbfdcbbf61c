// Running a kernel, and what came of it.
#ifndef GCNSIM_LAUNCH_H
#define GCNSIM_LAUNCH_H

#include <gcnsim/code_object.h>
#include <gcnsim/simulator.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GCNSIM_DEFAULT_MAX_STEPS 250000000
#define GCNSIM_DEFAULT_STACK_SIZE 16384
#define GCNSIM_MAX_COOPERATIVE_WAVES 8192
#define GCNSIM_MAX_CALLERS 32
#define GCNSIM_PART_NAME_SIZE 96

typedef struct gcnsim_argument {
    const void *bytes; // the value, or a buffer's 8-byte address; NULL for a local pointer
    size_t size;       // of the value, or of the LDS that a local pointer gets
} gcnsim_argument;

typedef enum gcnsim_simd {
    GCNSIM_SIMD_BEST,
    GCNSIM_SIMD_BASELINE,
    GCNSIM_SIMD_AVX2,
    GCNSIM_SIMD_AVX512,
} gcnsim_simd;

// Which code is compiled to host code. Results, findings and step counts are the same for all three.
typedef enum gcnsim_jit {
    GCNSIM_JIT_HOT,    // what has run often
    GCNSIM_JIT_ALWAYS, // all, when it first runs; this is for testing gcnsim
    GCNSIM_JIT_NEVER,
} gcnsim_jit;

// The order in which waves run, and when their loads into LDS land. Correct code works under every schedule.
typedef enum gcnsim_schedule_kind {
    GCNSIM_SCHEDULE_IN_ORDER,    // a wave runs on to its next barrier, and such loads land at once
    GCNSIM_SCHEDULE_INTERLEAVED, // a workgroup's waves take one step each in turn; loads land at their wait
    GCNSIM_SCHEDULE_RANDOM,      // waves and workgroups overtake each other, on one thread
} gcnsim_schedule_kind;

typedef struct gcnsim_schedule {
    gcnsim_schedule_kind kind;
    uint64_t seed; // a random schedule repeats exactly from it
} gcnsim_schedule;

// Called on the launching thread, a few times a second, while a launch lasts.
typedef void gcnsim_progress_callback(void *context, uint64_t groups_done, uint64_t group_count);

// Called again and again, on any of the launch's threads, while all waves only poll memory or one has polled
// for long. `is_idle` says that no wave even changes a register. Return true if the caller may still write
// what they wait for: the wait is then no deadlock, and does not count towards the step limit. The callback
// may sleep, and may write to buffers and mark them, but must not allocate, map or free any.
typedef bool gcnsim_stall_callback(void *context, bool is_idle);

typedef enum gcnsim_use { GCNSIM_USE_READ, GCNSIM_USE_WRITE, GCNSIM_USE_ATOMIC } gcnsim_use;

#define GCNSIM_MAX_FOOTPRINT_RANGES 16384

// The bytes of one buffer, or one section of a code object, that a launch has used in one way.
typedef struct gcnsim_footprint {
    uint64_t address; // of the buffer
    gcnsim_use use;
    bool has_changed;           // false if it only stored values that were there already
    const gcnsim_range *ranges; // in ascending order; any beyond the limit above are left out
    size_t range_count;
} gcnsim_footprint;

// Called for each footprint at the end of a launch, if the check "stream" is on.
typedef void gcnsim_footprint_callback(void *context, const gcnsim_footprint *footprint);

// Zero is the default for every field but `dimensions` and `grid`.
typedef struct gcnsim_launch_options {
    unsigned dimensions;
    uint32_t grid[3]; // in work-items, or in workgroups if `grid_counts_groups`
    bool grid_counts_groups;
    uint32_t block[3]; // default: the required size, else one that divides the grid
    uint64_t offset[3];
    uint32_t dynamic_lds_size;
    uint32_t stack_size; // per work-item, for a kernel with a dynamic stack
    const gcnsim_argument *arguments;
    size_t argument_count;
    unsigned threads;   // default: one per core
    uint64_t max_steps; // per wave; UINT64_MAX lifts the limit
    gcnsim_simd simd;
    bool cooperative; // all workgroups run at once, and can wait for each other in a grid-wide sync
    gcnsim_progress_callback *on_progress;
    void *context;
    gcnsim_stall_callback *on_stall;
    gcnsim_footprint_callback *on_footprint;
    uint64_t heap_size; // for malloc in kernels, if more than 256 MiB; the first launch that needs it decides
    // The kernarg segment starts with these bytes, and `arguments` and the hidden ones are written over them.
    gcnsim_argument kernarg;
    gcnsim_schedule schedule;
    gcnsim_jit jit;
} gcnsim_launch_options;

typedef struct gcnsim_geometry {
    uint32_t grid[3], block[3]; // in work-items; 1 in unused dimensions
} gcnsim_geometry;

typedef enum gcnsim_severity { GCNSIM_SEVERITY_WARNING, GCNSIM_SEVERITY_ERROR } gcnsim_severity;

typedef struct gcnsim_finding {
    const char *check; // the name of a check, or "instruction", "trap", "limit" or "unsupported"
    gcnsim_severity severity;
    char message[320];
    uint64_t pc;           // for gcnsim_locate
    char instruction[256]; // its text; empty for a finding about the whole kernel
    bool has_wave;         // whether the fields below apply
    uint32_t workgroup[3];
    uint32_t wave;
    uint64_t lanes;
    uint64_t step; // the wave's first instruction is step 1
    // How often the finding occurred. The fields above describe the first time in the lowest workgroup.
    uint64_t count;
    const char *rule; // a stable name for this kind of finding, within its check
    // Every instruction at which the same cause showed, in ascending order, each as `own_pc` gives it.
    const uint64_t *places;
    size_t place_count;
    size_t suppression; // of a suppressed finding: the index of the first suppression that accepts it
    uint64_t buffer;    // the address of the buffer that the message names, or 0; traces do not keep it
    // The calls that led to `pc`, innermost first. Of a deeper stack, these are the outermost. Traces do not
    // keep them.
    uint64_t callers[GCNSIM_MAX_CALLERS];
    size_t caller_count;
    uint64_t own_pc; // `pc`, or within a library's function the call in the user's own code that led there
    char variable[GCNSIM_PART_NAME_SIZE]; // the memory that the message names, such as "tile[3]"; or empty
} gcnsim_finding;

// What came of a run. The simulator owns the report, which is valid until its next launch.
typedef struct gcnsim_report {
    uint64_t wave_instructions;
    double seconds;
    const char *const *approximate; // executed opcodes whose last bits may differ from hardware
    size_t approximate_count;
    const gcnsim_finding *findings;
    size_t finding_count;
    const char *printed; // what the kernel wrote with printf
    size_t printed_size;
    const char *printed_errors; // what it wrote to standard error, as a failed assert does
    size_t printed_errors_size;
    const gcnsim_finding *suppressed; // accepted through gcnsim_set_suppressions, and not among `findings`
    size_t suppressed_count;
    const char *name;      // of the kernel, shader or function that ran; may be empty
    uint64_t waited_ticks; // the most that any wave's clock was put forward, because it was waiting for that
} gcnsim_report;

// Checks the sizes in `options` against the kernel, and fills in the defaults, as a launch does.
gcnsim_status gcnsim_resolve_geometry(const gcnsim_kernel *kernel, const gcnsim_launch_options *options,
                                      gcnsim_geometry *geometry, gcnsim_error *error);

// Runs a kernel to its end. The simulator keeps its global variables from launch to launch. `report` may be
// NULL, and is otherwise always set; if the kernel was stopped, its last finding says why.
gcnsim_status gcnsim_launch(gcnsim_simulator *simulator, const gcnsim_kernel *kernel,
                            const gcnsim_launch_options *options, const gcnsim_report **report,
                            gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
