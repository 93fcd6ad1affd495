#include "toolchain/build_inputs.h"

#include "base/words.h"
#include "machine/describe.h"
#include "toolchain/commands.h"
#include "toolchain/fortran.h"

#include <string.h>

static const char COMPILER_VARIABLES[] =
    "^(\\w*PATH|GCC_\\w+|CCC_\\w+|OMPI_\\w+|MPICH_\\w+|I_MPI_\\w+|SOURCE_DATE_EPOCH)=";

char *ov_command_key(const OvCompiler *compiler, char *command, char *context)
{
    g_autofree char *cpu = ov_cpu_fingerprint();
    g_auto(GStrv) parts = NULL;
    ov_words_extend(&parts, OV_WORDS(command, context, compiler->banner, cpu));
    g_auto(GStrv) environment = g_get_environ();
    for (char **setting = environment; *setting; setting++) {
        if (g_regex_match_simple(COMPILER_VARIABLES, *setting, G_REGEX_RAW, 0)) {
            ov_words_add(&parts, *setting);
        }
    }
    g_autofree char *all = ov_words_quote(parts);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

char *ov_build_key(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags)
{
    g_autofree char *command = ov_build_command(workload, compiler, flags);
    return ov_command_key(compiler, command, workload->directory);
}

/* Not canonical: through a link, "dir/../x" may be another file than "x". */
static char *path_from(const char *directory, const char *name)
{
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
}

static void add_path(GHashTable *paths, const OvWorkload *workload, const char *name)
{
    g_hash_table_add(paths, path_from(workload->directory, name));
}

GStrv ov_make_rule_prerequisites(const char *rule)
{
    g_autoptr(
        GRegex) word = g_regex_new("(?:\\\\[ \\t]|\\\\(?!\\n)|[^ \\t\\n\\\\])+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) escape = g_regex_new("\\\\(?=[ \\t#:])|\\$(?=\\$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GStrv names = g_new0(char *, 1);
    bool is_prerequisite = false;
    for (g_regex_match(word, rule, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *escaped = g_match_info_fetch(match, 0);
        g_autofree char *name = g_regex_replace_literal(escape, escaped, -1, 0, "", 0, NULL);
        if (g_str_has_suffix(escaped, ":")) {
            is_prerequisite = true;
        } else if (is_prerequisite) {
            ov_words_add(&names, name);
        }
    }
    return names;
}

/* A misread name is no file, and so is not cached. */
static bool add_make_rule(GHashTable *paths, const OvWorkload *workload, const char *rule_path)
{
    g_autofree char *rule = NULL;
    if (!g_file_get_contents(rule_path, &rule, NULL, NULL)) {
        return false;
    }
    g_auto(GStrv) names = ov_make_rule_prerequisites(rule);
    for (char **name = names; *name; name++) {
        add_path(paths, workload, *name);
    }
    return true;
}

GStrv ov_linked_files(const char *directory, const char *working_directory)
{
    g_autofree char *list_path = g_build_filename(directory, "linked", NULL);
    g_autofree char *list = NULL;
    if (!g_file_get_contents(list_path, &list, NULL, NULL)) {
        return NULL;
    }
    /* Some linkers write archive.a(member.o), or -lname (path). */
    g_auto(GStrv) names =
        g_strsplit_set(list, "\n()", -1);
    GStrv files = g_new0(char *, 1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = path_from(working_directory, *name);
        g_autofree char *canonical = g_canonicalize_filename(path, NULL);
        if (!g_str_has_prefix(canonical, directory) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !ov_words_contain(files, path)) {
            ov_words_add(&files, path);
        }
    }
    return files;
}

/* No rule lists what such a source includes. */
static bool names_source(char *const *flags, const char *directory)
{
    for (; flags && *flags; flags++) {
        g_autofree char *path = path_from(directory, *flags);
        bool is_source = ov_language_of(path) != OV_LANGUAGE_COUNT ||
                         g_regex_match_simple("\\.[sS]$", path, G_REGEX_RAW, 0);
        if (is_source && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return true;
        }
    }
    return false;
}

GStrv ov_build_inputs(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags,
                      const char *directory)
{
    if (names_source(flags, workload->directory) ||
        names_source(workload->ldflags, workload->directory)) {
        return NULL;
    }
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; workload->sources[i]; i++) {
        OvLanguage language = ov_language_of(workload->sources[i]);
        g_autofree char *driver = g_find_program_in_path(compiler->drivers[language]);
        g_autofree char *rule = g_strdup_printf("%s/%zu.d", directory, i);
        add_path(paths, workload, workload->sources[i]);
        add_path(paths, workload, driver ? driver : compiler->drivers[language]);
        if (language == OV_LANGUAGE_FORTRAN) {
            g_auto(GStrv) included = ov_fortran_inputs(workload, flags, workload->sources[i]);
            for (char **path = included; path && *path; path++) {
                add_path(paths, workload, *path);
            }
        } else if (!add_make_rule(paths, workload, rule)) {
            return NULL;
        }
    }
    for (; *flags; flags++) {
        if (**flags == '@') {
            add_path(paths, workload, *flags + 1);
        }
    }
    g_auto(GStrv) linked = ov_linked_files(directory, workload->directory);
    if (!linked) {
        return NULL;
    }
    for (char **path = linked; *path; path++) {
        add_path(paths, workload, *path);
    }
    g_autofree GStrv names = (GStrv)g_hash_table_get_keys_as_array(paths, NULL);
    return g_strdupv(names);
}
