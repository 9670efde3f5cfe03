-- The scripted driver itself, seen through clinfo so that no fault of clua can hide one of its own.
local random_machine = require "spec.support.random_machine"
local scripted = require "spec.support.scripted"
local shell = require "spec.support.shell"

local function clinfo(machine, ...)
  return shell.run({ "clinfo", ... }, { env = machine.env, timeout = 5 })
end

local function with_fault(fault)
  return scripted.machine { { faults = { fault } } }
end

describe("the scripted driver", function()
  it("answers from its description, and by default refuses nothing", function()
    local report = clinfo(scripted.devices { { CL_DEVICE_NAME = "Y", CL_DEVICE_GLOBAL_MEM_SIZE = 3 << 30 } }).stdout
    assert.matches("Device Name +Y\n", report)
    assert.matches("3221225472 (3GiB)", report, 1, true)
    assert.not_matches(": error", report)
  end)

  it("acts as several drivers at once", function()
    local machine = scripted.machine { random_machine.driver(1, { platforms = 2 }), {} }
    assert.matches("^Number of platforms +3\n", clinfo(machine).stdout)
  end)

  it("refuses one query of one device", function()
    local fault = { call = "clGetDeviceInfo", query = "CL_DEVICE_NAME", device = 1, action = "refuse", code = -5 }
    local report = clinfo(scripted.devices { {}, {}, faults = { fault } }, "-l").stdout
    assert.matches("#0: Scripted GPU\n.*#1: <.*error %-5>", report)
  end)

  it("crashes, aborts and exits", function()
    assert.equal(128 + 11, clinfo(with_fault { call = "load", action = "crash" }).status)
    assert.equal(128 + 6, clinfo(with_fault { call = "clBuildProgram", action = "abort" }).status)
    assert.equal(7, clinfo(with_fault { call = "clGetDeviceIDs", action = "exit", status = 7 }).status)
  end)

  it("hangs", function()
    local machine = with_fault { call = "unload", action = "hang" }
    assert.equal(128 + 9, shell.run({ "clinfo" }, { env = machine.env, timeout = 0.2 }).status)
  end)

  it("aborts only beside another driver", function()
    local a = { name = "a", faults = { { call = "load", action = "abort", with = "b" } } }
    local b = { name = "b", faults = { { call = "load", action = "abort", with = "a" } } }
    assert.equal(0, clinfo(scripted.machine { a }).status)
    assert.equal(128 + 6, clinfo(scripted.machine { a, b }).status)
  end)

  it("traces its calls and counts live objects", function()
    local machine = scripted.machine { { name = "a" }, trace = true }
    clinfo(machine)
    local first = machine:trace()[1]
    assert.same({ "a", "load" }, { first.driver, first.call })
    assert.same({}, machine:trace())
    assert.same({ contexts = 0, sub_devices = 0, programs = 0, kernels = 0 }, machine:live())
  end)
end)
