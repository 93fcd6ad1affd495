#include "engine/project/build_command.h"

#include "base/words.h"

static const char *const STEP_STARTS[] = {
    [OV_STEP_MAKE] = "g?make",
    [OV_STEP_NINJA] = "ninja",
    [OV_STEP_CMAKE_CONFIGURE] = "cmake3?(?!\\s+(--build|--install|-E|-P)\\b)",
    [OV_STEP_CMAKE_BUILD] = "cmake3?\\s+--build",
};

/* Its words may be quoted or hold $(...). It ends at an operator, a redirection or cmake's --. */
#define STEP_WORD                                                                                  \
    "(?!\\d*[<>]|--(\\s|$)|#)('[^']*'|\"(\\\\.|[^\"])*\"|\\$\\([^)]*\\)|\\\\.|[^\\s;&|<>()'\"])+"

static bool find_step(const char *command, OvStepKind kind, int *start, int *end)
{
    g_autofree char *pattern =
        g_strdup_printf("(?:^|[;&|(\\n])\\s*((?:\\w+=" STEP_WORD
                        "\\s+)*(?:\\S*/)?%s(?![^\\s;&|)])(?:[ \\t]+" STEP_WORD ")*)",
                        STEP_STARTS[kind]);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = false;
    for (g_regex_match(regex, command, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        found = g_match_info_fetch_pos(match, 1, start, end);
    }
    return found;
}

char *ov_step_extend(const char *command, OvStepKind kind, char *const *arguments)
{
    int start = 0;
    int end = 0;
    g_autofree char *quoted = ov_words_quote(arguments);
    return find_step(command, kind, &start, &end)
               ? g_strdup_printf("%.*s%s%s%s", end, command, *quoted ? " " : "", quoted,
                                 command + end)
               : NULL;
}

char *ov_steps_extend(const char *command, OvStepKind kind, char *const *arguments)
{
    g_autofree char *quoted = ov_words_quote(arguments);
    g_autofree char *before = g_strdup(command);
    GString *extended = g_string_new(command);
    for (int start = 0, end = 0; find_step(before, kind, &start, &end); before[start] = '\0') {
        before[end] = '\0';
        if (!g_str_has_suffix(before, "clean")) {
            g_string_insert(extended, end, quoted);
            g_string_insert_c(extended, end, ' ');
        }
    }
    return g_string_free(extended, FALSE);
}

char *ov_step_precede(const char *command, OvStepKind kind, char *const *arguments)
{
    int start = 0;
    int end = 0;
    g_autofree char *quoted = ov_words_quote(arguments);
    return find_step(command, kind, &start, &end)
               ? g_strdup_printf("%.*s %s && %s", end, command, quoted, command + start)
               : NULL;
}

char *ov_command_contained(const char *command)
{
    return g_regex_match_simple("\\b(cd|pushd|export|source|exit)\\b|[;|#\\n]", command,
                                G_REGEX_RAW, 0)
               ? g_strdup_printf("(%s%s)", command, g_strrstr(command, "#") ? "\n" : "")
               : g_strdup(command);
}
