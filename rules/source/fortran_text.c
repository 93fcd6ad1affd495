#include "rules/source/fortran_text.h"

#include "binary/loop_statements.h"

#include <string.h>

#define VALUE "[a-z][\\w%]*+(?:\\([^()\\n]*\\))?"
#define LOGIC "\\.(?:and|or|not)\\."

/* In each pattern, the group `it` is the part to show. */
static const char CLASS_TEST[] =
    "\\b(?<it>(?:isnan|ieee_is_nan|ieee_is_finite|ieee_class|ieee_unordered)\\h*"
    "(?<nest>\\((?:[^()\\n]++|(?&nest))*\\)?))|"
    "(?:[(=]|" LOGIC ")\\h*(?<it>(?<x>" VALUE ")\\h*(?:[/=]=|\\.(?:ne|eq)\\.)\\h*\\k<x>)"
    "(?=\\h*(?:\\)|" LOGIC "|\\r?$))";

/* t = a + b, and soon after (t - a) - b or (a - t) + b, with a and b either way round. */
static const char ROUNDING_ERROR[] =
    "\\b(?<t>" VALUE ")\\h*=\\h*(?<a>" VALUE ")\\h*\\+\\h*(?<b>" VALUE ")\\h*(?=[;\\r\\n])"
    "(?:.*\\n){0,8}?.*?"
    "(?<it>\\(\\h*(?:\\k<t>\\h*-\\h*\\k<a>\\h*\\)\\h*-\\h*\\k<b>|"
    "\\k<t>\\h*-\\h*\\k<b>\\h*\\)\\h*-\\h*\\k<a>|"
    "\\k<a>\\h*-\\h*\\k<t>\\h*\\)\\h*\\+\\h*\\k<b>|"
    "\\k<b>\\h*-\\h*\\k<t>\\h*\\)\\h*\\+\\h*\\k<a>))(?!\\h*[\\w(*/%])";

/* A copy with blanks for comments and strings, so that offsets stay. */
static char *code_of(const OvFile *file)
{
    bool is_fixed_form = ov_is_fixed_form(file->path);
    char *code = g_strdup(file->text);
    for (char *at = code; *at; at++) {
        bool starts_line = at == code || at[-1] == '\n';
        size_t length = 0;
        if (*at == '!' || (is_fixed_form && starts_line && strchr("cC*", *at))) {
            length = strcspn(at, "\n");
        } else if (*at == '"' || *at == '\'') {
            length = 1 + strcspn(at + 1, *at == '"' ? "\"\n" : "'\n");
            length += at[length] == *at;
        }
        memset(at, ' ', length);
    }
    return code;
}

static OvSpan find(const OvFile *file, const char *code, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(
        pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int begin = 0;
    int end = 0;
    return g_regex_match(regex, code, 0, &match) &&
                   g_match_info_fetch_named_pos(match, "it", &begin, &end)
               ? (OvSpan){file, (guint)begin, (guint)end}
               : (OvSpan){0};
}

OvFortranHazards ov_fortran_hazards(const OvFile *file)
{
    g_autofree char *code = code_of(file);
    return (OvFortranHazards){find(file, code, CLASS_TEST), find(file, code, ROUNDING_ERROR)};
}
