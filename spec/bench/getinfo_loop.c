// Prints the nanoseconds of each of the four queries, from C: the driver's floor.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 10000000 };

int main(void) {
  static const cl_device_info queries[] = {CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_NAME,
                                           CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_MAX_WORK_ITEM_SIZES};
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
    return 1;
  for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
    cl_ulong answer[128];
    clock_t start = clock();
    for (int call = 0; call < CALLS; call++)
      clGetDeviceInfo(device, queries[i], sizeof answer, answer, NULL);
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC / CALLS * 1e9);
  }
  return 0;
}
