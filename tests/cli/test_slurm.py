"""Jobs on a real, private Slurm, which needs root and the packages slurm-wlm and munge."""

import os
import shutil
import signal
import subprocess
import tempfile

import pytest
from harness import ENVIRONMENT, EXECUTABLE, ROOT, assert_same_bits, load, real_data, wait_until
from manual import follow

pytestmark = pytest.mark.slow

LOCAL_SLURM = ROOT / "tests" / "tools" / "local-slurm"
SWEEP = 'study = "probe"\nrepetitions = 300\n[parameters]\ninput = "data.txt"\n[sweep]\ninstance = [1, 2]\n'


@pytest.fixture(scope="module")
def cluster():
    if os.geteuid() != 0 or not shutil.which("slurmctld", path="/usr/sbin"):
        pytest.skip("a private Slurm needs root, slurm-wlm and munge")
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as folder:
        subprocess.run([LOCAL_SLURM, "start", folder], check=True, stdout=subprocess.DEVNULL)
        yield ENVIRONMENT | {"SLURM_CONF": f"{folder}/slurm.conf"}
        subprocess.run([LOCAL_SLURM, "stop", folder], check=True)


class Slurm:
    def __init__(self, environment, folder):
        self.environment = environment
        self.folder = folder

    def __call__(self, *command):
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def drain(self):
        wait_until(lambda: not self("squeue", "--noheader"), 400)

    def logs(self):
        return "".join(log.read_text() for log in sorted(self.folder.rglob("slurm-*.out")))


@pytest.fixture
def slurm(cluster, probe, ballast):
    probe.environment = ballast.environment = cluster
    probe.write("data.txt", "1")
    slurm = Slurm(cluster, probe.folder)
    yield slurm
    slurm("scancel", "--partition=local")  # so that the next test does not wait for a failed one's jobs


def job_of(submission):
    return submission.stdout.split()[2]


def test_dry_run_prints_the_profile_and_writes_nothing(probe):
    probe.write("data.txt", "1")
    probe.write("a.toml", SWEEP)
    profile = ROOT / "slurm" / "profiles" / "cluster.toml"
    script = probe("submit", "a.toml", "--profile", profile, "--time", "90m", "--dry-run").stdout
    for line in (
        "--partition=compute",
        "--account=my-project",
        "--qos=normal",
        "--time=01:30:00",
        "--mem-per-cpu=1G",
    ):
        assert f"\n#SBATCH {line}\n" in script
    assert "\nmodule load gcc/12\n" in script
    assert sorted(path.name for path in probe.folder.iterdir()) == ["a.toml", "data.txt"]
    probe.write("site.toml", 'partiton = "x"')
    assert (
        'site.toml:1: unknown key "partiton"'
        in probe("submit", "a.toml", "--profile", "site.toml", status=2).stderr
    )


def test_an_array_equals_a_single_run_as_submitted_whatever_the_names(probe, slurm):
    name = 'it\'s 100%j "$HOME" `id` #@run@'
    probe.run(SWEEP, name=name)
    probe.write("held.toml", 'directives = ["--hold"]')
    out = f"{name} out/{name}.h5"
    probe("submit", f"{name}.toml", "-o", out, "--array", 3, "--ntasks", 2, "--profile", "held.toml")
    assert f"ballast-{name}" in slurm("squeue", "--noheader", "--format=%j").splitlines()
    probe.write(f"{name}.toml", "edited since")
    probe.write("data.txt", "2")
    slurm("scontrol", "release", ",".join(set(slurm("squeue", "--noheader", "--format=%F").split())))
    slurm.drain()
    assert (probe.folder / out).exists(), slurm.logs()
    assert_same_bits(probe.folder / f"{name}.h5", probe.folder / out)
    assert load(probe.folder / out).attrs["history"].count("Slurm job") == 3


def test_an_array_grows_a_live_result_without_measuring_again(ballast, slurm):
    text = 'study = "balancing"\nrepetitions = 2\n[parameters]\nbackend = "live"\nnodes = 1\ntasks = 5'
    before = ballast.run(text, name="a").makespan
    ballast("submit", "a.toml", "--array", 2, "--set", "repetitions=6")
    slurm.drain()
    after = load(ballast.folder / "a.h5")
    assert after.done.sum() == 6, slurm.logs()
    assert after.makespan[:2].equals(before)
    assert not list(ballast.folder.glob("a.h5.job/parts/*"))


def test_jobs_requeue_until_done_but_not_for_ever(probe, slurm):
    # Slurm's shortest limit is a minute, so these jobs run side by side.
    def submit(name, repetitions, seconds, *options):
        probe.write(
            f"{name}.toml", f'study = "probe"\nrepetitions = {repetitions}\n[parameters]\nseconds = {seconds}'
        )
        return job_of(probe("submit", f"{name}.toml", "--nodes", 2, "--time", 1, *options))

    def log(name):
        return Slurm(None, probe.folder / f"{name}.h5.job").logs()

    probe.write("once.toml", "max_requeues = 0")
    submit("long", 1000, 0.1)
    submit("stuck", 1, 1000)
    submit("capped", 10_000, 0.1, "--profile", "once.toml")
    cancelled = submit("cancelled", 10_000, 0.1)
    submit("killed", 200, 0.1)
    signalled = submit("signalled", 200, 0.1)
    wait_until(lambda: all(probe.done(f"{name}.h5") > 0 for name in ("cancelled", "killed", "signalled")))
    slurm("scancel", "--batch", "--signal=TERM", signalled)
    slurm("scancel", cancelled)
    os.kill(int((probe.folder / "killed.h5.lock").read_text().split()[1]), signal.SIGKILL)
    slurm.drain()

    assert probe.done("long.h5") == 1000, log("long")
    assert "stopped by the time limit" in log("long") and "requeueing" in log("long")
    assert probe.done("killed.h5") == 200 and "requeueing" in log("killed")
    assert probe.done("signalled.h5") == 200 and "requeueing" in log("signalled")
    assert "this attempt stored no run" in log("stuck")
    assert "the limit of 0 requeues" in log("capped")
    assert "requeueing" not in log("cancelled") + log("stuck") + log("capped")
    undisturbed = probe.run('study = "probe"\nrepetitions = 1000').value
    assert load(probe.folder / "long.h5").value.equals(undisturbed)


def test_the_wrong_pmi_is_named_once(probe, slurm):
    probe.write("a.toml", SWEEP)
    said = probe("run", "a.toml", launcher=["srun", "--mpi=none", "-n", "3"], status=2).stderr
    assert said.count("srun --mpi=pmix") == 1
    assert not (probe.folder / "a.h5").exists()


def test_the_plain_scripts_and_mpirun(probe, slurm):
    probe.run(SWEEP, name="a")
    slurm.environment = slurm.environment | {"BALLAST": str(probe.executable)}
    slurm("sbatch", "--ntasks=2", ROOT / "slurm" / "sweep.sbatch", "a.toml", "plain.h5")
    slurm("sbatch", "--array=0-1", ROOT / "slurm" / "array.sbatch", "a.toml", "parts")
    probe.write("site.toml", 'launcher = "mpirun --bind-to none"')
    probe("submit", "a.toml", "-o", "mpirun.h5", "--nodes", 1, "--ntasks", 2, "--profile", "site.toml")
    slurm.drain()
    probe("merge", *(probe.folder / "parts").iterdir(), "-o", "merged.h5")
    for name in ("plain.h5", "merged.h5", "mpirun.h5"):
        assert_same_bits(probe.folder / "a.h5", probe.folder / name)


def test_the_main_job_runs_on_several_nodes(ballast, slurm):
    trace = real_data("traces/nasa-ipsc-1993-cln.swf")
    workflow = real_data("workflows/montage-chameleon-2mass-005d-001.v1.5.json")
    slurm.environment = slurm.environment | {"BALLAST": str(EXECUTABLE)}
    (ballast.folder / "experiments").symlink_to(ROOT / "experiments")
    slurm("sbatch", ROOT / "slurm" / "main-job.sbatch", trace, workflow, "out")
    slurm.drain()
    results = {path.stem: load(path) for path in (ballast.folder / "out").glob("*.h5")}
    assert sorted(results) == ["live", "min_nodes", "placement", "trace", "workflow"], slurm.logs()
    assert all(result.done.all() and result.attrs["slurm_job"] for result in results.values()), slurm.logs()
    assert (results["trace"].tasks_completed == 18239).all()
    assert (results["trace"].migrations.sel(balancer="semi_distributed") > 0).all()


def test_the_manual_page(ballast, slurm):
    for folder in ("experiments", "slurm"):
        (ballast.folder / folder).symlink_to(ROOT / folder)
    path = f"{EXECUTABLE.parent}:{slurm.environment['PATH']}"
    follow("docs/cluster.md", ballast.folder, slurm.environment | {"PATH": path})
    slurm.drain()
    for name in ("one.h5", "array.h5", "by-hand.h5"):
        assert_same_bits(ballast.folder / "joined.h5", ballast.folder / name)
