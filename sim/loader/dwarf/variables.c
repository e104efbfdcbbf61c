// Describes a variable, with the expressions that say where it is.
#include "sim/loader/dwarf/internal.h"

enum { MARKER_LENGTH = 3 };

// clang ends a location with "push N, swap, xderef" to name an address space. It does so even for a value in
// a register, so the three operations cannot be evaluated.
static bool find_space_marker(const Dwarf_Op *ops, size_t count, uint64_t *space) {
    if (count < MARKER_LENGTH || ops[1].atom != DW_OP_swap || ops[2].atom != DW_OP_xderef)
        return false;
    *space = ops->atom == DW_OP_constu ? ops->number : (uint64_t)(ops->atom - DW_OP_lit0);
    return ops->atom == DW_OP_constu || (ops->atom >= DW_OP_lit0 && ops->atom <= DW_OP_lit31);
}

static bool is_address(const Dwarf_Op *op) {
    return op->atom == DW_OP_addr || op->atom == DW_OP_addrx;
}

// The address of such a variable is that of a symbol which the compiler has since removed, and reads as 0.
bool is_located_in_lds(Dwarf_Die *variable) {
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    uint64_t space;
    return dwarf_attr(variable, DW_AT_location, &attribute) &&
           dwarf_getlocation(&attribute, &ops, &count) == 0 && count > 0 && is_address(ops) &&
           find_space_marker(ops + 1, count - 1, &space) &&
           space_numbered(variable, space) == GCNSIM_POINTER_LDS;
}

// An operation that cannot be resolved gets the code 0, which no evaluator knows.
static gcnsim_location_step resolve_step(struct debug_info *info, Dwarf_Attribute *location, Dwarf_Op *op) {
    Dwarf_Attribute operand;
    Dwarf_Addr address = op->number;
    Dwarf_Die type;
    Dwarf_Block block;
    if (is_address(op)) {
        if (op->atom == DW_OP_addrx &&
            (dwarf_getlocation_attr(location, op, &operand) != 0 || dwarf_formaddr(&operand, &address) != 0))
            return (gcnsim_location_step){0};
        // The linker leaves 0 for a variable that it has dropped.
        return (gcnsim_location_step){address ? DW_OP_addr : 0, {address + info->bias}};
    }
    if (op->atom == DW_OP_convert) {
        if (dwarf_getlocation_die(location, op, &type) != 0)
            return (gcnsim_location_step){0};
        // The name has the exact width, as in "DW_ATE_unsigned_1", where the size is rounded to bytes.
        const char *width = strrchr(text_attribute(&type, DW_AT_name), '_');
        uint64_t bits = width ? strtoull(width + 1, NULL, 10) : 0;
        return (gcnsim_location_step){DW_OP_convert,
                                      {bits ? bits : 8 * number_attribute(&type, DW_AT_byte_size),
                                       number_attribute(&type, DW_AT_encoding) == DW_ATE_signed}};
    }
    if (op->atom == DW_OP_implicit_value) {
        if (dwarf_getlocation_implicit_value(location, op, &block) != 0 || block.length > sizeof(uint64_t))
            return (gcnsim_location_step){0};
        return (gcnsim_location_step){DW_OP_implicit_value, {load_bytes(block.data, block.length)}};
    }
    return (gcnsim_location_step){op->atom, {op->number, op->number2}};
}

static void add_locations(struct debug_info *info, Dwarf_Attribute *attribute) {
    Dwarf_Addr base, start, end;
    Dwarf_Op *ops;
    size_t count;
    for (ptrdiff_t at = 0; (at = dwarf_getlocations(attribute, at, &base, &start, &end, &ops, &count)) > 0 &&
                           take_from_budget(info);) {
        gcnsim_location_step *steps = debug_allocate(info, count, sizeof *steps);
        bool is_everywhere = end == UINT64_MAX;
        gcnsim_variable_location location = {is_everywhere ? 0 : start + info->bias,
                                             is_everywhere ? end : end + info->bias, steps, 0};
        for (size_t i = 0; i < count && take_from_budget(info); i++) {
            uint64_t space;
            if (find_space_marker(ops + i, count - i, &space))
                i += MARKER_LENGTH - 1;
            else
                steps[location.step_count++] = resolve_step(info, attribute, &ops[i]);
        }
        if (location.step_count && start < end)
            PUSH_OR_JUMP(info->locations, location);
    }
}

static void add_constant(struct debug_info *info, Dwarf_Attribute *attribute) {
    Dwarf_Word value;
    if (dwarf_formudata(attribute, &value) != 0)
        return;
    gcnsim_location_step step = {DW_OP_implicit_value, {value}};
    PUSH_OR_JUMP(info->locations,
                 ((gcnsim_variable_location){0, UINT64_MAX, debug_copy(info, &step, 1, sizeof step), 1}));
}

static gcnsim_variable_kind kind_of_variable(const struct debug_info *info, int tag) {
    if (tag != DW_TAG_variable)
        return tag == DW_TAG_formal_parameter ? GCNSIM_VARIABLE_PARAMETER : GCNSIM_VARIABLE_CONSTANT;
    return info->locations.count && info->locations.items->steps->code == DW_OP_addr ? GCNSIM_VARIABLE_STATIC
                                                                                     : GCNSIM_VARIABLE_LOCAL;
}

uint64_t variable_id(Dwarf_Die *variable) {
    Dwarf_Die origin;
    return dwarf_dieoffset(follow_attribute(variable, DW_AT_abstract_origin, &origin) ? &origin : variable);
}

bool describe_variable(struct debug_info *info, Dwarf_Die *die, gcnsim_variable *variable) {
    int tag = dwarf_tag(die);
    if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter &&
         tag != DW_TAG_template_value_parameter) ||
        dwarf_hasattr(die, DW_AT_declaration))
        return false;
    Dwarf_Attribute attribute;
    *variable = (gcnsim_variable){
        .name = text_attribute(die, DW_AT_name),
        .type = type_of(info, die),
        .line = (uint32_t)number_attribute(die, DW_AT_decl_line),
        .id = variable_id(die),
    };
    info->locations.count = 0;
    if (dwarf_attr(die, DW_AT_location, &attribute) && !is_located_in_lds(die))
        add_locations(info, &attribute);
    else if (dwarf_attr_integrate(die, DW_AT_const_value, &attribute))
        add_constant(info, &attribute);
    variable->kind = kind_of_variable(info, tag);
    variable->location_count = info->locations.count;
    variable->locations =
        debug_copy(info, info->locations.items, info->locations.count, sizeof *variable->locations);
    return *variable->name && variable->type;
}
