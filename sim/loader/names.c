#include "sim/loader/names.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

#include "isa/count_of.h"
#include "sim/support/span.h"

enum { MAX_DEMANGLED_LENGTH = 16384, MAX_COMPONENTS = 64 };

struct demangled {
    char text[MAX_DEMANGLED_LENGTH + 1];
    size_t length;
    jmp_buf too_long;
};

// A short symbol can demangle to exponentially long text, so this jumps out at a limit. That is safe, because
// the demangler allocates no memory.
static void collect(const char *piece, size_t length, void *context) {
    struct demangled *result = context;
    if (!range_fits(result->length, length, MAX_DEMANGLED_LENGTH))
        longjmp(result->too_long, 1);
    memcpy(result->text + result->length, piece, length);
    result->length += length;
    result->text[result->length] = '\0';
}

static bool demangle(const char *symbol, int options, struct demangled *result) {
    char unnumbered[MAX_DEMANGLED_LENGTH];
    size_t length = strcspn(symbol, "#");
    if (strncmp(symbol, "_Z", 2) != 0 || length >= sizeof unnumbered)
        return false;
    memcpy(unnumbered, symbol, length);
    unnumbered[length] = '\0';
    result->length = 0;
    if (setjmp(result->too_long))
        return false;
    return cplus_demangle_v3_callback(unnumbered, options, collect, result) && result->length > 0;
}

const char *plain_name(struct arena *arena, const char *symbol) {
    struct demangled name;
    const char *copy =
        demangle(symbol, DMGL_NO_OPTS, &name) ? arena_text(arena, name.text, name.length) : NULL;
    return copy ? copy : symbol;
}

static const struct scalar {
    const char *name;
    gcnsim_type type, unsigned_type;
} scalars[] = {
    {"bool", GCNSIM_TYPE_U8, GCNSIM_TYPE_U8},           {"char", GCNSIM_TYPE_I8, GCNSIM_TYPE_U8},
    {"uchar", GCNSIM_TYPE_U8, GCNSIM_TYPE_U8},          {"short", GCNSIM_TYPE_I16, GCNSIM_TYPE_U16},
    {"ushort", GCNSIM_TYPE_U16, GCNSIM_TYPE_U16},       {"int", GCNSIM_TYPE_I32, GCNSIM_TYPE_U32},
    {"uint", GCNSIM_TYPE_U32, GCNSIM_TYPE_U32},         {"long", GCNSIM_TYPE_I64, GCNSIM_TYPE_U64},
    {"ulong", GCNSIM_TYPE_U64, GCNSIM_TYPE_U64},        {"half", GCNSIM_TYPE_F16, GCNSIM_TYPE_F16},
    {"__half", GCNSIM_TYPE_F16, GCNSIM_TYPE_F16},       {"_Float16", GCNSIM_TYPE_F16, GCNSIM_TYPE_F16},
    {"float", GCNSIM_TYPE_F32, GCNSIM_TYPE_F32},        {"double", GCNSIM_TYPE_F64, GCNSIM_TYPE_F64},
    {"int8_t", GCNSIM_TYPE_I8, GCNSIM_TYPE_U8},         {"uint8_t", GCNSIM_TYPE_U8, GCNSIM_TYPE_U8},
    {"int16_t", GCNSIM_TYPE_I16, GCNSIM_TYPE_U16},      {"uint16_t", GCNSIM_TYPE_U16, GCNSIM_TYPE_U16},
    {"int32_t", GCNSIM_TYPE_I32, GCNSIM_TYPE_U32},      {"uint32_t", GCNSIM_TYPE_U32, GCNSIM_TYPE_U32},
    {"int64_t", GCNSIM_TYPE_I64, GCNSIM_TYPE_U64},      {"uint64_t", GCNSIM_TYPE_U64, GCNSIM_TYPE_U64},
    {"size_t", GCNSIM_TYPE_U64, GCNSIM_TYPE_U64},       {"ptrdiff_t", GCNSIM_TYPE_I64, GCNSIM_TYPE_U64},
    {"intptr_t", GCNSIM_TYPE_I64, GCNSIM_TYPE_U64},     {"uintptr_t", GCNSIM_TYPE_U64, GCNSIM_TYPE_U64},
    {"atomic_int", GCNSIM_TYPE_I32, GCNSIM_TYPE_U32},   {"atomic_uint", GCNSIM_TYPE_U32, GCNSIM_TYPE_U32},
    {"atomic_long", GCNSIM_TYPE_I64, GCNSIM_TYPE_U64},  {"atomic_ulong", GCNSIM_TYPE_U64, GCNSIM_TYPE_U64},
    {"atomic_float", GCNSIM_TYPE_F32, GCNSIM_TYPE_F32}, {"atomic_double", GCNSIM_TYPE_F64, GCNSIM_TYPE_F64},
};

// The narrow floats of clang, C++23, HIP and PyTorch.
static const struct scalar narrow_floats[] = {
    {"__bf16", .type = GCNSIM_TYPE_BF16},
    {"bfloat16_t", .type = GCNSIM_TYPE_BF16},
    {"__hip_bfloat16", .type = GCNSIM_TYPE_BF16},
    {"hip_bfloat16", .type = GCNSIM_TYPE_BF16},
    {"BFloat16", .type = GCNSIM_TYPE_BF16},
    {"__hip_fp8_e4m3", .type = GCNSIM_TYPE_FP8_OCP},
    {"__hip_fp8_e5m2", .type = GCNSIM_TYPE_BF8_OCP},
    {"__hip_fp8_e4m3_fnuz", .type = GCNSIM_TYPE_FP8_FNUZ},
    {"__hip_fp8_e5m2_fnuz", .type = GCNSIM_TYPE_BF8_FNUZ},
    {"Float8_e4m3fn", .type = GCNSIM_TYPE_FP8_OCP},
    {"Float8_e5m2", .type = GCNSIM_TYPE_BF8_OCP},
    {"Float8_e4m3fnuz", .type = GCNSIM_TYPE_FP8_FNUZ},
    {"Float8_e5m2fnuz", .type = GCNSIM_TYPE_BF8_FNUZ},
};

// Words that do not change what the bytes mean.
static const char *const neutral_words[] = {"volatile", "restrict", "__restrict",      "signed",  "_Atomic",
                                            "__vector", "__global", "__constant",      "__local", "AS1",
                                            "AS3",      "AS4",      "HIP_vector_type", "std",     "c10"};

// What the words of a type's name say about it.
struct spelling {
    const struct scalar *scalar;
    uint64_t components;
    bool is_unsigned, is_const, is_unknown;
    unsigned stars;
};

static bool word_is(const char *word, size_t length, const char *name) {
    return strlen(name) == length && memcmp(word, name, length) == 0;
}

static const struct scalar *scalar_named(const char *word, size_t length) {
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (word_is(word, length, scalars[i].name))
            return &scalars[i];
    for (size_t i = 0; i < COUNT_OF(narrow_floats); i++)
        if (word_is(word, length, narrow_floats[i].name))
            return &narrow_floats[i];
    return NULL;
}

static bool is_neutral(const char *word, size_t length) {
    for (size_t i = 0; i < COUNT_OF(neutral_words); i++)
        if (word_is(word, length, neutral_words[i]))
            return true;
    return false;
}

// Reads "float", or "float4".
static void read_scalar(struct spelling *spelling, const char *word, size_t length) {
    const struct scalar *scalar = scalar_named(word, length);
    size_t stem = length;
    while (!scalar && stem > 0 && isdigit((unsigned char)word[stem - 1]))
        scalar = scalar_named(word, --stem);
    if (stem < length) {
        spelling->components = strtoull(word + stem, NULL, 10);
        // A name such as int32 is the user's own, not a vector.
        spelling->is_unknown |= spelling->components > 16;
    }
    spelling->is_unknown |= !scalar;
    if (!spelling->scalar || !word_is(word, length, "int")) // as in "long int"
        spelling->scalar = scalar;
}

// Reads a name such as __hip_fp8x4_e4m3, which has its count in the middle. False for any other word.
static bool read_fp8_vector(struct spelling *spelling, const char *word, size_t length) {
    char count[2], format[16], name[32];
    int used = 0;
    if (length >= sizeof name)
        return false;
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    if (sscanf(name, "__hip_fp8x%1[24]%15s%n", count, format, &used) != 2 || name[used])
        return false;
    snprintf(name, sizeof name, "__hip_fp8%s", format);
    read_scalar(spelling, name, strlen(name));
    spelling->components = (uint64_t)(*count - '0');
    return true;
}

static void read_word(struct spelling *spelling, const char *word, size_t length, bool is_nested) {
    if (word_is(word, length, "const"))
        spelling->is_const |= !is_nested && spelling->stars == 0;
    else if (word_is(word, length, "unsigned"))
        spelling->is_unsigned = true;
    else if (isdigit((unsigned char)word[0]))
        spelling->components = strtoull(word, NULL, 10);
    else if (!is_neutral(word, length) && !read_fp8_vector(spelling, word, length))
        read_scalar(spelling, word, length);
}

static struct spelling read_spelling(const char *text) {
    struct spelling spelling = {.components = 1};
    long depth = 0;
    while (*text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        if (length > 0)
            read_word(&spelling, text, length, depth > 0);
        depth += (*text == '<') - (*text == '>');
        spelling.stars += depth == 0 && (*text == '*' || *text == '&');
        text += length > 0 ? length : 1;
    }
    if (!spelling.scalar && spelling.is_unsigned)
        spelling.scalar = scalar_named("int", 3);
    return spelling;
}

void apply_type(gcnsim_parameter *parameter, gcnsim_type type, uint64_t components) {
    static const uint8_t sizes[] = {
        [GCNSIM_TYPE_U8] = 1,      [GCNSIM_TYPE_I8] = 1,      [GCNSIM_TYPE_U16] = 2,
        [GCNSIM_TYPE_I16] = 2,     [GCNSIM_TYPE_U32] = 4,     [GCNSIM_TYPE_I32] = 4,
        [GCNSIM_TYPE_U64] = 8,     [GCNSIM_TYPE_I64] = 8,     [GCNSIM_TYPE_F16] = 2,
        [GCNSIM_TYPE_F32] = 4,     [GCNSIM_TYPE_F64] = 8,     [GCNSIM_TYPE_BF16] = 2,
        [GCNSIM_TYPE_FP8_OCP] = 1, [GCNSIM_TYPE_BF8_OCP] = 1, [GCNSIM_TYPE_FP8_FNUZ] = 1,
        [GCNSIM_TYPE_BF8_FNUZ] = 1};
    if (type == GCNSIM_TYPE_UNKNOWN || components == 0 || components > MAX_COMPONENTS)
        return;
    // OpenCL stores three components in the room of four; HIP does not.
    bool size_fits = parameter->size == sizes[type] * components ||
                     (components == 3 && parameter->size == sizes[type] * 4U);
    if (parameter->kind == GCNSIM_PARAMETER_VALUE ? !size_fits : parameter->kind > GCNSIM_PARAMETER_LOCAL)
        return;
    parameter->type = type;
    parameter->components = (uint32_t)components;
}

void apply_type_name(gcnsim_parameter *parameter, const char *text) {
    struct spelling spelling = read_spelling(text);
    unsigned own_stars = parameter->kind != GCNSIM_PARAMETER_VALUE;
    if (parameter->kind == GCNSIM_PARAMETER_BUFFER && spelling.stars == 1 && spelling.is_const)
        parameter->read_only = true;
    if (spelling.stars > own_stars)
        apply_type(parameter, GCNSIM_TYPE_U64, 1);
    else if (spelling.scalar && !spelling.is_unknown)
        apply_type(parameter, spelling.is_unsigned ? spelling.scalar->unsigned_type : spelling.scalar->type,
                   spelling.components);
}

// Where the parameter that ends at `end` starts: after the comma or the opening parenthesis before it.
static const char *parameter_start(const char *text, const char *end) {
    long depth = 0;
    for (const char *at = end; at > text; at--) {
        if (depth == 0 && (at[-1] == ',' || at[-1] == '('))
            return at;
        depth += (at[-1] == ')' || at[-1] == '>') - (at[-1] == '(' || at[-1] == '<');
    }
    return NULL;
}

static size_t count_parameters(const char *text, const char *end) {
    size_t count = 1;
    for (const char *start; (start = parameter_start(text, end)); end = start - 1, count++)
        if (start[-1] == '(')
            return start == end ? 0 : count;
    return 0;
}

void apply_signature(struct arena *arena, const char *symbol, gcnsim_parameter *parameters, size_t count) {
    struct demangled signature;
    if (!demangle(symbol, DMGL_PARAMS | DMGL_ANSI, &signature))
        return;
    const char *end = strrchr(signature.text, ')');
    if (!end || count_parameters(signature.text, end) != count)
        return;
    for (size_t i = count; i-- > 0;) {
        const char *start = parameter_start(signature.text, end);
        const char *first = start + strspn(start, " ");
        const char *spelling = arena_text(arena, first, (size_t)(end - first));
        if (spelling && parameters[i].type == GCNSIM_TYPE_UNKNOWN)
            apply_type_name(&parameters[i], spelling);
        if (!parameters[i].type_name)
            parameters[i].type_name = spelling;
        end = start - 1;
    }
}
