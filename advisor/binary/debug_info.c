#include "binary/debug_info.h"

#include "binary/names.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

/* A range of code and the entry that describes it: a unit, a function or an inlined call. */
typedef struct {
    uint64_t start, end;
    Dwarf_Die die;
} Scope;

struct OvDebugInfo {
    Dwarf *dwarf;
    GArray *units;
    GHashTable *inner_scopes; /* from an entry to its sorted Scopes, filled on first use */
    GHashTable *paths;        /* from libdw's file names to absolute ones */
};

static int compare_scopes(const void *left, const void *right)
{
    const Scope *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static int compare_address_to_scope(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const Scope *scope = element;
    return (address >= scope->end) - (address < scope->start);
}

static Scope *find_scope(GArray *scopes, uint64_t address)
{
    return scopes->len == 0 ? NULL
                            : bsearch(&address, scopes->data, scopes->len, sizeof(Scope),
                                      compare_address_to_scope);
}

static void add_scope(GArray *scopes, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start != 0 && start < end) { /* the linker moves discarded code to address 0 */
            g_array_append_val(scopes, ((Scope){start, end, *die}));
        }
    }
}

/* Functions nest anywhere, even in others; inlined calls nest only in blocks. */
static void collect(Dwarf_Die *parent, int tag, void (*visit)(GArray *, Dwarf_Die *), GArray *found)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int child_tag = dwarf_tag(&child);
        if (child_tag == tag) {
            visit(found, &child);
        }
        if (child_tag == DW_TAG_lexical_block ||
            (tag == DW_TAG_subprogram && child_tag != DW_TAG_inlined_subroutine)) {
            collect(&child, tag, visit, found);
        }
    }
}

static Scope *find_inner_scope(OvDebugInfo *info, Scope *outer, int tag, uint64_t address)
{
    GArray *scopes = g_hash_table_lookup(info->inner_scopes, outer->die.addr);
    if (!scopes) {
        scopes = g_array_new(false, false, sizeof(Scope));
        collect(&outer->die, tag, add_scope, scopes);
        g_array_sort(scopes, compare_scopes);
        g_hash_table_insert(info->inner_scopes, outer->die.addr, scopes);
    }
    return find_scope(scopes, address);
}

OvDebugInfo *ov_debug_info_open(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf) {
        return NULL;
    }
    OvDebugInfo *info = g_new(OvDebugInfo, 1);
    *info = (OvDebugInfo){
        .dwarf = dwarf,
        .units = g_array_new(false, false, sizeof(Scope)),
        .inner_scopes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .paths = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);) {
        add_scope(info->units, &die);
    }
    g_array_sort(info->units, compare_scopes);
    if (info->units->len == 0) {
        g_clear_pointer(&info, ov_debug_info_free);
    }
    return info;
}

void ov_debug_info_free(OvDebugInfo *info)
{
    if (info) {
        g_array_unref(info->units);
        g_hash_table_unref(info->inner_scopes);
        g_hash_table_unref(info->paths);
        dwarf_end(info->dwarf);
        g_free(info);
    }
}

static const char *text_attribute(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static OvSourceLine source_line(OvDebugInfo *info, Dwarf_Die *unit, const char *file, int line)
{
    if (!file || line <= 0) {
        return (OvSourceLine){0};
    }
    char *path = g_hash_table_lookup(info->paths, file);
    if (!path) {
        const char *directory = text_attribute(unit, DW_AT_comp_dir);
        bool anchored = directory && g_path_is_absolute(directory);
        path = anchored ? g_canonicalize_filename(file, directory) : g_strdup(file);
        g_hash_table_insert(info->paths, (char *)file, path);
    }
    return (OvSourceLine){path, line};
}

/* Not dwarf_decl_file: it takes clang's file number 0 for "none". */
static OvSourceLine attribute_line(OvDebugInfo *info, Dwarf_Die *die, int file_name, int line_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line, file;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &line) != 0 ||
        dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &file) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0) {
        return (OvSourceLine){0};
    }
    return source_line(info, &unit, dwarf_filesrc(files, file, NULL, NULL), (int)line);
}

static OvSourceLine row_line(OvDebugInfo *info, Dwarf_Die *unit, Dwarf_Line *row)
{
    int line = 0;
    dwarf_lineno(row, &line);
    return source_line(info, unit, dwarf_linesrc(row, NULL, NULL), line);
}

/* Several rows share a function's first address; the later ones belong to its first statements. */
static OvSourceLine entry_line(OvDebugInfo *info, Dwarf_Die *unit, uint64_t start)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(unit, &rows, &count) != 0) {
        return (OvSourceLine){0};
    }
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        Dwarf_Addr address = 0;
        bool ends = false;
        dwarf_lineaddr(dwarf_onesrcline(rows, middle), &address);
        dwarf_lineendsequence(dwarf_onesrcline(rows, middle), &ends);
        if (address < start || (address == start && ends)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    /* The function before may have left a row here, after a call that never returns. */
    bool is_statement = false;
    while (dwarf_linebeginstatement(dwarf_onesrcline(rows, low), &is_statement) == 0 &&
           !is_statement) {
        low++;
    }
    return row_line(info, unit, dwarf_onesrcline(rows, low));
}

OvDebugFunction ov_debug_info_function(OvDebugInfo *info, uint64_t start)
{
    OvDebugFunction result = {0};
    Scope *unit = find_scope(info->units, start);
    if (!unit) {
        return result;
    }
    result.options = text_attribute(&unit->die, DW_AT_producer);
    Scope *function = find_inner_scope(info, unit, DW_TAG_subprogram, start);
    if (function) {
        result.declared = attribute_line(info, &function->die, DW_AT_decl_file, DW_AT_decl_line);
        /* The first range is the entry, also when asked about the cold part. */
        Dwarf_Addr base, entry = start, end;
        dwarf_ranges(&function->die, 0, &base, &entry, &end);
        result.entry = entry_line(info, &unit->die, entry);
    }
    return result;
}

static void add_definition(GArray *functions, Dwarf_Die *die)
{
    if (!dwarf_hasattr(die, DW_AT_declaration)) {
        g_array_append_val(functions, *die);
    }
}

const char *ov_debug_info_function_before(OvDebugInfo *info, uint64_t address,
                                          bool (*accept)(const char *symbol), OvSourceLine *line)
{
    Scope *unit = find_scope(info->units, address);
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Dwarf_Die));
    if (unit) {
        collect(&unit->die, DW_TAG_subprogram, add_definition, functions);
    }
    const char *best = NULL;
    int best_line = 0;
    for (guint i = 0; i < functions->len; i++) {
        Dwarf_Die *die = &g_array_index(functions, Dwarf_Die, i);
        const char *symbol = text_attribute(die, DW_AT_linkage_name);
        symbol = symbol ? symbol : text_attribute(die, DW_AT_name);
        OvSourceLine declared = attribute_line(info, die, DW_AT_decl_file, DW_AT_decl_line);
        if (symbol && accept(symbol) && g_strcmp0(declared.file, line->file) == 0 &&
            declared.line <= line->line && declared.line > best_line) {
            best = symbol;
            best_line = declared.line;
        }
    }
    line->line = best ? best_line : line->line;
    return best;
}

void ov_debug_info_inline_chain(OvDebugInfo *info, uint64_t address, GArray *chain)
{
    Scope *unit = find_scope(info->units, address);
    if (!unit) {
        return;
    }
    Scope *scope = find_inner_scope(info, unit, DW_TAG_subprogram, address);
    while (scope && (scope = find_inner_scope(info, scope, DW_TAG_inlined_subroutine, address))) {
        /* A call of an outlined body is the compiler's own, and no level to the reader. */
        const char *callee = text_attribute(&scope->die, DW_AT_name);
        if (!callee || !ov_symbol_is_outlined(callee)) {
            OvSourceLine call = attribute_line(info, &scope->die, DW_AT_call_file, DW_AT_call_line);
            g_array_append_val(chain, call);
        }
    }
    OvSourceLine line = row_line(info, &unit->die, dwarf_getsrc_die(&unit->die, address));
    g_array_append_val(chain, line);
}
