-- What real drivers are known to do, and where clinfo reports it wrongly.
local cl = require "clua"
local clinfo = require "spec.support.clinfo"
local dkjson = require "dkjson"
local scripted = require "spec.support.scripted"
local shell = require "spec.support.shell"

local function raw_values(machine, flags)
  local values = {}
  for key, value in clinfo.ours(machine, "--raw " .. (flags or "")):gmatch "%] +(CL_%S+) +([^\n]*)" do
    values[key] = value
  end
  return values
end

local function first_device(machine, flags)
  local text = clinfo.ours(machine, "--json " .. (flags or ""))
  local report, stop, message = dkjson.decode(text, 1, dkjson.null)
  assert.equal("\n", text:sub(stop), message)
  return report.devices[1].online[1]
end

local function on_query(query, fault)
  fault.call, fault.query = "clGetDeviceInfo", query
  return fault
end

describe("dump", function()
  it("takes size 0 for an empty value, and does not fetch it", function()
    local machine = scripted.devices {
      { CL_DEVICE_BUILT_IN_KERNELS = scripted.raw "" },
      faults = {
        on_query("CL_DEVICE_BUILT_IN_KERNELS", { action = "crash", phase = "fetch" }),
        on_query("CL_DEVICE_ILS_WITH_VERSION", { action = "refuse", phase = "fetch" }),
      },
    }
    local device = first_device(machine)
    assert.same({ "", {} }, { device.CL_DEVICE_BUILT_IN_KERNELS, device.CL_DEVICE_ILS_WITH_VERSION })
  end)

  it("decodes by the size that came", function()
    local values = raw_values(scripted.devices {
      {
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES = scripted.raw(("I4"):pack(1)),
        CL_DEVICE_MAX_COMPUTE_UNITS = scripted.raw(("I8"):pack(7)),
        CL_DEVICE_PARTITION_PROPERTIES = scripted.raw(("I4"):pack(0x1086)),
      },
    })
    assert.equal("CL_DEVICE_QUEUE_SUPPORTED", values.CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES)
    assert.equal("7", values.CL_DEVICE_MAX_COMPUTE_UNITS)
    assert.equal("CL_DEVICE_PARTITION_EQUALLY", values.CL_DEVICE_PARTITION_PROPERTIES)
  end)

  it("ignores the outputs of a failed call, and refuses a huge size", function()
    local values = raw_values(scripted.devices {
      {},
      faults = {
        on_query("CL_DEVICE_VENDOR", { action = "refuse", code = -5, garbage = true }),
        on_query("CL_DEVICE_MAX_COMPUTE_UNITS", { action = "refuse", code = -6, garbage = true }),
        on_query("CL_DEVICE_PROFILE", { action = "size", size = 1 << 40 }),
      },
    })
    assert.equal("<CL_DEVICE_VENDOR: CL_OUT_OF_RESOURCES : error -5>", values.CL_DEVICE_VENDOR)
    assert.matches("CL_OUT_OF_HOST_MEMORY", values.CL_DEVICE_MAX_COMPUTE_UNITS)
    assert.matches("error " .. cl.CLUA_BAD_ANSWER, values.CL_DEVICE_PROFILE, 1, true)
  end)

  it("names the error of an advertised query, and goes on", function()
    local report = clinfo.ours(scripted.devices { { CL_DEVICE_EXTENSIONS = "cl_khr_semaphore" } })
    assert.matches(
      "Semaphore types +<CL_DEVICE_SEMAPHORE_TYPES_KHR: CL_INVALID_VALUE : error %-30>\n  Global memory size",
      report
    )
  end)

  it("does not show a LUID that is not valid", function()
    local info =
      { CL_DEVICE_EXTENSIONS = "cl_khr_device_uuid", CL_DEVICE_LUID_VALID = false, CL_DEVICE_LUID = "mics\0\0\0\0" }
    local machine = scripted.devices { info }
    assert.matches("\n  Device LUID +%(n/a%)\n", clinfo.ours(machine))
    assert.equal("(n/a)", raw_values(machine).CL_DEVICE_LUID_KHR)
    assert.equal(dkjson.null, first_device(machine).CL_DEVICE_LUID_KHR)
  end)

  it("takes both ways of having no devices for an empty list", function()
    for _, faults in ipairs { {}, { { call = "clGetDeviceIDs", action = "size", size = 0 } } } do
      local machine = scripted.machine { { platforms = { { devices = {} } }, faults = faults } }
      assert.matches("\nNumber of devices +0\n", clinfo.ours(machine))
    end
  end)

  it("cuts text at its first NUL, and matches extensions as whole words", function()
    local extensions = ("cl_some_padding "):rep(20000) .. "cl_khr_fp16_not cl_khr_fp64"
    local info = { CL_DEVICE_NAME = scripted.raw "Name\0\0junk\0", CL_DEVICE_EXTENSIONS = extensions }
    local device = first_device(scripted.devices { info })
    assert.same({ "Name", extensions }, { device.CL_DEVICE_NAME, device.CL_DEVICE_EXTENSIONS })
    assert.is_nil(device.CL_DEVICE_HALF_FP_CONFIG)
    assert.equal(0x3F, device.CL_DEVICE_DOUBLE_FP_CONFIG.raw)
  end)

  it("keeps and shows unknown bits", function()
    local machine = scripted.devices { { CL_DEVICE_TYPE = 3 | 1 << 63, CL_DEVICE_SINGLE_FP_CONFIG = 0x301 } }
    local report = clinfo.ours(machine)
    assert.matches("Device Type +CPU, Default, 0x8000000000000000\n", report)
    assert.matches("sqrt operations  No\n    Other bits +0x300\n", report)
    assert.equal("CL_FP_DENORM | 0x300", raw_values(machine).CL_DEVICE_SINGLE_FP_CONFIG)
    assert.matches('"raw" : 9223372036854775811,', clinfo.ours(machine, "--json"))
  end)

  it("shows AMD's bus number unsigned, and both figures of free memory", function()
    local values = raw_values(scripted.devices {
      {
        CL_DEVICE_EXTENSIONS = "cl_amd_device_attribute_query",
        CL_DEVICE_TOPOLOGY_AMD = { type = 1, bus = 0xC3 },
        CL_DEVICE_GLOBAL_FREE_MEMORY_AMD = { 5, 3 },
      },
      faults = { on_query("CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", { action = "size", size = 8, phase = "size" }) },
    })
    assert.equal("PCI-E, 0000:c3:00.0", values.CL_DEVICE_TOPOLOGY_AMD)
    assert.equal("5 3", values.CL_DEVICE_GLOBAL_FREE_MEMORY_AMD)
  end)

  it("writes valid JSON with peers, odd bytes and a driver that prints", function()
    local name = 'a"\\\n\27[2J\x7F\xFF'
    local info = {
      CL_DEVICE_NAME = name,
      CL_DEVICE_EXTENSIONS = "cl_amd_copy_buffer_p2p",
      CL_DEVICE_NUM_P2P_DEVICES_AMD = 1,
      CL_DEVICE_P2P_DEVICES_AMD = { 1 },
    }
    local faults = {
      { call = "clGetDeviceIDs", action = "print" },
      on_query("CL_DEVICE_P2P_DEVICES_AMD", { action = "refuse", phase = "size" }),
    }
    local machine = scripted.machine { { platforms = { { devices = { { info = info }, {} } }, {} }, faults = faults } }
    local device = first_device(machine)
    assert.same({ "0:1" }, device.CL_DEVICE_P2P_DEVICES_AMD)
    assert.equal(name:gsub("\xFF", "\u{FFFD}"), device.CL_DEVICE_NAME)
    assert.equal("Scripted GPU", first_device(machine, "-d 1:0").CL_DEVICE_NAME)
    for _, flags in ipairs { "", "--raw", "-l", "--json" } do
      assert.not_matches("[\0-\8\11-\31\x7F\xFF]", clinfo.ours(machine, flags))
    end
    assert.matches([[a"\\x0a\x1b[2J\x7f\xff]], clinfo.ours(machine, "-l"), 1, true)
  end)

  it("works with a loader that has few entry points and no symbol versions", function()
    local folder, machine = shell.tempdir(), scripted.machine { { name = "a" } }
    local built = shell.run { "cc", "-shared", "-fPIC", "-o", folder .. "/libOpenCL.so.1", "spec/clinfo/old_loader.c" }
    assert.equal(0, built.status, built.stderr)
    machine.env.LD_LIBRARY_PATH, machine.env.DRIVER = folder, machine.libraries.a
    local report = clinfo.ours(machine)
    assert.matches("Global memory size +8589934592", report)
    assert.matches("multiple %(kernel%) +%(n/a%)\n", report)
    assert.matches("CL_PLATFORM_NAME, %.%.%.%) +No platform\n", report)
    assert.matches("only supports OpenCL 1.0", report)
  end)

  it("names a failed build in its row, and keeps the log off standard output", function()
    local machine = scripted.devices {
      { CL_PROGRAM_BUILD_LOG = "fatal error: no libclc\n" },
      faults = { { call = "clBuildProgram", action = "refuse", code = -11 } },
    }
    local result = shell.run({ "clua", "dump" }, { env = machine.env })
    assert.matches("%(kernel%) +<clBuildProgram: CL_BUILD_PROGRAM_FAILURE : error %-11>\n", result.stdout)
    assert.not_matches("libclc", result.stdout)
    assert.matches("device 0:0: fatal error: no libclc", result.stderr)
  end)

  it("has the values that clinfo takes from the wrong place", function()
    local report = clinfo.ours(scripted.devices {
      {
        CL_DEVICE_EXTENSIONS = "cl_intel_planar_yuv cl_intel_command_queue_families cl_altera_device_temperature",
        CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL = 100,
        CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL = 200,
        CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL = { { name = "copy", properties = 3, capabilities = 0x100 } },
        CL_DEVICE_CORE_TEMPERATURE_ALTERA = -3,
      },
    })
    assert.matches("planar YUV image size +100x200 pixels\n", report)
    assert.matches(" Capabilities  transfer buffer\n", report)
    assert.matches("%(Altera%) +%-3 C\n", report)
  end)

  it("shows no partition for a root device that gives only the ending zero", function()
    assert.matches(
      "Made by partition +%(n/a%)\n",
      clinfo.ours(scripted.devices { { CL_DEVICE_PARTITION_TYPE = { 0 } } })
    )
  end)

  it("shows the preferred widths of an OpenCL 1.0 device that has no native ones", function()
    local info = { CL_DEVICE_VERSION = "OpenCL 1.0 old", CL_DEVICE_NATIVE_VECTOR_WIDTH_INT = scripted.refuse() }
    assert.matches("\n    int +1 / %? *\n", clinfo.ours(scripted.devices { info }))
  end)
end)
