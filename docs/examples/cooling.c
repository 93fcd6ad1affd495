/* Cells that cool towards their surroundings: the slow program of docs/walkthrough.md. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double temperature, ambient;
    double position[3], velocity[3];
    double stress[6];
    double density, mass;
} Cell;

static void cool(Cell *cells, int count, double rate)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        cells[i].temperature += rate * (cells[i].ambient - cells[i].temperature);
    }
}

int main(int argc, char **argv)
{
    int count = 200000;
    int steps = argc > 1 ? atoi(argv[1]) : 1000;
    Cell *cells = calloc(count, sizeof *cells);
    if (!cells) {
        return 1;
    }
    for (int i = 0; i < count; i++) {
        cells[i].temperature = 900 + i % 100;
        cells[i].ambient = 280 + i % 30;
        cells[i].mass = 1 + i % 3;
    }
    double start = omp_get_wtime();
    for (int step = 0; step < steps; step++) {
        cool(cells, count, 0.001);
    }
    double elapsed = omp_get_wtime() - start;
    double heat = 0;
    for (int i = 0; i < count; i++) {
        heat += cells[i].mass * cells[i].temperature;
    }
    printf("Heat: %.9e\n", heat);
    printf("Elapsed: %.3f s\n", elapsed);
    free(cells);
    return 0;
}
