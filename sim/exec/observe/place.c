#include "sim/exec/observe/place.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_NAME = 40 };

static const char *ellipsis(const char *name) {
    return strlen(name) > LONGEST_NAME ? "..." : "";
}

static struct mention name_address(gcnsim_location location, uint64_t address) {
    struct mention mention;
    if (location.function)
        snprintf(mention.text, sizeof mention.text, "%.*s%s+0x%" PRIx64, LONGEST_NAME, location.function,
                 ellipsis(location.function), location.function_offset);
    else
        snprintf(mention.text, sizeof mention.text, "0x%" PRIx64, address);
    return mention;
}

static struct mention name_line(gcnsim_location location) {
    struct mention mention;
    const char *slash = strrchr(location.file, '/');
    const char *name = slash ? slash + 1 : location.file;
    snprintf(mention.text, sizeof mention.text, "%.*s%s:%u", LONGEST_NAME, name, ellipsis(name),
             location.line);
    return mention;
}

struct mention mention_place(const struct dispatch *dispatch, uint64_t pc) {
    uint64_t address = pc - dispatch->code_base;
    gcnsim_location location = gcnsim_locate(dispatch->object, address);
    struct mention mention = name_address(location, address);
    size_t length = strlen(mention.text);
    if (location.file && location.line)
        snprintf(mention.text + length, sizeof mention.text - length, " (%.60s)", name_line(location).text);
    return mention;
}

struct mention mention_line(const struct dispatch *dispatch, uint64_t pc) {
    uint64_t address = pc - dispatch->code_base;
    gcnsim_location location = gcnsim_locate(dispatch->object, address);
    return location.file && location.line ? name_line(location) : name_address(location, address);
}

struct mention mention_byte(const struct region *region, uint64_t address) {
    struct mention mention;
    snprintf(mention.text, sizeof mention.text, "byte %" PRIu64 " of %.48s", address - region->base,
             region->label);
    return mention;
}
