#include "sim/check/mention.h"

#include "decoder/decoder.h"
#include "sim/effects/unified_file.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_NAME = 40 };

gcnsim_register_name mention_register(const struct instruction_event *event, gcnsim_register reg) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    return gcnsim_name_register(dispatch->target->name,
                                register_as_written(event->instruction, reg, dispatch->start.accum_offset));
}

static const char *ellipsis(const char *name) {
    return strlen(name) > LONGEST_NAME ? "..." : "";
}

struct mention mention_place(const struct dispatch *dispatch, uint64_t pc) {
    struct mention mention;
    uint64_t address = pc - dispatch->code_base;
    gcnsim_location location = gcnsim_locate(dispatch->object, address);
    int length = location.function
                     ? snprintf(mention.text, sizeof mention.text, "%.*s%s+0x%" PRIx64, LONGEST_NAME,
                                location.function, ellipsis(location.function), location.function_offset)
                     : snprintf(mention.text, sizeof mention.text, "0x%" PRIx64, address);
    if (location.file && location.line) {
        const char *slash = strrchr(location.file, '/');
        const char *name = slash ? slash + 1 : location.file;
        snprintf(mention.text + length, sizeof mention.text - (size_t)length, " (%.*s%s:%u)", LONGEST_NAME,
                 name, ellipsis(name), location.line);
    }
    return mention;
}

struct mention cite_instruction(const struct dispatch *dispatch, uint64_t pc) {
    char text[INSTRUCTION_TEXT_SIZE] = "";
    struct instruction instruction;
    if (decode_at(dispatch, pc, &instruction))
        print_instruction(dispatch->target, &instruction, NULL, text);
    struct mention mention;
    snprintf(mention.text, sizeof mention.text, "'%.76s' at %.96s", text, mention_place(dispatch, pc).text);
    return mention;
}
