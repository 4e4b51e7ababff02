#include <jack/jack.h>
#include <lo/lo.h>
#include <pulse/pulseaudio.h>
#include <pulse/simple.h>
#include <rtmidi/rtmidi_c.h>

// Swift cannot call a variadic function. NULL if no server runs.
static inline jack_client_t *ts_jack_connect(const char *name) {
    return jack_client_open(name, JackNoStartServer, NULL);
}
