// Reads relocations once, and applies them for any base address.
#include "sim/loader/object.h"

#include <inttypes.h>

static const struct rule {
    uint8_t size; // of the field; 0 for a number that is no type
    bool from_place, uses_got, high_half, must_fit;
} rules[RELOCATION_TYPE_COUNT] = {
    [R_ABS32_LO] = {.size = 4},
    [R_ABS32_HI] = {.size = 4, .high_half = true},
    [R_ABS64] = {.size = 8},
    [R_REL32] = {.size = 4, .from_place = true, .must_fit = true},
    [R_REL64] = {.size = 8, .from_place = true},
    [R_ABS32] = {.size = 4, .must_fit = true},
    [R_GOTPCREL] = {.size = 4, .from_place = true, .uses_got = true, .must_fit = true},
    [R_GOTPCREL32_LO] = {.size = 4, .from_place = true, .uses_got = true},
    [R_GOTPCREL32_HI] = {.size = 4, .from_place = true, .uses_got = true, .high_half = true},
    [R_REL32_LO] = {.size = 4, .from_place = true},
    [R_REL32_HI] = {.size = 4, .from_place = true, .high_half = true},
    [R_RELATIVE64] = {.size = 8},
    [R_REL16] = {.size = 2, .from_place = true, .must_fit = true},
};

struct entry {
    uint64_t offset, addend;
    uint32_t type;
    struct symbol *symbol;
    bool addend_in_field;
};

bool is_relocation_section(const struct section *section) {
    return section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL;
}

static size_t entry_count(const struct section *section) {
    return section->header.sh_size /
           (section->header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel));
}

static bool read_entry(const struct module *module, const struct section *section, size_t index,
                       struct entry *entry) {
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Rela raw = {0};
    bool addend_in_field = section->header.sh_type == SHT_REL;
    if (addend_in_field) {
        GElf_Rel short_form;
        if (!gelf_getrel(data, (int)index, &short_form))
            return false;
        raw = (GElf_Rela){short_form.r_offset, short_form.r_info, 0};
    } else if (!gelf_getrela(data, (int)index, &raw)) {
        return false;
    }
    bool is_dynamic = section->header.sh_link == module->dynamic_symbols.section_index;
    const struct symbol_table *table = is_dynamic ? &module->dynamic_symbols : &module->all_symbols;
    if (GELF_R_SYM(raw.r_info) >= table->count)
        return false;
    *entry = (struct entry){raw.r_offset, (uint64_t)raw.r_addend, (uint32_t)GELF_R_TYPE(raw.r_info),
                            &table->symbols[GELF_R_SYM(raw.r_info)], addend_in_field};
    return true;
}

static const struct rule *rule_for(uint32_t type) {
    return type < RELOCATION_TYPE_COUNT && rules[type].size ? &rules[type] : NULL;
}

static gcnsim_status add_relocation(gcnsim_code_object *object, struct relocation relocation,
                                    gcnsim_error *error) {
    return LIST_ADD(object->relocations, relocation) ? GCNSIM_OK : fail_no_memory(error);
}

// Each symbol gets a slot of its own, as a linker's global offset table would give it.
static gcnsim_status need_got_slot(gcnsim_code_object *object, struct symbol *symbol, gcnsim_error *error) {
    if (symbol->got_slot)
        return GCNSIM_OK;
    struct image_part slot = {.size = 8, .name = ".got"};
    TRY(append_zeros(object, &slot, 8, error));
    symbol->got_slot = slot.address;
    return add_relocation(
        object,
        (struct relocation){slot.address, R_ABS64, symbol, symbol->value, symbol->place == SYMBOL_IN_IMAGE},
        error);
}

static gcnsim_status add_entry(gcnsim_code_object *object, const struct module *module, uint64_t address,
                               const struct entry *entry, gcnsim_error *error) {
    const struct rule *rule = rule_for(entry->type);
    if (!rule)
        return DAMAGED(error, "relocation type %" PRIu32 " does not exist", entry->type);
    struct span field = bytes_at(object, address);
    if (field.size < rule->size)
        return DAMAGED(error, "the relocation at 0x%" PRIx64 " lies outside its code and data", address);
    struct symbol *symbol = entry->symbol;
    if (symbol->place == SYMBOL_UNDEFINED && !symbol->is_referenced &&
        !LIST_ADD(object->undefined_symbols, symbol->name))
        return fail_no_memory(error);
    symbol->is_referenced = true;
    struct relocation relocation = {address, entry->type, symbol, symbol->value,
                                    symbol->place == SYMBOL_IN_IMAGE};
    if (rule->uses_got)
        TRY(need_got_slot(object, symbol, error));
    if (rule->uses_got || entry->type == R_RELATIVE64) {
        relocation.value = rule->uses_got ? symbol->got_slot : module->start;
        relocation.value_moves = true;
    }
    relocation.value += entry->addend_in_field ? load_bytes(field.bytes, rule->size) : entry->addend;
    return add_relocation(object, relocation, error);
}

static gcnsim_status read_relocation_section(gcnsim_code_object *object, const struct module *module,
                                             const struct section *section, gcnsim_error *error) {
    uint64_t origin = module->start;
    if (module->is_relocatable) {
        if (section->header.sh_info >= module->section_count)
            return DAMAGED(error, "'%s' is for a section that does not exist", section->name);
        const struct section *patched = &module->sections[section->header.sh_info];
        if (!patched->is_loaded)
            return GCNSIM_OK;
        origin = patched->address;
    } else if (!(section->header.sh_flags & SHF_ALLOC)) {
        return GCNSIM_OK; // the linker has applied these
    }
    for (size_t i = 0; i < entry_count(section); i++) {
        struct entry entry;
        if (!read_entry(module, section, i, &entry))
            return DAMAGED(error, "relocation %zu of '%s' cannot be read", i, section->name);
        if (entry.type != R_NONE)
            TRY(add_entry(object, module, origin + entry.offset, &entry, error));
    }
    return GCNSIM_OK;
}

// SHT_RELR, SHT_CREL and Android's three types are refused, because ignoring them would leave pointers wrong.
static bool holds_packed_relocations(const struct section *section) {
    uint32_t type = section->header.sh_type;
    return type == 19 || type == 0x40000014 || type == 0x60000001 || type == 0x60000002 || type == 0x6fffff00;
}

gcnsim_status read_relocations(gcnsim_code_object *object, struct module *module, gcnsim_error *error) {
    size_t first = object->relocations.count;
    for (size_t i = 1; i < module->section_count; i++) {
        const struct section *section = &module->sections[i];
        if (holds_packed_relocations(section))
            return fail(error, GCNSIM_UNSUPPORTED, "the packed relocations in '%s' are not supported",
                        section->name);
        if (is_relocation_section(section))
            TRY(read_relocation_section(object, module, section, error));
    }
    if (object->relocations.count > first)
        qsort(object->relocations.items + first, object->relocations.count - first,
              sizeof *object->relocations.items, compare_by_address);
    return GCNSIM_OK;
}

// `value` is S + A and `place` is P. Returns false if the result does not fit the field.
static bool patch(uint32_t type, uint64_t value, uint64_t place, uint8_t *field) {
    const struct rule *rule = &rules[type];
    if (rule->from_place)
        value -= place;
    if (type == R_REL16)
        value = (uint64_t)((int64_t)(value - 4) / 4);
    if (rule->high_half)
        value >>= 32;
    memcpy(field, &value, rule->size);
    if (!rule->must_fit)
        return true;
    uint64_t range = UINT64_C(1) << 8 * rule->size;
    return value + range / 2 < range || (!rule->from_place && value < range);
}

static gcnsim_status fail_undefined(const char *name, gcnsim_error *error) {
    return fail(error, GCNSIM_ERROR,
                "undefined symbol '%.300s'; link the code that defines it (OpenCL's and HIP's built-in "
                "functions are in the ROCm device libraries)",
                name);
}

bool depends_on_base(const struct relocation *relocation) {
    return relocation->value_moves != rules[relocation->type].from_place;
}

gcnsim_status apply_relocation(const struct relocation *relocation, uint64_t base, uint8_t *field,
                               gcnsim_error *error) {
    if (relocation->symbol->place == SYMBOL_UNDEFINED)
        return fail_undefined(relocation->symbol->name, error);
    uint64_t value = relocation->value + (relocation->value_moves ? base : 0);
    if (!patch(relocation->type, value, base + relocation->address, field))
        return fail(error, GCNSIM_ERROR, "the address of '%s' does not fit the %d-bit field at 0x%" PRIx64,
                    relocation->symbol->name, 8 * rules[relocation->type].size, relocation->address);
    return GCNSIM_OK;
}

gcnsim_status relocate_range(const gcnsim_code_object *object, uint64_t base, uint64_t address, uint8_t *copy,
                             uint64_t size, gcnsim_error *error) {
    for (size_t i = LIST_COUNT_BELOW(object->relocations, address); i < object->relocations.count; i++) {
        const struct relocation *relocation = &object->relocations.items[i];
        uint64_t offset = relocation->address - address;
        if (!range_fits(offset, rules[relocation->type].size, size))
            break;
        TRY(apply_relocation(relocation, base, copy + offset, error));
    }
    return GCNSIM_OK;
}

bool relocate_debug_section(const struct module *module, const struct section *relocations, uint8_t *copy,
                            size_t size) {
    for (size_t i = 0; i < entry_count(relocations); i++) {
        struct entry entry;
        if (!read_entry(module, relocations, i, &entry))
            return false;
        const struct rule *rule = rule_for(entry.type);
        if (!rule || !range_fits(entry.offset, rule->size, size))
            continue;
        uint8_t *field = copy + entry.offset;
        uint64_t addend = entry.addend_in_field ? load_bytes(field, rule->size) : entry.addend;
        patch(entry.type, entry.symbol->value + addend, entry.offset, field);
    }
    return true;
}
