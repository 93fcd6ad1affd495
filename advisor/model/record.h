/* A record is a struct with a table of its fields. Creating, freeing, JSON and the database all
 * work from that table, so a field has one name everywhere and is listed once. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* An unknown count. Unknown reals are NAN; unknown texts and records are NULL. */
#define OV_UNKNOWN (-1L)

typedef enum {
    OV_FIELD_TEXT,     /* char * */
    OV_FIELD_WORDS,    /* GStrv; NULL is empty */
    OV_FIELD_SETTINGS, /* GStrv of NAME=VALUE, an object in JSON; NULL is empty */
    OV_FIELD_REAL,     /* double */
    OV_FIELD_COUNT,    /* long, never negative when known */
    OV_FIELD_FLAG,     /* bool */
    OV_FIELD_CHOICE,   /* an enum, stored by name */
    OV_FIELD_RECORD,   /* a pointer to an owned record */
    OV_FIELD_LIST,     /* GPtrArray of owned records; never NULL */
} OvFieldKind;

typedef struct OvRecordType OvRecordType;

typedef struct {
    const char *name;
    OvFieldKind kind;
    size_t offset;
    const char *const *choices; /* NULL-terminated names of an enum's values */
    const OvRecordType *type;   /* of a record, or of a list's items */
} OvField;

struct OvRecordType {
    size_t size;
    const OvField *fields;
    size_t field_count;
    GDestroyNotify free;
};

/* clang-format off */
#define OV_FIELD(Type, member, kind) {#member, OV_FIELD_##kind, offsetof(Type, member), NULL, NULL}
#define OV_CHOICE(Type, member, names) {#member, OV_FIELD_CHOICE, offsetof(Type, member), names, NULL}
#define OV_NESTED(Type, member, kind, prefix) \
    {#member, OV_FIELD_##kind, offsetof(Type, member), NULL, &prefix##_type}

/* Declares prefix_type, prefix_new (every field unknown), prefix_copy and a NULL-safe prefix_free. */
#define OV_DECLARE_RECORD(Type, prefix) \
    extern const OvRecordType prefix##_type; \
    Type *prefix##_new(void); \
    Type *prefix##_copy(const Type *record); \
    void prefix##_free(Type *record); \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, prefix##_free)

#define OV_DEFINE_RECORD(Type, prefix, table) \
    static void prefix##_destroy(void *record) { ov_record_free(&prefix##_type, record); } \
    Type *prefix##_new(void) { return ov_record_new(&prefix##_type); } \
    Type *prefix##_copy(const Type *record) { return ov_record_copy(&prefix##_type, record); } \
    void prefix##_free(Type *record) { prefix##_destroy(record); } \
    const OvRecordType prefix##_type = {sizeof(Type), table, G_N_ELEMENTS(table), prefix##_destroy};
/* clang-format on */

/* The member that `field` describes, as an lvalue of `Type`. */
#define OV_MEMBER(Type, record, field) G_STRUCT_MEMBER(Type, record, (field)->offset)

void *ov_record_new(const OvRecordType *type);

/* A deep copy; NULL for NULL. */
void *ov_record_copy(const OvRecordType *type, const void *record);
void ov_record_free(const OvRecordType *type, void *record);
