#pragma once
#include <chipmunk/chipmunk.h>

/// cpSpaceNew, without the banner that the first space prints on standard output.
cpSpace *cchipmunk_new_space(void);
