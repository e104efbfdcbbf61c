// LDS, scratch or one buffer. It follows the accesses of the cursor's lane until the user selects some
// memory.
#include "view/widgets.h"

#include <inttypes.h>
#include <string.h>

enum { DWORD = sizeof(uint32_t), UNKNOWN_REGION_SIZE = 1 << 16, MAX_LABEL = 24, OFFSET_CELLS = 9 };

static int bytes_per_row(const struct memory_state *memory) {
    return max_int(memory->dwords_per_row, 1) * DWORD;
}

static gcnsim_type shown_type(const struct view *view) {
    return element_type_at(view->cursor->run, (gcnsim_trace_span){view->memory.space, view->memory.base, 1});
}

static uint64_t element_index(const struct view *view, uint64_t offset) {
    return offset / element_size(shown_type(view));
}

static int offset_cells(const struct view *view) {
    return max_int(OFFSET_CELLS, snprintf(NULL, 0, "[%" PRIu64 "]", element_index(view, view->memory.size)));
}

// FORMAT_COUNT if it is to be guessed, row by row.
static enum value_format shown_format(const struct view *view) {
    return view->format == FORMAT_COUNT ? format_of_type(shown_type(view)) : view->format;
}

static void choose_region(struct view *view, gcnsim_trace_span span) {
    struct memory_state *memory = &view->memory;
    const gcnsim_trace_buffer *buffer =
        span.space == GCNSIM_SPACE_GLOBAL ? buffer_at(view->cursor->run, span.address) : NULL;
    bool is_lds = span.space == GCNSIM_SPACE_LDS && span.address < view->cursor->run->lds_size;
    memory->space = span.space;
    memory->base = buffer   ? buffer->address
                   : is_lds ? 0
                            : span.address / UNKNOWN_REGION_SIZE * UNKNOWN_REGION_SIZE;
    memory->size = buffer ? buffer->size : is_lds ? view->cursor->run->lds_size : UNKNOWN_REGION_SIZE;
    if (memory->size > UINT64_MAX - memory->base || memory->size > INT64_MAX)
        memory->size = UNKNOWN_REGION_SIZE - DWORD;
}

void show_memory_at(struct view *view, gcnsim_trace_span span) {
    choose_region(view, span);
    view->memory.current = span.address;
    view->memory.must_follow = false;
    view->scrolls[PANEL_MEMORY].must_reveal = true;
}

// Returns the step's access by the lane, or else its first access, or NULL.
static const gcnsim_access *access_of(const gcnsim_trace_step *step, uint32_t lane) {
    const gcnsim_access *first = NULL;
    for (size_t i = 0; step && i < step->access_count; i++) {
        if (!step->accesses[i].is_dropped && step->accesses[i].lane == lane)
            return &step->accesses[i];
        first = first || step->accesses[i].is_dropped ? first : &step->accesses[i];
    }
    return first;
}

static bool is_user_buffer(const gcnsim_trace_buffer *buffer) {
    return strncmp(buffer->label, "the ", strlen("the ")) != 0 && !strchr(buffer->label, '.');
}

static void follow(struct view *view) {
    const struct cursor *cursor = view->cursor;
    const gcnsim_access *access = access_of(cursor->next, cursor->lane);
    access = access ? access : access_of(cursor->previous, cursor->lane);
    if (view->selection.is_memory)
        show_memory_at(view, view->selection.span);
    else if (access)
        show_memory_at(view, (gcnsim_trace_span){access->space, access->address, access->size});
    else if (!view->memory.size && cursor->run->lds_size)
        show_memory_at(view, (gcnsim_trace_span){GCNSIM_SPACE_LDS, 0, DWORD});
    for (size_t i = 0; !view->memory.size && i < cursor->run->buffer_count; i++)
        if (is_user_buffer(&cursor->run->buffers[i]))
            show_memory_at(view,
                           (gcnsim_trace_span){GCNSIM_SPACE_GLOBAL, cursor->run->buffers[i].address, DWORD});
    view->memory.must_follow = false;
}

static void draw_region(struct view *view, struct pen *title, const char *label, gcnsim_space space,
                        uint64_t base) {
    char text[MAX_LABEL];
    // Shortens "buffer 'y'" to "y", and "the kernarg segment" to "kernarg".
    const char *quote = strchr(label, '\''), *name = quote ? quote + 1 : label;
    bool has_article = !strncmp(name, "the ", strlen("the "));
    name += has_article ? strlen("the ") : 0;
    snprintf(text, sizeof text, "%.*s", (int)strcspn(name, has_article ? " " : "'"), name);
    struct action show = {.kind = ACTION_SHOW_MEMORY,
                          .location = {.is_memory = true, .span = {space, base, DWORD}}};
    if (draw_button(view, title, text, view->memory.space == space && view->memory.base == base, show))
        set_tooltip(view, "%s, at 0x%" PRIx64, label, base);
}

// Draws a button for each of the user's buffers. If there are many, the buttons start near the current one.
// An internal buffer, such as the kernarg segment, has a button only while it is shown.
static void draw_regions(struct view *view, struct pen *title) {
    enum { FEW = 8, MOST = 32 };
    const struct memory_state *memory = &view->memory;
    const gcnsim_trace_run *run = view->cursor->run;
    const gcnsim_trace_buffer *shown =
        memory->space == GCNSIM_SPACE_GLOBAL ? buffer_at(run, memory->base) : NULL;
    if (run->lds_size)
        draw_region(view, title, "LDS", GCNSIM_SPACE_LDS, 0);
    if (memory->size && !shown && (memory->space != GCNSIM_SPACE_LDS || !run->lds_size))
        draw_region(view, title, (const char *[]){"memory", "LDS", "GDS", "scratch"}[memory->space],
                    memory->space, memory->base);
    size_t first = shown && shown - run->buffers >= FEW ? (size_t)(shown - run->buffers) - 1 : 0;
    for (size_t i = first; i < run->buffer_count && i < first + MOST; i++)
        if (is_user_buffer(&run->buffers[i]))
            draw_region(view, title, run->buffers[i].label, GCNSIM_SPACE_GLOBAL, run->buffers[i].address);
    if (shown && !is_user_buffer(shown))
        draw_region(view, title, shown->label, GCNSIM_SPACE_GLOBAL, shown->address);
}

static const gcnsim_access *access_to(const gcnsim_trace_step *step, gcnsim_trace_span span, uint32_t lane) {
    const gcnsim_access *found = NULL;
    for (size_t i = 0; step && i < step->access_count; i++)
        if (touches(&step->accesses[i], span) && (!found || step->accesses[i].lane == lane))
            found = &step->accesses[i];
    return found;
}

// Returns false if a byte is not known, or has not been read yet.
static bool value_at(const struct memory_state *memory, gcnsim_trace_span span, uint64_t *bits) {
    uint64_t offset = span.address - memory->loaded.address;
    *bits = 0;
    if (memory->loaded.space != span.space || offset >= memory->loaded.size)
        return false;
    size_t size = min_u64(memory->loaded.size - offset, span.size);
    memcpy(bits, memory->bytes + offset, size);
    return !memchr(memory->known + offset, false, size);
}

static void draw_cell(struct view *view, struct rect cell, gcnsim_trace_span span, enum value_format format) {
    struct canvas *canvas = &view->canvas;
    const struct cursor *cursor = view->cursor;
    const gcnsim_access *coming = access_to(cursor->next, span, cursor->lane),
                        *last = access_to(cursor->previous, span, cursor->lane);
    const gcnsim_trace_span *selected = &view->selection.span;
    uint64_t bits;
    if (coming)
        tint(canvas, inset(cell, scaled(canvas, 1), scaled(canvas, 1)), COLOR_CURSOR,
             coming->lane == cursor->lane ? 0.3 : 0.09);
    if (!value_at(&view->memory, span, &bits)) {
        struct pen pen = pen_in(canvas, inset(cell, scaled(canvas, 2), 0));
        print_right(&pen, COLOR_FAINT, "·");
        if (contains(cell, view->mouse_x, view->mouse_y))
            set_tooltip(view, "No recorded step of this launch touches it, so it is not known.");
        return;
    }
    draw_value(view, cell, (struct location){.is_memory = true, .lane = GCNSIM_EVERY_LANE, .span = span},
               format, bits,
               (struct marks){.is_changed = last && last->is_write && last->value_before != last->value_after,
                              .is_selected = view->selection.is_memory && selected->space == span.space &&
                                             selected->address - span.address < span.size});
}

static enum value_format format_of_row(const struct view *view, uint64_t address) {
    uint32_t dwords[GCNSIM_LANES];
    uint64_t known = 0, bits;
    if (shown_format(view) != FORMAT_COUNT)
        return shown_format(view);
    for (int i = 0; i < view->memory.dwords_per_row; i++) {
        known |=
            (uint64_t)value_at(&view->memory,
                               (gcnsim_trace_span){view->memory.space, address + DWORD * i, DWORD}, &bits)
            << i;
        dwords[i] = (uint32_t)bits;
    }
    return format_for(view, dwords, known);
}

static void draw_row(struct view *view, struct rect row, uint64_t offset) {
    const struct memory_state *memory = &view->memory;
    enum value_format format = format_of_row(view, memory->base + offset);
    struct pen label = pen_in(&view->canvas, cut_left(&row, offset_cells(view) * view->canvas.cell));
    if (memory->space == GCNSIM_SPACE_GLOBAL && buffer_at(view->cursor->run, memory->base))
        print_left(&label, COLOR_FAINT, "[%" PRIu64 "]", element_index(view, offset));
    else
        print_left(&label, COLOR_FAINT, memory->base ? "+0x%" PRIx64 : "0x%" PRIx64, offset);
    size_t size = format_size(format), count = (size_t)bytes_per_row(memory) / size;
    int width = row.width / max_int((int)count, 1);
    for (size_t i = 0; i < count && offset + i * size < memory->size; i++)
        draw_cell(view, cut_left(&row, width),
                  (gcnsim_trace_span){memory->space, memory->base + offset + i * size, size}, format);
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    struct memory_state *memory = &view->memory;
    if (memory->must_follow)
        follow(view);
    draw_regions(view, title);
    if (!memory->size) {
        draw_notice(view, body, "The run has no LDS and no buffers.");
        return;
    }
    enum value_format format = shown_format(view);
    int cells = format == FORMAT_BINARY ? 33
                : packed_count(format)  ? PACKED_CELLS * (int)packed_count(format)
                : format == FORMAT_I32  ? 12
                                        : 10;
    for (memory->dwords_per_row = 16; memory->dwords_per_row > 2; memory->dwords_per_row /= 2)
        if ((offset_cells(view) + memory->dwords_per_row * cells - 1) * view->canvas.cell <= body.width)
            break;
    uint64_t row_size = (uint64_t)bytes_per_row(memory);
    body.height = min_int(body.height, MAX_LOCATION_SIZE / (int)row_size * view->canvas.line);
    const struct scroll *scroll =
        scroll_rows(view, PANEL_MEMORY, body, (int64_t)((memory->size + row_size - 1) / row_size),
                    (int64_t)((memory->current - memory->base) / row_size));
    uint64_t offset = (uint64_t)scroll->top * row_size, size = (uint64_t)scroll->visible * row_size;
    memory->wanted =
        (gcnsim_trace_span){memory->space, memory->base + offset, min_u64(size, memory->size - offset)};
    for (int i = 0; i < scroll->visible; i++)
        draw_row(view, row_area(view, body, i), offset + (uint64_t)i * row_size);
}

static bool read_shown_bytes(struct view *view) {
    struct memory_state *memory = &view->memory;
    gcnsim_trace_span wanted = memory->wanted, loaded = memory->loaded;
    if (!wanted.size || (!memory->is_stale && wanted.space == loaded.space &&
                         wanted.address == loaded.address && wanted.size == loaded.size))
        return false;
    gcnsim_error error;
    if (!check_status(view,
                      gcnsim_trace_read_memory(debugger_trace(view->debugger), view->cursor->position, wanted,
                                               memory->bytes, memory->known, &error),
                      &error))
        memset(memory->known, false, sizeof memory->known);
    memory->loaded = wanted;
    memory->is_stale = false;
    return true;
}

static void move(struct view *view, int rows) {
    const struct memory_state *memory = &view->memory;
    uint64_t offset = (memory->current - memory->base) / DWORD * DWORD;
    if (view->selection.is_memory)
        offset += (uint64_t)(int64_t)(rows * (rows * rows > 1 ? bytes_per_row(memory) : (int)DWORD));
    if (offset < memory->size)
        select_location(view, (struct location){.is_memory = true,
                                                .lane = GCNSIM_EVERY_LANE,
                                                .span = {memory->space, memory->base + offset, DWORD}});
}

const struct panel memory_panel = {"Memory", draw, move, NULL, read_shown_bytes};
