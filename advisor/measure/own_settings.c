#include "measure/own_settings.h"

#include "base/words.h"
#include "model/warning.h"

#include <string.h>
#include <sys/stat.h>

static const char THREADS[] = "OMP_NUM_THREADS";
static const off_t LARGEST_SCRIPT_BYTES = 1 << 20;

struct OvOwnSettings {
    GStrv names; /* for the user; the command comes first, then each script */
    GStrv texts; /* without comments */
    bool passes_threads;
};

/* The first value that `text` gives the variable; NULL if none. A text that has read it by then, as
 * N=${N:-8} has, is taken to keep what it was given. */
static char *value_in(const char *text, const char *variable)
{
    g_autofree char *pattern = g_strdup_printf(
        "\\$\\{?%1$s\\b|\\b%1$s=(?!\\S*\\$\\{?%1$s\\b)[\"']?([^\\s;&|)\"']*)", variable);
    g_autoptr(GRegex) use = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(use, text, 0, &match) && g_match_info_get_match_count(match) > 1
               ? g_match_info_fetch(match, 1)
               : NULL;
}

static void add_text(OvOwnSettings *own, const char *name, const char *text)
{
    g_autoptr(GRegex) comment = g_regex_new("(?<!\\S)#.*", G_REGEX_RAW, 0, NULL);
    g_autofree char *code = g_regex_replace_literal(comment, text, -1, 0, "", 0, NULL);
    ov_words_add(&own->names, name);
    ov_words_add(&own->texts, code);
}

static void add_if_script(OvOwnSettings *own, const char *word, const char *directory)
{
    g_autofree char *path = g_canonicalize_filename(word, directory);
    g_autofree char *text = NULL;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= LARGEST_SCRIPT_BYTES && g_file_get_contents(path, &text, NULL, NULL) &&
        (g_str_has_prefix(text, "#!") || g_str_has_suffix(path, ".sh"))) {
        add_text(own, word, text);
    }
}

OvOwnSettings *ov_own_settings_read(const OvWorkload *workload, GError **error)
{
    g_autoptr(OvOwnSettings) own = g_new0(OvOwnSettings, 1);
    if (!workload->run) {
        return g_steal_pointer(&own);
    }
    add_text(own, "--run", workload->run);
    g_autofree char *count = value_in(own->texts[0], THREADS);
    if (count && !strstr(count, "{threads}")) {
        ov_fail(error, OV_ERROR_USAGE,
                "--run sets %s, so runs would not have the threads that the report names. Leave "
                "that out, and pass --threads %s",
                THREADS, g_ascii_isdigit(*count) ? count : "N");
        return NULL;
    }
    own->passes_threads =
        strstr(workload->run, "{threads}") || ov_words_mention(workload->arguments, "{threads}");
    g_auto(GStrv) words = NULL;
    ov_words_parse(&words, workload->run, NULL);
    for (char **word = words; word && *word; word++) {
        add_if_script(own, g_strchomp(g_strdelimit(*word, ";", ' ')), workload->directory);
    }
    return g_steal_pointer(&own);
}

void ov_own_settings_free(OvOwnSettings *own)
{
    if (own) {
        g_strfreev(own->names);
        g_strfreev(own->texts);
        g_free(own);
    }
}

void ov_own_settings_warn(const OvOwnSettings *own, char *const *settings, GPtrArray *warnings)
{
    for (; own->texts && settings && *settings; settings++) {
        g_auto(GStrv) setting = g_strsplit(*settings, "=", 2);
        if (own->passes_threads && g_str_equal(setting[0], THREADS)) {
            continue;
        }
        for (size_t i = 0; own->texts[i]; i++) {
            g_autofree char *value = value_in(own->texts[i], setting[0]);
            if (value && !g_str_equal(value, setting[1])) {
                ov_warn(warnings, "settings_overridden",
                        "%1$s sets %2$s itself, so trials that name another value did not run with "
                        "it. Take that out, or write %2$s=${%2$s:-VALUE}",
                        own->names[i], setting[0]);
            }
        }
    }
}
