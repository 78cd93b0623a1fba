"""Threads and a Dask cluster of two worker processes give the results of a plain run."""

import os
import signal
import time

import dask
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import rulerec as rr
from rulerec.core.parallel import run_jobs

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def cluster():
    # 15 s after a worker dies, Dask gives it up for good if it is not back. The tests kill the same
    # worker again and again, so that check could fall within a later restart.
    with (
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOOPBACK) as cluster,
    ):
        yield cluster


@pytest.fixture(scope="module")
def shop():
    return rr.load_sample("shop")


def worker_pids(cluster):
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        return list(client.run(os.getpid).values())


def killing_a_worker(cluster):
    """A progress callback that kills a worker as the first result arrives, and the list of its victims."""
    pid, killed = worker_pids(cluster)[0], []

    def progress(done, total):
        if not killed:
            os.kill(pid, signal.SIGKILL)
            killed.append(pid)

    return progress, killed


@pytest.mark.parametrize("kill", [False, True])
def test_recommend_all_on_a_cluster(cluster, shop, kill):
    model = rr.NRR().fit(shop)
    progress, killed = killing_a_worker(cluster) if kill else (None, [])
    listed = model.recommend_all(5, scheduler=cluster.scheduler_address, progress=progress)
    pd.testing.assert_frame_equal(listed, model.recommend_all(5, n_jobs=1))
    assert len(killed) == kill


@pytest.mark.parametrize("kill", [False, True])
def test_evaluate_on_a_cluster(cluster, shop, kill):
    models = {"nrr": rr.NRR(n_predict=20), "knn": rr.UserKNN(), "popular": rr.Popular()}
    progress, killed = killing_a_worker(cluster) if kill else (None, [])
    there = rr.evaluate(models, shop, folds=2, scheduler=cluster.scheduler_address, progress=progress)
    here = rr.evaluate(models, shop, folds=2, n_jobs=1)
    columns = [column for column in here if "seconds" not in column and column != "ms_per_user"]
    pd.testing.assert_frame_equal(there[columns], here[columns])
    assert len(killed) == kill


def test_each_worker_keeps_one_copy_of_what_is_shared(cluster):
    def work(seen, job):
        time.sleep(0.02)
        seen.append(job)
        return job, os.getpid(), len(seen)

    pids = worker_pids(cluster)
    results = list(run_jobs(work, [], range(20), scheduler=cluster.scheduler_address))
    assert [job for job, _, _ in results] == list(range(20))
    for pid in pids:
        calls = sorted(call for _, worker, call in results if worker == pid)
        assert calls == list(range(1, len(calls) + 1)) != []


def test_a_job_survives_the_death_of_its_worker(cluster, tmp_path):
    def work(marker, job):
        if job == 3 and not marker.exists():
            marker.touch()
            os._exit(1)
        return job**2

    results = run_jobs(work, tmp_path / "died", range(8), scheduler=cluster.scheduler_address)
    assert list(results) == [job**2 for job in range(8)]
    assert (tmp_path / "died").exists()


def test_a_run_outlives_all_the_workers_it_began_with(cluster):
    def work(shared, job):
        time.sleep(0.05)
        return job**2

    def kill_them(done, total):
        for pid in pids if done == 1 else ():
            os.kill(pid, signal.SIGKILL)

    pids = worker_pids(cluster)
    results = run_jobs(work, None, range(20), scheduler=cluster.scheduler_address, progress=kill_them)
    assert list(results) == [job**2 for job in range(20)]


def test_a_single_worker_does_the_work_and_a_job_that_dask_gives_up_on_is_named():
    impatient = {"scheduler_kwargs": {"allowed_failures": 0}}
    with LocalCluster(n_workers=1, threads_per_worker=1, **impatient, **LOOPBACK) as single:
        address = single.scheduler_address
        assert os.getpid() not in list(run_jobs(lambda *_: os.getpid(), None, range(2), scheduler=address))
        with pytest.raises(rr.RulerecError, match="dropped a job"):
            list(run_jobs(lambda *_: os._exit(1), None, [0], scheduler=address))


def test_a_workers_error_reaches_the_caller(cluster):
    def work(name, job):
        return rr.load_sample(name)

    with pytest.raises(rr.SettingError, match="'nothing'"):
        list(run_jobs(work, "nothing", [0], scheduler=cluster.scheduler_address))


def test_a_cluster_without_workers_is_named(monkeypatch):
    monkeypatch.setattr("rulerec.core.cluster._CONNECT_SECONDS", 1)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty, pytest.raises(rr.SettingError, match="no workers"):
        list(run_jobs(max, 0, [1], scheduler=empty.scheduler_address))


def test_threads_give_the_same_lists(shop):
    calls = []
    threaded = (
        rr.NRR().fit(rr.load_sample("shop")).recommend_all(n_jobs=3, progress=lambda *c: calls.append(c))
    )
    pd.testing.assert_frame_equal(threaded, rr.NRR().fit(shop).recommend_all(n_jobs=1))
    assert calls == [(done + 1, len(calls)) for done in range(len(calls))] != []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_cancels_by_raising(n_jobs):
    def work(started, job):
        started.append(job)
        time.sleep(0.01)

    def cancel(done, total):
        raise InterruptedError

    started = []
    with pytest.raises(InterruptedError):
        list(run_jobs(work, started, range(5000), n_jobs=n_jobs, progress=cancel))
    assert 0 < len(started) < 5000


@pytest.mark.parametrize("n_jobs", [0, 1.5, "all", True])
def test_a_bad_number_of_threads_is_named(shop, n_jobs):
    with pytest.raises(rr.SettingError, match="n_jobs"):
        rr.Popular().fit(shop).recommend_all(n_jobs=n_jobs)
