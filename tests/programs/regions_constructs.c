/* Each way to open a region or reach a barrier. Prints a sum that depends on all of them. */
#include <errno.h>
#include <omp.h>
#include <stdio.h>

static long sum;
int size = 100; /* not static, so that the compiler cannot count on it */

__attribute__((noinline)) static void add(long value)
{
#pragma omp atomic
    sum += value;
}

/* This and the next function end in a call to the runtime, which compilers turn into a jump. */
__attribute__((noinline)) static void orphaned_loop(void)
{
#pragma omp for /* @orphaned */
    for (int i = 0; i < size; i++) {
        add(i);
    }
}

__attribute__((noinline)) static void ends_in_a_region(void)
{
#pragma omp parallel /* @tail */
    add(1);
}

static void barriers(void)
{
    long reduced = 0;
#pragma omp parallel /* @barriers */
    {
        add(1);
#pragma omp barrier /* @explicit */
#pragma omp for     /* @static */
        for (int i = 0; i < size; i++) {
            add(i);
        }
#pragma omp for schedule(dynamic) /* @dynamic */
        for (int i = 0; i < size; i++) {
            add(i);
        }
#pragma omp single /* @single */
        add(2);
#pragma omp single /* @second_single */
        add(3);
#pragma omp sections /* @sections */
        {
#pragma omp section
            add(4);
#pragma omp section
            add(5);
        }
#pragma omp single nowait
        add(6);
#pragma omp for reduction(+ : reduced) /* @reduction */
        for (int i = 0; i < size; i++) {
            reduced += i;
        }
        int copied = 0;
#pragma omp single copyprivate(copied) /* @copy */
        copied = size;
        add(copied);
        orphaned_loop();
        add(7);
    }
    add(reduced);
}

static void combined(void)
{
#pragma omp parallel for schedule(dynamic, 3) /* @for_dynamic */
    for (int i = 0; i < 100; i++) {
        add(i);
    }
#pragma omp parallel for schedule(monotonic : dynamic) /* @for_monotonic */
    for (int i = 0; i < 100; i += 2) {
        add(i);
    }
#pragma omp parallel for schedule(guided) /* @for_guided */
    for (int i = 100; i > 0; i--) {
        add(i);
    }
#pragma omp parallel for schedule(runtime) /* @for_runtime */
    for (int i = 5; i < 100; i++) {
        add(i);
    }
#pragma omp parallel sections /* @parallel_sections */
    {
#pragma omp section
        add(8);
#pragma omp section
        add(9);
    }
#pragma omp parallel if (size < 0) /* @alone */
    add(10);
}

static void task_reduction(void)
{
    long reduced = 0;
#pragma omp parallel reduction(task, + : reduced) /* @task_reduction */
    {
#pragma omp task in_reduction(+ : reduced)
        reduced += 11;
    }
    add(reduced);
}

static void cancelled(void)
{
#pragma omp parallel /* @cancelled */
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < size; i++) {
            add(0);
        }
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
        add(1000000);
    }
}

/* More shared variables than there are argument registers. */
static void many_arguments(int a)
{
    int b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7, i = a + 8;
#pragma omp parallel /* @arguments */
    add(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i);
}

int main(void)
{
    orphaned_loop();
    for (int round = 0; round < 3; round++) {
        barriers();
        combined();
        task_reduction();
        cancelled();
        many_arguments(size);
        ends_in_a_region();
    }
    /* A new region and barrier, which take the recorder's slow path. */
    errno = EDOM;
#pragma omp parallel num_threads(1)
    {
#pragma omp barrier
        add(errno);
    }
    add(errno);
    printf("%ld\n", sum);
    return 0;
}
