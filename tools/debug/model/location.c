#include "debug/model/internal.h"
#include "host/data/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { DWORD = sizeof(uint32_t), MAX_TEXT = 256 };

static const struct {
    const char *name;
    gcnsim_space space;
} spaces[] = {
    {"mem", GCNSIM_SPACE_GLOBAL},      {"lds", GCNSIM_SPACE_LDS},       {"gds", GCNSIM_SPACE_GDS},
    {"scratch", GCNSIM_SPACE_SCRATCH}, {"global", GCNSIM_SPACE_GLOBAL},
};

static bool is_mask_lane(const struct location *location) {
    return !location->is_memory && !gcnsim_has_lanes(location->reg) && location->reg.count == 2 &&
           location->lane != GCNSIM_EVERY_LANE;
}

size_t location_size(const struct location *location) {
    return location->is_memory      ? location->span.size
           : is_mask_lane(location) ? DWORD
                                    : DWORD * (size_t)location->reg.count;
}

static void read_register(const struct cursor *cursor, const gcnsim_trace_state *state,
                          const struct location *location, void *bytes) {
    const uint32_t *dwords = gcnsim_trace_register(state, location->reg);
    uint32_t lane = location->lane == GCNSIM_EVERY_LANE ? cursor->lane : location->lane;
    for (size_t i = 0; i < location_size(location) / DWORD; i++) {
        uint32_t value = gcnsim_has_lanes(location->reg) ? dwords[i * GCNSIM_LANES + lane]
                         : is_mask_lane(location)        ? dwords[lane / 32] >> lane % 32 & 1
                                                         : dwords[i];
        memcpy((char *)bytes + i * DWORD, &value, DWORD);
    }
}

gcnsim_status read_location_at(struct debugger *debugger, gcnsim_trace_position position,
                               const struct location *location, void *bytes, bool *is_known,
                               gcnsim_error *error) {
    bool known[MAX_LOCATION_SIZE];
    *is_known = true;
    if (!location->is_memory) {
        const gcnsim_trace_state *state = registers_at(debugger, position);
        *is_known = state != NULL;
        if (state)
            read_register(&debugger->cursor, state, location, bytes);
        return GCNSIM_OK;
    }
    TRY(gcnsim_trace_read_memory(debugger->trace, position, location->span, bytes, known, error));
    for (size_t i = 0; i < location->span.size; i++)
        *is_known = *is_known && known[i];
    return GCNSIM_OK;
}

gcnsim_status read_location(struct debugger *debugger, const struct location *location, void *bytes,
                            bool *is_known, gcnsim_error *error) {
    return read_location_at(debugger, debugger->cursor.position, location, bytes, is_known, error);
}

const gcnsim_trace_buffer *buffer_at(const gcnsim_trace_run *run, uint64_t address) {
    for (size_t i = 0; i < run->buffer_count; i++)
        if (address - run->buffers[i].address < run->buffers[i].size)
            return &run->buffers[i];
    return NULL;
}

gcnsim_type element_type_at(const gcnsim_trace_run *run, gcnsim_trace_span span) {
    const gcnsim_trace_buffer *buffer =
        span.space == GCNSIM_SPACE_GLOBAL ? buffer_at(run, span.address) : NULL;
    return buffer ? buffer->element_type : GCNSIM_TYPE_UNKNOWN;
}

size_t element_size(gcnsim_type type) {
    return type ? type_size(type) : DWORD;
}

size_t buffer_name(const gcnsim_trace_buffer *buffer, const char **name) {
    const char *quote = strchr(buffer->label, '\'');
    if (!quote) {
        *name = "kernarg";
        return strstr(buffer->label, *name) ? strlen(*name) : 0;
    }
    *name = quote + 1;
    size_t length = 0;
    while (isalnum((unsigned char)(*name)[length]) || (*name)[length] == '_')
        length++;
    return (*name)[length] == '\'' && !isdigit((unsigned char)**name) ? length : 0;
}

const gcnsim_trace_buffer *buffer_named(const gcnsim_trace_run *run, const char *wanted, size_t length) {
    const char *name;
    for (size_t i = 0; length && i < run->buffer_count; i++)
        if (buffer_name(&run->buffers[i], &name) == length && !strncmp(name, wanted, length))
            return &run->buffers[i];
    return NULL;
}

static void name_bytes(const char *name, int length, uint64_t offset, size_t size,
                       char text[LOCATION_TEXT_SIZE]) {
    if (size == DWORD)
        snprintf(text, LOCATION_TEXT_SIZE, "mem[%.*s+%" PRIu64 "]", length, name, offset);
    else
        snprintf(text, LOCATION_TEXT_SIZE, "mem[%.*s+%" PRIu64 ",%zu]", length, name, offset, size);
}

// Names memory by its buffer. Returns false if no buffer with a usable, unique name holds it.
static bool name_in_buffer(const gcnsim_trace_run *run, gcnsim_trace_span span,
                           char text[LOCATION_TEXT_SIZE]) {
    const gcnsim_trace_buffer *buffer =
        span.space == GCNSIM_SPACE_GLOBAL ? buffer_at(run, span.address) : NULL;
    const char *name;
    int length = buffer ? (int)buffer_name(buffer, &name) : 0;
    if (!length || length > LOCATION_TEXT_SIZE / 2 || buffer_named(run, name, (size_t)length) != buffer)
        return false;
    uint64_t offset = span.address - buffer->address;
    size_t size = element_size(buffer->element_type);
    if (span.size != size || offset % size) {
        name_bytes(name, length, offset, span.size, text);
        return true;
    }
    snprintf(text, LOCATION_TEXT_SIZE, "%.*s[%" PRIu64 "]", length, name, offset / size);
    // Buffers are often named a, s or v, and a[5] is a register where the target has such.
    gcnsim_register reg;
    gcnsim_error error;
    if (gcnsim_find_register(run->target, text, &reg, &error) == GCNSIM_OK)
        name_bytes(name, length, offset, span.size, text);
    return true;
}

bool has_buffer_name(const gcnsim_trace_run *run, gcnsim_trace_span span) {
    char text[LOCATION_TEXT_SIZE];
    return name_in_buffer(run, span, text) && strncmp(text, "mem[", strlen("mem[")) != 0;
}

void name_location(const gcnsim_trace_run *run, const struct location *location,
                   char text[LOCATION_TEXT_SIZE]) {
    if (!location->is_memory) {
        int length =
            snprintf(text, LOCATION_TEXT_SIZE, "%s", gcnsim_name_register(run->target, location->reg).text);
        if (is_mask_lane(location) ||
            (gcnsim_has_lanes(location->reg) && location->lane != GCNSIM_EVERY_LANE))
            snprintf(text + length, LOCATION_TEXT_SIZE - (size_t)length, "[%u]", location->lane);
        return;
    }
    if (name_in_buffer(run, location->span, text))
        return;
    size_t space = 0;
    while (spaces[space].space != location->span.space)
        space++;
    int length =
        snprintf(text, LOCATION_TEXT_SIZE, "%s[0x%" PRIx64 "]", spaces[space].name, location->span.address);
    if (location->span.size != DWORD)
        snprintf(text + length - 1, LOCATION_TEXT_SIZE - (size_t)length, ",%zu]", location->span.size);
}

// Cuts "[...]" off the end, and gives what was inside; NULL if there is none.
static char *cut_last_brackets(char *text) {
    char *open = strrchr(text, '[');
    if (!open || open == text || text[strlen(text) - 1] != ']')
        return NULL;
    text[strlen(text) - 1] = '\0';
    *open = '\0';
    return open + 1;
}

static gcnsim_status parse_register(const struct debugger *debugger, const char *text,
                                    struct location *location, gcnsim_error *error) {
    const char *target = debugger->cursor.run->target;
    char name[MAX_TEXT];
    snprintf(name, sizeof name, "%s", text + (*text == '$'));
    *location = (struct location){.lane = GCNSIM_EVERY_LANE};
    if (gcnsim_find_register(target, name, &location->reg, error) == GCNSIM_OK)
        return GCNSIM_OK;
    const char *index = cut_last_brackets(name);
    if (!index || strlen(name) == 1)
        return GCNSIM_ERROR;
    TRY(gcnsim_find_register(target, name, &location->reg, error));
    uint64_t lane;
    if (parse_count(index, 0, GCNSIM_LANES - 1, &lane, error) != GCNSIM_OK)
        return refuse(error, "there is no lane %s; a wave has lanes 0 to %d", index, GCNSIM_LANES - 1);
    if (!gcnsim_has_lanes(location->reg) && location->reg.count != 2)
        return refuse(error, "%s has no lanes; of the scalar registers, only a pair can be a lane mask",
                      name);
    location->lane = (uint32_t)lane;
    return GCNSIM_OK;
}

static gcnsim_status add_term(const struct debugger *debugger, const char *term, bool is_negative,
                              uint64_t *sum, gcnsim_error *error) {
    const gcnsim_trace_buffer *buffer = buffer_named(debugger->cursor.run, term, strlen(term));
    uint64_t value = buffer ? buffer->address : 0;
    struct location location;
    if (isdigit((unsigned char)*term)) {
        TRY(parse_count(term, 0, UINT64_MAX, &value, error));
    } else if (!buffer) {
        TRY(parse_register(debugger, term, &location, error));
        if (location_size(&location) > sizeof value)
            return refuse(error, "%s is too wide for an address", term);
        read_register(&debugger->cursor, debugger->cursor.state, &location, &value);
    }
    *sum += is_negative ? -value : value;
    return GCNSIM_OK;
}

// Parses ADDRESS or ADDRESS,SIZE, and overwrites `text`.
static gcnsim_status parse_span(const struct debugger *debugger, gcnsim_space space, char *text,
                                struct location *location, gcnsim_error *error) {
    uint64_t size = DWORD, address = 0;
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '\0';
        TRY(parse_count(comma + 1, 1, MAX_LOCATION_SIZE, &size, error));
    }
    for (char sign = '+'; sign;) {
        size_t length = strcspn(text, "+-");
        char next_sign = text[length];
        text[length] = '\0';
        if (!length)
            return refuse(error, "an address is missing, as in lds[0x40] or *v[2:3]+4");
        TRY(add_term(debugger, text, sign == '-', &address, error));
        text += length + 1;
        sign = next_sign;
    }
    if (address > UINT64_MAX - size)
        return refuse(error, "0x%" PRIx64 " is past the end of memory", address);
    *location =
        (struct location){.is_memory = true, .lane = GCNSIM_EVERY_LANE, .span = {space, address, size}};
    return GCNSIM_OK;
}

static gcnsim_status parse_element(const gcnsim_trace_buffer *buffer, char *text, struct location *location,
                                   gcnsim_error *error) {
    const char *inside = cut_last_brackets(text);
    uint64_t index;
    TRY(parse_count(inside ? inside : text, 0, UINT64_MAX, &index, error));
    size_t size = element_size(buffer->element_type);
    if (index >= buffer->size / size)
        return refuse(error, "%s has only %" PRIu64 " %s", buffer->label, buffer->size / size,
                      buffer->element_type ? "elements" : "dwords");
    *location = (struct location){.is_memory = true,
                                  .lane = GCNSIM_EVERY_LANE,
                                  .span = {GCNSIM_SPACE_GLOBAL, buffer->address + size * index, size}};
    return GCNSIM_OK;
}

gcnsim_status parse_location(const struct debugger *debugger, const char *text, struct location *location,
                             gcnsim_error *error) {
    char word[MAX_TEXT] = "";
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        if (length == sizeof word - 1)
            return refuse(error, "'%.40s...' is too long for a register or an address", text);
        if (!isspace((unsigned char)*at))
            word[length++] = *at;
    }
    size_t name_length = strcspn(word, "[:+-,");
    char after_name = word[name_length];
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (strlen(spaces[i].name) != name_length || strncasecmp(word, spaces[i].name, name_length) != 0)
            continue;
        if (after_name == '[' && word[length - 1] == ']')
            word[length - 1] = '\0';
        else if (after_name != ':' && after_name != '+')
            continue;
        return parse_span(debugger, spaces[i].space, word + name_length + 1, location, error);
    }
    if (*word == '*' || isdigit((unsigned char)*word))
        return parse_span(debugger, GCNSIM_SPACE_GLOBAL, word + (*word == '*'), location, error);
    if (parse_register(debugger, word, location, error) == GCNSIM_OK) {
        location->reg = gcnsim_canonical_register(location->reg, debugger->cursor.run->accum_offset);
        return GCNSIM_OK;
    }
    const gcnsim_trace_buffer *buffer = buffer_named(debugger->cursor.run, word, name_length);
    if (buffer && after_name == '[')
        return parse_element(buffer, word, location, error);
    return buffer || strpbrk(word, "+-") ? parse_span(debugger, GCNSIM_SPACE_GLOBAL, word, location, error)
                                         : GCNSIM_ERROR;
}
