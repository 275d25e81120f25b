"""Encodes and decodes data: URIs."""

import base64
from urllib.parse import unquote_to_bytes


def encode_data_uri(mimetype: str, content: bytes) -> str:
    return f"data:{mimetype};base64,{base64.b64encode(content).decode()}"


def decode_data_uri(uri: str) -> bytes:
    header, _, body = uri.partition(",")
    content = unquote_to_bytes(body)
    return base64.b64decode(content) if header.endswith(";base64") else content
