/* A small n-body simulation to try ovadvise on: `ovadvise gravity.c`. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double x, y, z;
    double vx, vy, vz;
    double mass;
} Body;

static const double TIME_STEP = 1e-3;
static const double SOFTENING = 1e-2;
static const int STEPS = 12;

static void accelerate(Body *bodies, int count)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        double ax = 0, ay = 0, az = 0;
        for (int k = 0; k < count; k++) {
            double dx = bodies[k].x - bodies[i].x;
            double dy = bodies[k].y - bodies[i].y;
            double dz = bodies[k].z - bodies[i].z;
            double distance = sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
            double pull = bodies[k].mass / pow(distance, 3);
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        bodies[i].vx += TIME_STEP * ax;
        bodies[i].vy += TIME_STEP * ay;
        bodies[i].vz += TIME_STEP * az;
    }
}

static double move(Body *bodies, int count)
{
    double energy = 0;
    for (Body *b = bodies; b < bodies + count; b++) {
        b->x += TIME_STEP * b->vx;
        b->y += TIME_STEP * b->vy;
        b->z += TIME_STEP * b->vz;
        energy += b->mass * (b->vx * b->vx + b->vy * b->vy + b->vz * b->vz) / 2;
    }
    return energy;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 1500;
    Body *bodies = count > 0 ? calloc(count, sizeof *bodies) : NULL;
    if (!bodies) {
        fprintf(stderr, "usage: %s [BODIES]\n", argv[0]);
        return 2;
    }
    for (int i = 0; i < count; i++) {
        bodies[i] = (Body){sin(1.1 * i), cos(2.3 * i), sin(3.7 * i), .mass = 1.0 / count};
    }
    double start = omp_get_wtime();
    double energy = 0;
    for (int step = 0; step < STEPS; step++) {
        accelerate(bodies, count);
        energy = move(bodies, count);
    }
    printf("Threads: %d\n", omp_get_max_threads());
    printf("Kinetic energy: %.12e\n", energy);
    printf("Elapsed: %.3f s\n", omp_get_wtime() - start);
    free(bodies);
    return 0;
}
