// The buffer through which OpenCL kernels print, and HIP kernels under -mprintf-kind=buffered.
#ifndef SIM_SERVICES_PRINTF_BUFFER_H
#define SIM_SERVICES_PRINTF_BUFFER_H

#include <gcnsim/code_object.h>

// The size of the buffer that OpenCL's printf needs, or 0 if the file has no format strings.
size_t code_object_printf_buffer_size(const gcnsim_code_object *object);
void printf_buffer_prepare(uint8_t *buffer, size_t size);

// Formats what kernels left in the buffer. The caller frees `text`. `overflowed` says that calls were lost.
gcnsim_status printf_buffer_format(const gcnsim_code_object *object, const uint8_t *buffer, size_t size,
                                   char **text, size_t *text_size, bool *overflowed, gcnsim_error *error);

#endif
