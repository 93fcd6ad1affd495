/* Functions whose floating-point operations are known; tests/profile/test_flops.c has the counts.
 * The size is read at run time, so that the compiler emits its general loops. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))

enum {
    MOST = 8192,
};

double x[MOST], y[MOST];
float p[MOST], q[MOST];

KERNEL void triad(int n, double a)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        y[i] = a * x[i] + y[i];
    }
}

KERNEL void single_precision(int n)
{
    for (int i = 0; i < n; i++) {
        p[i] = (p[i] - q[i]) / (q[i] + 3.0F);
    }
}

KERNEL double dot(int n)
{
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++) {
        sum += x[i] * y[i];
    }
    return sum;
}

/* A jump table, and flags that stay live across arithmetic. */
KERNEL double by_case(int n)
{
    double value = 1;
    for (int i = 0; i < n; i++) {
        switch (((int)x[i]) & 7) {
        case 0:
            value += y[i];
            break;
        case 1:
            value -= y[i];
            break;
        case 2:
            value *= x[3];
            break;
        case 3:
            value /= x[3];
            break;
        case 4:
            value += x[i];
            break;
        case 5:
            value -= x[i];
            break;
        case 6:
            value = x[1] - value;
            break;
        default:
            value += x[2];
        }
    }
    return value;
}

KERNEL void no_arithmetic(int n)
{
    for (int i = 0; i < n; i++) {
        x[i] = i & 7;
        p[i] = q[i] = (float)(i & 3);
    }
}

KERNEL void in_two_processes(int n)
{
    for (int i = 0; i < n; i++) {
        y[i] += x[i];
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : MOST;
    int repeats = argc > 2 ? atoi(argv[2]) : 1;
    no_arithmetic(n);
    in_two_processes(n);
    pid_t child = fork();
    in_two_processes(n);
    if (child == 0) {
        _exit(0);
    }
    waitpid(child, NULL, 0);
    for (int i = 0; i < repeats; i++) {
        triad(n, x[2]);
        single_precision(n);
    }
    double product = dot(n);
    printf("%a %a %a %a\n", product, by_case(n), p[n - 1], sin(product));
    return 0;
}
