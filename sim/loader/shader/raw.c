// Wraps bare machine code in an ELF file, so that listings and traces treat it as any other.
#include "sim/loader/shader/shader.h"

#define SECTION_NAMES "\0.text\0.shstrtab"

struct wrapper {
    Elf64_Ehdr header;
    Elf64_Shdr sections[3];
    char names[sizeof SECTION_NAMES];
    uint32_t code[];
};

static void fill_wrapper(struct wrapper *file, const struct isa_target *target, size_t code_size) {
    file->header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct wrapper, sections),
        .e_flags = target->elf_machine,
        .e_ehsize = sizeof file->header,
        .e_shentsize = sizeof *file->sections,
        .e_shnum = 3,
        .e_shstrndx = 2,
    };
    file->sections[1] = (Elf64_Shdr){.sh_name = 1,
                                     .sh_type = SHT_PROGBITS,
                                     .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                     .sh_offset = offsetof(struct wrapper, code),
                                     .sh_size = code_size,
                                     .sh_addralign = 4};
    file->sections[2] = (Elf64_Shdr){.sh_name = 1 + sizeof ".text",
                                     .sh_type = SHT_STRTAB,
                                     .sh_offset = offsetof(struct wrapper, names),
                                     .sh_size = sizeof file->names};
    memcpy(file->names, SECTION_NAMES, sizeof file->names);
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
    struct wrapper *file = calloc(1, sizeof *file + size);
    if (!file)
        return fail_no_memory(error);
    fill_wrapper(file, isa_target_named(id.processor), size);
    memcpy(file->code, code, size);
    gcnsim_status status = gcnsim_code_object_open(file, sizeof *file + size, NULL, object, error);
    free(file);
    return status;
}
