// The steps that set a module's stage up, which only the folders host/shader and this one use.
#ifndef HOST_SHADER_MODULE_STEPS_H
#define HOST_SHADER_MODULE_STEPS_H

#include "host/base/failure.h"
#include "host/shader/module/stage.h"
#include "host/shader/setup.h"

enum { MAX_BUFFER_SIZE = 1 << 30 };

// One entry of 'args'.
struct given_argument {
    const char *name; // empty if it goes by its position
    const struct node *value;
    bool is_for_vertex_stage; // it stands under 'vertex_shader'
    bool is_taken;
};

struct given_arguments {
    LIST(struct given_argument);
};

// names.c

// Specialisation constants are declared first, since their values decide the lengths of arrays.
void declare_constants(struct module_stage *stage);
gcnsim_status declare_variables(struct module_stage *stage, const struct given_arguments *given,
                                bool has_inputs, gcnsim_error *error);

struct found_name {
    const struct instance *instance; // NULL if there is none; the first, if the name is that of a whole array
    size_t count;                    // of instances
    struct field field;
    bool is_sampler; // the name is a texture's with ".sampler"
};

// Fails if the name is ambiguous.
gcnsim_status find_name(const struct module_stage *stage, const char *name, struct found_name *found,
                        gcnsim_error *error);

// The name of the variable, or else of its block, or else of its place, such as "set1_binding0".
struct label name_instance(const struct instance *instance);

// For messages and traces: the name of a block's only member, or else the instance's.
struct label name_slot(const struct module_stage *stage, const struct instance *instance);

// values.c

gcnsim_status give_values(struct module_stage *stage, const struct instance *instance,
                          const struct field *field, const char *name, const struct node *value,
                          gcnsim_error *error);

// Makes the slot's staged values at least this long.
gcnsim_status reserve_values(struct slot *slot, uint64_t size, const char *name, gcnsim_error *error);

// All of a shader file's buffers are made here, from their first bytes.
gcnsim_status allocate_argument(const struct module_stage *stage, const char *name, const void *bytes,
                                size_t size, gcnsim_type type, gcnsim_buffer *buffer, gcnsim_error *error);

// images.c

gcnsim_status give_image(struct module_stage *stage, const struct instance *instance, const char *spec,
                         gcnsim_error *error);
gcnsim_status give_sampler(struct module_stage *stage, const struct instance *instance, const char *spec,
                           gcnsim_error *error);

// `grid` is the work-items of a compute shader, or the default size of a picture.
gcnsim_status assume_image(struct module_stage *stage, const struct instance *instance,
                           const uint32_t grid[3], struct words *assumptions, gcnsim_error *error);

// Moves the texels to where the driver's descriptor has them.
gcnsim_status adopt_layout(const struct module_stage *stage, const struct instance *instance,
                           const gcnsim_image_layout *layout, gcnsim_error *error);

// arguments.c

// Gives the request's stages what 'args' has for them.
gcnsim_status give_arguments(const struct shader_settings *settings, struct shader_request *request,
                             gcnsim_error *error);

// defaults.c

gcnsim_status assume_arguments(struct module_stage *stage, const uint32_t grid[3], struct words *assumptions,
                               gcnsim_error *error);

// Gives every input a value at each of so many vertices.
gcnsim_status complete_inputs(struct module_stage *stage, uint64_t vertex_count, struct words *assumptions,
                              gcnsim_error *error);

// The most vertices that an input was given values for, or 0 if each has one value for all.
uint64_t count_given_vertices(const struct module_stage *stage);

// launch.c

// Has the driver compile the shader for its arguments, and fills in the stage's shader and resources.
gcnsim_status launch_module(struct shader_stage *stage, gcnsim_error *error);

// interface.c

// These find, from the launch, which export or attribute each output and input is, and name them in `code`.
gcnsim_status map_outputs(struct module_stage *stage, gcnsim_driver_code *code, gcnsim_error *error);
gcnsim_status map_fragment_inputs(struct module_stage *stage, gcnsim_driver_code *code, struct words *names,
                                  gcnsim_error *error);

// Says in the driver's request what the vertex buffer and the colour targets hold.
gcnsim_status describe_interface(struct module_stage *stage, gcnsim_error *error);

// Refuses a fragment shader's input that the vertex shader lacks.
gcnsim_status check_interface(const struct module_stage *vertex, const struct module_stage *fragment,
                              struct words *warnings, gcnsim_error *error);

#endif
