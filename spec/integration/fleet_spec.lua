-- Runs the recipes of docs/fleets.md on three nodes, of which the last has an older driver.
local docs = require "spec.support.docs"
local scripted = require "spec.support.scripted"
local shell = require "spec.support.shell"

local page = docs.page "docs/fleets.md"

local function vendors_of(node)
  local info = { CL_DRIVER_VERSION = node == 3 and "535.1" or "550.2" }
  return scripted.devices({ info, info }).folder
end

local function assert_odd_node_found(result, folder)
  assert.matches("3 machines in 2 groups.*\n    driver_version: 550.2 %-> 535.1\n$", result.stdout .. result.stderr)
  assert.equal(1, result.status)
  local query = docs.run(page:block("Queries over a fleet", "sh"), { cwd = folder })
  assert.equal(2, select(2, query.stdout:gsub("Scripted GPU +535.1\n", "")), query.stderr)
end

local SLURM_CONF = [[
ClusterName=spec
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
AuthInfo=socket=ROOT/munge.socket
StateSaveLocation=ROOT/state
SlurmdSpoolDir=ROOT/spool-%n
SlurmctldPidFile=ROOT/slurmctld.pid
SlurmdPidFile=ROOT/slurmd-%n.pid
SlurmctldLogFile=ROOT/slurmctld.log
SlurmdLogFile=ROOT/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
TaskProlog=ROOT/prolog
NodeName=node[1-3] NodeAddr=127.0.0.1 Port=[7001-7003] CPUs=1
PartitionName=all Nodes=ALL Default=YES
]]

-- The cluster has namespaces of its own: nothing outside can reach it, and its daemons end with this script.
local CLUSTER = [[
hostname head
ip link set lo up
# Slurm resolves no address on a machine that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
mkdir state spool-node1 spool-node2 spool-node3
chmod +x prolog
mungekey --keyfile=munge.key
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
  --seed-file="$PWD/munge.seed" --log-file="$PWD/munge.log" --origin=127.0.0.1
slurmctld -i
for node in node1 node2 node3; do
  unshare --uts sh -c "hostname $node; slurmd -N $node"
done
for _ in $(seq 300); do
  [ "$(sinfo --noheader --states=idle --responding --format=%D)" = 3 ] && exec sh -e recipe
  sleep 0.1
done
tail ./*.log >&2
exit 99
]]

describe("a fleet is collected", function()
  it("with Slurm's srun", function()
    if shell.run({ "id", "-u" }).stdout ~= "0\n" then
      return pending "Slurm's daemons need root"
    end
    local root = shell.tempdir()
    shell.write(root .. "/slurm.conf", (SLURM_CONF:gsub("ROOT", root)))
    shell.write(root .. "/prolog", ('#!/bin/sh\necho "export OCL_ICD_VENDORS=%s/$SLURMD_NODENAME"\n'):format(root))
    for node = 1, 3 do
      assert(require("lfs").link(vendors_of(node), root .. "/node" .. node, true))
    end
    shell.write(root .. "/recipe", page:block("Collecting with Slurm", "sh"))
    shell.write(root .. "/cluster", CLUSTER)
    local result = docs.run("exec unshare --net --uts --pid --mount-proc --kill-child sh -e cluster", {
      cwd = root,
      env = { SLURM_CONF = root .. "/slurm.conf", PATH = os.getenv "PATH" .. ":/usr/sbin" },
    })
    assert_odd_node_found(result, root)
    assert.matches("the majority: node[1-2]\n", result.stdout, 1, true)
    assert.matches("1 machine: node3\n", result.stdout, 1, true)
  end)

  it("with Ansible", function()
    local root, hosts = shell.tempdir(), {}
    for node = 1, 3 do
      local python = ("env OCL_ICD_VENDORS=%s /usr/bin/python3"):format(vendors_of(node))
      hosts[node] = ("node%d ansible_connection=local ansible_python_interpreter='/usr/bin/%s'\n"):format(node, python)
    end
    shell.write(root .. "/hosts", table.concat(hosts))
    shell.write(root .. "/snapshots.yml", page:block("Collecting with Ansible", "yaml"))
    local env = { HOME = root, ANSIBLE_REMOTE_TMP = root .. "/remote", LC_ALL = "C.UTF-8" }
    assert_odd_node_found(docs.run(page:block("Collecting with Ansible", "sh"), { cwd = root, env = env }), root)
  end)
end)
