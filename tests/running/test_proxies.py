"""The deployment page's Caddy and nginx files, on loopback, with TLS on another port and under a subpath."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from urllib.parse import urljoin

import pytest
import requests

from devtools.processes import Process, free_port
from tests.running.manual import deployment_block
from tests.support.servers import require
from tests.support.site import PASSWORD


def caddy(folder, port, upstream):
    block = deployment_block("reverse_proxy").replace("127.0.0.1:8000", f"/films* {upstream}")
    block = block.replace("films.example.org {", f"https://:{port} {{\nbind 127.0.0.1\ntls cert.pem key.pem")
    (folder / "Caddyfile").write_text(f"{{\nadmin off\nauto_https off\nocsp_stapling off\n}}\n{block}")
    return ["run", "--config", "Caddyfile"]


def nginx(folder, port, upstream):
    block = deployment_block("proxy_pass").replace("127.0.0.1:8000", upstream)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
                {block.replace("location /", "location /films")}
            }}
        }}"""
    )
    return ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@pytest.fixture(params=[caddy, nginx])
def public(request, site, tmp_path):
    """The site's public address, and a session that trusts its certificate."""
    name, port = request.param.__name__, free_port()
    program = require(shutil.which(name) or shutil.which(name, path="/usr/sbin"), f"{name} is not installed")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=films"
    subprocess.run([*certify.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    command = [program, *request.param(tmp_path, port, f"127.0.0.1:{site.port}")]
    proxy = Process(command, tmp_path / "proxy.log", cwd=tmp_path, env={"HOME": str(tmp_path)})
    site.processes.append(proxy)
    proxy.wait_for(lambda: is_listening(port), name)
    url = f"https://127.0.0.1:{port}/films"
    site.serve(RECSITE_PUBLIC_URL=url, EMAIL_URL="consolemail://")
    with requests.Session() as visitor:
        visitor.trust_env, visitor.verify = False, str(tmp_path / "cert.pem")
        yield url, visitor


def submit(visitor, url, origin=None, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', visitor.get(url).text)[1]
    headers = {"Origin": origin or urljoin(url, "/").rstrip("/")}
    return visitor.post(url, {"csrfmiddlewaretoken": token, **fields}, headers=headers)


def test_everything_follows_the_public_address(site, public):
    url, visitor = public
    site.python(f"User.objects.create_superuser('ada', 'ada@example.org', {PASSWORD!r})")

    assert submit(visitor, f"{url}/sign-in/", origin="https://elsewhere.example").status_code == 403
    assert "Origin checking failed" in site.logs
    submit(visitor, f"{url}/reset/", email="ada@example.org")
    site.wait_until(lambda: f"{url}/reset/" in site.logs, "the reset mail", timeout=30)

    assert visitor.get(f"{url}/account").url == f"{url}/sign-in/?next=/films/account/"
    home = submit(visitor, f"{url}/sign-in/", username="ada", password=PASSWORD)
    assert (home.status_code, home.url.startswith(f"{url}/")) == (200, True)
    assert home.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert {(cookie.path, cookie.secure) for cookie in visitor.cookies} == {("/films", True)}
    for page in ("", "/films/", "/account/", "/my/imports/", "/admin/", "/admin/status/", "/api/docs/"):
        reply = visitor.get(url + page)
        links = re.findall(r'(?:href|src|action|hx-get|hx-post)="(/[^"]*)', reply.text)
        outside = [link for link in links if link.split("/")[1] != "films"]
        assert (reply.status_code, outside) == (200, []), page
    assert visitor.get(f"{url}/static/recsite/site.css").ok
    assert visitor.get(f"{url}/readyz").json() == {"status": "ok"}
    assert visitor.get(f"{url}/api/v1/nothing/").json()["code"] == "not_found"
    assert visitor.get(f"{url}/api/schema/?format=json").json()["servers"] == [{"url": url}]

    chunks = iter([b'{"username": "ada", ', f'"password": "{PASSWORD}"}}'.encode()])
    reply = visitor.post(f"{url}/api/v1/tokens/", chunks, headers={"Content-Type": "application/json"})
    feed = visitor.post(f"{url}/api/v1/me/feed/", headers={"Authorization": f"Token {reply.json()['token']}"})
    assert feed.json()["url"].startswith(f"{url}/api/v1/feeds/")


def test_an_idle_connection_is_kept_for_the_proxy_to_use_again(site):
    site.serve()
    with socket.create_connection(("127.0.0.1", site.port), timeout=30) as proxy:
        for pause in (6, 0):  # Past uvicorn's default.
            proxy.sendall(b"HEAD /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert proxy.recv(4096).startswith(b"HTTP/1.1 200")
            time.sleep(pause)
