// The engine's entry point. A dispatch is a grid of workgroups that is ready to run, and an outcome is what
// came of running it.
#ifndef SIM_EXEC_DISPATCH_H
#define SIM_EXEC_DISPATCH_H

#include "isa/operation.h"
#include "isa/registers.h"
#include "sim/effects/indexing.h"
#include "sim/exec/observe/observer.h"
#include "sim/memory/address_space.h"

#include <gcnsim/launch.h>
#include <stdatomic.h>

enum { MAX_BLOCK_SIZE = 1024, MAX_GROUP_WAVES = MAX_BLOCK_SIZE / WAVE_LANES, NO_SGPR = -1 };

// What every wave starts with, and where the parts that differ between waves go.
struct wave_template {
    uint64_t pc;
    uint32_t mode;
    uint32_t sgprs[SCALAR_REGISTER_COUNT];
    int workgroup_id_sgprs[3], workgroup_info_sgpr, scratch_offset_sgpr; // or NO_SGPR
    uint32_t first_workgroup[3];                                         // is added to the ids in those SGPRs
    unsigned work_item_ids;
    unsigned vgpr_count, agpr_count; // a unified file is all VGPRs
    unsigned accum_offset;           // see unified_file.h
};

static inline struct allocation allocation_of(const struct wave_template *start) {
    return (struct allocation){start->vgpr_count, start->agpr_count, start->accum_offset};
}

// Answers s_sendmsg, on the thread that runs the wave. Returns what gcnsim cannot execute, or NULL.
typedef const char *message_handler(void *context, const struct wave *wave, uint32_t message);

#define UNKNOWN_MESSAGE "s_sendmsg with any message but an interrupt"

static inline bool is_interrupt(uint32_t message) {
    return (message & 0xf) == 1;
}

struct dispatch {
    // These five say what runs. Only observers use them.
    const gcnsim_code_object *object;
    const gcnsim_kernel *kernel;      // NULL for a shader or a bare wave
    const gcnsim_argument *arguments; // of the kernel
    const char *name;                 // of the kernel or function; may be empty
    uint64_t entry;

    const struct isa_target *target;
    bool sram_ecc;
    struct address_space *memory;
    uint64_t code_base;   // findings give addresses relative to it
    uint64_t end_address; // a wave that gets here ends, without s_endpgm; or 0
    gcnsim_geometry geometry;
    struct wave_template start;
    uint32_t lds_size;           // per workgroup, as allocated
    uint32_t wave_scratch_size;  // for all lanes of a wave
    uint32_t spare_scratch_size; // bytes beyond that which do not fault; the bounds check reports them
    bool has_dynamic_stack;
    const struct stage *stage; // NULL for a kernel
    bool is_bare_wave;         // so the caller can read its registers however it stops
    bool is_cooperative;       // all workgroups may be resident at once, and GWS resource 0 is their barrier

    unsigned threads;
    uint64_t max_steps;
    gcnsim_approximation approximation;
    gcnsim_schedule schedule;
    gcnsim_simd simd; // one that the host has
    gcnsim_jit jit;
    bool avoids_fast_paths;                // lets tests compare fast paths with their reference
    bool checks_stage, checks_descriptors; // these two checks have rules that the engine applies
    bool must_stay_in_range;               // as in gcnsim_shader
    struct observer_set observers;
    struct finding_list *findings;
    struct thread_pool *thread_pool;
    const atomic_bool *interruption; // stops the run once it is set; may be NULL
    gcnsim_progress_callback *on_progress;
    gcnsim_stall_callback *on_stall;
    gcnsim_footprint_callback *on_footprint;
    void *context;
    message_handler *on_message;
    void *message_context;
};

struct group_finding {
    gcnsim_finding finding; // `check` is NULL while there is no finding
    uint64_t group;         // the workgroup's place in launch order
};

#define EMPTY_REPORT {.printed = "", .printed_errors = "", .name = ""}

struct outcome {
    gcnsim_status status; // GCNSIM_ERROR means that memory ran out
    struct group_finding stop;
    uint64_t wave_instructions, waited_ticks;
    bool approximate[OP_COUNT];
};

static inline uint32_t groups_along(const gcnsim_geometry *geometry, unsigned axis) {
    return (geometry->grid[axis] - 1) / geometry->block[axis] + 1;
}

static inline uint64_t count_groups(const gcnsim_geometry *geometry) {
    return (uint64_t)groups_along(geometry, 0) * groups_along(geometry, 1) * groups_along(geometry, 2);
}

static inline unsigned count_group_waves(const gcnsim_geometry *geometry) {
    return (geometry->block[0] * geometry->block[1] * geometry->block[2] + WAVE_LANES - 1) / WAVE_LANES;
}

// A stack pointer counts the bytes of all lanes if scratch is reached through a buffer resource, and
// otherwise those of one lane. Dividing it by this gives a private address.
unsigned stack_scale(const struct dispatch *dispatch);

// Returns how many bytes of scratch a wave can reach without a fault.
static inline size_t reachable_scratch(const struct dispatch *dispatch) {
    return (size_t)dispatch->wave_scratch_size + dispatch->spare_scratch_size;
}

static inline bool must_stop(const struct dispatch *dispatch) {
    return dispatch->interruption && atomic_load_explicit(dispatch->interruption, memory_order_relaxed);
}

// Runs every workgroup, and records in each region the range that was written. The dispatch and all that it
// points to must stay unchanged until this returns.
void dispatch_run(const struct dispatch *dispatch, struct outcome *outcome);

// Whether this build and this processor have the level.
bool simd_is_available(gcnsim_simd level);
gcnsim_simd best_simd(void);

#endif
