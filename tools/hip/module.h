// A program's GPU code: the fat binaries that it embeds, one for each source file, and the modules that it
// loads itself. A fat binary is not opened until something in it is used.
#ifndef HIP_MODULE_H
#define HIP_MODULE_H

#include "hip/handles.h"
#include "hip/runtime.h"
#include "host/base/allocate.h"

// A kernel or a variable.
struct symbol {
    struct symbol *next;
    struct module *module;
    const char *name;
    enum handle_kind kind; // how the program names it
    const void *handle;
    const gcnsim_kernel *kernel; // once it has been used
    void *managed;               // the memory of a __managed__ variable
    gcnsim_buffer variable;      // once it has been used
    bool owns_handle;            // which is a texture reference
};

struct variable {
    char *name;
    gcnsim_buffer buffer;
};

struct module {
    struct module *next, *previous;
    const void *bytes;
    size_t size;
    const char *file; // the path of the file that holds it, for messages
    bool is_embedded;
    char *copy, *path;          // of a loaded module's bytes and file, if they are kept
    gcnsim_code_object *object; // once it is open
    hipError_t failure;         // why it could not be opened
    struct symbol *symbols;
    bool is_loaded;                  // into the simulator
    LIST(struct variable) variables; // once it is loaded
};

// Iterates from the oldest module to the newest. Pass NULL to start; returns NULL at the end.
struct module *next_module(const struct module *module);

// `bytes` must stay valid until the module is opened, and `name` as long as the module lasts. If `handle` is
// NULL, the symbol's own address is its handle.
struct module *add_module(const void *bytes, bool is_embedded);
struct symbol *add_symbol(struct module *module, enum handle_kind kind, const void *handle, const char *name);

// Finds the loaded file that holds a fat binary, and sets `file`, and `size` to an upper bound.
void locate_module(struct module *module);

hipError_t open_module(struct module *module);
// Loads an open module into the simulator, unless it is there already. No kernel may be using the simulator.
void load_module(struct module *module);
void remove_module(struct module *module);

// Finds a kernel by its stub in host code, or by a hipFunction_t, and opens its module.
hipError_t find_kernel(enum handle_kind kind, const void *handle, struct symbol **symbol);

hipError_t find_module_kernel(struct module *module, const char *name, const gcnsim_kernel **kernel);
// Returns NULL if the open module has no such variable.
const struct variable *find_module_variable(struct module *module, const char *name);
hipError_t find_host_variable(const void *shadow, gcnsim_buffer *variable);

// The processor that the device is, with any features.
const char *device_target(void);

// Lets a program that embeds no code choose the device with its first module.
void offer_target(const struct module *module);

#endif
