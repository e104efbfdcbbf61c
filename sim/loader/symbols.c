// Symbol tables, and the labels that they give to code.
#include "sim/loader/names.h"
#include "sim/loader/object.h"

static gcnsim_status place_common(gcnsim_code_object *object, struct symbol *symbol, gcnsim_error *error) {
    struct image_part part = {.size = symbol->size, .writable = true, .name = symbol->name};
    TRY(append_zeros(object, &part, symbol->value, error));
    symbol->value = part.address;
    symbol->place = SYMBOL_IN_IMAGE;
    return GCNSIM_OK;
}

static void place_in_section(const struct module *module, const struct section *section,
                             struct symbol *symbol) {
    if (symbol->type == STT_SECTION)
        symbol->name = section->name;
    if (!(section->header.sh_flags & SHF_ALLOC))
        return;
    symbol->place = SYMBOL_IN_IMAGE;
    symbol->value += module->is_relocatable ? section->address : module->start;
    symbol->in_code = section->is_loaded && section->header.sh_flags & SHF_EXECINSTR;
}

static gcnsim_status read_symbol(gcnsim_code_object *object, const struct module *module, const GElf_Sym *raw,
                                 size_t extended_index, struct symbol *symbol, gcnsim_error *error) {
    symbol->value = raw->st_value;
    symbol->size = raw->st_size;
    symbol->type = GELF_ST_TYPE(raw->st_info);
    symbol->binding = GELF_ST_BIND(raw->st_info);
    symbol->place = SYMBOL_ABSOLUTE;
    size_t index = raw->st_shndx;
    if (index == SHN_ABS)
        return GCNSIM_OK;
    if (index == SHN_COMMON)
        return place_common(object, symbol, error);
    // A reserved index marks an LDS variable that only a graphics driver's linker would place.
    if (index == SHN_UNDEF || (index >= SHN_LORESERVE && index != SHN_XINDEX)) {
        symbol->value = 0;
        if (symbol->binding != STB_WEAK && symbol->name[0])
            symbol->place = SYMBOL_UNDEFINED;
        return GCNSIM_OK;
    }
    if (index == SHN_XINDEX)
        index = extended_index;
    if (index == 0 || index >= module->section_count)
        return DAMAGED(error, "symbol '%s' is in section %zu, which does not exist", symbol->name, index);
    place_in_section(module, &module->sections[index], symbol);
    return GCNSIM_OK;
}

static size_t find_section(const struct module *module, uint32_t type) {
    for (size_t i = 1; i < module->section_count; i++)
        if (module->sections[i].header.sh_type == type)
            return i;
    return 0;
}

static gcnsim_status read_table(gcnsim_code_object *object, const struct module *module, uint32_t type,
                                struct symbol_table *table, gcnsim_error *error) {
    table->section_index = find_section(module, type);
    if (table->section_index == 0)
        return GCNSIM_OK;
    const struct section *section = &module->sections[table->section_index];
    size_t extension = type == SHT_SYMTAB ? find_section(module, SHT_SYMTAB_SHNDX) : 0;
    Elf_Data *indices = extension ? elf_getdata(module->sections[extension].handle, NULL) : NULL;
    Elf_Data *data = elf_getdata(section->handle, NULL);
    table->count = section->header.sh_size / sizeof(Elf64_Sym);
    table->symbols = arena_allocate(&object->arena, table->count, sizeof *table->symbols);
    if (!table->symbols)
        return fail_no_memory(error);
    for (size_t i = 0; i < table->count; i++) {
        GElf_Sym raw;
        Elf32_Word extended_index = 0;
        struct symbol *symbol = &table->symbols[i];
        bool exists = gelf_getsymshndx(data, indices, (int)i, &raw, &extended_index);
        const char *name = exists ? elf_strptr(module->elf, section->header.sh_link, raw.st_name) : NULL;
        if (!name)
            return DAMAGED(error, "symbol %zu of '%s' cannot be read", i, section->name);
        symbol->name = name;
        TRY(read_symbol(object, module, &raw, extended_index, symbol, error));
    }
    return GCNSIM_OK;
}

static gcnsim_status add_label(gcnsim_code_object *object, const struct symbol *symbol, gcnsim_error *error) {
    struct label label = {.address = symbol->value,
                          .name = symbol->name,
                          .size = symbol->size,
                          .is_function = symbol->type == STT_FUNC || symbol->type == SYMBOL_TYPE_KERNEL_V2,
                          .starts_with_header = symbol->type == SYMBOL_TYPE_KERNEL_V2};
    label.plain_name = label.is_function ? plain_name(&object->arena, label.name) : label.name;
    return LIST_ADD(object->labels, label) ? GCNSIM_OK : fail_no_memory(error);
}

gcnsim_status read_symbols(gcnsim_code_object *object, struct module *module, gcnsim_error *error) {
    TRY(read_table(object, module, SHT_SYMTAB, &module->all_symbols, error));
    TRY(read_table(object, module, SHT_DYNSYM, &module->dynamic_symbols, error));
    if (module->all_symbols.count == 0)
        module->all_symbols = module->dynamic_symbols;
    for (size_t i = 0; i < module->all_symbols.count; i++) {
        const struct symbol *symbol = &module->all_symbols.symbols[i];
        if (symbol->in_code && symbol->type != STT_SECTION && symbol->name[0])
            TRY(add_label(object, symbol, error));
        if (symbol->place == SYMBOL_IN_IMAGE && !symbol->in_code && !LIST_ADD(object->data_symbols, symbol))
            return fail_no_memory(error);
    }
    return GCNSIM_OK;
}

// Of labels at one address, functions come first.
static int compare_labels(const void *first, const void *second) {
    const struct label *a = first, *b = second;
    if (a->address != b->address)
        return compare_numbers(a->address, b->address);
    if (a->is_function != b->is_function)
        return a->is_function ? -1 : 1;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : compare_numbers(b->size, a->size);
}

// Each kernel adds a label for its entry, which usually duplicates the label of its symbol.
static bool repeats_label(const struct label *label, const struct label *kept, size_t count) {
    const struct label *last = &kept[count - 1];
    if (label->address != last->address)
        return false;
    return strcmp(label->name, last->name) == 0 ||
           (last->function != SIZE_MAX && strcmp(label->name, kept[last->function].name) == 0);
}

void index_labels(gcnsim_code_object *object) {
    LIST_SORT(object->labels, compare_labels);
    struct label *labels = object->labels.items;
    size_t count = 0, function = SIZE_MAX;
    for (size_t i = 0; i < object->labels.count; i++) {
        if (count > 0 && repeats_label(&labels[i], labels, count))
            continue;
        if (labels[i].is_function && (function == SIZE_MAX || labels[function].address != labels[i].address))
            function = count;
        labels[count] = labels[i];
        labels[count++].function = function;
    }
    object->labels.count = count;
}

const struct label *function_at(const gcnsim_code_object *object, uint64_t address) {
    const struct image_part *part = part_at(object, address);
    size_t count = LIST_COUNT_BELOW(object->labels, address + 1);
    if (!part || count == 0)
        return NULL;
    const struct label *label = &object->labels.items[count - 1];
    // Assembly without .type has no functions; there the nearest label serves.
    if (label->function != SIZE_MAX && object->labels.items[label->function].address >= part->address)
        label = &object->labels.items[label->function];
    return label->address >= part->address ? label : NULL;
}

const char *code_object_function_starting_at(const gcnsim_code_object *object, uint64_t address) {
    const struct label *label = function_at(object, address);
    return label && label->address == address ? label->name : NULL;
}

static struct named_item data_item(const gcnsim_code_object *object, size_t index) {
    const struct symbol *symbol =
        index < object->data_symbols.count ? object->data_symbols.items[index] : NULL;
    return symbol ? (struct named_item){symbol, symbol->name, symbol->name} : (struct named_item){0};
}

gcnsim_status code_object_find_variable(const gcnsim_code_object *object, const char *name, uint64_t *address,
                                        uint64_t *size, gcnsim_error *error) {
    struct best_match best;
    TRY(find_by_name(object, &object->lazy->data_names, data_item, name, &best, error));
    if (best.match != MATCH_SYMBOL)
        return fail(error, GCNSIM_ERROR, "the code object has no variable '%.200s'", name);
    const struct symbol *symbol = best.item;
    if (!range_fits(symbol->value, symbol->size, object->layout.size))
        return DAMAGED(error, "variable '%.200s' lies outside the file's memory", name);
    *address = symbol->value;
    *size = symbol->size;
    return GCNSIM_OK;
}
