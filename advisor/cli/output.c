#include "cli/output.h"

#include "base/words.h"
#include "db/store.h"
#include "model/workload.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *ending;
} FORMATS[] = {
    [OV_FORMAT_TEXT] = {"text", ".txt"},     [OV_FORMAT_JSON] = {"json", ".json"},
    [OV_FORMAT_CSV] = {"csv", ".csv"},       [OV_FORMAT_MARKDOWN] = {"markdown", ".md"},
    [OV_FORMAT_SARIF] = {"sarif", ".sarif"}, [OV_FORMAT_HTML] = {"html", ".html"},
    [OV_FORMAT_PATCH] = {"patch", ".patch"},
};

GStrv ov_format_names(void)
{
    GStrv names = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        ov_words_add(&names, FORMATS[i].name);
    }
    return names;
}

bool ov_is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool ov_takes_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return ov_is_terminal(stream) && !(refusal && *refusal);
}

static bool choose_format(const OvOptions *options, OvFormat *format, GError **error)
{
    g_autofree char *file = g_ascii_strdown(options->output ? options->output : "", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (options->format ? g_str_equal(options->format, FORMATS[i].name)
                            : g_str_has_suffix(file, FORMATS[i].ending)) {
            *format = (OvFormat)i;
            return true;
        }
    }
    return !options->format ||
           ov_fail(error, OV_ERROR_USAGE,
                   "there is no format %s; choose text, json, csv, markdown, html, sarif or patch",
                   options->format);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    g_autofree char *full_a = g_canonicalize_filename(a, NULL);
    g_autofree char *full_b = g_canonicalize_filename(b, NULL);
    return g_str_equal(full_a, full_b) ||
           (stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
            first.st_ino == second.st_ino);
}

bool ov_file_is_among(const char *path, char *const *files)
{
    for (; files && *files; files++) {
        if (is_same_file(path, *files)) {
            return true;
        }
    }
    return false;
}

static bool check_file(const OvOptions *options, const char *path, GError **error)
{
    char *const others[] = {options->database, options->program.stdin_file, NULL};
    if (ov_language_of(path) != OV_LANGUAGE_COUNT || ov_file_is_among(path, others) ||
        ov_file_is_among(path, options->operands) ||
        ov_file_is_among(path, options->program.inputs)) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "-o %s would overwrite a source, an input or the database; name a report "
                       "file, such as report.txt",
                       path);
    }
    g_autofree char *parent = g_path_get_dirname(path);
    errno = EISDIR;
    bool writable = !g_file_test(path, G_FILE_TEST_IS_DIR) &&
                    access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : parent, W_OK) == 0;
    return writable ||
           ov_fail(error, OV_ERROR_USAGE, "cannot write %s: %s. Choose another file for -o", path,
                   g_strerror(errno));
}

const char *ov_unusual_database(const OvOptions *options)
{
    g_autofree char *usual = ov_store_default_path();
    return g_str_equal(options->database, usual) ? NULL : options->database;
}

bool ov_destination_choose_for_study(const OvOptions *options, OvDestination *destination,
                                     GError **error)
{
    const char *path = g_strcmp0(options->output, "-") == 0 ? NULL : options->output;
    *destination = (OvDestination){
        {OV_FORMAT_TEXT, !path && ov_takes_colour(stdout), ov_unusual_database(options)}, path};
    return choose_format(options, &destination->style.format, error) &&
           (!path || check_file(options, path, error));
}

bool ov_destination_suits_listing(const OvDestination *destination, GError **error)
{
    OvFormat format = destination->style.format;
    return (format != OV_FORMAT_SARIF && format != OV_FORMAT_PATCH) ||
           ov_fail(error, OV_ERROR_USAGE,
                   "the format %s shows one study, as in `ovadvise report --format %s`; choose "
                   "another here",
                   FORMATS[format].name, FORMATS[format].name);
}

bool ov_destination_choose(const OvOptions *options, OvDestination *destination, GError **error)
{
    return ov_destination_choose_for_study(options, destination, error) &&
           ov_destination_suits_listing(destination, error);
}

/* A patch holds the source's own bytes, which a pipe must get and a terminal must not. */
static bool print(const OvDestination *destination, const char *text)
{
    bool is_raw = destination->style.format == OV_FORMAT_PATCH && isatty(STDOUT_FILENO);
    g_autofree char *printable = is_raw ? ov_printable(text) : NULL;
    return fputs(is_raw ? printable : text, stdout) >= 0 && fflush(stdout) == 0;
}

bool ov_destination_write(const OvDestination *destination, char *report, GError **error)
{
    g_autofree char *text = report;
    if (!destination->path) {
        /* A reader such as head may leave early, which is no fault. */
        return print(destination, text) || errno == EPIPE ||
               ov_fail_errno(error, "cannot write the report");
    }
    FILE *file = fopen(destination->path, "w");
    bool written = file && fputs(text, file) >= 0;
    bool opened = file != NULL;
    if (opened && fclose(file) == 0 && written) {
        return true;
    }
    ov_fail_errno(error, "the report went to standard output, since %s cannot be written",
                  destination->path);
    struct stat status;
    if (opened && lstat(destination->path, &status) == 0 && S_ISREG(status.st_mode)) {
        unlink(destination->path); /* half a report could pass for a whole one */
    }
    print(destination, text);
    return false;
}
