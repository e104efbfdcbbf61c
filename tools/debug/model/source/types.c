// The types that expressions make for themselves.
#include "debug/model/source/value.h"

#define BASIC(text, what, bytes) {.kind = GCNSIM_KIND_##what, .name = text, .size = bytes}

// The first row of each kind and size has its usual name.
static const struct {
    gcnsim_source_type type;
    gcnsim_type number_type;
    const char *aliases[3];
} basics[] = {
    {BASIC("char", SIGNED, 1), GCNSIM_TYPE_I8, {"signed char", "int8_t"}},
    {BASIC("short", SIGNED, 2), GCNSIM_TYPE_I16, {"int16_t"}},
    {BASIC("int", SIGNED, 4), GCNSIM_TYPE_I32, {"int32_t"}},
    {BASIC("long", SIGNED, 8), GCNSIM_TYPE_I64, {"long long", "int64_t"}},
    {BASIC("unsigned char", UNSIGNED, 1), GCNSIM_TYPE_U8, {"uchar", "uint8_t"}},
    {BASIC("unsigned short", UNSIGNED, 2), GCNSIM_TYPE_U16, {"ushort", "uint16_t"}},
    {BASIC("unsigned int", UNSIGNED, 4), GCNSIM_TYPE_U32, {"unsigned", "uint", "uint32_t"}},
    {BASIC("unsigned long", UNSIGNED, 8), GCNSIM_TYPE_U64, {"ulong", "uint64_t", "size_t"}},
    {BASIC("half", FLOAT, 2), GCNSIM_TYPE_F16, {"_Float16", "__half"}},
    {BASIC("float", FLOAT, 4), GCNSIM_TYPE_F32, {0}},
    {BASIC("double", FLOAT, 8), GCNSIM_TYPE_F64, {0}},
    {BASIC("__bf16", BFLOAT, 2), GCNSIM_TYPE_BF16, {0}},
    {BASIC("bool", BOOL, 1), GCNSIM_TYPE_UNKNOWN, {0}},
};

const gcnsim_source_type *basic_type(gcnsim_type_kind kind, uint64_t size) {
    for (size_t i = 0; i < COUNT_OF(basics); i++)
        if (basics[i].type.kind == kind && basics[i].type.size == size)
            return &basics[i].type;
    return NULL;
}

const gcnsim_source_type *basic_type_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(basics); i++) {
        bool is_named = !strcmp(basics[i].type.name, name);
        for (size_t k = 0; k < COUNT_OF(basics[i].aliases) && basics[i].aliases[k]; k++)
            is_named |= !strcmp(basics[i].aliases[k], name);
        if (is_named)
            return &basics[i].type;
    }
    return NULL;
}

gcnsim_type number_type_of(const gcnsim_source_type *type) {
    for (size_t i = 0; i < COUNT_OF(basics); i++)
        if (basics[i].type.kind == type->kind && basics[i].type.size == type->size)
            return basics[i].number_type;
    return GCNSIM_TYPE_UNKNOWN;
}

const gcnsim_source_type *source_type_of(gcnsim_type type) {
    for (size_t i = 0; type && i < COUNT_OF(basics); i++)
        if (basics[i].number_type == type)
            return &basics[i].type;
    return NULL;
}

const gcnsim_source_type *pointer_to(struct evaluator *evaluator, const gcnsim_source_type *element,
                                     gcnsim_pointer_space space) {
    gcnsim_source_type *type = allocate_for(evaluator, 1, sizeof *type);
    *type = (gcnsim_source_type){.kind = GCNSIM_KIND_POINTER,
                                 .name = "",
                                 .size = space == GCNSIM_POINTER_GENERIC ? 8 : 4,
                                 .element = element,
                                 .space = space};
    return type;
}

const gcnsim_source_type *array_of(struct evaluator *evaluator, const gcnsim_source_type *element,
                                   uint64_t count) {
    gcnsim_source_type *type = allocate_for(evaluator, 1, sizeof *type);
    *type = (gcnsim_source_type){.kind = GCNSIM_KIND_ARRAY,
                                 .name = "",
                                 .size = count * element->size,
                                 .element = element,
                                 .count = count};
    return type;
}
