// The content of sections, and the fixups that are filled in at the end.
#include "sim/assembler/value.h"
#include "sim/support/bits.h"

#include <elf.h>
#include <inttypes.h>

void *assembler_allocate(struct assembler *assembler, size_t size) {
    assembler->pool_size += size;
    if (assembler->pool_size > MAX_POOL_SIZE) {
        stop_at(assembler, assembler->cursor, GCNSIM_ERROR,
                "the symbols, expressions, strings and expansions need more than the limit of 256 MiB");
        return NULL;
    }
    void *memory = arena_allocate(&assembler->arena, 1, size);
    if (!memory)
        out_of_memory(assembler);
    return memory;
}

bool keep_word(struct assembler *assembler, struct word *word) {
    char *copy = assembler_allocate(assembler, word->length + 1);
    if (copy)
        word->start = memcpy(copy, word->start, word->length);
    return copy != NULL;
}

uint8_t *append(struct assembler *assembler, struct byte_buffer *buffer, const void *bytes, size_t size) {
    uint8_t *room = buffer_append(buffer, bytes, size);
    if (!room)
        out_of_memory(assembler);
    return room;
}

static void set_usual_attributes(struct section *section) {
    static const struct {
        const char *name;
        uint32_t type, flags;
    } usual[] = {
        {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
        {".rodata", SHT_PROGBITS, SHF_ALLOC},
        {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
        {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
        {".note", SHT_NOTE, 0},
    };
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        size_t length = strlen(usual[i].name);
        if (!strncmp(section->name, usual[i].name, length) && strchr(".", section->name[length])) {
            section->type = usual[i].type;
            section->flags = usual[i].flags;
        }
    }
}

struct section *section_named(struct assembler *assembler, const char *name) {
    for (size_t i = 0; i < assembler->sections.count; i++)
        if (!strcmp(assembler->sections.items[i]->name, name))
            return assembler->sections.items[i];
    if (assembler->sections.count == MAX_SECTIONS) {
        error_at(assembler, assembler->cursor, "there are more than %d sections", MAX_SECTIONS);
        return NULL;
    }
    struct section *section = assembler_allocate(assembler, sizeof *section);
    if (!section || !LIST_ADD(assembler->sections, section)) {
        out_of_memory(assembler);
        return NULL;
    }
    *section = (struct section){
        .name = name, .type = SHT_PROGBITS, .alignment = 1, .index = (uint32_t)assembler->sections.count};
    set_usual_attributes(section);
    return section;
}

bool enter_section(struct assembler *assembler, const char *name) {
    struct section *section = section_named(assembler, name);
    if (section)
        assembler->section = section;
    return section != NULL;
}

static bool emit_padded(struct assembler *assembler, const void *bytes, size_t size) {
    return emit_bytes(assembler, assembler->statement, bytes, size) &&
           emit_zeros(assembler, assembler->statement, -size % 4);
}

bool emit_note(struct assembler *assembler, const char *owner, uint32_t type, const void *bytes,
               size_t size) {
    struct section *current = assembler->section;
    if (!enter_section(assembler, ".note"))
        return false;
    assembler->section->flags |= SHF_ALLOC;
    assembler->section->alignment = 4;
    Elf64_Nhdr header = {(uint32_t)strlen(owner) + 1, (uint32_t)size, type};
    bool succeeded = emit_padded(assembler, &header, sizeof header) &&
                     emit_padded(assembler, owner, header.n_namesz) && emit_padded(assembler, bytes, size);
    assembler->section = current;
    return succeeded;
}

struct value current_address(const struct assembler *assembler) {
    return (struct value){.number = (int64_t)assembler->section->content.size,
                          .section = assembler->section,
                          .has_label = true};
}

uint8_t *emit_zeros(struct assembler *assembler, const char *at, uint64_t size) {
    if (size > MAX_OUTPUT_SIZE - assembler->output_size) {
        error_at(assembler, at, "the sections would hold more than the limit of %d MiB",
                 MAX_OUTPUT_SIZE >> 20);
        return NULL;
    }
    assembler->output_size += size;
    return append(assembler, &assembler->section->content, NULL, size);
}

bool check_storable(struct assembler *assembler, const char *at, const struct section *section,
                    const uint8_t *bytes, size_t size) {
    for (size_t i = 0; section->type == SHT_NOBITS && i < size; i++)
        if (bytes[i])
            return error_at(assembler, at, "section %.80s can hold only zeros", section->name);
    return true;
}

bool emit_bytes(struct assembler *assembler, const char *at, const void *bytes, size_t size) {
    uint8_t *room = check_storable(assembler, at, assembler->section, bytes, size)
                        ? emit_zeros(assembler, at, size)
                        : NULL;
    return room && memcpy(room, bytes, size);
}

static bool branch_offset(struct assembler *assembler, struct fixup *fixup) {
    struct value *value = &fixup->value;
    if (value->section != fixup->section)
        return needs_llvm(assembler, fixup->at, "the relocation for a branch out of its section");
    int64_t distance = (int64_t)((uint64_t)value->number - (fixup->offset + 4));
    if (distance % 4)
        return error_at(assembler, fixup->at, "the branch's target is not a whole number of dwords away");
    *value = number_value(distance / 4);
    return check_range(assembler, fixup->at, "a branch's distance in dwords", INT16_MIN, INT16_MAX,
                       value->number);
}

static bool apply_fixup(struct assembler *assembler, struct fixup *fixup) {
    if (!resolve(assembler, &fixup->value) ||
        (fixup->kind == FIXUP_BRANCH && fixup->value.section && !branch_offset(assembler, fixup)))
        return false;
    if (fixup->value.relocation && fixup->value.section && fixup->size == 4)
        return add_relocation(assembler, fixup->section,
                              (struct object_relocation){fixup->offset, fixup->value.relocation, NULL,
                                                         fixup->value.section, fixup->value.number});
    if (fixup->value.section)
        return needs_llvm(assembler, fixup->at, "the relocation for a label's address");
    int64_t number = fixup->value.number, most = (int64_t)low_bits(8 * fixup->size);
    if (fixup->size < 8 && (number > most || number < -(most / 2) - 1))
        return error_at(assembler, fixup->at, "%" PRId64 " does not fit in %u bits", number, 8 * fixup->size);
    uint8_t *bytes = fixup->section->content.bytes + fixup->offset;
    if (fixup->listed_at && load_bytes(bytes, 2) != (uint16_t)number)
        warn_at(assembler, fixup->listed_at,
                "the text is used, but this encoding differs from it: it branches by %d dwords, not by %d",
                (int16_t)load_bytes(bytes, 2), (int16_t)number);
    store_bytes(bytes, (uint64_t)number, fixup->size);
    return check_storable(assembler, fixup->at, fixup->section, bytes, fixup->size);
}

bool add_fixup(struct assembler *assembler, struct fixup fixup) {
    fixup.section = assembler->section;
    if (!fixup.value.pending)
        return apply_fixup(assembler, &fixup);
    return LIST_ADD(assembler->fixups, fixup) || out_of_memory(assembler);
}

void apply_fixups(struct assembler *assembler) {
    for (size_t i = 0; i < assembler->fixups.count && assembler->reported.errors < MAX_ERRORS; i++)
        apply_fixup(assembler, &assembler->fixups.items[i]);
}

bool add_relocation(struct assembler *assembler, struct section *section,
                    struct object_relocation relocation) {
    return LIST_ADD(section->relocations, relocation) || out_of_memory(assembler);
}
