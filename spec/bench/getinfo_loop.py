"""Prints the nanoseconds of each of the four queries, through pyopencl's get_info."""
import time

import pyopencl

CALLS = 500000


def nanoseconds(device, query):
    start = time.process_time()
    for _ in range(CALLS):
        device.get_info(query)
    return (time.process_time() - start) / CALLS * 1e9


first = pyopencl.get_platforms()[0].get_devices()[0]
for name in ("MAX_COMPUTE_UNITS", "NAME", "GLOBAL_MEM_SIZE", "MAX_WORK_ITEM_SIZES"):
    print(nanoseconds(first, getattr(pyopencl.device_info, name)))
