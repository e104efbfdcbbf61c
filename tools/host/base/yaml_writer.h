// Writing YAML.
#ifndef HOST_BASE_YAML_WRITER_H
#define HOST_BASE_YAML_WRITER_H

#include <stdio.h>

// Prints the text in double quotes, on one line. A byte that is not UTF-8 becomes U+FFFD.
void print_yaml_string(FILE *stream, const char *text);

#endif
