#include "debug/model/source/value_text.h"

#include "debug/model/source/variables.h"
#include "host/data/values.h"

#include <inttypes.h>

enum { MAX_TYPE_DEPTH = 16, LEAST_REPEATS = 8, MOST_READ_FOR_EACH_SHOWN = 8 };

struct printer {
    struct evaluator *evaluator;
    enum value_format format;
    size_t room, reads_left; // scalars that may still be shown, and read
    unsigned depth;
    enum absence absence; // of the first absent scalar
    bool has_present, has_other_absence;
};

struct type_text name_type(const gcnsim_source_type *type) {
    static const char *const spaces[] = {"", "local ", "region ", "private "};
    char suffix[64] = "", before[sizeof suffix];
    const char *space = "";
    for (unsigned depth = 0; type && depth < MAX_TYPE_DEPTH && !*type->name; depth++, type = type->element) {
        memcpy(before, suffix, sizeof suffix);
        if (has_elements(type)) {
            snprintf(suffix, sizeof suffix, *before == '*' ? "(%.36s)[%" PRIu64 "]" : "%.36s[%" PRIu64 "]",
                     before, type->count);
        } else if (type->kind == GCNSIM_KIND_POINTER || type->kind == GCNSIM_KIND_REFERENCE) {
            snprintf(suffix, sizeof suffix, "%c%.60s", type->kind == GCNSIM_KIND_POINTER ? '*' : '&', before);
            space = spaces[type->space];
        } else {
            break;
        }
    }
    struct type_text name;
    snprintf(name.text, sizeof name.text, "%s%.80s%s%s", space,
             !type         ? "void"
             : *type->name ? type->name
                           : "(unnamed)",
             *suffix ? " " : "", suffix);
    return name;
}

const char *absence_text(enum absence absence) {
    static const char *const texts[] = {
        [PRESENT] = "",
        [ABSENT_OPTIMISED_OUT] = "<optimized out>",
        [ABSENT_NOT_SET] = "<not set>",
        [ABSENT_LANE_OFF] = "<lane is off>",
        [ABSENT_UNRECORDED] = "<not recorded>",
        [ABSENT_BAD_ADDRESS] = "<bad address>",
        [ABSENT_OUT_OF_BOUNDS] = "<out of bounds>",
        [ABSENT_UNKNOWN_LOCATION] = "<unknown location>",
        [ABSENT_DIVISION_BY_ZERO] = "<division by zero>",
    };
    return texts[absence];
}

void format_scalar(const gcnsim_source_type *type, uint64_t bits, char text[FORMATTED_SIZE]) {
    uint64_t mask = low_bits(8 * (unsigned)type->size);
    for (size_t i = 0; type->kind == GCNSIM_KIND_ENUM && i < type->member_count; i++) {
        if (!((type->members[i].value ^ bits) & mask)) {
            snprintf(text, FORMATTED_SIZE, "%s", type->members[i].name);
            return;
        }
    }
    gcnsim_type number =
        number_type_of(type->kind == GCNSIM_KIND_ENUM && type->element ? type->element : type);
    if (number)
        format_value(number, &bits, text);
    else if (type->kind == GCNSIM_KIND_BOOL && bits <= 1)
        snprintf(text, FORMATTED_SIZE, "%s", bits ? "true" : "false");
    else
        snprintf(text, FORMATTED_SIZE, "0x%" PRIx64, bits & mask);
}

// A format shows the bits of the scalar's own size.
static void print_formatted(FILE *out, enum value_format format, const gcnsim_source_type *type,
                            uint64_t bits) {
    char text[FORMATTED_SIZE];
    unsigned width = 8 * (unsigned)type->size;
    bits &= low_bits(width);
    if (format == FORMAT_HEX || format == FORMAT_HEX64) {
        fprintf(out, "0x%" PRIx64, bits);
    } else if (format == FORMAT_BINARY) {
        fputs("0b", out);
        while (width--)
            fputc('0' + (int)(bits >> width & 1), out);
    } else if (format == FORMAT_F32 && is_real(type)) {
        format_scalar(type, bits, text);
        fputs(text, out);
    } else {
        bool is_signed = format == FORMAT_I32 || format == FORMAT_I64;
        format_bits(width > 32 ? widen_format(format) : format,
                    is_signed ? (uint64_t)sign_extend(bits, width) : bits, text);
        fputs(text, out);
    }
}

static void print_target_name(FILE *out, struct evaluator *evaluator, struct typed_value pointer) {
    struct location location;
    if (!pointer.type->element || !find_part(evaluator, target_of(evaluator, pointer), 0, &location))
        return;
    if (location.span.space != GCNSIM_SPACE_SCRATCH || pointer.type->element->size > sizeof(uint32_t))
        location.span.size = pointer.type->element->size;
    struct source_name name = name_in_source(evaluator->debugger, evaluator->position, &location);
    if (*name.text)
        fprintf(out, " <&%s>", name.text);
}

static void print_scalar(struct printer *printer, FILE *out, struct typed_value value) {
    char text[FORMATTED_SIZE];
    uint64_t bits;
    enum absence absence = read_scalar(printer->evaluator, value, &bits);
    if (absence) {
        printer->has_other_absence |= printer->absence && printer->absence != absence;
        printer->absence = printer->absence ? printer->absence : absence;
        fputs(absence_text(absence), out);
        return;
    }
    printer->has_present = true;
    if (printer->format != FORMAT_COUNT) {
        print_formatted(out, printer->format, value.type, bits);
        return;
    }
    format_scalar(value.type, bits, text);
    fputs(text, out);
    if (value.type->kind == GCNSIM_KIND_POINTER && !printer->depth)
        print_target_name(out, printer->evaluator, value);
}

static void print_value(struct printer *printer, FILE *out, struct typed_value value);

static char *text_of(struct printer *printer, struct typed_value value) {
    char *text = NULL;
    FILE *out = open_text_stream(&text, NULL);
    print_value(printer, out, value);
    fclose(out);
    return text ? text : copy_text("");
}

static bool is_full(const struct printer *printer) {
    return !printer->room || !printer->reads_left;
}

// Counts the elements from `first` on that read as `text`. They take no room.
static uint64_t count_repeats(struct printer *printer, struct typed_value array, uint64_t first,
                              const char *text, size_t room) {
    size_t room_after = printer->room;
    uint64_t count = 1;
    for (bool is_same = true; is_same && first + count < array.type->count && printer->reads_left;
         count += is_same) {
        printer->room = room;
        char *next = text_of(printer, element_of(array, first + count));
        is_same = !strcmp(next, text);
        free(next);
    }
    printer->room = room_after;
    return count;
}

static void print_elements(struct printer *printer, FILE *out, struct typed_value array) {
    for (uint64_t i = 0; i < array.type->count;) {
        if (is_full(printer)) {
            fputs("...", out);
            return;
        }
        size_t room = printer->room;
        char *text = text_of(printer, element_of(array, i));
        bool may_repeat = array.type->count - i >= LEAST_REPEATS && array.type->kind == GCNSIM_KIND_ARRAY;
        uint64_t count = may_repeat ? count_repeats(printer, array, i, text, room) : 1;
        fprintf(out, "%s%s", i ? ", " : "", text);
        if (count >= LEAST_REPEATS)
            fprintf(out, " <repeats %" PRIu64 " times>", count);
        i += count >= LEAST_REPEATS ? count : 1;
        free(text);
    }
}

// HIP's vectors are a union of a native vector and an anonymous struct of x, y and so on. That struct says
// all.
static const gcnsim_member *sole_view(const gcnsim_source_type *type) {
    for (size_t i = 0; type->kind == GCNSIM_KIND_UNION && i < type->member_count; i++) {
        const gcnsim_member *member = &type->members[i];
        if (!*member->name && member->type->kind == GCNSIM_KIND_STRUCT && member->type->size == type->size)
            return member;
    }
    return NULL;
}

// The members of a base class or an anonymous member stand among the others.
static void print_members(struct printer *printer, FILE *out, struct typed_value value, bool *is_first) {
    const gcnsim_member *only = sole_view(value.type);
    printer->depth++;
    for (const gcnsim_member *member = value.type->members;
         member < value.type->members + value.type->member_count; member++) {
        if (only && member != only)
            continue;
        if (is_full(printer) || printer->depth > MAX_TYPE_DEPTH) {
            fputs("...", out);
            break;
        }
        if (!*member->name && has_members(member->type)) {
            printer->reads_left--;
            print_members(printer, out, member_of(value, member), is_first);
        } else if (*member->name) {
            fprintf(out, "%s%s = ", *is_first ? "" : ", ", member->name);
            *is_first = false;
            print_value(printer, out, member_of(value, member));
        }
    }
    printer->depth--;
}

static void print_value(struct printer *printer, FILE *out, struct typed_value value) {
    printer->reads_left -= printer->reads_left > 0;
    if (!printer->depth)
        value = follow_reference(printer->evaluator, value);
    if (!has_members(value.type) && !has_elements(value.type)) {
        printer->room -= printer->room > 0;
        if (is_scalar(value.type))
            print_scalar(printer, out, value);
        else
            fprintf(out, "<%s>", name_type(value.type).text);
        return;
    }
    fputc('{', out);
    if (has_members(value.type)) {
        print_members(printer, out, value, &(bool){true});
    } else if (printer->depth < MAX_TYPE_DEPTH) {
        printer->depth++;
        print_elements(printer, out, value);
        printer->depth--;
    }
    fputc('}', out);
}

struct value_text format_source_value(struct evaluator *evaluator, struct typed_value value,
                                      enum value_format format, size_t most_scalars) {
    struct printer printer = {evaluator, format,  most_scalars, MOST_READ_FOR_EACH_SHOWN * most_scalars,
                              0,         PRESENT, false,        false};
    struct value_text result = {text_of(&printer, value), printer.has_present ? PRESENT : printer.absence,
                                !printer.absence};
    // What was not read may be present, unless the whole value is absent.
    bool is_all_read = !is_full(&printer) || !(has_members(value.type) || has_elements(value.type)) ||
                       (value.piece_count == 1 && value.pieces->kind == PIECE_ABSENT);
    if (result.absence && !printer.has_other_absence && is_all_read) {
        free(result.text);
        result.text = copy_text(absence_text(result.absence));
    }
    return result;
}
