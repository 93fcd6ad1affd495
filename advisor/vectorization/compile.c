#include "vectorization/compile.h"

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "binary/module.h"
#include "vectorization/remark.h"
#include "vectorization/reuse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FAILURE_LINES = 8
};

typedef enum {
    STYLE_GCC,
    STYLE_LLVM,
    STYLE_SILENT,
} RemarkStyle;

static char *path_of(const OvCompilation *compilation, const char *name)
{
    return g_build_filename(compilation->directory, name, NULL);
}

static bool is_fortran(const OvCompilation *compilation)
{
    return ov_language_of(compilation->unit->source) == OV_LANGUAGE_FORTRAN;
}

/* gfortran prefers a stale module in its current directory to any other. */
static const char *working_directory(const OvCompilation *compilation)
{
    return is_fortran(compilation) ? compilation->modules : compilation->unit->directory;
}

static char *driver_of(const OvCompilation *compilation)
{
    OvLanguage language = ov_language_of(compilation->unit->source);
    const char *driver = language < OV_LANGUAGE_COUNT ? compilation->compiler->drivers[language]
                                                      : ov_compiler_driver(compilation->compiler);
    return driver && strchr(driver, '/') ? g_canonicalize_filename(driver, NULL) : g_strdup(driver);
}

/* Flags that write files of their own, hide the code or its lines, or would take our remarks. */
static bool is_in_the_way(const char *flag)
{
    return ov_word_among(flag, "-M -MM -MD -MMD -MP -MG -S -E -c -s -fsyntax-only -emit-llvm -ipo "
                               "-ftest-coverage --coverage -fstack-usage -gsplit-dwarf -gtoggle "
                               "-gno-inline-line-tables") ||
           ov_word_starts(flag, "-MF -MT -MQ -MJ -Wp,-M -save-temps --save-temps -flto -fdump- "
                                "-fopt-info -fsave-optimization-record -foptimization-record "
                                "-ftime-trace -fdebug-prefix-map -ffile-prefix-map "
                                "-fdebug-compilation-dir -ffile-compilation-dir -gsplit-dwarf=");
}

static void add_flags(const OvCompilation *compilation, char *const *flags, GStrv *argv)
{
    for (; flags && *flags; flags++) {
        const char *flag = *flags;
        if (ov_word_among(flag, "-MF -MT -MQ -MJ -o") && flags[1]) {
            flags++;
        } else if (is_fortran(compilation) && ov_word_starts(flag, "-I -J")) {
            const char *path = flag[2] || !flags[1] ? flag + 2 : *++flags;
            g_autofree char *whole = g_canonicalize_filename(path, compilation->unit->directory);
            ov_words_addf(argv, "-I%s", whole);
        } else if (!is_in_the_way(flag)) {
            ov_words_add(argv, flag);
        }
    }
}

/* Sets `*succeeded`, and else the failure, unless the time ran out. */
static bool run(OvCompilation *compilation, GStrv argv, bool *succeeded, GError **error)
{
    g_autofree char *log = path_of(compilation, "log");
    OvCommand command = {
        .argv = argv,
        .env = OV_WORDS("LC_ALL=C", "DEPENDENCIES_OUTPUT", "CCACHE_DISABLE=1"),
        .directory = working_directory(compilation),
        .stdout_path = log,
        .stderr_path = log,
        .timeout_s = (double)(compilation->deadline_us - g_get_monotonic_time()) / G_USEC_PER_SEC,
    };
    OvExit ending = {.timed_out = true};
    g_clear_pointer(&compilation->failure, g_free);
    if (command.timeout_s > 0 && !ov_process_run(compilation->host, &command, &ending, error)) {
        return false;
    }
    *succeeded = !ending.timed_out && ending.code == 0;
    if (!*succeeded && !ending.timed_out) {
        g_autofree char *words = ov_log_head(log, FAILURE_LINES);
        compilation->failure = *words ? g_steal_pointer(&words) : ov_exit_describe(&ending);
    }
    return true;
}

/* None of what is added here changes the code. */
static bool compile(OvCompilation *compilation, char *driver, RemarkStyle style, bool *succeeded,
                    GError **error)
{
    const char *directory = compilation->directory;
    g_auto(GStrv) argv = g_strdupv(OV_WORDS(driver, compilation->compiler->openmp_flag));
    if (is_fortran(compilation)) {
        ov_words_add(&argv, "-I.");
    }
    add_flags(compilation, compilation->unit->flags, &argv);
    add_flags(compilation, compilation->flags, &argv);
    ov_words_extend(&argv, OV_WORDS("-g", "-w", "-c", compilation->unit->source, "-o"));
    ov_words_addf(&argv, "%s/unit.o", directory);
    if (style != STYLE_SILENT && compilation->cache && !is_fortran(compilation)) {
        ov_words_extend(&argv, OV_WORDS("-MD", "-MF"));
        ov_words_addf(&argv, "%s/" OV_COMPILATION_RULE, directory);
    }
    if (style == STYLE_GCC) {
        ov_words_add(&argv, "-g2");
        ov_words_addf(&argv, "-fopt-info-loop-optimized-missed=%s/summary", directory);
        ov_words_addf(&argv, "-fdump-tree-vect-details=%s/dump", directory);
    } else if (style == STYLE_LLVM) {
        ov_words_extend(&argv, OV_WORDS("-fsave-optimization-record",
                                        "-foptimization-record-passes="
                                        "loop-vectorize|loop-unroll|asm-printer"));
        ov_words_addf(&argv, "-foptimization-record-file=%s/record", directory);
        if (!is_fortran(compilation)) {
            ov_words_add(&argv, "-fno-discard-value-names"); /* names the tests for overlap */
        }
    }
    return run(compilation, argv, succeeded, error);
}

static void read_lines(const OvCompilation *compilation, const char *name, OvGccReader *reader,
                       void (*read_line)(OvGccReader *, const char *))
{
    g_autofree char *path = path_of(compilation, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return; /* gcc writes none if it had nothing to say */
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) >= 0) {
        read_line(reader, line);
    }
    free(line);
    fclose(file);
}

/* clang cuts off what a path has in common with the current directory, so it may start above. */
static void make_absolute(char **path, const char *directory)
{
    g_autofree char *start = g_strdup(directory);
    while (*path && **path && !g_path_is_absolute(*path)) {
        g_autofree char *whole = g_build_filename(start, *path, NULL);
        char *parent = g_path_get_dirname(start);
        if (g_file_test(whole, G_FILE_TEST_EXISTS) || g_str_equal(parent, start)) {
            g_free(*path);
            *path = g_canonicalize_filename(whole, NULL);
        }
        g_free(start);
        start = parent;
    }
}

static GPtrArray *read_remarks(const OvCompilation *compilation, RemarkStyle style)
{
    g_autoptr(GPtrArray) remarks = ov_remarks_new();
    if (style == STYLE_GCC) {
        g_autoptr(OvGccReader) reader = ov_gcc_reader_new(remarks);
        read_lines(compilation, "summary", reader, ov_gcc_read_summary_line);
        read_lines(compilation, "dump", reader, ov_gcc_read_dump_line);
    } else {
        g_autofree char *path = path_of(compilation, "record");
        g_autoptr(GMappedFile) record = g_mapped_file_new(path, false, NULL);
        if (style == STYLE_SILENT || !record) {
            return NULL;
        }
        ov_llvm_remarks_read(g_mapped_file_get_contents(record), g_mapped_file_get_length(record),
                             remarks);
    }
    for (guint i = 0; i < remarks->len; i++) {
        OvRemark *remark = remarks->pdata[i];
        make_absolute(&remark->file, working_directory(compilation));
        for (guint k = 0; k < remark->complaints->len; k++) {
            make_absolute(&g_array_index(remark->complaints, OvComplaint, k).file,
                          working_directory(compilation));
        }
    }
    return g_steal_pointer(&remarks);
}

/* Defines all that the object leaves undefined, so that any object links and calls keep their
 * names. `ret` is spelled the same for x86-64 and aarch64. */
static bool write_stand_ins(const char *object, const char *path, GError **error)
{
    g_autoptr(OvModule) module = ov_module_open(object, error);
    if (!module) {
        return false;
    }
    g_autoptr(GString) text = g_string_new(".text\n");
    g_auto(GStrv) names = ov_module_undefined_symbols(module, false);
    for (char **name = names; *name; name++) {
        if (!g_str_equal(*name, "_GLOBAL_OFFSET_TABLE_")) {
            g_autoptr(GString) entry = g_string_new(".balign 16\n.globl \"?\"\n"
                                         ".type \"?\", %function\n"
                                         "\"?\": ret\n.size \"?\", 16\n");
            g_string_replace(entry, "?", *name, 0);
            g_string_append(text, entry->str);
        }
    }
    g_string_append(text, ".balign 16\n.section .tbss,\"awT\",%nobits\n");
    g_auto(GStrv) locals = ov_module_undefined_symbols(module, true);
    for (char **name = locals; *name; name++) {
        g_string_append_printf(text, ".balign 16\n.globl \"%s\"\n\"%s\": .zero 16\n", *name, *name);
    }
    return g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
                                    0600, error);
}

static void add_target_flags(char *const *flags, GStrv *argv)
{
    for (; flags && *flags; flags++) {
        bool takes_word = ov_word_among(*flags, "-target --sysroot -B") && flags[1];
        if (takes_word || ov_word_starts(*flags, "--target= --sysroot= --gcc- -B -m32 -mx32")) {
            ov_words_add(argv, *flags);
        }
        if (takes_word) {
            ov_words_add(argv, *++flags);
        }
    }
}

static bool link_alone(OvCompilation *compilation, char *driver, GError **error)
{
    g_autofree char *object = path_of(compilation, "unit.o");
    g_autofree char *stand_ins = path_of(compilation, "stand-ins.s");
    g_autofree char *binary = path_of(compilation, "unit");
    g_autoptr(GError) unreadable = NULL;
    if (!write_stand_ins(object, stand_ins, &unreadable)) {
        compilation->failure = g_strdup(unreadable->message);
        return true;
    }
    g_auto(
        GStrv) argv = g_strdupv(OV_WORDS(driver, "-nostdlib", "-no-pie", "-Wl,-e,0",
                                    "-Wl,--noinhibit-exec", object, stand_ins, "-o", binary));
    add_target_flags(compilation->unit->flags, &argv);
    add_target_flags(compilation->flags, &argv);
    bool linked = false;
    bool ran = run(compilation, argv, &linked, error);
    compilation->binary = linked ? g_steal_pointer(&binary) : NULL;
    return ran;
}

bool ov_compile_for_remarks(OvCompilation *compilation, GError **error)
{
    g_autofree char *driver = driver_of(compilation);
    if (!driver) {
        compilation->failure =
            g_strdup_printf("it has no %s compiler beside it",
                            ov_language_name(ov_language_of(compilation->unit->source)));
        return true;
    }
    g_autofree char *format = ov_compiler_setting(compilation->compiler, "remarks");
    RemarkStyle style = STYLE_SILENT;
    if (format) {
        style = g_str_equal(format, "gcc") ? STYLE_GCC : STYLE_LLVM;
    }
    g_autofree char *key = style == STYLE_SILENT ? NULL : ov_compilation_key(compilation, driver);
    char **files =
        style == STYLE_GCC ? OV_WORDS("unit", "summary", "dump") : OV_WORDS("unit", "record");
    if (key && ov_compilation_recall(compilation, key, files)) {
        compilation->remarks = read_remarks(compilation, style);
        compilation->binary = path_of(compilation, "unit");
        return true;
    }
    gint64 started_us = g_get_real_time();
    bool compiled = false;
    if (!compile(compilation, driver, style, &compiled, error)) {
        return false;
    }
    /* An older version may refuse the flags for remarks. */
    if (compilation->failure && style != STYLE_SILENT) {
        style = STYLE_SILENT;
        if (!compile(compilation, driver, style, &compiled, error)) {
            return false;
        }
    }
    if (!compiled) {
        return true;
    }
    compilation->remarks = read_remarks(compilation, style);
    bool going = link_alone(compilation, driver, error);
    if (key && compilation->binary && compilation->remarks) {
        ov_compilation_keep(compilation, key, driver, files, started_us);
    }
    return going;
}

void ov_compilation_clear(OvCompilation *compilation)
{
    g_clear_pointer(&compilation->binary, g_free);
    g_clear_pointer(&compilation->failure, g_free);
    g_clear_pointer(&compilation->remarks, g_ptr_array_unref);
}
