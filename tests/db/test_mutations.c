/* A changed export is refused with a cause, or else it is stored and shown in every way. */
#include "engine/compare.h"
#include "model/parcel_json.h"
#include "report/history.h"
#include "support/stored.h"

enum {
    KEPT_ITEMS = 3, /* of runs, so that each try is quick */
    RANDOM_TRIES = 40,
};

static const char *const VALUES[] = {"null",
                                     "0",
                                     "1",
                                     "-1",
                                     "7",
                                     "99999",
                                     "9223372036854775807",
                                     "\"\"",
                                     "\"bench\"",
                                     "-1e308",
                                     "1e308",
                                     "[]",
                                     "{}",
                                     "[{}]",
                                     "true",
                                     "\"scale\"",
                                     "0.0",
                                     "\"%n%s\"",
                                     "\"static\"",
                                     "\"compare\"",
                                     "\"profile\"",
                                     "\"imported\"",
                                     "\"crashed\"",
                                     "\"running\"",
                                     "\"faster\"",
                                     "\"advise\"",
                                     "\"import\""};

typedef struct {
    GRand *random;
    OvStore *store;
    long taken, refused;
} Tally;

static void show_in_every_format(const OvStudy *study)
{
    for (int format = 0; format <= OV_FORMAT_PATCH; format++) {
        g_autofree char *text = ov_report_study(study, (OvStyle){format});
        assert_lacks(text, "\033");
        if (format == OV_FORMAT_HTML) {
            assert_lacks(text, "<blink");
        }
        g_autoptr(json_t) log = format == OV_FORMAT_SARIF ? json_loads(text, 0, NULL) : NULL;
        assert_int_equal(log ? json_array_size(at(log, "runs.0.results")) : 0,
                         format == OV_FORMAT_SARIF ? study->findings->len : 0);
    }
}

/* Storing takes longer, so only some go the whole way. */
static void store_and_show(Tally *tally, GPtrArray *parcels)
{
    g_autoptr(GError) error = NULL;
    OvStudy *study = ((OvParcel *)parcels->pdata[0])->study;
    g_free(study->uid);
    study->uid = g_uuid_string_random();
    g_autoptr(GPtrArray) arrivals = ov_store_import(tally->store, parcels, &error);
    assert_no_error(error);
    g_autoptr(OvStudy) stored = ov_store_load_study(tally->store, study->study, &error);
    assert_no_error(error);
    show_in_every_format(stored);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(long));
    g_array_append_vals(ids, (long[]){study->study, 2, study->study}, 3);
    g_autoptr(OvStudy) comparison = ov_compare_stored("k.sqlite", ids, NULL);
    if (comparison) {
        show_in_every_format(comparison);
    }
    g_autoptr(GPtrArray) lines = ov_store_history(tally->store, &(OvStudyFilter){0}, 0, &error);
    assert_no_error(error);
    for (int i = 0; i < 2 * OV_FORMAT_PATCH; i++) {
        g_free(ov_report_history(&(OvHistory){lines, lines->len, false, i % 2}, (OvStyle){i / 2}));
    }
    g_array_set_size(ids, 1);
    assert_true(ov_store_forget(tally->store, ids, NULL));
}

static void try_parcel(Tally *tally, json_t *item, bool whole_way)
{
    g_autoptr(json_t) document = json_pack("{sis[O]}", "schema", 1, "export", item);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) parcels = ov_parcels_from_json(document, &error);
    if (!parcels) {
        assert_contains(error->message, "export[0]: ");
        tally->refused++;
        return;
    }
    tally->taken++;
    OvStudy *study = ((OvParcel *)parcels->pdata[0])->study;
    ov_origin_free(study->origin);
    study->origin = ov_origin_new();
    *study->origin = (OvOrigin){g_strdup("changed.json"), g_strdup(study->started), study->study};
    if (whole_way) {
        store_and_show(tally, parcels);
    } else {
        show_in_every_format(study);
    }
}

/* A member of an object. */
typedef struct {
    json_t *object;
    char *key;
} Place;

static void place_clear(void *pointer)
{
    json_decref(((Place *)pointer)->object);
    g_free(((Place *)pointer)->key);
}

/* With `seen`, only one member of each name in each kind of object. */
static void find_places(json_t *value, const char *kind, GHashTable *seen, GArray *places)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        find_places(json_array_get(value, i), kind, seen, places);
    }
    for (void *item = json_object_iter(value); item; item = json_object_iter_next(value, item)) {
        const char *key = json_object_iter_key(item);
        json_t *member = json_object_iter_value(item);
        if (!seen ||
            (!json_is_null(member) && g_hash_table_add(seen, g_strjoin(".", kind, key, NULL)))) {
            Place place = {json_incref(value), g_strdup(key)};
            g_array_append_val(places, place);
        }
        find_places(member, key, seen, places);
    }
}

static GArray *places_in(json_t *item, GHashTable *seen)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));
    g_array_set_clear_func(places, place_clear);
    find_places(item, "", seen, places);
    return places;
}

/* Mostly a value of the member's own kind, since any other is refused at once. */
static json_t *random_value(GRand *random, const json_t *old)
{
    for (int tries = 0;; tries++) {
        const char *text = VALUES[g_rand_int_range(random, 0, G_N_ELEMENTS(VALUES))];
        json_t *value = json_is_string(old) && g_rand_int_range(random, 0, 8) == 0
                            ? json_string("\033[2J</script><blink>")
                            : json_loads(text, JSON_DECODE_ANY, NULL);
        if (json_typeof(value) == json_typeof(old) || tries == 20) {
            return value;
        }
        json_decref(value);
    }
}

static void leave_out_each_member(Tally *tally, json_t *item)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) places = places_in(item, seen);
    for (guint i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        json_t *old = json_incref(json_object_get(place->object, place->key));
        if (!json_is_real(old) && !ov_json_is_empty(old)) {
            json_object_del(place->object, place->key);
            try_parcel(tally, item, false);
        }
        json_object_set_new(place->object, place->key, old);
    }
}

static void change_at_random(Tally *tally, json_t *original, int tries)
{
    for (int i = 0; i < tries; i++) {
        g_autoptr(json_t) item = json_deep_copy(original);
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GArray) places = places_in(item, i % 4 == 1 ? NULL : seen);
        for (int changes = g_rand_int_range(tally->random, 1, 5); changes > 0; changes--) {
            const Place *place =
                &g_array_index(places, Place, g_rand_int_range(tally->random, 0, (int)places->len));
            json_t *old = json_object_get(place->object, place->key);
            int items = (int)json_array_size(old);
            if (items > 0 && g_rand_boolean(tally->random)) {
                json_array_remove(old, g_rand_int_range(tally->random, 0, items));
            } else {
                json_object_set_new(place->object, place->key, random_value(tally->random, old));
            }
        }
        try_parcel(tally, item, i % 8 == 0);
    }
}

static void no_change_to_an_export_crashes(void **state)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    assert_true(restore_database("old.sqlite", 1));
    g_auto(Result) out = ovadvise(*state, "export", "--db", "old.sqlite", "-o", "all.json");
    g_auto(Result) in = ovadvise(*state, "import", "--db", "k.sqlite", "all.json");
    assert_int_equal(in.code, 0);
    g_autoptr(json_t) all = json_load_file("all.json", 0, NULL);
    const char *more = g_getenv("OV_TEST_MUTATIONS"); /* of each study, for a longer search */
    int tries = more ? (int)g_ascii_strtoll(more, NULL, 10) : RANDOM_TRIES;
    g_autoptr(GRand) random = g_rand_new_with_seed(tries);
    g_autoptr(OvStore) store = ov_store_open("k.sqlite", true, NULL);
    Tally tally = {random, store, 0, 0};
    for (size_t i = 0; i < json_array_size(at(all, "export")); i++) {
        json_t *item = json_array_get(at(all, "export"), i);
        while (json_array_remove(at(item, "runs"), KEPT_ITEMS) == 0) {
        }
        leave_out_each_member(&tally, item);
        change_at_random(&tally, item, tries);
    }
    print_message("%ld taken, %ld refused\n", tally.taken, tally.refused);
    assert_true(tally.taken > 200 && tally.refused > 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {fixture_test(no_change_to_an_export_crashes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
