/* An MPI program whose time is planted as a sleep, which no thread shortens.
 * Usage: ranks_shared shared|own|refuse RANKS
 * The ranks share the sleep, or each has its own, or more than one is refused. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 3 || atoi(argv[2]) != ranks || (ranks > 1 && strcmp(argv[1], "refuse") == 0)) {
        fprintf(stderr, "wrong number of ranks\n");
        MPI_Abort(MPI_COMM_WORLD, 3);
    }
    usleep(300000 / (strcmp(argv[1], "shared") == 0 ? ranks : 1));
    long part = 5040 / ranks;
    long sum = 0;
    MPI_Reduce(&part, &sum, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("Running on %d ranks with %d threads\nsum = %ld\n", ranks, omp_get_max_threads(),
               sum);
    }
    return MPI_Finalize();
}
