// Where in the program a call came from. Noting that is cheap; the source line is looked up only to show it.
#ifndef HIP_CALLER_H
#define HIP_CALLER_H

enum { CALLER_FRAMES = 16, CALLER_TEXT_SIZE = 400 };

struct caller {
    const char *call; // such as "hipMalloc"
    void *frames[CALLER_FRAMES];
};

struct caller current_caller(void);

// Such as "hipMalloc at main.hip:12", or "hipMalloc in main+0x2c" without debug information.
void describe_caller(const struct caller *caller, char text[CALLER_TEXT_SIZE]);

#endif
