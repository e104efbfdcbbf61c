// Placing and relocating. Expected values follow the table of relocations in LLVM's AMDGPUUsage.
#include "fixture.h"

// The halves of an address near here differ from those of the base, so a lost carry shows.
static const uint64_t base = 0x7fffff000;

struct placed {
    gcnsim_code_object *object;
    uint8_t *image;
};

static struct placed place(const char *name) {
    struct placed placed = {open_fixture(name), NULL};
    placed.image = calloc(code_object_image_layout(placed.object)->size, 1);
    gcnsim_error error;
    assert_int_equal(code_object_place(placed.object, base, placed.image, &error), GCNSIM_OK);
    return placed;
}

static void release(struct placed placed) {
    free(placed.image);
    gcnsim_code_object_close(placed.object);
}

static struct image_part part_named(struct placed placed, const char *name) {
    const struct image_layout *layout = code_object_image_layout(placed.object);
    for (size_t i = 0; i < layout->part_count; i++)
        if (strcmp(layout->parts[i].name, name) == 0)
            return layout->parts[i];
    fail_msg("no part is named %s", name);
    return (struct image_part){0};
}

static uint64_t read_field(struct placed placed, uint64_t address, size_t size) {
    uint64_t value = 0;
    assert_in_range(address, 0, code_object_image_layout(placed.object)->size - size);
    memcpy(&value, placed.image + address, size);
    return value;
}

static void relocatable_sections_get_addresses(void **state) {
    (void)state;
    struct placed placed = place("relocations.o");
    struct image_part text = part_named(placed, ".text"), zeros = part_named(placed, ".bss");
    struct image_part common = part_named(placed, "shared");
    assert_int_equal(text.address, 0);
    assert_true(text.executable && !text.writable);
    assert_int_equal(part_named(placed, ".text.far").address, 256);
    assert_true(zeros.writable && !zeros.executable && zeros.size == 100);
    assert_true(common.writable && common.size == 24 && common.address % 64 == 0);
    assert_int_equal(read_field(placed, part_named(placed, ".data").address, 8), 0x1122334455667788);
    release(placed);
}

static void code_is_relocated(void **state) {
    (void)state;
    struct placed placed = place("relocations.o");
    uint64_t variable = part_named(placed, ".data").address + 8;
    assert_int_equal(read_field(placed, 0, 4), 0xbf820000 + (256 - 4) / 4);
    assert_int_equal(read_field(placed, 4, 4), variable + 4 - 4);
    assert_int_equal(read_field(placed, 8, 4), 0);
    assert_int_equal(read_field(placed, 24, 8), base + variable + 8);
    assert_int_equal(read_field(placed, 32, 4), variable - 32);
    release(placed);
}

static void got_slots_hold_addresses(void **state) {
    (void)state;
    struct placed placed = place("relocations.o");
    assert_int_equal(read_field(placed, 12 + read_field(placed, 12, 8), 8),
                     base + part_named(placed, ".data").address + 8);
    assert_int_equal(read_field(placed, 20 + read_field(placed, 20, 4), 8),
                     base + part_named(placed, "shared").address);
    release(placed);
}

static void data_is_relocated(void **state) {
    (void)state;
    struct placed placed = place("relocations.o");
    uint64_t data = part_named(placed, ".data").address;
    assert_int_equal(read_field(placed, data + 16, 8), base + part_named(placed, ".bss").address + 3);
    assert_int_equal(read_field(placed, data + 24, 8), 256 - (data + 24));
    assert_int_equal(read_field(placed, data + 32, 8), 0); // weak and undefined
    assert_int_equal(read_field(placed, data + 40, 8), base + part_named(placed, "shared").address);
    release(placed);
}

// .data holds `counter`, which is 7, and then `pointer` to it.
static void linked_pointers_follow_the_base(void **state) {
    (void)state;
    struct placed placed = place("hip.hsaco");
    uint64_t data = part_named(placed, ".data").address;
    assert_int_equal(read_field(placed, data, 4), 7);
    assert_int_equal(read_field(placed, data + 8, 8), base + data);
    release(placed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(relocatable_sections_get_addresses), cmocka_unit_test(code_is_relocated),
        cmocka_unit_test(got_slots_hold_addresses),           cmocka_unit_test(data_is_relocated),
        cmocka_unit_test(linked_pointers_follow_the_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
