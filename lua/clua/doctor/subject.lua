--- The side of a trial that runs in the child process, and loads drivers.
local linker = require "clua.core.linker"

local subject = {}

local FIELDS = { "name", "type", "vendor_id", "pci", "uuid", "duplicate_of" }

---@return clua.TriedPlatform[]
---@return clua.Loader?
local function list_platforms()
  local fields = { "platform.name", "platform.library", table.unpack(FIELDS) }
  local inventory = require("clua").inventory { fields = fields, loader = true }
  local platforms, ailments, health = {}, {}, require("clua.filter").test(require "clua.health")
  for _, device in ipairs(require("clua").devices() or {}) do
    ailments[device.index] = select(2, health:explain(device))
  end
  for position, entry in ipairs(inventory.platforms) do
    local devices = {}
    for i, device in ipairs(entry.devices) do
      devices[i] = { index = device.index, ailment = ailments[device.index] }
      for _, field in ipairs(FIELDS) do
        devices[i][field] = device[field]
      end
    end
    local refusal = entry.devices_error and entry.devices_error.message
    platforms[position] = { name = entry.name or "", library = entry.library, devices = devices, refusal = refusal }
  end
  return platforms, inventory.loader
end

local trials = {}

--- Only finds the library.
---@param library string
---@return table
function trials.locate(library)
  local path, reason = linker.load(library)
  return { path = path, load_error = not path and reason or nil }
end

--- What an application sees, and the files behind the registered names.
---@param ... string
---@return table
function trials.together(...)
  local platforms, loader = list_platforms()
  local paths = {}
  for position, library in ipairs { ... } do
    paths[position] = require("clua.core.process").isLoaded(library) and linker.load(library) or false
  end
  return { platforms = platforms, loader = loader, paths = paths }
end

---@param library string
---@param is_eager boolean the loader binds all symbols at once
---@param use_loader boolean
---@param ... string variables to unset
---@return table
function trials.alone(library, is_eager, use_loader, ...)
  for _, name in ipairs { ... } do
    linker.unsetVariable(name)
  end
  local path, detail = linker.load(library, is_eager)
  if not path then
    return { load_error = detail }
  elseif not detail and (require("clua.files").realPath(path) or path):find "/libOpenCL%.so[^/]*$" then
    return { path = path, is_loader = true }
  end
  local offered, code = linker.countPlatforms(library)
  return { path = path, offered = offered, code = code, platforms = offered and use_loader and list_platforms() or nil }
end

--- Loads all the libraries and then starts them, as ocl-icd does.
---@param ... string
---@return table
function trials.start(...)
  for _, step in ipairs { linker.load, linker.countPlatforms } do
    for _, library in ipairs { ... } do
      step(library)
    end
  end
  return {}
end

---@param name string
---@param ... string|boolean
function subject.run(name, ...)
  io.write(require("clua.json").encode(require("clua.snapshot.values").storeData(trials[name](...))))
end

return subject
