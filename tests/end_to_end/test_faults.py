"""Real processes, really killed. The tests share one service and leave it working."""

import json
import resource
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from benchmarks import workloads
from benchmarks.deployment import VICTIMS, Deployment, environment, eventually
from signalprint import Client


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    settings = {"workers": 1, "quick_workers": 0, "api_processes": 1, "lease_seconds": 3, "max_queued_jobs": 2}
    with Deployment(tmp_path_factory.mktemp("faults"), **settings) as deployment:
        deployment.await_ready()
        yield deployment


@pytest.fixture
def http(deployment):
    with httpx.Client(base_url=deployment.url, timeout=90) as http:
        yield http


@pytest.fixture(scope="module")
def small(deployment):
    """A request, and its undisturbed result."""
    with Client(deployment.url) as client:
        request = workloads.search(client.upload_dataset(workloads.events(columns=6)))
        return request, client.run(request)


@pytest.fixture(scope="module")
def endless(deployment):
    with Client(deployment.url) as client:
        return workloads.search(client.upload_dataset(workloads.events(columns=200)), size=4)


def submit(http, request):
    return http.post("/v1/jobs", json=request).raise_for_status().json()["links"]["self"]


def await_job(http, job, **state):
    def current():
        answer = http.get(job).json()
        return state.items() <= answer.items() and answer

    return eventually(current)


def ended(http, job):
    return eventually(lambda: (answer := http.get(job, params={"wait": 5}).json()).get("finished_at") and answer)


@contextmanager
def frozen(processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


@contextmanager
def job_in_flight(deployment, http, request):
    """The job cannot finish before the block ends, however slow the machine."""
    ended(http, submit(http, request))
    with frozen(deployment.processes("compute")):
        job = submit(http, request)
        await_job(http, job, status="running")
        yield job


@pytest.mark.parametrize("victim", VICTIMS)
def test_a_job_survives_a_kill_with_the_same_result(deployment, http, small, victim):
    request, expected = small
    with job_in_flight(deployment, http, request) as job:
        deployment.kill(victim)
    final = ended(http, job)
    assert (final["status"], final["attempts"]) == ("succeeded", 1 if victim in ("api", "redis") else 2)
    assert http.get(f"{job}/result").json() == expected


def test_a_job_that_keeps_killing_its_process_fails_after_three_attempts(deployment, http):
    dataset = http.post("/v1/datasets", content=workloads.events(rows=20_000, columns=6).to_csv(index=False)).json()
    # One long fit, so that every kill hits the same piece of work.
    network = {"type": "mlp", "hidden_layer_sizes": [256, 256]}
    job = submit(http, workloads.fingerprint(dataset["id"]) | {"model": network})
    for attempt in (1, 2, 3):
        await_job(http, job, status="running", attempts=attempt)
        deployment.kill("compute")
    final = ended(http, job)
    assert (final["status"], final["attempts"]) == ("failed", 3)
    assert "signal 9" in final["error"]["detail"]
    assert "signal 9" in http.get(f"{job}/result").json()["detail"]


def test_a_running_job_holds_its_dataset_until_cancel_stops_its_kernel(deployment, http, endless, small):
    job = submit(http, endless)
    eventually(lambda: http.get(job).json()["progress"] > 0)
    assert http.delete(f"/v1/datasets/{endless['data']['dataset']}").status_code == 409
    assert http.get(f"{job}/result").status_code == 409
    assert http.post(f"{job}/cancel").json()["status"] == "cancelled"
    assert ended(http, submit(http, small[0]))["status"] == "succeeded"
    assert http.get(job).json()["status"] == "cancelled"


def test_a_full_queue_says_when_to_try_again(deployment, http, small):
    with job_in_flight(deployment, http, small[0]):
        waiting = [submit(http, small[0]) for _ in range(2)]
        refused = http.post("/v1/jobs", json=small[0])
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert [ended(http, job)["status"] for job in waiting] == ["succeeded"] * 2


def test_the_api_says_503_while_redis_is_down_and_recovers(deployment, http, small):
    with frozen([deployment.launcher]):
        deployment.kill("redis")
        answers = [http.post("/v1/jobs", json=small[0]), http.get("/readyz"), http.get("/healthz")]
    assert [answer.status_code for answer in answers] == [503, 503, 200]
    deployment.await_ready()
    assert ended(http, submit(http, small[0]))["status"] == "succeeded"


@contextmanager
def full_disk(processes):
    """A limit on file size fails writes as a full disk does, and needs no privileges."""
    for process in processes:
        process.rlimit(resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))
    try:
        yield
    finally:
        for process in processes:
            process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))


def test_a_full_disk_refuses_uploads_and_only_delays_jobs(deployment, http, small, example_file):
    with full_disk(deployment.processes("api") + deployment.processes("compute")):
        assert http.post("/v1/datasets", content=example_file.read_bytes()).status_code == 507
        job = submit(http, small[0])
        eventually(lambda: '"postponed"' in "".join(line for line in deployment.log.open() if job[-32:] in line))
    assert http.post("/v1/datasets", content=example_file.read_bytes()).status_code == 201
    assert ended(http, job)["attempts"] == 1
    assert http.get(f"{job}/result").json() == small[1]
    assert list((deployment.data_dir / "storage" / "scratch").iterdir()) == []


def test_without_tokens_other_hosts_and_origins_are_refused(deployment, http):
    assert http.get("/v1/jobs", headers={"Host": "example.test"}).status_code == 403
    assert http.post("/v1/jobs", headers={"Origin": "http://example.test"}).status_code == 403
    assert http.get("/v1/jobs", headers={"Origin": deployment.url}).status_code == 200


def test_a_second_service_on_the_folder_is_refused(deployment):
    second = subprocess.run(deployment.command, env=environment(), capture_output=True, text=True)
    assert second.returncode == 1
    assert "Another signalprint is serving" in second.stderr


def test_ctrl_c_hands_jobs_back_and_a_copy_of_the_folder_restores_everything(deployment, http, small):
    earlier = submit(http, small[0])
    with job_in_flight(deployment, http, small[0]) as job:
        processes = deployment.processes()
        assert deployment.stop(signal.SIGINT) == 0
    assert_gone(processes)
    backup = shutil.copytree(deployment.data_dir, deployment.data_dir.with_name("backup"))
    shutil.rmtree(deployment.data_dir)
    backup.rename(deployment.data_dir)
    deployment.start()
    assert ended(http, job)["attempts"] == 1
    assert http.get(f"{job}/result").json() == http.get(f"{earlier}/result").json() == small[1]


def test_logs_are_json_with_ids_and_hold_no_cells(deployment, http, small):
    rows = [{"month": month, "target": f"private-{month}", "x": 1} for month in range(9)]
    data = {"rows": rows, "time": "month", "target": "target", "label_delay": 1}
    assert "private-1" in http.post("/v1/jobs", json={"kind": "selection", "data": data}).text
    accepted = http.post("/v1/jobs", json=small[0], headers={"X-Request-Id": "trace-7"}).json()
    ended(http, accepted["links"]["self"])
    log = deployment.log.read_text()
    events = [json.loads(line) for line in log.splitlines() if accepted["id"] in line]
    assert {"api", "worker"} <= {event["role"] for event in events}
    assert "trace-7" in {event.get("request_id") for event in events}
    assert "private-" not in log


def test_killing_the_launcher_leaves_no_orphans(deployment):
    processes = deployment.processes()
    assert len(processes) >= 8
    deployment.stop(signal.SIGKILL)
    assert_gone(processes)


def assert_gone(processes):
    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    assert eventually(lambda: all(map(is_gone, processes)), seconds=20)
