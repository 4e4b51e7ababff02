#include <lo/lo.h>
#include <pulse/error.h>
#include <pulse/simple.h>
#include <rtmidi/rtmidi_c.h>
