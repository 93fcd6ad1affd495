#include "toolchain/compiler.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/process.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>

static const double PROBE_TIMEOUT_S = 60;

static const char C_PROBE[] = "#include <omp.h>\n"
                              "int main(void) {\n"
                              "    int n = 0;\n"
                              "#pragma omp parallel reduction(+ : n)\n"
                              "    n += omp_get_thread_num();\n"
                              "    return n;\n"
                              "}\n";
static const char FORTRAN_PROBE[] = "program probe\n"
                                    "  use omp_lib\n"
                                    "  !$omp parallel\n"
                                    "  print *, omp_get_thread_num()\n"
                                    "  !$omp end parallel\n"
                                    "end program\n";
static const struct {
    char *name;
    const char *text;
} PROBES[] = {
    [OV_LANGUAGE_C] = {"probe.c", C_PROBE},
    [OV_LANGUAGE_CXX] = {"probe.cpp", C_PROBE},
    [OV_LANGUAGE_FORTRAN] = {"probe.f90", FORTRAN_PROBE},
};

char *ov_driver_file(const char *driver)
{
    g_autofree char *path = g_find_program_in_path(driver);
    return path ? realpath(path, NULL) : NULL;
}

/* Gives "g++-13" for "gcc-13", and so on. Without a known name in it, a driver serves as given. */
static void pair_drivers(OvCompiler *compiler, GKeyFile *families, const char *driver)
{
    const char *name = strrchr(driver, '/') ? strrchr(driver, '/') + 1 : driver;
    g_auto(GStrv) groups = g_key_file_get_groups(families, NULL);
    for (char **group = groups; *group; group++) {
        gsize count = 0;
        g_auto(GStrv) names = g_key_file_get_string_list(families, *group, "drivers", &count, NULL);
        for (gsize i = 0; i < count; i++) {
            g_autofree char *escaped = g_regex_escape_string(names[i], -1);
            g_autofree char *pattern = g_strdup_printf("(^|-)%s(-?[.0-9]+)?$", escaped);
            if (!g_regex_match_simple(pattern, name, G_REGEX_RAW, 0)) {
                continue;
            }
            const char *found = g_strrstr(name, names[i]);
            gsize first = i - i % OV_LANGUAGE_COUNT;
            for (gsize k = first; k < MIN(count, first + OV_LANGUAGE_COUNT); k++) {
                g_autofree char *sibling = g_strdup_printf(
                    "%.*s%s%s", (int)(found - driver), driver, names[k], found + strlen(names[i]));
                g_autofree char *file = ov_driver_file(sibling);
                compiler->drivers[k - first] = file ? g_steal_pointer(&sibling) : NULL;
            }
            return;
        }
    }
    compiler->drivers[compiler->language] = g_strdup(driver);
}

static bool identify(OvHost *host, OvCompiler *compiler, GKeyFile *families, GError **error)
{
    OvExit ending;
    OvCommand command = {.argv = OV_WORDS(compiler->drivers[compiler->language], "--version"),
                         .env = OV_WORDS("LC_ALL=C"),
                         .timeout_s = PROBE_TIMEOUT_S};
    compiler->banner = ov_process_capture(host, &command, &ending, error);
    if (!compiler->banner) {
        return false;
    }
    g_auto(GStrv) groups = g_key_file_get_groups(families, NULL);
    for (char **group = groups; !compiler->family; group++) {
        g_autofree char *pattern = g_key_file_get_string(families, *group, "banner", NULL);
        g_autoptr(GRegex) banner = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(banner, compiler->banner, 0, &match)) {
            compiler->family = g_strdup(*group);
            compiler->version =
                g_match_info_get_match_count(match) > 1 ? g_match_info_fetch(match, 1) : NULL;
        }
    }
    compiler->openmp_flag = ov_compiler_setting(compiler, "openmp");
    return true;
}

/* Fails with the compiler's first line of complaint. */
static bool build_probe(OvHost *host, const OvCompiler *compiler, char *const *flags,
                        GError **error)
{
    g_autofree char *directory = ov_host_make_directory(host, "probe", error);
    if (!directory) {
        return false;
    }
    g_autofree char *source = g_build_filename(directory, PROBES[compiler->language].name, NULL);
    g_autofree char *log = g_build_filename(directory, "log", NULL);
    g_autofree char *executable = g_find_program_in_path(ov_compiler_driver(compiler));
    g_autofree char *temporary = g_strconcat("TMPDIR=", directory, NULL);
    g_auto(GStrv) argv = NULL;
    ov_words_extend(&argv, OV_WORDS(executable, compiler->openmp_flag));
    ov_words_extend(&argv, flags);
    ov_words_extend(&argv, OV_WORDS(PROBES[compiler->language].name, "-o", "probe", "-lm"));
    OvCommand command = {.argv = argv,
                         .env = OV_WORDS(temporary),
                         .directory = directory,
                         .stdout_path = log,
                         .stderr_path = log,
                         .timeout_s = PROBE_TIMEOUT_S};
    OvExit ending;
    bool built = g_file_set_contents_full(source, PROBES[compiler->language].text, -1,
                                          G_FILE_SET_CONTENTS_NONE, 0600, error) &&
                 ov_process_run(host, &command, &ending, error);
    if (built && ending.code != 0) {
        g_autofree char *words = ov_log_head(log, 1);
        g_autofree char *how = ov_exit_describe(&ending);
        g_autofree char *package = ov_compiler_setting(compiler, "package");
        built = ov_fail(error, OV_ERROR_SYSTEM, "%s cannot build OpenMP programs (%s); install %s",
                        ov_compiler_driver(compiler), *words ? words : how, package);
    }
    ov_tree_remove(directory);
    return built;
}

OvCompiler *ov_compiler_open(OvHost *host, const char *driver, OvLanguage language, GError **error)
{
    g_autoptr(GKeyFile) families = ov_embedded_key_file("rules/compilers.ini");
    g_autoptr(OvCompiler) compiler = g_new0(OvCompiler, 1);
    compiler->language = language;
    compiler->probed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *file = ov_driver_file(driver);
    if (!file) {
        ov_fail(error, OV_ERROR_SYSTEM, "there is no compiler %s on the PATH", driver);
        return NULL;
    }
    pair_drivers(compiler, families, driver);
    if (!compiler->drivers[language]) {
        ov_fail(error, OV_ERROR_SYSTEM, "%s has no %s compiler beside it", driver,
                ov_language_name(language));
        return NULL;
    }
    bool works =
        identify(host, compiler, families, error) && build_probe(host, compiler, NULL, error);
    return works ? g_steal_pointer(&compiler) : NULL;
}

void ov_compiler_free(OvCompiler *compiler)
{
    if (!compiler) {
        return;
    }
    for (int language = 0; language < OV_LANGUAGE_COUNT; language++) {
        g_free(compiler->drivers[language]);
    }
    g_free(compiler->family);
    g_free(compiler->version);
    g_free(compiler->banner);
    g_free(compiler->openmp_flag);
    g_free(compiler->pgo_tool);
    g_hash_table_unref(compiler->probed);
    g_free(compiler);
}

const char *ov_compiler_driver(const OvCompiler *compiler)
{
    return compiler->drivers[compiler->language];
}

bool ov_compiler_accepts(OvHost *host, OvCompiler *compiler, char *const *flags)
{
    g_autofree char *key = ov_words_quote(flags);
    void *accepted = NULL;
    if (!g_hash_table_lookup_extended(compiler->probed, key, NULL, &accepted)) {
        /* Compilers only warn about many a flag that they ignore. */
        g_auto(GStrv) strict = NULL;
        ov_words_extend(&strict, OV_WORDS("-O2", "-Werror"));
        ov_words_extend(&strict, flags);
        accepted = GINT_TO_POINTER(build_probe(host, compiler, strict, NULL));
        g_hash_table_insert(compiler->probed, g_steal_pointer(&key), accepted);
    }
    return accepted != NULL;
}

char *ov_compiler_setting(const OvCompiler *compiler, const char *key)
{
    g_autoptr(GKeyFile) families = ov_embedded_key_file("rules/compilers.ini");
    return g_key_file_get_string(families, compiler->family, key, NULL);
}
