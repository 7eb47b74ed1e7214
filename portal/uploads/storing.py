"""The job that joins an upload's parts into a stored file, and puts that into its draft."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from django.core.files.storage import storages

from portal.drafts.files import add_files
from portal.files import chunks, store_chunks
from portal.folders import Contents, under, unpack, within
from portal.jobs import Run
from portal.models import Blob, Upload, UploadPart
from portal.refusals import Refused
from portal.uploads.room import room_to_unpack


def store_upload(run: Run, upload_id: str) -> None:
    upload = Upload.objects.get(pk=upload_id)
    blob = upload.blob or _join(upload, run)
    remove_parts(upload)
    if upload.draft is None:
        return
    try:
        contents = _unpacked(upload, blob) if upload.unpack else {upload.name: blob}
        with run.finishing():
            add_files(upload.draft, under(upload.folder, contents))
    except Refused as refusal:
        with run.finishing():
            Upload.objects.filter(pk=upload.pk).update(problem=str(refusal))


def parts_folder(upload: Upload) -> str:
    return f"uploads/{upload.pk}"


def remove_parts(upload: Upload) -> None:
    """Also those that a crash left without a row."""
    storage, folder = storages["default"], parts_folder(upload)
    with suppress(FileNotFoundError):
        for name in storage.listdir(folder)[1]:
            storage.delete(f"{folder}/{name}")
        storage.delete(folder)
    UploadPart.objects.filter(upload_id=upload.pk).delete()


def _join(upload: Upload, run: Run) -> Blob:
    blob = store_chunks(_content(upload, run))
    if blob.size != upload.length:
        raise OSError(f"Parts of {upload.name} were lost on the server. It has to be uploaded again.")
    Upload.objects.filter(pk=upload.pk).update(blob=blob)
    return blob


def _content(upload: Upload, run: Run) -> Iterator[bytes]:
    for part in upload.parts.all():
        run.progress(part.start, upload.length, "Storing")
        with storages["default"].open(part.storage_name) as stream:
            yield from chunks(stream)


def _unpacked(upload: Upload, archive: Blob) -> Contents:
    """Zipping a folder named input, and dropping it on the inputs, does not give input/input."""
    contents = unpack(archive, room_to_unpack(upload))
    if not contents:
        raise Refused("The zip holds no files.")
    inner = within(contents, PurePosixPath(upload.folder).name)
    return inner if len(inner) == len(contents) else contents
