// Listings that other tools print: the Radeon GPU Analyzer's in SP3's syntax, RADV's, and llvm-objdump's.
#ifndef SIM_ASSEMBLER_LISTING_H
#define SIM_ASSEMBLER_LISTING_H

#include "decoder/decoder.h"
#include "sim/assembler/assembler.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

// The encoding that a comment gives for the instruction on its line.
struct listed_encoding {
    const char *at;
    uint32_t words[MAX_INSTRUCTION_DWORDS];
    size_t size;
    bool has_address; // then it is surely an encoding, and the text may be in SP3's syntax
    struct instruction decoded;
    bool is_valid; // the words are one instruction of the target
};

// listed_encoding.c. None of these reports an error by returning false.
bool find_listed_encoding(struct assembler *assembler, struct listed_encoding *listed);
bool encodings_agree(struct assembler *assembler, const struct listed_encoding *listed, const uint32_t *words,
                     size_t size, bool is_branch);
void report_disagreement(struct assembler *assembler, const struct listed_encoding *listed);
// For text that did not assemble. If this is true, the errors since `before` have become one warning.
bool trust_encoding(struct assembler *assembler, const struct listed_encoding *listed, struct word mnemonic,
                    struct diagnostic_counts before);

#endif
