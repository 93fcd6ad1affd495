#include "report/sections.h"

#include "report/figures.h"

enum {
    SHOWN_SET_ASIDE = 12,
    SHOWN_PLACE = 20,
    SHOWN_CHARACTERS = 72,
};

static void show_largest_difference(OvPage *page, const OvStudy *study)
{
    const OvAdvice *advice = study->recommendation;
    for (guint i = 0; advice && i < study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        if (trial->id == advice->trial && trial->output == OV_MATCH_WITHIN_TOLERANCE &&
            trial->detail) {
            ov_page_item(page, "Largest difference in the recommended build: %s", trial->detail);
        }
    }
}

static void show_set_aside(OvPage *page, const GPtrArray *set_aside)
{
    guint shown = ov_page_room(page, SHOWN_SET_ASIDE);
    OvTable table = ov_table_start("set aside as|where|first such line", "lll");
    for (guint i = 0; i < MIN(set_aside->len, shown); i++) {
        const OvSetAside *item = set_aside->pdata[i];
        g_autofree char *text = g_strstrip(ov_printable(item->text ? item->text : ""));
        g_autofree char *place = ov_shortened(item->place, ov_page_room(page, SHOWN_PLACE));
        ov_table_row(&table);
        ov_table_cell(&table, "%s", item->reason);
        ov_table_cell(&table, item->line > 0 ? "%s:%ld" : "%s", place, item->line);
        ov_table_take(&table, ov_shortened(text, ov_page_room(page, SHOWN_CHARACTERS)));
    }
    ov_page_table(page, &table);
    if (set_aside->len > shown) {
        ov_page_item(page, "and %u more; --format json lists them all", set_aside->len - shown);
    }
}

void ov_section_result_check(OvPage *page, const OvStudy *study)
{
    const OvResultCheck *check = study->result_check;
    if (!check) {
        return;
    }
    ov_page_heading(page, "Result check");
    if (study->program->check) {
        ov_page_item(page, "Each run was judged by its exit code and by: %s",
                     study->program->check);
    } else if (check->unchecked_reason) {
        ov_page_item(page, "Unchecked: %s", check->unchecked_reason);
    } else {
        g_autofree char *places =
            check->compared_places ? g_strjoinv(", ", check->compared_places) : NULL;
        ov_page_item(page,
                     "Compared the exit code, and the words and %ld number%s of %s; relative "
                     "tolerance %g.",
                     check->compared_numbers, check->compared_numbers == 1 ? "" : "s",
                     places ? places : "the output", check->tolerance);
    }
    show_largest_difference(page, study);
    if (check->set_aside->len > 0) {
        show_set_aside(page, check->set_aside);
    }
}
