"""The files of the local database. Change them only while the server is stopped."""

import hashlib
import secrets
import shutil
from pathlib import Path

from .disk import write_whole
from .home import DATABASE, USERNAME, Home


def exists(home: Home) -> bool:
    made = (home.data / "databases" / DATABASE).exists() and not home.unfinished.exists()
    return made or home.incoming.exists()


def prepare(home: Home) -> None:
    """Make the store and its one account ready for a start."""
    _finish_replace(home)
    home.neo4j.mkdir(mode=0o700, exist_ok=True)
    (home.data / "dbms").mkdir(parents=True, exist_ok=True)
    if not exists(home):
        home.unfinished.touch()
        _drop(home, DATABASE)
    if home.unfinished.exists() or not home.password.exists():
        _drop(home, "system")  # it holds the accounts, and is made anew from auth.ini
    if not home.password.exists():
        write_whole(home.password, secrets.token_hex(16).encode())
    write_whole(home.data / "dbms" / "auth.ini", _account(home.password.read_bytes().strip()))


def replace(home: Home, data: Path) -> None:
    """Replace the store by another data folder. After the rename, any start finishes it."""
    _finish_replace(home)
    home.neo4j.mkdir(mode=0o700, exist_ok=True)
    home.log.unlink(missing_ok=True)  # how the old store was stopped says nothing of the new one
    data.rename(home.incoming)
    _finish_replace(home)


def replace_graph(home: Home, data: Path) -> None:
    """`replace`, but with the accounts that there are now."""
    for name in ("databases/system", "transactions/system"):
        shutil.copytree(home.data / name, data / name)
    shutil.copy(home.data / "server_id", data)
    replace(home, data)


def _finish_replace(home: Home) -> None:
    if home.incoming.exists():
        if home.data.exists():
            shutil.rmtree(home.data)
        home.incoming.rename(home.data)


def _drop(home: Home, database: str) -> None:
    for folder in (home.data / "databases" / database, home.data / "transactions" / database):
        if folder.exists():
            shutil.rmtree(folder)


def _account(password: bytes) -> bytes:
    """What `neo4j-admin dbms set-initial-password` writes, without the seconds that Java takes."""
    salt, rounds = secrets.token_bytes(32), 1024
    digest = salt + password
    for _ in range(rounds):
        digest = hashlib.sha256(digest).digest()
    return f"{USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{rounds}:\n".encode()
