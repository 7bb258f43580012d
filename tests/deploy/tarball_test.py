"""The tarballs, in root file systems that have no C library, or the one of Rocky 8."""

import re
import shutil
import struct
import tempfile
import unittest
from pathlib import Path

import sandbox
from packages import assert_is_the_demos_export, make_tarball, version
from recording import write_project
from sandbox import PROGRAM, ROOT, SandboxTest, run, wait_for

# conda-forge's copy of the glibc 2.28 of Enterprise Linux 8, which `./dev test-deploy` installs.
OLD_SYSTEM = ROOT / "build/tools/x86_64-conda-linux-gnu/sysroot"
PLACE = "opt/a b:c"

# Like NVIDIA's, it is built for an old system, where threads, clocks and dlopen are libraries of their own.
DRIVER = """
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
static void* Greet(void* unused) { fputs("the driver ran a thread\\n", stderr); return unused; }
__attribute__((constructor)) static void Start(void) {
  pthread_t thread;
  if (dlopen("libm.so.6", RTLD_NOW) && pthread_create(&thread, 0, Greet, 0) == 0) pthread_join(thread, 0);
}
"""


def setUpModule():
    global TARBALL, UNPACKED
    folder = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    TARBALL = make_tarball("program", Path(folder))
    run("tar", "-C", folder, "-xf", TARBALL)
    UNPACKED = Path(folder) / TARBALL.name.removesuffix(".tar.xz")


class TarballTest(SandboxTest):
    def setUp(self):
        self.root = self.folder / "root"
        self.unpacked = self.root / PLACE
        shutil.copytree(UNPACKED, self.unpacked)
        for name in ("bin", "work", "tmp"):
            (self.root / name).mkdir()
        (self.root / "bin/sg").symlink_to(f"../{PLACE}/bin/swellgrid")
        run("chown", "nobody", self.root / "work", self.root / "tmp")

    def inside(self, *command, environment=()):
        """As nobody, with no /proc or /dev unless the test mounts them."""
        return ["env", "-i", *environment, "/usr/sbin/chroot", "--userspec=65534:65534", self.root, *command]

    def mount_proc(self):
        (self.root / "proc").mkdir()
        run("mount", "-t", "proc", "proc", self.root / "proc")
        self.addCleanup(run, "umount", "--lazy", self.root / "proc")

    def install_old_system(self):
        if not OLD_SYSTEM.exists():
            self.skipTest("there is no micromamba, to get glibc 2.28")
        for name in ("lib64", "etc", "sbin"):
            shutil.copytree(OLD_SYSTEM / name, self.root / name, symlinks=True)
        run("cc", f"--sysroot={OLD_SYSTEM}", f"-B{OLD_SYSTEM}/usr/lib64", "-shared", "-fPIC", "-xc", "-", "-o",
            self.root / "lib64/libcuda.so.1", "-Wl,--no-as-needed,-soname,libcuda.so.1", "-lpthread", "-ldl", "-lrt",
            stdin=DRIVER)
        self.assertIn("[libpthread.so.0]", run("readelf", "-d", self.root / "lib64/libcuda.so.1").stdout)
        run("chroot", self.root, "/sbin/ldconfig")

    def assert_loads_the_driver(self, *environment):
        if "cuda" not in run(PROGRAM, "--version").stdout:
            self.skipTest("the program was built without CUDA")
        ended = run(*self.inside("/bin/sg", "demo", "/work/demo", "--backend=cuda", environment=environment), status=None)
        self.assertIn("the driver ran a thread", ended.stderr)
        self.assertIn(ended.returncode, (1, 2), "a driver with no GPU is an error, not a crash")

    def test_the_demo_runs_through_a_link_in_an_empty_root_and_gives_the_builds_files(self):
        run(*self.inside("/bin/sg", "demo", "/work/demo"))
        assert_is_the_demos_export(self.root / "work/demo/export")
        run(PROGRAM, "demo", self.folder / "demo")
        for folder in ("SD 1/plots", "SD 1/contour_map", "SD 2/metrics"):
            run("diff", "-r", "--exclude=*.xlsx", self.root / "work/demo/export" / folder, self.folder / "demo/export" / folder)

    def test_a_sheet_in_utf16_is_read_in_an_empty_root(self):
        write_project(self.root / "work/mouse.swell")
        (self.root / "work/animals.csv").write_text("project\tgroup\nmouse\tKontrollgröße\n", encoding="utf-16")
        run(*self.inside("/bin/sg", "run", "/work/mouse.swell", "-o", "/work/out", "--metadata", "/work/animals.csv"))
        self.assertIn("Kontrollgröße", (self.root / "work/out/cohort.csv").read_text())

    def test_a_cluster_finds_a_host_by_name_and_starts_its_children_with_no_c_library(self):
        self.mount_proc()
        (self.root / "dev").mkdir()
        run("mknod", "-m", "444", self.root / "dev/urandom", "c", "1", "9")
        (self.root / "etc").mkdir()
        (self.root / "etc/hosts").write_text("127.0.0.2 head\n")
        write_project(self.root / "work/mouse.swell")
        coordinator = self.sandbox.start("coordinator", *self.inside(
            "/bin/sg", "coordinator", "--state=/work/state", "--listen=head:7370", "--data-root=/work"))
        wait_for("the access file", lambda: coordinator.poll() or (self.root / "work/state/admin.json").exists())
        self.sandbox.start("worker", *self.inside("/bin/sg", "worker", "--access=/work/state/worker.json"))
        run(*self.inside("/bin/sg", "submit", "/work/mouse.swell", "-o", "/work/out", "--wait", "--access=/work/state/admin.json"))
        self.assertTrue((self.root / "work/out/SD 1/metrics/frame_metrics.csv").exists())
        # By this it is named to Slurm.
        self.assertEqual(Path(f"/proc/{coordinator.pid}/exe").readlink(), self.unpacked / "bin/swellgrid")

    def test_the_demo_runs_beside_an_old_c_library_that_the_library_path_names(self):
        self.install_old_system()
        plain = run(*self.inside(f"/{PLACE}/libexec/swellgrid", "--version", environment=["LD_LIBRARY_PATH=$ORIGIN/../lib"]), status=None)
        self.assertNotEqual(plain.returncode, 0, "this root is to be too old for the program as it was built")
        run(*self.inside("/bin/sg", "demo", "/work/demo", environment=["LD_LIBRARY_PATH=/lib64"]))
        assert_is_the_demos_export(self.root / "work/demo/export")

    def test_a_driver_is_found_through_an_old_systems_cache(self):
        self.install_old_system()
        self.assert_loads_the_driver()

    def test_a_driver_is_found_through_the_library_path_as_under_apptainer(self):
        self.install_old_system()
        (self.root / "lib64/libcuda.so.1").rename(self.root / "tmp/libcuda.so.1")
        self.assert_loads_the_driver("LD_LIBRARY_PATH=/lib64:/tmp")

    def test_the_program_alone_says_what_it_lacks(self):
        shutil.copy(self.unpacked / "bin/swellgrid", self.root / "bin")
        self.assertIn("the tarball's folders must stay together", run(*self.inside("/bin/swellgrid"), status=127).stderr)

    def test_the_libraries_come_with_their_licences_and_sources(self):
        licences = self.unpacked / "share/doc/swellgrid/licences"
        for name in ("libc6", "libstdc++6", "libgrpc++-dev", "fonts-dejavu-core", "common-licenses/LGPL-2.1", "liblerc4.NOTICE",
                     "launcher.cc", "../copyright"):
            self.assertGreater((licences / name).stat().st_size, 500, name)
        for package in ("libc6", "libcairo2", "libstdc++6"):
            self.assertRegex((licences / "SOURCES").read_text(), rf"(?m)^{re.escape(package)} \S+=\S+ copyleft$")

    def test_no_library_is_gpl_only(self):
        self.assertEqual(list(self.unpacked.rglob("libjbig*")), [])
        check = ROOT / "deploy/package/list_licences.sh"
        self.assertIn("may not be bundled", run(check, "libc6", "libjbig0", status=1).stderr)
        self.assertIn("may be copyleft", run(check, "libreadline8", status=1).stderr)

    def test_a_jbig_frame_is_refused_before_libtiff_would_need_libjbig(self):
        project = write_project(self.root / "work/mouse.swell")
        # Width, height, one bit to a pixel, JBIG, white is zero, and a strip of 20 bytes at the file's start.
        tags = {256: 8, 257: 8, 258: 1, 259: 34661, 262: 0, 273: 8, 278: 8, 279: 20}
        frames = list(project.parent.rglob("*.tif"))
        for frame in frames:
            frame.write_bytes(struct.pack("<2sHIH", b"II", 42, 8, len(tags))
                              + b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items()) + bytes(4))
        self.assertTrue(frames)
        refusal = run(*self.inside("/bin/sg", "run", "/work/mouse.swell", "-o", "/work/out"), status=2)
        self.assertIn("compression 34661", refusal.stderr)

    def test_buildah_unpacks_what_is_compressed_as_it_is(self):
        # Only its launcher, with the filters that the file itself lists: Buildah takes half a minute over the whole.
        blocks = [line.split("\t") for line in run("xz", "--robot", "-lvv", TARBALL).stdout.splitlines()]
        [filters] = {fields[-1] for fields in blocks if fields[0] == "block"}
        sample = self.folder / "sample.tar.xz"
        run("tar", "-C", UNPACKED, "-I", f"xz {filters}", "-cf", sample, "bin")
        buildah = ["buildah", "--storage-driver=vfs", f"--root={self.folder}/storage", f"--runroot={self.folder}/run"]
        container = run(*buildah, "from", "scratch").stdout.strip()
        run(*buildah, "add", container, sample, "/unpacked/")
        added = Path(run(*buildah, "mount", container).stdout.strip())
        run("cmp", added / "unpacked/bin/swellgrid", UNPACKED / "bin/swellgrid")

    def test_the_checks_start_in_an_empty_root_and_on_the_nodes_own_c_library(self):
        run("tar", "-C", self.root, "-xf", make_tarball("checks", self.folder))
        [checks] = self.root.glob(f"swellgrid-checks-{version()}-*")
        for name in ("kernels_test", "worker_test"):
            self.assertIn("Test.\n", run(*self.inside(f"/{checks.name}/bin/{name}", "--gtest_list_tests")).stdout)
        run("env", f"LD_LIBRARY_PATH={checks}/lib", checks / "libexec/kernels_test", "--gtest_list_tests")


if __name__ == "__main__":
    sandbox.main()
