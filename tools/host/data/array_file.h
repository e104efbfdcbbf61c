// The values in a file of any kind: a .npy file, numbers as text, or raw bytes.
#ifndef HOST_DATA_ARRAY_FILE_H
#define HOST_DATA_ARRAY_FILE_H

#include "host/data/text.h"

struct array_file {
    // The caller sets these, and leaves the rest zero.
    const char *path;
    gcnsim_type stated_type; // as in f32:@x.csv; or unknown
    gcnsim_type wanted_type; // of whatever gets the values; or unknown

    enum { ARRAY_RAW, ARRAY_NPY, ARRAY_TEXT } kind;
    struct array_form form; // the type of raw bytes is unknown if both of the above are
    size_t size;            // of the values, in bytes
    struct npy_header npy;
    struct text_array text;
};

// Finds the form and the size. The array must be freed even if this fails.
gcnsim_status examine_array_file(struct file *file, struct array_file *array, gcnsim_error *error);

// Fills `size` bytes.
gcnsim_status read_array_file(const struct file *file, const struct array_file *array, void *data,
                              gcnsim_error *error);
void free_array_file(struct array_file *array);

// The FILE of the SPEC @FILE or TYPE:@FILE, or NULL for any other SPEC.
const char *file_of_spec(const char *spec);

#endif
