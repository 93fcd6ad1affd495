#include "toolchain/commands.h"

#include "base/process.h"
#include "base/words.h"

#include <string.h>

/* In a program of several languages, a -std= belongs to one of them. */
static bool suits(const char *flag, OvLanguage language)
{
    if (!g_str_has_prefix(flag, "-std=")) {
        return true;
    }
    if (strstr(flag, "++")) {
        return language == OV_LANGUAGE_CXX;
    }
    bool fortran = g_regex_match_simple("^-std=(f\\d+|legacy|gnu)$", flag, G_REGEX_RAW, 0);
    return language == (fortran ? OV_LANGUAGE_FORTRAN : OV_LANGUAGE_C);
}

GStrv ov_flags_for_language(const OvWorkload *workload, char *const *flags, OvLanguage language)
{
    int languages = 0;
    for (OvLanguage other = 0; other < OV_LANGUAGE_COUNT; other++) {
        languages += ov_workload_uses(workload, other);
    }
    GStrv words = NULL;
    for (; flags && *flags; flags++) {
        if (languages == 1 || suits(*flags, language)) {
            ov_words_add(&words, *flags);
        }
    }
    return words;
}

GStrv ov_compile_words(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags,
                       OvLanguage language)
{
    GStrv words = g_strdupv(OV_WORDS(compiler->drivers[language]));
    g_auto(GStrv) suited = ov_flags_for_language(workload, flags, language);
    ov_words_extend(&words, suited);
    return words;
}

GStrv ov_runtime_compile_words(const char *driver, const char *source, const char *object)
{
    return g_strdupv(OV_WORDS((char *)driver, "-x", "c", "-O2", "-fPIE", "-c", (char *)source, "-o",
                              (char *)object));
}

GStrv ov_library_words(const OvWorkload *workload)
{
    GStrv words = g_strdupv(workload->ldflags);
    OvLanguage linked = ov_workload_link_language(workload);
    if (linked == OV_LANGUAGE_FORTRAN && ov_workload_uses(workload, OV_LANGUAGE_CXX)) {
        ov_words_add(&words, "-lstdc++");
    }
    if (linked == OV_LANGUAGE_C && !ov_words_contain(words, "-lm")) {
        ov_words_add(&words, "-lm");
    }
    return words;
}

char *ov_build_command(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags)
{
    GString *command = g_string_new(NULL);
    OvLanguage linked = ov_workload_link_language(workload);
    g_auto(GStrv) link = ov_compile_words(workload, compiler, flags, linked);
    for (char **source = workload->sources; *source; source++) {
        OvLanguage language = ov_language_of(*source);
        if (language == linked) {
            ov_words_add(&link, *source);
            continue;
        }
        g_autofree char *object = g_strconcat(*source, ".o", NULL);
        g_auto(GStrv) compile = ov_compile_words(workload, compiler, flags, language);
        ov_words_extend(&compile, OV_WORDS("-c", *source, "-o", object));
        g_autofree char *step = ov_words_quote(compile);
        g_string_append_printf(command, "%s && ", step);
        ov_words_add(&link, object);
    }
    g_auto(GStrv) libraries = ov_library_words(workload);
    ov_words_extend(&link, OV_WORDS("-o", workload->executable));
    ov_words_extend(&link, libraries);
    g_autofree char *step = ov_words_quote(link);
    g_string_append(command, step);
    return g_string_free(command, FALSE);
}

char *ov_compile_command(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags)
{
    g_auto(GStrv) steps = NULL;
    for (OvLanguage language = 0; language < OV_LANGUAGE_COUNT; language++) {
        if (!ov_workload_uses(workload, language)) {
            continue;
        }
        g_auto(GStrv) compile = ov_compile_words(workload, compiler, flags, language);
        ov_words_add(&compile, "-c");
        for (char **source = workload->sources; *source; source++) {
            if (ov_language_of(*source) == language) {
                ov_words_add(&compile, *source);
            }
        }
        g_autofree char *step = ov_words_quote(compile);
        ov_words_add(&steps, step);
    }
    return g_strjoinv(" && ", steps);
}

static GStrv pgo_words(const OvCompiler *compiler, const char *key, const char *profile)
{
    g_autofree char *setting = ov_compiler_setting(compiler, key);
    g_auto(GStrv) parts = g_strsplit(setting ? setting : "", " ", -1);
    GStrv words = NULL;
    for (char **part = parts; *part; part++) {
        g_autoptr(GString) word = g_string_new(*part);
        g_string_replace(word, "{profile}", profile, 0);
        ov_words_add(&words, word->str);
    }
    return words;
}

/* The profile format changes between versions, so the tool must be this compiler's own. */
static bool locate_tool(OvHost *host, OvCompiler *compiler, char **tool)
{
    if (!compiler->pgo_tool) {
        g_autofree char *question = g_strconcat("-print-prog-name=", *tool, NULL);
        OvCommand command = {.argv = OV_WORDS(compiler->drivers[compiler->language], question),
                             .timeout_s = 60};
        OvExit ending;
        g_autofree char *answer = ov_process_capture(host, &command, &ending, NULL);
        compiler->pgo_tool = answer ? g_find_program_in_path(g_strchomp(answer)) : NULL;
    }
    if (compiler->pgo_tool) {
        g_free(*tool);
        *tool = g_strdup(compiler->pgo_tool);
    }
    return compiler->pgo_tool != NULL;
}

OvPgoPlan *ov_pgo_plan(OvHost *host, OvCompiler *compiler, const char *profile)
{
    g_autoptr(OvPgoPlan) plan = g_new0(OvPgoPlan, 1);
    plan->generate_flags = pgo_words(compiler, "pgo_generate", profile);
    plan->training_env = pgo_words(compiler, "pgo_env", profile);
    plan->merge_argv = pgo_words(compiler, "pgo_merge", profile);
    plan->use_flags = pgo_words(compiler, "pgo_use", profile);
    bool whole = plan->generate_flags &&
                 ov_compiler_accepts(host, compiler, plan->generate_flags) &&
                 (!plan->merge_argv || locate_tool(host, compiler, plan->merge_argv));
    return whole ? g_steal_pointer(&plan) : NULL;
}

void ov_pgo_plan_free(OvPgoPlan *plan)
{
    if (plan) {
        g_strfreev(plan->generate_flags);
        g_strfreev(plan->training_env);
        g_strfreev(plan->merge_argv);
        g_strfreev(plan->use_flags);
        g_free(plan);
    }
}
