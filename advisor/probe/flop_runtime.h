/* The file that each process of a counting run leaves: a header, a listing, then a slot per thread.
 *
 * The listing is the text that the instrumented assembly puts in the section ov_flops. A line
 * "F symbol" begins a function. A line "B 1 8 4v" is one of its basic blocks, with the operations
 * of each floating-point instruction; "v" means for each 128 bits of a scalable vector. B lines are
 * aligned to 8 bytes, and a block's 64-bit count has the same offset in a slot as its line in the
 * listing. So the linker does all the numbering. */
#pragma once

#include <stdint.h>

#define OV_FLOPS_DIRECTORY_VARIABLE "OVADVISE_FLOPS_DIRECTORY"
#define OV_FLOPS_MOST_THREADS 4096 /* a power of two */

typedef struct {
    uint64_t threads;    /* slots handed out */
    uint64_t slot_bytes; /* also those of the listing; written last */
    uint64_t scalable_vector_bits;
    uint64_t padding[13]; /* keeps threads on cache lines of their own */
} OvFlopsHeader;
_Static_assert(sizeof(OvFlopsHeader) == 128, "the counted program and its reader must agree");
