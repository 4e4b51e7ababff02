// Swift can call MPFR's functions, but not the macros that stand in for them.
#define MPFR_USE_NO_MACRO
#include <mpfr.h>
