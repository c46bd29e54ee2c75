"""Keeping out other users of this machine, and other sites open in the same browser."""

import re
from secrets import compare_digest

import flask
from werkzeug import Response

_THIS_MACHINE = re.compile(r"(?i)(127\.0\.0\.1|localhost)(:\d+)?")
"""Any port, since a tunnel may change it. Another name may be a site that resolves to us."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: flask.Flask, token: str) -> None:
    """The token is in every address. A cookie would be sent to every port of the machine."""

    @app.before_request
    def check_host_and_token() -> None:
        request = flask.request
        if not _THIS_MACHINE.fullmatch(request.headers.get("Host", "")):
            flask.abort(403, "Open this site as 127.0.0.1 or localhost.")
        has_token = compare_digest(request.args.get("token", "").encode(), token.encode())
        # The refusal needs the style sheet, which holds no data.
        if not (has_token or request.endpoint == "file"):
            flask.abort(
                403, "Open the full address that guildgraph explore printed, with its token."
            )

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
