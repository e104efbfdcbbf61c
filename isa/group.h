// Named groups of targets. The table uses them to say which targets have an operation, a format or a field.
#ifndef ISA_GROUP_H
#define ISA_GROUP_H

#include "isa/target.h"

// Name and condition. GEN is the generation and HAS tests a feature.
#define ISA_GROUPS(X)                                  \
    X(ALL, true)                                       \
    X(NONE, false)                                     \
    X(GFX6, GEN == ISA_GFX6)                           \
    X(GFX7, GEN == ISA_GFX7)                           \
    X(GFX8, GEN == ISA_GFX8)                           \
    X(GFX9, GEN == ISA_GFX9)                           \
    X(GFX6_7, GEN <= ISA_GFX7)                         \
    X(GFX6_8, GEN <= ISA_GFX8)                         \
    X(GFX7_UP, GEN >= ISA_GFX7)                        \
    X(GFX8_UP, GEN >= ISA_GFX8)                        \
    X(XNACK, HAS(XNACK))                               \
    X(GDS, HAS(GDS))                                   \
    X(GRAPHICS, HAS(GRAPHICS))                         \
    X(GFX9_GRAPHICS, GEN == ISA_GFX9 && HAS(GRAPHICS)) \
    X(IMAGES, HAS(IMAGES))                             \
    X(DS_SRC2, HAS(DS_SRC2))                           \
    X(MAD_F32, HAS(MAD_F32))                           \
    X(MAD_MIX, HAS(MAD_MIX))                           \
    X(FMA_MIX, HAS(FMA_MIX))                           \
    X(DOT_PRODUCTS, HAS(DOT_PRODUCTS))                 \
    X(CDNA1_UP, HAS(CDNA1))                            \
    X(CDNA2_UP, HAS(CDNA2))                            \
    X(CDNA3_UP, HAS(CDNA3))                            \
    X(CDNA4_UP, HAS(CDNA4))                            \
    X(BEFORE_CDNA2, !HAS(CDNA2))                       \
    X(BEFORE_CDNA3, !HAS(CDNA3))                       \
    X(GFX7_TO_CDNA2, GEN >= ISA_GFX7 && !HAS(CDNA3))   \
    X(CDNA1_2, HAS(CDNA1) && !HAS(CDNA3))              \
    X(CDNA2, HAS(CDNA2) && !HAS(CDNA3))                \
    X(FP8, HAS(FP8))                                   \
    X(XF32, HAS(XF32))

enum isa_group {
#define X(name, condition) GROUP_##name,
    ISA_GROUPS(X)
#undef X
};

// gfx8 moved most fields and renumbered most operations.
enum isa_era { ERA_OLD, ERA_NEW, ERA_COUNT };

// A target, with its era and groups worked out.
struct isa_set {
    const struct isa_target *target;
    enum isa_era era;
    uint64_t groups;
};

struct isa_set isa_set_of(const struct isa_target *target);

static inline bool isa_in(const struct isa_set *set, enum isa_group group) {
    return set->groups >> group & 1;
}

#endif
