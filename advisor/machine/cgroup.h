/* The CPU quota of this process, which OpenMP runtimes do not look at. */
#pragma once

/* In CPUs: the tightest limit from our cgroup up to the root, v1 or v2; NAN if there is none.
 * `root` holds proc/ and sys/: "/" but in tests. */
double ov_cgroup_cpu_quota(const char *root);
