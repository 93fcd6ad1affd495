#include "toolchain/builder.h"

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "toolchain/build_inputs.h"
#include "toolchain/cache.h"
#include "toolchain/commands.h"

#include <string.h>
#include <sys/stat.h>

enum {
    FAILURE_LINES = 24,
    ALL_FORTRAN = -1, /* modules make the Fortran sources one job, in order */
};

/* One build while it is under way. */
typedef struct {
    OvBuild *build;
    char *directory;
    char *key;
    int unfinished_jobs;
    bool abandoned;
} Progress;

typedef struct {
    Progress *progress;
    long source;
    long bytes; /* of the source, which stand for its time */
} Job;

typedef struct {
    const OvBuilder *builder;
    gint64 started_us; /* real time, to compare with files */
    gint64 deadline_us;
    GMutex lock; /* over `error` and every Progress */
    GError *error;
} Batch;

/* gfortran prefers a stale .mod in its current directory to the one that it just wrote, so it
 * runs in the build directory, and relative paths must be spelled out. */
static void make_paths_absolute(GStrv words, const char *directory)
{
    for (char **word = words; *word; word++) {
        int prefix = g_str_has_prefix(*word, "-I") || g_str_has_prefix(*word, "-L") ? 2 : 0;
        const char *name = *word + prefix;
        g_autofree char *path = g_build_filename(directory, name, NULL);
        bool on_path = word == words && !strchr(name, '/');
        if (*name && !strchr("-/", *name) && !on_path && g_file_test(path, G_FILE_TEST_EXISTS)) {
            char *absolute = g_strdup_printf("%.*s%s", prefix, *word, path);
            g_free(*word);
            *word = absolute;
        }
    }
}

static char *failure_words(const char *driver, const char *log, const OvExit *ending)
{
    g_autofree char *words = ov_log_head(log, FAILURE_LINES);
    g_autofree char *how = ov_exit_describe(ending);
    return *words && ending->code > 0
               ? g_steal_pointer(&words)
               : g_strdup_printf("%s %s%s%s", driver, how, *words ? "\n" : "", words);
}

/* Runs one compiler command unless its build is already lost, and returns whether it succeeded. */
static bool run_step(Batch *batch, Progress *progress, GStrv argv, const char *step, bool fortran)
{
    const OvWorkload *workload = progress->build->workload;
    g_autofree char *output = g_build_filename(progress->directory, step, NULL);
    g_autofree char *log = g_strconcat(output, ".log", NULL);
    if (fortran) {
        make_paths_absolute(argv, workload->directory);
    }
    double left_s = (double)(batch->deadline_us - g_get_monotonic_time()) / G_USEC_PER_SEC;
    double patience_s = batch->builder->patience_s;
    bool may_hang = patience_s > 0 && patience_s < left_s;
    OvCommand command = {
        .argv = argv,
        .env = OV_WORDS("LANGUAGE=C"), /* remedies go by the English messages */
        .directory = fortran ? progress->directory : workload->directory,
        .stdout_path = output,
        .stderr_path = log,
        .timeout_s = may_hang ? patience_s : left_s,
    };
    g_mutex_lock(&batch->lock);
    bool wanted = !progress->abandoned && !batch->error && command.timeout_s > 0;
    g_mutex_unlock(&batch->lock);

    OvExit ending = {.code = -1};
    g_autoptr(GError) error = NULL;
    bool ran = wanted && ov_process_run(batch->builder->host, &command, &ending, &error);
    if (ran && ending.code == 0) {
        return true;
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&batch->lock);
    if (ran && (may_hang || !ending.timed_out) && !progress->abandoned) {
        progress->build->failure = failure_words(argv[0], log, &ending);
    }
    if (!batch->error) {
        batch->error = g_steal_pointer(&error);
    }
    progress->abandoned = true;
    return false;
}

static bool rewrite(Batch *batch, Progress *progress, const char *assembly)
{
    g_autoptr(GError) error = NULL;
    if (progress->build->rewrite_assembly(assembly, assembly, &error)) {
        return true;
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&batch->lock);
    if (!progress->abandoned) {
        progress->build->failure = g_strdup(error->message);
    }
    progress->abandoned = true;
    return false;
}

/* The linker's step then compiles too, which saves starting the driver: 30 ms for clang. A recorded
 * profile is found by its object's name, and Fortran is compiled in another directory. */
static bool is_one_step(const OvBuild *build)
{
    char **sources = build->workload->sources;
    return !sources[1] && ov_language_of(sources[0]) != OV_LANGUAGE_FORTRAN && !build->directory &&
           !build->rewrite_assembly && !ov_build_has_stray_source(build);
}

static void ask_for_headers(const Progress *progress, long index, GStrv *argv)
{
    if (progress->key || progress->build->overlay) {
        ov_words_extend(argv, OV_WORDS("-MD", "-MT", "object", "-MF"));
        ov_words_addf(argv, "%s/%ld.d", progress->directory, index);
    }
}

static void compile(Batch *batch, Progress *progress, long index)
{
    const OvBuild *build = progress->build;
    char *source = build->workload->sources[index];
    OvLanguage language = ov_language_of(source);
    bool fortran = language == OV_LANGUAGE_FORTRAN;
    g_autofree char *step = g_strdup_printf("compiled-%ld", index);
    g_autofree char *object = g_strdup_printf("%s/%ld.o", progress->directory, index);
    g_autofree char *assembly = g_strdup_printf("%s/%ld.s", progress->directory, index);
    g_auto(GStrv) argv = ov_compile_words(build->workload, build->compiler, build->flags, language);
    g_auto(GStrv) assemble = g_strdupv(argv);
    ov_words_extend(&assemble, OV_WORDS("-w", "-c", assembly, "-o", object));
    ov_words_extend(&argv, build->rewrite_assembly ? OV_WORDS("-S", source, "-o", assembly)
                                                   : OV_WORDS("-c", source, "-o", object));
    if (!fortran) {
        ask_for_headers(progress, index, &argv);
    }
    if (run_step(batch, progress, argv, step, fortran) && build->rewrite_assembly &&
        rewrite(batch, progress, assembly)) {
        run_step(batch, progress, assemble, step, fortran);
    }
}

static void add_runtime(Batch *batch, Progress *progress, GStrv *link_argv)
{
    g_autofree char *object = g_build_filename(progress->directory, "runtime.o", NULL);
    g_auto(
        GStrv) argv = ov_runtime_compile_words(**link_argv, progress->build->runtime_source, object);
    run_step(batch, progress, argv, "compiled-runtime", false);
    ov_words_add(link_argv, object);
}

static void link_and_cache(Batch *batch, Progress *progress)
{
    const OvWorkload *workload = progress->build->workload;
    OvBuild *build = progress->build;
    g_autofree char *binary =
        g_build_filename(progress->directory, "bin", workload->executable, NULL);
    g_auto(GStrv) libraries = ov_library_words(workload);
    g_auto(GStrv) argv = ov_compile_words(workload, build->compiler, build->flags,
                                  ov_workload_link_language(workload));
    if (is_one_step(build)) {
        ask_for_headers(progress, 0, &argv);
        ov_words_add(&argv, workload->sources[0]);
    } else {
        for (size_t i = 0; workload->sources[i]; i++) {
            ov_words_addf(&argv, "%s/%zu.o", progress->directory, i);
        }
    }
    if (build->runtime_source) {
        add_runtime(batch, progress, &argv);
    }
    ov_words_extend(&argv, OV_WORDS("-o", binary, "-Wl,--trace"));
    ov_words_extend(&argv, libraries);
    if (!run_step(batch, progress, argv, "linked", false)) {
        return;
    }
    if (!g_file_test(binary, G_FILE_TEST_IS_EXECUTABLE)) {
        build->failure =
            g_strdup("the compiler wrote no executable; remove flags such as -c or -S");
        return;
    }
    if (build->overlay) {
        g_auto(GStrv) read = ov_build_compiled_files(workload, progress->directory);
        if ((build->failure = ov_overlay_objection(build->overlay, read))) {
            return;
        }
    }
    g_auto(GStrv) inputs = progress->key ? ov_build_inputs(build, progress->directory) : NULL;
    if (inputs) {
        ov_cache_store(batch->builder->cache, progress->key, inputs, batch->started_us, binary);
    }
    build->binary = g_steal_pointer(&binary);
}

static void run_job(void *job_pointer, void *batch_pointer)
{
    g_autofree Job *job = job_pointer;
    Batch *batch = batch_pointer;
    char **sources = job->progress->build->workload->sources;
    for (long i = 0; sources[i] && !is_one_step(job->progress->build); i++) {
        if (job->source == (ov_language_of(sources[i]) == OV_LANGUAGE_FORTRAN ? ALL_FORTRAN : i)) {
            compile(batch, job->progress, i);
        }
    }
    if (g_atomic_int_dec_and_test(&job->progress->unfinished_jobs)) {
        link_and_cache(batch, job->progress);
    }
}

static int longest_first(const void *left, const void *right)
{
    const Job *a = *(Job *const *)left;
    const Job *b = *(Job *const *)right;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* A long job that starts last would leave the other cores idle. */
static void queue_jobs(GThreadPool *pool, const OvWorkload *workload, Progress *progress)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    if (ov_workload_uses(workload, OV_LANGUAGE_FORTRAN)) {
        g_ptr_array_add(jobs, g_memdup2(&(Job){progress, ALL_FORTRAN, LONG_MAX}, sizeof(Job)));
    }
    for (long i = 0; workload->sources[i]; i++) {
        if (ov_language_of(workload->sources[i]) != OV_LANGUAGE_FORTRAN) {
            g_autofree char *path =
                g_canonicalize_filename(workload->sources[i], workload->directory);
            struct stat file;
            Job job = {progress, i, stat(path, &file) == 0 ? file.st_size : 0};
            g_ptr_array_add(jobs, g_memdup2(&job, sizeof job));
        }
    }
    g_ptr_array_sort(jobs, longest_first);
    progress->unfinished_jobs = (int)jobs->len;
    for (guint i = 0; i < jobs->len; i++) {
        g_thread_pool_push(pool, jobs->pdata[i], NULL);
    }
}

/* Makes the build's directory, and takes the binary from the cache if it is there. */
static bool prepare(const OvBuilder *builder, Progress *progress, GError **error)
{
    OvBuild *build = progress->build;
    progress->directory = build->directory ? g_strdup(build->directory)
                                           : ov_host_make_directory(builder->host, "build", error);
    if (!progress->directory) {
        return false;
    }
    g_autofree char *bin = g_build_filename(progress->directory, "bin", NULL);
    if (!ov_directory_make(bin, error)) {
        return false;
    }
    progress->key = builder->cache ? ov_build_key(build) : NULL;
    if (progress->key) {
        g_autofree char *binary = g_build_filename(bin, build->workload->executable, NULL);
        build->cached = ov_cache_fetch(builder->cache, progress->key, binary);
        build->binary = build->cached ? g_steal_pointer(&binary) : NULL;
    }
    return true;
}

bool ov_builder_build(const OvBuilder *builder, OvBuild *builds, size_t count, double timeout_s,
                      GError **error)
{
    Batch batch = {.builder = builder,
                   .started_us = g_get_real_time(),
                   .deadline_us = g_get_monotonic_time() + (gint64)(timeout_s * G_USEC_PER_SEC)};
    g_mutex_init(&batch.lock);
    g_autofree Progress *progress = g_new0(Progress, count);
    GThreadPool *pool = g_thread_pool_new(run_job, &batch, (int)builder->jobs, FALSE, NULL);
    bool prepared = true;
    for (size_t i = 0; i < count && prepared; i++) {
        progress[i].build = &builds[i];
        prepared = prepare(builder, &progress[i], error);
        if (prepared && !builds[i].cached) {
            queue_jobs(pool, builds[i].workload, &progress[i]);
        }
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    g_mutex_clear(&batch.lock);
    for (size_t i = 0; i < count; i++) {
        g_free(progress[i].directory);
        g_free(progress[i].key);
    }
    if (batch.error) {
        g_propagate_error(prepared ? error : NULL, batch.error);
    }
    return prepared && !batch.error;
}

void ov_build_clear(OvBuild *build)
{
    g_clear_pointer(&build->binary, g_free);
    g_clear_pointer(&build->failure, g_free);
    g_clear_pointer(&build->code_hash, g_free);
}
