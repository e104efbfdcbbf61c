#include "hip/caller.h"

#include "hip/runtime.h"
#include "host/base/file.h"
#include "sim/support/hash_map.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct caller current_caller(void) {
    struct caller caller = {.call = current_call()};
    backtrace(caller.frames, CALLER_FRAMES);
    return caller;
}

uint64_t hash_caller(const struct caller *caller) {
    uint64_t hash = 0;
    for (int i = 0; i < CALLER_FRAMES; i++)
        hash = add_to_hash(hash, (uintptr_t)caller->frames[i]);
    return hash;
}

// HIP's headers wrap its functions in templates, which are of no interest.
static bool is_in_hip_header(const char *path) {
    return strstr(path, "include/hip/") != NULL;
}

// The compiler wraps each kernel in a function that launches it, and gives that the kernel's line.
static bool is_kernel_stub(const char *function) {
    return function && strstr(function, "__device_stub__");
}

// clang emits no .debug_aranges, so each compilation unit is checked.
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr *address) {
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
        if (dwarf_haspc(unit, *address - bias) > 0) {
            *address -= bias;
            return unit;
        }
    }
    return NULL;
}

// Moves a position out of inlined stubs and functions of HIP's headers, to where the outermost was called.
static void leave_inlined_wrappers(Dwarf_Die *unit, Dwarf_Die *scope, Dwarf_Addr address, const char **file,
                                   int *line) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_haspc(&child, address) > 0 || dwarf_tag(&child) == DW_TAG_namespace)
            leave_inlined_wrappers(unit, &child, address, file, line);
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word index, number;
    if (*file && (is_in_hip_header(*file) || is_kernel_stub(dwarf_diename(scope))) &&
        !dwarf_getsrcfiles(unit, &files, NULL) &&
        !dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &attribute), &index) &&
        !dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &attribute), &number)) {
        *file = dwarf_filesrc(files, index, NULL, NULL);
        *line = (int)number;
    }
}

// False for a frame that is not the program's own.
static bool describe_frame(Dwfl_Module *module, Dwarf_Addr address, struct call_place *place) {
    const char *call = place->call;
    char *text = place->text;
    GElf_Off offset;
    GElf_Sym symbol;
    const char *function = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (is_kernel_stub(function))
        return false;
    Dwarf_Addr in_unit = address;
    Dwarf_Die *unit = find_unit(module, &in_unit);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, in_unit) : NULL;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int line = 0;
    if (file && !dwarf_lineno(row, &line))
        leave_inlined_wrappers(unit, unit, in_unit, &file, &line);
    if (file && line) {
        snprintf(text, CALLER_TEXT_SIZE, "%s at %s:%d", call, file_name(file), line);
        snprintf(place->file, sizeof place->file, "%s", file);
        place->line = (unsigned)line;
        return !is_in_hip_header(file);
    }
    *place->file = '\0';
    Dwarf_Addr start;
    const char *path = dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);
    snprintf(text, CALLER_TEXT_SIZE, "%s in %s+0x%" PRIx64, call, function ? function : file_name(path),
             function ? offset : address - start);
    return !function || !strstr(function, call);
}

// libdw's own search would ask servers on the network.
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

struct call_place locate_caller(const struct caller *caller) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debug_file};
    struct call_place place = {.call = caller->call};
    snprintf(place.text, sizeof place.text, "%s", caller->call);
    Dwfl *process = dwfl_begin(&callbacks);
    if (process && !dwfl_linux_proc_report(process, getpid()) && !dwfl_report_end(process, NULL, NULL)) {
        const Dwfl_Module *own = dwfl_addrmodule(process, (uintptr_t)locate_caller);
        bool has_met_runtime = false; // a sanitizer's frame may come before ours
        for (int i = 0; i < CALLER_FRAMES && caller->frames[i]; i++) {
            Dwarf_Addr address = (uintptr_t)caller->frames[i] - 1;
            Dwfl_Module *module = dwfl_addrmodule(process, address);
            if (module == own)
                has_met_runtime = true;
            else if (module && has_met_runtime && describe_frame(module, address, &place))
                break;
        }
    }
    dwfl_end(process);
    return place;
}

bool report_finding_at(const struct call_place *place, const char *check, const char *rule,
                       const char *kernel, gcnsim_severity severity, const char *message) {
    gcnsim_location location = {
        .file = *place->file ? place->file : NULL, .line = *place->file ? place->line : 0, .directory = "."};
    gcnsim_finding_site site = {check, rule, kernel ? kernel : place->call, place->call, location};
    return report_call_finding(&runtime.process, runtime.simulator, &site, severity, message);
}
