// A mark for each scalar register and VGPR, for following values through code without running it.
#ifndef SIM_CHECK_RACE_REGISTER_MARKS_H
#define SIM_CHECK_RACE_REGISTER_MARKS_H

#include "isa/registers.h"
#include "sim/effects/register_uses.h"

#include <string.h>

struct register_marks {
    bool registers[2][VGPR_COUNT];
};

// EXEC does not count, since every vector instruction reads it.
static inline bool is_marked(const struct register_marks *marks, gcnsim_register reg) {
    if (reg.file > GCNSIM_FILE_VECTOR || (reg.file == GCNSIM_FILE_SCALAR && reg.first == REG_EXEC))
        return false;
    return memchr(&marks->registers[reg.file][reg.first], true, reg.count);
}

static inline bool any_marked(const struct register_marks *marks, const struct register_list *list) {
    for (unsigned i = 0; i < list->count; i++)
        if (is_marked(marks, list->registers[i]))
            return true;
    return false;
}

static inline bool sends_marked_data(const struct register_marks *marks, const struct register_list *reads) {
    for (unsigned i = 0; i < reads->count; i++)
        if (reads->roles[i] == ROLE_DATA0 && is_marked(marks, reads->registers[i]))
            return true;
    return false;
}

static inline void set_marks(struct register_marks *marks, const struct register_list *list, bool is_set) {
    for (unsigned i = 0; i < list->count; i++) {
        gcnsim_register reg = list->registers[i];
        if (reg.file <= GCNSIM_FILE_VECTOR)
            memset(&marks->registers[reg.file][reg.first], is_set, reg.count);
    }
}

#endif
