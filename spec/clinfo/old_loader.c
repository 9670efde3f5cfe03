/* An OpenCL 1.0 loader with no symbol versions and nothing to say of itself. It serves the driver in $DRIVER.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>

static const cl_icd_dispatch *table(const void *object) {
  return *(const cl_icd_dispatch *const *)object;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
  clIcdGetPlatformIDsKHR_fn list;
  *(void **)&list = dlsym(dlopen(getenv("DRIVER"), RTLD_NOW), "clIcdGetPlatformIDsKHR");
  return list(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void *param_value, size_t *param_value_size_ret) {
  return platform ? table(platform)->clGetPlatformInfo(platform, param_name, param_value_size, param_value,
                                                       param_value_size_ret)
                  : CL_INVALID_PLATFORM;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices) {
  return platform ? table(platform)->clGetDeviceIDs(platform, device_type, num_entries, devices, num_devices)
                  : CL_INVALID_PLATFORM;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
  return table(device)->clGetDeviceInfo(device, param_name, param_value_size, param_value,
                                        param_value_size_ret);
}
