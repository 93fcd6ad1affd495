#include "base/words.h"
#include "report/html.h"
#include "report/jobs.h"
#include "report/json.h"
#include "report/sarif/sarif.h"
#include "report/sections.h"
#include "source/patch/diff.h"

void ov_section_warnings(OvPage *page, const OvStudy *study)
{
    bool headed = false;
    for (guint i = 0; i < study->warnings->len; i++) {
        const OvWarning *warning = study->warnings->pdata[i];
        if (g_str_equal(warning->code, "unchecked") || g_str_equal(warning->code, "results_vary")) {
            continue; /* the result check's own section says it */
        }
        if (!headed) {
            ov_page_heading(page, "Warnings");
            headed = true;
        }
        ov_page_item(page, "%s.", warning->message);
    }
}

char *ov_study_command(const OvPage *page, const OvStudy *study, const char *command)
{
    g_autofree char *database = page->style.database ? ov_word_quote(page->style.database) : NULL;
    bool refused = ov_study_is_imported(study) && g_str_equal(command, "apply");
    return g_strdup_printf("%sovadvise %s %ld%s%s", refused ? "# its patch: " : "",
                           refused ? "report --format patch" : command, study->study,
                           database ? " --db " : "", database ? database : "");
}

static char *origin_of(const OvStudy *study)
{
    if (!study->origin) {
        return NULL;
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Imported from %s on %.10s.", study->origin->file,
                    study->origin->imported);
    if (study->mode == OV_MODE_IMPORTED) {
        return g_string_free(text, FALSE);
    }
    const OvMachine *machine = study->machine;
    g_string_append_printf(text, " It was made on %s (%s) on %.10s",
                           machine->host ? machine->host : "an unknown host",
                           machine->cpu ? machine->cpu : "an unknown processor", study->started);
    if (study->origin->former_id >= 0) {
        g_string_append_printf(text, ", and was the sender's study %ld", study->origin->former_id);
    }
    g_string_append(text,
                    ". Nothing in it was checked here: read its commands before you run any.");
    return g_string_free(text, FALSE);
}

/* A patch keeps its bytes, but somebody else's must not steer the terminal. */
static char *patch_of(const OvStudy *study)
{
    char *patch =
        study->recommendation ? ov_file_states_diff(study->recommendation->files) : g_strdup("");
    for (char *next = patch; ov_study_is_imported(study) && *next; next++) {
        bool ends_line = *next == '\n' || (*next == '\r' && next[1] == '\n');
        if (g_ascii_iscntrl(*next) && !ends_line && *next != '\t' && *next != '\f') {
            *next = '?';
        }
    }
    return patch;
}

void ov_section_footer(OvPage *page, const OvStudy *study)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (study->mode == OV_MODE_STATIC) {
        g_string_printf(text, "%u loop%s", study->source_loops->len,
                        study->source_loops->len == 1 ? "" : "s");
        if (!isnan(study->seconds)) {
            g_string_append_printf(text, ", %.1f s", study->seconds);
        }
        g_string_append(text, ". `ovadvise explain RULE` says more of a finding.");
    } else if (!isnan(study->seconds)) {
        g_string_printf(text, "%s%ld build%s, %ld run%s, %.0f s.",
                        study->state == OV_STATE_INTERRUPTED ? "Interrupted after " : "",
                        study->builds, study->builds == 1 ? "" : "s", study->runs,
                        study->runs == 1 ? "" : "s", study->seconds);
    }
    if (study->study > 0 && page->style.format != OV_FORMAT_HTML) {
        g_autofree char *report = ov_study_command(page, study, "report");
        g_autofree char *command = g_strconcat(report, " -o report.html", NULL);
        ov_page_offer(page, g_strchug(g_string_append(text, " Details:")->str), command);
    } else if (text->len > 0) {
        ov_page_say(page, "%s", text->str);
    }
}

static void show_advice(OvPage *page, const OvStudy *study)
{
    if (page->style.format != OV_FORMAT_CSV) {
        ov_section_advice(page, study);
        ov_section_findings(page, study);
        ov_section_patch(page, study);
        ov_section_warnings(page, study);
        ov_section_result_check(page, study);
        ov_section_hot_loops(page, study);
        ov_section_roofline(page, study);
        ov_section_hot_functions(page, study);
    }
    ov_section_trials(page, study);
}

static void show_measurements(OvPage *page, const OvStudy *study)
{
    if (ov_study_is_of(study, "bench")) {
        ov_section_bench(page, study);
    } else if (ov_study_is_of(study, "scale")) {
        ov_section_scaling(page, study);
    } else if (ov_study_is_of(study, "compare")) {
        ov_section_comparison(page, study);
    } else if (ov_study_is_of(study, "import") && study->baseline->profile) {
        ov_section_imported(page, study);
    } else if (study->baseline->profile && page->style.format == OV_FORMAT_CSV) {
        ov_section_functions(page, study, study->baseline->profile);
    } else if (study->baseline->profile) {
        ov_section_profile(page, study);
        ov_section_roofline(page, study);
    }
    ov_section_warnings(page, study);
    if (page->style.format != OV_FORMAT_CSV) {
        ov_section_result_check(page, study);
    }
}

void ov_section_opening(OvPage *page, const OvStudy *study)
{
    g_autofree char *headline = ov_report_headline(study);
    bool faster = study->recommendation && study->recommendation->verdict == OV_VERDICT_FASTER;
    ov_page_title(page,
                  study->error ? OV_TONE_BAD
                  : faster     ? OV_TONE_GOOD
                               : OV_TONE_PLAIN,
                  headline);
    g_autofree char *origin = origin_of(study);
    if (origin) {
        ov_page_say(page, "%s", origin);
        g_string_append(page->out, page->style.format == OV_FORMAT_TEXT ? "\n" : "");
    }
    if (study->error) {
        ov_page_verbatim(page, study->error);
    }
}

char *ov_report_study(const OvStudy *study, OvStyle style)
{
    if (style.format == OV_FORMAT_JSON) {
        return ov_json_study(study);
    }
    if (style.format == OV_FORMAT_SARIF) {
        return ov_sarif_study(study);
    }
    if (style.format == OV_FORMAT_HTML) {
        return ov_html_study(study, style);
    }
    if (style.format == OV_FORMAT_PATCH) {
        return patch_of(study);
    }
    OvPage page = ov_page_start(style);
    ov_section_opening(&page, study);
    if (study->mode == OV_MODE_STATIC) {
        ov_section_diagnostics(&page, study);
        ov_section_warnings(&page, study);
    } else if (study->baseline) {
        (ov_study_is_of(study, "advise") ? show_advice : show_measurements)(&page, study);
    }
    ov_section_jobs(&page, study);
    ov_section_footer(&page, study);
    return ov_page_finish(&page);
}
