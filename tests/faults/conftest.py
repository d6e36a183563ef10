import pytest

from tests.support.servers import Postgres, Redis
from tests.support.templates import MigratedSite


class Deployment(MigratedSite):
    """A production site on ml-100k, with servers of its own to harm."""

    def launch(self, real_data):
        self.run("import_movielens", real_data / "ml-100k")
        self.run("rebuild")
        self.celery, self.beat, self.web = self.worker(), self.scheduler(), self.serve()
        self.people = self.members("ada", "bo", "cy")

    def connect(self):
        return self.postgres.connect(self.env["DATABASE_URL"].rpartition("/")[2])

    def sql(self, query):
        with self.connect() as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else None

    def check_it_catches_up(self):
        def is_up_to_date():
            self.sql("UPDATE recommender_modelbuild SET is_routine = false")  # Spares minutes of rest.
            self.sql("UPDATE recommender_change SET made_at = now() - interval '30 s'")  # And the quiet wait.
            ((changes, build, built, ratings),) = self.sql(
                "SELECT (SELECT count(*) FROM recommender_change), b.id, b.ratings,"
                " (SELECT count(*) FROM recommender_rating)"
                " FROM recommender_sitestate s LEFT JOIN recommender_modelbuild b ON b.key = s.build_id"
            )
            return (
                not changes
                and built == ratings
                and self.people[0].recommendations()["model_version"] == build
            )

        self.wait_until(is_up_to_date, "a build of every rating", timeout=120)


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, real_data):
    folder = tmp_path_factory.mktemp("deployment")
    with (
        Postgres() as postgres,
        Redis() as redis,
        Deployment(folder, postgres, redis, RECSITE_API_RATE="1000/s") as site,
    ):
        site.launch(real_data)
        yield site
