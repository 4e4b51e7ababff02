#include "cycle.frag"
