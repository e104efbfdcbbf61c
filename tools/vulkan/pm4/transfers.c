// The packets that write memory: copies, fills, and the events behind fences and queries.
#include "sim/support/clock.h"
#include "vulkan/pm4/packet.h"

#include <gcnsim/marks.h>
#include <gcnsim/runtime.h>
#include <inttypes.h>
#include <string.h>

uint64_t pm4_clock(void) {
    return (uint64_t)(clock_seconds() * CLOCK_KHZ * 1000);
}

gcnsim_status reach_memory(const struct packet *packet, uint64_t address, uint64_t size, void **host) {
    gcnsim_buffer buffer;
    if (!gcnsim_find_memory(packet->processor->simulator, address, &buffer))
        refuse(packet->error, "address 0x%" PRIx64 " is in no buffer", address);
    else if (size > buffer.size - (address - buffer.address))
        refuse(packet->error, "%" PRIu64 " bytes from byte %" PRIu64 " on end past memory of %zu bytes", size,
               address - buffer.address, buffer.size);
    else
        return *host = (char *)buffer.data + (address - buffer.address), GCNSIM_OK;
    return GCNSIM_FAULT;
}

gcnsim_status read_memory(const struct packet *packet, uint64_t address, unsigned size, uint64_t *value) {
    void *host;
    TRY(reach_memory(packet, address, size, &host));
    *value = load_bytes(host, size);
    return GCNSIM_OK;
}

static gcnsim_status write_memory(const struct packet *packet, uint64_t address, const void *data,
                                  size_t size) {
    void *host;
    TRY(reach_memory(packet, address, size, &host));
    memmove(host, data, size);
    gcnsim_mark_defined(packet->processor->simulator, address, size);
    return GCNSIM_OK;
}

gcnsim_status refuse_variant(const struct packet *packet, const char *field, unsigned value) {
    refuse(packet->error, "%s %u is not implemented", field, value);
    return GCNSIM_UNSUPPORTED;
}

// The values of SRC_SEL and DST_SEL in WRITE_DATA and COPY_DATA.
enum {
    SELECT_MEMORY = 1,
    SELECT_L2 = 2,
    SELECT_IMMEDIATE = 5,
    SELECT_ASYNC_MEMORY = 5,
    SELECT_TIMESTAMP = 9
};

static gcnsim_status check_destination(const struct packet *packet) {
    unsigned select = field_at(packet, 0, 8, 4);
    bool is_memory = select == SELECT_MEMORY || select == SELECT_L2 || select == SELECT_ASYNC_MEMORY;
    return is_memory ? GCNSIM_OK : refuse_variant(packet, "DST_SEL", select);
}

gcnsim_status write_data(const struct packet *packet) {
    TRY(check_destination(packet));
    if (field_at(packet, 0, 16, 1))
        return refuse_variant(packet, "WR_ONE_ADDR", 1);
    return write_memory(packet, address_at(packet, 1), &packet->body[3],
                        (packet->count - 3) * sizeof(uint32_t));
}

gcnsim_status copy_data(const struct packet *packet) {
    unsigned source = field_at(packet, 0, 0, 4), size = field_at(packet, 0, 16, 1) ? 8 : 4;
    uint64_t value = load_bytes(&packet->body[1], sizeof value);
    TRY(check_destination(packet));
    if (source == SELECT_MEMORY || source == SELECT_L2)
        TRY(read_memory(packet, address_at(packet, 1), size, &value));
    else if (source == SELECT_TIMESTAMP)
        value = pm4_clock();
    else if (source != SELECT_IMMEDIATE)
        return refuse_variant(packet, "SRC_SEL", source);
    return write_memory(packet, address_at(packet, 3), &value, size);
}

static gcnsim_status fill_memory(const struct packet *packet, uint64_t address, uint32_t value,
                                 uint32_t size) {
    void *host;
    TRY(reach_memory(packet, address, size, &host));
    for (uint32_t done = 0; done < size; done += sizeof value)
        memcpy((char *)host + done, &value, min_u64(sizeof value, size - done));
    gcnsim_mark_defined(packet->processor->simulator, address, size);
    return GCNSIM_OK;
}

static gcnsim_status copy_memory(const struct packet *packet, uint64_t to, uint64_t from, uint32_t size) {
    struct command_processor *processor = packet->processor;
    void *source, *destination;
    TRY(reach_memory(packet, from, size, &source));
    TRY(reach_memory(packet, to, size, &destination));
    if (processor->callbacks.copy)
        processor->callbacks.copy(processor, to, from, size);
    gcnsim_mark_copied(processor->simulator, to, from, size);
    memmove(destination, source, size);
    return GCNSIM_OK;
}

// CP_DMA and DMA_DATA have the same fields, in different dwords.
struct dma_layout {
    unsigned control, source, destination, command;
};

static gcnsim_status transfer(const struct packet *packet, struct dma_layout at) {
    enum { DMA_GDS = 1, DMA_FROM_DATA = 2, DMA_TO_NOWHERE = 2 };
    unsigned from = field_at(packet, at.control, 29, 2), to = field_at(packet, at.control, 20, 2);
    uint32_t size = field_at(packet, at.command, 0, packet->processor->generation >= 9 ? 26 : 21);
    uint64_t source = address_at(packet, at.source), destination = address_at(packet, at.destination);
    if (from == DMA_GDS || to == DMA_GDS)
        return refuse_variant(packet, from == DMA_GDS ? "SRC_SEL" : "DST_SEL", DMA_GDS);
    if (field_at(packet, at.command, 26, 4))
        return refuse_variant(packet, "the address mode", field_at(packet, at.command, 26, 4));
    // A prefetch goes nowhere, or before gfx9 onto itself.
    if (!size || to == DMA_TO_NOWHERE || (from != DMA_FROM_DATA && source == destination))
        return GCNSIM_OK;
    return from == DMA_FROM_DATA ? fill_memory(packet, destination, packet->body[at.source], size)
                                 : copy_memory(packet, destination, source, size);
}

gcnsim_status cp_dma(const struct packet *packet) {
    return transfer(packet, (struct dma_layout){.control = 1, .source = 0, .destination = 2, .command = 4});
}

gcnsim_status dma_data(const struct packet *packet) {
    return transfer(packet, (struct dma_layout){.control = 0, .source = 1, .destination = 3, .command = 5});
}

// The graphics queue writes a set of counters that ends with that of compute invocations. A compute queue
// writes only that one, and newer drivers point there. Sets follow each other from the start of their memory.
static gcnsim_status write_statistics(const struct packet *packet, uint64_t address) {
    uint64_t counters[11] = {[10] = packet->processor->invocations};
    gcnsim_buffer pool;
    if (gcnsim_find_memory(packet->processor->simulator, address, &pool))
        address -= (address - pool.address) % sizeof counters;
    return write_memory(packet, address, counters, sizeof counters);
}

// An event with no address flushes a cache or waits for a stage.
gcnsim_status event_write(const struct packet *packet) {
    enum { ZPASS_DONE = 0x15, SAMPLE_PIPELINESTAT = 0x1e };
    const uint64_t no_samples = UINT64_C(1) << 63; // the top bit marks a count as valid
    unsigned event = field_at(packet, 0, 0, 6);
    if (packet->count < 3)
        return GCNSIM_OK;
    if (event == ZPASS_DONE)
        return write_memory(packet, address_at(packet, 1), &no_samples, sizeof no_samples);
    return event == SAMPLE_PIPELINESTAT ? write_statistics(packet, address_at(packet, 1))
                                        : refuse_variant(packet, "EVENT_TYPE", event);
}

// `select` is DATA_SEL, and `data` points to two dwords.
static gcnsim_status write_at_end(const struct packet *packet, uint64_t address, unsigned select,
                                  const uint32_t *data) {
    enum { DISCARD, VALUE_32, VALUE_64, TIMESTAMP, SYSTEM_TIMESTAMP };
    switch (select) {
    case DISCARD: return GCNSIM_OK;
    case VALUE_32: return write_memory(packet, address, data, sizeof(uint32_t));
    case VALUE_64: return write_memory(packet, address, data, sizeof(uint64_t));
    case TIMESTAMP:
    case SYSTEM_TIMESTAMP: return write_memory(packet, address, &(uint64_t){pm4_clock()}, sizeof(uint64_t));
    default: return refuse_variant(packet, "DATA_SEL", select);
    }
}

gcnsim_status event_write_eop(const struct packet *packet) {
    return write_at_end(packet, address_at(packet, 1), field_at(packet, 2, 29, 3), &packet->body[3]);
}

gcnsim_status release_mem(const struct packet *packet) {
    return write_at_end(packet, address_at(packet, 2), field_at(packet, 1, 29, 3), &packet->body[4]);
}

gcnsim_status event_write_eos(const struct packet *packet) {
    enum { STORE_DATA = 2 };
    unsigned command = field_at(packet, 2, 29, 3);
    return command == STORE_DATA
               ? write_memory(packet, address_at(packet, 1), &packet->body[3], sizeof(uint32_t))
               : refuse_variant(packet, "COMMAND", command);
}
