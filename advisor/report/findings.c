#include "report/figures.h"
#include "report/sections.h"

static char *outcome_of(const OvFinding *finding)
{
    g_autofree char *status =
        g_strdelimit(g_strdup(ov_finding_status_names[finding->status]), "_", ' ');
    g_autofree char *speedup = ov_figure_speedup(finding->speedup, "");
    g_autofree char *bound = isnan(finding->most_gain)
                                 ? g_strdup("")
                                 : g_strdup_printf("; it could gain at most %.2fx",
                                                   ceil(100 * finding->most_gain) / 100);
    if (!finding->remedy) {
        return g_strconcat(status, bound, NULL);
    }
    return g_strdup_printf("%s%s%s with %s%s",
                           finding->status == OV_FINDING_NOT_TRIED ? "undecided" : status,
                           speedup ? ": " : "", speedup ? speedup : "", finding->remedy,
                           finding->status == OV_FINDING_PROVED ? "" : bound);
}

void ov_section_findings(OvPage *page, const OvStudy *study)
{
    if (study->findings->len == 0) {
        return;
    }
    ov_page_heading(page, study->recommendation ? "Why" : "Findings");
    for (guint i = 0; i < study->findings->len; i++) {
        const OvFinding *finding = study->findings->pdata[i];
        g_autofree char *place =
            ov_figure_place(study->program, finding->file, finding->line, OV_UNKNOWN);
        g_autofree char *outcome = outcome_of(finding);
        bool after_advice = study->recommendation && finding->trial != study->baseline->id;
        ov_page_item(page, "%s%s%s [%s]%s: %s. %c%s.", place ? place : "", place ? " " : "",
                     finding->rule, outcome, after_advice ? " as recommended" : "",
                     finding->evidence, g_ascii_toupper(finding->message[0]), finding->message + 1);
    }
}
