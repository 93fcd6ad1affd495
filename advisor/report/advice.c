#include "report/sections.h"

#include "base/words.h"
#include "report/figures.h"

enum {
    LONGEST_PATCH_SHOWN = 60, /* lines */
};

static bool is_faster(const OvAdvice *advice)
{
    return advice && advice->verdict == OV_VERDICT_FASTER;
}

static bool nothing_else_ran(const OvStudy *study)
{
    for (guint i = 0; i < study->trials->len; i++) {
        if (((OvTrial *)study->trials->pdata[i])->status <= OV_STATUS_DUPLICATE) {
            return false;
        }
    }
    return study->trials->len > 0;
}

char *ov_advice_headline(const OvStudy *study)
{
    const char *name = study->program->name;
    const OvAdvice *advice = study->recommendation;
    if (is_faster(advice)) {
        g_autofree char *speedup = ov_figure_speedup(advice->speedup, " faster");
        g_autofree char *match = study->program->check && advice->output != OV_MATCH_IDENTICAL
                                     ? g_strdup("results accepted by --check")
                                     : ov_figure_match(advice->output, advice->largest_difference);
        return g_strdup_printf("%s: %s than %s, %s", name, speedup, study->baseline->label, match);
    }
    if (study->state == OV_STATE_COMPLETE && nothing_else_ran(study)) {
        return g_strdup_printf("%s: no variant but %s built and ran, so no gain is known", name,
                               study->baseline->label);
    }
    if (study->state == OV_STATE_COMPLETE) {
        return g_strdup_printf("%s: no measurable gain over %s%s", name, study->baseline->label,
                               study->unverified ? " that can be recommended" : "");
    }
    if (study->state == OV_STATE_OUT_OF_TIME) {
        return g_strdup_printf(
            "%s: the budget of %g s was too small to prove a gain%s, or its absence", name,
            study->budget, study->unverified ? " that can be recommended" : "");
    }
    return g_strdup_printf("%s: interrupted before a gain was proved", name);
}

static void show_advice(OvPage *page, const OvStudy *study, const OvAdvice *advice)
{
    g_auto(GStrv) commands = NULL;
    if (advice->variant->patch) {
        g_autofree char *apply = ov_study_command(page, study, "apply");
        ov_words_add(&commands, study->study > 0 ? apply : "# first apply the patch below");
    }
    ov_words_extend(&commands, OV_WORDS(advice->build_command, advice->run_command));
    ov_page_commands(page, commands);
    for (char **cost = advice->costs; cost && *cost; cost++) {
        ov_page_item(page, "%s", *cost);
    }
}

static void show_alternative(OvPage *page, const char *lead, const OvAdvice *advice)
{
    g_autofree char *speedup = ov_figure_speedup(advice->speedup, "");
    ov_page_say(page, "%s: %s", lead, speedup ? speedup : "no measurable gain");
    if (speedup) {
        ov_page_commands(page, OV_WORDS(advice->build_command, advice->run_command));
    }
}

static void show_recommendation(OvPage *page, const OvStudy *study)
{
    const OvAdvice *advice = study->recommendation;
    show_advice(page, study, advice);
    if (!is_faster(advice) && advice->variant->threads < study->baseline->variant->threads) {
        ov_page_say(page, "It is as fast on %ld thread%s as on %ld.", advice->variant->threads,
                    advice->variant->threads == 1 ? "" : "s", study->baseline->variant->threads);
    }
    const char *lead =
        advice->variant->patch ? "With no relaxed maths and no patch" : "With no relaxed maths";
    if (!study->conservative) {
        ov_page_say(page, "%s: not known, for lack of time", lead);
    } else if (study->conservative->trial != advice->trial) {
        show_alternative(page, lead, study->conservative);
    }
}

void ov_section_advice(OvPage *page, const OvStudy *study)
{
    const OvAdvice *advice = study->recommendation;
    if (is_faster(advice) || (advice && study->state == OV_STATE_COMPLETE)) {
        show_recommendation(page, study);
    }
    if (study->unverified) {
        g_autofree char *speedup = ov_figure_speedup(study->unverified->speedup, "");
        ov_page_say(page,
                    "Unverified option: %s with relaxed maths. Nothing could check its "
                    "results, so it is not recommended until you have.",
                    speedup);
        show_advice(page, study, study->unverified);
    }
}

void ov_section_patch(OvPage *page, const OvStudy *study)
{
    const char *patch = study->recommendation ? study->recommendation->variant->patch : NULL;
    if (!patch) {
        return;
    }
    g_auto(GStrv) lines = g_strsplit(patch, "\n", -1);
    ov_page_heading(page, "Patch");
    if (g_strv_length(lines) <= LONGEST_PATCH_SHOWN || study->study <= 0) {
        g_autoptr(GString) text = g_string_new(patch);
        g_string_replace(text, "\r\n", "\n", 0);
        ov_page_verbatim(page, text->str);
    } else {
        g_autofree char *report = ov_study_command(page, study, "report");
        g_autofree char *command = g_strconcat(report, " --format patch", NULL);
        g_autofree char *lead =
            g_strdup_printf("It has %u lines. To read it:", g_strv_length(lines) - 1);
        ov_page_offer(page, lead, command);
    }
}
