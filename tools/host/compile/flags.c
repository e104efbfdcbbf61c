#include "host/compile/flags.h"

#include "host/base/failure.h"
#include "host/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool is_preprocessed(const char *path) {
    return *path && path[strlen(path) - 1] == 'S';
}

static bool is_symbol_name(const char *name, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)name[i]) && !strchr("_.$", name[i]))
            return false;
    return length && !isdigit((unsigned char)*name);
}

static bool read_integer(const char *text, int64_t *value) {
    const char *digits = text + (*text == '-' || *text == '+');
    bool is_binary = !strncasecmp(digits, "0b", 2);
    digits += is_binary ? 2 : 0;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, is_binary ? 2 : 0);
    *value = (int64_t)(*text == '-' ? -magnitude : magnitude);
    return isdigit((unsigned char)*digits) && !*end && !errno && (*text != '-' || *value <= 0);
}

static void remove_symbol(struct defined_symbols *symbols, const char *name) {
    for (size_t i = 0; i < symbols->count; i++) {
        if (!strcmp(symbols->items[i].name, name)) {
            free((void *)symbols->items[i].name);
            symbols->items[i] = symbols->items[--symbols->count];
            return;
        }
    }
}

static gcnsim_status define_symbol(struct defined_symbols *symbols, const char *text, gcnsim_error *error) {
    size_t length = strcspn(text, "=");
    gcnsim_assembly_symbol symbol = {.value = 1};
    if (!is_symbol_name(text, length))
        return refuse(error, "-D%s: expected the name of an assembler symbol, as in -DNAME=4", text);
    if (text[length] && !read_integer(text + length + 1, &symbol.value))
        return refuse(
            error,
            "-D%s: the value of an assembler symbol must be a 64-bit integer, such as 4, -1 or 0x10; "
            "to replace text, end the file's name in .S",
            text);
    symbol.name = format_text("%.*s", (int)length, text);
    remove_symbol(symbols, symbol.name);
    LIST_PUSH(*symbols, symbol);
    return GCNSIM_OK;
}

gcnsim_status read_defined_symbols(const struct input_options *options, struct defined_symbols *symbols,
                                   gcnsim_error *error) {
    for (size_t i = 0; i < options->compiler_flag_count; i++) {
        const char *flag = options->compiler_flags[i];
        if (starts_with(flag, "-D"))
            TRY(define_symbol(symbols, flag + 2, error));
        else if (starts_with(flag, "-U"))
            remove_symbol(symbols, flag + 2);
    }
    return GCNSIM_OK;
}

void free_defined_symbols(struct defined_symbols *symbols) {
    for (size_t i = 0; i < symbols->count; i++)
        free((void *)symbols->items[i].name);
    free(symbols->items);
}

static bool has_effect(const char *flag, const char *path, enum language language, bool is_by_clang) {
    bool names_something = starts_with(flag, "-D") || starts_with(flag, "-U") || starts_with(flag, "-I");
    bool is_include = starts_with(flag, "-include");
    switch (language) {
    case SOURCE_OPENCL: return true;
    case SOURCE_HIP: return !starts_with(flag, "-cl-");
    case SOURCE_LLVM_IR:
        return !names_something && !is_include && !starts_with(flag, "-cl-") && !starts_with(flag, "-std=");
    case SOURCE_ASSEMBLY:
        return names_something || (is_include && is_preprocessed(path)) ||
               (is_by_clang && strchr("mgwW", flag[1]));
    default: return false;
    }
}

void warn_of_unused_flags(const char *path, enum language language, bool is_by_clang,
                          const struct input_options *options) {
    static const char *const kinds[] = {[NOT_SOURCE] = "code that is already compiled",
                                        [SOURCE_HIP] = "HIP",
                                        [SOURCE_LLVM_IR] = "LLVM IR",
                                        [SOURCE_ASSEMBLY] = "assembly"};
    for (size_t i = 0; i < options->compiler_flag_count; i++)
        if (!has_effect(options->compiler_flags[i], path, language, is_by_clang))
            print_safely(stderr, "gcnsim: warning: %s: %s has no effect on %s\n", path,
                         options->compiler_flags[i], kinds[language]);
}
