"""A loopback stand-in for GroupLens's downloads."""

import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class GroupLens:
    """Serves the sets that are published to it, and notes each path that is asked for."""

    def __init__(self, folder, tls=None):
        folder.mkdir()
        self.folder = folder
        self.asked = asked = []
        self.is_answering = is_answering = threading.Event()
        is_answering.set()

        class Handler(SimpleHTTPRequestHandler):
            def log_request(self, *details):
                asked.append(self.path)
                is_answering.wait()

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        self.settings = {"RECSITE_MOVIELENS_URL": self.url}

    def publish(self, name, set_folder):
        archive = Path(shutil.make_archive(self.folder / name, "zip", set_folder))
        (self.folder / f"{name}.zip.md5").write_text(hashlib.md5(archive.read_bytes()).hexdigest())

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.is_answering.set()
        self.server.shutdown()
        self.server.server_close()
