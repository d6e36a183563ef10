"""The package, installed outside the checkout. Only its dependencies are borrowed from this environment."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.servers import require
from tests.support.site import CHECKOUT


def run(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel(folder):
    """By way of the source distribution, as `build` does."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the files as they are now, committed or not, less those that .gitignore drops."""
    require(shutil.which("git"), "git is not installed")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    git += [f"--git-dir={folder}/.git", f"--work-tree={CHECKOUT}"]
    run("git", "init", folder)
    run(*git, "add", ".", cwd=CHECKOUT)
    run(*git, "commit", "--no-verify", "-m", "Snapshot", cwd=CHECKOUT)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_demo_serves_pages_styles_and_the_admin(site, tmp_path, source):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    alone = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-cache-dir"]
    run(home / "bin/python", "-m", "pip", "install", *alone, source(tmp_path / "source"), cwd=tmp_path)
    site.program = [home / "bin/recsite"]

    site.demo()

    assert site.python("import recommender; print(recommender.__file__)").startswith(str(packages))
    assert {path.name for path in packages.iterdir() if not path.suffix} == {"recsite", "recommender"}
    for address in ("/", "/admin/login/", "/api/docs/"):
        page = site.get(address)
        assert page.status == 200, address
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
        assert any(".css" in asset for asset in assets), address
        assert [asset for asset in assets if site.get(asset).status != 200] == []


def test_every_dependency_is_pinned_with_no_address():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["dev"]
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    pinned = {canonicalize_name(pin.name) for pin in pins if str(pin.specifier).startswith("==")}
    assert {canonicalize_name(Requirement(line).name) for line in wanted} <= pinned
    assert not any(pin.url for pin in pins)
