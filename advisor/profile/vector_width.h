#pragma once

/* The widest vector register of the processor that we run on. */
int ov_widest_vector_bits(void);
