#include "model/parcel_json.h"

#include "base/words.h"
#include "model/soundness.h"

enum {
    DEEPEST_RECORD = 32,
};

/* A few such counts can still be added up. */
static const json_int_t LARGEST_COUNT = 1LL << 60;

/* Any other field may be absent, as it is from the exports of releases that did not have it. */
static const struct {
    const OvRecordType *type;
    const char *names;
} REQUIRED[] = {
    {&ov_parcel_type, "study runs links"},
    {&ov_link_type, "id uid"},
    {&ov_run_type, "trial round purpose status output"},
    {&ov_study_type, "uid mode command state started version program machine trials findings "
                     "warnings"},
    {&ov_workload_type, "name"},
    {&ov_slurm_job_type, "id first_trial trial_count"},
    {&ov_git_state_type, "commit"},
    {&ov_advice_type, "verdict label variant output"},
    {&ov_file_state_type, "path"},
    {&ov_trial_type, "id label variant status output"},
    {&ov_speedup_type, "median"},
    {&ov_kernel_cell_type, "name variant flag_set reference"},
    {&ov_roof_type, "kernel kind"},
    {&ov_roofline_point_type, "roof bound"},
    {&ov_row_type, "name"},
    {&ov_finding_type, "rule message evidence status"},
    {&ov_source_loop_type, "file"},
    {&ov_loop_verdict_type, "compiler code"},
    {&ov_scaling_type, "binding"},
    {&ov_scaling_point_type, "trial threads"},
    {&ov_set_aside_type, "place reason"},
    {&ov_warning_type, "code message"},
};

static bool is_required(const OvRecordType *type, const OvField *field)
{
    for (size_t i = 0; i < G_N_ELEMENTS(REQUIRED); i++) {
        if (REQUIRED[i].type == type) {
            return ov_word_among(field->name, REQUIRED[i].names);
        }
    }
    return false;
}

static bool check_members(const OvRecordType *type, const json_t *object, int depth,
                          GError **error);

static bool check_member(const OvField *field, const json_t *value, int depth, GError **error)
{
    if (field->kind == OV_FIELD_RECORD && !check_members(field->type, value, depth + 1, error)) {
        g_prefix_error(error, "%s: ", field->name);
        return false;
    }
    for (size_t i = 0; field->kind == OV_FIELD_LIST && i < json_array_size(value); i++) {
        if (!check_members(field->type, json_array_get(value, i), depth + 1, error)) {
            g_prefix_error(error, "%s[%zu]: ", field->name, i);
            return false;
        }
    }
    json_int_t count = field->kind == OV_FIELD_COUNT ? json_integer_value(value) : 0;
    return (count >= 0 && count <= LARGEST_COUNT) ||
           ov_fail(error, OV_ERROR_DATA, "\"%s\" is out of range", field->name);
}

/* What has the wrong kind passes here; reading it will say so. */
static bool check_members(const OvRecordType *type, const json_t *object, int depth, GError **error)
{
    if (depth > DEEPEST_RECORD) {
        return ov_fail(error, OV_ERROR_DATA, "it is nested too deeply");
    }
    for (size_t i = 0; json_is_object(object) && i < type->field_count; i++) {
        const OvField *field = &type->fields[i];
        const json_t *value = json_object_get(object, field->name);
        if (value && !json_is_null(value)) {
            if (!check_member(field, value, depth, error)) {
                return false;
            }
        } else if (is_required(type, field)) {
            return ov_fail(error, OV_ERROR_DATA, "\"%s\" is missing", field->name);
        }
    }
    return true;
}

static void *read_checked(const OvRecordType *type, const json_t *object, GError **error)
{
    return check_members(type, object, 0, error) ? ov_record_from_json(type, object, error) : NULL;
}

static GPtrArray *read_export(const json_t *items, GError **error)
{
    if (json_array_size(items) == 0) {
        ov_fail(error, OV_ERROR_DATA, "\"export\" must be a list of one study or more");
        return NULL;
    }
    g_autoptr(GPtrArray) parcels = g_ptr_array_new_with_free_func(ov_parcel_type.free);
    for (size_t i = 0; i < json_array_size(items); i++) {
        g_autoptr(OvParcel) parcel = read_checked(&ov_parcel_type, json_array_get(items, i), error);
        if (!parcel || !ov_study_is_sound(parcel->study, error)) {
            g_prefix_error(error, "export[%zu]: ", i);
            return NULL;
        }
        g_ptr_array_add(parcels, g_steal_pointer(&parcel));
    }
    return g_steal_pointer(&parcels);
}

GPtrArray *ov_parcels_from_json(const json_t *document, GError **error)
{
    json_int_t schema = json_integer_value(json_object_get(document, "schema"));
    const json_t *items = json_object_get(document, "export");
    if (schema > OV_JSON_SCHEMA) {
        ov_fail(error, OV_ERROR_DATA,
                "it comes from a newer ovadvise (schema %lld; this one knows %d), so upgrade",
                schema, OV_JSON_SCHEMA);
        return NULL;
    }
    if (schema < 1) {
        ov_fail(error, OV_ERROR_DATA, "it has no \"schema\" number, as ovadvise's JSON has");
        return NULL;
    }
    if (items) {
        return read_export(items, error);
    }
    if (!json_object_get(document, "mode") && !json_object_get(document, "trials")) {
        ov_fail(error, OV_ERROR_DATA, "it is neither an export nor a study");
        return NULL;
    }
    g_autoptr(OvParcel) parcel = ov_parcel_new();
    parcel->study = read_checked(&ov_study_type, document, error);
    if (!parcel->study || !ov_study_is_sound(parcel->study, error)) {
        return NULL;
    }
    GPtrArray *parcels = g_ptr_array_new_with_free_func(ov_parcel_type.free);
    g_ptr_array_add(parcels, g_steal_pointer(&parcel));
    return parcels;
}
