// What an ELF file's header and notes say that it was built for.
#include "sim/loader/object.h"

#include <stdio.h>

enum {
    NEWEST_VERSION = 6,
    MACHINE_MASK = 0xff,
    FIRST_GCN_MACHINE = 0x20,
};

bool is_amdgpu_elf(struct span file) {
    size_t machine = offsetof(Elf64_Ehdr, e_machine);
    return span_starts_with(file, ELFMAG) && file.size >= machine + 2 &&
           load_bytes(file.bytes + machine, 2) == EM_AMDGPU;
}

Elf *open_elf(struct span file) {
    elf_version(EV_CURRENT);
    return elf_memory((char *)file.bytes, file.size);
}

static bool enter_next_note_section(struct note_cursor *cursor) {
    while ((cursor->section = elf_nextscn(cursor->elf, cursor->section))) {
        GElf_Shdr header;
        if (gelf_getshdr(cursor->section, &header) && header.sh_type == SHT_NOTE) {
            cursor->data = elf_getdata(cursor->section, NULL);
            cursor->offset = 0;
            cursor->is_damaged = !cursor->data;
            return !cursor->is_damaged;
        }
    }
    return false;
}

bool next_note(struct note_cursor *cursor, struct note *note) {
    // Less than a header at the end of a section is padding.
    while (!cursor->data || !range_fits(cursor->offset, sizeof(GElf_Nhdr), cursor->data->d_size))
        if (!enter_next_note_section(cursor))
            return false;
    GElf_Nhdr header;
    size_t owner, content;
    cursor->offset = gelf_getnote(cursor->data, cursor->offset, &header, &owner, &content);
    if (cursor->offset == 0) {
        cursor->is_damaged = true;
        return false;
    }
    const uint8_t *bytes = cursor->data->d_buf;
    *note =
        (struct note){{bytes + owner, header.n_namesz}, {bytes + content, header.n_descsz}, header.n_type};
    return true;
}

bool note_is(const struct note *note, const char *owner, uint32_t type) {
    return note->type == type && note->owner.size <= strlen(owner) + 1 &&
           span_starts_with(note->owner, owner);
}

static bool processor_from_note(Elf *elf, char name[PROCESSOR_NAME_SIZE]) {
    struct note_cursor cursor = {.elf = elf};
    for (struct note note; next_note(&cursor, &note);) {
        if (!note_is(&note, "AMD", NOTE_ISA_VERSION) || note.content.size < 16)
            continue;
        unsigned major = (unsigned)load_bytes(note.content.bytes + 4, 4);
        unsigned minor = (unsigned)load_bytes(note.content.bytes + 8, 4);
        unsigned stepping = (unsigned)load_bytes(note.content.bytes + 12, 4);
        version_2_processor(major, minor, stepping, name);
        return true;
    }
    return false;
}

// Leaves the name empty if the file does not give one.
static void read_processor(Elf *elf, unsigned machine, char name[PROCESSOR_NAME_SIZE]) {
    const struct isa_target *target = isa_target_for_machine(machine);
    const char *known = target ? target->name : isa_foreign_machine_name(machine);
    if (machine < FIRST_GCN_MACHINE && gelf_getclass(elf) == ELFCLASS64)
        processor_from_note(elf, name);
    else if (known)
        snprintf(name, PROCESSOR_NAME_SIZE, "%s", known);
    else
        snprintf(name, PROCESSOR_NAME_SIZE, "AMD GPU machine 0x%02x", machine);
}

gcnsim_status identify_elf(Elf *elf, struct identity *identity, gcnsim_error *error) {
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return DAMAGED(error, "the ELF header is cut short or invalid");
    *identity = (struct identity){0};
    if (header.e_ident[EI_OSABI] == OS_ABI_HSA)
        identity->version = header.e_ident[EI_ABIVERSION] + ABI_TO_VERSION;
    if (identity->version > NEWEST_VERSION)
        return fail(error, GCNSIM_UNSUPPORTED,
                    "code-object version %u is not supported; gcnsim reads 2 to %d", identity->version,
                    NEWEST_VERSION);
    struct target_id *id = &identity->id;
    read_processor(elf, header.e_flags & MACHINE_MASK, id->processor);
    if (identity->version >= 4) {
        id->xnack = header.e_flags >> XNACK_V4_SHIFT & 3;
        id->sram_ecc = header.e_flags >> SRAM_ECC_V4_SHIFT & 3;
    } else {
        // These flags are set both for "on" and for "any".
        id->xnack = header.e_flags & XNACK_V3 ? SETTING_ANY : SETTING_ABSENT;
        id->sram_ecc = header.e_flags & SRAM_ECC_V3 ? SETTING_ANY : SETTING_ABSENT;
    }
    return GCNSIM_OK;
}
