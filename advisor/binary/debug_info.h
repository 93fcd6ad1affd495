/* DWARF by address. libdw's own look-ups miss clang's units and gcc's outlined functions. */
#pragma once

#include "binary/module.h"

#include <libelf.h>

typedef struct OvDebugInfo OvDebugInfo;

/* What DWARF says of a function; all zero if nothing. */
typedef struct {
    OvSourceLine declared;
    OvSourceLine entry; /* the first line recorded for its first instruction */
    const char *options;
} OvDebugFunction;

/* NULL if the file has no debug information for any code. */
OvDebugInfo *ov_debug_info_open(Elf *elf);
void ov_debug_info_free(OvDebugInfo *info);

OvDebugFunction ov_debug_info_function(OvDebugInfo *info, uint64_t start);

/* Of the functions in the unit of `address` whose symbols `accept` takes, the last to begin at or
 * before `*line`. Returns its symbol and moves `*line` to its start; NULL if there is none. */
const char *ov_debug_info_function_before(OvDebugInfo *info, uint64_t address,
                                          bool (*accept)(const char *symbol), OvSourceLine *line);

/* Appends the OvSourceLine of each level of inlining, outermost first. */
void ov_debug_info_inline_chain(OvDebugInfo *info, uint64_t address, GArray *chain);
