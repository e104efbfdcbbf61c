#include "sim/services/hostcall.h"

#include "sim/exec/worker.h"
#include "sim/memory/address_map.h"
#include "sim/support/error.h"
#include "sim/support/pages.h"

#include <gcnsim/marks.h>
#include <inttypes.h>

// The device library never checks for an empty free stack, so every resident wave must find a packet.
enum { PACKET_COUNT = 2 * GCNSIM_MAX_COOPERATIVE_WAVES };
enum { SERVICE_PRINTF = 2, SERVICE_DEVICE_MEMORY = 3 };
enum { CONTROL_READY = 1 };

struct packet_header {
    uint64_t next; // an index in the low bits and a tag above them; 0 ends a stack
    uint64_t lanes;
    uint32_t service;
    _Atomic uint32_t control;
};

// The layout that the device library expects.
struct hostcall_buffer {
    uint64_t headers_address, payloads_address, doorbell_address;
    uint64_t free_stack;
    _Atomic uint64_t ready_stack;
    uint64_t index_mask;
    // amd_signal_t. A signal without a mailbox raises no interrupt.
    alignas(64) struct {
        uint64_t kind, value, mailbox_address, rest[5];
    } doorbell;
    uint64_t mailbox;
    alignas(64) struct packet_header headers[PACKET_COUNT];
    uint64_t payloads[PACKET_COUNT][WAVE_LANES][SLOT_WORDS];
};

#define ADDRESS_OF(member) (ADDRESS_HOSTCALL_BUFFER + offsetof(struct hostcall_buffer, member))

static void reset_buffer(struct hostcall_buffer *buffer) {
    buffer->headers_address = ADDRESS_OF(headers);
    buffer->payloads_address = ADDRESS_OF(payloads);
    buffer->doorbell_address = ADDRESS_OF(doorbell);
    buffer->doorbell.mailbox_address = ADDRESS_OF(mailbox);
    buffer->index_mask = PACKET_COUNT - 1;
    buffer->ready_stack = 0;
    buffer->free_stack = PACKET_COUNT; // packet 0, with a tag that tells it from the end
    for (uint64_t i = 0; i < PACKET_COUNT; i++)
        buffer->headers[i].next = (i + 1) % PACKET_COUNT;
}

static void serve_memory(struct hostcall *hostcall, const struct wave *wave, uint64_t slot[SLOT_WORDS]) {
    uint64_t address = slot[0], size = slot[1];
    if (address && !heap_give_back(&hostcall->heap, address))
        note_run_finding(dispatch_of(wave), ERROR_RULE("bounds", "invalid-free"),
                         "the kernel freed 0x%" PRIx64 ", which its malloc did not give or has taken back",
                         address);
    if (address || !size)
        return;
    slot[0] = heap_take(&hostcall->heap, size);
    if (slot[0])
        fill_with_dword(hostcall->heap_memory + (slot[0] - ADDRESS_DEVICE_HEAP), 0, size, GCNSIM_POISON);
    if (!slot[0] && !hostcall->has_run_out)
        note_run_finding(dispatch_of(wave), WARNING_RULE("limit", "heap"),
                         "the device heap (%" PRIu64 " MiB) has no room for %" PRIu64
                         " bytes, so malloc gave null",
                         (hostcall->heap.size - HEAP_RECORD_SIZE) >> 20, size);
    hostcall->has_run_out |= !slot[0];
}

// Returns what gcnsim cannot execute, or NULL.
static const char *serve_packet(struct hostcall *hostcall, const struct wave *wave, uint64_t index) {
    const struct packet_header *header = &hostcall->buffer->headers[index];
    FOR_EACH_LANE (lane, header->lanes) {
        uint64_t *slot = hostcall->buffer->payloads[index][lane];
        if (header->service == SERVICE_DEVICE_MEMORY)
            serve_memory(hostcall, wave, slot);
        else if (header->service != SERVICE_PRINTF)
            return "a host call other than printf, assert, malloc and free";
        else if (!messages_take_piece(&hostcall->messages, slot))
            return "a printf host call that continues no message";
    }
    return NULL;
}

static const char *answer_doorbell(void *context, const struct wave *wave, uint32_t message) {
    struct hostcall *hostcall = context;
    struct hostcall_buffer *buffer = hostcall->buffer;
    const char *refused = NULL;
    if (!is_interrupt(message))
        return UNKNOWN_MESSAGE;
    pthread_mutex_lock(&hostcall->lock);
    uint64_t link = atomic_exchange(&buffer->ready_stack, 0);
    // The count bounds the walk, in case a stray store has made the stack circular.
    for (unsigned count = 0; link && !refused && count < PACKET_COUNT; count++) {
        uint64_t index = link % PACKET_COUNT;
        link = buffer->headers[index].next;
        refused = serve_packet(hostcall, wave, index);
        atomic_fetch_and(&buffer->headers[index].control, ~(uint32_t)CONTROL_READY);
    }
    pthread_mutex_unlock(&hostcall->lock);
    return refused;
}

static bool map_pages(struct address_space *memory, uint64_t base, size_t size, const char *label,
                      uint8_t **host) {
    if (*host)
        return true;
    struct region region = {
        .base = base, .size = size, .host = pages_allocate(size, PAGES_SPARSE), .writable = true};
    if (region.host && address_space_map(memory, region, label))
        *host = region.host;
    else
        pages_free(region.host, size);
    return *host;
}

gcnsim_status hostcall_begin(struct hostcall *hostcall, struct dispatch *dispatch, uint64_t heap_size,
                             gcnsim_error *error) {
    uint8_t *buffer = (uint8_t *)hostcall->buffer;
    if (!hostcall->heap_memory)
        hostcall->heap.size =
            HEAP_RECORD_SIZE + max_u64(min_u64(heap_size, LARGEST_HEAP_SIZE), DEFAULT_HEAP_SIZE);
    if (!map_pages(dispatch->memory, ADDRESS_DEVICE_HEAP, hostcall->heap.size, "the device heap",
                   &hostcall->heap_memory) ||
        !map_pages(dispatch->memory, ADDRESS_HOSTCALL_BUFFER, sizeof *hostcall->buffer, "the hostcall buffer",
                   &buffer))
        return fail(error, GCNSIM_ERROR, "out of memory for the kernel's host calls");
    if (!hostcall->buffer)
        pthread_mutex_init(&hostcall->lock, NULL);
    hostcall->buffer = (struct hostcall_buffer *)buffer;
    if (!hostcall->is_clean)
        reset_buffer(hostcall->buffer);
    hostcall->has_run_out = false;
    dispatch->on_message = answer_doorbell;
    dispatch->message_context = hostcall;
    return GCNSIM_OK;
}

void hostcall_release(struct hostcall *hostcall) {
    if (hostcall->buffer)
        pthread_mutex_destroy(&hostcall->lock);
    pages_free(hostcall->buffer, sizeof *hostcall->buffer);
    pages_free(hostcall->heap_memory, hostcall->heap.size);
    free(hostcall->heap.blocks.items);
}
