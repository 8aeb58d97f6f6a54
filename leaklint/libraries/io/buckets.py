"""Objects in S3, MinIO and Google Cloud Storage. Each is followed as the file at its URL."""

from __future__ import annotations

from dataclasses import dataclass

from leaklint.interpreter.api import NONE, Call, Const, Value, concatenated, dict_of
from leaklint.libraries.handlers import function
from leaklint.libraries.io.storage import OpenFile, file_behind, last_written, write, write_text

_NARROWING = ("Bucket", "Object", "bucket", "get_bucket", "blob", "get_blob")
_LOCAL = ("Filename", "Fileobj", "Body", "filename", "file_obj", "data")
_ADDRESS = (("Bucket", "bucket_name", "bucket_or_name", "name"), ("Key", "key", "blob_name"))
_MINIO = {
    "get_object": "open",
    "put_object": "put",
    "fget_object": "download_file",
    "fput_object": "upload_file",
}


@dataclass(slots=True, eq=False)
class _Store(Value):
    """A client, a bucket or an object. A call gives as much of the address as this lacks."""

    scheme: str
    address: tuple[Value, ...] = ()

    def method(self, call: Call, name: str) -> Value:
        interp, lacking = call.interp, _ADDRESS[len(self.address) :]
        uploads = name.startswith(("upload_f", "put"))
        given = [call.get(n + uploads, *names) for n, names in enumerate(lacking)]
        address = (*self.address, *filter(None, given))
        if name in _NARROWING:
            return _Store(self.scheme, address)
        if len(address) != len(_ADDRESS):
            return interp.libraries.unknown_call(call, NONE)
        url = concatenated(interp, [Const(f"{self.scheme}://"), address[0], Const("/"), address[1]])
        file = OpenFile(url, interp.site())
        local = call.argument(0 if uploads else len(lacking), *_LOCAL)
        if name in ("get", "get_object"):
            return dict_of({"Body": file})
        if name == "open" or name.startswith("download_as"):
            return file
        if name in ("put", "put_object", "upload_from_string") and not file_behind(interp, local):
            write_text(interp, file, local)
        elif uploads or name.startswith(("download_file", "download_to_file")):
            local = file_behind(interp, local) or local
            source, target = (local, file) if uploads else (file, local)
            if content := last_written(interp, source):
                write(interp, target, content)
        return interp.unknown()


class _Minio(Value):
    """A client of S3's protocol, whose calls all begin with the bucket and the key."""

    __slots__ = ()

    def method(self, call: Call, name: str) -> Value:
        interp = call.interp
        if name not in _MINIO:
            return interp.libraries.unknown_call(call, NONE)
        blob = _Store("s3", (call.argument(0, "bucket_name"), call.argument(1, "object_name")))
        return blob.method(Call(interp, [call.argument(2, "data", "file_path")]), _MINIO[name])


@function("minio", "Minio")
def _minio(call: Call, name: str) -> Value:
    return _Minio()


@function("boto3", "client resource")
def _s3(call: Call, name: str) -> Value:
    return _Store("s3") if call.constant(0, "service_name") == "s3" else call.interp.unknown()


@function("google.cloud.storage", "Client")
def _gcs(call: Call, name: str) -> Value:
    return _Store("gs")
