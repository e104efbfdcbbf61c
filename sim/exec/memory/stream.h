// What one thread remembers of a memory op's addresses, to prefetch the next ones.
#ifndef SIM_EXEC_MEMORY_STREAM_H
#define SIM_EXEC_MEMORY_STREAM_H

#include <stdint.h>

enum { TRACKED_STREAMS = 64 }; // by the instruction's address

struct stream {
    uint32_t previous;    // the low bits of its last host address
    int32_t stride;       // how far that last moved
    uint32_t repeats;     // how often it kept the stride
    uintptr_t prefetched; // how far it has fetched ahead
};

#endif
