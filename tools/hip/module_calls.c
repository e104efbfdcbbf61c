// The functions for modules that a program loads itself, and for finding kernels and variables.
#include "hip/module.h"
#include "hip/save_test.h"
#include "hip/texture/abi.h"
#include "host/base/file.h"

#include <stdlib.h>
#include <string.h>

hipError_t hipGetSymbolAddress(void **pointer, const void *shadow) {
    BEGIN_CALL;
    gcnsim_buffer variable;
    HIP_TRY(find_host_variable(shadow, &variable));
    return GIVE(pointer, (void *)variable.address);
}

hipError_t hipGetSymbolSize(size_t *size, const void *shadow) {
    BEGIN_CALL;
    gcnsim_buffer variable;
    HIP_TRY(find_host_variable(shadow, &variable));
    return GIVE(size, variable.size);
}

// The program may free the image at once.
static hipError_t open_image(struct module *module, size_t limit, const char *path) {
    module->size = limit;
    module->file = module->path = copy_text(path);
    HIP_TRY(open_module(module));
    if (may_save_test()) {
        module->copy = malloc(module->size);
        REQUIRE(module->copy, hipErrorOutOfMemory);
        memcpy(module->copy, module->bytes, module->size);
    }
    module->bytes = module->copy;
    return hipSuccess;
}

static hipError_t load_image(struct module **handle, const void *image, size_t limit, const char *path) {
    REQUIRE_VALID(handle && image);
    struct module *module = add_module(image, false);
    hipError_t result = open_image(module, limit, path);
    if (result)
        remove_module(module);
    else
        *handle = module;
    return result;
}

hipError_t hipModuleLoadData(struct module **module, const void *image) {
    BEGIN_CALL;
    return load_image(module, image, SIZE_MAX, "the module");
}

hipError_t hipModuleLoad(struct module **module, const char *path) {
    BEGIN_CALL;
    REQUIRE_VALID(module && path && *path);
    struct file file;
    gcnsim_error error;
    if (open_file(path, &file, &error))
        return explain(hipErrorFileNotFound, "%s", error.message);
    hipError_t result = map_file(&file, &error) ? explain(hipErrorFileNotFound, "%s: %s", path, error.message)
                                                : load_image(module, file.bytes, file.size, path);
    close_file(&file);
    return result;
}

static hipError_t check_module(const struct module *module) {
    REQUIRE(module, hipErrorInvalidHandle);
    REQUIRE(find_handle(HANDLE_MODULE, module) && !module->is_embedded, hipErrorNotFound);
    return hipSuccess;
}

hipError_t hipModuleUnload(struct module *module) {
    BEGIN_CALL;
    HIP_TRY(check_module(module));
    remove_module(module);
    return hipSuccess;
}

static hipError_t give_function(struct symbol **function, struct module *module,
                                const gcnsim_kernel *kernel) {
    struct symbol *symbol = module->symbols;
    while (symbol && (symbol->kind != HANDLE_FUNCTION || symbol->kernel != kernel))
        symbol = symbol->next;
    if (!symbol)
        symbol = add_symbol(module, HANDLE_FUNCTION, NULL, gcnsim_kernel_describe(kernel)->name);
    symbol->kernel = kernel;
    return GIVE(function, symbol);
}

hipError_t hipModuleGetFunction(struct symbol **function, struct module *module, const char *name) {
    BEGIN_CALL;
    REQUIRE_VALID(function && name && *name);
    HIP_TRY(check_module(module));
    const gcnsim_kernel *kernel;
    HIP_TRY(find_module_kernel(module, name, &kernel));
    return give_function(function, module, kernel);
}

hipError_t hipGetFuncBySymbol(struct symbol **function, const void *stub) {
    BEGIN_CALL;
    struct symbol *symbol;
    HIP_TRY(find_kernel(HANDLE_HOST_FUNCTION, stub, &symbol));
    return give_function(function, symbol->module, symbol->kernel);
}

hipError_t hipModuleGetGlobal(void **pointer, size_t *size, struct module *module, const char *name) {
    BEGIN_CALL;
    REQUIRE_VALID((pointer || size) && name && *name);
    HIP_TRY(check_module(module));
    // A __managed__ variable's own symbol is only a pointer to its memory, which has this name.
    char *managed = format_text("%s.managed", name);
    const struct variable *variable = find_module_variable(module, managed);
    free(managed);
    if (!variable)
        variable = find_module_variable(module, name);
    REQUIRE(variable, hipErrorNotFound);
    if (pointer)
        *pointer = (void *)variable->buffer.address;
    if (size)
        *size = variable->buffer.size;
    return hipSuccess;
}

hipError_t hipModuleGetTexRef(struct hip_texture_reference **reference, struct module *module,
                              const char *name) {
    BEGIN_CALL;
    REQUIRE_VALID(reference && name && *name);
    HIP_TRY(check_module(module));
    const struct variable *variable = find_module_variable(module, name);
    REQUIRE(variable && variable->buffer.size == sizeof **reference, hipErrorNotFound);
    struct symbol *symbol = module->symbols;
    while (symbol && symbol->name != variable->name)
        symbol = symbol->next;
    if (!symbol) {
        struct hip_texture_reference *made = allocate(1, sizeof *made);
        *made = (struct hip_texture_reference){
            .readMode = READ_NORMALIZED, .numChannels = 1, .format = FORMAT_F32};
        symbol = add_symbol(module, HANDLE_HOST_VARIABLE, made, variable->name);
        symbol->owns_handle = true;
    }
    return GIVE(reference, (struct hip_texture_reference *)symbol->handle);
}

const char *hipKernelNameRef(const void *function) {
    LOCK;
    const struct symbol *symbol = find_handle(HANDLE_FUNCTION, function);
    return symbol ? symbol->name : NULL;
}

const char *hipKernelNameRefByPtr(const void *stub) {
    LOCK;
    const struct symbol *symbol = find_handle(HANDLE_HOST_FUNCTION, stub);
    return symbol ? symbol->name : NULL;
}
