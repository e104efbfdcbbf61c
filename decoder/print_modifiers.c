// The modifiers that follow the operands, in LLVM's order.
#include "decoder/printer.h"
#include "isa/names.h"
#include "isa/spelling.h"
#include "isa/variant.h"

static unsigned value_of(const struct printer *printer, enum modifier modifier) {
    return (unsigned)printer->instruction->modifiers[modifier];
}

static const char *name_of(const struct printer *printer, enum modifier modifier) {
    return isa_modifier_name(&printer->set, printer->instruction->encoding, modifier);
}

static void print_flag_list(struct printer *printer, const enum modifier *flags) {
    for (; *flags != MOD_COUNT; flags++)
        if (value_of(printer, *flags))
            put(printer, " %s", name_of(printer, *flags));
}

#define PRINT_FLAGS(printer, ...) print_flag_list(printer, (const enum modifier[]){__VA_ARGS__, MOD_COUNT})

static void print_decimal(struct printer *printer, enum modifier modifier) {
    if (value_of(printer, modifier))
        put(printer, " %s:%d", name_of(printer, modifier), printer->instruction->modifiers[modifier]);
}

static void print_bit_list(struct printer *printer, const char *name, unsigned bits, unsigned count) {
    put(printer, " %s:", name);
    for (unsigned i = 0; i < count; i++)
        put(printer, "%c%u", i ? ',' : '[', bits >> i & 1);
    put(printer, "]");
}

static void print_source_bits(struct printer *printer, enum modifier modifier, unsigned count,
                              unsigned usual) {
    if (isa_takes(printer->operation, modifier) && value_of(printer, modifier) != usual)
        print_bit_list(printer, name_of(printer, modifier), value_of(printer, modifier), count);
}

static void print_output_modifiers(struct printer *printer) {
    PRINT_FLAGS(printer, MOD_CLAMP);
    if (value_of(printer, MOD_OMOD))
        put(printer, " %s", isa_output_modifier_name(value_of(printer, MOD_OMOD)));
}

// The destination's bit follows those of the sources that there are.
static void print_op_sel(struct printer *printer) {
    const struct isa_operation *operation = printer->operation;
    unsigned bits = value_of(printer, MOD_OP_SEL);
    if (!bits)
        return;
    if (operation->flags & OP_SEL_IS_LANE_CONTROL) {
        put(printer, "%s%s", bits & LANE_CONTROL_BOUND_CTRL ? " bound_ctrl:1" : "",
            bits & LANE_CONTROL_FI ? " fi:1" : "");
        return;
    }
    unsigned sources = isa_op_sel_destination_place(operation);
    print_bit_list(printer, name_of(printer, MOD_OP_SEL), (bits & 7) | (bits >> 3) << sources, sources + 1);
}

static void print_vop3(struct printer *printer) {
    unsigned truth_table = value_of(printer, MOD_BITOP3);
    if (truth_table)
        put(printer, truth_table <= 10 ? " %s:%u" : " %s:0x%x", name_of(printer, MOD_BITOP3), truth_table);
    if (printer->operation->family == FAMILY_INTERP) {
        PRINT_FLAGS(printer, MOD_HIGH);
        print_output_modifiers(printer);
        print_op_sel(printer);
    } else {
        print_op_sel(printer);
        print_output_modifiers(printer);
    }
}

static void print_packed(struct printer *printer) {
    unsigned count = isa_source_count(printer->operation);
    bool is_packed = isa_takes(printer->operation, MOD_NEG_HI);
    bool is_mix = isa_takes(printer->operation, MOD_ABS);
    print_source_bits(printer, MOD_OP_SEL, count, 0);
    print_source_bits(printer, MOD_OP_SEL_HI, count, is_mix ? 0 : (1U << count) - 1);
    if (is_packed) {
        print_source_bits(printer, MOD_NEG, count, 0);
        print_source_bits(printer, MOD_NEG_HI, count, 0);
    }
    PRINT_FLAGS(printer, MOD_CLAMP);
}

static void print_matrix(struct printer *printer) {
    print_source_bits(printer, MOD_OP_SEL, 3, 0);
    print_source_bits(printer, MOD_OP_SEL_HI, 3, UINT32_MAX);
    print_decimal(printer, MOD_CBSZ);
    print_decimal(printer, MOD_ABID);
    if (isa_blgp_is_neg(&printer->set, printer->operation) && value_of(printer, MOD_BLGP))
        print_bit_list(printer, "neg", value_of(printer, MOD_BLGP), 3);
    else
        print_decimal(printer, MOD_BLGP);
}

static void print_selection(struct printer *printer, enum modifier modifier) {
    put(printer, " %s:%s", name_of(printer, modifier), isa_selection_name(value_of(printer, modifier)));
}

static void print_sdwa(struct printer *printer) {
    const struct isa_operation *operation = printer->operation;
    print_output_modifiers(printer);
    if (isa_operand_in_role(operation, ROLE_DST) && !(operation->flags & SDWA_WITHOUT_DST_SEL)) {
        print_selection(printer, MOD_DST_SEL);
        put(printer, " %s:%s", name_of(printer, MOD_DST_UNUSED),
            isa_dst_unused_name(value_of(printer, MOD_DST_UNUSED)));
    }
    if (isa_operand_in_role(operation, ROLE_SRC0))
        print_selection(printer, MOD_SRC0_SEL);
    if (isa_operand_in_role(operation, ROLE_SRC1))
        print_selection(printer, MOD_SRC1_SEL);
}

static void print_dpp(struct printer *printer) {
    unsigned value = value_of(printer, MOD_DPP_CTRL);
    const struct isa_dpp_control *control = isa_dpp_control_of(&printer->set, value);
    put(printer, " %s", control->name);
    if (control->first == 0)
        put(printer, ":[%u,%u,%u,%u]", value & 3, value >> 2 & 3, value >> 4 & 3, value >> 6);
    else if (control->first_number >= 0)
        put(printer, ":%u", value - control->first + (unsigned)control->first_number);
    put(printer, " %s:0x%x", name_of(printer, MOD_ROW_MASK), value_of(printer, MOD_ROW_MASK));
    put(printer, " %s:0x%x", name_of(printer, MOD_BANK_MASK), value_of(printer, MOD_BANK_MASK));
    print_decimal(printer, MOD_BOUND_CTRL);
}

static void print_smem(struct printer *printer) {
    int32_t offset = printer->instruction->modifiers[MOD_OFFSET0];
    if (value_of(printer, MOD_SCALAR_OFFSET) && value_of(printer, MOD_IMMEDIATE_OFFSET))
        put(printer, " offset:%s0x%x", offset < 0 ? "-" : "", (unsigned)(offset < 0 ? -offset : offset));
    PRINT_FLAGS(printer, MOD_GLC);
}

static void print_ds(struct printer *printer) {
    unsigned offset = value_of(printer, MOD_OFFSET0);
    if (offset && printer->instruction->opcode == OP_DS_SWIZZLE_B32) {
        put(printer, " offset:");
        print_swizzle(printer, offset);
    } else if (offset) {
        put(printer, " %s:%u", isa_takes(printer->operation, MOD_OFFSET1) ? FIRST_OFFSET_NAME : "offset",
            offset);
    }
    print_decimal(printer, MOD_OFFSET1);
    PRINT_FLAGS(printer, MOD_GDS);
}

// The parts that have their default value are left out.
static void print_buffer_format(struct printer *printer) {
    unsigned data = value_of(printer, MOD_DATA_FORMAT);
    unsigned number = value_of(printer, MOD_NUMBER_FORMAT);
    bool has_data = data != DEFAULT_DATA_FORMAT;
    if (!has_data && !number)
        return;
    put(printer, " format:[");
    if (has_data)
        put(printer, DATA_FORMAT_PREFIX "%s%s", isa_data_format_name(data), number ? "," : "");
    if (number)
        put(printer, NUMBER_FORMAT_PREFIX "%s", isa_number_format_name(&printer->set, number));
    put(printer, "]");
}

static void print_buffer(struct printer *printer) {
    if (isa_takes(printer->operation, MOD_DATA_FORMAT))
        print_buffer_format(printer);
    PRINT_FLAGS(printer, MOD_IDXEN, MOD_OFFEN, MOD_ADDR64);
    print_decimal(printer, MOD_OFFSET0);
    if (printer->operation->access.flags & ACCESS_TO_LDS)
        PRINT_FLAGS(printer, MOD_LDS, MOD_GLC, MOD_SLC, MOD_SC1);
    else
        PRINT_FLAGS(printer, MOD_GLC, MOD_SLC, MOD_SC1, MOD_LDS, MOD_TFE);
}

static void print_image(struct printer *printer) {
    if (value_of(printer, MOD_DMASK))
        put(printer, " %s:0x%x", name_of(printer, MOD_DMASK), value_of(printer, MOD_DMASK));
    PRINT_FLAGS(printer, MOD_UNORM, MOD_GLC, MOD_SLC, MOD_SC1, MOD_R128, MOD_A16, MOD_TFE, MOD_LWE, MOD_DA,
                MOD_D16);
}

void print_modifiers(struct printer *printer) {
    switch (printer->instruction->extension) {
    case EXTENSION_SDWA: print_sdwa(printer); return;
    case EXTENSION_DPP: print_dpp(printer); return;
    case EXTENSION_NONE: break;
    }
    switch (printer->instruction->encoding) {
    case ENCODING_VOP3: print_vop3(printer); break;
    case ENCODING_VOP3P:
        if (printer->operation->family == FAMILY_MATRIX)
            print_matrix(printer);
        else
            print_packed(printer);
        break;
    case ENCODING_SMEM: print_smem(printer); break;
    case ENCODING_DS: print_ds(printer); break;
    case ENCODING_MUBUF:
    case ENCODING_MTBUF: print_buffer(printer); break;
    case ENCODING_FLAT:
        print_decimal(printer, MOD_OFFSET0);
        PRINT_FLAGS(printer, MOD_GLC, MOD_SLC, MOD_SC1, MOD_LDS);
        break;
    case ENCODING_MIMG: print_image(printer); break;
    case ENCODING_EXP: PRINT_FLAGS(printer, MOD_DONE, MOD_COMPRESSED, MOD_VALID_MASK); break;
    default: break;
    }
}
