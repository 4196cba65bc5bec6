/* The implementation of stb_ds. */
#define STB_DS_IMPLEMENTATION
#include "support/arena.h"
