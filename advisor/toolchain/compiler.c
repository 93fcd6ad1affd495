#include "toolchain/compiler.h"

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "toolchain/family.h"
#include "toolchain/probe_cache.h"

#include <stdlib.h>
#include <string.h>

static const double PROBE_TIMEOUT_S = 30;
static const char UNLOADABLE[] = "error while loading shared libraries: ";
#define NATIVE_CPU "-mcpu=native"

/* A cross compiler may lack the headers of the C or the C++ library. */
static const char C_PROBE[] = "#include <omp.h>\n"
                              "#ifdef __cplusplus\n"
                              "#include <cstddef>\n"
                              "#endif\n"
                              "#include <errno.h>\n"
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

/* Without a known name in it, a driver serves as given. */
static void pair_drivers(OvCompiler *compiler, const char *driver)
{
    g_auto(GStrv) siblings = ov_family_siblings(driver);
    for (size_t language = 0; language < ov_words_count(siblings); language++) {
        g_autofree char *file = ov_driver_file(siblings[language]);
        compiler->drivers[language] = file ? g_strdup(siblings[language]) : NULL;
    }
    if (!siblings) {
        compiler->drivers[compiler->language] = g_strdup(driver);
    }
}

/* Whether it ended by itself. What then failed is no missing package. */
static bool has_exited(const char *driver, const OvExit *ending, GError **error)
{
    g_autofree char *how = ov_exit_describe(ending);
    return ending->code >= 0 || ov_fail(error, OV_ERROR_PROGRAM,
                                        "%s %s in a trial; check its installation and its licence, "
                                        "or choose another compiler",
                                        driver, how);
}

static char *ask(OvHost *host, char *const *argv, GError **error)
{
    OvExit ending;
    OvCommand command = {.argv = argv, .env = OV_WORDS("LC_ALL=C"), .timeout_s = PROBE_TIMEOUT_S};
    g_autofree char *answer = ov_process_capture(host, &command, &ending, error);
    return answer && has_exited(argv[0], &ending, error) ? g_steal_pointer(&answer) : NULL;
}

char *ov_driver_family(OvHost *host, const char *driver)
{
    g_autofree char *banner = ask(host, OV_WORDS((char *)driver, "--version"), NULL);
    return banner ? ov_family_of_banner(banner, NULL) : NULL;
}

/* Why a compiler can never serve matters more than a language that it lacks. */
static bool identify(OvHost *host, OvCompiler *compiler, const char *driver, GError **error)
{
    const char *linker = ov_compiler_driver(compiler);
    compiler->banner = ask(host, OV_WORDS((char *)(linker ? linker : driver), "--version"), error);
    if (!compiler->banner) {
        return false;
    }
    compiler->family = ov_family_of_banner(compiler->banner, &compiler->version);
    compiler->openmp_flag = ov_compiler_setting(compiler, "openmp");
    g_autofree char *refusal = ov_compiler_setting(compiler, "refusal");
    if (refusal) {
        return ov_fail(error, OV_ERROR_SYSTEM, "%s %s", driver, refusal);
    }
    return linker || ov_fail(error, OV_ERROR_SYSTEM, "%s has no %s compiler beside it", driver,
                             ov_language_name(compiler->language));
}

/* The first line that says anything; those before it tell what included what. */
static char *complaint_in(const char *log)
{
    g_autofree char *head = ov_log_head(log, 10);
    g_auto(GStrv) lines = g_strsplit(head, "\n", -1);
    char **line = lines;
    while (*line && g_regex_match_simple("^(In file included| +) from ", *line, G_REGEX_RAW, 0)) {
        line++;
    }
    return g_strdup(*line ? *line : "");
}

/* A compiler outside the system's folders may link a runtime that the loader then cannot find. Any
 * other failure passes: the probe may be for another architecture. */
static bool finds_libraries(OvHost *host, const OvCompiler *compiler, const char *directory,
                            GError **error)
{
    g_autofree char *binary = g_build_filename(directory, OV_PROBE_BINARY, NULL);
    OvCommand command = {.argv = OV_WORDS(binary),
                         .env = OV_WORDS("LC_ALL=C", "OMP_NUM_THREADS=1"),
                         .timeout_s = PROBE_TIMEOUT_S};
    OvExit ending;
    g_autofree char *said = ov_process_capture(host, &command, &ending, NULL);
    const char *library = said ? strstr(said, UNLOADABLE) : NULL;
    library = library ? library + strlen(UNLOADABLE) : NULL;
    return !library || ov_fail(error, OV_ERROR_MISSING,
                               "%s builds OpenMP programs that cannot load %.*s; add its folder to "
                               "LD_LIBRARY_PATH, or load the compiler's module",
                               ov_compiler_driver(compiler), (int)strcspn(library, ":\n"), library);
}

/* Fails with the compiler's complaint. The probe without flags must also start. */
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
    g_auto(GStrv) argv = NULL;
    ov_words_extend(&argv, OV_WORDS(executable, compiler->openmp_flag));
    ov_words_extend(&argv, compiler->cross_flags);
    ov_words_extend(&argv, flags);
    ov_words_extend(&argv, OV_WORDS(PROBES[compiler->language].name, "-o", OV_PROBE_BINARY,
                                    compiler->compiles_only ? "-c" : "-lm"));
    OvProbe probe = {compiler, directory, g_get_real_time()};
    bool must_start = !flags && !compiler->compiles_only;
    if (ov_probe_recall(&probe, &argv)) {
        bool usable = !must_start || finds_libraries(host, compiler, directory, error);
        ov_tree_remove(directory);
        return usable;
    }
    g_autofree char *output = ov_probe_output_path(&probe);
    OvCommand command = {.argv = argv,
                         .directory = directory,
                         .stdout_path = output,
                         .stderr_path = log,
                         .timeout_s = PROBE_TIMEOUT_S};
    OvExit ending;
    bool built = g_file_set_contents_full(source, PROBES[compiler->language].text, -1,
                                          G_FILE_SET_CONTENTS_NONE, 0600, error) &&
                 ov_process_run(host, &command, &ending, error) &&
                 has_exited(ov_compiler_driver(compiler), &ending, error);
    if (built && ending.code != 0) {
        g_autofree char *words = complaint_in(log);
        g_autofree char *how = ov_exit_describe(&ending);
        built = ov_fail(error, OV_ERROR_SYSTEM, "%s cannot build OpenMP programs (%s)",
                        ov_compiler_driver(compiler), *words ? words : how);
    }
    if (built) {
        ov_probe_keep(&probe);
        built = !must_start || finds_libraries(host, compiler, directory, error);
    }
    g_free(probe.key);
    ov_tree_remove(directory);
    return built;
}

/* The last spelling is taken untried: better that strict builds fail than that they are relaxed. */
static void find_strict_flags(OvHost *host, OvCompiler *compiler)
{
    g_autofree char *setting = ov_compiler_setting(compiler, "strict");
    g_auto(GStrv) spellings = g_strsplit(setting ? setting : "", ";", -1);
    for (char **spelling = spellings; *spelling && !compiler->strict_flags; spelling++) {
        g_auto(GStrv) flags = g_strsplit(*spelling, " ", -1);
        if (!spelling[1] || ov_compiler_accepts(host, compiler, flags)) {
            compiler->strict_flags = g_steal_pointer(&flags);
        }
    }
}

/* Takes `wanted`, which says what the compiler is for. */
static OvCompiler *open_as(OvHost *host, const char *driver, OvCompiler wanted, GError **error)
{
    g_autoptr(OvCompiler) compiler = g_memdup2(&wanted, sizeof wanted);
    compiler->probed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *file = ov_driver_file(driver);
    if (!file) {
        ov_fail(error, OV_ERROR_SYSTEM, "there is no compiler %s on the PATH", driver);
        return NULL;
    }
    pair_drivers(compiler, driver);
    if (!identify(host, compiler, driver, error)) {
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    if (build_probe(host, compiler, NULL, &failure)) {
        find_strict_flags(host, compiler);
        return g_steal_pointer(&compiler);
    }
    g_autofree char *package = ov_compiler_setting(compiler, "package");
    if (failure->code == OV_ERROR_SYSTEM && !compiler->compiles_only) {
        ov_fail(error, OV_ERROR_SYSTEM, "%s; install %s", failure->message, package);
    } else {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return NULL;
}

OvCompiler *ov_compiler_open(OvHost *host, const char *driver, OvLanguage language, GError **error)
{
    return open_as(host, driver, (OvCompiler){.language = language}, error);
}

OvCompiler *ov_compiler_open_to_compile(OvHost *host, const char *driver, OvLanguage language,
                                        char *const *flags, GError **error)
{
    OvCompiler wanted = {
        .language = language, .cross_flags = g_strdupv((GStrv)flags), .compiles_only = true};
    return open_as(host, driver, wanted, error);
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
    g_strfreev(compiler->strict_flags);
    g_strfreev(compiler->cross_flags);
    g_free(compiler->pgo_tool);
    g_strfreev(compiler->accepted);
    g_hash_table_unref(compiler->probed);
    g_free(compiler);
}

const char *ov_compiler_driver(const OvCompiler *compiler)
{
    return compiler->drivers[compiler->language];
}

bool ov_compilers_are_same(const OvCompiler *a, const OvCompiler *b)
{
    g_autofree char *file_a = ov_driver_file(ov_compiler_driver(a));
    g_autofree char *file_b = ov_driver_file(ov_compiler_driver(b));
    return g_str_equal(file_a, file_b) && g_strcmp0(a->version, b->version) == 0;
}

/* On a core that is newer than they are, gcc and clang take -mcpu=native and quietly compile for a
 * generic one. What the driver would pass on shows it. */
static bool knows_this_processor(OvHost *host, const OvCompiler *compiler)
{
    g_autofree char *named = ov_compiler_setting(compiler, "named_cpu");
    if (!named) {
        return true;
    }
    g_autofree char *steps =
        ask(host,
            OV_WORDS(compiler->drivers[compiler->language], "-###", NATIVE_CPU, "-c", "-x",
                     compiler->language == OV_LANGUAGE_FORTRAN ? "f95" : "c", "/dev/null"),
            NULL);
    return steps && g_regex_match_simple(named, steps, G_REGEX_RAW, 0);
}

/* Remembers. */
static bool builds_under(OvHost *host, OvCompiler *compiler, char *const *flags, bool silently)
{
    g_autofree char *no_warnings = silently ? ov_compiler_setting(compiler, "no_warnings") : NULL;
    g_auto(GStrv) probed = NULL;
    ov_words_extend(&probed, OV_WORDS("-O2", no_warnings));
    ov_words_extend(&probed, flags);
    g_autofree char *key = ov_words_quote(probed);
    void *built = NULL;
    if (!g_hash_table_lookup_extended(compiler->probed, key, NULL, &built)) {
        built = GINT_TO_POINTER(
            build_probe(host, compiler, probed, NULL) &&
            (!ov_words_contain(flags, NATIVE_CPU) || knows_this_processor(host, compiler)));
        g_hash_table_insert(compiler->probed, g_steal_pointer(&key), built);
    }
    return built != NULL;
}

void ov_compiler_try_together(OvHost *host, OvCompiler *compiler, char *const *flags)
{
    g_strfreev(compiler->accepted);
    compiler->accepted = g_new0(char *, 1);
    ov_words_extend(&compiler->accepted, builds_under(host, compiler, flags, true) ? flags : NULL);
}

bool ov_compiler_accepts(OvHost *host, OvCompiler *compiler, char *const *flags)
{
    char *const *untried = flags;
    while (*untried && ov_words_contain(compiler->accepted, *untried)) {
        untried++;
    }
    /* Compilers only warn about many a flag that they ignore. But one that always warns, as flang
     * does of OpenMP, would then seem to accept nothing. */
    return !*untried || builds_under(host, compiler, flags, true) ||
           (!builds_under(host, compiler, NULL, true) &&
            builds_under(host, compiler, flags, false));
}

char *ov_compiler_setting(const OvCompiler *compiler, const char *key)
{
    g_autofree char *for_fortran = g_strconcat(key, ".fortran", NULL);
    char *value = compiler->language == OV_LANGUAGE_FORTRAN
                      ? ov_family_setting(compiler->family, for_fortran)
                      : NULL;
    return value ? value : ov_family_setting(compiler->family, key);
}

static bool leaves_relaxed_defaults(const OvCompiler *compiler, char *const *flags)
{
    g_autofree char *chosen = ov_compiler_setting(compiler, "maths_chosen");
    g_autofree char *line = ov_words_quote(flags);
    return chosen && !g_regex_match_simple(chosen, line, G_REGEX_RAW, 0);
}

char *const *ov_compiler_strict_flags(const OvCompiler *compiler, char *const *flags)
{
    return leaves_relaxed_defaults(compiler, flags) ? compiler->strict_flags : NULL;
}

GStrv ov_compiler_effective_flags(const OvCompiler *compiler, char *const *flags)
{
    GStrv effective = g_strdupv((GStrv)flags);
    if (compiler && leaves_relaxed_defaults(compiler, flags)) {
        g_autofree char *defaults = ov_compiler_setting(compiler, "relaxed_default");
        ov_words_parse(&effective, defaults, NULL);
    }
    return effective;
}
