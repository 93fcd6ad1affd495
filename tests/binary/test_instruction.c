#include "binary/instruction.h"
#include "support/support.h"

#include <elf.h>

typedef struct {
    const char *text;
    int flops;
    int bits;
    const char *traits; /* vector, scalable (z), loads, stores, divides, gathers */
} Case;

static void check(int machine, const Case *cases, size_t count)
{
    for (const Case *each = cases; each < cases + count; each++) {
        OvInstructionText text = ov_instruction_split(each->text);
        OvOperation is = ov_instruction_classify(machine, &text);
        g_autofree char *expected =
            g_strdup_printf("%s: %d %d %s", each->text, each->flops, each->bits, each->traits);
        g_autofree char *found =
            g_strdup_printf("%s: %d %d %s%s%s%s%s%s", each->text, is.flops, is.bits,
                            is.is_vector ? "v" : "", is.is_scalable ? "z" : "", is.loads ? "l" : "",
                            is.stores ? "s" : "", is.divides ? "d" : "", is.gathers ? "g" : "");
        assert_string_equal(found, expected);
    }
}

static void weighs_x86_instructions(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {"addsd (%rax), %xmm0", 1, 64, "l"},
        {"mulps %xmm1, %xmm0", 4, 128, "v"},
        {"vfmadd231pd (%rdi,%rax,8), %ymm1, %ymm0", 8, 256, "vl"},
        {"vfnmsub213ps (%rax){1to16}, %zmm1, %zmm0 {%k1} {z}", 32, 512, "vl"},
        {"vfmadd132ss %xmm2, %xmm1, %xmm0", 2, 32, ""},
        {"vdivpd %zmm1, %zmm2, %zmm0", 8, 512, "vd"},
        {"vrsqrt14ps %zmm1, %zmm0", 16, 512, "v"},
        {"vaddph %zmm1, %zmm2, %zmm0", 32, 512, "v"},
        {"vmovupd %zmm0, 64(%rsi,%rax,8) {%k1}", 0, 512, "vs"},
        {"vgatherdpd (%rdi,%ymm1,8), %zmm0 {%k1}", 0, 512, "vlg"},
        {"vpaddd %ymm1, %ymm2, %ymm0", 0, 256, "v"},
        {"vpmaxsd %ymm1, %ymm2, %ymm0", 0, 256, "v"},
        {"vcvtsi2sdl %eax, %xmm1, %xmm0", 0, 64, ""},
        {"vcvtps2pd %xmm1, %ymm0", 0, 256, "v"},
        {"ucomisd %xmm1, %xmm0", 0, 64, ""},
        {"movhpd 8(%rax), %xmm0", 0, 64, "l"},
        {"movapd %xmm1, %xmm0", 0, 0, ""},
        {"xorpd %xmm1, %xmm0", 0, 0, ""},
        {"fmulp %st, %st(1)", 1, 80, ""},
        {"lock addq $1, (%rdi)", 0, 0, "ls"},
        {"cmpq $1, (%rdi)", 0, 0, "l"},
        {"leaq 8(%rdi), %rax", 0, 0, ""},
    };
    check(EM_X86_64, cases, G_N_ELEMENTS(cases));
}

static void weighs_aarch64_instructions(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {"fadd d0, d1, d2", 1, 64, ""},
        {"fnmsub s0, s1, s2, s3", 2, 32, ""},
        {"fmul d0, d1, v2.d[1]", 1, 64, ""},
        {"fmla v0.4s, v1.4s, v2.s[0]", 8, 128, "v"},
        {"fdiv v0.2s, v1.2s, v2.2s", 2, 64, "vd"},
        {"fdiv d0, d1, d2", 1, 64, "d"},
        {"faddp d0, v1.2d", 1, 128, "v"},
        {"fmaxnmv s0, v1.4s", 3, 128, "v"},
        {"fmad z0.d, p0/m, z1.d, z2.d", 4, 128, "vz"},
        {"fadda s0, p0, s0, z1.s", 4, 128, "vz"},
        {"ld1d { z0.d }, p0/z, [x0, z1.d, lsl #3]", 0, 128, "vzlg"},
        {"st1w {z0.s}, p0, [x0, x1, lsl 2]", 0, 128, "vzs"},
        {"ldp q0, q1, [x0]", 0, 128, "vl"},
        {"str d0, [x0]", 0, 64, "s"},
        {"ldr x0, [x1]", 0, 0, "l"},
        {"fneg d0, d1", 0, 64, ""},
        {"mov v0.16b, v1.16b", 0, 0, ""},
    };
    check(EM_AARCH64, cases, G_N_ELEMENTS(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weighs_x86_instructions),
        cmocka_unit_test(weighs_aarch64_instructions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
