// LLVM's reader takes some text that is not YAML, and hand-written metadata relies on it. Inside braces it
// allows lists whose items start with "- ", and lines that end without their comma.
#include "sim/assembler/assembler.h"

enum { MAX_DEPTH = 63 };

struct repair {
    struct assembler *assembler;
    unsigned depth;      // of braces and brackets
    uint64_t open_lists; // a bit for each depth at which a "- " has opened a list
    char last;           // the last character that is not blank
};

static void put(struct repair *repair, char character) {
    append(repair->assembler, &repair->assembler->scratch, &character, 1);
    if (!strchr(" \t\r\n", character))
        repair->last = character;
}

static void close_list(struct repair *repair) {
    if (repair->open_lists >> repair->depth & 1)
        put(repair, ']');
    repair->open_lists &= ~(UINT64_C(1) << repair->depth);
}

// `at` is a line's first character that is not blank. Returns where to go on.
static const char *start_line(struct repair *repair, const char *at) {
    bool is_item = at[0] == '-' && at[1] == ' ';
    if (is_item && !(repair->open_lists >> repair->depth & 1)) {
        repair->open_lists |= UINT64_C(1) << repair->depth;
        put(repair, '[');
    } else if (!is_item && *at != ',') {
        close_list(repair);
    }
    if (!strchr(",:{[", repair->last) && !strchr(",}]", *at))
        put(repair, ',');
    return at + is_item;
}

// Copies a comment or a quoted string, or else one character.
static const char *copy_token(struct repair *repair, const char *at, bool follows_blank) {
    if (*at == '#' && follows_blank)
        return strchrnul(at, '\n');
    bool is_quote = (*at == '"' || *at == '\'') && strchr(",:{[-", repair->last);
    const char *end = is_quote ? at + 1 + strcspn(at + 1, (char[]){*at, '\n', '\0'}) : at;
    if (strchr("}]", *at) && repair->depth) {
        close_list(repair);
        repair->depth--;
    }
    repair->depth += strchr("{[", *at) && repair->depth < MAX_DEPTH;
    for (; at <= end && *at; at++)
        put(repair, *at == '\t' ? ' ' : *at);
    return at;
}

bool repair_yaml(struct assembler *assembler, struct word *yaml) {
    struct repair repair = {assembler, .last = ','};
    assembler->scratch.size = 0;
    bool is_line_start = true, follows_blank = true;
    for (const char *at = yaml->start; *at && !assembler->stop;) {
        bool is_blank = strchr(" \t\r\n", *at);
        if (is_line_start && repair.depth && !is_blank && *at != '#')
            at = start_line(&repair, at);
        is_line_start = *at == '\n' || (is_line_start && is_blank);
        at = copy_token(&repair, at, follows_blank);
        follows_blank = is_blank;
    }
    *yaml = (struct word){(const char *)assembler->scratch.bytes, assembler->scratch.size};
    return !assembler->stop && yaml->length;
}
