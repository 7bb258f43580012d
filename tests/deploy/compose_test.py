"""The Compose file: what Compose makes of it, and its swellgrid services run as it describes them."""

import json
import shutil
import unittest
from pathlib import Path

import sandbox
from image import built_image, shared_folder
from recording import write_project
from sandbox import PROGRAM, ROOT, SandboxTest, run, wait_for

FOLDER = ROOT / "deploy/container"


def services(*variables, files=("compose.yaml",)):
    chosen = [f"--file={FOLDER / name}" for name in files]
    return json.loads(run("env", *variables, "docker-compose", *chosen, "config", "--format=json").stdout)["services"]


@unittest.skipUnless(shutil.which("docker-compose"), "there is no micromamba, to get docker-compose")
class ComposeTest(SandboxTest):
    def test_by_default_only_this_machine_can_connect(self):
        ports = [port for service in services().values() for port in service.get("ports", [])]
        self.assertEqual([port["host_ip"] for port in ports], ["127.0.0.1"] * 3)

    def test_every_file_that_it_mounts_is_there_and_prometheus_accepts_its_own(self):
        all_services = services()
        for service in all_services.values():
            for volume in service["volumes"]:
                self.assertTrue(volume["type"] == "volume" or Path(volume["source"]).exists(), volume)
        for volume in all_services["prometheus"]["volumes"]:
            if volume["type"] == "bind":
                shutil.copy(volume["source"], self.folder / Path(volume["target"]).name)
        self.assertIn("1 rule files found", run("promtool", "check", "config", self.folder / "prometheus.yml").stdout)

    def test_the_gpu_file_gives_the_worker_a_gpu_and_lets_it_use_that(self):
        plain, worker = services()["worker"], services(files=["compose.yaml", "compose.gpu.yaml"])["worker"]
        self.assertEqual(worker["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"], ["gpu"])
        self.assertEqual([*worker["command"], "--backend=cpu"], plain["command"])

    def test_its_services_finish_a_job_for_a_user_on_the_host(self):
        image = self.enterContext(built_image(self.folder, "127.0.0.1 localhost\n127.0.0.2 coordinator\n"))
        data = self.enterContext(shared_folder(4242))
        described = services(f"SWELLGRID_DATA={data}", "SWELLGRID_GROUP=4242")

        def container(name, *command):
            service = described[name]
            run("install", "-d", "-m", "1777", self.folder / f"{name}-tmp")
            mounts = [(self.folder / f"{name}-tmp", path, False) for path in service["tmpfs"]]
            for volume in service["volumes"]:
                source = self.folder / volume["source"]
                if not source.exists():
                    # As Docker starts a named volume.
                    run("cp", "-a", f"{image.root}{volume['target']}", source)
                mounts.append((source, volume["target"], volume.get("read_only", False)))
            return image.container(command or (service.get("entrypoint") or image.entrypoint) + service["command"],
                                   hostname=service.get("hostname", "0123456789ab"), mounts=mounts,
                                   environment=service.get("environment", {}), groups=service["group_add"])

        self.sandbox.start("coordinator", *container("coordinator"))
        healthy = container("coordinator", "sh", "-c", described["coordinator"]["healthcheck"]["test"][1])
        wait_for("the health check", lambda: run(*healthy, status=None).returncode == 0)
        run(*container("access"))
        self.sandbox.start("worker", *container("worker"))
        access = self.folder / "ada.json"
        access.write_text(run(*container("coordinator", "sh", "-c", f"swellgrid token add ada --role user --root {data} "
                                         "-o /tmp/new >&2 && cat /tmp/new && rm /tmp/new")).stdout)

        write_project(data / "mouse.swell")
        for output, *options in ([data / "out"], [self.folder / "fetched", "--upload"]):
            run(PROGRAM, "submit", data / "mouse.swell", "-o", output, "--wait", f"--access={access}", *options)
            self.assertTrue((output / "SD 1/metrics/frame_metrics.csv").exists())
        self.assertEqual((data / "out/SD 1").stat().st_uid, 10001)
        self.assertIn("working for coordinator:7370", self.sandbox.log("worker"))


if __name__ == "__main__":
    sandbox.main()
