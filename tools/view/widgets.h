// The widgets that the panels share.
#ifndef VIEW_WIDGETS_H
#define VIEW_WIDGETS_H

#include "view/view.h"

// The cells that each value of a packed format gets, with the space after it.
enum { PACKED_CELLS = 7 };

enum { COUNT_TEXT_SIZE = 32 };

// Makes a click in the area perform the action. Returns whether the mouse is over it.
bool add_hit_area(struct view *view, struct rect area, struct action action);

// Sets the status line's tooltip for this frame.
__attribute__((format(printf, 2, 3))) void set_tooltip(struct view *view, const char *format, ...);

// A button in a row of text. Nothing is drawn if it does not fit. Returns whether the mouse is over it.
bool draw_button(struct view *view, struct pen *pen, const char *text, bool is_on, struct action action);

// Sets the panel's number of rows and draws its scroll bar. If `must_reveal` is set, scrolls to row
// `current`.
const struct scroll *scroll_rows(struct view *view, enum panel_id panel, struct rect body, int64_t row_count,
                                 int64_t current);

static inline struct rect row_area(const struct view *view, struct rect body, int row) {
    return (struct rect){body.x, body.y + row * view->canvas.line, body.width, view->canvas.line};
}

// Draws a background behind a whole row of a panel.
void highlight_row(struct view *view, struct rect row, uint32_t color, double strength);

void draw_breakpoint_margin(struct view *view, struct rect area, bool is_set, struct action toggle);

void draw_notice(struct view *view, struct rect body, const char *text);

// A square of the colour, as high as the text.
void draw_swatch(struct pen *pen, const uint8_t color[PIXEL_SIZE]);

// Prints what a failed test expects of the location, if it holds a wrong value.
void draw_expectation(struct view *view, struct pen *pen, struct location location, uint64_t bits);

// How a value in a table is highlighted.
struct marks {
    bool is_off, is_changed, is_selected;
};

// A value at the right of its cell, which a click selects.
void draw_value(struct view *view, struct rect cell, struct location location, enum value_format format,
                uint64_t bits, struct marks marks);
// Makes a click in the area select the location, and shows its value as a tooltip.
void add_value_hit_area(struct view *view, struct rect area, struct location location, uint64_t bits);

// Returns the user's format, or else guesses one from the dwords whose bits are set in `lanes`.
enum value_format format_for(const struct view *view, const uint32_t *dwords, uint64_t lanes);

// A register's values at the cursor, as the user's format has them.
struct register_values {
    struct location location; // a pair, for a format of 64 bits
    enum value_format format;
    uint64_t bits[GCNSIM_LANES];
    uint64_t changed; // lanes, by the step before the cursor
};

// `step` may be NULL.
uint64_t lanes_changed_by(const gcnsim_trace_step *step, gcnsim_register reg);
void read_register_values(const struct view *view, gcnsim_register reg, struct register_values *values);

// Whether the register overlaps one of a list, such as a step's `reads` or `writes`.
bool overlaps_any(gcnsim_register reg, const gcnsim_register *list, size_t count);
bool is_selected_register(const struct view *view, gcnsim_register reg);
// Draws a register's name, highlighted if it is selected or the next instruction uses it.
void draw_register_name(struct view *view, struct rect area, gcnsim_register reg);

// "1,234,567", or "1.2M" if that is too long for the width.
const char *count_text(uint64_t count, size_t width, char text[COUNT_TEXT_SIZE]);

#endif
