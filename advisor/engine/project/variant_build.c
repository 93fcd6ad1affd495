#include "engine/project/variant_build.h"

#include "base/words.h"
#include "binary/code_hash.h"
#include "binary/marks.h"
#include "engine/project/copy.h"
#include "source/patch/patch.h"
#include "toolchain/commands.h"

#include <string.h>

static char RECORD_FLAG[] = "-frecord-gcc-switches";

OvOverride ov_project_override(const OvProject *project, const OvCompiler *compiler,
                               char *const *flags)
{
    OvOverride override = ov_override_between(project->own, flags);
    override.compiler = compiler == project->compiler ? NULL : compiler;
    override.link_flags = g_strdupv(project->program->ldflags);
    return override;
}

static bool is_first_build(const OvProject *project, const OvOverride *override)
{
    bool same = !override->compiler && !override->dropped;
    for (char **flag = override->added; same && flag && *flag; flag++) {
        same = ov_words_contain(project->program->cflags, *flag) ||
               (project->has_debug_information && g_str_has_prefix(*flag, "-g"));
    }
    return same;
}

static GStrv modules_in(const OvProject *project, const OvLayer *layer)
{
    GStrv paths = NULL;
    ov_words_addf(&paths, "%s%s", ov_layer_root(layer), project->executable);
    for (char **library = project->libraries; library && *library; library++) {
        ov_words_addf(&paths, "%s%s", ov_layer_root(layer), *library);
    }
    return paths;
}

static void take_layer(const OvProject *project, const OvLayer *layer, OvBuild *build)
{
    g_auto(GStrv) modules = modules_in(project, layer);
    for (char **program = project->programs; !project->is_run_directly && *program; program++) {
        if (!g_str_equal(*program, project->executable)) {
            ov_words_addf(&modules, "%s%s", ov_layer_root(layer), *program);
        }
    }
    GString *hashes = g_string_new(NULL);
    for (char **module = modules; *module; module++) {
        g_autofree char *hash = ov_code_hash(*module, NULL);
        g_string_append(hashes, hash ? hash : *module);
    }
    build->binary = g_strdup(modules[0]);
    build->code_hash = g_string_free(hashes, FALSE);
}

/* gcc records what -march=native stands for, and leaves out what concerns only the driver. */
static const char *flag_not_recorded(char *const *flags, const char *recorded)
{
    g_autofree char *spaced = g_strconcat(" ", recorded, NULL);
    for (; flags && *flags; flags++) {
        g_autofree char *name = g_strdup_printf(" %.*s", (int)strcspn(*flags, "="), *flags);
        if (g_regex_match_simple("^-(O|m|f(?!use-|lto|record-|.*-prefix-map))", *flags, G_REGEX_RAW,
                                 0) &&
            !strstr(spaced, name)) {
            return *flags;
        }
    }
    return NULL;
}

static char *fault_in_binaries(const OvProject *project, const OvLayer *layer,
                               const OvOverride *override)
{
    g_auto(GStrv) modules = modules_in(project, layer);
    g_autoptr(GString) recorded = g_string_new(NULL);
    bool uses_openmp = false;
    for (char **module = modules; *module; module++) {
        g_auto(OvMarks) marks = ov_marks_of(*module);
        if (!marks.is_program && !marks.is_library) {
            return g_strdup_printf("the build did not make %s anew", strrchr(*module, '/') + 1);
        }
        uses_openmp |= marks.uses_openmp;
        g_string_append(recorded, marks.command_lines ? marks.command_lines : "");
    }
    if (project->uses_openmp && !uses_openmp) {
        return g_strdup("the build lost OpenMP: the program no longer calls its runtime");
    }
    if (!ov_words_contain(override->added, RECORD_FLAG)) {
        return NULL;
    }
    const char *missing = flag_not_recorded(override->added, recorded->str);
    return missing || recorded->len == 0
               ? g_strdup_printf("the build ignored %s: the binary does not record it",
                                 missing ? missing : "the change of compiler or source")
               : NULL;
}

static char *source_not_compiled(const OvProject *project, const GPtrArray *calls)
{
    g_autoptr(GHashTable) compiled = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < calls->len; i++) {
        for (char **source = ((OvInvocation *)calls->pdata[i])->sources; source && *source;
             source++) {
            g_hash_table_add(compiled, *source);
        }
    }
    GHashTableIter sources;
    g_hash_table_iter_init(&sources, project->compiled);
    for (void *source; g_hash_table_iter_next(&sources, &source, NULL);) {
        if (!g_hash_table_contains(compiled, source)) {
            return g_strdup_printf("the build ignored the variant: it did not compile %s again",
                                   strrchr(source, '/') + 1);
        }
    }
    return NULL;
}

/* The profile of gcc's training run lies beside the objects, and must outlast the clean-up. */
static bool start_afresh(OvProject *project, bool keeps_training, GError **error)
{
    OvMirror *mirror = ov_workdir_mirror(project->workdir);
    g_autoptr(GRegex) counts = g_regex_new("\\.gcda$", G_REGEX_RAW, 0, NULL);
    const OvLayer *training = keeps_training ? ov_mirror_lift(mirror, counts, error) : NULL;
    ov_mirror_cover(mirror, training);
    return (training || !keeps_training) && ov_mirror_restore(mirror, error);
}

static char *write_patches(OvProject *project, const GPtrArray *files, const GPtrArray *patches)
{
    for (guint i = 0; i < files->len; i++) {
        const OvFile *file = files->pdata[i];
        g_autoptr(GString) text = ov_patched_text(file, patches);
        g_autoptr(GError) error = NULL;
        if (!ov_project_write(project->workdir, file->path, text->str, &error)) {
            return g_strdup(error->message);
        }
    }
    return NULL;
}

/* A source may be generated although the user's tree has it. */
static char *patch_overwritten(const OvProject *project, const GPtrArray *files,
                               const GPtrArray *patches)
{
    for (guint i = 0; i < files->len; i++) {
        const OvFile *file = files->pdata[i];
        g_autoptr(GString) text = ov_patched_text(file, patches);
        g_autofree char *written = ov_relocate(ov_workdir_relocation(project->workdir), text->str);
        g_autofree char *copy = ov_mirror_path(ov_workdir_mirror(project->workdir), file->path);
        g_autofree char *now = NULL;
        if (g_file_get_contents(copy, &now, NULL, NULL) && !g_str_equal(now, written)) {
            return g_strdup_printf("the build wrote %s anew, and so undid the patch", file->path);
        }
    }
    return NULL;
}

/* Any source may include a patched header. */
static bool may_spare_cold(const OvProject *project, const OvBuild *build, const GPtrArray *files)
{
    bool may = project->cold && !build->directory;
    for (guint i = 0; may && i < files->len; i++) {
        const char *path = ((OvFile *)files->pdata[i])->path;
        g_autofree char *copy = ov_mirror_path(ov_workdir_mirror(project->workdir), path);
        may = g_hash_table_contains(project->compiled, copy) &&
              !g_hash_table_contains(project->cold, copy);
    }
    return may;
}

/* The counters are thread-local variables of the program, which a shared library cannot use. */
static GHashTable *countable_sources(const OvProject *project)
{
    GHashTable *countable = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter sources;
    g_hash_table_iter_init(&sources, project->compiled);
    for (void *source, *call; g_hash_table_iter_next(&sources, &source, &call);) {
        char **argv = ((OvInvocation *)call)->argv;
        if (!project->libraries ||
            !(ov_words_contain(argv, "-fPIC") || ov_words_contain(argv, "-fpic"))) {
            g_hash_table_add(countable, source);
        }
    }
    return countable;
}

static char *compile_runtime(const OvProject *project, const OvBuild *build, double timeout_s,
                             GError **error)
{
    g_autofree char *object = g_build_filename(build->directory, "runtime.o", NULL);
    g_auto(GStrv) argv = ov_runtime_compile_words(ov_compiler_driver(build->compiler),
                                          build->runtime_source, object);
    OvCommand command = {.argv = argv, .timeout_s = timeout_s};
    OvExit ending; /* if it fails, so will the link, with a message */
    return ov_process_run(project->host, &command, &ending, error) ? g_steal_pointer(&object)
                                                                   : NULL;
}

bool ov_project_build(OvProject *project, OvBuild *build, const GPtrArray *patches,
                      double timeout_s, GError **error)
{
    g_auto(OvOverride) override = ov_project_override(project, build->compiler, build->flags);
    g_autoptr(GPtrArray) files = ov_patches_files(patches);
    if (is_first_build(project, &override) && files->len == 0 && !build->rewrite_assembly) {
        take_layer(project, project->runnable, build);
        return true;
    }
    if (ov_compiler_accepts(project->host, (OvCompiler *)build->compiler, OV_WORDS(RECORD_FLAG))) {
        ov_words_add(&override.added, RECORD_FLAG);
    }
    g_autoptr(GHashTable) countable = build->rewrite_assembly ? countable_sources(project) : NULL;
    g_autofree char *runtime = countable ? compile_runtime(project, build, timeout_s, error) : NULL;
    OvBuildPlan plan = {override, .rewrite_assembly = build->rewrite_assembly,
                        .rewritten = countable, .runtime_object = runtime};
    if (may_spare_cold(project, build, files)) {
        plan.shelf = project->shelf;
        plan.spared = project->cold;
    }
    if ((countable && !runtime) || !start_afresh(project, build->directory && !countable, error)) {
        return false;
    }
    if ((build->failure = write_patches(project, files, patches))) {
        return true;
    }
    OvExit ending;
    g_autoptr(GPtrArray) calls =
        ov_project_run_build(project, project->program->build, &plan, timeout_s, &ending, error);
    if (!calls || ending.code != 0) {
        build->failure =
            calls && !ending.timed_out ? ov_project_build_failure(project, &ending) : NULL;
        return calls != NULL;
    }
    const OvLayer *layer = ov_project_lift_runnable(project, error);
    if (layer && !(build->failure = source_not_compiled(project, calls)) &&
        !(build->failure = patch_overwritten(project, files, patches)) &&
        !(build->failure = fault_in_binaries(project, layer, &override))) {
        take_layer(project, layer, build);
        if (plan.spared) {
            g_hash_table_add(project->partial, g_strdup(build->binary));
        }
    }
    return layer != NULL;
}
