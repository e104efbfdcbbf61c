// Reads the names and types of a kernel's parameters from DWARF. Unlike the metadata, it has them for HIP,
// and it resolves typedefs.
#include "sim/loader/dwarf/internal.h"
#include "sim/loader/names.h"

#include <stdio.h>

// Bounds each walk along a chain of types, which damaged DWARF can close into a loop.
enum { MAX_TYPE_DEPTH = 32, TYPE_NAME_SIZE = 512 };

// Steps to the type of `die`, past typedefs and qualifiers. False for void.
static bool step_to_type(Dwarf_Die *die, bool *is_const) {
    *is_const = false;
    for (unsigned depth = 0; depth < MAX_TYPE_DEPTH && follow_attribute(die, DW_AT_type, die); depth++) {
        switch (dwarf_tag(die)) {
        case DW_TAG_const_type: *is_const = true; break;
        case DW_TAG_typedef:
        case DW_TAG_volatile_type:
        case DW_TAG_restrict_type:
        case DW_TAG_atomic_type:
        case DW_TAG_enumeration_type: break;
        default: return true;
        }
    }
    return false;
}

static gcnsim_type base_type(Dwarf_Die *type) {
    static const gcnsim_type floats[9] = {
        [2] = GCNSIM_TYPE_F16, [4] = GCNSIM_TYPE_F32, [8] = GCNSIM_TYPE_F64};
    static const gcnsim_type signeds[9] = {
        [1] = GCNSIM_TYPE_I8, [2] = GCNSIM_TYPE_I16, [4] = GCNSIM_TYPE_I32, [8] = GCNSIM_TYPE_I64};
    static const gcnsim_type unsigneds[9] = {
        [1] = GCNSIM_TYPE_U8, [2] = GCNSIM_TYPE_U16, [4] = GCNSIM_TYPE_U32, [8] = GCNSIM_TYPE_U64};
    Dwarf_Word size = number_attribute(type, DW_AT_byte_size);
    const char *name = dwarf_diename(type);
    if (dwarf_tag(type) != DW_TAG_base_type || size > 8)
        return GCNSIM_TYPE_UNKNOWN;
    // DWARF encodes bfloat16 as it does a half.
    if (name && strcmp(name, "__bf16") == 0)
        return GCNSIM_TYPE_BF16;
    switch (number_attribute(type, DW_AT_encoding)) {
    case DW_ATE_float: return floats[size];
    case DW_ATE_signed:
    case DW_ATE_signed_char: return signeds[size];
    case DW_ATE_boolean:
    case DW_ATE_UTF:
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char: return unsigneds[size];
    default: return GCNSIM_TYPE_UNKNOWN;
    }
}

static bool is_pointer(Dwarf_Die *type) {
    return dwarf_tag(type) == DW_TAG_pointer_type || dwarf_tag(type) == DW_TAG_reference_type;
}

static void describe_type(Dwarf_Die type, gcnsim_parameter *parameter) {
    bool is_const;
    if (!step_to_type(&type, &is_const))
        return;
    if (parameter->kind != GCNSIM_PARAMETER_VALUE) {
        if (!is_pointer(&type))
            return;
        bool has_type = step_to_type(&type, &is_const);
        parameter->read_only |= is_const;
        if (!has_type)
            return;
    }
    Dwarf_Die range;
    const char *name = dwarf_diename(&type);
    if (is_pointer(&type)) {
        apply_type(parameter, GCNSIM_TYPE_U64, 1);
    } else if (dwarf_tag(&type) == DW_TAG_array_type) {
        if (dwarf_child(&type, &range) == 0 && step_to_type(&type, &is_const))
            apply_type(parameter, base_type(&type), number_attribute(&range, DW_AT_count));
    } else if (dwarf_tag(&type) == DW_TAG_base_type) {
        apply_type(parameter, base_type(&type), 1);
    } else if (name) {
        apply_type_name(parameter, name); // HIP's vectors and halves are classes
    }
}

// Spells a type as "const float*". Qualifiers of a pointer itself are left out.
static const char *spell_type(struct arena *arena, Dwarf_Die type) {
    const char *name = "void";
    bool is_const = false;
    int stars = 0;
    for (unsigned depth = 0; depth < MAX_TYPE_DEPTH && follow_attribute(&type, DW_AT_type, &type); depth++) {
        int tag = dwarf_tag(&type);
        if (is_pointer(&type)) {
            stars++;
            is_const = false;
        } else if (tag == DW_TAG_const_type) {
            is_const = true;
        } else if (tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type) {
            name = dwarf_diename(&type);
            break;
        }
    }
    if (!name)
        return NULL;
    char text[TYPE_NAME_SIZE];
    snprintf(text, sizeof text, "%s%s%.*s", is_const && stars ? "const " : "", name, stars, "********");
    return arena_text(arena, text, strlen(text));
}

// Returns how many parameters the function has, and keeps the first `room` of them.
static size_t collect_parameters(Dwarf_Die *function, Dwarf_Die *found, size_t room) {
    size_t count = 0;
    Dwarf_Die child;
    for (int end = dwarf_child(function, &child); end == 0; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_formal_parameter && count++ < room)
            found[count - 1] = child;
    return count;
}

void debug_describe_parameters(struct arena *arena, Dwarf_Die *function, gcnsim_parameter *parameters,
                               size_t count) {
    Dwarf_Die origin;
    if (follow_attribute(function, DW_AT_abstract_origin, &origin))
        function = &origin;
    Dwarf_Die *found = calloc(count, sizeof *found);
    if (found && collect_parameters(function, found, count) == count) {
        for (size_t i = 0; i < count; i++) {
            gcnsim_parameter *parameter = &parameters[i];
            if (!parameter->name)
                parameter->name = dwarf_diename(&found[i]);
            if (!parameter->type_name)
                parameter->type_name = spell_type(arena, found[i]);
            if (parameter->kind <= GCNSIM_PARAMETER_LOCAL)
                describe_type(found[i], parameter);
        }
    }
    free(found);
}
