#include <libdeflate.h>
#include <spng.h>
#include <stdbool.h>
#include <tinyexr.h>
#include <turbojpeg.h>
#include <webp/decode.h>
#include <zlib.h>
