#include "model/record_json.h"

#include <string.h>

static json_t *text_to_json(const char *text)
{
    if (!text) {
        return json_null();
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static json_t *words_to_json(char *const *words)
{
    json_t *array = json_array();
    for (; words && *words; words++) {
        json_array_append_new(array, text_to_json(*words));
    }
    return array;
}

static json_t *settings_to_json(char *const *settings)
{
    json_t *object = json_object();
    for (; settings && *settings; settings++) {
        g_autofree char *valid = g_utf8_make_valid(*settings, -1);
        g_auto(GStrv) parts = g_strsplit(valid, "=", 2);
        json_object_set_new(object, parts[0], text_to_json(parts[1]));
    }
    return object;
}

json_t *ov_list_to_json(const OvRecordType *type, const GPtrArray *list)
{
    json_t *array = json_array();
    for (guint i = 0; i < list->len; i++) {
        json_array_append_new(array, ov_record_to_json(type, list->pdata[i]));
    }
    return array;
}

json_t *ov_field_to_json(const OvField *field, const void *record)
{
    switch (field->kind) {
    case OV_FIELD_TEXT:
        return text_to_json(OV_MEMBER(char *, record, field));
    case OV_FIELD_WORDS:
        return words_to_json(OV_MEMBER(GStrv, record, field));
    case OV_FIELD_SETTINGS:
        return settings_to_json(OV_MEMBER(GStrv, record, field));
    case OV_FIELD_REAL: {
        double real = OV_MEMBER(double, record, field);
        return isfinite(real) ? json_real(real) : json_null();
    }
    case OV_FIELD_COUNT: {
        long count = OV_MEMBER(long, record, field);
        return count >= 0 ? json_integer(count) : json_null();
    }
    case OV_FIELD_FLAG:
        return json_boolean(OV_MEMBER(bool, record, field));
    case OV_FIELD_CHOICE:
        return json_string(field->choices[OV_MEMBER(int, record, field)]);
    case OV_FIELD_RECORD:
        return ov_record_to_json(field->type, OV_MEMBER(void *, record, field));
    case OV_FIELD_LIST:
        return ov_list_to_json(field->type, OV_MEMBER(GPtrArray *, record, field));
    }
    g_assert_not_reached();
}

json_t *ov_record_to_json(const OvRecordType *type, const void *record)
{
    if (!record) {
        return json_null();
    }
    json_t *object = json_object();
    for (const OvField *field = type->fields; field < type->fields + type->field_count; field++) {
        json_object_set_new(object, field->name, ov_field_to_json(field, record));
    }
    return object;
}

bool ov_json_is_empty(const json_t *value)
{
    return json_is_null(value) || json_is_false(value) ||
           (json_is_array(value) && json_array_size(value) == 0) ||
           (json_is_object(value) && json_object_size(value) == 0);
}

static bool words_from_json(const json_t *array, GStrv *words)
{
    size_t count = json_array_size(array);
    *words = count > 0 ? g_new0(char *, count + 1) : NULL;
    for (size_t i = 0; i < count; i++) {
        (*words)[i] = g_strdup(json_string_value(json_array_get(array, i)));
        if (!(*words)[i]) {
            return false;
        }
    }
    return json_is_array(array);
}

static bool settings_from_json(json_t *object, GStrv *settings)
{
    size_t count = json_object_size(object);
    char **next = *settings = count > 0 ? g_new0(char *, count + 1) : NULL;
    for (void *item = json_object_iter(object); next && item;
         item = json_object_iter_next(object, item)) {
        const char *value = json_string_value(json_object_iter_value(item));
        if (!value) {
            return false;
        }
        *next++ = g_strconcat(json_object_iter_key(item), "=", value, NULL);
    }
    return json_is_object(object);
}

static bool choice_from_json(const json_t *name, const char *const *choices, int *choice)
{
    for (int i = 0; choices[i]; i++) {
        if (g_strcmp0(choices[i], json_string_value(name)) == 0) {
            *choice = i;
            return true;
        }
    }
    return false;
}

static bool plain_from_json(const OvField *field, const json_t *value, void *member)
{
    switch (field->kind) {
    case OV_FIELD_TEXT:
        *(char **)member = g_strdup(json_string_value(value));
        return json_is_string(value);
    case OV_FIELD_WORDS:
        return words_from_json(value, member);
    case OV_FIELD_SETTINGS:
        return settings_from_json((json_t *)value, member);
    case OV_FIELD_REAL:
        *(double *)member = json_number_value(value);
        return json_is_number(value);
    case OV_FIELD_COUNT:
        *(long *)member = json_integer_value(value);
        return json_is_integer(value);
    case OV_FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        return json_is_boolean(value);
    case OV_FIELD_CHOICE:
        return choice_from_json(value, field->choices, member);
    default:
        return false;
    }
}

bool ov_field_from_json(const OvField *field, const json_t *value, void *record, GError **error)
{
    if (!value || json_is_null(value)) {
        return true;
    }
    if (field->kind == OV_FIELD_RECORD) {
        OV_MEMBER(void *, record, field) = ov_record_from_json(field->type, value, error);
        if (!OV_MEMBER(void *, record, field)) {
            g_prefix_error(error, "%s: ", field->name);
            return false;
        }
        return true;
    }
    if (field->kind == OV_FIELD_LIST && json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            void *item = ov_record_from_json(field->type, json_array_get(value, i), error);
            if (!item) {
                g_prefix_error(error, "%s[%zu]: ", field->name, i);
                return false;
            }
            g_ptr_array_add(OV_MEMBER(GPtrArray *, record, field), item);
        }
        return true;
    }
    return plain_from_json(field, value, G_STRUCT_MEMBER_P(record, field->offset)) ||
           ov_fail(error, OV_ERROR_DATA, "\"%s\" has a value of the wrong kind", field->name);
}

void *ov_record_from_json(const OvRecordType *type, const json_t *object, GError **error)
{
    if (!json_is_object(object)) {
        ov_fail(error, OV_ERROR_DATA, "an object was expected");
        return NULL;
    }
    void *record = ov_record_new(type);
    for (const OvField *field = type->fields; field < type->fields + type->field_count; field++) {
        if (!ov_field_from_json(field, json_object_get(object, field->name), record, error)) {
            ov_record_free(type, record);
            return NULL;
        }
    }
    return record;
}
