--- The questions that need a context. One context for each device serves them all.
local cl = require "clua"
local core = require "clua.core"
local families = require "clua.families"
local places = require "clua.places"
local support = require "clua.support"

--- Either `multiple`, or the call that failed.
---@class clua.KernelProbe
---@field multiple? integer the preferred work-group size multiple of a small kernel
---@field call? string
---@field code? integer
---@field log? string the compiler's, after a failed build

---@class clua.ImageUse
---@field flags integer
---@field type integer
---@field formats? clua.ImageFormat[]
---@field code? integer

---@class clua.DeviceProbe
---@field kernel_probe? clua.KernelProbe
---@field image_formats? clua.ImageUse[]

--- A context on one device, and how the attempt to make it with no properties went.
---@class clua.ProbeJob
---@field device clua.Device
---@field platform clua.Platform
---@field context userdata
---@field program userdata
---@field call string the last call that was made
---@field code integer
---@field needed_platform boolean

local KERNEL = "kernel void twice(global float *values) { values[get_global_id(0)] *= 2.0f; }"

---@param job clua.ProbeJob
---@return clua.KernelProbe
local function kernel_probe(job)
  if job.code ~= 0 then
    local log = job.call == "clBuildProgram" and core.buildLog(job.program, job.device) or nil
    return { call = job.call, code = job.code, log = log }
  end
  local kernels, code = core.kernels(job.program)
  if not (kernels and kernels[1]) then
    return { call = "clCreateKernelsInProgram", code = code or cl.CLUA_BAD_ANSWER }
  end
  local multiple, refusal = core.kernelLimit(kernels[1], job.device, "preferred_work_group_size_multiple")
  core.close(kernels[1])
  return { multiple = multiple, call = refusal and "clGetKernelWorkGroupInfo", code = refusal }
end

local NEWER_IMAGE_USES = {
  [cl.CL_MEM_KERNEL_READ_AND_WRITE] = "2.0",
  [cl.CL_MEM_OBJECT_IMAGE1D] = "1.2",
  [cl.CL_MEM_OBJECT_IMAGE1D_ARRAY] = "1.2",
  [cl.CL_MEM_OBJECT_IMAGE1D_BUFFER] = "1.2",
  [cl.CL_MEM_OBJECT_IMAGE2D_ARRAY] = "1.2",
}

---@param job clua.ProbeJob
---@return clua.ImageUse[]
local function image_formats(job)
  local uses = {}
  local function is_known(constant)
    return support.hasVersion(job.device, NEWER_IMAGE_USES[constant.value] or "1.0")
  end
  for _, type in
    ipairs(core.answer(job.device, cl.CL_DEVICE_IMAGE_SUPPORT) ~= false and families.get("image_type").list or {})
  do
    for _, flags in ipairs(families.get("mem_flags").list) do
      if is_known(type) and is_known(flags) then
        local use = { flags = flags.value, type = type.value, code = job.code }
        if job.call ~= "clCreateContext" then
          use.formats, use.code = core.imageFormats(job.context, use.flags, use.type)
        end
        uses[#uses + 1] = use
      end
    end
  end
  return uses
end

---@param devices clua.Device[]
---@param first integer
---@return clua.ProbeJob[]
local function compile_batch(devices, first)
  local jobs, is_thread_safe = {}, true
  for position = first, math.min(first + core.COMPILE_BATCH - 1, #devices) do
    local platform = places.platform(devices[position]) --[[@as clua.Platform]]
    jobs[#jobs + 1] = { device = devices[position], platform = platform }
    is_thread_safe = is_thread_safe and support.hasVersion(platform, "1.1")
  end
  core.compile(jobs, KERNEL, "", is_thread_safe)
  return jobs
end

---@param jobs clua.ProbeJob[]
local function release(jobs)
  for _, job in ipairs(jobs) do
    core.close(job.program)
    core.close(job.context)
  end
end

---@param devices clua.Device[]
---@param wanted clua.InventoryOptions
---@return clua.DeviceProbe[] probes
---@return table? null_platform
return function(devices, wanted)
  local probes, first_jobs = {}, {}
  for first = 1, (wanted.kernel_probe or wanted.image_formats) and #devices or 0, core.COMPILE_BATCH do
    local jobs = compile_batch(devices, first)
    for _, job in ipairs(jobs) do
      probes[#probes + 1] = {
        kernel_probe = wanted.kernel_probe and kernel_probe(job) or nil,
        image_formats = wanted.image_formats and image_formats(job) or nil,
      }
    end
    -- The default platform's devices come first, and further contexts are cheaper while one is open.
    if first == 1 then
      first_jobs = jobs
    else
      release(jobs)
    end
  end
  local null_platform = wanted.null_platform and require("clua.live.null_platform")(first_jobs, wanted) or nil
  release(first_jobs)
  return probes, null_platform
end
