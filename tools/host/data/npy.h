// NumPy's .npy format, versions 1 to 3.
#ifndef HOST_DATA_NPY_H
#define HOST_DATA_NPY_H

#include "host/base/file.h"

#include <gcnsim/code_object.h>

enum { NPY_MAX_RANK = 64, NPY_MAX_WRITTEN_HEADER = 2048 };

struct array_form {
    gcnsim_type type;
    bool is_bool; // held as u8
    bool is_void; // bytes that name no type, as ml_dtypes saves its floats of 8 bits; held as u8
    size_t rank;
    uint64_t shape[NPY_MAX_RANK];
};

static inline size_t element_count(const struct array_form *form) {
    size_t count = 1;
    for (size_t axis = 0; axis < form->rank; axis++)
        count *= form->shape[axis];
    return count;
}

struct npy_header {
    struct array_form form;
    bool big_endian, fortran_order;
    size_t data_offset, data_size;
};

bool is_npy(const struct file *file);
gcnsim_status read_npy_header(const struct file *file, struct npy_header *header, gcnsim_error *error);

// Fills `data_size` bytes, little-endian and in C order whatever the file's own order.
gcnsim_status read_npy_data(const struct file *file, const struct npy_header *header, void *data,
                            gcnsim_error *error);

// Writes what precedes the data, and returns its size.
size_t format_npy_header(const struct array_form *form, char header[NPY_MAX_WRITTEN_HEADER]);

#endif
