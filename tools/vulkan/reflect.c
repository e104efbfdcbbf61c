#include "vulkan/reflect.h"

#include "host/base/failure.h"
#include "host/data/values.h"

#include <spirv_cross_c.h>
#include <string.h>

enum { MOST_TYPES = 1 << 16, MOST_DEPTH = 64 };

struct reflector {
    spvc_compiler compiler;
    spvc_resources all, used;
    const spvc_specialization_constant *constants;
    size_t constant_count;
    LIST(struct spirv_variable) variables;
    LIST(struct spirv_type) types;
    bool is_by_location; // the type being read is an input's or an output's
    unsigned depth;
    gcnsim_error *error;
};

// How the struct around a member lays out the matrices in it.
struct matrix_layout {
    uint32_t stride;
    bool is_row_major;
};

static gcnsim_status refuse_feature(gcnsim_error *error, const char *what, const char *name) {
    refuse(error, "%s%s%.80s%s, which gcnsim does not support", what, *name ? " '" : "", name,
           *name ? "'" : "");
    return GCNSIM_UNSUPPORTED;
}

static void copy_name(char name[SPIRV_NAME_SIZE], const char *text) {
    snprintf(name, SPIRV_NAME_SIZE, "%s", text ? text : "");
}

static gcnsim_type scalar_of(spvc_type type) {
    switch (spvc_type_get_basetype(type)) {
    case SPVC_BASETYPE_INT8:
    case SPVC_BASETYPE_INT16:
    case SPVC_BASETYPE_INT32:
    case SPVC_BASETYPE_INT64: return find_type('i', spvc_type_get_bit_width(type) / 8);
    case SPVC_BASETYPE_FP16:
    case SPVC_BASETYPE_FP32:
    case SPVC_BASETYPE_FP64: return find_type('f', spvc_type_get_bit_width(type) / 8);
    case SPVC_BASETYPE_BOOLEAN: return GCNSIM_TYPE_U32;
    default: return find_type('u', spvc_type_get_bit_width(type) / 8);
    }
}

// `id` is that of a constant. Returns a count of 0 for one that an expression computes.
static struct spirv_count count_of_constant(const struct reflector *reflector, SpvId id) {
    spvc_constant constant = spvc_compiler_get_constant_handle(reflector->compiler, id);
    struct spirv_count count = {constant ? spvc_constant_get_scalar_u32(constant, 0, 0) : 0, NO_CONSTANT};
    for (size_t i = 0; i < reflector->constant_count; i++)
        if (reflector->constants[i].id == id)
            count.constant = (int32_t)reflector->constants[i].constant_id;
    return count;
}

static struct spirv_count array_length(const struct reflector *reflector, spvc_type type,
                                       unsigned dimension) {
    SpvId size = spvc_type_get_array_dimension(type, dimension);
    return spvc_type_array_dimension_is_literal(type, dimension) ? (struct spirv_count){size, NO_CONSTANT}
                                                                 : count_of_constant(reflector, size);
}

// Appends blank types, and returns the index of the first.
static uint32_t add_types(struct reflector *reflector, size_t count) {
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(reflector->types, (struct spirv_type){0});
    return (uint32_t)(reflector->types.count - count);
}

// Makes a type a sequence, and returns the index of its element's type.
static uint32_t make_sequence(struct reflector *reflector, uint32_t index, enum type_kind kind,
                              struct spirv_count count, uint32_t stride) {
    uint32_t child = add_types(reflector, 1);
    struct spirv_type *type = &reflector->types.items[index];
    type->kind = kind;
    type->count = count;
    type->stride = stride;
    return type->child = child;
}

// The bytes of the locations that a type takes.
static uint32_t size_by_location(const struct reflector *reflector, uint32_t index) {
    const struct spirv_type *type = &reflector->types.items[index];
    if (type->kind != TYPE_STRUCT)
        return (uint32_t)round_up(max_u64((uint64_t)type->count.value * type->stride, 1), LOCATION_SIZE);
    uint32_t last = type->child + type->count.value - 1;
    return type->count.value ? reflector->types.items[last].offset + size_by_location(reflector, last) : 0;
}

static void read_numbers(struct reflector *reflector, spvc_type type, struct matrix_layout matrix,
                         uint32_t index) {
    gcnsim_type scalar = scalar_of(type);
    uint32_t rows = spvc_type_get_vector_size(type), columns = spvc_type_get_columns(type);
    uint32_t size = (uint32_t)max_u64(type_size(scalar), reflector->is_by_location ? 4 : 1);
    if (reflector->is_by_location)
        matrix = (struct matrix_layout){(uint32_t)round_up((uint64_t)rows * size, LOCATION_SIZE), false};
    bool is_row_major = columns > 1 && matrix.is_row_major;
    if (columns > 1)
        index = make_sequence(reflector, index, TYPE_MATRIX, (struct spirv_count){columns, NO_CONSTANT},
                              is_row_major ? size : matrix.stride);
    if (rows > 1)
        index = make_sequence(reflector, index, TYPE_VECTOR, (struct spirv_count){rows, NO_CONSTANT},
                              is_row_major ? matrix.stride : size);
    reflector->types.items[index].scalar = scalar;
    reflector->types.items[index].is_bool = spvc_type_get_basetype(type) == SPVC_BASETYPE_BOOLEAN;
}

static gcnsim_status read_type(struct reflector *reflector, spvc_type_id id, struct matrix_layout matrix,
                               uint32_t index);

static gcnsim_status read_struct(struct reflector *reflector, spvc_type_id id, uint32_t index) {
    spvc_compiler compiler = reflector->compiler;
    spvc_type type = spvc_compiler_get_type_handle(compiler, id);
    uint32_t count = spvc_type_get_num_member_types(type), first = add_types(reflector, count), end = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct matrix_layout matrix = {
            0, spvc_compiler_has_member_decoration(compiler, id, i, SpvDecorationRowMajor)};
        if (spvc_compiler_has_member_decoration(compiler, id, i, SpvDecorationMatrixStride))
            spvc_compiler_type_struct_member_matrix_stride(compiler, type, i, &matrix.stride);
        TRY(read_type(reflector, spvc_type_get_member_type(type, i), matrix, first + i));
        struct spirv_type *member = &reflector->types.items[first + i];
        copy_name(member->name, spvc_compiler_get_member_name(compiler, id, i));
        if (!*member->name)
            snprintf(member->name, sizeof member->name, "member%u", i);
        member->offset = spvc_compiler_get_member_decoration(compiler, id, i, SpvDecorationOffset);
        if (!reflector->is_by_location)
            continue;
        member->offset = end;
        if (spvc_compiler_has_member_decoration(compiler, id, i, SpvDecorationLocation))
            member->offset =
                spvc_compiler_get_member_decoration(compiler, id, i, SpvDecorationLocation) * LOCATION_SIZE +
                spvc_compiler_get_member_decoration(compiler, id, i, SpvDecorationComponent) * 4;
        end = member->offset / LOCATION_SIZE * LOCATION_SIZE + size_by_location(reflector, first + i);
    }
    struct spirv_type *whole = &reflector->types.items[index];
    whole->kind = TYPE_STRUCT;
    whole->count = (struct spirv_count){count, NO_CONSTANT};
    whole->child = first;
    return GCNSIM_OK;
}

// SPIRV-Cross lists an array's dimensions from the innermost, and gives only the stride of the outermost.
// In every layout, that is the whole size of the next.
static gcnsim_status read_type(struct reflector *reflector, spvc_type_id id, struct matrix_layout matrix,
                               uint32_t index) {
    spvc_type type = spvc_compiler_get_type_handle(reflector->compiler, id);
    if (!type || reflector->types.count > MOST_TYPES || ++reflector->depth > MOST_DEPTH)
        return refuse(reflector->error, "the shader's types are invalid, or too many or too deeply nested");
    uint32_t stride = spvc_compiler_get_decoration(reflector->compiler, id, SpvDecorationArrayStride);
    unsigned dimensions = spvc_type_get_num_array_dimensions(type);
    uint32_t outermost = index;
    for (unsigned dimension = dimensions; dimension--;) {
        struct spirv_count length = array_length(reflector, type, dimension);
        if (index != outermost && !length.value)
            return refuse_feature(reflector->error,
                                  "the length of an inner array is a specialised expression", "");
        stride /= index == outermost ? 1 : length.value;
        index = make_sequence(reflector, index, TYPE_ARRAY, length, stride);
    }
    if (spvc_type_get_storage_class(type) == SpvStorageClassPhysicalStorageBuffer) {
        reflector->types.items[index].scalar = GCNSIM_TYPE_U64;
        reflector->types.items[index].is_pointer = true;
    } else if (spvc_type_get_basetype(type) == SPVC_BASETYPE_STRUCT) {
        TRY(read_struct(reflector, spvc_type_get_base_type_id(type), index));
    } else {
        read_numbers(reflector, type, matrix, index);
    }
    // Each array's element was added just after it, except the outermost's.
    for (; reflector->is_by_location && dimensions--; index--)
        reflector->types.items[dimensions ? index - 1 : outermost].stride =
            size_by_location(reflector, index);
    reflector->depth--;
    return GCNSIM_OK;
}

// Gives the length to a member whose length is an expression of specialisation constants.
static void complete_lengths(struct reflector *reflector, spvc_type block, uint32_t index) {
    const struct spirv_type *whole = &reflector->types.items[index];
    for (uint32_t i = 0; i < whole->count.value; i++) {
        struct spirv_type *member = &reflector->types.items[whole->child + i];
        size_t size;
        if (member->kind == TYPE_ARRAY && !member->count.value && member->stride &&
            spvc_compiler_get_declared_struct_member_size(reflector->compiler, block, i, &size) ==
                SPVC_SUCCESS)
            member->count.value = (uint32_t)(size / member->stride);
    }
}

static gcnsim_status read_block(struct reflector *reflector, const spvc_reflected_resource *resource,
                                struct spirv_variable *variable) {
    const SpvDecoration *decorations;
    size_t count = 0;
    copy_name(variable->block_name, spvc_compiler_get_name(reflector->compiler, resource->base_type_id));
    spvc_compiler_get_buffer_block_decorations(reflector->compiler, resource->id, &decorations, &count);
    variable->is_read_only = variable->kind != VARIABLE_STORAGE_BUFFER;
    for (size_t i = 0; i < count; i++) {
        variable->is_read_only |= decorations[i] == SpvDecorationNonWritable;
        variable->is_write_only |= decorations[i] == SpvDecorationNonReadable;
    }
    TRY(read_struct(reflector, resource->base_type_id, variable->type));
    complete_lengths(reflector, spvc_compiler_get_type_handle(reflector->compiler, resource->base_type_id),
                     variable->type);
    return GCNSIM_OK;
}

static gcnsim_status read_image(struct reflector *reflector, const spvc_reflected_resource *resource,
                                struct spirv_variable *variable) {
    // By SpvImageFormat.
    static const char *const formats[] = {
        "",        "rgba32f",    "rgba16f",     "r32f",      "rgba8",    "rgba8snorm", "rg32f",
        "rg16f",   "r11g11b10f", "r16f",        "rgba16",    "rgb10a2",  "rg16",       "rg8",
        "r16",     "r8",         "rgba16snorm", "rg16snorm", "rg8snorm", "r16snorm",   "r8snorm",
        "rgba32i", "rgba16i",    "rgba8i",      "r32i",      "rg32i",    "rg16i",      "rg8i",
        "r16i",    "r8i",        "rgba32ui",    "rgba16ui",  "rgba8ui",  "r32ui",      "rgb10a2ui",
        "rg32ui",  "rg16ui",     "rg8ui",       "r16ui",     "r8ui"};
    spvc_type type = spvc_compiler_get_type_handle(reflector->compiler, resource->base_type_id);
    SpvImageFormat format = spvc_type_get_image_storage_format(type);
    SpvDim dimension = spvc_type_get_image_dimension(type);
    bool is_layered = spvc_type_get_image_arrayed(type);
    if (variable->is_used && spvc_type_get_image_multisampled(type))
        return refuse_feature(reflector->error, "the shader uses the multisampled image", variable->name);
    if ((size_t)format >= COUNT_OF(formats))
        return refuse_feature(reflector->error, "the shader uses the 64-bit image", variable->name);
    if (dimension == SpvDimBuffer)
        variable->kind =
            variable->kind == VARIABLE_STORAGE_IMAGE ? VARIABLE_STORAGE_TEXELS : VARIABLE_UNIFORM_TEXELS;
    variable->image_kind = dimension == SpvDim3D     ? GCNSIM_IMAGE_3D
                           : dimension == SpvDimCube ? GCNSIM_IMAGE_CUBE
                           : dimension == SpvDim1D || dimension == SpvDimBuffer
                               ? (is_layered ? GCNSIM_IMAGE_1D_ARRAY : GCNSIM_IMAGE_1D)
                               : (is_layered ? GCNSIM_IMAGE_2D_ARRAY : GCNSIM_IMAGE_2D);
    variable->is_cube_array = dimension == SpvDimCube && is_layered;
    variable->is_shadow = spvc_type_get_image_is_depth(type);
    variable->is_read_only =
        !spvc_type_get_image_is_storage(type) ||
        spvc_compiler_has_decoration(reflector->compiler, resource->id, SpvDecorationNonWritable);
    variable->is_write_only =
        spvc_compiler_has_decoration(reflector->compiler, resource->id, SpvDecorationNonReadable);
    snprintf(variable->format, sizeof variable->format, "%s", formats[format]);
    spvc_type texel =
        spvc_compiler_get_type_handle(reflector->compiler, spvc_type_get_image_sampled_type(type));
    reflector->types.items[variable->type].scalar = texel ? scalar_of(texel) : GCNSIM_TYPE_F32;
    return GCNSIM_OK;
}

static gcnsim_status read_binding(struct reflector *reflector, const spvc_reflected_resource *resource,
                                  struct spirv_variable *variable) {
    spvc_type type = spvc_compiler_get_type_handle(reflector->compiler, resource->type_id);
    unsigned dimensions = spvc_type_get_num_array_dimensions(type);
    if (!spvc_compiler_has_decoration(reflector->compiler, resource->id, SpvDecorationBinding))
        return refuse(reflector->error, "'%s' has no binding, which Vulkan requires", resource->name);
    if (dimensions > 1)
        return refuse(reflector->error, "'%s' is an array of arrays of descriptors, which Vulkan forbids",
                      resource->name);
    variable->set =
        spvc_compiler_get_decoration(reflector->compiler, resource->id, SpvDecorationDescriptorSet);
    variable->binding = spvc_compiler_get_decoration(reflector->compiler, resource->id, SpvDecorationBinding);
    variable->is_array = dimensions;
    variable->descriptors =
        dimensions ? array_length(reflector, type, 0) : (struct spirv_count){1, NO_CONSTANT};
    if (variable->kind == VARIABLE_STORAGE_BUFFER || variable->kind == VARIABLE_UNIFORM_BUFFER)
        return read_block(reflector, resource, variable);
    return variable->kind == VARIABLE_SAMPLER ? GCNSIM_OK : read_image(reflector, resource, variable);
}

static gcnsim_status read_interface(struct reflector *reflector, const spvc_reflected_resource *resource,
                                    struct spirv_variable *variable) {
    spvc_compiler compiler = reflector->compiler;
    if (spvc_compiler_get_decoration(compiler, resource->id, SpvDecorationIndex))
        return refuse_feature(reflector->error, "dual-source blending needs the output", variable->name);
    copy_name(variable->block_name, spvc_compiler_get_name(compiler, resource->base_type_id));
    variable->offset =
        spvc_compiler_get_decoration(compiler, resource->id, SpvDecorationLocation) * LOCATION_SIZE +
        spvc_compiler_get_decoration(compiler, resource->id, SpvDecorationComponent) * 4;
    reflector->is_by_location = true;
    TRY(read_type(reflector, resource->type_id, (struct matrix_layout){0}, variable->type));
    reflector->is_by_location = false;
    // A block's members may state their own locations, which do not count from the block's.
    if (spvc_compiler_has_member_decoration(compiler, resource->base_type_id, 0, SpvDecorationLocation))
        variable->offset = 0;
    return GCNSIM_OK;
}

static bool is_used(const struct reflector *reflector, spvc_resource_type list, SpvId id) {
    const spvc_reflected_resource *resources;
    size_t count = 0;
    spvc_resources_get_resource_list_for_type(reflector->used, list, &resources, &count);
    for (size_t i = 0; i < count; i++)
        if (resources[i].id == id)
            return true;
    return false;
}

static gcnsim_status read_variables(struct reflector *reflector, spvc_resource_type list,
                                    enum variable_kind kind) {
    const spvc_reflected_resource *resources;
    size_t count = 0;
    spvc_resources_get_resource_list_for_type(reflector->all, list, &resources, &count);
    for (size_t i = 0; i < count; i++) {
        struct spirv_variable variable = {kind, .type = add_types(reflector, 1),
                                          .is_used = is_used(reflector, list, resources[i].id)};
        copy_name(variable.name, spvc_compiler_get_name(reflector->compiler, resources[i].id));
        TRY((has_descriptor(kind)              ? read_binding
             : kind == VARIABLE_PUSH_CONSTANTS ? read_block
                                               : read_interface)(reflector, &resources[i], &variable));
        LIST_PUSH(reflector->variables, variable);
    }
    return GCNSIM_OK;
}

static gcnsim_status refuse_if_used(const struct reflector *reflector, spvc_resource_type list,
                                    const char *what) {
    const spvc_reflected_resource *resources;
    size_t count = 0;
    spvc_resources_get_resource_list_for_type(reflector->used, list, &resources, &count);
    return count ? refuse_feature(reflector->error, what, resources->name) : GCNSIM_OK;
}

static void read_constant(struct reflector *reflector, spvc_specialization_constant specialisation) {
    spvc_constant constant = spvc_compiler_get_constant_handle(reflector->compiler, specialisation.id);
    struct spirv_variable variable = {VARIABLE_CONSTANT, .type = add_types(reflector, 1), .is_used = true,
                                      .constant_id = specialisation.constant_id};
    copy_name(variable.name, spvc_compiler_get_name(reflector->compiler, specialisation.id));
    read_numbers(reflector,
                 spvc_compiler_get_type_handle(reflector->compiler, spvc_constant_get_type(constant)),
                 (struct matrix_layout){0}, variable.type);
    // This call gives the bits of any scalar as they are.
    double bits = spvc_constant_get_scalar_fp64(constant, 0, 0);
    memcpy(&variable.default_bits, &bits, sizeof bits);
    LIST_PUSH(reflector->variables, variable);
}

static void read_block_size(const struct reflector *reflector, struct spirv_count block[3]) {
    spvc_specialization_constant sizes[3];
    spvc_constant_id builtin = spvc_compiler_get_work_group_size_specialization_constants(
        reflector->compiler, &sizes[0], &sizes[1], &sizes[2]);
    for (unsigned axis = 0; axis < 3; axis++) {
        SpvId id = sizes[axis].id ? sizes[axis].id
                                  : spvc_compiler_get_execution_mode_argument_by_index(
                                        reflector->compiler, SpvExecutionModeLocalSizeId, axis);
        uint32_t size =
            builtin ? spvc_constant_get_scalar_u32(
                          spvc_compiler_get_constant_handle(reflector->compiler, builtin), 0, axis)
                    : spvc_compiler_get_execution_mode_argument_by_index(reflector->compiler,
                                                                         SpvExecutionModeLocalSize, axis);
        block[axis] = id ? count_of_constant(reflector, id) : (struct spirv_count){size, NO_CONSTANT};
    }
}

static gcnsim_stage stage_of(SpvExecutionModel model) {
    return model == SpvExecutionModelGLCompute  ? GCNSIM_STAGE_COMPUTE
           : model == SpvExecutionModelVertex   ? GCNSIM_STAGE_VERTEX
           : model == SpvExecutionModelFragment ? GCNSIM_STAGE_PIXEL
                                                : GCNSIM_STAGE_OTHER;
}

static const char *name_of_model(SpvExecutionModel model) {
    switch (model) {
    case SpvExecutionModelGeometry: return "a geometry shader";
    case SpvExecutionModelTessellationControl:
    case SpvExecutionModelTessellationEvaluation: return "a tessellation shader";
    case SpvExecutionModelKernel: return "an OpenCL kernel";
    default: return "a mesh, task or ray tracing shader";
    }
}

static gcnsim_status choose_entry(const struct reflector *reflector, const char *name, gcnsim_stage stage,
                                  struct spirv_entry *entry) {
    const spvc_entry_point *points, *chosen = NULL;
    size_t count = 0, fitting = 0;
    gcnsim_error names = {""};
    spvc_compiler_get_entry_points(reflector->compiler, &points, &count);
    for (const spvc_entry_point *point = points; point < points + count; point++) {
        gcnsim_stage own = stage_of(point->execution_model);
        refuse(&names, "%s%s'%s' (%s)", names.message, point == points ? "" : ", ", point->name,
               gcnsim_stage_name(own));
        if ((!*name || !strcmp(name, point->name)) &&
            (!stage || stage == own || (own == GCNSIM_STAGE_OTHER && count == 1))) {
            chosen = point;
            fitting++;
        }
    }
    if (fitting > 1)
        return refuse(reflector->error, "name the entry point to run; there are %s", names.message);
    if (!chosen)
        return refuse(reflector->error, "there is no %s%sentry point%s%s; the shader has %s",
                      stage ? gcnsim_stage_name(stage) : "", stage ? " " : "", *name ? " named " : "", name,
                      count ? names.message : "none");
    entry->stage = stage_of(chosen->execution_model);
    if (entry->stage == GCNSIM_STAGE_OTHER) {
        refuse(reflector->error, "this is %s; gcnsim runs compute, vertex and fragment shaders",
               name_of_model(chosen->execution_model));
        return GCNSIM_UNSUPPORTED;
    }
    copy_name(entry->name, chosen->name);
    spvc_compiler_set_entry_point(reflector->compiler, chosen->name, chosen->execution_model);
    return GCNSIM_OK;
}

static gcnsim_status read_entry(struct reflector *reflector, struct spirv_entry *entry) {
    static const struct {
        spvc_resource_type list;
        enum variable_kind kind;
    } lists[] = {
        {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, VARIABLE_STORAGE_BUFFER},
        {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, VARIABLE_UNIFORM_BUFFER},
        {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, VARIABLE_TEXTURE},
        {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, VARIABLE_SAMPLED_IMAGE},
        {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, VARIABLE_STORAGE_IMAGE},
        {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, VARIABLE_SAMPLER},
        {SPVC_RESOURCE_TYPE_PUSH_CONSTANT, VARIABLE_PUSH_CONSTANTS},
        {SPVC_RESOURCE_TYPE_STAGE_INPUT, VARIABLE_INPUT},
        {SPVC_RESOURCE_TYPE_STAGE_OUTPUT, VARIABLE_OUTPUT},
    };
    spvc_compiler compiler = reflector->compiler;
    spvc_set used;
    if (spvc_compiler_get_active_interface_variables(compiler, &used) ||
        spvc_compiler_create_shader_resources(compiler, &reflector->all) ||
        spvc_compiler_create_shader_resources_for_active_variables(compiler, &reflector->used, used) ||
        spvc_compiler_get_specialization_constants(compiler, &reflector->constants,
                                                   &reflector->constant_count))
        return refuse(reflector->error, "the SPIR-V is invalid; spirv-val can say why");
    TRY(refuse_if_used(reflector, SPVC_RESOURCE_TYPE_SUBPASS_INPUT, "the shader uses the subpass input"));
    TRY(refuse_if_used(reflector, SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE,
                       "the shader uses the acceleration structure"));
    TRY(refuse_if_used(reflector, SPVC_RESOURCE_TYPE_ATOMIC_COUNTER,
                       "the shader uses OpenGL's atomic counter"));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        TRY(read_variables(reflector, lists[i].list, lists[i].kind));
    for (size_t i = 0; i < reflector->constant_count; i++)
        read_constant(reflector, reflector->constants[i]);
    read_block_size(reflector, entry->block);
    spvc_compiler_update_active_builtins(compiler);
    entry->writes_depth =
        spvc_compiler_has_active_builtin(compiler, SpvBuiltInFragDepth, SpvStorageClassOutput);
    entry->has_clip_distances =
        spvc_compiler_has_active_builtin(compiler, SpvBuiltInClipDistance, SpvStorageClassOutput) ||
        spvc_compiler_has_active_builtin(compiler, SpvBuiltInCullDistance, SpvStorageClassOutput) ||
        spvc_compiler_has_active_builtin(compiler, SpvBuiltInClipDistance, SpvStorageClassInput) ||
        spvc_compiler_has_active_builtin(compiler, SpvBuiltInCullDistance, SpvStorageClassInput);
    return GCNSIM_OK;
}

gcnsim_status reflect(const uint32_t *words, size_t count, const char *name, gcnsim_stage stage,
                      struct reflection *reflection, gcnsim_error *error) {
    struct reflector reflector = {.error = error};
    spvc_context context;
    spvc_parsed_ir parsed;
    gcnsim_status status;
    *reflection = (struct reflection){0};
    if (spvc_context_create(&context) != SPVC_SUCCESS)
        exit_out_of_memory();
    if (spvc_context_parse_spirv(context, words, count, &parsed) ||
        spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                     &reflector.compiler))
        status = refuse(error, "the SPIR-V is invalid: %s", spvc_context_get_last_error_string(context));
    else
        status = choose_entry(&reflector, name, stage, &reflection->entry);
    if (status == GCNSIM_OK)
        status = read_entry(&reflector, &reflection->entry);
    spvc_context_destroy(context);
    reflection->variables = reflector.variables.items;
    reflection->types = reflector.types.items;
    reflection->entry.variable_count = (uint32_t)reflector.variables.count;
    reflection->entry.type_count = (uint32_t)reflector.types.count;
    return status;
}
