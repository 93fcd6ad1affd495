#include "toolchain/sources.h"

#include "base/files.h"
#include "base/words.h"
#include "toolchain/fortran.h"

#include <string.h>
#include <sys/stat.h>

static const long LARGEST_SOURCE_BYTES = 256L << 20;

static const char MAIN_PATTERN[] =
    "^(\\w+\\s+)*main\\s*\\(|^[ \\t]*(?i:program)[ \\t]+\\w+\\s*(!|$)";

static char *read_source(const OvWorkload *workload, const char *source, gsize *length,
                         GError **error)
{
    g_autofree char *path = g_canonicalize_filename(source, workload->directory);
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        ov_fail(error, OV_ERROR_USAGE, "%s is a directory. Name its source files, as in %s/*.c",
                source, source);
        return NULL;
    }
    if (ov_language_of(source) == OV_LANGUAGE_COUNT) {
        ov_fail(error, OV_ERROR_USAGE,
                "%s is not a C, C++ or Fortran source (.c, .cpp, .f90 and the like). Headers need "
                "no naming; libraries go in --ldflags; the program's arguments go after --",
                source);
        return NULL;
    }
    struct stat status;
    if (stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE_BYTES)) {
        ov_fail(error, OV_ERROR_USAGE,
                "%s is not a regular file of at most %ld MiB. Compile it yourself, and name the "
                "object file in --ldflags",
                source, LARGEST_SOURCE_BYTES >> 20);
        return NULL;
    }
    char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, length, &cause)) {
        ov_fail(error, OV_ERROR_USAGE, "cannot read the source %s; check its name and path. %s",
                source, cause->message);
    }
    return text;
}

/* Also finds the source that holds main, if `main_source` is given. */
static char *hash_sources(const OvWorkload *workload, const char **main_source, GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (char **source = workload->sources; *source; source++) {
        gsize length = 0;
        g_autofree char *text = read_source(workload, *source, &length, error);
        if (!text) {
            return NULL;
        }
        g_checksum_update(checksum, (const guchar *)text, (gssize)length + 1);
        if (main_source && !*main_source &&
            g_regex_match_simple(MAIN_PATTERN, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0)) {
            *main_source = *source;
        }
    }
    return g_strdup(g_checksum_get_string(checksum));
}

/* Each once, and none that a compiler would take for an option. */
static void tidy_names(OvWorkload *workload)
{
    g_auto(GStrv) given = g_steal_pointer(&workload->sources);
    g_auto(GStrv) paths = NULL;
    for (char **source = given; *source; source++) {
        g_autofree char *path = g_canonicalize_filename(*source, workload->directory);
        const char *name = g_str_has_prefix(*source, "./") ? *source + 2 : *source;
        name = *name == '/' || *name == '\0' ? *source : name;
        if (!ov_words_contain(paths, path)) {
            ov_words_add(&paths, path);
            ov_words_addf(&workload->sources, "%s%s", strchr("-@", *name) ? "./" : "", name);
        }
    }
}

/* A pasted command may replace an earlier build, and nothing else. */
static char *executable_name(const OvWorkload *workload)
{
    g_autofree char *stem = g_path_get_basename(workload->name);
    *strrchr(stem, '.') = '\0';
    GString *name = g_string_new(stem + strspn(stem, "-@"));
    for (;; g_string_append(name, ".bin")) {
        g_autofree char *path = g_build_filename(workload->directory, name->str, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) || ov_file_is_elf(path)) {
            return g_string_free(name, FALSE);
        }
    }
}

bool ov_sources_prepare(OvWorkload *workload, GError **error)
{
    tidy_names(workload);
    ov_fortran_order(workload);
    const char *main_source = NULL;
    workload->source_hash = hash_sources(workload, &main_source, error);
    if (!workload->source_hash) {
        return false;
    }
    workload->name = g_strdup(main_source ? main_source : workload->sources[0]);
    workload->executable = executable_name(workload);
    return true;
}

bool ov_existing_prepare(OvWorkload *workload, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!ov_words_parse(&words, workload->run, NULL) || !words) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "--run needs a whole command, as in --run './app input.dat'");
    }
    g_auto(GStrv) more = g_steal_pointer(&workload->arguments);
    workload->name = g_strdup(workload->run);
    if (strpbrk(workload->run, "|&;<>()$`*?[~\n") || strchr(words[0], '=')) {
        g_autofree char *quoted = ov_words_quote(more);
        workload->executable = g_strdup("sh");
        ov_words_add(&workload->arguments, "-c");
        ov_words_addf(&workload->arguments, "%s%s%s", workload->run, more ? " " : "", quoted);
        /* What it names must be in the private copy, however large the directory is. */
        for (char **word = words; *word; word++) {
            if (!g_path_is_absolute(*word) && g_file_test(*word, G_FILE_TEST_IS_REGULAR)) {
                ov_words_add(&workload->inputs, *word);
            }
        }
        return true;
    }
    workload->executable = g_strdup(words[0]);
    ov_words_extend(&workload->arguments, words + 1);
    ov_words_extend(&workload->arguments, more);
    g_autofree char *path = g_find_program_in_path(words[0]);
    return path || workload->build ||
           ov_fail(error, OV_ERROR_USAGE,
                   "--run: %s is no executable file. Build it first; one in this directory "
                   "starts with ./",
                   words[0]);
}

char *ov_sources_hash(const OvWorkload *workload, GError **error)
{
    return hash_sources(workload, NULL, error);
}

bool ov_sources_unchanged(const OvWorkload *workload)
{
    if (!workload->sources) {
        return true;
    }
    g_autofree char *hash = hash_sources(workload, NULL, NULL);
    return g_strcmp0(hash, workload->source_hash) == 0;
}
