#pragma once
#include <stdbool.h>

/// Whether this processor and kernel can run code built for x86-64-v3.
bool clanes_has_avx2(void);
