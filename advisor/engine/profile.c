#include "engine/profile.h"

#include "engine/baseline.h"
#include "engine/counting.h"
#include "engine/lineup.h"
#include "engine/profiling.h"

static OvSession *open_session(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = ov_session_new(host, request, error);
    OvChoice choice;
    if (!session || !ov_session_single_build(session, &choice, error)) {
        return NULL;
    }
    if (request->threads->len > 1) {
        ov_fail(error, OV_ERROR_USAGE,
                "profile takes one thread count; `ovadvise scale` takes several");
        return NULL;
    }
    ov_contest_enter(session->contest, choice);
    return g_steal_pointer(&session);
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = open_session(host, request, error);
    if (!session || !ov_session_begin(session, error)) {
        return NULL;
    }
    OvContest *contest = session->contest;
    g_autoptr(GError) failure = NULL;
    if (ov_baseline_start(contest, OV_PURPOSE_PROFILE, &failure)) {
        ov_contest_was_crowded(contest);
        ov_find_causes(session, contest->baseline, OV_UNKNOWN);
        ov_count_operations(session, contest->baseline, &failure);
    }
    return ov_session_finish(session, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = open_session(host, request, error);
    return session ? ov_lineup_plan(session, "Profiled once") : NULL;
}

const OvStudyKind ov_profile_kind = {"profile", make_study, make_plan};
