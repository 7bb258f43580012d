"""A real Slurm on this machine: a controller and two nodes, each with its own host name and a pretend GPU."""

import os
import shlex
from collections.abc import Mapping

from sandbox import Sandbox, run, wait_for

NODE_CPUS = 4
MAX_ARRAY_SIZE = 4

SETTINGS = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog={folder}/prolog
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=512
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MaxArraySize={max_array_size}
MessageTimeout=60
OverTimeLimit=1
SlurmdParameters=config_overrides
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
GresTypes=gpu
NodeName=DEFAULT CPUs={cpus} RealMemory=4096 Gres=gpu:1
NodeName=n1 NodeAddr=127.0.0.1 Port=6821
NodeName=n2 NodeAddr=127.0.0.1 Port=6822
PartitionName=main Nodes=n1,n2 Default=YES
PartitionName=closed Nodes=n1,n2 State=DOWN
"""


class Slurm:
    """From its making, `sbatch` and the rest speak to it. Jobs in the partition `closed` stay pending."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._folder = sandbox.folder / "slurm"
        self._folder.mkdir()
        settings = SETTINGS.format(folder=self._folder, cpus=NODE_CPUS, max_array_size=MAX_ARRAY_SIZE)
        (self._folder / "slurm.conf").write_text(settings)
        (self._folder / "gres.conf").write_text("Name=gpu File=/dev/null\n")
        (self._folder / "hosts").write_text("127.0.0.1 localhost n1 n2\n")
        self.give_jobs({})
        for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_", "SQUEUE_", "SCANCEL_"))]:
            del os.environ[name]
        os.environ["SLURM_CONF"] = str(self._folder / "slurm.conf")
        sandbox.start("slurmctld", "/usr/sbin/slurmctld", "-D", "-c")
        wait_for("Slurm's controller", lambda: run("ss", "-Hltn", "sport = 6817").stdout)
        for node in ("n1", "n2"):
            start = 'hostname "$0" && mount --bind slurm/hosts /etc/hosts && exec /usr/sbin/slurmd -D -N "$0"'
            sandbox.start(node, "unshare", "--uts", "--mount", "sh", "-c", start, node)
        wait_for("two idle nodes", lambda: run("sinfo", "-hN", "-p", "main", "-o", "%T").stdout.split() == ["idle"] * 2)

    def give_jobs(self, environment: Mapping[str, str]) -> None:
        """Sets variables in the jobs that start from now on, as a site's task prolog does."""
        lines = [f"echo {shlex.quote(f'export {name}={value}')}\n" for name, value in environment.items()]
        (self._folder / "prolog").write_text("#!/bin/sh\n" + "".join(lines))
        (self._folder / "prolog").chmod(0o755)

    def jobs(self, states: str = "all") -> dict[str, str]:
        """The state of each job by its id. Slurm remembers one that has ended for five minutes."""
        lines = run("squeue", "--noheader", "--array", f"--states={states}", "--format=%i %T").stdout.splitlines()
        return dict(line.split() for line in lines)

    def active_jobs(self) -> dict[str, str]:
        return self.jobs("pending,configuring,running,completing")

    def close(self) -> None:
        """Jobs outlive their node's daemon, so they go first."""
        if active := self.active_jobs():
            run("scancel", *active, status=None)
        wait_for("the last jobs to end", lambda: not self.active_jobs())
