#include "cli/listing/shader_info.h"

#include "host/base/text.h"
#include "host/data/values.h"
#include "host/shader/exports.h"

#include <inttypes.h>

static const char *const driver_names[] = {"none", "pal", "mesa"};

struct input_list {
    const char *target;
    json_t *json; // NULL to print
};

static void show_input(gcnsim_register reg, const char *content, void *context) {
    const struct input_list *list = context;
    gcnsim_register_name name = gcnsim_name_register(list->target, reg);
    if (list->json)
        json_array_append_new(list->json,
                              json_pack("{s:s, s:s}", "registers", name.text, "content", content));
    else
        printf("    %-9s %s\n", name.text, content);
}

static void list_inputs(const gcnsim_shader *shader, json_t *json) {
    gcnsim_list_shader_inputs(shader, show_input,
                              &(struct input_list){gcnsim_code_object_target(shader->object), json});
}

static uint32_t input_addr(const gcnsim_shader *shader) {
    return shader->input_addr ? shader->input_addr : shader->input_ena;
}

void print_shader(const gcnsim_shader *shader, void *context) {
    static const char *const denormals[] = {"kept", "flushed in sources", "flushed in results", "flushed"};
    (void)context;
    putchar('\n');
    print_safely(stdout, "%s shader%s%s\n", gcnsim_stage_name(shader->stage), *shader->name ? " " : "",
                 shader->name);
    printf("  entry: 0x%" PRIx64 "\n", shader->entry);
    if (shader->vgpr_count)
        printf("  registers: %u VGPRs allocated\n", shader->vgpr_count);
    printf("  LDS: %u bytes\n  scratch: %u bytes a lane\n", shader->lds_size, shader->scratch_size);
    printf("  float mode: f32 denormals %s, IEEE %s\n", denormals[shader->mode.denormals_f32],
           shader->mode.no_ieee ? "off" : "on");
    if (shader->block[0])
        printf("  block: %u,%u,%u\n", shader->block[0], shader->block[1], shader->block[2]);
    if (shader->stage == GCNSIM_STAGE_PIXEL)
        printf("  SPI_PS_INPUT_ENA 0x%x, SPI_PS_INPUT_ADDR 0x%x%s\n  attributes: %u\n", shader->input_ena,
               input_addr(shader), shader->input_addr ? "" : " (assumed)", shader->attribute_count);
    if (shader->stage == GCNSIM_STAGE_OTHER)
        return;
    puts(shader->bindings ? "  launch layout:" : "  launch layout, unless more user SGPRs are given:");
    list_inputs(shader, NULL);
}

void add_shader_to_json(const gcnsim_shader *shader, void *context) {
    json_t *layout = json_array();
    list_inputs(shader, layout);
    json_t *json = json_pack("{s:o, s:s, s:o, s:s, s:I, s:I, s:I, s:o}", "name", json_text(shader->name),
                             "stage", gcnsim_stage_name(shader->stage), "entry", json_hex(shader->entry),
                             "driver", driver_names[shader->driver], "user_sgprs",
                             (json_int_t)shader->user_sgpr_count, "lds_size", (json_int_t)shader->lds_size,
                             "scratch_size", (json_int_t)shader->scratch_size, "layout", layout);
    if (shader->stage == GCNSIM_STAGE_PIXEL)
        json_object_update_new(json, json_pack("{s:o, s:o, s:i}", "input_ena", json_hex(shader->input_ena),
                                               "input_addr", json_hex(input_addr(shader)), "attributes",
                                               (int)shader->attribute_count));
    if (shader->block[0])
        json_object_set_new(json, "required_block", json_triple(shader->block));
    json_array_append_new(context, json);
}

static struct glsl_type_text type_of_argument(const struct module_stage *stage,
                                              const struct module_argument *argument) {
    const struct spirv_variable *variable = instance_of(stage, argument)->variable;
    struct field field = argument->field;
    struct glsl_type_text type = {""};
    field.depth = 0; // an input repeats for each vertex
    if (has_texels(variable->kind))
        snprintf(type.text, sizeof type.text, "%s%s%s", name_image_kind(variable->image_kind),
                 *variable->format ? " " : "", variable->format);
    return has_texels(variable->kind) || variable->kind == VARIABLE_SAMPLER ? type : name_field_type(&field);
}

static void print_place(const struct spirv_variable *variable, const struct field *field) {
    struct extent extent = extent_of(field);
    printf("%s", name_variable_kind(variable->kind));
    if (has_descriptor(variable->kind))
        printf(", set %u, binding %u", variable->set, variable->binding);
    if (variable->kind == VARIABLE_CONSTANT) {
        char text[VALUE_TEXT_SIZE];
        format_value(common_type(field), &variable->default_bits, text);
        printf(" %u, by default %s", variable->constant_id, text);
    }
    if (variable->kind == VARIABLE_INPUT)
        printf(", location %u", (unsigned)field->offset / LOCATION_SIZE);
    if (is_block(variable->kind))
        printf(", offset %u", (unsigned)field->offset);
    if (is_block(variable->kind) && (extent.per_element || type_of_field(field)->kind == TYPE_ARRAY))
        printf(", stride %u", type_of_field(field)->stride);
    puts(variable->is_used ? "" : ", not used");
}

void print_module_arguments(const struct module_stage *stage) {
    if (stage->arguments.count)
        puts("  arguments:");
    for (const struct module_argument *argument = stage->arguments.items;
         argument < stage->arguments.items + stage->arguments.count; argument++) {
        print_safely(stdout, "    %-20s %-12s ", argument->name.text, type_of_argument(stage, argument).text);
        print_place(instance_of(stage, argument)->variable, &argument->field);
    }
    if (stage->outputs.count)
        puts("  outputs:");
    for (const struct shader_output *output = stage->outputs.items;
         output < stage->outputs.items + stage->outputs.count; output++)
        print_safely(stdout, "    %-20s %s.%.*s\n", output->name.text,
                     name_export_target(output->target).text, (int)output->channel_count,
                     &"xyzw"[output->first_channel]);
}

json_t *module_arguments_as_json(const struct module_stage *stage) {
    json_t *list = json_array();
    for (const struct module_argument *argument = stage->arguments.items;
         argument < stage->arguments.items + stage->arguments.count; argument++) {
        const struct spirv_variable *variable = instance_of(stage, argument)->variable;
        json_t *json =
            json_pack("{s:o, s:s, s:s}", "name", json_text(argument->name.text), "kind",
                      name_variable_kind(variable->kind), "type", type_of_argument(stage, argument).text);
        if (has_descriptor(variable->kind))
            json_object_update_new(
                json, json_pack("{s:i, s:i}", "set", (int)variable->set, "binding", (int)variable->binding));
        if (is_block(variable->kind))
            json_object_set_new(json, "offset", json_integer((json_int_t)argument->field.offset));
        if (variable->kind == VARIABLE_INPUT)
            json_object_set_new(json, "location",
                                json_integer((json_int_t)argument->field.offset / LOCATION_SIZE));
        if (variable->kind == VARIABLE_CONSTANT)
            json_object_set_new(json, "id", json_integer(variable->constant_id));
        json_array_append_new(list, json);
    }
    return list;
}
