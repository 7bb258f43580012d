"""deploy/slurm/swellgrid-array.sh on a real Slurm."""

import os
import re
import shlex
import signal
from unittest import mock

import sandbox
from recording import Brake, differences_from_run, write_project
from sandbox import PROGRAM, ROOT, command_lines, run, wait_for
from slurm import MAX_ARRAY_SIZE, Slurm

SCRIPT = ROOT / "deploy/slurm/swellgrid-array.sh"
OF_ONE_PROJECT = ("/cohort.csv", "/cohort.xlsx", "/report.html", "/by_recording.csv", "/by_animal.csv", "/comparisons.csv")
FEW_OUTPUTS = ("--only", "area,intensity,masks,project,report")

# Several clusters need an accounting database. So this plays Slurm's commands at a site where the test's Slurm is the
# cluster "far", which takes no job with a dependency, and a call to any other cluster fails.
ON_CLUSTER_FAR = """#!/bin/bash
name=${0##*/} cluster=${SLURM_CLUSTERS-} words=()
[[ $name != sbatch ]] || cluster=${SLURM_CLUSTERS-${SBATCH_CLUSTERS-}}
unset SLURM_CLUSTERS SBATCH_CLUSTERS
while (($# > 0)); do
  case $1 in -M) cluster=$2 && shift ;; --clusters=*) cluster=${1#*=} ;; --dependency=*) exit 1 ;; *) words+=("$1") ;; esac
  shift
done
[[ $cluster == far ]] || exit 1
[[ $name == sbatch ]] || exec "/usr/bin/$name" "${words[@]}"
echo "$(/usr/bin/sbatch "${words[@]}");far"
"""


class ArrayTest(sandbox.SandboxTest):
    def setUp(self):
        self.slurm = Slurm(self.sandbox)
        self.addCleanup(self.slurm.close)
        self.home = self.folder / "Ada's 100%j home"
        self.home.mkdir()
        os.environ["SWELLGRID"] = str(PROGRAM)

    def array(self, *arguments, status=0):
        return run(SCRIPT, *arguments, status=status, cwd=self.home)

    def logs(self, pattern):
        return [path.read_text() for path in self.home.glob(f"swellgrid-array.*/{pattern}")]

    def assert_as_run_writes(self, export, *arguments, status=0):
        """But for the table and the report that each task made of its own project."""
        different = differences_from_run(export, *arguments, status=status, cwd=self.home)
        self.assertEqual([name for name in different if not name.endswith(OF_ONE_PROJECT)], [])

    def task_states(self):
        return sorted(state for job, state in self.slurm.jobs().items() if "_" in job)

    def test_awkward_names_in_more_projects_than_an_array_holds_give_what_run_gives(self):
        names = ["two words", "it's \"quoted\"", "line\nbreak", "$(touch hacked)`touch hacked`", "100%a %j\\n", "Mäuse 脳",
                 "-o", "day1", "day1/slice", "day2/slice", "day2/Slice"]
        self.assertGreater(len(names), 2 * MAX_ARRAY_SIZE)
        for name in [*names, os.fsdecode(b"Latin-1 \xe4")]:
            write_project(self.home / "season 2" / f"{name}.swell")
        (self.home / "animals $x.csv").write_text("project,group\ntwo words,control\nday1/slice,drug\n")
        arguments = ("season 2", *FEW_OUTPUTS, "--fps", "2", "--metadata", "animals $x.csv", "--backend=cpu")
        export = self.home / "out %A $HOME"

        self.array("--wait", "--", *arguments, "-o", export.name)

        self.assertEqual(self.task_states(), ["COMPLETED"] * len(names))
        # The name that JSON cannot carry is all that was left for the last job.
        self.assertIn(f"1 event done, {len(names)} up to date", self.logs("last.log")[0])
        self.assertEqual(list(self.folder.rglob("hacked")), [])
        self.assertIn("control", (export / "cohort.csv").read_text(errors="replace"))
        self.assert_as_run_writes(export, *arguments)

        self.array("--wait", "--", *arguments, "-o", export.name)
        self.assertEqual(len(self.task_states()), len(names), "finished projects got tasks again")

    def test_a_failed_task_and_an_unreadable_project_are_named_and_cost_the_others_nothing(self):
        write_project(self.home / "in/good.swell")
        write_project(self.home / "in/damaged.swell", ["SD 1", "SD 2"], damaged=["SD 2"])
        (self.home / "in/unreadable.swell").write_text("not a zip file")

        self.array("--wait", "--", "in", "-o", "out", *FEW_OUTPUTS, status=1)

        self.assertEqual(self.task_states(), ["COMPLETED", "FAILED"])
        self.assertRegex(self.logs("last.log")[0], r'damaged\.swell: event "SD 2"')
        self.assertIn("unreadable.swell", self.logs("last.log")[0])
        self.assert_as_run_writes(self.home / "out", "in", *FEW_OUTPUTS, status=1)

    def test_the_last_job_outwaits_the_lock_of_a_task_that_was_killed_on_another_node(self):
        brake = Brake(self.folder)
        self.slurm.give_jobs(brake.environment)
        write_project(self.home / "in/long.swell", [f"SD {i}" for i in range(60)], frames=10)
        arguments = ("in", "--only", "intensity,report")
        brake.on()
        last = self.array("--hold", "--", *arguments, "-o", "out").stdout.strip()
        (task,) = self.slurm.jobs().keys() - {last}
        run("scontrol", "update", f"JobId={task}", "ReqNodeList=n1")
        run("scontrol", "update", f"JobId={last}", "ReqNodeList=n2")
        run("scontrol", "release", f"{task},{last}")
        wait_for("the task's first event", lambda: list(self.home.glob("out/long/SD*")))

        (pid,) = [pid for pid, words in command_lines().items() if words[:2] == [str(PROGRAM), "run"]]
        os.kill(pid, signal.SIGKILL)
        brake.off()
        wait_for("the last job to find the lock", lambda: "waiting for the lock" in "".join(self.logs("last.log")))
        lock = self.home / "out/long/.swellgrid/lock"
        for path in [lock, *lock.rglob("*")]:
            os.utime(path, (0, 0))  # In place of two minutes.

        wait_for("the last job to end", lambda: not self.slurm.active_jobs())
        self.assertEqual(self.slurm.jobs(), {task: "FAILED", last: "COMPLETED"})
        self.assert_as_run_writes(self.home / "out", *arguments)

    def test_events_are_selected_across_projects_and_every_job_gets_the_options_about_the_machine(self):
        projects = [write_project(self.home / "a/slice.swell", ["first", "other"]),
                    write_project(self.home / "b/slice.swell", ["other", "second"]),
                    write_project(self.home / "c/none.swell", ["other"])]
        arguments = (*projects, "--event", "first", "--event=second", *FEW_OUTPUTS)
        calls = self.folder / "calls"
        noting = self.folder / "noting"
        noting.write_text(f'#!/bin/sh\necho "$*" >>{calls}\nexec {shlex.quote(str(PROGRAM))} "$@"\n')
        noting.chmod(0o755)
        os.environ["SWELLGRID"] = str(noting)

        self.array("--wait", "--", *arguments, "--threads", "1", "-o", "out", "--memory=300M")

        self.assertEqual(self.task_states(), ["COMPLETED"] * 2)
        self.assertEqual(len(re.findall(r"^run .* --threads 1 --memory=300M", calls.read_text(), re.M)), 3)
        self.assert_as_run_writes(self.home / "out", *arguments)

    def test_a_command_that_cannot_work_is_explained_and_leaves_no_job_and_no_file(self):
        write_project(self.home / "in/a.swell")
        write_project(self.home / "in/b.swell")
        for arguments, explanation in [
            (("in", "-o", "out"), "Usage:"),
            (("--", "in"), "-o DIR"),
            (("--", "in", "-o", "out", "--fps", "fast"), "--fps"),
            (("--", "missing.swell", "-o", "out"), "missing.swell"),
            (("--", "in/a.swell", "-o", "out", "in/b.swell"), "before the options"),
            (("-M", "a,b", "--", "in", "-o", "out"), "name one cluster"),
            (("--array=0-9", "--", "in", "-o", "out"), "leave out --array"),
            (("--partition", "nowhere", "--", "in", "-o", "out"), "invalid partition specified: nowhere"),
        ]:
            with self.subTest(arguments):
                self.assertIn(explanation, self.array(*arguments, status=2).stderr)
                self.assertEqual(self.slurm.jobs(), {})
                self.assertEqual(os.listdir(self.home), ["in"])

    def test_the_array_is_withdrawn_if_the_last_job_is_refused(self):
        write_project(self.home / "in/a.swell")
        # As where a site limits the jobs that one user may have in the queue.
        limited = self.folder / "sbatch"
        limited.write_text('#!/bin/sh\ncase "$*" in *--dependency*) exit 1 ;; esac\nexec /usr/bin/sbatch "$@"\n')
        limited.chmod(0o755)

        with mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"):
            refusal = self.array("--partition", "closed", "--", "in", "-o", "out", status=2)

        self.assertIn("sbatch refused the last job", refusal.stderr)
        self.assertEqual(list(self.slurm.jobs().values()), ["CANCELLED"])

    def test_on_another_cluster_only_that_one_is_asked_and_only_its_jobs_are_cancelled(self):
        write_project(self.home / "in/a.swell")
        for name in ("sbatch", "scancel", "scontrol"):
            (self.folder / name).write_text(ON_CLUSTER_FAR)
            (self.folder / name).chmod(0o755)

        for options, variables in [(["-M", "far"], {"SLURM_CLUSTERS": "near", "SCANCEL_STATE": "RUNNING"}),
                                   (["--clusters=far"], {}),
                                   ([], {"SBATCH_CLUSTERS": "far"}),
                                   ([], {"SBATCH_CLUSTERS": "near", "SLURM_CLUSTERS": "far"})]:
            with self.subTest(options=options, variables=variables):
                with mock.patch.dict(os.environ, variables, PATH=f"{self.folder}:{os.environ['PATH']}"):
                    refusal = self.array(*options, "--partition", "closed", "--", "in", "-o", "out", status=2)
                self.assertIn("sbatch refused the last job; no job is left", refusal.stderr)
                self.assertEqual(self.slurm.active_jobs(), {})
        self.assertEqual(len(self.slurm.jobs()), 4)

    def test_a_job_may_open_a_gpu_only_if_slurm_gave_it_one(self):
        write_project(self.folder / "in/a.swell")
        for options, refused in [((), True), (("--gres", "gpu:1"), False)]:
            # Even where the login shell names a card.
            with self.subTest(options), mock.patch.dict(os.environ, CUDA_VISIBLE_DEVICES="0"):
                self.home = self.folder / f"refused {refused}"
                self.home.mkdir()
                self.array("--wait", *options, "--", self.folder / "in", "-o", "out", "--backend=cuda", status=None)
                self.assertEqual("Slurm gave this job no GPU" in self.logs("last.log")[0], refused)


if __name__ == "__main__":
    sandbox.main()
