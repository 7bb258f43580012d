"""The coordinator starts its workers on a real Slurm."""

import contextlib
import json

import sandbox
from recording import Brake, differences_from_run, write_project
from sandbox import PROGRAM, command_lines, run, wait_for
from service import Coordinator
from slurm import Slurm

OUTPUTS = ("--only", "area,intensity,report")
MEBIBYTE = 1 << 20


class WorkersTest(sandbox.SandboxTest):
    def setUp(self):
        self.slurm = Slurm(self.sandbox)
        self.addCleanup(self.slurm.close)
        self.slurm_dir = self.folder / "Ada's 100%j $(false) workers"

    def start(self, *options, time="10m", events=3):
        """Starts a coordinator, and submits events that do not end while the brake is on."""
        self.coordinator = Coordinator(self.sandbox, "--slurm-dir", self.slurm_dir, "--slurm-time", time,
                                       "--slurm-idle-exit", "2", *options)
        self.addCleanup(lambda: self.coordinator.kill())  # Or it would replace the jobs that are cleared away.
        self.project = write_project(self.coordinator.data / "in/mouse.swell", [f"SD {i}" for i in range(events)], Brake.FRAMES)
        self.export = self.coordinator.data / "out"
        self.submission = self.coordinator.submit(self.project, "-o", self.export, *OUTPUTS)

    def apply_brake(self):
        self.brake = Brake(self.folder)
        self.brake.on()
        self.slurm.give_jobs(self.brake.environment)

    def status(self):
        return self.coordinator.ask("status", self.submission)

    def busy_workers(self, count):
        return wait_for(f"{count} busy workers", lambda: len(busy := [w for w in self.coordinator.workers() if w["jobs"]]) == count and busy)

    def allocation_tokens(self):
        return [line for line in self.coordinator.text("token", "list").splitlines() if "slurm:" in line]

    def finish_as_run_does(self):
        self.brake.off()
        self.coordinator.ask("watch", self.submission)
        self.assertEqual(differences_from_run(self.export, self.project, *OUTPUTS, "--backend", "cpu"), [])

    def assert_nowhere(self, tokens, jobs):
        texts = {f"process {pid}": str(words).encode() for pid, words in command_lines().items()}
        for job in jobs:
            texts[f"script {job}"] = run("scontrol", "write", "batch_script", job, "-").stdout.encode()
            self.assertIn(b"worker", texts[f"script {job}"])
        # Slurm's own folders hold each job's script, command line and environment.
        for path in self.folder.rglob("*"):
            if path.is_file() and not path.match(f"{self.slurm_dir.name}/*.json"):
                with contextlib.suppress(FileNotFoundError):
                    texts[str(path)] = path.read_bytes()
        self.assertEqual([place for place, text in texts.items() if any(token.encode() in text for token in tokens)], [])

    def test_a_submission_with_no_workers_finishes_through_allocations_which_then_leave(self):
        self.apply_brake()
        self.start("--slurm-max-workers", "2", "--slurm-options", "--cpus-per-task 1 --mem 700M --gres gpu:1", events=8)

        workers = self.busy_workers(2)
        self.assertEqual(sorted(worker["host"] for worker in workers), ["n1", "n2"], "each node has one GPU")
        for worker in workers:
            self.assertEqual(worker["threads"], 1)
            self.assertTrue(350 * MEBIBYTE <= worker["memory_bytes"] <= 700 * MEBIBYTE, worker)
        wait_for("two running allocations", lambda: self.coordinator.metric('slurm_allocations{state="running"}') == 2)
        access_files = list(self.slurm_dir.glob("*.json"))
        tokens = {json.loads(path.read_text())["token"] for path in access_files}
        self.assertEqual(len(tokens), 2)
        self.assertEqual({path.stat().st_mode & 0o777 for path in access_files}, {0o600})
        self.assertEqual(len(self.allocation_tokens()), 2)
        self.assert_nowhere(tokens, self.slurm.jobs())
        kept = self.folder / "kept access"
        kept.write_bytes(access_files[0].read_bytes())

        self.finish_as_run_does()
        wait_for("the idle workers to leave", lambda: not self.slurm.active_jobs())
        self.assertEqual(list(self.slurm.jobs().values()), ["COMPLETED"] * 2)
        wait_for("their tokens to end", lambda: not self.allocation_tokens() and not list(self.slurm_dir.glob("*.json")))
        run(PROGRAM, "worker", "--access", kept, "--backend", "cpu", "--idle-exit", "1", status=3)
        kept.unlink()
        self.assertEqual(len([path for path in self.slurm_dir.glob("*.log") if path.read_text()]), 2)
        self.assert_nowhere(tokens, [])
        self.assertEqual(self.coordinator.metric('slurm_allocations_ended_total{outcome="completed"}'), 2)

    def test_scancel_in_mid_job_loses_nothing(self):
        self.apply_brake()
        self.start("--slurm-max-workers", "1")
        (worker,) = self.busy_workers(1)
        (first,) = self.slurm.jobs()

        run("scancel", first)

        wait_for("another worker", lambda: [w for w in self.coordinator.workers() if w["id"] != worker["id"] and w["jobs"]])
        self.assertEqual(self.slurm.jobs()[first], "CANCELLED")
        self.assertEqual(self.status()["jobs_done"], 0)
        self.assertGreater(self.coordinator.metric('job_retries_total{cause="handed_back"}'), 0)
        self.assertEqual(self.coordinator.metric("lease_expirations_total"), 0)
        self.finish_as_run_does()

    def test_a_restart_doubles_neither_a_running_nor_a_pending_allocation(self):
        self.apply_brake()
        self.start("--slurm-max-workers", "3", "--slurm-options", "--nodelist n1 --exclusive --mem 1G", events=20)
        (worker,) = self.busy_workers(1)
        wait_for("a second allocation", lambda: sorted(self.slurm.jobs().values()) == ["PENDING", "RUNNING"])
        before = self.slurm.jobs()

        self.coordinator.kill()
        self.coordinator.start()

        wait_for("both to be known", lambda: (slurm := self.coordinator.ask("status")["slurm"])["running"] == slurm["pending"] == 1)
        self.assertEqual(self.busy_workers(1)[0]["id"], worker["id"])
        self.finish_as_run_does()
        wait_for("both to end", lambda: not self.slurm.active_jobs())
        self.assertEqual(self.slurm.jobs().keys(), before.keys())

    def test_a_pending_allocation_is_shown_and_is_cancelled_when_the_queue_empties(self):
        others = run("sbatch", "--parsable", "--partition=closed", "--job-name=swellgrid", "--wrap=true", cwd=self.folder).stdout.strip()
        self.start("--slurm-options", "--partition closed")
        wait_for("Slurm's reason", lambda: "PartitionDown" in self.coordinator.text("status", self.submission))
        (ours,) = self.slurm.jobs().keys() - {others}

        self.coordinator.ask("cancel", self.submission)

        wait_for("its token to end", lambda: not self.allocation_tokens())
        self.assertEqual(self.slurm.jobs(), {ours: "CANCELLED", others: "PENDING"})

    def test_a_bad_partition_is_explained_in_slurms_own_words(self):
        self.start("--slurm-options", "--partition nowhere")

        said = "invalid partition specified: nowhere"
        wait_for("the explanation", lambda: said in self.coordinator.text("status", self.submission))
        wait_for("the explanation in the list", lambda: said in self.coordinator.text("status"))
        self.assertEqual(self.status()["state"], "waiting")
        self.assertGreater(self.coordinator.metric('slurm_errors_total{command="sbatch"}'), 0)

    def test_workers_that_die_at_once_lead_to_a_pause_with_their_last_words_which_a_submission_ends(self):
        program = self.folder / "broken swellgrid"
        program.write_text("#!/bin/sh\necho 'libfoo.so: cannot open shared object file' >&2\nexit 127\n")
        program.chmod(0o755)
        self.start("--slurm-program", program, "--slurm-max-workers", "1")

        wait_for("a pause", lambda: self.coordinator.ask("status")["slurm"]["state"] == "paused")
        self.assertEqual(list(self.slurm.jobs().values()), ["FAILED"] * 5)
        self.assertRegex(self.status()["reason"], "paused.*libfoo.so")
        self.assertEqual(self.coordinator.metric("slurm_paused"), 1)

        program.unlink()
        program.symlink_to(PROGRAM)
        self.coordinator.ask("submit", self.project, "-o", self.coordinator.data / "second", *OUTPUTS, "--wait")
        self.coordinator.ask("watch", self.submission)

    def test_a_worker_hands_its_jobs_back_and_leaves_by_itself_at_its_time_limit(self):
        # This Slurm lets a job overrun by a minute, so a slow machine cannot fail the test.
        self.apply_brake()
        self.start("--slurm-max-workers", "1", time="1m", events=2)
        self.busy_workers(1)
        (first,) = self.slurm.jobs()

        wait_for("the allocation to end", lambda: first not in self.slurm.active_jobs())

        self.assertEqual(self.slurm.jobs()[first], "COMPLETED")
        self.assertGreater(self.coordinator.metric('job_retries_total{cause="handed_back"}'), 0)
        self.assertEqual(self.coordinator.metric("lease_expirations_total"), 0)
        self.finish_as_run_does()


if __name__ == "__main__":
    sandbox.main()
