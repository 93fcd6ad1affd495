#include "engine/groundwork.h"

#include "base/words.h"
#include "engine/reading.h"

void ov_probe_tweaks_together(const OvWorkspace *workspace, OvCompiler *compiler)
{
    if (compiler->accepted || workspace->target) {
        return;
    }
    g_auto(GStrv) flags = NULL;
    for (size_t i = 0; i < workspace->catalog->count; i++) {
        g_auto(
            GStrv) spellings = workspace->catalog->tweaks[i].patch
                              ? NULL
                              : ov_catalog_spellings(workspace->catalog, i, compiler->family,
                                                     workspace->study->machine->architecture);
        if (spellings && g_strv_length(spellings) == 1) {
            ov_words_parse(&flags, spellings[0], NULL);
        }
    }
    ov_compiler_try_together(workspace->host, compiler, flags);
}

/* A job is a compiler to probe, or the workspace itself for the parse. */
static void do_job(void *job, void *workspace)
{
    if (job == workspace) {
        ov_parse_ahead(workspace);
    } else {
        ov_probe_tweaks_together(workspace, job);
    }
}

void ov_groundwork_start(OvWorkspace *workspace)
{
    const GPtrArray *compilers = workspace->space.compilers;
    workspace->groundwork =
        g_thread_pool_new(do_job, workspace, (int)workspace->builder.jobs, FALSE, NULL);
    g_thread_pool_push(workspace->groundwork, workspace, NULL);
    for (guint i = 0; workspace->space.flag_sets->len == 0 && i < compilers->len; i++) {
        g_thread_pool_push(workspace->groundwork, compilers->pdata[i], NULL);
    }
}

void ov_groundwork_wait(OvWorkspace *workspace)
{
    if (workspace->groundwork) {
        g_thread_pool_free(g_steal_pointer(&workspace->groundwork), FALSE, TRUE);
    }
}
