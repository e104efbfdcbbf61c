// Shaders as a graphics driver hands them to hardware: code in memory, and the values of registers.
#ifndef GCNSIM_DRIVER_H
#define GCNSIM_DRIVER_H

#include <gcnsim/shader.h>

#ifdef __cplusplus
extern "C" {
#endif

// Registers are numbered in dwords.
enum {
    GCNSIM_FIRST_SH_REGISTER = 0x2c00,
    GCNSIM_FIRST_CONTEXT_REGISTER = 0xa000,
    GCNSIM_REGISTER_RANGE = 0x400
};

// The registers that the packets SET_SH_REG and SET_CONTEXT_REG write.
typedef struct gcnsim_driver_registers {
    uint32_t sh[GCNSIM_REGISTER_RANGE], context[GCNSIM_REGISTER_RANGE];
} gcnsim_driver_registers;

// Returns 0 for a register that is in neither range.
uint32_t gcnsim_read_driver_register(const gcnsim_driver_registers *registers, uint32_t number);

// Where the code of the pixel, vertex or compute stage starts.
uint64_t gcnsim_driver_code_address(const gcnsim_driver_registers *registers, gcnsim_stage stage);

enum { GCNSIM_TARGET_COUNT = GCNSIM_TARGET_PARAM0 + GCNSIM_MAX_ATTRIBUTES };

typedef struct gcnsim_driver_code {
    const char *target;
    const char *name;
    const void *bytes; // from the shader's first instruction
    size_t size;       // up to the end of the memory that holds it
    // What the source calls each channel of an attribute, and each export target. Listings and traces show
    // these beside the instructions. Any may be NULL.
    const char *attribute_names[GCNSIM_MAX_ATTRIBUTES][4], *export_names[GCNSIM_TARGET_COUNT];
} gcnsim_driver_code;

// Returns how many of the bytes belong to the shader: its instructions, and any constants that may follow.
size_t gcnsim_driver_code_size(const gcnsim_driver_code *code);

gcnsim_status gcnsim_code_object_from_driver(const gcnsim_driver_code *code, gcnsim_code_object **object,
                                             gcnsim_error *error);

// Sets up the shader of such an object as the registers of Mesa's drivers say. Its one binding is
// `user_data`, which points into `registers`. The simulator's scratch takes the place of the driver's.
gcnsim_status gcnsim_shader_from_driver(const gcnsim_code_object *object, gcnsim_stage stage,
                                        const gcnsim_driver_registers *registers, gcnsim_shader *shader,
                                        gcnsim_binding *user_data, gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
