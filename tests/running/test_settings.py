import pytest

from tests.running.checks import assert_refused

# Nothing connects to these: each case is refused, or is checked, before the first connection.
DATABASE = "postgres://recsite:hunter2@database.invalid/recsite"
REDIS = "redis://redis.invalid/0"
PRODUCTION = {"DATABASE_URL": DATABASE, "REDIS_URL": REDIS, "SECRET_KEY": "0123456789abcdef" * 4}


@pytest.mark.parametrize(
    ("settings_given", "named"),
    [
        ({"DATABASE_URL": DATABASE}, "REDIS_URL"),
        ({"REDIS_URL": REDIS}, "DATABASE_URL"),
        (PRODUCTION | {"SECRET_KEY": ""}, "SECRET_KEY"),
        (PRODUCTION | {"DATABASE_URL": "mysql://recsite:hunter2@database.invalid/recsite"}, "DATABASE_URL"),
        (PRODUCTION | {"REDIS_URL": "redis://:hunter2@redis.invalid:port"}, "REDIS_URL"),
        (PRODUCTION | {"REDIS_URL": "rediss://:hunter2@redis.invalid?ssl_cert_reqs=none"}, "ssl_ca_certs"),
        ({"ALLOWED_HOSTS": "https://films.example"}, "ALLOWED_HOSTS"),
        ({"EMAIL_URL": "mail.invalid"}, "EMAIL_URL"),
        ({"RECSITE_SIGNUP": "maybe"}, "RECSITE_SIGNUP"),
        ({"RECSITE_API_RATE": "fast"}, "RECSITE_API_RATE"),
        ({"RECSITE_HTTPS_PROXY": "perhaps"}, "RECSITE_HTTPS_PROXY"),
        ({"RECSITE_PUBLIC_URL": "films.example"}, "RECSITE_PUBLIC_URL"),
        ({"RECSITE_PUBLIC_URL": "https://ada:hunter2@films.example/?page"}, "RECSITE_PUBLIC_URL"),
        ({"RECSITE_SOLVE_MEMORY_MB": "0"}, "RECSITE_SOLVE_MEMORY_MB"),
    ],
)
def test_a_wrong_setting_stops_start_up_with_one_line(site, settings_given, named):
    result = site.run("diffsettings", check=False, **settings_given)
    assert_refused(result, named)
    assert "hunter2" not in result.stderr


def test_a_data_folder_that_cannot_be_made_is_named(site, tmp_path):
    (tmp_path / "file").touch()
    result = site.run("diffsettings", check=False, RECSITE_DATA_DIR=str(tmp_path / "file/data"))
    assert_refused(result, "RECSITE_DATA_DIR")


def test_the_defaults_are_safe_and_the_secret_is_kept(empty_site):
    code = "from django.conf import settings as s; print(s.DEBUG, s.SIGNUP, *s.ALLOWED_HOSTS, s.SECRET_KEY)"
    *values, secret = empty_site.python(code).split()
    assert values == ["False", "invite", "localhost", "127.0.0.1", "[::1]"]
    assert len(secret) >= 50
    assert empty_site.python(code).endswith(secret)
    assert (empty_site.folder / "data/secret-key").stat().st_mode & 0o077 == 0
