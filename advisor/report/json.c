#include "report/json.h"

#include "model/record_json.h"

#include <stdlib.h>

/* Fields may be added under this number; none is ever renamed or removed. */
enum {
    SCHEMA = 1,
};

/* Takes `members`. */
static char *document(json_t *members)
{
    g_autoptr(json_t) root = json_pack("{si}", "schema", SCHEMA);
    json_object_update_new(root, members);
    g_autofree char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    return g_strconcat(text, "\n", NULL);
}

char *ov_json_study(const OvStudy *study)
{
    json_t *members = ov_record_to_json(&ov_study_type, study);
    json_object_set_new(members, "source_loops", json_array()); /* no command analyses the source */
    return document(members);
}

char *ov_json_record(const OvRecordType *type, const void *record)
{
    return document(ov_record_to_json(type, record));
}

char *ov_json_list(const char *name, const OvRecordType *type, const GPtrArray *records)
{
    return document(json_pack("{so}", name, ov_list_to_json(type, records)));
}
