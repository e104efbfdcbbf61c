// From an address to its function and its source line.
#include "sim/loader/dwarf/internal.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

// One address range of a compilation unit, a function or an inlined call.
struct scope {
    uint64_t start, end;
    unsigned depth;
    Dwarf_Die die;
    struct scope *outer;
};

// libdw exits when memory runs out, unless its handler does not return. The handler gets no context, so the
// target of its jump is thread-local.
static _Thread_local jmp_buf *out_of_memory_jump;

void jump_out_of_memory(void) {
    longjmp(*out_of_memory_jump, 1);
}

void use_debug_info(const gcnsim_code_object *object,
                    bool (*use)(const gcnsim_code_object *object, void *context), void *context) {
    jmp_buf here;
    pthread_mutex_lock(&object->lazy->lock);
    out_of_memory_jump = &here;
    errno = 0;
    if (setjmp(here) != 0)
        object->lazy->ran_out_of_memory = true;
    // errno alone proves nothing, since an allocation may set it and still succeed.
    if (!object->lazy->ran_out_of_memory && !use(object, context) && errno == ENOMEM)
        object->lazy->ran_out_of_memory = true;
    object->lazy->ran_out_of_memory |= object->lazy->arena.has_failed;
    out_of_memory_jump = NULL;
    pthread_mutex_unlock(&object->lazy->lock);
}

// libdw does not relocate, so a relocatable file's debug sections are replaced by relocated copies.
static bool relocate_sections(struct arena *arena, const struct module *module) {
    bool *is_copied = arena_allocate(arena, module->section_count, sizeof *is_copied);
    for (size_t i = 1; is_copied && i < module->section_count; i++) {
        const struct section *relocations = &module->sections[i];
        size_t index = relocations->header.sh_info;
        if (!is_relocation_section(relocations) || index == 0 || index >= module->section_count)
            continue;
        const struct section *section = &module->sections[index];
        if (section->header.sh_type != SHT_PROGBITS || strncmp(section->name, ".debug_", 7) != 0)
            continue;
        if (is_copied[index] ||
            (section->header.sh_flags & SHF_COMPRESSED && elf_compress(section->handle, 0, 0) < 0))
            return false;
        Elf_Data *data = elf_getdata(section->handle, NULL);
        uint8_t *copy = data && data->d_buf ? arena_allocate(arena, data->d_size, 1) : NULL;
        if (!copy)
            return false;
        data->d_buf = memcpy(copy, data->d_buf, data->d_size);
        is_copied[index] = true;
        if (!relocate_debug_section(module, relocations, copy, data->d_size))
            return false;
    }
    return is_copied != NULL;
}

bool take_from_budget(struct debug_info *info) {
    if (info->budget == 0)
        return false;
    info->budget--;
    return true;
}

void *debug_allocate(struct debug_info *info, size_t count, size_t item_size) {
    void *items = arena_allocate(info->arena, count, item_size);
    if (!items)
        jump_out_of_memory();
    return items;
}

void *debug_copy(struct debug_info *info, const void *items, size_t count, size_t item_size) {
    return count ? memcpy(debug_allocate(info, count, item_size), items, count * item_size) : NULL;
}

char *debug_format(struct debug_info *info, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return debug_copy(info, text, strlen(text) + 1, 1);
}

void remember(struct hash_map *map, uint64_t key, void *item) {
    if (!hash_map_put(map, key, NULL, NULL, item))
        jump_out_of_memory();
}

bool follow_attribute(Dwarf_Die *die, unsigned name, Dwarf_Die *result) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), result) != NULL;
}

Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? value : 0;
}

const char *text_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
    return text ? text : "";
}

unsigned clang_version(Dwarf_Die *die) {
    static const char words[] = "clang version ";
    Dwarf_Die unit;
    const char *found =
        dwarf_diecu(die, &unit, NULL, NULL) ? strstr(text_attribute(&unit, DW_AT_producer), words) : NULL;
    return found ? (unsigned)strtoul(found + strlen(words), NULL, 10) : 0;
}

static void add_scopes(struct debug_info *info, Dwarf_Die *die, unsigned depth) {
    int tag = dwarf_tag(die);
    if (depth == 0 || tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0;
             (at = dwarf_ranges(die, at, &base, &start, &end)) > 0 && take_from_budget(info);)
            if (start < end && !LIST_ADD(info->scopes, ((struct scope){start, end, depth, *die, NULL})))
                jump_out_of_memory();
    }
    Dwarf_Die child;
    if (tag == DW_TAG_subprogram && follow_attribute(die, DW_AT_abstract_origin, &child))
        remember(&info->copies, dwarf_dieoffset(&child), debug_copy(info, die, 1, sizeof *die));
    if (depth < MAX_SCOPE_DEPTH && dwarf_child(die, &child) == 0)
        do
            add_scopes(info, &child, depth + 1);
        while (take_from_budget(info) && dwarf_siblingof(&child, &child) == 0);
}

// Sorts a scope before the scopes inside it.
static int compare_scopes(const void *first, const void *second) {
    const struct scope *a = first, *b = second;
    if (a->start != b->start)
        return compare_numbers(a->start, b->start);
    return a->end != b->end ? compare_numbers(b->end, a->end) : compare_numbers(a->depth, b->depth);
}

static struct scope *first_scope_around(struct scope *scope, uint64_t address) {
    while (scope && scope->end <= address)
        scope = scope->outer;
    return scope;
}

static void index_scopes(struct debug_info *info) {
    Dwarf_Die unit;
    size_t header_size;
    for (Dwarf_Off at = 0, next;
         dwarf_nextcu(info->dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0 && take_from_budget(info);
         at = next) {
        errno = 0;
        bool is_found = dwarf_offdie(info->dwarf, at + header_size, &unit) != NULL;
        if (errno == ENOMEM)
            jump_out_of_memory(); // libdw does not check that a unit got its tables
        if (is_found)
            add_scopes(info, &unit, 0);
    }
    LIST_SORT(info->scopes, compare_scopes);
    struct scope *scopes = info->scopes.items;
    for (size_t i = 1; i < info->scopes.count; i++)
        scopes[i].outer = first_scope_around(&scopes[i - 1], scopes[i].start);
}

static struct debug_info *need_debug_info(struct arena *arena, struct module *module) {
    if (module->debug_info)
        return module->debug_info;
    struct debug_info *info = module->debug_info = arena_allocate(arena, 1, sizeof *info);
    if (!info || (module->is_relocatable && !relocate_sections(arena, module)))
        return info;
    info->budget = 4 * module->size;
    info->arena = arena;
    info->bias = module->is_relocatable ? 0 : module->start;
    info->dwarf = dwarf_begin_elf(module->elf, DWARF_C_READ, NULL);
    if (info->dwarf) {
        dwarf_new_oom_handler(info->dwarf, jump_out_of_memory);
        index_scopes(info);
    }
    return info;
}

void debug_info_free(struct debug_info *info) {
    if (!info)
        return;
    dwarf_end(info->dwarf);
    free(info->scopes.items);
    free(info->types.entries);
    free(info->functions.entries);
    free(info->units.entries);
    free(info->files.entries);
    free(info->copies.entries);
    free(info->variables.items);
    free(info->locations.items);
    free(info->ranges.items);
    free(info->ids.items);
    free((void *)info->scope_by_dword.items);
}

struct debug_info *debug_info_at(const gcnsim_code_object *object, uint64_t address) {
    if (!part_at(object, address))
        return NULL;
    struct module *module = &object->modules.items[LIST_COUNT_BELOW(object->modules, address + 1) - 1];
    return need_debug_info(&object->lazy->arena, module);
}

// Returns the innermost scope at an address of the image.
static struct scope *find_scope(const struct debug_info *info, uint64_t address) {
    size_t count = info ? LIST_COUNT_BELOW(info->scopes, address - info->bias + 1) : 0;
    return count > 0 ? first_scope_around(&info->scopes.items[count - 1], address - info->bias) : NULL;
}

bool debug_find_function(const gcnsim_code_object *object, uint64_t address, Dwarf_Die *function) {
    for (struct scope *scope = find_scope(debug_info_at(object, address), address); scope;
         scope = scope->outer) {
        *function = scope->die;
        if (dwarf_tag(function) == DW_TAG_subprogram)
            return true;
    }
    return false;
}

// The root folder does not count, since every file is below it.
static bool is_below(const char *path, const char *folder, size_t length) {
    return length > 1 && strncmp(path, folder, length) == 0 && path[length] == '/';
}

// The user's own files are those below the folder of the main source or the one it was compiled in.
static bool is_own_file(const char *path, const char *main_file, const char *directory) {
    const char *slash = strrchr(main_file, '/');
    return path[0] != '/' || !strchr(path + 1, '/') || is_below(path, directory, strlen(directory)) ||
           (slash && is_below(path, main_file, (size_t)(slash - main_file)));
}

static gcnsim_source_line line_in(struct debug_info *info, Dwarf_Die *unit, const char *path,
                                  uint64_t number) {
    if (!path || !number)
        return (gcnsim_source_line){0};
    gcnsim_source_file *file = hash_map_find(&info->files, (uintptr_t)path, NULL, NULL);
    if (!file) {
        file = debug_allocate(info, 1, sizeof *file);
        file->directory = text_attribute(unit, DW_AT_comp_dir);
        size_t length = strlen(file->directory);
        file->name = is_below(path, file->directory, length) ? path + length + 1 : path;
        file->is_own = is_own_file(path, text_attribute(unit, DW_AT_name), file->directory);
        remember(&info->files, (uintptr_t)path, file);
    }
    return (gcnsim_source_line){file, (uint32_t)number};
}

gcnsim_source_line line_at(struct debug_info *info, Dwarf_Die *unit, uint64_t address) {
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0 || line <= 0)
        return (gcnsim_source_line){0};
    return line_in(info, unit, dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
}

gcnsim_source_line line_attribute(struct debug_info *info, Dwarf_Die *die, unsigned file, unsigned line) {
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    Dwarf_Files *files;
    Dwarf_Word index;
    if (dwarf_formudata(dwarf_attr_integrate(die, file, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (gcnsim_source_line){0};
    return line_in(info, &unit, dwarf_filesrc(files, index, NULL, NULL), number_attribute(die, line));
}

bool debug_find_line(const gcnsim_code_object *object, uint64_t address, gcnsim_location *location) {
    struct debug_info *info = debug_info_at(object, address);
    struct scope *scope = find_scope(info, address);
    Dwarf_Die unit;
    if (!scope || !dwarf_diecu(&scope->die, &unit, NULL, NULL))
        return false;
    gcnsim_source_line found = line_at(info, &unit, address - info->bias);
    for (; scope && !(found.file && found.file->is_own); scope = scope->outer) {
        gcnsim_source_line call = line_attribute(info, &scope->die, DW_AT_call_file, DW_AT_call_line);
        if (call.file)
            found = call;
    }
    if (!found.file)
        return false;
    location->file = found.file->name;
    location->directory = found.file->directory;
    location->line = found.number;
    return true;
}

bool debug_has_column(const gcnsim_code_object *object, uint64_t address) {
    struct debug_info *info = debug_info_at(object, address);
    struct scope *scope = find_scope(info, address);
    Dwarf_Die unit;
    int column = 0;
    return scope && dwarf_diecu(&scope->die, &unit, NULL, NULL) &&
           dwarf_linecol(dwarf_getsrc_die(&unit, address - info->bias), &column) == 0 && column;
}
