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
    g_auto(GStrv) parts = NULL;
    ov_words_extend(&parts,
                    OV_WORDS(command, context, compiler->banner, (char *)ov_cpu_fingerprint()));
    g_auto(GStrv) settings = ov_inherited_settings(COMPILER_VARIABLES);
    ov_words_extend(&parts, settings);
    g_autofree char *all = ov_words_quote(parts);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

/* Not canonical: through a link, "dir/../x" may be another file than "x". */
static char *path_from(const char *directory, const char *name)
{
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
}

GStrv ov_files_named_by(char *const *flags, const char *working_directory)
{
    GStrv files = g_new0(char *, 1);
    for (; flags && *flags; flags++) {
        const char *equals = **flags == '-' ? strchr(*flags, '=') : NULL;
        g_autofree char *path =
            path_from(working_directory, equals ? equals + 1 : *flags + (**flags == '@'));
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            ov_words_add(&files, path);
        }
    }
    return files;
}

static GStrv files_in_flags(const OvBuild *build)
{
    g_auto(GStrv) flags = g_strdupv(build->workload->ldflags);
    ov_words_extend(&flags, build->flags);
    return ov_files_named_by(flags, build->workload->directory);
}

bool ov_build_has_stray_source(const OvBuild *build)
{
    g_auto(GStrv) files = files_in_flags(build);
    char **file = files;
    while (*file && ov_language_of(*file) == OV_LANGUAGE_COUNT &&
           !g_regex_match_simple("\\.[sS]$", *file, G_REGEX_RAW, 0)) {
        file++;
    }
    return *file != NULL;
}

/* Each study's overlay has another root. */
static char *without_root(const OvBuild *build, const char *text)
{
    GString *rest = g_string_new(text);
    if (build->overlay) {
        g_string_replace(rest, build->overlay->root, "", 0);
    }
    return g_string_free(rest, FALSE);
}

char *ov_build_key(const OvBuild *build)
{
    g_autofree char *command = ov_build_command(build->workload, build->compiler, build->flags);
    bool holds_root = build->overlay && strstr(command, " -g"); /* in its debug information */
    if (build->directory || holds_root || ov_build_has_stray_source(build)) {
        return NULL;
    }
    g_autofree char *lasting = without_root(build, command);
    g_autofree char *directory = without_root(build, build->workload->directory);
    g_autofree char *context =
        g_strjoin("\n", directory, build->overlay ? build->overlay->digest : NULL, NULL);
    return ov_command_key(build->compiler, lasting, context);
}

/* A misread name is no file, and so is not cached. */
GStrv ov_make_rule_files(const char *rule_path, const char *working_directory)
{
    g_autofree char *rule = NULL;
    if (!g_file_get_contents(rule_path, &rule, NULL, NULL)) {
        return NULL;
    }
    g_autoptr(
        GRegex) word = g_regex_new("(?:\\\\[ \\t]|\\\\(?!\\n)|[^ \\t\\n\\\\])+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) escape = g_regex_new("\\\\(?=[ \\t#:])|\\$(?=\\$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GStrv paths = g_new0(char *, 1);
    bool is_prerequisite = false;
    for (g_regex_match(word, rule, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *escaped = g_match_info_fetch(match, 0);
        if (g_str_has_suffix(escaped, ":")) {
            is_prerequisite = true;
        } else if (is_prerequisite) {
            g_autofree char *name = g_regex_replace_literal(escape, escaped, -1, 0, "", 0, NULL);
            g_autofree char *path = path_from(working_directory, name);
            ov_words_add(&paths, path);
        }
    }
    return paths;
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

GStrv ov_build_compiled_files(const OvWorkload *workload, const char *directory)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; workload->sources[i]; i++) {
        if (ov_language_of(workload->sources[i]) == OV_LANGUAGE_FORTRAN) {
            continue;
        }
        g_autofree char *rule = g_strdup_printf("%s/%zu.d", directory, i);
        g_auto(GStrv) files = ov_make_rule_files(rule, workload->directory);
        if (!files) {
            return NULL;
        }
        for (char **file = files; *file; file++) {
            g_hash_table_add(paths, g_strdup(*file));
        }
    }
    g_autofree GStrv names = (GStrv)g_hash_table_get_keys_as_array(paths, NULL);
    return g_strdupv(names);
}

GStrv ov_build_inputs(const OvBuild *build, const char *directory)
{
    const OvWorkload *workload = build->workload;
    g_auto(GStrv) inputs = ov_build_compiled_files(workload, directory);
    g_auto(GStrv) linked = ov_linked_files(directory, workload->directory);
    if (!inputs || !linked) {
        return NULL;
    }
    ov_words_extend(&inputs, linked);
    for (char **source = workload->sources; *source; source++) {
        OvLanguage language = ov_language_of(*source);
        g_autofree char *driver = g_find_program_in_path(build->compiler->drivers[language]);
        g_auto(GStrv) included = language == OV_LANGUAGE_FORTRAN
                             ? ov_fortran_inputs(workload, build->flags, *source)
                             : NULL;
        ov_words_extend(&inputs,
                        OV_WORDS(*source, driver ? driver : build->compiler->drivers[language]));
        ov_words_extend(&inputs, included);
    }
    g_auto(GStrv) named = files_in_flags(build);
    ov_words_extend(&inputs, named);
    for (char **input = inputs; *input; input++) {
        g_autofree char *name = *input;
        g_autofree char *path = path_from(workload->directory, name);
        *input = without_root(build, path);
    }
    return g_steal_pointer(&inputs);
}
