// Registers, by number and by name.
#ifndef GCNSIM_REGISTER_H
#define GCNSIM_REGISTER_H

#include <gcnsim/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GCNSIM_LANES 64

typedef enum gcnsim_register_file {
    GCNSIM_FILE_SCALAR, // numbered as instructions encode them: the SGPRs, then VCC, M0, EXEC and the like
    GCNSIM_FILE_VECTOR,
    GCNSIM_FILE_ACCUMULATOR,
    GCNSIM_FILE_SCC,
    GCNSIM_FILE_MODE,
} gcnsim_register_file;

// One register or a range. Each holds a dword, or in the vector and accumulator files a dword for each lane.
typedef struct gcnsim_register {
    gcnsim_register_file file;
    uint16_t first, count;
} gcnsim_register;

static inline bool gcnsim_has_lanes(gcnsim_register reg) {
    return reg.file == GCNSIM_FILE_VECTOR || reg.file == GCNSIM_FILE_ACCUMULATOR;
}

static inline bool gcnsim_is_exec(gcnsim_register reg) {
    return reg.file == GCNSIM_FILE_SCALAR && reg.first == 126 && reg.count == 2;
}

// Whether EXEC is among these registers. A vector instruction that does not read it, such as v_writelane or
// an MFMA, also writes inactive lanes.
static inline bool gcnsim_lists_exec(const gcnsim_register *registers, size_t count) {
    while (count--)
        if (gcnsim_is_exec(registers[count]))
            return true;
    return false;
}

// From gfx90a, a kernel's VGPRs from its descriptor's `accum_offset` on are its AGPRs. Observers and traces
// call them AGPRs, and this gives that name. An `accum_offset` of 0 stands for separate files.
static inline gcnsim_register gcnsim_canonical_register(gcnsim_register reg, uint32_t accum_offset) {
    if (accum_offset && reg.file == GCNSIM_FILE_VECTOR && reg.first >= accum_offset) {
        reg.file = GCNSIM_FILE_ACCUMULATOR;
        reg.first = (uint16_t)(reg.first - accum_offset);
    }
    return reg;
}

typedef struct gcnsim_register_name {
    char text[32];
} gcnsim_register_name;

// Reads a name as assembly spells it, in any letter case: v3, s[4:7], a0, vcc, exec_lo, m0; also scc and
// mode.
gcnsim_status gcnsim_find_register(const char *target, const char *name, gcnsim_register *found,
                                   gcnsim_error *error);

// The reverse. The text is empty if the target has no such register.
gcnsim_register_name gcnsim_name_register(const char *target, gcnsim_register reg);

#ifdef __cplusplus
}
#endif

#endif
