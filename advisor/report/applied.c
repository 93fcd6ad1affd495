#include "report/applied.h"

#include "base/words.h"
#include "report/json.h"
#include "report/page.h"

/* Borrows all that it holds. */
typedef struct {
    long study;
    char *directory;
    char *working_directory;
    GStrv changed;
    char *build_command;
    char *run_command;
    char *undo_command;
    GStrv costs;
} Applied;

static const OvField APPLIED_FIELDS[] = {
    OV_FIELD(Applied, study, COUNT),      OV_FIELD(Applied, directory, TEXT),
    OV_FIELD(Applied, changed, WORDS),    OV_FIELD(Applied, build_command, TEXT),
    OV_FIELD(Applied, run_command, TEXT), OV_FIELD(Applied, undo_command, TEXT),
    OV_FIELD(Applied, costs, WORDS),      OV_FIELD(Applied, working_directory, TEXT),
};
static const OvRecordType APPLIED_TYPE = {sizeof(Applied), APPLIED_FIELDS,
                                          G_N_ELEMENTS(APPLIED_FIELDS)};

static void list_changed(OvPage *page, char *const *changed)
{
    if (page->style.format != OV_FORMAT_CSV) {
        for (; *changed; changed++) {
            ov_page_item(page, "%s", *changed);
        }
        return;
    }
    OvTable table = ov_table_start("changed", "l");
    for (; *changed; changed++) {
        ov_table_row(&table);
        ov_table_cell(&table, "%s", *changed);
    }
    ov_page_table(page, &table);
}

char *ov_report_applied(const OvStudy *study, GStrv changed, char *undo_command, OvStyle style)
{
    const OvAdvice *advice = study->recommendation;
    const char *patched = ov_patch_directory(study->program);
    if (style.format == OV_FORMAT_JSON) {
        Applied applied = {study->study, (char *)patched,       study->program->directory,
                           changed,      advice->build_command, advice->run_command,
                           undo_command, advice->costs};
        return ov_json_record(&APPLIED_TYPE, &applied);
    }
    OvPage page = ov_page_start(style);
    ov_page_say(&page, "Applied the patch of study %ld in %s. It changed:", study->study, patched);
    list_changed(&page, changed);
    ov_page_say(&page, "Build and run in %s with:", study->program->directory);
    ov_page_commands(&page, OV_WORDS(advice->build_command, advice->run_command));
    for (char **cost = advice->costs; cost && *cost; cost++) {
        ov_page_item(&page, "%s", *cost);
    }
    ov_page_say(&page, "To undo it, run in %s:", patched);
    ov_page_commands(&page, OV_WORDS(undo_command));
    return ov_page_finish(&page);
}
