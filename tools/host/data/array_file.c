#include "host/data/array_file.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/values.h"

#include <stdlib.h>
#include <string.h>

static gcnsim_status examine_npy(const struct file *file, struct array_file *array, gcnsim_error *error) {
    TRY(read_npy_header(file, &array->npy, error));
    struct array_form *form = &array->form;
    *form = array->npy.form;
    array->size = array->npy.data_size;
    gcnsim_type stated = array->stated_type, wanted = array->wanted_type;
    if (stated && stated != form->type && !carries_bits_of(form->type, stated) &&
        !(form->is_void && type_size(stated) == 1))
        return refuse(error, "it holds %s, not %s", form->is_void ? "single bytes" : type_name(form->type),
                      type_name(stated));
    if (!stated && form->is_void && type_size(wanted) > 1)
        return refuse(
            error, "its values are single bytes of a type that it does not name; state that, as in fp8:@%s",
            file_name(array->path));
    if (stated || (form->is_void && type_is_float(wanted))) {
        form->type = stated ? stated : wanted;
        form->is_void = form->is_bool = false;
    }
    return GCNSIM_OK;
}

static gcnsim_status examine_text(struct file *file, gcnsim_type type, struct array_file *array,
                                  gcnsim_error *error) {
    if (!type)
        return refuse(error, "the type of its numbers is not known; state it, as in f32:@%s",
                      file_name(array->path));
    if (file->size > (size_t)TEXT_LIMIT_MIB << 20)
        return refuse(error, "it has more than %d MiB, the limit for text; use a .npy file", TEXT_LIMIT_MIB);
    if (!file->is_mapped)
        TRY(map_file(file, error));
    TRY(read_text_array(file->bytes, file->size, text_separator(array->path), type, &array->text, error));
    array->form = array->text.form;
    array->size = element_count(&array->form) * type_size(type);
    return GCNSIM_OK;
}

static gcnsim_status examine_raw(const struct file *file, gcnsim_type type, struct array_file *array,
                                 gcnsim_error *error) {
    array->size = file->size;
    if (type && file->size % type_size(type))
        return refuse(error, "it is read as raw bytes, and %zu byte%s no whole number of %s values",
                      file->size, file->size == 1 ? " is" : "s are", type_name(type));
    if (type)
        array->form = (struct array_form){.type = type, .rank = 1, .shape = {file->size / type_size(type)}};
    return GCNSIM_OK;
}

gcnsim_status examine_array_file(struct file *file, struct array_file *array, gcnsim_error *error) {
    gcnsim_type type = array->stated_type ? array->stated_type : array->wanted_type;
    array->kind = is_npy(file) ? ARRAY_NPY : text_separator(array->path) ? ARRAY_TEXT : ARRAY_RAW;
    if (array->kind == ARRAY_NPY)
        return examine_npy(file, array, error);
    if (array->kind == ARRAY_TEXT)
        return examine_text(file, type, array, error);
    if (has_ending(array->path, ".npy") || has_ending(array->path, ".npz"))
        return refuse(error, "it is not a .npy file; write it with numpy.save(), or name raw bytes .bin");
    if (has_ending(array->path, ".xlsx") || has_ending(array->path, ".xls") ||
        has_ending(array->path, ".ods"))
        return refuse(error, "it is a workbook; save the sheet as .csv");
    return examine_raw(file, type, array, error);
}

gcnsim_status read_array_file(const struct file *file, const struct array_file *array, void *data,
                              gcnsim_error *error) {
    if (array->kind == ARRAY_NPY)
        return read_npy_data(file, &array->npy, data, error);
    if (array->kind == ARRAY_RAW)
        return read_file_at(file, 0, data, array->size, error);
    memcpy(data, array->text.values, array->size);
    return GCNSIM_OK;
}

void free_array_file(struct array_file *array) {
    free(array->text.values);
    array->text.values = NULL;
}

const char *file_of_spec(const char *spec) {
    if (*spec == '@')
        return spec + 1;
    char word[24];
    size_t length = strcspn(spec, ":");
    snprintf(word, sizeof word, "%.*s", (int)length, spec);
    return starts_with(spec + length, ":@") && is_type_name(word) ? spec + length + 2 : NULL;
}
