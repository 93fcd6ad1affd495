#include "source/reader/memory.h"

enum {
    NAME_BLOCK_BYTES = 1 << 20,
};

static void free_problem(void *pointer)
{
    OvParseProblem *problem = pointer;
    g_free(problem->file);
    g_free(problem->message);
    g_free(problem);
}

OvSyntax *ov_syntax_new(void)
{
    OvSyntax *syntax = g_new0(OvSyntax, 1);
    OvSyntaxMemory *memory = syntax->memory = g_new0(OvSyntaxMemory, 1);
    memory->arena = ov_arena_new();
    memory->names = g_string_chunk_new(NAME_BLOCK_BYTES);
    memory->shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    syntax->files = ov_syntax_list(syntax);
    syntax->declarations = ov_syntax_list(syntax);
    syntax->functions = ov_syntax_list(syntax);
    syntax->structs = ov_syntax_list(syntax);
    syntax->directives = ov_syntax_list(syntax);
    syntax->thread_private = ov_syntax_list(syntax);
    syntax->problems = ov_syntax_list(syntax);
    syntax->fortran_files = ov_syntax_list(syntax);
    g_ptr_array_set_free_func(syntax->fortran_files, (GDestroyNotify)ov_file_free);
    g_ptr_array_set_free_func(syntax->files, (GDestroyNotify)ov_file_free);
    g_ptr_array_set_free_func(syntax->directives, (GDestroyNotify)ov_directive_free);
    g_ptr_array_set_free_func(syntax->problems, free_problem);
    return syntax;
}

void ov_syntax_free(OvSyntax *syntax)
{
    if (syntax) {
        ov_arena_free(syntax->memory->arena);
        g_string_chunk_free(syntax->memory->names);
        g_hash_table_unref(syntax->memory->shared);
        g_free(syntax->memory);
        g_free(syntax);
    }
}

void *ov_syntax_take(OvSyntax *syntax, size_t bytes)
{
    return ov_arena_take(syntax->memory->arena, bytes);
}

GPtrArray *ov_syntax_list(OvSyntax *syntax)
{
    return ov_arena_list(syntax->memory->arena);
}

const char *ov_syntax_name(OvSyntax *syntax, const char *name)
{
    return g_string_chunk_insert_const(syntax->memory->names, name ? name : "");
}

void **ov_syntax_shared(OvSyntax *syntax, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *key = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    void **place = g_hash_table_lookup(syntax->memory->shared, key);
    if (!place) {
        place = ov_syntax_take(syntax, sizeof *place);
        g_hash_table_insert(syntax->memory->shared, g_steal_pointer(&key), place);
    }
    return place;
}
