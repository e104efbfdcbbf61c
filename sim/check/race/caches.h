// What an instruction does to the caches, by the memory model in LLVM's AMDGPUUsage.
//
// Each compute unit has a write-through vector L1 cache, and a few share a scalar cache. Up to gfx90a all
// share one L2. From gfx942 a device has several, so a plain store may stay in an L2 that its reader lacks.
#ifndef SIM_CHECK_RACE_CACHES_H
#define SIM_CHECK_RACE_CACHES_H

#include "decoder/instruction.h"
#include "sim/exec/dispatch.h"

// How an access reaches global memory.
enum cache_path {
    PATH_CACHED,
    PATH_PAST_L1,  // it stops at the workgroup's own L2; only where there are several
    PATH_COHERENT, // it goes to memory that all workgroups share
    PATH_SCALAR,
};

// A narrow operation has less than the scope of the device.
enum cache_operation {
    CACHE_NONE,
    CACHE_WRITE_BACK,
    CACHE_NARROW_WRITE_BACK,
    CACHE_INVALIDATE,
    CACHE_NARROW_INVALIDATE, // of L1 alone, where there are several L2 caches
    CACHE_SCALAR_INVALIDATE,
};

enum cache_path cache_path_of(const struct isa_target *target, const struct instruction *instruction);
enum cache_operation cache_operation_of(const struct instruction *instruction);

static inline bool has_several_l2(const struct isa_target *target) {
    return isa_has(target, FEATURE_CDNA3);
}

// Whether the waves of a workgroup may run on different compute units, as under -mtgsplit.
bool splits_workgroups(const struct dispatch *dispatch);

// The instruction that makes a compute unit see what other workgroups have released.
const char *invalidation_text(const struct isa_target *target);

#endif
