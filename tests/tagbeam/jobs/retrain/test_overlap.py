"""Two runs on one registry."""

import json
import time

import pytest

from tagbeam import storage
from tagbeam.registry.store import writing
from tagbeam.storage.stores.buckets import lease
from tagbeam.storage.stores.buckets.s3 import S3

on_s3 = pytest.mark.parametrize("site", ["s3"], indirect=True)


def expire_lease(site):
    storage.write(f"{site.registry}/_lock", json.dumps({"expires": 0, "token": ""}).encode())


@pytest.mark.parametrize("site", ["disk", "s3"], indirect=True)
def test_the_second_run_stops(site):
    site.put("a", site.parts[0])
    with writing(site.registry, create=True):
        assert "another run is using" in site.night(code=1)["reason"]
        assert "another run is using" in site.models("rollback", code=1)
    assert site.night()["version"] == 1


@on_s3
def test_a_lease_is_renewed_while_its_run_lives(site, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.2)
    with writing(site.registry, create=True):
        first = storage.read(f"{site.registry}/_lock")
        for _ in range(200):
            if (later := storage.read(f"{site.registry}/_lock")) != first:
                break
            time.sleep(0.05)
    assert json.loads(later)["expires"] > json.loads(first)["expires"]


@on_s3
@pytest.mark.parametrize("stalls_after_renewing", [False, True])
def test_a_run_whose_lease_expired_blocks_nothing_and_publishes_nothing(
    site, monkeypatch, stalls_after_renewing
):
    site.put("a", site.parts[0])
    with writing(site.registry, create=True) as stalled:
        expire_lease(site)
        assert site.night()["version"] == 1
        if stalls_after_renewing:
            monkeypatch.setattr(lease.Lease, "renew", lambda *_: True)
        with pytest.raises(storage.LockError, match="another took over"):
            stalled.commit()
    assert site.serves(site.parts[0])
    assert site.models("list")["current"] == 1


@on_s3
def test_a_write_whose_answer_was_lost_counts_as_done(site, monkeypatch):
    write_if = S3.write_if
    monkeypatch.setattr(S3, "write_if", lambda *args: write_if(*args) and write_if(*args))
    site.put("a", site.parts[0])
    assert site.night()["version"] == 1


@on_s3
def test_a_server_that_ignores_conditions_is_refused(site, monkeypatch):
    monkeypatch.setattr(
        S3, "write_if", lambda s3, url, data, _: s3.write(url, data, None) or "stamp"
    )
    site.put("a", site.parts[0])
    assert "ignores conditional writes" in site.night(code=1)["reason"]
