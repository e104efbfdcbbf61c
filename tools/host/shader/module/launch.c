// Puts a stage's arguments into the simulator, and has the driver compile the shader and describe its launch.
#include "host/shader/module/steps.h"

#include <gcnsim/runtime.h>
#include <string.h>

struct descriptors {
    LIST(struct radv_descriptor);
    LIST(const struct instance *) owners; // the first instance of each one's slot
};

static struct memory_range range_of(const struct module_stage *stage, const gcnsim_buffer *buffer,
                                    size_t size) {
    gcnsim_buffer whole = *buffer;
    gcnsim_find_memory(stage->memory->simulator, buffer->address, &whole);
    return (struct memory_range){buffer->address, size, whole.address, whole.size};
}

static gcnsim_status place_buffer(const struct module_stage *stage, const struct instance *instance,
                                  gcnsim_error *error) {
    struct slot *slot = slot_of(stage, instance);
    if (slot->is_named_memory)
        return GCNSIM_OK;
    bool is_input = slot->kind == VARIABLE_INPUT;
    return allocate_argument(
        stage, is_input ? "vertices" : name_slot(stage, instance).text, slot->staged.bytes, slot->staged.size,
        is_input ? GCNSIM_TYPE_F32 : common_type(&instance->field), &slot->buffer, error);
}

static gcnsim_status add_descriptor(const struct module_stage *stage, const struct instance *instance,
                                    struct descriptors *descriptors, gcnsim_error *error) {
    const struct slot *slot = slot_of(stage, instance);
    struct radv_descriptor descriptor = {slot->kind, slot->set, slot->binding, slot->element,
                                         .sampler = slot->sampler};
    if (is_block(slot->kind)) {
        TRY(place_buffer(stage, instance, error));
        descriptor.memory = range_of(stage, &slot->buffer, slot->buffer.size);
    } else if (has_texels(slot->kind)) {
        descriptor.memory = range_of(stage, &slot->texture.buffer, packed_texture_size(&slot->texture));
        descriptor.image = slot->texture.image;
        descriptor.image.format = NULL;
        snprintf(descriptor.format, sizeof descriptor.format, "%s", slot->texture.image.format->name);
        descriptor.is_cube_array = slot->texture.image.kind == GCNSIM_IMAGE_CUBE &&
                                   (instance->variable->is_cube_array || slot->texture.image.slices > 6);
    }
    LIST_PUSH(*descriptors, descriptor);
    LIST_PUSH(descriptors->owners, instance);
    return GCNSIM_OK;
}

static gcnsim_status place_slot(struct module_stage *stage, const struct instance *instance,
                                struct descriptors *descriptors, gcnsim_error *error) {
    const struct slot *slot = slot_of(stage, instance);
    if (has_descriptor(slot->kind))
        return add_descriptor(stage, instance, descriptors, error);
    if (slot->kind == VARIABLE_PUSH_CONSTANTS && slot->staged.size > MAX_PUSH_CONSTANT_SIZE)
        return refuse(error, "the push constants have %zu bytes, but the driver takes %d", slot->staged.size,
                      MAX_PUSH_CONSTANT_SIZE);
    if (slot->kind == VARIABLE_PUSH_CONSTANTS)
        memcpy(stage->request.push_constants, slot->staged.bytes, slot->staged.size);
    if (slot->kind == VARIABLE_INPUT && stage->module->reflection.entry.stage == GCNSIM_STAGE_VERTEX) {
        TRY(place_buffer(stage, instance, error));
        stage->request.vertices = range_of(stage, &slot->buffer, slot->buffer.size);
    }
    return GCNSIM_OK;
}

static bool is_first_of_slot(const struct module_stage *stage, const struct instance *instance) {
    for (const struct instance *earlier = stage->instances.items; earlier < instance; earlier++)
        if (earlier->slot == instance->slot)
            return false;
    return true;
}

static gcnsim_status ask_driver(struct module_stage *stage, struct descriptors *descriptors,
                                gcnsim_error *error) {
    for (const struct instance *instance = stage->instances.items;
         instance < stage->instances.items + stage->instances.count; instance++)
        if (is_first_of_slot(stage, instance))
            TRY(place_slot(stage, instance, descriptors, error));
    TRY(describe_interface(stage, error));
    stage->request.descriptor_count = (uint32_t)descriptors->count;
    stage->request.constant_count = (uint32_t)stage->constants.count;
    TRY(ask_for_launch(stage->module, &stage->request, descriptors->items, stage->constants.items,
                       &stage->launch, error));
    for (size_t i = 0; i < descriptors->count; i++)
        if (stage->launch.layouts[i].level_count)
            TRY(adopt_layout(stage, descriptors->owners.items[i], &stage->launch.layouts[i], error));
    return GCNSIM_OK;
}

static gcnsim_status make_shader(struct shader_stage *stage, struct words *names, gcnsim_error *error) {
    struct module_stage *own = stage->module;
    const struct spirv_entry *entry = &own->module->reflection.entry;
    gcnsim_driver_code code = {.target = own->request.target, .name = entry->name};
    const gcnsim_code_object *object;
    gcnsim_binding user_data;
    TRY(find_stage_code(&own->launch, entry->stage, &code, error));
    TRY(map_outputs(own, &code, error));
    if (entry->stage == GCNSIM_STAGE_PIXEL)
        TRY(map_fragment_inputs(own, &code, names, error));
    TRY(keep_code(own->module, &code, &object, error));
    TRY(gcnsim_shader_from_driver(object, entry->stage, own->launch.registers, &stage->shader, &user_data,
                                  error));
    if (stage->shader.binding_count)
        LIST_PUSH(stage->bindings, user_data);
    stage->shader.bindings = stage->bindings.items;
    stage->shader.must_stay_in_range = !own->request.is_robust;
    return GCNSIM_OK;
}

// Images and referenced buffers are results as they are. The fields of blocks are read by read_field_values.
static void list_resources(struct shader_stage *stage) {
    const struct module_stage *own = stage->module;
    for (const struct module_argument *argument = own->arguments.items;
         argument < own->arguments.items + own->arguments.count; argument++)
        if (has_texels(instance_of(own, argument)->variable->kind))
            LIST_PUSH(stage->resources,
                      ((struct resource){argument->name.text,
                                         .texture = slot_of(own, instance_of(own, argument))->texture}));
    for (size_t i = 0; i < own->referenced.count; i++) {
        struct resource resource = {own->referenced.items[i].name, .block = own->referenced.items[i]};
        resource.block.name = NULL;
        LIST_PUSH(stage->resources, resource);
    }
}

gcnsim_status launch_module(struct shader_stage *stage, gcnsim_error *error) {
    struct descriptors descriptors = {0};
    struct words names = {0};
    gcnsim_status status = ask_driver(stage->module, &descriptors, error);
    if (status == GCNSIM_OK)
        status = make_shader(stage, &names, error);
    free_words(&names);
    free(descriptors.items);
    free((void *)descriptors.owners.items);
    if (status == GCNSIM_OK)
        list_resources(stage);
    else
        refuse(error, "%s: %s", stage->module->module->path, error->message);
    return status;
}
