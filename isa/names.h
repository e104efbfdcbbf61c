// The names that LLVM's syntax gives to the values of immediates and modifiers.
#ifndef ISA_NAMES_H
#define ISA_NAMES_H

#include "isa/encoding.h"

// Each function returns NULL for a value without a name on the target, so a parser can try them all.

const char *isa_hardware_register_name(const struct isa_set *set, unsigned id);
const char *isa_message_name(const struct isa_set *set, unsigned id);
const char *isa_message_operation_name(const struct isa_set *set, unsigned message, unsigned operation);
const char *isa_data_format_name(unsigned format);
const char *isa_number_format_name(const struct isa_set *set, unsigned format);
const char *isa_selection_name(unsigned selection);
const char *isa_dst_unused_name(unsigned value);
const char *isa_index_mode_name(unsigned bit);
const char *isa_parameter_name(unsigned parameter);
const char *isa_output_modifier_name(unsigned omod);

// The name of a modifier that is written `name` or `name:value`.
const char *isa_modifier_name(const struct isa_set *set, enum encoding encoding, enum modifier modifier);

enum { MESSAGE_GS = 2, MESSAGE_GS_DONE = 3, MESSAGE_SYSTEM = 15 };

// Controls from `first`, written as the name with the numbers from `first_number`.
struct isa_dpp_control {
    char name[16];
    uint16_t first, count;
    int8_t first_number; // -1 if the name stands alone
    bool moves_64_bits;
    uint8_t group;
};

const struct isa_dpp_control *isa_dpp_control_of(const struct isa_set *set, unsigned control);

struct isa_export_target {
    char name[8];
    uint8_t first, count; // numbered from 0 if there are several
};

const struct isa_export_target *isa_export_target_of(unsigned target);

// The parts of s_waitcnt's immediate.
enum isa_counter { COUNTER_VM, COUNTER_EXPORT, COUNTER_LGKM, COUNTER_COUNT };

const char *isa_counter_name(enum isa_counter counter);
struct isa_bits isa_counter_bits(const struct isa_target *target, enum isa_counter counter);

#endif
