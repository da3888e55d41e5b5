"""Zip files, opened within limits."""

import io
import zipfile

from aqdr_tasks.core.errors import ZIP_DAMAGE, InputError

MAX_MEMBERS = 100_000  # a month of one HKO feed is about 4,500
MAX_MEMBER_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 1_000_000_000  # a month of EPD documents is about 75 MB

_SPREADSHEET_PARTS = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/", b"mimetype")
_FIRST_NAME_OFFSET = 30


def is_bundle(body: bytes) -> bool:
    """A zip file, other than a spreadsheet."""
    is_zip = body.startswith((b"PK\3\4", b"PK\5\6"))
    return is_zip and not body.startswith(_SPREADSHEET_PARTS, _FIRST_NAME_OFFSET)


class Bundle:
    def __init__(self, name: str, body: bytes) -> None:
        self._name = name
        # Counted before opening, since listing a million members is itself slow.
        if body.count(b"PK\1\2") > MAX_MEMBERS:
            raise InputError(f"{name} has more than {MAX_MEMBERS:,} members. Split it.")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(body))
        except ZIP_DAMAGE as error:
            raise InputError(f"{name} is cut short or is not a zip file: {error}.") from None
        self.members = [info for info in self._zip.infolist() if _is_data(info.filename)]
        sizes = [info.file_size for info in self.members]
        if sum(sizes) > MAX_UNPACKED_BYTES or max(sizes, default=0) > MAX_MEMBER_BYTES:
            raise InputError(
                f"{name} unpacks to {sum(sizes) // 10**6:,} MB. The limits are "
                f"{MAX_UNPACKED_BYTES // 10**6:,} MB in all and {MAX_MEMBER_BYTES // 10**6} MB "
                "a member. Split it."
            )

    def label(self, member: zipfile.ZipInfo) -> str:
        return f"{self._name}/{member.filename.rpartition('/')[2]}"

    def read(self, member: zipfile.ZipInfo) -> bytes:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile bounds what a member expands to only for these two.
            raise InputError(f"{self.label(member)} is not stored or deflated. Unzip it first.")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size)
        except ZIP_DAMAGE as error:
            raise InputError(f"{self.label(member)} cannot be unzipped: {error}.") from None


def _is_data(member_name: str) -> bool:
    """Not a folder, the archive's data dictionary, or what macOS leaves in a zip."""
    return not member_name.lower().endswith(("/", ".pdf", ".ds_store")) and "/._" not in member_name
