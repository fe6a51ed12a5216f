import gzip
import shutil
from pathlib import Path

import duckdb
import pytest

from felix.domain.errors import FelixError
from felix.store.migrate import MIGRATIONS, migrate, schema_version
from felix.store.store import Store


@pytest.fixture
def database(quiet_world):
    quiet_world.project()
    quiet_world.ticket()
    return quiet_world.home.database


def with_next_migration(tmp_path, sql):
    directory = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    number = len(list(directory.iterdir())) + 1
    (directory / f"{number:04}_next.sql").write_text(sql)
    return directory, number


def test_a_migration_backs_up_first_and_an_older_felix_then_leaves_the_file_untouched(database, tmp_path):
    migrations, number = with_next_migration(tmp_path, "ALTER TABLE tickets ADD COLUMN colour TEXT")
    with duckdb.connect(database) as connection:
        migrate(connection, database, migrations)
        assert schema_version(connection) == number
    backup = Store(database.with_name(f"felix.before-schema-{number}.duckdb"))
    assert backup.tickets.get(1).title == "Fix add"
    backup.database.close()

    before = database.read_bytes()
    with pytest.raises(FelixError, match="written by a newer Felix"):
        Store(database)
    assert database.read_bytes() == before


def test_a_migration_that_fails_changes_nothing(quiet_world, database, tmp_path):
    migrations, _ = with_next_migration(tmp_path, "DELETE FROM tickets; SELECT no_such_function()")
    with duckdb.connect(database) as connection, pytest.raises(duckdb.Error):
        migrate(connection, database, migrations)
    assert quiet_world.show(1)["title"] == "Fix add"


def test_a_file_that_is_no_database_is_named_and_kept(quiet_world):
    quiet_world.home.database.write_text("not a database" * 1000)
    with pytest.raises(FelixError, match=r"felix\.duckdb cannot be used"):
        quiet_world.call("list_tickets")
    assert quiet_world.home.database.read_text().startswith("not a database")


@pytest.mark.parametrize("version", range(1, len(list(MIGRATIONS.glob("*.sql"))) + 1))
def test_a_database_of_each_schema_version_opens_whole(quiet_world, version):
    kept = Path(__file__).parent / f"databases/schema-{version}.duckdb.gz"
    quiet_world.home.database.write_bytes(gzip.decompress(kept.read_bytes()))
    world = quiet_world

    assert [(ticket["title"], ticket["column"]) for ticket in world.call("list_tickets")] == [
        ("Исправить вход 🔥", "backlog"),
        ("Fix add", "dev_complete"),
        ("Never passes", "blocked"),
    ]
    assert [ticket["needs"] for ticket in world.call("list_tickets")] == [None, "review", "block"]
    assert [each["actor"] for each in world.call("list_deeds", id=1)][:3] == ["owner", "owner", "felix"]
    assert world.show(1)["evidence"]["rows"][0]["before"] == "failed"
    assert (world.events(1)[-1]["kind"], world.events(2)[-1]["kind"]) == ("published", "blocked")
    assert world.call("list_projects")[0]["grants"]["ports"] == [5432]
    assert world.call("status")["settings"]["ticket_cap_usd"] == 2.5
    assert (world.show(1)["review"]["state"], len(world.call("list_lessons"))) == ("open", version > 1)
    assert world.call("revise_ticket", id=1, request="Add a comment.")["column"] == "in_review"
    # This reads the run's checkpoint, and writes it back.
    assert world.call("resume_ticket", id=2, reply="Try again.")["activity"] == "queued"
