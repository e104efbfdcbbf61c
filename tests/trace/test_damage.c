// Truncated, corrupted and forged traces open as far as they go, or are refused. For a longer sweep, give the
// number of files to try, and a folder if the forged ones are to be kept.
#include "sim/support/bits.h"
#include "sim/trace/format.h"
#include "tests/trace/subject.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum { ROOM = 1 << 18, MOST_CHUNKS = 100 };

static struct subject subject;
static uint8_t original[ROOM], changed[ROOM];
static size_t original_size, chunks[MOST_CHUNKS], chunk_count;
static unsigned rounds = 300;
static const char *kept_folder;

static uint64_t random_below(uint64_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 32) % limit;
}

struct reading {
    bool has_opened;
    gcnsim_trace_extent extent;
    uint64_t steps, failures;
    uint32_t sums[1000]; // of each step's values
};

static struct reading whole;

static bool succeeds(struct reading *reading, gcnsim_status status) {
    if (status)
        assert_true(status == GCNSIM_ERROR && error.message[0]);
    reading->failures += status != GCNSIM_OK;
    return !status;
}

static uint32_t sum_step(const gcnsim_trace_step *step) {
    uLong sum =
        crc32(step->pc ^ step->exec ^ step->position.step, (const uint8_t *)step->text, strlen(step->text));
    for (size_t i = 0; i < step->change_count; i++) {
        unsigned size = 4 * dwords_of_number(number_of_register(step->changes[i].reg));
        sum = crc32(crc32(sum, (const uint8_t *)step->changes[i].before, size),
                    (const uint8_t *)step->changes[i].after, size);
    }
    for (size_t i = 0; i < step->access_count; i++)
        sum += step->accesses[i].address ^ step->accesses[i].value_after;
    for (size_t i = 0; i < step->read_count + step->write_count; i++)
        sum += number_of_register(step->reads[i]);
    return (uint32_t)sum;
}

static void read_wave(gcnsim_trace *trace, uint64_t number, struct reading *reading) {
    static gcnsim_trace_state state;
    gcnsim_trace_wave wave;
    uint8_t bytes[64];
    bool known[64];
    uint64_t steps[4], first;
    size_t count;
    if (!succeeds(reading, gcnsim_trace_read_wave(trace, number, &wave, &error)))
        return;
    assert_non_null(gcnsim_trace_run_at(trace, wave.run));
    assert_true(wave.index < wave.group_size && wave.index <= number && wave.first_step <= wave.end_step);
    gcnsim_trace_position middle = {number, (wave.first_step + wave.end_step) / 2}, writer;
    gcnsim_trace_span span = {number % 2 ? GCNSIM_SPACE_LDS : GCNSIM_SPACE_GLOBAL,
                              number % 2 ? 0 : subject.buffer.address, sizeof bytes};
    succeeds(reading,
             gcnsim_trace_read_state(trace, (gcnsim_trace_position){number, wave.end_step}, &state, &error));
    succeeds(reading, gcnsim_trace_read_memory(trace, middle, span, bytes, known, &error));
    succeeds(reading,
             gcnsim_trace_find_write(trace, middle, GCNSIM_TRACE_FORWARD, span, known, &writer, &error));
    succeeds(reading, gcnsim_trace_read_barriers(trace, middle, steps, COUNT_OF(steps), &count, &error));
    succeeds(reading, gcnsim_trace_find_workgroup(trace, wave.run, wave.workgroup, &first, &error));
}

static void read_run(gcnsim_trace *trace, uint64_t run, struct reading *reading) {
    const gcnsim_trace_line *lines;
    const gcnsim_trace_count *counts;
    size_t count;
    succeeds(reading, gcnsim_trace_read_counts(trace, run, &counts, &count, &error));
    if (succeeds(reading, gcnsim_trace_read_listing(trace, run, &lines, &count, &error)))
        for (size_t i = 1; i < count; i++)
            assert_true(lines[i].listing.address >= lines[i - 1].listing.address && lines[i].listing.text);
}

// With `is_honest`, each step that can be read must be as it was recorded.
static struct reading read_file(const uint8_t *bytes, size_t size, bool is_honest) {
    struct reading reading = {0};
    gcnsim_trace *trace;
    assert_int_equal(ftruncate(subject.descriptor, (off_t)size), 0);
    assert_int_equal(pwrite(subject.descriptor, bytes, size, 0), size);
    reading.has_opened = succeeds(&reading, gcnsim_trace_open(subject.path, &trace, &error));
    if (!reading.has_opened)
        return reading;
    const gcnsim_trace_summary *summary = gcnsim_trace_describe(trace);
    reading.extent = summary->extent;
    for (uint64_t order = 0; order < min_u64(summary->step_count, COUNT_OF(reading.sums)); order++) {
        gcnsim_trace_step step;
        if (!succeeds(&reading, gcnsim_trace_read_step_in_order(trace, order, &step, &error))) {
            order += 20;
            continue;
        }
        reading.steps++;
        reading.sums[order] = sum_step(&step);
        if (is_honest)
            assert_int_equal(reading.sums[order], whole.sums[order]);
    }
    for (uint64_t wave = 0; wave < min_u64(summary->wave_count, 8); wave++)
        read_wave(trace, wave, &reading);
    for (uint64_t run = 0; run < summary->run_count; run++)
        read_run(trace, run, &reading);
    gcnsim_trace_close(trace);
    return reading;
}

static int record(void **state) {
    (void)state;
    start_kernel(&subject, "gfx900", sum_kernel);
    start_recording(&subject, (gcnsim_recorder_options){.max_size = 48 << 10});
    assert_ok(launch(&subject, 100, 128));
    assert_int_equal(launch(&subject, 320, 320), GCNSIM_FAULT);
    open_recording(&subject);
    original_size = (size_t)pread(subject.descriptor, original, ROOM, 0);
    for (size_t at = TRACE_HEADER_SIZE; at < original_size - TAIL_SIZE;
         at += CHUNK_HEADER_SIZE + load_bytes(original + at + 4, 4))
        chunks[chunk_count++] = at;
    whole = read_file(original, original_size, false);
    assert_true(whole.extent == GCNSIM_TRACE_WHOLE && !whole.failures && whole.steps > 200 &&
                chunk_count > 12);
    return 0;
}

static int forget(void **state) {
    (void)state;
    finish(&subject);
    return 0;
}

static void a_longer_file_never_gives_less(void **state) {
    (void)state;
    uint64_t steps = 0;
    for (size_t size = 0; size < original_size;
         size += size < 40 ? 1 : 1 + random_below(2 * original_size / rounds + 1)) {
        struct reading reading = read_file(original, size, true);
        assert_true(reading.steps >= steps);
        assert_int_equal(reading.failures, !reading.has_opened);
        assert_true(!reading.has_opened || reading.extent == GCNSIM_TRACE_CUT_SHORT ||
                    reading.steps == whole.steps);
        steps = reading.steps;
    }
    assert_int_equal(read_file(original, original_size - 1, true).steps, whole.steps);
}

static void corruption_is_never_taken_for_data(void **state) {
    (void)state;
    unsigned partly_read = 0;
    for (unsigned round = 0; round < rounds; round++) {
        memcpy(changed, original, original_size);
        for (uint64_t left = 1 + random_below(3); left; left--)
            changed[random_below(original_size)] ^= (uint8_t)(1 + random_below(255));
        struct reading reading = read_file(changed, original_size, true);
        partly_read += reading.steps && reading.steps < whole.steps;
    }
    assert_true(partly_read > rounds / 4);
}

static void seal_header(uint8_t *header) {
    store_bytes(header + 12, crc32(0, header, 12), 4);
}

// Changes what a chunk holds, with all checksums in order. Returns false if it no longer fits in its place.
static bool forge_chunk(uint8_t *header) {
    static uint8_t content[ROOM];
    static const uint8_t edge_values[] = {0, 1, 2, 3, 0x3f, 0x7f, 0x80, 0xff};
    size_t room = load_bytes(header + 4, 4),
           size = ZSTD_decompress(content, ROOM, header + CHUNK_HEADER_SIZE, room);
    for (uint64_t left = 1 + random_below(3); left; left--) {
        size_t at = random_below(size), run = min_u64(random_below(8) ? 1 : 9, size - at);
        memset(content + at,
               random_below(2) ? edge_values[random_below(sizeof edge_values)] : content[at] + 1, run);
    }
    size_t packed = ZSTD_compress(header + CHUNK_HEADER_SIZE, room, content, size, 7);
    store_bytes(header + 4, packed, 4);
    seal_header(header);
    return !ZSTD_isError(packed);
}

static void keep_file(unsigned round) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%u.trace", kept_folder, round);
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    if (!stream)
        return;
    fwrite(changed, 1, original_size, stream);
    fclose(stream);
}

static void forged_content_is_checked(void **state) {
    (void)state;
    unsigned refused = 0;
    for (unsigned round = 0; round < 2 * rounds;) {
        size_t chunk = chunks[random_below(3) ? random_below(chunk_count) : chunk_count - 1];
        memcpy(changed, original, original_size);
        if (load_bytes(changed + chunk, 4) == CHUNK_CATALOG || !forge_chunk(changed + chunk))
            continue;
        refused += read_file(changed, original_size, false).failures > 0;
        if (kept_folder)
            keep_file(round);
        round++;
    }
    assert_true(refused > rounds / 4);
}

static void unknown_chunks_are_skipped_and_later_versions_refused(void **state) {
    (void)state;
    // The new chunk goes before the last catalog, and the index is left off.
    size_t last = chunks[chunk_count - 2], size = chunks[chunk_count - 1], added = CHUNK_HEADER_SIZE + 5;
    memcpy(changed, original, last);
    store_bytes(changed + last, FOUR_LETTERS('N', 'E', 'W', '!'), 4);
    store_bytes(changed + last + 4, 5, 8);
    seal_header(changed + last);
    memcpy(changed + last + added, original + last, size - last);
    struct reading reading = read_file(changed, size + added, true);
    assert_true(reading.extent == GCNSIM_TRACE_WHOLE && reading.steps == whole.steps);

    changed[TRACE_MAGIC_SIZE]++;
    assert_false(read_file(changed, size + added, true).has_opened);
    assert_non_null(strstr(error.message, "version 2"));
}

int main(int argc, char **argv) {
    if (argc > 1)
        rounds = (unsigned)max_u64(strtoul(argv[1], NULL, 10), rounds);
    kept_folder = argc > 2 ? argv[2] : NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_longer_file_never_gives_less),
        cmocka_unit_test(corruption_is_never_taken_for_data),
        cmocka_unit_test(forged_content_is_checked),
        cmocka_unit_test(unknown_chunks_are_skipped_and_later_versions_refused),
    };
    return cmocka_run_group_tests(tests, record, forget);
}
