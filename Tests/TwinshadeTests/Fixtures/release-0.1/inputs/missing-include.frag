#include "absent.glsl"
