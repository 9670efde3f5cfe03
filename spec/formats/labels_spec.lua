-- The formats for monitoring and scheduling.
local awkward = require "spec.support.awkward"
local random_machine = require "spec.support.random_machine"
local scripted = require "spec.support.scripted"

local card, dump = awkward.card, awkward.dump

local REFUSAL = "CL_DEVICE_MAX_COMPUTE_UNITS: CL_OUT_OF_RESOURCES"

local function refusing_to_list()
  return scripted.machine { { faults = { { call = "clGetDeviceIDs", action = "refuse", code = -6 } } }, {} }
end

describe("prometheus", function()
  local function samples(machine, ...)
    local found = {}
    for series, value in dump(machine, "--format", "prometheus", ...).stdout:gmatch "\n(clua_[^\n]*) (%S+)" do
      assert.is_nil(found[series])
      found[series] = value
    end
    return found
  end

  it("keeps twins apart, counts a duplicate whose original is left out, and gives a failure no value", function()
    assert.same({
      clua_success = "1",
      ['clua_devices{type="accelerator"}'] = "0",
      ['clua_devices{type="cpu"}'] = "0",
      ['clua_devices{type="gpu"}'] = "3",
      ['clua_device_info{index="0:1"}'] = "1",
      ['clua_device_info{index="0:2"}'] = "1",
      ['clua_device_info{index="1:0",duplicate_of="0:0"}'] = "1",
      ['clua_device_max_compute_units{index="0:1"}'] = "16",
      ['clua_device_max_compute_units{index="1:0",duplicate_of="0:0"}'] = "16",
      ['clua_device_query_failed{index="0:2",field="max_compute_units",error="' .. REFUSAL .. '"}'] = "1",
    }, samples(awkward.machine(), "--fields", "max_compute_units", "--where", 'index ~= "0:0"'))
  end)

  it("counts a duplicate once", function()
    assert.equal("3", samples(awkward.machine())['clua_devices{type="gpu"}'])
  end)

  it("uses base units", function()
    local found = samples(awkward.of { {} }, "--fields", "all")
    assert.equal(
      "1500000000",
      found['clua_device_max_clock_frequency_hertz{host="' .. require("clua").host() .. '",index="0:0"}']
    )
    found = samples(awkward.of { {} }, "--fields", "address_bits,profiling_timer_resolution,fp16")
    assert.equal("8", found['clua_device_address_bytes{index="0:0"}'])
    assert.equal(1e-6, tonumber(found['clua_device_profiling_timer_resolution_seconds{index="0:0"}']))
    assert.equal("0", found['clua_device_fp16{index="0:0"}'])
  end)

  it("has no success after a crash or a refusal to list", function()
    assert.equal("0", samples(refusing_to_list()).clua_success)
    assert.equal(
      "0",
      samples(scripted.machine { { faults = { { call = "load", action = "crash" } } }, {} }).clua_success
    )
  end)
end)

describe("nfd", function()
  local function labels(machine, ...)
    local result, found = dump(machine, "--format", "nfd", ...), {}
    assert.is_true(#result.stdout <= 65536)
    for line in result.stdout:gmatch "[^\n]+" do
      local name, value = line:match "^opencl%.feature%.node%.kubernetes%.io/([%w._-]+)=([%w._-]*)$"
      for _, word in ipairs { assert(name, line), value } do
        assert.is_true(#word <= 63 and not word:find "^%W" and not word:find "%W$", line)
      end
      assert.is_nil(found[name])
      found[name] = value
    end
    return found
  end

  it("writes only valid labels, for any field", function()
    assert.equal("Twin-GPU-it-s-b-x-b-a-id-31m", labels(awkward.machine())["device.0-0.name"])
    for seed = 1, 5 do
      local machine = random_machine.new(seed, { platforms = 1, devices = 1, refusals = 5, extensions = 30 })
      assert.equal("true", labels(machine, "--fields", "all").success)
    end
  end)

  it("says of a type only what holds for all its devices", function()
    local small = { CL_DEVICE_GLOBAL_MEM_SIZE = 1 << 30, CL_DEVICE_EXTENSIONS = "cl_khr_pci_bus_info" }
    local found =
      labels(awkward.of { card("A", 1), card("B", 2, small) }, "--fields", "name,global_mem_size,fp64,extensions")
    for name in pairs(found) do
      found[name] = name:find "^gpu" and found[name] or nil
    end
    local expected =
      { ["gpu.count"] = "2", ["gpu.global_mem_size"] = "1073741824", ["gpu.extensions.cl_khr_pci_bus_info"] = "true" }
    assert.same(expected, found)
  end)

  it("counts a duplicate once, and has no value where a query failed", function()
    local found = labels(awkward.machine())
    assert.same({ "3", "0-0" }, { found["gpu.count"], found["device.1-0.duplicate_of"] })
    assert.same({ nil, "true" }, { found["gpu.max_compute_units"], found["gpu.max_compute_units.failed"] })
    assert.equal("8589934592", found["gpu.global_mem_size"])
    assert.equal("1", labels(awkward.machine(), "-d", "1:0")["gpu.count"])
    assert.equal("false", labels(refusing_to_list()).success)
  end)

  it("keeps long values distinct", function()
    local found = labels(awkward.of { card(("x"):rep(70) .. "a", 1), card(("x"):rep(70) .. "b", 2) })
    assert.not_equal(found["device.0-0.name"], found["device.0-1.name"])
  end)

  it("keeps the summary when the devices would not fit", function()
    local cards = {}
    for position = 1, 150 do
      cards[position] = {}
    end
    local found = labels(awkward.of(cards))
    assert.same({ "150", "true" }, { found["gpu.count"], found.summary_only })
  end)
end)
