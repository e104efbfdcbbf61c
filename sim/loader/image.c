// Gives a module's sections their addresses, and copies them into a launch's memory.
#include "sim/loader/object.h"

enum { MAX_ALIGNMENT = 1 << 24, MODULE_ALIGNMENT = 1 << 16 };

static gcnsim_status add_part(gcnsim_code_object *object, struct image_part part, const uint8_t *bytes,
                              gcnsim_error *error) {
    if (!range_fits(part.address, part.size, MAX_IMAGE_BYTES))
        return fail(error, GCNSIM_ERROR, "'%s' ends beyond the limit of 4 GiB for code and variables",
                    part.name);
    if (part.size == 0)
        return GCNSIM_OK;
    if (part.address < object->layout.size)
        return DAMAGED(error, "section '%s' overlaps another", part.name);
    if (!LIST_ADD(object->parts, part) || !LIST_ADD(object->contents, bytes))
        return fail_no_memory(error);
    object->layout = (struct image_layout){part.address + part.size, object->parts.items, object->parts.count,
                                           object->layout.code_size + (part.executable ? part.size : 0)};
    return GCNSIM_OK;
}

// Data starts at least a page after the previous part, so that an overrun faults.
static gcnsim_status next_address(const gcnsim_code_object *object, struct image_part *part,
                                  uint64_t alignment, gcnsim_error *error) {
    if (alignment > MAX_ALIGNMENT || (alignment & (alignment - 1)) != 0)
        return DAMAGED(error, "'%s' has an impossible alignment", part->name);
    uint64_t end = object->layout.size;
    part->address = round_up(part->executable ? round_up(end, 4) : round_up(end, IMAGE_PAGE) + IMAGE_PAGE,
                             max_u64(alignment, 1));
    return GCNSIM_OK;
}

gcnsim_status append_zeros(gcnsim_code_object *object, struct image_part *part, uint64_t alignment,
                           gcnsim_error *error) {
    TRY(next_address(object, part, alignment, error));
    return add_part(object, *part, NULL, error);
}

static gcnsim_status load_section(gcnsim_code_object *object, const struct module *module,
                                  struct section *section, gcnsim_error *error) {
    const GElf_Shdr *header = &section->header;
    struct image_part part = {.address = module->start + header->sh_addr,
                              .size = header->sh_size,
                              .writable = header->sh_flags & SHF_WRITE,
                              .executable = header->sh_flags & SHF_EXECINSTR,
                              .name = section->name};
    if (!module->is_relocatable && header->sh_addr > MAX_IMAGE_BYTES)
        return DAMAGED(error, "section '%s' has an address above 4 GiB", section->name);
    if (module->is_relocatable)
        TRY(next_address(object, &part, header->sh_addralign, error));
    section->address = part.address;
    return add_part(object, part, header->sh_type == SHT_NOBITS ? NULL : module->bytes + header->sh_offset,
                    error);
}

struct section_order {
    uint64_t key;
    size_t index;
};

// Code comes first in a relocatable file, and .text first of all, so that it starts at 0.
static uint64_t order_key(const struct module *module, size_t index) {
    const struct section *section = &module->sections[index];
    if (!module->is_relocatable)
        return section->header.sh_addr;
    if (!(section->header.sh_flags & SHF_EXECINSTR))
        return module->section_count + index;
    return strcmp(section->name, ".text") == 0 ? 0 : index;
}

static gcnsim_status load_sections(gcnsim_code_object *object, struct module *module, gcnsim_error *error) {
    struct section_order *order = arena_allocate(&object->arena, module->section_count, sizeof *order);
    if (!order)
        return fail_no_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < module->section_count; i++)
        if (module->sections[i].is_loaded)
            order[count++] = (struct section_order){order_key(module, i), i};
    qsort(order, count, sizeof *order, compare_by_address);
    for (size_t i = 0; i < count; i++)
        TRY(load_section(object, module, &module->sections[order[i].index], error));
    return GCNSIM_OK;
}

static bool holds_code_or_variables(const GElf_Shdr *header) {
    return header->sh_flags & SHF_ALLOC &&
           (header->sh_type == SHT_PROGBITS || header->sh_type == SHT_NOBITS ||
            header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY);
}

static gcnsim_status read_section_headers(struct module *module, size_t names, gcnsim_error *error) {
    uint64_t total_size = 0;
    for (size_t i = 1; i < module->section_count; i++) {
        struct section *section = &module->sections[i];
        GElf_Shdr *header = &section->header;
        section->handle = elf_getscn(module->elf, i);
        if (gelf_getshdr(section->handle, header))
            section->name = elf_strptr(module->elf, names, header->sh_name);
        if (!section->name)
            return DAMAGED(error, "section %zu has no valid header or name", i);
        section->is_loaded = holds_code_or_variables(header);
        if (header->sh_type == SHT_NOBITS)
            continue;
        if (!range_fits(header->sh_offset, header->sh_size, module->size))
            return DAMAGED(error, "section '%s' runs past the end of the file", section->name);
        // Sections that share bytes could multiply the work without bound.
        total_size += header->sh_size;
        if (total_size > module->size)
            return DAMAGED(error, "its sections add up to more than the file");
    }
    return GCNSIM_OK;
}

gcnsim_status read_sections(gcnsim_code_object *object, struct module *module, gcnsim_error *error) {
    GElf_Ehdr header;
    size_t names;
    if (!gelf_getehdr(module->elf, &header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return DAMAGED(error, "it is not 64-bit little-endian ELF");
    if (header.e_type != ET_REL && header.e_type != ET_DYN && header.e_type != ET_EXEC)
        return DAMAGED(error, "ELF type %u is neither linked nor relocatable", header.e_type);
    if (header.e_shoff == 0)
        return fail(error, GCNSIM_ERROR,
                    "the code object's section headers were stripped; gcnsim needs them");
    if (elf_getshdrnum(module->elf, &module->section_count) != 0 || module->section_count == 0 ||
        elf_getshdrstrndx(module->elf, &names) != 0)
        return DAMAGED(error, "its section headers lie past the end of the file, which may be truncated");
    module->is_relocatable = header.e_type == ET_REL;
    module->start = object->layout.size = round_up(object->layout.size, MODULE_ALIGNMENT);
    module->sections = arena_allocate(&object->arena, module->section_count, sizeof *module->sections);
    if (!module->sections)
        return fail_no_memory(error);
    TRY(read_section_headers(module, names, error));
    return load_sections(object, module, error);
}

const struct image_part *part_at(const gcnsim_code_object *object, uint64_t address) {
    size_t count = LIST_COUNT_BELOW(object->parts, address + 1);
    if (count == 0)
        return NULL;
    const struct image_part *part = &object->parts.items[count - 1];
    return address - part->address < part->size ? part : NULL;
}

struct span bytes_at(const gcnsim_code_object *object, uint64_t address) {
    const struct image_part *part = part_at(object, address);
    const uint8_t *bytes = part ? object->contents.items[part - object->parts.items] : NULL;
    return bytes ? span_after((struct span){bytes, part->size}, address - part->address) : (struct span){0};
}

const struct image_layout *code_object_image_layout(const gcnsim_code_object *object) {
    return &object->layout;
}

gcnsim_status code_object_place(const gcnsim_code_object *object, uint64_t base, uint8_t *image,
                                gcnsim_error *error) {
    for (size_t i = 0; i < object->parts.count; i++) {
        const struct image_part *part = &object->parts.items[i];
        if (object->contents.items[i])
            memcpy(image + part->address, object->contents.items[i], part->size);
    }
    return relocate_range(object, base, 0, image, object->layout.size, error);
}
