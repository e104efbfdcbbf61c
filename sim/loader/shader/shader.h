// How the loader learns of a shader: from a driver's metadata, and from the code itself.
#ifndef SIM_LOADER_SHADER_SHADER_H
#define SIM_LOADER_SHADER_SHADER_H

#include "sim/loader/object.h"

#include <gcnsim/driver.h>
#include <gcnsim/shader.h>

// The stages of hardware, as PAL lists them.
enum hardware_stage { STAGE_LS, STAGE_HS, STAGE_ES, STAGE_GS, STAGE_VS, STAGE_PS, STAGE_CS, STAGE_COUNT };

// raw.c

// The bytes after `code_size` are constants. `name` is that of the one function, or NULL for none.
gcnsim_status wrap_code(const struct isa_target *target, struct span bytes, size_t code_size,
                        const char *name, gcnsim_code_object **object, gcnsim_error *error);

// driver_code.c

struct instruction;

// What the shader's source calls the attribute that the instruction reads, or the target that it exports to.
// NULL if that is unknown.
const char *source_name_in(const gcnsim_code_object *object, const struct instruction *instruction);

// registers.c

// Returns a shader with a driver's usual settings.
gcnsim_shader default_shader(const gcnsim_code_object *object, gcnsim_stage stage);
gcnsim_stage public_stage(enum hardware_stage stage);

// Registers are numbered in dwords. Returns STAGE_COUNT unless the register is a stage's PGM_RSRC1.
enum hardware_stage stage_of_register(uint32_t number);

// Applies a register's value to the shader, if the register concerns that stage.
void apply_register(gcnsim_shader *shader, enum hardware_stage stage, uint32_t number, uint32_t value);

// metadata.c

struct stated_shader {
    gcnsim_shader shader;
    bool has_entry; // legacy PAL notes name no function
};

struct stated_shaders {
    LIST(struct stated_shader) list;
};

// The caller frees the items, also after a failure.
gcnsim_status read_shader_metadata(const gcnsim_code_object *object, struct stated_shaders *found,
                                   gcnsim_error *error);

// code.c

// What can be inferred from a shader's instructions.
struct shader_traits {
    gcnsim_stage stage;
    uint32_t primitive_mask_sgpr; // 0 also if none was found
    uint32_t attribute_count;
    uint32_t f16_attributes; // a bit for each
    bool may_leave;          // it may jump to another function
};

// Returns the code from the entry up to the next function.
struct span shader_code(const gcnsim_code_object *object, uint64_t entry);
struct shader_traits scan_shader(const gcnsim_code_object *object, uint64_t entry);

#endif
