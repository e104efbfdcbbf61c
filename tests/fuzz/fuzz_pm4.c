// PM4 packets, which are also the only memory that they can reach. The first byte picks the generation. A
// dispatch sets a shader up from the registers and the code that they point to.
#include "tests/fuzz/harness.h"
#include "vulkan/pm4/pm4.h"

#include <assert.h>
#include <gcnsim/runtime.h>
#include <stdlib.h>
#include <string.h>

enum { BASE = 0x100, MOST_PACKETS = 2000 };

static gcnsim_status set_up_shader(struct command_processor *processor, const struct pm4_dispatch *dispatch,
                                   gcnsim_error *error) {
    static const char *const targets[] = {"gfx600", "gfx700", "gfx803", "gfx900"};
    uint64_t address = gcnsim_driver_code_address(&processor->registers, GCNSIM_STAGE_COMPUTE);
    gcnsim_buffer memory;
    assert(dispatch->grid[0] && dispatch->grid[1] && dispatch->grid[2]);
    if (!gcnsim_find_memory(processor->simulator, address, &memory))
        return GCNSIM_OK;
    const gcnsim_driver_code code = {targets[processor->generation - 6], "main",
                                     (char *)memory.data + (address - BASE),
                                     .size = memory.size - (address - BASE)};
    gcnsim_code_object *object;
    gcnsim_shader shader;
    gcnsim_binding user_data;
    assert(gcnsim_driver_code_size(&code) <= code.size);
    gcnsim_status status = gcnsim_code_object_from_driver(&code, &object, error);
    if (status == GCNSIM_OK)
        status = gcnsim_shader_from_driver(object, GCNSIM_STAGE_COMPUTE, &processor->registers, &shader,
                                           &user_data, error);
    gcnsim_code_object_close(object);
    return status == GCNSIM_OK ? GCNSIM_ERROR : status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    struct command_processor processor = {.generation = 6 + *data % 4U, .callbacks.dispatch = set_up_shader};
    gcnsim_buffer memory = {BASE, malloc(size - 1), size - 1};
    memcpy(memory.data, data + 1, memory.size);
    gcnsim_error error = {"a shader was set up"};
    if (!gcnsim_simulator_create(&processor.simulator, NULL) &&
        !gcnsim_map(processor.simulator, &memory, "packets", NULL))
        pm4_start(&processor, (struct indirect_buffer){BASE, (uint32_t)(memory.size / 4), NULL});
    for (int i = 0; i < MOST_PACKETS && processor.depth && !processor.is_waiting; i++)
        if (!succeeds(pm4_step(&processor, &error), &error))
            assert(!processor.depth);
    gcnsim_simulator_destroy(processor.simulator);
    free(memory.data);
    return 0;
}
