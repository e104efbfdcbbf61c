// The vertex stage: a lane for each vertex of each instance.
#include "sim/exec/worker.h"
#include "sim/graphics/inputs.h"
#include "sim/graphics/primitive.h"
#include "sim/graphics/shader_run.h"

#include <stdio.h>

struct vertex_run {
    struct shader_run run;
    const gcnsim_vertices *vertices;
    uint64_t item_count;
};

static uint32_t vertex_id(const gcnsim_vertices *vertices, uint64_t item) {
    uint32_t index = (uint32_t)(item % vertices->count);
    return vertices->ids ? vertices->ids[index] : index;
}

static void fill_wave(const struct stage *stage, struct wave *wave) {
    const struct vertex_run *run = (const struct vertex_run *)stage;
    uint64_t first = wave->group->index * WAVE_LANES;
    uint64_t lanes = low_bits((unsigned)min_u64(run->item_count - first, WAVE_LANES));
    cover_lanes(stage, wave, lanes);
    FOR_EACH_LANE (lane, lanes) {
        uint32_t instance = (uint32_t)((first + lane) / run->vertices->count);
        wave->registers[vgpr_slot(VERTEX_ID_VGPR) + lane] = vertex_id(run->vertices, first + lane);
        wave->registers[vgpr_slot(STEPPED_INSTANCE_ID_VGPR) + lane] = instance;
        wave->registers[vgpr_slot(INSTANCE_ID_VGPR) + lane] = instance;
        if (run->run.shader->has_primitive_id)
            wave->registers[vgpr_slot(PRIMITIVE_ID_VGPR) + lane] =
                (uint32_t)((first + lane) % run->vertices->count / PRIMITIVE_VERTICES);
    }
}

static void name_lane(const struct stage *stage, const struct wave *wave, unsigned lane, char *text,
                      size_t size) {
    const struct vertex_run *run = (const struct vertex_run *)stage;
    const gcnsim_vertices *vertices = run->vertices;
    uint64_t item = wave->group->index * WAVE_LANES + lane;
    if (item >= run->item_count)
        snprintf(text, size, "a lane with no vertex");
    else if (vertices->instance_count > 1)
        snprintf(text, size, "vertex %u of instance %u", vertex_id(vertices, item),
                 (unsigned)(item / vertices->count));
    else
        snprintf(text, size, "vertex %u", vertex_id(vertices, item));
}

static gcnsim_status prepare(struct shader_run *run, gcnsim_error *error) {
    return plan_waves(run, ((struct vertex_run *)run)->item_count, error);
}

gcnsim_status gcnsim_run_vertices(gcnsim_simulator *simulator, const gcnsim_shader *shader,
                                  const gcnsim_vertices *vertices, const gcnsim_launch_options *options,
                                  gcnsim_exports **exports, const gcnsim_report **report,
                                  gcnsim_error *error) {
    struct vertex_run run = {.run = {.stage = {.kind = GCNSIM_STAGE_VERTEX,
                                               .vertices = vertices,
                                               .fill_wave = fill_wave,
                                               .name_lane = name_lane},
                                     .simulator = simulator,
                                     .shader = shader,
                                     .options = options,
                                     .prepare = prepare},
                             .vertices = vertices,
                             .item_count = vertices->count * max_u64(vertices->instance_count, 1)};
    gcnsim_status status = run_shader(&run.run, report, error);
    *exports = run.run.stage.exports;
    return status;
}
