#include "isa/target.h"

#include <string.h>
#include <strings.h>

#define HAS(feature) (UINT64_C(1) << FEATURE_##feature)

#define GCN (HAS(GDS) | HAS(GRAPHICS) | HAS(IMAGES) | HAS(DS_SRC2) | HAS(MAD_F32))
#define CLASSIC (GCN | HAS(M0_LIMITS_LDS))
#define VOLCANIC_ISLANDS (CLASSIC | HAS(UNPACKED_D16))
#define ANY_GFX9 (HAS(ABSOLUTE_FLAT_SCRATCH) | HAS(XNACK))
#define VEGA (GCN | ANY_GFX9)
#define VEGA20_ADDS (HAS(FMA_MIX) | HAS(DOT_PRODUCTS) | HAS(SRAM_ECC))
#define CDNA1_ADDS (VEGA20_ADDS | HAS(CDNA1) | HAS(AGPRS))
#define CDNA2                                                                                \
    (ANY_GFX9 | CDNA1_ADDS | HAS(CDNA2) | HAS(PACKED_WORK_ITEM_IDS) | HAS(KERNARG_PRELOAD) | \
     HAS(UNIFIED_VGPR_FILE) | HAS(ALIGNED_VGPRS))
#define CDNA3 (CDNA2 | HAS(CDNA3) | HAS(ARCHITECTED_FLAT_SCRATCH))

enum { KIB = 1024 };

static const struct isa_target targets[] = {
    {"gfx600", 0x20, ISA_GFX6, CLASSIC, 32 * KIB, 256},
    {"gfx601", 0x21, ISA_GFX6, CLASSIC, 32 * KIB, 256},
    {"gfx602", 0x3a, ISA_GFX6, CLASSIC, 32 * KIB, 256},
    {"gfx700", 0x22, ISA_GFX7, CLASSIC, 64 * KIB, 512},
    {"gfx701", 0x23, ISA_GFX7, CLASSIC, 64 * KIB, 512},
    {"gfx702", 0x24, ISA_GFX7, CLASSIC, 64 * KIB, 512},
    {"gfx703", 0x25, ISA_GFX7, CLASSIC, 64 * KIB, 512},
    {"gfx704", 0x26, ISA_GFX7, CLASSIC, 64 * KIB, 512},
    {"gfx705", 0x3b, ISA_GFX7, CLASSIC, 64 * KIB, 512},
    {"gfx801", 0x28, ISA_GFX8, VOLCANIC_ISLANDS | HAS(XNACK), 64 * KIB, 512},
    {"gfx802", 0x29, ISA_GFX8, VOLCANIC_ISLANDS | HAS(SGPR_INIT_BUG), 64 * KIB, 512},
    {"gfx803", 0x2a, ISA_GFX8, VOLCANIC_ISLANDS, 64 * KIB, 512},
    {"gfx805", 0x3c, ISA_GFX8, VOLCANIC_ISLANDS | HAS(SGPR_INIT_BUG), 64 * KIB, 512},
    {"gfx810", 0x2b, ISA_GFX8, CLASSIC | HAS(XNACK), 64 * KIB, 512},
    {"gfx900", 0x2c, ISA_GFX9, VEGA | HAS(MAD_MIX), 64 * KIB, 512},
    {"gfx902", 0x2d, ISA_GFX9, VEGA | HAS(MAD_MIX), 64 * KIB, 512},
    {"gfx904", 0x2e, ISA_GFX9, VEGA | HAS(FMA_MIX), 64 * KIB, 512},
    {"gfx906", 0x2f, ISA_GFX9, VEGA | VEGA20_ADDS, 64 * KIB, 512},
    {"gfx908", 0x30, ISA_GFX9, VEGA | CDNA1_ADDS, 64 * KIB, 512},
    {"gfx909", 0x31, ISA_GFX9, VEGA | HAS(MAD_MIX), 64 * KIB, 512},
    {"gfx90a", 0x3f, ISA_GFX9, CDNA2 | HAS(IMAGES) | HAS(MAD_F32), 64 * KIB, 512},
    {"gfx90c", 0x32, ISA_GFX9, VEGA | HAS(MAD_MIX), 64 * KIB, 512},
    {"gfx942", 0x4c, ISA_GFX9, CDNA3 | HAS(FP8) | HAS(XF32), 64 * KIB, 512},
    {"gfx950", 0x4f, ISA_GFX9, CDNA3 | HAS(FP8) | HAS(CDNA4), 160 * KIB, 1280},
    {"gfx9-generic", 0x51, ISA_GFX9, VEGA, 64 * KIB, 512},
    {"gfx9-4-generic", 0x5f, ISA_GFX9, CDNA3, 64 * KIB, 512},
};

static const struct {
    char name[16];
    uint8_t elf_machine;
} foreign_targets[] = {
    {"r600", 0x01},
    {"r630", 0x02},
    {"rs880", 0x03},
    {"rv670", 0x04},
    {"rv710", 0x05},
    {"rv730", 0x06},
    {"rv770", 0x07},
    {"cedar", 0x08},
    {"cypress", 0x09},
    {"juniper", 0x0a},
    {"redwood", 0x0b},
    {"sumo", 0x0c},
    {"barts", 0x0d},
    {"caicos", 0x0e},
    {"cayman", 0x0f},
    {"turks", 0x10},
    {"gfx1010", 0x33},
    {"gfx1011", 0x34},
    {"gfx1012", 0x35},
    {"gfx1030", 0x36},
    {"gfx1031", 0x37},
    {"gfx1032", 0x38},
    {"gfx1033", 0x39},
    {"gfx1035", 0x3d},
    {"gfx1034", 0x3e},
    {"gfx1100", 0x41},
    {"gfx1013", 0x42},
    {"gfx1150", 0x43},
    {"gfx1103", 0x44},
    {"gfx1036", 0x45},
    {"gfx1101", 0x46},
    {"gfx1102", 0x47},
    {"gfx1200", 0x48},
    {"gfx1250", 0x49},
    {"gfx1151", 0x4a},
    {"gfx1201", 0x4e},
    {"gfx10-1-generic", 0x52},
    {"gfx10-3-generic", 0x53},
    {"gfx11-generic", 0x54},
    {"gfx1152", 0x55},
    {"gfx1153", 0x58},
    {"gfx12-generic", 0x59},
    {"gfx1251", 0x5a},
    {"gfx940", 0x40},
    {"gfx941", 0x4b},
};

const struct isa_target *isa_target_at(size_t index) {
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

const struct isa_target *isa_target_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcasecmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

const struct isa_target *isa_target_for_machine(unsigned elf_machine) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i].elf_machine == elf_machine)
            return &targets[i];
    return NULL;
}

bool isa_is_generic(const struct isa_target *target) {
    return strstr(target->name, "generic") != NULL;
}

const char *isa_foreign_machine_name(unsigned elf_machine) {
    for (size_t i = 0; i < COUNT_OF(foreign_targets); i++)
        if (foreign_targets[i].elf_machine == elf_machine)
            return foreign_targets[i].name;
    return NULL;
}

bool isa_is_foreign_target(const char *name) {
    for (size_t i = 0; i < COUNT_OF(foreign_targets); i++)
        if (strcasecmp(foreign_targets[i].name, name) == 0)
            return true;
    return false;
}
