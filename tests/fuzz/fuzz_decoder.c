// A byte that picks the target, then an instruction: for the decoder, the printer, and the debugger's
// questions about its inputs.
#include "tests/fuzz/harness.h"

#include <string.h>

static void check_register(gcnsim_register reg) {
    static const unsigned sizes[] = {[GCNSIM_FILE_SCALAR] = GCNSIM_TRACE_SCALARS,
                                     [GCNSIM_FILE_VECTOR] = GCNSIM_TRACE_VECTORS,
                                     [GCNSIM_FILE_ACCUMULATOR] = GCNSIM_TRACE_VECTORS,
                                     [GCNSIM_FILE_SCC] = 1,
                                     [GCNSIM_FILE_MODE] = 1};
    assert(reg.count && reg.first + reg.count <= sizes[reg.file]);
}

// Every register holds the last four bytes of the input.
static uint32_t read_register(gcnsim_register reg, uint32_t lane, void *value) {
    check_register(reg);
    assert(lane < GCNSIM_LANES);
    return *(const uint32_t *)value;
}

static void find_all_inputs(const gcnsim_execution *execution, gcnsim_register written) {
    uint32_t value = *(const uint32_t *)execution->context;
    gcnsim_place output = {.reg = {written.file, written.first + value % written.count, 1},
                           .lane = value >> 26};
    gcnsim_inputs inputs;
    gcnsim_error error = {""};
    if (!succeeds(gcnsim_find_inputs(execution, output, &inputs, &error), &error))
        return;
    for (size_t i = 0; i < inputs.count; i++)
        if (!inputs.items[i].place.is_memory)
            read_register(inputs.items[i].place.reg, inputs.items[i].place.lane, &value);
}

// printf's "(null)", which is not the operand `null` in "sext(null)".
static bool shows_null_pointer(const char *text) {
    for (const char *at = text; (at = strstr(at, "(null)")); at++)
        if (at - text < 4 || strncmp(at - 4, "sext", 4) != 0)
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint32_t value;
    if (size < sizeof value)
        return 0;
    memcpy(&value, data + size - sizeof value, sizeof value);
    gcnsim_execution execution = {pick_target(*data), data + 1, size - 1, .read = read_register,
                                  .context = &value};
    gcnsim_error error = {""};
    gcnsim_disassembly text;
    if (succeeds(gcnsim_disassemble(execution.target, execution.bytes, execution.size, &text, &error),
                 &error))
        assert(text.size >= 4 && text.size <= execution.size && strlen(text.text) < sizeof text.text - 1 &&
               !shows_null_pointer(text.text));
    gcnsim_instruction_info info;
    if (gcnsim_describe_instruction(execution.target, execution.bytes, execution.size, value, &info, &error))
        return 0;
    for (size_t i = 0; i < info.read_count; i++)
        check_register(info.reads[i]);
    for (size_t i = 0; i < info.write_count; i++) {
        check_register(info.writes[i]);
        find_all_inputs(&execution, info.writes[i]);
    }
    return 0;
}
