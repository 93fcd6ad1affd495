#include "profile/flops/counts.h"

#include "binary/decoder.h"
#include "probe/flop_runtime.h"

#include <stdlib.h>
#include <string.h>

/* The files of all processes, added up. */
typedef struct {
    char *listing;
    size_t slot_bytes;
    double *flops; /* by the offset, in the listing, of the space before an instruction's number */
} Totals;

/* A function as one source file compiled it. */
typedef struct {
    GString *pattern; /* the operations of its instructions, as in the listing */
    GArray *flops;    /* double, by instruction */
    bool executed;
} Listed;

static void add_process(Totals *totals, const OvFlopsHeader *header)
{
    const char *slots = (const char *)(header + 1) + header->slot_bytes;
    for (size_t at = 0; at < header->slot_bytes; at += sizeof(uint64_t)) {
        if (totals->listing[at] != 'B' || (at > 0 && totals->listing[at - 1] != '\n')) {
            continue;
        }
        double executions = 0;
        for (size_t thread = 0; thread < header->threads; thread++) {
            executions += (double)*(const uint64_t *)(slots + thread * header->slot_bytes + at);
        }
        for (char *term = totals->listing + at + 1, *end;
             term[0] == ' ' && g_ascii_isdigit(term[1]); term = end) {
            double flops = executions * (double)strtol(term + 1, &end, 10);
            if (*end == 'v') {
                flops *= (double)header->scalable_vector_bits / 128;
                end++;
            }
            totals->flops[term - totals->listing] += flops;
        }
    }
}

static bool add_file(Totals *totals, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file) {
        return false;
    }
    size_t size = g_mapped_file_get_length(file);
    const OvFlopsHeader *header = (const OvFlopsHeader *)g_mapped_file_get_contents(file);
    if (size < sizeof *header || header->slot_bytes == 0 || header->slot_bytes % 8 != 0 ||
        header->slot_bytes != (size - sizeof *header) / (1 + OV_FLOPS_MOST_THREADS)) {
        return ov_fail(error, OV_ERROR_DATA,
                       "the counting run left a damaged file, %s; check for a full disk", path);
    }
    if (header->threads > OV_FLOPS_MOST_THREADS) {
        return ov_fail(error, OV_ERROR_PROGRAM,
                       "a process started over %d threads, too many to count; avoid nested "
                       "parallel regions, or shorten the run",
                       OV_FLOPS_MOST_THREADS);
    }
    if (!totals->listing) {
        totals->slot_bytes = header->slot_bytes;
        totals->listing = g_strndup((const char *)(header + 1), header->slot_bytes);
        totals->flops = g_new0(double, header->slot_bytes);
    }
    if (header->slot_bytes != totals->slot_bytes ||
        strncmp(totals->listing, (const char *)(header + 1), totals->slot_bytes) != 0) {
        return ov_fail(error, OV_ERROR_DATA,
                       "%s holds the counts of another program; count into an empty directory",
                       path);
    }
    add_process(totals, header);
    return true;
}

static bool add_directory(Totals *totals, const char *directory, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, error);
    if (!entries) {
        return false;
    }
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_str_has_prefix(name, "counts-") && !add_file(totals, path, error)) {
            return false;
        }
    }
    if (!totals->listing) {
        ov_fail(error, OV_ERROR_PROGRAM,
                "the counting run left no counts; the launcher must pass "
                "on " OV_FLOPS_DIRECTORY_VARIABLE " and share that directory");
    }
    return totals->listing != NULL;
}

static void free_listed(void *data)
{
    Listed *listed = data;
    g_string_free(listed->pattern, true);
    g_array_unref(listed->flops);
    g_free(listed);
}

/* From each symbol to its Listed, in link order. */
static GHashTable *read_listing(const Totals *totals)
{
    GHashTable *by_symbol =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    Listed *listed = NULL;
    for (char *rest = totals->listing, *line; (line = strsep(&rest, "\n"));) {
        if (g_str_has_prefix(line, "F ")) {
            if (!g_hash_table_contains(by_symbol, line + 2)) {
                g_hash_table_insert(by_symbol, line + 2,
                                    g_ptr_array_new_with_free_func(free_listed));
            }
            listed = g_new(Listed, 1);
            *listed =
                (Listed){g_string_new(NULL), g_array_new(false, false, sizeof(double)), false};
            g_ptr_array_add(g_hash_table_lookup(by_symbol, line + 2), listed);
        } else if (line[0] == 'B' && listed) {
            g_string_append(listed->pattern, line + 1);
            for (const char *term = line; (term = strchr(term + 1, ' '));) {
                double flops = totals->flops[term - totals->listing];
                g_array_append_val(listed->flops, flops);
                listed->executed |= flops > 0;
            }
        }
    }
    return by_symbol;
}

/* A function's floating-point instructions at zero, and their pattern as the listing would have it.
 */
static GArray *find_instructions(OvDecoder *decoder, const OvFunction *function, GString *pattern)
{
    GArray *found = g_array_new(false, false, sizeof(OvInstructionFlops));
    g_autoptr(GArray) code = ov_decoder_function(decoder, function);
    for (guint i = 0; i < code->len; i++) {
        const OvInstruction *instruction = &g_array_index(code, OvInstruction, i);
        const OvOperation *operation = &instruction->operation;
        if (operation->flops) {
            g_string_append_printf(pattern, " %d%s", operation->flops,
                                   operation->is_scalable ? "v" : "");
            g_array_append_val(found, ((OvInstructionFlops){instruction->address, 0}));
        }
    }
    return found;
}

/* Of an inline function, the linker keeps one of many copies, and the others count nothing. Static
 * functions of one name are all kept: equal ones pair up in link order. */
static bool take_counts(const GPtrArray *copies, guint copy, OvFunctionFlops *functions,
                        char *const *patterns, bool *is_matched)
{
    const Listed *listed = copies->pdata[copy];
    guint earlier_twins = 0;
    for (guint i = 0; i < copy; i++) {
        earlier_twins += g_string_equal(((Listed *)copies->pdata[i])->pattern, listed->pattern);
    }
    int match = -1;
    for (guint i = 0, seen = 0; patterns[i] && seen <= earlier_twins; i++) {
        if (g_str_equal(patterns[i], listed->pattern->str)) {
            match = (int)i;
            seen++;
        }
    }
    if (match < 0) {
        return !listed->executed;
    }
    is_matched[match] = true;
    for (guint i = 0; i < listed->flops->len; i++) {
        g_array_index(functions[match].instructions, OvInstructionFlops, i).flops +=
            g_array_index(listed->flops, double, i);
    }
    return true;
}

static void add_symbol(GArray *result, OvDecoder *decoder, const GPtrArray *named,
                       const GPtrArray *copies)
{
    g_autofree OvFunctionFlops *functions = g_new0(OvFunctionFlops, named->len);
    g_autofree bool *is_matched = g_new0(bool, named->len);
    g_auto(GStrv) patterns = g_new0(char *, named->len + 1);
    for (guint i = 0; i < named->len; i++) {
        GString *pattern = g_string_new(NULL);
        functions[i] = (OvFunctionFlops){named->pdata[i],
                                         find_instructions(decoder, named->pdata[i], pattern)};
        patterns[i] = g_string_free(pattern, false);
    }
    bool all_placed = true;
    for (guint i = 0; i < copies->len; i++) {
        all_placed &= take_counts(copies, i, functions, patterns, is_matched);
    }
    for (guint i = 0; i < named->len; i++) {
        if (!all_placed || !is_matched[i]) {
            g_clear_pointer(&functions[i].instructions, g_array_unref);
        }
    }
    g_array_append_vals(result, functions, named->len);
}

static void clear_function_flops(void *data)
{
    g_clear_pointer(&((OvFunctionFlops *)data)->instructions, g_array_unref);
}

GArray *ov_flop_counts_read(const char *directory, OvModule *module, GError **error)
{
    g_autoptr(OvDecoder) decoder = ov_decoder_new(module, error);
    Totals totals = {0};
    GArray *result = NULL;
    if (decoder && add_directory(&totals, directory, error)) {
        result = g_array_new(false, false, sizeof(OvFunctionFlops));
        g_array_set_clear_func(result, clear_function_flops);
        g_autoptr(GHashTable) by_symbol = read_listing(&totals);
        GHashTableIter each;
        g_hash_table_iter_init(&each, by_symbol);
        for (void *symbol, *copies; g_hash_table_iter_next(&each, &symbol, &copies);) {
            g_autoptr(GPtrArray) named = ov_module_functions_named(module, symbol);
            add_symbol(result, decoder, named, copies);
        }
    }
    g_free(totals.listing);
    g_free(totals.flops);
    return result;
}
