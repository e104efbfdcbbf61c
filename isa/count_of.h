#ifndef ISA_COUNT_OF_H
#define ISA_COUNT_OF_H

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
