#include "model/record.h"

void *ov_record_new(const OvRecordType *type)
{
    void *record = g_malloc0(type->size);
    for (const OvField *field = type->fields; field < type->fields + type->field_count; field++) {
        if (field->kind == OV_FIELD_REAL) {
            OV_MEMBER(double, record, field) = NAN;
        } else if (field->kind == OV_FIELD_COUNT) {
            OV_MEMBER(long, record, field) = OV_UNKNOWN;
        } else if (field->kind == OV_FIELD_LIST) {
            OV_MEMBER(GPtrArray *, record, field) = g_ptr_array_new_full(0, field->type->free);
        }
    }
    return record;
}

static GPtrArray *copy_list(const OvRecordType *type, const GPtrArray *list)
{
    GPtrArray *copy = g_ptr_array_new_full(list->len, type->free);
    for (guint i = 0; i < list->len; i++) {
        g_ptr_array_add(copy, ov_record_copy(type, list->pdata[i]));
    }
    return copy;
}

void *ov_record_copy(const OvRecordType *type, const void *record)
{
    if (!record) {
        return NULL;
    }
    void *copy = g_memdup2(record, type->size);
    for (const OvField *field = type->fields; field < type->fields + type->field_count; field++) {
        void **member = G_STRUCT_MEMBER_P(copy, field->offset);
        if (field->kind == OV_FIELD_TEXT) {
            *member = g_strdup(*member);
        } else if (field->kind == OV_FIELD_WORDS || field->kind == OV_FIELD_SETTINGS) {
            *member = g_strdupv(*member);
        } else if (field->kind == OV_FIELD_RECORD) {
            *member = ov_record_copy(field->type, *member);
        } else if (field->kind == OV_FIELD_LIST) {
            *member = copy_list(field->type, *member);
        }
    }
    return copy;
}

void ov_record_free(const OvRecordType *type, void *record)
{
    if (!record) {
        return;
    }
    for (const OvField *field = type->fields; field < type->fields + type->field_count; field++) {
        void **member = G_STRUCT_MEMBER_P(record, field->offset);
        if (field->kind == OV_FIELD_TEXT) {
            g_free(*member);
        } else if (field->kind == OV_FIELD_WORDS || field->kind == OV_FIELD_SETTINGS) {
            g_strfreev(*member);
        } else if (field->kind == OV_FIELD_RECORD) {
            ov_record_free(field->type, *member);
        } else if (field->kind == OV_FIELD_LIST) {
            g_ptr_array_unref(*member);
        }
    }
    g_free(record);
}
