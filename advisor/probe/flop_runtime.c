/* Linked into a counted program, and so compiled by its compiler, for its processor. The counts go
 * straight to a mapped file: threads that never end and a program that calls _exit lose nothing. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "flop_runtime.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FOR_ASSEMBLY __attribute__((used, visibility("hidden")))
#define QUOTE(text) #text
#define EXPAND(macro) QUOTE(macro)
#define SLOT_MASK "(" EXPAND(OV_FLOPS_MOST_THREADS) " - 1)"

extern const char __start_ov_flops[], __stop_ov_flops[];

/* A shift is the distance from a block's line in the listing to its count. */
FOR_ASSEMBLY OvFlopsHeader *ov_flops_header;
FOR_ASSEMBLY uintptr_t ov_flops_first_shift;
FOR_ASSEMBLY __thread uintptr_t ov_flops_shift; /* 0 until this thread has a slot */

/* ov_flops_count takes the address of a block's line in one register, which it overwrites. It is
 * called between any two instructions, so it keeps all other registers and the flags. */
#if defined(__x86_64__)
__asm__(".pushsection .text\n"
        ".globl ov_flops_count\n"
        ".hidden ov_flops_count\n"
        "ov_flops_count:\n"
        "    pushq %rcx\n"
        "1:  movq %fs:ov_flops_shift@tpoff, %rcx\n"
        "    jrcxz 2f\n"
        "    leaq (%rcx,%r11), %rcx\n"
        "    movq (%rcx), %r11\n"
        "    leaq 1(%r11), %r11\n"
        "    movq %r11, (%rcx)\n"
        "    popq %rcx\n"
        "    ret\n"
        "2:  pushfq\n"
        "    pushq %rax\n"
        "    movq ov_flops_header(%rip), %rcx\n"
        "    movl $1, %eax\n"
        "    lock xaddq %rax, (%rcx)\n"
        "    andq $" SLOT_MASK ", %rax\n"
        "    imulq 8(%rcx), %rax\n"
        "    addq ov_flops_first_shift(%rip), %rax\n"
        "    movq %rax, %fs:ov_flops_shift@tpoff\n"
        "    popq %rax\n"
        "    popfq\n"
        "    jmp 1b\n"
        ".popsection\n");
#elif defined(__aarch64__)
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl ov_flops_count\n"
        ".hidden ov_flops_count\n"
        "ov_flops_count:\n"
        "    stp x1, x2, [sp, #-32]!\n"
        "    mrs x1, tpidr_el0\n"
        "    add x1, x1, #:tprel_hi12:ov_flops_shift, lsl #12\n"
        "    add x1, x1, #:tprel_lo12_nc:ov_flops_shift\n"
        "    ldr x2, [x1]\n"
        "    cbz x2, 2f\n"
        "1:  ldr x1, [x0, x2]\n"
        "    add x1, x1, #1\n"
        "    str x1, [x0, x2]\n"
        "    ldp x1, x2, [sp], #32\n"
        "    ret\n"
        "2:  stp x3, x4, [sp, #16]\n"
        "    adrp x3, ov_flops_header\n"
        "    ldr x3, [x3, #:lo12:ov_flops_header]\n"
        "3:  ldxr x2, [x3]\n"
        "    add x2, x2, #1\n"
        "    stxr w4, x2, [x3]\n"
        "    cbnz w4, 3b\n"
        "    sub x2, x2, #1\n"
        "    and x2, x2, #" SLOT_MASK "\n"
        "    ldr x3, [x3, #8]\n"
        "    adrp x4, ov_flops_first_shift\n"
        "    ldr x4, [x4, #:lo12:ov_flops_first_shift]\n"
        "    madd x2, x2, x3, x4\n"
        "    str x2, [x1]\n"
        "    ldp x3, x4, [sp, #16]\n"
        "    b 1b\n"
        ".popsection\n");
#endif

/* A forked child shares the file, and takes a slot of its own. */
static void leave_slot(void)
{
    ov_flops_shift = 0;
}

static void *map_new_file(size_t size)
{
    const char *directory = getenv(OV_FLOPS_DIRECTORY_VARIABLE);
    char path[PATH_MAX];
    if (!directory || snprintf(path, sizeof path, "%s/counts-XXXXXX", directory) >= PATH_MAX) {
        return MAP_FAILED;
    }
    int fd = mkstemp(path);
    if (fd < 0) {
        return MAP_FAILED;
    }
    void *file = ftruncate(fd, (off_t)size) == 0
                     ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                     : MAP_FAILED;
    close(fd);
    return file;
}

/* Before the program's own constructors, which may already compute. */
__attribute__((constructor(101))) static void start_counting(void)
{
    size_t listing_bytes = (uintptr_t)__stop_ov_flops - (uintptr_t)__start_ov_flops;
    size_t slot_bytes = (listing_bytes / sizeof(OvFlopsHeader) + 1) * sizeof(OvFlopsHeader);
    OvFlopsHeader *header = map_new_file(sizeof *header + (1 + OV_FLOPS_MOST_THREADS) * slot_bytes);
    if (header == MAP_FAILED) {
        perror("ovadvise: cannot keep the counts in $" OV_FLOPS_DIRECTORY_VARIABLE);
        _exit(125);
    }
    char *listing = memcpy(header + 1, __start_ov_flops, listing_bytes);
    int vector_bytes = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
    header->scalable_vector_bits = vector_bytes < 0 ? 0 : 8 * (vector_bytes & PR_SVE_VL_LEN_MASK);
    header->slot_bytes = slot_bytes;
    ov_flops_header = header;
    ov_flops_first_shift = (uintptr_t)listing + slot_bytes - (uintptr_t)__start_ov_flops;
    pthread_atfork(NULL, NULL, leave_slot);
}
