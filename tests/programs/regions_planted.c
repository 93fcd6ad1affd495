/* Plants imbalance, and times it with its own clock. For each tagged pragma it prints the tag, the
 * sum of each phase's longest work, and the work and wait of both threads. */
#include <omp.h>
#include <stdio.h>
#include <time.h>

typedef struct {
    double longest;
    double work[2], wait[2];
} Truth;

typedef struct {
    double began[2], arrived[2], left[2];
} Phase;

static void work_for(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

static void work_unevenly(Phase *phase, int slow_thread)
{
    int thread = omp_get_thread_num();
    phase->began[thread] = omp_get_wtime();
    work_for(thread == slow_thread ? 80 : 20);
    phase->arrived[thread] = omp_get_wtime();
}

static void add_phase(Truth *truth, const Phase *phase)
{
    double work[2];
    for (int i = 0; i < 2; i++) {
        work[i] = phase->arrived[i] - phase->began[i];
        truth->work[i] += work[i];
        truth->wait[i] += phase->left[i] - phase->arrived[i];
    }
    truth->longest += work[0] > work[1] ? work[0] : work[1];
}

static void print_truth(const char *tag, const Truth *truth)
{
    printf("%s %f %f %f %f %f\n", tag, truth->longest, truth->work[0], truth->wait[0],
           truth->work[1], truth->wait[1]);
}

static void one_side(void)
{
    Truth truth = {0};
    for (int i = 0; i < 3; i++) {
        Phase phase;
#pragma omp parallel num_threads(2) /* @one_side */
        work_unevenly(&phase, 0);
        phase.left[0] = phase.left[1] = omp_get_wtime();
        add_phase(&truth, &phase);
        work_for(50); /* serial: not the worker's wait, although it is still in the barrier */
    }
    print_truth("one_side", &truth);
}

static void both_sides(void)
{
    Truth truth = {0};
    for (int i = 0; i < 4; i++) {
        Phase phase;
#pragma omp parallel num_threads(2) /* @both_sides */
        work_unevenly(&phase, i % 2);
        phase.left[0] = phase.left[1] = omp_get_wtime();
        add_phase(&truth, &phase);
    }
    print_truth("both_sides", &truth);
}

static void inner_barriers(void)
{
    Phase phases[3][2];
#pragma omp parallel num_threads(2) /* @inner */
    for (int round = 0; round < 3; round++) {
        work_unevenly(&phases[round][0], 0);
#pragma omp barrier /* @explicit */
        phases[round][0].left[omp_get_thread_num()] = omp_get_wtime();
#pragma omp for schedule(static, 1) /* @loop */
        for (int i = 0; i < 2; i++) {
            work_unevenly(&phases[round][1], 1);
        }
        phases[round][1].left[omp_get_thread_num()] = omp_get_wtime();
    }
    Truth truths[2] = {0};
    for (int i = 0; i < 6; i++) {
        add_phase(&truths[i % 2], &phases[i / 2][i % 2]);
    }
    print_truth("explicit", &truths[0]);
    print_truth("loop", &truths[1]);
}

static void run_task(double *work)
{
    double began = omp_get_wtime();
    work_for(30);
    work[omp_get_thread_num()] += omp_get_wtime() - began;
}

/* Tasks run at an inner and at the closing barrier. Prints their time. */
static void tasks(void)
{
    double work[2] = {0};
#pragma omp parallel num_threads(2) /* @tasks */
    {
#pragma omp single
        for (int i = 0; i < 6; i++) {
#pragma omp task
            run_task(work);
        }
#pragma omp master
#pragma omp taskloop nogroup grainsize(1)
        for (int i = 0; i < 4; i++) {
            run_task(work);
        }
    }
    printf("tasks %f\n", work[0] + work[1]);
}

int main(void)
{
#pragma omp parallel num_threads(2)
    work_for(0);
    one_side();
    both_sides();
    inner_barriers();
    tasks();
    return 0;
}
