// The numbers that AMDGPU adds to ELF, as far as both the loader and the assembler need them.
#ifndef SIM_LOADER_ELF_NUMBERS_H
#define SIM_LOADER_ELF_NUMBERS_H

enum {
    OS_ABI_HSA = 64,
    OS_ABI_MESA = 66,
    ABI_TO_VERSION = 2, // the code-object version less EI_ABIVERSION
    XNACK_V4_SHIFT = 8,
    SRAM_ECC_V4_SHIFT = 10,
    GENERIC_VERSION_1 = 1 << 24,
    XNACK_V3 = 0x100,
    SRAM_ECC_V3 = 0x200,
    NOTE_METADATA = 32,
};

// Code-object version 2.
enum {
    NOTE_OBJECT_VERSION = 1,
    NOTE_ISA_VERSION = 3,
    NOTE_METADATA_V2 = 10,
    NOTE_ISA_NAME = 11,
    SYMBOL_TYPE_KERNEL_V2 = 10, // STT_AMDGPU_HSA_KERNEL
    KERNEL_CODE_HEADER_SIZE = 256,
};

enum relocation_type {
    R_NONE,
    R_ABS32_LO,
    R_ABS32_HI,
    R_ABS64,
    R_REL32,
    R_REL64,
    R_ABS32,
    R_GOTPCREL,
    R_GOTPCREL32_LO,
    R_GOTPCREL32_HI,
    R_REL32_LO,
    R_REL32_HI,
    R_RELATIVE64 = 13,
    R_REL16,
    RELOCATION_TYPE_COUNT
};

#endif
