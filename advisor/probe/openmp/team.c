/* Each thread keeps running totals in a cache line of its own, its seat. After a barrier, thread 0
 * adds what is new in them to the journal. No thread waits for another on our account. */
#include "probe/openmp/team.h"

#include "probe/openmp/clock.h"
#include "probe/openmp/journal.h"
#include "probe/openmp/loaded.h"

#include <pthread.h>
#include <stddef.h>

enum {
    BUCKET_BITS = 9,
    MAX_SITES = 16384,
};

typedef enum {
    WORKING,
    WAITING,
    HELPING, /* running a task while at a barrier */
} Activity;

typedef struct {
    _Alignas(64) uint64_t since_ns; /* when the activity began */
    OvJournalTimes total;           /* in this execution, before since_ns */
    /* The total on arrival at the last two barriers: a thread can reach the next barrier, but not
     * the one after it, while thread 0 still reads. */
    OvJournalTimes arrival[2];
    uint8_t turn;
    uint8_t activity;
    uint8_t flags;
    bool saw_single;
} Seat;

_Static_assert(sizeof(Seat) == 64, "one transfer between cores per thread and barrier");

typedef struct {
    OvTeam *team;
    Seat *seat;
    OvInterface via; /* 0 outside regions */
} Membership;

typedef struct KnownSite {
    const void *region, *barrier;
    unsigned threads;
    OvSiteKind kind;
    OvJournalSite *site;
    struct KnownSite *next;
} KnownSite;

/* Serves one opening thread at one depth of nesting, for all its regions. */
struct OvTeam {
    OvTeam *next; /* the thread's team one level deeper, or the next spare one */
    bool is_open;
    bool is_parents; /* was open at a fork, and this is the child */
    const void *region;
    const void *runtime;
    Membership outer;
    unsigned threads; /* 0 until thread 0 enters */
    uint64_t phase_start_ns;
    OvJournalSite *previous; /* the barrier last passed in this execution */
    size_t site_count;
    KnownSite *buckets[1 << BUCKET_BITS];
    Seat seats[OV_JOURNAL_MAX_THREADS];
    OvJournalTimes counted[OV_JOURNAL_MAX_THREADS]; /* of each total, if there is a previous */
    KnownSite sites[MAX_SITES];
};

static OV_THREAD_LOCAL Membership current;
static OV_THREAD_LOCAL OvTeam *own_teams;

/* Threads come and go, under libgomp with every nested region. Their teams are used again. */
static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_key_t thread_exit_key;
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static OvTeam *spare_teams;

static void give_up_teams(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&spare_lock);
    while (own_teams && !own_teams->is_open) {
        OvTeam *team = own_teams;
        own_teams = team->next;
        team->next = spare_teams;
        spare_teams = team;
    }
    pthread_mutex_unlock(&spare_lock);
}

/* All teams point into the parent's journal. */
static void forget_teams(void)
{
    for (OvTeam *team = own_teams; team; team = team->next) {
        team->is_parents = true;
    }
    pthread_mutex_init(&spare_lock, NULL);
    own_teams = spare_teams = NULL;
    current = (Membership){0};
}

static void prepare(void)
{
    pthread_key_create(&thread_exit_key, give_up_teams);
    pthread_atfork(NULL, NULL, forget_teams);
}

static OvTeam *take_team(void)
{
    pthread_once(&prepared, prepare);
    pthread_setspecific(thread_exit_key, &own_teams);
    pthread_mutex_lock(&spare_lock);
    OvTeam *team = spare_teams;
    if (team) {
        spare_teams = team->next;
        team->next = NULL;
    }
    pthread_mutex_unlock(&spare_lock);
    return team ? team : ov_pages_new(sizeof *team);
}

static uint64_t excess(uint64_t later, uint64_t earlier)
{
    return later > earlier ? later - earlier : 0;
}

OvTeam *ov_team_open(const void *region, const void *runtime)
{
    OvTeam **link = &own_teams;
    for (; *link && (*link)->is_open; link = &(*link)->next) {
        if ((*link)->threads == 0) {
            return NULL;
        }
    }
    if (!*link && !(*link = take_team())) {
        ov_journal_overflow();
        return NULL;
    }
    OvTeam *team = *link;
    if (team->runtime != runtime) {
        team->runtime = runtime;
        ov_journal_add_runtime(runtime);
    }
    team->is_open = true;
    team->region = region;
    team->outer = current;
    team->threads = 0;
    team->previous = NULL;
    team->phase_start_ns = ov_now_ns();
    if (current.via) {
        current.seat->flags |= OV_SITE_HAS_NESTED;
        return team;
    }
    OvJournalHeader *header = ov_journal();
    if (__atomic_fetch_add(&header->open_regions, 1, __ATOMIC_ACQUIRE) == 0) {
        uint64_t latest_ns =
            __atomic_exchange_n(&header->latest_ns, team->phase_start_ns, __ATOMIC_RELAXED);
        header->serial_ns += excess(team->phase_start_ns, latest_ns);
    }
    return team;
}

void ov_team_enter(OvTeam *team, OvInterface via, unsigned thread, unsigned threads)
{
    if (!team || thread >= OV_JOURNAL_MAX_THREADS) {
        current = (Membership){0};
        return;
    }
    if (thread == 0) {
        team->threads = threads;
    }
    current = (Membership){team, &team->seats[thread], via};
    *current.seat = (Seat){.since_ns = ov_now_ns()};
}

static OvJournalSite *find_site(OvTeam *team, const void *barrier, OvSiteKind kind)
{
    uint64_t key = (uintptr_t)team->region + 31 * (uintptr_t)barrier + team->threads;
    KnownSite **bucket = &team->buckets[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
    for (const KnownSite *known = *bucket; known; known = known->next) {
        if (known->region == team->region && known->barrier == barrier && known->kind == kind &&
            known->threads == team->threads) {
            return known->site;
        }
    }
    if (team->site_count == MAX_SITES || team->threads > OV_JOURNAL_MAX_THREADS) {
        ov_journal_overflow();
        return NULL;
    }
    KnownSite *known = &team->sites[team->site_count++];
    OvJournalSite *site =
        ov_journal_add_site(team->region, barrier, kind, team->threads, team->previous);
    *known = (KnownSite){team->region, barrier, team->threads, kind, site, *bucket};
    *bucket = known;
    return site;
}

/* A thread's wait is known only once it has left, so it is counted one barrier later. Returns the
 * thread's work in the phase. */
static uint64_t count_thread(OvTeam *team, OvJournalSite *site, unsigned thread,
                             OvJournalTimes arrival)
{
    OvJournalTimes counted = team->previous ? team->counted[thread] : (OvJournalTimes){0};
    uint64_t work_ns = excess(arrival.work_ns, counted.work_ns);
    site->times[thread].work_ns += work_ns;
    (team->previous ? team->previous : site)->times[thread].wait_ns +=
        excess(arrival.wait_ns, counted.wait_ns);
    team->counted[thread] = arrival;
    return work_ns;
}

static void count_phase(OvTeam *team, OvJournalSite *site, uint64_t longest_ns, uint64_t end_ns)
{
    site->phases++;
    site->first_phases += !team->previous;
    site->elapsed_ns += excess(end_ns, team->phase_start_ns);
    site->longest_work_ns += longest_ns;
    site->flags |= team->outer.via ? OV_SITE_IS_NESTED : 0;
    team->previous = site;
    team->phase_start_ns = end_ns;
}

/* Workers are not told when the closing barrier ends, so their wait ends when thread 0's does. */
static void count_closing(OvTeam *team, OvJournalSite *site, uint64_t end_ns)
{
    uint64_t longest_ns = 0;
    for (unsigned i = 0; i < team->threads; i++) {
        const Seat *seat = &team->seats[i];
        OvJournalTimes arrival = seat->arrival[seat->turn];
        uint64_t work_ns = count_thread(team, site, i, arrival);
        longest_ns = work_ns > longest_ns ? work_ns : longest_ns;
        site->times[i].wait_ns +=
            excess(seat->total.wait_ns, arrival.wait_ns) + excess(end_ns, seat->since_ns);
        site->flags |= seat->flags;
    }
    count_phase(team, site, longest_ns, end_ns);
}

void ov_team_close(OvTeam *team)
{
    if (!team || team->is_parents) {
        return;
    }
    __builtin_prefetch(&team->seats[1]);
    if (current.team == team) {
        ov_thread_arrive(current.via); /* OMPT reports no barrier for a team of one */
    }
    uint64_t end_ns = ov_now_ns();
    OvJournalSite *site = team->threads ? find_site(team, NULL, OV_SITE_CLOSING) : NULL;
    if (site) {
        count_closing(team, site, end_ns);
    }
    team->is_open = false;
    current = team->outer;
    if (!current.via) {
        OvJournalHeader *header = ov_journal();
        __atomic_store_n(&header->latest_ns, end_ns, __ATOMIC_RELAXED);
        __atomic_fetch_sub(&header->open_regions, 1, __ATOMIC_RELEASE);
    }
}

static Seat *seat_if(OvInterface via, Activity activity)
{
    return current.via == via && current.seat->activity == activity ? current.seat : NULL;
}

static void switch_to(Seat *seat, Activity activity)
{
    uint64_t now_ns = ov_now_ns();
    *(seat->activity == WAITING ? &seat->total.wait_ns : &seat->total.work_ns) +=
        excess(now_ns, seat->since_ns);
    seat->since_ns = now_ns;
    seat->activity = activity;
}

void ov_thread_arrive(OvInterface via)
{
    Seat *seat = seat_if(via, WORKING);
    if (seat) {
        switch_to(seat, WAITING);
        seat->arrival[seat->turn] = seat->total;
    }
}

void ov_thread_pass(OvInterface via, const void *return_address, OvSiteKind kind)
{
    Seat *seat = seat_if(via, WAITING);
    if (!seat) {
        return;
    }
    OvTeam *team = current.team;
    kind = kind == OV_SITE_GOMP_ANY && seat->saw_single ? OV_SITE_GOMP_AFTER_SINGLE : kind;
    OvJournalSite *site = seat == team->seats ? find_site(team, return_address, kind) : NULL;
    uint64_t longest_ns = 0;
    for (unsigned i = 0; site && i < team->threads; i++) {
        uint64_t work_ns = count_thread(team, site, i, team->seats[i].arrival[seat->turn]);
        longest_ns = work_ns > longest_ns ? work_ns : longest_ns;
    }
    /* Only now: as work, the counting would look like imbalance. */
    switch_to(seat, WORKING);
    seat->turn ^= 1;
    seat->saw_single &= kind == OV_SITE_RUNTIME;
    if (site) {
        count_phase(team, site, longest_ns, seat->since_ns);
        if (!team->outer.via) {
            __atomic_store_n(&ov_journal()->latest_ns, seat->since_ns, __ATOMIC_RELAXED);
        }
    }
}

void ov_thread_resume(OvInterface via)
{
    Seat *seat = seat_if(via, WAITING);
    if (seat) {
        switch_to(seat, WORKING);
    }
}

void ov_thread_note_single(void)
{
    if (current.via == OV_VIA_GOMP) {
        current.seat->saw_single = true;
    }
}

void ov_thread_note_task(OvInterface via)
{
    if (current.via == via) {
        current.seat->flags |= OV_SITE_HAS_TASKS;
    }
}

bool ov_thread_begin_task(OvInterface via)
{
    Seat *seat = seat_if(via, WAITING);
    if (seat) {
        switch_to(seat, HELPING);
    }
    return seat;
}

void ov_thread_end_task(OvInterface via)
{
    Seat *seat = seat_if(via, HELPING);
    if (seat) {
        switch_to(seat, WAITING);
        seat->arrival[seat->turn].work_ns = seat->total.work_ns;
    }
}
