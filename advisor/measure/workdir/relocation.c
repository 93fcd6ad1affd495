#include "measure/workdir/relocation.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

#define PATH_END "(?![\\w.+~\\x80-\\xff-])"

/* As shells and makefiles write it. */
#define HOME_NAME "(?<!\\$)(~|\\$HOME|\\$\\{HOME\\}|\\$\\(HOME\\))"

struct OvRelocation {
    char *root;
    char *home;
    GRegex *place; /* its groups are what stands before the path, and any name for the home */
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
    OvRelocation *relocation = g_new0(OvRelocation, 1);
    const char *home = g_getenv("HOME");
    relocation->home = home ? realpath(home, NULL) : NULL;
    g_auto(GStrv) patterns = NULL;
    g_auto(GStrv) below_home = g_strdupv(OV_WORDS("(?!)"));
    for (; *places; places++) {
        g_autofree char *pattern = pattern_of(*places);
        ov_words_add(&patterns, pattern);
        if (relocation->home && ov_path_is_within(*places, relocation->home)) {
            g_autofree char *rest = pattern_of(*places + strlen(relocation->home));
            ov_words_extend(&below_home, OV_WORDS(*rest == '/' ? rest : NULL));
        }
    }
    g_autofree char *any = g_strjoinv("|", patterns);
    g_autofree char *any_below_home = g_strjoinv("|", below_home);
    g_autofree char *scratch = pattern_of(ov_mirror_scratch(mirror));
    /* A path begins a word, or follows an option such as -I. The scratch directory may itself lie
     * in one of the places. */
    g_autofree char *pattern =
        g_strdup_printf("((?<![\\w./+~-])(?:-[A-Za-z]+)?)(?:(?!%s)(?=(?:%s)" PATH_END ")|" HOME_NAME
                        "(?=(?:%s)" PATH_END "))/",
                        scratch, any, any_below_home);
    relocation->root = ov_mirror_path(mirror, "/");
    relocation->place = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return relocation;
}

void ov_relocation_free(OvRelocation *relocation)
{
    if (relocation) {
        g_regex_unref(relocation->place);
        g_free(relocation->root);
        free(relocation->home);
        g_free(relocation);
    }
}

static gboolean insert_root(const GMatchInfo *match, GString *result, void *context)
{
    const OvRelocation *relocation = context;
    g_autofree char *before = g_match_info_fetch(match, 1);
    bool names_home = g_match_info_get_match_count(match) > 2;
    g_string_append_printf(result, "%s%s%s/", before, relocation->root,
                           names_home ? relocation->home : "");
    return FALSE;
}

char *ov_relocate(const OvRelocation *relocation, const char *text)
{
    char *relocated = relocation ? g_regex_replace_eval(relocation->place, text, -1, 0, 0,
                                                        insert_root, (void *)relocation, NULL)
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
