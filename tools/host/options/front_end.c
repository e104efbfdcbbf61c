#include "host/options/front_end.h"

#include "host/base/failure.h"
#include "host/base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gcnsim_status find_beside_program(const char *name, char path[PATH_MAX], gcnsim_error *error) {
    if (!realpath("/proc/self/exe", path))
        return refuse(error, "cannot find gcnsim's own folder: %s", strerror(errno));
    size_t length = (size_t)(file_name(path) - path);
    snprintf(path + length, PATH_MAX - length, "%s", name);
    return GCNSIM_OK;
}

gcnsim_status start_front_end(const struct invocation *invocation, const char *advice, gcnsim_error *error) {
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "gcnsim-%s", invocation->command->name);
    TRY(find_beside_program(name, path, error));
    // The word before them is the command's name, and makes way for the program's.
    char **words = invocation->words - 1, *command_name = *words;
    *words = name;
    execv(path, words);
    *words = command_name;
    if (errno == ENOENT)
        return refuse(error, "'%s' is missing; %s", path, advice);
    return refuse(error, "cannot run '%s': %s", path, strerror(errno));
}
