import contextlib
import json

import pytest

from tagbeam import storage

with_locks = pytest.mark.parametrize("place", ["disk", "s3", "gs"], indirect=True)
with_leases = pytest.mark.parametrize("place", ["s3", "gs"], indirect=True)


@with_locks
@pytest.mark.parametrize("required", [True, False])
def test_a_folder_has_one_writer_at_a_time(place, required):
    for data in (b"first", b"second"):
        with storage.locked(place.url, guarding="pointer") as lock:
            with pytest.raises(storage.LockError, match="another run is using this folder"):
                contextlib.ExitStack().enter_context(storage.locked(place.url, required=required))
            lock.publish(data)
        assert place.held()["pointer"] == data
    assert lock.can_lapse == (place.kind != "disk")


@with_leases
def test_a_run_that_lost_its_lease_learns_of_it_and_publishes_nothing(place):
    with storage.locked(place.url, guarding="pointer") as stalled:
        place.put(storage.LOCK, json.dumps({"expires": 0, "token": ""}).encode())
        with storage.locked(place.url, guarding="pointer") as lock:
            lock.publish(b"new")
        with pytest.raises(storage.LockError, match="another took over the folder"):
            stalled.confirm()
        stalled.confirm = lambda: None  # It may stall just after that check, too.
        with pytest.raises(storage.LockError, match="another took over the folder"):
            stalled.publish(b"stale")
    assert place.held()["pointer"] == b"new"


@pytest.mark.parametrize("place", ["beam"], indirect=True)
def test_a_store_without_locks_is_refused_only_where_one_is_required(place):
    with pytest.raises(storage.LockError, match="Keep the registry on a disk"):
        contextlib.ExitStack().enter_context(storage.locked(place.url, noun="registry"))
    with storage.locked(place.url, required=False) as lock:
        assert lock.can_lapse
