#include "host/data/npy.h"

#include "host/base/failure.h"
#include "host/data/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char magic[6] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

bool is_npy(const struct file *file) {
    char start[sizeof magic];
    gcnsim_error ignored;
    return read_file_at(file, 0, start, sizeof start, &ignored) == GCNSIM_OK &&
           !memcmp(start, magic, sizeof magic);
}

static gcnsim_status refuse_header(gcnsim_error *error) {
    return refuse(error, "its .npy header is damaged");
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

// The header is a Python dictionary with three known keys. Returns the text of a value, or "".
static const char *find_value(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    if (!found || !found[strlen(key)])
        return "";
    const char *colon = skip_spaces(found + strlen(key) + 1);
    return *colon == ':' ? skip_spaces(colon + 1) : "";
}

// ml_dtypes saves its types as void, apart from float8_e5m2. Only bfloat16 has two bytes.
static gcnsim_type type_of_code(const char *code) {
    if (!strncmp(code, "V2", 2))
        return GCNSIM_TYPE_BF16;
    if (!strncmp(code, "f1", 2))
        return GCNSIM_TYPE_BF8_OCP;
    if (!strncmp(code, "b1", 2) || !strncmp(code, "V1", 2))
        return GCNSIM_TYPE_U8;
    return find_type(code[0], (size_t)(code[1] - '0'));
}

static gcnsim_status parse_dtype(const char *text, struct npy_header *header, gcnsim_error *error) {
    if (*text == '[')
        return refuse(error, "it holds a structured array; write its bytes with array.tofile() instead");
    if (*text != '\'' && *text != '"')
        return refuse_header(error);
    const char *name = text + 1;
    int length = (int)strcspn(name, "'\"");
    const char *code = name + (length && strchr("<>|=", *name));
    header->big_endian = *name == '>';
    header->form.is_bool = code[0] == 'b' && code[1] == '1';
    header->form.is_void = code[0] == 'V' && code[1] == '1';
    if (name + length == code + 2)
        header->form.type = type_of_code(code);
    if (header->form.type == GCNSIM_TYPE_UNKNOWN)
        return refuse(error,
                      "its dtype '%.*s' is not bool or one of " TYPE_NAMES
                      "; use array.astype() or array.view()",
                      length, name);
    return GCNSIM_OK;
}

static gcnsim_status parse_shape(const char *text, struct array_form *form, gcnsim_error *error) {
    if (*text != '(')
        return refuse_header(error);
    for (text = skip_spaces(text + 1); *text != ')';) {
        if (!isdigit((unsigned char)*text) || form->rank == NPY_MAX_RANK)
            return refuse_header(error);
        char *end;
        form->shape[form->rank++] = strtoull(text, &end, 10);
        text = skip_spaces(end + (*end == 'L')); // Python 2 marks its long integers
        if (*text == ',')
            text = skip_spaces(text + 1);
        else if (*text != ')')
            return refuse_header(error);
    }
    return GCNSIM_OK;
}

static gcnsim_status parse_dictionary(const char *text, struct npy_header *header, gcnsim_error *error) {
    TRY(parse_dtype(find_value(text, "descr"), header, error));
    TRY(parse_shape(find_value(text, "shape"), &header->form, error));
    const char *order = find_value(text, "fortran_order");
    header->fortran_order = !strncmp(order, "True", 4);
    if (!header->fortran_order && strncmp(order, "False", 5) != 0)
        return refuse_header(error);
    header->data_size = type_size(header->form.type);
    for (size_t axis = 0; axis < header->form.rank; axis++)
        if (__builtin_mul_overflow(header->data_size, header->form.shape[axis], &header->data_size))
            return refuse_header(error);
    return GCNSIM_OK;
}

gcnsim_status read_npy_header(const struct file *file, struct npy_header *header, gcnsim_error *error) {
    *header = (struct npy_header){0};
    unsigned char version[2];
    TRY(read_file_at(file, sizeof magic, version, sizeof version, error));
    if (version[0] < 1 || version[0] > 3)
        return refuse(error, "it is a .npy file of version %d; gcnsim reads versions 1 to 3", version[0]);
    uint32_t length = 0;
    size_t length_offset = sizeof magic + sizeof version, length_size = version[0] == 1 ? 2 : 4;
    TRY(read_file_at(file, length_offset, &length, length_size, error));

    char text[65536];
    if (length >= sizeof text)
        return refuse_header(error);
    TRY(read_file_at(file, length_offset + length_size, text, length, error));
    text[length] = '\0';
    TRY(parse_dictionary(text, header, error));
    header->data_offset = length_offset + length_size + length;
    if (file->size - header->data_offset != header->data_size)
        return refuse(error, "it is %s: its .npy header calls for %zu bytes of data, but %zu follow",
                      file->size - header->data_offset < header->data_size ? "cut short" : "too long",
                      header->data_size, file->size - header->data_offset);
    return GCNSIM_OK;
}

// In the file the first axis varies fastest; in memory, the last.
static gcnsim_status read_transposed(const struct file *file, const struct npy_header *header, char *data,
                                     gcnsim_error *error) {
    const struct array_form *form = &header->form;
    size_t size = type_size(form->type);
    char chunk[65536];
    for (size_t at = 0; at < header->data_size; at += size) {
        if (at % sizeof chunk == 0)
            TRY(read_file_at(file, header->data_offset + at, chunk,
                             min_u64(header->data_size - at, sizeof chunk), error));
        size_t from = at / size, to = 0;
        for (size_t axis = 0; axis < form->rank; axis++) {
            to = to * form->shape[axis] + from % form->shape[axis];
            from /= form->shape[axis];
        }
        memcpy(data + to * size, chunk + at % sizeof chunk, size);
    }
    return GCNSIM_OK;
}

static void swap_bytes(char *data, size_t data_size, size_t size) {
    for (char *value = data; value < data + data_size; value += size)
        store_bytes(value, __builtin_bswap64(load_bytes(value, size)) >> (64 - 8 * size), size);
}

gcnsim_status read_npy_data(const struct file *file, const struct npy_header *header, void *data,
                            gcnsim_error *error) {
    if (header->fortran_order)
        TRY(read_transposed(file, header, data, error));
    else
        TRY(read_file_at(file, header->data_offset, data, header->data_size, error));
    if (header->big_endian)
        swap_bytes(data, header->data_size, type_size(header->form.type));
    return GCNSIM_OK;
}

// NumPy cannot load the f1 that ml_dtypes writes for float8_e5m2, so that is void too.
static char dtype_letter(const struct array_form *form) {
    if (form->is_void || type_is_small_float(form->type))
        return 'V';
    return (char)(form->is_bool ? 'b' : type_name(form->type)[0]);
}

size_t format_npy_header(const struct array_form *form, char header[NPY_MAX_WRITTEN_HEADER]) {
    enum { PREFIX = 10, ALIGNMENT = 64 };
    size_t element_size = type_size(form->type), size = PREFIX;
    size += (size_t)snprintf(header + size, NPY_MAX_WRITTEN_HEADER - size,
                             "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                             element_size == 1 ? '|' : '<', dtype_letter(form), element_size);
    for (size_t axis = 0; axis < form->rank; axis++)
        size += (size_t)snprintf(header + size, NPY_MAX_WRITTEN_HEADER - size, "%s%" PRIu64, axis ? ", " : "",
                                 form->shape[axis]);
    size +=
        (size_t)snprintf(header + size, NPY_MAX_WRITTEN_HEADER - size, "%s), }", form->rank == 1 ? "," : "");
    while ((size + 1) % ALIGNMENT)
        header[size++] = ' ';
    header[size++] = '\n';

    const unsigned char version_and_length[] = {1, 0, (size - PREFIX) & 0xff, (size - PREFIX) >> 8};
    memcpy(mempcpy(header, magic, sizeof magic), version_and_length, sizeof version_and_length);
    return size;
}
