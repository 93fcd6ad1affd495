/* Many small things that are freed together. */
#pragma once

#include <glib.h>

typedef struct OvArena OvArena;

OvArena *ov_arena_new(void);
void ov_arena_free(OvArena *arena);

/* The memory is zeroed, and the table compares pointers. */
void *ov_arena_take(OvArena *arena, size_t bytes);
GPtrArray *ov_arena_list(OvArena *arena);
GHashTable *ov_arena_table(OvArena *arena);
