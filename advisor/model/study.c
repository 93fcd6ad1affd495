#include "model/study.h"

static const char *const VERDICT_NAMES[] = {"no_gain", "faster", "predicted", NULL};
const char *const ov_mode_names[] = {"measured", "static", "imported", NULL};
const char *const ov_state_names[] = {"running",     "complete", "out_of_time",
                                      "interrupted", "failed",   NULL};

static const OvField ADVICE_FIELDS[] = {
    OV_CHOICE(OvAdvice, verdict, VERDICT_NAMES),
    OV_FIELD(OvAdvice, trial, COUNT),
    OV_FIELD(OvAdvice, label, TEXT),
    OV_NESTED(OvAdvice, variant, RECORD, ov_variant),
    OV_NESTED(OvAdvice, speedup, RECORD, ov_speedup),
    OV_CHOICE(OvAdvice, output, ov_match_names),
    OV_FIELD(OvAdvice, largest_difference, REAL),
    OV_FIELD(OvAdvice, build_command, TEXT),
    OV_FIELD(OvAdvice, run_command, TEXT),
    OV_FIELD(OvAdvice, costs, WORDS),
    OV_NESTED(OvAdvice, files, LIST, ov_file_state),
};
OV_DEFINE_RECORD(OvAdvice, ov_advice, ADVICE_FIELDS)

static const OvField COMPILER_USED_FIELDS[] = {
    OV_FIELD(OvCompilerUsed, compiler, TEXT),
    OV_FIELD(OvCompilerUsed, family, TEXT),
    OV_FIELD(OvCompilerUsed, version, TEXT),
};
OV_DEFINE_RECORD(OvCompilerUsed, ov_compiler_used, COMPILER_USED_FIELDS)

static const OvField GIT_STATE_FIELDS[] = {
    OV_FIELD(OvGitState, commit, TEXT),
    OV_FIELD(OvGitState, changed_files, COUNT),
    OV_FIELD(OvGitState, top, TEXT),
};
OV_DEFINE_RECORD(OvGitState, ov_git_state, GIT_STATE_FIELDS)

static const OvField ORIGIN_FIELDS[] = {
    OV_FIELD(OvOrigin, file, TEXT),
    OV_FIELD(OvOrigin, imported, TEXT),
    OV_FIELD(OvOrigin, former_id, COUNT),
};
OV_DEFINE_RECORD(OvOrigin, ov_origin, ORIGIN_FIELDS)

static const OvField STUDY_FIELDS[] = {
    OV_FIELD(OvStudy, study, COUNT),
    OV_FIELD(OvStudy, uid, TEXT),
    OV_CHOICE(OvStudy, mode, ov_mode_names),
    OV_FIELD(OvStudy, command, TEXT),
    OV_CHOICE(OvStudy, state, ov_state_names),
    OV_FIELD(OvStudy, error, TEXT),
    OV_FIELD(OvStudy, started, TEXT),
    OV_FIELD(OvStudy, version, TEXT),
    OV_FIELD(OvStudy, seed, COUNT),
    OV_FIELD(OvStudy, budget, REAL),
    OV_FIELD(OvStudy, seconds, REAL),
    OV_FIELD(OvStudy, builds, COUNT),
    OV_FIELD(OvStudy, runs, COUNT),
    OV_NESTED(OvStudy, origin, RECORD, ov_origin),
    OV_NESTED(OvStudy, jobs, LIST, ov_slurm_job),
    OV_NESTED(OvStudy, git, RECORD, ov_git_state),
    OV_NESTED(OvStudy, program, RECORD, ov_workload),
    OV_NESTED(OvStudy, machine, RECORD, ov_machine),
    OV_FIELD(OvStudy, target, TEXT),
    OV_NESTED(OvStudy, compilers, LIST, ov_compiler_used),
    OV_NESTED(OvStudy, recommendation, RECORD, ov_advice),
    OV_NESTED(OvStudy, conservative, RECORD, ov_advice),
    OV_NESTED(OvStudy, unverified, RECORD, ov_advice),
    OV_NESTED(OvStudy, baseline, RECORD, ov_trial),
    OV_NESTED(OvStudy, trials, LIST, ov_trial),
    OV_NESTED(OvStudy, findings, LIST, ov_finding),
    OV_NESTED(OvStudy, source_loops, LIST, ov_source_loop),
    OV_NESTED(OvStudy, scaling, LIST, ov_scaling),
    OV_NESTED(OvStudy, roofs, LIST, ov_roof),
    OV_NESTED(OvStudy, result_check, RECORD, ov_result_check),
    OV_NESTED(OvStudy, precedents, LIST, ov_precedent),
    OV_NESTED(OvStudy, evidence, LIST, ov_precedent),
    OV_NESTED(OvStudy, warnings, LIST, ov_warning),
};
OV_DEFINE_RECORD(OvStudy, ov_study, STUDY_FIELDS)

OvStudy *ov_study_start(const char *command)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    OvStudy *study = ov_study_new();
    study->command = g_strdup(command);
    study->uid = g_uuid_string_random();
    study->started = ov_time_text(now);
    study->version = g_strdup(OV_VERSION);
    study->builds = study->runs = 0;
    return study;
}

bool ov_study_is_of(const OvStudy *study, const char *command)
{
    return g_str_equal(study->command, command);
}

bool ov_study_is_imported(const OvStudy *study)
{
    return study->origin || study->mode == OV_MODE_IMPORTED;
}

char *ov_time_text(GDateTime *time)
{
    g_autoptr(GDateTime) utc = g_date_time_to_utc(time);
    return utc ? g_date_time_format(utc, "%Y-%m-%dT%H:%M:%SZ") : NULL;
}
