/* The cases of a `switch`, from the tables that gcc and clang emit. */
#pragma once

#include "binary/decoder.h"

/* The indices (int) of the instructions that the indirect jump at index `jump` can reach. Empty
 * for a jump without a table, such as a tail call. The caller frees the array. */
GArray *ov_jump_table_targets(OvModule *module, OvDecoder *decoder, const GArray *instructions,
                              int jump);
