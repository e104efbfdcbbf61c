// Where a shader's waves find their inputs.
#ifndef SIM_GRAPHICS_INPUTS_H
#define SIM_GRAPHICS_INPUTS_H

#include "sim/exec/dispatch.h"

#include <gcnsim/shader.h>

enum { VERTEX_ID_VGPR, STEPPED_INSTANCE_ID_VGPR, PRIMITIVE_ID_VGPR, INSTANCE_ID_VGPR };

// Each is NO_SGPR if the shader does not get it.
struct system_sgprs {
    int primitive_mask, workgroup_ids[3], workgroup_info, scratch_offset;
};

// How many SGPRs hold the binding, or the address of its table.
uint32_t binding_sgprs(const gcnsim_binding *binding);
// Returns how many SGPRs the driver uses to pass the scratch descriptor, or 0 if the shader has no scratch.
uint32_t scratch_pointer_sgprs(const gcnsim_shader *shader);
uint32_t user_sgprs_of(const gcnsim_shader *shader);
struct system_sgprs system_sgprs_of(const gcnsim_shader *shader);

static inline uint32_t input_addr_of(const gcnsim_shader *shader) {
    return shader->input_addr ? shader->input_addr : shader->input_ena;
}

unsigned pixel_input_vgprs(unsigned bit);

#endif
