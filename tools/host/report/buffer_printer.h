// Prints what a kernel wrote to its buffers and images.
#ifndef HOST_REPORT_BUFFER_PRINTER_H
#define HOST_REPORT_BUFFER_PRINTER_H

#include "host/arguments/argument.h"

#include <stdio.h>

// Prints the values of a buffer that a range of bytes touches, in rows, and leaves out the middle if there
// are many. A buffer of unknown type is shown as dwords, in hex and as f32.
void print_buffer(FILE *stream, const struct argument *argument, gcnsim_range range);

// Prints the rows that a range of the image's memory touches, shortened if they are long or many.
void print_image(FILE *stream, const struct argument *argument, gcnsim_range range);

#endif
