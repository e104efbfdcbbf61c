// Processors and what sets them apart. Code asks for a feature, never for a processor's name.
#ifndef ISA_TARGET_H
#define ISA_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WAVE_LANES = 64 };

enum isa_generation { ISA_GFX6 = 6, ISA_GFX7, ISA_GFX8, ISA_GFX9 };

enum isa_feature {
    FEATURE_PACKED_WORK_ITEM_IDS,     // x, y and z share v0
    FEATURE_ABSOLUTE_FLAT_SCRATCH,    // FLAT_SCRATCH holds an address, not a size and an offset
    FEATURE_ARCHITECTED_FLAT_SCRATCH, // the launch sets FLAT_SCRATCH
    FEATURE_KERNARG_PRELOAD,
    FEATURE_AGPRS,
    FEATURE_UNIFIED_VGPR_FILE, // AGPRs start at the descriptor's ACCUM_OFFSET; VGPRs come in eights
    FEATURE_SRAM_ECC,          // the processor can run with it
    FEATURE_M0_LIMITS_LDS,
    FEATURE_COUNT
};

struct isa_target {
    const char *name;
    uint8_t elf_machine; // EF_AMDGPU_MACH
    enum isa_generation generation;
    uint64_t features;
    uint32_t lds_bytes;   // the most that one workgroup can have
    uint32_t lds_granule; // allocations round up to this
};

static inline bool isa_has(const struct isa_target *target, enum isa_feature feature) {
    return target->features >> feature & 1;
}

// These return NULL for anything but a supported processor. Letter case does not matter.
const struct isa_target *isa_target_at(size_t index);
const struct isa_target *isa_target_named(const char *name);
const struct isa_target *isa_target_for_machine(unsigned elf_machine);

// Real processors that gcnsim cannot simulate, so that a refusal can name them.
const char *isa_foreign_machine_name(unsigned elf_machine);
bool isa_is_foreign_target(const char *name);

#endif
