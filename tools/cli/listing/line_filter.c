#include "cli/listing/line_filter.h"

#include "host/base/failure.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

gcnsim_status run_line_filter(const struct invocation *invocation, line_filter *filter, void *context,
                              gcnsim_error *error) {
    const char *target = option_value(invocation, "--target");
    if (!target)
        return refuse(error, "--bytes needs --target, such as gfx900");
    TRY(gcnsim_check_target(target, error));
    unsigned char chunk[1 << 16];
    // Answers go out before each wait for input, so that another program can ask line by line.
    for (ssize_t size; fflush(stdout) == 0 && (size = read(STDIN_FILENO, chunk, sizeof chunk)) != 0;) {
        if (size < 0 && errno != EINTR)
            return refuse(error, "cannot read standard input: %s", strerror(errno));
        for (ssize_t i = 0; i < size; i++)
            filter(context, target, chunk[i]);
    }
    filter(context, target, EOF);
    return GCNSIM_OK;
}
