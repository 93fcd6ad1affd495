#include "model/places.h"

#include <string.h>

void ov_places_move(const OvRecordType *type, void *record, OvMovePlace *move, const void *context)
{
    char **file = NULL;
    for (const OvField *field = type->fields; record && field < type->fields + type->field_count;
         field++) {
        if (g_str_equal(field->name, "file")) {
            file = &OV_MEMBER(char *, record, field);
        } else if (file && *file && g_str_equal(field->name, "line")) {
            move(file, &OV_MEMBER(long, record, field), context);
        } else if (field->kind == OV_FIELD_RECORD) {
            ov_places_move(field->type, OV_MEMBER(void *, record, field), move, context);
        } else if (field->kind == OV_FIELD_LIST) {
            const GPtrArray *items = OV_MEMBER(GPtrArray *, record, field);
            for (guint i = 0; i < items->len; i++) {
                ov_places_move(field->type, items->pdata[i], move, context);
            }
        }
    }
}

void ov_place_drop_root(char **file, long *line G_GNUC_UNUSED, const void *root)
{
    if (g_str_has_prefix(*file, root)) {
        memmove(*file, *file + strlen(root), strlen(*file) - strlen(root) + 1);
    }
}
