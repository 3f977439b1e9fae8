import os
import pickle
import subprocess
import sys
import time

import pytest

from signalprint import Client, Job, JobFailed, ServiceError, ServiceUnreachable, SignalprintError

ID = "b" * 32


def test_importing_the_client_loads_no_heavy_library_and_no_server_package():
    unwanted = {"pandas", "numpy", "pyarrow", "rich", "typer", "httpx", "schemas", "service", "workers"}
    code = f"import sys; from signalprint import Client; print(sorted({unwanted} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_url_and_token_come_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("SIGNALPRINT_URL", server.url)
    monkeypatch.setenv("SIGNALPRINT_TOKEN", "from-a-file\n")
    server.job("queued")
    Client().job(ID)
    assert server.received[0].headers["Authorization"] == "Bearer from-a-file"


def test_a_local_service_is_not_asked_through_a_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    server.job("queued")
    Client(server.url).job(ID)
    assert server.received[0].path == f"/v1/jobs/{ID}"  # a proxy is sent the whole URL


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://localhost", "http://", "http://localhost:port"])
def test_a_malformed_url_is_refused_at_once(url):
    with pytest.raises(ValueError, match="Give one like"):
        Client(url)


def test_an_id_cannot_name_another_route(caller):
    with pytest.raises(ValueError, match="not an id"):
        caller.delete_dataset(f"../jobs/{ID}")


def test_nothing_listening_is_said_without_waiting(caller, pauses):
    with pytest.raises(ServiceUnreachable, match="signalprint serve"):
        caller.run({})
    assert pauses == []


def test_a_submission_whose_answer_is_lost_is_repeated_under_one_key(server, caller, pauses):
    server.hang_up().problem(503).job("queued").job("queued")
    caller.submit({"kind": "selection"})
    caller.submit({"kind": "selection"})
    *tries, other = (request.headers["Idempotency-Key"] for request in server.received)
    assert tries == [tries[0]] * 3
    assert other != tries[0]


def test_retry_after_is_honoured(server, caller, pauses):
    server.problem(429, Retry_After=5).job("queued")
    caller.submit({})
    assert 5 <= sum(pauses) < 5.2


def test_retries_end_with_the_services_explanation(server, pauses):
    for _ in range(3):
        server.problem(503, "Redis does not answer.", Retry_After=1)
    with pytest.raises(ServiceError, match="Redis does not answer"):
        Client(server.url, retry_seconds=3).submit({})
    assert len(server.received) == 3


@pytest.mark.parametrize("status", [401, 404, 422, 500, 507])
def test_what_would_fail_again_is_not_repeated(server, caller, status):
    server.problem(status)
    with pytest.raises(ServiceError) as caught:
        caller.submit({})
    assert (caught.value.status, len(server.received)) == (status, 1)


def test_an_error_names_each_place_once_and_survives_pickling(server, caller):
    errors = [{"pointer": "/data/target", "detail": "No column `y`."}, {"pointer": "/seed", "detail": "Too large."}]
    server.problem(422, "No column `y`.", errors)
    with pytest.raises(ServiceError) as caught:
        caller.plan({})
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error) == "No column `y`.\n  at /data/target\n  at /seed: Too large."
    assert error.errors["/seed"] == "Too large."


@pytest.mark.parametrize("status", [200, 301, 404])
def test_another_program_at_the_address_is_named_as_such(server, caller, status):
    server.raw(status, b"<html></html>", Location=server.url)
    with pytest.raises(SignalprintError, match="Check the URL"):
        caller.jobs()


def test_a_repeated_upload_sends_the_whole_file_again(server, caller, pauses, tmp_path):
    (file := tmp_path / "table.csv").write_bytes(content := b"a,b\n1,2\n" * 20_000)
    server.hang_up().json({"id": ID})
    assert caller.upload_dataset(file, missing=["-9", "x"], sheet=None) == ID
    assert [request.body for request in server.received] == [content, content]
    assert server.received[1].path == "/v1/datasets?missing=-9&missing=x"


def test_a_pipe_is_uploaded_whole(server, caller, pauses):
    reading, writing = os.pipe()
    os.write(writing, b"a\n1\n")
    os.close(writing)
    server.problem(503).json({"id": ID})
    caller.upload_dataset(f"/dev/fd/{reading}")
    os.close(reading)
    assert server.received[1].body == b"a\n1\n"


def test_a_download_that_breaks_off_starts_again(server, caller, pauses, tmp_path):
    server.raw(200, b"the first half of a", Content_Length=100).raw(200, b"whole")
    assert caller.save_dataset(ID, tmp_path / "t.csv").read_bytes() == b"whole"


def test_a_failed_download_leaves_the_old_file(server, caller, tmp_path):
    (file := tmp_path / "t.csv").write_text("old")
    server.problem(404)
    with pytest.raises(ServiceError):
        caller.save_dataset(ID, file)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")


def test_a_deletion_whose_answer_is_lost_succeeds(server, caller, pauses):
    server.hang_up().problem(404).problem(404)
    caller.delete_dataset(ID)
    with pytest.raises(ServiceError):
        caller.delete_dataset(ID)


def test_lists_follow_the_pages_as_far_as_the_limit(server, caller):
    page = [server.job_fields("queued")] * 2
    server.json({"items": page, "next": "7"}).json({"items": page, "next": "5"})
    assert len(caller.jobs(status="queued", limit=3)) == 3
    assert server.received[1].path == "/v1/jobs?status=queued&limit=3&after=7"


def test_waiting_outlasts_a_restart(stopped, caller, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", lambda seconds: (pauses.append(seconds), len(pauses) == 3 and stopped.listen()))
    stopped.hang_up().problem(502).job("succeeded").json({"selected": ["a"]})
    assert Job(stopped.job_fields("running"), caller).result().selected == ["a"]
    assert len(pauses) == 5


def test_waiting_for_a_service_that_stays_away_ends(stopped, caller, pauses):
    with pytest.raises(ServiceUnreachable):
        Job(stopped.job_fields("running"), caller).wait()
    assert 58 <= sum(pauses) <= 60


def test_a_closed_client_says_so(caller):
    caller.close()
    with pytest.raises(ServiceUnreachable, match="closed"):
        caller.jobs()


def test_polls_that_return_early_are_spaced(server, caller, pauses):
    server.job("queued").job("queued").job("running").job("succeeded").json({"selected": []})
    result = caller.run({})
    assert (type(result), result, pauses) == (dict, {"selected": []}, [0.5, 0.5])


def test_a_timeout_leaves_the_job_running(server, caller, pauses):
    server.job("running").job("running").job("running")
    with pytest.raises(TimeoutError, match="still running"):
        caller.submit({}).result(timeout=0.75)
    assert [request.path.partition("?")[2] for request in server.received] == ["", "wait=0.750", "wait=0.250"]


@pytest.mark.parametrize(
    ("status", "error", "message"),
    [("failed", {"status": 422, "detail": "Fold 2 has no events."}, "Fold 2"), ("cancelled", None, "was cancelled")],
)
def test_a_job_that_does_not_succeed_raises(server, caller, status, error, message):
    server.job("queued").job(status, error=error)
    with pytest.raises(JobFailed, match=message) as caught:
        caller.run({})
    assert pickle.loads(pickle.dumps(caught.value)).job_id == "a" * 32


@pytest.mark.parametrize(("answers", "note"), [(True, "was cancelled"), (False, "could not be cancelled")])
def test_ctrl_c_cancels_the_job(server, caller, monkeypatch, answers, note):
    def interrupt(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(time, "sleep", interrupt)
    server.job("queued").job("running")
    server.job("cancelled") if answers else server.hang_up()
    with pytest.raises(KeyboardInterrupt, match=note):
        caller.run({})
    assert server.received[-1].path.endswith("/cancel")


def test_a_pickled_result_holds_no_token(server, caller):
    server.job("succeeded").json({"selected": ["a"]})
    stored = pickle.dumps(caller.finish({}))
    assert b"secret-token" not in stored
    assert pickle.loads(stored).selected == ["a"]
