"""Who is calling. With tokens, a token's owner; without, only programs on this machine."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from flask import g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from service.backend import backend
from workers.storage import DEFAULT_OWNER

_OPEN_BLUEPRINTS = ("health", "docs", "swagger")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def identify_caller() -> None:
    tokens = backend().settings.tokens
    if not tokens:
        _require_local_caller()
        g.owner = DEFAULT_OWNER
    elif request.blueprint not in _OPEN_BLUEPRINTS:
        g.owner = _token_owner(tokens)


def _require_local_caller() -> None:
    """A web page can reach a loopback port, directly or by pointing its own name at it. Its headers give it away."""
    if not is_loopback(_host_name(request.host)):
        raise Forbidden("Without tokens the service answers only as localhost. Set SIGNALPRINT_TOKENS for other names.")
    if request.origin not in (None, f"{request.scheme}://{request.host}"):
        raise Forbidden("Without tokens the service refuses requests from other sites' pages.")


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _token_owner(tokens: dict[str, str]) -> str:
    scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
    for token, owner in tokens.items():
        if scheme.lower() == "bearer" and hmac.compare_digest(offered.strip().encode(), token.encode()):
            return owner
    raise Unauthorized(
        "Send a valid token as `Authorization: Bearer TOKEN`.", www_authenticate=WWWAuthenticate("bearer")
    )
