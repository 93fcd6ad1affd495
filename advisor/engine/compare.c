#include "engine/compare.h"

#include "base/words.h"
#include "engine/counting.h"
#include "engine/lineup.h"

/* With several versions, only the compilers that the user names multiply them. */
static GPtrArray *compilers_of(const OvSession *session)
{
    if (session->versions->len == 1 || session->request->compilers) {
        return g_ptr_array_ref(session->space.compilers);
    }
    GPtrArray *usual = g_ptr_array_new();
    g_ptr_array_add(usual, session->toolchain->baseline);
    return usual;
}

static void split_into_versions(OvSession *session)
{
    const OvWorkload *program = session->study->program;
    for (char **source = program->sources; *source; source++) {
        OvWorkload *version = ov_workload_copy(program);
        g_clear_pointer(&version->sources, g_strfreev);
        ov_words_add(&version->sources, *source);
        g_ptr_array_add(session->versions, version);
    }
}

static void enter_all(OvSession *session)
{
    const GPtrArray *sets = session->request->flag_sets;
    g_autoptr(GPtrArray) compilers = compilers_of(session);
    OvChoice choice = ov_session_baseline(session);
    choice.debug = true;
    for (guint v = 0; v < session->versions->len; v++) {
        choice.version = session->versions->len > 1 ? session->versions->pdata[v] : NULL;
        for (guint c = 0; c < compilers->len; c++) {
            choice.compiler = compilers->pdata[c];
            choice.base_flags = session->baseline_flags;
            if (sets->len == 0 || session->request->baseline_flags) {
                ov_contest_enter_anew(session->contest, choice);
            }
            for (guint s = 0; s < sets->len; s++) {
                choice.base_flags = sets->pdata[s];
                ov_contest_enter_anew(session->contest, choice);
            }
        }
    }
}

static OvSession *open_session(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = ov_session_new(host, request, error);
    if (!session) {
        return NULL;
    }
    split_into_versions(session);
    enter_all(session);
    if (request->threads->len > 1) {
        ov_fail(error, OV_ERROR_USAGE,
                "compare takes one thread count; `ovadvise scale` takes several");
        return NULL;
    }
    if (session->contest->contenders->len < 2) {
        ov_fail(error, OV_ERROR_USAGE,
                "there is nothing to compare: name a second version of the source, another "
                "--compiler or two --flag-set");
        return NULL;
    }
    return g_steal_pointer(&session);
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = open_session(host, request, error);
    if (!session || !ov_session_begin(session, error)) {
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    const GPtrArray *contenders = session->contest->contenders;
    bool going = ov_lineup_run(session, &failure);
    for (guint i = 0; going && i < contenders->len; i++) {
        going = ov_count_operations(session, contenders->pdata[i], &failure);
    }
    return ov_session_finish(session, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = open_session(host, request, error);
    return session ? ov_lineup_plan(session, "Timed in interleaved rounds, then profiled") : NULL;
}

const OvStudyKind ov_compare_kind = {"compare", make_study, make_plan};
