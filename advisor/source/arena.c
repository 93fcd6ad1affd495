#include "source/arena.h"

enum {
    BLOCK_BYTES = 1 << 18,
};

struct OvArena {
    GPtrArray *blocks, *lists, *tables;
    char *free_space;
    size_t free_bytes;
};

OvArena *ov_arena_new(void)
{
    OvArena *arena = g_new0(OvArena, 1);
    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    arena->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    arena->tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    return arena;
}

void ov_arena_free(OvArena *arena)
{
    g_ptr_array_unref(arena->tables);
    g_ptr_array_unref(arena->lists);
    g_ptr_array_unref(arena->blocks);
    g_free(arena);
}

void *ov_arena_take(OvArena *arena, size_t bytes)
{
    bytes = (bytes + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
    if (bytes > arena->free_bytes) {
        arena->free_bytes = MAX(bytes, BLOCK_BYTES);
        arena->free_space = g_malloc0(arena->free_bytes);
        g_ptr_array_add(arena->blocks, arena->free_space);
    }
    arena->free_bytes -= bytes;
    arena->free_space += bytes;
    return arena->free_space - bytes;
}

GPtrArray *ov_arena_list(OvArena *arena)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(arena->lists, list);
    return list;
}

GHashTable *ov_arena_table(OvArena *arena)
{
    GHashTable *table = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(arena->tables, table);
    return table;
}
