#include <libdeflate.h>
#include <spng.h>
#include <turbojpeg.h>
