// The source files that a listing quotes, each read once.
#ifndef CLI_LISTING_SOURCE_LINES_H
#define CLI_LISTING_SOURCE_LINES_H

#include <gcnsim/code_object.h>

struct source;

// `*sources` starts as NULL. A line that cannot be read is empty.
const char *source_line(struct source **sources, const gcnsim_location *location);
void free_sources(struct source *sources);

#endif
