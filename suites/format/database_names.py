"""What a suite may say of a database, and the short name that benchmarks know it by."""

from pathlib import PurePosixPath

from sqljury.core.domain.database import Source

URL_HINT = "A suite is shared, so it holds no secret. Give the password in the environment when you run it."


def short_names(source: Source) -> list[str]:
    """The file's stem, then its folder's name, as in concert_singer/concert_singer.sqlite."""
    path = PurePosixPath(source.location.replace("\\", "/").partition("?" if source.is_url else "\0")[0])
    return [path.stem, path.parent.name]
