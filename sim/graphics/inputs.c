#include "sim/graphics/inputs.h"

#include "sim/loader/code_object.h"

static const struct {
    const char *name;
    unsigned vgprs;
} pixel_inputs[GCNSIM_INPUT_COUNT] = {
    {"persp_sample", 2},  {"persp_center", 2},  {"persp_centroid", 2},  {"persp_pull_model", 3},
    {"linear_sample", 2}, {"linear_center", 2}, {"linear_centroid", 2}, {"line_stipple", 1},
    {"pos_x", 1},         {"pos_y", 1},         {"pos_z", 1},           {"pos_w", 1},
    {"front_face", 1},    {"ancillary", 1},     {"sample_coverage", 1}, {"pos_fixed", 1},
};

const char *gcnsim_pixel_input_name(unsigned bit) {
    return bit < GCNSIM_INPUT_COUNT ? pixel_inputs[bit].name : NULL;
}

unsigned pixel_input_vgprs(unsigned bit) {
    return pixel_inputs[bit].vgprs;
}

uint32_t binding_sgprs(const gcnsim_binding *binding) {
    switch (binding->placement) {
    case GCNSIM_IN_TABLE_32: return 1;
    case GCNSIM_IN_TABLE_64: return 2;
    default: return binding->dword_count;
    }
}

uint32_t scratch_pointer_sgprs(const gcnsim_shader *shader) {
    if (!shader->scratch_size || shader->driver == GCNSIM_DRIVER_NONE)
        return 0;
    return shader->driver == GCNSIM_DRIVER_PAL ? 1 : 2;
}

uint32_t user_sgprs_of(const gcnsim_shader *shader) {
    uint64_t count = max_u64(shader->user_sgpr_count, scratch_pointer_sgprs(shader));
    for (size_t i = 0; i < shader->binding_count; i++)
        count = max_u64(count, (uint64_t)shader->bindings[i].sgpr + binding_sgprs(&shader->bindings[i]));
    return (uint32_t)min_u64(count, UINT32_MAX);
}

static int take_if(bool is_enabled, int *next) {
    return is_enabled ? (*next)++ : NO_SGPR;
}

struct system_sgprs system_sgprs_of(const gcnsim_shader *shader) {
    int next = (int)min_u64(user_sgprs_of(shader), GCNSIM_MAX_USER_SGPRS);
    bool is_compute = shader->stage == GCNSIM_STAGE_COMPUTE;
    struct system_sgprs sgprs;
    sgprs.primitive_mask = take_if(shader->stage == GCNSIM_STAGE_PIXEL, &next);
    for (unsigned axis = 0; axis < 3; axis++)
        sgprs.workgroup_ids[axis] = take_if(is_compute && shader->has_workgroup_id[axis], &next);
    sgprs.workgroup_info = take_if(is_compute && shader->has_workgroup_info, &next);
    sgprs.scratch_offset = take_if(shader->scratch_size, &next);
    return sgprs;
}

struct lister {
    gcnsim_input_callback *callback;
    void *context;
};

static void list(struct lister lister, gcnsim_register_file file, int first, unsigned count,
                 const char *content) {
    if (first != NO_SGPR && count)
        lister.callback((gcnsim_register){file, (uint16_t)first, (uint16_t)count}, content, lister.context);
}

static void list_sgprs(const gcnsim_shader *shader, struct lister lister) {
    static const char *const ids[] = {"workgroup id x", "workgroup id y", "workgroup id z"};
    const gcnsim_register_file file = GCNSIM_FILE_SCALAR;
    struct system_sgprs sgprs = system_sgprs_of(shader);
    uint32_t reserved = scratch_pointer_sgprs(shader);
    uint32_t user_count = (uint32_t)min_u64(user_sgprs_of(shader), GCNSIM_MAX_USER_SGPRS);
    list(lister, file, 0, reserved, "the driver's way to scratch");
    list(lister, file, (int)reserved, user_count - reserved, "user SGPRs");
    list(lister, file, sgprs.primitive_mask, 1, "primitive mask");
    for (unsigned axis = 0; axis < 3; axis++)
        list(lister, file, sgprs.workgroup_ids[axis], 1, ids[axis]);
    list(lister, file, sgprs.workgroup_info, 1, "workgroup info");
    list(lister, file, sgprs.scratch_offset, 1, "scratch wave offset");
}

static void list_vgprs(const gcnsim_shader *shader, struct lister lister) {
    const gcnsim_register_file file = GCNSIM_FILE_VECTOR;
    if (shader->stage == GCNSIM_STAGE_COMPUTE) {
        bool is_packed = isa_has(code_object_target(shader->object), FEATURE_PACKED_WORK_ITEM_IDS);
        list(lister, file, 0, is_packed ? 1 : 3, "work-item ids");
    } else if (shader->stage == GCNSIM_STAGE_VERTEX) {
        list(lister, file, VERTEX_ID_VGPR, 1, "vertex id");
        list(lister, file, STEPPED_INSTANCE_ID_VGPR, 1, "instance id");
        list(lister, file, PRIMITIVE_ID_VGPR, shader->has_primitive_id, "primitive id");
        list(lister, file, INSTANCE_ID_VGPR, 1, "instance id");
    }
    int next = 0;
    for (unsigned bit = 0; shader->stage == GCNSIM_STAGE_PIXEL && bit < GCNSIM_INPUT_COUNT; bit++) {
        if (shader->input_ena >> bit & 1)
            list(lister, file, next, pixel_inputs[bit].vgprs, pixel_inputs[bit].name);
        if (input_addr_of(shader) >> bit & 1)
            next += (int)pixel_inputs[bit].vgprs;
    }
}

void gcnsim_list_shader_inputs(const gcnsim_shader *shader, gcnsim_input_callback *callback, void *context) {
    list_sgprs(shader, (struct lister){callback, context});
    list_vgprs(shader, (struct lister){callback, context});
}
