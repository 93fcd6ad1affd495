#include "source/patch/overlay.h"

#include "base/paths.h"
#include "base/words.h"
#include "source/patch/link_tree.h"

#include <stdio.h>
#include <string.h>

static const char *const PATH_OPTIONS[] = {"-I",       "-iquote",  "-isystem",
                                           "-include", "-imacros", "-idirafter"};
static const char *const PREFIX_MAPS[] = {"-fmacro-prefix-map=/", "-ffile-prefix-map=/"};

/* The part of `*flag` that says where to find headers, or NULL. */
static const char *header_path_in(char *const *flags, char *const *flag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PATH_OPTIONS); i++) {
        if (flag > flags && g_str_equal(flag[-1], PATH_OPTIONS[i])) {
            return *flag;
        }
        if (g_str_has_prefix(*flag, PATH_OPTIONS[i]) && !g_str_equal(*flag, PATH_OPTIONS[i])) {
            return *flag + strlen(PATH_OPTIONS[i]);
        }
    }
    return NULL;
}

/* Whether `path` is absolute, and is or lies in a directory that the overlay has of its own. */
static bool is_overlaid(const char *root, const char *path)
{
    g_autofree char *directory =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *inside = g_strconcat(root, directory, NULL);
    g_autofree char *real = g_path_is_absolute(path) ? ov_real_path("/", inside) : NULL;
    return real && ov_path_below(root, real);
}

static GStrv redirect_flags(const char *root, char *const *flags)
{
    GStrv redirected = g_new0(char *, 1);
    for (char *const *flag = flags; flag && *flag; flag++) {
        const char *path = header_path_in(flags, flag);
        if (path && is_overlaid(root, path)) {
            ov_words_addf(&redirected, "%.*s%s%s", (int)(path - *flag), *flag, root, path);
        } else {
            ov_words_add(&redirected, *flag);
        }
    }
    return redirected;
}

static bool any_holds(char *const *words, const char *text)
{
    while (words && *words && !strstr(*words, text)) {
        words++;
    }
    return words && *words;
}

/* Takes the root off __FILE__ again, also where the user maps prefixes of their own. */
static void keep_file_macro(GStrv *redirected, const char *root, char *const *flags)
{
    ov_words_addf(redirected, "-fmacro-prefix-map=%s/=/", root);
    for (; flags && *flags; flags++) {
        for (size_t i = 0; i < G_N_ELEMENTS(PREFIX_MAPS); i++) {
            if (g_str_has_prefix(*flags, PREFIX_MAPS[i])) {
                ov_words_addf(redirected, "-fmacro-prefix-map=%s%s", root, strchr(*flags, '/'));
            }
        }
    }
}

GStrv ov_overlay_flags(const OvOverlay *overlay, char *const *flags, GError **error)
{
    if (ov_words_contain(flags, "-include-pch")) {
        ov_fail(error, OV_ERROR_PROGRAM,
                "a precompiled header may hold unpatched text; use -include in place of "
                "-include-pch");
        return NULL;
    }
    GStrv redirected = redirect_flags(overlay->root, flags);
    if (any_holds(redirected, overlay->root) ||
        any_holds(overlay->workload->sources, overlay->root)) {
        keep_file_macro(&redirected, overlay->root, flags);
    }
    return redirected;
}

static void keep_from(OvLinkTree *tree, const char *directory, const char *path)
{
    g_autofree char *whole =
        g_build_filename(g_path_is_absolute(path) ? "/" : directory, path, NULL);
    ov_link_tree_keep(tree, whole);
}

/* A flag may name a file by itself, after "@", or after an option such as -L. */
static void mention_flags(OvLinkTree *tree, char *const *flags)
{
    for (; flags && *flags; flags++) {
        ov_link_tree_mention(tree, *flags + (**flags == '@'));
        g_auto(GStrv) parts = g_regex_split_simple("^-[A-Z]|[=,]", *flags, G_REGEX_RAW, 0);
        for (char **part = parts; *part; part++) {
            ov_link_tree_mention(tree, *part);
        }
    }
}

static void plan_tree(OvLinkTree *tree, const OvWorkload *program, const char *real_directory,
                      const GPtrArray *files)
{
    ov_link_tree_keep(tree, program->directory);
    for (guint i = 0; i < files->len; i++) {
        const OvFile *file = files->pdata[i];
        ov_link_tree_keep(tree, file->path);
        ov_link_tree_mention(tree, file->text);
    }
    for (char **source = program->sources; *source; source++) {
        keep_from(tree, real_directory, *source);
    }
    /* A directory of links to headers holds none of `files`. The system's stay as they are. */
    for (char **flag = program->cflags; flag && *flag; flag++) {
        const char *path = header_path_in(program->cflags, flag);
        g_autofree char *real = path ? ov_real_path(real_directory, path) : NULL;
        if (real && (!g_path_is_absolute(path) || ov_path_below(real_directory, real))) {
            keep_from(tree, real_directory, path);
        }
    }
    mention_flags(tree, program->cflags);
    mention_flags(tree, program->ldflags);
}

static bool write_patched(OvOverlay *overlay, const GPtrArray *patched, const GPtrArray *patches,
                          GError **error)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < patched->len; i++) {
        const OvFile *file = patched->pdata[i];
        g_autofree char *copy = g_strconcat(overlay->root, file->path, NULL);
        g_autofree char *parent = g_path_get_dirname(copy);
        g_autofree char *real_parent = ov_real_path("/", parent);
        /* The link is replaced, never written through; nor is a link on the way to it. */
        if (g_strcmp0(parent, real_parent) != 0 || remove(copy) != 0) {
            return ov_fail(error, OV_ERROR_MISSING,
                           "%s was moved or removed during the study; run it again", file->path);
        }
        g_autoptr(GString) text = ov_patched_text(file, patches);
        if (!g_file_set_contents_full(copy, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
                                      0600, error)) {
            g_prefix_error(error, "set TMPDIR to a directory with free space: ");
            return false;
        }
        ov_words_add(&overlay->patched, file->path);
        g_checksum_update(digest, (const guchar *)file->path, (gssize)strlen(file->path) + 1);
        g_checksum_update(digest, (const guchar *)text->str, (gssize)text->len + 1);
    }
    overlay->digest = g_strdup(g_checksum_get_string(digest));
    return true;
}

static OvWorkload *workload_in(const char *root, const OvWorkload *program)
{
    OvWorkload *workload = ov_workload_copy(program);
    g_free(workload->directory);
    workload->directory = g_strconcat(root, program->directory, NULL);
    g_strfreev(workload->cflags);
    workload->cflags = redirect_flags(root, program->cflags);
    for (char **source = workload->sources; *source; source++) {
        if (ov_language_of(*source) != OV_LANGUAGE_FORTRAN && is_overlaid(root, *source)) {
            g_autofree char *original = *source;
            *source = g_strconcat(root, original, NULL);
        }
    }
    return workload;
}

OvOverlay *ov_overlay_make(OvHost *host, const OvWorkload *program, const GPtrArray *files,
                           const GPtrArray *patches, GError **error)
{
    g_autofree char *real_directory = ov_real_path(program->directory, ".");
    if (!real_directory) {
        ov_fail_errno(error, "cannot find the working directory %s", program->directory);
        return NULL;
    }
    g_autofree char *scratch = ov_host_make_directory(host, "overlay", error);
    if (!scratch) {
        return NULL;
    }
    g_autoptr(OvOverlay) overlay = g_new0(OvOverlay, 1);
    overlay->root = ov_real_path(scratch, ".");
    g_autoptr(GPtrArray) patched = ov_patches_files(patches);
    g_autoptr(OvLinkTree) tree = ov_link_tree_new(overlay->root);
    plan_tree(tree, program, real_directory, files);
    if (!ov_link_tree_build(tree, error) || !write_patched(overlay, patched, patches, error)) {
        return NULL;
    }
    overlay->workload = workload_in(overlay->root, program);
    return g_steal_pointer(&overlay);
}

void ov_overlay_free(OvOverlay *overlay)
{
    if (overlay) {
        ov_workload_free(overlay->workload);
        g_free(overlay->root);
        g_free(overlay->digest);
        g_strfreev(overlay->patched);
        g_free(overlay);
    }
}
