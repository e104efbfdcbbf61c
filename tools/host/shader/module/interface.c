// A shader's inputs and outputs. The source has them by location, and hardware by attribute and export
// target. The driver chooses between the two, and the launch with the partner shows how.
#include "host/shader/module/steps.h"

#include "host/base/text.h"
#include "host/data/values.h"

#include <gcnsim/check.h>
#include <string.h>

enum {
    CB_SHADER_MASK = 0xa08f,
    SPI_PS_INPUT_CNTL_0 = 0xa191,
    SPI_PS_IN_CONTROL = 0xa1b6,
    SPI_SHADER_COL_FORMAT = 0xa1c5
};

// A vector or a scalar within an input or an output.
struct leaf {
    struct label name;
    const struct spirv_variable *variable;
    unsigned location, component, count;
    gcnsim_type type;
};

struct leaves {
    LIST(struct leaf);
};

static void add_leaves(struct leaves *leaves, const struct spirv_variable *variable,
                       const struct field *field, const char *name) {
    const struct spirv_type *type = type_of_field(field);
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR) {
        struct leaf leaf = {.variable = variable,
                            (unsigned)(field->offset / LOCATION_SIZE),
                            field->offset % LOCATION_SIZE / 4,
                            (unsigned)field->table->scalars[field->type],
                            common_type(field)};
        snprintf(leaf.name.text, sizeof leaf.name.text, "%s", name);
        if (field->offset + field->table->sizes[field->type] <= (uint64_t)MAX_LOCATIONS * LOCATION_SIZE)
            LIST_PUSH(*leaves, leaf);
        return;
    }
    for (uint32_t i = 0; i < type->count.value && i < MAX_LOCATIONS; i++) {
        struct field part = *field;
        struct label own = {""};
        if (type->kind == TYPE_STRUCT)
            snprintf(own.text, sizeof own.text, "%.70s%s%.80s", name, *name ? "." : "",
                     select_member(&part, i));
        else if (select_element(&part, i))
            snprintf(own.text, sizeof own.text, "%.140s[%u]", name, i);
        add_leaves(leaves, variable, &part, own.text);
    }
}

// The caller frees the items.
static struct leaves list_leaves(const struct module_stage *stage, enum variable_kind kind) {
    const struct reflection *reflection = &stage->module->reflection;
    struct leaves leaves = {0};
    for (const struct spirv_variable *variable = reflection->variables;
         variable < reflection->variables + reflection->entry.variable_count; variable++) {
        const struct instance instance = {
            variable, .field = {&stage->table, variable->type, .offset = variable->offset}};
        bool is_open_block = !*variable->name && *variable->block_name;
        if (variable->kind == kind)
            add_leaves(&leaves, variable, &instance.field,
                       is_open_block ? "" : name_instance(&instance).text);
    }
    return leaves;
}

static gcnsim_stage stage_of(const struct module_stage *stage) {
    return stage->module->reflection.entry.stage;
}

// A colour target holds 32 bits a channel, whatever the output has.
static gcnsim_type widened(gcnsim_type type) {
    return find_type(*type_name(type), sizeof(uint32_t));
}

gcnsim_status describe_interface(struct module_stage *stage, gcnsim_error *error) {
    struct radv_request *request = &stage->request;
    bool is_vertex = stage_of(stage) == GCNSIM_STAGE_VERTEX;
    struct leaves leaves = list_leaves(stage, is_vertex ? VARIABLE_INPUT : VARIABLE_OUTPUT);
    gcnsim_status status = GCNSIM_OK;
    for (const struct leaf *leaf = leaves.items; leaf < leaves.items + leaves.count; leaf++) {
        if (!is_vertex) {
            request->color_types[leaf->location % MAX_COLOR_OUTPUTS] = widened(leaf->type);
        } else if (type_size(leaf->type) == sizeof(uint32_t)) {
            struct radv_attribute *attribute = &request->attributes[leaf->location];
            *attribute = (struct radv_attribute){
                leaf->type, (uint32_t)max_u64(attribute->components, leaf->component + leaf->count)};
        } else {
            refuse(error, "the vertex input %s is %s; gcnsim supports those of 32 bits", leaf->name.text,
                   type_name(leaf->type));
            status = GCNSIM_UNSUPPORTED;
        }
    }
    if (is_vertex)
        request->color_types[0] = GCNSIM_TYPE_F32; // the partner's
    free(leaves.items);
    return status;
}

static uint32_t read_register(const struct module_stage *stage, uint32_t number) {
    return gcnsim_read_driver_register(stage->launch.registers, number);
}

// The partner reads every location, so its attributes are the locations in order.
static gcnsim_status find_parameters(struct module_stage *stage, gcnsim_error *error) {
    uint32_t count = stage->module->location_count;
    if (bit_field(read_register(stage, SPI_PS_IN_CONTROL), 0, 6) != count) {
        refuse(error,
               "this version of Mesa passes a vertex shader's outputs in a way that gcnsim does not know");
        return GCNSIM_UNSUPPORTED;
    }
    for (uint32_t location = 0; location < MAX_LOCATIONS; location++) {
        uint32_t parameter =
            read_register(stage, SPI_PS_INPUT_CNTL_0 + location) & GCNSIM_ATTRIBUTE_PARAMETER;
        stage->parameter_of[location] =
            location < count && parameter < GCNSIM_MAX_ATTRIBUTES ? (int)parameter : NO_PARAMETER;
    }
    return GCNSIM_OK;
}

// The shader's Nth colour export that has a format goes to the Nth target that is written. Returns -1 for a
// location that the shader does not write.
static int find_color_target(const struct module_stage *stage, unsigned location) {
    uint32_t written = read_register(stage, CB_SHADER_MASK),
             formats = read_register(stage, SPI_SHADER_COL_FORMAT);
    unsigned skipped = 0;
    if (!bit_field(written, 4 * location, 4))
        return -1;
    for (unsigned earlier = 0; earlier < location; earlier++)
        skipped += !bit_field(written, 4 * earlier, 4);
    // An older driver leaves the gaps in, and gives them a format.
    return (int)(bit_field(formats, 4 * (7 - (unsigned)__builtin_clz(written) / 4), 4) ? location
                                                                                       : location - skipped);
}

static void add_builtin(struct module_stage *stage, const char *name, unsigned target, unsigned count) {
    struct shader_output output = {.target = target, .channel_count = count, .type = GCNSIM_TYPE_F32};
    snprintf(output.name.text, sizeof output.name.text, "%s", name);
    LIST_PUSH(stage->outputs, output);
}

gcnsim_status map_outputs(struct module_stage *stage, gcnsim_driver_code *code, gcnsim_error *error) {
    bool is_vertex = stage_of(stage) == GCNSIM_STAGE_VERTEX;
    if (is_vertex) {
        TRY(find_parameters(stage, error));
        add_builtin(stage, "gl_Position", GCNSIM_TARGET_POS0, CHANNELS);
    }
    struct leaves leaves = list_leaves(stage, VARIABLE_OUTPUT);
    for (const struct leaf *leaf = leaves.items; leaf < leaves.items + leaves.count; leaf++) {
        int index = is_vertex ? stage->parameter_of[leaf->location]
                              : find_color_target(stage, leaf->location % MAX_COLOR_OUTPUTS);
        bool is_wide = type_size(leaf->type) > sizeof(uint32_t);
        if (index >= 0)
            LIST_PUSH(
                stage->outputs,
                ((struct shader_output){
                    leaf->name, (is_vertex ? GCNSIM_TARGET_PARAM0 : GCNSIM_TARGET_MRT0) + (unsigned)index,
                    leaf->component, (unsigned)min_u64(leaf->count << is_wide, CHANNELS - leaf->component),
                    is_wide     ? GCNSIM_TYPE_UNKNOWN
                    : is_vertex ? leaf->type
                                : widened(leaf->type)}));
    }
    free(leaves.items);
    if (stage->module->reflection.entry.writes_depth)
        add_builtin(stage, "gl_FragDepth", GCNSIM_TARGET_MRTZ, 1);
    for (size_t i = stage->outputs.count; i--;)
        code->export_names[stage->outputs.items[i].target] = stage->outputs.items[i].name.text;
    return GCNSIM_OK;
}

bool find_named_output(const struct module_stage *stage, const char *name, struct shader_output *output) {
    static const char components[] = "xyzwrgba";
    for (size_t i = 0; stage && i < stage->outputs.count; i++) {
        *output = stage->outputs.items[i];
        const char *rest = starts_with(name, output->name.text) ? name + strlen(output->name.text) : "-";
        const char *component = *rest == '.' && rest[1] && !rest[2] ? strchr(components, rest[1]) : NULL;
        unsigned channel = component ? (unsigned)(component - components) % CHANNELS : 0;
        if (component && channel < output->channel_count) {
            output->first_channel += channel;
            output->channel_count = 1;
            return true;
        }
        if (!*rest)
            return true;
    }
    return false;
}

// Runs the partner for one vertex, in a simulator of its own. Each parameter then holds the mark of its
// location.
static gcnsim_status run_partner(const struct module_stage *stage, gcnsim_simulator *simulator,
                                 gcnsim_code_object **object, gcnsim_exports **exports, gcnsim_error *error) {
    gcnsim_driver_code code = {.target = stage->request.target, .name = "partner"};
    gcnsim_shader shader;
    gcnsim_binding user_data;
    TRY(find_stage_code(&stage->launch, GCNSIM_STAGE_VERTEX, &code, error));
    TRY(gcnsim_code_object_from_driver(&code, object, error));
    TRY(gcnsim_shader_from_driver(*object, GCNSIM_STAGE_VERTEX, stage->launch.registers, &shader, &user_data,
                                  error));
    TRY(gcnsim_set_checks(simulator, "", error));
    return gcnsim_run_vertices(simulator, &shader, &(gcnsim_vertices){.count = 1},
                               &(gcnsim_launch_options){.threads = 1}, exports, NULL, error);
}

static gcnsim_status find_locations(struct module_stage *stage, gcnsim_error *error) {
    gcnsim_simulator *simulator;
    gcnsim_code_object *object = NULL;
    gcnsim_exports *exports = NULL;
    TRY(gcnsim_simulator_create(&simulator, error));
    gcnsim_status status = run_partner(stage, simulator, &object, &exports, error);
    for (unsigned parameter = 0; parameter < GCNSIM_MAX_ATTRIBUTES; parameter++) {
        gcnsim_export export = gcnsim_read_export(exports, 0, GCNSIM_TARGET_PARAM0 + parameter);
        float location = export.values[0] - FIRST_LOCATION_MARK;
        stage->location_of[parameter] =
            location >= 0 && location < MAX_LOCATIONS ? (int)location : NO_LOCATION;
        stage->parameter_count = export.channels ? parameter + 1 : stage->parameter_count;
    }
    gcnsim_exports_destroy(exports);
    gcnsim_simulator_destroy(simulator);
    gcnsim_code_object_close(object);
    return status;
}

gcnsim_status map_fragment_inputs(struct module_stage *stage, gcnsim_driver_code *code, struct words *names,
                                  gcnsim_error *error) {
    TRY(find_locations(stage, error));
    struct leaves leaves = list_leaves(stage, VARIABLE_INPUT);
    for (unsigned attribute = 0; attribute < GCNSIM_MAX_ATTRIBUTES; attribute++) {
        uint32_t parameter =
            read_register(stage, SPI_PS_INPUT_CNTL_0 + attribute) & GCNSIM_ATTRIBUTE_PARAMETER;
        for (const struct leaf *leaf = leaves.items;
             parameter < GCNSIM_MAX_ATTRIBUTES && leaf < leaves.items + leaves.count; leaf++) {
            for (unsigned i = 0; (int)leaf->location == stage->location_of[parameter] && i < leaf->count &&
                                 leaf->component + i < CHANNELS;
                 i++) {
                add_word(names, leaf->count > 1 ? "%s.%c" : "%s", leaf->name.text, "xyzw"[i]);
                code->attribute_names[attribute][leaf->component + i] = names->items[names->count - 1];
            }
        }
    }
    free(leaves.items);
    return GCNSIM_OK;
}

// Stages meet by location, as in Vulkan. In OpenGL they may meet by name, so a name at two locations is
// suspect.
static gcnsim_status check_input(const struct leaf *input, const struct leaves *outputs,
                                 struct words *warnings, gcnsim_error *error) {
    const struct leaf *source = NULL;
    for (const struct leaf *output = outputs->items; output < outputs->items + outputs->count; output++) {
        if (output->location == input->location && output->component <= input->component &&
            input->component < output->component + output->count)
            source = output;
        else if (*input->variable->name && !strcmp(output->name.text, input->name.text))
            add_word(warnings,
                     "gcnsim: warning: %s has location %u in the vertex shader and %u in the fragment "
                     "shader, so the two are not "
                     "connected; give both the same layout(location)",
                     input->name.text, output->location, input->location);
    }
    if (!source)
        return refuse(error,
                      "the fragment shader reads %s from location %u, where the vertex shader has no output",
                      input->name.text, input->location);
    if (is_misread_as(source->type, input->type))
        return refuse(error,
                      "at location %u, the vertex shader's %s is %s, but the fragment shader's %s is %s",
                      input->location, source->name.text, type_name(source->type), input->name.text,
                      type_name(input->type));
    return GCNSIM_OK;
}

gcnsim_status check_interface(const struct module_stage *vertex, const struct module_stage *fragment,
                              struct words *warnings, gcnsim_error *error) {
    struct leaves outputs = list_leaves(vertex, VARIABLE_OUTPUT),
                  inputs = list_leaves(fragment, VARIABLE_INPUT);
    gcnsim_status status = GCNSIM_OK;
    for (size_t i = 0; i < inputs.count && status == GCNSIM_OK; i++)
        if (inputs.items[i].variable->is_used)
            status = check_input(&inputs.items[i], &outputs, warnings, error);
    free(outputs.items);
    free(inputs.items);
    return status;
}
