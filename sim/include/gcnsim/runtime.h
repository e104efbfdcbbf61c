// What a GPU runtime on top of the simulator needs to know.
#ifndef GCNSIM_RUNTIME_H
#define GCNSIM_RUNTIME_H

#include <gcnsim/simulator.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gcnsim_target_info {
    const char *processor; // for a generic target, the first processor that it covers
    uint32_t lds_size;     // the most that one workgroup can have
    uint32_t waves_per_cu;
} gcnsim_target_info;

// `target` may have features, as in "gfx90a:xnack-". It fails as gcnsim_check_target does.
gcnsim_status gcnsim_describe_target(const char *target, gcnsim_target_info *info, gcnsim_error *error);

// Called for each target that a binary has code for, whether or not that is simulated.
typedef void gcnsim_target_callback(const char *target, void *context);

// Finds the size of the one code object or offload bundle that starts at `bytes`, from its headers.
// `limit` is the most that it can be, or SIZE_MAX if nothing is known. `on_target` may be NULL.
gcnsim_status gcnsim_survey_binary(const void *bytes, size_t limit, size_t *size,
                                   gcnsim_target_callback *on_target, void *context, gcnsim_error *error);

// Whether the name matches this kernel, by the rules of gcnsim_find_kernel.
bool gcnsim_kernel_has_name(const gcnsim_kernel *kernel, const char *name);

// Calls back with the symbol of each global variable.
void gcnsim_list_variables(const gcnsim_code_object *object, void (*visit)(const char *name, void *context),
                           void *context);

// The guest address of the code object's own address 0. The first call loads it.
gcnsim_status gcnsim_code_address(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                  uint64_t *address, gcnsim_error *error);

// Runs the constructors of the code object's variables, unless they have run in this simulator. Launches,
// bare waves and gcnsim_find_variable call it themselves. Only the checks watch them. What they print and
// find joins the report of the next launch, if that is of the same code object.
gcnsim_status gcnsim_run_constructors(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                      gcnsim_error *error);

// Takes back a gcnsim_interrupt that came too late for its run, so that it does not stop the next.
void gcnsim_cancel_interrupt(gcnsim_simulator *simulator);

// Makes a kernel's store to the buffer a fault.
void gcnsim_set_read_only(gcnsim_simulator *simulator, const gcnsim_buffer *buffer);

// Takes back mapped memory. Unlike after gcnsim_free, no later finding names it, so its address can serve
// again.
gcnsim_status gcnsim_unmap(gcnsim_simulator *simulator, uint64_t address, gcnsim_error *error);

// As gcnsim_free for each address, but in one pass over the simulator's buffers. It sorts `addresses`, and
// skips any at which no buffer starts.
void gcnsim_free_all(gcnsim_simulator *simulator, uint64_t *addresses, size_t count);

// Finds the buffer, or the section of a loaded code object, that holds a guest address.
bool gcnsim_find_memory(const gcnsim_simulator *simulator, uint64_t address, gcnsim_buffer *buffer);

#ifdef __cplusplus
}
#endif

#endif
