#include "sim/check/mention.h"

#include "decoder/decoder.h"
#include "sim/effects/unified_file.h"

#include <stdio.h>

gcnsim_register_name mention_register(const struct instruction_event *event, gcnsim_register reg) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    return gcnsim_name_register(dispatch->target->name,
                                register_as_written(event->instruction, reg, dispatch->start.accum_offset));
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
