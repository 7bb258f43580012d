"""`cmake --install`, with the manual page and the completion, and a build from a git URL."""

import os
import pty
import re
import select
import shutil
import unittest

import sandbox
from packages import BUILD, assert_is_the_demos_export, version
from sandbox import PROGRAM, ROOT, SandboxTest, run, wait_for


def commands(*words):
    """Every command with its options, as --help lists them."""
    text = run(PROGRAM, *words, "--help").stdout
    yield words, re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.M)
    for name in re.findall(r"^  (\w+)  ", text.partition("Subcommands:")[2], re.M):
        yield from commands(*words, name)


class InstalledTest(SandboxTest):
    def setUp(self):
        self.prefix = self.folder / "a prefix"
        run("cmake", "--install", BUILD, "--prefix", self.prefix)
        self.work = self.folder / "work"
        (self.work / "some folder").mkdir(parents=True)
        (self.work / "some.swell").touch()

    def completed(self, shell, setup, line):
        """What `line` has become after a press of Tab, in a real shell on a terminal."""
        result = self.folder / "line"
        result.unlink(missing_ok=True)
        child, terminal = pty.fork()
        if child == 0:
            os.chdir(self.work)
            os.execvpe(shell[0], shell, {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "xterm",
                                         "PREFIX": str(self.prefix), "RESULT": str(result)})
        shown = bytearray()

        def shows(text):
            while select.select([terminal], [], [], 0.05)[0]:
                shown.extend(os.read(terminal, 65536))
            return text in shown

        os.write(terminal, f"{setup}; swellgrid() {{ echo \"$*\" >$RESULT; echo RAN$?; }}; PS1=READY$?\n".encode())
        wait_for("the prompt", lambda: shows(b"READY0"))
        os.write(terminal, f"swellgrid {line}\t\n".encode())
        wait_for("the command", lambda: shows(b"RAN0"))
        os.close(terminal)
        os.waitpid(child, 0)
        return result.read_text().strip().rstrip("/")

    def assert_completes(self, shell, setup):
        for typed, whole in {"coo": "coordinator", "token rev": "token revoke", "run --lay": "run --layout",
                             "run --layout=d": "run --layout=desktop", "token add --role w": "token add --role worker",
                             "run -o so": "run -o some folder", "run a --json some.": "run a --json some.swell"}.items():
            with self.subTest(typed):
                self.assertEqual(self.completed(shell, setup, typed).rstrip("="), whole)

    def test_bash_completes_commands_options_choices_and_paths(self):
        self.assert_completes(["bash", "--norc"], 'XDG_DATA_DIRS="$PREFIX/share"; . /usr/share/bash-completion/bash_completion')

    def test_zsh_completes_commands_options_choices_and_paths(self):
        self.assert_completes(["zsh", "-f"], 'fpath+=("$PREFIX/share/zsh/site-functions"); autoload compinit; compinit -u')

    def test_the_manual_page_has_every_option_under_its_command(self):
        page = run("env", "MANWIDTH=200", "man", "--warnings", "--local-file", self.prefix / "share/man/man1/swellgrid.1")
        self.assertEqual(page.stderr, "")
        self.assertIn(f"swellgrid {version()}", page.stdout)
        first, *rest = re.split(r"^   swellgrid (.*)\n", page.stdout, flags=re.M)
        sections = {"": first, **dict(zip(rest[::2], rest[1::2]))}
        listed = {" ".join(words): options for words, options in commands()}
        self.assertEqual(sections.keys(), listed.keys())
        self.assertIn("--layout", listed["submit"])
        for command, options in listed.items():
            self.assertCountEqual(re.findall(r"^       (?:-\w, )?(--[\w-]+)", sections[command], re.M), options, command)

    def test_the_files_for_slurm_prometheus_and_grafana_are_installed(self):
        for name in ("slurm/swellgrid-array.sh", "prometheus/alerts.yml", "grafana/dashboards/swellgrid.json"):
            self.assertEqual((self.prefix / "share/swellgrid" / name).read_bytes(), (ROOT / "deploy" / name).read_bytes())
        self.assertTrue(os.access(self.prefix / "share/swellgrid/slurm/swellgrid-array.sh", os.X_OK))


class FromGitTest(SandboxTest):
    @unittest.skipUnless((ROOT / ".git").exists(), "this is no git checkout")
    def test_a_clone_builds_installs_and_runs_the_demo_once_it_is_gone(self):
        clone = self.folder / "clone"
        run("git", "clone", "--quiet", ROOT.as_uri(), clone)
        # With no limit on its time, as the compiler's cache may be empty.
        self.assertEqual(self.sandbox.start("build", clone / "dev", "install", self.folder / "prefix").wait(), 0)
        shutil.rmtree(clone)
        run(self.folder / "prefix/bin/swellgrid", "demo", "demo", cwd=self.folder)
        assert_is_the_demos_export(self.folder / "demo/export")


if __name__ == "__main__":
    sandbox.main()
