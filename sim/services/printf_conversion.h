// One conversion of OpenCL's printf: %[flags][width][.precision][vN][length]letter.
#ifndef SIM_SERVICES_PRINTF_CONVERSION_H
#define SIM_SERVICES_PRINTF_CONVERSION_H

#include "sim/support/span.h"

#include <stdio.h>

struct printf_conversion {
    char flags[6];
    int width, precision; // the precision is -1 if there is none
    unsigned components;
    unsigned integer_size; // what the length says, in bytes; 0 if there is none
    char letter;
};

// Reads what follows a percent sign. Returns where the conversion ends, or NULL if it is not a valid one.
const char *printf_conversion_read(const char *text, struct printf_conversion *conversion);
void printf_conversion_print(FILE *output, const struct printf_conversion *conversion, struct span argument);

#endif
