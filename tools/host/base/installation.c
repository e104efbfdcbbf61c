#include "host/base/installation.h"

#include "host/base/failure.h"
#include "host/base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *program_path = "/proc/self/exe";

void set_program_path(const char *path) {
    program_path = copy_text(path);
}

gcnsim_status find_beside_program(const char *name, char path[PATH_MAX], gcnsim_error *error) {
    if (!realpath(program_path, path))
        return refuse(error, "cannot find gcnsim's own folder: %s", strerror(errno));
    size_t length = (size_t)(file_name(path) - path);
    snprintf(path + length, PATH_MAX - length, "%s", name);
    return GCNSIM_OK;
}

gcnsim_status find_installed(const char *build_folder, const char *name, char path[PATH_MAX],
                             gcnsim_error *error) {
    const char *chosen = getenv("GCNSIM_LIBRARY_FOLDER"), *folders[] = {build_folder, INSTALLED_FOLDER};
    if (chosen && snprintf(path, PATH_MAX, "%s/%s", chosen, name) < PATH_MAX && access(path, R_OK) == 0)
        return GCNSIM_OK;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char relative[PATH_MAX];
        snprintf(relative, sizeof relative, "%s/%s", folders[i], name);
        TRY(find_beside_program(relative, path, error));
        if (access(path, R_OK) == 0)
            return GCNSIM_OK;
    }
    return refuse(error, "'%s' is missing", path);
}
