// Writes a relocatable object: the sections, their relocations, one symbol table and one string table.
// Running out of memory sets the assembler's `stop`, which is checked at the end.
#include "sim/assembler/assembler.h"
#include "sim/loader/elf_numbers.h"

#include <elf.h>

// A failure to allocate stops the assembler, which is asked at the end.
struct elf_writer {
    struct assembler *assembler;
    struct byte_buffer *object;
    struct byte_buffer headers, strings, symbols;
};

static uint32_t add_string(struct elf_writer *writer, const char *prefix, struct word text) {
    uint32_t offset = (uint32_t)writer->strings.size;
    append(writer->assembler, &writer->strings, prefix, strlen(prefix));
    append(writer->assembler, &writer->strings, text.start, text.length);
    append(writer->assembler, &writer->strings, NULL, 1);
    return offset;
}

static uint32_t add_section_name(struct elf_writer *writer, const char *prefix, const char *name) {
    return add_string(writer, prefix, (struct word){name, strlen(name)});
}

// Offsets in the file need no more than 256 bytes of alignment.
static size_t add_content(struct elf_writer *writer, const struct byte_buffer *content, uint64_t alignment) {
    append(writer->assembler, writer->object, NULL, -writer->object->size & (alignment - 1) & 255);
    size_t offset = writer->object->size;
    append(writer->assembler, writer->object, content->bytes, content->size);
    return offset;
}

static void add_section(struct elf_writer *writer, Elf64_Shdr header, const struct byte_buffer *content) {
    header.sh_size = content->size;
    header.sh_offset = add_content(writer, header.sh_type == SHT_NOBITS ? &(struct byte_buffer){0} : content,
                                   header.sh_addralign);
    append(writer->assembler, &writer->headers, &header, sizeof header);
}

static uint32_t symbol_count(const struct elf_writer *writer) {
    return (uint32_t)(writer->symbols.size / sizeof(Elf64_Sym));
}

static void add_symbols(struct elf_writer *writer, bool are_local) {
    for (size_t i = 0; i < writer->assembler->symbols.count; i++) {
        struct symbol *symbol = writer->assembler->symbols.items[i];
        if (!symbol->is_listed || (symbol->binding == STB_LOCAL) != are_local)
            continue;
        const struct section *section = symbol->value.section;
        Elf64_Sym entry = {
            .st_name = add_string(writer, "", symbol->name),
            .st_info = ELF64_ST_INFO(symbol->binding, symbol->type),
            .st_other = symbol->visibility,
            .st_shndx = (uint16_t)(section              ? section->index
                                   : symbol->is_defined ? SHN_ABS
                                                        : SHN_UNDEF),
            .st_value = (uint64_t)symbol->value.number,
            .st_size = (uint64_t)symbol->size.number,
        };
        symbol->index = symbol_count(writer);
        append(writer->assembler, &writer->symbols, &entry, sizeof entry);
    }
}

// A section's own symbol has the section's index.
static void add_relocations(struct elf_writer *writer, const struct section *section, uint32_t symbol_table) {
    struct byte_buffer content = {0};
    for (size_t i = 0; i < section->relocations.count; i++) {
        const struct object_relocation *relocation = &section->relocations.items[i];
        uint32_t symbol = relocation->symbol ? relocation->symbol->index : relocation->section->index;
        Elf64_Rela entry = {relocation->offset, ELF64_R_INFO(symbol, relocation->type), relocation->addend};
        append(writer->assembler, &content, &entry, sizeof entry);
    }
    add_section(writer,
                (Elf64_Shdr){add_section_name(writer, ".rela", section->name), SHT_RELA, SHF_INFO_LINK,
                             .sh_link = symbol_table, .sh_info = section->index, .sh_addralign = 8,
                             .sh_entsize = sizeof(Elf64_Rela)},
                &content);
    free(content.bytes);
}

static uint32_t header_flags(const struct assembler *assembler) {
    const struct isa_target *target = assembler->set.target;
    const struct target_id *id = &assembler->target_id;
    if (assembler->version == 2)
        return target->elf_machine | (may_be_on(id->xnack) ? XNACK_V3 : 0) |
               (may_be_on(id->sram_ecc) ? SRAM_ECC_V3 : 0);
    return target->elf_machine | id->xnack << XNACK_V4_SHIFT | id->sram_ecc << SRAM_ECC_V4_SHIFT |
           (isa_is_generic(target) && assembler->version >= 6 ? GENERIC_VERSION_1 : 0);
}

static void finish_header(struct elf_writer *writer) {
    const struct assembler *assembler = writer->assembler;
    uint16_t count = (uint16_t)(writer->headers.size / sizeof(Elf64_Shdr));
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, OS_ABI_HSA,
                    (uint8_t)(assembler->version - ABI_TO_VERSION)},
        .e_type = ET_REL,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_shoff = add_content(writer, &writer->headers, 8),
        .e_flags = header_flags(assembler),
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = count,
        .e_shstrndx = count - 1,
    };
    if (!assembler->stop)
        memcpy(writer->object->bytes, &header, sizeof header);
}

bool write_object(struct assembler *assembler, struct byte_buffer *object) {
    struct elf_writer writer = {.assembler = assembler, .object = object};
    append(assembler, object, NULL, sizeof(Elf64_Ehdr));
    append(assembler, &writer.headers, NULL, sizeof(Elf64_Shdr));
    append(assembler, &writer.symbols, NULL, sizeof(Elf64_Sym));
    append(assembler, &writer.strings, NULL, 1);
    uint32_t symbol_table = 1;
    for (size_t i = 0; i < assembler->sections.count; i++) {
        const struct section *section = assembler->sections.items[i];
        add_section(&writer,
                    (Elf64_Shdr){add_section_name(&writer, "", section->name), section->type, section->flags,
                                 .sh_addralign = section->alignment},
                    &section->content);
        Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                           .st_shndx = (uint16_t)section->index};
        append(assembler, &writer.symbols, &entry, sizeof entry);
        symbol_table += 1 + (section->relocations.count > 0);
    }
    add_symbols(&writer, true);
    uint32_t local_count = symbol_count(&writer);
    add_symbols(&writer, false);
    for (size_t i = 0; i < assembler->sections.count; i++)
        if (assembler->sections.items[i]->relocations.count)
            add_relocations(&writer, assembler->sections.items[i], symbol_table);
    add_section(&writer,
                (Elf64_Shdr){add_section_name(&writer, "", ".symtab"), SHT_SYMTAB,
                             .sh_link = symbol_table + 1, .sh_info = local_count, .sh_addralign = 8,
                             .sh_entsize = sizeof(Elf64_Sym)},
                &writer.symbols);
    add_section(&writer,
                (Elf64_Shdr){add_section_name(&writer, "", ".strtab"), SHT_STRTAB, .sh_addralign = 1},
                &writer.strings);
    finish_header(&writer);
    free(writer.headers.bytes);
    free(writer.strings.bytes);
    free(writer.symbols.bytes);
    return !assembler->stop;
}
