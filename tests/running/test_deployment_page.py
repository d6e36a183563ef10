"""The page's own commands, moved into a scratch folder and run as the current user."""

import getpass
import shlex
import subprocess
import zipfile

from devtools.processes import clean_environment
from tests.running.manual import deployment_block
from tests.support.site import PASSWORD


def test_the_steps_lead_to_a_site_and_its_backup(empty_production_site, tmp_path):
    def moved(text):
        for folder in ("/opt/", "/var/", "/etc/"):
            text = text.replace(folder, f"{tmp_path}{folder}")
        return text.replace("-o recsite", f"-o {getpass.getuser()}")

    def run(script):
        env = clean_environment() | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD}
        subprocess.run(["sh", "-ec", moved(script)], env=env, cwd=tmp_path, check=True)

    (tmp_path / "etc").mkdir()
    program = tmp_path / "opt/recsite/bin/recsite"  # test_install.py covers pip.
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, empty_production_site.program))} "$@"\n')
    program.chmod(0o700)
    given = empty_production_site.env
    settings = (
        deployment_block("SECRET_KEY")
        .replace(
            "postgres://recsite:PASSWORD@localhost/recsite",
            f"{given['DATABASE_URL']}?sslmode=disable&application_name=films",
        )
        .replace("redis://localhost:6379/0", given["REDIS_URL"])
    )

    run("\n".join(line for line in deployment_block("useradd").splitlines() if line.startswith("install ")))
    (tmp_path / "etc/recsite.env").write_text(moved(settings))
    run(deployment_block("createsuperuser").rstrip() + " --noinput --username boss --email boss@example.org")
    run(deployment_block("backup /var").split(maxsplit=5)[5].replace(r"\%", "%"))

    assert empty_production_site.python("print(User.objects.get().username)") == "boss"
    (backup,) = (tmp_path / "var/backups/recsite").glob("*.zip")
    assert "recsite-backup.json" in zipfile.Path(backup).root.namelist()
