#include "toolchain/fortran.h"

#include "base/words.h"

/* GAP is blanks, or a continued line. */
#define START "^(?:\\xef\\xbb\\xbf)?[ \\t]*(?:!\\$ )?[ \\t]*"
#define GAP "(?:[ \\t]|&[^\\n]*\\n[ \\t]*&?)"
static const char COMMENTS[] = "!(?!\\$ ).*";
static const char DEFINES[] =
    START "(?|module" GAP "+(\\w+)[ \\t\\r]*$|submodule *\\([^)]*\\) *(\\w+))";
static const char USES[] = START "(?|use(?:" GAP "*(?:, *non_intrinsic *)?::|" GAP ")" GAP "*(\\w+)"
                                 "|submodule *\\((?: *\\w+ *:)? *(\\w+))";
static const char INCLUDES[] = START "#? *include *['\"<]([^'\">\\n]+)";

typedef struct {
    GStrv defines;
    GStrv uses;
    GStrv includes;
} Needs;

static void needs_clear(Needs *needs)
{
    g_strfreev(needs->defines);
    g_strfreev(needs->uses);
    g_strfreev(needs->includes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Needs, needs_clear)

static void capture_all(const char *pattern, const char *text, GStrv *found)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        ov_words_add(found, name);
    }
}

/* Beside the file that names it, then in the -I directories. */
static char *locate(const OvWorkload *workload, char *const *flags, const char *namer,
                    const char *name)
{
    g_auto(GStrv) folders = NULL;
    g_autofree char *beside = g_path_get_dirname(namer);
    ov_words_add(&folders, beside);
    for (char *const *flag = flags; flag && *flag; flag++) {
        if (g_str_has_prefix(*flag, "-I") && (*flag)[2]) {
            ov_words_add(&folders, *flag + 2);
        } else if (**flag != '-') {
            ov_words_add(&folders, *flag); /* the value of -I, -isystem and their kin */
        }
    }
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *base = g_canonicalize_filename(*folder, workload->directory);
        g_autofree char *path = g_canonicalize_filename(name, base);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return g_steal_pointer(&path);
        }
    }
    return NULL;
}

static void scan(const OvWorkload *workload, char *const *flags, const char *source, Needs *needs)
{
    g_autofree char *path = g_canonicalize_filename(source, workload->directory);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        return;
    }
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autoptr(GRegex) comments = g_regex_new(COMMENTS, G_REGEX_RAW, 0, NULL);
    g_autofree char *statements =
        g_strdelimit(g_regex_replace_literal(comments, lower, -1, 0, "", 0, NULL), ";", '\n');
    capture_all(DEFINES, statements, &needs->defines);
    capture_all(USES, statements, &needs->uses);
    g_auto(GStrv) names = NULL;
    capture_all(INCLUDES, text, &names);
    for (char **name = names; name && *name; name++) {
        g_autofree char *included = locate(workload, flags, path, *name);
        if (included && !ov_words_contain(needs->includes, included)) {
            ov_words_add(&needs->includes, included);
            scan(workload, flags, included, needs);
        }
    }
}

static void place_after_modules(const OvWorkload *workload, const Needs *needs, size_t index,
                                bool *visited, GStrv *ordered)
{
    if (visited[index]) {
        return;
    }
    visited[index] = true;
    for (char **module = needs[index].uses; module && *module; module++) {
        bool own = ov_words_contain(needs[index].defines, *module);
        for (size_t other = 0; !own && workload->sources[other]; other++) {
            if (ov_words_contain(needs[other].defines, *module)) {
                place_after_modules(workload, needs, other, visited, ordered);
            }
        }
    }
    ov_words_add(ordered, workload->sources[index]);
}

void ov_fortran_order(OvWorkload *workload)
{
    size_t count = ov_words_count(workload->sources);
    g_autofree Needs *needs = g_new0(Needs, count);
    g_autofree bool *visited = g_new0(bool, count);
    for (size_t i = 0; i < count; i++) {
        if (ov_language_of(workload->sources[i]) == OV_LANGUAGE_FORTRAN) {
            scan(workload, workload->cflags, workload->sources[i], &needs[i]);
        }
    }
    GStrv ordered = NULL;
    for (size_t i = 0; i < count; i++) {
        place_after_modules(workload, needs, i, visited, &ordered);
    }
    for (size_t i = 0; i < count; i++) {
        needs_clear(&needs[i]);
    }
    g_strfreev(workload->sources);
    workload->sources = ordered;
}

GStrv ov_fortran_inputs(const OvWorkload *workload, char *const *flags, const char *source)
{
    g_auto(Needs) needs = {0};
    scan(workload, flags, source, &needs);
    for (char **module = needs.uses; module && *module; module++) {
        g_autofree char *name = g_strconcat(*module, ".mod", NULL);
        g_autofree char *path = locate(workload, flags, source, name);
        if (path) {
            ov_words_add(&needs.includes, path);
        }
    }
    return g_steal_pointer(&needs.includes);
}
