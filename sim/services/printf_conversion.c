// Prints one conversion. A kernel's format is untrusted, so the C library only sees one that is rebuilt from
// checked pieces.
#include "sim/services/printf_conversion.h"

#include <ctype.h>

#include "isa/count_of.h"
#include "sim/format/scalar_float.h"

enum { MAX_WIDTH = 4096, FORMAT_SIZE = 16 };

static const char float_letters[] = "aAeEfFgG";

// Any number past the limit reads as just past it.
static int take_number(const char **text) {
    int value = 0;
    for (; isdigit((unsigned char)**text); ++*text)
        value = value > MAX_WIDTH ? value : 10 * value + (**text - '0');
    return value;
}

static unsigned take_length(const char **text) {
    static const struct {
        const char *spelling;
        unsigned size;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}, {"j", 8}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (strncmp(*text, lengths[i].spelling, strlen(lengths[i].spelling)) == 0) {
            *text += strlen(lengths[i].spelling);
            return lengths[i].size;
        }
    }
    return 0;
}

const char *printf_conversion_read(const char *text, struct printf_conversion *conversion) {
    *conversion = (struct printf_conversion){.precision = -1, .components = 1};
    for (; *text && strchr("-+ #0", *text); text++)
        if (!strchr(conversion->flags, *text))
            conversion->flags[strlen(conversion->flags)] = *text;
    conversion->width = take_number(&text);
    if (*text == '.') {
        text++;
        conversion->precision = take_number(&text);
    }
    if (*text == 'v') {
        text++;
        conversion->components = (unsigned)take_number(&text);
    }
    conversion->integer_size = take_length(&text);
    conversion->letter = *text;
    bool is_valid = *text && (strchr("diouxXcsp", *text) || strchr(float_letters, *text)) &&
                    conversion->width <= MAX_WIDTH && conversion->precision <= MAX_WIDTH &&
                    conversion->components >= 1 && conversion->components <= 16;
    return is_valid ? text + 1 : NULL;
}

static int text_width(const struct printf_conversion *conversion) {
    return strchr(conversion->flags, '-') ? -conversion->width : conversion->width;
}

static void print_integer(FILE *output, const struct printf_conversion *conversion, uint64_t bits,
                          size_t size) {
    char format[FORMAT_SIZE];
    snprintf(format, sizeof format, "%%%s*.*ll%c", conversion->flags, conversion->letter);
    if (conversion->integer_size > 0 && conversion->integer_size < size)
        size = conversion->integer_size;
    unsigned width = 8 * (unsigned)size;
    if (conversion->letter == 'd' || conversion->letter == 'i')
        fprintf(output, format, conversion->width, conversion->precision,
                (long long)sign_extend(bits, width));
    else
        fprintf(output, format, conversion->width, conversion->precision,
                (unsigned long long)(bits & low_bits(width)));
}

static void print_component(FILE *output, const struct printf_conversion *conversion, const uint8_t *bytes,
                            size_t size) {
    uint64_t bits = load_bytes(bytes, size);
    char text[sizeof "0xffffffffffffffff"];
    if (conversion->letter == 'c') {
        fprintf(output, "%*c", text_width(conversion), bytes[0]);
    } else if (conversion->letter == 'p') {
        snprintf(text, sizeof text, "0x%llx", (unsigned long long)bits);
        fprintf(output, "%*s", text_width(conversion), text);
    } else if (strchr(float_letters, conversion->letter)) {
        snprintf(text, sizeof text, "%%%s*.*%c", conversion->flags, conversion->letter);
        // The compiler stores a float as a float, although C promotes it.
        fprintf(output, text, conversion->width, conversion->precision,
                float_value(bits, 8 * (unsigned)size));
    } else {
        print_integer(output, conversion, bits, size);
    }
}

void printf_conversion_print(FILE *output, const struct printf_conversion *conversion, struct span argument) {
    if (conversion->letter == 's') {
        // The compiler copies a string literal into the buffer.
        bool is_cut = conversion->precision >= 0 && (size_t)conversion->precision < argument.size;
        fprintf(output, "%*.*s", text_width(conversion), is_cut ? conversion->precision : (int)argument.size,
                (const char *)argument.bytes);
        return;
    }
    // Three components take the room of four, and a char2 is widened to two dwords.
    size_t stride = argument.size / (conversion->components == 3 ? 4 : conversion->components);
    for (unsigned i = 0; i < conversion->components && stride > 0; i++) {
        if (i > 0)
            fputc(',', output);
        print_component(output, conversion, argument.bytes + i * stride, stride < 8 ? stride : 8);
    }
}
