#include "vectorization/judge.h"

#include "base/files.h"
#include "base/words.h"
#include "model/warning.h"
#include "vectorization/compile.h"
#include "vectorization/cycles.h"
#include "vectorization/explain.h"
#include "vectorization/statements.h"
#include "vectorization/survey.h"
#include "vectorization/trace.h"

#include <stdlib.h>

/* One unit under one question. Only the thread of its job touches it until all have ended. */
typedef struct {
    const OvVectorQuestion *question;
    const OvUnit *unit;
    const char *modules;
    GHashTable *copies, *relaxed_copies; /* NULL if not compiled */
    char *failure, *model_failure;
    GError *error;
} Task;

typedef struct {
    OvHost *host;
    const char *cache;
    gint64 deadline_us;
    GHashTable *statements;
    GHashTable *wanted, *innermost; /* sets of statements */
    char *cycle_tool;
} Batch;

static void clear_task(void *data)
{
    Task *task = data;
    g_clear_pointer(&task->copies, g_hash_table_unref);
    g_clear_pointer(&task->relaxed_copies, g_hash_table_unref);
    g_free(task->failure);
    g_free(task->model_failure);
    g_clear_error(&task->error);
}

static GHashTable *find_copies(const Batch *batch, Task *task, char *const *flags,
                               const char *model_cpu)
{
    g_autofree char *directory = ov_host_make_directory(batch->host, "remarks", &task->error);
    if (!directory) {
        return NULL;
    }
    g_auto(OvCompilation) compilation = {
        batch->host, task->unit,    task->question->compiler, flags,
        directory,   task->modules, batch->deadline_us,       batch->cache};
    OvCycleModel model = {batch->host, batch->cycle_tool, model_cpu,
                          0,           directory,         batch->deadline_us};
    GHashTable *copies = NULL;
    if (ov_compile_for_remarks(&compilation, &task->error) && compilation.binary) {
        g_autoptr(GError) unreadable = NULL;
        OvSurvey survey = {batch->statements, batch->wanted, model_cpu && batch->cycle_tool};
        copies = ov_survey_binary(&survey, compilation.binary, compilation.remarks, &model.machine,
                                  &unreadable);
        compilation.failure = unreadable ? g_strdup(unreadable->message) : NULL;
        if (copies && survey.for_model) {
            ov_cycles_model(&model, copies, &task->error);
            task->model_failure = model.failure;
        }
    }
    task->failure = g_steal_pointer(&compilation.failure);
    ov_tree_remove(directory);
    return copies;
}

static bool may_gain_from_relaxing(const GPtrArray *copies)
{
    for (guint i = 0; copies && i < copies->len; i++) {
        const OvLoopCopy *copy = copies->pdata[i];
        if (copy->code == OV_CODE_SCALAR || copy->sums_in_order) {
            return true;
        }
    }
    return false;
}

static bool needs_second_look(const Batch *batch, const Task *task)
{
    if (!task->copies || task->error || !ov_words_count(task->question->relaxed_flags)) {
        return false;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, task->copies);
    for (void *statement, *copies; g_hash_table_iter_next(&each, &statement, &copies);) {
        if (g_hash_table_contains(batch->innermost, statement) && may_gain_from_relaxing(copies)) {
            return true;
        }
    }
    return false;
}

/* A job is a list of Task that must run in order. */
static void run_job(void *job, void *batch)
{
    g_autoptr(GPtrArray) tasks = job;
    for (guint i = 0; i < tasks->len; i++) {
        Task *task = tasks->pdata[i];
        const OvVectorQuestion *question = task->question;
        task->copies = find_copies(batch, task, question->flags, question->model_cpu);
        if (needs_second_look(batch, task)) {
            g_auto(GStrv) flags = g_strdupv((GStrv)question->flags);
            ov_words_extend(&flags, question->relaxed_flags);
            task->relaxed_copies = find_copies(batch, task, flags, NULL);
        }
    }
}

/* Modules make the Fortran units of a question one job. */
static void run_tasks(const Batch *batch, GArray *tasks, guint unit_count, long jobs)
{
    GThreadPool *pool = g_thread_pool_new(run_job, (void *)batch, (int)MAX(jobs, 1), false, NULL);
    for (guint first = 0; first < tasks->len; first += unit_count) {
        GPtrArray *fortran = g_ptr_array_new();
        for (guint i = first; i < first + unit_count; i++) {
            Task *task = &g_array_index(tasks, Task, i);
            bool is_fortran = ov_language_of(task->unit->source) == OV_LANGUAGE_FORTRAN;
            GPtrArray *job = is_fortran ? fortran : g_ptr_array_new();
            g_ptr_array_add(job, task);
            if (!is_fortran) {
                g_thread_pool_push(pool, job, NULL);
            }
        }
        g_thread_pool_push(pool, fortran, NULL);
    }
    g_thread_pool_free(pool, false, true);
}

/* What all units showed under one question. */
typedef struct {
    const OvVectorQuestion *question;
    GHashTable *copies, *relaxed_copies;
    GHashTable *sources; /* from the real path of each unit to whether it compiled */
} Answer;

static void clear_answer(void *data)
{
    Answer *answer = data;
    g_hash_table_unref(answer->copies);
    g_hash_table_unref(answer->relaxed_copies);
    g_hash_table_unref(answer->sources);
}

static void warn_of(const Task *task, GPtrArray *warnings)
{
    const char *driver = ov_compiler_driver(task->question->compiler);
    g_autofree char *name = g_filename_display_name(task->unit->source);
    if (task->failure) {
        ov_warn(warnings, "no_verdicts",
                "%s cannot compile %s%s, so what it makes of those loops is unknown: %s", driver,
                name, task->copies ? " with relaxed maths" : "", g_strchomp(task->failure));
    } else if (!task->copies) {
        ov_warn(
            warnings, "no_verdicts",
            "the time ran out before %s had compiled every file, so what it makes of some loops is "
            "unknown; raise --budget",
            driver);
    }
    if (task->model_failure) {
        ov_warn(warnings, "no_cycle_model", "llvm-mca cannot model every loop for %s: %s",
                task->question->model_cpu, task->model_failure);
    }
}

/* An inner loop that lives on in a parallel region, or changed places, was not unrolled. */
static void note_inner_loops(GHashTable *copies)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, copies);
    for (void *statement, *list; g_hash_table_iter_next(&each, &statement, &list);) {
        const OvLoopCopy *inner = ov_leading_copy(list);
        const GPtrArray *around =
            g_hash_table_lookup(copies, ((const OvLoopStatement *)statement)->parent);
        for (guint i = 0; around && i < around->len; i++) {
            ((OvLoopCopy *)around->pdata[i])->holds_loop |=
                inner->code != OV_CODE_GONE && !inner->is_unrolled;
        }
    }
}

static Answer sum_up(const OvVectorQuestion *question, GArray *tasks, GPtrArray *warnings)
{
    Answer answer = {question, ov_loop_copies_new(), ov_loop_copies_new(),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (guint i = 0; i < tasks->len; i++) {
        Task *task = &g_array_index(tasks, Task, i);
        if (task->question != question) {
            continue;
        }
        warn_of(task, warnings);
        char *real = realpath(task->unit->source, NULL);
        g_hash_table_insert(answer.sources, real ? real : g_strdup(task->unit->source),
                            GINT_TO_POINTER(task->copies != NULL));
        if (task->copies) {
            ov_loop_copies_take(answer.copies, task->copies);
        }
        if (task->relaxed_copies) {
            ov_loop_copies_take(answer.relaxed_copies, task->relaxed_copies);
        }
    }
    note_inner_loops(answer.copies);
    return answer;
}

static OvLoopVerdict *give_verdict(const OvExplainer *explainer, const Answer *answer,
                                   const OvSourceLoop *loop, const OvLoopStatement *statement)
{
    OvLoopVerdict *verdict = ov_loop_verdict_new();
    verdict->compiler = g_strdup(ov_compiler_driver(answer->question->compiler));
    verdict->flags = g_strdupv((GStrv)answer->question->flags);
    const GPtrArray *copies = g_hash_table_lookup(answer->copies, statement);
    const GPtrArray *relaxed = g_hash_table_lookup(answer->relaxed_copies, statement);
    if (relaxed && loop->is_innermost && may_gain_from_relaxing(copies)) {
        verdict->relaxed_code = ov_leading_copy(relaxed)->code;
    }
    /* That a header's loop left nothing says little: the unit that uses it may not be given. */
    if (copies || g_hash_table_lookup(answer->sources, loop->file)) {
        ov_explain_copies(explainer, loop, copies, verdict);
    }
    return verdict;
}

static void give_verdicts(const Batch *batch, const GArray *answers, GPtrArray *loops)
{
    g_autoptr(OvExplainer) explainer = ov_explainer_new();
    for (guint i = 0; i < loops->len; i++) {
        OvSourceLoop *loop = loops->pdata[i];
        const OvLoopStatement *statement =
            ov_collapsed_statement(ov_statement_of_loop(batch->statements, loop));
        bool is_held = ov_language_of(loop->file) == OV_LANGUAGE_COUNT;
        for (guint k = 0; k < answers->len; k++) {
            const Answer *answer = &g_array_index(answers, Answer, k);
            is_held |= g_hash_table_contains(answer->sources, loop->file) ||
                       g_hash_table_contains(answer->copies, statement);
        }
        for (guint k = 0; is_held && k < answers->len; k++) {
            g_ptr_array_add(
                loop->verdicts,
                give_verdict(explainer, &g_array_index(answers, Answer, k), loop, statement));
        }
        ov_explain_loop(loop);
    }
}

static void prepare_batch(Batch *batch, const GPtrArray *loops)
{
    batch->statements = ov_statements_of_loops(loops);
    batch->wanted = g_hash_table_new(NULL, NULL);
    batch->innermost = g_hash_table_new(NULL, NULL);
    batch->cycle_tool = ov_cycle_tool_find();
    for (guint i = 0; i < loops->len; i++) {
        const OvSourceLoop *loop = loops->pdata[i];
        void *statement =
            (void *)ov_collapsed_statement(ov_statement_of_loop(batch->statements, loop));
        g_hash_table_add(batch->wanted, statement);
        if (loop->is_innermost) {
            g_hash_table_add(batch->innermost, statement);
        }
    }
}

static void clear_batch(Batch *batch)
{
    g_hash_table_unref(batch->statements);
    g_hash_table_unref(batch->wanted);
    g_hash_table_unref(batch->innermost);
    g_free(batch->cycle_tool);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, clear_batch)

static void remove_directory(void *path)
{
    ov_tree_remove(path);
    g_free(path);
}

bool ov_judge_loops(const OvBuilder *builder, const GPtrArray *units,
                    const OvVectorQuestion *questions, size_t question_count, GPtrArray *loops,
                    double timeout_s, GPtrArray *warnings, GError **error)
{
    if (loops->len == 0) {
        return true;
    }
    double allowed_s = fmin(timeout_s, 1e6);
    g_auto(Batch) batch = {builder->host, builder->cache,
                   g_get_monotonic_time() + (gint64)(allowed_s * G_USEC_PER_SEC)};
    prepare_batch(&batch, loops);
    g_autoptr(GPtrArray) module_directories = g_ptr_array_new_with_free_func(remove_directory);
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(Task));
    g_array_set_clear_func(tasks, clear_task);
    for (size_t i = 0; i < question_count; i++) {
        char *modules = ov_host_make_directory(builder->host, "modules", error);
        if (!modules) {
            return false;
        }
        g_ptr_array_add(module_directories, modules);
        for (guint k = 0; k < units->len; k++) {
            g_array_append_val(tasks, ((Task){&questions[i], units->pdata[k], modules}));
        }
        if (questions[i].model_cpu && !batch.cycle_tool) {
            ov_warn(warnings, "no_cycle_model",
                    "cycles cannot be modelled without llvm-mca; install llvm");
        }
    }
    run_tasks(&batch, tasks, units->len, builder->jobs);
    for (guint i = 0; i < tasks->len; i++) {
        Task *task = &g_array_index(tasks, Task, i);
        if (task->error) {
            g_propagate_error(error, g_steal_pointer(&task->error));
            return false;
        }
    }
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(Answer));
    g_array_set_clear_func(answers, clear_answer);
    for (size_t i = 0; i < question_count; i++) {
        Answer answer = sum_up(&questions[i], tasks, warnings);
        g_array_append_val(answers, answer);
    }
    give_verdicts(&batch, answers, loops);
    return true;
}
