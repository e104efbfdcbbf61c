// Finds the code objects in a file, and chooses among their targets.
#include "sim/loader/container/bundle.h"
#include "sim/loader/object.h"

#include <ar.h>

enum { MAX_OFFERED_TARGETS = 256 };

static const char default_processor[] = "gfx900";
static const char bitcode_magic[] = "BC\xc0\xde";

static bool is_host_file(struct span file) {
    return span_starts_with(file, ELFMAG) || span_starts_with(file, ARMAG);
}

bool gcnsim_is_binary(const void *bytes, size_t size) {
    struct span file = {bytes, size};
    return is_host_file(file) || is_bundle(file);
}

// An ELF file does not state its size. It ends with its section headers or its last section.
static uint64_t elf_extent(Elf *elf) {
    GElf_Ehdr file;
    size_t count;
    if (!gelf_getehdr(elf, &file) || elf_getshdrnum(elf, &count) != 0 || count == 0)
        return 0;
    uint64_t end = file.e_shoff + count * sizeof(Elf64_Shdr);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
        if (header.sh_type != SHT_NOBITS && header.sh_offset + header.sh_size > end)
            end = header.sh_offset + header.sh_size;
    return end;
}

gcnsim_status list_bare_elf(struct span bytes, size_t unit, stored_list *list, size_t *size,
                            gcnsim_error *error) {
    struct identity identity;
    Elf *elf = open_elf(bytes);
    gcnsim_status status = identify_elf(elf, &identity, error);
    *size = status == GCNSIM_OK ? elf_extent(elf) : 0;
    elf_end(elf);
    TRY(status);
    if (*size == 0 || *size > bytes.size || !identity.id.processor[0])
        return DAMAGED(error, "it is cut short, or names no processor");
    struct stored_code code = {.id = identity.id, .unit = unit, .source = bytes, .size = *size};
    return LIST_ADD(*list, code) ? GCNSIM_OK : fail_no_memory(error);
}

// Where bundles are expected, a bad one is an error. Elsewhere its magic may be just a string.
static gcnsim_status search(struct span bytes, bool expects_bundles, stored_list *list, gcnsim_error *error) {
    enum { MAX_FALSE_STARTS = 1000 };
    for (unsigned false_starts = 0; bytes.size > 0 && false_starts < MAX_FALSE_STARTS;) {
        size_t size = 1, count = list->count;
        uint8_t first = bytes.bytes[0];
        gcnsim_status status = GCNSIM_OK;
        if ((first == BUNDLE_MAGIC[0] || first == COMPRESSED_BUNDLE_MAGIC[0]) && is_bundle(bytes))
            status = bundle_list(bytes, count, list, &size, error);
        else if (first == ELFMAG0 && !expects_bundles && is_amdgpu_elf(bytes))
            status = list_bare_elf(bytes, count, list, &size, error);
        if (status != GCNSIM_OK) {
            if (expects_bundles)
                return status;
            false_starts++;
            list->count = count;
            size = 1;
        }
        bytes = span_after(bytes, size);
    }
    return GCNSIM_OK;
}

// Finds the section in which HIP keeps its bundles, so that the rest of a large file need not be read.
static gcnsim_status find_fat_binary(Elf *elf, struct span file, struct span *found, gcnsim_error *error) {
    GElf_Ehdr file_header;
    if (!gelf_getehdr(elf, &file_header) || file_header.e_shoff == 0)
        return GCNSIM_OK;
    size_t count, names;
    if (elf_getshdrnum(elf, &count) != 0 || count == 0 || elf_getshdrstrndx(elf, &names) != 0)
        return fail(error, GCNSIM_ERROR,
                    "damaged host binary: it has lost its section headers, and may be truncated");
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (!name || strcmp(name, ".hip_fatbin") != 0 || header.sh_type != SHT_PROGBITS)
            continue;
        if (!range_fits(header.sh_offset, header.sh_size, file.size))
            return fail(error, GCNSIM_ERROR,
                        "damaged host binary: .hip_fatbin runs past the end of the file");
        *found = (struct span){file.bytes + header.sh_offset, header.sh_size};
    }
    return GCNSIM_OK;
}

static gcnsim_status list_stored_code(struct span file, stored_list *list, gcnsim_error *error) {
    if (is_bundle(file)) {
        TRY(search(file, true, list, error));
        return list->count > 0 ? GCNSIM_OK
                               : fail(error, GCNSIM_ERROR, "the offload bundle holds no GPU code");
    }
    if (!is_host_file(file))
        return fail(error, GCNSIM_ERROR, "%s",
                    file.size == 0 ? "the file is empty"
                                   : "not a code object, an offload bundle or a host binary");
    if (file.size < sizeof(Elf64_Ehdr))
        return DAMAGED(error, "the file ends within its header");
    struct span fat_binary = {0};
    Elf *elf = open_elf(file);
    gcnsim_status status = find_fat_binary(elf, file, &fat_binary, error);
    elf_end(elf);
    TRY(status);
    TRY(search(fat_binary.bytes ? fat_binary : file, fat_binary.bytes != NULL, list, error));
    if (list->count > 0)
        return GCNSIM_OK;
    return fail(error, GCNSIM_ERROR, "this host binary embeds no AMD GPU code object%s",
                memmem(file.bytes, file.size, bitcode_magic, strlen(bitcode_magic))
                    ? "; if it was compiled with -fgpu-rdc, give the linked program"
                    : "");
}

static gcnsim_status note_offered_target(gcnsim_code_object *object, const struct target_id *id,
                                         gcnsim_error *error) {
    char text[TARGET_ID_TEXT_SIZE];
    target_id_print(id, text);
    for (size_t i = 0; i < object->offered_targets.count; i++)
        if (strcmp(object->offered_targets.items[i], text) == 0)
            return GCNSIM_OK;
    if (object->offered_targets.count == MAX_OFFERED_TARGETS)
        return fail(error, GCNSIM_ERROR, "the file has more targets than the limit of %d",
                    MAX_OFFERED_TARGETS);
    const char *copy = arena_text(&object->arena, text, strlen(text));
    return copy && LIST_ADD(object->offered_targets, copy) ? GCNSIM_OK : fail_no_memory(error);
}

static gcnsim_status end_with_offered_targets(const gcnsim_code_object *object, gcnsim_status status,
                                              gcnsim_error *error) {
    for (size_t i = 0; i < object->offered_targets.count; i++)
        if (!append_to_list(error, object->offered_targets.items[i], i == 0))
            break;
    return status;
}

static const struct stored_code *best_fit(const struct stored_code *codes, size_t count,
                                          const struct target_id *wanted) {
    const struct stored_code *best = NULL;
    unsigned best_score = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned score = target_id_fit(&codes[i].id, wanted);
        if (score > best_score) {
            best = &codes[i];
            best_score = score;
        }
    }
    return best;
}

static const char *choose_processor(const stored_list *list) {
    const char *chosen = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const struct isa_target *target = isa_target_named(list->items[i].id.processor);
        if (target && (!chosen || strcmp(target->name, default_processor) == 0))
            chosen = target->name;
    }
    return chosen;
}

static gcnsim_status add_module(gcnsim_code_object *object, const struct stored_code *code,
                                gcnsim_error *error) {
    if (!LIST_ADD(object->modules, ((struct module){.size = code->size})))
        return fail_no_memory(error);
    struct module *module = &object->modules.items[object->modules.count - 1];
    TRY(stored_code_copy(code, &module->bytes, error));
    struct span copy = {module->bytes, module->size};
    if (span_starts_with(copy, bitcode_magic))
        return fail(error, GCNSIM_ERROR,
                    "the bundle holds LLVM bitcode for %s, not machine code; link it first",
                    code->id.processor);
    if (!is_amdgpu_elf(copy))
        return fail(error, GCNSIM_ERROR, "the bundle's entry for %s is not a code object",
                    code->id.processor);
    return GCNSIM_OK;
}

static gcnsim_status add_best_of_each_unit(gcnsim_code_object *object, const stored_list *list,
                                           const struct target_id *wanted, gcnsim_error *error) {
    uint64_t total_size = 0;
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && list->items[end].unit == list->items[first].unit)
            end++;
        const struct stored_code *best = best_fit(&list->items[first], end - first, wanted);
        if (!best)
            continue;
        TRY(add_module(object, best, error));
        total_size += best->size;
        if (total_size > MAX_IMAGE_BYTES)
            return fail(error, GCNSIM_ERROR, "the code for %s is over the limit of 4 GiB", wanted->processor);
    }
    return GCNSIM_OK;
}

static gcnsim_status add_chosen_modules(gcnsim_code_object *object, const stored_list *list,
                                        struct target_id *wanted, gcnsim_error *error) {
    for (size_t i = 0; i < list->count; i++)
        TRY(note_offered_target(object, &list->items[i].id, error));
    if (!wanted->processor[0]) {
        const char *processor = choose_processor(list);
        if (!processor) {
            fail(error, GCNSIM_UNSUPPORTED,
                 "gcnsim runs gfx6 to gfx9 (GCN and CDNA); the file has code only for ");
            return end_with_offered_targets(object, GCNSIM_UNSUPPORTED, error);
        }
        target_id_parse(processor, wanted);
    }
    TRY(add_best_of_each_unit(object, list, wanted, error));
    if (object->modules.count > 0)
        return GCNSIM_OK;
    char text[TARGET_ID_TEXT_SIZE];
    target_id_print(wanted, text);
    fail(error, GCNSIM_ERROR, "the file has no code for %s, only for ", text);
    return end_with_offered_targets(object, GCNSIM_ERROR, error);
}

gcnsim_status extract_modules(gcnsim_code_object *object, struct span file, struct target_id *wanted,
                              gcnsim_error *error) {
    if (is_amdgpu_elf(file))
        return add_module(object, &(struct stored_code){.source = file, .size = file.size}, error);
    stored_list list = {0};
    gcnsim_status status = list_stored_code(file, &list, error);
    if (status == GCNSIM_OK)
        status = add_chosen_modules(object, &list, wanted, error);
    free(list.items);
    return status;
}
