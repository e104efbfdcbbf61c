#include "hip/module.h"

#include "hip/allocation.h"
#include "hip/launch.h"
#include "hip/watch.h"
#include "host/base/failure.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static struct module modules = {.next = &modules, .previous = &modules};

struct module *next_module(const struct module *module) {
    struct module *next = (module ? module : &modules)->next;
    return next == &modules ? NULL : next;
}

struct module *add_module(const void *bytes, bool is_embedded) {
    struct module *module = allocate(1, sizeof *module);
    if (!add_handle(HANDLE_MODULE, module, module))
        exit_out_of_memory();
    *module = (struct module){.next = &modules,
                              .previous = modules.previous,
                              .bytes = bytes,
                              .size = SIZE_MAX,
                              .is_embedded = is_embedded};
    modules.previous = module->previous->next = module;
    return module;
}

struct symbol *add_symbol(struct module *module, enum handle_kind kind, const void *handle,
                          const char *name) {
    struct symbol *symbol = allocate(1, sizeof *symbol);
    *symbol = (struct symbol){module->symbols, module, name, kind, handle ? handle : symbol, NULL, NULL};
    module->symbols = symbol;
    return must_exist(add_handle(kind, symbol->handle, symbol) ? symbol : NULL);
}

static int find_segment(struct dl_phdr_info *file, size_t size, void *context) {
    (void)size;
    struct module *module = context;
    for (unsigned i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        size_t offset = (uintptr_t)module->bytes - file->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz) {
            module->file = *file->dlpi_name ? file->dlpi_name : program_invocation_name;
            module->size = segment->p_memsz - offset;
            return 1;
        }
    }
    return 0;
}

void locate_module(struct module *module) {
    if (!module->file && !dl_iterate_phdr(find_segment, module))
        module->file = program_invocation_name;
}

// HIP finds a kernel only by its mangled symbol, whereas gcnsim_find_kernel also accepts a demangled name.
hipError_t find_module_kernel(struct module *module, const char *name, const gcnsim_kernel **kernel) {
    gcnsim_error error;
    const gcnsim_kernel *found;
    REQUIRE(!gcnsim_find_kernel(module->object, name, &found, &error), hipErrorNotFound);
    const char *symbol = gcnsim_kernel_describe(found)->name;
    if (strcmp(symbol, name) != 0)
        return explain(hipErrorNotFound, "kernel '%s' has the symbol '%s'; is extern \"C\" missing?", name,
                       symbol);
    *kernel = found;
    return hipSuccess;
}

// The compiler gathers the destructors of device code into one kernel. The simulator runs the constructors.
static void run_destructors(struct module *module) {
    gcnsim_error error;
    struct symbol symbol = {.module = module, .name = "amdgcn.device.fini"};
    if (!gcnsim_find_kernel(module->object, symbol.name, &symbol.kernel, &error))
        launch_symbol(&symbol, &(struct launch){.grid = {1, 1, 1}, .block = {1, 1, 1}});
}

// Device code reaches a managed variable through a pointer that has the variable's name.
static void point_at_managed_variables(const struct module *module) {
    gcnsim_error error;
    gcnsim_buffer pointer;
    for (const struct symbol *symbol = module->symbols; symbol; symbol = symbol->next)
        if (symbol->managed &&
            !gcnsim_find_variable(runtime.simulator, module->object, symbol->name, &pointer, &error) &&
            pointer.size == sizeof symbol->managed)
            memcpy(pointer.data, (const void *)&symbol->managed, pointer.size);
}

static hipError_t read_module(struct module *module) {
    gcnsim_error error;
    locate_module(module);
    if (gcnsim_survey_binary(module->bytes, module->size, &module->size, NULL, NULL, &error))
        return explain(hipErrorInvalidImage, "%s: %s", module->file, error.message);
    offer_target(module);
    gcnsim_status status =
        gcnsim_code_object_open(module->bytes, module->size, device_target(), &module->object, &error);
    if (status == GCNSIM_OK)
        return hipSuccess;
    // A program may try modules until one loads, so that is only a warning. Failing to load its embedded code
    // is an error.
    if (!module->is_embedded && status != GCNSIM_UNSUPPORTED)
        return explain(hipErrorNoBinaryForGpu, "%s: %s", module->file, error.message);
    // The program may have no code for any processor that is simulated.
    gcnsim_error cause;
    gcnsim_code_object *any = NULL;
    if (gcnsim_code_object_open(module->bytes, module->size, NULL, &any, &cause) == GCNSIM_UNSUPPORTED) {
        status = GCNSIM_UNSUPPORTED;
        error = cause;
    }
    gcnsim_code_object_close(any);
    refuse(&error, "%s: %s", module->file, error.message);
    report_failure(&runtime.process, status == GCNSIM_UNSUPPORTED ? status : GCNSIM_ERROR, &error);
    return hipErrorNoBinaryForGpu;
}

hipError_t open_module(struct module *module) {
    if (!module->object && !module->failure) {
        module->failure = read_module(module);
        if (!module->failure)
            point_at_managed_variables(module);
    }
    return module->failure ? failure(module->failure) : hipSuccess;
}

void remove_module(struct module *module) {
    if (module->object && !runtime.is_unusable && !runtime.is_launching) {
        run_destructors(module);
        retire_code_object(module->object);
    }
    for (struct symbol *symbol = module->symbols, *next; symbol; symbol = next) {
        next = symbol->next;
        // The stub of a template's kernel is registered by each file that uses it.
        if (find_handle(symbol->kind, symbol->handle) == symbol)
            remove_handle(symbol->kind, symbol->handle);
        free(symbol);
    }
    for (size_t i = 0; i < module->variables.count; i++)
        free(module->variables.items[i].label);
    free(module->variables.items);
    module->previous->next = module->next;
    module->next->previous = module->previous;
    remove_handle(HANDLE_MODULE, module);
    free(module->copy);
    free(module->path);
    free(module);
}

hipError_t find_kernel(enum handle_kind kind, const void *handle, struct symbol **symbol) {
    struct symbol *found = *symbol = find_handle(kind, handle);
    if (!found && kind == HANDLE_FUNCTION)
        return explain(hipErrorInvalidHandle, "%p is no function of a loaded module", handle);
    if (!found)
        return explain(hipErrorInvalidDeviceFunction,
                       "%p is no kernel, or is used before its file's kernels are registered at the start or "
                       "after they are removed at the end",
                       handle);
    if (found->kernel)
        return hipSuccess;
    HIP_TRY(open_module(found->module));
    if (find_module_kernel(found->module, found->name, &found->kernel))
        return explain(hipErrorInvalidDeviceFunction, "the code for %s lacks kernel '%s'", device_target(),
                       found->name);
    return hipSuccess;
}

static const struct known_variable *variable_at(const struct module *module, uint64_t address) {
    for (size_t i = 0; i < module->variables.count; i++)
        if (address - module->variables.items[i].buffer.address < module->variables.items[i].buffer.size)
            return &module->variables.items[i];
    return NULL;
}

void remember_variable(struct module *module, const char *name, gcnsim_buffer variable) {
    if (variable.size && !variable_at(module, variable.address))
        LIST_PUSH(module->variables, ((struct known_variable){variable, format_text("variable '%s'", name)}));
}

const char *find_device_memory(const void *pointer, gcnsim_buffer *buffer) {
    if (!gcnsim_find_memory(runtime.simulator, (uintptr_t)pointer, buffer))
        return NULL;
    const struct allocation *allocation = find_allocation(pointer, 1);
    if (allocation)
        return allocation->label;
    for (const struct module *module = NULL; (module = next_module(module));) {
        const struct known_variable *variable = variable_at(module, (uintptr_t)pointer);
        if (variable) {
            *buffer = variable->buffer;
            return variable->label;
        }
    }
    return "the device's own memory";
}

gcnsim_status find_module_variable(const struct module *module, const char *name, gcnsim_buffer *variable,
                                   gcnsim_error *error) {
    gcnsim_status status = gcnsim_find_variable(runtime.simulator, module->object, name, variable, error);
    if (status != GCNSIM_OK && status != GCNSIM_ERROR) // a constructor has stopped
        report_failure(&runtime.process, status, error);
    return status;
}

hipError_t find_host_variable(const void *shadow, gcnsim_buffer *variable) {
    const struct allocation *managed = find_allocation(shadow, 1);
    if (managed && managed->is_variable && managed->buffer.data == shadow) {
        *variable = managed->buffer;
        return hipSuccess;
    }
    const struct symbol *symbol = find_handle(HANDLE_HOST_VARIABLE, shadow);
    if (!symbol)
        return explain(hipErrorInvalidSymbol, "%p is no __device__ or __constant__ variable", shadow);
    if (symbol->managed)
        return find_host_variable(symbol->managed, variable);
    HIP_TRY(open_module(symbol->module));
    gcnsim_error error;
    if (find_module_variable(symbol->module, symbol->name, variable, &error))
        return explain(hipErrorInvalidSymbol, "%s", error.message);
    remember_variable(symbol->module, symbol->name, *variable);
    return hipSuccess;
}
