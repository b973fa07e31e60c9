"""Opening a local server's page in the browser, without showing its token to other users.

A browser's command line is public, so the token cannot go there. Jupyter hides it in a file, which
a sandboxed browser, such as Ubuntu's snaps, may not read. So the browser gets a link on localhost
that works once, and leads to the real address.
"""

import os
import secrets
import webbrowser
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread


def open_in_browser(address: str, browser: str | None = None) -> None:
    """Return at once. With no browser, nothing happens: the caller prints the address too."""
    key = f"/{secrets.token_urlsafe()}"
    unused = {key: address}

    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if _is_another_user(self.client_address[1], server.server_port):
                self.send_error(403)
            elif target := unused.pop(self.path, None):
                self.send_response(303)
                self.send_header("Location", target)
                self.end_headers()
            else:
                self.send_error(410, explain="Use the address that is printed in the terminal")

        def log_message(self, *_: object) -> None:
            pass

    def launch() -> None:
        with suppress(webbrowser.Error):
            webbrowser.get(browser).open(f"http://127.0.0.1:{server.server_port}{key}", new=2)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Redirect)
    for job in (server.serve_forever, launch):
        Thread(target=job, daemon=True).start()


def _is_another_user(client_port: int, server_port: int) -> bool:
    """Linux lists each connection's owner. Root, which relays WSL's, can read the token anyway."""
    ends = f"{client_port:04X}", f"{server_port:04X}"
    tables = (table.read_text() for table in Path("/proc/net").glob("tcp*"))
    rows = (line.split() for table in tables for line in table.splitlines())
    owners = (int(row[7]) for row in rows if (row[1][-4:], row[2][-4:]) == ends)
    return any(owner not in (0, os.getuid()) for owner in owners)
