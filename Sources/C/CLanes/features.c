#include "CLanes.h"

bool clanes_has_avx2(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

bool clanes_has_avx512(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
#else
    return false;
#endif
}

unsigned clanes_flush_subnormals(void) {
#ifdef __x86_64__
    const unsigned flush_to_zero = 0x8000, denormals_are_zero = 0x40;
    unsigned saved = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(saved | flush_to_zero | denormals_are_zero);
    return saved;
#else
    return 0;
#endif
}

void clanes_restore_subnormals(unsigned saved) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(saved);
#else
    (void)saved;
#endif
}
