/* Line tables of optimized code are hints: an instruction may carry the line of a neighbour, of a
 * declaration or of an unrolled inner loop. So the instructions of a loop vote. */
#include "binary/loop_lines.h"

#include "binary/decoder.h"

/* What the instructions of one loop say about one loop statement. */
typedef struct {
    const OvLoopStatement *statement;
    const char *file;
    int depth;      /* the statements around it, also in the functions it is inlined into */
    int inside;     /* instructions that lie in it */
    int computing;  /* of those, floating-point arithmetic */
    int on_head;    /* of those inside, on its `for` line */
    int controlled; /* of those, the branches that repeat or leave the loop */
} Candidate;

typedef struct {
    GArray *candidates;
    int instructions; /* those that lie in any statement */
    int computing;    /* of those, floating-point arithmetic */
    int last_control; /* an instruction's index */
    const Candidate *chosen;
} Ballot;

typedef struct {
    OvModule *module;
    const OvFunction *function;
    OvLoopFinder *finder;
    OvFunctionLoops *code;
    int count;
    OvLoop *loops;
    Ballot *ballots;
} Election;

static Candidate *find_candidate(const Ballot *ballot, const OvLoopStatement *statement)
{
    for (guint i = 0; i < ballot->candidates->len; i++) {
        if (g_array_index(ballot->candidates, Candidate, i).statement == statement) {
            return &g_array_index(ballot->candidates, Candidate, i);
        }
    }
    return NULL;
}

static bool is_on_head(const OvLoopStatement *statement, int line)
{
    return (line >= statement->line && line <= statement->head_end_line) ||
           (statement->tests_at_end && line == statement->end_line);
}

/* A statement around a parallel region or a lambda is in the function that starts it. */
static bool is_around_function(const OvFunction *function, const char *file,
                               const OvLoopStatement *statement)
{
    return g_strcmp0(file, function->source.file) == 0 && statement->line < function->source.line &&
           function->source.line <= statement->end_line;
}

typedef struct {
    bool is_control, computes;
} Voter;

/* Votes for `statement` and those around it, which `around` collects from the outside in. */
static void vote_for(Election *election, Ballot *ballot, const OvLoopStatement *statement,
                     OvSourceLine at, Voter voter, GPtrArray *around)
{
    if (!statement || is_around_function(election->function, at.file, statement)) {
        return;
    }
    vote_for(election, ballot, statement->parent, at, voter, around);
    if (g_ptr_array_find(around, statement, NULL)) {
        return;
    }
    if (!find_candidate(ballot, statement)) {
        Candidate fresh = {.statement = statement, .file = at.file, .depth = around->len};
        g_array_append_val(ballot->candidates, fresh);
    }
    Candidate *candidate = find_candidate(ballot, statement);
    candidate->inside++;
    candidate->on_head += is_on_head(statement, at.line);
    candidate->computing += voter.computes;
    candidate->controlled += voter.is_control && is_on_head(statement, at.line);
    g_ptr_array_add(around, (void *)statement);
}

static const OvLoopStatement *statement_at(Election *election, const GArray *chain, guint level)
{
    OvSourceLine at = g_array_index(chain, OvSourceLine, level);
    return at.file && (level == 0 || !ov_is_system_header(at.file))
               ? ov_loop_statement_at(ov_loop_finder_statements(election->finder, at.file), at.line)
               : NULL;
}

static void vote(Election *election, Ballot *ballot, uint64_t address, Voter voter)
{
    g_autoptr(GArray) chain = ov_module_inline_chain(election->module, address);
    g_autoptr(GPtrArray) around = g_ptr_array_new();
    /* A branch in an inlined loop does not control the loop whose one line holds the call. */
    guint deepest = 0;
    for (guint level = 0; voter.is_control && level < chain->len; level++) {
        deepest = statement_at(election, chain, level) ? level : deepest;
    }
    for (guint level = 0; level < chain->len; level++) {
        vote_for(election, ballot, statement_at(election, chain, level),
                 g_array_index(chain, OvSourceLine, level),
                 (Voter){voter.is_control && level == deepest, voter.computes}, around);
    }
    ballot->instructions += around->len > 0;
    ballot->computing += around->len > 0 && voter.computes;
}

static bool loop_holds(const Election *election, int loop, int instruction)
{
    int around = election->code->innermost[instruction];
    while (around > loop) {
        around = election->loops[around].parent;
    }
    return around == loop;
}

static void collect_votes(Election *election, const GArray *edges)
{
    const GArray *instructions = election->code->instructions;
    const OvInstruction *all = (const OvInstruction *)instructions->data;
    g_autofree bool *is_control = g_new0(bool, instructions->len);
    for (guint i = 0; i < edges->len; i++) {
        OvEdge edge = g_array_index(edges, OvEdge, i);
        int loop = election->code->innermost[edge.from];
        if (loop >= 0 && all[edge.from].operation.flow == OV_FLOW_BRANCH &&
            (all[edge.to].address == election->loops[loop].start ||
             !loop_holds(election, loop, edge.to))) {
            is_control[edge.from] = true;
        }
    }
    for (guint i = 0; i < instructions->len; i++) {
        int loop = election->code->innermost[i];
        if (loop >= 0 && loop < election->count && !all[i].operation.is_padding) {
            Ballot *ballot = &election->ballots[loop];
            vote(election, ballot, all[i].address,
                 (Voter){is_control[i], all[i].operation.flops > 0});
            if (is_control[i] || ballot->last_control < 0) {
                ballot->last_control = (int)i;
            }
        }
    }
}

/* An outer loop is full of the set-up of its inner loops, whose statements it cannot be. Only a
 * work-sharing loop is two nested loops: one over the chunks, one over a chunk. */
static int deepest_allowed(const Election *election, int loop)
{
    int deepest = G_MAXINT;
    for (int inner = loop + 1; inner < election->count && election->loops[inner].parent >= loop;
         inner++) {
        const Candidate *chosen = election->ballots[inner].chosen;
        if (election->loops[inner].parent == loop && chosen) {
            deepest = MIN(deepest, chosen->depth - !chosen->statement->shares_work);
        }
    }
    return deepest;
}

/* Of the statements that hold most of the loop and nearly all its arithmetic, whose lines are the
 * most reliable: the outermost whose head controls it, else the innermost. */
static const Candidate *choose(const Ballot *ballot, int deepest)
{
    const Candidate *controlling = NULL, *holding = NULL;
    for (guint i = 0; i < ballot->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(ballot->candidates, Candidate, i);
        if (candidate->depth > deepest || 2 * candidate->inside <= ballot->instructions ||
            10 * candidate->computing < 9 * ballot->computing) {
            continue;
        }
        /* Two heads on one line get the same votes; `deepest` keeps the outer loop outside. */
        bool shares_line =
            controlling && controlling->statement->line == candidate->statement->line;
        if (candidate->controlled &&
            (!controlling || (candidate->depth < controlling->depth) != shares_line)) {
            controlling = candidate;
        }
        if (!holding || candidate->depth > holding->depth) {
            holding = candidate;
        }
    }
    return controlling ? controlling : holding;
}

/* Whether `loop` or one around it stands for a statement around the candidate's. */
static bool has_loop_for_outer(const Election *election, int loop, const Candidate *candidate)
{
    for (; loop >= 0; loop = election->loops[loop].parent) {
        const Candidate *outer = choose(&election->ballots[loop], G_MAXINT);
        if (outer && outer->depth < candidate->depth) {
            return true;
        }
    }
    return false;
}

/* A loop in a library call or an array assignment has no statement of its own, and would take that
 * of the loop around it. */
static bool belongs_to_parent(const Election *election, int loop, const Candidate *candidate)
{
    int parent = election->loops[loop].parent;
    /* gcc may leave nothing on the line of a work-sharing loop, but it is never unrolled away. */
    if (candidate->depth > 0 && candidate->statement->parent &&
        candidate->statement->parent->shares_work && parent >= 0 &&
        !has_loop_for_outer(election, election->loops[parent].parent, candidate)) {
        return false;
    }
    const Candidate *outer = parent < 0 ? NULL : choose(&election->ballots[parent], G_MAXINT);
    return outer && outer->statement == candidate->statement && outer->controlled &&
           !candidate->controlled && !candidate->statement->shares_work;
}

static const Candidate *elect(const Election *election, int loop)
{
    const Ballot *ballot = &election->ballots[loop];
    const Candidate *chosen = choose(ballot, deepest_allowed(election, loop));
    if (!chosen || belongs_to_parent(election, loop, chosen)) {
        chosen = choose(ballot, G_MAXINT);
    }
    return chosen && (chosen->on_head || !belongs_to_parent(election, loop, chosen)) ? chosen
                                                                                     : NULL;
}

/* Without a statement: from the line of the closing branch to the last line that follows it. */
static void take_lines_from_code(Election *election, int loop)
{
    const GArray *instructions = election->code->instructions;
    const OvInstruction *all = (const OvInstruction *)instructions->data;
    int control = election->ballots[loop].last_control;
    OvLoop *result = &election->loops[loop];
    OvCodePlace closing = ov_module_place(election->module, control < 0 ? 0 : all[control].address);
    result->source = closing.user;
    result->end_line = closing.user.line;
    bool is_inlined = closing.user.line != closing.outermost.line;
    for (guint i = 0; result->source.file && i < instructions->len; i++) {
        if (!loop_holds(election, loop, (int)i)) {
            continue;
        }
        OvCodePlace place = ov_module_place(election->module, all[i].address);
        OvSourceLine at = is_inlined ? place.user : place.outermost;
        if (place.outermost.line == closing.outermost.line || !is_inlined) {
            bool same_file = g_strcmp0(at.file, result->source.file) == 0;
            result->end_line = MAX(result->end_line, same_file ? at.line : 0);
        }
    }
}

void ov_loop_lines_assign(OvModule *module, const OvFunction *function, const GArray *edges,
                          OvLoopFinder *finder, OvFunctionLoops *loops)
{
    int count = (int)loops->loops->len;
    if (count == 0 || !ov_module_has_debug_info(module)) {
        return;
    }
    g_autofree Ballot *ballots = g_new0(Ballot, count);
    Election election = {module, function, finder, loops, count, (OvLoop *)loops->loops->data,
                         ballots};
    for (int i = 0; i < count; i++) {
        ballots[i].candidates = g_array_new(false, false, sizeof(Candidate));
        ballots[i].last_control = -1;
    }
    collect_votes(&election, edges);
    for (int i = count - 1; i >= 0; i--) {
        const Candidate *chosen = ballots[i].chosen = elect(&election, i);
        if (chosen) {
            election.loops[i].statement = chosen->statement;
            election.loops[i].source = (OvSourceLine){chosen->file, chosen->statement->line};
            election.loops[i].end_line = chosen->statement->end_line;
        } else {
            take_lines_from_code(&election, i);
        }
    }
    for (int i = 0; i < count; i++) {
        g_array_unref(ballots[i].candidates);
    }
}
