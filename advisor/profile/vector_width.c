#include "profile/vector_width.h"

#include <sys/prctl.h>

int ov_widest_vector_bits(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        return 512;
    }
    return __builtin_cpu_supports("avx") ? 256 : 128;
#else
    int sve = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
    return sve > 0 ? 8 * (sve & PR_SVE_VL_LEN_MASK) : 128;
#endif
}
