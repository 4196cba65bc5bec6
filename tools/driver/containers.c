/* The implementation of stb_ds.h. It stands alone because the static analyser, where it can see
 * it, takes each array's pointer into the middle of a block for a leak. */
#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>
