// Labels and assigned symbols.
#include "sim/assembler/source.h"
#include "sim/assembler/value.h"
#include "sim/loader/elf_numbers.h"

#include <elf.h>

static bool is_same_word(const void *item, const void *key) {
    const struct word *a = item, *b = key;
    return a->length == b->length && !memcmp(a->start, b->start, a->length);
}

void *find_by_word(const struct hash_map *map, struct word word) {
    return hash_map_find(map, hash_bytes(word.start, word.length), is_same_word, &word);
}

bool put_by_word(struct assembler *assembler, struct hash_map *map, struct word *item) {
    return hash_map_put(map, hash_bytes(item->start, item->length), is_same_word, item, item) ||
           out_of_memory(assembler);
}

struct symbol *find_symbol(struct assembler *assembler, struct word name) {
    return find_by_word(&assembler->symbol_table, name);
}

// The new symbol replaces any other of that name. The old one stays valid for expressions that refer to it.
static struct symbol *add_symbol(struct assembler *assembler, struct word name) {
    struct symbol *symbol = assembler_allocate(assembler, sizeof *symbol);
    if (!symbol)
        return NULL;
    *symbol = (struct symbol){.name = name, .at = assembler->cursor};
    symbol->is_temporary = strncmp(name.start, ".L", 2) == 0;
    bool is_listed = LIST_ADD(assembler->symbols, symbol) || out_of_memory(assembler);
    return is_listed && put_by_word(assembler, &assembler->symbol_table, &symbol->name) ? symbol : NULL;
}

struct symbol *symbol_named(struct assembler *assembler, struct word name) {
    struct symbol *symbol = find_symbol(assembler, name);
    return symbol ? symbol : add_symbol(assembler, name);
}

// A local label such as 1: is kept under two names: 1f for its next definition, and 1b for its last.
static struct symbol *numbered_symbol(struct assembler *assembler, struct word number, char direction,
                                      bool is_fresh) {
    char *name = assembler_allocate(assembler, number.length + 2);
    if (!name)
        return NULL;
    memcpy(name, number.start, number.length);
    name[number.length] = direction;
    struct symbol *symbol =
        (is_fresh ? add_symbol : symbol_named)(assembler, (struct word){name, number.length + 1});
    if (symbol)
        symbol->is_temporary = true;
    return symbol;
}

struct symbol *numbered_label(struct assembler *assembler, struct word number, bool is_ahead) {
    return numbered_symbol(assembler, number, is_ahead ? 'f' : 'b', false);
}

static bool define(struct symbol *symbol, const char *at, struct value value) {
    if (!symbol)
        return false;
    symbol->is_defined = true;
    symbol->value = value;
    symbol->at = at;
    return true;
}

static bool already_defined(struct assembler *assembler, const char *at, struct word name) {
    return error_at(assembler, at, "'%.*s' is already defined", QUOTE(name));
}

static bool taken_for_register(struct assembler *assembler, const char *at, struct word name) {
    return error_at(assembler, at, "'%.*s' was read as a register above; define it before its first use",
                    QUOTE(name));
}

bool define_label(struct assembler *assembler, struct word name) {
    struct value address = current_address(assembler);
    bool is_in_text = (uintptr_t)name.start >= (uintptr_t)current_frame(assembler)->source->text &&
                      (uintptr_t)name.start < (uintptr_t)assembler->cursor;
    const char *at = is_in_text ? name.start : assembler->cursor;
    if (strspn(name.start, "0123456789") == name.length)
        return define(numbered_symbol(assembler, name, 'f', false), at, address) &&
               define(numbered_symbol(assembler, name, 'b', true), at, address) &&
               numbered_symbol(assembler, name, 'f', true);
    struct symbol *symbol = symbol_named(assembler, name);
    if (!symbol)
        return false;
    if (symbol->is_defined)
        return already_defined(assembler, at, name);
    if (symbol->is_register)
        return taken_for_register(assembler, at, name);
    symbol->is_label = true;
    return define(symbol, at, address);
}

bool assign_symbol(struct assembler *assembler, struct word name, struct value value) {
    if (word_is(name, "."))
        return needs_llvm(assembler, name.start, "an assignment to '.'");
    struct symbol *symbol = symbol_named(assembler, name);
    if (symbol && symbol->is_label)
        return already_defined(assembler, name.start, name);
    if (symbol && symbol->is_register)
        return taken_for_register(assembler, name.start, name);
    bool is_counter = symbol == assembler->next_free_vgpr || symbol == assembler->next_free_sgpr ||
                      symbol == assembler->kernel_vgpr_count || symbol == assembler->kernel_sgpr_count;
    if (symbol && is_counter)
        return resolve_number(assembler, name.start, &value) && define(symbol, name.start, value);
    if (symbol && symbol->is_unread) {
        warn_at(assembler, name.start,
                "this replaces the value that was given for '%.*s' before anything uses it", QUOTE(name));
        symbol->is_unread = false;
    }
    if (symbol && symbol->is_defined && symbol->is_awaited) {
        struct symbol *old = symbol;
        symbol = add_symbol(assembler, name);
        if (symbol) {
            *symbol = *old;
            symbol->is_awaited = false;
        }
        old->is_temporary = true;
    }
    return define(symbol, name.start, value);
}

static struct symbol *predefine(struct assembler *assembler, const char *name, int64_t number) {
    struct symbol *symbol = symbol_named(assembler, (struct word){name, strlen(name)});
    if (define(symbol, assembler->text, number_value(number)))
        symbol->is_temporary = true;
    return symbol;
}

bool predefine_symbols(struct assembler *assembler) {
    struct machine_version version = machine_version(assembler->set.target);
    assembler->next_free_vgpr = predefine(assembler, ".amdgcn.next_free_vgpr", 0);
    assembler->next_free_sgpr = predefine(assembler, ".amdgcn.next_free_sgpr", 0);
    predefine(assembler, ".amdgcn.gfx_generation_number", version.major);
    predefine(assembler, ".amdgcn.gfx_generation_minor", version.minor);
    predefine(assembler, ".amdgcn.gfx_generation_stepping", version.stepping);
    for (size_t i = 0; i < assembler->options->symbol_count; i++) {
        const gcnsim_assembly_symbol *given = &assembler->options->symbols[i];
        struct symbol *symbol = predefine(assembler, given->name, given->value);
        if (symbol)
            symbol->is_unread = true;
    }
    return !assembler->stop;
}

// Files for later versions often set these themselves, so that they can share macros with older files.
static void predefine_if_new(struct assembler *assembler, const char *name, int64_t number) {
    const struct symbol *symbol = find_symbol(assembler, (struct word){name, strlen(name)});
    if (!symbol || !symbol->is_defined)
        predefine(assembler, name, number);
}

bool predefine_version_2_symbols(struct assembler *assembler) {
    if (assembler->kernel_vgpr_count)
        return true;
    struct machine_version version = machine_version(assembler->set.target);
    assembler->kernel_vgpr_count = predefine(assembler, ".kernel.vgpr_count", 0);
    assembler->kernel_sgpr_count = predefine(assembler, ".kernel.sgpr_count", 0);
    predefine_if_new(assembler, ".option.machine_version_major", version.major);
    predefine_if_new(assembler, ".option.machine_version_minor", version.minor);
    predefine_if_new(assembler, ".option.machine_version_stepping", version.stepping);
    return !assembler->stop;
}

bool finish_symbols(struct assembler *assembler) {
    for (size_t i = 0; i < assembler->symbols.count; i++) {
        struct symbol *symbol = assembler->symbols.items[i];
        if (!resolve(assembler, &symbol->value) || !resolve_number(assembler, symbol->at, &symbol->size))
            return false;
        if (symbol->type == SYMBOL_TYPE_KERNEL_V2 && !symbol->value.section)
            return error_at(assembler, symbol->at,
                            "expected a label '%.*s' before the kernel's .amd_kernel_code_t",
                            QUOTE(symbol->name));
        symbol->is_listed = !symbol->is_temporary && (symbol->is_defined || symbol->binding != STB_LOCAL);
    }
    return true;
}
