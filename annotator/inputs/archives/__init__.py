"""Archives, read member by member. Nothing is unpacked under a member's own name."""

from collections.abc import Callable, Iterator

from annotator.inputs.archives import tar_files, zip_files
from annotator.inputs.archives.member import Member
from annotator.inputs.file import InputFile
from annotator.inputs.records import InputError

# A reader yields a fault that it can read past, and raises one that ends the archive.
Members = Callable[[InputFile], Iterator[Member | InputError]]

ARCHIVES: dict[str, Members] = {".tar": tar_files.members, ".zip": zip_files.members}
