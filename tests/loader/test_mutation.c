// Damages each fixture at random. The file must be refused with a cause, or keep the loader's promises.
// It finds most under the sanitizers. Arguments: mutants per file, and the seed.
#include "fixture.h"
#include "sim/services/printf_buffer.h"

#include <gcnsim/listing.h>

enum { LARGEST_PLACED_IMAGE = 1 << 20 };

static unsigned long mutants_per_file = 1500;
static unsigned short seed[3] = {1};

static size_t random_below(size_t limit) {
    return (size_t)(erand48(seed) * (double)limit);
}

static void damage(struct fixture *file) {
    static const uint64_t extremes[] = {0, 1, 0x80, 0xff00, 0x7fffffff, 0xffffffff, 1ULL << 63, ~7ULL, ~0ULL};
    // Headers lie at both ends of a file.
    size_t room = file->size - 8, near_end = random_below(room < 2048 ? room : 2048);
    size_t places[] = {random_below(room), random_below(room), near_end % 128, room - near_end};
    size_t at = places[random_below(4)], width = (size_t)1 << random_below(4);
    switch (random_below(4)) {
    case 0: file->bytes[at] ^= 1U << random_below(8); break;
    case 1: file->bytes[at] = (uint8_t)random_below(256); break;
    case 2: memmove(file->bytes + at / width * width, file->bytes + random_below(room), width); break;
    default:
        memcpy(file->bytes + at / width * width, &extremes[random_below(sizeof extremes / sizeof *extremes)],
               width);
    }
}

static void check_kernel(const gcnsim_code_object *object, const gcnsim_kernel *kernel) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(kernel);
    assert_true(info->entry < code_object_image_layout(object)->size);
    for (size_t i = 0; i < info->parameter_count; i++)
        assert_true((uint64_t)info->parameters[i].offset + info->parameters[i].size <= info->kernarg_size);
    for (size_t i = 0; i < kernel->hidden_count; i++)
        assert_true(kernel->hidden[i].size <= 8 &&
                    (uint64_t)kernel->hidden[i].offset + kernel->hidden[i].size <= info->kernarg_size);
    const gcnsim_kernel *found;
    gcnsim_error error;
    if (gcnsim_find_kernel(object, info->name, &found, &error) == GCNSIM_OK)
        assert_ptr_equal(found, kernel);
}

static void check_image(const gcnsim_code_object *object) {
    const struct image_layout *layout = code_object_image_layout(object);
    uint64_t end = 0;
    for (size_t i = 0; i < layout->part_count; i++) {
        assert_true(layout->parts[i].address >= end);
        end = layout->parts[i].address + layout->parts[i].size;
        assert_true(end > layout->parts[i].address && end <= layout->size);
    }
    gcnsim_error error = {""};
    uint8_t *image =
        layout->size > 0 && layout->size <= LARGEST_PLACED_IMAGE ? calloc(layout->size, 1) : NULL;
    if (image && code_object_place(object, 1ULL << 40, image, &error) != GCNSIM_OK)
        assert_true(error.message[0]);
    free(image);
}

static void check_printf(const gcnsim_code_object *object) {
    uint32_t buffer[16] = {sizeof buffer - 8, sizeof buffer, 1 + (uint32_t)random_below(5)};
    char *text;
    size_t size;
    bool overflowed;
    gcnsim_error error;
    if (printf_buffer_format(object, (uint8_t *)buffer, sizeof buffer, &text, &size, &overflowed, &error) ==
        GCNSIM_OK)
        assert_int_equal(text[size], '\0');
    free(text);
}

static bool check_line(const gcnsim_listing_line *line, void *object) {
    assert_non_null(line->text);
    gcnsim_location location = gcnsim_locate(object, line->address);
    if (location.file)
        assert_non_null(location.directory);
    return true;
}

static bool opens_soundly(const struct fixture *file) {
    // A copy of the exact size, freed at once, lets a sanitizer see a read beyond it or after the call.
    uint8_t *copy = memcpy(malloc(file->size), file->bytes, file->size);
    gcnsim_code_object *object;
    gcnsim_error error = {""};
    gcnsim_status status = gcnsim_code_object_open(copy, file->size, NULL, &object, &error);
    free(copy);
    if (status != GCNSIM_OK) {
        assert_true(status == GCNSIM_ERROR || status == GCNSIM_UNSUPPORTED);
        assert_true(error.message[0]);
        assert_string_not_equal(error.message, "out of memory");
        return false;
    }
    for (size_t i = 0; i < gcnsim_kernel_count(object); i++)
        check_kernel(object, gcnsim_kernel_at(object, i));
    check_image(object);
    check_printf(object);
    assert_int_equal(gcnsim_list_code(object, NULL, check_line, object, &error), GCNSIM_OK);
    assert_int_equal(gcnsim_list_code(object, gcnsim_kernel_at(object, 0), check_line, object, &error),
                     GCNSIM_OK);
    gcnsim_code_object_close(object);
    return true;
}

static void survives_damage(void **state) {
    static struct fixture original, mutant;
    read_fixture(*state, &original);
    assert_true(opens_soundly(&original));
    unsigned long opened = 0;
    for (unsigned long i = 0; i < mutants_per_file; i++) {
        mutant = original;
        for (size_t count = 1 + random_below(4); count > 0; count--)
            damage(&mutant);
        if (random_below(20) == 0)
            mutant.size = 1 + random_below(mutant.size);
        opened += opens_soundly(&mutant);
    }
    assert_in_range(opened, 1, mutants_per_file - 1);
}

int main(int argc, char **argv) {
    if (argc > 1)
        mutants_per_file = strtoul(argv[1], NULL, 10);
    if (argc > 2)
        seed[1] = (unsigned short)strtoul(argv[2], NULL, 10);
#define FILE_TEST(file)                                                   \
    {                                                                     \
        .name = file, .test_func = survives_damage, .initial_state = file \
    }
    const struct CMUnitTest tests[] = {
        FILE_TEST("relocations.o"), FILE_TEST("formats.o"),          FILE_TEST("linked.hsaco"),
        FILE_TEST("debug.o"),       FILE_TEST("compressed_debug.o"), FILE_TEST("version2.o"),
        FILE_TEST("hip.hsaco"),     FILE_TEST("plain.hipfb"),        FILE_TEST("compressed.hipfb"),
        FILE_TEST("host.o"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
