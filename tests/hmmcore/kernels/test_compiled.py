import ast
import grp
import logging
import os
import pwd
import resource
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import numpy as np
import pytest

import hmmcore
from hmmcore.kernels import compiled
from hmmcore.kernels.cache import folder, sources, trust
from hmmcore.kernels.compiled import kernel
from hmmcore.kernels.hashing import mix, mixed

ROOT = Path(__file__).parents[3]
TOY = {
    "__init__.py": "",
    "deep/__init__.py": "",
    "deep/constants.py": "STEP = 1\n",
    "unrelated.py": "OTHER = 1\n",
    "pair.py": "import collections\nPair = collections.namedtuple('Pair', 'first second')\n",
    "callee.py": """
from hmmcore.kernels.compiled import inlined
from .deep.constants import STEP

@inlined
def step(x):
    return x + STEP
""",
    "caller.py": """
from hmmcore.kernels.compiled import kernel
from toy import (  # (a comment)
    callee,
)

@kernel
def run(pair):
    return callee.step(pair.first)
""",
}
# Starting Python and numba takes far longer than these kernels, so each run is a fork.
SERVER = """
import ast, logging, os, sys, traceback
import numba
numba.njit(lambda x: x[0] + 1)((1,))
logging.basicConfig(level=logging.INFO, format="%(message)s", stream=sys.stdout)
sys.dont_write_bytecode = True
from hmmcore.kernels.cache import entries as cache
from hmmcore.kernels.cache import sources
import grp, hmmcore.kernels.compiled, pwd, resource, time
for line in sys.stdin:
    if not os.fork():
        try:
            sources._STARTED = time.time()
            exec(ast.literal_eval(line))
        except BaseException:
            traceback.print_exc(file=sys.stdout)
        sys.stdout.flush()
        os._exit(0)
    print("ended", os.wait()[1], flush=True)
"""
CALL = "from toy import caller, pair; print(caller.run(pair.Pair(first=10, second=20)))"
KEPT = "Compiling for this machine. Later runs skip this."
NOT_KEPT = "Compiling for this machine. The result cannot be kept: "
USER, OTHER = 54321, 54322
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


@pytest.fixture(scope="module")
def server():
    # A copy that every user can read.
    with tempfile.TemporaryDirectory() as place:
        os.chmod(place, 0o755)
        shutil.copytree(
            ROOT / "hmmcore", f"{place}/hmmcore", ignore=shutil.ignore_patterns("__pycache__")
        )
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA", "XDG"))}
        with subprocess.Popen(
            [sys.executable, "-c", SERVER],
            cwd=place,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            yield process


class Machine:
    """An installed package of tiny kernels, and a home."""

    def __init__(self, server, root):
        self.server, self.root, self.home = server, root, root / "home"
        self.package = root / "site/toy"
        self.home.mkdir()
        for name, text in TOY.items():
            (self.package / name).parent.mkdir(parents=True, exist_ok=True)
            (self.package / name).write_text(text)

    def edit(self, name, old, new):
        """Keeps the file's time."""
        path = self.package / name
        before = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def entries(self):
        return sorted(self.root.rglob("*.kernel"))

    def run(self, first="", *, user=None, cache=""):
        program = [
            f"sys.path.insert(0, {str(self.package.parent)!r})",
            f"os.environ['HOME'] = {str(self.home)!r}",
            f"numba.config.CACHE_DIR = {str(cache)!r}",
            f"os.setgroups([]); os.setgid({user}); os.setuid({user})" if user else "",
            first,
            CALL,
        ]
        print(repr("\n".join(program)), file=self.server.stdin, flush=True)
        lines = []
        while not (line := self.server.stdout.readline()).startswith("ended"):
            assert line, lines
            lines.append(line.rstrip())
        assert line == "ended 0\n", lines
        return lines


@pytest.fixture
def machine(server):
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as place:
        os.chmod(place, 0o755)
        yield Machine(server, Path(place))


def assert_not_kept(lines, reason):
    notice, result = lines
    assert notice.startswith(NOT_KEPT)
    assert reason in notice
    assert result == "11"


def test_compiling_is_announced_once_and_the_cache_is_not(machine):
    another = "from toy import caller, pair; caller.run(pair.Pair(1.5, 2))"
    assert machine.run(another) == [KEPT, "11"]
    assert machine.run(another) == ["11"]


@pytest.mark.parametrize(
    ("name", "old", "new", "result"),
    [
        ("callee.py", "x + STEP", "x - STEP", "9"),
        ("deep/constants.py", "1", "2", "12"),
        ("pair.py", "first second", "second first", "11"),
    ],
)
def test_an_edit_to_what_a_kernel_is_made_of_compiles_it_again(machine, name, old, new, result):
    machine.run()
    machine.edit(name, old, new)
    assert machine.run() == [KEPT, result]


def test_an_unrelated_edit_a_new_time_and_a_move_keep_the_kernel(machine):
    machine.run()
    machine.edit("unrelated.py", "1", "2")
    os.utime(machine.package / "callee.py", (1, 1))
    machine.package = machine.package.parent.rename(machine.root / "moved") / "toy"
    assert machine.run() == ["11"]


@pytest.mark.parametrize(
    "change", ["numba.config.BOUNDSCHECK = 1", "cache._VERSIONS = (*cache._VERSIONS[1:], '9')"]
)
def test_other_settings_and_versions_have_kernels_of_their_own(machine, change):
    machine.run()
    assert machine.run(change) == [KEPT, "11"]
    assert machine.run(change) == machine.run() == ["11"]


def test_a_program_that_is_upgraded_while_it_runs_neither_keeps_nor_takes_kernels(machine):
    path = machine.package / "deep/constants.py"
    upgrade = f"import toy.caller; time.sleep(0.05); open({str(path)!r}, 'a').write('STEP = 2')"
    assert_not_kept(machine.run(upgrade), "has changed")
    assert machine.run() == [KEPT, "12"]
    path.write_text("STEP = 1\n")
    assert_not_kept(machine.run(upgrade), "has changed")


def test_kernels_in_a_zip_archive_are_cached_at_home(machine):
    archive = shutil.make_archive(machine.root / "zipped", "zip", machine.package.parent)
    machine.package = Path(archive, "toy")
    assert [machine.run(), machine.run()] == [[KEPT, "11"], ["11"]]


def test_every_import_that_runs_in_the_project_is_found():
    checked = 0
    for path in (ROOT / "hmmcore").rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        source = sources._find(".".join(parts).removesuffix(".__init__"))
        found = {imported.name for imported in sources._read(source)[1]}
        for statement in ast.parse(path.read_bytes()).body:
            if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
                continue
            for node in ast.walk(statement):
                if isinstance(node, ast.ImportFrom) and node.module.startswith(hmmcore.__name__):
                    for name in node.names:
                        assert found & {node.module, f"{node.module}.{name.name}"}, path
                        checked += 1
    assert checked > 100


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"garbage" * 99,
        lambda data: data[:1000] + bytes([data[1000] ^ 1]) + data[1001:],
    ],
    ids=["empty", "cut", "garbage", "one bit"],
)
def test_a_damaged_entry_is_replaced(machine, damage):
    machine.run()
    (entry,) = machine.entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [machine.run(), machine.run()] == [[KEPT, "11"], ["11"]]


def test_a_full_disk_is_reported_and_leaves_nothing_behind(machine):
    full = f"resource.setrlimit({resource.RLIMIT_FSIZE}, (100, 100))"
    assert_not_kept(machine.run(full), "File too large")
    filling = f"""
from numba.core import event
class Filler(event.Listener):
    def on_start(self, _): {full}
    def on_end(self, _): pass
event.register("numba:compile", Filler())
"""
    promise, *rest = machine.run(filling)
    assert promise == KEPT
    assert_not_kept(rest, "File too large")
    assert machine.entries() == []


def test_processes_that_compile_at_once_leave_one_whole_entry(machine):
    together = f"""
logging.disable()
sys.stdout.reconfigure(write_through=False, line_buffering=False)
if not os.fork():
    os.fork() and (exec({CALL!r}), os.wait(), sys.stdout.flush(), os._exit(0))
else:
    {CALL}; os.wait(); sys.stdout.flush(); os._exit(0)
"""
    assert machine.run(together) == ["11"] * 3
    assert len(machine.entries()) == 1
    assert machine.run() == ["11"]


def test_a_folder_loses_the_entries_used_longest_ago_and_no_other_file(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MOST_BYTES", 350)
    (tmp_path / "notes").write_bytes(bytes(1000))
    os.utime(tmp_path / "notes", (0, 0))
    for name, used in [("a", 9), ("b", 2), ("c", 3)]:
        folder.write(tmp_path, name, bytes(100))
        os.utime(tmp_path / f"{name}.kernel", (used, 1))
    folder.write(tmp_path, "d", bytes(100))
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["a", "c", "d", "notes"]


@as_root
def test_a_read_only_install_uses_the_home_and_does_without_one(machine):
    assert_not_kept(machine.run(user=USER), "Permission denied")
    os.chown(machine.home, USER, USER)
    assert [machine.run(user=USER), machine.run(user=USER)] == [[KEPT, "11"], ["11"]]


@as_root
def test_a_user_reads_the_kernels_that_root_compiled(machine):
    machine.run()
    assert machine.run(user=USER) == ["11"]


@pytest.mark.parametrize("mask", [0o002, 0o000])
def test_a_loose_umask_still_gives_a_cache_that_others_cannot_write(machine, mask):
    assert [machine.run(f"os.umask({mask})"), machine.run()] == [[KEPT, "11"], ["11"]]
    (entry,) = machine.entries()
    assert not any(path.stat().st_mode & 0o022 for path in (entry, *entry.parents[:2]))


def behind_a_link(cache, link_owner, mode):
    (place := cache.parents[1] / "elsewhere").mkdir()
    place.chmod(mode)
    cache.symlink_to(cache.rename(place / "kernels"))
    os.lchown(cache, link_owner, -1)


def open_to_a_group(cache):
    os.chown(cache, -1, OTHER)
    cache.chmod(0o775)


@pytest.mark.parametrize(
    "expose",
    [
        pytest.param(lambda cache: cache.chmod(0o777), id="folder"),
        pytest.param(lambda cache: cache.chmod(0o1777), id="sticky folder"),
        pytest.param(lambda cache: cache.parent.chmod(0o777), id="parent"),
        pytest.param(lambda cache: behind_a_link(cache, -1, 0o777), id="link's target"),
        pytest.param(lambda cache: behind_a_link(cache, OTHER, 0o755), id="link", marks=as_root),
        pytest.param(lambda cache: os.chown(cache, OTHER, -1), id="owner", marks=as_root),
        pytest.param(lambda cache: os.chown(cache.parent, OTHER, -1), id="above", marks=as_root),
        pytest.param(open_to_a_group, id="group", marks=as_root),
    ],
)
def test_a_folder_that_another_user_can_write_is_neither_read_nor_written(machine, expose):
    chosen = machine.root / "chosen"
    machine.run(cache=chosen)
    (entry,) = machine.entries()
    before = entry.stat().st_ino
    expose(entry.parent)
    assert machine.run(cache=chosen) == [KEPT, "11"]
    assert [path.stat().st_ino for path in entry.parent.iterdir()] == [before]
    assert machine.run(cache=chosen) == ["11"]


def test_an_entry_that_another_user_can_write_is_replaced(machine):
    machine.run()
    machine.entries()[0].chmod(0o666)
    assert [machine.run(), machine.run()] == [[KEPT, "11"], ["11"]]


def test_a_link_of_ones_own_is_followed_and_a_loop_is_passed_over(machine):
    (link := machine.root / "link").symlink_to("home")
    machine.run(cache=link)
    assert machine.entries()[0].is_relative_to(machine.home)
    (loop := machine.root / "loop").symlink_to("loop")
    assert machine.run(cache=loop) == [KEPT, "11"]


@pytest.fixture
def group_folder(tmp_path, monkeypatch):
    """Made under a umask of 002, by a user with the accounts and the group that are given."""

    def make(name="ann", members=(), sharers=()):
        group_id = tmp_path.stat().st_gid
        users = [
            pwd.struct_passwd(("ann", "", user_id, group_id, "", "", ""))
            for user_id in (os.geteuid(), *sharers)
        ]
        monkeypatch.setattr(pwd, "getpwuid", lambda _: users[0])
        monkeypatch.setattr(pwd, "getpwall", lambda: users)
        monkeypatch.setattr(grp, "getgrgid", lambda _: grp.struct_group((name, "", 0, members)))
        tmp_path.chmod(0o775)
        return tmp_path

    trust._is_private_group.cache_clear()
    yield make
    trust._is_private_group.cache_clear()


@pytest.mark.parametrize("group", [{"name": "staff"}, {"members": ["bob"]}, {"sharers": [OTHER]}])
def test_a_shared_group_is_not_trusted(group_folder, group):
    with pytest.raises(PermissionError, match="another user can write"):
        trust.check_folder(group_folder(**group))


def test_a_private_group_is_trusted_until_an_access_list_names_another_user(group_folder):
    folder.write(place := group_folder(), "a", b"code")
    assert folder.read(place, "a") == b"code"
    rules = [(1, 7, -1), (2, 7, OTHER), (4, 5, -1), (16, 7, -1), (32, 5, -1)]
    packed = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *rule) for rule in rules)
    try:
        os.setxattr(place, "system.posix_acl_access", packed)
    except AttributeError, OSError:
        pytest.skip("no access lists here")
    with pytest.raises(PermissionError, match="another user can write"):
        folder.read(place, "a")


def test_a_users_own_numba_code_keeps_numbas_cache_and_is_not_announced(caplog, monkeypatch):
    monkeypatch.setattr(compiled, "_announced", set())
    caplog.set_level(logging.INFO, compiled.__name__)
    assert numba.njit(lambda: 1)() == 1
    assert caplog.messages == []
    assert type(numba.njit(cache=True)(lambda: 1)._cache) is numba.core.caching.FunctionCache


def test_a_hash_of_a_constant_wraps_round_like_any_other():
    @kernel
    def of_constant(values):
        return mix(8 << 56, values[0])

    expected = mixed(np.array([8 << 56]), np.array([4]))[0]
    assert of_constant(np.array([4], np.uint16)) == expected
