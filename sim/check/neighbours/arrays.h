// The part of the bounds check that tells LDS and private arrays apart, where debug information has them.
//
// Their addresses are small constants, which compilers fold with others, so no pointer shows which array is
// meant. But an instruction serves only one array, unless its address involves a choice between pointers.
#ifndef SIM_CHECK_NEIGHBOURS_ARRAYS_H
#define SIM_CHECK_NEIGHBOURS_ARRAYS_H

#include "sim/check/memory_checks.h"

#include <gcnsim/debug_info.h>

// What one address of an instruction has reached so far. It starts as zeros.
struct served_array {
    uint64_t start, size; // in LDS, or from the frame's base. All addresses pass once nothing can be told.
    const gcnsim_variable *variable;
    gcnsim_space space;
    unsigned frame_register;
    bool is_settled; // it is known that the address involves no choice
};

// Only the start of each lane's access is judged, because compilers join accesses to neighbouring variables.
void check_array(const struct instruction_event *event, const struct wave_access *access,
                 struct served_array *served, uint64_t limit);

static inline bool stays_in_array(const struct wave_access *access, const struct served_array *served) {
    return served->size == UINT64_MAX ||
           (access->space == GCNSIM_SPACE_LDS && served->space == GCNSIM_SPACE_LDS &&
            access->smallest >= served->start && access->largest - served->start < served->size);
}

// Whether the address of the access at `pc` may come from a choice between arrays that lie at least
// `distance` bytes apart. It is false only for one fixed base plus scaled indices.
bool may_choose_array(const struct dispatch *dispatch, uint64_t pc, uint64_t distance);

#endif
