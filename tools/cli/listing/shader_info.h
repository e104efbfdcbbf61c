// What gcnsim info says of shaders.
#ifndef CLI_LISTING_SHADER_INFO_H
#define CLI_LISTING_SHADER_INFO_H

#include "host/shader/module/stage.h"
#include <gcnsim/shader.h>
#include <jansson.h>

// Both are gcnsim_shader_callbacks. The context of the second is a JSON array.
void print_shader(const gcnsim_shader *shader, void *context);
void add_shader_to_json(const gcnsim_shader *shader, void *context);

// The arguments of a shader file, each with its type and its place. The text has its outputs too.
void print_module_arguments(const struct module_stage *stage);
json_t *module_arguments_as_json(const struct module_stage *stage);

#endif
