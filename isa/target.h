// Processors and what sets them apart. Code asks for a feature, never for a processor's name.
#ifndef ISA_TARGET_H
#define ISA_TARGET_H

#include "isa/count_of.h"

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
    FEATURE_XNACK,         // the processor can run with it, and has XNACK_MASK
    FEATURE_ALIGNED_VGPRS, // ranges of VGPRs and AGPRs start at even numbers
    FEATURE_UNPACKED_D16,  // 16-bit buffer and image components take a register each
    FEATURE_GDS,
    FEATURE_SGPR_INIT_BUG, // every kernel must allocate 96 SGPRs

    // Groups of instructions.
    FEATURE_GRAPHICS, // interpolation, exports and most ways to sample an image
    FEATURE_IMAGES,
    FEATURE_DS_SRC2,
    FEATURE_MAD_F32,
    FEATURE_MAD_MIX,
    FEATURE_FMA_MIX,
    FEATURE_DOT_PRODUCTS, // with v_fmac_f32 and v_xnor_b32
    FEATURE_CDNA1,        // what each CDNA generation added; later ones have it too
    FEATURE_CDNA2,
    FEATURE_CDNA3,
    FEATURE_CDNA4,
    FEATURE_FP8,
    FEATURE_XF32,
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

// Whether it stands for several processors, as gfx9-generic does.
bool isa_is_generic(const struct isa_target *target);

// Real processors that gcnsim cannot simulate, so that a refusal can name them.
const char *isa_foreign_machine_name(unsigned elf_machine);
bool isa_is_foreign_target(const char *name);

#endif
