"""The .deb and its units, installed by dpkg under a real systemd."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

import sandbox
from machine import booted
from packages import assert_is_the_demos_export, make_deb
from recording import Brake, write_project
from sandbox import SandboxTest, run, wait_for

COORDINATOR = "swellgrid-coordinator.service"
WORKER = "swellgrid-worker@0.service"
ADMIN = "--access=/var/lib/swellgrid/admin.json"

SLURM = """
ClusterName=test
SlurmctldHost=head
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
NodeName=head RealMemory=4000
PartitionName=all Nodes=head Default=yes
"""


def setUpModule():
    global DEB
    DEB = make_deb(Path(unittest.enterModuleContext(tempfile.TemporaryDirectory())))


class DebTest(SandboxTest):
    def setUp(self):
        self.machine = self.enterContext(booted(self.folder / "machine"))
        self.addCleanup(lambda: (self.folder / "journal.log").write_text(self.machine.run("journalctl", "--no-pager")))
        self.root = self.machine.root
        self.config = self.root / "etc/swellgrid/coordinator.conf"
        shutil.copy(DEB, self.root / "swellgrid.deb")
        self.machine.run("dpkg", "--install", "/swellgrid.deb")
        self.machine.run("useradd", "--create-home", "ada")

    def start_coordinator(self, settings=""):
        """As docs/install.md has it, with Ada's folder shared as docs/security.md has it."""
        self.machine.run("install", "-d", "-o", "ada", "-g", "ada", "-m", "2750", "/data/ada")
        self.machine.run("usermod", "--append", "--groups", "ada", "swellgrid")
        self.config.write_text(self.config.read_text() + "listen = 0.0.0.0:7370\ndata-root = /data\n" + settings)
        self.machine.run("systemctl", "enable", "--now", COORDINATOR)
        wait_for("the access file", (self.root / "var/lib/swellgrid/admin.json").exists)
        self.machine.run("swellgrid", "token", "add", "ada", "--role=user", "--root=/data/ada", "-o", "/home/ada/a.json", ADMIN)
        self.machine.run("chown", "ada", "/home/ada/a.json")

    def start_worker(self):
        self.machine.run("install", "-o", "swellgrid", "-m", "600", "/var/lib/swellgrid/worker.json", "/etc/swellgrid")
        self.machine.run("systemctl", "enable", "--now", WORKER)

    def as_ada(self, *words):
        return json.loads(self.machine.run("swellgrid", *words, "--json", "--access=/home/ada/a.json", user="ada"))

    def test_it_runs_the_demo_and_has_a_manual_page_and_starts_nothing(self):
        self.machine.run("swellgrid", "demo", "/home/ada/demo", user="ada")
        assert_is_the_demos_export(self.root / "home/ada/demo/export")
        self.assertEqual(self.machine.run("man", "--where", "swellgrid"), "/usr/share/man/man1/swellgrid.1.gz")
        self.assertIn("licences/", (self.root / "usr/share/doc/swellgrid/copyright").read_text())
        self.assertEqual(self.machine.property(COORDINATOR, "ActiveState"), "inactive")
        self.assertEqual(self.machine.property(COORDINATOR, "UnitFileState"), "disabled")

    def test_it_depends_on_the_package_of_each_library_that_it_loads(self):
        depends = {word.split()[0] for word in run("dpkg-deb", "--field", DEB, "Depends").stdout.split(",")}
        needed = [line.split()[1] for line in run("objdump", "-p", self.root / "usr/bin/swellgrid").stdout.splitlines() if "NEEDED" in line]
        owners = run("dpkg-query", "--search", *(f"*/x86_64-linux-gnu/{name}" for name in needed)).stdout
        for owner in {line.split(":")[0] for line in owners.splitlines()}:
            # A package may provide a longer name, as spdlog's does.
            self.assertTrue(any(name.startswith(owner) for name in depends), owner)

    def test_systemd_finds_the_units_sound_and_confined(self):
        verified = run(*self.machine.command("systemd-analyze", "verify", COORDINATOR, WORKER))
        self.assertEqual(verified.stdout + verified.stderr, "")
        for unit in (COORDINATOR, WORKER):
            # Of 100, where a unit with no hardening has 96.
            self.machine.run("systemd-analyze", "security", "--offline=yes", "--threshold=30", unit)

    def test_the_services_export_into_a_data_root_and_the_user_can_delete_the_result(self):
        self.start_coordinator()
        self.start_worker()
        self.machine.run("swellgrid", "demo", "/data/ada/demo", user="ada")
        self.as_ada("submit", "/data/ada/demo/export/film.swell", "-o", "/data/ada/out", "--wait")
        assert_is_the_demos_export(self.root / "data/ada/out")
        plots = (self.root / "data/ada/out/SD 1/plots").stat()
        self.assertEqual((plots.st_uid, plots.st_mode & 0o2070), (int(self.machine.run("id", "-u", "swellgrid")), 0o2070))
        self.machine.run("rm", "-r", "/data/ada/out", user="ada")
        self.as_ada("submit", "/data/ada/demo/export/film.swell", "-o", "/home/ada/out", "--wait", "--upload")
        assert_is_the_demos_export(self.root / "home/ada/out")

    def test_a_worker_can_open_a_device_but_not_the_coordinators_state(self):
        self.start_coordinator()
        # A stand-in for a GPU.
        self.machine.run("mknod", "-m", "666", "/dev/nvidia0", "c", "1", "3")
        (self.root / "etc/systemd/system" / f"{WORKER}.d").mkdir()
        (self.root / "etc/systemd/system" / f"{WORKER}.d/look.conf").write_text(
            "[Service]\nExecStartPre=sh -c ': <>/dev/nvidia0 && ! test -r /var/lib/swellgrid/admin.json'\n")
        self.start_worker()
        self.assertEqual([self.machine.property(WORKER, name) for name in ("DevicePolicy", "DeviceAllow")], ["auto", ""])

    def test_a_worker_that_is_stopped_hands_its_job_back(self):
        self.start_coordinator()
        (self.root / "opt/brake").mkdir()
        Brake(self.root / "opt/brake").on()
        (self.root / "etc/swellgrid/worker.env").write_text(
            "OPTIONS=--threads 1 --memory 3G\nLD_PRELOAD=/opt/brake/faults.so\nFAULT_HOLD=/opt/brake/brake\n")
        self.start_worker()
        write_project(self.root / "data/ada/mouse.swell", frames=Brake.FRAMES)
        submission = self.as_ada("submit", "/data/ada/mouse.swell", "-o", "/data/ada/out")["submission"]
        wait_for("the job to start", lambda: self.as_ada("status", submission)["jobs_running"])
        self.assertEqual([worker["threads"] for worker in self.as_ada("workers")["workers"]], [1])
        self.machine.run("systemctl", "stop", WORKER)
        self.assertEqual(self.machine.property(WORKER, "Result"), "success")
        self.assertEqual(self.as_ada("status", submission)["state"], "waiting")

    def test_the_coordinator_starts_workers_through_debians_own_slurm_and_munge(self):
        (self.root / "etc/slurm/slurm.conf").write_text(SLURM)
        # The plug-in for version 2 wants controllers that the container lacks, even when nothing uses it.
        (self.root / "etc/slurm/cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        self.machine.run("systemctl", "start", "munge", "slurmctld", "slurmd")
        self.machine.run("install", "-d", "-o", "swellgrid", "-m", "700", "/data/swellgrid-slurm")
        self.start_coordinator("slurm-time = 10m\nslurm-dir = /data/swellgrid-slurm\n")
        write_project(self.root / "data/ada/mouse.swell")
        submission = self.as_ada("submit", "/data/ada/mouse.swell", "-o", "/data/ada/out")["submission"]
        wait_for("the job to be done", lambda: self.as_ada("status", submission)["state"] == "done")
        self.assertEqual(self.machine.run("squeue", "--noheader", "--states=all", "--format=%u"), "swellgrid")

    def test_an_upgrade_keeps_settings_and_restarts_and_a_purge_keeps_the_state(self):
        self.start_coordinator()
        self.start_worker()
        settings = self.config.read_text()
        before = {unit: self.machine.property(unit, "MainPID") for unit in (COORDINATOR, WORKER)}
        shutil.copy(make_deb(self.folder, release=2), self.root / "swellgrid.deb")
        self.machine.run("dpkg", "--install", "/swellgrid.deb")
        self.assertEqual(self.config.read_text(), settings)
        for unit, process in before.items():
            self.assertNotIn(self.machine.property(unit, "MainPID"), ("0", process), unit)
        wait_for("the worker", lambda: '"threads"' in self.machine.run("swellgrid", "workers", "--json", ADMIN, status=None))

        self.machine.run("dpkg", "--remove", "swellgrid")
        self.machine.run("pgrep", "--uid", "swellgrid", status=1)
        self.assertEqual(self.config.read_text(), settings)
        self.machine.run("dpkg", "--purge", "swellgrid")
        self.assertFalse(self.config.exists())
        self.assertEqual(list(self.root.glob("etc/systemd/system/*/swellgrid*")), [])
        self.assertTrue((self.root / "var/lib/swellgrid/admin.json").exists())


if __name__ == "__main__":
    sandbox.main()
