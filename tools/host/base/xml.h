// Printing text that may hold any bytes as XML.
#ifndef HOST_BASE_XML_H
#define HOST_BASE_XML_H

#include <stdio.h>

// `text` may be NULL.
void print_xml_text(FILE *stream, const char *text);

// With a space before it.
void print_xml_attribute(FILE *stream, const char *name, const char *value);

#endif
