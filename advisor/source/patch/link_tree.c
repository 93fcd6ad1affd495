#include "source/patch/link_tree.h"

#include "base/files.h"
#include "base/paths.h"

#include <string.h>
#include <unistd.h>

enum {
    CROWDED_ENTRIES = 256,
};

static const char ALWAYS_LINKED[] =
    "(?i)\\.(h|hh|hpp|hxx|h\\+\\+|inc|inl|ipp|tpp|tcc|def|mod|a|so[.0-9]*)$";

struct OvLinkTree {
    char *root;
    GHashTable *directories; /* by real path */
    GHashTable *kept;        /* entries of those directories, by whole path */
    GHashTable *mentioned;   /* names */
};

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

OvLinkTree *ov_link_tree_new(const char *root)
{
    return g_memdup2(&(OvLinkTree){g_strdup(root), new_set(), new_set(), new_set()},
                     sizeof(OvLinkTree));
}

void ov_link_tree_free(OvLinkTree *tree)
{
    if (tree) {
        g_free(tree->root);
        g_hash_table_unref(tree->directories);
        g_hash_table_unref(tree->kept);
        g_hash_table_unref(tree->mentioned);
        g_free(tree);
    }
}

/* Marks where `path` leads, and every directory above that. Returns the real path, or NULL. */
static char *keep_target(OvLinkTree *tree, const char *path)
{
    char *real = ov_real_path("/", path);
    if (real && g_file_test(real, G_FILE_TEST_IS_DIR)) {
        for (char *at = g_strdup(real); g_hash_table_add(tree->directories, at);) {
            at = g_path_get_dirname(at);
        }
    } else if (real) {
        g_autofree char *parent = g_path_get_dirname(real);
        g_free(keep_target(tree, parent));
        g_hash_table_add(tree->kept, g_strdup(real));
    }
    return real;
}

void ov_link_tree_keep(OvLinkTree *tree, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    g_autofree char *reached = keep_target(tree, "/");
    for (char **name = names; *name && reached; name++) {
        g_autofree char *entry = g_build_filename(reached, *name, NULL);
        if (g_file_test(entry, G_FILE_TEST_IS_SYMLINK)) {
            g_hash_table_add(tree->kept, g_strdup(entry));
        }
        g_free(reached);
        reached = keep_target(tree, entry);
    }
}

void ov_link_tree_mention(OvLinkTree *tree, const char *text)
{
    g_autofree char **names = g_strsplit_set(text, "/\"<>\r\n", -1);
    for (char **name = names; *name; name++) {
        g_hash_table_add(tree->mentioned, *name);
    }
}

/* An original that is itself a link into the chosen directories must lead into the tree. */
static bool link_entry(const OvLinkTree *tree, const char *path, GError **error)
{
    if (g_hash_table_contains(tree->directories, path)) {
        return true;
    }
    g_autofree char *real =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? ov_real_path("/", path) : NULL;
    bool leads_in = real && (g_hash_table_contains(tree->directories, real) ||
                             g_hash_table_contains(tree->kept, real));
    g_autofree char *target = leads_in ? g_strconcat(tree->root, real, NULL) : g_strdup(path);
    g_autofree char *link = g_strconcat(tree->root, path, NULL);
    return symlink(target, link) == 0 ||
           ov_fail_errno(error, "set TMPDIR to a directory with free space: cannot create %s",
                         link);
}

static bool link_entries(const OvLinkTree *tree, const char *directory, const GRegex *always_linked,
                         GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL); /* some can be entered only */
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_ptr_array_add(names, g_strdup(name));
    }
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(directory, name, NULL);
        bool is_wanted = names->len <= CROWDED_ENTRIES ||
                         g_hash_table_contains(tree->mentioned, name) ||
                         g_regex_match(always_linked, name, 0, NULL);
        /* Compilers prefer a precompiled header to the text beside it. */
        bool is_precompiled = g_str_has_suffix(name, ".gch") || g_str_has_suffix(name, ".pch");
        if (is_wanted && !is_precompiled && !g_hash_table_contains(tree->kept, path) &&
            !link_entry(tree, path, error)) {
            return false;
        }
    }
    return true;
}

bool ov_link_tree_build(const OvLinkTree *tree, GError **error)
{
    g_autoptr(GRegex) always_linked = g_regex_new(ALWAYS_LINKED, G_REGEX_RAW, 0, NULL);
    g_autoptr(GList) directories = g_hash_table_get_keys(tree->directories);
    for (const GList *item = directories; item; item = item->next) {
        g_autofree char *copy = g_strconcat(tree->root, item->data, NULL);
        if (!ov_directory_make(copy, error) ||
            !link_entries(tree, item->data, always_linked, error)) {
            return false;
        }
    }
    g_autoptr(GList) kept = g_hash_table_get_keys(tree->kept);
    for (const GList *item = kept; item; item = item->next) {
        if (!link_entry(tree, item->data, error)) {
            return false;
        }
    }
    return true;
}
