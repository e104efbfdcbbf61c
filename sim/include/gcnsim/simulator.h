// A simulated device and its memory. Separate simulators share nothing.
#ifndef GCNSIM_SIMULATOR_H
#define GCNSIM_SIMULATOR_H

#include <gcnsim/code_object.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gcnsim_simulator gcnsim_simulator;

typedef struct gcnsim_buffer {
    uint64_t address; // as kernels see it
    void *data;
    size_t size;
} gcnsim_buffer;

typedef struct gcnsim_range {
    size_t begin, end; // in bytes; empty if they are equal
} gcnsim_range;

gcnsim_status gcnsim_simulator_create(gcnsim_simulator **simulator, gcnsim_error *error);
void gcnsim_simulator_destroy(gcnsim_simulator *simulator);

// What an approximate opcode gives: the number nearest to the true value, or the one below or above it.
// docs/fidelity.md says which opcodes it applies to.
typedef enum gcnsim_approximation {
    GCNSIM_APPROXIMATE_NEAREST,
    GCNSIM_APPROXIMATE_LOW,
    GCNSIM_APPROXIMATE_HIGH,
} gcnsim_approximation;

// Applies to later launches and draws, and to bare waves that are created later.
gcnsim_status gcnsim_set_approximation(gcnsim_simulator *simulator, gcnsim_approximation approximation,
                                       gcnsim_error *error);

// Makes a zeroed buffer, which the simulator owns. Pages that nobody touches take no memory.
// Findings refer to it by `label`, such as "buffer 'y'".
gcnsim_status gcnsim_allocate(gcnsim_simulator *simulator, size_t size, const char *label,
                              gcnsim_buffer *buffer, gcnsim_error *error);

// Lets kernels use the caller's own memory, which must stay valid until gcnsim_free or until the simulator is
// destroyed. The caller sets `data` and `size`. If `address` is 0, the simulator chooses one and stores it
// there.
gcnsim_status gcnsim_map(gcnsim_simulator *simulator, gcnsim_buffer *buffer, const char *label,
                         gcnsim_error *error);

// Says what a buffer holds, so that a trace of it is read by element. Kernels are not affected.
void gcnsim_set_element_type(gcnsim_simulator *simulator, const gcnsim_buffer *buffer, gcnsim_type type);

// Frees an allocated buffer, or unmaps a mapped one. A kernel that still uses it faults.
gcnsim_status gcnsim_free(gcnsim_simulator *simulator, uint64_t address, gcnsim_error *error);

// A global variable of a code object, by its symbol. The simulator keeps it from launch to launch.
// The object's constructors run first, if they have not yet; that ends the life of the last report.
gcnsim_status gcnsim_find_variable(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                   const char *name, gcnsim_buffer *variable, gcnsim_error *error);

// Unloads a code object at once, with its variables and its bare waves. It is optional: closing the object is
// enough.
void gcnsim_unload(gcnsim_simulator *simulator, const gcnsim_code_object *object);

// Stops the run that is under way, or else the next one. It returns GCNSIM_INTERRUPTED, with findings that
// say where its waves were; a bare wave can go on. Any thread may call this, and so may a signal handler.
void gcnsim_interrupt(gcnsim_simulator *simulator);

// The span of a buffer that the last launch wrote to.
gcnsim_range gcnsim_written_range(const gcnsim_simulator *simulator, const gcnsim_buffer *buffer);

#ifdef __cplusplus
}
#endif

#endif
