/* The JSON Schema against the records' own tables, and against documents that must not fit. */
#include "model/capability.h"
#include "model/kernel.h"
#include "model/parcel.h"
#include "model/summary.h"
#include "report/explanation.h"
#include "support/schema.h"
#include "support/stored.h"

#include <string.h>

/* What the reports add to a record. */
static char *const ADDED[] = {"schema", "imported", "vectorized", NULL};

typedef struct {
    json_t *definitions;
    GHashTable *seen;
    GString *faults;
} Walk;

/* Through "null or", "list of" and references, to what a field holds. */
static json_t *held_by(const Walk *walk, json_t *property)
{
    json_t *inner = json_array_get(json_object_get(property, "anyOf"), 0);
    inner = inner ? inner : json_object_get(property, "items");
    const char *reference = json_string_value(json_object_get(inner ? inner : property, "$ref"));
    return reference ? json_object_get(walk->definitions, reference + strlen("#/$defs/"))
                     : property;
}

static bool has_kind(const OvField *field, json_t *property, json_t *held)
{
    static const char *const types[] = {
        [OV_FIELD_TEXT] = "string",   [OV_FIELD_WORDS] = "array",   [OV_FIELD_SETTINGS] = "object",
        [OV_FIELD_REAL] = "number",   [OV_FIELD_COUNT] = "integer", [OV_FIELD_FLAG] = "boolean",
        [OV_FIELD_RECORD] = "object", [OV_FIELD_LIST] = "array"};
    if (field->kind == OV_FIELD_CHOICE) {
        g_autoptr(json_t) names = json_array();
        for (const char *const *name = field->choices; *name; name++) {
            json_array_append_new(names, json_string(*name));
        }
        return json_equal(names, json_object_get(held, "enum"));
    }
    json_t *type = json_object_get(field->kind == OV_FIELD_RECORD ? held : property, "type");
    type = json_is_array(type) ? json_array_get(type, 0) : type;
    return g_strcmp0(json_string_value(type), types[field->kind]) == 0;
}

static void compare(Walk *walk, const char *path, const OvRecordType *type, json_t *definition)
{
    if (!g_hash_table_add(walk->seen, definition)) {
        return;
    }
    g_autoptr(json_t) rest = json_copy(json_object_get(definition, "properties"));
    for (const OvField *field = type->fields; field < type->fields + type->field_count; field++) {
        g_autofree char *inner = g_strjoin(".", path, field->name, NULL);
        json_t *property = json_object_get(rest, field->name);
        if (!property) {
            g_string_append_printf(walk->faults, "%s is missing\n", inner);
        } else if (!has_kind(field, property, held_by(walk, property))) {
            g_string_append_printf(walk->faults, "%s has another type or other values\n", inner);
        } else if (field->type) {
            compare(walk, inner, field->type, held_by(walk, property));
        }
        json_object_del(rest, field->name);
    }
    for (void *item = json_object_iter(rest); item; item = json_object_iter_next(rest, item)) {
        if (!ov_words_contain(ADDED, json_object_iter_key(item))) {
            g_string_append_printf(walk->faults, "%s.%s is no field\n", path,
                                   json_object_iter_key(item));
        }
    }
}

static char *differences_from_records(json_t *schema)
{
    static const struct {
        const char *name;
        const OvRecordType *type;
    } roots[] = {{"study", &ov_study_type},
                 {"parcel", &ov_parcel_type},
                 {"plan", &ov_plan_type},
                 {"summary", &ov_summary_type},
                 {"arrival", &ov_arrival_type},
                 {"kernel", &ov_kernel_type},
                 {"capability", &ov_capability_type},
                 {"explanation", &ov_explanation_type}};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Walk walk = {at(schema, "$defs"), seen, g_string_new(NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        compare(&walk, roots[i].name, roots[i].type, at(walk.definitions, roots[i].name));
    }
    return g_string_free(walk.faults, FALSE);
}

static void it_has_each_field_of_each_record(void **state)
{
    (void)state;
    g_autoptr(json_t) schema = json_load_file(SCHEMA_PATH, JSON_REJECT_DUPLICATES, NULL);
    g_autofree char *none = differences_from_records(schema);
    assert_string_equal(none, "");

    json_object_del(at(schema, "$defs.barrier.properties"), "calls");
    json_array_remove(at(schema, "$defs.match.enum"), 0);
    json_object_set_new(at(schema, "$defs.speedup.properties"), "mean", json_object());
    g_autofree char *planted = differences_from_records(schema);
    assert_contains(planted, "regions.barriers.calls is missing");
    assert_contains(planted, "study.recommendation.output has another type or other values");
    assert_contains(planted, "speedup.mean is no field");
}

static void everything_is_described(void **state)
{
    (void)state;
    g_autoptr(json_t) schema = json_load_file(SCHEMA_PATH, 0, NULL);
    const char *name = NULL;
    json_t *definition = NULL;
    json_object_foreach(at(schema, "$defs"), name, definition)
    {
        assert_true(g_str_has_suffix(text_at(definition, "description"), "."));
        json_t *property = NULL;
        json_object_foreach(json_object_get(definition, "properties"), name, property)
        {
            assert_true(g_str_has_suffix(text_at(property, "description"), "."));
        }
    }
}

/* Adds the study, with `value` (JSON; NULL for none) as the member `key` of `path`. */
static void add_changed(GString *lines, json_t *study, const char *path, const char *key,
                        const char *value)
{
    g_autoptr(json_t) line = json_pack("[so]", key, json_deep_copy(study));
    json_object_del(at(line, path), key);
    if (value) {
        json_object_set_new(at(line, path), key, json_loads(value, JSON_DECODE_ANY, NULL));
    }
    g_autofree char *text = json_dumps(line, JSON_COMPACT);
    g_string_append_printf(lines, "%s\n", text);
}

static char *complaints(Fixture *fixture, char *const *argv)
{
    OvExit ending = {0};
    g_autofree char *input = g_build_filename(fixture->directory, "lines", NULL);
    char *output = ov_process_capture(
        fixture->host, &(OvCommand){.argv = argv, .stdin_path = input}, &ending, NULL);
    assert_int_equal(ending.code, 1);
    return output;
}

static void wrong_documents_fail_and_new_fields_fail_only_here(void **state)
{
    assert_true(restore_database("k.sqlite", 1));
    g_auto(Result) study =
        ovadvise(*state, "report", STORED_ADVICE, "--db", "k.sqlite", "--format", "json");
    g_autoptr(GString) lines = g_string_new(NULL);
    add_changed(lines, study.json, "1.baseline", "seconds", "\"fast\"");
    add_changed(lines, study.json, "1.recommendation", "verdict", "\"maybe\"");
    add_changed(lines, study.json, "1.trials.0.variant", "flags", NULL);
    add_changed(lines, study.json, "1", "schema", "2");
    add_changed(lines, study.json, "1.baseline.variant", "novelty", "1");
    write_file("lines", lines->str);

    g_autofree char *published =
        complaints(*state, OV_WORDS(SCHEMA_CHECKER, "--published", SCHEMA_PATH));
    assert_contains(published, "baseline.seconds: 'fast' is not of type");
    assert_contains(published, "recommendation.verdict: 'maybe' is not one of");
    assert_contains(published, "trials.variant: 'flags' is a required property");
    assert_contains(published, "schema: 1 was expected");
    assert_lacks(published, "novelty");
    g_autofree char *strict = complaints(*state, OV_WORDS(SCHEMA_CHECKER, SCHEMA_PATH));
    assert_contains(strict, "baseline.variant: Additional properties are not allowed ('novelty'");
}

static void the_binary_prints_it(void **state)
{
    g_autofree char *committed = read_file(SCHEMA_PATH);
    g_auto(Result) printed = ovadvise(*state, "schema");
    assert_int_equal(printed.code, 0);
    assert_string_equal(printed.out, committed);
    g_auto(Result) refused = ovadvise(*state, "schema", "--format", "csv");
    assert_int_equal(refused.code, 2);
}

/* Running them is enough to have them checked. `apply` is in its own tests. */
static void each_kind_of_document_fits(void **state)
{
    assert_true(restore_database("k.sqlite", 1));
    copy_program("root_sum.c", "sum.c");
    char *const *commands[] = {
        OV_WORDS("export", "-o", "all.json"),
        OV_WORDS("import", "all.json"),
        OV_WORDS("history"),
        OV_WORDS("compare", STORED_ADVICE, STORED_PROFILE),
        OV_WORDS("forget", STORED_BENCH),
        OV_WORDS("explain"),
        OV_WORDS("explain", "aliasing"),
        OV_WORDS("bench", "--list"),
        OV_WORDS("doctor"),
        OV_WORDS("sum.c", "--dry-run", "--compiler", "gcc"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(GStrv) arguments = g_strdupv((GStrv)commands[i]);
        ov_words_extend(&arguments, OV_WORDS("--db", "k.sqlite", "--format", "json"));
        g_auto(Result) result = run_ovadvise(*state, NULL, arguments);
        assert_int_equal(result.code, 0);
        assert_true(i == 0 || number_at(result.json, "schema") == OV_JSON_SCHEMA);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_has_each_field_of_each_record),
        cmocka_unit_test(everything_is_described),
        fixture_test(wrong_documents_fail_and_new_fields_fail_only_here),
        fixture_test(the_binary_prints_it),
        fixture_test(each_kind_of_document_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
