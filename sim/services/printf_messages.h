// HIP's printf. Each lane sends its format and arguments in pieces of up to seven 64-bit words.
#ifndef SIM_SERVICES_PRINTF_MESSAGES_H
#define SIM_SERVICES_PRINTF_MESSAGES_H

#include "sim/support/list.h"
#include "sim/support/span.h"

#include <stdio.h>

enum { SLOT_WORDS = 8, MAX_PRINTED_SIZE = 256 << 20 };
enum text_stream { STREAM_OUTPUT, STREAM_ERROR, STREAM_COUNT };

struct lane_message {
    LIST(uint64_t) words;
    bool is_open;
    size_t next_closed; // in the free list: the next one's index plus 1, or 0
};

// What one launch prints. It starts as zeros.
struct messages {
    LIST(struct lane_message) all;
    size_t first_closed;
    size_t word_count; // in open messages
    struct printed_text {
        FILE *file; // opened on first use
        char *text; // the owner takes it after messages_finish
        size_t size;
    } streams[STREAM_COUNT];
    bool has_lost_text;
};

// If `known_format` is NULL, the format comes first among the arguments.
void print_hip_message(FILE *output, const char *known_format, struct span arguments);

// Takes one piece, and leaves the answer in the slot. Returns false if the piece belongs to no message.
bool messages_take_piece(struct messages *messages, uint64_t slot[SLOT_WORDS]);

// Completes the texts, and frees all else.
void messages_finish(struct messages *messages);

#endif
