#include "hip/module.h"

#include "hip/allocation.h"
#include "hip/launch.h"
#include "hip/queue/queue.h"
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
    *symbol = (struct symbol){module->symbols, module, name, kind, .handle = handle ? handle : symbol};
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
    const gcnsim_kernel *kernel;
    if (gcnsim_find_kernel(module->object, "amdgcn.device.fini", &kernel, &error))
        return;
    struct symbol *symbol = add_symbol(module, HANDLE_FUNCTION, NULL, gcnsim_kernel_describe(kernel)->name);
    symbol->kernel = kernel;
    struct work work;
    if (prepare_launch(&work, HANDLE_FUNCTION, symbol,
                       &(struct launch){.grid = {1, 1, 1}, .block = {1, 1, 1}}))
        return;
    struct command *command = create_command(work, 0, 0);
    release_command(command);
    wait_for_command(command);
    hold_command(&command, NULL);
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
    if (!module->object && !module->failure)
        module->failure = read_module(module);
    return module->failure ? failure(module->failure) : hipSuccess;
}

static void note_variable(const char *name, void *context) {
    struct module *module = context;
    gcnsim_buffer buffer;
    if (gcnsim_find_variable(runtime.simulator, module->object, name, &buffer, NULL))
        return;
    LIST_PUSH(module->variables, ((struct variable){copy_text(name), buffer}));
    add_variable(name, buffer);
}

// All variables are found now, since the program may ask for one while a kernel is waiting for it.
void load_module(struct module *module) {
    if (module->is_loaded)
        return;
    module->is_loaded = true;
    point_at_managed_variables(module);
    gcnsim_error error;
    gcnsim_status status = gcnsim_run_constructors(runtime.simulator, module->object, &error);
    if (!has_ended(status))
        report_failure(&runtime.process, status, &error);
    gcnsim_list_variables(module->object, note_variable, module);
}

static void forget_variables(struct module *module) {
    for (size_t i = 0; i < module->variables.count; i++) {
        struct allocation *allocation = find_allocation((void *)module->variables.items[i].buffer.address, 1);
        if (allocation && allocation->kind == VARIABLE_MEMORY)
            remove_allocation(allocation, &(struct caller){0});
        free(module->variables.items[i].name);
    }
    free(module->variables.items);
}

void remove_module(struct module *module) {
    remove_handle(HANDLE_MODULE, module);
    if (module->object && is_runtime_usable()) {
        drain_queue();
        run_destructors(module);
        wait_for_simulator();
        retire_code_object(module->object);
    }
    for (struct symbol *symbol = module->symbols, *next; symbol; symbol = next) {
        next = symbol->next;
        // The stub of a template's kernel is registered by each file that uses it.
        if (find_handle(symbol->kind, symbol->handle) == symbol)
            remove_handle(symbol->kind, symbol->handle);
        if (symbol->owns_handle)
            free((void *)symbol->handle);
        free(symbol);
    }
    forget_variables(module);
    module->previous->next = module->next;
    module->next->previous = module->previous;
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

const struct variable *find_module_variable(struct module *module, const char *name) {
    if (!module->is_loaded)
        wait_for_simulator();
    load_module(module);
    for (size_t i = 0; i < module->variables.count; i++)
        if (!strcmp(module->variables.items[i].name, name))
            return &module->variables.items[i];
    return NULL;
}

hipError_t find_host_variable(const void *shadow, gcnsim_buffer *variable) {
    const struct allocation *managed = find_allocation(shadow, 1);
    if (managed && managed->is_internal && managed->kind == MANAGED_MEMORY &&
        managed->buffer.data == shadow) {
        *variable = managed->buffer;
        return hipSuccess;
    }
    struct symbol *symbol = find_handle(HANDLE_HOST_VARIABLE, shadow);
    if (!symbol)
        return explain(hipErrorInvalidSymbol, "%p is no __device__ or __constant__ variable", shadow);
    if (symbol->managed)
        return find_host_variable(symbol->managed, variable);
    if (!symbol->variable.address) {
        HIP_TRY(open_module(symbol->module));
        const struct variable *found = find_module_variable(symbol->module, symbol->name);
        if (!found)
            return explain(hipErrorInvalidSymbol, "the code for %s lacks variable '%s'", device_target(),
                           symbol->name);
        symbol->variable = found->buffer;
    }
    *variable = symbol->variable;
    return hipSuccess;
}
