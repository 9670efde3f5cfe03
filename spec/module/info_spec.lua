local cl = require "clua"
local script = require "spec.support.script"
local scripted = require "spec.support.scripted"
local shell = require "spec.support.shell"

describe("getInfo", function()
  local machine = scripted.devices {
    { CL_DEVICE_NAME = "  Padded  ", CL_DEVICE_MAX_SAMPLERS = scripted.refuse(-5), [0x7777] = scripted.raw "a\0b" },
  }

  it("gives the specification's values", function()
    assert.same({ "  Padded  ", 4, 8 << 30, true, { 1024, 1024, 64 }, 3 << 22 }, {
      script.value(
        machine,
        [[
        return device:getInfo(cl.CL_DEVICE_NAME), device:getInfo(cl.CL_DEVICE_TYPE),
          device:getInfo(cl.CL_DEVICE_GLOBAL_MEM_SIZE), device:getInfo(cl.CL_DEVICE_AVAILABLE),
          device:getInfo(cl.CL_DEVICE_MAX_WORK_ITEM_SIZES), device:getInfo(cl.CL_DEVICE_NUMERIC_VERSION)]]
      ),
    })
  end)

  it("takes a name, an alias, and OpenCL's spelling of the method", function()
    assert.same({ 16, { 1024, 1024, 64 }, "Scripted Platform" }, {
      script.value(
        machine,
        [[
        return device:getDeviceInfo "CL_DEVICE_MAX_COMPUTE_UNITS", device:getInfo "CL_DEVICE_MAX_WORK_GROUP_SIZES",
          platform:getPlatformInfo(cl.CL_PLATFORM_NAME)]]
      ),
    })
  end)

  it("gives the same object for the same handle, and false for no handle", function()
    assert.same({ true, true, false }, {
      script.value(
        machine,
        [[
        collectgarbage()
        return device:getInfo(cl.CL_DEVICE_PLATFORM) == platform,
          platform:getDeviceIDs(cl.CL_DEVICE_TYPE_GPU)[1] == device, device:getInfo(cl.CL_DEVICE_PARENT_DEVICE)]]
      ),
    })
  end)

  it("gives raw bytes for a number that the table lacks", function()
    assert.equal("a\0b", script.value(machine, "return device:getInfo(0x7777)"))
  end)

  it("returns a refusal as nil, message and code", function()
    local value, message, code = script.value(machine, "return device:getInfo(cl.CL_DEVICE_MAX_SAMPLERS)")
    assert.is_nil(value)
    assert.same({ "CL_DEVICE_MAX_SAMPLERS: CL_OUT_OF_RESOURCES", cl.CL_OUT_OF_RESOURCES }, { message, code })
  end)

  it("never cuts a long answer", function()
    local long = ("cl_x "):rep(200000)
    local big = scripted.devices { { CL_DEVICE_EXTENSIONS = long } }
    assert.equal(#long, script.value(big, "return #device:getInfo(cl.CL_DEVICE_EXTENSIONS)"))
  end)

  it("never gives a negative size, and keeps the exact one for reports", function()
    local huge = scripted.devices { { CL_DEVICE_GLOBAL_MEM_SIZE = scripted.raw(("\xFF"):rep(8)) } }
    assert.same({ true, true, "18446744073709551615" }, {
      script.value(
        huge,
        [[
        return device:getInfo(cl.CL_DEVICE_GLOBAL_MEM_SIZE) == 2^64, device.global_mem_size == 2^64,
          tostring(cl.inventory{ fields = { "global_mem_size" } }.devices[1].global_mem_size)]]
      ),
    })
  end)

  for code, message in pairs {
    ["platform:getInfo(cl.CL_DEVICE_NAME)"] = "CL_DEVICE_NAME is a device query, and this is a platform",
    ["device:getInfo 'CL_DEVICE_NMAE'"] = "did you mean 'CL_DEVICE_NAME'",
    ["device:getInfo(cl.CL_DEVICE_NMAE)"] = "unknown constant 'CL_DEVICE_NMAE' (did you mean 'CL_DEVICE_NAME'?)",
    ["device:getInfo()"] = "query constant or name expected, got nil",
    ["device:getInfo(-1)"] = "query constant or name expected, got -1",
    ["device:getInfo(1.5)"] = "query constant or name expected, got 1.5",
    ["device.getInfo(cl.CL_DEVICE_NAME)"] = "platform, device or context expected, got number",
    ["device.getInfo(io.stdout, cl.CL_DEVICE_NAME)"] = "platform, device or context expected, got userdata",
    ["platform.getDeviceIDs(device)"] = "platform expected, got device",
    ["platform:getDeviceIDs 'gpu'"] = "a CL constant expected, got string",
    ["device:has(1)"] = "string expected, got number",
    ["return device.nmae"] = "unknown device field 'nmae' (did you mean 'name'?)",
    ["cl.devices(1)"] = "an expression or a function expected",
    ["cl.createContext(nil, {})"] = "at least one device",
    ["cl.createContext(nil, { platform })"] = "device expected, got platform",
    ["cl.createContext({ cl.CL_CONTEXT_PLATFORM, 1234 }, { device })"] = "platform expected, got number",
    ["cl.createContext({ [cl.CL_CONTEXT_PLATFORM] = platform }, { device })"] = "bad context properties",
    ["cl.createContextFromType(nil)"] = "a CL constant expected, got nil",
    ["device:createSubDevices {}"] = "bad partition",
    ["cl.version(3.10)"] = "quote it",
    ["cl.inventory 'gpu'"] = "a table such as",
    ["cl.inventory { queries = { cl.CL_DEVICE_NAME } }"] = "bad queries (a list of strings expected)",
    ["cl.inventory { indexes = '0:0' }"] = "bad indexes",
    ["cl.format(cl.inventory(), 'csv', { fields = 'name' })"] = "bad fields",
    ["cl.format(cl.inventory { fields = { 'name' } }, 'prometheus')"] = "needs the field type",
    ["cl.format(cl.inventory { fields = { 'name' } }, 'human')"] = "needs queries",
    ["cl.inventory { feilds = true }"] = "did you mean 'fields'",
  } do
    it("raises for " .. code, function()
      assert.matches(message, script.failure(machine, code), 1, true)
    end)
  end
end)

describe("a machine with nothing", function()
  it("has no platforms and no devices", function()
    assert.same({ {}, {} }, { script.value(scripted.machine {}, "return cl.getPlatformIDs(), cl.devices()") })
  end)

  it("raises a clear error when the loader cannot be opened, and needs none for the rest", function()
    local folder = shell.tempdir()
    shell.write(folder .. "/libOpenCL.so.1", "not a library")
    local broken = { env = { LD_LIBRARY_PATH = folder } }
    assert.matches("no OpenCL loader", script.failure(broken, "cl.getPlatformIDs()"))
    assert.matches("no OpenCL loader", script.failure(broken, "cl.createContextFromType(nil, cl.CL_DEVICE_TYPE_GPU)"))
    assert.is_true(script.value(broken, [[return cl.version "1000.1" > cl.version "535.104"]]))
  end)
end)
