#include "sim/check/citation.h"

#include "decoder/decoder.h"
#include "sim/check/mention.h"

#include <stdio.h>

struct citation cite_instruction(const struct dispatch *dispatch, uint64_t pc) {
    char text[INSTRUCTION_TEXT_SIZE] = "";
    struct instruction instruction;
    if (decode_at(dispatch, pc, &instruction))
        print_instruction(dispatch->target, &instruction, NULL, text);
    struct citation citation;
    snprintf(citation.text, sizeof citation.text, "'%.76s' at %.96s", text, mention_place(dispatch, pc).text);
    return citation;
}
