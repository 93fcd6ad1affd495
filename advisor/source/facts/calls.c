#include "source/facts/calls.h"

#include "source/facts/core/effects.h"

/* The trips that an unknown loop is taken to make. */
static const double GUESSED_TRIPS = 100;
static const double MOST_FREQUENCY = 1e30;

const OvCall *ov_call_at(const OvSourceFacts *facts, const OvNode *node)
{
    ov_effects_find(facts);
    const OvSpot *spot = ov_spot(facts, node);
    return spot && spot->site ? &spot->site->call : NULL;
}

const GPtrArray *ov_loop_calls(const OvLoopFacts *loop)
{
    ov_effects_find(loop->facts);
    return loop->memo->calls;
}

OvEffects ov_effects_of_calls(const OvSourceFacts *facts, const OvNode *root)
{
    ov_effects_find(facts);
    OvEffects effects = 0;
    OV_EACH_NODE (node, root) {
        const OvSpot *spot = ov_spot(facts, node);
        effects |= spot ? ov_spot_effects(spot) : 0;
    }
    const OvSourceFunction *function = ov_function_at(facts, root);
    bool is_statement = function && root->kind < OV_NODE_INTEGER;
    return effects |
           (is_statement && ov_lone_directive(function, root->span) ? OV_EFFECT_OPENMP : 0);
}

static OvRoutine *routine_of(const OvSourceFacts *facts, const OvSourceFunction *function)
{
    ov_effects_find(facts);
    return ov_routine(facts, function->node);
}

OvEffects ov_function_effects(const OvSourceFacts *facts, const OvSourceFunction *function)
{
    return routine_of(facts, function)->effects;
}

const GPtrArray *ov_function_calls(const OvSourceFacts *facts, const OvSourceFunction *function)
{
    return routine_of(facts, function)->calls;
}

const GPtrArray *ov_function_callers(const OvSourceFacts *facts, const OvSourceFunction *function)
{
    return routine_of(facts, function)->callers;
}

bool ov_function_address_taken(const OvSourceFacts *facts, const OvSourceFunction *function)
{
    const OvSymbol *symbol = function->node->symbol;
    for (guint i = 0; symbol && symbol->uses && i < symbol->uses->len; i++) {
        const OvNode *use = symbol->uses->pdata[i];
        if (!ov_node_is_call(use) || !ov_spot(facts, use)) {
            return true;
        }
    }
    return symbol && symbol->is_virtual;
}

static double trips_within_routine(const OvLoopFacts *loop)
{
    double product = 1;
    for (; loop; loop = loop->parent) {
        long trips = ov_loop_bounds(loop)->trips;
        product = MIN(product * (trips == OV_UNKNOWN ? GUESSED_TRIPS : trips), MOST_FREQUENCY);
    }
    return product;
}

/* The callers whose frequencies are known count; in a cycle, some are not. */
static double frequency_from_callers(const OvSourceFacts *facts, const OvRoutine *routine)
{
    double sum = 0;
    for (guint i = 0; i < routine->callers->len; i++) {
        const OvSpot *spot = ((const OvCallSite *)routine->callers->pdata[i])->spot;
        sum += spot->routine->frequency * trips_within_routine(spot->loop);
    }
    if (routine != routine->whole && !routine->callers->len) {
        /* The library calls this lambda, most likely for each element of something. */
        const OvSpot *spot = ov_spot(facts, routine->node);
        sum = spot->routine->frequency * trips_within_routine(spot->loop) * GUESSED_TRIPS;
    }
    return CLAMP(sum, 1, MOST_FREQUENCY);
}

/* Depth first through the callers, without recursion: a chain of calls can be very long. */
static void find_frequency(const OvSourceFacts *facts, OvRoutine *wanted)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, wanted);
    while (stack->len) {
        OvRoutine *routine = stack->pdata[stack->len - 1];
        if (routine->is_visited) {
            if (routine->frequency == 0) {
                routine->frequency = frequency_from_callers(facts, routine);
            }
            g_ptr_array_set_size(stack, stack->len - 1);
            continue;
        }
        routine->is_visited = true;
        for (guint i = 0; i <= routine->callers->len; i++) {
            OvRoutine *caller = i < routine->callers->len
                                    ? ((OvCallSite *)routine->callers->pdata[i])->spot->routine
                                    : ov_spot(facts, routine->node)->routine;
            if (!caller->is_visited) {
                g_ptr_array_add(stack, caller);
            }
        }
    }
}

static double routine_frequency(const OvSourceFacts *facts, const OvRoutine *routine)
{
    /* All at once and in one order, so that cycles give the same answers whoever asks first. */
    if (!facts->memo->has_frequencies) {
        facts->memo->has_frequencies = true;
        ov_effects_find(facts);
        for (guint i = 0; i < facts->memo->routines->len; i++) {
            find_frequency(facts, facts->memo->routines->pdata[i]);
        }
    }
    return routine->frequency;
}

double ov_function_frequency(const OvSourceFacts *facts, const OvSourceFunction *function)
{
    return routine_frequency(facts, ov_routine(facts, function->node));
}

double ov_loop_frequency(const OvLoopFacts *loop)
{
    const OvRoutine *routine = ov_spot(loop->facts, loop->node)->routine;
    return routine_frequency(loop->facts, routine) * trips_within_routine(loop);
}
