// Shows a draw's pictures and a wave's textures in the terminal, or saves them as PNG files.
#include "debug/model/shader/texture.h"
#include "debug/terminal/terminal.h"
#include "host/data/values.h"
#include "host/shader/exports.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

// A character stands for two square cells, one above the other.
enum { MOST_COLUMNS = 64, MOST_CELL_ROWS = 48 };

struct cell {
    unsigned color[3];
};

// The average of a square of pixels, on black. `keeps_reddest` instead keeps one wrong pixel visible.
static struct cell cell_at(const struct picture *picture, uint32_t left, uint32_t top, uint32_t side,
                           bool keeps_reddest) {
    uint64_t sums[3] = {0}, count = 0;
    const uint8_t *reddest = NULL;
    for (uint32_t y = top; y < top + side && y < picture->height; y++) {
        for (uint32_t x = left; x < left + side && x < picture->width; x++, count++) {
            const uint8_t *color = color_at(picture, x, y);
            reddest = !reddest || color[0] > reddest[0] ? color : reddest;
            for (unsigned i = 0; i < 3; i++)
                sums[i] += (unsigned)color[i] * color[3] / UINT8_MAX;
        }
    }
    struct cell cell = {{0}};
    for (unsigned i = 0; count && i < 3; i++)
        cell.color[i] = keeps_reddest ? reddest[i] : (unsigned)(sums[i] / count);
    return cell;
}

static char shade_of(struct cell upper, struct cell lower, bool is_difference) {
    static const char shades[] = " .:-=+*#%@";
    if (is_difference)
        return upper.color[0] > upper.color[1] || lower.color[0] > lower.color[1] ? 'X' : '.';
    unsigned sum = 0;
    for (unsigned i = 0; i < 3; i++)
        sum += upper.color[i] + lower.color[i];
    return shades[sum * strlen(shades) / (6 * UINT8_MAX + 1)];
}

// In colour on a terminal, and otherwise as characters.
static void print_picture(const struct picture *picture, bool is_difference) {
    uint32_t side =
        (uint32_t)max_u64((picture->width - 1) / MOST_COLUMNS, (picture->height - 1) / MOST_CELL_ROWS) + 1;
    bool has_color = isatty(STDOUT_FILENO) && !getenv("NO_COLOR");
    printf("%u by %u; a character is %u by %u\n", picture->width, picture->height, side, 2 * side);
    for (uint32_t y = 0; y < picture->height; y += 2 * side) {
        printf("%5u ", y);
        for (uint32_t x = 0; x < picture->width; x += side) {
            struct cell upper = cell_at(picture, x, y, side, is_difference);
            struct cell lower = cell_at(picture, x, y + side, side, is_difference);
            if (has_color)
                printf("\x1b[38;2;%u;%u;%u;48;2;%u;%u;%um▀", upper.color[0], upper.color[1], upper.color[2],
                       lower.color[0], lower.color[1], lower.color[2]);
            else
                putchar(shade_of(upper, lower, is_difference));
        }
        puts(has_color ? "\x1b[0m" : "");
    }
}

// Cuts a last word that ends in .png off the text, and returns it; or NULL.
static const char *cut_file_name(char *text, char path[MAX_LINE_SIZE]) {
    if (!has_ending(text, ".png"))
        return NULL;
    char *blank = strrchr(text, ' '), *start = blank ? blank + 1 : text;
    snprintf(path, MAX_LINE_SIZE, "%s", start);
    *(blank ? blank : text) = '\0';
    return path;
}

static gcnsim_status show_or_save(const struct picture *picture, const char *path, bool is_difference,
                                  gcnsim_error *error) {
    if (!path) {
        print_picture(picture, is_difference);
        return GCNSIM_OK;
    }
    TRY(write_picture(path, picture, error));
    print_safely(stdout, "%s: %u by %u\n", path, picture->width, picture->height);
    return GCNSIM_OK;
}

// Turns the picture into its difference to the expected one.
static void mark_difference(struct picture *picture, const struct expected_picture *expected) {
    struct picture_comparison comparison =
        compare_pictures(&expected->picture, picture, expected->within, picture);
    printf("%zu pixel%s more than %u/255 off", comparison.wrong, comparison.wrong == 1 ? " is" : "s are",
           expected->within);
    if (comparison.wrong)
        printf("; the worst is %u,%u", comparison.worst_x, comparison.worst_y);
    putchar('\n');
}

gcnsim_status picture_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const gcnsim_trace_stage *stage = stage_at_cursor(terminal);
    const struct expected_picture *expected = debugger_expected_picture(terminal->debugger);
    char name_room[MAX_LINE_SIZE];
    const char *path = cut_file_name(request.text, name_room), *word = cut_word(&request.text);
    struct export_name name = {main_target(stage), -1};
    bool wants_expected = !strcasecmp(word, "expected"), wants_difference = !strcasecmp(word, "difference");
    if (!stage->quad_count)
        return refuse(error, "this launch has no picture; 'pixel X,Y' goes to one that has");
    if (*request.text ||
        (*word && !wants_expected && !wants_difference && strcasecmp(word, "drawn") != 0 &&
         (!parse_export_name(word, &name) || name.channel >= 0 || name.target > GCNSIM_TARGET_MRTZ)))
        return refuse(error, "usage: picture [drawn|expected|difference|mrtN|mrtz] [FILE.png]");
    if ((wants_expected || wants_difference) && !expected->picture.pixels)
        return refuse(error, "the trace has no expected picture; only a test's has");
    if (wants_expected)
        return show_or_save(&expected->picture, path, false, error);
    if (name.target != main_target(stage) && !(stage->exported_targets >> name.target & 1))
        return refuse(error, "the trace has no picture of %s", word);
    struct picture picture;
    gcnsim_status status = paint_target(debugger_trace(terminal->debugger), terminal->cursor->wave.run,
                                        name.target, &picture, error);
    if (status == GCNSIM_OK && wants_difference)
        mark_difference(&picture, expected);
    if (status == GCNSIM_OK)
        status = show_or_save(&picture, path, wants_difference, error);
    free_picture(&picture);
    return status;
}

// `word` is a number of `info descriptors`, an image's name, or empty for the first image.
static const struct used_descriptor *find_image(const struct lane_io *io, const char *word) {
    for (size_t i = 0; i < io->descriptors.count; i++) {
        const struct used_descriptor *descriptor = &io->descriptors.items[i];
        char number[24];
        snprintf(number, sizeof number, "%zu", i + 1);
        if (descriptor->kind == GCNSIM_DESCRIBES_IMAGE &&
            (!*word || !strcmp(word, number) || !strcmp(word, descriptor->name)))
            return descriptor;
    }
    return NULL;
}

gcnsim_status texture_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    char name_room[MAX_LINE_SIZE];
    const char *path = cut_file_name(request.text, name_room), *word = cut_word(&request.text);
    const struct used_descriptor *image = find_image(debugger_lane_io(terminal->debugger), word);
    uint64_t level = 0, slice = 0;
    if (!image)
        return refuse(error, "this wave uses no %simage; 'info descriptors' lists what it uses",
                      *word ? "such " : "");
    if (*request.text)
        TRY(parse_count(cut_word(&request.text), 0, UINT32_MAX, &level, error));
    if (*request.text)
        TRY(parse_count(request.text, 0, UINT32_MAX, &slice, error));
    struct texture_data data = {0};
    struct picture picture = {0};
    size_t unknown = 0;
    print_descriptor(image);
    TRY(load_texture(terminal->debugger, &image->info, &data, error));
    gcnsim_status status = paint_texture(&data, (uint32_t)level, (uint32_t)slice, &picture, &unknown, error);
    if (unknown)
        printf("The trace has no copy of the image, so %zu texel%s that no step touched %s blank.\n", unknown,
               plural(unknown), unknown == 1 ? "is" : "are");
    if (status == GCNSIM_OK)
        status = show_or_save(&picture, path, false, error);
    free_picture(&picture);
    free_texture_data(&data);
    return status;
}
