// The host's side of AMD's hostcall protocol, by which HIP kernels print and allocate.
//
// A wave takes a packet from a free stack, fills a slot for each active lane, pushes the packet on a ready
// stack, rings a doorbell with s_sendmsg, and polls for the answer. Here the ringing thread answers at once.
#ifndef SIM_SERVICES_HOSTCALL_H
#define SIM_SERVICES_HOSTCALL_H

#include "sim/exec/dispatch.h"
#include "sim/services/heap.h"
#include "sim/services/printf_messages.h"

#include <pthread.h>

// It starts as zeros. It lasts as long as its simulator, because the heap outlives a launch.
struct hostcall {
    struct hostcall_buffer *buffer; // NULL until a kernel needs it
    uint8_t *heap_memory;
    bool is_clean;        // the last launch ended, so every packet is back on the free stack
    pthread_mutex_t lock; // guards the rest
    struct heap heap;
    bool has_run_out; // of heap, in this launch
    struct messages messages;
};

// Maps the buffer and the heap on first use, and installs the dispatch's handler for s_sendmsg.
gcnsim_status hostcall_begin(struct hostcall *hostcall, struct dispatch *dispatch, uint64_t heap_size,
                             gcnsim_error *error);
void hostcall_release(struct hostcall *hostcall);

#endif
