#include "host/base/number.h"

#include "host/base/failure.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

bool has_hex_prefix(const char *digits) {
    return !strncasecmp(digits, "0x", 2);
}

const char *parse_digits(const char *text, uint64_t *number, bool *overflows) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, has_hex_prefix(text) ? 16 : 10);
    *overflows = errno == ERANGE;
    return end;
}

gcnsim_status parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                          gcnsim_error *error) {
    static const char suffixes[] = "KMG";
    bool overflows = false;
    const char *rest = parse_digits(text, count, &overflows);
    const char *suffix = rest && *rest ? strchr(suffixes, toupper((unsigned char)*rest)) : NULL;
    if (!rest || rest[suffix != NULL])
        return refuse(error, "'%s' is not a whole number such as 64, 0x40 or 4K", text);
    unsigned shift = suffix ? 10 * (unsigned)(suffix - suffixes + 1) : 0;
    if (overflows || *count > most >> shift)
        return refuse(error, "%s is too large; the most is %" PRIu64, text, most);
    *count <<= shift;
    if (*count < least)
        return refuse(error, "%s is too small; the least is %" PRIu64, text, least);
    return GCNSIM_OK;
}
