/* LLVM first names what is wrong, at the statements at fault, and then the loop that it gave up. */
#include "vectorization/remark.h"

#include <llvm-c/Remarks.h>
#include <string.h>

enum {
    LONGEST_REMARK_BYTES = 256 << 10,
};

typedef struct {
    GPtrArray *remarks;
    OvRemark *pending;         /* collects complaints until their loop is named */
    GHashTable *overlap_tests; /* from a function to the set of the names of such blocks in it */
} Reader;

static char *text_of(LLVMRemarkStringRef string)
{
    guint length = LLVMRemarkStringGetLen(string);
    return g_strndup(length ? LLVMRemarkStringGetData(string) : "", length);
}

/* The value of one key, or all values joined if `key` is NULL. */
static char *argument(LLVMRemarkEntryRef entry, const char *key)
{
    GString *text = g_string_new(NULL);
    for (LLVMRemarkArgRef at = LLVMRemarkEntryGetFirstArg(entry); at;
         at = LLVMRemarkEntryGetNextArg(at, entry)) {
        g_autofree char *name = text_of(LLVMRemarkArgGetKey(at));
        if (!key || g_str_equal(name, key)) {
            g_autofree char *value = text_of(LLVMRemarkArgGetValue(at));
            g_string_append(text, value);
        }
    }
    return g_string_free(text, false);
}

static OvRemark *remark_at(LLVMRemarkEntryRef entry, OvRemarkKind kind)
{
    LLVMRemarkDebugLocRef place = LLVMRemarkEntryGetDebugLoc(entry);
    g_autofree char *function = text_of(LLVMRemarkEntryGetFunctionName(entry));
    g_autofree char *file = place ? text_of(LLVMRemarkDebugLocGetSourceFilePath(place)) : NULL;
    int line = place ? (int)MIN(LLVMRemarkDebugLocGetSourceLine(place), G_MAXINT) : 0;
    return ov_remark_new(kind, function, file ? file : "", line);
}

static void read_success(Reader *reader, LLVMRemarkEntryRef entry)
{
    OvRemark *remark = remark_at(entry, OV_REMARK_VECTORIZED);
    g_autofree char *width = argument(entry, "VectorizationFactor"); /* "4" or "vscale x 2" */
    g_autofree char *interleaved = argument(entry, "InterleaveCount");
    g_autofree char *words = argument(entry, NULL);
    remark->is_outer = strstr(words, "outer") != NULL;
    remark->is_scalable = g_str_has_prefix(width, "vscale");
    remark->copies = MAX(ov_remark_number(interleaved), 1);
    remark->factor = ov_remark_number(width + strcspn(width, "0123456789")) * remark->copies;
    g_ptr_array_add(reader->remarks, remark);
    g_clear_pointer(&reader->pending, ov_remark_free);
}

static void read_unrolling(Reader *reader, LLVMRemarkEntryRef entry, const char *key)
{
    OvRemark *remark = remark_at(entry, OV_REMARK_UNROLLED);
    g_autofree char *count = argument(entry, key);
    remark->factor = ov_remark_number(count);
    g_ptr_array_add(reader->remarks, remark);
}

static void read_complaint(Reader *reader, LLVMRemarkEntryRef entry, const char *name)
{
    g_autoptr(OvRemark) here = remark_at(entry, OV_REMARK_FAILED);
    if (!reader->pending || !g_str_equal(reader->pending->function, here->function)) {
        ov_remark_free(reader->pending);
        reader->pending = remark_at(entry, OV_REMARK_FAILED);
    }
    g_autofree char *words = argument(entry, NULL);
    bool only_names_loop = g_str_equal(name, "MissedDetails");
    if (!only_names_loop) {
        g_autofree char *text = g_strdup_printf("%s: %s", name, words);
        ov_remark_complain(reader->pending, reader->pending->complaints->len, text, here->file,
                           here->line);
    }
    if (only_names_loop || g_str_equal(name, "VectorizationNotBeneficial") ||
        g_str_equal(name, "MissedExplicitlyDisabled")) {
        OvRemark *remark = g_steal_pointer(&reader->pending);
        g_free(remark->file);
        remark->file = g_steal_pointer(&here->file);
        remark->line = here->line;
        g_ptr_array_add(reader->remarks, remark);
    }
}

static void read_block(Reader *reader, LLVMRemarkEntryRef entry)
{
    g_autofree char *block = argument(entry, "BasicBlock");
    if (!g_str_has_prefix(block, "vector.memcheck") || strchr(block + strlen("vector."), '.')) {
        return;
    }
    g_autofree char *function = text_of(LLVMRemarkEntryGetFunctionName(entry));
    GHashTable *names = g_hash_table_lookup(reader->overlap_tests, function);
    if (!names) {
        names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(reader->overlap_tests, g_steal_pointer(&function), names);
    }
    g_hash_table_add(names, g_steal_pointer(&block));
}

static void read_entry(Reader *reader, LLVMRemarkEntryRef entry)
{
    g_autofree char *pass = text_of(LLVMRemarkEntryGetPassName(entry));
    g_autofree char *name = text_of(LLVMRemarkEntryGetRemarkName(entry));
    if (g_str_equal(name, "InstructionMix")) {
        read_block(reader, entry);
    } else if (g_str_equal(name, "PartialUnrolled")) {
        read_unrolling(reader, entry, "UnrollCount");
    } else if (g_str_equal(name, "Interleaved")) {
        read_unrolling(reader, entry, "InterleaveCount");
    } else if (g_str_equal(name, "Vectorized") && g_str_equal(pass, "loop-vectorize")) {
        read_success(reader, entry);
    } else if (g_str_equal(pass, "loop-vectorize") && !g_str_has_prefix(name, "Interleav") &&
               !g_str_equal(name, "AllDisabled")) {
        read_complaint(reader, entry, name);
    }
}

static char *place_key(const OvRemark *remark)
{
    return g_strdup_printf("%s %s:%d", remark->function, remark->file, remark->line);
}

/* The blocks that test for overlap have no line. A loop has one if all in its function do, or if
 * its scalar version is unrolled, which LLVM does only where a failed test makes that run long. */
static void assign_overlap_tests(const Reader *reader, guint first)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) unrolled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = first; i < reader->remarks->len; i++) {
        OvRemark *remark = reader->remarks->pdata[i];
        if (remark->kind == OV_REMARK_VECTORIZED) {
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, remark->function));
            g_hash_table_insert(counts, remark->function, GUINT_TO_POINTER(count + 1));
        } else if (remark->kind == OV_REMARK_UNROLLED) {
            g_hash_table_add(unrolled, place_key(remark));
        }
    }
    for (guint i = first; i < reader->remarks->len; i++) {
        OvRemark *remark = reader->remarks->pdata[i];
        GHashTable *tests = g_hash_table_lookup(reader->overlap_tests, remark->function);
        if (tests && remark->kind == OV_REMARK_VECTORIZED) {
            g_autofree char *key = place_key(remark);
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, remark->function));
            remark->checks_overlap =
                g_hash_table_size(tests) >= count || g_hash_table_contains(unrolled, key);
        }
    }
}

/* Returns the size of the first remark, or 0 at a fault. LLVM's parser gets no more than that one,
 * since on a damaged record it recurses without limit. */
static size_t read_first(Reader *reader, const char *bytes, size_t size)
{
    static const char END[] = "\n...\n";
    const char *end = memmem(bytes, size, END, strlen(END));
    if (!end) {
        return 0;
    }
    size_t length = end + strlen(END) - bytes;
    if (length > LONGEST_REMARK_BYTES) {
        return length;
    }
    LLVMRemarkParserRef parser = LLVMRemarkParserCreateYAML(bytes, length);
    LLVMRemarkEntryRef entry = LLVMRemarkParserGetNext(parser);
    if (entry) {
        read_entry(reader, entry);
        LLVMRemarkEntryDispose(entry);
    }
    LLVMRemarkParserDispose(parser);
    return entry ? length : 0;
}

void ov_llvm_remarks_read(const char *bytes, size_t size, GPtrArray *remarks)
{
    g_autoptr(GHashTable) overlap_tests =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    Reader reader = {.remarks = remarks, .overlap_tests = overlap_tests};
    guint first = remarks->len;
    for (size_t at = 0, length = 1; at < size && length > 0; at += length) {
        length = read_first(&reader, bytes + at, size - at);
    }
    ov_remark_free(reader.pending);
    assign_overlap_tests(&reader, first);
}
