#pragma once
#include <stdbool.h>

/// Whether this processor and kernel can run code built for x86-64-v3.
bool clanes_has_avx2(void);
/// And for x86-64-v4.
bool clanes_has_avx512(void);

/// Makes this thread's arithmetic take subnormals for zero. Returns what restores the old state.
unsigned clanes_flush_subnormals(void);
void clanes_restore_subnormals(unsigned saved);
