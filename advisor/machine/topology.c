#include "machine/topology.h"

#include "model/record.h"

#include <hwloc.h>

static OvPlace place_of(hwloc_topology_t tree, hwloc_obj_t pu)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(tree, HWLOC_OBJ_CORE, pu);
    hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(tree, HWLOC_OBJ_PACKAGE, pu);
    return (OvPlace){
        .pu = pu->os_index,
        .core = core ? core->logical_index : pu->logical_index,
        .numa_node = MAX(0, hwloc_bitmap_first(pu->nodeset)),
        .package = package ? package->logical_index : 0,
    };
}

static char *cpu_model(hwloc_topology_t tree)
{
    hwloc_obj_t holder = hwloc_get_obj_by_type(tree, HWLOC_OBJ_PACKAGE, 0);
    holder = holder ? holder : hwloc_get_root_obj(tree);
    const char *model = hwloc_obj_get_info_by_name(holder, "CPUModel");
    const char *implementer = hwloc_obj_get_info_by_name(holder, "CPUImplementer");
    const char *part = hwloc_obj_get_info_by_name(holder, "CPUPart");
    if (!model && implementer && part) {
        return g_strdup_printf("Arm implementer %s, part %s", implementer, part);
    }
    return model ? g_strstrip(g_strdup(model)) : NULL;
}

/* Firmware may list a cache without its size, which hwloc then gives as 0. */
static OvCaches caches_above(hwloc_topology_t tree, hwloc_obj_t pu)
{
    OvCaches caches = {{OV_UNKNOWN, OV_UNKNOWN, OV_UNKNOWN}, OV_UNKNOWN, OV_UNKNOWN};
    for (hwloc_obj_t above = pu; above; above = above->parent) {
        if (!hwloc_obj_type_is_dcache(above->type) || above->attr->cache.depth > OV_CACHE_LEVELS ||
            above->attr->cache.size == 0) {
            continue;
        }
        caches.bytes[above->attr->cache.depth - 1] = (long)above->attr->cache.size;
        int cores = hwloc_get_nbobjs_inside_cpuset_by_type(tree, above->cpuset, HWLOC_OBJ_CORE);
        caches.last_level_cores = MAX(1, cores);
        if (caches.line_bytes == OV_UNKNOWN && above->attr->cache.linesize > 0) {
            caches.line_bytes = above->attr->cache.linesize;
        }
    }
    return caches;
}

static OvTopology *describe(hwloc_topology_t tree)
{
    OvTopology *topology = g_new0(OvTopology, 1);
    topology->cpu = cpu_model(tree);
    topology->places = g_array_new(FALSE, FALSE, sizeof(OvPlace));
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (!hwloc_topology_is_thissystem(tree) ||
        hwloc_get_cpubind(tree, allowed, HWLOC_CPUBIND_THREAD) != 0) {
        hwloc_bitmap_fill(allowed);
    }
    hwloc_obj_t first = NULL;
    for (hwloc_obj_t pu = NULL; (pu = hwloc_get_next_obj_by_type(tree, HWLOC_OBJ_PU, pu));) {
        if (hwloc_bitmap_isset(allowed, pu->os_index)) {
            OvPlace place = place_of(tree, pu);
            g_array_append_val(topology->places, place);
            first = first ? first : pu;
        }
    }
    topology->caches = caches_above(tree, first);
    hwloc_bitmap_free(allowed);
    return topology;
}

/* Its plugins find only devices, and loading them takes longer than all the rest. The user's
 * programs must not inherit the setting. */
static bool start_without_plugins(hwloc_topology_t *tree)
{
    const char *variable = "HWLOC_PLUGINS_PATH";
    bool is_ours = !g_getenv(variable) && g_setenv(variable, "", FALSE);
    bool started = hwloc_topology_init(tree) == 0;
    if (is_ours) {
        g_unsetenv(variable);
    }
    return started;
}

OvTopology *ov_topology_load(const char *synthetic, GError **error)
{
    hwloc_topology_t tree = NULL;
    if (!start_without_plugins(&tree)) {
        ov_fail_errno(error, "hwloc cannot start");
        return NULL;
    }
    OvTopology *topology = NULL;
    if ((!synthetic || hwloc_topology_set_synthetic(tree, synthetic) == 0) &&
        hwloc_topology_load(tree) == 0) {
        topology = describe(tree);
    } else {
        ov_fail_errno(error, "hwloc cannot read the topology; check the HWLOC_* variables");
    }
    hwloc_topology_destroy(tree);
    return topology;
}

void ov_topology_free(OvTopology *topology)
{
    if (topology) {
        g_free(topology->cpu);
        g_array_unref(topology->places);
        g_free(topology);
    }
}
