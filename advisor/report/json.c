#include "report/json.h"

#include "model/record_json.h"
#include "report/sections.h"

#include <stdlib.h>

/* In ASCII, since Jansson would leave the controls beyond it for a terminal to act on. */
char *ov_json_text(json_t *value)
{
    g_autofree char *text =
        json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(9) | JSON_ENSURE_ASCII);
    json_decref(value);
    return g_strconcat(text, "\n", NULL);
}

char *ov_json_document(json_t *members)
{
    json_t *root = json_pack("{si}", "schema", OV_JSON_SCHEMA);
    json_object_update_new(root, members);
    return ov_json_text(root);
}

static json_t *vectorized_by_compiler(const OvSourceLoop *loop)
{
    json_t *answers = json_object();
    for (guint i = 0; i < loop->verdicts->len; i++) {
        OvLoopCode code = ((OvLoopVerdict *)loop->verdicts->pdata[i])->code;
        g_autofree char *name = ov_verdict_name(loop, i);
        g_autofree char *key = g_utf8_make_valid(name, -1);
        json_object_set_new(answers, key,
                            code == OV_CODE_UNKNOWN ? json_null()
                                                    : json_boolean(code == OV_CODE_VECTOR));
    }
    return answers;
}

json_t *ov_json_study_members(const OvStudy *study)
{
    json_t *members = ov_record_to_json(&ov_study_type, study);
    for (guint i = 0; i < study->source_loops->len; i++) {
        json_object_set_new(json_array_get(json_object_get(members, "source_loops"), i),
                            "vectorized", vectorized_by_compiler(study->source_loops->pdata[i]));
    }
    return members;
}

char *ov_json_study(const OvStudy *study)
{
    return ov_json_document(ov_json_study_members(study));
}

char *ov_json_record(const OvRecordType *type, const void *record)
{
    return ov_json_document(ov_record_to_json(type, record));
}

char *ov_json_list(const char *name, const OvRecordType *type, const GPtrArray *records)
{
    return ov_json_document(json_pack("{so}", name, ov_list_to_json(type, records)));
}
