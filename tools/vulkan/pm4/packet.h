// What the handlers of PM4 packets share. The layouts are those of Mesa's sid.h and pkt3.json.
#ifndef VULKAN_PM4_PACKET_H
#define VULKAN_PM4_PACKET_H

#include "host/base/failure.h"
#include "vulkan/pm4/pm4.h"

struct packet {
    struct command_processor *processor;
    const uint32_t *body; // the dwords after the header; there are at least as many as the packet's row says
    uint32_t count;
    gcnsim_error *error;
};

typedef gcnsim_status packet_handler(const struct packet *packet);

static inline uint32_t field_at(const struct packet *packet, unsigned dword, unsigned first, unsigned width) {
    return (uint32_t)bit_field(packet->body[dword], first, width);
}

// A 48-bit address in two dwords. Some packets use the upper half of the second for other fields.
static inline uint64_t address_at(const struct packet *packet, unsigned dword) {
    return (uint64_t)field_at(packet, dword + 1, 0, 16) << 32 | packet->body[dword];
}

// Finds the host memory behind a range of guest addresses, or fails with GCNSIM_FAULT.
gcnsim_status reach_memory(const struct packet *packet, uint64_t address, uint64_t size, void **host);
gcnsim_status read_memory(const struct packet *packet, uint64_t address, unsigned size, uint64_t *value);

// Fails with GCNSIM_UNSUPPORTED for a value of a field.
gcnsim_status refuse_variant(const struct packet *packet, const char *field, unsigned value);

// transfers.c
packet_handler write_data, copy_data, cp_dma, dma_data;
packet_handler event_write, event_write_eop, event_write_eos, release_mem;

#endif
