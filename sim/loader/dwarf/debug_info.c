// From an address to its function and its source line.
#include "sim/loader/dwarf/debug_info.h"

#include <dwarf.h>
#include <errno.h>
#include <setjmp.h>

enum { MAX_SCOPE_DEPTH = 200 };

// One address range of a compilation unit, a function or an inlined call.
struct scope {
    uint64_t start, end;
    unsigned depth;
    Dwarf_Die die;
    struct scope *outer;
};

struct debug_info {
    Dwarf *dwarf; // NULL if the module has none
    LIST(struct scope) scopes;
    size_t budget; // damaged DWARF can describe far more entries and ranges than it has bytes
};

// libdw exits when memory runs out, unless its handler does not return. The handler gets no context, so the
// target of its jump is thread-local.
static _Thread_local jmp_buf *out_of_memory_jump;

static __attribute__((noreturn)) void jump_out_of_memory(void) {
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

static bool take_from_budget(struct debug_info *info) {
    if (info->budget == 0)
        return false;
    info->budget--;
    return true;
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
}

// Returns the innermost scope at an address of the image, and converts `*address` to the module's DWARF
// address.
static struct scope *find_scope(const gcnsim_code_object *object, uint64_t *address) {
    if (!part_at(object, *address))
        return NULL;
    struct module *module = &object->modules.items[LIST_COUNT_BELOW(object->modules, *address + 1) - 1];
    struct debug_info *info = need_debug_info(&object->lazy->arena, module);
    if (!module->is_relocatable)
        *address -= module->start;
    size_t count = info ? LIST_COUNT_BELOW(info->scopes, *address + 1) : 0;
    return count > 0 ? first_scope_around(&info->scopes.items[count - 1], *address) : NULL;
}

bool debug_find_function(const gcnsim_code_object *object, uint64_t address, Dwarf_Die *function) {
    for (struct scope *scope = find_scope(object, &address); scope; scope = scope->outer) {
        *function = scope->die;
        if (dwarf_tag(function) == DW_TAG_subprogram)
            return true;
    }
    return false;
}

struct source_line {
    const char *file;
    Dwarf_Word line;
};

static struct source_line line_from_table(Dwarf_Die *unit, uint64_t address) {
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0 || line <= 0)
        return (struct source_line){0};
    return (struct source_line){dwarf_linesrc(row, NULL, NULL), (Dwarf_Word)line};
}

static struct source_line line_of_call(Dwarf_Die *unit, Dwarf_Die *call) {
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file, line;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 || line == 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_line){0};
    return (struct source_line){dwarf_filesrc(files, file, NULL, NULL), line};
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

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr(die, name, &attribute));
    return text ? text : "";
}

void debug_find_line(const gcnsim_code_object *object, uint64_t address, gcnsim_location *location) {
    struct scope *scope = find_scope(object, &address);
    Dwarf_Die unit;
    if (!scope || !dwarf_diecu(&scope->die, &unit, NULL, NULL))
        return;
    const char *main_file = text_attribute(&unit, DW_AT_name);
    const char *directory = text_attribute(&unit, DW_AT_comp_dir);
    struct source_line found = line_from_table(&unit, address);
    for (; scope && !(found.file && is_own_file(found.file, main_file, directory)); scope = scope->outer) {
        struct source_line call = line_of_call(&unit, &scope->die);
        if (call.file)
            found = call;
    }
    if (!found.file)
        return;
    size_t length = strlen(directory);
    location->file = is_below(found.file, directory, length) ? found.file + length + 1 : found.file;
    location->directory = directory;
    location->line = (uint32_t)found.line;
}
