#include "isa/names.h"

// Names are arrays of characters rather than pointers, so they need no relocation at start-up.
struct name {
    char text[32];
    uint8_t group;
};

#define NAME_IN(names, index) ((index) < COUNT_OF(names) && (names)[index][0] ? (names)[index] : NULL)
#define NAME_ON(set, names, index) ((index) < COUNT_OF(names) ? name_on(set, &(names)[index]) : NULL)

static const char *name_on(const struct isa_set *set, const struct name *name) {
    return name->text[0] && isa_in(set, name->group) ? name->text : NULL;
}

const char *isa_hardware_register_name(const struct isa_set *set, unsigned id) {
    static const struct name names[] = {
        [1] = {"HW_REG_MODE", GROUP_ALL},
        [2] = {"HW_REG_STATUS", GROUP_ALL},
        [3] = {"HW_REG_TRAPSTS", GROUP_ALL},
        [4] = {"HW_REG_HW_ID", GROUP_ALL},
        [5] = {"HW_REG_GPR_ALLOC", GROUP_ALL},
        [6] = {"HW_REG_LDS_ALLOC", GROUP_ALL},
        [7] = {"HW_REG_IB_STS", GROUP_ALL},
        [15] = {"HW_REG_SH_MEM_BASES", GROUP_GFX9},
        [16] = {"HW_REG_TBA_LO", GROUP_GFX9},
        [17] = {"HW_REG_TBA_HI", GROUP_GFX9},
        [18] = {"HW_REG_TMA_LO", GROUP_GFX9},
        [19] = {"HW_REG_TMA_HI", GROUP_GFX9},
        [20] = {"HW_REG_XCC_ID", GROUP_CDNA3_UP},
        [21] = {"HW_REG_SQ_PERF_SNAPSHOT_DATA", GROUP_CDNA3_UP},
        [22] = {"HW_REG_SQ_PERF_SNAPSHOT_DATA1", GROUP_CDNA3_UP},
        [23] = {"HW_REG_SQ_PERF_SNAPSHOT_PC_LO", GROUP_CDNA3_UP},
        [24] = {"HW_REG_SQ_PERF_SNAPSHOT_PC_HI", GROUP_CDNA3_UP},
    };
    return NAME_ON(set, names, id);
}

const char *isa_message_name(const struct isa_set *set, unsigned id) {
    static const struct name names[] = {
        [1] = {"MSG_INTERRUPT", GROUP_ALL},
        [MESSAGE_GS] = {"MSG_GS", GROUP_ALL},
        [MESSAGE_GS_DONE] = {"MSG_GS_DONE", GROUP_ALL},
        [4] = {"MSG_SAVEWAVE", GROUP_GFX8_UP},
        [5] = {"MSG_STALL_WAVE_GEN", GROUP_GFX9},
        [6] = {"MSG_HALT_WAVES", GROUP_GFX9},
        [7] = {"MSG_ORDERED_PS_DONE", GROUP_GFX9},
        [8] = {"MSG_EARLY_PRIM_DEALLOC", GROUP_GFX9},
        [9] = {"MSG_GS_ALLOC_REQ", GROUP_GFX9},
        [10] = {"MSG_GET_DOORBELL", GROUP_GFX9},
        [MESSAGE_SYSTEM] = {"MSG_SYSMSG", GROUP_ALL},
    };
    return NAME_ON(set, names, id);
}

const char *isa_message_operation_name(const struct isa_set *set, unsigned message, unsigned operation) {
    static const char geometry[][16] = {"GS_OP_NOP", "GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"};
    static const struct name system[] = {
        [1] = {"SYSMSG_OP_ECC_ERR_INTERRUPT", GROUP_ALL},
        [2] = {"SYSMSG_OP_REG_RD", GROUP_ALL},
        [3] = {"SYSMSG_OP_HOST_TRAP_ACK", GROUP_GFX6_8},
        [4] = {"SYSMSG_OP_TTRACE_PC", GROUP_ALL},
    };
    if (message == MESSAGE_SYSTEM)
        return NAME_ON(set, system, operation);
    return message == MESSAGE_GS_DONE || (message == MESSAGE_GS && operation) ? NAME_IN(geometry, operation)
                                                                              : NULL;
}

const char *isa_data_format_name(unsigned format) {
    static const char names[][12] = {"INVALID",     "8",          "16",          "8_8",
                                     "32",          "16_16",      "10_11_11",    "11_11_10",
                                     "10_10_10_2",  "2_10_10_10", "8_8_8_8",     "32_32",
                                     "16_16_16_16", "32_32_32",   "32_32_32_32", "RESERVED_15"};
    return NAME_IN(names, format);
}

const char *isa_number_format_name(const struct isa_set *set, unsigned format) {
    static const char names[][12] = {"UNORM", "SNORM", "USCALED",    "SSCALED",
                                     "UINT",  "SINT",  "RESERVED_6", "FLOAT"};
    return format == 6 && set->era == ERA_OLD ? "SNORM_OGL" : NAME_IN(names, format);
}

const char *isa_selection_name(unsigned selection) {
    static const char names[][8] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    return NAME_IN(names, selection);
}

const char *isa_dst_unused_name(unsigned value) {
    static const char names[][16] = {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"};
    return NAME_IN(names, value);
}

const char *isa_index_mode_name(unsigned bit) {
    static const char names[][8] = {"SRC0", "SRC1", "SRC2", "DST"};
    return NAME_IN(names, bit);
}

const char *isa_parameter_name(unsigned parameter) {
    static const char names[][4] = {"p10", "p20", "p0"};
    return NAME_IN(names, parameter);
}

const char *isa_output_modifier_name(unsigned omod) {
    static const char names[][8] = {"", "mul:2", "mul:4", "div:2"};
    return NAME_IN(names, omod);
}

const char *isa_modifier_name(const struct isa_set *set, enum encoding encoding, enum modifier modifier) {
    static const char names[MOD_COUNT][12] = {
        [MOD_NEG] = "neg_lo",
        [MOD_NEG_HI] = "neg_hi",
        [MOD_CLAMP] = "clamp",
        [MOD_OP_SEL] = "op_sel",
        [MOD_OP_SEL_HI] = "op_sel_hi",
        [MOD_DST_SEL] = "dst_sel",
        [MOD_DST_UNUSED] = "dst_unused",
        [MOD_SRC0_SEL] = "src0_sel",
        [MOD_SRC1_SEL] = "src1_sel",
        [MOD_ROW_MASK] = "row_mask",
        [MOD_BANK_MASK] = "bank_mask",
        [MOD_BOUND_CTRL] = "bound_ctrl",
        [MOD_OFFSET0] = "offset",
        [MOD_OFFSET1] = "offset1",
        [MOD_GLC] = "glc",
        [MOD_SLC] = "slc",
        [MOD_SC1] = "scc",
        [MOD_GDS] = "gds",
        [MOD_LDS] = "lds",
        [MOD_TFE] = "tfe",
        [MOD_OFFEN] = "offen",
        [MOD_IDXEN] = "idxen",
        [MOD_ADDR64] = "addr64",
        [MOD_HIGH] = "high",
        [MOD_CBSZ] = "cbsz",
        [MOD_ABID] = "abid",
        [MOD_BLGP] = "blgp",
        [MOD_BITOP3] = "bitop3",
        [MOD_DMASK] = "dmask",
        [MOD_UNORM] = "unorm",
        [MOD_DA] = "da",
        [MOD_R128] = "r128",
        [MOD_A16] = "a16",
        [MOD_LWE] = "lwe",
        [MOD_D16] = "d16",
        [MOD_COMPRESSED] = "compr",
        [MOD_DONE] = "done",
        [MOD_VALID_MASK] = "vm",
    };
    static const char scope_names[MOD_COUNT][4] = {[MOD_GLC] = "sc0", [MOD_SLC] = "nt", [MOD_SC1] = "sc1"};
    if (isa_has(set->target, FEATURE_CDNA3) && encoding != ENCODING_SMEM && scope_names[modifier][0])
        return scope_names[modifier];
    return NAME_IN(names, modifier);
}

const struct isa_dpp_control *isa_dpp_control_of(const struct isa_set *set, unsigned control) {
    static const struct isa_dpp_control controls[] = {
        {"quad_perm", 0x000, 256, 0, false, GROUP_ALL},
        {"row_shl", 0x101, 15, 1, false, GROUP_ALL},
        {"row_shr", 0x111, 15, 1, false, GROUP_ALL},
        {"row_ror", 0x121, 15, 1, false, GROUP_ALL},
        {"wave_shl", 0x130, 1, 1, false, GROUP_ALL},
        {"wave_rol", 0x134, 1, 1, false, GROUP_ALL},
        {"wave_shr", 0x138, 1, 1, false, GROUP_ALL},
        {"wave_ror", 0x13c, 1, 1, false, GROUP_ALL},
        {"row_mirror", 0x140, 1, -1, false, GROUP_ALL},
        {"row_half_mirror", 0x141, 1, -1, false, GROUP_ALL},
        {"row_bcast", 0x142, 1, 15, false, GROUP_ALL},
        {"row_bcast", 0x143, 1, 31, false, GROUP_ALL},
        {"row_newbcast", 0x150, 16, 0, true, GROUP_CDNA2_UP},
    };
    for (size_t i = 0; i < COUNT_OF(controls); i++)
        if (control - controls[i].first < controls[i].count && isa_in(set, controls[i].group))
            return &controls[i];
    return NULL;
}

const struct isa_export_target *isa_export_target_of(unsigned target) {
    static const struct isa_export_target targets[] = {
        {"mrt", 0, 8}, {"mrtz", 8, 1}, {"null", 9, 1}, {"pos", 12, 4}, {"param", 32, 32},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (target - targets[i].first < targets[i].count)
            return &targets[i];
    return NULL;
}

const char *isa_counter_name(enum isa_counter counter) {
    static const char names[][8] = {"vmcnt", "expcnt", "lgkmcnt"};
    return NAME_IN(names, counter);
}

struct isa_bits isa_counter_bits(const struct isa_target *target, enum isa_counter counter) {
    if (counter == COUNTER_VM)
        return (struct isa_bits){.runs = {{0, 4}, {14, target->generation >= ISA_GFX9 ? 2 : 0}}};
    return counter == COUNTER_EXPORT ? (struct isa_bits){.runs = {{4, 3}}}
                                     : (struct isa_bits){.runs = {{8, 4}}};
}
