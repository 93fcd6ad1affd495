#include "engine/bench/kernels.h"

#include "base/embedded.h"
#include "base/words.h"

#include <string.h>
#include <unistd.h>

static const char FOLDER[] = "kernels/";
static const char DESCRIPTION[] = "kernels/kernels.ini";

/* Common sizes, for a virtual machine that hides its own. */
static const long USUAL_L1_BYTES = 32L << 10;
static const long USUAL_L2_BYTES = 512L << 10;
static const long USUAL_L3_BYTES = 32L << 20;
static const long LEAST_BYTES = 4096;

static char *setting(const OvKernel *kernel, const char *key)
{
    g_autoptr(GKeyFile) keys = ov_embedded_key_file(DESCRIPTION);
    return g_key_file_get_string(keys, kernel->name, key, NULL);
}

static void add_words(GStrv *words, const OvKernel *kernel, const char *key)
{
    g_autofree char *text = setting(kernel, key);
    ov_words_parse(words, text ? g_strdelimit(text, ";", ' ') : "", NULL);
}

GStrv ov_kernel_words(const OvKernel *kernel, const char *key, const char *variant)
{
    GStrv words = NULL;
    add_words(&words, kernel, key);
    if (variant) {
        g_autofree char *own_key = g_strconcat(key, ".", variant, NULL);
        add_words(&words, kernel, own_key);
    }
    return words;
}

GPtrArray *ov_kernels_list(void)
{
    g_autoptr(GKeyFile) keys = ov_embedded_key_file(DESCRIPTION);
    g_auto(GStrv) names = g_key_file_get_groups(keys, NULL);
    GPtrArray *kernels = g_ptr_array_new_with_free_func(ov_kernel_type.free);
    for (char **name = names; *name; name++) {
        OvKernel *kernel = ov_kernel_new();
        *kernel = (OvKernel){g_strdup(*name), g_key_file_get_string(keys, *name, "summary", NULL),
                             g_key_file_get_string_list(keys, *name, "variants", NULL, NULL),
                             g_key_file_get_string_list(keys, *name, "quick", NULL, NULL),
                             g_key_file_get_string(keys, *name, "roof", NULL)};
        g_ptr_array_add(kernels, kernel);
    }
    return kernels;
}

bool ov_kernel_takes_file(const OvKernel *kernel)
{
    g_auto(GStrv) arguments = ov_kernel_words(kernel, "arguments", NULL);
    return ov_words_contain(arguments, "{file}");
}

static bool answers_to(const OvKernel *kernel, const char *name)
{
    return !ov_kernel_takes_file(kernel) &&
           ((kernel->roof && g_str_equal(name, "roofs")) ||
            (g_str_has_prefix(kernel->name, name) && strchr("-", kernel->name[strlen(name)])));
}

static bool check_name(const GPtrArray *all, const char *name, char **matrix, GError **error)
{
    g_auto(GStrv) known = NULL;
    for (guint i = 0; i < all->len; i++) {
        const OvKernel *kernel = all->pdata[i];
        if (answers_to(kernel, name)) {
            return true;
        }
        if (!ov_kernel_takes_file(kernel)) {
            ov_words_add(&known, kernel->name);
        }
    }
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR) && *matrix) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "a bench takes one Matrix Market file; run another for %s", name);
    }
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR)) {
        *matrix = g_canonicalize_filename(name, NULL);
        return true;
    }
    g_autofree char *list = g_strjoinv(", ", known);
    return ov_fail(
        error, OV_ERROR_USAGE,
        "%s is neither a kernel nor a Matrix Market file that exists. The kernels are %s", name,
        list);
}

static int roofs_first(const void *left, const void *right)
{
    return !(*(OvKernel *const *)left)->roof - !(*(OvKernel *const *)right)->roof;
}

GPtrArray *ov_kernels_choose(char *const *names, bool quick, char **matrix, GError **error)
{
    g_autoptr(GPtrArray) kernels = ov_kernels_list();
    for (char *const *name = names; name && *name; name++) {
        if (!check_name(kernels, *name, matrix, error)) {
            return NULL;
        }
    }
    for (guint i = kernels->len; i-- > 0;) {
        OvKernel *kernel = kernels->pdata[i];
        bool is_wanted =
            ov_kernel_takes_file(kernel) ? *matrix != NULL : !names && (!quick || kernel->quick);
        for (char *const *name = names; name && *name; name++) {
            /* `spmv FILE` asks for that file, and not for the made-up matrices too. */
            is_wanted |= answers_to(kernel, *name) && !(*matrix && g_str_equal(*name, "spmv"));
        }
        if (!is_wanted) {
            g_ptr_array_remove_index(kernels, i);
        } else if (quick && kernel->quick) {
            g_strfreev(kernel->variants);
            kernel->variants = g_strdupv(kernel->quick);
        }
    }
    g_ptr_array_sort(kernels, roofs_first);
    return g_steal_pointer(&kernels);
}

char *ov_kernels_unpack(OvHost *host, GError **error)
{
    g_autofree char *directory = ov_host_make_directory(host, "kernels", error);
    for (const OvEmbeddedFile *file = ov_embedded_files; directory && file->name; file++) {
        g_autofree char *path = g_str_has_prefix(file->name, FOLDER)
                                    ? g_build_filename(directory, file->name + strlen(FOLDER), NULL)
                                    : NULL;
        if (path && !g_file_set_contents_full(path, file->start, file->end - file->start,
                                              G_FILE_SET_CONTENTS_NONE, 0600, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&directory);
}

static bool is_for_each_thread(const OvKernel *kernel)
{
    g_autofree char *scope = setting(kernel, "scope");
    return g_strcmp0(scope, "thread") == 0;
}

/* Of the cache that the kernel's `key` names. */
static long cache_bytes_of(const OvKernel *kernel, const char *key, const OvMachine *machine,
                           long threads)
{
    g_autofree char *cache = setting(kernel, key);
    if (!cache) {
        return OV_UNKNOWN;
    }
    bool is_last = g_str_equal(cache, "last");
    long l2_bytes = machine->l2_bytes > 0 ? machine->l2_bytes : USUAL_L2_BYTES;
    long last_bytes = machine->l3_bytes > 0   ? machine->l3_bytes
                      : machine->l2_bytes > 0 ? l2_bytes
                                              : USUAL_L3_BYTES;
    long bytes = is_last                    ? last_bytes
                 : g_str_equal(cache, "l2") ? l2_bytes
                 : machine->l1_bytes > 0    ? machine->l1_bytes
                                            : USUAL_L1_BYTES;
    long cores = MIN(threads, machine->cores);
    long sharers = is_last ? MAX(1, machine->last_cache_cores) : 1;
    return is_for_each_thread(kernel) ? bytes * cores / MAX(threads, 1) / MIN(sharers, cores)
                                      : bytes * ((cores + sharers - 1) / sharers);
}

static double share_of(const OvKernel *kernel, bool quick)
{
    g_autofree char *share = quick ? setting(kernel, "quick_share") : NULL;
    share = share ? share : setting(kernel, "share");
    return share ? g_ascii_strtod(share, NULL) : NAN;
}

long ov_kernel_bytes(const OvKernel *kernel, const OvMachine *machine, long threads, bool quick)
{
    long cache_bytes = cache_bytes_of(kernel, "cache", machine, threads);
    long most_bytes = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
    long bytes = MAX((long)(share_of(kernel, quick) * (double)cache_bytes),
                     2 * cache_bytes_of(kernel, "exceeds", machine, threads));
    return cache_bytes < 0 ? OV_UNKNOWN : CLAMP(bytes, LEAST_BYTES, most_bytes);
}

bool ov_kernel_fits(const OvKernel *kernel, const OvMachine *machine, long threads, long bytes)
{
    long inner_bytes = cache_bytes_of(kernel, "exceeds", machine, threads);
    bool has_two_levels = machine->l3_bytes > 0 || machine->l2_bytes <= 0;
    return inner_bytes < 0 ||
           (has_two_levels &&
            bytes <= inner_bytes + cache_bytes_of(kernel, "cache", machine, threads));
}

long ov_kernel_reach(const OvKernel *kernel, const OvMachine *machine, long threads)
{
    return share_of(kernel, false) <= 1 ? cache_bytes_of(kernel, "cache", machine, threads) *
                                              (is_for_each_thread(kernel) ? threads : 1)
                                        : OV_UNKNOWN;
}
