#include "report/sarif/sarif.h"

#include "base/words.h"
#include "report/escape.h"
#include "report/explanation.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/sarif/parts.h"

static const char SCHEMA_URI[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

static const struct {
    const char *level;
    bool offers_patch;
    const char *words;
} STATUSES[] = {
    [OV_FINDING_NOT_TRIED] = {"note", true, "No remedy was tried"},
    [OV_FINDING_PROVED] = {"warning", true, "Proved"},
    [OV_FINDING_NO_GAIN] = {"none", false, "Tried, with no gain"},
    [OV_FINDING_SLOWER] = {"none", false, "Tried, and slower"},
    [OV_FINDING_OUTPUT_CHANGED] = {"note", false, "Tried, but the results changed"},
    [OV_FINDING_BUILD_FAILED] = {"note", false, "Tried, but it did not build"},
    [OV_FINDING_PREDICTED] = {"note", true, "Predicted, not measured"},
};

/* In a message, braces mark placeholders, and "[text](target)" is a link even in plain text. */
static json_t *message_of(const char *text)
{
    g_autofree char *printable = ov_printable(text);
    g_autoptr(GString) plain = g_string_new(printable);
    g_string_replace(plain, "{", "{{", 0);
    g_string_replace(plain, "}", "}}", 0);
    g_autofree char *markdown = ov_markdown_text(plain->str);
    g_string_replace(plain, "](", "] (", 0);
    return json_pack("{ssss}", "text", plain->str, "markdown", markdown);
}

static json_t *rule_of(const OvExplanation *rule)
{
    g_autofree char *text = ov_report_explanation(rule, (OvStyle){OV_FORMAT_TEXT});
    g_autofree char *markdown = ov_report_explanation(rule, (OvStyle){OV_FORMAT_MARKDOWN});
    return json_pack("{sss{ss}s{ss}s{ssss}s{ss}s{s[ss]}}", "id", rule->rule, "shortDescription",
                     "text", rule->summary, "fullDescription", "text", rule->finds, "help", "text",
                     text, "markdown", markdown, "defaultConfiguration", "level", "note",
                     "properties", "tags", "performance", "openmp");
}

/* A time counts only if it was measured, and the results held. */
static const OvSpeedup *measured_speedup(const OvStudy *study, const OvFinding *finding)
{
    bool counts = study->mode != OV_MODE_STATIC && finding->status <= OV_FINDING_SLOWER;
    return counts ? finding->speedup : NULL;
}

/* "Proved: 2.10x (2.01 to 2.20) with REMEDY, against VARIANT." */
static char *outcome_of(const OvStudy *study, const OvFinding *finding)
{
    bool is_undecided = finding->status == OV_FINDING_NOT_TRIED && finding->remedy;
    GString *text =
        g_string_new(is_undecided ? "Tried, but undecided" : STATUSES[finding->status].words);
    g_autofree char *speedup = ov_figure_speedup(measured_speedup(study, finding), "");
    if (finding->remedy) {
        g_string_append_printf(text, ": %s%s%s", speedup ? speedup : "", speedup ? " with " : "",
                               finding->remedy);
    }
    if (finding->remedy && finding->against) {
        g_string_append_printf(text, ", against %s", finding->against);
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static json_t *finding_message(const OvStudy *study, const OvFinding *finding)
{
    g_autofree char *outcome = outcome_of(study, finding);
    g_autoptr(GString) text = g_string_new(finding->file ? "" : "In the whole run: ");
    g_string_append_printf(text, "%s: %s. %s", finding->evidence, finding->message, outcome);
    if (!isnan(finding->coverage)) {
        g_string_append_printf(text, " It touches %.0f%% of the time.", finding->coverage);
    }
    if (finding->refusal && !finding->patch) {
        g_string_append_printf(text, " No patch: %s.", finding->refusal);
    }
    return message_of(text->str);
}

/* As with `apply`, somebody else's patch is only to be read. */
static json_t *fixes_of(const OvStudy *study, const OvFinding *finding)
{
    json_t *changes =
        finding->patch && STATUSES[finding->status].offers_patch && !ov_study_is_imported(study)
            ? ov_sarif_changes(study, finding->patch)
            : NULL;
    if (!changes) {
        return NULL;
    }
    g_autofree char *outcome = outcome_of(study, finding);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Patch for %s. %s", finding->rule, outcome);
    for (char **assumption = finding->assumptions; assumption && *assumption; assumption++) {
        g_string_append_printf(text, " It assumes: %s.", *assumption);
    }
    return json_pack("[{soso}]", "description", message_of(text->str), "artifactChanges", changes);
}

static json_t *properties_of(const OvStudy *study, const OvFinding *finding)
{
    g_autoptr(json_t) all = ov_record_to_json(&ov_finding_type, finding);
    json_t *properties = json_object();
    for (char **name = OV_WORDS("status", "remedy", "against", "coverage"); *name; name++) {
        json_object_set(properties, *name, json_object_get(all, *name));
    }
    json_object_set_new(properties, "speedup",
                        ov_record_to_json(&ov_speedup_type, measured_speedup(study, finding)));
    return properties;
}

static json_t *result_of(const OvStudy *study, const OvFinding *finding, const GPtrArray *rules)
{
    json_t *index = NULL; /* a later release's rule has none */
    for (guint i = 0; !index && i < rules->len; i++) {
        bool is_it = g_str_equal(((OvExplanation *)rules->pdata[i])->rule, finding->rule);
        index = is_it ? json_integer(i) : NULL;
    }
    const char *level = STATUSES[finding->status].level;
    g_autofree char *id = ov_printable(finding->rule);
    g_autofree char *fingerprint = ov_sarif_fingerprint(study, finding);
    return json_pack("{ssso*sssssos[o]s{ss}so*so}", "ruleId", id, "ruleIndex", index, "kind",
                     g_str_equal(level, "none") ? "informational" : "fail", "level", level,
                     "message", finding_message(study, finding), "locations",
                     ov_sarif_location(study, finding), "partialFingerprints",
                     "primaryLocationLineHash", fingerprint, "fixes", fixes_of(study, finding),
                     "properties", properties_of(study, finding));
}

/* A study that did not finish must not pass for one that found nothing. */
static json_t *invocation_of(const OvStudy *study)
{
    json_t *notices = json_array();
    if (study->state != OV_STATE_COMPLETE) {
        g_autofree char *why = study->error ? g_strdup(study->error) : ov_report_headline(study);
        json_array_append_new(notices,
                              json_pack("{ssso}", "level", "error", "message", message_of(why)));
    }
    for (guint i = 0; i < study->warnings->len; i++) {
        const OvWarning *warning = study->warnings->pdata[i];
        g_autofree char *code = ov_printable(warning->code);
        json_array_append_new(notices,
                              json_pack("{s{ss}ssso}", "descriptor", "id", code, "level", "warning",
                                        "message", message_of(warning->message)));
    }
    g_autofree char *started = ov_printable(study->started);
    return json_pack("{sbssso}", "executionSuccessful", study->state == OV_STATE_COMPLETE,
                     "startTimeUtc", started, "toolExecutionNotifications", notices);
}

char *ov_sarif_study(const OvStudy *study)
{
    g_autoptr(GPtrArray) explanations = ov_explanations();
    json_t *rules = json_array();
    for (guint i = 0; i < explanations->len; i++) {
        json_array_append_new(rules, rule_of(explanations->pdata[i]));
    }
    json_t *results = json_array();
    for (guint i = 0; i < study->findings->len; i++) {
        json_array_append_new(results, result_of(study, study->findings->pdata[i], explanations));
    }
    g_autofree char *answer = ov_report_headline(study);
    g_autofree char *headline = ov_printable(answer);
    json_t *run = json_pack(
        "{s{s{ssssso}}s[o]so*sssos{ssss}}", "tool", "driver", "name", "ovadvise", "semanticVersion",
        OV_VERSION, "rules", rules, "invocations", invocation_of(study), "originalUriBaseIds",
        ov_sarif_bases(study), "columnKind", "utf16CodeUnits", "results", results, "properties",
        "mode", ov_mode_names[study->mode], "headline", headline);
    return ov_json_text(
        json_pack("{sssss[o]}", "$schema", SCHEMA_URI, "version", "2.1.0", "runs", run));
}
