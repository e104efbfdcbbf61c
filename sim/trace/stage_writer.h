// Records which pixel or vertex each lane of a shader stands for, and the pictures that it drew.
#ifndef SIM_TRACE_STAGE_WRITER_H
#define SIM_TRACE_STAGE_WRITER_H

#include "sim/exec/dispatch.h"
#include "sim/trace/chunk_writer.h"

// Call these at the start and at the end of any run. They do nothing where they do not apply.
void record_stage(struct chunk_writer *file, uint64_t run, const struct dispatch *dispatch);
void record_pictures(struct chunk_writer *file, uint64_t run, const struct dispatch *dispatch);

#endif
