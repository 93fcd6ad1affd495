#include "source/facts/core/sum.h"

#include <string.h>

/* Limits that keep each walk through a value short, and each product within a long. */
enum {
    MOST_WEIGHT = 160
};
static const long MOST_FACTOR = 1L << 46;

typedef struct {
    guint hash, length;
    const void *bytes;
} Interned;

static guint interned_hash(const void *item)
{
    return ((const Interned *)item)->hash;
}

static gboolean interned_equal(const void *first, const void *second)
{
    const Interned *a = first;
    const Interned *b = second;
    return a->length == b->length && !memcmp(a->bytes, b->bytes, a->length);
}

GHashTable *ov_interned_new(void)
{
    return g_hash_table_new(interned_hash, interned_equal);
}

/* The one copy of `size` bytes, of which the first `length` identify it. */
static const void *intern(const OvSourceFacts *facts, const void *bytes, guint length, guint size)
{
    guint64 hash = length;
    for (guint i = 0; i < length; i += sizeof(guint32)) {
        guint32 word;
        memcpy(&word, (const char *)bytes + i, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    }
    Interned wanted = {hash >> 32, length, bytes};
    Interned *found = g_hash_table_lookup(facts->memo->interned, &wanted);
    if (!found) {
        found = ov_facts_alloc(facts, sizeof(Interned) + size);
        *found = (Interned){wanted.hash, length, memcpy(found + 1, bytes, size)};
        g_hash_table_add(facts->memo->interned, found);
    }
    return found->bytes;
}

/* With padding, or with one length for both kinds, equal bytes would not mean equal values. */
G_STATIC_ASSERT(offsetof(OvAtom, serial) == 2 * sizeof(int) + 7 * sizeof(void *) + 4);
G_STATIC_ASSERT(offsetof(OvAtom, serial) % sizeof(long) != 0);

const OvAtom *ov_atom(const OvSourceFacts *facts, OvAtom atom)
{
    bool needs_address = atom.kind == OV_ATOM_INNER || atom.kind == OV_ATOM_LOAD;
    atom.weight = 1 + (atom.left ? atom.left->weight : 0) + (atom.right ? atom.right->weight : 0);
    if (atom.weight > MOST_WEIGHT || (needs_address && (!atom.left || !atom.left->base))) {
        return NULL;
    }
    atom.serial = g_hash_table_size(facts->memo->interned);
    return intern(facts, &atom, offsetof(OvAtom, serial), sizeof atom);
}

const OvAtom *ov_iteration(const OvLoopFacts *loop)
{
    return ov_atom(loop->facts, (OvAtom){.kind = OV_ATOM_ITERATION, .loop = loop});
}

typedef struct {
    const OvAtom *base;
    long constant;
    guint count;
    bool has_failed;
    OvTerm terms[2 * OV_MOST_TERMS];
} Draft;

guint ov_term_degree(const OvTerm *term)
{
    guint degree = 0;
    while (degree < OV_MOST_FACTORS && term->atoms[degree]) {
        degree++;
    }
    return degree;
}

static int compare_terms(const OvTerm *a, const OvTerm *b)
{
    for (guint i = 0; i < OV_MOST_FACTORS; i++) {
        if (a->atoms[i] != b->atoms[i]) {
            return !a->atoms[i] || (b->atoms[i] && a->atoms[i]->serial < b->atoms[i]->serial) ? -1
                                                                                              : 1;
        }
    }
    return 0;
}

static void draft_add(Draft *draft, OvTerm term, long factor)
{
    if (__builtin_mul_overflow(term.factor, factor, &term.factor) || term.factor > MOST_FACTOR ||
        term.factor < -MOST_FACTOR || draft->count == G_N_ELEMENTS(draft->terms)) {
        draft->has_failed = true;
        return;
    }
    if (!term.atoms[0]) {
        draft->constant += term.factor;
        return;
    }
    guint at = 0;
    while (at < draft->count && compare_terms(&draft->terms[at], &term) < 0) {
        at++;
    }
    if (at < draft->count && compare_terms(&draft->terms[at], &term) == 0) {
        draft->terms[at].factor += term.factor;
        return;
    }
    memmove(&draft->terms[at + 1], &draft->terms[at], (draft->count++ - at) * sizeof term);
    draft->terms[at] = term;
}

/* Term `index`, and after the last one the constant. */
static OvTerm term_at(const OvSum *sum, guint index)
{
    return index < sum->count ? sum->terms[index] : (OvTerm){sum->constant};
}

static void draft_add_sum(Draft *draft, const OvSum *sum, long factor)
{
    for (guint i = 0; i <= sum->count; i++) {
        draft_add(draft, term_at(sum, i), factor);
    }
}

static const OvSum *finish(const OvSourceFacts *facts, const Draft *draft)
{
    union {
        OvSum sum;
        char bytes[sizeof(OvSum) + sizeof draft->terms];
    } space;
    OvSum *sum = &space.sum;
    *sum = (OvSum){draft->base, draft->constant, 0, draft->base ? draft->base->weight : 0};
    for (guint i = 0; i < draft->count; i++) {
        const OvTerm *term = &draft->terms[i];
        if (term->factor) {
            sum->terms[sum->count++] = *term;
            for (guint k = ov_term_degree(term); k-- > 0;) {
                sum->weight += term->atoms[k]->weight;
            }
        }
    }
    if (draft->has_failed || sum->count > OV_MOST_TERMS) {
        return NULL;
    }
    guint size = sizeof(OvSum) + sum->count * sizeof(OvTerm);
    return intern(facts, sum, size, size);
}

/* Leaves the terms as they are: clearing them would cost more than most sums do. */
static void draft_start(Draft *draft, const OvAtom *base)
{
    draft->base = base;
    draft->constant = 0;
    draft->count = 0;
    draft->has_failed = false;
}

static const OvSum *sum_of_term(const OvSourceFacts *facts, OvTerm term)
{
    Draft draft;
    draft_start(&draft, NULL);
    draft_add(&draft, term, 1);
    return finish(facts, &draft);
}

const OvSum *ov_sum_constant(const OvSourceFacts *facts, long value)
{
    return sum_of_term(facts, (OvTerm){value});
}

const OvSum *ov_sum_of_atom(const OvSourceFacts *facts, const OvAtom *atom)
{
    return atom ? sum_of_term(facts, (OvTerm){1, {atom}}) : NULL;
}

const OvSum *ov_sum_rebase(const OvSourceFacts *facts, const OvSum *offset, const OvAtom *base)
{
    if (!offset || offset->base == base) {
        return offset;
    }
    Draft draft;
    draft_start(&draft, base);
    draft_add_sum(&draft, offset, 1);
    return finish(facts, &draft);
}

const OvSum *ov_sum_pointer(const OvSourceFacts *facts, const OvAtom *base)
{
    Draft draft;
    draft_start(&draft, base);
    return base ? finish(facts, &draft) : NULL;
}

const OvSum *ov_sum_add(const OvSourceFacts *facts, const OvSum *a, long factor, const OvSum *b)
{
    if (!a || !b || (b->base && (a->base ? factor != -1 || a->base != b->base : factor != 1))) {
        return NULL;
    }
    Draft draft;
    draft_start(&draft, !b->base ? a->base : a->base ? NULL : b->base);
    draft_add_sum(&draft, a, 1);
    draft_add_sum(&draft, b, factor);
    return finish(facts, &draft);
}

const OvSum *ov_sum_shift(const OvSourceFacts *facts, const OvSum *sum, long amount)
{
    return amount ? ov_sum_add(facts, sum, 1, ov_sum_constant(facts, amount)) : sum;
}

const OvSum *ov_sum_flatten(const OvSourceFacts *facts, const OvSum *address)
{
    while (address && address->base && address->base->kind == OV_ATOM_INNER &&
           !address->base->identity) {
        address = ov_sum_add(facts, address->base->left, 1, ov_sum_rebase(facts, address, NULL));
    }
    return address;
}

static bool multiply_atoms(OvTerm *product, const OvTerm *other)
{
    guint count = 0;
    while (count < OV_MOST_FACTORS && product->atoms[count]) {
        count++;
    }
    for (guint i = 0; i < OV_MOST_FACTORS && other->atoms[i]; i++) {
        if (count == OV_MOST_FACTORS) {
            return false;
        }
        guint at = count++;
        for (; at > 0 && product->atoms[at - 1]->serial > other->atoms[i]->serial; at--) {
            product->atoms[at] = product->atoms[at - 1];
        }
        product->atoms[at] = other->atoms[i];
    }
    return true;
}

const OvSum *ov_sum_multiply(const OvSourceFacts *facts, const OvSum *a, const OvSum *b)
{
    if (!a || !b || a->base || b->base) {
        return NULL;
    }
    Draft draft;
    draft_start(&draft, NULL);
    for (guint i = 0; i <= a->count; i++) {
        for (guint k = 0; k <= b->count; k++) {
            OvTerm product = term_at(a, i);
            OvTerm other = term_at(b, k);
            if (!multiply_atoms(&product, &other)) {
                return NULL;
            }
            if (product.factor && other.factor) {
                draft_add(&draft, product, other.factor);
            }
        }
    }
    return finish(facts, &draft);
}

static bool remove_atom(OvTerm *term, const OvAtom *atom)
{
    for (guint i = 0; i < OV_MOST_FACTORS; i++) {
        if (term->atoms[i] == atom) {
            for (; i + 1 < OV_MOST_FACTORS; i++) {
                term->atoms[i] = term->atoms[i + 1];
            }
            term->atoms[i] = NULL;
            return true;
        }
    }
    return false;
}

const OvSum *ov_sum_quotient(const OvSourceFacts *facts, const OvSum *sum, OvTerm divisor)
{
    if (!sum || !divisor.factor) {
        return NULL;
    }
    Draft draft;
    draft_start(&draft, NULL);
    for (guint i = 0; i <= sum->count; i++) {
        OvTerm term = term_at(sum, i);
        bool divides = term.factor % divisor.factor == 0;
        for (guint k = 0; divides && k < ov_term_degree(&divisor); k++) {
            divides = remove_atom(&term, divisor.atoms[k]);
        }
        if (divides) {
            term.factor /= divisor.factor;
            draft_add(&draft, term, 1);
        }
    }
    return finish(facts, &draft);
}

const OvSum *ov_sum_slope(const OvSourceFacts *facts, const OvSum *sum, const OvAtom *atom)
{
    return ov_sum_quotient(facts, sum, (OvTerm){1, {atom}});
}

bool ov_sum_is_constant(const OvSum *sum)
{
    return sum && !sum->base && sum->count == 0;
}

long ov_greatest_divisor(long a, long b)
{
    while (b) {
        long rest = a % b;
        a = b;
        b = rest;
    }
    return ABS(a);
}

bool ov_atom_varies(const OvAtom *atom, const OvLoopFacts *loop)
{
    if (atom->kind == OV_ATOM_ITERATION) {
        return ov_loop_within(atom->loop, loop);
    }
    return ov_loop_repeats(loop, atom->anchor) || (atom->left && ov_sum_varies(atom->left, loop)) ||
           (atom->right && ov_sum_varies(atom->right, loop));
}

bool ov_term_varies(const OvTerm *term, const OvLoopFacts *loop)
{
    for (guint i = 0; i < ov_term_degree(term); i++) {
        if (ov_atom_varies(term->atoms[i], loop)) {
            return true;
        }
    }
    return false;
}

bool ov_sum_varies(const OvSum *sum, const OvLoopFacts *loop)
{
    for (guint i = 0; i < sum->count; i++) {
        if (ov_term_varies(&sum->terms[i], loop)) {
            return true;
        }
    }
    return sum->base && ov_atom_varies(sum->base, loop);
}
