/* A stand-in for libnvidia-ml.so.1, which the real nvidia-ml-py loads. It returns the codes that NVML documents.
 *
 * Each call reads the file that FAKE_NVML names. Its first line is what initialising returns. Then each GPU has one:
 *     lost  has_counters  memory_mb  utilization  pid...
 * Like a driver, it forgets a process that has exited.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS, UNINITIALIZED, INVALID_ARGUMENT, NOT_SUPPORTED, INSUFFICIENT_SIZE = 7, GPU_IS_LOST = 15 };
enum { MOST_GPUS = 16, MOST_PIDS = 16, PROCESS_MB = 1024 };

typedef struct { unsigned lost, has_counters, memory_mb, utilization, count, pids[MOST_PIDS]; } Gpu;
typedef struct { unsigned start, count; Gpu gpus[MOST_GPUS]; } Machine;
typedef struct { unsigned pid; unsigned long long memory; unsigned gpu_instance, compute_instance; } Process;

static int initialized;

static int is_alive(unsigned pid) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/cmdline", pid);
    FILE *file = fopen(path, "r");
    int alive = file && fgetc(file) != EOF;
    if (file) fclose(file);
    return alive;
}

static Machine load(void) {
    Machine machine = {0};
    char line[512], *at;
    FILE *file = fopen(getenv("FAKE_NVML"), "r");
    if (file && fgets(line, sizeof line, file)) machine.start = atoi(line);
    while (file && machine.count < MOST_GPUS && (at = fgets(line, sizeof line, file))) {
        Gpu *gpu = &machine.gpus[machine.count++];
        gpu->lost = strtoul(at, &at, 10);
        gpu->has_counters = strtoul(at, &at, 10);
        gpu->memory_mb = strtoul(at, &at, 10);
        gpu->utilization = strtoul(at, &at, 10);
        for (unsigned pid; gpu->count < MOST_PIDS && (pid = strtoul(at, &at, 10));)
            if (is_alive(pid)) gpu->pids[gpu->count++] = pid;
    }
    if (file) fclose(file);
    return machine;
}

/* A handle is the GPU's index, plus one. */
static int find(size_t handle, Gpu *gpu) {
    Machine machine = load();
    if (!initialized) return UNINITIALIZED;
    if (handle < 1 || handle > machine.count) return INVALID_ARGUMENT;
    *gpu = machine.gpus[handle - 1];
    return gpu->lost ? GPU_IS_LOST : SUCCESS;
}

#define FIND(handle) Gpu gpu; int code = find(handle, &gpu); if (code) return code

int nvmlInitWithFlags(unsigned flags) {
    int code = load().start;
    initialized += !code;
    return code;
}

int nvmlShutdown(void) { return initialized ? (initialized--, SUCCESS) : UNINITIALIZED; }

const char *nvmlErrorString(int code) { return "Unknown Error"; }

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = load().count;
    return initialized ? SUCCESS : UNINITIALIZED;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, size_t *handle) {
    FIND(index + 1);
    *handle = index + 1;
    return SUCCESS;
}

int nvmlDeviceGetName(size_t handle, char *name, unsigned length) {
    FIND(handle);
    return snprintf(name, length, "NVIDIA A100-SXM4-40GB") < length ? SUCCESS : INSUFFICIENT_SIZE;
}

int nvmlDeviceGetMemoryInfo(size_t handle, unsigned long long total_free_used[3]) {
    FIND(handle);
    if (!gpu.has_counters) return NOT_SUPPORTED;
    total_free_used[0] = (unsigned long long)gpu.memory_mb << 20;
    total_free_used[2] = (unsigned long long)gpu.count * PROCESS_MB << 20;
    total_free_used[1] = total_free_used[0] - total_free_used[2];
    return SUCCESS;
}

int nvmlDeviceGetUtilizationRates(size_t handle, unsigned gpu_memory[2]) {
    FIND(handle);
    if (!gpu.has_counters) return NOT_SUPPORTED;
    gpu_memory[0] = gpu_memory[1] = gpu.utilization;
    return SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v3(size_t handle, unsigned *count, Process *processes) {
    FIND(handle);
    unsigned room = *count;
    *count = gpu.count;
    if (room < gpu.count) return INSUFFICIENT_SIZE;
    for (unsigned i = 0; i < gpu.count; i++) {
        /* All ones is NVML_VALUE_NOT_AVAILABLE. */
        unsigned long long memory = gpu.has_counters ? (unsigned long long)PROCESS_MB << 20 : ~0ull;
        processes[i] = (Process){gpu.pids[i], memory, ~0u, ~0u};
    }
    return SUCCESS;
}
