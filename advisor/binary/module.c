#include "binary/module.h"

#include "binary/debug_info.h"
#include "binary/names.h"
#include "binary/symbols.h"

#include <elfutils/libdwelf.h>
#include <string.h>

struct OvModule {
    Elf *elf;
    Elf *debug_elf; /* a separate debug file, or NULL */
    Elf *dwarf_elf; /* one of those two */
    int machine;
    GArray *segments; /* the loaded GElf_Phdr */
    GArray *symbols;
    GHashTable *functions; /* from OvSymbol to OvFunction, filled on first use */
    GHashTable *by_name;   /* from a symbol's name to a list of OvSymbol, likewise */
    GStringChunk *strings;
    bool debug_info_opened;
    OvDebugInfo *debug_info;
};

static char *build_id(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    GString *text = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++) {
        g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
    }
    return g_string_free(text, false);
}

/* Not libdwfl's search, which may ask a debuginfod server. */
static Elf *open_debug_file(Elf *elf, const char *path)
{
    g_autofree char *id = build_id(elf);
    if (!*id) {
        return NULL;
    }
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *by_id = g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
    g_autofree char *beside = link ? g_build_filename(directory, link, NULL) : NULL;
    const char *candidates[] = {by_id, beside, NULL};
    for (const char **candidate = candidates; *candidate; candidate++) {
        Elf *debug_elf = ov_elf_open(*candidate, NULL);
        g_autofree char *debug_id = build_id(debug_elf);
        if (g_str_equal(id, debug_id)) {
            return debug_elf;
        }
        elf_end(debug_elf);
    }
    return NULL;
}

OvModule *ov_module_open(const char *path, GError **error)
{
    Elf *elf = ov_elf_open(path, error);
    if (!elf) {
        return NULL;
    }
    OvModule *module = g_new0(OvModule, 1);
    module->elf = elf;
    module->debug_elf = open_debug_file(elf, path);
    /* Inflating the C library's DWARF alone takes longer than all the rest of an analysis. */
    bool is_system_library = g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib");
    module->dwarf_elf = module->debug_elf && !is_system_library ? module->debug_elf : elf;
    GElf_Ehdr header;
    module->machine = gelf_getehdr(elf, &header) ? header.e_machine : EM_NONE;
    module->segments = g_array_new(false, false, sizeof(GElf_Phdr));
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD) {
            g_array_append_val(module->segments, segment);
        }
    }
    module->functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    module->strings = g_string_chunk_new(4096);
    return module;
}

void ov_module_free(OvModule *module)
{
    if (module) {
        ov_debug_info_free(module->debug_info);
        g_clear_pointer(&module->symbols, g_array_unref);
        g_clear_pointer(&module->by_name, g_hash_table_unref);
        g_array_unref(module->segments);
        g_hash_table_unref(module->functions);
        g_string_chunk_free(module->strings);
        elf_end(module->debug_elf);
        elf_end(module->elf);
        g_free(module);
    }
}

static OvDebugInfo *debug_info(OvModule *module)
{
    if (!module->debug_info_opened) {
        module->debug_info_opened = true;
        module->debug_info = ov_debug_info_open(module->dwarf_elf);
    }
    return module->debug_info;
}

const GArray *ov_module_symbols(OvModule *module)
{
    if (!module->symbols) {
        module->symbols = ov_symbols_read(module->elf, module->debug_elf, module->strings);
    }
    return module->symbols;
}

GStrv ov_module_undefined_symbols(const OvModule *module, bool thread_local)
{
    return ov_symbols_undefined(module->elf, thread_local);
}

bool ov_module_has_symbols(const OvModule *module)
{
    return ov_elf_section(module->elf, SHT_SYMTAB) || ov_elf_section(module->debug_elf, SHT_SYMTAB);
}

bool ov_module_has_debug_info(OvModule *module)
{
    return debug_info(module) != NULL;
}

int ov_module_machine(const OvModule *module)
{
    return module->machine;
}

bool ov_module_address(const OvModule *module, uint64_t file_offset, uint64_t *address)
{
    for (guint i = 0; i < module->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(module->segments, GElf_Phdr, i);
        if (file_offset - segment->p_offset < segment->p_filesz) {
            *address = segment->p_vaddr + (file_offset - segment->p_offset);
            return true;
        }
    }
    return false;
}

const uint8_t *ov_module_bytes(const OvModule *module, uint64_t address, uint64_t size)
{
    size_t file_size = 0;
    const uint8_t *file = (const uint8_t *)elf_rawfile(module->elf, &file_size);
    for (guint i = 0; file && i < module->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(module->segments, GElf_Phdr, i);
        uint64_t inside = address - segment->p_vaddr, offset = segment->p_offset + inside;
        if (inside < segment->p_filesz && size <= segment->p_filesz - inside &&
            offset < file_size && size <= file_size - offset) {
            return file + offset;
        }
    }
    return NULL;
}

static const char *keep(OvModule *module, char *text)
{
    const char *kept = text ? g_string_chunk_insert_const(module->strings, text) : NULL;
    g_free(text);
    return kept;
}

static bool is_source_function(const char *symbol)
{
    return symbol[0] != '.' && !strstr(symbol, ".omp") && !strstr(symbol, "._omp");
}

static bool is_region_entry(const char *symbol)
{
    return ov_symbol_is_outlined(symbol) &&
           !g_regex_match_simple("_debug__[.0-9]*$", symbol, G_REGEX_RAW, 0);
}

static void name_outlined(OvModule *module, OvFunction *function, const OvDebugFunction *debug)
{
    function->parent = function->name;
    function->source = debug->declared.line ? debug->declared : debug->entry;
    if (function->source.line && !is_region_entry(function->symbol)) {
        /* clang's twin begins at the body; the function that calls it begins at the pragma. */
        ov_debug_info_function_before(module->debug_info, function->start, is_region_entry,
                                      &function->source);
    }
    if (function->source.line && !function->parent) {
        OvSourceLine line = function->source;
        const char *symbol = ov_debug_info_function_before(module->debug_info, function->start,
                                                           is_source_function, &line);
        function->parent = symbol ? keep(module, ov_symbol_readable(symbol)) : NULL;
    }
    if (function->parent && function->source.line) {
        function->name = keep(module, g_strdup_printf("%s (omp region, line %d)", function->parent,
                                                      function->source.line));
    } else if (function->parent) {
        /* Without a line, only the compiler's number tells a function's regions apart. */
        function->name = keep(module, g_strdup_printf("%s (omp region %s)", function->parent,
                                                      strchr(function->symbol, '.') + 1));
    } else {
        function->name = function->symbol;
    }
}

const OvFunction *ov_module_function(OvModule *module, uint64_t address)
{
    const OvSymbol *symbol = ov_symbols_find(ov_module_symbols(module), address);
    OvFunction *function = symbol ? g_hash_table_lookup(module->functions, symbol) : NULL;
    if (function || !symbol) {
        return function;
    }
    OvDebugFunction debug = {0};
    if (!symbol->is_stub && debug_info(module)) {
        debug = ov_debug_info_function(module->debug_info, symbol->start);
    }
    function = g_new(OvFunction, 1);
    *function = (OvFunction){
        .symbol = symbol->name,
        .name = keep(module, ov_symbol_readable(symbol->name)),
        .is_stub = symbol->is_stub,
        .start = symbol->start,
        .end = symbol->end,
        .source = debug.declared,
        .options = debug.options,
    };
    if (ov_symbol_is_outlined(symbol->name)) {
        name_outlined(module, function, &debug);
    }
    g_hash_table_insert(module->functions, (OvSymbol *)symbol, function);
    return function;
}

bool ov_module_symbol(OvModule *module, uint64_t address, OvFunction *function)
{
    const OvSymbol *symbol = ov_symbols_find(ov_module_symbols(module), address);
    if (symbol) {
        *function = (OvFunction){.symbol = symbol->name,
                                 .is_stub = symbol->is_stub,
                                 .start = symbol->start,
                                 .end = symbol->end};
    }
    return symbol != NULL;
}

static GHashTable *index_by_name(const GArray *symbols)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < symbols->len; i++) {
        OvSymbol *symbol = &g_array_index(symbols, OvSymbol, i);
        if (!g_hash_table_contains(index, symbol->name)) {
            g_hash_table_insert(index, (char *)symbol->name, g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(index, symbol->name), symbol);
    }
    return index;
}

GPtrArray *ov_module_functions_named(OvModule *module, const char *symbol)
{
    if (!module->by_name) {
        module->by_name = index_by_name(ov_module_symbols(module));
    }
    const GPtrArray *named = g_hash_table_lookup(module->by_name, symbol);
    GPtrArray *functions = g_ptr_array_new();
    for (guint i = 0; named && i < named->len; i++) {
        const OvFunction *function =
            ov_module_function(module, ((OvSymbol *)named->pdata[i])->start);
        if (function && !g_ptr_array_find(functions, function, NULL)) {
            g_ptr_array_add(functions, (OvFunction *)function);
        }
    }
    return functions;
}

GArray *ov_module_inline_chain(OvModule *module, uint64_t address)
{
    GArray *chain = g_array_new(false, false, sizeof(OvSourceLine));
    if (debug_info(module)) {
        ov_debug_info_inline_chain(module->debug_info, address, chain);
    }
    return chain;
}

bool ov_is_system_header(const char *path)
{
    return g_str_has_prefix(path, "/usr/include/") || strstr(path, "/include/c++/") ||
           strstr(path, "/lib/gcc/") || strstr(path, "/lib/gcc-cross/") ||
           strstr(path, "/lib/clang/") || strstr(path, "-linux-gnu/include/") ||
           strstr(path, "/sysroot/usr/include/");
}

OvCodePlace ov_module_place(OvModule *module, uint64_t address)
{
    g_autoptr(GArray) chain = ov_module_inline_chain(module, address);
    OvCodePlace place = {0};
    for (guint i = 0; i < chain->len; i++) {
        OvSourceLine line = g_array_index(chain, OvSourceLine, i);
        if (i == 0) {
            place.outermost = place.user = line;
        } else if (line.file && !ov_is_system_header(line.file)) {
            place.user = line;
        }
    }
    return place;
}
