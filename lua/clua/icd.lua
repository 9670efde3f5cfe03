--- Which drivers the loader would load, read from the same files and variables.
local files = require "clua.files"
local process = require "clua.core.process"

local icd = {}

---@class clua.Registration
---@field file? string the .icd file, unless a variable names the library itself
---@field library? string nil when the file cannot be read

--- Variables that steer the loader or a driver, by the start of their names.
-- stylua: ignore
local VARIABLE_PREFIXES = {
  "OCL_ICD_", "OPENCL_", "POCL_", "RUSTICL_", "OCLGRIND_", "LP_", "GALLIUM_", "MESA_", "CLOVER_", "DRI_PRIME",
  "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_MPS_", "NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES",
  "ROCR_", "HIP_VISIBLE_DEVICES", "HSA_", "ROC_ENABLE_", "GPU_DEVICE_ORDINAL", "GPU_MAX_", "GPU_SINGLE_ALLOC_",
  "GPU_FORCE_64BIT_PTR", "ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY", "NEOReadDebugKeys", "CL_CONFIG_",
  "CL_CONTEXT_EMULATOR_", "LD_LIBRARY_PATH", "LD_PRELOAD",
}

---@return table<string, string>
function icd.variables()
  local by_start, relevant = {}, {}
  for _, prefix in ipairs(VARIABLE_PREFIXES) do
    by_start[prefix:sub(1, 3)] = true
  end
  for name, value in pairs(process.environment()) do
    for _, prefix in ipairs(by_start[name:sub(1, 3)] and VARIABLE_PREFIXES or {}) do
      relevant[name] = name:sub(1, #prefix) == prefix and value or relevant[name]
    end
  end
  return relevant
end

---@param path string
---@return clua.Registration
local function read_registration(path)
  local content = files.read(path)
  return { file = path, library = content and content:gsub("\n$", "") }
end

---@param value string?
---@return string?
local function unless_empty(value)
  return value ~= "" and value or nil
end

---@return clua.Registration[]
function icd.registrations()
  local environment, found = process.environment(), {}
  for library in (environment.OCL_ICD_FILENAMES or ""):gmatch "[^:]+" do
    found[#found + 1] = { library = library }
  end
  local default_folder = unless_empty(environment.OPENCL_VENDOR_PATH) or "/etc/OpenCL/vendors"
  local vendors = unless_empty(environment.OCL_ICD_VENDORS) or default_folder
  if files.isFolder(vendors) then
    for _, name in ipairs(files.list(vendors) or {}) do
      found[#found + 1] = name:find "%.icd$" and read_registration(vendors .. "/" .. name) or nil
    end
  elseif vendors:find "%.icd$" then
    local in_folder = not vendors:find "/" and files.status(default_folder .. "/" .. vendors)
    found[#found + 1] = read_registration(in_folder and default_folder .. "/" .. vendors or vendors)
  elseif vendors ~= default_folder then
    found[#found + 1] = { library = vendors }
  end
  return found
end

--- The registered libraries, each once.
---@return string[]
function icd.libraries()
  local libraries, seen = {}, {}
  for _, registration in ipairs(icd.registrations()) do
    local library = unless_empty(registration.library)
    if library and not seen[library] and not library:find "\0" then
      libraries[#libraries + 1], seen[library] = library, true
    end
  end
  return libraries
end

--- The variables under which ocl-icd and Khronos's loader both load one library and no other.
---@param library string
---@return table<string, string>
function icd.alone(library)
  return {
    OCL_ICD_VENDORS = library,
    OCL_ICD_FILENAMES = library,
    -- To sort, ocl-icd lists devices while it loads, and a crash there would cost the platform too.
    OCL_ICD_PLATFORM_SORT = "none",
    OCL_ICD_DEFAULT_PLATFORM = "0",
    [require("clua.live").ALONE_VARIABLE] = library,
  }
end

return icd
