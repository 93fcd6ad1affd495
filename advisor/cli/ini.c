#include "cli/ini.h"

#include "base/encoding.h"

#include <string.h>

static void free_line(void *item)
{
    OvIniLine *line = item;
    g_free(line->group);
    g_free(line->key);
    g_free(line->value);
    g_free(line);
}

static char *read_utf8(const char *path, GError **error)
{
    gsize length = 0;
    g_autoptr(GError) failure = NULL;
    g_autofree char *text = ov_text_file_read(path, &length, &failure);
    if (!text) {
        ov_fail(error, OV_ERROR_USAGE, "%s", failure->message);
        return NULL;
    }
    if (strlen(text) != length) {
        ov_fail(error, OV_ERROR_USAGE, "%s is not text; save it as UTF-8", path);
        return NULL;
    }
    return g_utf8_validate(text, -1, NULL)
               ? g_steal_pointer(&text)
               : g_convert(text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, error);
}

static char *usual_spelling(const char *name)
{
    return g_strdelimit(g_strstrip(g_ascii_strdown(name, -1)), "_", '-');
}

GPtrArray *ov_ini_read(const char *path, GError **error)
{
    g_autofree char *text = read_utf8(path, error);
    if (!text) {
        return NULL;
    }
    /* Text pasted from a web page has no-break spaces, which would join two words unseen. */
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00a0", " ", 0);
    g_autoptr(GRegex) form = g_regex_new("^\\h*(?:[#;].*|\\[([^]]+)\\]\\h*(?:[#;].*)?|"
                              "([^=]*?)\\h*(?:=\\h*(.*?))?)\\h*$",
                              G_REGEX_DOTALL, 0, NULL);
    g_auto(GStrv) rows = g_regex_split_simple("\r\n|\r|\n", plain->str, 0, 0);
    GPtrArray *lines = g_ptr_array_new_with_free_func(free_line);
    const char *group = "";
    for (long i = 0; rows[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(form, rows[i], 0, &match);
        g_autofree char *header = g_match_info_fetch(match, 1);
        g_autofree char *key = g_match_info_fetch(match, 2);
        bool has_value = g_match_info_get_match_count(match) > 3;
        if ((header && *header) || (key && *key) || has_value) {
            OvIniLine *line = g_new0(OvIniLine, 1);
            line->number = i + 1;
            line->group = *header ? usual_spelling(header) : g_strdup(group);
            line->key = *header ? NULL : usual_spelling(key);
            line->value = has_value ? g_match_info_fetch(match, 3) : NULL;
            group = line->group;
            g_ptr_array_add(lines, line);
        }
    }
    return lines;
}
