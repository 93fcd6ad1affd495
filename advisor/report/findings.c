#include "report/figures.h"
#include "report/sections.h"

static char *status_of(const OvFinding *finding)
{
    if (finding->status == OV_FINDING_NOT_TRIED && finding->remedy) {
        return g_strdup("undecided");
    }
    return g_strdelimit(g_strdup(ov_finding_status_names[finding->status]), "_", ' ');
}

static void show_finding(OvPage *page, const OvStudy *study, const OvFinding *finding)
{
    g_autofree char *status = status_of(finding);
    g_autofree char *speedup = ov_figure_speedup(finding->speedup, "");
    g_autofree char *place =
        ov_figure_place(study->program, finding->file, finding->line, OV_UNKNOWN);
    g_autoptr(GString) line = g_string_new(finding->rule);
    if (place) {
        g_string_append_printf(line, " at %s", place);
    }
    if (study->recommendation && finding->trial != study->baseline->id) {
        g_string_append(line, ", in the advised build");
    }
    g_string_append_printf(line, ": %s%s%s", status, speedup ? ", " : "", speedup ? speedup : "");
    if (finding->remedy) {
        g_string_append_printf(line, " with %s", finding->remedy);
    } else if (!isnan(finding->most_gain)) {
        g_string_append_printf(line, "; could gain %.2fx at most",
                               ceil(100 * finding->most_gain) / 100);
    }
    ov_page_item(page, "%s", line->str);
    ov_page_item(page, "  %c%s. %c%s.", g_ascii_toupper(finding->evidence[0]),
                 finding->evidence + 1, g_ascii_toupper(finding->message[0]), finding->message + 1);
}

void ov_section_findings(OvPage *page, const OvStudy *study)
{
    if (study->findings->len > 0) {
        ov_page_heading(page, study->recommendation ? "Why" : "Findings");
    }
    for (guint i = 0; i < study->findings->len; i++) {
        show_finding(page, study, study->findings->pdata[i]);
    }
}
