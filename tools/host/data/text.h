// Numbers as text: the .csv, .tsv and .txt files of NumPy, pandas and spreadsheets.
#ifndef HOST_DATA_TEXT_H
#define HOST_DATA_TEXT_H

#include "host/data/npy.h"

enum { TEXT_LIMIT_MIB = 1024 };

struct text_array {
    struct array_form form; // one row or one column has rank 1
    void *values;           // the caller frees them, even after a failure
    char warning[256];      // about a first value that may be a header; or empty
};

// The separator that a file of this name is written with, or 0 if the name is not a text file's.
char text_separator(const char *path);

// Messages name the line, but not the file. `usual_separator` is what text_separator gave.
gcnsim_status read_text_array(const char *bytes, size_t size, char usual_separator, gcnsim_type type,
                              struct text_array *array, gcnsim_error *error);

// Makes text that read_text_array turns into the same bits. The last axis of a shape of rank 2 or more gives
// the columns. The caller frees the text, even after a failure.
gcnsim_status write_text_array(const struct array_form *form, const void *values, char separator, char **text,
                               size_t *size, gcnsim_error *error);

#endif
