#include "host/session/profiling.h"

#include "host/base/allocate.h"
#include "host/base/failure.h"
#include "host/report/profile.h"

#include <stdlib.h>

gcnsim_status start_profiling(struct profiling *profiling, const struct profile_options *options,
                              gcnsim_error *error) {
    const char *paths[PROFILE_FILE_COUNT] = {options->callgrind_path, options->lcov_path};
    if (!options->row_limit && !paths[0] && !paths[1])
        return GCNSIM_OK;
    for (size_t i = 0; i < PROFILE_FILE_COUNT; i++)
        if (paths[i])
            TRY(prepare_output(paths[i], &profiling->files[i], error));
    return gcnsim_profile_create(&profiling->profile, error);
}

static gcnsim_status write_file(struct output *file, const gcnsim_profile *profile,
                                void (*write)(FILE *, const gcnsim_profile *), gcnsim_error *error) {
    if (!file->path)
        return GCNSIM_OK;
    char *text = NULL;
    FILE *stream = open_text_stream(&text, &file->parts[0].size);
    write(stream, profile);
    fclose(stream);
    file->parts[0].data = text;
    gcnsim_status status = write_outputs(file, 1, error);
    free(text);
    return status;
}

// If nothing ran, there is nothing to say, and existing files stay.
static gcnsim_status report(struct profiling *profiling, uint64_t row_limit, json_t *json,
                            gcnsim_error *error) {
    const gcnsim_profile *profile = profiling->profile;
    if (!profile || !gcnsim_profile_code_at(profile, 0))
        return GCNSIM_OK;
    if (gcnsim_profile_is_incomplete(profile))
        return refuse(error, "out of memory for the profile");
    fflush(stdout);
    if (row_limit && json)
        add_profile_to_json(json, profile);
    else if (row_limit)
        print_profile(stderr, profile, row_limit);
    TRY(write_file(&profiling->files[0], profile, write_callgrind, error));
    return write_file(&profiling->files[1], profile, write_lcov, error);
}

gcnsim_status finish_profiling(struct profiling *profiling, uint64_t row_limit, json_t *json,
                               gcnsim_error *error) {
    gcnsim_status status = report(profiling, row_limit, json, error);
    gcnsim_profile_destroy(profiling->profile);
    for (size_t i = 0; i < PROFILE_FILE_COUNT; i++)
        free_output(&profiling->files[i]);
    *profiling = (struct profiling){0};
    return status;
}
