"""A one-node SLURM with stand-in GPUs and no accounting database, in a network of its own."""

import os
import re
import shutil
import stat
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.conftest import run_process, unavailable
from tests.workflow.folder import wait_for

GPUS = 4
CONFIGURATION = {
    "slurm.conf": """
        ClusterName=test
        SlurmctldHost=localhost
        SlurmUser=root
        ReturnToService=2
        CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
        AuthInfo=socket={scratch}/munge.socket
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/none
        SlurmdParameters=config_overrides
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU_Memory
        GresTypes=gpu
        MinJobAge=3600
        KillWait=2
        StateSaveLocation={scratch}
        SlurmdSpoolDir={scratch}/spool
        SlurmctldPidFile={scratch}/slurmctld.pid
        SlurmdPidFile={scratch}/slurmd.pid
        NodeName=localhost CPUs=32 RealMemory=64000 Gres=gpu:fake:{gpus} Features=fast
        PartitionName=main Nodes=ALL Default=YES State=UP
        PartitionName=gpus Nodes=ALL State=UP
        PartitionName=cpus Nodes=ALL State=UP
    """,
    "gres.conf": "Name=gpu Type=fake File={scratch}/gpu[1-{gpus}]",
    # slurmd exits on finding no cgroup mount of the default kind, though it uses none.
    "cgroup.conf": "CgroupPlugin=cgroup/v1",
}


class Cluster:
    def __init__(self, namespace):
        self.prefix = ["ip", "netns", "exec", namespace]

    def call(self, *command):
        result = run_process(*self.prefix, *command)
        assert result.status == 0, result.err
        return result.out

    def jobs(self, folder):
        """What `scontrol` says of each job submitted from a folder, oldest first."""
        lines = self.call("scontrol", "show", "job", "--oneliner").splitlines()
        jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines]
        own = [job for job in jobs if job.get("WorkDir") == str(folder.path)]
        return sorted(own, key=lambda job: int(job["JobId"]))

    @contextmanager
    def daemon(self, log, *command):
        with log.open("a") as file:
            process = subprocess.Popen([*self.prefix, *command], stdout=file, stderr=file)
        try:
            yield process
        finally:
            process.terminate()
            process.wait()

    def empty_queue(self):
        if queued := self.call("squeue", "--noheader", "--format=%i").split():
            self.call("scancel", *queued)
        wait_for(lambda: not self.call("squeue", "--noheader"))


@contextmanager
def one_node_cluster():
    if os.geteuid() or not all(map(shutil.which, ("slurmctld", "slurmd", "munged", "ip"))):
        unavailable("a test cluster needs root, and Debian's slurm-wlm, munge and iproute2")
    name = f"geophys-test-{os.getpid()}"
    if (made := run_process("ip", "netns", "add", name)).status:
        unavailable(f"no network namespace for the test cluster: {made.err}")
    cluster = Cluster(name)
    with ExitStack() as stack:
        stack.callback(run_process, "ip", "netns", "delete", name)
        cluster.call("ip", "link", "set", "lo", "up")
        # With 127.0.0.1 alone, SLURM's name look-ups fail.
        cluster.call("ip", "address", "add", "127.0.0.2/8", "dev", "lo")

        # Short, because sockets live in it.
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        (scratch / "spool").mkdir()
        for number in range(1, GPUS + 1):
            os.mknod(scratch / f"gpu{number}", stat.S_IFCHR | 0o666, os.makedev(1, 3))
        # `ip netns exec` lays this over /etc/slurm. SLURM_CONF would not reach `srun`.
        overlay = Path("/etc/netns", name, "slurm")
        overlay.mkdir(parents=True)
        stack.callback(shutil.rmtree, overlay.parent)
        for file, text in CONFIGURATION.items():
            lines = text.format(scratch=scratch, gpus=GPUS).strip().splitlines()
            (overlay / file).write_text("".join(f"{line.strip()}\n" for line in lines))

        log, daemons = scratch / "daemons.log", []

        def start(*command, ready):
            daemons.append(stack.enter_context(cluster.daemon(log, *command)))
            wait_for(lambda: ready() or any(each.poll() is not None for each in daemons))
            assert all(each.poll() is None for each in daemons), log.read_text()

        def says(command, word):
            return lambda: word in run_process(*cluster.prefix, *command.split()).out

        cluster.call("mungekey", "--create", f"--keyfile={scratch}/munge.key-file")
        files = (
            f"--{each}={scratch}/munge.{each}"
            for each in ("socket", "key-file", "pid-file", "seed-file")
        )
        start("munged", "--foreground", "--force", *files, ready=(scratch / "munge.socket").exists)
        start("slurmctld", "-D", ready=says("scontrol ping", "UP"))
        start("slurmd", "-D", "-N", "localhost", ready=says("sinfo", "idle "))
        stack.callback(cluster.empty_queue)
        yield cluster
