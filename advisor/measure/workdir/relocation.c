#include "measure/workdir/relocation.h"

#include "base/words.h"

struct OvRelocation {
    char *root;
    GRegex *place; /* its first group is what stands before the path */
};

/* Makefiles and Ninja files each escape a space in their own way. */
static char *pattern_of(const char *path)
{
    g_autofree char *escaped = g_regex_escape_string(path, -1);
    GString *pattern = g_string_new(escaped);
    g_string_replace(pattern, " ", "[\\\\$]? ", 0);
    return g_string_free(pattern, FALSE);
}

OvRelocation *ov_relocation_new(const OvMirror *mirror, char *const *places)
{
    g_auto(GStrv) patterns = NULL;
    for (; *places; places++) {
        g_autofree char *pattern = pattern_of(*places);
        ov_words_add(&patterns, pattern);
    }
    g_autofree char *any = g_strjoinv("|", patterns);
    g_autofree char *scratch = pattern_of(ov_mirror_scratch(mirror));
    /* A path begins a word, or follows an option such as -I. The scratch directory may itself lie
     * in one of the places. */
    g_autofree char *pattern = g_strdup_printf(
        "((?<![\\w./+~-])(?:-[A-Za-z]+)?)(?!%s)(?=(?:%s)(?![\\w.+~\\x80-\\xff-]))/", scratch, any);
    OvRelocation *relocation = g_new0(OvRelocation, 1);
    relocation->root = ov_mirror_path(mirror, "/");
    relocation->place = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return relocation;
}

void ov_relocation_free(OvRelocation *relocation)
{
    if (relocation) {
        g_regex_unref(relocation->place);
        g_free(relocation->root);
        g_free(relocation);
    }
}

static gboolean insert_root(const GMatchInfo *match, GString *result, void *root)
{
    g_autofree char *before = g_match_info_fetch(match, 1);
    g_string_append_printf(result, "%s%s/", before, (char *)root);
    return FALSE;
}

char *ov_relocate(const OvRelocation *relocation, const char *text)
{
    char *relocated = relocation ? g_regex_replace_eval(relocation->place, text, -1, 0, 0,
                                                        insert_root, relocation->root, NULL)
                                 : NULL;
    return relocated ? relocated : g_strdup(text);
}

GStrv ov_relocate_words(const OvRelocation *relocation, char *const *words)
{
    GStrv relocated = g_new0(char *, ov_words_count(words) + 1);
    for (size_t i = 0; words && words[i]; i++) {
        relocated[i] = ov_relocate(relocation, words[i]);
    }
    return relocated;
}

GStrv ov_relocate_environment(const OvRelocation *relocation)
{
    g_auto(GStrv) inherited = relocation ? g_get_environ() : NULL;
    GStrv changes = NULL;
    for (char **setting = inherited; setting && *setting; setting++) {
        g_autofree char *relocated = ov_relocate(relocation, *setting);
        if (!g_str_equal(relocated, *setting)) {
            ov_words_add(&changes, relocated);
        }
    }
    return changes;
}

char *ov_unrelocate(const OvRelocation *relocation, const char *text)
{
    GString *own = g_string_new(text);
    g_string_replace(own, relocation->root, "", 0);
    return g_string_free(own, FALSE);
}

bool ov_is_in_copy(const OvRelocation *relocation, const char *path)
{
    return ov_path_is_within(path, relocation->root);
}
