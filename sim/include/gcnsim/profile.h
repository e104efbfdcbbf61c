// Counts of what ran, by instruction. They are counts of events, not of cycles.
#ifndef GCNSIM_PROFILE_H
#define GCNSIM_PROFILE_H

#include <gcnsim/occupancy.h>
#include <gcnsim/simulator.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gcnsim_profile gcnsim_profile;

typedef struct gcnsim_counts {
    uint64_t instructions;        // as run by waves
    uint64_t vector_instructions; // those that obey EXEC
    uint64_t active_lanes;        // summed over those
    uint64_t branches_taken;      // by a conditional branch
    uint64_t divergences;         // times that EXEC lost some of its lanes, but not all
    uint64_t lds_accesses;
    uint64_t bank_conflicts;  // passes over the LDS banks beyond those that the access needs at best
    uint64_t memory_accesses; // to global memory or scratch
    uint64_t cache_lines;     // of 64 bytes, summed over those
} gcnsim_counts;

typedef struct gcnsim_profile_row {
    uint64_t address;
    const char *text;
    const char *instruction_class; // such as "vector ALU" or "LDS"
    bool is_conditional_branch;
    gcnsim_location location;
    gcnsim_counts counts;
} gcnsim_profile_row;

// The instructions of one code object in address order, including those that never ran. For a file with more
// than 1 MiB of code, only the launched kernels and whatever else ran are listed.
typedef struct gcnsim_profile_code {
    const char *target;
    const gcnsim_profile_row *rows;
    size_t row_count;
} gcnsim_profile_code;

// The launches of one kernel with one size of workgroup and of LDS.
typedef struct gcnsim_profile_kernel {
    const char *name, *target;
    uint64_t launches;
    uint32_t block_size, lds_size;
    gcnsim_occupancy occupancy;
} gcnsim_profile_kernel;

gcnsim_status gcnsim_profile_create(gcnsim_profile **profile, gcnsim_error *error);
// A profile must outlive the runs of its simulators, and any bare wave that has started in them.
void gcnsim_profile_destroy(gcnsim_profile *profile);

// Adds all later runs of the simulator to the profile. Several simulators may share one, on any threads.
gcnsim_status gcnsim_profile_attach(gcnsim_profile *profile, gcnsim_simulator *simulator,
                                    gcnsim_error *error);
// Ends that, so that the simulator may outlive the profile.
void gcnsim_profile_detach(gcnsim_profile *profile, gcnsim_simulator *simulator);

// These count from index 0, and give NULL after the last. Their results stay valid when code objects are
// closed, until the next run starts.
const gcnsim_profile_code *gcnsim_profile_code_at(const gcnsim_profile *profile, size_t index);
const gcnsim_profile_kernel *gcnsim_profile_kernel_at(const gcnsim_profile *profile, size_t index);

// Whether memory ran out, so that some counts are missing.
bool gcnsim_profile_is_incomplete(const gcnsim_profile *profile);

void gcnsim_add_counts(gcnsim_counts *sum, const gcnsim_counts *more);

#ifdef __cplusplus
}
#endif

#endif
