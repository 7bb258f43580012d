"""The Helm chart: what Helm makes of it, and its pods run as it describes them."""

import json
import re

import yaml

import sandbox
from image import built_image, shared_folder
from packages import version
from pods import API_ADDRESS, API_HOST, Pods
from recording import write_project
from sandbox import PROGRAM, ROOT, SandboxTest, run

CHART = ROOT / "deploy/helm/swellgrid"
EVERYTHING = "monitoring.enabled=true,autoscaling.enabled=true,data.claim=shared,data.group=1234567890"


def rendered(settings="", chart=CHART, release="lab"):
    text = run("helm", "template", release, chart, "--namespace=imaging", f"--set={settings}").stdout
    return [item for item in yaml.safe_load_all(text) if item]


def find(objects, kind, name="swellgrid-lab"):
    [found] = [item for item in objects if (item["kind"], item["metadata"]["name"]) == (kind, name)]
    return found


def selects(selector, item):
    return selector.items() <= item["metadata"]["labels"].items()


class ChartTest(SandboxTest):
    def test_helm_lint_passes_by_default_and_with_everything_on(self):
        for settings in ("", EVERYTHING):
            run("helm", "lint", "--strict", CHART, f"--set={settings}")

    def test_it_has_the_programs_release(self):
        chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
        self.assertEqual((chart["version"], chart["appVersion"]), (version(), version()), CHART / "Chart.yaml")

    def test_the_longest_release_name_gives_names_that_kubernetes_takes(self):
        for release in ("a" * 53, "swellgrid" + "a" * 44):
            for item in rendered(EVERYTHING, release=release):
                self.assertRegex(item["metadata"]["name"], r"^[a-z][a-z0-9-]{,61}[a-z0-9]$")

    def test_nothing_runs_as_root_and_only_workers_get_a_gpu(self):
        gpus = {}
        for deployment in (item for item in rendered(EVERYTHING) if item["kind"] == "Deployment"):
            pod = deployment["spec"]["template"]["spec"]
            self.assertTrue(pod["securityContext"]["runAsNonRoot"])
            self.assertEqual(pod["securityContext"]["supplementalGroups"], [1234567890])
            for container in pod["containers"]:
                self.assertFalse(container["securityContext"]["allowPrivilegeEscalation"])
                gpus[container["name"]] = container["resources"]["limits"].get("nvidia.com/gpu")
        self.assertEqual(gpus, {"coordinator": None, "publish-access": None, "worker": 1})

    def test_settings_that_cannot_work_are_refused_with_the_one_that_is_missing(self):
        for settings, missing in {"data.claim=shared": "data.group", "service.type=LoadBalancer": "coordinator.advertise",
                                  "autoscaling.enabled=true": "monitoring.enabled"}.items():
            self.assertIn(missing, run("helm", "template", CHART, f"--set={settings}", status=1).stderr)

    def test_a_packed_chart_holds_the_same_rules_and_dashboard_as_deploy(self):
        run("helm", "package", CHART, "--destination", self.folder)
        objects = rendered(EVERYTHING, self.folder / f"swellgrid-{version()}.tgz")
        self.assertEqual(find(objects, "PrometheusRule")["spec"], yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text()))
        self.assertEqual(json.loads(find(objects, "ConfigMap", "swellgrid-lab-dashboard")["data"]["swellgrid.json"]),
                         json.loads((ROOT / "deploy/grafana/dashboards/swellgrid.json").read_text()))

    def test_workers_scale_on_the_waiting_and_running_jobs_of_the_service_that_is_scraped(self):
        objects = rendered(EVERYTHING)
        monitor, scaler = find(objects, "ServiceMonitor")["spec"], find(objects, "ScaledObject")["spec"]
        [service] = [item for item in objects if item["kind"] == "Service" and selects(monitor["selector"]["matchLabels"], item)]
        self.assertEqual(monitor["endpoints"][0]["port"], service["spec"]["ports"][0]["name"])
        self.assertTrue(selects(service["spec"]["selector"], find(objects, "Deployment")["spec"]["template"]))
        workers = find(objects, "Deployment", scaler["scaleTargetRef"]["name"])["spec"]
        self.assertFalse(selects(service["spec"]["selector"], workers["template"]))
        self.assertNotIn("replicas", workers)
        series = [{"series": f'swellgrid_jobs{{namespace="{space}",service="{service["metadata"]["name"]}",state="{state}"}}', "values": count}
                  for space, state, count in [("imaging", "waiting", "30"), ("imaging", "running", "9"), ("other", "waiting", "500")]]
        query = {"expr": scaler["triggers"][0]["metadata"]["query"], "eval_time": "0m", "exp_samples": [{"labels": "{}", "value": 39}]}
        (self.folder / "test.yml").write_text(yaml.dump({"tests": [{"interval": "1m", "input_series": series, "promql_expr_test": [query]}]}))
        run("promtool", "test", "rules", self.folder / "test.yml")

    def test_its_pods_pass_their_probes_and_finish_a_job_for_a_user_who_follows_the_notes(self):
        data = self.enterContext(shared_folder(4242))
        (self.folder / "shared").symlink_to(data)
        # An address at which users reach it, but at which nothing answers inside the pod.
        settings = f"data.claim=shared,data.group=4242,data.path={data},coordinator.advertise=localhost:7443"
        image = self.enterContext(built_image(self.folder, f"127.0.0.1 localhost\n127.0.0.2 swellgrid-lab\n{API_ADDRESS} {API_HOST}\n"))
        pods = Pods(self.sandbox, image, "imaging", rendered(settings))
        self.addCleanup(pods.close)
        pods.start("swellgrid-lab")
        pods.start("swellgrid-lab-worker")
        self.assertIn("working for swellgrid-lab:7370", self.sandbox.log("worker"))

        run("install", "-d", "-m", "2770", data / "ada")
        notes = run("helm", "install", "lab", CHART, "--dry-run=client", f"--set={settings}").stdout
        access = self.folder / "ada.json"
        access.write_text(run(*pods.command("swellgrid-lab", "sh", "-c", re.search("'(swellgrid token add .*)'", notes)[1])).stdout)
        access.write_text(access.read_text().replace("localhost:7443", "localhost:7370"))  # In place of a load balancer.
        project = write_project(data / "ada/mouse.swell")
        for output, *options in ([data / "ada/out"], [self.folder / "fetched", "--upload"]):
            run(PROGRAM, "submit", project, "-o", output, "--wait", f"--access={access}", *options)
            self.assertTrue((output / "SD 1/metrics/frame_metrics.csv").exists())
        self.assertEqual((data / "ada/out/SD 1").stat().st_uid, 10001)


if __name__ == "__main__":
    sandbox.main()
