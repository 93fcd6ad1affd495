/* Symbols as the names that their authors wrote. */
#pragma once

#include <stdbool.h>

/* Demangled, without return type, parameters and the suffixes of clones. For an outlined OpenMP
 * body this is the function it was written in, or NULL if the symbol does not tell. */
char *ov_symbol_readable(const char *symbol);

/* Whether the compiler made this function from the body of an OpenMP construct. */
bool ov_symbol_is_outlined(const char *symbol);
