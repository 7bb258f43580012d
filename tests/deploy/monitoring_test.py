"""The metrics, the alert rules and the dashboard, on a real Prometheus. Grafana is not run."""

import contextlib
import json
import math
import re
import shutil
import time
import unittest
from urllib.parse import urlencode

import sandbox
from recording import SIDE, Brake, write_project
from sandbox import PROGRAM, ROOT, run, wait_for
from service import METRICS_PORT, Coordinator, get

RULES = ROOT / "deploy/prometheus"
DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboards/swellgrid.json").read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]
WORKER_PORT = 7372
SHORT_FRAMES = 6

# There is neither a GPU nor a Slurm here: these panels' queries must return data, but it is all zero.
GPU_PANELS = {"GPU workers", "Share of pixels on GPUs", "GPU memory", "CPU fallbacks per minute"}
SLURM_PANELS = {"Slurm allocations", "Slurm failures per minute"}


class Prometheus:
    """Runs the configuration that is shipped, at a faster pace, and scrapes a worker as well."""

    def __init__(self, box):
        folder = shutil.copytree(RULES, box.folder / "prometheus")
        shipped = (folder / "prometheus.yml").read_text()
        worker = f'  - job_name: swellgrid-workers\n    static_configs: [{{targets: ["localhost:{WORKER_PORT}"]}}]\n'
        (folder / "prometheus.yml").write_text(shipped.replace("15s", "1s") + worker)
        box.start("prometheus", "prometheus", f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/data",
                  "--web.listen-address=127.0.0.1:9090")
        wait_for("Prometheus", lambda: "Server is ready" in box.log("prometheus"))
        wait_for("the first scrape", lambda: self.value('up{job="swellgrid"}') == 1)
        self.start = time.time()

    def call(self, method, **parameters):
        return json.loads(get(f"http://127.0.0.1:9090/api/v1/{method}?{urlencode(parameters)}"))["data"]

    def series(self, query):
        return self.call("query", query=query)["result"]

    def value(self, query):
        found = self.series(query)
        assert len(found) <= 1, f"{query} has several series: {found}"
        return float(found[0]["value"][1]) if found else None

    def history(self, query):
        found = self.call("query_range", query=query, start=self.start, end=time.time() + 1, step=0.5)["result"]
        return [float(value) for series in found for _, value in series["values"] if math.isfinite(float(value))]

    def wait_for(self, query, value):
        wait_for(f"{query} to be {value}", lambda: self.value(query) == value)


def as_grafana_sends(query):
    return query.replace("$job", "swellgrid").replace("$__rate_interval", "5m").replace("$__range", "3h")


class OneSubmissionTest(unittest.TestCase):
    """Ten jobs: a worker is killed while it holds two, a second worker runs them all, and six of them fail."""

    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.box = sandbox.Sandbox()
        cls.addClassCleanup(cls.box.close)
        try:
            cls.coordinator = Coordinator(cls.box, "--lease-seconds", "12")
            cls.prometheus = Prometheus(cls.box)
            cls.play()
        except BaseException:
            cls.box.print_logs()
            raise

    @classmethod
    def start_worker(cls, name, *options, env=None):
        return cls.box.start(name, PROGRAM, "worker", "--access", cls.coordinator.state / "worker.json", "--threads", "1",
                             "--backend", "cpu", *options, env=env)

    @classmethod
    def play(cls):
        coordinator, prometheus, data = cls.coordinator, cls.prometheus, cls.coordinator.data
        write_project(data / "in/long.swell", ["SD 1", "SD 2", "SD 3"], frames=Brake.FRAMES)
        damaged = [f"damaged {i}" for i in range(6)]
        write_project(data / "in/short.swell", ["SD 1", *damaged], frames=SHORT_FRAMES, damaged=damaged)
        coordinator.ask("submit", data / "missing.swell", "-o", data / "out", status=2)
        run(PROGRAM, "status", "--access", coordinator.state / "worker.json", status=3)
        submission = coordinator.submit(data / "in", "-o", data / "out", "--only", "area,intensity")
        prometheus.wait_for('swellgrid_jobs{state="waiting"}', 10)

        brake = Brake(cls.box.folder)
        brake.on()
        doomed = cls.start_worker("doomed", env=brake.environment)
        prometheus.wait_for('swellgrid_jobs{state="running"}', 2)
        prometheus.wait_for('swellgrid_workers{state="busy", backend="cpu"}', 1)
        doomed.kill()
        prometheus.wait_for("swellgrid_lease_expirations_total", 1)

        cls.start_worker("second", "--metrics-listen", f"127.0.0.1:{WORKER_PORT}")
        coordinator.ask("watch", submission, status=1)
        prometheus.wait_for("swellgrid_open_submissions", 0)
        prometheus.wait_for("sum(swellgrid_worker_jobs_finished_total)", 10)
        wait_for("an alert", lambda: prometheus.series('ALERTS{alertstate="firing"}'))

    def assert_values(self, expected):
        found = {}
        # On a busy machine a scrape may time out, and its series are then missing until the next.
        with contextlib.suppress(AssertionError):
            wait_for("the counts", lambda: found.update({query: self.prometheus.value(query) for query in expected})
                     or found == expected)
        self.assertEqual(found, expected)

    def test_the_coordinator_counts_each_job_retry_and_refusal_once(self):
        self.assert_values({
            "sum(swellgrid_jobs)": 0,
            'swellgrid_jobs_finished_total{outcome="done"}': 4,
            'swellgrid_jobs_finished_total{outcome="failed"}': 6,
            "sum(swellgrid_jobs_finished_total)": 10,
            'swellgrid_job_retries_total{cause="lease_expired"}': 2,
            "sum(swellgrid_job_retries_total)": 2,
            "swellgrid_lease_expirations_total": 1,
            "swellgrid_stale_reports_total": 0,
            "swellgrid_job_queue_seconds_count": 12,
            "swellgrid_job_run_seconds_count": 10,
            "swellgrid_longest_wait_seconds": 0,
            'swellgrid_workers{state="idle", backend="cpu"}': 1,
            "sum(swellgrid_workers)": 1,
            'swellgrid_submissions_total{outcome="accepted"}': 1,
            'swellgrid_submissions_total{outcome="refused"}': 1,
            'swellgrid_rpc_duration_seconds_count{method="Submit"}': 2,
            'swellgrid_denied_calls_total{reason="forbidden"}': 1,
            "sum(swellgrid_denied_calls_total)": 1,
            "swellgrid_cpu_fallbacks_total": 0,
        })

    def test_a_sum_over_all_targets_counts_work_once_although_the_worker_is_scraped_too(self):
        pixels = (3 * Brake.FRAMES + SHORT_FRAMES) * SIDE * SIDE
        self.assert_values({"sum(up)": 2, "sum(swellgrid_pixels_total)": pixels, "sum(swellgrid_worker_pixels_total)": pixels})

    def test_promtool_finds_no_fault_in_the_metrics_of_either(self):
        for port in (METRICS_PORT, WORKER_PORT):
            metrics = get(f"http://127.0.0.1:{port}/metrics")
            self.assertIn("swellgrid_build_info", metrics)
            self.assertNotIn(str(self.box.folder), metrics)
            checked = run("promtool", "check", "metrics", stdin=metrics)
            self.assertEqual(checked.stdout + checked.stderr, "")

    def test_every_query_of_the_dashboard_returns_data_which_is_zero_only_in_the_gpu_and_slurm_panels(self):
        self.assertIn("swellgrid", self.prometheus.call("label/job/values", **{"match[]": "swellgrid_jobs"}))
        for panel in PANELS:
            with self.subTest(panel["title"]):
                histories = [self.prometheus.history(as_grafana_sends(target["expr"])) for target in panel["targets"]]
                self.assertTrue(all(histories), "a query returned nothing")
                self.assertEqual(max(map(max, histories)) > 0, panel["title"] not in GPU_PANELS | SLURM_PANELS)

    def test_every_series_that_an_alert_selects_exists(self):
        rules = [rule for group in self.prometheus.call("rules")["groups"] for rule in group["rules"]]
        self.assertEqual({rule["health"] for rule in rules}, {"ok"})
        for rule in rules:
            selectors = re.findall(r"swellgrid_\w+(?:\{[^}]*\})?", rule["query"])
            self.assertTrue(selectors, rule["name"])
            for selector in selectors:
                self.assertTrue(self.prometheus.history(f"count({selector})"), f"{rule['name']}: there is no {selector}")

    def test_the_failures_raise_their_alert_and_one_lost_worker_raises_none(self):
        firing = self.prometheus.series('ALERTS{alertstate="firing"}')
        self.assertEqual([series["metric"]["alertname"] for series in firing], ["SwellgridJobsFailing"])

    def test_the_manual_lists_the_metrics_that_there_are(self):
        tables = (ROOT / "docs/monitoring.md").read_text().split("\n## Metrics\n")[1].split("\n## ")[0]
        cells = re.findall(r"^\| (`.*?) \|", tables, re.M)
        listed = {f"swellgrid_{name}" for cell in cells for name in re.findall(r"`(\w+)[{`]", cell)}
        self.assertEqual(listed, set(self.prometheus.call("metadata")))


class ShippedFilesTest(unittest.TestCase):
    def test_the_configuration_is_valid_and_the_rules_pass_their_unit_tests(self):
        self.assertIn("SUCCESS", run("promtool", "check", "config", RULES / "prometheus.yml").stdout)
        self.assertIn("SUCCESS", run("promtool", "test", "rules", RULES / "alerts_test.yml").stdout)

    def test_every_alert_has_a_unit_test_in_which_it_fires_and_one_in_which_it_does_not(self):
        alerts = set(re.findall(r"- alert: (\w+)", (RULES / "alerts.yml").read_text()))
        tests = (RULES / "alerts_test.yml").read_text()
        self.assertTrue(alerts)
        self.assertEqual(set(re.findall(r"alertname: (\w+)\s+exp_alerts:\s+- exp_labels", tests)), alerts)
        self.assertEqual(set(re.findall(r"alertname: (\w+)\s+exp_alerts: \[\]", tests)), alerts)

    def test_the_panels_lie_on_the_grid_and_none_covers_another(self):
        boxes = [panel["gridPos"] for panel in DASHBOARD["panels"]]
        cells = [(box["x"] + x, box["y"] + y) for box in boxes for x in range(box["w"]) for y in range(box["h"])]
        self.assertEqual(len(cells), len(set(cells)))
        self.assertEqual({x for x, _ in cells}, set(range(24)))
        self.assertEqual(len({panel["id"] for panel in DASHBOARD["panels"]}), len(boxes))


if __name__ == "__main__":
    sandbox.main()
