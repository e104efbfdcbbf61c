// Submissions. Those of all queues run in the order in which they came. That satisfies their dependencies,
// since a driver submits work only after the work that it waits for.
#include "vulkan/kernel/internal.h"

#include "sim/support/clock.h"

#include <gcnsim/runtime.h>
#include <string.h>
#include <time.h>

// Linux resets a GPU whose job has made no progress for this long.
enum { HANG_SECONDS = 10 };

struct submission {
    LIST(struct indirect_buffer) buffers;
    size_t started; // how many of them
};

// The submissions that have not finished. There are none, unless the first waits for the host.
static LIST(struct submission) queue;
static struct command_processor processor;
static double waiting_since; // or 0

int manage_context(void *data) {
    static uint32_t count;
    union drm_amdgpu_ctx *request = data;
    bool is_new = request->in.op == AMDGPU_CTX_OP_ALLOC_CTX;
    memset(&request->out, 0, sizeof request->out);
    if (is_new)
        request->out.alloc.ctx_id = ++count;
    return 0;
}

static gcnsim_status check_for_hang(gcnsim_error *error) {
    if (!waiting_since)
        waiting_since = clock_seconds();
    if (clock_seconds() - waiting_since < HANG_SECONDS)
        return GCNSIM_OK;
    refuse(error,
           "the packet WAIT_REG_MEM has waited %d seconds for an event or a query that nothing has set",
           HANG_SECONDS);
    return GCNSIM_LIMIT;
}

// Runs until the submission has ended or has to wait.
static gcnsim_status advance(struct submission *submission, gcnsim_error *error) {
    while (processor.depth || submission->started < submission->buffers.count) {
        if (!processor.depth) {
            pm4_start(&processor, submission->buffers.items[submission->started++]);
            continue;
        }
        TRY(pm4_step(&processor, error));
        if (processor.is_waiting)
            return check_for_hang(error);
        waiting_since = 0;
    }
    return GCNSIM_OK;
}

// Returns false if a submission has failed.
static bool run_queue(void) {
    bool has_failed = false;
    while (queue.count) {
        gcnsim_error error = {""};
        gcnsim_status status = advance(&queue.items[0], &error);
        if (status == GCNSIM_OK && processor.is_waiting)
            break;
        if (status != GCNSIM_OK)
            kernel.options.report_failure(status, &error);
        has_failed |= status != GCNSIM_OK;
        pm4_start(&processor, (struct indirect_buffer){0});
        processor.skips_predicated = false;
        waiting_since = 0;
        for (size_t i = 0; i < queue.items[0].buffers.count; i++)
            free(queue.items[0].buffers.items[i].copy);
        free(queue.items[0].buffers.items);
        memmove(queue.items, queue.items + 1, --queue.count * sizeof *queue.items);
        kernel.finished++;
        pthread_cond_broadcast(&kernel.change);
    }
    return !has_failed;
}

void run_submissions(void) {
    run_queue();
}

bool wait_for_change(uint64_t deadline) {
    enum { SECOND = 1000000000, POLL_INTERVAL = 1000000 };
    uint64_t now = (uint64_t)(clock_seconds() * SECOND);
    if (now >= deadline)
        return false;
    // The host's writes to memory make no call, so a submission that waits for one is tried again and again.
    uint64_t end = min_u64(deadline, now + (queue.count ? POLL_INTERVAL : SECOND));
    pthread_cond_clockwait(&kernel.change, &kernel.lock, CLOCK_MONOTONIC,
                           &(struct timespec){(time_t)(end / SECOND), (long)(end % SECOND)});
    run_queue();
    return true;
}

// On gfx6 RADV frees a buffer as soon as it has submitted it, since Linux keeps it until the work has ended.
static struct indirect_buffer keep_buffer(uint64_t address, uint32_t size) {
    struct indirect_buffer buffer = {address, size / 4, NULL};
    gcnsim_buffer memory;
    if (!gcnsim_find_memory(kernel.options.simulator, address, &memory) ||
        size > memory.size - (address - memory.address))
        return buffer;
    buffer.copy = allocate(size, 1);
    memcpy(buffer.copy, (char *)memory.data + (address - memory.address), size);
    return buffer;
}

// The chunks for dependencies and lists of buffers need no work. Without a user fence, the driver asks with
// DRM_AMDGPU_WAIT_CS.
static void read_chunk(const struct drm_amdgpu_cs_chunk *chunk, struct submission *submission) {
    const struct drm_amdgpu_cs_chunk_ib *buffer = user_pointer(chunk->chunk_data);
    const struct drm_amdgpu_cs_chunk_sem *binary = user_pointer(chunk->chunk_data);
    const struct drm_amdgpu_cs_chunk_syncobj *timeline = user_pointer(chunk->chunk_data);
    size_t size = chunk->length_dw * sizeof(uint32_t);
    if (chunk->chunk_id == AMDGPU_CHUNK_ID_IB)
        LIST_PUSH(submission->buffers, keep_buffer(buffer->va_start, buffer->ib_bytes));
    for (size_t i = 0; chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_OUT && i < size / sizeof *binary; i++)
        attach_fence(binary[i].handle, 0, kernel.submitted);
    for (size_t i = 0;
         chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL && i < size / sizeof *timeline; i++)
        attach_fence(timeline[i].handle, timeline[i].point, kernel.submitted);
}

// After a failure the rest of the submission has not run, so the program is told that its device is lost.
int submit(void *data) {
    union drm_amdgpu_cs *request = data;
    const uint64_t *chunks = user_pointer(request->in.chunks);
    struct submission submission = {0};
    processor.simulator = kernel.options.simulator;
    processor.generation = kernel.chip->generation;
    processor.callbacks = kernel.options.callbacks;
    kernel.submitted++;
    for (uint32_t i = 0; i < request->in.num_chunks; i++)
        read_chunk(user_pointer(chunks[i]), &submission);
    LIST_PUSH(queue, submission);
    request->out.handle = kernel.submitted;
    return run_queue() ? 0 : ECANCELED;
}

int wait_for_submission(void *data) {
    union drm_amdgpu_wait_cs *request = data;
    uint64_t fence = min_u64(request->in.handle, kernel.submitted);
    while (fence > kernel.finished && wait_for_change(request->in.timeout))
        continue;
    request->out.status = fence > kernel.finished;
    return 0;
}
