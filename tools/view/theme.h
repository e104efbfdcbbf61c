// Colours, as 0xRRGGBB. Each has one meaning throughout.
#ifndef VIEW_THEME_H
#define VIEW_THEME_H

enum {
    COLOR_BACKDROP = 0x12151c,
    COLOR_PANEL = 0x1b1f2a,
    COLOR_RAISED = 0x272d3c, // buttons, stripes, and what the mouse is over
    COLOR_BORDER = 0x303749,

    COLOR_TEXT = 0xd7dce8,
    COLOR_DIM = 0x929cb3,
    COLOR_FAINT = 0x66718a, // lanes that are off, and code that never ran

    COLOR_CURSOR = 0x7fabf5,
    COLOR_SELECTED = 0xc3a6f7,
    COLOR_CHANGED = 0xecbb6b,
    COLOR_ACTIVE = 0x6fc9bb, // lanes that are on, and registers
    COLOR_SOURCE = 0xa5c98f,
    COLOR_ERROR = 0xf2838b,
    COLOR_WARNING = 0xf0a070,

    COLOR_LOW = 0x29395a, // the ends of the scale of values
    COLOR_HIGH = 0x9cc4f7,
};

#endif
