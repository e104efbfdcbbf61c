// A build tool that turns the functions of x86-64 object files into stencils, and writes those as C.
//
// Usage: extract OUTPUT.c OBJECT...
#include "sim/exec/jit/stencil.h"
#include "sim/support/bits.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_BYTES = 1 << 22, MAX_PATCHES = 1 << 16, JUMP_OPCODE = 0xe9, JUMP_SIZE = 5 };

static uint8_t bytes[MAX_BYTES];
static struct patch patches[MAX_PATCHES];
static size_t byte_count, patch_count;

struct object {
    const uint8_t *file;
    const Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
};

static struct object open_object(const char *path) {
    int file = open(path, O_RDONLY);
    const uint8_t *start =
        file < 0 ? MAP_FAILED : mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
    if (start == MAP_FAILED)
        err(1, "%s", path);
    close(file);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_X86_64)
        errx(1, "%s is no x86-64 object file", path);
    struct object object = {start, (const Elf64_Shdr *)(start + header->e_shoff),
                            .section_count = header->e_shnum};
    for (const Elf64_Shdr *table = object.sections; table < object.sections + object.section_count; table++) {
        if (table->sh_type != SHT_SYMTAB)
            continue;
        object.symbols = (const Elf64_Sym *)(start + table->sh_offset);
        object.symbol_count = table->sh_size / sizeof *object.symbols;
        object.names = (const char *)start + object.sections[table->sh_link].sh_offset;
    }
    return object;
}

// Returns NULL if the section has none.
static const Elf64_Shdr *relocations_of(const struct object *object, size_t section) {
    for (const Elf64_Shdr *table = object->sections; table < object->sections + object->section_count;
         table++)
        if (table->sh_type == SHT_RELA && table->sh_info == section)
            return table;
    return NULL;
}

// Returns where the bytes are. Many stencils use the same constants.
static uint32_t keep_bytes(const uint8_t *start, size_t size) {
    const uint8_t *known = memmem(bytes, byte_count, start, size);
    if (known)
        return (uint32_t)(known - bytes);
    if (byte_count + size > MAX_BYTES)
        errx(1, "the stencils are too large");
    memcpy(bytes + byte_count, start, size);
    byte_count += size;
    return (uint32_t)(byte_count - size);
}

struct piece {
    size_t start, end;
};

// The part of a section that an instruction reads. Large constants share a section in which they have no
// symbols. The addend falls short of the one that is meant by the rest of the instruction: its four bytes of
// address, and any immediate.
static struct piece find_constant(const Elf64_Shdr *section, const Elf64_Sym *symbol, int32_t addend) {
    enum { LARGEST_CONSTANT = 64 };
    if (section->sh_flags & SHF_MERGE && ELF64_ST_TYPE(symbol->st_info) != STT_SECTION)
        return (struct piece){symbol->st_value, symbol->st_value + section->sh_entsize};
    int64_t least = (int64_t)symbol->st_value + addend + (int64_t)sizeof(int32_t);
    size_t start = least < 0 ? 0 : (size_t)least / LARGEST_CONSTANT * LARGEST_CONSTANT;
    size_t end = round_up((size_t)(least + LARGEST_CONSTANT), LARGEST_CONSTANT);
    return (struct piece){start, min_u64(end, section->sh_size)};
}

static bool patch_constant(const struct object *object, const Elf64_Sym *symbol, struct patch *patch) {
    const Elf64_Shdr *section = &object->sections[symbol->st_shndx];
    if (section->sh_flags & (SHF_WRITE | SHF_EXECINSTR) || relocations_of(object, symbol->st_shndx))
        return false;
    struct piece piece = find_constant(section, symbol, patch->addend);
    patch->hole = HOLE_DATA;
    patch->addend += (int32_t)(symbol->st_value - piece.start);
    patch->data_size = (uint32_t)(piece.end - piece.start);
    patch->data = keep_bytes(object->file + section->sh_offset + piece.start, patch->data_size);
    return true;
}

// Returns false if the JIT could not apply the relocation.
static bool make_patch(const struct object *object, const Elf64_Rela *relocation, const uint8_t *code,
                       struct patch *patch) {
#define X(name, symbol) "hole_" #symbol,
    static const char *const holes[] = {FOR_EACH_HOLE(X)};
#undef X
    const Elf64_Sym *symbol = &object->symbols[ELF64_R_SYM(relocation->r_info)];
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    bool is_relative = type == R_X86_64_PC32 || type == R_X86_64_PLT32;
    *patch =
        (struct patch){.offset = (uint16_t)relocation->r_offset, .addend = (int32_t)relocation->r_addend};
    if (symbol->st_shndx != SHN_UNDEF)
        return is_relative && patch_constant(object, symbol, patch);
    while (patch->hole < HOLE_COUNT && strcmp(holes[patch->hole], object->names + symbol->st_name) != 0)
        patch->hole++;
    if (takes_offset(patch->hole))
        return type == R_X86_64_32 || type == R_X86_64_32S;
    // A call in place of a jump would make the stack grow for as long as a wave loops.
    if (patch->hole == HOLE_NEXT || patch->hole == HOLE_TARGET)
        return is_relative && code[patch->offset - 1] == JUMP_OPCODE;
    return is_relative && patch->hole < HOLE_COUNT;
}

// Each function has a section of its own.
static struct stencil make_stencil(const struct object *object, const Elf64_Sym *function) {
    const uint8_t *code = object->file + object->sections[function->st_shndx].sh_offset;
    const Elf64_Shdr *table = relocations_of(object, function->st_shndx);
    size_t size = function->st_size, count = table ? table->sh_size / sizeof(Elf64_Rela) : 0, kept = 0;
    if (function->st_value || size > UINT16_MAX || patch_count + count > MAX_PATCHES)
        return (struct stencil){0};
    for (size_t i = 0; i < count; i++) {
        struct patch *patch = &patches[patch_count + kept];
        if (!make_patch(object, (const Elf64_Rela *)(object->file + table->sh_offset) + i, code, patch))
            return (struct stencil){0};
        bool falls_through = patch->hole == HOLE_NEXT && patch->offset + sizeof(int32_t) == function->st_size;
        size -= falls_through ? JUMP_SIZE : 0;
        kept += !falls_through;
    }
    patch_count += kept;
    return (struct stencil){keep_bytes(code, size), (uint32_t)(patch_count - kept), (uint16_t)size,
                            (uint16_t)kept, true};
}

static void write_stencils(FILE *out, const struct object *object) {
    for (const Elf64_Sym *symbol = object->symbols; symbol < object->symbols + object->symbol_count;
         symbol++) {
        const char *name = object->names + symbol->st_name;
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || strncmp(name, "stencil_", strlen("stencil_")) != 0)
            continue;
        struct stencil stencil = make_stencil(object, symbol);
        fprintf(out, "const struct stencil %s = {%u, %u, %u, %u, %d};\n", name, stencil.code,
                stencil.first_patch, stencil.size, stencil.patch_count, stencil.is_usable);
    }
}

static void write_arrays(FILE *out) {
    fputs("const uint8_t stencil_bytes[] = {", out);
    for (size_t i = 0; i < byte_count; i++)
        fprintf(out, "%s%u,", i % 32 ? "" : "\n", bytes[i]);
    fputs("0};\nconst struct patch stencil_patches[] = {\n", out);
    for (const struct patch *patch = patches; patch < patches + patch_count; patch++)
        fprintf(out, "{%u, %u, %d, %u, %u},\n", patch->offset, patch->hole, patch->addend, patch->data,
                patch->data_size);
    fputs("{0}};\n", out);
}

int main(int argc, char **argv) {
    if (argc < 2)
        errx(2, "usage: extract OUTPUT.c OBJECT...");
    FILE *out = fopen(argv[1], "w");
    if (!out)
        err(1, "%s", argv[1]);
    fputs("// Generated by sim/exec/jit/stencils/extract.c.\n#include \"sim/exec/jit/stencil.h\"\n", out);
    for (int i = 2; i < argc; i++) {
        struct object object = open_object(argv[i]);
        write_stencils(out, &object);
    }
    write_arrays(out);
    if (fclose(out))
        err(1, "%s", argv[1]);
    return 0;
}
