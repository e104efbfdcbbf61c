// The viewer's state. Input becomes an action, the action changes the state, and each frame is drawn from the
// state alone. Drawing also records the hit areas, which say what a click does.
#ifndef VIEW_VIEW_H
#define VIEW_VIEW_H

#include "debug/model/format.h"
#include "debug/model/stepping.h"
#include "debug/model/why.h"
#include "debug/open/places.h"
#include "view/canvas.h"
#include "view/picture_state.h"
#include "view/theme.h"

enum panel_id {
    PANEL_LISTING,
    PANEL_WHY,
    PANEL_VECTORS,
    PANEL_LANES,
    PANEL_SCALARS,
    PANEL_MEMORY,
    PANEL_FINDINGS,
    PANEL_TIMELINE,
    PANEL_SOURCE,
    PANEL_VARIABLES,
    // These exist only where they apply, and have letters for keys.
    PANEL_PICTURE,
    PANEL_SHADER,
    PANEL_TEST,
    PANEL_COUNT,
    PANEL_HELP = PANEL_COUNT, // it scrolls as a panel does
};

enum action_kind {
    ACTION_NONE,
    // Moves of the cursor
    ACTION_STEP,
    ACTION_LINE, // by the line move `number`
    ACTION_CONTINUE,
    ACTION_RUN_TO, // a goal of the kind `number`, with the selection or the picked row
    ACTION_EDGE,   // of the wave
    ACTION_WAVE,
    ACTION_WORKGROUP,
    ACTION_LAUNCH,
    ACTION_HISTORY,
    ACTION_LANE,
    ACTION_SET_LANE, // `number`
    ACTION_FINDING,  // `number`
    ACTION_SCRUB,    // wave `number`, at `across`
    ACTION_WHY_NODE, // `number`
    ACTION_VALUE,    // `location` at step `number`
    ACTION_FRAGMENT, // item `number`
    ACTION_TEST_ROW, // `number`
    ACTION_NEXT_FAILURE,
    // Those of the Picture panel
    ACTION_PIXEL,        // under the mouse
    ACTION_SHOW_TARGET,  // `number`
    ACTION_SHOW_TEXTURE, // descriptor `number`
    ACTION_NEXT_PICTURE,
    ACTION_LEVEL, // the next, or the next slice if `number` is 1
    ACTION_CHANNELS,
    // The rest
    ACTION_SELECT,          // `location`; if it is selected already, go to its writer
    ACTION_PICK_ROW,        // `number`; twice runs to it
    ACTION_PICK_LINE,       // `number`; twice runs to it
    ACTION_SELECT_VARIABLE, // `variable`; if it is selected already, go to its last change
    ACTION_FRAME,           // `number`
    ACTION_NEXT_FRAME,
    ACTION_BREAKPOINT,
    ACTION_BREAKPOINT_ON_LINE, // `number`
    ACTION_BREAKPOINT_AT,      // row `number`
    ACTION_WATCH,
    ACTION_FOLD,        // why node `number`
    ACTION_SHOW_MEMORY, // `location`
    ACTION_FORMAT,
    ACTION_ZOOM_TIME,
    ACTION_ZOOM_TEXT,
    ACTION_FOCUS, // panel `number`
    ACTION_NEXT_PANEL,
    ACTION_ENLARGE,
    ACTION_MOVE, // `number` rows in the panel that has the focus
    ACTION_PAGE,
    ACTION_ENTER,
    ACTION_SCROLL, // panel `number`, to `down`
    ACTION_PROMPT,
    ACTION_HELP,
    ACTION_ESCAPE,
    ACTION_QUIT,
};

struct action {
    enum action_kind kind;
    uint64_t number;
    bool is_reversed;
    struct location location;
    const gcnsim_variable *variable;
    double across, down; // the mouse's position within the hit area, from 0 to 1
    bool is_double_click, is_drag;
};

struct hit_area {
    struct rect area;
    struct action action;
};

struct scroll {
    struct rect area;  // of the whole panel in the last frame; empty if it was not shown
    int64_t top;       // the first row shown
    int64_t row_count; // these two as last drawn
    int visible;
    bool must_reveal; // the next frame scrolls to the panel's current row
};

enum { MAX_HISTORY = 128, MAX_PROMPT = 200, MAX_TIMELINE_ROWS = 64, MAX_BARS = 2048 };

// A selection in terms of the source. Its text is empty if a register or memory is selected instead.
struct selected_expression {
    char text[MAX_PROMPT];
    const gcnsim_variable *variable; // if the text is just its name
};

struct bookmark {
    const gcnsim_trace *trace;
    gcnsim_trace_position position;
    uint32_t lane;
    struct location selection;
    struct selected_expression expression;
};

struct why_state {
    struct why tree;
    LIST(uint8_t) flags; // how each node is shown
    size_t current;
    gcnsim_error problem; // why an expression has no tree
    bool is_stale;        // the tree is rebuilt when the viewer is idle
};

struct source_state {
    const gcnsim_trace_source *file; // or NULL
    uint32_t picked_line;
    size_t followed_row;            // the listing's picked row when the line was last picked
    uint32_t first_line, last_line; // of the selected frame's function
};

struct variable_row {
    enum { VARIABLE_ROW_FRAME, VARIABLE_ROW_EXPRESSION, VARIABLE_ROW_VARIABLE } kind;
    struct frame frame;
    size_t frame_number;
    const gcnsim_variable *variable;
    struct answer answer;
    bool has_changed;
};

struct variables_state {
    LIST(struct variable_row) rows;
    size_t current;
    uint64_t wave, step; // with `lane`, what the rows were read for
    uint32_t lane;
    bool is_stale;
};

// The selected expression in each lane.
struct lane_texts {
    struct answer answers[GCNSIM_LANES];
    size_t count; // 0, or all lanes
    bool is_stale;
};

struct memory_state {
    gcnsim_space space;
    uint64_t base, size; // of the buffer, or of the whole space
    uint64_t current;    // the address to keep visible
    bool must_follow;    // the cursor has moved
    int dwords_per_row;
    gcnsim_trace_span wanted, loaded;
    bool is_stale;
    uint8_t bytes[MAX_LOCATION_SIZE];
    bool known[MAX_LOCATION_SIZE];
};

// One wave's row of the timeline. Each bar covers an equal share of the visible steps.
struct timeline_row {
    uint64_t wave;
    double first, span;
    int bar_count, filled; // bars from `filled` on have not been read yet
    uint64_t next_barrier;
    struct {
        uint8_t lanes;
        bool has_barrier;
        uint64_t pc;
    } bars[MAX_BARS];
};

struct timeline_state {
    double first, span; // in steps, as last drawn
    bool is_zoomed;
    struct rect track;
    uint64_t first_wave; // with `row_count`, the visible waves
    int row_count;
    struct timeline_row rows[MAX_TIMELINE_ROWS];
};

struct view {
    struct debug_session *session;
    struct debugger *debugger;
    const struct cursor *cursor;
    uint64_t followed_recording; // with `followed_run`, what the panels were last updated for
    const gcnsim_trace_run *followed_run;
    struct listing listing;          // the model's listing, without source rows that repeat an instruction
    bool has_source, has_debug_info; // of the cursor's run; assembly text does not count as source
    struct frame frame;              // the selected one
    size_t frame_number;
    struct canvas canvas;
    struct rect status_area;
    int text_zoom; // steps of size that the user has added
    bool wants_to_quit;

    // A register is selected in all lanes, and the cursor's lane picks the value. Until the user selects
    // something, the selection follows what the instructions write.
    struct location selection;
    struct selected_expression expression;
    bool is_following;
    gcnsim_register shown_vector; // the last that was selected
    enum value_format format;     // FORMAT_COUNT for a guess from the values
    size_t picked_row, picked_finding;
    int picked_shader_row, picked_test_row;       // the latter is -1 until the user has been to one
    uint64_t followed_launch, followed_simulator; // of `followed_run`, which may be gone with its trace
    bool has_shader_io, has_images;               // the run has instructions for them

    enum panel_id focus, lower_panel; // a small window shows only the listing and `lower_panel`
    enum panel_id machine_panel;      // beside source, the panels of registers and memory share one place
    bool is_enlarged, shows_help, shows_prompt;
    struct scroll scrolls[PANEL_COUNT + 1];
    struct why_state why;
    struct source_state source;
    struct variables_state variables;
    struct lane_texts lane_texts;
    struct memory_state memory;
    struct timeline_state timeline;
    struct picture_state picture;
    struct bookmark history[MAX_HISTORY];
    size_t history_count, history_at;

    char prompt[MAX_PROMPT], message[sizeof(gcnsim_error)], tooltip[sizeof(gcnsim_error)];
    uint32_t message_color;
    int mouse_x, mouse_y;
    LIST(struct hit_area) hit_areas;
    struct hit_area dragged;

    // `should_pause` is polled during deferred loading, and `should_cancel` during a search that the user
    // started.
    interrupt_callback *should_pause, *should_cancel;
    void *interrupt_context;
};

struct panel {
    const char *name;
    // `title` is the rest of the title row, after the panel's name.
    void (*draw)(struct view *view, struct pen *title, struct rect body);
    void (*move)(struct view *view, int rows);
    void (*enter)(struct view *view); // or NULL
    // May be NULL. Reads from the trace what the last frame deferred, and returns whether there was anything.
    bool (*load_deferred)(struct view *view);
};

extern const struct panel listing_panel, why_panel, vectors_panel, lanes_panel, scalars_panel, memory_panel,
    findings_panel, timeline_panel, source_panel, variables_panel, picture_panel, shader_panel, test_panel;
extern const struct panel *const panels[PANEL_COUNT];

static inline uint32_t severity_color(const gcnsim_finding *finding) {
    return finding->severity == GCNSIM_SEVERITY_ERROR ? COLOR_ERROR : COLOR_WARNING;
}

static inline bool has_expression(const struct view *view) {
    return view->expression.text[0];
}

// actions.c

void perform_action(struct view *view, struct action action);
void select_location(struct view *view, struct location location);
// Makes the panels show a location, and leaves any selected expression as it is.
void show_location(struct view *view, struct location location);
void toggle_breakpoint_at(struct view *view, const struct code_addresses *addresses);
// Without a subject, the selection follows the instructions again.
void select_subject(struct view *view, struct subject subject);
// Returns the selection, with the cursor's lane filled in for a vector register.
struct location selected_value(const struct view *view);
__attribute__((format(printf, 3, 4))) void show_message(struct view *view, uint32_t color, const char *format,
                                                        ...);
// Shows the message of a call that failed. Returns whether it succeeded.
bool check_status(struct view *view, gcnsim_status status, const gcnsim_error *error);

// expression.c

// `variable` may be NULL.
gcnsim_status select_expression(struct view *view, const char *text, const gcnsim_variable *variable,
                                gcnsim_error *error);
void click_variable(struct view *view, const gcnsim_variable *variable);
// Updates the selected location after the cursor or the frame has changed.
void follow_expression(struct view *view);
// These two are for a selected expression.
gcnsim_status ask_selection(struct view *view, uint32_t lane, size_t most_scalars, struct answer *answer,
                            gcnsim_error *error);
gcnsim_status watch_selection(struct view *view, struct breakpoint *watch, gcnsim_error *error);
void toggle_expression_watchpoint(struct view *view);
void toggle_line_breakpoint(struct view *view);
void choose_frame(struct view *view, uint64_t number);

// moves.c

void move_cursor(struct view *view, struct action action);
// Updates the panels after the cursor has moved.
void follow_cursor(struct view *view);
// Take a bookmark before a jump and keep it afterwards. If the cursor has moved, undo then returns to it.
struct bookmark bookmark_here(const struct view *view);
void keep_bookmark(struct view *view, struct bookmark bookmark);
gcnsim_status go_to_workgroup(struct view *view, const uint32_t workgroup[3], gcnsim_error *error);
// Returns the most severe finding at the cursor, or NULL.
const gcnsim_finding *finding_at_cursor(const struct cursor *cursor);

// pictures.c

const gcnsim_trace_stage *shown_stage(const struct view *view);
bool find_cursor_pixel(const struct view *view, struct pixel *pixel);
// A bit for each export target that has a picture.
uint32_t shown_targets(const struct view *view);
bool is_shown_image(const struct view *view, const struct used_descriptor *descriptor);
void reset_pictures(struct view *view, bool is_same_launch);
bool load_pictures(struct view *view);
void free_pictures(struct picture_state *state);
gcnsim_status go_to_shown_pixel(struct view *view, struct pixel pixel, gcnsim_error *error);
// Moves to a neighbouring pixel. In a texture, it chooses another slice or level.
void move_in_picture(struct view *view, int across, int down);
void perform_picture_action(struct view *view, struct action action);

// input.c

enum key {
    KEY_LEFT = 0x100,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_TEXT_LARGER,
    KEY_TEXT_SMALLER,
    KEY_ESCAPE = '\x1b',
};

// A key is a small letter, another byte or an `enum key`.
void press_key(struct view *view, int key, bool has_shift);
// A capital letter has Shift.
void type_text(struct view *view, const char *text);
// Presses the keys of --keys, each after a complete frame. `keys` may be NULL.
void press_keys(struct view *view, const char *keys);
void press_button(struct view *view, bool has_shift, bool is_double_click);
void drag_mouse(struct view *view);
void scroll_wheel(struct view *view, int down, int across);

// prompt.c

void run_prompt(struct view *view);

// frame.c

enum { MIN_WIDTH = 640, MIN_HEIGHT = 400 };

// Resizes the canvas and picks a font size. `scale` is the display's pixel density, where 1 is 96 dpi.
gcnsim_status fit_canvas(struct view *view, int width, int height, double scale, gcnsim_error *error);
// Whether the panel has anything to show for the cursor's run.
bool panel_applies(const struct view *view, enum panel_id id);
// A bit for each of the panels that share one place, under tabs.
unsigned machine_panels(const struct view *view);
void draw_frame(struct view *view);
// Draws and loads until nothing is deferred.
void draw_complete_frame(struct view *view);
// Returns whether anything was read, so that the frame must be drawn again.
bool load_deferred(struct view *view);

// bars.c

void draw_header(struct view *view, struct rect area);
// Returns the part of the message that did not fit.
const char *draw_status(struct view *view, struct rect area);
enum { POSITION_TEXT_SIZE = 320 };
void describe_position(const struct view *view, char text[POSITION_TEXT_SIZE]);

// keys.c

// ACTION_NONE for a key that means nothing.
struct action action_of_key(int key, bool has_shift);
void draw_key_bar(struct view *view, struct rect area);
void draw_help(struct view *view, struct rect area);

// panels/

// Sets the view's `listing` to that of the cursor's run, and notes whether that has source.
void copy_listing(struct view *view);
void draw_effect(struct view *view, struct rect area, const struct listing_row *current);
// Updates the Source and Variables panels after the cursor or the selected frame has changed.
void follow_frame(struct view *view);
void pick_line(struct view *view, uint32_t line);
// Finds the code of the picked line, or of the next one that has any. Returns false if there is none.
bool find_picked_line(const struct view *view, struct code_addresses *addresses, gcnsim_error *error);
// These free what points into the trace.
void forget_variables(struct view *view);
void forget_lane_texts(struct view *view);
void fold_why_node(struct view *view, size_t node);
void go_to_why_node(struct view *view, size_t index);
int count_test_rows(const struct view *view);
// Puts a row of the Test panel into the status line.
void show_test_row(struct view *view, size_t index);
gcnsim_status go_to_test_row(struct view *view, size_t index, gcnsim_error *error);
size_t next_test_row(struct view *view, int direction);
void show_memory_at(struct view *view, gcnsim_trace_span span);
// Zooms by `factor` about a point of the track, where `across` runs from 0 at the left to 1 at the right.
void zoom_timeline(struct view *view, double factor, double across);

#endif
