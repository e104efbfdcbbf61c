#include "sim/graphics/missing_inputs.h"

#include "sim/graphics/inputs.h"

#include <stdio.h>

#define PRINT(text, ...) snprintf(text, sizeof(text), __VA_ARGS__)

static void record_input(gcnsim_register reg, const char *content, void *context) {
    struct shader_run *run = context;
    (void)content;
    for (unsigned i = reg.first; i < reg.first + reg.count; i++) {
        if (reg.file == GCNSIM_FILE_VECTOR)
            run->stage.given_vgprs |= 1U << i;
        else
            run->stage.given_sgprs[i] =
                i >= user_sgprs_of(run->shader) || run->user_data.taken_sgprs >> i & 1;
    }
}

void record_given_registers(struct shader_run *run) {
    gcnsim_list_shader_inputs(run->shader, record_input, run);
}

struct missing_input describe_missing_sgpr(const struct stage *stage, unsigned sgpr) {
    const gcnsim_shader *shader = ((const struct shader_run *)stage)->shader;
    uint32_t count = user_sgprs_of(shader);
    struct missing_input input;
    PRINT(input.name, "s%u", sgpr);
    // LLVM does not record how many user SGPRs come before the system SGPRs, so the count may be what is
    // wrong.
    if (sgpr < count || shader->stage == GCNSIM_STAGE_VERTEX)
        PRINT(input.advice, "add s%u to 'given'", sgpr);
    else
        PRINT(input.advice, "add s%u to 'given', or raise 'user_sgprs' if it is %s now in s%u", sgpr,
              shader->stage == GCNSIM_STAGE_PIXEL ? "the primitive mask, which is"
                                                  : "a workgroup id: the first is",
              count);
    return input;
}

struct missing_input describe_missing_vgpr(const struct stage *stage, gcnsim_register reg) {
    const gcnsim_shader *shader = ((const struct shader_run *)stage)->shader;
    struct missing_input input;
    PRINT(input.name, "%c%u", reg.file == GCNSIM_FILE_VECTOR ? 'v' : 'a', reg.first);
    if (shader->stage == GCNSIM_STAGE_PIXEL && reg.first < MAX_PIXEL_VGPRS)
        PRINT(input.advice,
              "SPI_PS_INPUT_ENA 0x%x does not load it, so add it to 'input_ena' if it is an input",
              shader->input_ena);
    else if (shader->stage == GCNSIM_STAGE_VERTEX)
        PRINT(input.advice, "a vertex shader gets only its ids in v0, v1 and v3, and must load the rest");
    else
        PRINT(input.advice, "no input of a %s shader is there, so write it first",
              gcnsim_stage_name(shader->stage));
    return input;
}

struct missing_input describe_missing_attribute(unsigned attribute, unsigned channel) {
    struct missing_input input;
    PRINT(input.name, "attr%u.%c", attribute, "xyzw"[channel]);
    PRINT(input.advice, "add it to 'attributes', or export it from the vertex shader");
    return input;
}

struct missing_input describe_missing_entry(const struct stage *stage, uint32_t entry) {
    unsigned sgpr = entry / TABLE_ENTRIES, offset = entry % TABLE_ENTRIES * 4;
    struct missing_input input;
    PRINT(input.name, "byte %u of the table behind s%u", offset, sgpr);
    if (((const struct shader_run *)stage)->user_data.tables[sgpr].placement == GCNSIM_IN_TABLE_64)
        PRINT(input.advice, "add s[%u:%u]+%u to 'given'", sgpr, sgpr + 1, offset);
    else
        PRINT(input.advice, "add s%u+%u to 'given'", sgpr, offset);
    return input;
}
