#include "source/patch/overlay_check.h"

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "toolchain/build_inputs.h"
#include "toolchain/commands.h"

#include <string.h>
#include <sys/stat.h>

enum {
    PREPROCESS_TIMEOUT_S = 120,
};

/* The same for every name of a file; NULL if there is no such file. */
static char *identity_of(const char *directory, const char *name)
{
    g_autofree char *path =
        g_build_filename(g_path_is_absolute(name) ? "/" : directory, name, NULL);
    struct stat status;
    return stat(path, &status) == 0
               ? g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
               : NULL;
}

static GStrv files_read_for(OvHost *host, const OvWorkload *workload, GStrv *argv, char *source,
                            GError **error)
{
    g_autofree char *scratch = ov_host_make_directory(host, "rule", error);
    if (!scratch) {
        return NULL;
    }
    g_autofree char *rule_path = g_build_filename(scratch, "rule", NULL);
    ov_words_extend(argv, OV_WORDS("-w", "-M", "-MT", "object", "-MF", rule_path, source));
    OvCommand command = {
        .argv = *argv, .directory = workload->directory, .timeout_s = PREPROCESS_TIMEOUT_S};
    OvExit ending;
    g_autofree char *output = ov_process_capture(host, &command, &ending, error);
    g_autofree char *rule = NULL;
    if (output && (ending.code != 0 || !g_file_get_contents(rule_path, &rule, NULL, NULL))) {
        ov_fail(error, OV_ERROR_PROGRAM, "%s cannot list the files of the patched program:\n%s",
                **argv, g_strchomp(output));
    }
    ov_tree_remove(scratch);
    return rule ? ov_make_rule_prerequisites(rule) : NULL;
}

static bool add_identities(GHashTable *read, const char *directory, char *const *names,
                           GError **error)
{
    for (; *names; names++) {
        char *identity = identity_of(directory, *names);
        if (!identity) {
            return ov_fail(error, OV_ERROR_PROGRAM,
                           "cannot tell whether %s is a patched file; give it a plainer name",
                           *names);
        }
        g_hash_table_add(read, identity);
    }
    return true;
}

static bool is_read(GHashTable *read, const char *root, const char *path)
{
    g_autofree char *whole = g_strconcat(root, path, NULL);
    g_autofree char *identity = identity_of("/", whole);
    return identity && g_hash_table_contains(read, identity);
}

bool ov_overlay_check(OvHost *host, const OvOverlay *overlay, const OvCompiler *compiler,
                      char *const *flags, GError **error)
{
    const OvWorkload *workload = overlay->workload;
    if (ov_words_contain(flags, "-include-pch")) {
        return ov_fail(error, OV_ERROR_PROGRAM,
                       "a precompiled header may hold unpatched text; use -include in place of "
                       "-include-pch");
    }
    /* clang wants the profile even to preprocess, and the training run comes later. */
    g_auto(GStrv)
        reading_flags = NULL;
    for (; flags && *flags; flags++) {
        if (!g_str_has_prefix(*flags, "-fprofile-")) {
            ov_words_add(&reading_flags, *flags);
        }
    }
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **source = workload->sources; *source; source++) {
        OvLanguage language = ov_language_of(*source);
        if (language == OV_LANGUAGE_FORTRAN) {
            continue;
        }
        g_auto(GStrv) argv = ov_compile_words(workload, compiler, reading_flags, language);
        g_auto(GStrv) names = files_read_for(host, workload, &argv, *source, error);
        if (!names || !add_identities(read, workload->directory, names, error)) {
            return false;
        }
    }
    for (char **path = overlay->patched; path && *path; path++) {
        if (is_read(read, "", *path)) {
            return ov_fail(error, OV_ERROR_PROGRAM,
                           "the patch cannot be tried, since the compiler would still read the "
                           "unpatched %s; include it by a relative path or through -I, under one "
                           "name",
                           *path);
        }
        if (!is_read(read, overlay->root, *path)) {
            return ov_fail(error, OV_ERROR_PROGRAM,
                           "the patch changes %s, which %s does not read with these flags", *path,
                           ov_compiler_driver(compiler));
        }
    }
    return true;
}
