// Wraps bare machine code in an ELF file, so that listings and traces treat it as any other.
#include "sim/loader/shader/shader.h"

#include <stdio.h>

enum { TEXT = 1, STRINGS, SYMBOLS, CONSTANTS, SECTION_COUNT };

struct strings {
    char none, text[sizeof ".text"], strings[sizeof ".strtab"], symbols[sizeof ".symtab"];
    char constants[sizeof ".rodata"], function[128];
};

struct wrapper {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTION_COUNT];
    Elf64_Sym symbols[2];
    struct strings strings;
    uint32_t code[];
};

// Constants must keep their distance from the code, which they do only in a linked file.
static Elf64_Ehdr header_for(const struct isa_target *target, bool has_constants) {
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = has_constants ? ET_DYN : ET_REL,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct wrapper, sections),
        .e_flags = target->elf_machine,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = has_constants ? SECTION_COUNT : CONSTANTS,
        .e_shstrndx = STRINGS,
    };
}

static void fill_sections(struct wrapper *file, size_t code_size, size_t size, bool has_function) {
    file->sections[TEXT] = (Elf64_Shdr){.sh_name = offsetof(struct strings, text),
                                        .sh_type = SHT_PROGBITS,
                                        .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                        .sh_offset = offsetof(struct wrapper, code),
                                        .sh_size = code_size,
                                        .sh_addralign = 4};
    file->sections[STRINGS] = (Elf64_Shdr){.sh_name = offsetof(struct strings, strings),
                                           .sh_type = SHT_STRTAB,
                                           .sh_offset = offsetof(struct wrapper, strings),
                                           .sh_size = sizeof file->strings};
    file->sections[SYMBOLS] = (Elf64_Shdr){.sh_name = offsetof(struct strings, symbols),
                                           .sh_type = SHT_SYMTAB,
                                           .sh_offset = offsetof(struct wrapper, symbols),
                                           .sh_size = (1U + has_function) * sizeof(Elf64_Sym),
                                           .sh_link = STRINGS,
                                           .sh_info = 1,
                                           .sh_entsize = sizeof(Elf64_Sym)};
    file->sections[CONSTANTS] = (Elf64_Shdr){.sh_name = offsetof(struct strings, constants),
                                             .sh_type = SHT_PROGBITS,
                                             .sh_flags = SHF_ALLOC,
                                             .sh_addr = code_size,
                                             .sh_offset = offsetof(struct wrapper, code) + code_size,
                                             .sh_size = size - code_size,
                                             .sh_addralign = 4};
}

gcnsim_status wrap_code(const struct isa_target *target, struct span bytes, size_t code_size,
                        const char *name, gcnsim_code_object **object, gcnsim_error *error) {
    struct wrapper *file = calloc(1, sizeof *file + bytes.size);
    if (!file)
        return fail_no_memory(error);
    file->header = header_for(target, bytes.size > code_size);
    fill_sections(file, code_size, bytes.size, name != NULL);
    file->strings = (struct strings){0, ".text", ".strtab", ".symtab", ".rodata", ""};
    snprintf(file->strings.function, sizeof file->strings.function, "%s", name ? name : "");
    file->symbols[1] = (Elf64_Sym){.st_name = offsetof(struct strings, function),
                                   .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                   .st_shndx = TEXT,
                                   .st_size = code_size};
    memcpy(file->code, bytes.bytes, bytes.size);
    gcnsim_status status = gcnsim_code_object_open(file, sizeof *file + bytes.size, NULL, object, error);
    free(file);
    return status;
}

gcnsim_status gcnsim_code_object_from_code(const void *code, size_t size, const char *target,
                                           gcnsim_code_object **object, gcnsim_error *error) {
    *object = NULL;
    if (!target)
        return fail(error, GCNSIM_ERROR, "raw code needs a target");
    struct target_id id = {0};
    TRY(target_id_from_user(target, &id, error));
    if (!size || size % 4 || size > MAX_MODULE_BYTES)
        return fail(error, GCNSIM_ERROR,
                    "raw code is a whole number of dwords, up to 1 GiB; this has %zu bytes", size);
    return wrap_code(isa_target_named(id.processor), (struct span){code, size}, size, NULL, object, error);
}
