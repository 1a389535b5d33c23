"""Archives, read member by member."""

import io
from collections.abc import Callable, Iterator

from annotator.errors import InputError
from annotator.plumbing.unpacking import tar_files, zip_files
from annotator.plumbing.unpacking.member import Member

# A reader takes the decompressed bytes. It yields a fault that it can read past, and raises any other.
Members = Callable[[io.BufferedReader], Iterator[Member | InputError]]

ARCHIVES: dict[str, Members] = {".tar": tar_files.members, ".zip": zip_files.members}
