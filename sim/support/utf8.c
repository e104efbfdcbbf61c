#include "sim/support/utf8.h"

size_t utf8_decode(const char *text, size_t size, uint32_t *code_point) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t first = (uint8_t)text[0];
    size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (utf8_is_continuation(text[0]) || first >= 0xf8 || length > size)
        return 0;
    uint32_t code = length == 1 ? first : first & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (!utf8_is_continuation(text[i]))
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < smallest[length] || code > 0x10ffff || is_surrogate)
        return 0;
    if (code_point)
        *code_point = code;
    return length;
}
