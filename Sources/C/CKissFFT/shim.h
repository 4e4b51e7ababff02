// The header serves every build of the library, so it must be told which one is linked.
#define kiss_fft_scalar float
#include <kissfft/kiss_fftr.h>
