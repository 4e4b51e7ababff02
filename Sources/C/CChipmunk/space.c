#include "CChipmunk.h"
#include <pthread.h>
#include <stdio.h>

static void spend_banner(void) {
    // Swapping the stream, not the descriptor, leaves other threads' writes to descriptor 1 alone.
    // The sink stays open, in case one of them has just taken it for stdout.
    FILE *real = stdout, *sink = fopen("/dev/null", "we");
    if (sink) stdout = sink;
    cpSpaceFree(cpSpaceNew());
    stdout = real;
}

cpSpace *cchipmunk_new_space(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, spend_banner);
    return cpSpaceNew();
}
