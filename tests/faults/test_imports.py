from tests.faults.traffic import Traffic
from tests.support.movielens import write_set, zip_up


def test_the_worker_is_killed_in_mid_import(deployment, tmp_path):
    archive = zip_up(write_set(tmp_path / "three-films"), tmp_path / "three-films.zip")
    with Traffic(deployment.people) as traffic:
        with deployment.connect() as blocker, blocker.transaction():  # Holds both imports half-way.
            blocker.execute("LOCK recommender_filmsource, recommender_importrow_candidates IN EXCLUSIVE MODE")
            deployment.python(
                "from recommender.services import datasets, imports;"
                f"datasets.receive_upload('three-films.zip', [open({archive!r}, 'rb').read()]);"
                "rows = b'Title,Rating\\nFargo,4.5\\nSabrina,4';"  # There are two Sabrinas to choose from.
                "imports.start(User.objects.create(username='di'), rows, 'mine.csv')"
            )
            deployment.wait_until(
                lambda: len(deployment.sql("SELECT 1 FROM pg_locks WHERE NOT granted")) == 2
            )
            deployment.celery.kill()
        assert deployment.sql("SELECT state FROM recommender_import") == [("waiting",)]
        assert deployment.people[0].get("movies/")["count"] == 1664
        deployment.worker()
        deployment.wait_until(lambda: deployment.sql("SELECT 1 FROM recommender_upload WHERE result <> ''"))
        deployment.wait_until(lambda: deployment.sql("SELECT 1 FROM recommender_import WHERE state = 'done'"))
    assert traffic.statuses == {200}
    traffic.check_nothing_was_lost()
    assert deployment.sql("SELECT name FROM recommender_dataset ORDER BY id") == [
        ("ml-100k",),
        ("three-films",),
    ]
    assert deployment.sql("SELECT count(*) FROM recommender_importrow WHERE outcome = 'imported'") == [(1,)]
    deployment.check_it_catches_up()


def test_twenty_members_write_to_sqlite_during_an_import_and_a_rebuild(site, real_data, latest_small):
    site.demo("--data", real_data / "ml-100k")  # Not the sample, whose films an import deletes meanwhile.
    members = site.members(*(f"member{n}" for n in range(20)))
    first = members[0].recommendations()["model_version"]
    with Traffic(members) as traffic:
        site.run("import_movielens", latest_small)
        site.wait_until(lambda: members[0].recommendations()["model_version"] > first, "a new build")
    assert traffic.statuses == {200}
    assert "locked" not in site.logs
    traffic.check_nothing_was_lost()
