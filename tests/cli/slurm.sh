#!/bin/sh
# Submits a batch job to a Slurm cluster of two nodes with two cores each, and waits for it. The
# nodes are the two hosts of hosts.sh, under which this must run:
#
#     hosts.sh STATE slurm.sh STATE SBATCH_ARGUMENT...
#
# STATE/job.log gets the job's output. The exit status is 0 if the job's is.
set -eu
state=$1
shift
export SLURM_CONF="$state/slurm.conf" PATH="$PATH:/usr/sbin"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=node1(10.77.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation=$state/saved
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/%n.pid
SlurmdSpoolDir=$state/%n
NodeName=node[1-2] NodeAddr=10.77.0.[1-2] CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
# No control group is used, but slurmd stops if it has to guess their version and sees none.
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"

# Each daemon gets its node's name, and a process namespace that takes all it started with it.
cat >"$state/on" <<'END'
#!/bin/sh
exec unshare --uts --pid --fork --mount-proc --kill-child sh -c 'hostname "$0" && exec "$@"' "$@"
END
chmod +x "$state/on"
"$state/on" node1 true || exit 77
mkdir "$state/saved" "$state/node1" "$state/node2"
"$state/on" node1 slurmctld -D >"$state/slurmctld.log" 2>&1 &
daemons=$!
trap 'kill -KILL $daemons 2>/dev/null || true' EXIT
trap 'exit 1' HUP INT TERM
until scontrol ping 2>/dev/null | grep -q UP; do sleep 0.1; done
"$state/on" node1 slurmd -D >"$state/node1.log" 2>&1 &
daemons="$daemons $!"
"$state/ssh" node2 exec "'$state/on'" node2 slurmd -D >"$state/node2.log" 2>&1 &
daemons="$daemons $!"
until [ "$(sinfo --noheader --states=idle --format=%D)" = 2 ]; do sleep 0.1; done

sbatch --output="$state/job.log" "$@"
while [ -n "$(squeue --noheader)" ]; do sleep 0.1; done
scontrol show job | grep -q JobState=COMPLETED
