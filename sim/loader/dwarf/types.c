// Describes the types of variables.
#include "sim/loader/dwarf/internal.h"

enum { MAX_TYPE_DEPTH = 64, MAX_DIMENSIONS = 16 };
enum { DW_AT_LLVM_ADDRESS_SPACE = 0x3e15 }; // ROCm's compiler has it in place of DW_AT_address_class

static const gcnsim_source_type opaque = {.name = ""};

static gcnsim_source_type *describe_type(struct debug_info *info, Dwarf_Die *user, unsigned depth);

// The numbers are those of AMDGPUUsage, "Address Space Identifier". Before clang 22 there were only two.
gcnsim_pointer_space space_numbered(Dwarf_Die *die, uint64_t dwarf_space) {
    unsigned version = clang_version(die);
    if (version && version < 22 && !dwarf_hasattr(die, DW_AT_LLVM_ADDRESS_SPACE))
        return dwarf_space == 1   ? GCNSIM_POINTER_PRIVATE
               : dwarf_space == 2 ? GCNSIM_POINTER_LDS
                                  : GCNSIM_POINTER_GENERIC;
    return dwarf_space == 5   ? GCNSIM_POINTER_PRIVATE
           : dwarf_space == 3 ? GCNSIM_POINTER_LDS
           : dwarf_space == 2 ? GCNSIM_POINTER_GDS
                              : GCNSIM_POINTER_GENERIC;
}

static gcnsim_type_kind kind_of_base_type(Dwarf_Die *die, const char *name) {
    switch (number_attribute(die, DW_AT_encoding)) {
    // DWARF encodes bfloat16 as it does a half.
    case DW_ATE_float: return strcmp(name, "__bf16") ? GCNSIM_KIND_FLOAT : GCNSIM_KIND_BFLOAT;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return GCNSIM_KIND_SIGNED;
    case DW_ATE_UTF:
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char: return GCNSIM_KIND_UNSIGNED;
    case DW_ATE_boolean: return GCNSIM_KIND_BOOL;
    default: return GCNSIM_KIND_OPAQUE;
    }
}

static void describe_pointer(struct debug_info *info, Dwarf_Die *die, gcnsim_source_type *type,
                             unsigned depth) {
    type->kind = dwarf_tag(die) == DW_TAG_pointer_type ? GCNSIM_KIND_POINTER : GCNSIM_KIND_REFERENCE;
    bool is_from_rocm = dwarf_hasattr(die, DW_AT_LLVM_ADDRESS_SPACE);
    type->space = space_numbered(
        die, number_attribute(die, is_from_rocm ? DW_AT_LLVM_ADDRESS_SPACE : DW_AT_address_class));
    type->size = type->space == GCNSIM_POINTER_GENERIC ? 8 : 4;
    type->element = describe_type(info, die, depth);
}

// One entry has all dimensions. Each but the first becomes an array type of its own.
static void describe_array(struct debug_info *info, Dwarf_Die *die, gcnsim_source_type *type,
                           unsigned depth) {
    uint64_t counts[MAX_DIMENSIONS] = {0};
    size_t dimensions = 0;
    Dwarf_Die range;
    FOR_EACH_CHILD (info, range, die)
        if (dimensions < MAX_DIMENSIONS)
            counts[dimensions++] = number_attribute(&range, DW_AT_count);
    const gcnsim_source_type *element = describe_type(info, die, depth);
    element = element ? element : &opaque;
    while (dimensions-- > 1) {
        gcnsim_source_type *row = debug_allocate(info, 1, sizeof *row);
        *row = (gcnsim_source_type){.kind = GCNSIM_KIND_ARRAY,
                                    .name = "",
                                    .size = counts[dimensions] * element->size,
                                    .element = element,
                                    .count = counts[dimensions]};
        element = row;
    }
    type->kind = dwarf_hasattr(die, DW_AT_GNU_vector) ? GCNSIM_KIND_VECTOR : GCNSIM_KIND_ARRAY;
    type->element = element;
    type->count = counts[0];
    if (!type->size) // a vector of three states its size, which is that of four
        type->size = counts[0] * element->size;
}

static bool is_member(Dwarf_Die *die) {
    int tag = dwarf_tag(die);
    return tag == DW_TAG_enumerator ||
           ((tag == DW_TAG_member || tag == DW_TAG_inheritance) && !dwarf_hasattr(die, DW_AT_declaration) &&
            !dwarf_hasattr(die, DW_AT_virtuality));
}

static gcnsim_member describe_member(struct debug_info *info, Dwarf_Die *die, unsigned depth) {
    gcnsim_member member = {.name = text_attribute(die, DW_AT_name)};
    if (dwarf_tag(die) == DW_TAG_enumerator) {
        member.value = number_attribute(die, DW_AT_const_value);
        return member;
    }
    member.type = describe_type(info, die, depth);
    member.type = member.type ? member.type : &opaque;
    member.bit_size = (uint32_t)number_attribute(die, DW_AT_bit_size);
    member.value =
        8 * number_attribute(die, DW_AT_data_member_location) + number_attribute(die, DW_AT_data_bit_offset);
    // DWARF 4 may count from the top of the field's storage unit instead.
    if (dwarf_hasattr(die, DW_AT_bit_offset))
        member.value += 8 * number_attribute(die, DW_AT_byte_size) - number_attribute(die, DW_AT_bit_offset) -
                        member.bit_size;
    return member;
}

static void describe_members(struct debug_info *info, Dwarf_Die *die, gcnsim_source_type *type,
                             unsigned depth) {
    size_t count = 0;
    Dwarf_Die child;
    FOR_EACH_CHILD (info, child, die)
        count += is_member(&child);
    gcnsim_member *members = debug_allocate(info, count, sizeof *members);
    type->members = members;
    FOR_EACH_CHILD (info, child, die) {
        if (!is_member(&child) || type->member_count == count)
            continue;
        gcnsim_member member = describe_member(info, &child, depth);
        if (!member.type == (type->kind == GCNSIM_KIND_ENUM))
            members[type->member_count++] = member;
    }
}

// HIP wraps its 16-bit floats in classes.
static gcnsim_type_kind kind_of_class(const gcnsim_source_type *type) {
    if (type->size == 2 && !strcmp(type->name, "__half"))
        return GCNSIM_KIND_FLOAT;
    if (type->size == 2 && (!strcmp(type->name, "hip_bfloat16") || !strcmp(type->name, "__hip_bfloat16")))
        return GCNSIM_KIND_BFLOAT;
    return GCNSIM_KIND_STRUCT;
}

static void fill_type(struct debug_info *info, Dwarf_Die *die, gcnsim_source_type *type, unsigned depth) {
    int tag = dwarf_tag(die);
    if (dwarf_hasattr(die, DW_AT_declaration))
        return;
    switch (tag) {
    case DW_TAG_base_type: type->kind = kind_of_base_type(die, type->name); break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: describe_pointer(info, die, type, depth); break;
    case DW_TAG_array_type: describe_array(info, die, type, depth); break;
    case DW_TAG_enumeration_type:
        type->kind = GCNSIM_KIND_ENUM;
        type->element = describe_type(info, die, depth);
        describe_members(info, die, type, depth);
        break;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        type->kind = tag == DW_TAG_union_type ? GCNSIM_KIND_UNION : kind_of_class(type);
        if (type->kind >= GCNSIM_KIND_STRUCT)
            describe_members(info, die, type, depth);
        break;
    default: break;
    }
}

static bool is_alias(int tag) {
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

static gcnsim_source_type *describe_type(struct debug_info *info, Dwarf_Die *user, unsigned depth) {
    Dwarf_Die die;
    if (!follow_attribute(user, DW_AT_type, &die))
        return NULL;
    bool is_too_deep = depth >= MAX_TYPE_DEPTH;
    if (is_alias(dwarf_tag(&die)) && !is_too_deep) {
        gcnsim_source_type *type = describe_type(info, &die, depth + 1);
        // A typedef names a struct or a vector that has no name of its own.
        if (type && !*type->name && type->kind != GCNSIM_KIND_POINTER && type->kind != GCNSIM_KIND_ARRAY)
            type->name = text_attribute(&die, DW_AT_name);
        return type;
    }
    gcnsim_source_type *type = hash_map_find(&info->types, dwarf_dieoffset(&die), NULL, NULL);
    if (type)
        return type;
    type = debug_allocate(info, 1, sizeof *type);
    type->name = text_attribute(&die, DW_AT_name);
    type->size = number_attribute(&die, DW_AT_byte_size);
    if (!is_too_deep) {
        remember(&info->types, dwarf_dieoffset(&die), type);
        fill_type(info, &die, type, depth + 1);
    }
    return type;
}

const gcnsim_source_type *type_of(struct debug_info *info, Dwarf_Die *die) {
    return describe_type(info, die, 0);
}
