/* Owns all parts of an OvSyntax, and finds again those that units share. */
#pragma once

#include "source/arena.h"
#include "source/syntax.h"

typedef struct OvSyntaxMemory {
    OvArena *arena;
    GStringChunk *names;
    GHashTable *shared; /* a key -> a file, type, struct, symbol or node */
} OvSyntaxMemory;

OvSyntax *ov_syntax_new(void);

/* Zeroed, and freed with the syntax, as are the next two. */
void *ov_syntax_take(OvSyntax *syntax, size_t bytes);
GPtrArray *ov_syntax_list(OvSyntax *syntax);
const char *ov_syntax_name(OvSyntax *syntax, const char *name);

/* The place for what has this key; it holds NULL at first. */
void **ov_syntax_shared(OvSyntax *syntax, const char *format, ...) G_GNUC_PRINTF(2, 3);
