#include "model/summary.h"

#include "base/words.h"
#include "model/record_json.h"

static const OvField REGRESSION_FIELDS[] = {
    OV_FIELD(OvRegression, study, COUNT),
    OV_FIELD(OvRegression, factor, REAL),
};
OV_DEFINE_RECORD(OvRegression, ov_regression, REGRESSION_FIELDS)

static const OvField SUMMARY_FIELDS[] = {
    OV_FIELD(OvSummary, study, COUNT),
    OV_FIELD(OvSummary, started, TEXT),
    OV_FIELD(OvSummary, command, TEXT),
    OV_CHOICE(OvSummary, mode, ov_mode_names),
    OV_CHOICE(OvSummary, state, ov_state_names),
    OV_FIELD(OvSummary, is_imported, FLAG),
    OV_FIELD(OvSummary, was_busy, FLAG),
    OV_FIELD(OvSummary, program, TEXT),
    OV_FIELD(OvSummary, directory, TEXT),
    OV_FIELD(OvSummary, source_hash, TEXT),
    OV_FIELD(OvSummary, git_commit, TEXT),
    OV_FIELD(OvSummary, changed_files, COUNT),
    OV_FIELD(OvSummary, host, TEXT),
    OV_FIELD(OvSummary, cpu, TEXT),
    OV_FIELD(OvSummary, baseline_label, TEXT),
    OV_FIELD(OvSummary, baseline_threads, COUNT),
    OV_FIELD(OvSummary, baseline_seconds, REAL),
    OV_FIELD(OvSummary, baseline_fastest, REAL),
    OV_FIELD(OvSummary, baseline_runs, COUNT),
    OV_NESTED(OvSummary, speedup, RECORD, ov_speedup),
    OV_FIELD(OvSummary, label, TEXT),
    OV_FIELD(OvSummary, series, TEXT),
    OV_NESTED(OvSummary, regression, RECORD, ov_regression),
};
OV_DEFINE_RECORD(OvSummary, ov_summary, SUMMARY_FIELDS)

static bool has_trusted_baseline(const OvStudy *study)
{
    const OvTrial *baseline = study->baseline;
    return study->mode == OV_MODE_MEASURED && !ov_study_is_of(study, "bench") &&
           (study->state == OV_STATE_COMPLETE || study->state == OV_STATE_OUT_OF_TIME) &&
           study->program && study->machine && baseline && baseline->variant &&
           baseline->status == OV_STATUS_OK && baseline->seconds > 0 &&
           !ov_warned(study->warnings, "foreign_load") &&
           !ov_warned(study->warnings, "oversubscribed") &&
           !ov_warned(study->warnings, "sources_changed");
}

/* Empty fields are left out, so that one which a later release adds keeps a series together. */
static void digest_fields(GChecksum *digest, const OvRecordType *type, const void *record,
                          bool are_listed, char *const *names)
{
    g_autoptr(json_t) members = json_object();
    for (const OvField *field = type->fields; field < type->fields + type->field_count; field++) {
        g_autoptr(json_t) value = ov_field_to_json(field, record);
        if (ov_words_contain(names, field->name) == are_listed && !ov_json_is_empty(value)) {
            json_object_set(members, field->name, value);
        }
    }
    g_autofree char *text = json_dumps(members, JSON_COMPACT | JSON_SORT_KEYS);
    g_checksum_update(digest, (const guchar *)text, -1);
}

/* All that bears on the baseline's time, but for the code. */
static char *series_of(const OvStudy *study)
{
    const gssize digits = 16;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    const OvVariant *variant = study->baseline->variant;
    digest_fields(digest, &ov_workload_type, study->program, false,
                  OV_WORDS("sources", "source_hash", "executable", "tolerance", "ignore", "check"));
    digest_fields(digest, &ov_machine_type, study->machine, true,
                  OV_WORDS("host", "cpu", "usable_threads", "huge_pages", "environment"));
    digest_fields(digest, &ov_variant_type, variant, false, NULL);
    for (guint i = 0; i < study->compilers->len; i++) {
        const OvCompilerUsed *used = study->compilers->pdata[i];
        if (g_strcmp0(used->compiler, variant->compiler) == 0) {
            digest_fields(digest, &ov_compiler_used_type, used, true, OV_WORDS("version"));
            break;
        }
    }
    return g_strndup(g_checksum_get_string(digest), digits);
}

OvSummary *ov_study_summary(const OvStudy *study)
{
    OvSummary *summary = ov_summary_new();
    summary->study = study->study;
    summary->started = g_strdup(study->started);
    summary->command = g_strdup(study->command);
    summary->mode = study->mode;
    summary->state = study->state;
    summary->is_imported = ov_study_is_imported(study);
    summary->was_busy = ov_warned(study->warnings, "foreign_load");
    if (study->program) {
        summary->program = g_strdup(study->program->name);
        summary->directory = g_strdup(study->program->directory);
        summary->source_hash = g_strdup(study->program->source_hash);
    }
    if (study->git) {
        summary->git_commit = g_strdup(study->git->commit);
        summary->changed_files = study->git->changed_files;
    }
    if (study->machine) {
        summary->host = g_strdup(study->machine->host);
        summary->cpu = g_strdup(study->machine->cpu);
    }
    if (study->baseline) {
        const OvVariant *variant = study->baseline->variant;
        summary->baseline_label = g_strdup(study->baseline->label);
        summary->baseline_threads = variant ? variant->threads : OV_UNKNOWN;
        summary->baseline_seconds = study->baseline->seconds;
    }
    if (study->recommendation) {
        summary->speedup = ov_speedup_copy(study->recommendation->speedup);
        summary->label = g_strdup(study->recommendation->label);
    }
    summary->series = has_trusted_baseline(study) ? series_of(study) : NULL;
    return summary;
}
