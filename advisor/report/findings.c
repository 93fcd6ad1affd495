#include "base/words.h"
#include "report/figures.h"
#include "report/sections.h"

/* After the first few, a small finding that was not tried gets one line. */
enum {
    ALWAYS_IN_FULL = 3,
};
static const double NOTABLE_PERCENT = 5;

char *ov_finding_status(const OvFinding *finding)
{
    if (finding->status == OV_FINDING_NOT_TRIED && finding->remedy) {
        return g_strdup("undecided");
    }
    return g_strdelimit(g_strdup(ov_finding_status_names[finding->status]), "_", ' ');
}

/* "with WHAT WAS TRIED", and against what if that is not the baseline. */
static char *remedy_of(const OvStudy *study, const OvFinding *finding)
{
    if (!finding->against || !study->baseline ||
        g_str_equal(finding->against, study->baseline->label)) {
        return g_strconcat("with ", finding->remedy, NULL);
    }
    g_auto(GStrv) before = g_strsplit(finding->against, " ", -1);
    g_auto(GStrv) after = g_strsplit(finding->remedy, " ", -1);
    GString *text = g_string_new("with");
    for (char **word = after; *word; word++) {
        if (!ov_words_contain(before, *word)) {
            g_string_append_printf(text, " %s", *word);
        }
    }
    const char *advised = study->recommendation ? study->recommendation->label : "";
    if (g_strcmp0(finding->remedy, advised) == 0 || g_strcmp0(finding->against, advised) == 0) {
        g_string_append(text, g_strcmp0(finding->remedy, advised) == 0 ? " in the advice"
                                                                       : ", on top of the advice");
    } else {
        g_string_append_printf(text, ", on top of %s", finding->against);
    }
    return g_string_free(text, FALSE);
}

const char *ov_finding_build(const OvStudy *study, const OvFinding *finding)
{
    bool is_measured = study->mode != OV_MODE_STATIC && study->recommendation;
    return is_measured && finding->trial != study->baseline->id ? "in the advised build" : NULL;
}

char *ov_finding_change(const OvStudy *study, const OvFinding *finding)
{
    if (finding->remedy) {
        return remedy_of(study, finding);
    }
    return !isnan(finding->most_gain) && isnan(finding->coverage)
               ? g_strdup_printf("could gain %.2fx at most", ceil(100 * finding->most_gain) / 100)
               : NULL;
}

char *ov_finding_account(const OvFinding *finding)
{
    return g_strdup_printf("%c%s. %c%s.", g_ascii_toupper(finding->evidence[0]),
                           finding->evidence + 1, g_ascii_toupper(finding->message[0]),
                           finding->message + 1);
}

static void show_finding(OvPage *page, const OvStudy *study, const OvFinding *finding,
                         bool is_crowded)
{
    g_autofree char *status = ov_finding_status(finding);
    g_autofree char *speedup = ov_figure_speedup(finding->speedup, "");
    g_autofree char *place =
        ov_figure_place(study->program, finding->file, finding->line, OV_UNKNOWN);
    g_autoptr(GString) line = g_string_new(finding->rule);
    if (place) {
        g_string_append_printf(line, " at %s", place);
    }
    if (ov_finding_build(study, finding)) {
        g_string_append_printf(line, ", %s", ov_finding_build(study, finding));
    }
    g_string_append_printf(line, ": %s%s%s", status, speedup ? ", " : "", speedup ? speedup : "");
    g_autofree char *change = ov_finding_change(study, finding);
    if (change) {
        g_string_append_printf(line, "%s %s", finding->remedy ? "" : ";", change);
    }
    if (!isnan(finding->coverage)) {
        g_string_append_printf(line, "; %.0f%% of the time", finding->coverage);
    }
    ov_page_item(page, "%s", line->str);
    if (finding->coverage < NOTABLE_PERCENT && !finding->remedy &&
        !g_str_equal(finding->rule, "unsafe-fast-math") && is_crowded) {
        return;
    }
    g_autofree char *account = ov_finding_account(finding);
    ov_page_item(page, "  %s", account);
    if (finding->refusal && !finding->patch) {
        ov_page_item(page, "  No patch: %s.", finding->refusal);
    }
}

void ov_section_findings(OvPage *page, const OvStudy *study)
{
    if (study->findings->len > 0) {
        ov_page_heading(page, study->recommendation ? "Why" : "Findings");
    }
    for (guint i = 0; i < study->findings->len; i++) {
        show_finding(page, study, study->findings->pdata[i], i >= ALWAYS_IN_FULL);
    }
}
