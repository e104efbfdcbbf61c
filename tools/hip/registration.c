// The functions that compiler-generated code calls when a program or a library is loaded and unloaded.
// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's
#include "hip/allocation.h"
#include "hip/module.h"

#include <string.h>

struct module *__hipRegisterFatBinary(const struct hip_fat_binary *wrapper) {
    LOCK;
    if (wrapper->magic != HIP_FAT_BINARY_MAGIC || wrapper->version != 1) {
        report_own_error(&(gcnsim_error){"__hipRegisterFatBinary: this kind of fat binary is unknown"});
        return NULL;
    }
    return add_module(wrapper->binary, true);
}

void __hipUnregisterFatBinary(struct module *module) {
    LOCK;
    if (find_handle(HANDLE_MODULE, module))
        remove_module(module);
}

// The compiler passes further arguments to these, which say nothing that the code object does not.
void __hipRegisterFunction(struct module *module, const void *stub, const char *host_name, const char *name) {
    LOCK;
    (void)host_name;
    if (module)
        add_symbol(module, HANDLE_HOST_FUNCTION, stub, name);
}

void __hipRegisterVar(struct module *module, const void *shadow, const char *host_name, const char *name) {
    LOCK;
    (void)host_name;
    if (module)
        add_symbol(module, HANDLE_HOST_VARIABLE, shadow, name);
}

// Its memory is never freed, since the program's destructors may still read it.
void __hipRegisterManagedVar(struct module *module, void **pointer, const void *initial, const char *name,
                             size_t size) {
    LOCK;
    *pointer = (void *)initial; // for host code, if there is no device
    struct symbol *symbol = module ? add_symbol(module, HANDLE_HOST_VARIABLE, (void *)pointer, name) : NULL;
    struct allocation *allocation;
    if (!symbol || runtime.is_unusable ||
        add_allocation(MANAGED_MEMORY, size ? size : 1, 0, NULL, &allocation))
        return;
    allocation->is_internal = true;
    *pointer = symbol->managed = memcpy(allocation->buffer.data, initial, size);
}

void __hipRegisterTexture(struct module *module, const void *shadow, const char *host_name,
                          const char *name) {
    __hipRegisterVar(module, shadow, host_name, name);
}

void __hipRegisterSurface(struct module *module, const void *shadow, const char *host_name,
                          const char *name) {
    __hipRegisterVar(module, shadow, host_name, name);
}
// NOLINTEND(bugprone-reserved-identifier)
