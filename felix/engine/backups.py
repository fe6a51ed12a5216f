"""A backup is one zip file: the database, and each clone's history, saved work and LFS files."""

import os
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from felix.domain.errors import FelixError
from felix.domain.tickets import Activity
from felix.engine.steering import editing_progress
from felix.engine.tidy import put_away_worktree, save_work
from felix.git.bundles import large_files, read_bundle, write_bundle
from felix.home.workspace import ProjectPlaces
from felix.pipeline.progress import Agent
from felix.store.store import Store

if TYPE_CHECKING:
    from felix.engine.engine import Engine

DATABASE = "felix.duckdb"


def write_backup(engine: Engine, path: Path) -> None:
    if path.exists():
        raise FelixError(f"{path} exists already. Name another file.")
    if not path.parent.is_dir():
        raise FelixError(f"There is no directory {path.parent}.")
    with _scratch(path.parent) as scratch:
        # The database goes first: the clones can then only hold more than it refers to.
        with engine.board.lock:
            for ticket in engine.store.tickets.with_worktree():
                if not (engine.scheduler.is_using(ticket.id) or (ticket.dev_url and not ticket.taken_by)):
                    save_work(engine, ticket)
            engine.journal.flush()
            engine.store.database.copy_to(scratch / DATABASE)
            projects = engine.store.projects.all()
        members = {DATABASE: scratch / DATABASE}
        for project in projects:
            if (clone := ProjectPlaces.of(engine.home, project).clone).is_dir():
                bundle = members[f"{project.directory}.bundle"] = scratch / f"{project.directory}.bundle"
                write_bundle(clone, bundle, engine.closing)
                for file in (lfs := large_files(clone)).glob("*/*/*"):
                    members[f"{project.directory}.lfs/{file.relative_to(lfs)}"] = file
        archive = scratch / "backup.zip"
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writing:
            for name, file in members.items():
                writing.write(file, name)
        archive.chmod(0o600)
        with archive.open("rb") as written:
            os.fsync(written.fileno())
        archive.replace(path)


def restore_backup(engine: Engine, path: Path) -> Path:
    """Returns a backup of what it replaced. Nothing changes until the given one has been read whole."""
    with _scratch(engine.home.data) as scratch:
        _unpack(path, scratch)
        with closing((backup := Store(scratch / DATABASE)).database):
            _forget_worktrees(backup)
            projects = backup.projects.all()
        if any(project.directory.startswith(".") or "/" in project.directory for project in projects):
            raise FelixError(f"{path} names a project outside the workspace.")

        with engine.scheduler.suspended(), ExitStack() as locked:
            for ticket in engine.store.tickets.with_worktree():
                put_away_worktree(engine, ticket.id)
            locked.enter_context(engine.board.lock)
            write_backup(engine, replaced := default_path(engine, "before-restore"))
            for project in projects:
                if (bundle := scratch / f"{project.directory}.bundle").exists():
                    clone = ProjectPlaces.of(engine.home, project).clone
                    read_bundle(bundle, clone, project.source, engine.closing)
                    if (lfs := scratch / f"{project.directory}.lfs").is_dir():
                        shutil.copytree(
                            lfs, large_files(clone), copy_function=_put_if_new, dirs_exist_ok=True
                        )
            engine.store.database.replace_with(scratch / DATABASE)
            engine.undoing.forget_all()
            engine.watcher.talk_seen.clear()
            engine.feed.begin_again()
    return replaced


def default_path(engine: Engine, label: str) -> Path:
    directory = engine.home.file("backups")
    directory.mkdir(exist_ok=True)
    return directory / f"{label}-{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(2).hex()}.zip"


def _unpack(path: Path, directory: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            archive.getinfo(DATABASE)
            archive.extractall(directory)
    except (zipfile.BadZipFile, KeyError, zlib.error) as error:
        raise FelixError(f"{path} is not a Felix backup, or is damaged. Nothing was changed.") from error


def _put_if_new(source: str, target: str) -> None:
    """LFS names a file by its content, and one that is there may be a hard link to the user's own."""
    if not Path(target).exists():
        shutil.copyfile(source, target)


def _forget_worktrees(backup: Store) -> None:
    """They are rebuilt from the saved work, by agents that do not remember what came after the backup."""
    for ticket in {
        each.id: each for each in (*backup.tickets.with_worktree(), *backup.tickets.active())
    }.values():
        ticket.worktree = ticket.taken_by = ticket.dev_url = None
        ticket.activity = Activity.QUEUED if ticket.activity is Activity.RUNNING else ticket.activity
        backup.tickets.save(ticket)
        if ticket.run_id:
            with editing_progress(backup.runs, ticket) as progress:
                progress.worker, progress.reviewer, progress.before_handwork = Agent(), Agent(), None


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".felix-", dir=parent) as directory:
        yield Path(directory)
